"""What Claude Code's auto memory and Reporecall share: a file for each topic, and `MEMORY.md` as their index."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from kb_recall.errors import RefusedError
from kb_recall.importers import labels
from kb_recall.importers.item import Item
from kb_recall.importers.notes import notes, split_title
from kb_recall.importers.source_document import DATE_KEYS, Document
from kb_recall.importers.splitting import split
from kb_recall.store import files

INDEX = "memory.md"
TYPES = ("user", "feedback", "project", "reference", "wiki")
_RETIRED = ("archived", "superseded", "deprecated")
_BOOKKEEPING = ("nodetype", "originsessionid", "fingerprint", "sourcekind")
_LINK = re.compile(r"\[([^\[\]\n]*)\]\(<?([^()<>:#\n]+\.md)(?:#[^()\n]*)?>?\)", re.IGNORECASE)
_ENTRY = re.compile(r"(?:[-*+]|\d+\.) +\**\[")
_WORD = re.compile(r"\w+")


class Link(NamedTuple):
    path: str
    line: int  # of the list item that is only about this file, or 0
    words: str


def links(index_path: str, text: str) -> list[Link]:
    """An index's links to files that exist, in its folder or below."""
    folder, lines, found = os.path.dirname(index_path), [*text.split("\n"), ""], []
    names = {name.lower(): name for name in os.listdir(folder)}
    for number, line in enumerate(lines):
        targets = _LINK.findall(line)
        for _, target in targets:
            name = os.path.normpath(unquote(target).replace("\\", "/"))
            path = os.path.join(folder, name)
            if not os.path.exists(path):  # written where letter case does not matter
                path = os.path.join(folder, names.get(name.lower(), name))
            if not name.startswith(("..", os.sep)) and os.path.isfile(path):
                is_entry = len(targets) == 1 and _ENTRY.match(line)
                is_whole = is_entry and not lines[number + 1].startswith((" ", "\t"))
                words = _LINK.sub(r"\1", line).split(None, 1)[-1].strip() if is_whole else ""
                found.append(Link(path, number + 1 if is_whole else 0, words))
    return found


def index_links(folder: str) -> dict[str, list[str]]:
    """What the folder's index says of each file that it links to."""
    words: dict[str, list[str]] = {}
    with suppress(OSError, RefusedError):  # an index that cannot be read is reported when it is imported itself
        for path in (os.path.join(folder, name) for name in os.listdir(folder) if name.lower() == INDEX):
            for link in links(path, files.read(path).text):
                words.setdefault(link.path, []).append(link.words)
    return words


def read(documents: list[Document], describe: Callable[[Document], Item], used: tuple[str, ...]) -> Iterator[Item]:
    """`describe` gives a file's item but for the text, which leaves out the `used` keys of its front matter."""
    folders = {os.path.dirname(document.path) for document in documents}
    indexed = {path: words for folder in folders for path, words in index_links(folder).items()}
    for document in documents:
        item = describe(document)
        if document.name == INDEX:
            yield from _index_notes(document, item)
        elif "name" in document.fields or "description" in document.fields:
            yield from _topic_notes(document, item, indexed.get(document.path, []), used)
        else:
            yield from split(document, item, lessons=True)
            for words in filter(None, indexed.get(document.path, [])):
                yield from notes(item, words)


def _index_notes(document: Document, item: Item) -> Iterator[Item]:
    """All but the entries that are kept with their topics. A dangling link's words are all that is left of it."""
    entries = {link.line for link in links(document.path, document.text)}
    return (note for note in split(document, item, lessons=True) if note.line not in entries)


def _topic_notes(document: Document, item: Item, indexed: list[str], used: tuple[str, ...]) -> Iterator[Item]:
    fields, body = document.fields, document.body().lstrip("\n").rstrip()
    name, description = fields.text("name"), fields.text("description")
    is_title = " " in name or not name.isascii() or not description  # as opposed to an id such as `feedback_ci`
    item, opening = labels.labelled(item, name if is_title and name else description)
    title, rest = split_title(opening or document.name)
    stated = [description] if is_title else [f"Name: {name}"] if name else []
    is_retired = fields.word("status") in _RETIRED
    known = ("name", "description", "type", *_BOOKKEEPING, *(DATE_KEYS if item.date else ()), *used)
    others = fields.others(*known, "status" if is_retired or fields.word("status") == "active" else "")
    said = set(_WORD.findall(f"{name} {description} {body} {document.name} summary".lower()))
    others = [line for line in (*others, *indexed) if not said.issuperset(_WORD.findall(line.lower()))]
    paragraphs = (rest, *stated, body, *others) if is_title else (rest, body, *others, *stated)
    item = item._replace(key=fields.text("id") or name or document.name.removesuffix(".md"), retired=is_retired)
    text = "\n\n".join(part for part in paragraphs if part.strip() and part != title)
    for number, note in enumerate(notes(item, text, heading=title)):
        yield note._replace(line=note.line + document.body_start if number else 1)
