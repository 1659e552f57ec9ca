"""A review: what a branch learned, the notes that apply to its changes, and those that they undermine."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from kb_recall.anchors import staleness, undermining
from kb_recall.anchors.fingerprints import SavedFingerprint
from kb_recall.anchors.open_work import OpenWork
from kb_recall.anchors.undermining import Undermined
from kb_recall.index.database import Index
from kb_recall.index.queries.triggers import Trigger
from kb_recall.index.records import Knowledge, MatchKind, Note, ReadmeItem
from kb_recall.review.base import Base
from kb_recall.review.changed_code import ChangedCode, ChangedFile
from kb_recall.review.team_view import TeamView
from kb_recall.search.file_sets import FileSet
from kb_recall.store.anchor import Anchor

MOST_FILES = 20  # listed for one note
# Why a note applies, the surest first. A README's key files are no notes.
_CAUSES = (MatchKind.FILE, MatchKind.MOVED_FILE, MatchKind.FILE_GLOB, MatchKind.MENTION, MatchKind.KEYWORD)


class LessonKind(StrEnum):
    DECISION = "decision"
    DEAD_END = "dead end"
    WARNING = "warning"
    OPEN_ITEM = "open item"
    OTHER = "other"


_KINDS_BY_TAG = {
    "decision": LessonKind.DECISION,
    "pattern": LessonKind.DECISION,
    "bug": LessonKind.DEAD_END,
    "MISS": LessonKind.DEAD_END,
    "gotcha": LessonKind.WARNING,
    "constraint": LessonKind.WARNING,
    "rule": LessonKind.WARNING,
    "handoff": LessonKind.OPEN_ITEM,
    "idea": LessonKind.OPEN_ITEM,
}
_KINDS_BY_SECTION = {
    "architecture": LessonKind.DECISION,
    "critical_warnings": LessonKind.WARNING,
    "business_rules": LessonKind.WARNING,
    "open_items": LessonKind.OPEN_ITEM,
}


class Lesson(NamedTuple):
    entry: Knowledge
    kind: LessonKind


class Applying(NamedTuple):
    entry: Knowledge
    kind: MatchKind
    trigger: str  # as it was saved
    files: list[ChangedFile]


class BranchReview(NamedTuple):
    slug: str  # of the branch's feature; empty if the team has none
    parent: str  # the slug of the feature under way that it is stacked on, if any
    base: Base
    code: ChangedCode
    learned: list[Lesson]
    applies: list[Applying]
    undermined: list[Undermined]


def review(index: Index, base: Base) -> BranchReview:
    code = ChangedCode(index.project.root, base.commit)
    open_work = OpenWork(index, staleness.checker_for(index).history)
    team_view = TeamView(index)
    slug = open_work.slug_here if team_view.has_kb(open_work.slug_here) else ""
    return BranchReview(
        slug=slug,
        parent=_parent_to_name(index, team_view, open_work.here.parent),
        base=base,
        code=code,
        learned=_learned(index, team_view, slug),
        applies=_applies(index, team_view, code),
        undermined=_undermined(index, team_view, base),
    )


def _parent_to_name(index: Index, team_view: TeamView, slug: str) -> str:
    parent = index.feature(slug)
    if parent and parent.is_active and team_view.has_kb(parent.slug):
        return parent.slug
    return ""


def _learned(index: Index, team_view: TeamView, slug: str) -> list[Lesson]:
    """Guards and the handoff first, then what the README has, then the newest."""
    lessons = {}
    for stored in index.entries.listed_in(slug):
        entry = team_view.of(stored)
        if entry and (kind := _kind_of(stored)):
            lessons[entry.key] = Lesson(entry, kind)
    return sorted(lessons.values(), key=lambda lesson: not (lesson.entry.flags.guard or lesson.entry.tag == "handoff"))


def _kind_of(entry: Knowledge) -> LessonKind | None:
    """None for the parts of a README that only describe the feature."""
    if entry.tag in _KINDS_BY_TAG:
        return _KINDS_BY_TAG[entry.tag]
    if isinstance(entry, Note):
        return LessonKind.OTHER
    if entry.section == "checklist" and entry.title.startswith("[ ]"):
        return LessonKind.OPEN_ITEM
    return _KINDS_BY_SECTION.get(entry.section)


def _applies(index: Index, team_view: TeamView, code: ChangedCode) -> list[Applying]:
    """Guards first, then by how surely each applies, then the most trusted, warnings, and the newest."""
    with staleness.checker_for(index) as checker:
        staleness.check(index, checker)  # so that a note follows a file that moved earlier, in a fresh clone too
    covered = FileSet(code.by_path).triggers_in(index)
    triggers = [trigger for trigger in covered if trigger.kind in _CAUSES]
    triggers.sort(key=lambda trigger: _CAUSES.index(trigger.kind))
    entries = _shared_entries(index, team_view, {trigger.row for trigger in triggers})
    found: dict[str, Applying] = {}
    for trigger in triggers:
        entry = entries.get(trigger.row)
        if not entry or _is_said_better_by_an_anchor(entry, trigger, covered[trigger][0]):
            continue
        files = _touched(code, entry, trigger, covered[trigger])
        if files:
            first = found.get(entry.key, Applying(entry, trigger.kind, trigger.spelling, []))
            found[entry.key] = first._replace(files=list(dict.fromkeys(first.files + files))[:MOST_FILES])

    def drawbacks(applying: Applying) -> tuple[int, ...]:
        entry = applying.entry
        return (not entry.flags.guard, _CAUSES.index(applying.kind), -entry.confidence, entry.tier)

    newest_first = sorted(found.values(), key=lambda applying: applying.entry.time, reverse=True)
    return sorted(newest_first, key=drawbacks)


def _shared_entries(index: Index, team_view: TeamView, rows: Iterable[int]) -> dict[int, Knowledge]:
    entries = {}
    for stored in index.entries.at(rows):
        if isinstance(stored, Note | ReadmeItem) and (entry := team_view.of(stored)):
            entries[stored.row] = entry
    return entries


def _is_said_better_by_an_anchor(entry: Knowledge, trigger: Trigger, path: str) -> bool:
    """A note on one function may name its file too, and is not about the file's other functions for that."""
    if trigger.kind is not MatchKind.MENTION or not isinstance(entry, Note):
        return False
    return any(Anchor.parse(anchor).path.lower() == path.lower() for anchor in entry.triggers.files)


def _touched(code: ChangedCode, entry: Knowledge, trigger: Trigger, paths: list[str]) -> list[ChangedFile]:
    files = [code.by_path[path] for path in paths[:MOST_FILES]]
    if trigger.kind not in (MatchKind.FILE, MatchKind.MOVED_FILE):
        return files
    saved: SavedFingerprint = {}
    if isinstance(entry, Note):
        saved = entry.details.fingerprints.get(trigger.spelling, {})
    return [file for file in files if code.touches(Anchor.parse(trigger.spelling), saved, file)]


def _undermined(index: Index, team_view: TeamView, base: Base) -> list[Undermined]:
    """Each note once, with all the code that changed under it. Guards come first."""
    found: dict[str, Undermined] = {}
    for each in undermining.undermined(index, base.commit):
        entry = team_view.of(each.entry)
        if not entry or not each.is_stale:
            continue
        first = found.get(entry.key, each._replace(entry=entry, changes=[]))
        found[entry.key] = first._replace(changes=list(dict.fromkeys(first.changes + each.changes)))
    return sorted(found.values(), key=lambda each: not each.entry.flags.guard)
