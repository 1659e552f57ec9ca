"""`recall join`."""

from __future__ import annotations

from kb_recall.cli import terminal
from kb_recall.cli.remotes import AutoSync, Force, Url, git_reach, offer_automatic_sync, print_report
from kb_recall.cli.terminal import Json, Yes
from kb_recall.quantities import counted


def run(url: Url, auto_sync: AutoSync = False, force: Force = False, yes: Yes = False, as_json: Json = False) -> None:
    """Connect to the team's KB, keeping what is already saved here."""
    from kb_recall.changes import feature_list
    from kb_recall.setup import migration
    from kb_recall.sharing import connecting, remote, syncing

    index = terminal.open_index()
    url = remote.checked_url(url)
    migration.convert_store(index.project)
    own = [path for path in connecting.leaving(index, url).files if "/" in path]
    if own:
        terminal.say(f"The {counted(len(own), 'file')} saved here will be merged with {url}.", err=as_json)
        terminal.agree("Join it?", yes)
    report = connecting.connect(index, url, syncing.Options(push=False, reach=git_reach()), force=force)
    if migration.convert_store(index.project):
        index.refresh()
        feature_list.rewrite(index)
        report.problems = index.problems()
        terminal.warn(
            "The KB was converted from kb-recall 0.3.0's format, which the next sync sends. "
            "Your teammates must upgrade first: 0.3.0 cannot use a converted KB."
        )
    print_report(report, as_json, "Joined. The next sync sends your own notes." if own else "Joined.")
    offer_automatic_sync(index, auto_sync, as_json)
