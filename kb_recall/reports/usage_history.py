"""What the local logs say of one project."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kb_recall.index.note_details import texts
from kb_recall.store.project import Project


class History:
    def __init__(self) -> None:
        self.delivered = Counter[str]()  # by note id, in any way
        self.matched = Counter[str]()  # by a trigger or its wording, not in an opening
        self.failures = Counter[str]()
        self.events: dict[str, Counter[str]] = defaultdict(Counter)  # by the branch's KB: openings, chars and so on
        self.days: dict[str, Counter[str]] = defaultdict(Counter)
        self.silences: dict[str, int] = {}  # by day
        self.first_day = ""


def read(project: Project) -> History:
    history = History()
    for line in _lines(project):
        event, day, ids = str(line.get("event")), str(line.get("ts"))[:10], texts(line.get("ids"))
        if event not in ("opening", "delivery", "guard", "failure", "block"):
            continue
        history.first_day = min(history.first_day or day, day)
        (history.failures if event == "failure" else history.delivered).update(ids)
        history.matched.update(ids if event in ("delivery", "guard") else [])
        figures = {event: 1, **{name: line[name] for name in ("chars", "tokens") if isinstance(line.get(name), int)}}
        if event == "opening" and line.get("on") == "subagent":
            figures["subagent"] = figures.pop("opening")
        history.events[str(line.get("kb", ""))].update(figures)
        history.days[day].update(figures)
    days = Path(project.state("silence")).glob("*")
    history.silences = {day.name: day.stat().st_size for day in days if day.name >= history.first_day}
    return history


def _lines(project: Project) -> Iterator[dict[str, Any]]:
    for path in sorted(Path(project.home.path).glob("usage.jsonl*"), reverse=True):
        for text in path.read_text("utf-8", "replace").splitlines():
            try:
                line = json.loads(text)
            except ValueError:
                continue  # cut short by a full disk
            if isinstance(line, dict) and line.get("project") == project.name:
                yield line
