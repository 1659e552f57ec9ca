"""The notes on a file, a folder, a symbol or some lines, for `recall why` and `recall log --file`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from kb_recall.anchors.source import Source
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.queries.triggers import Trigger
from kb_recall.index.records import Entry, MatchKind
from kb_recall.search import triggers
from kb_recall.store.anchor import Anchor, LineRange
from kb_recall.store.project import Project

MOST_PATH_CHARS = 1000
_WITH_COLUMN = re.compile(r"(:\d+)(?::\d+)?:?$")  # as compilers print a place


def anchor_typed(project: Project, typed: str, cwd: str) -> Anchor:
    """A path is taken from the current folder, or else from the project's root."""
    if not typed.strip() or len(typed) > MOST_PATH_CHARS or not typed.isprintable():
        raise RefusedError("Give a path, as path, path:LINE, path:10-20 or path::symbol.")
    anchor = anchor_in(typed)
    if os.path.lexists(os.path.join(cwd, typed)):  # a file may have a colon in its name
        anchor = Anchor(typed)
    is_from_root = not os.path.lexists(os.path.join(cwd, anchor.path)) and not typed.startswith("..")
    if is_from_root and not _has_folder(cwd, anchor.path, project.root):
        cwd = project.root
    full = os.path.join(cwd, anchor.path)
    path = "." if os.path.realpath(full) == os.path.realpath(project.root) else project.relative(full, cwd)
    if not path:
        raise RefusedError(f"{anchor.path} is outside the project. Give a path within it.")
    return anchor._replace(path=path)


def anchor_in(typed: str) -> Anchor:
    """Its path is left as it was typed."""
    return Anchor.parse(_WITH_COLUMN.sub(r"\1", typed))


def _has_folder(cwd: str, path: str, root: str) -> bool:
    """Whether a file that is nowhere, such as a deleted one, is likelier to have been under the current folder."""
    return not os.path.lexists(os.path.join(root, path)) and os.path.isdir(os.path.dirname(os.path.join(cwd, path)))


def lines_of(anchor: Anchor, source: Source) -> list[LineRange]:
    """Empty if it names the whole file, or a symbol that is not there."""
    if anchor.lines:
        return [anchor.lines]
    if not (anchor.symbol and source.language):
        return []
    ranges: list[LineRange] = []
    for number in source.code_at(anchor):
        if ranges and ranges[-1].last == number - 1:
            ranges[-1] = ranges[-1]._replace(last=number)
        else:
            ranges.append(LineRange(number, number))
    return ranges


def notes_on(index: Index, anchor: Anchor, former_paths: Iterable[str] = ()) -> list[Entry]:
    """Retired ones too, the most exact first. Those on another part of the file are left out."""
    if os.path.isdir(os.path.join(index.project.root, anchor.path)):
        former_paths = ()  # they are those of its files
    found = index.triggers.under(anchor.path.lower())
    for path in {each.lower() for each in (anchor.path, *former_paths)}:
        found += [trigger for trigger in index.triggers.for_path(path) if triggers.covers(trigger, path)]
    source = Source.read(anchor.file_in(index.project.root), anchor.path)
    if source and (asked := lines_of(anchor, source)):
        found = [trigger for trigger in found if _may_be_about(trigger, source, asked)]
    exactness: dict[int, tuple[bool, ...]] = {}
    for trigger in found:
        exactness[trigger.row] = max(_exactness(trigger), exactness.get(trigger.row, ()))
    entries = index.entries.at(exactness)
    return sorted(entries, key=lambda entry: (exactness[entry.row], entry.time), reverse=True)


def _may_be_about(trigger: Trigger, source: Source, asked: list[LineRange]) -> bool:
    own = lines_of(Anchor.parse(trigger.spelling), source)
    return not own or overlap(own, asked)


def overlap(some: list[LineRange], others: list[LineRange]) -> bool:
    return any(one.first <= other.last and other.first <= one.last for one in some for other in others)


def _exactness(trigger: Trigger) -> tuple[bool, ...]:
    anchor = Anchor.parse(trigger.spelling)
    return (bool(anchor.symbol or anchor.lines), trigger.kind is not MatchKind.MENTION, not trigger.kind.is_glob)
