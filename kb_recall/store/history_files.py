"""What is kept of past conversations: a private folder in the cache, and the purged wording that must stay out."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress

from kb_recall.store import marks
from kb_recall.store.home import Home
from kb_recall.store.project import Project
from kb_recall.store.unspaced import WORD_OR_CHARACTER

PURGED_MARKS = "purged-phrases"
PHRASE_WORDS = 5  # fewer stand together by chance
SHORTEST_PHRASE_CHARS = 8
PURGED = "[purged]"


def folder_of(project: Project) -> str:
    return project.home.cache("history", project.name)


def index_path(project: Project) -> str:
    return os.path.join(folder_of(project), "history.db")


def make_folder(project: Project) -> str:
    """Only the user can look into it."""
    os.makedirs(project.home.cache("history"), mode=0o700, exist_ok=True)
    os.makedirs(folder_of(project), mode=0o700, exist_ok=True)
    return folder_of(project)


def delete_all(home: Home) -> None:
    _delete(home.cache("history"))


def keep_out(project: Project, lines: Iterable[str]) -> None:
    """These lines of a purged note go from the index, which is read anew. Only checksums of them are kept."""
    found: set[str] = set()
    for line in lines:
        words = re.findall(WORD_OR_CHARACTER, line.lower())
        if len(" ".join(words)) >= SHORTEST_PHRASE_CHARS:
            length = min(len(words), PHRASE_WORDS)
            found.update(f"{length} {checksum}\n" for checksum in _checksums(words, length))
    if found:
        marks.append(project.state(PURGED_MARKS), "".join(sorted(found)))
        _delete_texts(project)


def _delete_texts(project: Project) -> None:
    """The folder of places stays: it says only where conversations stopped, in none of their words."""
    with suppress(FileNotFoundError), os.scandir(folder_of(project)) as found:
        for entry in found:
            if entry.is_file():
                os.unlink(entry)


class PurgedPhrases:
    def __init__(self, project: Project) -> None:
        self._checksums: dict[int, set[int]] = {}  # by the number of words
        for mark in marks.read(project, PURGED_MARKS):
            with suppress(ValueError):
                length, checksum = map(int, mark.split())
                self._checksums.setdefault(length, set()).add(checksum)

    def removed_from(self, text: str) -> str:
        """Whatever the letter case, the punctuation and the line breaks."""
        if not self._checksums:
            return text
        found = list(re.finditer(WORD_OR_CHARACTER, text))
        covered = self._places_in([word[0].lower() for word in found])
        kept = []
        position = 0
        for place in sorted(covered):
            if place - 1 not in covered:
                kept += [text[position : found[place].start()], PURGED]
            position = found[place].end()
        return "".join([*kept, text[position:]])

    def share_of(self, text: str) -> float:
        """How much of its words stands in purged phrases, from 0 to 1."""
        words = re.findall(WORD_OR_CHARACTER, text.lower())
        return len(self._places_in(words)) / max(len(words), 1)

    def _places_in(self, words: list[str]) -> set[int]:
        places: set[int] = set()
        for length, purged in self._checksums.items():
            for start, checksum in enumerate(_checksums(words, length)):
                if checksum in purged:
                    places.update(range(start, start + length))
        return places


def _checksums(words: list[str], length: int) -> list[int]:
    """Of each run of so many words."""
    starts = range(len(words) - length + 1)
    return [zlib.crc32(" ".join(words[start : start + length]).encode(errors="replace")) for start in starts]


def _delete(folder: str) -> None:
    if os.path.isdir(folder):
        import shutil  # too slow an import for every hook

        shutil.rmtree(folder)
