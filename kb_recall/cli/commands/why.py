"""`recall why`."""

from __future__ import annotations

import os
from contextlib import nullcontext
from typing import Annotated

import typer

from kb_recall.cli import history_access, terminal
from kb_recall.cli.note_json import note_json
from kb_recall.cli.terminal import Json
from kb_recall.history import why, why_wording
from kb_recall.history.cleaning import Cleaner
from kb_recall.history.why import Why
from kb_recall.reports.notes_on_code import anchor_typed

USUAL_COMMITS = 10


def run(
    path: Annotated[str, typer.Argument(help="A file or folder, `path:LINE`, `path:10-20` or `path::symbol`.")],
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, help="Commits. Default: 10 in text, all in JSON.")] = 0,
    as_json: Json = False,
) -> None:
    """Say why code is as it is: its notes, its commits, and the features and conversations behind them."""
    index = terminal.open_index()
    project = index.project
    anchor = anchor_typed(project, path, os.getcwd())
    usual_limit = None if as_json else USUAL_COMMITS
    with history_access.caught_up(project) if project.home.setting("history") else nullcontext() as history:
        found = why.explain(index, history, anchor, limit or usual_limit)
        terminal.warn_of_problems(index)
        if not as_json:
            terminal.say("\n".join(why_wording.lines_of_why(index, history, found)))
            return
    if found.is_shallow:
        terminal.warn(why_wording.SHALLOW)
    terminal.print_json(_as_json(found, Cleaner(project)))


def _as_json(found: Why, cleaner: Cleaner) -> dict[str, object]:
    commits = [
        {
            "id": each.commit.id,
            "subject": cleaner.cleaned(each.commit.subject),
            "feature": each.slug or None,
            "conversations": [maker.conversation for maker in each.makers],
        }
        for each in found.commits
    ]
    data: dict[str, object] = {"notes": [note_json(note) for note in found.notes], "commits": commits}
    if found.uncommitted_makers:
        data["uncommitted"] = [maker.conversation for maker in found.uncommitted_makers]
    return data
