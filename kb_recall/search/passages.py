"""The parts of a prompt or an error that are matched against notes, each by itself. The work is bounded."""

from __future__ import annotations

MAX_CHARS = 1500  # in all
MAX_PASSAGE_CHARS = 500
SCANNED_CHARS = 20_000  # at each end
LAST_LINES = 2

_SENTENCE_ENDS = (". ", "? ", "! ", "。", "？", "！")
_NO_DIGITS = b"0123456789"
_TROUBLE = (
    *("err", "fail", "exception", "fatal", "panic", "cannot", "can't", "could not", "unable", "not found", "no such"),
    *("denied", "refused", "rejected", "invalid", "missing", "timed out", "timeout", "exceeded", "killed", "fault"),
)
# Stack frames, and the source lines and tallies that test runners print.
_NOT_A_MESSAGE = ('File "', "at ", "Traceback ", "raise ", "throw ", "except ", "def ", "> ", "==", "__", "Exit code ")


def of_prompt(prompt: str) -> list[str]:
    """Its sentences. Of a long one the ends, since the middle is usually pasted."""
    text = _ends(prompt)
    for end in _SENTENCE_ENDS:
        text = text.replace(end, "\n")
    return _within_budget(text.split("\n"))


def of_error(output: str) -> list[str]:
    """The lines that tell of trouble, and the last ones. Paths are left out: they say where, not what."""
    lines = [line for line in map(str.strip, _ends(output).split("\n")) if line and not line.startswith(_NOT_A_MESSAGE)]
    lowered = "\n".join(lines).lower()
    signs = [sign for sign in _TROUBLE if sign in lowered]
    telling = [line for line in lines[:-LAST_LINES] if any(map(line.lower().__contains__, signs))]
    chosen = _within_budget(telling + lines[-LAST_LINES:])
    return [" ".join(word for word in line.split() if not _is_path(word)) for line in chosen]


def _is_path(word: str) -> bool:
    return (("/" in word or "\\" in word) and "." in word[:-1]) or ".py:" in word or word.count("/") > 1


def _ends(text: str) -> str:
    return text if len(text) <= 2 * SCANNED_CHARS else f"{text[:SCANNED_CHARS]}\n{text[-SCANNED_CHARS:]}"


def _within_budget(lines: list[str]) -> list[str]:
    """From both ends inwards. Lines that differ only in their numbers, as a log's do, count as one."""
    unlike = {line.encode(errors="replace").translate(None, _NO_DIGITS): line for line in lines if line.strip()}
    waiting, chosen, room = list(unlike.values()), list[str](), MAX_CHARS
    while waiting and room > 0:
        line = waiting.pop(0 if len(chosen) % 2 else -1)
        half = MAX_PASSAGE_CHARS // 2
        chosen += [line] if len(line) <= MAX_PASSAGE_CHARS else [line[:half], line[-half:]]
        room -= min(len(line), MAX_PASSAGE_CHARS)
    return chosen
