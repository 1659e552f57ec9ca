"""What ships with the package: its templates, its slash commands and its executables."""

from __future__ import annotations

import shutil
import sys
import sysconfig
from pathlib import Path

PACKAGE = Path(__file__).parent


def folder(name: str) -> Path:
    """`templates` or `commands`: inside the package in a wheel, beside it in a checkout."""
    if (PACKAGE / name).is_dir():
        return PACKAGE / name
    return PACKAGE.parent / name


def executable(name: str) -> str:
    """The absolute path of `recall` or `recall-server` in this installation, whatever comes first on PATH."""
    for scripts in (sysconfig.get_path("scripts"), str(Path(sys.argv[0]).absolute().parent)):
        if found := shutil.which(name, path=scripts):
            return found
    return shutil.which(name) or name
