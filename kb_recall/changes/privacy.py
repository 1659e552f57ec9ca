"""What is one person's, and so reaches a shared KB only with their yes."""

from __future__ import annotations

import re

from kb_recall.store.note import NoteText

_TAG = r"\[ ?preferences?(?:[ ,:(-]+(?:private|personal)\)?)? ?\\?\](?!\()"
# The tag where it is not read as one: behind a bullet, another tag or a delivered note's id.
_AT_THE_START = re.compile(rf"[^\w\[`]*+(?:\[[^\]]*+\][^\w\[`]*+)*?{_TAG}", re.IGNORECASE)
_AT_THE_END = re.compile(rf"(?<![^\s*_\\]){_TAG}[\s*_.]*\Z", re.IGNORECASE)
_FENCED_CODE = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)", re.DOTALL | re.MULTILINE)


def is_preference(text: NoteText) -> bool:
    """A sentence may speak of the tag, and code may hold it. At either end of a line it is meant as a tag."""
    if text.tag == "preference":
        return True
    if "preference" not in f"{text.title} {text.body}".lower():
        return False
    lines = [text.title, *_lines_of_prose(text.body)]
    return any(_AT_THE_START.match(line) or _AT_THE_END.search(line) for line in lines)


def _lines_of_prose(body: str) -> list[str]:
    lines = _FENCED_CODE.sub("", body).split("\n")
    return [line for line in lines if not line.startswith(("    ", "\t"))]
