"""From a word to the files that it means."""

from __future__ import annotations

import glob
import os
from itertools import islice

from kb_recall.shell import name_tests
from kb_recall.shell.effects import Listing, Place, TooLongError
from kb_recall.shell.glance import checkout_root
from kb_recall.shell.words import LISTED, Scope

MOST_FILES = 10_000


class Paths:
    """Those of one command. `listed` is what the command before it has listed."""

    def __init__(self, scope: Scope, listed: list[Place]) -> None:
        self.scope = scope
        self.listed = listed

    def of(self, words: list[str], *, is_whole: bool = False) -> list[Place]:
        """`is_whole` says that the command takes a folder with all that is in it."""
        return [place for word in words if word for place in self._of_word(word, is_whole=is_whole)]

    def under(self, words: list[str], listing: Listing) -> list[Place]:
        """What a lister gives that searches these. An empty word is the current folder, where that is not printed."""
        found = []
        for word in words:
            for place in self._of_word(word or ".", is_whole=True):
                if place.listing:
                    found.append(place.narrowed(*listing.tests))
                else:
                    found.append(place._replace(listing=listing._replace(printed_as=self._printed(word, place))))
        return found

    def of_pathspecs(self, words: list[str], *, are_listed: bool = False) -> list[Place]:
        """To git, `*.py` is such a file at any depth, and `:/` is the checkout's root."""
        root = os.path.join(checkout_root(self.scope.cwd), "")
        files = Listing(has_folders=False)
        found = []
        for word in words:
            if word.startswith(":/"):
                word = root + word[2:]
            if word.startswith("*"):
                found += self.under([""], files._replace(tests=(name_tests.of_path(word),)))
            elif are_listed:
                found += self.under(["" if word == "." else word], files)
            else:
                found += self.of([word], is_whole=True)
        return found

    def _printed(self, word: str, place: Place) -> str:
        if not _has_wildcard(word):
            return word
        if os.path.isabs(word):
            return place.path
        return place.path.removeprefix(os.path.join(self.scope.cwd, "")).replace(os.sep, "/")

    def _of_word(self, word: str, *, is_whole: bool) -> list[Place]:
        if word in (LISTED, "{}"):
            return [_as_taken(place, is_whole=is_whole) for place in self.listed]
        path = self.scope.absolute(word)
        if not _has_wildcard(word) or os.path.lexists(path):
            return [Place(path, is_whole)]
        if "**" in word or word.count("*/") > 1:  # so wide a search is left to whoever knows which files matter
            folder = os.path.dirname(path.partition("*")[0])
            listing = Listing(tests=(name_tests.of_names([os.path.basename(path)]),), has_folders=is_whole)
            return [Place(folder, is_whole=True, listing=listing)]
        pattern = os.path.expanduser(word.replace("\\", "/"))
        found = self._matching(pattern)
        if "[" in pattern:  # quotes may have made a plain name of it, as in `"app/[id]"/*`
            found += self._matching(pattern.replace("[", "[[]"))
        return [Place(self.scope.absolute(each), is_whole) for each in found or [word]]

    def _matching(self, pattern: str) -> list[str]:
        found = list(islice(glob.iglob(pattern, root_dir=self.scope.cwd), MOST_FILES))
        if len(found) == MOST_FILES:
            raise TooLongError
        return found


def _has_wildcard(word: str) -> bool:
    return any(sign in word for sign in "*?[")


def _as_taken(listed: Place, *, is_whole: bool) -> Place:
    """`rm` does nothing to a folder that is listed for it, and `rm -r` does."""
    if not listed.listing:
        return listed._replace(is_whole=listed.is_whole or is_whole)
    if is_whole:
        return listed
    return listed._replace(listing=listed.listing._replace(has_folders=False))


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
