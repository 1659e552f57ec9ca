"""The turns that a tool call stands for. Hosts name a tool's arguments much alike."""

import re
from collections.abc import Iterable

from kb_recall.hosts.event import Action, ToolCall
from kb_recall.hosts.payload import JsonObject, items, text
from kb_recall.hosts.readers.turns import Turn, TurnKind

ADDED_KEYS = ("new_string", "new_str", "content", "file_text", "new_source")
REMOVED_KEYS = ("old_string", "old_str")
STEP_LISTS = ("todos", "plan")
STEP_KEYS = ("content", "step", "description")
_PATCH_HEADING = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)


def turns_of_call(call: ToolCall, blank: Turn) -> list[Turn]:
    """`blank` gives them their key, time and scene. Our own tools, and those that we do not know, have none."""
    if call.action is Action.COMMAND and call.command:
        return [blank._replace(kind=TurnKind.COMMAND, text=call.command)]
    if call.action is Action.READ and call.paths:
        return [blank._replace(kind=TurnKind.READ, path=call.paths[0])]
    if call.action is not Action.EDIT or not call.paths:
        return []
    if patch := _first_text(call.arguments, ("input", "command", "patch")):
        return edits_in_patch(patch, blank) or [_edit(call, blank)]
    return [_edit(call, blank)]


def _edit(call: ToolCall, blank: Turn) -> Turn:
    changes = items(call.arguments, "edits") or [call.arguments]
    added = "\n".join(_first_text(change, ADDED_KEYS) for change in changes)
    removed = "\n".join(_first_text(change, REMOVED_KEYS) for change in changes)
    return blank._replace(kind=TurnKind.EDIT, path=call.paths[0], added=added, removed=removed)


def edits_in_patch(patch: str, blank: Turn) -> list[Turn]:
    """One for each file of an `apply_patch`."""
    _, *parts = _PATCH_HEADING.split(patch)
    return [edit_in_diff(path.strip(), diff, blank) for path, diff in zip(parts[::2], parts[1::2], strict=True)]


def edit_in_diff(path: str, diff: str, blank: Turn) -> Turn:
    lines = diff.split("\n")
    added = "\n".join(line[1:] for line in lines if line.startswith("+"))
    removed = "\n".join(line[1:] for line in lines if line.startswith("-"))
    return blank._replace(kind=TurnKind.EDIT, key=f"{blank.key}:{path}", path=path, added=added, removed=removed)


def with_outcome(turns: list[Turn], output: str, *, has_failed: bool) -> list[Turn]:
    """Only a command keeps its output: that of a read or an edit is a copy of the file."""
    finished = []
    for turn in turns:
        if turn.kind is TurnKind.COMMAND:
            finished.append(turn._replace(output=output, has_failed=has_failed))
        else:
            finished.append(turn._replace(has_failed=has_failed))
    return finished


def steps_of_plan(arguments: JsonObject) -> str:
    """A list of things to do, one on each line."""
    steps = [step for name in STEP_LISTS for step in items(arguments, name)]
    return "\n".join(_first_text(step, STEP_KEYS) for step in steps)


def text_of_blocks(content: object) -> str:
    """Content is a text, or a list of blocks of which some have one."""
    if isinstance(content, str):
        return content
    return "\n".join(text(block, "text") for block in items(content) if text(block, "text"))


def _first_text(arguments: object, keys: Iterable[str]) -> str:
    for key in keys:
        if found := text(arguments, key):
            return found
    return ""
