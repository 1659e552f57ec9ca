"""What the commands that save or change one note share."""

from __future__ import annotations

import os
from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.note_json import note_json
from kb_recall.index.database import Index
from kb_recall.index.records import Entry
from kb_recall.store.anchor import Anchor
from kb_recall.store.project import Project

Files = Annotated[
    list[str] | None, typer.Option("--file", metavar="ANCHOR", help="A path, glob, `path::symbol` or `path:10-20`.")
]
Commands = Annotated[list[str] | None, typer.Option("--command", metavar="REGEX", help="A pattern for commands.")]
Keywords = Annotated[list[str] | None, typer.Option("--keyword", metavar="WORDS", help="A word or phrase.")]


def print_note(entry: Entry, message: str, as_json: bool) -> None:
    if as_json:
        terminal.print_json(note_json(entry) | {"message": message})
    else:
        terminal.say(message)


def from_root(index: Index, anchors: list[str] | None) -> list[str] | None:
    if anchors is None:
        return None
    return [_respelled(index.project, typed) for typed in anchors]


def _respelled(project: Project, typed: str) -> str:
    """A shell completes paths from the current folder, so one that is only found from there is meant from there."""
    anchor = Anchor.parse(typed)
    is_local = os.path.exists(anchor.path) and not os.path.exists(os.path.join(project.root, anchor.path))
    if is_local and (path := project.relative(anchor.path, os.getcwd())):
        return str(anchor._replace(path=path))
    return typed
