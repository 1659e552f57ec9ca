"""`recall job`: the work that `store.background` starts. Each job loads only its own part of the program."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import closing

from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.store import arrivals, check_requests, files, usage
from kb_recall.store.home import Home
from kb_recall.store.registry import require_project


def run(name: str) -> None:
    """Do some background work."""
    with closing(Index(require_project(Home.from_environment(), os.getcwd()))) as index:
        _run_in_turn(index, name)


def _run_in_turn(index: Index, name: str) -> None:
    """Jobs of one name take turns, and only one waits: it will see all that the others were started for."""
    project = index.project
    if name == "send":
        _send(index)
        return
    try:
        with files.queued(project.state(f"job-{name}")) as has_turn:
            if has_turn:
                _JOBS[name](index)
    except (RefusedError, OSError) as error:
        usage.log_fault(project.home, f"the background {name} of {project.name} failed: {error}")


def _check(index: Index) -> None:
    from kb_recall.anchors import staleness

    index.refresh()
    for project in check_requests.take_all(index.project):
        index.project = project
        with staleness.checker_for(index) as checker:
            staleness.check(index, checker)


def _embed(index: Index) -> None:
    from kb_recall.search import embedding

    if model := embedding.configured_model(index.project.home):
        from kb_recall.search.vectors import Vectors

        vectors = Vectors(index, model)
        vectors.embed(vectors.missing())


def _history(index: Index) -> None:
    from kb_recall.history import refreshing

    with refreshing.opened(index.project) as history:
        refreshing.refresh(history)


def _fetched(index: Index) -> None:
    """A failure is told to the person, and is not tried again at every prompt."""
    stamp = arrivals.new_stamp(index.project)
    if not stamp:
        return
    from kb_recall import git
    from kb_recall.sharing import taking_in

    try:
        taking_in.take_in(index, git.Reach.NETWORK)  # which only a partial clone needs
    finally:
        arrivals.record(index.project, stamp)


def _merged(index: Index) -> None:
    from kb_recall.sharing import branches

    branches.announce_merged(index)


def _sync(index: Index) -> None:
    from kb_recall.sharing import syncing

    syncing.sync_in_background(index)


def _send(index: Index) -> None:
    """A write is waiting for this sync, so it never leaves the work to another job, and its failure is printed."""
    from kb_recall.sharing import moves, syncing, waiting
    from kb_recall.sharing.failures import BeatenError

    deadline = time.monotonic() + waiting.WAIT_SECONDS
    while True:
        try:
            report = syncing.sync_in_background(index)
            break
        except BeatenError:  # a matrix of jobs may all push at once
            if time.monotonic() > deadline:
                raise
    if report.move:  # an unattended run will not be there to follow it later
        raise RefusedError(f"{moves.LEFT_BEHIND} {report.move.advice}")


_JOBS: dict[str, Callable[[Index], object]] = {
    "index": Index.refresh,
    "check": _check,
    "embed": _embed,
    "history": _history,
    "fetched": _fetched,
    "merged": _merged,
    "sync": _sync,
}
