"""The notes about a failure, by the strongest evidence first: its tests, its place in the code, its messages."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable
from typing import NamedTuple

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.records import MatchKind
from kb_recall.search import (
    error_terms,
    failed_tests,
    failure_clues,
    failure_messages,
    failure_names,
    shown_code,
    triggers,
)
from kb_recall.search.failed_tests import FailedTest
from kb_recall.search.failure_clues import FailureClues
from kb_recall.search.failure_messages import FailureScene
from kb_recall.search.failure_places import CodeLine, Stack
from kb_recall.search.printed_paths import PrintedPaths
from kb_recall.search.triggers import Match
from kb_recall.shell import printed, printed_text
from kb_recall.store.anchor import Anchor
from kb_recall.store.file_parts import Locator, Slices

MOST_MATCHES = 3
MOST_FILES = 8
MOST_FRAMES = 30
LEAST_OVERLAP = 1 / 150  # a line says little about a note on a class that is longer than that
FEW_NOTES = 2  # where more are on one file, the file does not say which is meant
_TEST_FILE = r"(?:^|/)(?:tests?|spec|__tests__)/|(?:^|/)test_|[._-](?:test|spec)\.|Tests?\."


class FailureNotes(NamedTuple):
    about: list[Match]
    passed_over: list[tuple[Match, str]]  # each with the reason
    gist: str  # the part of the output that tells of the failure


def find(
    index: Index, output: str, command: str, cwd: str, sift: Callable[[list[Match]], list[Match]] = list
) -> FailureNotes:
    """`sift` leaves the notes that may be delivered, so that the others take none of the few places."""
    clues = failure_clues.read(printed_text.left_out_of(output, command, cwd))
    paths = PrintedPaths(index, command, cwd, clues.tail)
    tests = [test._replace(path=paths.resolve(test.path) or test.path) for test in clues.tests]
    places = [place for stack in clues.stacks for place in _places_in(stack, paths)]
    headless = [place for stack in clues.headless_stacks for place in _places_in(stack, paths)]
    tests = failure_clues.with_unnamed(tests, _tests_around(headless, index.project.root))
    files = list(dict.fromkeys([test.path for test in tests if test.path] + [place.path for place in places]))
    on_files = [_FailingFile(index, path, tests, places) for path in files[:MOST_FILES]]
    test_names = [name for test in tests for name in test.names]
    quoting = failure_messages.notes_quoting(index, clues, _scene(clues, test_names, on_files))
    strong = [
        *failure_names.notes_naming(index, tests),
        *(match for file in on_files for match in file.notes_on_failing_code()),
        *quoting.about,
    ]
    found = sift(_each_once(strong))
    failing_test_files = {test.path for test in tests if test.path}
    if len(found) < max(len(failing_test_files), 1):  # some failure is left that nothing explains
        found = _each_once([*found, *(match for file in on_files for match in file.notes_on_all_of_it())])
    about = found[:MOST_MATCHES]
    passed_over = [(match, f"only {MOST_MATCHES} notes come for a failure") for match in found[MOST_MATCHES:]]
    taken = {match.entry.key for match in found}
    on_a_file = [(match, "on a file of the failure, but not about it") for file in on_files for match in file.matches]
    for match, reason in on_a_file + quoting.passed_over:
        if match.entry.key not in taken:
            passed_over.append((match, reason))
            taken.add(match.entry.key)
    return FailureNotes(about, passed_over, "\n".join([*test_names, *clues.errors, *clues.remarks, clues.tail]))


def _places_in(stack: Stack, paths: PrintedPaths) -> list[CodeLine]:
    """Where the project's code failed, and the test that led there. Every failure passes through the frames between."""
    own = [frame._replace(path=path) for frame in stack[:MOST_FRAMES] if (path := paths.resolve(frame.path))]
    return own[:1] + [frame for frame in own[1:] if re.search(_TEST_FILE, frame.path)][-1:]


