"""`recall load`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.note_json import note_json
from kb_recall.cli.terminal import Json
from kb_recall.delivery import load
from kb_recall.delivery.presenter import WHOLE
from kb_recall.index.database import Index


def run(
    slugs: Annotated[list[str] | None, typer.Argument(help="Default: the branch's KB.")] = None,
    section: Annotated[list[str] | None, typer.Option(help="Only this README section, or `notes`.")] = None,
    max_chars: Annotated[int, typer.Option(min=300, show_default=False, help="Fit it in this many.")] = WHOLE,
    as_json: Json = False,
) -> None:
    """Print KBs in full, as a model gets them."""
    index = terminal.open_index()
    chosen_slugs = load.named_kbs(index, slugs or [])
    sections = section or []
    if as_json:
        terminal.print_json([_kb_json(index, slug, max_chars, sections) for slug in chosen_slugs])
    else:
        print(load.load(index, chosen_slugs, max_chars, sections).text)


def _kb_json(index: Index, slug: str, max_chars: int, sections: list[str]) -> dict[str, object]:
    return {
        "project": index.project.name,
        "feature": slug,
        "text": load.load(index, [slug], max_chars, sections).text,
        "notes": [note_json(entry) for entry in index.entries.current_in(slug)],
    }
