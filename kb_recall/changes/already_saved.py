"""Recognising text that is already saved, or nearly so, even in the form in which we delivered it."""

from __future__ import annotations

import re

from kb_recall.delivery import opening, triggered_notes
from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.records import Entry, Knowledge, Note
from kb_recall.search import ranking
from kb_recall.search.similar_notes import likeness
from kb_recall.store.note import ID, NoteText
from kb_recall.store.project import PRIVATE_KBS
from kb_recall.store.readme import Item

NEAR = 0.6  # the share of their terms that two notes have in common
_SHOWN_ID = re.compile(rf"\A([-*] )?\[id:({ID})\] ")
_BYLINE = re.compile(r"\A(.*) \((?:[^()\n]*, \d{4}-\d\d-\d\d|(?:[^()\n]*, )?README \w+)(?:; .*)?\)$", re.MULTILINE)
_SHOWN_NOTE = re.compile(rf"^- \[id:{ID}\] .*\)$", re.MULTILINE)
_OUR_SENTENCES = (opening.SAVING, opening.TRUST, triggered_notes.HEADING)


def is_delivered_context(content: str) -> bool:
    shown = len(_SHOWN_NOTE.findall(content))
    is_wrapped = re.match(r'<recall(?: kb="[^"\n]*")?>\n', content)
    is_cut = shown and _SHOWN_ID.match(content) and content.endswith("[…]")
    return bool(
        is_wrapped
        or is_cut
        or (shown > 1 and _SHOWN_ID.match(content))
        or any(map(content.__contains__, _OUR_SENTENCES))
    )


def as_saved(shown: str) -> tuple[str, NoteText]:
    """The id and text of a note as a model is shown it. Other text is itself, with no id."""
    found = _SHOWN_ID.match(shown)
    text = _BYLINE.sub(r"\1", _SHOWN_ID.sub(r"\1", shown), count=1)
    return found[2].lower() if found else "", Item(0, 0, text).note


def note_like(index: Index, text: NoteText, kb: str) -> Note | None:
    """The KB's current note with these very words, in its journal or as its README has it."""
    return next(iter(index.notes.at(index.entries.notes_worded(text.digest, kb, text.tag))), None)


def same(index: Index, content: str, kb: str, *, has_triggers: bool) -> Knowledge | None:
    """What `content` repeats. A README item counts too, unless there are triggers for it to carry."""
    text, (note_id, bare) = NoteText.parse(content), as_saved(content)
    if note := note_like(index, text, kb):
        return note
    if note_id or _BYLINE.match(content):  # a delivered note may be from any KB
        for other in index.entries.slugs_with_digest(bare.digest):
            if note := note_like(index, bare, other):
                return note
    return None if has_triggers else next(iter(index.items.typed_with_digests([text.digest, bare.digest], kb)), None)


def nearest(index: Index, text: NoteText, kb: str) -> Entry | None:
    """A note that `text` resembles, and that a note in `kb` could replace."""
    own = set(terms.of_text(f"{text.title} {text.body}"))
    scored = ranking.Query(index, list(own)).ranked(postings=200, candidates=4)
    for entry in index.entries.at(each.row for each in scored if each.shared >= NEAR * len(own)):
        is_replaceable = entry.id and not entry.retired and (entry.slug in PRIVATE_KBS) == (kb in PRIVATE_KBS)
        if is_replaceable and likeness(own, set(terms.of_text(f"{entry.title} {entry.body}"))) >= NEAR:
            return entry
    return None
