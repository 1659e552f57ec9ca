"""agentsmesh's `lessons.json`, versions 1 and 2: maps of lessons, topics and triggers, by id."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from kb_recall import json_text
from kb_recall.importers import labels
from kb_recall.importers.item import Item, Skipped
from kb_recall.importers.notes import notes
from kb_recall.importers.source_document import Document, Fields

NAME = "agentsmesh"
PLACE = re.compile(r"/\.agentsmesh/lessons/lessons\.json$")
_LESSONS = re.compile(r'"lessons"\s*:\s*\{', re.IGNORECASE)
_MAP_KEY = re.compile(r'"([^"\n]*)"\s*:\s*\{')
_KEYS = ("rule", "rationale", "topics", "triggers", "status", "supersededby", "scope")


def recognises(document: Document) -> bool:
    return document.is_in(PLACE) or (".json" in document.name and bool(_LESSONS.search(document.text)))


def read(documents: list[Document]) -> Iterator[Item | Skipped]:
    for document in documents:
        try:
            yield from _read_file(document, Fields(json_text.loads(document.text)))
        except (ValueError, RecursionError) as error:
            yield Skipped(document.source, getattr(error, "lineno", 1), f"it is not valid JSON: {error}")


def _read_file(document: Document, top: Fields) -> Iterator[Item | Skipped]:
    lessons, version = top.get("lessons"), top.text("version")
    if not isinstance(lessons, dict) or version.removesuffix(".0") not in ("", "1", "2"):
        yield Skipped(document.source, 1, "it is not a map of lessons in agentsmesh's version 1 or 2.")
        return
    topics, triggers, lines, shared = (
        _by_id(top.get("topics")),
        _by_id(top.get("triggers")),
        _lines(document),
        document.item(),
    )
    keys = {key.lower(): key for key in lessons}
    for key, value in lessons.items():
        lesson, line = Fields(value), lines.get(key, 1)
        if not lesson.text("rule"):
            yield Skipped(document.source, line, f"the lesson {key} has no rule.")
            continue
        successor, status = lesson.text("supersededby"), lesson.word("status")
        item = shared._replace(
            line=line,
            key=key,
            tag="rule",
            always=lesson.word("scope") == "always",
            retired=status in ("deprecated", "superseded") or (bool(successor) and status != "active"),
            replaced_by="" if status == "active" else keys.get(successor.lower(), successor),
        )
        item, rule = labels.labelled(_triggered(item, lesson, triggers), lesson.text("rule"))
        item = labels.dated(item, lesson.text("createdat"))
        details = [*_details(lesson, topics), *lesson.others(*_KEYS, "createdat" if item.date else "")]
        for note in notes(item, "\n\n".join(filter(None, (rule or key, "\n".join(details))))):
            yield note._replace(line=line)


def _details(lesson: Fields, topics: dict[str, Fields]) -> Iterator[str]:
    if rationale := lesson.text("rationale"):
        yield f"Why: {rationale}"
    for topic in lesson.items("topics"):
        summary = topics[topic.lower()].text("summary") if topic.lower() in topics else ""
        yield f"Topic: {topic} ({summary})" if summary else f"Topic: {topic}"


def _triggered(item: Item, lesson: Fields, triggers: dict[str, Fields]) -> Item:
    patterns: dict[str, dict[str, None]] = {"fileglob": {}, "commandpattern": {}, "keyword": {}}
    unknown = []
    for name in lesson.items("triggers"):
        trigger = triggers.get(name.lower())
        kind = trigger.word("kind").replace("_", "").replace("-", "") if trigger else ""
        if trigger and kind in patterns and trigger.text("pattern"):
            # The spaces around a command pattern are part of it.
            patterns[kind][str(trigger.get("pattern")) if kind == "commandpattern" else trigger.text("pattern")] = None
        else:
            unknown.append(name)
    files, commands, keywords = map(tuple, patterns.values())
    warning = f"its trigger {', '.join(unknown)} is missing or of no known kind." if unknown else ""
    return item._replace(files=files, commands=commands, keywords=keywords, warning=warning)


def _by_id(entries: Any) -> dict[str, Fields]:
    return {key.lower(): Fields(value) for key, value in entries.items()} if isinstance(entries, dict) else {}


def _lines(document: Document) -> dict[str, int]:
    """The line of each lesson, which a JSON parser does not tell."""
    text, lessons = document.text, _LESSONS.search(document.text)
    lines: dict[str, int] = {}
    line, counted = 1, 0
    for key in _MAP_KEY.finditer(text, lessons.end() if lessons else 0):
        line, counted = line + text.count("\n", counted, key.start()), key.start()
        lines.setdefault(key[1], line)
    return lines
