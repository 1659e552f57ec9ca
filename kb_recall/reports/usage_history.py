"""What the local logs say of one project."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from kb_recall.index.note_details import texts
from kb_recall.store.project import Project


class LoggedKind(StrEnum):
    """What a hook did. The log's other lines, such as tool calls, are not read."""

    OPENING = "opening"
    DELIVERY = "delivery"  # by a trigger or by wording
    GUARD = "guard"
    FAILURE = "failure"  # of a command, soon after a delivery
    BLOCK = "block"  # of a prompt into an idle conversation


class LoggedEvent(NamedTuple):
    kind: LoggedKind
    day: str
    slug: str  # the KB of the branch that it happened on
    note_ids: list[str]
    chars: int  # sent to the model
    blocked_tokens: int


class HookTotals(NamedTuple):
    openings: int
    deliveries: int
    guard_stops: int
    failures: int
    idle_blocks: int
    chars: int
    blocked_tokens: int


class UsageHistory(NamedTuple):
    events: list[LoggedEvent]
    first_day: str  # empty if nothing is logged
    silences: int  # events that a hook answered with nothing
    # These are by note id.
    delivered: Counter[str]  # in any way
    matched: Counter[str]  # by a trigger or by wording, and not in an opening
    failures: Counter[str]


def read(project: Project) -> UsageHistory:
    events = list(_events(project))
    first_day = min((event.day for event in events), default="")
    return UsageHistory(
        events=events,
        first_day=first_day,
        silences=_silences_since(project, first_day),
        delivered=_times_named(events, set(LoggedKind) - {LoggedKind.FAILURE}),
        matched=_times_named(events, {LoggedKind.DELIVERY, LoggedKind.GUARD}),
        failures=_times_named(events, {LoggedKind.FAILURE}),
    )


def by_slug(events: list[LoggedEvent]) -> defaultdict[str, list[LoggedEvent]]:
    grouped = defaultdict(list)
    for event in events:
        grouped[event.slug].append(event)
    return grouped


def by_day(events: list[LoggedEvent]) -> defaultdict[str, list[LoggedEvent]]:
    grouped = defaultdict(list)
    for event in events:
        grouped[event.day].append(event)
    return grouped


def totals(events: list[LoggedEvent]) -> HookTotals:
    kinds = Counter(event.kind for event in events)
    return HookTotals(
        openings=kinds[LoggedKind.OPENING],
        deliveries=kinds[LoggedKind.DELIVERY],
        guard_stops=kinds[LoggedKind.GUARD],
        failures=kinds[LoggedKind.FAILURE],
        idle_blocks=kinds[LoggedKind.BLOCK],
        chars=sum(event.chars for event in events),
        blocked_tokens=sum(event.blocked_tokens for event in events),
    )


def _times_named(events: Iterable[LoggedEvent], kinds: set[LoggedKind]) -> Counter[str]:
    return Counter(note_id for event in events if event.kind in kinds for note_id in event.note_ids)


def _silences_since(project: Project, first_day: str) -> int:
    """Each day has a file, with a byte for each silence."""
    day_files = Path(project.state("silence")).glob("*")
    return sum(path.stat().st_size for path in day_files if path.name >= first_day)


def _events(project: Project) -> Iterator[LoggedEvent]:
    for line in _log_lines(project):
        try:
            kind = LoggedKind(str(line.get("event")))
        except ValueError:
            continue
        yield LoggedEvent(
            kind=kind,
            day=str(line.get("ts"))[:10],
            slug=str(line.get("kb", "")),
            note_ids=texts(line.get("ids")),
            chars=_number(line.get("chars")),
            blocked_tokens=_number(line.get("tokens")),
        )


def _number(value: object) -> int:
    return value if isinstance(value, int) else 0


def _log_lines(project: Project) -> Iterator[Mapping[str, object]]:
    for path in Path(project.home.path).glob("usage.jsonl*"):
        for text in path.read_text("utf-8", "replace").splitlines():
            try:
                line = json.loads(text)
            except ValueError:
                continue  # cut short by a full disk
            if isinstance(line, dict) and line.get("project") == project.name:
                yield line
