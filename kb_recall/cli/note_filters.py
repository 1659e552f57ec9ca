"""The options by which commands choose notes."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.index import lookup
from kb_recall.index.database import Index

Tag = Annotated[str, typer.Option(help="Only this tag.")]
Author = Annotated[str, typer.Option(help="Only this person's notes.")]
Since = Annotated[str, typer.Option(help="A date, or an age such as `7d` or `2w`.")]
Retired = Annotated[bool, typer.Option("--retired", help="Include retired notes.")]


def chosen_slug(index: Index, typed: str) -> str:
    """The KB that a reading command was given, which may be abbreviated. Empty if it was given none."""
    if not typed:
        return ""
    return lookup.loose_slug(index, typed)
