"""The parts of a prompt or an error that are matched against notes, each by itself. The work is bounded."""

from __future__ import annotations

MAX_CHARS = 1500  # in all
MAX_PASSAGE_CHARS = 500
SCANNED_CHARS = 20_000  # at each end
LAST_LINES = 2

_SENTENCE_ENDS = (". ", "? ", "! ", "。", "？", "！")
_DIGITS = b"0123456789"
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
    lines = [line.strip() for line in _ends(output).split("\n")]
    lines = [line for line in lines if line and not line.startswith(_NOT_A_MESSAGE)]
    all_text = "\n".join(lines).lower()
    signs = [sign for sign in _TROUBLE if sign in all_text]  # so that each of many lines is tried for few
    telling = [line for line in lines[:-LAST_LINES] if _has_any(line.lower(), signs)]
    chosen = _within_budget(telling + lines[-LAST_LINES:])
    return [_without_paths(line) for line in chosen]


def _has_any(line: str, signs: list[str]) -> bool:
    return any(sign in line for sign in signs)


def _without_paths(line: str) -> str:
    return " ".join(word for word in line.split() if not _is_path(word))


def _is_path(word: str) -> bool:
    has_folder = "/" in word or "\\" in word
    has_extension = "." in word[:-1]
    return (has_folder and has_extension) or ".py:" in word or word.count("/") > 1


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
