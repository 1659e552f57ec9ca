"""A review as markdown, short enough for a pull request's description or a comment."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from kb_recall.anchors.code_changes import CodeChange
from kb_recall.anchors.undermining import Undermined
from kb_recall.anchors.verdict import AnchorState
from kb_recall.index.records import Knowledge, Note
from kb_recall.quantities import counted
from kb_recall.review import quoting
from kb_recall.review.findings import Applying, BranchReview, Lesson, LessonKind
from kb_recall.store.anchor import Anchor

MOST_LESSONS = 6  # of each kind
MOST_APPLYING = 15
MOST_UNDERMINED = 10
# GitHub takes 65,536 characters in a comment. These are for the five kinds of lesson, and for the other two lists.
LESSON_LIST_CHARS = 5000
LIST_CHARS = 15_000
TITLE_CHARS = 200
BODY_CHARS = 300
HANDOFF_CHARS = 800  # it holds the dead ends and the next step
NAME_CHARS = 120
MOST_FILES_NAMED = 2
MOST_DIFF_LINES = 20
DIFF_LINE_CHARS = 160
_HEADINGS = {
    LessonKind.DECISION: "Decisions",
    LessonKind.DEAD_END: "Dead ends and bugs",
    LessonKind.WARNING: "Warnings and rules",
    LessonKind.OPEN_ITEM: "Open items",
    LessonKind.OTHER: "Other notes",
}

Listed = TypeVar("Listed")


def as_markdown(review: BranchReview) -> str:
    blocks = ["## Notes on this change", _scope(review)]
    if review.learned:
        blocks += ["### What this branch learned", *_lessons(review.learned)]
    if applies := _not_shown_elsewhere(review):
        blocks += ["### Notes that apply to the changed code", _list(applies, _applying, MOST_APPLYING, LIST_CHARS)]
    if review.undermined:
        blocks += [
            "### Notes that this change undermines",
            _list(review.undermined, _undermined, MOST_UNDERMINED, LIST_CHARS),
            "If a note still holds, run `recall edit ID --still-true`. If not, supersede it or `recall forget ID`.",
        ]
    if not (review.learned or review.applies or review.undermined):
        blocks.append("No note is about this change.")
    return "\n\n".join(blocks)


def _scope(review: BranchReview) -> str:
    scope = f"{counted(len(review.code.files), 'file')} changed since {_name(review.base.name)}."
    if review.slug:
        scope += f" The feature is {_name(review.slug)}."
    if review.parent:
        scope += f" It is stacked on {_name(review.parent)}."
    return scope


def _lessons(learned: list[Lesson]) -> list[str]:
    blocks = []
    for kind, heading in _HEADINGS.items():
        if entries := [lesson.entry for lesson in learned if lesson.kind is kind]:
            blocks += [f"**{heading}**", _list(entries, _lesson, MOST_LESSONS, LESSON_LIST_CHARS)]
    return blocks


def _not_shown_elsewhere(review: BranchReview) -> list[Applying]:
    """A guard is worth a second mention."""
    shown = {each.entry.key for each in review.undermined[:MOST_UNDERMINED]}
    for kind in LessonKind:
        keys = [lesson.entry.key for lesson in review.learned if lesson.kind is kind]
        shown.update(keys[:MOST_LESSONS])
    return [each for each in review.applies if each.entry.flags.guard or each.entry.key not in shown]


def _list(listed: Sequence[Listed], as_item: Callable[[Listed], str], most: int, room: int) -> str:
    items = []
    for each in listed[:most]:
        item = as_item(each)
        room -= len(item)
        if room < 0:
            break
        items.append(item)
    if left_out := len(listed) - len(items):
        items.append(f"- And {left_out:,} more, which `recall review --json` lists.")
    return "\n".join(items)


def _lesson(entry: Knowledge) -> str:
    return _item(entry, _origin(entry), [])


def _applying(applying: Applying) -> str:
    files = [_name(file.path) for file in applying.files[:MOST_FILES_NAMED]]
    where = ", ".join(files)
    if len(applying.files) > len(files):
        where += " and others"
    entry = applying.entry
    return _item(entry, f"on {where}; from {_name(entry.slug)}, {_origin(entry)}", [])


def _undermined(undermined: Undermined) -> str:
    fate = "is gone" if undermined.verdict.state is AnchorState.GONE else "has changed"
    entry = undermined.entry
    facts = f"{_name(undermined.anchor)} {fate}; from {_name(entry.slug)}, {_origin(entry)}"
    return _item(entry, facts, _diff_block(undermined.changes))


def _diff_block(changes: list[CodeChange]) -> list[str]:
    lines = []
    for change in changes:
        place = Anchor(change.path, change.symbol)
        for line in change.diff.split("\n")[2:-1]:  # without the two that name the file
            lines.append(f"@@ {place} @@" if line.startswith("@@") else line)
    if not lines:
        return []
    if len(lines) > MOST_DIFF_LINES:
        lines = [*lines[:MOST_DIFF_LINES], f"@@ and {counted(len(lines) - MOST_DIFF_LINES, 'more line')} @@"]
    return quoting.code_block(lines, "diff", DIFF_LINE_CHARS)


def _item(entry: Knowledge, facts: str, code_lines: list[str]) -> str:
    """Every line starts with a mark of ours, so that none can be a workflow command or end the item."""
    lead = "**Guard:** " if entry.flags.guard else ""
    title = quoting.prose(entry.title, TITLE_CHARS) or "Untitled"  # or the item's margin would shift
    lines = [f"- {lead}{title} ({facts})"]
    if body := quoting.prose(entry.body, HANDOFF_CHARS if entry.tag == "handoff" else BODY_CHARS):
        lines.append(f"  > {body}")
    lines += [f"  > {line}" for line in code_lines]
    return "\n".join(lines)


def _origin(entry: Knowledge) -> str:
    if not isinstance(entry, Note):
        return "README"
    return f"{quoting.prose(entry.writers, NAME_CHARS)}, {_name(entry.id)}"


def _name(text: str) -> str:
    return quoting.code(text, NAME_CHARS)
