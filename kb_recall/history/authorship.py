"""Which conversations made a change: one that ran the commit, or whose edits before it are found in it."""

from __future__ import annotations

import os
from collections import Counter
from typing import NamedTuple

from kb_recall.history import line_marks
from kb_recall.history.diffs import FileDiff
from kb_recall.index.history.database import HistoryIndex
from kb_recall.index.history.deeds import ANY_FILE, CommitRun, PastEdit
from kb_recall.quantities import DAY, MINUTE

CLOCK_SLACK_SECONDS = 5  # git counts whole seconds, and some hosts note a call's time once it has ended
LONGEST_COMMIT_SECONDS = 10 * MINUTE  # from the call to the commit: a person's approval, tests and git's hooks
RECENT_SECONDS = DAY
LONGEST_WAIT_SECONDS = 90 * DAY  # from an edit to its commit, as when a long branch is squashed
SUBSTANTIAL_SHARE = 0.25  # of a commit's lines


class MadeChange(NamedTuple):
    """A commit, or what is not yet committed."""

    written_at: float
    committed_at: float  # later than that after an amendment or a rebase
    id: str = ""
    subject: str = ""


class Maker(NamedTuple):
    conversation: str
    time: float  # of its last deed for this change
    lines: int  # how many of the changed lines it wrote
    asked_lines: int  # how many of those were asked about
    has_committed: bool


class _Credit(NamedTuple):
    """A changed line, and the edit that wrote it."""

    edit: PastEdit
    is_asked_about: bool


class AskedCode(NamedTuple):
    paths: frozenset[str]  # with the file's former names
    lines: frozenset[int] = frozenset()  # their marks; empty for all

    def holds(self, file: FileDiff, line: int) -> bool:
        return not self.paths.isdisjoint(file.paths) and (not self.lines or line in self.lines)


def makers_of(history: HistoryIndex, change: MadeChange, files: list[FileDiff], asked: AskedCode) -> list[Maker]:
    """Likeliest first: those that wrote the code asked about, and then by their share of the change."""
    edits = _edits_before(history, change, files)
    all_lines = max(sum(len(file.marks) for file in files), 1)
    committers = _committers(history, change)
    credits = _sure(_credits(change, files, edits, asked, must_fit=True), change, all_lines)
    if not credits and not committers:
        credits = _credits(change, files, _of_those_at_work(change, files, edits), asked, must_fit=False)

    lines = Counter(credit.edit.conversation for credit in credits)
    asked_lines = Counter(credit.edit.conversation for credit in credits if credit.is_asked_about)
    by_time = sorted(credits, key=lambda credit: credit.edit.time)
    times = committers | {credit.edit.conversation: credit.edit.time for credit in by_time}
    makers = [Maker(each, time, lines[each], asked_lines[each], each in committers) for each, time in times.items()]

    def likelihood(maker: Maker) -> tuple[float, ...]:
        share = maker.lines / all_lines
        if maker.has_committed:
            share += SUBSTANTIAL_SHARE
        return (maker.asked_lines, share, maker.time)

    return sorted(makers, key=likelihood, reverse=True)


def _edits_before(history: HistoryIndex, change: MadeChange, files: list[FileDiff]) -> list[PastEdit]:
    paths = {ANY_FILE}.union(*(file.paths for file in files))
    until = max(change.written_at, change.committed_at) + CLOCK_SLACK_SECONDS
    edits = []
    for edit in history.deeds.edits(paths, change.written_at - LONGEST_WAIT_SECONDS, until):
        if edit.path in paths:
            edits.append(edit)
        elif path := _in_removed_worktree(history.project.root, edit.path, paths):
            edits.append(edit._replace(path=path))
    return edits


def _in_removed_worktree(root: str, path: str, wanted: set[str]) -> str:
    """A worktree that stood inside the checkout, as in `.worktrees/pay`, leaves paths that start with a lost folder."""
    parts = path.split("/")
    for depth in range(1, len(parts)):
        rest = "/".join(parts[depth:])
        if rest in wanted and not os.path.isdir(os.path.join(root, *parts[:depth])):
            return rest
    return ""


