"""A built wheel, a person who has installed it, and a mock model."""

import shutil
import subprocess
import sys

import pytest
from mock_model import MockModel
from real_agents import AGENTS, CHECKOUT
from support.person import Person


@pytest.fixture(scope="session")
def wheel_scripts(tmp_path_factory):
    if not (AGENTS.is_dir() and shutil.which("uv")):
        pytest.skip(f"needs uv, and the agents' CLIs in {AGENTS}; .ci/install-agents installs them")
    folder = tmp_path_factory.mktemp("installed from a wheel")

    def uv(*arguments):
        subprocess.run(["uv", "--quiet", *map(str, arguments)], cwd=folder, check=True)

    uv("build", "--wheel", "--out-dir", folder, CHECKOUT)
    uv("venv", "--python", sys.executable, "venv")
    uv("pip", "install", "--compile-bytecode", "--python", "venv", *folder.glob("*.whl"))
    return folder / "venv" / "bin"


@pytest.fixture
def model():
    with MockModel() as running:
        yield running
        running.shutdown()


@pytest.fixture
def person(tmp_path, wheel_scripts):
    return Person(tmp_path / "ana", scripts=wheel_scripts).switch("feat/pay")
