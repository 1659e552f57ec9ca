"""Tables for people. A row is one line: a terminal cuts the widest cells to fit, and a pipe gets every cell whole."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Sequence

import typer
from rich.cells import cell_len, set_cell_size

from kb_recall.safe_text import inert

GAP = 2  # between columns


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """The first column should name the row: it is the last to be cut."""
    columns = [[_one_line(cell) for cell in column] for column in zip(headings, *rows, strict=True)]
    lines = _draw_uncut(columns)
    if sys.stdout.isatty():
        width = shutil.get_terminal_size().columns
        if max(map(cell_len, lines)) > width:
            lines = _draw_cut(columns, width)
    heading, *body = [line.rstrip() for line in lines]
    typer.secho(heading, bold=True)
    print(*body, sep="\n")


def _one_line(cell: object) -> str:
    return " ".join(inert(str(cell)).split())


def _draw_uncut(columns: list[list[str]]) -> list[str]:
    *aligned, last = columns
    return ["".join(cells) for cells in zip(*map(_padded, aligned), last, strict=True)]


def _padded(column: list[str]) -> list[str]:
    width = max(map(cell_len, column)) + GAP
    return [set_cell_size(cell, width) for cell in column]


def _draw_cut(columns: list[list[str]], width: int) -> list[str]:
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
