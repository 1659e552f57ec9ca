"""What a conversation's start sets going, and news that is told once."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from kb_recall.delivery import conversation
from kb_recall.index import which_kb
from kb_recall.index.connection import UNWRITABLE
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.safe_text import clipped, inert, wrapped
from kb_recall.store import marks
from kb_recall.store.checkout import file_stamp
from kb_recall.store.home import read_small
from kb_recall.store.project import PRIVATE_KBS, Project

GIT_SECONDS = 0.3
INDEX_JOB_SECONDS = 5
WATCHED_FILES = 200
MOST_GUARDS_NAMED = 3


def after_start(index: Index) -> None:
    """Runs once the reply is printed. The deadline may cut it short, so what matters most comes first."""
    project = index.project
    try:
        if project.setting("auto_sync"):
            _start_job(project, "sync")
        if project.home.setting("auto_check"):
            code = _state_of_code(index)
            if code and _is_due(project, "checked", code):
                _record(project, "checked", code)  # fails where it would otherwise be started every time
                _start_job(project, "check")
        branch = project.branch()
        if branch and not which_kb.listing(index, branch) and which_kb.renamed_from(index, branch):
            from kb_recall.changes import features

            features.record_rename(index, wait=0.05)
        today = time.strftime("%F")
        if _is_due(project, "swept", today):
            are_more_left = conversation.forget_old(project.home)
            if not are_more_left:
                _record(project, "swept", today)
    except (OSError, *UNWRITABLE):
        pass


def finish_index(index: Index) -> None:
    """Leave what a hook had no time to index to a background job. A mark keeps a burst of hooks to one job."""
    if index.complete or not index.on_disk:
        return
    mark = index.project.cache("building")
    with suppress(OSError):
        if os.path.exists(mark) and 0 <= time.time() - os.path.getmtime(mark) < INDEX_JOB_SECONDS:
            return
        open(mark, "wb").close()
        _start_job(index.project, "index")


def _start_job(project: Project, job: str) -> None:
    from kb_recall.store import background

    background.start(project, job)


def _state_of_code(index: Index) -> str:
    """Text that changes with HEAD, or with uncommitted work on anchored files. Empty if nothing is anchored."""
    project = index.project
    anchors = index.triggers.file_anchors(WATCHED_FILES)
    stamps = [file_stamp(os.path.join(project.root, anchor.partition(":")[0])) for anchor in anchors]
    return conversation.checksum(f"{stamps} {project.checkout and project.checkout.stamp()}") if anchors else ""


def _is_due(project: Project, chore: str, state: str) -> bool:
    return read_small(project.cache(chore)) != state


def _record(project: Project, chore: str, state: str) -> None:
    with open(project.cache(chore), "w") as file:
        file.write(state)


class News:
    """For the user: what background jobs left, features that were merged, and guards that are new here."""

    def __init__(self, index: Index, *, at_start: bool) -> None:
        self._project = index.project
        if at_start:
            try:
                _look_for_merged(index)
            except OSError:
                pass
        self._left = sorted(marks.read(self._project, "news"))
        self._guards = _new_guards(index)
        lines = list(self._left)
        for guard in self._guards[:MOST_GUARDS_NAMED]:
            lines.append(f"recall: new guard from {guard.author}: [id:{guard.id}] {clipped(guard.title, 100)}")
        if len(self._guards) > MOST_GUARDS_NAMED:
            lines.append(f"recall: and {len(self._guards) - MOST_GUARDS_NAMED} more new guards.")
        self.lines = [inert(line) for line in lines]

    def record_as_told(self) -> None:
        try:
            if self._guards:
                marks.append(self._project.state("guards"), "".join(f"{guard.id}\n" for guard in self._guards))
            for line in self._left:
                marks.remove(self._project, "news", line)
        except OSError:
            pass


def _look_for_merged(index: Index) -> None:
    """Git is asked only when a trunk branch has moved. What it finds waits with the news until it has been told."""
    project, checkout = index.project, index.project.checkout
    if not (checkout and project.home.setting("offers") and index.complete and index.on_disk):
        return
    trunks = [*project.home.setting("trunk_branches"), checkout.remote_default()]
    refs = [f"refs/{place}/{trunk}" for place in ("heads", "remotes/origin") for trunk in trunks if trunk]
    state = "/".join(file_stamp(os.path.join(checkout.common_dir, name)) for name in (*refs, "reftable/tables.list"))
    if not (_has_active_branches(index) and _is_due(project, "trunks", state)):
        return
    from kb_recall.sharing import branches

    is_complete = branches.announce_merged(index, seconds=GIT_SECONDS)
    if not is_complete:
        _start_job(project, "merged")
    _record(project, "trunks", state)


def _has_active_branches(index: Index) -> bool:
    return index.features.is_any_under_way()


def _new_guards(index: Index) -> list[Note]:
    guards = index.notes.guard_rows()
    if not (guards and index.project.home.setting("guards")):
        return []
    known = marks.read(index.project, "guards")
    new = index.notes.at(row for row, guard in guards.items() if guard not in known)
    return [guard for guard in new if guard.slug not in PRIVATE_KBS]


def record_offer(project: Project) -> None:
    try:
        marks.add(project, "offered", project.branch())
    except OSError:
        pass


def offer_kb(index: Index) -> str:
    """For a feature branch with no KB, once ever."""
    branch = index.project.branch()
    if branch in marks.read(index.project, "offered"):
        return ""
    parent = ""
    if _has_active_branches(index):
        from kb_recall.sharing import branches

        parent = branches.parent_feature(index, branch, seconds=GIT_SECONDS)
    link = f"link it to {parent}, whose branch it was cut from" if parent else "link it to an existing one"
    offer = (
        f"Offer the user, once, to create one (/recall:init) or {link} (/recall:link-feature). A save also creates one."
    )
    return wrapped(inert(f"The branch {clipped(branch, 100)} has no KB. {offer}"))
