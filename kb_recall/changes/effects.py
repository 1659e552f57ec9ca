"""The effects of a plan that need a person's yes. They come from comparing the KBs before it and after it."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from kb_recall.changes import applying, privacy
from kb_recall.changes.plans import Edit, Plan
from kb_recall.delivery.presenter import Presenter
from kb_recall.index import trial
from kb_recall.index.database import Index
from kb_recall.index.note_details import Flags, Triggers
from kb_recall.store import front_matter, journal, readme, withheld
from kb_recall.store.note import NoteText
from kb_recall.store.project import PRIVATE_KBS

SHORTEST_QUOTATION = 25  # characters; anyone may happen to write a shorter phrase


class EffectKind(Enum):
    REMOVES_TEXT = auto()
    CHANGES_STATUS = auto()
    PUBLISHES_PERSONAL_TEXT = auto()
    MAKES_GUARD = auto()
    CHANGES_GUARD = auto()
    ENDS_GUARD = auto()
    MAKES_ALWAYS_ON = auto()
    CHANGES_ALWAYS_ON = auto()
    ENDS_ALWAYS_ON = auto()


class ImposedNote(NamedTuple):
    """A guard or an always-on note that is in force, as it would be delivered."""

    id: str
    title: str
    body: str
    digest: str
    triggers: Triggers
    flags: Flags


class Effect(NamedTuple):
    kind: EffectKind
    before: ImposedNote | None = None
    after: ImposedNote | None = None

    @property
    def is_on_a_note(self) -> bool:
        return bool(self.before or self.after)


def of(index: Index, plan: Plan) -> list[Effect]:
    if plan.is_empty:
        return []
    edits = [edit for edit in plan.edits if not edit.is_empty]
    found = []
    if any(_removes_text(edit) for edit in edits):
        found.append(Effect(EffectKind.REMOVES_TEXT))
    if any(_changes_status(edit) for edit in edits):
        found.append(Effect(EffectKind.CHANGES_STATUS))
    if _publishes_personal_text(index, plan):
        found.append(Effect(EffectKind.PUBLISHES_PERSONAL_TEXT))
    return [*found, *_on_imposed_notes(index, plan)]


def _removes_text(edit: Edit) -> bool:
    before = front_matter.parse(edit.file.text)
    after = front_matter.parse(edit.after)
    remaining = iter(_lines_of_body(edit.after, after))
    # `in` uses the iterator up as it goes, so a line that has moved counts as removed.
    keeps_lines = all(line in remaining for line in _lines_of_body(edit.file.text, before))
    return not (keeps_lines and _keeps_fields(before, after))


def _lines_of_body(text: str, matter: front_matter.FrontMatter) -> list[str]:
    return [line.rstrip() for line in text.split("\n")[matter.end :] if line.strip()]


def _keeps_fields(before: front_matter.FrontMatter, after: front_matter.FrontMatter) -> bool:
    """A list may gain items and a text may gain words, though their line is then written anew."""
    keeps_lists = all(set(before.items(key)) <= set(after.items(key)) for key in ("branches", "tickets"))
    keeps_texts = all(_begins_with(after.text(key), before.text(key)) for key in ("name", "summary"))
    return keeps_lists and keeps_texts


def _begins_with(text: str, start: str) -> bool:
    words = start.split()
    return text.split()[: len(words)] == words


def _changes_status(edit: Edit) -> bool:
    if not edit.file.text:  # a new feature has none to change
        return False
    return front_matter.parse(edit.file.text).text("status") != front_matter.parse(edit.after).text("status")


def _publishes_personal_text(index: Index, plan: Plan) -> bool:
    written_slugs = [edit.slug for edit in plan.edits] + [addition.slug for addition in plan.additions]
    private_slugs = withheld.private_among(index.project, written_slugs)
    texts = list(_texts_for_the_team(plan, private_slugs))
    if any(_is_personal(index, text, origin) for text, origin in texts):
        return True
    said = [f"{text.title} {text.body}" for text, _ in texts]
    for addition in plan.additions:
        if addition.slug not in private_slugs:
            said += [str(value) for record in addition.records for value in record.details.values()]
    return _quotes_a_personal_note(index, " ".join(said))


def _quotes_a_personal_note(index: Index, said: str) -> bool:
    """Its title stands in the text word for word, and the team does not have that note."""
    words = " ".join(said.split())
    for slug in PRIVATE_KBS:
        for entry in index.entries.current_in(slug):
            title = " ".join(entry.title.split())
            is_quoted = len(title) >= SHORTEST_QUOTATION and title in words
            if is_quoted and set(index.entries.slugs_with_digest(entry.digest)) <= set(PRIVATE_KBS):
                return True
    return False


def _texts_for_the_team(plan: Plan, private_slugs: set[str]) -> Iterator[tuple[NoteText, str]]:
    """Those that shared KBs gain, each with the id of the note that it is promoted from, if any."""
    for edit in plan.edits:
        if edit.is_readme and edit.slug not in private_slugs:
            present = {item.text for item in readme.items_of(edit.file.text)}
            yield from ((item.note, item.origin) for item in readme.items_of(edit.after) if item.text not in present)
    for addition in plan.additions:
        if addition.slug not in private_slugs:
            yield from ((record.text, "") for record in addition.records if isinstance(record, journal.NoteRecord))


def _is_personal(index: Index, text: NoteText, origin: str) -> bool:
    """A preference, or a note or words that only a private KB has."""
    holders = index.entries.slugs_with_digest(text.digest) or index.entries.slugs_with_id(origin)
    if holders:
        return withheld.private_among(index.project, holders) == set(holders)
    return privacy.is_preference(text)


def _on_imposed_notes(index: Index, plan: Plan) -> Iterator[Effect]:
    """The index takes in the new texts on trial, so that every route by which it retires or rewords a note counts."""
    records = [record for addition in plan.additions for record in addition.records]
    if not index.notes.has_any_imposed() and not any(Flags.of(record.details).is_imposed for record in records):
        return
    texts = {(edit.slug, edit.name): edit.after for edit in applying.file_edits(index.project, plan)}
    before = _imposed_notes(index)
    with trial.as_if_written(index, texts):
        after = _imposed_notes(index)
    for key in before | after:
        if effect := _on_guard(before.get(key), after.get(key)):
            yield effect
        if effect := _on_always_on(before.get(key), after.get(key)):
            yield effect


def _imposed_notes(index: Index) -> dict[tuple[str, str], ImposedNote]:
    """By slug and id."""
    presenter = Presenter(index)
    found = {}
    for note in index.notes.imposed():
        worded = presenter.worded_note(note)
        imposed = ImposedNote(note.id, worded.title, worded.body, worded.digest, note.triggers, note.flags)
        found[note.slug, note.id] = imposed
    return found


def _on_guard(before: ImposedNote | None, after: ImposedNote | None) -> Effect | None:
    was = before if before and before.flags.guard else None
    will_be = after if after and after.flags.guard else None
    if was and will_be:
        is_same = was.digest == will_be.digest and was.triggers == will_be.triggers
        return None if is_same else Effect(EffectKind.CHANGES_GUARD, was, will_be)
    if was:
        return Effect(EffectKind.ENDS_GUARD, before=was)
    if will_be:
        return Effect(EffectKind.MAKES_GUARD, after=will_be)
    return None


def _on_always_on(before: ImposedNote | None, after: ImposedNote | None) -> Effect | None:
    """Its triggers make no difference to a note that comes in any case."""
    was = before if before and before.flags.always else None
    will_be = after if after and after.flags.always else None
    if was and will_be:
        return None if was.digest == will_be.digest else Effect(EffectKind.CHANGES_ALWAYS_ON, was, will_be)
    if was:
        return Effect(EffectKind.ENDS_ALWAYS_ON, before=was)
    if will_be:
        return Effect(EffectKind.MAKES_ALWAYS_ON, after=will_be)
    return None
