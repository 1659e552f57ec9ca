"""`recall list`."""

from __future__ import annotations

from kb_recall.cli import terminal
from kb_recall.cli.tables import print_table
from kb_recall.cli.terminal import Json, Projects
from kb_recall.quantities import counted
from kb_recall.reports import kb_list
from kb_recall.reports.kb_list import ListedKb


def run(project: Projects = "", as_json: Json = False) -> None:
    """List the KBs."""
    indexes = terminal.open_indexes(project)
    kbs = kb_list.kbs_of(indexes)
    terminal.warn_of_problems(*indexes)
    if as_json:
        terminal.print_json([kb._asdict() for kb in kbs])
    elif kbs:
        rows = [_row(kb, name_project=len(indexes) > 1) for kb in kbs]
        print_table(["KB", "Status", "Notes", "Last active", "Branches, tickets", "Summary"], rows)
    else:
        terminal.say("No KBs yet. `recall save` on a feature branch creates one.")


def _row(kb: ListedKb, *, name_project: bool) -> list[object]:
    name = kb.slug
    if name_project:
        name = f"{kb.project}/{name}"
    if kb.current:
        name = f"*{name}"
    status = kb.status.value
    if kb.conflicts:
        status += f", {counted(kb.conflicts, 'conflict')}"
    return [name, status, kb.notes, kb.last_activity, ", ".join([*kb.branches, *kb.tickets]), kb.summary]
