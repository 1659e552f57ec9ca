"""The parts of a prompt that are matched against notes, each by itself. The work is bounded."""

from __future__ import annotations

MAX_CHARS = 1500  # in all
MAX_PASSAGE_CHARS = 500
SCANNED_CHARS = 20_000  # at each end

_SENTENCE_ENDS = (". ", "? ", "! ", "。", "？", "！")
_DIGITS = b"0123456789"


def of_prompt(prompt: str) -> list[str]:
    """Its sentences. Of a long one the ends, since the middle is usually pasted."""
    text = _ends(prompt)
    for end in _SENTENCE_ENDS:
        text = text.replace(end, "\n")
    return _within_budget(text.split("\n"))


def _ends(text: str) -> str:
    if len(text) <= 2 * SCANNED_CHARS:
        return text
    return f"{text[:SCANNED_CHARS]}\n{text[-SCANNED_CHARS:]}"


def _within_budget(lines: list[str]) -> list[str]:
    """From both ends inwards. Lines that differ only in their numbers, as a log's do, count as one."""
    unlike = {line.encode(errors="replace").translate(None, _DIGITS): line for line in lines if line.strip()}
    waiting = list(unlike.values())
    chosen: list[str] = []
    room = MAX_CHARS
    half = MAX_PASSAGE_CHARS // 2
    while waiting and room > 0:
        is_turn_of_the_end = len(chosen) % 2 == 0
        line = waiting.pop() if is_turn_of_the_end else waiting.pop(0)
        if len(line) <= MAX_PASSAGE_CHARS:
            chosen.append(line)
        else:
            chosen += [line[:half], line[-half:]]
        room -= min(len(line), MAX_PASSAGE_CHARS)
    return chosen
