"""A deletion is never implied. It leaves the machine once a person has agreed to it, and is otherwise undone."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress

from kb_recall.errors import RefusedError
from kb_recall.quantities import counted
from kb_recall.sharing import losses
from kb_recall.sharing.clone import EXECUTABLE, LINK, Clone, Contents
from kb_recall.sharing.losses import Loss
from kb_recall.sharing.working_copy import WorkingCopy
from kb_recall.store import journal, marks
from kb_recall.store.author import username
from kb_recall.store.project import Project
from kb_recall.store.repository import STARTED_AFRESH

AGREED = "agreed-removals"


class UnagreedRemovalError(RefusedError):
    """Raised so that the person is asked with no lock held."""

    def __init__(self, found: list[Loss]) -> None:
        super().__init__(f"This would remove {losses.described(found)} for everyone.")
        self.losses = found


def in_working_copy(clone: Clone, base: str, head: str, changed: list[str], purged: Container[str]) -> list[Loss]:
    """What needs a yes, of all that the last shared commit `base` has and the files here lack."""
    if not base:
        return []
    if head != base:
        changed = [*changed, *clone.paths_changed(base, head)]
    shared = clone.files_at(base, changed)
    contents = {path: (shared.get(path), clone.read(path)) for path in changed if clone.may_write(path)}
    return unagreed(clone.project, contents, purged)


def unagreed(project: Project, changed: Mapping[str, Contents], purged: Container[str]) -> list[Loss]:
    found = losses.find(changed, purged, marks.read(project, STARTED_AFRESH))
    if not found:
        return []
    agreed = marks.read(project, AGREED)
    found = [loss for loss in found if not loss.keys <= agreed]
    # Taking a note out of one's own journal is an edit. Beside other losses, it is more likely part of one accident.
    own_journal = journal.file_name(username(project))
    if all(posixpath.basename(loss.path) == own_journal and not loss.is_whole_file for loss in found):
        return []
    return found


def lost_between(clone: Clone, before: str, after: str, purged: Container[str]) -> list[Loss]:
    """What one commit has and a later one lacks."""
    return losses.find(contents_between(clone, before, after), purged)


def contents_between(clone: Clone, earlier: str, later: str) -> dict[str, Contents]:
    changes = clone.changes(earlier, later)
    return {path: (before.data, after.data) for path, (before, after) in changes.items() if before.mode != LINK}


def agree(project: Project, found: Iterable[Loss]) -> None:
    """The yes lasts until the removal has been sent."""
    marks.append(project.state(AGREED), "".join(f"{key}\n" for loss in found for key in loss.keys))


def forget_marks(project: Project) -> None:
    """Once the remote has all that is here."""
    for kind in (AGREED, STARTED_AFRESH):
        with suppress(FileNotFoundError):
            os.unlink(project.state(kind))


def restore(copy: WorkingCopy, found: list[Loss], commit: str) -> None:
    """Merge what was lost since `commit` back into the files, keeping whatever has been written since."""
    copy.apply({loss.path: (loss.without_what_was_lost(), loss.before) for loss in found})
    modes = copy.clone.git("ls-tree", "-r", "-z", commit).split("\0")[:-1]
    executables = {line.partition("\t")[2] for line in modes if line.startswith(EXECUTABLE)}
    for loss in found:
        marks.remove(copy.clone.project, STARTED_AFRESH, loss.path)
        if loss.path in executables:
            copy.set_executable(loss.path, is_executable=True)


def bring_back(copy: WorkingCopy, revision: str, purged: Container[str]) -> list[Loss]:
    """Undo whatever has been removed since an earlier commit."""
    clone = copy.clone
    commit = "" if revision.startswith("-") else clone.commit_of(revision)
    if not commit:
        raise RefusedError(f"The KB's repository has no commit {revision}. `git log` in {clone.folder} lists them.")
    changed = clone.paths_changed(commit, "HEAD")
    changed += copy.status().changed
    earlier = clone.files_at(commit, changed)
    found = losses.find({path: (earlier.get(path), clone.read(path)) for path in changed}, purged)
    restore(copy, found, commit)
    return found


def _notes_revived(found: list[Loss]) -> int:
    """0 unless all that went is the record of notes being forgotten, which is what undoing a forget removes."""
    records = [record for loss in found for record in loss.records]
    forgettings = [each for each in records if isinstance(each, journal.Amendment) and each.kind == "forget"]
    if len(forgettings) < len(records) or any(loss.is_whole_file for loss in found):
        return 0
    return len({each.target for each in forgettings})


def announcement(found: list[Loss], commit_before: str, authors: Iterable[str] = ()) -> str:
    """For whoever receives a removal."""
    by = f" by {names}" if (names := ", ".join(authors)) else ""
    if revived := _notes_revived(found):
        return f"Brought back{by}: {counted(revived, 'note')} that had been forgotten."
    return (
        f"Removed{by}: {losses.described(found)}. "
        f"To get them back for everyone, run `recall sync --restore {commit_before[:12]}`."
    )
