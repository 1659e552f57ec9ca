"""agentsmesh's `lessons.json`, versions 1 and 2: maps of lessons, topics and triggers, by id."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.importers import labels, rule_reach
from kb_recall.importers.fields import Fields
from kb_recall.importers.item import Skipped, SourceItem
from kb_recall.importers.source_document import SourceDocument
from kb_recall.importers.titles import titled
from kb_recall.store import globs, markdown, outside_json
from kb_recall.store.anchor import Anchor

NAME = "agentsmesh"
PLACE = re.compile(r"/\.agentsmesh/lessons/lessons\.json$")
_LESSONS = re.compile(r'"lessons"\s*:\s*\{', re.IGNORECASE)
_MAP_KEY = re.compile(r'"([^"\n]*)"\s*:\s*\{')
_KEYS = ("rule", "rationale", "topics", "triggers", "status", "supersededby", "scope")


def recognises(document: SourceDocument) -> bool:
    return document.is_in(PLACE) or (".json" in document.name and bool(_LESSONS.search(document.text)))


def read(documents: list[SourceDocument]) -> Iterator[SourceItem | Skipped]:
    for document in documents:
        try:
            yield from _read_file(document, Fields(outside_json.parse_with_comments(document.text)))
        except (ValueError, RecursionError) as error:
            yield Skipped(document.source, getattr(error, "lineno", 1), f"it is not valid JSON: {error}")


def _read_file(document: SourceDocument, top: Fields) -> Iterator[SourceItem | Skipped]:
    lessons = top.get("lessons")
    version = top.text("version").removesuffix(".0")
    if not isinstance(lessons, dict) or version not in ("", "1", "2"):
        yield Skipped(document.source, 1, "it is not a map of lessons in agentsmesh's version 1 or 2.")
        return
    topics = _by_id(top.get("topics"))
    triggers = _by_id(top.get("triggers"))
    lines = _lines(document)
    shared = document.item()
    keys = {key.lower(): key for key in lessons}
    for key, value in lessons.items():
        lesson = Fields(value)
        line = lines.get(key, 1)
        if not lesson.text("rule"):
            yield Skipped(document.source, line, f"the lesson {key} has no rule.")
            continue
        item = shared._replace(line=line, key=key, tag="rule", always=lesson.word("scope") == "always")
        item = _with_status(item, lesson, keys)
        item = _with_triggers(item, lesson, triggers)
        yield from _lesson_notes(item, lesson, topics)


def _with_status(item: SourceItem, lesson: Fields, keys: dict[str, str]) -> SourceItem:
    """`keys` are those of all the lessons, by their lower case."""
    status = lesson.word("status")
    if status == "active":
        return item
    successor = lesson.text("supersededby")
    is_retired = status in ("deprecated", "superseded") or bool(successor)
    return item._replace(retired=is_retired, replaced_by=keys.get(successor.lower(), successor))


def _with_triggers(item: SourceItem, lesson: Fields, triggers: dict[str, Fields]) -> SourceItem:
    files = []
    commands = []
    keywords = []
    unknown = []
    for name in lesson.items("triggers"):
        trigger = triggers.get(name.lower(), Fields({}))
        kind = trigger.word("kind").replace("_", "").replace("-", "")
        pattern = trigger.text("pattern")
        if pattern and kind == "fileglob":
            files += _from_the_root(pattern)
        elif pattern and kind == "commandpattern":
            commands.append(str(trigger.get("pattern")))  # the spaces around it are part of it
        elif pattern and kind == "keyword":
            keywords.append(pattern)
        else:
            unknown.append(name)
    warning = f"its trigger {', '.join(unknown)} is missing or of no known kind." if unknown else ""
    item = rule_reach.with_globs(item, files)
    return item._replace(commands=_unique(commands), keywords=_unique(keywords), warning=warning)


def _from_the_root(pattern: str) -> list[str]:
    """In agentsmesh, `*.md` means the root alone. In a trigger it means any folder, unless it starts with `/`."""
    negation = "!" if pattern.startswith("!") else ""
    glob = pattern.removeprefix("!").removeprefix("./")
    try:
        choices = globs.alternatives(glob)
    except ValueError:
        return [pattern]  # it is named as invalid later
    if all("/" in choice for choice in choices):
        return [negation + glob]
    return [negation + _anchored(choice) for choice in choices]


def _anchored(glob: str) -> str:
    """A plain name is from the root already."""
    if "/" in glob or "**" in glob or not Anchor(glob).may_be_glob:
        return glob
    return f"/{glob}"


def _unique(patterns: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(patterns))


def _lesson_notes(item: SourceItem, lesson: Fields, topics: dict[str, Fields]) -> Iterator[SourceItem]:
    item, rule = labels.labelled(item, lesson.text("rule"))
    item = labels.dated(item, lesson.text("createdat"))
    used = list(_KEYS)
    if item.date:
        used.append("createdat")
    details = [*_reason_and_topics(lesson, topics), *lesson.others(*used)]
    yield titled(item, markdown.paragraphs(rule or item.key, "\n".join(details)))


def _reason_and_topics(lesson: Fields, topics: dict[str, Fields]) -> Iterator[str]:
    if rationale := lesson.text("rationale"):
        yield f"Why: {rationale}"
    for name in lesson.items("topics"):
        topic = topics.get(name.lower(), Fields({}))
        if summary := topic.text("summary"):
            yield f"Topic: {name} ({summary})"
        else:
            yield f"Topic: {name}"


def _by_id(entries: object) -> dict[str, Fields]:
    if not isinstance(entries, dict):
        return {}
    return {key.lower(): Fields(value) for key, value in entries.items()}


def _lines(document: SourceDocument) -> dict[str, int]:
    """The line of each lesson, which a JSON parser does not tell."""
    text = document.text
    lessons = _LESSONS.search(text)
    lines: dict[str, int] = {}
    line = 1
    counted_to = 0
    for key in _MAP_KEY.finditer(text, lessons.end() if lessons else 0):
        line += text.count("\n", counted_to, key.start())
        counted_to = key.start()
        lines.setdefault(key[1], line)
    return lines
