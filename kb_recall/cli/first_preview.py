"""`share`'s preview, for a person who joined and has not sent anything yet."""

from __future__ import annotations

from kb_recall.cli import remotes, terminal
from kb_recall.index.database import Index
from kb_recall.sharing import connecting, first_send
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.leaving import Leaving
from kb_recall.sharing.working_copy import WorkingCopy


def before_sync(index: Index, *, yes: bool, as_json: bool) -> None:
    """With no terminal, running `sync` is the yes, except for notes that were saved before joining."""
    project = index.project
    if not (first_send.is_unseen(project) and _unsent_files(index)):
        return
    _show(index, as_json)
    if terminal.has_terminal() or first_send.needs_yes(project):
        terminal.agree("Send it?", yes)
    first_send.record_as_seen(project)


def before_automatic_sync(index: Index, as_json: bool) -> None:
    """The first send will then be in the background, where nothing can be shown."""
    if not first_send.is_unseen(index.project):
        return
    _show(index, as_json)
    if terminal.has_terminal():
        terminal.agree("Send it, and what you save from now on?", yes=False)
    elif first_send.needs_yes(index.project):
        terminal.say("Nothing is sent until you have agreed to this with `recall sync --yes`.", err=as_json)
        return
    first_send.record_as_seen(index.project)


def settle_automatic_sync(index: Index, auto_sync: bool, as_json: bool) -> None:
    """After joining. Whoever gives `--auto-sync` has agreed to every send."""
    project = index.project
    if auto_sync and first_send.is_unseen(project):
        _tell_of_push_url(index, as_json)
        first_send.record_as_seen(project)
    is_on = project.setting("auto_sync")
    is_offered = not is_on and terminal.has_terminal() and not as_json
    if first_send.is_unseen(project) and (is_offered or is_on):
        _show(index, as_json)
        if is_on and not first_send.needs_yes(project):
            first_send.record_as_seen(project)
    remotes.offer_automatic_sync(index, auto_sync, as_json)
    if is_offered and project.setting("auto_sync"):
        first_send.record_as_seen(project)


def _tell_of_push_url(index: Index, as_json: bool) -> None:
    if shared := connecting.present_route(index.project):
        for line in remotes.of_unused_push_url(index.project, shared):
            terminal.say(line, err=as_json)


def _show(index: Index, as_json: bool) -> None:
    if shared := connecting.present_route(index.project):
        index.refresh()
        terminal.say(remotes.preview(index, Leaving(_unsent_files(index)), shared), err=as_json)


def _unsent_files(index: Index) -> list[str]:
    """Those of a KB. Joining may also change kb.json and .gitignore, which hold nothing of the person's."""
    clone = Clone(index.project)
    committed = clone.ask("diff", "--name-only", "--no-renames", "-z", "@{upstream}...HEAD").split("\0")
    paths = {*committed, *WorkingCopy(clone).status().changed}
    return sorted(path for path in paths if "/" in path and clone.read(path) is not None)
