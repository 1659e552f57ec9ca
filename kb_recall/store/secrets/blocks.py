"""Values that stand apart from their names: in a table, in a field of their own, or on a later line."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.store.secrets import named
from kb_recall.store.secrets.candidate import Candidate, Role, Tie
from kb_recall.store.secrets.names import role_of
from kb_recall.store.secrets.reading import value_at_start

_NAME_FIELD = r"""(?i)\{? ?["']?(?:name|key|parameterkey)["']? ?[:=] ?(\S{1,80})|<(?:key|name)>(.{1,80})</\w+>"""
_VALUE_FIELD = r"""(?i)["']?(?:value|default|parametervalue)["']? ?[:=] ?|<(?:string|value)>"""
_VARIABLE = r'variable "(\w{1,80})" \{'
_LEADS_ON = r"(?:[:=]\**|: [|>][+-]?| is| \\|<\w+>)$"
_LAST_OF_A_LEAD = (*":=*|>+-\\", " is")  # a quick test, which spares most lines that pattern
_INSERT = r"(?i)\((?P<columns>[^()]{1,400})\) values ?\((?=(?P<values>.{1,800}))"
_FENCE = ("```", "~~~")
_TABLE_RULE = r"\|? ?:?-+:? ?\|[ :|-]*"
_CSV_HEADING = r'"?[A-Za-z_][A-Za-z_ -]{0,30}"?(?:(?P<separator>[,;\t])"?[A-Za-z_][\w -]{0,30}"?){1,40}'
_NAMES_A_LIST = r"(?i)(?:pass\w+|secrets?|tokens?|keys?|cred\w+)(?: are| (?:for|on) [\w -]{1,40}| \(.{1,40}\))?\**:\**$"
_LIST_ITEM = r"(?:[-*+]|\d{1,3}[.)]) +(?:[\w @.()-]{1,60}?(?::| [=/–—-]) +)?(?P<value>\S+)(?: \(.{1,60}\))?"
_LONGEST_LEAD = 200
_LONGEST_MANIFEST = 30


def candidates(line: str, lines: list[str], place: int) -> Iterator[Candidate]:
    """`line` is `lines[place]` as it was typed."""
    if "value" in line.lower():
        yield from _inserted(line)
    below = [each.strip() for each in lines[place + 1 : place + 4]]
    if not below:
        return
    if "|" in line and re.fullmatch(_TABLE_RULE, below[0]):
        yield from _in_columns(line, lines, place)
    elif line == "kind: Secret":
        yield from _in_secret_manifest(lines[place + 1 : place + _LONGEST_MANIFEST])
    elif field := re.fullmatch(_NAME_FIELD, line) or re.fullmatch(_VARIABLE, line):
        yield from _in_value_field(field[field.lastindex or 0], below)
    elif separator := _separator_of_heading(line):
        yield from _in_csv(line, separator, lines, place)
    elif line.endswith(_LAST_OF_A_LEAD) and re.search(_LEADS_ON, line[-_LONGEST_LEAD:]):
        yield from _on_its_own_line(line[-_LONGEST_LEAD:], below)
        yield from _in_list(line[-_LONGEST_LEAD:], lines, place)


def _in_columns(heading: str, lines: list[str], place: int) -> Iterator[Candidate]:
    roles = [role_of(cell) for cell in _cells(heading)]
    for row in range(place + 2, len(lines)):
        text = lines[row].strip()
        if "|" not in text or text.startswith("<!--") or re.fullmatch(_TABLE_RULE, text):
            return
        for role, cell in zip(roles, _cells(text), strict=False):
            if role:
                yield Candidate(value_at_start(cell).text, role, Tie.STATED, row - place)


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.strip("|").split("|")]


def _separator_of_heading(line: str) -> str | None:
    """If the line heads CSV that has a column of credentials."""
    heading = re.fullmatch(_CSV_HEADING, line)
    if heading and any(map(role_of, line.split(heading["separator"]))):
        return heading["separator"]
    return None


def _in_csv(heading: str, separator: str, lines: list[str], place: int) -> Iterator[Candidate]:
    roles = [role_of(cell) for cell in heading.split(separator)]
    for row in range(place + 1, len(lines)):
        text = lines[row].strip()
        cells = text.split(separator)
        if len(cells) != len(roles):
            return
        for role, cell in zip(roles, cells, strict=True):
            if role:
                yield Candidate(value_at_start(cell.strip()).text, role, Tie.STATED, row - place)
        if _separator_of_heading(text):  # it is a heading in its turn, and no row is read twice
            return


def _in_list(lead: str, lines: list[str], place: int) -> Iterator[Candidate]:
    """Under "Passwords:", items that are a value alone, or a label and a value."""
    role = role_of(lead)
    if role is None or not re.search(_NAMES_A_LIST, lead):
        return
    for row in range(place + 1, len(lines)):
        text = lines[row].strip()
        if not text and row == place + 1:
            continue
        item = re.fullmatch(_LIST_ITEM, text)
        if not item or text.rstrip("*").endswith(":"):
            return
        yield Candidate(value_at_start(item["value"]).text, role, Tie.ADJACENT, row - place)


def _inserted(line: str) -> Iterator[Candidate]:
    """SQL's INSERT is a table on one line."""
    for found in re.finditer(_INSERT, line):
        roles = [role_of(column) for column in found["columns"].split(",")]
        for role, cell in zip(roles, re.findall(r"(?:'[^']*'|[^,\s])+", found["values"]), strict=False):
            if role:
                yield Candidate(value_at_start(cell).text, role, Tie.LITERAL)


def _in_value_field(label: str, below: list[str]) -> Iterator[Candidate]:
    """As Kubernetes, Terraform and property lists pair a name with a value."""
    role = role_of(label)
    if role is None:
        return
    for distance, text in enumerate(below, 1):
        if field := re.match(_VALUE_FIELD, text):
            yield Candidate(value_at_start(text, field.end()).text, role, Tie.LITERAL, distance)
        if not text.startswith(("type", "description", "sensitive")):
            return


def _in_secret_manifest(below: list[str]) -> Iterator[Candidate]:
    """All the data of a Kubernetes Secret is secret, whatever its names are."""
    is_in_data = False
    for distance, text in enumerate(below, 1):
        name, colon, value = text.strip().partition(":")
        if not colon or name == "kind" or name.startswith("<!--"):
            return
        if not value:
            is_in_data = name in ("data", "stringData")
        elif is_in_data:
            yield Candidate(value_at_start(value.strip()).text, Role.SECRET, Tie.ADJACENT, distance)


def _on_its_own_line(lead: str, below: list[str]) -> Iterator[Candidate]:
    """The line is read as if it went on with the value."""
    for distance, text in enumerate(below, 1):
        if not text or text.startswith(_FENCE):
            continue
        if " " not in text and not text.endswith(":"):
            joined = re.sub(r" (?:[|>][+-]?|\\)$", "", lead) + " " + text
            for candidate in named.candidates(joined):
                if candidate.value in text:
                    yield candidate._replace(lines_below=distance)
        return
