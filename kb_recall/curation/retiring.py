"""Forgetting, purging and merging notes."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress

from kb_recall import git
from kb_recall.curation import amending, promotion, undo, writing
from kb_recall.curation.plans import Edit, Plan
from kb_recall.errors import RefusedError
from kb_recall.index import lookup
from kb_recall.index.database import MANY, Index, many
from kb_recall.index.records import Entry
from kb_recall.store import journal, readme
from kb_recall.store.project import GLOBAL_KB, PRIVATE_KBS, all_projects


def _struck(note: Entry) -> list[str]:
    return [f"-{line}" for line in f"{note.kb}: [id:{note.id}] {promotion.text_of(note)}".split("\n")]


def _refuse_golden(note: Entry, force: bool) -> None:
    if note.golden and not force:
        raise RefusedError(f"{note.id} is golden: it has helped again and again. `recall forget --force` retires it.")


def plan_forget(index: Index, note_id: str, *, force: bool) -> Plan:
    note = amending.current_note(index, note_id)
    _refuse_golden(note, force)
    done = f"Retired [id:{note.id}] in {index.project.name}/{note.kb}. Its text stays in the journal."
    return Plan(done, records=[(note.kb, writing.amendment(index, note, "forget", {}))], shown=_struck(note))


def plan_purge(index: Index, note_id: str, *, force: bool) -> Plan:
    """Remove a note's text from its journal and from any README. A record of its id stops it from coming back."""
    index.refresh()
    note = lookup.note(index, note_id)
    _refuse_golden(note, force)
    file = writing.own_journal(index.project, note.kb)
    if os.path.basename(file.path) != note.file:
        raise RefusedError(f"Only its author, {note.author}, can purge {note.id}. Without --purge it is retired.")
    retires = index.query("SELECT target FROM links WHERE entry = ? AND kind IN ('supersedes', 'resolved')", note.row)
    record = writing.amendment(index, note, "purge", {"retires": [each for (each,) in retires]} if retires else {})
    preamble, entries = journal.split(file.text)
    kept = [entry for entry in entries if journal.subject(journal.parse(entry)) != note.id]
    edits = [Edit(note.kb, file, journal.prepend(preamble + "".join(kept), [record]))]
    edits += _without_promoted(index, {note.id})
    return Plan(f"Purged {note.id} from {index.project.name}/{note.kb}.", edits, needs_review=True)


def _without_promoted(index: Index, ids: set[str]) -> list[Edit]:
    edits = []
    for kb in {item.kb for item in index.entries(f"id != '' AND id IN {MANY} AND section != ''", many(ids))}:
        file = writing.readme_file(index.project, kb)
        edits.append(Edit(kb, file, readme.without_promoted(file.text, ids)))
    return edits


def remove_purged_copies(index: Index) -> None:
    """A teammate may have promoted a note before its purge reached them."""
    with suppress(RefusedError):
        for edit in _without_promoted(index, lookup.purged_ids(index)):
            edit.file.write(edit.after)


def after_purge(index: Index, note: Entry) -> list[str]:
    """Remove our own copies of a purged note. Returns what the user should know of the others."""
    project = index.project
    undo.drop_steps_holding(project, f"from:{note.id}", *[note.title] * (len(note.title) > 12))
    index.discard()
    for each in all_projects(project.home) if note.kb == GLOBAL_KB else [project]:
        shutil.rmtree(each.cache(), ignore_errors=True)
    notes = []
    if note.kb not in PRIVATE_KBS and git.ask(
        project.folder, "log", "--all", "-1", "--format=%h", "-F", f"-S{note.title}"
    ):
        notes.append(f"The git history of {project.folder} still holds its text, as does every clone that pulled it.")
    return notes


def plan_merge(index: Index, note_id: str, into_id: str) -> Plan:
    return merged(index, amending.current_note(index, note_id), amending.current_note(index, into_id))


def merged(index: Index, note: Entry, into: Entry) -> Plan:
    """Retire a duplicate, and give its triggers to the note that stays."""
    if note.row == into.row:
        raise RefusedError("Those are the same note. Name two different ones.")
    if (note.kb in PRIVATE_KBS) != (into.kb in PRIVATE_KBS):
        raise RefusedError("One is personal and the other is shared. Retire one with `recall forget` instead.")
    _refuse_golden(note, force=bool(into.golden))
    gained = into.lacking(note.detail())
    shown = [
        *_struck(note),
        f" {into.kb}: [id:{into.id}] {into.title}",
        *(f"+  {name}: {value}" for name, value in gained.items()),
    ]
    if "files" in gained and (code := note.fingerprints()):
        gained["code"] = {anchor: code[anchor] for anchor in gained["files"] if anchor in code}
    records = [(into.kb, writing.amendment(index, into, "extend", gained))] if gained else []
    records.append((note.kb, writing.amendment(index, note, "forget", {"into": into.id})))
    return Plan(f"Merged {note.id} into [id:{into.id}].", records=records, shown=shown, needs_review=True)
