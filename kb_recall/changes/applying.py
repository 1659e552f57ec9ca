"""Writing a plan. No other code writes a KB's files, but for sharing's merges and the conversion of an old store."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress

from kb_recall.changes import feature_list, kb_files, undo_history
from kb_recall.changes.plans import Edit, JournalAddition, Plan
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.store import background, files, journal, old_format, repository
from kb_recall.store.project import PERSONAL_KB, PRIVATE_KBS, Project

_MOST_BYTES_A_CHARACTER = 4


def write_lock(project: Project) -> AbstractContextManager[None]:
    """Hold it from planning to applying where nobody is asked in between. The plan then cannot go stale."""
    return files.locked(project.home.lock_path)


def apply(index: Index, plan: Plan) -> None:
    """Everything is on disk when this returns. Whatever can be refused is refused before the first write."""
    with write_lock(index.project):
        _refuse_if_stale(index, plan)
        if edits := file_edits(index.project, plan):
            _refuse_old_format_tags(edits)
            repository.prepare(index.project)
            if plan.can_be_undone:
                readmes = [edit for edit in plan.edits if edit.is_readme and not edit.is_empty]
                undo_history.remember(index.project, readmes, _one_for_each_journal(plan.additions), plan)
            for edit in edits:
                _write(index.project, edit)
            _catch_up(index, edits)
        for step in plan.bookkeeping:
            step()


def file_edits(project: Project, plan: Plan) -> list[Edit]:
    """Each file that the plan changes, with its additions put into the journals as those are now."""
    planned = [edit for edit in plan.edits if not edit.is_empty]
    extended = [_journal_edit(project, addition) for addition in _one_for_each_journal(plan.additions)]
    # A KB has its README before its notes, and a note is in its journal before a README refers to it.
    edits = {edit.file.path: edit for edit in planned if edit.is_readme and not os.path.lexists(edit.file.path)}
    for edit in [*extended, *planned]:
        readme_path = project.readme_path(edit.slug)
        is_new_journal = not (edit.is_readme or edit.file.text)
        if is_new_journal and readme_path not in edits and not os.path.lexists(readme_path):
            text = kb_files.blank_readme(project, edit.slug)
            edits[readme_path] = Edit(edit.slug, files.read_in_store(readme_path), text)
        edits[edit.file.path] = edit
    return list(edits.values())


def _refuse_if_stale(index: Index, plan: Plan) -> None:
    files_hold = all(_is_as_it_was_read(index.project, edit) for edit in plan.edits)
    if not (files_hold and _are_as_they_were_read(index, plan.built_on)):
        raise RefusedError("The text changed meanwhile, so nothing was written. Run the command again.")


def _refuse_old_format_tags(edits: list[Edit]) -> None:
    """The README would pass for one of kb-recall 0.3.0's, and be converted."""
    for edit in edits:
        if edit.is_readme and (sections := old_format.tagged_sections(edit.after)):
            raise RefusedError(
                f"Nothing was written: <{sections[0].key}> on a line of its own would be read as a section. "
                "Put it in a code block."
            )


def _is_as_it_was_read(project: Project, edit: Edit) -> bool:
    text = files.read_in_store(edit.file.path).text
    if text == edit.file.text:
        return True
    return not text and edit.is_readme and edit.file.text == kb_files.blank_readme(project, edit.slug)


def _are_as_they_were_read(index: Index, notes: Sequence[Note]) -> bool:
    if not notes:
        return True
    index.refresh()  # a note in any KB may have retired one
    return all(_is_unchanged(index, note) for note in notes)


def _is_unchanged(index: Index, note: Note) -> bool:
    versions = [each for each in index.notes.with_ids([note.id]) if each.slug == note.slug]
    state = (note.digest, note.retired, note.details_json)
    return any((each.digest, each.retired, each.details_json) == state for each in versions)


def _one_for_each_journal(additions: Sequence[JournalAddition]) -> list[JournalAddition]:
    groups: dict[tuple[str, str], list[JournalAddition]] = {}
    for addition in additions:
        groups.setdefault((addition.slug, addition.journal_name), []).append(addition)
    merged = []
    for group in groups.values():
        records = [record for addition in group for record in addition.records]
        merged.append(group[0]._replace(records=records))
    return merged


def _journal_edit(project: Project, addition: JournalAddition) -> Edit:
    name = addition.journal_name or kb_files.own_journal_name(project)
    file = kb_files.journal_file(project, addition.slug, name)
    if file.text:
        start = file.text
    elif addition.journal_name:
        start = addition.preamble
    else:
        start = kb_files.blank_journal(project, addition.slug, name)
    text = journal.prepend(start, list(addition.records))
    may_be_too_large = len(text) * _MOST_BYTES_A_CHARACTER > files.MAX_FILE_BYTES
    if may_be_too_large and len(text.encode()) > files.MAX_FILE_BYTES:
        raise RefusedError(f"{file.path} would pass 100 MB. Rename it to memories-<any other name>.md, and save again.")
    return Edit(addition.slug, file, text)


def _write(project: Project, edit: Edit) -> None:
    folder = project.kb_folder(edit.slug)
    if edit.slug == PERSONAL_KB and not os.path.isdir(folder):
        # Its own rule, which no pulled .gitignore can overrule.
        files.write_bytes(os.path.join(folder, ".gitignore"), b"*\n")
    if edit.slug not in PRIVATE_KBS:
        repository.before_making(project, edit.file.path)
    edit.file.write(edit.after)


def _catch_up(index: Index, edits: list[Edit]) -> None:
    """Brings the index, the list of features and the team up to date with what was written."""
    slugs = [edit.slug for edit in edits]
    with suppress(RefusedError):  # the write stands even if the index is busy
        index.refresh(slugs, own_write=True)
    if with_new_readme := {edit.slug for edit in edits if edit.is_readme}:
        feature_list.update(index, with_new_readme)
    if index.project.setting("auto_sync") and any(slug not in PRIVATE_KBS for slug in slugs):
        background.sync_after_write(index.project)
