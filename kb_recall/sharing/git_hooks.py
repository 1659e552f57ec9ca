"""What plain git runs in a KB's clone, so that a push or a pull keeps the promises that `recall sync` does."""

from __future__ import annotations

import os
import sys

from kb_recall.changes import applying, feature_list
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.safe_text import inert
from kb_recall.sharing import gathering, late_notes, losses, namesakes, outgoing, published, removals
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.working_copy import WorkingCopy
from kb_recall.store import route
from kb_recall.store.checkout import HEADS
from kb_recall.store.code_repository import address_of
from kb_recall.store.home import Home
from kb_recall.store.project import Project
from kb_recall.store.registry import all_projects


def answer(event: str, git_dir: str, remote_name: str = "") -> int:
    """A non-zero exit stops a push."""
    try:
        index = _index_of(os.path.dirname(os.path.abspath(git_dir)))
        clone = Clone(index.project)
        purged = index.amendments.purged_ids()
        if event == "pre-push":
            for update in sys.stdin.buffer.read().decode(errors="replace").splitlines():
                _, ours, ref, theirs = update.split()
                _check_ref(clone, remote_name, ref)
                if not _is_null(ours):  # or a branch is being deleted
                    _check_history(clone, remote_name, ref, ours, theirs)
                    _check_content(clone, remote_name, ours, theirs, purged)
        else:
            _keep_features_apart(index, clone)
            _settle_late_notes(index, clone)
            _announce_removals(clone, purged)
    except RefusedError as refusal:
        _say(str(refusal))
        return 1
    return 0


def _index_of(folder: str) -> Index:
    """The folder tells which store this is; the shell that runs git may have no RECALL_HOME."""
    home = Home(os.path.dirname(folder))
    name = os.path.basename(folder)
    registered = (project for project in all_projects(home) if project.name == name and os.path.isdir(project.path))
    index = Index(next(registered, None) or Project(home, name, folder))
    index.refresh()
    return index


def _is_null(commit: str) -> bool:
    return not commit.strip("0")


def _check_ref(clone: Clone, remote_name: str, ref: str) -> None:
    """From here, `git push --mirror` would delete every branch of the code."""
    on_code = route.of(clone.project)
    url = clone.setting(f"remote.{remote_name}.url") or remote_name
    if on_code and address_of(url) == address_of(on_code.url) and ref != HEADS + on_code.branch:
        raise RefusedError(
            f"Nothing was sent: that is the code's repository, where the KB has only the branch {on_code.branch}, "
            f"and this push would change {ref}. A plain `git push` sends the KB."
        )


def _check_history(clone: Clone, remote_name: str, ref: str, ours: str, theirs: str) -> None:
    if not ref.startswith(HEADS):
        return
    prefix = f"refs/remotes/{remote_name}/"
    tracking_ref = prefix + ref.removeprefix(HEADS)
    if _is_null(theirs):
        if clone.commit_of(tracking_ref):
            raise RefusedError("Nothing was sent: the remote no longer has this branch. Run `recall sync`.")
        return
    if not clone.commit_of(theirs):
        raise RefusedError("Nothing was sent: the remote has commits that you have not seen. Pull or sync first.")
    other_refs = set(clone.git("for-each-ref", "--format=%(refname)", prefix).split()) - {tracking_ref, prefix + "HEAD"}
    once_had = [*published.former_tips(clone, tracking_ref), published.LAST_TIP]
    if published.dropped_commit(clone, ours, once_had, still_has=[theirs, *other_refs]):
        raise RefusedError(
            "Nothing was sent: this push would bring back history that was taken off the remote. "
            "`recall sync` says what you can do."
        )


def _check_content(clone: Clone, remote_name: str, ours: str, theirs: str, purged: set[str]) -> None:
    theirs = clone.commit_of(theirs)
    already_there = [f"--remotes={remote_name}", theirs] if theirs else [f"--remotes={remote_name}"]
    unsent = outgoing.read_commits(clone, ours, "--not", *already_there)
    if any(commit.holds_text_of(purged) for commit in unsent):
        raise RefusedError(
            "Nothing was sent: a commit holds the text of a purged note. `recall sync` sends the rest without it."
        )
    outgoing.check_commits(clone.project, unsent)
    if clone.git("cat-file", "-t", ours) == "tag":
        outgoing.check_message(clone.project, clone.git("cat-file", "tag", ours), "a tag's message. Make the tag anew.")
    is_fast_forward = bool(theirs) and clone.merge_base(ours, theirs) == theirs
    if is_fast_forward:  # anything else is a forced push, which nobody types by accident
        missing = removals.unagreed(clone.project, removals.contents_between(clone, theirs, ours), purged)
        if missing:
            raise RefusedError(
                f"Nothing was sent: this push would remove {losses.described(missing)} for everyone. "
                "`recall sync` in a terminal shows it and asks. Without a yes it restores what is missing."
            )


def _keep_features_apart(index: Index, clone: Clone) -> None:
    with applying.write_lock(index.project):
        renamings = namesakes.after_pull(WorkingCopy(clone))
    if renamings:
        index.refresh(own_write=True)
        feature_list.rewrite(index)
    for renaming in renamings:
        _say(str(renaming))


def _settle_late_notes(index: Index, clone: Clone) -> None:
    with applying.write_lock(index.project):
        has_gathered = gathering.gather(index)
        found = late_notes.after_merge(index, clone, before=clone.commit_of("ORIG_HEAD"))
        if has_gathered or any(notes.new_slug for notes in found):
            WorkingCopy(clone).commit_all()
    for notes in found:
        _say(str(notes))


def _announce_removals(clone: Clone, purged: set[str]) -> None:
    before = clone.commit_of("ORIG_HEAD")
    removed = removals.lost_between(clone, before, "HEAD", purged)
    if removed:
        _say(removals.announcement(removed, before))


def _say(text: str) -> None:
    sys.stderr.buffer.write(f"recall: {inert(text)}\n".encode(errors="replace"))
