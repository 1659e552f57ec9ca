"""A KB that moves leaves an always-on note on its old remote, so that teammates who are still there hear of it."""

from __future__ import annotations

import os
import tempfile

from kb_recall import git
from kb_recall.changes import applying, journal_records, kb_files, target
from kb_recall.changes.plans import Plan
from kb_recall.index.database import Index
from kb_recall.sharing import commit_messages, vetting
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.commit_messages import CommitKind
from kb_recall.sharing.committer import Committer
from kb_recall.sharing.driver import lenient_text
from kb_recall.sharing.remote import Remote
from kb_recall.sharing.working_copy import WorkingCopy
from kb_recall.store import journal, templates
from kb_recall.store.author import username
from kb_recall.store.code_repository import address_of
from kb_recall.store.note import NoteText
from kb_recall.store.project import PROJECT_KB, README
from kb_recall.store.route import BRANCH, Route

_JOURNAL_NAME = "memories-recall-moves.md"  # it has these notes and their retirements, and nothing else
_JOURNAL = f"{PROJECT_KB}/{_JOURNAL_NAME}"
_README = f"{PROJECT_KB}/{README}"


def is_a_move(old: Route, new: Route) -> bool:
    return (address_of(old.url), old.branch) != (address_of(new.url), new.branch)


def leave_note(index: Index, old: Remote, branch: str, new: Route) -> bool:
    """Returns whether it did: a remote that has no history in common with this KB is left alone."""
    clone = old.clone
    listing = old.listing()
    if branch in listing.tips:
        listing = listing._replace(default_branch=branch)
    if not listing.tips:
        return False
    with old.candidate(listing) as old_tip:
        base = clone.merge_base(clone.commit_of("HEAD"), old_tip)
        if not base:
            return False
        vetting.refuse_what_no_flag_allows(old, old_tip)
        note = _note(index, new)
        commit = _commit_on(old_tip, clone, note, old.reach)
        old.push(commit, listing.default_branch)
    copy = WorkingCopy(clone)
    with applying.write_lock(index.project):
        if base == old_tip:
            head = copy.commit_all()
            copy.merge(head, clone.merge_base(head, commit), commit)
        else:  # the old remote has history that the new one was not meant to get
            copy.take(clone.changes(old_tip, commit))
        _retire(index, note.id)
    return True


def explains_the_gap(clone: Clone, had: str, new_tip: str) -> bool:
    """Whether a move is why the new remote lacks the commit `had`, and so nobody has cleaned its history."""
    team_moved_there = _is_in(clone, _open_note(clone, had), new_tip)
    team_moved_from_there = _is_in(clone, _open_note(clone, new_tip), had)
    return team_moved_there or team_moved_from_there


def _open_note(clone: Clone, tip: str) -> str:
    """The commit that left a note of a move, if that note is not retired as of `tip`."""
    last = clone.git("log", "-1", "--no-show-signature", "--format=%H%n%B", tip, "--", _JOURNAL)
    commit, _, message = last.partition("\n")
    if commit_messages.kind_of(message) is CommitKind.MOVE:
        return commit
    return ""


def _is_in(clone: Clone, commit: str, tip: str) -> bool:
    return bool(commit) and clone.merge_base(commit, tip) == commit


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
    details = journal_records.signature(index.project) | {"by": username(index.project), "always": True}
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


def _retire(index: Index, note_id: str) -> None:
    """Teammates will bring the note along. With its retirement on the new remote, it goes quiet as each one joins."""
    index.refresh()
    retirement = journal_records.amending(index, target.current_note(index, note_id), "forget", {})
    applying.apply(index, Plan(additions=[retirement._replace(journal_name=_JOURNAL_NAME)]))
