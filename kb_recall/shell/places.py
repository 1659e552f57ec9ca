"""From a word to the files that it means."""

from __future__ import annotations

import os
from itertools import islice

from kb_recall.shell.effects import Place, TooLongError
from kb_recall.shell.words import LISTED, Scope

MOST_FILES = 10_000


def places(word: str, scope: Scope, listed: list[Place], *, is_whole: bool = False) -> list[Place]:
    """`listed` is what the command before has listed."""
    if word in (LISTED, "{}"):
        return [place._replace(is_whole=place.is_whole or is_whole) for place in listed]
    if not word:
        return []
    path = scope.absolute(word)
    if not any(sign in word for sign in "*?[") or os.path.lexists(path):
        return [Place(path, is_whole)]
    import glob

    if "**" in word or word.count("*/") > 1:  # so wide a search is left to whoever knows which files matter
        folder = os.path.dirname(path.partition("*")[0])
        return [Place(folder, is_whole=True, names=(os.path.basename(path),))]
    pattern = os.path.expanduser(word.replace("\\", "/"))
    found = list(islice(glob.iglob(pattern, root_dir=scope.cwd), MOST_FILES))
    if len(found) == MOST_FILES:
        raise TooLongError
    return [Place(scope.absolute(each), is_whole) for each in found or [word]]


def files_in(folder: str) -> list[str] | None:
    """Their paths from the folder, at any depth. None if there are too many to list in a hook's time."""
    found: list[str] = []
    visited = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        prefix = os.path.join(parent, "")[len(os.path.join(folder, "")) :].replace(os.sep, "/")
        found += [prefix + name for name in names]
        visited += 5 + len(names)  # opening a folder costs as much as several names in it
        if visited > MOST_FILES:
            return None
    return found
