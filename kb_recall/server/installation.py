"""Noticing that the code on disk is no longer the code that is running, even under the same version number."""

import glob
import os

from kb_recall import relay


class Installation:
    def __init__(self) -> None:
        package = os.path.dirname(relay.__file__)
        is_checkout = os.path.exists(os.path.join(package, os.pardir, "pyproject.toml"))
        if is_checkout:
            self._paths = glob.glob(os.path.join(glob.escape(package), "**", "*.py"), recursive=True)
        else:
            self._paths = [relay.__file__]  # an installer replaces every file
        self._stamps = self._current_stamps()

    def has_changed(self) -> bool:
        return self._current_stamps() != self._stamps

    def _current_stamps(self) -> list[tuple[int, int] | None]:
        return [_stamp(path) for path in self._paths]


def _stamp(path: str) -> tuple[int, int] | None:
    """Without the change time, which moves whenever uv links the same file into another environment."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
