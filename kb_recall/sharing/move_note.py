"""A KB that moves leaves an always-on note on its old remote, so that teammates who are still there hear of it."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable

from kb_recall import git
from kb_recall.changes import applying, journal_records, kb_files
from kb_recall.changes.plans import JournalAddition, Plan
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.sharing import commit_messages, moves, vetting
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.commit_messages import CommitKind
from kb_recall.sharing.committer import Committer
from kb_recall.sharing.driver import lenient_text
from kb_recall.sharing.moves import KbMove
from kb_recall.sharing.remote import Remote
from kb_recall.store import journal, templates
from kb_recall.store.author import username
from kb_recall.store.note import NoteText
from kb_recall.store.project import PROJECT_KB, README
from kb_recall.store.route import Route

_README = f"{PROJECT_KB}/{README}"


def leave(index: Index, old: Remote, branch: str, move: KbMove) -> None:
    clone = old.clone
    listing = old.listing()
    if branch in listing.tips:
        listing = listing._replace(default_branch=branch)
    with old.candidate(listing) as old_tip:
        if not old_tip:
            raise RefusedError("The KB is no longer there.")
        if clone.merge_base(clone.commit_of("HEAD"), old_tip):
            vetting.refuse_what_no_flag_allows(old, old_tip)
        else:  # the move has replaced the history, to leave a purged note behind
            vetting.check_is_this_projects_kb(old, old_tip)
        old.push(_commit_on(old_tip, clone, _note(index, move), old.reach), listing.default_branch)


def retire(index: Index, note_ids: Iterable[str]) -> None:
    standing = moves.here(index.project)
    outdated = [note_id for note_id in note_ids if note_id in standing]
    if not outdated:
        return
    retirements = [journal_records.amendment(index, note, "forget", {}) for note in index.notes.with_ids(outdated)]
    addition = JournalAddition(PROJECT_KB, list(retirements), journal_name=moves.JOURNAL_NAME)
    applying.apply(index, Plan(additions=[addition]))


def retire_those_leading_to(index: Index, route: Route) -> bool:
    """Teammates bring them along to the new remote. Returns whether there were any."""
    outdated = [note_id for note_id, move in moves.here(index.project).items() if move.leads_to(route)]
    retire(index, outdated)
    return bool(outdated)


def _note(index: Index, move: KbMove) -> journal.NoteRecord:
    """Its text is for release 1.0, which does not read the details, and for the model."""
    if move.branch:
        command = Route("", move.branch).command("join")
        steps = f"upgrade kb-recall first (1.0 cannot use that branch), then run `{command}` with no URL"
    else:
        steps = "run `recall join` with that URL"
    title = f"This KB has moved to {move.destination}"
    body = f"Notes sent here no longer reach the team. Tell the user to {steps}. Their own notes go with them."
    details = journal_records.signature(index.project)
    details |= {"by": username(index.project), "always": True, **move.as_details()}
    return journal.NoteRecord(journal.new_id(), journal.today(), NoteText("constraint", title, body), details)


def _commit_on(parent: str, clone: Clone, note: journal.NoteRecord, reach: git.Reach) -> str:
    project = clone.project
    present = clone.files_at(parent, [moves.JOURNAL, _README])
    earlier = lenient_text(present.get(moves.JOURNAL, b""))
    blank = templates.render(project.home, "journal.md", user="recall", slug=PROJECT_KB)
    texts = {moves.JOURNAL: journal.prepend(earlier or blank, [note])}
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
