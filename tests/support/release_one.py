"""Release 1.0 as it was committed, for tests in which a teammate has not upgraded."""

import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

COMMIT = "6d39d4c"
REPOSITORY = Path(__file__).parents[2]


def install(folder):
    """Returns the folder of its commands. It borrows this environment's libraries, so nothing is downloaded."""
    archive = folder / "release.tar"
    made = subprocess.run(["git", "archive", "-o", archive, COMMIT], cwd=REPOSITORY, capture_output=True, check=False)
    if made.returncode:
        pytest.skip(f"This copy of the repository lacks the commit {COMMIT}.")
    with tarfile.open(archive) as files:
        files.extractall(folder / "source", filter="data")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], check=True)
    (packages,) = folder.glob("env/lib/python*/site-packages")
    libraries = Path(pytest.__file__).parents[1]
    (packages / "release.pth").write_text(f"{folder / 'source'}\n{libraries}\n")
    command = folder / "env/bin/recall"
    command.write_text(f"#!{folder / 'env/bin/python'}\nfrom kb_recall.__main__ import main\nmain()\n")
    command.chmod(0o755)
    return command.parent
