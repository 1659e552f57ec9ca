"""Taking the records that an import added out of their journal again."""

from __future__ import annotations

from kb_recall.changes import kb_files
from kb_recall.changes.plans import Edit
from kb_recall.changes.undo_history import JournalWrite
from kb_recall.index.database import Index
from kb_recall.store import journal


def taken_back(index: Index, write: JournalWrite) -> tuple[Edit, list[journal.Record]]:
    """The edit, and the records that it takes out.

    They are removed, and not retired, because only so is what they retired current again, in every release.
    """
    file = kb_files.journal_file(index.project, write.slug, write.journal_name)
    preamble, entries = journal.split(file.text)
    records = list(map(journal.parse, entries))
    added = [record for record in records if record.id in write.digests]
    notes = [record for record in added if isinstance(record, journal.NoteRecord)]
    staying = {note.id for note in notes if _was_changed_since(index, note, write)}
    going = [record for record in added if not _stays_with(record, staying)]
    going_ids = {record.id for record in going}
    kept = [entry for entry, record in zip(entries, records, strict=True) if record.id not in going_ids]
    return Edit(write.slug, file, preamble + "".join(kept)), going


def _was_changed_since(index: Index, note: journal.NoteRecord, write: JournalWrite) -> bool:
    """A note that someone has reworded or given other triggers is no longer the import's alone."""
    if note.text.digest != write.digests[note.id]:
        return True
    return not index.amendments.ids_of_edits(note.id, write.slug).issubset(write.digests)


def _stays_with(record: journal.Record, staying: set[str]) -> bool:
    is_purge = isinstance(record, journal.Amendment) and record.kind == "purge"
    return is_purge or journal.subject(record) in staying
