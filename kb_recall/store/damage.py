"""Reading what is left of a KB's file that has NUL bytes, as a crash leaves, or bytes that are not UTF-8."""

from __future__ import annotations

import re

from kb_recall.store import files

SPOT = "[unreadable]"
# Past both of these the file is not text with damage in it: it may be UTF-16, or a picture.
FEW_SPOTS = 3
CHARS_FOR_EACH_SPOT = 20
SHORTEST_BOUNDARY = 50  # damage of this length may hide where one note ends and the next begins

_DAMAGE = re.compile("[\0\udc80-\udcff]+")
# Each run of damage becomes one of these, until its place decides how it is shown.
_SHORT = "\0"
_LONG = "\0\0"
_AFTER_A_COMMENT = re.compile(r"(-->\n*)\0+(?=\n|\Z|- )")
_BETWEEN_TEXT_AND_A_NOTE = re.compile(r"(?<=[^\n\0])\0+(?=- \*\*\d{4}-\d\d-\d\d\*\* \[id:)")
_BEFORE_A_BLOCK = re.compile(r"^([ \t]*)\0+(?=[ \t]*(?:[-*+] |#|<!--|---)|\Z)", re.MULTILINE)
_BEFORE_THE_REST_OF_A_NOTE = re.compile(r"(\} -->)\n*(?:-\0+|\0++(?!\n*(?:- |\Z)))")


def readable_text(data: bytes) -> str:
    """The text, with a mark wherever words may be missing. It is for reading only, and is never written back."""
    text = files.plain_newlines(data.decode("utf-8-sig", errors="surrogateescape"))
    text, spots = _DAMAGE.subn(_short_or_long, text)
    if spots > FEW_SPOTS and spots * CHARS_FOR_EACH_SPOT > len(text):
        return ""
    # What is left of two notes must not run together as one.
    text = _BEFORE_THE_REST_OF_A_NOTE.sub(f"\\1\n- {SPOT}", text)
    text = _AFTER_A_COMMENT.sub("\\1\n", text)
    text = _BETWEEN_TEXT_AND_A_NOTE.sub(f"{SPOT}\n", text)
    # Damage between blocks cuts no sentence, and a mark there would hide the block that follows.
    text = _BEFORE_A_BLOCK.sub(r"\1", text)
    if text.endswith(_LONG):
        text = text.removesuffix(_LONG) + SPOT
    return text.replace(_LONG, f"{SPOT}\n- {SPOT}").replace(_SHORT, SPOT)


def _short_or_long(damage: re.Match[str]) -> str:
    if len(damage[0]) < SHORTEST_BOUNDARY:
        return _SHORT
    return _LONG
