"""`recall list`."""

from __future__ import annotations

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Json, Projects
from kb_recall.quantities import counted
from kb_recall.reports import listing


def run(project: Projects = "", as_json: Json = False) -> None:
    """List the KBs."""
    indexes = terminal.open_indexes(project)
    features = [feature for index in indexes for feature in listing.features(index)]
    terminal.warn_of_problems(*indexes)
    if as_json:
        terminal.print_json(features)
        return
    if not features:
        terminal.say("No KBs yet. `recall save` on a feature branch creates one.")
        return
    rows = [
        [
            ("*" if each["current"] else "") + (f"{each['project']}/" if len(indexes) > 1 else "") + each["slug"],
            each["status"] + (f", {counted(each['conflicts'], 'conflict')}" if each["conflicts"] else ""),
            each["notes"],
            each["last_activity"],
            ", ".join([*each["branches"], *each["tickets"]]),
            each["summary"],
        ]
        for each in features
    ]
    terminal.print_table(["KB", "Status", "Notes", "Last active", "Branches, tickets", "Summary"], rows)
