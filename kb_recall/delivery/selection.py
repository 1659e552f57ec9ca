"""Which notes a prompt, a file or a command calls for, best first, and why others were dropped."""

from __future__ import annotations

import os
from functools import cached_property
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from kb_recall import shell
from kb_recall.delivery import handoffs, inheritance, narrowness
from kb_recall.delivery.held_back import HeldBack
from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.records import Entry, MatchKind, Tier
from kb_recall.search import triggers
from kb_recall.search.triggers import Match
from kb_recall.shell.glance import Glance
from kb_recall.shell.programs import FOLDER_CHANGERS
from kb_recall.store.project import PROJECT_KB, STANDING_KBS

if TYPE_CHECKING:
    from kb_recall.shell.effects import Command, Effects

MANY_FEATURES = 4  # a file named by this many says little about any of them
MANY_MENTIONS = 5  # a bare name in this many notes is a kind of file, such as AGENTS.md, that they speak of in passing
MOST_MENTIONS = 3
# Caps on the search for notes to deliver. Guards are sought apart, with none.
MOST_PATHS = 20
MOST_TOUCHED_PATHS = 200
MOST_SPELLINGS = 500
MOST_ARRIVALS = 50
_AROUND_NAMES = "\"'`@(),;<>|&?!"
_NOT_READING = ("git add ", "git commit ", "git status ", "ls ", "wc ", "echo ", "test ")


