"""`recall save`."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.note_changes import Commands, Files, Keywords, from_root, print_note
from kb_recall.cli.terminal import AllowSecret, Feature, Json

MAX_PIPED_CHARS = 1_000_000


def run(
    text: Annotated[str, typer.Argument(help="`[tag] Title`, then the body. `-` reads standard input.")],
    feature: Feature = "",
    file: Files = None,
    command: Commands = None,
    keyword: Keywords = None,
    always: Annotated[bool, typer.Option("--always", help="Deliver it in every conversation.")] = False,
    guard: Annotated[bool, typer.Option("--guard", help="Stop a matching edit or command once.")] = False,
    source: Annotated[str, typer.Option(help="Where it was learned.")] = "",
    allow_secret: AllowSecret = False,
    as_json: Json = False,
) -> None:
    """Save a note to the branch's KB."""
    from kb_recall.changes import save_note
    from kb_recall.store import secrets

    index = terminal.open_index(fresh=False)
    content = sys.stdin.read(MAX_PIPED_CHARS) if text == "-" else text
    if allow_secret:
        secrets.allow(
            index.project.home, "\n".join([content, source, *(file or []), *(command or []), *(keyword or [])])
        )
    draft = save_note.Draft(content, feature, from_root(index, file), command, keyword, always, guard, source)
    saved = save_note.save(index, draft, terminal.session())
    print_note(saved.entry, saved.message, as_json)
