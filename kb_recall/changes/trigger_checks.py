"""Vetting a note's triggers before they are saved, and fingerprinting the code that they name."""

from __future__ import annotations

import os
import re
from functools import cached_property
from typing import Any

from kb_recall import git
from kb_recall.changes import storable_text
from kb_recall.errors import RefusedError
from kb_recall.index import terms
from kb_recall.index.note_details import TRIGGER_LISTS
from kb_recall.search import triggers
from kb_recall.search.everyday_words import most_weight
from kb_recall.store.anchor import Anchor
from kb_recall.store.project import Project

_ANY_FILES = ["a.py", "src/pay/b.ts", "docs/README.md", "x/y/z.q7"]
_ANY_COMMANDS = (
    "ls", "git status", "npm test", "cat src/main.py", "python -m pytest -q", "make", "cd /tmp", "echo ok",
    "docker compose up", "rg -n TODO", "cargo build", "curl localhost:8080",
)  # fmt: skip
BROAD_FILES = 50


class MatchesEverythingError(RefusedError):
    pass


class TriggerChecker:
    """Each method returns a trigger as it should be stored, or refuses it. Doubts gather in `remarks`."""

    def __init__(self, project: Project, *, with_remarks: bool = True) -> None:
        self.project = project
        self.with_remarks = with_remarks
        self.broad: list[str] = []
        self.missing: list[str] = []

    @property
    def remarks(self) -> list[str]:
        return [*self.missing, *self.broad][:3]

    def lists(self, **typed: list[str] | None) -> dict[str, list[str]]:
        """`files`, `commands` and `keywords`, those that are given."""
        storable_text.storable(self.project.home, storable_text.MAX_FIELD_CHARS, **typed)
        return {
            name: list(dict.fromkeys(self.one(name, each) for each in values))
            for name, values in typed.items()
            if values is not None
        }

    def one(self, name: str, typed: str) -> str:
        if not typed.strip() or "\n" in typed.strip():
            raise RefusedError(f"Each of {name} must be one line, and not empty.")
        return {"files": self._file, "commands": self._command, "keywords": self._keyword}[name](typed)

    def _file(self, typed: str) -> str:
        spelling, anchor, root = (
            typed.strip().replace("\\", "/").removeprefix("./"),
            Anchor.parse(typed),
            self.project.root,
        )
        if os.path.isabs(anchor.path) and (path := self.project.relative(anchor.path, root)):
            anchor = anchor._replace(path=path)
            spelling = str(anchor)
        file = None if re.match(r"~/|[A-Za-z]:/", anchor.path) else anchor.file_in(root)
        if file is None:
            raise RefusedError(f"{spelling} is outside the project. Give a path from the project's root.")
        if anchor.lines and not 0 < anchor.lines[0] <= anchor.lines[1]:
            raise RefusedError(f"{spelling} is not a range of lines. Write it as path:10-20.")
        if os.path.isfile(file):
            return spelling
        regex = _glob_regex(anchor)
        if anchor.path == "." or triggers.regex_matches(regex, _ANY_FILES) == _ANY_FILES:
            raise MatchesEverythingError(f"{spelling} matches every file. Narrow it, or make the note always-on.")
        if self.with_remarks:
            matched = len(triggers.regex_matches(regex, self.project_files))
            if not matched and not os.path.exists(file):
                self.missing.append(f"{spelling} matches no file yet.")
            elif matched > max(BROAD_FILES, len(self.project_files) / 3):
                self.broad.append(f"{spelling} is very broad: {matched:,} files.")
        return spelling

    @cached_property
    def project_files(self) -> list[str]:
        root = self.project.root
        if self.project.checkout:
            return git.ask(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")[:-1]
        return [self.project.relative(name, folder) for folder, _, names in os.walk(root) for name in names]

    def _command(self, pattern: str) -> str:
        if error := triggers.regex_error(pattern):
            raise RefusedError(f"The command pattern is not a valid RE2 regular expression ({error}). Correct it.")
        matched = triggers.regex_matches(pattern, ["", *_ANY_COMMANDS])
        if "" in matched or len(matched) == len(_ANY_COMMANDS):
            raise MatchesEverythingError(
                f"The pattern {pattern} matches every command. Narrow it, or make the note always-on."
            )
        if len(matched) >= len(_ANY_COMMANDS) / 4 or pattern.strip("^ ") in ("git", "cd", "ls"):
            self.broad.append(f"The pattern {pattern} is very broad.")
        return pattern

    def _keyword(self, typed: str) -> str:
        keyword, words = typed.strip(), terms.folded(typed).split()
        if not any(map(str.isalnum, keyword)) or (len(words) == 1 and words[0] in terms.STOP_WORDS):
            raise MatchesEverythingError(
                f"The keyword {keyword!r} would match almost anything. Use a more telling word."
            )
        if len(words) == 1 and all(most_weight(term, in_error=False) < 1 for term in terms.of_text(words[0])):
            self.broad.append(f"The keyword {keyword!r} is very broad.")
        return keyword

    def fingerprints(self, spellings: list[str]) -> dict[str, dict[str, Any]]:
        """Today's code for each anchor. A glob, or what is not there, has an empty fingerprint."""
        if not spellings:
            return {}
        from kb_recall.anchors.fingerprints import fingerprint

        commit = self.project.checkout.commit()[:12] if self.project.checkout else ""
        found: dict[str, dict[str, Any]] = {}
        for spelling in spellings:
            taken, remark = fingerprint(self.project.root, spelling)
            found[spelling] = taken | {"commit": commit} if taken and commit else taken
            self.missing += [remark] if remark else []
        return found


def require_trigger_for_guard(details: dict[str, Any]) -> None:
    if details.get("guard") and not any(details.get(name) for name in TRIGGER_LISTS):
        raise RefusedError("A guard needs a file, command or keyword to stop at. Add one.")


def _glob_regex(anchor: Anchor) -> str:
    literal = f"^{re.escape(anchor.path)}(?:/|$)"
    if not anchor.may_be_glob:
        return literal
    from kb_recall.store import globs

    try:
        regex = f"{literal}|{globs.to_regex(anchor.path)}"
        problem = triggers.regex_error(regex)
    except ValueError as error:
        problem = str(error)
    if problem:
        raise RefusedError(f"{anchor.path} is not a valid glob ({problem}). Correct it.")
    return regex
