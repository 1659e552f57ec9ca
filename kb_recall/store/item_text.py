"""What a merge sees in the source of a README item: its words, its kind, and the note that it came from."""

from __future__ import annotations

import re

from kb_recall.store.readme import CONFLICT_MARK

UNKNOWN = "\ufffc"  # stands in an old version for text that each side replaced with its own

_BULLET = re.compile(r"(?:[-*+]|\d+[.)]) ")
_CHECKBOXES = ("- [ ] ", "- [x] ")
_ORIGIN = re.compile(r"<!-- from:(\w+).*")
_TABLE = re.compile(r"\|.*\n[-|: ]+$", re.MULTILINE)
# A table's rows, and a list item's bold title, nested bullets and comments. A wrapped sentence is never cut.
_PIECE_END = re.compile(rf"\n(?=\||[ \t]+(?:{_BULLET.pattern}|<!--))|(?<=\*\*)\n")


def words(item: str) -> str:
    """An item without what a formatter would change."""
    text = " ".join(item.split())
    if bullet := _BULLET.match(text):
        text = "- " + text[bullet.end() :]
    if text.startswith("- [X]"):
        return text.replace("[X]", "[x]", 1)
    if text.startswith("|"):
        text = re.sub(r"-{2,}", "-", text)
        return re.sub(r" ?\| ?", "|", text)
    return text


def gist(item: str) -> str:
    """What makes an item the same one: its words, ticked or not."""
    text = words(item)
    if text.startswith("- [x] "):
        return text.replace("[x]", "[ ]", 1)
    return text


def names(items: list[str]) -> list[str]:
    """Each item's gist. Conflict marks are all alike, so each is known by the version under it as well."""
    gists = [gist(item) for item in items]
    for at, item in enumerate(items[:-1]):
        if item == CONFLICT_MARK:
            gists[at] += gists[at + 1]
    return gists


def is_listed(item: str) -> bool:
    return bool(_BULLET.match(item))


def is_task(item: str) -> bool:
    return words(item).startswith(_CHECKBOXES)


def is_table(item: str) -> bool:
    return bool(_TABLE.match(item))


def origin(item: str) -> str:
    """The id of the note that it was promoted from, if any."""
    if marker := _ORIGIN.search(item):
        return marker[1]
    return ""


def without_origin(item: str) -> str:
    return _ORIGIN.sub("", item)


def pieces(item: str) -> list[str]:
    return _PIECE_END.split(item)


def can_merge_by_pieces(versions: list[str]) -> bool:
    """Whether they have pieces, and are all tables or all list items with no code block."""
    if not any(_PIECE_END.search(version) for version in versions):
        return False
    if all(is_table(version) for version in versions):
        return True
    return not any("```" in version or "~~~" in version or not is_listed(version) for version in versions)
