"""Turning what was said and done into the passages that are stored."""

from __future__ import annotations

import re

from kb_recall.history import commands
from kb_recall.history.cleaning import Cleaner, both_ends, start_of_text
from kb_recall.hosts.readers.turns import Turn, TurnKind
from kb_recall.index.history.records import HistoryPassage, key_of
from kb_recall.shell import hidden_failure

USER = "user"
SUBAGENT = "subagent"
PASSAGE_CHARS = 1500  # a long answer covers several subjects, and each should be found by itself
MESSAGE_CHARS = 100_000  # more is a pasted file
COMMAND_CHARS = 500  # more is a file that the command writes
OUTPUT_CHARS = 20_000
ERROR_CHARS = 1500
_TELLS_OF_AN_ERROR = re.compile(r"error|fail|fatal|panic|exception|denied|cannot|not found", re.IGNORECASE)


def passages_of(turn: Turn, host: str, transcript: int, cleaner: Cleaner) -> list[HistoryPassage]:
    if _has_hidden_failure(turn):
        turn = turn._replace(has_failed=True)
    scene = turn.scene
    speaker = _speaker(turn, host)
    return [
        HistoryPassage(
            key=key_of(f"{scene.conversation}\n{_identity(turn)}\n{part}"),
            transcript=transcript,
            source=scene.conversation,
            kind=turn.kind.value,
            speaker=speaker,
            time=turn.time,
            branch=scene.branch,
            is_typed=turn.is_typed,
            has_failed=turn.has_failed,
            text=part,
        )
        for part in split(_text_of(turn, cleaner))
    ]


def _has_hidden_failure(turn: Turn) -> bool:
    """As `pytest | tail` has, which exits 0."""
    if turn.has_failed or not turn.output or not hidden_failure.HIDES_STATUS.search(turn.text):
        return False
    return hidden_failure.is_shown(turn.text, turn.output, turn.scene.cwd)


def _speaker(turn: Turn, host: str) -> str:
    if turn.scene.agent:
        return host if turn.kind is TurnKind.PROMPT else f"{host} {SUBAGENT}"
    if turn.kind in (TurnKind.PROMPT, TurnKind.REFUSAL):
        return USER
    return host


def _identity(turn: Turn) -> str:
    """A file, a plan and a subagent's report are kept once for each conversation, however often they come."""
    is_report = turn.kind is TurnKind.REPLY and turn.scene.agent
    if is_report or turn.kind in (TurnKind.READ, TurnKind.EDIT, TurnKind.PLAN):
        return turn.kind
    return turn.key


def _text_of(turn: Turn, cleaner: Cleaner) -> str:
    if turn.kind in (TurnKind.READ, TurnKind.EDIT):
        return "" if turn.has_failed else cleaner.cleaned_path(turn.path)
    if turn.kind is not TurnKind.COMMAND:
        return cleaner.cleaned(both_ends(turn.text, MESSAGE_CHARS))
    command = commands.without_written_files(turn.text[: commands.SEARCHED_CHARS])
    command = cleaner.cleaned(start_of_text(command, COMMAND_CHARS))
    if not turn.has_failed:
        return command
    output = cleaner.cleaned(both_ends(turn.output, OUTPUT_CHARS))
    if commands.prints_a_file(turn.text):
        output = commands.only_errors(output)
    return f"{command}\n{_error_in(output)}".strip()


def _error_in(output: str) -> str:
    """Of a long output, each line that tells of an error with the one after it, and the end."""
    if len(output) <= ERROR_CHARS:
        return output
    lines = output.split("\n")
    places = {len(lines) - 2, len(lines) - 1}
    for place, line in enumerate(lines):
        if _TELLS_OF_AN_ERROR.search(line):
            places.update((place, place + 1))
    telling = dict.fromkeys(line for place, line in enumerate(lines) if place in places)
    return both_ends("\n".join(telling), ERROR_CHARS)


def split(text: str) -> list[str]:
    """Into parts of about the same length, between paragraphs where that can be done."""
    parts = []
    while len(text) > PASSAGE_CHARS:
        end = _end_of_part(text, min(PASSAGE_CHARS, len(text) * 2 // 3))
        parts.append(text[:end].strip())
        text = text[end:]
    parts.append(text.strip())
    return [part for part in parts if part]


def _end_of_part(text: str, most: int) -> int:
    for gap in ("\n#", "\n\n", "\n", " "):
        end = text.rfind(gap, most // 2, most)
        if end > 0:
            return end
    return most
