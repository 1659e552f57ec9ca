"""`recall block-idle`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.cli.commands import config


def run(value: Annotated[bool, typer.Argument(metavar="true|false")]) -> None:
    """Turn the cost guard's block on or off. Its warnings stay."""
    config.run("block_idle", str(value))
