"""What is one person's, and so reaches a shared KB only with their yes."""

from __future__ import annotations

import re

from kb_recall.index.database import Index
from kb_recall.store import readme
from kb_recall.store.note import NoteText
from kb_recall.store.project import PRIVATE_KBS

# The tag where it is not read as one: behind a bullet, another tag or a delivered note's id.
_MISPLACED_TAG = re.compile(r"[^\w\[]*+(?:\[[^\]]*+\][^\w\[]*+)*?\[ ?preferences? ?\\?\](?!\()", re.IGNORECASE)


def is_preference(text: NoteText) -> bool:
    return text.tag == "preference" or bool(_MISPLACED_TAG.match(text.title))


def adds_personal_text(index: Index, before: str, after: str) -> bool:
    """Whether a README gains a preference, or the words of a personal note."""
    present = {item.text for item in readme.items_of(before)}
    added = [item.note for item in readme.items_of(after) if item.text not in present]
    return any(is_preference(text) or _is_saved_privately(index, text) for text in added)


def _is_saved_privately(index: Index, text: NoteText) -> bool:
    return any(slug in PRIVATE_KBS for slug in index.entries.slugs_with_digest(text.digest))
