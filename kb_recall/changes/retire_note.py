"""Forgetting, purging and merging notes."""

from __future__ import annotations

import os
from contextlib import suppress

from kb_recall import git
from kb_recall.changes import edit_note, promote_note, purge_traces, writing
from kb_recall.changes.plans import Edit, Plan
from kb_recall.changes.purged import DIGEST_MARKS, Purged
from kb_recall.errors import RefusedError
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.store import journal, marks
from kb_recall.store.note import RETIRING
from kb_recall.store.project import GLOBAL_KB, PRIVATE_KBS, PROJECT_KB, all_projects


def _struck(note: Note) -> list[str]:
    return [f"-{line}" for line in f"{note.slug}: [id:{note.id}] {promote_note.text_of(note)}".split("\n")]


def _refuse_golden(note: Note, force: bool) -> None:
    if note.golden and not force:
        raise RefusedError(f"{note.id} is golden: it has helped again and again. `recall forget --force` retires it.")


def plan_forget(index: Index, note_id: str, *, force: bool) -> Plan:
    note = edit_note.current_note(index, note_id)
    _refuse_golden(note, force)
    done = f"Retired [id:{note.id}] in {index.project.name}/{note.slug}. Its text stays in the journal."
    return Plan(done, records=[(note.slug, writing.amendment(index, note, "forget", {}))], shown=_struck(note))


def plan_purge(index: Index, note_id: str, *, force: bool) -> Plan:
    """Remove a note's text from every journal and README. A record of its id stops it from coming back."""
    index.refresh()
    note = lookup.note(index, note_id)
    _refuse_golden(note, force)
    if os.path.basename(writing.own_journal(index.project, note.slug).path) != note.file:
        raise RefusedError(f"Only its author, {note.author}, can purge {note.id}. Without --purge it is retired.")
    retires = [link.target for link in index.links.outgoing(note.row) if link.kind in RETIRING]
    details = {"retires": retires} if retires else {}
    purged = Purged({note.id}, {note.digest})
    edits = _readmes_without(index, purged)
    # An import may have copied it to other KBs.
    copies = index.notes.copies_of(note)
    for kb in dict.fromkeys(copy.slug for copy in copies):
        edits += _journals_without(index, kb, purged, writing.amendment(index, note, "purge", details))
    return Plan(f"Purged {note.id} from {index.project.name}/{note.slug}.", edits, needs_review=True)


def _journals_without(index: Index, kb: str, purged: Purged, record: journal.Amendment) -> list[Edit]:
    """The user's own journal also gains `record`."""
    own = writing.own_journal(index.project, kb)
    edits = [Edit(kb, own, journal.prepend(purged.out_of_journal(own.text), [record]))]
    for name in index.notes.journals_naming(record.target, kb):
        if name != os.path.basename(own.path):
            edits.append(_journal_edit(index, kb, name, purged))
    return edits


def _journal_edit(index: Index, kb: str, name: str, purged: Purged) -> Edit:
    file = writing.rewritable(os.path.join(index.project.kb_folder(kb), name))
    return Edit(kb, file, purged.out_of_journal(file.text))


def _readmes_without(index: Index, purged: Purged) -> list[Edit]:
    kbs = index.items.slugs_holding(purged.ids, purged.digests)
    if purged.digests and PROJECT_KB not in kbs and index.feature(PROJECT_KB):
        kbs.append(PROJECT_KB)  # a finished feature's copy has other words before it, and so another digest
    readmes = {kb: writing.readme_file(index.project, kb) for kb in kbs}
    return [Edit(kb, file, purged.out_of_readme(file.text)) for kb, file in readmes.items()]


def _journals_with_remains(index: Index) -> list[Edit]:
    ids_by_journal = index.amendments.remains_of_purged()
    return [_journal_edit(index, kb, name, Purged(ids)) for (kb, name), ids in ids_by_journal.items()]


def remove_purged_copies(index: Index) -> None:
    """A teammate may have promoted or amended a note before its purge reached them."""
    purged = Purged(index.amendments.purged_ids())
    if not purged.ids:
        return
    with suppress(RefusedError), writing.writing(index):
        edits = [*_readmes_without(index, purged), *_journals_with_remains(index)]
        for edit in edits:
            edit.file.write(edit.after)
        if edits or purged.ids - marks.read(index.project, purge_traces.CLEARED_MARKS):
            purge_traces.clear(index, purged)


def _clear_this_machine(index: Index, note: Note) -> None:
    indexes = [index]
    if note.slug == GLOBAL_KB:  # every project has indexed it, and may have promoted it
        indexes += [Index(each) for each in all_projects(index.project.home) if each.name != index.project.name]
    purged = Purged({note.id}, {note.digest})
    with writing.writing(index):
        for each in indexes:
            each.refresh()
            marks.add(each.project, DIGEST_MARKS, note.digest)
            for edit in _readmes_without(each, Purged(purged.ids)):
                writing.write(each, edit.kb, edit.file, edit.after)
            purge_traces.clear(each, purged, [promote_note.text_of(note)])


def after_purge(index: Index, note: Note) -> list[str]:
    """Remove our own copies of a purged note. Returns what the user should know of the others."""
    project = index.project
    _clear_this_machine(index, note)
    twins = index.notes.with_digest(note.digest)
    notes = [f"The note {twin.slug}/{twin.id} has the same words, and stays until it is purged too." for twin in twins]
    if note.slug not in PRIVATE_KBS and git.ask(
        project.folder, "log", "--all", "-1", "--format=%h", "-F", f"-S{note.title}"
    ):
        notes.append(f"The git history of {project.folder} still holds its text, as does every clone that pulled it.")
    return notes


def plan_merge(index: Index, note_id: str, into_id: str) -> Plan:
    return merged(index, edit_note.current_note(index, note_id), edit_note.current_note(index, into_id))


def merged(index: Index, note: Note, into: Note) -> Plan:
    """Retire a duplicate, and give its triggers to the note that stays."""
    if note.row == into.row:
        raise RefusedError("Those are the same note. Name two different ones.")
    if (note.slug in PRIVATE_KBS) != (into.slug in PRIVATE_KBS):
        raise RefusedError("One is personal and the other is shared. Retire one with `recall forget` instead.")
    _refuse_golden(note, force=bool(into.golden))
    gained = into.lacking(note.triggers_and_flags())
    shown = [
        *_struck(note),
        f" {into.slug}: [id:{into.id}] {into.title}",
        *(f"+  {name}: {value}" for name, value in gained.items()),
    ]
    if "files" in gained and (code := note.details.fingerprints):
        gained["code"] = {anchor: code[anchor] for anchor in gained["files"] if anchor in code}
    records = [(into.slug, writing.amendment(index, into, "extend", gained))] if gained else []
    records.append((note.slug, writing.amendment(index, note, "forget", {"into": into.id})))
    return Plan(f"Merged {note.id} into [id:{into.id}].", records=records, shown=shown, needs_review=True)
