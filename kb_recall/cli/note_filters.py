"""The options by which `search` and `log` choose notes."""

from __future__ import annotations

from typing import Annotated

import typer

Tag = Annotated[str, typer.Option(help="Only this tag.")]
Author = Annotated[str, typer.Option(help="Only this person's notes.")]
Since = Annotated[str, typer.Option(help="A date, or an age such as `7d` or `2w`.")]
Retired = Annotated[bool, typer.Option("--retired", help="Include retired notes.")]
