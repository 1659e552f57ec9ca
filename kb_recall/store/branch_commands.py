"""Git's logs do not say who cut a branch or went to one, so the commands of conversations with a choice are noted."""

import re
import time
from contextlib import suppress
from typing import NamedTuple

from kb_recall.store import choices, files, marks, memo
from kb_recall.store.home import read_small
from kb_recall.store.project import Project

MOST_COMMAND_CHARS = 5000
MOST_LOG_BYTES = 32_000
_VERBS = ("switch", "checkout", "branch", "worktree", "gt create")


class BranchCommand(NamedTuple):
    conversation: str
    slug: str  # the feature that the conversation had chosen


def note(project: Project, command: str) -> None:
    """Any of its words may be a branch's name, or a secret, so each is kept as a checksum."""
    if not any(verb in command for verb in _VERBS):
        return
    slug = choices.of_conversation(project)
    if not slug:
        return
    words = set(re.findall(r"""[^\s"'`;&|()<>=]+""", command[:MOST_COMMAND_CHARS]))
    checksums = " ".join(map(memo.file_name, words))
    path = _log_path(project)
    with suppress(OSError):
        if marks.append(path, f"{int(time.time())}\t{_conversation(project)}\t{slug}\t{checksums}\n") > MOST_LOG_BYTES:
            lines = read_small(path).splitlines(keepends=True)
            files.write_bytes(path, "".join(lines[len(lines) // 2 :]).encode(), durable=False)


def last_naming(project: Project, branch: str, moment: float) -> BranchCommand | None:
    """The last command up to that moment that had the branch's name in it."""
    checksum = memo.file_name(branch)
    for line in reversed(read_small(_log_path(project)).splitlines()):
        if checksum in line:
            with suppress(ValueError):
                second, conversation, slug, _ = line.split("\t")
                if int(second) <= moment:
                    return BranchCommand(conversation, slug)
    return None


def was_named_by_this_conversation(project: Project, branch: str, moment: float) -> bool:
    command = last_naming(project, branch, moment)
    return command is not None and command.conversation == _conversation(project)


def _conversation(project: Project) -> str:
    return memo.file_name(project.session)


def _log_path(project: Project) -> str:
    return project.state("branch-commands")
