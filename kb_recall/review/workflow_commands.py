"""A review as GitHub Actions' workflow commands, which put each note beside the line that it is about."""

from __future__ import annotations

from typing import NamedTuple

from kb_recall.anchors.undermining import Undermined
from kb_recall.anchors.verdict import AnchorState
from kb_recall.index.records import Knowledge, Note
from kb_recall.quantities import counted
from kb_recall.review import quoting
from kb_recall.review.changed_code import ChangedFile
from kb_recall.review.findings import Applying, BranchReview
from kb_recall.safe_text import inert
from kb_recall.store.anchor import Anchor

MOST_OF_A_LEVEL = 10  # GitHub shows no more from one step
TITLE_CHARS = 200
BODY_CHARS = 1000
_IN_A_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_A_PROPERTY = _IN_A_MESSAGE | {":": "%3A", ",": "%2C"}


class _Annotation(NamedTuple):
    entry: Knowledge
    heading: str
    anchor: Anchor
    file: ChangedFile | None  # None where no one file is meant, as for a folder that is gone


def as_annotations(review: BranchReview, folder: str) -> list[str]:
    """`folder` leads from the repository's top to the project's root, and ends with a slash unless it is empty."""
    undermined_keys = {each.entry.key for each in review.undermined}
    applies = [each for each in review.applies if each.entry.key not in undermined_keys]
    guards = [_of_applying(each) for each in applies if each.entry.flags.guard]
    by_level = {
        "warning": guards + [_of_undermined(each, review) for each in review.undermined],
        "notice": [_of_applying(each) for each in applies if not each.entry.flags.guard],
    }
    lines = []
    left_out = 0
    for level, of_level in by_level.items():
        lines += [_command(level, annotation, review, folder) for annotation in of_level[:MOST_OF_A_LEVEL]]
        left_out += len(of_level[MOST_OF_A_LEVEL:])
    if left_out:
        lines.append(f"GitHub has no room for {counted(left_out, 'more note')}, which `recall review --json` lists.")
    return lines


def _of_applying(applying: Applying) -> _Annotation:
    heading = "A guard applies here" if applying.entry.flags.guard else "A note applies here"
    return _Annotation(applying.entry, heading, Anchor.parse(applying.trigger), applying.files[0])


def _of_undermined(undermined: Undermined, review: BranchReview) -> _Annotation:
    fate = "is gone" if undermined.verdict.state is AnchorState.GONE else "has changed"
    what = "guard" if undermined.entry.flags.guard else "note"
    change = undermined.changes[0]
    anchor = Anchor(change.path, lines=change.lines)
    heading = f"This {what} may no longer hold: {undermined.anchor} {fate}"
    return _Annotation(undermined.entry, heading, anchor, review.code.by_path.get(anchor.path))


def _command(level: str, annotation: _Annotation, review: BranchReview, folder: str) -> str:
    properties = {}
    if annotation.file:
        properties["file"] = folder + annotation.file.path
        if line := review.code.first_changed_line(annotation.anchor, annotation.file):
            properties["line"] = str(line)
    properties["title"] = quoting.one_line(annotation.heading, TITLE_CHARS)
    listed = ",".join(f"{name}={_escaped(value, _IN_A_PROPERTY)}" for name, value in properties.items())
    return f"::{level} {listed}::{_escaped(_message(annotation.entry), _IN_A_MESSAGE)}"


def _message(entry: Knowledge) -> str:
    origin = f"{entry.slug}, README"
    if isinstance(entry, Note):
        origin = f"{entry.slug}, {entry.writers}, id:{entry.id}"
    lines = [
        quoting.one_line(entry.title, TITLE_CHARS),
        quoting.one_line(entry.body, BODY_CHARS),
        f"({quoting.one_line(origin, TITLE_CHARS)})",
    ]
    # The runner prints a message in the log, where a line that starts with `::` would pass for a command.
    return "\n".join(line.lstrip(": ") for line in lines if line)


def _escaped(text: str, escapes: dict[str, str]) -> str:
    return quoting.log_safe(inert(text.translate(str.maketrans(escapes))))
