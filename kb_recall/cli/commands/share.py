"""`recall share`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kb_recall.cli import terminal
from kb_recall.cli.remotes import MOST_LISTED, AutoSync, Force, Url, git_reach, offer_automatic_sync, print_report
from kb_recall.cli.terminal import AllowSecret, Json, Yes
from kb_recall.index.database import Index
from kb_recall.quantities import counted

if TYPE_CHECKING:
    from kb_recall.sharing.connecting import Leaving


def run(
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
    options = syncing.Options(allow_secret=allow_secret, reach=git_reach())
    report = connecting.connect(index, url, options, force=force)
    print_report(report, as_json, f"Shared. Teammates run: recall join {url}")
    offer_automatic_sync(index, auto_sync, as_json)


def _preview(index: Index, leaving: Leaving, url: str) -> str:
    notes = index.counts.notes_by_journal()
    lines = [f"This goes from {index.project.folder} to {url}:"]
    for path in leaving.files[:MOST_LISTED]:
        lines.append(f"  {path} ({counted(notes[path], 'note')})" if path in notes else f"  {path}")
    if len(leaving.files) > MOST_LISTED:
        lines.append(f"  and {len(leaving.files) - MOST_LISTED:,} more files")
    if leaving.earlier_commits:
        lines.append(f"  and the history of {counted(leaving.earlier_commits, 'commit')}")
    lines.append("Your personal KBs, caches and logs stay here.")
    return "\n".join(lines)
