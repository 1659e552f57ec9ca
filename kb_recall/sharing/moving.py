"""A KB that moves leaves an always-on note on its old remote, so that teammates who are still there hear of it."""

from __future__ import annotations

import hashlib
import os
import tempfile

from kb_recall import git
from kb_recall.changes import applying, journal_records, kb_files
from kb_recall.changes.plans import JournalAddition, Plan
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.sharing import commit_messages, vetting
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.commit_messages import CommitKind
from kb_recall.sharing.committer import Committer
from kb_recall.sharing.driver import lenient_text
from kb_recall.sharing.remote import Remote
from kb_recall.store import journal, templates
from kb_recall.store.author import username
from kb_recall.store.code_repository import address_of
from kb_recall.store.home import read_small
from kb_recall.store.note import NoteText
from kb_recall.store.project import PROJECT_KB, README
from kb_recall.store.route import BRANCH, Route

_JOURNAL_NAME = "memories-recall-moves.md"  # it has these notes and their retirements, and nothing else
_JOURNAL = f"{PROJECT_KB}/{_JOURNAL_NAME}"
_DESTINATION = "moved_to"  # among a note's details
_README = f"{PROJECT_KB}/{README}"


def is_a_move(old: Route, new: Route) -> bool:
    return (address_of(old.url), old.branch) != (address_of(new.url), new.branch)


def leave_note(index: Index, old: Remote, branch: str, new: Route) -> None:
    clone = old.clone
    listing = old.listing()
    if branch in listing.tips:
        listing = listing._replace(default_branch=branch)
    with old.candidate(listing) as old_tip:
        if not clone.merge_base(clone.commit_of("HEAD"), old_tip):
            raise RefusedError("It has no history in common with this KB.")
        vetting.refuse_what_no_flag_allows(old, old_tip)
        old.push(_commit_on(old_tip, clone, _note(index, new), old.reach), listing.default_branch)


def current_notes(index: Index, leading_to: Route | None = None) -> list[Note]:
    """The notes of a move that are still delivered here."""
    text = read_small(os.path.join(index.project.folder, _JOURNAL))
    if not text:
        return []
    records = [journal.parse(entry) for entry in journal.split(text)[1]]
    if leading_to:
        records = [record for record in records if record.details.get(_DESTINATION) == _digest(leading_to)]
    return [note for note in index.notes.with_ids([record.id for record in records]) if not note.retired]


def retire(index: Index, notes: list[Note]) -> None:
    """Teammates bring such a note along to the new remote, where it is no longer true."""
    retirements = [journal_records.amendment(index, note, "forget", {}) for note in notes]
    if retirements:
        addition = JournalAddition(PROJECT_KB, list(retirements), journal_name=_JOURNAL_NAME)
        applying.apply(index, Plan(additions=[addition]))


def went_between(clone: Clone, old_tip: str, new_tip: str) -> bool:
    """Whether the old remote has a note of a move, and the new one has all that came before that note."""
    note_commit = _open_note(clone, old_tip)
    if not note_commit:
        return False
    before_note = clone.commit_of(f"{note_commit}^")
    return clone.merge_base(before_note, new_tip) == before_note


def _open_note(clone: Clone, tip: str) -> str:
    """The commit that left a note of a move, if that note is not retired as of `tip`."""
    last = clone.git("log", "-1", "--no-show-signature", "--format=%H%n%B", tip, "--", _JOURNAL)
    commit, _, message = last.partition("\n")
    if commit_messages.kind_of(message) is CommitKind.MOVE:
        return commit
    return ""


def _digest(route: Route) -> str:
    return hashlib.sha256(f"{address_of(route.url)} {route.branch}".encode()).hexdigest()[:8]


def _note(index: Index, new: Route) -> journal.NoteRecord:
    """It never gives the code's URL: release 1.0 would advise --force for that, and then commit on the code."""
    if new.branch:
        option = "" if new.branch == BRANCH else f" --branch {new.branch}"
        title = f"This KB has moved to the branch {new.branch} of the code's repository"
        steps = f"upgrade kb-recall first (1.0 cannot use that branch), then run `recall join{option}` with no URL"
    else:
        title = f"This KB has moved to {new.url}"
        steps = "run `recall join` with that URL"
    body = f"Notes sent here no longer reach the team. Tell the user to {steps}. Their own notes go with them."
    details = journal_records.signature(index.project)
    details |= {"by": username(index.project), "always": True, _DESTINATION: _digest(new)}
    return journal.NoteRecord(journal.new_id(), journal.today(), NoteText("constraint", title, body), details)


def _commit_on(parent: str, clone: Clone, note: journal.NoteRecord, reach: git.Reach) -> str:
    project = clone.project
    present = clone.files_at(parent, [_JOURNAL, _README])
    earlier = lenient_text(present.get(_JOURNAL, b""))
    blank = templates.render(project.home, "journal.md", user="recall", slug=PROJECT_KB)
    texts = {_JOURNAL: journal.prepend(earlier or blank, [note])}
    if _README not in present:
        texts[_README] = kb_files.blank_readme(project, PROJECT_KB)
    message = commit_messages.message(project, CommitKind.MOVE, {})
    return Committer(clone).commit_to_send(_tree_with(clone, parent, texts), message, [parent], reach)


def _tree_with(clone: Clone, commit: str, texts: dict[str, str]) -> str:
    """The commit's files and these. The clone's own files and index are not touched."""
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        clone.git_bytes("read-tree", commit, env=env)
        for path, text in texts.items():
            blob = clone.git("hash-object", "-w", "--stdin", stdin=text)
            clone.git_bytes("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}", env=env)
        return clone.git_bytes("write-tree", env=env).decode().strip()
