"""`recall save`."""

from __future__ import annotations

import os
from typing import Annotated

import typer

from kb_recall.changes.save_note import Draft, plan_save
from kb_recall.cli import carrying_out, terminal
from kb_recall.cli.note_changes import Commands, Files, Keywords, from_root, print_note
from kb_recall.cli.terminal import AllowSecret, Feature, Json
from kb_recall.index import lookup
from kb_recall.reports import receipts
from kb_recall.store import file_projects, secrets
from kb_recall.store.home import Home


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
    folder = os.getcwd()
    if placed := file_projects.place(Home.from_environment(), folder, file or []):
        folder = placed.project.root
        file = placed.files
    index = terminal.open_index(fresh=False, folder=folder)
    content = terminal.piped_text() if text == "-" else text
    if allow_secret:
        texts = [content, source, *(file or []), *(command or []), *(keyword or [])]
        secrets.allow(index.project.home, "\n".join(texts))
    draft = Draft(content, feature, from_root(index, file), command, keyword, always, guard, source)
    save = carrying_out.at_once(index, lambda: plan_save(index, draft, terminal.session()))
    saved = save.readme_item or lookup.note(index, save.key, save.slug)
    print_note(saved, receipts.of_save(index, save), as_json)
