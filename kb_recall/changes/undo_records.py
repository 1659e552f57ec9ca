"""Taking the records that a change added out of their journal again."""

from __future__ import annotations

from collections import defaultdict

from kb_recall.changes import kb_files
from kb_recall.changes.plans import Edit
from kb_recall.changes.undo_history import JournalWrite
from kb_recall.index import whereabouts
from kb_recall.index.database import Index
from kb_recall.index.queries.amendments import MOVE
from kb_recall.store import journal


def where_they_are_now(index: Index, writes: list[JournalWrite]) -> list[JournalWrite]:
    """A teammate may have moved their notes since. One write for each journal that may hold some."""
    moved = whereabouts.by_target(index.amendments.moves(MOVE))
    digests: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for write in writes:
        later_slugs = {place.slug for place in moved.values() if write.slug in place.former_slugs}
        for slug in [write.slug, *sorted(later_slugs)]:
            digests[slug, write.journal_name] |= write.digests
    return [JournalWrite(slug, name, each) for (slug, name), each in digests.items()]


def taken_back(index: Index, write: JournalWrite) -> tuple[Edit, list[journal.Record]]:
    """The edit, and the records that it takes out.

    They are removed, and not retired, because only so is what they retired current again, in every release.
    """
    file = kb_files.journal_file(index.project, write.slug, write.journal_name)
    preamble, entries = journal.split(file.text)
    records = list(map(journal.parse, entries))
    added = [record for record in records if record.id in write.digests]
    notes = [record for record in added if isinstance(record, journal.NoteRecord)]
    overtaken = overtaken_ids(index, write)
    staying = overtaken | {note.id for note in notes if _was_changed_since(index, note, write)}
    going = [record for record in added if not _stays_with(record, staying) and _successor(record) not in overtaken]
    going_ids = {record.id for record in going}
    kept = [entry for entry, record in zip(entries, records, strict=True) if record.id not in going_ids]
    return Edit(write.slug, file, preamble + "".join(kept)), going


def overtaken_ids(index: Index, write: JournalWrite) -> set[str]:
    """Of the notes that a later import has retired. They stay, or what they had retired would be current again."""
    overtaken = set()
    for note in index.notes.with_ids(note_id for note_id, digest in write.digests.items() if digest):
        forgettings = index.amendments.ids_of_forgettings_by_imports(note.id, write.slug)
        if forgettings and forgettings.isdisjoint(write.digests):
            overtaken.add(note.id)
    return overtaken


def _successor(record: journal.Record) -> str:
    if isinstance(record, journal.Amendment):
        return str(record.details.get("into"))
    return ""


def _was_changed_since(index: Index, note: journal.NoteRecord, write: JournalWrite) -> bool:
    """A note that someone has reworded or given other triggers is no longer that change's alone."""
    if note.text.digest != write.digests[note.id]:
        return True
    if any(each.details.editor for _, each in index.notes.superseding([note.id]) if each.id not in write.digests):
        return True
    return not index.amendments.ids_of_edits(note.id, write.slug).issubset(write.digests)


def _stays_with(record: journal.Record, staying: set[str]) -> bool:
    return journal.is_purge(record) or journal.subject(record) in staying
