"""`recall log`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.note_filters import Author, Retired, Since, Tag
from kb_recall.cli.terminal import Feature, Json
from kb_recall.reports import listing


def run(
    feature: Feature = "",
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, help="Default: 30 in a table, all in JSON.")] = 0,
    tag: Tag = "",
    author: Author = "",
    since: Since = "",
    retired: Retired = False,
    stale: Annotated[bool, typer.Option("--stale", help="Only notes whose code has changed.")] = False,
    as_json: Json = False,
) -> None:
    """List the project's notes, newest first."""
    from kb_recall.index import lookup
    from kb_recall.search.filters import Filters

    index = terminal.open_index()
    wanted = Filters(feature and lookup.loose_slug(index, feature), tag, author, since).checked(index)
    most = limit or (None if as_json else 30)
    notes = index.notes.log(wanted, most, only_stale=stale, with_retired=retired)
    terminal.warn_of_problems(index)
    if as_json:
        terminal.print_json([listing.note_data(note) for note in notes])
    elif notes:
        rows = [[n.id, n.date, n.slug, n.author, n.tag, "(retired) " * bool(n.retired) + n.title[:200]] for n in notes]
        terminal.print_table(["Id", "Date", "KB", "Author", "Tag", "Title"], rows)
    else:
        terminal.say("No notes.")