def _tests_around(places: list[CodeLine], root: str) -> list[FailedTest]:
    in_tests = [place for place in places if place.was_run and re.search(_TEST_FILE, place.path)]
    found = []
    for place in in_tests[:MOST_FILES]:
        found += failed_tests.around(place.path, shown_code.with_enclosing(_source(root, place.path), place.number))
    return found


def _source(root: str, path: str) -> list[str]:
    return printed.kept_in(os.path.join(root, path)).split("\n")


def _scene(clues: FailureClues, test_names: list[str], files: list[_FailingFile]) -> FailureScene:
    code = "\n".join(clues.code + [line for file in files for line in file.failing_code()])
    paths = [file.path for file in files] + [stack[0].path for stack in clues.stacks]
    return FailureScene(
        file_names=[posixpath.basename(file.path) for file in files],
        names=set(error_terms.names_in(code)),
        terms=set(terms.of_text("\n".join([code, *paths, *test_names, *clues.errors, *clues.remarks]))),
    )


def _each_once(matches: list[Match]) -> list[Match]:
    by_key: dict[str, Match] = {}
    for match in matches:
        by_key.setdefault(match.entry.key, match)
    return list(by_key.values())


class _FailingFile:
    def __init__(self, index: Index, path: str, tests: list[FailedTest], places: list[CodeLine]) -> None:
        self._index = index
        self.path = path
        self._tests = tests
        self._lines = [place.number for place in places if place.path == path]
        self._all_matches = triggers.for_file(index, path)
        self.matches = list(filter(self._names_this_file, self._all_matches))

    def _names_this_file(self, match: Match) -> bool:
        """A glob or a folder covers too much to be about one failure."""
        if match.kind is MatchKind.FILE:
            return Anchor.parse(match.cause).path.lower() == self.path.lower()
        return match.kind in (MatchKind.MOVED_FILE, MatchKind.MENTION)

    def failing_code(self) -> list[str]:
        """Many compilers print none of it."""
        if not self._lines:
            return []
        source = _source(self._index.project.root, self.path)
        return [line for number in self._lines for line in shown_code.with_enclosing(source, number)]

    def notes_on_failing_code(self) -> list[Match]:
        """Those anchored to a test that failed, or to the code around a line that did."""
        on_parts = [match for match in self.matches if match.is_on_a_part]
        found = [match for match in on_parts if self._is_on_failed_test(match)]
        if on_parts and self._lines:
            from kb_recall.delivery.code_in_view import CodeInView  # it may parse the file

            project = self._index.project
            locators: list[Locator] = [Slices.between(number, number) for number in self._lines]
            view = CodeInView(project, os.path.join(project.root, self.path), locators, self._all_matches)
            overlaps = [(view.overlap(view.whereabouts(match).spans), match) for match in on_parts]
            overlaps.sort(key=lambda each: -each[0])
            found += [match for overlap, match in overlaps if overlap >= LEAST_OVERLAP]
        return list(map(_as_evidence, found))

    def _is_on_failed_test(self, match: Match) -> bool:
        own_name = re.split(r"::|\.", Anchor.parse(match.cause).symbol)[-1]
        return any(own_name in test.names for test in self._tests if own_name and test.path in ("", self.path))

    def notes_on_all_of_it(self) -> list[Match]:
        """The weakest evidence, for when there is no other."""
        on_whole = _each_once([match for match in self.matches if not match.is_on_a_part])
        likely = [match for match in on_whole if self._may_explain(match)]
        return [_as_evidence(match) for match in likely if len(likely) <= FEW_NOTES]

    def _may_explain(self, match: Match) -> bool:
        """A note on a test's file is about its tests. One on other code may be about anything."""
        if failure_names.names_another_test(match.entry, self._tests):
            return False
        is_anchored_to_tests = match.kind is not MatchKind.MENTION and re.search(_TEST_FILE, self.path)
        return bool(is_anchored_to_tests) or failure_names.speaks_of_breakage(match.entry)


def _as_evidence(match: Match) -> Match:
    return Match(match.entry, MatchKind.FAILURE, f"it is in {match.cause}")
