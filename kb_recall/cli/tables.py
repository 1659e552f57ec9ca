"""Tables for people. A row is one line: a terminal cuts the widest cells to fit, and a pipe gets every cell whole."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Sequence

import typer

from kb_recall.safe_text import inert

GAP = 2  # between columns
UNLIMITED_WIDTH = sys.maxsize


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """The first column should name the row: it is the last to be cut."""
    columns = [[_one_line(cell) for cell in column] for column in zip(headings, *rows, strict=True)]
    if sys.stdout.isatty():
        lines = _draw(columns, shutil.get_terminal_size().columns)
    else:
        lines = _draw_uncut(columns)
    heading, *body = [line.rstrip() for line in lines]
    typer.secho(heading, bold=True)
    print(*body, sep="\n")


def _one_line(cell: object) -> str:
    return " ".join(inert(str(cell)).split())


def _draw_uncut(columns: list[list[str]]) -> list[str]:
    """The last column is added afterwards, or one very long text in it would pad every line to its length."""
    *aligned, last = columns
    starts = _draw(aligned, UNLIMITED_WIDTH)
    return [start + " " * GAP + end for start, end in zip(starts, last, strict=True)]


def _draw(columns: list[list[str]], width: int) -> list[str]:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, GAP, 0, 0))
    table.add_column(no_wrap=True)  # rich narrows such a column only when the others have nothing left to give
    # Each column is one tall cell, which is drawn much faster than a cell for each row.
    # Unlike a string, a `Text` is never read as markup or emoji codes.
    table.add_row(*(Text("\n".join(column), no_wrap=True, overflow="ellipsis") for column in columns))
    console = Console()
    lines = console.render_lines(table, console.options.update_width(width), pad=False)
    return ["".join(segment.text for segment in line) for line in lines]
