"""Commands for a team: sharing a KB, and finishing a feature."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from kb_recall import git
from kb_recall.cli import terminal
from kb_recall.cli.terminal import AllowSecret, Json, Yes
from kb_recall.delivery.presenter import counted
from kb_recall.index.database import Index

if TYPE_CHECKING:
    from kb_recall.sharing.connecting import Leaving
    from kb_recall.sharing.losses import Loss
    from kb_recall.sharing.report import Report

MOST_LISTED = 60

Url = Annotated[str, typer.Argument(help="A git repository for this project's KB alone.")]
AutoSync = Annotated[bool, typer.Option("--auto-sync", help="From now on, sync in the background.")]
Force = Annotated[bool, typer.Option("--force", help="Even if the remote is another project's KB, or has documents.")]


def share(
    url: Url,
    auto_sync: AutoSync = False,
    force: Force = False,
    allow_secret: AllowSecret = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Publish this project's KB, after showing what will leave the machine."""
    from kb_recall.sharing import connecting, remote, syncing

    index = terminal.open_index()
    url = remote.checked_url(url)
    terminal.say(_preview(index, connecting.leaving(index, url), url), err=as_json)
    terminal.agree("Publish it?", yes)
    options = syncing.Options(allow_secret=allow_secret, reach=_reach())
    report = connecting.connect(index, url, options, force=force)
    _print(report, as_json, f"Shared. Teammates run: recall join {url}")
    _offer_automatic_sync(index, auto_sync, as_json)


def _preview(index: Index, leaving: Leaving, url: str) -> str:
    counts = index.query("SELECT kb, file, count(*) FROM entries WHERE section = '' GROUP BY kb, file")
    notes = {f"{kb}/{name}": count for kb, name, count in counts}
    lines = [f"This goes from {index.project.folder} to {url}:"]
    for path in leaving.files[:MOST_LISTED]:
        lines.append(f"  {path} ({counted(notes[path], 'note')})" if path in notes else f"  {path}")
    if len(leaving.files) > MOST_LISTED:
        lines.append(f"  and {len(leaving.files) - MOST_LISTED:,} more files")
    if leaving.earlier_commits:
        lines.append(f"  and the history of {counted(leaving.earlier_commits, 'commit')}")
    lines.append("Your personal KBs, caches and logs stay here.")
    return "\n".join(lines)


def join(url: Url, auto_sync: AutoSync = False, force: Force = False, yes: Yes = False, as_json: Json = False) -> None:
    """Connect to the team's KB, keeping what is already saved here."""
    from kb_recall.setup import migration
    from kb_recall.sharing import connecting, remote, syncing

    index = terminal.open_index()
    url = remote.checked_url(url)
    migration.convert_store(index.project)
    own = [path for path in connecting.leaving(index, url).files if "/" in path]
    if own:
        terminal.say(f"The {counted(len(own), 'file')} saved here will be merged with {url}.", err=as_json)
        terminal.agree("Join it?", yes)
    report = connecting.connect(index, url, syncing.Options(push=False, reach=_reach()), force=force)
    if migration.convert_store(index.project):
        index.refresh()
        report.problems = index.problems()
    _print(report, as_json, "Joined. The next sync sends your own notes." if own else "Joined.")
    _offer_automatic_sync(index, auto_sync, as_json)


def _offer_automatic_sync(index: Index, auto_sync: bool, as_json: bool) -> None:
    from kb_recall.store import config

    if index.project.setting("auto_sync"):
        return
    if auto_sync or (not as_json and terminal.accepts_offer("Sync automatically from now on, in the background?")):
        config.change_for(index.project, "auto_sync", True)
        terminal.say("Automatic sync is on.", err=as_json)
    else:
        terminal.say("Run `recall sync` to exchange notes, or turn on `recall config auto_sync true`.", err=as_json)


def sync(
    restore: Annotated[str, typer.Option(metavar="COMMIT", help="Bring back what was removed after this commit.")] = "",
    allow_secret: AllowSecret = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Remove for everyone what you have deleted here.")] = False,
    as_json: Json = False,
) -> None:
    """Commit, pull and push the KB."""
    from kb_recall.sharing import syncing

    options = syncing.Options(
        allow_secret=allow_secret,
        reach=_reach(),
        agrees_to_remove=partial(_agrees_to_remove, yes=yes, as_json=as_json),
        restore_from=restore,
    )
    _print(syncing.sync(terminal.open_index(fresh=False), options), as_json)


def _agrees_to_remove(missing: list[Loss], *, yes: bool, as_json: bool) -> bool:
    from kb_recall.sharing import losses

    if not (yes or terminal.has_terminal()):
        return False
    lines = [line for loss in missing for line in loss.lines()]
    if len(lines) > MOST_LISTED:
        lines[MOST_LISTED:] = [f"and {len(lines) - MOST_LISTED:,} more"]
    terminal.say("\n  ".join([f"Deleted here: {losses.described(missing)}.", *lines]), err=as_json)
    return yes or terminal.accepts_offer("Remove it for everyone? If not, it is restored here.")


def _reach() -> git.Reach:
    return git.Reach.NETWORK_AND_PERSON if terminal.has_terminal() else git.Reach.NETWORK


def _print(report: Report, as_json: bool, *more: str) -> None:
    if as_json:
        terminal.print_json(report.as_json())
    else:
        terminal.say("\n".join([*report.lines(), *more]))


def finish(
    slug: Annotated[str, typer.Argument(help="Default: the branch's feature.")] = "",
    abandoned: Annotated[bool, typer.Option("--abandoned", help="Keep only its dead ends.")] = False,
    reopen: Annotated[bool, typer.Option("--reopen", help="Make it active again.")] = False,
    keep: Annotated[list[str] | None, typer.Option(metavar="ID", help="Move this note too.")] = None,
    drop: Annotated[list[str] | None, typer.Option(metavar="ID", help="Leave this note behind.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Finish a feature: its warnings, rules and decisions move to the project's KB."""
    from kb_recall.changes import finish_feature

    if abandoned and reopen:
        raise typer.BadParameter("Give --abandoned or --reopen, not both.")
    index, status = terminal.open_index(fresh=False), "active" if reopen else "abandoned" if abandoned else "finished"
    terminal.carry_out(
        index, lambda: finish_feature.plan_finish(index, slug, status, keep or [], drop or []), yes=yes, as_json=as_json
    )
