"""Why some code is as it is: its notes, its commits, and the features and conversations behind those."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from typing import NamedTuple

from kb_recall import git
from kb_recall.anchors.source import Source
from kb_recall.errors import RefusedError
from kb_recall.history import authorship, diffs, line_marks, shaping
from kb_recall.history.authorship import AskedCode, MadeChange, Maker
from kb_recall.history.commit_features import CommitFeatures
from kb_recall.history.shaping import Shaping, ShapingCommit
from kb_recall.index.database import Index
from kb_recall.index.history.database import HistoryIndex
from kb_recall.index.records import Entry, Note
from kb_recall.reports import notes_on_code
from kb_recall.store.anchor import Anchor, LineRange
from kb_recall.store.home import read_small
from kb_recall.store.project import Project


class ExplainedCommit(NamedTuple):
    commit: ShapingCommit
    slug: str  # of its feature; empty if none is known
    makers: list[Maker]  # likeliest first


class Why(NamedTuple):
    notes: list[Entry]
    commits: list[ExplainedCommit]  # newest first
    older_commits: int  # beyond the limit
    uncommitted_makers: list[Maker]
    is_shallow: bool  # the clone's history ends among these commits


def explain(index: Index, history: HistoryIndex | None, anchor: Anchor, most_commits: int | None) -> Why:
    """Without a history, no conversation is named."""
    project = index.project
    source = Source.read(anchor.file_in(project.root), anchor.path)
    ranges = _ranges_of(anchor, source)
    found = shaping.of_lines(project, anchor.path, ranges) if ranges else shaping.of_path(project, anchor.path)
    notes = _current_notes(index, anchor, found)
    if not (found.commits or notes or os.path.lexists(os.path.join(project.root, anchor.path))):
        raise RefusedError(f"There is no {anchor.path} here, and no commit or note names it. Check the path.")
    commits = found.commits[:most_commits]
    cut_off = _shallow_ends(project)
    makers: dict[str, list[Maker]] = {}
    uncommitted: list[Maker] = []
    if history:
        asked = AskedCode(found.paths, _marks_of(source, ranges))
        makers = _makers_by_commit(history, [commit for commit in commits if commit.id not in cut_off], asked)
        uncommitted = _makers_of_uncommitted(history, anchor.path, source, asked)
    features = CommitFeatures(index, anchor.path)
    explained = [
        ExplainedCommit(commit, "" if commit.id in cut_off else features.slug_of(commit), makers.get(commit.id, []))
        for commit in commits
    ]
    is_shallow = any(commit.id in cut_off for commit in found.commits)
    return Why(notes, explained, len(found.commits) - len(commits), uncommitted, is_shallow)


def _ranges_of(anchor: Anchor, source: Source | None) -> list[LineRange]:
    if not (anchor.symbol or anchor.lines):
        return []
    if source is None:
        raise RefusedError(f"There is no file {anchor.path} here. For one that was deleted, give its path alone.")
    if anchor.lines:
        first, last = anchor.lines
        if not 1 <= first <= min(last, len(source.lines)):
            raise RefusedError(f"{anchor.path} has {len(source.lines):,} lines. Give a line or a range within them.")
        return [LineRange(first, min(last, len(source.lines)))]
    if ranges := notes_on_code.lines_of(anchor, source):
        return ranges
    raise RefusedError(f"No definition of {anchor.symbol} was found in {anchor.path}. Give its lines, as path:10-20.")


def _marks_of(source: Source | None, ranges: list[LineRange]) -> frozenset[int]:
    if source is None:
        return frozenset()
    return line_marks.of_lines("\n".join(line for first, last in ranges for line in source.lines[first - 1 : last]))


def _current_notes(index: Index, anchor: Anchor, found: Shaping) -> list[Entry]:
    """A note and the README items that were made from it count once."""
    by_key: dict[str, Entry] = {}
    for entry in notes_on_code.notes_on(index, anchor, found.paths):
        if not entry.retired and (entry.key not in by_key or isinstance(entry, Note)):
            by_key[entry.key] = entry
    return list(by_key.values())


def _shallow_ends(project: Project) -> list[str]:
    """The commits at which a shallow clone's history ends. Each seems to have added every file."""
    if not project.checkout:
        return []
    return read_small(os.path.join(project.checkout.common_dir, "shallow")).split()


def _makers_by_commit(history: HistoryIndex, commits: list[ShapingCommit], asked: AskedCode) -> dict[str, list[Maker]]:
    first_edit = history.deeds.first_edit_time() or time.time()
    changes = {each.id: MadeChange(each.written_at, each.committed_at, each.id, each.subject) for each in commits}
    since_then = [each.id for each in commits if each.committed_at + authorship.CLOCK_SLACK_SECONDS >= first_edit]
    makers = {}
    with suppress(git.GitFailedError):  # a partial clone may lack the files
        for commit, files in diffs.of_commits(history.project, since_then):
            makers[commit] = authorship.makers_of(history, changes[commit], files, asked)
    for commit in changes.keys() - makers.keys():
        makers[commit] = authorship.makers_of(history, changes[commit], [], asked)
    return makers


def _makers_of_uncommitted(history: HistoryIndex, path: str, source: Source | None, asked: AskedCode) -> list[Maker]:
    files = diffs.uncommitted(history.project, path)
    if files is None:
        files = [diffs.of_new_file(path, source.lines)] if source else []
    now = time.time()
    makers = authorship.makers_of(history, MadeChange(now, now), files, asked)
    return [maker for maker in makers if maker.asked_lines or not asked.lines]
