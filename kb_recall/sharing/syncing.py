"""`recall sync`: commit, pull and push. The store's lock is never held while the network is waited for."""

from __future__ import annotations

import os
import random
import time
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from kb_recall.context.presenter import counted
from kb_recall.context.safe_text import clipped
from kb_recall.curation import features, retiring, writing
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.sharing import outgoing, recovery, remote
from kb_recall.sharing.clone import Clone
from kb_recall.store import files, marks, repository, secrets
from kb_recall.store.checkout import Checkout
from kb_recall.store.project import PRIVATE_KBS, is_readme

ATTEMPTS = 8
FAILURES_BEFORE_TELLING = 2


class Synced(NamedTuple):
    notes: list[tuple[str, str, int]]  # what came in: author, KB, how many
    readmes: list[str]  # the KBs whose README changed
    files: list[str]  # all that changed
    authors: list[str]  # of the commits that came in
    pushed: bool
    recovered: bool
    conflicts: list[str]

    def lines(self) -> list[str]:
        lines = ["Mended an unfinished merge, keeping both sides."] * self.recovered
        lines += [f"From {author}: {counted(count, 'note')} in {kb}." for author, kb, count in self.notes[:20]]
        lines += [f"And {sum(count for *_, count in self.notes[20:]):,} more notes."] * (len(self.notes) > 20)
        by = f" by {', '.join(self.authors[:5])}" * bool(self.authors)
        if self.readmes:
            lines.append(clipped(f"README changes{by}: {', '.join(self.readmes)}.", 400))
        elif self.files and not self.notes:
            lines.append(clipped(f"Changes{by}: {', '.join(self.files)}.", 400))
        lines += [f"Both versions of a rewrite are marked in {kb}/README.md. Keep one." for kb in self.conflicts]
        return [*lines, "Sent your changes."] if self.pushed else lines or ["Up to date."]


def sync(
    index: Index, *, push: bool = True, allow_secret: bool = False, is_vetted: bool = False, unattended: bool = False
) -> Synced:
    """`is_vetted` says that the remote is already known to be this project's KB."""
    project = index.project
    if not repository.has_remote(project):
        raise RefusedError("This project's KB is not shared. Run `recall share URL` or `recall join URL` first.")
    with files.locked(project.state("sync.lock"), 60):
        while True:
            try:
                synced = _exchange(Clone(project), index, push, is_vetted, unattended)
            except outgoing.SecretError as alarm:
                if not allow_secret:
                    raise
                secrets.allow_digest(project.home, alarm.digest)
            else:
                with suppress(FileNotFoundError):
                    os.unlink(project.state("sync-failures"))
                return synced


def _exchange(clone: Clone, index: Index, push: bool, is_vetted: bool, unattended: bool) -> Synced:
    with writing.writing(index):
        recovered = recovery.recover(clone, index, unattended=unattended)
        if recovered:
            index.refresh()
        repository.prepare(index.project)
        features.record_rename(index)
    name, branch = _upstream(clone)
    tracking_ref = f"refs/remotes/{name}/{branch}"
    arrived, paths, authors, pushed = Counter[tuple[str, str]](), list[str](), list[str](), False
    for attempt in range(ATTEMPTS):
        remote.call(clone, "fetch", "-q", "--prune", "--no-tags", "--no-recurse-submodules", "--", name)
        theirs = clone.commit_of(tracking_ref)
        with writing.writing(index):
            if not theirs or clone.commit_of("HEAD"):
                _commit(clone, index)
            remote.check_not_rewritten(clone, tracking_ref, theirs)
            head = clone.commit_of("HEAD")
            if theirs and theirs != head and (base := clone.merge_base(theirs)) != theirs:
                if not is_vetted and not base:
                    remote.check_is_ours(clone, theirs, force=False)
                authors += clone.git("log", "--format=%an", theirs, *["^HEAD"] * bool(head)).splitlines()
                paths += _pull(clone, index, base, theirs, arrived)
            head = clone.commit_of("HEAD")
        if head == theirs or not push:
            break
        outgoing.check_commits(index.project, theirs, head)
        try:
            remote.call(clone, "push", "-q", "--", name, f"{head}:refs/heads/{branch}", seconds=remote.PUSH_SECONDS)
        except remote.BeatenError:
            if attempt == ATTEMPTS - 1:
                raise
            time.sleep(random.uniform(0, 0.1 * attempt))
        else:
            pushed = True
            break
    index.refresh()  # or the next hook would pay for the new commits
    readmes = sorted({os.path.dirname(path) for path in paths if is_readme(os.path.basename(path))} - {""})
    conflicts = [feature.slug for feature in index.features("conflicts")]
    notes = [(author, kb, count) for (author, kb), count in sorted(arrived.items())]
    return Synced(notes, readmes, sorted(set(paths)), sorted(set(authors)), pushed, recovered, conflicts)


def _commit(clone: Clone, index: Index) -> None:
    """A purged note's text may have come back by a pull, an undo or a hand edit."""
    retiring.remove_purged_copies(index)
    clone.commit_changes()


def _pull(clone: Clone, index: Index, base: str, theirs: str, arrived: Counter[tuple[str, str]]) -> list[str]:
    last_row = index.last_row()
    paths = clone.merge(base, theirs)
    recovery.resolve_markers(index)  # it refreshes the index, which converts old-style features
    new = index.query("SELECT author, kb FROM entries WHERE row > ? AND section = ''", last_row)
    arrived.update(each for each in new if each[1] not in PRIVATE_KBS)
    _commit(clone, index)
    return paths


def _upstream(clone: Clone) -> tuple[str, str]:
    """The remote's name and its branch. A remote added by hand may not be tracked yet."""
    checkout = Checkout.at(clone.folder)
    local = checkout.branch() if checkout else ""
    config = dict(line.partition("=")[::2] for line in clone.git("config", "--local", "--list").splitlines())
    name, branch = (config.get(f"branch.{local}.{key}", "") for key in ("remote", "merge"))
    if name and branch:
        return name, branch.removeprefix("refs/heads/")
    names = clone.git("remote").split()
    name = "origin" if "origin" in names else names[0]
    branch, _ = remote.default_branch(clone, config[f"remote.{name}.url"])
    track(clone, name, branch)
    return name, branch


def track(clone: Clone, name: str, branch: str) -> None:
    """Give the local branch the remote's name, so that a bare `git pull` and `git push` work."""
    if clone.git("symbolic-ref", "--short", "HEAD") != branch:
        clone.git("branch", "-M", "--", branch)
    clone.git("config", f"branch.{branch}.remote", name)
    clone.git("config", f"branch.{branch}.merge", f"refs/heads/{branch}")
    if not clone.ask("config", "pull.rebase"):  # without a choice, git refuses to pull once both sides have commits
        clone.git("config", "pull.rebase", "false")


def sync_unattended(index: Index) -> None:
    """A failure is told only once it has repeated, and then not again until a sync has worked."""
    try:
        sync(index, unattended=True)
    except (RefusedError, OSError) as error:
        if marks.append(index.project.state("sync-failures"), ".") == FAILURES_BEFORE_TELLING:
            said = clipped(" ".join(str(error).split()), 300)
            marks.add(index.project, "news", f"recall: automatic sync keeps failing. {said}")
        raise
