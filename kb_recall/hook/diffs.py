"""The notes for the files in a diff that an agent asks for. The network is never used."""

from __future__ import annotations

import os
import posixpath
from contextlib import suppress

from kb_recall import git, shell
from kb_recall.delivery.selection import Selection
from kb_recall.errors import RefusedError
from kb_recall.hosts.event import Event, EventKind
from kb_recall.hosts.protocol import Host
from kb_recall.index.database import Index
from kb_recall.index.records import MatchKind
from kb_recall.review.base import BaseFinder
from kb_recall.search.file_sets import FileSet
from kb_recall.shell import diff_commands, diff_output
from kb_recall.shell.diff_commands import DiffCommand
from kb_recall.store.checkout import Checkout
from kb_recall.store.home import read_small
from kb_recall.store.project import Project

MOST_PATHS = 5000
MOST_MATCHED_PATHS = 50
GIT_SECONDS = 0.3  # of a hook's one second
_ONLY_NAMES = ("--name-only", "-z", "--no-renames", "--no-relative", "--no-ext-diff", "--no-textconv")
_NO_COMMIT_TEXT = ("--format=", "--no-show-signature")


def add_notes(selection: Selection, host: Host, event: Event) -> None:
    """Git is asked as well as the output read, since that may be cut short, filtered or sent to a file."""
    project = selection.index.project
    seeming = diff_commands.seemingly_in(event.call.command)
    paths = _printed(project, event, seeming)
    was_asked_before = event.kind is not EventKind.BEFORE_TOOL and EventKind.BEFORE_TOOL not in host.silent_events
    if not (paths and was_asked_before) and not all(command.is_of_uncommitted_work for command in seeming):
        paths += _compared(project, event)
    if paths:
        selection.for_files(_worth_matching(selection.index, paths[:MOST_PATHS]), project.root)


def _printed(project: Project, event: Event, commands: list[DiffCommand]) -> list[str]:
    lists_files = any(command.lists_files for command in commands)
    paths = diff_output.paths_in(event.call.output, lists_files=lists_files)
    if not paths or any(_is_of_another_repository(project, command) for command in commands):
        return []
    # A line that ends elsewhere than it starts, as with `cd` or `git -C`, has its diff from there.
    return _from_root(project, shell.folders_entered(event.call.command, event.call_folder)[-1], paths)


def _compared(project: Project, event: Event) -> list[str]:
    for command in shell.read(event.call.command, event.call_folder).commands:
        diff = diff_commands.read(command.words)
        if not diff or diff.is_of_uncommitted_work or _is_of_another_repository(project, diff):
            continue
        if project.relative("file", command.cwd):
            with suppress(RefusedError):  # the agent's own command will say what is wrong
                return _from_root(project, command.cwd, _ask_git(project, diff, command.cwd))
            break  # there is time to ask once
    return []


def _ask_git(project: Project, diff: DiffCommand, folder: str) -> list[str]:
    """The call may yet be refused, so git is given none of its options, which could write a file or run a program."""
    if any(revision.startswith("-") for revision in diff.revisions):
        return []
    if diff.verb == "show" and (shown_files := _files_shown_whole(diff)):
        return shown_files
    if diff.verb in ("show", "log"):
        question = [diff.verb, *_NO_COMMIT_TEXT, *_ONLY_NAMES, *diff.revisions]
    elif diff.verb == "diff-tree":
        question = [diff.verb, "-r", "--no-commit-id", *_ONLY_NAMES, *diff.revisions]
    elif diff.verb == "diff":
        question = [diff.verb, *_ONLY_NAMES, *diff.revisions]
    else:
        return _in_pull_request(project, diff, folder)
    if diff.paths:
        question += ["--", *diff.paths]
    return git.run(folder, *question, timeout=GIT_SECONDS).split("\0")[:-1]


def _files_shown_whole(diff: DiffCommand) -> list[str]:
    """As by `git show main:src/pay.py`."""
    return [revision.partition(":")[2] for revision in diff.revisions if ":" in revision.strip(":")]


def _in_pull_request(project: Project, diff: DiffCommand, folder: str) -> list[str]:
    """Of the current branch or a named one. Only the forge knows which branch a number stands for."""
    tip = diff.revisions[0] if diff.revisions else "HEAD"
    if tip.lstrip("#!").isdigit() or "://" in tip:
        return []
    base = BaseFinder(project, tip, GIT_SECONDS).trunk()
    return git.run(folder, "diff", *_ONLY_NAMES, base.commit, tip, "--", timeout=GIT_SECONDS).split("\0")[:-1]


def _is_of_another_repository(project: Project, diff: DiffCommand) -> bool:
    if not diff.repository or not project.checkout:
        return False
    owner_and_name = "/".join(diff.repository.lower().removesuffix(".git").split("/")[-2:])
    settings = read_small(os.path.join(project.checkout.common_dir, "config")).lower().split()
    return not any(word.rstrip("/").removesuffix(".git").endswith(owner_and_name) for word in settings)


def _from_root(project: Project, folder: str, paths: list[str]) -> list[str]:
    """Of the paths from the top of the repository around `folder`, the project's."""
    checkout = Checkout.around(folder)
    if not checkout:
        return []
    if checkout.root == project.root:
        return paths
    prefixes: dict[str, str] = {}  # looking a folder up takes several looks at the disk
    in_project = []
    for path in paths[:MOST_PATHS]:
        parent, name = posixpath.split(path)
        if parent not in prefixes:
            prefixes[parent] = project.relative(posixpath.join(parent, "file"), checkout.root)
        if prefixes[parent]:
            in_project.append(prefixes[parent].removesuffix("file") + name)
    return in_project


def _worth_matching(index: Index, paths: list[str]) -> list[str]:
    """One file for each trigger that matches: those of guards first, and those that a note only names last."""
    covered = FileSet(paths).triggers_in(index)
    guard_rows = index.notes.guard_rows()
    triggers = sorted(covered, key=lambda each: (each.row not in guard_rows, each.kind is MatchKind.MENTION))
    return list(dict.fromkeys(covered[trigger][0] for trigger in triggers))[:MOST_MATCHED_PATHS]
