"""mulch's expertise: in `.mulch/expertise`, a file for each domain, with a JSON record on each line."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.importers import labels, listed_files, records, scaffolding
from kb_recall.importers.fields import Fields
from kb_recall.importers.item import Scaffolding, Skipped, SourceItem
from kb_recall.importers.source_document import SourceDocument
from kb_recall.importers.titles import titled, titled_in_whole_sentences
from kb_recall.store import markdown, outside_json

NAME = "mulch"
FOLDER = r"\.mulch"
PLACE = re.compile(rf"/{FOLDER}/expertise/[^/]+\.jsonl$")
_TAGS = {"convention": "rule", "pattern": "pattern", "failure": "gotcha", "decision": "decision"}
_MACHINE_TAGS = {"auto-recorded", "auto-insight"}  # a watchdog's log and a session's statistics
_USED_KEYS = (
    "id", "type", "title", "name", "content", "description", "rationale", "resolution", "files", "diranchors",
    "recordedat", "date", "status", "supersedes",
)  # fmt: skip
_BOOKKEEPING = ("classification", "outcomes", "outcome", "relatesto", "supersessiondemotedat", "anchordecaydemotedat")


def recognises(document: SourceDocument) -> bool:
    return document.is_in(PLACE) or (document.name.endswith(".jsonl") and '"recorded_at"' in document.text)


def read(documents: list[SourceDocument]) -> Iterator[SourceItem | Skipped | Scaffolding]:
    items: dict[tuple[str, str], SourceItem] = {}  # a union merge leaves both versions of a record; the later counts
    successors: dict[str, str] = {}  # by the older id
    for document in documents:
        for line, record in _records(document):
            result = _read_record(document, line, record)
            if not isinstance(result, SourceItem):
                yield result
                continue
            items[result.source, result.key or result.text] = result
            if record.word("status") != "draft":
                older_ids = [name.rpartition(":")[2] for name in record.items("supersedes")]  # or `domain:id`
                successors.update({older: result.key for older in older_ids if older != result.key})
    for item in items.values():
        if item.key in successors:
            item = item._replace(retired=True, replaced_by=successors[item.key])
        yield item


def _records(document: SourceDocument) -> Iterator[tuple[int, Fields]]:
    """A line that is not JSON gives a record with no fields."""
    for number, line in enumerate(document.text.split("\n"), 1):
        if not line.strip() or line.startswith(("#", "//")):
            continue
        try:
            yield number, Fields(outside_json.parse_with_comments(line.rstrip().removesuffix(",")))
        except (ValueError, RecursionError):
            yield number, Fields({})


def _read_record(document: SourceDocument, line: int, record: Fields) -> SourceItem | Skipped | Scaffolding:
    if _MACHINE_TAGS.intersection(record.items("tags")):
        return Scaffolding(document.source, line, scaffolding.GENERATED)
    name = " ".join((record.text("title") or record.text("name")).split())
    text = _text(record)
    if not name and not text:
        return Skipped(document.source, line, "it is not a JSON record with a title, content or description.")
    if not text and " " not in name and name.isascii():  # a bare name such as `add-command`
        return Scaffolding(document.source, line, scaffolding.EMPTY)
    files = [*record.items("files"), *Fields(record.get("evidence")).items("file")]
    files += [f"{folder.rstrip('/')}/" for folder in record.items("diranchors")]
    item = document.item()._replace(
        line=line,
        key=record.text("id"),
        tag=_TAGS.get(record.word("type"), ""),
        files=listed_files.as_triggers(files, document),
        retired=record.word("status") in ("deprecated", "archived"),
    )
    item = labels.dated(item, record.text("date") or record.text("recordedat"))
    domain = document.name.removesuffix(".jsonl")
    footer = "\n".join([f"Topic: {domain}", *record.others(*_USED_KEYS, *_BOOKKEEPING)])
    if " " in name or (name and not (record.text("description") or record.text("content"))):
        item = titled(item, text, heading=name, footer=footer)
    else:  # a name such as `add-command` says too little
        item = titled_in_whole_sentences(item, text, prefix=name, footer=footer)
    if record.word("status") == "draft":
        return records.with_label(item, "Draft")
    return item


def _text(record: Fields) -> str:
    paragraphs = [record.text("content"), record.text("description")]
    if rationale := record.text("rationale"):
        paragraphs.append(f"Why: {rationale}")
    if resolution := record.text("resolution"):
        paragraphs.append(f"Fix: {resolution}")
    return markdown.paragraphs(*paragraphs)
