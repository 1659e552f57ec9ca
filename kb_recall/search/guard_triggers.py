"""The triggers of guards. Unlike those of other notes, they are tried on all of a line and on every path."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.queries.triggers import Trigger
from kb_recall.index.records import MatchKind
from kb_recall.search import triggers
from kb_recall.search.triggers import Match
from kb_recall.shell import name_tests, patterns
from kb_recall.shell.effects import Effects, Place
from kb_recall.shell.glance import Glance

MOST_SECONDS = 0.2  # for looking into folders
# The setting that switches each kind of trigger off.
_SETTINGS = {
    MatchKind.COMMAND: "match_commands",
    MatchKind.KEYWORD: "match_keywords",
    MatchKind.FILE: "match_files",
    MatchKind.MOVED_FILE: "match_files",
    MatchKind.FILE_GLOB: "match_files",
}


def may_match(trigger: Trigger, glance: Glance, cwd: str) -> bool:
    if trigger.kind is MatchKind.COMMAND:
        return glance.may_say(trigger.key)
    if trigger.kind is MatchKind.KEYWORD:
        return not glance.line.isascii() or glance.may_say(trigger.pattern)  # keywords are compared without accents
    if trigger.kind is MatchKind.FILE_GLOB:
        parts = trigger.key.replace("*", "/").replace("?", "/").split("/")
        return glance.may_write_file(parts, cwd) or glance.may_write_folder(None)
    parts = trigger.key.split("/")
    holders = [*cwd.lower().replace("\\", "/").split("/"), *parts]
    return glance.may_write_file(parts, cwd) or glance.may_write_folder(holders)


class Guards:
    def __init__(self, index: Index) -> None:
        self._index = index
        is_on = index.project.home.setting
        self._triggers = [
            trigger
            for trigger in index.triggers.of_guards()
            if trigger.kind in _SETTINGS and is_on(_SETTINGS[trigger.kind])
        ]
        self._commands = self._of_kind(MatchKind.COMMAND)
        self._keywords = self._of_kind(MatchKind.KEYWORD)
        self._paths = self._of_kind(MatchKind.FILE, MatchKind.MOVED_FILE)
        self._globs = self._of_kind(MatchKind.FILE_GLOB)

    def _of_kind(self, *kinds: MatchKind) -> list[Trigger]:
        return [trigger for trigger in self._triggers if trigger.kind in kinds]

    def may_match(self, glance: Glance, cwd: str) -> bool:
        return any(may_match(trigger, glance, cwd) for trigger in self._triggers)

    def for_line(self, glance: Glance, effects: Effects, cwd: str) -> list[Match]:
        """A line that was too long to read is stopped by every guard that it may match."""
        paths = self._written_paths(effects.written) if effects.is_complete else None
        if paths is None:
            stopping = [trigger for trigger in self._triggers if may_match(trigger, glance, cwd)]
        else:
            stopping = [trigger for trigger in self._commands if _is_run(trigger, effects)]
            stopping += self._keywords_in(effects.spellings)
            stopping += self._covering(paths)
        return triggers.matches(self._index, stopping)

    def for_paths(self, paths: list[str]) -> list[Match]:
        """`paths` are from the project's root."""
        stopping = self._covering(paths) + self._keywords_in(map(terms.path_as_words, paths))
        return triggers.matches(self._index, stopping)

    def _keywords_in(self, texts: Iterable[str]) -> list[Trigger]:
        if not self._keywords:
            return []
        folded = terms.folded("\n;\n".join(texts))  # the `;` keeps a phrase from spanning two texts
        return [trigger for trigger in self._keywords if terms.has_phrase(folded, trigger.pattern)]

    def _covering(self, paths: list[str]) -> list[Trigger]:
        paths = [path.lower() for path in paths]
        listing = "".join(f"\n{path}/" for path in paths)  # one search then tries every path, and every folder above
        covering = [trigger for trigger in self._paths if f"\n{trigger.key}/" in listing]
        return covering + [trigger for trigger in self._globs if _glob_covers_any(trigger, paths)]

    def _written_paths(self, written: list[Place]) -> list[str] | None:
        """From the project's root. For a folder, its files that a guard may be about. None if that takes too long."""
        if not self._paths and not self._globs:
            return []
        deadline = time.monotonic() + MOST_SECONDS
        paths = []
        prefixes: dict[str, str | None] = {}
        for place in dict.fromkeys(written):
            if time.monotonic() > deadline:
                return None
            folder, name = os.path.split(place.path)
            if folder not in prefixes:
                prefixes[folder] = self._prefix(folder)
            is_folder = place.is_whole and os.path.isdir(place.path)
            if is_folder:
                paths += self._files_in(place)
            if prefixes[folder] is not None and _is_itself_written(place, is_folder):
                paths.append(f"{prefixes[folder]}{name}")
        return paths

    def _prefix(self, folder: str) -> str | None:
        """What the paths of a folder's files begin with. None if it is outside the project."""
        path = self._index.project.relative("file", folder)
        return path.removesuffix("file") if path else None

    def _files_in(self, place: Place) -> list[str]:
        folder = place.path
        root = self._index.project.root
        holds_the_project = os.path.join(root, "").startswith(os.path.join(os.path.realpath(folder), ""))
        if holds_the_project:
            folder = root
        prefix = self._prefix(folder)
        if prefix is None:
            return []
        guarded = [trigger.key for trigger in self._paths]
        paths = [path for path in guarded if path.startswith(prefix.lower()) and "*" not in path]
        if place.listing or self._globs:
            paths += [prefix + name for name in _listing(folder)]
        if not place.listing:
            return paths
        is_chosen = name_tests.chooser(place.listing)
        lead = "" if folder == place.path else _way_down(place.path, root)
        return [path for path in self._likely(paths) if is_chosen(lead + path[len(prefix) :])]

    def _likely(self, paths: list[str]) -> list[str]:
        """Those that hold the plain text of some guard's file."""
        literals = {triggers.longest_literal(each.key) for each in self._paths + self._globs}
        return [path for path in paths if any(literal in path.lower() for literal in literals)]


