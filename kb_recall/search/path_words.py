"""Which words of a query are paths."""

import os
import re

from kb_recall.store.anchor import Anchor

MOST_PATHS = 3
MOST_CHARS = 1000
_BEFORE = "`'\"@"
_AFTER = "`'\",;?"
_FULL_STOP = re.compile(r"(?<=[\w`])\.$")
_SIGN_OF_A_PATH = re.compile(r"\w[/\\]|[/\\]\w|\.[^\W\d]|^[A-Z]\w+file\b")
_ADDRESS = re.compile(r"^[/\\]{2}|://")
_WORD = re.compile(r"\S+")
_DIFF_SIDES = ("a/", "b/")
# How tools print a place in a file: tsc and MSBuild, and a stack frame.
_PRINTED_PLACES = (
    re.compile(r"(?P<path>.+\.\w+)\((?P<line>\d+)(?:,\d+)*\):?"),
    re.compile(r"\((?P<path>.+\.\w+):(?P<line>\d+)(?::\d+)?\)"),
)
_PYTHON_FRAME = re.compile(r'File "([^"\s]+)", line (\d+)')


def with_plain_paths(text: str, folders: list[str]) -> str:
    """Paths that were pasted from a tool's output, as `path` or `path:LINE`."""
    text = _PYTHON_FRAME.sub(r"\1:\2", text)
    return _WORD.sub(lambda word: _plain(word[0], folders), text)


def _plain(word: str, folders: list[str]) -> str:
    bare = _unquoted(word)
    if not _may_be_a_path(bare):
        return word
    for form in _PRINTED_PLACES:
        place = form.fullmatch(bare)
        if place and _names_a_file(place["path"], folders):
            return f"{place['path']}:{place['line']}"
    if bare.startswith(_DIFF_SIDES) and not _is_in(folders, bare):
        path = bare.partition("/")[2]
        if _SIGN_OF_A_PATH.search(path) and _is_in(folders, path):
            return path
    return word


def _names_a_file(path: str, folders: list[str]) -> bool:
    """`time.sleep(5)` is a call."""
    return "/" in path or "\\" in path or _is_in(folders, path)


def paths_in(text: str, folders: list[str]) -> list[str]:
    """A query that names something in one of the folders is one path, even if it is a plain word or has spaces."""
    whole = _unquoted(text)
    if _may_be_a_path(whole) and _is_in(folders, whole):
        return [whole]
    words = dict.fromkeys(map(_unquoted, text.split()))
    return [word for word in words if _may_be_a_path(word) and _SIGN_OF_A_PATH.search(word)][:MOST_PATHS]


def _unquoted(word: str) -> str:
    return _FULL_STOP.sub("", word.strip()).lstrip(_BEFORE).rstrip(_AFTER)


def _may_be_a_path(word: str) -> bool:
    return 0 < len(word) <= MOST_CHARS and word.isprintable() and not _ADDRESS.search(word)


def _is_in(folders: list[str], typed: str) -> bool:
    path = Anchor.parse(typed).path
    if "::" in typed and not _SIGN_OF_A_PATH.search(typed.partition("::")[0]):
        return False  # such as `store::open`, which names code and no file
    return any(os.path.lexists(os.path.join(folder, path)) for folder in folders)
