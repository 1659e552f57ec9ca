"""Which notes a prompt, a file or a command calls for, best first, and why others were dropped."""

from __future__ import annotations

import os

from kb_recall import shell
from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.records import MatchKind
from kb_recall.search import triggers
from kb_recall.search.guard_triggers import Guards
from kb_recall.search.triggers import Match
from kb_recall.shell.glance import Glance
from kb_recall.shell.programs import FOLDER_CHANGERS
from kb_recall.store.project import PROJECT_KB, STANDING_KBS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kb_recall.shell.effects import Effects

MANY_FEATURES = 4  # a file named by this many says little about any of them
MOST_MENTIONS = 3
# Caps on the search for notes to deliver. Guards are sought apart, with none.
MOST_PATHS = 20
MOST_TOUCHED_PATHS = 200
MOST_SPELLINGS = 500
MANY_MENTIONS = 5  # a bare name in this many notes is a kind of file, such as AGENTS.md, that they speak of in passing
_NOT_READING = ("git add ", "git commit ", "git status ", "ls ", "wc ", "echo ", "test ")
# Lower comes first: what an author asked for outranks what we inferred.
_STRENGTH = {MatchKind.WORDING: 1, MatchKind.MENTION: 2, MatchKind.ARRIVAL: 3}


class Selection:
    def __init__(self, index: Index, kb: str) -> None:
        self.index, self.kb = index, kb
        self.is_on = index.project.home.setting
        self.matches: list[Match] = []
        self.dropped: list[tuple[Match, str]] = []
        self.key_files: dict[str, str] = {}  # other features, each with its key file that was touched

    def for_prompt(self, prompt: str, cwd: str) -> Selection:
        self._keywords(prompt)
        self._named_files(prompt[: shell.MAX_CHARS].split(), cwd)
        if self.is_on("match_prompts"):
            from kb_recall.search import wording

            confident, unsure = wording.for_prompt(self.index, prompt)
            self.matches += confident
            self.dropped += [(match, "too weak a match") for match in unsure]
        return self

    def for_files(self, paths: list[str], cwd: str) -> Selection:
        relative = [path for each in paths if (path := self.index.project.relative(each, cwd))]
        for path in relative[:MOST_TOUCHED_PATHS]:
            self._keywords(f"{path} {terms.split_identifier(path)}")
            self._file(path)
        if beyond_cap := relative[MOST_TOUCHED_PATHS:]:
            self.matches += Guards(self.index).for_paths(beyond_cap)
        return self

    def for_command(self, line: str, cwd: str) -> Selection:
        """Only the matches of guards that the line really runs into are direct."""
        glance, guards = Glance(line), Guards(self.index)
        start = glance if len(line) <= shell.MAX_CHARS else Glance(line[: shell.MAX_CHARS])
        self._keywords(start.line)
        stopping = []
        if guards.may_match(glance, cwd) or self._may_bring_notes(start, cwd):
            effects = shell.read(line, cwd)
            self._notes_for_line(start.line, effects)
            stopping = guards.for_line(glance, effects, cwd)
        self.matches = [match._replace(is_direct=False) for match in self.matches] + stopping
        return self

    def _may_bring_notes(self, glance: Glance, cwd: str) -> bool:
        if self.is_on("match_commands") and triggers.may_match_command(self.index, glance):
            return True
        project = self.index.project
        folders, paths = [project.root, cwd], []
        for before, word in zip(["", *glance.words], glance.words, strict=False):
            if before.lower() in FOLDER_CHANGERS and len(folders) < MOST_PATHS:
                folders.append(os.path.join(folders[-1], os.path.expanduser(word)))
            elif before in (">", "tee") and word != "/dev/null" and not word.isdigit():
                paths.append(project.relative(word, folders[-1]))
        for word in _file_words(glance.words)[:MOST_TOUCHED_PATHS]:
            paths += [project.relative(word, each) for each in folders if os.path.isfile(os.path.join(each, word))]
        return any(triggers.for_file(self.index, path) for path in list(dict.fromkeys(paths))[:MOST_PATHS] if path)

    def _notes_for_line(self, line: str, effects: Effects) -> None:
        if self.is_on("match_commands"):
            mentions = [mention.whole for mention in effects.mentions]
            spellings = [line, *effects.spellings, *mentions][:MOST_SPELLINGS]
            self.matches += triggers.for_command(self.index, [each[: shell.MAX_CHARS] for each in spellings])
        for place in effects.written[:MOST_PATHS]:
            if path := self.index.project.relative(place.path, self.index.project.root):
                self._file(path)
        for command in effects.commands[:MOST_PATHS]:  # agents read files with `cat` and `sed` too
            if not " ".join([*command.words[:2], ""]).startswith(_NOT_READING):
                self._named_files(command.words, command.cwd)

    def for_error(self, error: str) -> Selection:
        from kb_recall.search import wording

        self._keywords(error[-4000:])
        self.matches += wording.for_error(self.index, error)
        return self

    def for_arrivals(self, after_row: int) -> Selection:
        arrived = self.index.entries.arrived_after(after_row, [self.kb, PROJECT_KB], most=50)
        self.matches += [Match(entry, MatchKind.ARRIVAL, "new in this KB") for entry in arrived]
        return self

    def ranked(self) -> list[Match]:
        """One match for each entry."""
        best: dict[str, Match] = {}
        for match in self._by_worth(self.matches):
            best.setdefault(match.entry.key, match)
        return list(best.values())

    def _by_worth(self, matches: list[Match]) -> list[Match]:
        def worth(match: Match) -> tuple[int, ...]:
            entry, strength = match.entry, _STRENGTH.get(match.kind, 0)
            if match.kind == MatchKind.WORDING:
                return (strength,)
            is_glob = match.kind == MatchKind.FILE_GLOB
            return strength, bool(entry.stale), entry.slug != self.kb, -entry.confidence, is_glob, min(entry.tier, 3)

        by_age = sorted(
            matches, key=lambda match: "" if match.kind == MatchKind.WORDING else match.entry.time, reverse=True
        )
        return sorted(by_age, key=worth)

    def _keywords(self, text: str) -> None:
        if self.is_on("match_keywords"):
            self.matches += triggers.for_keywords(self.index, text)

    def _named_files(self, words: list[str], cwd: str) -> None:
        project = self.index.project
        for word in _file_words(words)[:MOST_PATHS]:
            folder = next((each for each in (cwd, project.root) if os.path.isfile(os.path.join(each, word))), "")
            if folder and (path := project.relative(word, folder)):
                self._file(path, named_only=True)

    def _file(self, path: str, *, named_only: bool = False) -> None:
        found = triggers.for_file(self.index, path) if self.is_on("match_files") else []
        naming = {match.entry.slug for match in found if not match.kind.is_glob}.difference(STANDING_KBS)
        is_weak, mentions = len(naming) >= MANY_FEATURES, set[str]()
        passing = [match for match in found if self._is_in_passing(match)]
        for match in self._by_worth(found):
            entry = match.entry
            match = match._replace(is_direct=not named_only)
            if (
                is_weak
                and entry.slug not in (self.kb, *STANDING_KBS)
                and not match.kind.is_glob
                and not entry.flags.guard
            ):
                self.dropped.append((match, f"{len(naming)} features name this file"))
            elif match.kind.is_key_file:
                if self.kb in ("", PROJECT_KB) and entry.slug not in STANDING_KBS:
                    self.key_files[entry.slug] = path
            elif len(passing) >= MANY_MENTIONS and self._is_in_passing(match):
                self.dropped.append((match, f"{len(passing)} notes name such a file in passing"))
            elif match.kind == MatchKind.MENTION and len(mentions | {entry.key}) > MOST_MENTIONS:
                self.dropped.append((match, f"only {MOST_MENTIONS} notes come for naming a file"))
            else:
                self.matches.append(match)
                mentions.update([entry.key] if match.kind == MatchKind.MENTION else [])

    def _is_in_passing(self, match: Match) -> bool:
        is_this_branchs = match.entry.slug == self.kb and self.kb != PROJECT_KB
        return match.kind == MatchKind.MENTION and not (
            "/" in match.cause or match.cause in match.entry.title or is_this_branchs
        )


def _file_words(words: list[str]) -> list[str]:
    """Those that may name a file, without the punctuation or the line number around the name."""
    words = [word for word in words if "." in word[:-1] or "file" in word]
    return list(dict.fromkeys(word.strip("\"'`@(),;<>|&?!").rstrip(".").partition(":")[0] for word in words))
