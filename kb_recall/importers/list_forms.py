"""Lists that are not typed as markdown lists: pasted bullets, a log's lines, and a table with a column of dates."""

from __future__ import annotations

import re

from kb_recall.importers import labels
from kb_recall.importers.text_blocks import FENCE, TextBlock

_PASTED_BULLET = r"[•・●▪◦][ \t\xa0]*|– "
_MARKER_AND_ODD_SPACE = r"(?P<marker> *+(?:[-*+]|\d{1,9}[.)]|#{1,6}))[\xa0\u3000]"
_START_OF_A_LOG_LINE = r"(?=\[\d{4}-\d\d-\d\d[^\]\n]{0,20}\]:? +(?!https?:)\S)"
_CODE_OR_ODD_MARKER = re.compile(
    rf"(?P<code>{FENCE.pattern})|^(?:{_PASTED_BULLET}|{_MARKER_AND_ODD_SPACE}|{_START_OF_A_LOG_LINE})", re.MULTILINE
)
_CELL_END = re.compile(r"(?<!\\)\|")


def with_markdown_markers(text: str) -> str:
    """Text pasted from a page has `•` for a bullet, or a no-break space after it, and a log has only `[date]`."""
    return _CODE_OR_ODD_MARKER.sub(_markdown_marker, text)


def _markdown_marker(found: re.Match[str]) -> str:
    if found["code"]:
        return found["code"]
    marker = found["marker"] or "-"
    return f"{marker} "


def with_dated_rows_as_items(blocks: list[TextBlock]) -> list[TextBlock]:
    """A table with a column of dates is a list of lessons, one a row. Any other table means nothing in parts."""
    changed = []
    for block in blocks:
        if block.kind == "table" and (rows := _dated_rows(block)):
            changed += rows
        else:
            changed.append(block)
    return changed


def _dated_rows(table: TextBlock) -> list[TextBlock]:
    names, _, *rows = map(cells, table.text.split("\n"))
    if any(len(row) != len(names) for row in rows):
        return []
    date_column = _date_column(rows, len(names))
    if date_column is None:
        return []
    items = []
    for line, row in enumerate(rows, table.end - len(rows)):
        fields = [f"{names[column]}: {cell}" for column, cell in enumerate(row) if cell and column != date_column]
        text = f"- {row[date_column]}: " + "\n  ".join(fields)
        items.append(TextBlock("item", line, line + 1, text))
    return items


def cells(row: str) -> list[str]:
    return [cell.strip() for cell in _CELL_END.split(row.strip().strip("|"))]


def _date_column(rows: list[list[str]], width: int) -> int | None:
    for column in range(width):
        if all(labels.is_date(row[column]) for row in rows):
            return column
    return None
