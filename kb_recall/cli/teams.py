"""Commands for a team: sharing a KB, and finishing a feature."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.terminal import AllowSecret, Json, Yes
from kb_recall.context.presenter import counted
from kb_recall.index.database import Index

if TYPE_CHECKING:
    from kb_recall.sharing.syncing import Synced

MOST_LISTED = 60

Url = Annotated[str, typer.Argument(help="A git repository for this project's KB alone.")]
AutoSync = Annotated[bool, typer.Option("--auto-sync", help="From now on, sync in the background.")]
Force = Annotated[bool, typer.Option("--force", help="Even if the remote does not look like this project's KB.")]


def share(
    url: Url,
    auto_sync: AutoSync = False,
    force: Force = False,
    allow_secret: AllowSecret = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Publish this project's KB, after showing what will leave the machine."""
    from kb_recall.sharing import connecting, remote

    index, url = terminal.open_index(), remote.checked_url(url)
    paths, commits = connecting.leaving(index)
    notes = {
        f"{kb}/{name}": count
        for kb, name, count in index.query(
            "SELECT kb, file, count(*) FROM entries WHERE section = '' GROUP BY kb, file"
        )
    }
    lines = [
        f"  {path}" + (f" ({counted(notes[path], 'note')})" if path in notes else "") for path in paths[:MOST_LISTED]
    ]
    lines += [f"  and {len(paths) - MOST_LISTED:,} more files"] * (len(paths) > MOST_LISTED)
    lines += [f"  and the history of {counted(commits, 'commit')}"] * bool(commits)
    stays = "Your personal KBs, caches and logs stay here."
    terminal.say("\n".join([f"This goes from {index.project.folder} to {url}:", *lines, stays]), err=as_json)
    terminal.agree("Publish it?", yes)
    synced = connecting.connect(index, url, push=True, force=force, allow_secret=allow_secret)
    _connected(index, synced, f"Shared. Teammates run: recall join {url}", auto_sync, as_json)


def join(url: Url, auto_sync: AutoSync = False, force: Force = False, yes: Yes = False, as_json: Json = False) -> None:
    """Connect to the team's KB, keeping what is already saved here."""
    from kb_recall.sharing import connecting, remote

    index, url = terminal.open_index(), remote.checked_url(url)
    own = [path for path in connecting.leaving(index)[0] if "/" in path]
    if own:
        terminal.say(f"The {counted(len(own), 'file')} saved here will be merged with {url}.", err=as_json)
        terminal.agree("Join it?", yes)
    synced = connecting.connect(index, url, push=False, force=force)
    _connected(index, synced, "Joined." + " The next sync sends your own notes." * bool(own), auto_sync, as_json)


def _connected(index: Index, synced: Synced, done: str, auto_sync: bool, as_json: bool) -> None:
    from kb_recall.store import config

    _report(synced, as_json, done)
    if index.project.setting("auto_sync"):
        return
    if auto_sync or (not as_json and terminal.accepts_offer("Sync automatically from now on, in the background?")):
        config.change_for(index.project, "auto_sync", True)
        terminal.say("Automatic sync is on.", err=as_json)
    else:
        terminal.say("Run `recall sync` to exchange notes, or turn on `recall config auto_sync true`.", err=as_json)


def _report(synced: Synced, as_json: bool, *more: str) -> None:
    if as_json:
        notes = [dict(zip(("author", "feature", "count"), each, strict=True)) for each in synced.notes]
        terminal.print_json(synced._asdict() | {"notes": notes})
    else:
        terminal.say("\n".join([*synced.lines(), *more]))


def sync(allow_secret: AllowSecret = False, as_json: Json = False) -> None:
    """Commit, pull and push the KB."""
    from kb_recall.sharing import syncing

    _report(syncing.sync(terminal.open_index(fresh=False), allow_secret=allow_secret), as_json)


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
    from kb_recall.curation import finishing

    if abandoned and reopen:
        raise typer.BadParameter("Give --abandoned or --reopen, not both.")
    index, status = terminal.open_index(fresh=False), "active" if reopen else "abandoned" if abandoned else "finished"
    terminal.carry_out(
        index, lambda: finishing.plan_finish(index, slug, status, keep or [], drop or []), yes=yes, as_json=as_json
    )
