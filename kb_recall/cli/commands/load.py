"""`recall load`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Json
from kb_recall.delivery.presenter import WHOLE
from kb_recall.reports import listing


def run(
    slugs: Annotated[list[str] | None, typer.Argument(help="Default: the branch's KB.")] = None,
    section: Annotated[list[str] | None, typer.Option(help="Only this README section, or `notes`.")] = None,
    max_chars: Annotated[int, typer.Option(min=300, show_default=False, help="Fit it in this many.")] = WHOLE,
    as_json: Json = False,
) -> None:
    """Print KBs in full, as a model gets them."""
    from kb_recall.delivery import load

    index = terminal.open_index()
    kbs = load.named_kbs(index, slugs or [])
    if not as_json:
        print(load.load(index, kbs, max_chars, section or []))
        return
    terminal.print_json(
        [
            {
                "project": index.project.name,
                "feature": kb,
                "text": load.load(index, [kb], max_chars, section or []),
                "notes": [listing.note_data(entry) for entry in index.entries.current_in(kb)],
            }
            for kb in kbs
        ]
    )
