"""`recall doctor`."""

from __future__ import annotations

import typer

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Json
from kb_recall.doctor import checkup
from kb_recall.doctor.finding import OK, PROBLEM, WARNING
from kb_recall.store.home import Home

COLOURS = {OK: "green", WARNING: "yellow", PROBLEM: "red"}


def run(as_json: Json = False) -> None:
    """Run the installed hooks and server, check the store, and say how to mend what fails."""
    with terminal.progress() as show:
        found = checkup.findings(Home.from_environment(), show)
    problems = [finding for _, finding in found if finding.status is PROBLEM]
    if as_json:
        checks = [{"area": area, "status": finding.status, "message": finding.message} for area, finding in found]
        terminal.print_json({"ok": not problems, "checks": checks})
    else:
        for area, finding in found:
            terminal.say(f"{finding.status:<8} ", fg=COLOURS[finding.status], nl=False)
            terminal.say(f"{area}: {finding.message}")
        terminal.say(f"Problems found: {len(problems)}." if problems else "No problems found.", bold=True)
    if problems:
        raise typer.Exit(1)
