"""Vetting a note's triggers before they are saved, and fingerprinting the code that they name."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cached_property

from kb_recall import git
from kb_recall.changes import storable_text
from kb_recall.errors import RefusedError
from kb_recall.index import languages, terms
from kb_recall.index.note_details import Fingerprint
from kb_recall.index.regex_literals import escaped
from kb_recall.search import triggers
from kb_recall.search.everyday_words import most_weight
from kb_recall.store import globs
from kb_recall.store.anchor import Anchor, without_backslashes
from kb_recall.store.path_set import PathSet
from kb_recall.store.project import Project

BROAD_FILES = 50
MOST_REMARKS = 3
_ANY_FILES = ["a.py", "src/pay/b.ts", "docs/README.md", "x/y/z.q7"]
_ANY_COMMANDS = (
    "ls", "git status", "npm test", "cat src/main.py", "python -m pytest -q", "make", "cd /tmp", "echo ok",
    "docker compose up", "rg -n TODO", "cargo build", "curl localhost:8080",
)  # fmt: skip
_EVERYDAY_PROGRAMS = ("git", "cd", "ls")
_OUTSIDE_ANY_PROJECT = re.compile(r"~/|[A-Za-z]:/")
_MISREAD_ESCAPE = re.compile("[\b\f]")  # what JSON makes of a backslash that was not doubled


class MatchesEverythingError(RefusedError):
    pass


class TriggerChecker:
    """Each method returns triggers as they should be stored, or refuses them. Doubts gather in `remarks`."""

    def __init__(self, project: Project, *, with_remarks: bool = True) -> None:
        self.project = project
        self.with_remarks = with_remarks
        self.broad: list[str] = []
        self.missing: list[str] = []

    @property
    def remarks(self) -> list[str]:
        return [*self.missing, *self.broad][:MOST_REMARKS]

    def many(self, name: str, typed: list[str]) -> tuple[str, ...]:
        """`name` is files, commands or keywords."""
        storable_text.check_list(self.project.home, name, typed)
        return tuple(dict.fromkeys(self.one(name, each) for each in typed))

    def one(self, name: str, typed: str) -> str:
        if not typed.strip() or "\n" in typed.strip():
            raise RefusedError(f"Each of {name} must be one line, and not empty.")
        if _MISREAD_ESCAPE.search(typed):
            raise RefusedError(rf"One of {name} holds a control character. In JSON, a pattern's \b is written \\b.")
        if name == "files":
            return self._file(typed)
        if name == "commands":
            return self._command(typed)
        return self._keyword(typed)

    def fingerprints(self, spellings: Sequence[str], title: str, body: str) -> dict[str, Fingerprint]:
        """Today's code for each of a note's anchors. A glob, or what is not there, has an empty fingerprint."""
        if not spellings:
            return {}
        # With its parsers, it is too slow to load for every save.
        from kb_recall.anchors.fingerprints import COMMIT_DIGITS, fingerprint

        commit = self.project.checkout.commit()[:COMMIT_DIGITS] if self.project.checkout else ""
        found: dict[str, Fingerprint] = {}
        for spelling in spellings:
            taken, remark = fingerprint(self.project.root, spelling, f"{title}\n{body}")
            if taken and commit:
                taken = taken | {"commit": commit}
            if remark:
                self.missing.append(remark)
            found[spelling] = taken
        return found

    def _file(self, typed: str) -> str:
        anchor, spelling = self._from_root(typed)
        path = anchor.file_in(self.project.root)
        if path is None or _OUTSIDE_ANY_PROJECT.match(anchor.path):
            raise RefusedError(f"{spelling} is outside the project. Give a path from the project's root.")
        if anchor.lines and not 0 < anchor.lines[0] <= anchor.lines[1]:
            raise RefusedError(f"{spelling} is not a range of lines. Write it as path:10-20.")
        if os.path.isfile(path):
            return spelling
        if _looks_like_several(anchor.path) and not os.path.exists(path):
            raise RefusedError(f"{spelling} looks like several paths. Give each as an item of its own.")
        if _matches_every_file(anchor):
            raise MatchesEverythingError(f"{spelling} matches every file. Narrow it, or make the note always-on.")
        if self.with_remarks:
            self._remark_on_matches(spelling, anchor, exists=os.path.exists(path))
        return spelling

    def _from_root(self, typed: str) -> tuple[Anchor, str]:
        """The anchor, and how it is spelled in a journal."""
        anchor = Anchor.parse(typed)
        if os.path.isabs(anchor.path) and (path := self.project.relative(anchor.path, self.project.root)):
            anchor = anchor._replace(path=path)
            return anchor, str(anchor)
        return anchor, without_backslashes(typed.strip()).removeprefix("./")

    def _remark_on_matches(self, spelling: str, anchor: Anchor, *, exists: bool) -> None:
        matched = len(set(self._project_files.under(anchor)))
        if not matched and not exists and anchor.path not in self._project_files:
            self.missing.append(f"{spelling} matches no file yet.")
        elif matched > max(BROAD_FILES, len(self._project_files) / 3):
            self.broad.append(f"{spelling} is very broad: {matched:,} files.")

    @cached_property
    def _project_files(self) -> PathSet:
        root = self.project.root
        if self.project.checkout:
            listed = git.ask(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
            return PathSet(listed.split("\0")[:-1])
        return PathSet(self.project.relative(name, folder) for folder, _, names in os.walk(root) for name in names)

    def _command(self, pattern: str) -> str:
        if error := triggers.regex_error(pattern):
            raise RefusedError(
                f"The command pattern is not a valid RE2 regular expression ({error}). "
                f"To match that very text, write: {escaped(pattern)}"
            )
        matched = triggers.regex_matches(pattern, ["", *_ANY_COMMANDS])
        if "" in matched or len(matched) == len(_ANY_COMMANDS):
            raise MatchesEverythingError(
                f"The pattern {pattern} matches every command. Narrow it, or make the note always-on."
            )
        if len(matched) >= len(_ANY_COMMANDS) / 4 or pattern.strip("^ ") in _EVERYDAY_PROGRAMS:
            self.broad.append(f"The pattern {pattern} is very broad.")
        elif " | " in pattern:
            self.broad.append(f"The pattern {pattern} matches either side of its | alone. Write \\| for a pipe.")
        return pattern

    def _keyword(self, typed: str) -> str:
        keyword = typed.strip()
        words = terms.folded(typed).split()
        is_one_word = len(words) == 1
        if not any(map(str.isalnum, keyword)) or (is_one_word and words[0] in languages.ENGLISH_STOP_WORDS):
            raise MatchesEverythingError(
                f"The keyword {keyword!r} would match almost anything. Use a more telling word."
            )
        if is_one_word and all(most_weight(term, in_error=False) < 1 for term in terms.of_text(words[0])):
            self.broad.append(f"The keyword {keyword!r} is very broad.")
        return keyword


def _looks_like_several(path: str) -> bool:
    """A glob has commas of its own between braces or brackets."""
    return "," in re.sub(r"\{.*\}|\[.*\]", "", path)


def _matches_every_file(anchor: Anchor) -> bool:
    if not anchor.may_be_glob:
        return anchor.path == "."
    return triggers.regex_matches(_glob_regex(anchor), _ANY_FILES) == _ANY_FILES


def _glob_regex(anchor: Anchor) -> str:
    literal = f"^{re.escape(anchor.path)}(?:/|$)"
    try:
        regex = "|".join([literal, *map(globs.to_regex, globs.readings(anchor.path))])
        problem = triggers.regex_error(regex)
    except ValueError as error:
        problem = str(error)
    if problem:
        raise RefusedError(f"{anchor.path} is not a valid glob ({problem}). Correct it.")
    return regex
