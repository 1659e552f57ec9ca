"""`recall history`."""

from __future__ import annotations

import os
from typing import Annotated

import typer

from kb_recall.cli import history_access, terminal
from kb_recall.cli.note_filters import Since
from kb_recall.cli.terminal import Json
from kb_recall.history import asking, searching, wording
from kb_recall.history.asking import HistoryRequest
from kb_recall.index.database import Index
from kb_recall.index.history.database import HistoryIndex


def run(
    query: Annotated[list[str] | None, typer.Argument(help="Words, identifiers, paths or error text.")] = None,
    show: Annotated[str, typer.Option(metavar="ID", help="Print the exchange around this hit.")] = "",
    branch: Annotated[str, typer.Option(metavar="NAME", help="Only what was said or committed there.")] = "",
    since: Since = "",
    limit: Annotated[int, typer.Option(min=1, help="The most hits to show.")] = 10,
    as_json: Json = False,
) -> None:
    """Search this project's past conversations and commit messages, best first."""
    index = terminal.open_index()
    asked_in = terminal.session() or os.environ.get("CODEX_THREAD_ID", "")
    request = HistoryRequest(" ".join(query or []), show, branch, since, limit, asked_in)
    request.checked()
    with history_access.caught_up(index.project) as history:
        if as_json:
            terminal.print_json(_as_json(index, history, request))
            return
        for line in asking.lines_for(index, history, request):
            terminal.say(line)


def _as_json(index: Index, history: HistoryIndex, request: HistoryRequest) -> list[dict[str, str]]:
    if not request.show:
        results = asking.results_for(index, history, request)
        return [wording.hit_json(hit, wording.snippet(hit.passage, results)) for hit in results.hits]
    passages = filter(None, asking.exchange_for(history, request).passages)
    return [
        {**wording.hit_json(searching.as_hit(history, each), each.text), "who": wording.who(each)} for each in passages
    ]
