"""What `python -c` and its like write. Code that writes at all is taken to write each path in it."""

from __future__ import annotations

import os
import re

from kb_recall.shell import programs
from kb_recall.shell.effects import Place
from kb_recall.shell.places import Paths

MOST_FOLDERS = 8
_AWK_WRITES = re.compile(r"print[^;}]{0,200}>")
_QUOTED_PATH = re.compile(r"""(?<=['"])(?:[\w./@~-]{1,300}|[\w./*-]{0,300}\*\.\w+)(?=['"])""")
_REMOVED_TREE = re.compile(r"(?:rmtree|rmSync|rm_rf?)\(([^\n;]{1,300})")


def written(program: str, code: str, operands: list[str], paths: Paths) -> list[Place]:
    is_redirected = program.endswith("awk") and _AWK_WRITES.search(code)
    if not is_redirected and not re.search(programs.CODE_THAT_WRITES, code):
        return []
    named = _joined(_QUOTED_PATH.findall(code), paths)
    if "argv" in code.lower():
        named += operands
    trees = ["/".join(_QUOTED_PATH.findall(call.partition(")")[0])) for call in _REMOVED_TREE.findall(code)]
    return paths.of(named) + paths.of(trees, is_whole=True)


def _joined(names: list[str], paths: Paths) -> list[str]:
    """Each by itself and within the folders named before it, since code joins paths in many ways."""
    folders = [""]
    found = []
    for name in dict.fromkeys(names):
        joined = [os.path.join(folder, name) for folder in folders]
        found += joined
        if name.strip("./"):
            folders += [path for path in joined if os.path.isdir(paths.scope.absolute(path))]
            del folders[MOST_FOLDERS:]
    return found
