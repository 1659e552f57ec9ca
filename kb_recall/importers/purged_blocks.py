"""A whole record may hold a purged note's words as one of its items or paragraphs."""

from __future__ import annotations

from kb_recall.changes import already_saved
from kb_recall.changes.purged import Purged
from kb_recall.importers import text_blocks
from kb_recall.importers.item import SourceItem
from kb_recall.store.note import NoteText


def taken_out_of(item: SourceItem, purged: Purged) -> SourceItem:
    """One that was itself purged is left as it is, to be known by its words."""
    if not purged.digests or NoteText.parse(item.text).digest in purged.digests:
        return item
    title, _, body = item.text.partition("\n")
    lines = body.split("\n")
    gone: set[int] = set()
    for block in text_blocks.blocks(lines):
        if purged.covers_text(already_saved.as_saved(block.text)):
            gone.update(range(block.start, block.end))
    if not gone:
        return item
    kept = [line for number, line in enumerate(lines) if number not in gone]
    return item._replace(text="\n".join([title, *kept]))
