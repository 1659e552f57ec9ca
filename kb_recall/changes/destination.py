"""Which KB a new note goes to, and whether it may have its links there."""

from __future__ import annotations

from typing import NamedTuple

from kb_recall.changes import privacy, target
from kb_recall.errors import RefusedError
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.store import withheld
from kb_recall.store.note import RETIRING, NoteText
from kb_recall.store.project import GLOBAL_KB, PERSONAL_KB, PRIVATE_KBS, PROJECT_KB


class LinkedNote(NamedTuple):
    kind: str
    note: Note


class Destination(NamedTuple):
    slug: str  # empty if it is the branch's KB, and the branch has none yet
    linked: list[LinkedNote]
    is_private_unasked: bool  # the caller named a shared KB, or did not give `preference` as the note's own tag


def find(index: Index, typed_slug: str, text: NoteText) -> Destination:
    is_preference = privacy.is_preference(text)
    if is_preference and not typed_slug:
        named = target.slug_if_any(index, PERSONAL_KB)
    else:
        named = target.slug_if_any(index, typed_slug)
    linked = _linked_notes(index, text, named)
    slug = named
    if not typed_slug:
        for link in linked:
            slug = _following(index, link, slug)
    if is_preference and slug not in PRIVATE_KBS:
        slug = PERSONAL_KB
    for link in linked:
        _check_link(index, link, slug, is_preference=is_preference)
    if not is_preference:
        return Destination(slug, linked, is_private_unasked=False)
    named_a_shared_kb = named not in PRIVATE_KBS
    has_stray_tag = not typed_slug and text.tag != "preference"  # it stands somewhere other than at the start
    return Destination(slug, linked, is_private_unasked=named_a_shared_kb or has_stray_tag)


def checked_links(index: Index, text: NoteText, slug: str) -> list[LinkedNote]:
    """For a note whose KB is settled."""
    linked = _linked_notes(index, text, slug)
    for link in linked:
        _check_link(index, link, slug, is_preference=privacy.is_preference(text))
    return linked


def _linked_notes(index: Index, text: NoteText, slug: str) -> list[LinkedNote]:
    if text.links:
        index.refresh()  # they may be in any KB
    return [LinkedNote(kind, lookup.note(index, note_id, slug)) for kind, note_id in text.links]


def _following(index: Index, link: LinkedNote, slug: str) -> str:
    """A link to a personal note is personal, and a replacement must reach everyone that the old note did.

    That does not take a note out of a feature that the person keeps to themselves.
    """
    linked_slug = link.note.slug
    if linked_slug != slug and PROJECT_KB in index.entries.slugs_with_id(link.note.id):
        linked_slug = PROJECT_KB
    if withheld.is_private(index.project, linked_slug):
        return linked_slug
    if linked_slug == PROJECT_KB and link.kind == "supersedes" and not withheld.is_withheld(index.project, slug):
        return linked_slug
    return slug


def _is_unknown_to_the_team(index: Index, note: Note) -> bool:
    if withheld.is_withheld(index.project, note.slug):
        return PROJECT_KB not in index.entries.slugs_with_id(note.id)  # unless it was promoted
    return note.slug in PRIVATE_KBS


def _check_link(index: Index, link: LinkedNote, slug: str, *, is_preference: bool) -> None:
    kind, note = link
    if is_preference and kind in RETIRING and note.slug not in PRIVATE_KBS:
        raise RefusedError(
            f"A [preference] is private, so it cannot retire a note in {note.slug}. "
            "Use another tag, or leave out the link."
        )
    if _is_unknown_to_the_team(index, note) and not withheld.is_private(index.project, slug):
        raise RefusedError(f"{note.id} is a personal note, which a shared one cannot refer to. Save to {note.slug}.")
    if kind in RETIRING and note.slug != slug and (slug in PRIVATE_KBS or note.slug == GLOBAL_KB):
        raise RefusedError(f"A note in {slug} cannot retire one in {note.slug}. Save it there, or leave out the link.")
    if kind == "resolved" and note.golden:
        raise RefusedError(f"{note.id} is golden. Supersede it, or ask the user to run `recall forget --force`.")
