"""For the status line: notes in transit. Teammates' may not be merged yet, and the person's own may be unsent."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

from kb_recall.errors import RefusedError
from kb_recall.hook.upkeep import GIT_SECONDS, Chore
from kb_recall.index.database import Index
from kb_recall.quantities import as_timestamp, counted
from kb_recall.store import arrivals, files
from kb_recall.store.checkout import Checkout, file_stamp
from kb_recall.store.home import read_small
from kb_recall.store.project import PRIVATE_KBS

NOTE_LABEL = r"\[id:[0-9a-f]+\]"
PUSHED = "update by push"  # in the reflog of a remote's branch


def remark(index: Index) -> str:
    """To go at the end of the line. Empty if there are none."""
    if arrivals.new_stamp(index.project):  # the hook has waited as long as it can
        return "; teammates' notes are on their way, and come with a later prompt" + _of_unsent_notes(index)
    return _of_unsent_notes(index)


def _of_unsent_notes(index: Index) -> str:
    project = index.project
    if not (project.checkout and project.is_shared and index.complete and index.on_disk):
        return ""
    with suppress(OSError, RefusedError, ValueError):
        times = _times_of_unsent_notes(index)
        pushed_at = _last_push(project.checkout, since=min(times)) if times else 0
        if left_behind := [time for time in times if time <= pushed_at]:
            notes = counted(len(left_behind), "note")
            return f"; {notes} of yours unsent, though you pushed the code (run `recall sync`)"
    return ""


def _times_of_unsent_notes(index: Index) -> list[float]:
    """Git is asked only when a note has come, or the KB's remote has moved."""
    project = index.project
    remote_stamps = [file_stamp(path) for path in _logs_of_remotes(project.git_dir)]
    remote_stamps.append(file_stamp(os.path.join(project.git_dir, "reftable", "tables.list")))
    chore = Chore(project, "unsent-checked", repr([index.epoch(), index.entries.last_row(), remote_stamps]))
    if chore.is_due():
        files.write_bytes(project.cache("unsent"), json.dumps(_ask_git_for_unsent(index)).encode(), durable=False)
        chore.record_as_done()
    return list(json.loads(read_small(project.cache("unsent"))))


def _ask_git_for_unsent(index: Index) -> list[float]:
    from kb_recall import git  # slow to import, and rarely needed
    from kb_recall.store import author, journal

    project = index.project
    own_journal = journal.file_name(author.username(project))
    times_by_id = index.notes.times_in_journals(own_journal, except_in=PRIVATE_KBS)
    if not times_by_id:
        return []
    search = ["grep", "--only-matching", "-h", "-E", NOTE_LABEL, "@{upstream}", "--", "*/memories-*.md"]
    try:
        sent = git.run(project.folder, "--git-dir", project.git_dir, *search, timeout=GIT_SECONDS)
    except git.GitFailedError as error:
        if error.said:  # there is no upstream. If that only has no notes, git says nothing.
            return []
        sent = ""
    sent_labels = set(sent.split())
    unsent = [time for note_id, time in times_by_id.items() if f"[id:{note_id}]" not in sent_labels]
    return [as_timestamp(time) or 0 for time in unsent]


def _last_push(checkout: Checkout, since: float) -> float:
    """When a branch of the code was last pushed; 0 if none has been since that time."""
    if checkout.has_reftable:
        return _last_push_in_reftable(checkout)
    recent = [path for path in _logs_of_remotes(checkout.common_dir) if os.path.getmtime(path) >= since]
    return max(map(_last_push_in_log, recent), default=0)


def _last_push_in_log(path: str) -> float:
    moves = read_small(path).split("\n")
    if moves[-1].endswith(PUSHED):
        return os.path.getmtime(path)  # a line has only whole seconds
    for move in reversed(moves):
        signature, _, message = move.partition("\t")
        if message == PUSHED:
            return float(signature.split()[-2])
    return 0


def _last_push_in_reftable(checkout: Checkout) -> float:
    from kb_recall import git

    walk = ["log", "--walk-reflogs", "--remotes", f"--grep-reflog={PUSHED}", "-1", "--date=unix", "--format=%gd"]
    newest = git.ask(checkout.root, *walk, "--no-show-signature", timeout=GIT_SECONDS)  # as `origin/main@{1700000000}`
    if not newest:
        return 0
    end_of_that_second = int(newest.rpartition("{")[2].removesuffix("}")) + 1
    return min(end_of_that_second, os.path.getmtime(os.path.join(checkout.common_dir, "reftable", "tables.list")))


def _logs_of_remotes(git_dir: str) -> Iterator[str]:
    for folder, _, names in os.walk(os.path.join(git_dir, "logs", "refs", "remotes")):
        for name in names:
            yield os.path.join(folder, name)