def _committers(history: HistoryIndex, change: MadeChange) -> dict[str, float]:
    """With the time of each. A rebase changes the hash, but keeps the subject and the time of writing."""
    if not change.id:
        return {}
    found = {}
    for moment in {change.written_at, change.committed_at}:
        for run in history.deeds.commit_runs(moment - LONGEST_COMMIT_SECONDS, moment + CLOCK_SLACK_SECONDS):
            if _has_subject(run, change.subject):
                found[run.conversation] = run.time
    printing_it = {run.conversation: run.time for run in history.deeds.runs_that_printed(change.id)}
    return printing_it or found


def _has_subject(run: CommitRun, subject: str) -> bool:
    """In a command, it stands between quotes or on a line of its own."""
    if run.printed_hash or not subject:
        return run.text == subject
    return any(f"{before}{subject}{after}" in f"{run.text}\n" for before in "'\"\n" for after in "'\"\n")


def _credits(
    change: MadeChange, files: list[FileDiff], edits: list[PastEdit], asked: AskedCode, *, must_fit: bool
) -> list[_Credit]:
    """Each line goes to the last edit that wrote it. One made after the first commit only adds what was amended."""
    by_path: dict[str, list[PastEdit]] = {}
    for edit in edits:
        by_path.setdefault(edit.path, []).append(edit)
    credits = []
    for file in files:
        writers: dict[int, PastEdit] = {}
        own_edits = [edit for path in (ANY_FILE, *file.paths) for edit in by_path.get(path, [])]
        for edit in sorted(own_edits, key=lambda edit: edit.time):
            lines = _lines_written(edit, file) if must_fit else _lines_reworked(edit, file)
            if not _is_recent(edit, change) and lines <= file.nearby_marks:
                continue  # boilerplate: the file had what this edit wrote, and the change repeats it
            if edit.time > change.written_at + CLOCK_SLACK_SECONDS:
                lines = lines.difference(writers)
            writers.update(dict.fromkeys(lines, edit))
        credits += [_Credit(edit, asked.holds(file, line)) for line, edit in writers.items()]
    return credits


def _lines_written(edit: PastEdit, file: FileDiff) -> frozenset[int]:
    """None, unless most of the edit is in the file's change, or the edit holds most of what the file gained."""
    shared = edit.lines & file.marks
    is_mostly_there = 2 * len(shared) >= len(edit.lines)
    holds_most = 2 * len(edit.lines & file.added_marks) > len(file.added_marks)  # it wrote the whole file anew
    if shared and (is_mostly_there or holds_most):
        return shared
    if edit.tokens and edit.tokens <= file.token_marks:
        return _line_most_like(edit, file)
    return frozenset()


def _lines_reworked(edit: PastEdit, file: FileDiff) -> frozenset[int]:
    """A change that brings no new line, such as a formatter's, only finishes the work on the lines that it moves."""
    if file.added_marks:
        return edit.lines & file.marks
    return edit.lines & (file.marks | file.moved_marks)


def _line_most_like(fragment: PastEdit, file: FileDiff) -> frozenset[int]:
    line = max(file.added, key=lambda line: len(fragment.tokens & line_marks.of_tokens([line], [])), default="")
    return line_marks.of_lines(line)


def _sure(credits: list[_Credit], change: MadeChange, all_lines: int) -> list[_Credit]:
    """Over weeks, somebody writes the same line by chance, and a rebase moves a commit past later edits.

    So edits that are not recent count only if they add up to much.
    """
    lines = Counter(credit.edit.conversation for credit in credits)
    return [
        credit
        for credit in credits
        if _is_recent(credit.edit, change) or lines[credit.edit.conversation] >= SUBSTANTIAL_SHARE * all_lines
    ]


def _of_those_at_work(change: MadeChange, files: list[FileDiff], edits: list[PastEdit]) -> list[PastEdit]:
    """The recent edits of conversations that had edited most of these files. A person may have reworked their lines."""
    recent = [edit for edit in edits if edit.path != ANY_FILE and _is_recent(edit, change)]
    edited = Counter(conversation for conversation, _ in {(edit.conversation, edit.path) for edit in recent})
    return [edit for edit in recent if 2 * edited[edit.conversation] >= len(files)]


def _is_recent(edit: PastEdit, change: MadeChange) -> bool:
    return -CLOCK_SLACK_SECONDS <= change.written_at - edit.time <= RECENT_SECONDS
