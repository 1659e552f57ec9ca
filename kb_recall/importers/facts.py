"""What a record states about itself: in its front matter, in `Name: value` lines, in a table or under a heading."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.importers import list_forms
from kb_recall.importers.fields import Fields
from kb_recall.importers.outline import SourceSection, plain_name
from kb_recall.importers.text_blocks import TextBlock, is_comment

_NAME_AND_VALUE = re.compile(
    r"(?:^|[|·] )[-*+>_ \t]*+(?P<name>[^\W\d][\w -]{0,24}?)[*_]* ?[:：][*_]*(?P<value>[^|·\n]*)", re.MULTILINE
)
_HEADINGS_OVER_FACTS = ("metadata", "meta", "links")
_NAMES_OF_COLUMNS = ("status", "date", "author", "deciders")
_BLOCKS_AT_THE_TOP = 12


def stated(record: SourceSection, fields: Fields, names: tuple[str, ...]) -> Iterator[str]:
    """Each value that is given under one of `names`, which are in lower case. The front matter's come first."""
    for name in names:
        if value := fields.text(name.replace(" ", "")):
            yield value
    for name, value in _pairs(record):
        if plain_name(name).replace("-", " ") in names and value.strip():
            yield value.strip()


def _pairs(record: SourceSection) -> Iterator[tuple[str, str]]:
    yield from _pairs_in(record.blocks[:_BLOCKS_AT_THE_TOP])
    for section in record.children:
        name, _, value = section.heading.partition(":")
        if value:
            yield name, value
        elif section.name in _HEADINGS_OVER_FACTS:
            yield from _pairs_in(section.blocks)
        else:
            yield name, "\n".join(block.text for block in _prose(section.blocks))
        if section.name == "status":
            yield from _pairs_in(section.blocks)


def _prose(blocks: list[TextBlock]) -> list[TextBlock]:
    return [block for block in blocks if not (block.is_code or block.is_rule or is_comment(block.text))]


def _pairs_in(blocks: list[TextBlock]) -> Iterator[tuple[str, str]]:
    for block in _prose(blocks):
        if block.kind == "table":
            yield from _pairs_in_table(block)
        else:
            yield from _NAME_AND_VALUE.findall(block.text)


def _pairs_in_table(table: TextBlock) -> list[tuple[str, str]]:
    """Its names stand in a header over one row, or else in its first column."""
    header, _, *rows = map(list_forms.cells, table.text.split("\n"))
    names_in_header = sum(plain_name(cell) in _NAMES_OF_COLUMNS for cell in header)
    if len(rows) == 1 and names_in_header >= 2:
        return list(zip(header, rows[0], strict=False))
    if len(header) == 2 and names_in_header < 2:
        return [(row[0], row[-1]) for row in [header, *rows]]
    return []
