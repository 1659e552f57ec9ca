"""The part of `recall setup` that shows the team's KB, and joins it."""

from __future__ import annotations

from typing import NamedTuple

from kb_recall.cli import first_preview, remotes, terminal
from kb_recall.errors import RefusedError
from kb_recall.hook import invitation
from kb_recall.index.database import Index
from kb_recall.quantities import counted
from kb_recall.safe_text import clipped
from kb_recall.setup import team
from kb_recall.setup.team import TeamKb
from kb_recall.sharing import connecting, fetched, first_send, leaving, moves, other_copies, syncing
from kb_recall.sharing.lacking_history import Consent
from kb_recall.store import config, repository
from kb_recall.store.project import Project
from kb_recall.store.route import Route

MOST_AUTHORS_NAMED = 8
AUTHOR_CHARS = 60


class Joining(NamedTuple):
    found: TeamKb | None = None
    has_joined: bool = False
    step: str = ""  # what is left for the person to do

    def as_json(self) -> dict[str, object] | None:
        if not self.found:
            return None
        return {
            "remote": self.found.route.url,
            "branch": self.found.route.branch,
            "authors": self.found.authors,
            "notes": self.found.notes,
            "guards": self.found.guards,
            "always": self.found.always,
            "joined": self.has_joined,
        }


def offer(index: Index, *, auto_sync: bool, yes: bool, as_json: bool) -> Joining:
    """A KB that cannot be joined does not undo the rest of setup, so the reason is given as a step."""
    project = index.project
    joining = Joining()
    if not repository.has_remote(project):
        try:
            joining = _find_and_join(index, yes=yes, as_json=as_json)
        except RefusedError as refusal:
            reason = str(refusal).removeprefix("Nothing was changed. ")
            joining = Joining(step=f"The team's KB was not joined. {reason}")
    elif move := _move_to_follow(project):
        joining = Joining(step=move.advice)
    else:
        joining = Joining(step=" ".join(map(other_copies.advice, other_copies.to_tell_once(project))))
    if joining.has_joined or (auto_sync and repository.has_remote(project)):
        first_preview.settle_automatic_sync(index, auto_sync, as_json)
    elif auto_sync:
        config.change_for(project, "auto_sync", True)
        joining = joining._replace(step=joining.step or _nothing_to_sync_with(project))
    return joining


def _move_to_follow(project: Project) -> moves.KbMove | None:
    recorded = moves.here(project)
    if recorded and (present := connecting.present_route(project)):
        return moves.away_from(present, recorded)
    return None


def _find_and_join(index: Index, *, yes: bool, as_json: bool) -> Joining:
    project = index.project
    answers = team.search(project)
    if not (answers.found and project.checkout):
        return Joining(step=_of_failed_remotes(answers.failed))
    invitation.record(project.home, project.checkout)
    found = team.look_at(index, remotes.chosen(answers.found, "join"))
    has_own_notes = any("/" in path for path in leaving.files(index, found.route))
    terminal.say("\n".join(_described(found, has_own_notes)), err=as_json)
    if not (yes or (not as_json and terminal.accepts_offer("Join it?"))):
        return Joining(found, step=f"To join the team's KB: {found.route.command('join')}")
    first_send.expect(project, needs_yes=has_own_notes)
    connecting.connect(index, found.route, syncing.Options(push=False, reach=found.reach), Consent())
    if fetched.fetched_tip(project.path, found.route):
        terminal.say("Joined. Teammates' notes now come with each `git fetch` or `git pull` of the code.", err=as_json)
    else:
        terminal.say("Joined. This clone does not fetch that branch, so teammates' notes come by syncing.", err=as_json)
    return Joining(found, has_joined=True, step=_of_failed_remotes(answers.failed))


def _of_failed_remotes(failed: dict[Route, str]) -> str:
    return " ".join(
        f"The remote {route.code_remote} could not be asked for a team KB. {cause} "
        f"To ask again: {route.command('join')}"
        for route, cause in failed.items()
    )


def _described(found: TeamKb, has_own_notes: bool) -> list[str]:
    lines = [f"Your team keeps a KB on {found.route}."]
    if found.authors:
        lines.append(f"  Authors: {_named(found.authors)}")
    counts = [counted(found.notes, "note"), counted(found.guards, "guard"), counted(found.always, "always-on note")]
    lines.append(f"  {', '.join(counts)}")
    if found.guards or found.always:
        lines.append("  A guard stops a matching edit or command once. An always-on note is in every conversation.")
    if has_own_notes:
        lines.append("  The team gets the notes that you already have here with your first sync.")
    return lines


def _named(authors: list[str]) -> str:
    """Anyone who can push chooses these names, so none may start a line of its own."""
    names = [clipped(" ".join(author.split()), AUTHOR_CHARS) for author in authors[:MOST_AUTHORS_NAMED]]
    if len(authors) > MOST_AUTHORS_NAMED:
        names.append(f"and {len(authors) - MOST_AUTHORS_NAMED:,} more")
    return ", ".join(names)


def _nothing_to_sync_with(project: Project) -> str:
    return (
        f"No team KB was found, so {project.name}'s notes stay on this machine. "
        "`recall share` starts one. If a teammate has shared one since your last `git fetch`, `recall join` finds it."
    )
