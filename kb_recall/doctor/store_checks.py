"""Whether the store can be read and written, and what in it needs a person."""

from __future__ import annotations

import errno
import os
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial

import apsw

from kb_recall import git
from kb_recall.doctor.finding import OK, PROBLEM, WARNING, Finding
from kb_recall.errors import RefusedError
from kb_recall.index.connection import DAMAGED
from kb_recall.index.database import Index
from kb_recall.index.records import Feature
from kb_recall.sharing import other_copies
from kb_recall.store import files, repository
from kb_recall.store.checkout import Checkout
from kb_recall.store.home import Home, read_small
from kb_recall.store.project import Project
from kb_recall.store.registry import all_projects, doubt_about
from kb_recall.store.settings import PROJECT_SETTINGS, SETTINGS

KNOWN_KEYS = {*SETTINGS, *(key for key, _, _ in PROJECT_SETTINGS.values()), "projects", "stores"}
OLD_KEYS = {"issue_tracker_autofetch"}  # kb-recall 0.3.0's
LEAST_FREE_BYTES = 10_000_000
WAIT_SECONDS = 3
FAULT_SECONDS = 3 * 86400
MOST_FAULTS = 5
CLOCK_SLACK_SECONDS = 600
UNFINISHED = {"MERGE_HEAD": "merge", "rebase-merge": "rebase", "rebase-apply": "rebase"}


def config(home: Home) -> Iterator[Finding]:
    if unknown := sorted(home.config.keys() - KNOWN_KEYS - OLD_KEYS):
        names = ", ".join(unknown)
        yield Finding(
            WARNING, f"{home.config_path} has unknown settings: {names}. `recall config` lists the real ones."
        )
    projects = all_projects(home)
    readers = [partial(home.setting, name) for name in SETTINGS]
    for project in projects:
        readers += [partial(project.setting, name) for name in PROJECT_SETTINGS]
    for read in readers:
        try:
            read()
        except RefusedError as refusal:
            yield Finding(PROBLEM, str(refusal))
    for project in projects:
        if not os.path.isdir(project.path):
            yield Finding(WARNING, f"{project.path} is gone. If it has moved, run `recall setup` in its new place.")
        elif doubt := doubt_about(project):
            yield Finding(WARNING, doubt)


def disk(home: Home) -> Iterator[Finding]:
    if not os.path.exists(home.path):
        yield Finding(PROBLEM, f"There is no store at {home.path}. Run `recall setup` in a project.")
    elif shutil.disk_usage(home.path).free < LEAST_FREE_BYTES:
        yield _disk_full(home.path)
    else:
        yield from _writable(home.path, home.state(), home.cache(), home.cache("conversations"))


def _disk_full(folder: str) -> Finding:
    return Finding(PROBLEM, f"The disk that holds {folder} is full. Free some space.")


def _writable(*folders: str) -> Iterator[Finding]:
    for folder in filter(os.path.lexists, folders):
        try:
            with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
                probe.write(b"probe")
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                yield _disk_full(folder)
            else:
                yield Finding(PROBLEM, f"{folder} cannot be written: {error.strerror}. Make it a writable folder.")


def lock(home: Home) -> Iterator[Finding]:
    if os.path.exists(home.lock_path):
        with files.locked(home.lock_path, WAIT_SECONDS):
            yield from ()


def git_program(folder: str) -> Iterator[Finding]:
    try:
        git.require_recent_version(WAIT_SECONDS)
        if Checkout.around(folder):
            git.run(folder, "rev-parse", "--git-dir", timeout=WAIT_SECONDS)
    except git.GitError as error:
        yield Finding(PROBLEM, f"{error} See that `git status` works in {folder}.")


def faults(home: Home) -> Iterator[Finding]:
    """Only warnings: a fault that is still there fails another check."""
    since = _utc(time.time() - FAULT_SECONDS)
    lines = [line.partition(" ") for line in read_small(home.state("faults.log")).split("\n") if line >= since]
    latest = {fault: moment for moment, _, fault in lines}
    counts = Counter(fault for _, _, fault in lines)
    for fault in sorted(latest, key=latest.__getitem__)[-MOST_FAULTS:]:
        times = f" ({counts[fault]} times)" if counts[fault] > 1 else ""
        yield Finding(WARNING, f"At {latest[fault]}{times}, {fault}")


def project_store(project: Project) -> Iterator[Finding]:
    yield from _writable(project.folder, project.cache())
    if repository.needs_upgrade(project):
        yield Finding(WARNING, f"{project.folder} is in kb-recall 0.3.0's format. Run `recall setup` to upgrade it.")
    for sign, action in UNFINISHED.items():
        if os.path.exists(os.path.join(project.folder, ".git", sign)):
            undo = f"Finish it, or run `git {action} --abort` there."
            yield Finding(PROBLEM, f"A {action} was interrupted in {project.folder}. {undo}")
    for other in other_copies.ahead(project):
        yield Finding(WARNING, other_copies.advice(other))
    was_corrupt = _is_corrupt(project.cache("index.db"))
    index = Index(project)
    if was_corrupt:
        index.rebuild()
        yield Finding(WARNING, f"The cache {index.path} was corrupt, and has been rebuilt.")
    index.refresh()
    yield from _contents(index)


def _is_corrupt(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    try:
        with closing(apsw.Connection(path)) as database:
            return bool(database.pragma("quick_check") != "ok")
    except apsw.Error as error:
        return isinstance(error, DAMAGED)


def _contents(index: Index) -> Iterator[Finding]:
    project = index.project
    features = index.features.all()
    for problem in index.problems():
        yield Finding(PROBLEM, problem)
    for feature in features:
        if feature.conflicts:
            mend = "Keep one version of each, or run /recall:tidy."
            yield Finding(PROBLEM, f"{project.readme_path(feature.slug)} has marked conflicts from a merge. {mend}")
    yield from _branches_listed_twice([feature for feature in features if feature.is_active])
    newest = index.entries.newest_time()
    if newest > _utc(time.time() + CLOCK_SLACK_SECONDS):
        mend = "Correct this machine's clock or its author's, since changes to notes apply in order of time."
        yield Finding(WARNING, f"The clock is behind the newest note, from {newest}. {mend}")
    notes = index.counts.current_notes()
    yield Finding(OK, f"{project.folder} is readable. KBs: {len(features)}. Current notes: {notes}.")


def _branches_listed_twice(features: list[Feature]) -> Iterator[Finding]:
    slugs_by_branch: dict[str, list[str]] = {}
    for feature in features:
        for branch in set(feature.branches):
            slugs_by_branch.setdefault(branch, []).append(feature.slug)
    for branch, slugs in slugs_by_branch.items():
        if len(slugs) > 1:
            mend = "Take it out of `branches` in all but one README."
            yield Finding(PROBLEM, f"The branch {branch} is listed by {' and '.join(slugs)}. {mend}")


def _utc(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
