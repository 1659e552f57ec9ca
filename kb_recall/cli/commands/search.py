"""`recall search`."""

from __future__ import annotations

import re
from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.note_filters import Author, Retired, Since, Tag
from kb_recall.cli.terminal import Feature, Json, Projects
from kb_recall.reports import listing
from kb_recall.safe_text import inert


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
    from kb_recall.search.filters import Filters

    indexes = terminal.open_indexes(project)
    filters = Filters(feature, tag, author, since, min_confidence, retired)
    hits = listing.search_projects(indexes, " ".join(query), filters, limit)
    terminal.warn_of_problems(*indexes)
    if as_json:
        terminal.print_json([listing.hit_data(index, hit) for index, hit in hits])
        return
    for line in listing.hit_lines(hits, name_projects=len(indexes) > 1) or [listing.NO_HITS]:
        typer.echo(re.sub(r"\*\*(.+?)\*\*", lambda found: typer.style(found[0], bold=True, fg="yellow"), inert(line)))
