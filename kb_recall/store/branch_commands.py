"""Git's logs do not say who cut a branch or went to one, so the commands that may do either are noted."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from kb_recall.store import choices, files, marks, memo, reflogs
from kb_recall.store.checkout import Checkout
from kb_recall.store.home import read_small
from kb_recall.store.project import Project

MOST_COMMAND_CHARS = 5000
MOST_LOG_BYTES = 64_000
_VERBS = ("switch", "checkout", "branch", "worktree", "gt create")


class Switcher(Enum):
    """Who took a checkout to the branch that it is on."""

    THIS_CONVERSATION = auto()
    ANOTHER_CONVERSATION = auto()
    UNKNOWN = auto()  # such as a person in a terminal


class BranchCommand(NamedTuple):
    """It is logged as it starts, and again once it has ended."""

    conversation: str
    slug: str  # the feature that the conversation had chosen, if any
    words: str  # any of them may be a branch's name, or a secret, so each is kept as a checksum
    refs_before: str  # a stamp of the branches and of HEAD
    started_at: float
    ended_at: float = 0
    has_moved_refs: bool = False
    arrival: str = ""  # a checksum of the checkout and its branch, if that changed while the command ran

    def may_have_acted_at(self, second: int) -> bool:
        if second < int(self.started_at):
            return False
        return not self.ended_at or (self.has_moved_refs and second <= self.ended_at)


def note_start(project: Project, command: str) -> None:
    if project.checkout and _may_concern_a_branch(command):
        slug = choices.of_conversation(project)
        stamp = _refs_stamp(project.checkout)
        _log(project, BranchCommand(_conversation(project), slug, _checksums(command), stamp, time.time()))


def note_end(project: Project, command: str) -> None:
    checkout = project.checkout
    if not (checkout and _may_concern_a_branch(command)):
        return
    own = (each for each in _commands_with(project, _checksums(command)) if each.conversation == _conversation(project))
    running = next((each for each in own if not each.ended_at), None)
    if running is None:
        return
    ended = running._replace(ended_at=time.time(), has_moved_refs=_refs_stamp(checkout) != running.refs_before)
    if ended.has_moved_refs and checkout.switched_at() >= int(running.started_at):
        ended = ended._replace(arrival=_arrival(project, checkout))
    _log(project, ended)


def that_cut(project: Project, branch: str, second: int) -> BranchCommand | None:
    """The last one with the branch's name in it that was running then."""
    naming = _commands_with(project, memo.file_name(branch))
    return next((command for command in naming if command.may_have_acted_at(second)), None)


def switcher(project: Project, checkout: Checkout) -> Switcher:
    """Commands may overlap, so one that names the branch comes before one during which the checkout merely changed."""
    name = memo.file_name(project.branch())
    arrival = _arrival(project, checkout)
    naming = [each for each in _commands_with(project, name) if each.arrival == arrival or not each.ended_at]
    candidates = [*naming, *_commands_with(project, arrival)]
    if not candidates:
        return Switcher.UNKNOWN
    second = _last_switch(project, checkout)
    command = next((each for each in candidates if each.may_have_acted_at(second)), None)
    if command is None:
        return Switcher.UNKNOWN
    if command.conversation == _conversation(project):
        return Switcher.THIS_CONVERSATION
    return Switcher.ANOTHER_CONVERSATION


def _last_switch(project: Project, checkout: Checkout) -> int:
    """HEAD's own time would not do, since a rebase writes that file too."""

    def find() -> int:
        switches = reflogs.switches(checkout)
        return switches[-1].time if switches else 0

    return memo.remembered(project.memo_path("last-switch", checkout.git_dir), checkout.stamp(), find)


def _commands_with(project: Project, checksum: str) -> Iterator[BranchCommand]:
    """The latest first, and each as it was last logged."""
    seen = set()
    for line in reversed(read_small(_log_path(project)).splitlines()):
        if checksum in line:
            with suppress(ValueError, TypeError):
                command = BranchCommand(*json.loads(line))
                if (command.conversation, command.started_at) not in seen:
                    seen.add((command.conversation, command.started_at))
                    yield command


def _log(project: Project, command: BranchCommand) -> None:
    path = _log_path(project)
    with suppress(OSError):
        if marks.append(path, json.dumps(command) + "\n") > MOST_LOG_BYTES:
            lines = read_small(path).splitlines()
            kept = "".join(f"{line}\n" for line in lines[len(lines) // 2 :])
            files.write_bytes(path, kept.encode(), durable=False)


def _may_concern_a_branch(command: str) -> bool:
    return any(verb in command for verb in _VERBS)


def _checksums(command: str) -> str:
    words = set(re.findall(r"""[^\s"'`;&|()<>=]+""", command[:MOST_COMMAND_CHARS]))
    return " ".join(sorted(map(memo.file_name, words)))


def _refs_stamp(checkout: Checkout) -> str:
    return memo.file_name(checkout.branches_stamp(), str(checkout.switched_at()))


def _arrival(project: Project, checkout: Checkout) -> str:
    return memo.file_name(checkout.git_dir, project.branch())


def _conversation(project: Project) -> str:
    return memo.file_name(project.session)


def _log_path(project: Project) -> str:
    return project.state("branch-commands")
