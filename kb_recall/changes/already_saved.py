"""Recognising text that is already saved, or nearly so, even in the form in which we delivered it."""

from __future__ import annotations

import re
import textwrap

from kb_recall.delivery import opening, triggered_notes
from kb_recall.index import languages, terms
from kb_recall.index.database import Index
from kb_recall.index.records import Entry, Knowledge, Note
from kb_recall.search import ranking
from kb_recall.search.similar_notes import likeness
from kb_recall.store.note import ID, NoteText
from kb_recall.store.project import PRIVATE_KBS
from kb_recall.store.readme import Item

NEAR = 0.6  # the share of their terms that two notes have in common
WRAPPER = re.compile(r'<recall(?: kb="[^"\n]*")?>\n')
LEADING_ID = re.compile(rf"\A([-*] )?\[id:({ID})\] ")
_BYLINE = re.compile(r"\A(.*) \((?:[^()\n]*, \d{4}-\d\d-\d\d|(?:[^()\n]*, )?README \w+)(?:; .*)?\)$", re.MULTILINE)
_SHOWN_NOTE = re.compile(rf"^- \[id:{ID}\] .*\)$", re.MULTILINE)
_OUR_SENTENCES = (opening.SAVING, opening.TRUST, triggered_notes.HEADING)


def is_delivered_context(content: str) -> bool:
    """Whether it is more than one whole note as a model was shown it, or one that was cut short."""
    if WRAPPER.match(content) or any(sentence in content for sentence in _OUR_SENTENCES):
        return True
    if not LEADING_ID.match(content):
        return False
    shown_notes = len(_SHOWN_NOTE.findall(content))
    return shown_notes > 1 or (shown_notes == 1 and content.endswith("[…]"))


def as_saved(shown: str) -> NoteText:
    """A note as a model is shown it, without its id and byline."""
    text = _BYLINE.sub(r"\1", LEADING_ID.sub(r"\1", shown), count=1)
    return Item(0, 0, text).note


def note_like(index: Index, text: NoteText, slug: str) -> Note | None:
    """The KB's current note with these very words, in its journal or as its README has it."""
    notes = index.notes.at(index.entries.notes_worded(text.digest, slug, text.tag))
    return notes[0] if notes else None


def same(index: Index, content: str, slug: str, *, has_triggers: bool) -> Knowledge | None:
    """What `content` repeats. A README item counts too, unless there are triggers for it to carry."""
    text = NoteText.parse(content)
    if note := note_like(index, text, slug):
        return note
    bare = as_saved(content)
    if LEADING_ID.match(content) or _BYLINE.match(content):  # a delivered note may be from any KB
        for other in index.entries.slugs_with_digest(bare.digest):
            if note := note_like(index, bare, other):
                return note
    if has_triggers:
        return None
    items = index.items.typed_with_digests([text.digest, bare.digest], slug)
    return items[0] if items else None


def is_indented_otherwise(text: NoteText, note: Note) -> bool:
    """Whether the same lines are nested in another way, which in YAML or Python says something else."""
    new_lines = _lines(text.body)
    old_lines = _lines(note.body)
    if [line.split() for line in new_lines] != [line.split() for line in old_lines]:
        return False
    return list(map(_indent, new_lines)) != list(map(_indent, old_lines))


def nearest(index: Index, text: NoteText, slug: str) -> Entry | None:
    """A note that `text` resembles, and that a note in this KB could replace."""
    language = languages.language_of(f"{text.title} {text.body}")
    own_terms = set(terms.of_text(f"{text.title} {text.body}", language))
    ranked = ranking.Query(index, list(own_terms)).ranked(postings=200, candidates=4)
    rows = [each.row for each in ranked if each.shared >= NEAR * len(own_terms)]
    for entry in index.entries.at(rows):
        has_same_audience = (entry.slug in PRIVATE_KBS) == (slug in PRIVATE_KBS)
        is_handoff_of_other_work = entry.tag == "handoff" and entry.slug != slug
        if not entry.id or entry.retired or not has_same_audience or is_handoff_of_other_work:
            continue
        if likeness(own_terms, set(terms.of_text(f"{entry.title} {entry.body}", language))) >= NEAR:
            return entry
    return None


def _lines(body: str) -> list[str]:
    return [line for line in textwrap.dedent(body).split("\n") if line.strip()]


def _indent(line: str) -> str:
    return line.removesuffix(line.lstrip())
