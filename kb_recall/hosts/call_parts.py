"""Which parts of its files a read or an edit is about. Each host has its own names for the same few arguments."""

import re

from kb_recall.hosts.event import Action, ToolCall
from kb_recall.hosts.payload import JsonObject, at, fields, items, text
from kb_recall.hosts.tool_calls import PATH_KEYS
from kb_recall.store.file_parts import FilePart, Locator, Replacement, Slices

FIRST_LINE_KEYS = ("offset", "start_line", "startLine", "start_line_one_indexed")
LAST_LINE_KEYS = ("end_line", "endLine", "end_line_one_indexed_inclusive")
OLD_KEYS = ("old_string", "old_str", "oldString")
NEW_KEYS = ("new_string", "new_str", "newString")
PATCH_KEYS = ("input", "command", "patch")
DEFAULT_LIMIT = 2000  # the lines that a read from an offset gives, unless it asks for another number
_FILE_HEADING = re.compile(r"^\s*\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
_HUNK_HEADING = re.compile(r"^@@(?: -\d\S* \+\d\S* @@)?(.*)$", re.MULTILINE)


def of_call(call: ToolCall) -> list[FilePart]:
    """A file that has no part among them is meant as a whole."""
    if call.action is Action.READ:
        return [FilePart(path, _lines_read(call.arguments)) for path in call.paths]
    if patch := _first_text(call.arguments, PATCH_KEYS):
        return of_patch(patch)
    edits = items(call.arguments, "edits") or items(call.arguments, "replacements") or [call.arguments]
    own_path = _first_text(call.arguments, PATH_KEYS)
    return [FilePart(_first_text(edit, PATH_KEYS) or own_path, _replacement(fields(edit))) for edit in edits]


def _lines_read(arguments: JsonObject) -> Locator | None:
    match arguments.get("view_range"):
        case [int(start), int(end)]:
            return Slices.between(start, end if end > 0 else None)
    first = _first_number(arguments, FIRST_LINE_KEYS)
    last = _first_number(arguments, LAST_LINE_KEYS)
    limit = _first_number(arguments, ("limit",))
    if first < 0:  # Cursor counts those from the end
        return Slices(((slice(first, None),), (slice(limit or None),)))
    if last > 0:
        return Slices.between(first, last)
    if first or limit > 0:
        first = max(first, 1)
        return Slices.between(first, first + (limit or DEFAULT_LIMIT) - 1)
    return None


def _replacement(edit: JsonObject) -> Locator | None:
    if old := _first_text(edit, OLD_KEYS):
        return Replacement(old, _first_text(edit, NEW_KEYS))
    return None


def of_patch(patch: str) -> list[FilePart]:
    """One for each hunk of an `apply_patch`."""
    _, *pieces = _FILE_HEADING.split(patch)
    parts = []
    for path, diff in zip(pieces[::2], pieces[1::2], strict=True):
        parts += [FilePart(path.strip(), hunk) for hunk in _hunks(diff)]
    return parts


def _hunks(diff: str) -> list[Replacement]:
    pieces = ["", *_HUNK_HEADING.split(diff)]  # the first hunk needs no heading
    hunks = []
    for heading, hunk in zip(pieces[::2], pieces[1::2], strict=True):
        lines = hunk.strip("\n").split("\n")
        if any(line.startswith(("+", "-")) for line in lines):
            old = "\n".join(line[1:] for line in lines if not line.startswith(("+", "***")))
            new = "\n".join(line[1:] for line in lines if not line.startswith(("-", "***")))
            hunks.append(Replacement(old, new, below=heading.strip()))
    return hunks


def _first_text(arguments: object, keys: tuple[str, ...]) -> str:
    return next((text(arguments, key) for key in keys if text(arguments, key)), "")


def _first_number(arguments: JsonObject, keys: tuple[str, ...]) -> int:
    """Models send some as text. 0 if there is none."""
    for key in keys:
        if digits := re.fullmatch(r"(-?[0-9]{1,9})(?:\.0)?", str(at(arguments, key))):
            return int(digits[1])
    return 0
