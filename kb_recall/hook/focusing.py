"""What an event is about: which parts of files, and in what words. It is asked only once there is a note to send."""

import os
import re

from kb_recall import shell
from kb_recall.delivery.focus import Focus
from kb_recall.delivery.selection import MOST_PATHS
from kb_recall.hosts import call_parts
from kb_recall.hosts.event import Action, Event, EventKind
from kb_recall.shell import shown_parts
from kb_recall.store.anchor import Anchor
from kb_recall.store.file_parts import Definition, FilePart, Slices

WORDS_CHARS = 4000
_PLACE = re.compile(r"(?<![^\s`'\"(])@?([^\s`'\":#]+\.\w+)((?:::\w+)+(?:\.\w+)*|(?::|#L)\d{1,9}(?:-L?\d{1,9})?)")


def focus_of(event: Event, root: str) -> Focus:
    call = event.call
    folder = event.call_folder
    if event.kind is EventKind.PROMPT:
        typed = event.prompt.text[: shell.MAX_CHARS]
        return Focus(_places_named_in(typed, [folder, root]), typed[:WORDS_CHARS])
    if call.action is Action.COMMAND:
        words = call.command[:WORDS_CHARS]
        parts = _parts_of_line(call.command, folder, root)
    elif call.anchor:
        words = ""
        parts = _from_folder([_part_named(Anchor.parse(call.anchor))], folder)
    else:
        words = ""
        parts = _from_folder(call_parts.of_call(call), folder)
    if event.kind is EventKind.FAILURE:
        words = f"{words}\n{call.output[:WORDS_CHARS]}\n{call.output[WORDS_CHARS:][-WORDS_CHARS:]}"
    return Focus(parts, words)


def _parts_of_line(line: str, folder: str, root: str) -> list[FilePart]:
    if "*** Begin Patch" in line:
        return _from_folder(call_parts.of_patch(line), folder)
    parts = _places_named_in(line[: shell.MAX_CHARS], [folder, root])
    return parts + shown_parts.of_commands(shell.read(line, folder).commands[:MOST_PATHS])


def _from_folder(parts: list[FilePart], folder: str) -> list[FilePart]:
    return [part._replace(path=os.path.join(folder, part.path)) for part in parts]


def _places_named_in(text: str, folders: list[str]) -> list[FilePart]:
    """Such as `src/pay.py:120` and `tests/test_pay.py::test_refund`."""
    parts = []
    for path, place in _PLACE.findall(text)[:MOST_PATHS]:
        part = _part_named(Anchor.parse(path + place))
        files = [os.path.join(folder, part.path) for folder in folders]
        parts += [part._replace(path=file) for file in files if os.path.isfile(file)][:1]
    return parts


def _part_named(anchor: Anchor) -> FilePart:
    if anchor.lines:
        return FilePart(anchor.path, Slices.between(*anchor.lines))
    return FilePart(anchor.path, Definition(anchor.symbol))
