"""What Claude Code's auto memory and Reporecall share: a file for each topic, and `MEMORY.md` as their index."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from kb_recall.errors import RefusedError
from kb_recall.importers import labels, outline, records, scaffolding, splitting
from kb_recall.importers.fields import Fields
from kb_recall.importers.item import Scaffolding, SourceItem
from kb_recall.importers.source_document import DATE_KEYS, SourceDocument
from kb_recall.importers.titles import split_title, titled
from kb_recall.store import files, markdown

INDEX = "memory.md"
TYPES = ("user", "feedback", "project", "reference", "wiki")
_RETIRED = ("archived", "superseded", "deprecated")
_BOOKKEEPING = ("nodetype", "originsessionid", "fingerprint", "sourcekind")
_LINK = re.compile(r"\[([^\[\]\n]*)\]\(<?([^()<>:#\n]+\.md)(?:#[^()\n]*)?>?\)", re.IGNORECASE)
_ENTRY = re.compile(r"(?:[-*+]|\d+\.) +\**\[")
_WORD = re.compile(r"\w+")


class IndexLink(NamedTuple):
    path: str
    line: int = 0  # of the list item that is only about this file, if there is one
    words: str = ""  # of that item


def links(index_path: str, text: str) -> list[IndexLink]:
    """An index's links to files that exist, in its folder or below."""
    folder = os.path.dirname(index_path)
    names = {name.lower(): name for name in os.listdir(folder)}
    found = []
    for number, (line, next_line) in enumerate(pairwise([*text.split("\n"), ""]), 1):
        targets = [target for _, target in _LINK.findall(line)]
        is_about_one_file = len(targets) == 1 and _ENTRY.match(line) and not next_line.startswith((" ", "\t"))
        for target in targets:
            path = _linked_file(target, folder, names)
            if path and is_about_one_file:
                without_bullet = _LINK.sub(r"\1", line).split(maxsplit=1)[-1]
                found.append(IndexLink(path, number, without_bullet.strip()))
            elif path:
                found.append(IndexLink(path))
    return found


def _linked_file(target: str, folder: str, names_by_lower_case: dict[str, str]) -> str:
    """Empty if there is no such file in the folder or below."""
    name = os.path.normpath(unquote(target).replace("\\", "/"))
    if name.startswith(("..", os.sep)):
        return ""
    path = os.path.join(folder, name)
    if not os.path.exists(path):  # written where letter case does not matter
        path = os.path.join(folder, names_by_lower_case.get(name.lower(), name))
    return path if os.path.isfile(path) else ""


def index_links(folder: str) -> dict[str, list[str]]:
    """What the folder's index says of each file that it links to."""
    words: dict[str, list[str]] = {}
    with suppress(OSError, RefusedError):  # an index that cannot be read is reported when it is imported itself
        indexes = [os.path.join(folder, name) for name in os.listdir(folder) if name.lower() == INDEX]
        for path in indexes:
            for link in links(path, files.read(path).text):
                words.setdefault(link.path, []).append(link.words)
    return words


def read(
    documents: list[SourceDocument], describe: Callable[[SourceDocument], SourceItem], used_keys: tuple[str, ...]
) -> Iterator[SourceItem | Scaffolding]:
    """`describe` gives a file's item but for the text, which leaves out the `used_keys` of its front matter."""
    indexed: dict[str, list[str]] = {}
    for folder in {os.path.dirname(document.path) for document in documents}:
        indexed.update(index_links(folder))
    for document in documents:
        item = describe(document)
        index_says = [words for words in indexed.get(document.path, []) if words]
        if document.name == INDEX:
            yield from _index_notes(document, item)
        elif "name" in document.fields or "description" in document.fields:
            yield _topic_note(document, item, index_says, used_keys)
        else:
            yield from _plain_topic_notes(document, item, index_says)


def _index_notes(document: SourceDocument, item: SourceItem) -> Iterator[SourceItem | Scaffolding]:
    """All but the entries that are kept with their topics. A dangling link's words are all that is left of it."""
    entries = {link.line for link in links(document.path, document.text)} - {0}
    if entries:
        yield Scaffolding(document.source, min(entries), scaffolding.INDEX)
    lines = document.text.split("\n")
    for number in entries:
        lines[number - 1] = ""
    document.text = "\n".join(lines)
    for result in splitting.sections_in(document, outline.of(document), item):
        if isinstance(result, SourceItem) or not entries:
            yield result


def _plain_topic_notes(
    document: SourceDocument, item: SourceItem, index_says: list[str]
) -> Iterator[SourceItem | Scaffolding]:
    """Of a file with no front matter. What the index says of it closes its first note."""
    for result in splitting.split(document, item):
        if isinstance(result, SourceItem) and index_says:
            extras = _with_new_words(index_says, said=f"{result.text} {document.name}")
            result = result._replace(text=markdown.paragraphs(result.text, *extras))
            index_says = []
        yield result


def _topic_note(
    document: SourceDocument, item: SourceItem, index_says: list[str], used_keys: tuple[str, ...]
) -> SourceItem:
    fields = document.fields
    name = fields.text("name")
    description = fields.text("description")
    body = document.body().lstrip("\n").rstrip()
    name_is_an_id = " " not in name and name.isascii() and bool(description)  # such as `feedback_ci`
    headline = description if name_is_an_id else name
    item, opening = labels.labelled(item, headline)
    title, rest = split_title(opening or document.name)

    extras = [*_other_fields(fields, item, used_keys), *index_says]
    already_said = f"{name} {description} {body} {document.name} summary"
    extras = _with_new_words(extras, said=already_said)
    if name_is_an_id:
        paragraphs = [rest, body, *extras]
        if name:
            paragraphs.append(f"Name: {name}")
    else:
        paragraphs = [rest, description, body, *extras]
    text = markdown.paragraphs(*(each for each in paragraphs if each.strip() and each != title))

    key = fields.text("id") or name or document.name.removesuffix(".md")
    item = item._replace(key=key, retired=fields.word("status") in _RETIRED)
    item = records.with_listed_files(item, outline.of(document), fields, document)
    return titled(item, text, heading=title)


def _other_fields(fields: Fields, item: SourceItem, used_keys: tuple[str, ...]) -> list[str]:
    used = ["name", "description", "type", *_BOOKKEEPING, *used_keys]
    if item.date:
        used += DATE_KEYS
    if fields.word("status") in ("active", *_RETIRED):
        used.append("status")
    return fields.others(*used)


def _with_new_words(lines: list[str], said: str) -> list[str]:
    known = set(_WORD.findall(said.lower()))
    return [line for line in lines if not known.issuperset(_WORD.findall(line.lower()))]