class Selection:
    """Each `for_` method adds to `matches` and `dropped`, and returns the selection.

    An event is of one kind, so a method imports the search that only its kind needs.
    """

    def __init__(self, index: Index, slug: str, held_back: HeldBack) -> None:
        self.index = index
        self._held_back = held_back
        self.matches: list[Match] = []
        self.dropped: list[tuple[Match, str]] = []
        self.hints: list[Match] = []  # dropped too, but they count where their own code is in view
        self.key_files: dict[str, str] = {}  # by the slug of another feature, its key file that was touched
        self._slug = slug
        self._project = index.project
        self._is_on = index.project.home.setting

    @cached_property
    def _ancestors(self) -> tuple[str, ...]:
        """Not worked out until something has matched, which at most events nothing does."""
        return inheritance.ancestors(self.index, self._slug)

    def for_prompt(self, prompt: str, cwd: str) -> Selection:
        self._match_keywords(prompt)
        self.for_files_named_in(prompt, cwd)
        if self._is_on("match_prompts"):
            from kb_recall.search import named_features, wording

            self._add(named_features.warnings_for(self.index, prompt))
            confident, unsure = wording.for_prompt(self.index, prompt, self._without_withheld)
            self._add(confident)
            self.dropped += [(match, "too weak a match") for match in unsure]
        return self

    def for_files_named_in(self, text: str, cwd: str) -> Selection:
        self._match_named_files(text[: shell.MAX_CHARS].split(), cwd)
        return self

    def for_files(self, paths: list[str], cwd: str) -> Selection:
        in_project = [relative for path in paths if (relative := self._project.relative(path, cwd))]
        for path in in_project[:MOST_TOUCHED_PATHS]:
            self._match_keywords(terms.path_as_words(path))
            self._match_file(path, is_direct=True)
        if beyond_cap := in_project[MOST_TOUCHED_PATHS:]:
            from kb_recall.search.guard_triggers import Guards

            self._add(Guards(self.index).for_paths(beyond_cap))
        return self

    def for_command(self, line: str, cwd: str) -> Selection:
        """Only the matches of guards that the line really runs into are direct."""
        from kb_recall.search.guard_triggers import Guards

        whole = Glance(line)
        start = whole if len(line) <= shell.MAX_CHARS else Glance(line[: shell.MAX_CHARS])
        guards = Guards(self.index)
        self._match_keywords(start.line)
        stopping = []
        if guards.may_match(whole, cwd) or self._may_bring_notes(start, cwd):
            effects = shell.read(line, cwd)
            self._match_line(start.line, effects)
            stopping = guards.for_line(whole, effects, cwd)
        self.matches = [match._replace(is_direct=False) for match in self.matches]
        self._add(stopping)
        return self

    def for_error(self, output: str, command: str, cwd: str) -> Selection:
        from kb_recall.delivery import failure_notes

        found = failure_notes.find(self.index, output, command, cwd, sift=self._without_withheld)
        self._match_keywords(found.gist)
        self._add(found.about)
        self.dropped += found.passed_over
        return self

    def for_arrivals(self, after_row: int) -> Selection:
        arrived = self.index.entries.arrived_after(after_row, [self._slug, PROJECT_KB], MOST_ARRIVALS)
        fresh = [entry for entry in arrived if not handoffs.is_outdated(self.index, entry)]
        self._add([Match(entry, MatchKind.ARRIVAL, "new in this KB") for entry in fresh])
        upstream = self.index.entries.arrived_after(after_row, self._ancestors, MOST_ARRIVALS)
        inherited = filter(inheritance.is_inherited, upstream)
        self._add([Match(entry, MatchKind.ARRIVAL, "new in an ancestor's KB") for entry in inherited])
        return self

    def _add(self, matches: list[Match]) -> None:
        self.matches += self._without_withheld(matches)

    def _without_withheld(self, matches: list[Match]) -> list[Match]:
        kept = []
        for match in matches:
            if reason := self._why_withheld(match):
                self.dropped.append((match, reason))
            else:
                kept.append(match)
        return kept

    def _why_withheld(self, match: Match) -> str:
        if handoffs.is_withheld(self.index, match.entry, self._ancestors):
            return "the handoff of a finished feature, or of an ancestor"
        return self._held_back.why(match.entry, match.kind)

    def ranked(self) -> list[Match]:
        """One match for each entry."""
        best: dict[str, Match] = {}
        for match in self._by_worth(self.matches):
            best.setdefault(match.entry.key, match)
        return list(best.values())

    def _by_worth(self, matches: list[Match]) -> list[Match]:
        """What an author asked for outranks what we inferred, unless that is about the failure at hand."""
        inferred = (MatchKind.FAILURE, MatchKind.WORDING, MatchKind.MENTION, MatchKind.ARRIVAL)
        return [
            *[match for match in matches if match.kind is MatchKind.FAILURE],
            *self._best_first([match for match in matches if match.kind not in inferred]),
            *[match for match in matches if match.kind is MatchKind.WORDING],  # their scores have ordered them
            *self._best_first([match for match in matches if match.kind is MatchKind.MENTION]),
            *self._best_first([match for match in matches if match.kind is MatchKind.ARRIVAL]),
        ]

    def _best_first(self, matches: list[Match]) -> list[Match]:
        def drawbacks(match: Match) -> tuple[int, ...]:
            entry = match.entry
            return (
                not entry.flags.guard,
                bool(entry.stale),
                self._distance(entry),
                -entry.confidence,
                *narrowness.breadth(match),
                min(entry.tier, Tier.OVERVIEW),  # warnings and handoffs first, and all else alike
            )

        # Of the pieces of one imported file, the upper has the higher row.
        newest_first = sorted(matches, key=lambda match: (match.entry.time, match.entry.row), reverse=True)
        ranks = groupby(sorted(newest_first, key=drawbacks), key=drawbacks)
        return [match for _, equals in ranks for match in narrowness.by_turns(list(equals))]

    def _distance(self, entry: Entry) -> int:
        """0 for the branch's own, 1 for what it inherits from its parent, and so on. All else is furthest."""
        if entry.slug == self._slug:
            return 0
        if self._inherits(entry):
            return 1 + self._ancestors.index(entry.slug)
        return 1 + len(self._ancestors)

    def _inherits(self, entry: Entry) -> bool:
        return entry.slug in self._ancestors and inheritance.is_inherited(entry)

    def _may_bring_notes(self, glance: Glance, cwd: str) -> bool:
        """A quick test, which spares most lines the parser."""
        if self._is_on("match_commands") and triggers.may_match_command(self.index, glance):
            return True
        paths = self._likely_paths(glance.words + glance.odd_paths(), cwd)
        return any(triggers.for_file(self.index, path) for path in paths[:MOST_PATHS])

    def _likely_paths(self, words: list[str], cwd: str) -> list[str]:
        """The project's files that a line seems to write, and then those that it names."""
        folders = [self._project.root, cwd]
        paths = []
        for before, word in pairwise(words):
            if before.lower() in FOLDER_CHANGERS and len(folders) < MOST_PATHS:
                folders.append(os.path.join(folders[-1], os.path.expanduser(word)))
            elif before in (">", "tee") and word != "/dev/null" and not word.isdigit():
                paths.append(self._project.relative(word, folders[-1]))
        for name in file_names(words)[:MOST_TOUCHED_PATHS]:
            paths += [self._project.relative(name, folder) for folder in _folders_with(name, folders)]
        return [path for path in dict.fromkeys(paths) if path]

    def _match_line(self, line: str, effects: Effects) -> None:
        if self._is_on("match_commands"):
            mentions = [mention.whole for mention in effects.mentions]
            spellings = [line, *effects.spellings, *mentions][:MOST_SPELLINGS]
            spellings += [*effects.plain_lines, *effects.plain_spellings][:MOST_SPELLINGS]
            self._add(triggers.for_command(self.index, [each[: shell.MAX_CHARS] for each in spellings]))
        for place in effects.written[:MOST_PATHS]:
            if path := self._project.relative(place.path, self._project.root):
                self._match_file(path, is_direct=True)
        for command in effects.commands[:MOST_PATHS]:
            if _may_read_files(command):
                self._match_named_files([*command.words, *command.input_files], command.cwd)

    def _match_keywords(self, text: str) -> None:
        if self._is_on("match_keywords"):
            self._add(triggers.for_keywords(self.index, text))

    def _match_named_files(self, words: list[str], cwd: str) -> None:
        for name in file_names(words)[:MOST_PATHS]:
            folders = _folders_with(name, [cwd, self._project.root])
            if folders and (path := self._project.relative(name, folders[0])):
                self._match_file(path, is_direct=False)

    def _match_file(self, path: str, *, is_direct: bool) -> None:
        if not self._is_on("match_files"):
            return
        found = _without_own_mentions(triggers.for_file(self.index, path))
        found = [match._replace(is_direct=is_direct, path=path) for match in found]
        found = self._without_withheld(found)  # first, so that they take no other note's place
        naming_features = len({match.entry.slug for match in found if not match.kind.is_glob} - set(STANDING_KBS))
        passing_mentions = sum(map(self._is_in_passing, found))
        mentioning: set[str] = set()
        for match in self._by_worth(found):
            if naming_features >= MANY_FEATURES and self._is_hint_of_another_feature(match):
                self.dropped.append((match, f"{naming_features} features name this file"))
                if match.is_on_a_part:
                    self.hints.append(match)
            elif match.kind.is_key_file:
                self._note_key_file(match.entry.slug, path)
            elif match.kind is not MatchKind.MENTION:
                self._add([match])
            elif passing_mentions >= MANY_MENTIONS and self._is_in_passing(match):
                self.dropped.append((match, f"{passing_mentions} notes name such a file in passing"))
            elif len(mentioning | {match.entry.key}) > MOST_MENTIONS:
                self.dropped.append((match, f"only {MOST_MENTIONS} notes come for naming a file"))
            else:
                self._add([match])
                mentioning.add(match.entry.key)

    def _note_key_file(self, slug: str, path: str) -> None:
        """Only a branch with no KB of its own is pointed to another feature's."""
        if self._slug in ("", PROJECT_KB) and slug not in STANDING_KBS:
            self.key_files[slug] = path

    def _is_hint_of_another_feature(self, match: Match) -> bool:
        """A guard, a glob or what the branch inherits is more than a hint."""
        if match.entry.flags.guard or match.kind.is_glob or self._inherits(match.entry):
            return False
        return match.entry.slug not in (self._slug, *STANDING_KBS)

    def _is_in_passing(self, match: Match) -> bool:
        """A bare file name, in the body of a note that the branch neither has nor inherits."""
        if match.kind is not MatchKind.MENTION or self._inherits(match.entry):
            return False
        is_this_branchs = match.entry.slug == self._slug and self._slug != PROJECT_KB
        return "/" not in match.cause and match.cause not in match.entry.title and not is_this_branchs


def _without_own_mentions(found: list[Match]) -> list[Match]:
    """A note on a symbol often names its file too, and is no more about the rest of the file for that."""
    anchored = {match.entry.key for match in found if match.kind in (MatchKind.FILE, MatchKind.MOVED_FILE)}
    return [match for match in found if match.kind is not MatchKind.MENTION or match.entry.key not in anchored]


def _may_read_files(command: Command) -> bool:
    """Agents read files with `cat` and `sed` too."""
    start = " ".join(command.words[:2]) + " "
    return not start.startswith(_NOT_READING)


def _folders_with(name: str, folders: list[str]) -> list[str]:
    return [folder for folder in folders if os.path.isfile(os.path.join(folder, name))]


def file_names(words: list[str]) -> list[str]:
    """The words that may name a file, without the punctuation or the line number around the name."""
    names = []
    for word in terms.file_like(words):
        name = word.partition(":")[0].lstrip(_AROUND_NAMES).rstrip(f"{_AROUND_NAMES}.")
        names.append(name)
        sign = word.partition(name)[0][-1:] if name else ""
        if sign in ("@", "(") and "/" in name:  # it may belong to a folder, as in `@modal/` and `(shop)/`
            names.append(sign + name)
    return list(dict.fromkeys(names))
