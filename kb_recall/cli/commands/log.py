"""`recall log`."""

from __future__ import annotations

import os
from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.note_filters import Author, Retired, Since, Tag, chosen_slug
from kb_recall.cli.note_json import note_json
from kb_recall.cli.tables import print_table
from kb_recall.cli.terminal import Feature, Json
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.search.filters import Filters

USUAL_ROWS = 30


def run(
    feature: Feature = "",
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, help="Default: 30 in a table, all in JSON.")] = 0,
    file: Annotated[str, typer.Option(metavar="PATH", help="Only notes on this file, folder, symbol or line.")] = "",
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
    if file:
        wanted = wanted._replace(ids=_ids_of_notes_on(index, file))
    usual_limit = None if as_json else USUAL_ROWS
    notes = index.notes.log(wanted, limit or usual_limit, only_stale=stale, with_retired=retired)
    terminal.warn_of_problems(index)
    if as_json:
        terminal.print_json([note_json(note) for note in notes])
    elif notes:
        print_table(["Id", "Date", "KB", "Author", "Tag", "Title"], [_row(note) for note in notes])
    else:
        terminal.say("No notes.")


def _ids_of_notes_on(index: Index, path: str) -> tuple[str, ...]:
    # These load the parsers and git's history, which a plain log does not need.
    from kb_recall.history import shaping
    from kb_recall.reports import notes_on_code

    anchor = notes_on_code.anchor_typed(index.project, path, os.getcwd())
    former_paths = shaping.of_path(index.project, anchor.path).paths
    return tuple(entry.id for entry in notes_on_code.notes_on(index, anchor, former_paths) if entry.id)


def _row(note: Note) -> list[str]:
    title = note.title
    if note.retired:
        title = f"(retired) {title}"
    return [note.id, note.date, note.slug, note.writers, note.tag, title]
