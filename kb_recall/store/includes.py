"""The files that `CLAUDE.md` and its like bring in with `@path`."""

import os
import re

_INCLUDE = r"(?i)(?<!\S)@([^\s@`]+\.mdc?)\b"  # compiled on first use, which few hooks come to


def paths_in(text: str, folder: str) -> list[str]:
    """`folder` holds the file that has this text. Nothing in a code block is included."""
    paths = []
    is_in_code = False
    for line in text.split("\n"):
        if line.lstrip().startswith(("```", "~~~")):
            is_in_code = not is_in_code
        elif "@" in line and not is_in_code:
            paths += [os.path.join(folder, os.path.expanduser(name)) for name in re.findall(_INCLUDE, line)]
    return [os.path.normpath(path) for path in paths]
