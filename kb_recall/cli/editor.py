"""Having the person change a text in their own editor."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from kb_recall.errors import RefusedError


def edited(text: str) -> str:
    command = _editor_command()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "note.md")
        path.write_text(f"{text}\n", "utf-8")
        if subprocess.run([*command, str(path)], check=False).returncode != 0:
            raise RefusedError("The editor failed, so nothing was changed.")
        return path.read_text("utf-8", "surrogateescape")


def _editor_command() -> list[str]:
    on_windows = os.name == "nt"
    setting = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if on_windows else "vi")
    if program := shutil.which(setting):  # a path, which may have spaces
        return [program]
    try:
        name, *arguments = shlex.split(setting, posix=not on_windows)
    except ValueError:
        name, arguments = setting, []
    program = shutil.which(name.strip('"'))
    if not program:
        raise RefusedError(f"The editor {setting} was not found. Set EDITOR, or give the new words with --text.")
    return [program, *arguments]