def _is_itself_written(place: Place, is_folder: bool) -> bool:
    """A listing stands for the files in a folder. Where it starts at a file, that file is all that it can choose."""
    if not place.listing:
        return True
    return not is_folder and name_tests.chooser(place.listing)("")


def _way_down(above: str, root: str) -> str:
    """What the project's paths begin with, as seen from a folder that holds the project."""
    way = os.path.relpath(root, os.path.realpath(above)).replace(os.sep, "/")
    return "" if way == "." else f"{way}/"


def _glob_covers_any(trigger: Trigger, paths: list[str]) -> bool:
    literal = triggers.longest_literal(trigger.key)
    likely = [path for path in paths if literal in path]
    return bool(likely and triggers.paths_in_glob(trigger, likely))


def _is_run(trigger: Trigger, effects: Effects) -> bool:
    return _matches_a_command(trigger, effects) or _matches_a_mentioning_program(trigger, effects)


def _matches_a_command(trigger: Trigger, effects: Effects) -> bool:
    words = trigger.key.split()
    spellings = patterns.spellings_for(trigger.pattern, effects)
    likely = [spelling for spelling in spellings if all(word in spelling.lower() for word in words)]
    if not likely:
        return False
    forms = {trigger.pattern, patterns.with_any_gaps(trigger.pattern)}
    return any(triggers.regex_matches(form, likely) for form in forms)


def _matches_a_mentioning_program(trigger: Trigger, effects: Effects) -> bool:
    """What `cat` is given is no mere mention to a pattern about `cat`."""
    for mention in effects.mentions:
        if mention.head.split()[-1] in trigger.pattern.lower():
            start = triggers.regex_start(trigger.pattern, mention.whole)
            if start is not None and start < len(mention.head):
                return True
    return False


def _listing(folder: str) -> list[str]:
    """Of a folder too large to walk, the files that git tracks."""
    # Few lines get this far, and these imports would slow every hook.
    from kb_recall.shell.places import files_in

    names = files_in(folder)
    if names is None:
        from kb_recall import git

        return git.ask(folder, "ls-files", "-z", timeout=MOST_SECONDS).split("\0")[:-1]
    return names
