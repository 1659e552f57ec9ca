"""`recall log`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.note_filters import Author, Retired, Since, Tag, chosen_slug
from kb_recall.cli.note_json import note_json
from kb_recall.cli.tables import print_table
from kb_recall.cli.terminal import Feature, Json
from kb_recall.index.records import Note
from kb_recall.search.filters import Filters

USUAL_ROWS = 30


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
    index = terminal.open_index()
    wanted = Filters(chosen_slug(index, feature), tag, author, since).checked(index)
    usual_limit = None if as_json else USUAL_ROWS
    notes = index.notes.log(wanted, limit or usual_limit, only_stale=stale, with_retired=retired)
    terminal.warn_of_problems(index)
    if as_json:
        terminal.print_json([note_json(note) for note in notes])
    elif notes:
        print_table(["Id", "Date", "KB", "Author", "Tag", "Title"], [_row(note) for note in notes])
    else:
        terminal.say("No notes.")


def _row(note: Note) -> list[str]:
    title = note.title
    if note.retired:
        title = f"(retired) {title}"
    return [note.id, note.date, note.slug, note.author, note.tag, title]
