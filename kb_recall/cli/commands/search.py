"""`recall search`."""

from __future__ import annotations

import os
import re
from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.note_filters import Author, Retired, Since, Tag
from kb_recall.cli.note_json import note_json
from kb_recall.cli.terminal import Feature, Json, Projects
from kb_recall.reports import search_results
from kb_recall.reports.search_results import ProjectHit
from kb_recall.safe_text import inert
from kb_recall.search.filters import Filters

_BOLD = re.compile(r"\*\*.+?\*\*")


def run(
    query: Annotated[list[str], typer.Argument(help="Words, identifiers, paths or error text.")],
    limit: Annotated[int, typer.Option(min=1, help="The most hits to show.")] = 10,
    feature: Feature = "",
    tag: Tag = "",
    author: Author = "",
    since: Since = "",
    min_confidence: Annotated[float, typer.Option(help="From 0 to 1.")] = 0,
    retired: Retired = False,
    project: Projects = "",
    as_json: Json = False,
) -> None:
    """Search notes and READMEs, best first."""
    indexes = terminal.open_indexes(project)
    filters = Filters(feature, tag, author, since, min_confidence, retired)
    hits = search_results.search_projects(indexes, " ".join(query), filters, limit, os.getcwd())
    terminal.warn_of_problems(*indexes)
    if as_json:
        terminal.print_json([_hit_json(found) for found in hits])
    elif hits:
        for line in search_results.hit_lines(hits, name_projects=len(indexes) > 1):
            typer.echo(_highlighted(inert(line)))
    else:
        terminal.say(search_results.NO_HITS)


def _hit_json(found: ProjectHit) -> dict[str, object]:
    return {
        **note_json(found.hit.entry),
        "project": found.project_index.project.name,
        "score": round(found.hit.score, 3),
        "snippet": found.hit.snippet,
        "replaces": found.hit.replaces or None,
    }


def _highlighted(markdown: str) -> str:
    return _BOLD.sub(lambda bold: typer.style(bold[0], bold=True, fg="yellow"), markdown)
