"""Figures on what a project's KBs hold and what they cost, from the index and the local logs.

The fields of `Figures`, `NoteUse` and `DayFigures` are the keys of `recall stats --json`.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from kb_recall.index.database import Index
from kb_recall.index.queries.counts import EntryGroup, NoteStanding
from kb_recall.index.records import STARTING_CONFIDENCE
from kb_recall.reports import usage_history
from kb_recall.reports.usage_history import LoggedEvent, UsageHistory

CHARS_PER_TOKEN = 4
FRAME_CHARS = 400  # around an opening
BYLINE_CHARS = 45  # around each note
TREND_DAYS = 28
ENOUGH_SAVES = 10
MOST_NOTES_LISTED = 5


class Figures(NamedTuple):
    """Of one KB, or of all."""

    notes: int
    readme_items: int  # other than the KB's own promoted notes
    by_tag: dict[str, int]  # the commonest first
    by_state: dict[str, int]
    saves: int  # the notes that are not misses
    misses: int
    verdict: str
    openings: int
    deliveries: int
    failures_after_delivery: int
    tokens_spent: int
    tokens_to_load_everything: int  # at each of those openings
    guard_stops: int
    idle_blocks: int
    idle_tokens_blocked: int


class NoteUse(NamedTuple):
    id: str
    feature: str
    title: str
    confidence: float
    applications: int
    failures: int


class DayFigures(NamedTuple):
    day: str
    saves: int
    misses: int
    deliveries: int
    tokens: int


class Stats(NamedTuple):
    project_name: str
    first_logged_day: str
    total: Figures
    silences: int | None  # they are not counted for each KB
    by_slug: dict[str, Figures]
    most_useful: list[NoteUse]
    least_useful: list[NoteUse]
    trend: list[DayFigures]


def gather(index: Index, only_slug: str = "") -> Stats:
    history = usage_history.read(index.project)
    groups = index.counts.groups(BYLINE_CHARS)
    if only_slug:
        slugs = [only_slug]
        groups = [group for group in groups if group.slug == only_slug]
        events = [event for event in history.events if event.slug == only_slug]
        silences = None
    else:
        slugs = sorted({group.slug for group in groups})
        events = history.events
        silences = history.silences

    ranked = _most_useful_first(index, history, slugs)
    least_useful = [note for note in reversed(ranked) if _is_doubtful(note, history)][:MOST_NOTES_LISTED]
    ended_slugs = {feature.slug for feature in index.features.all() if not feature.is_active}
    item_counts = index.counts.readme_items_by_slug(slugs)
    serving = [note for note in ranked if note not in least_useful and _still_serves(note, ended_slugs)]
    return Stats(
        project_name=index.project.name,
        first_logged_day=history.first_day,
        total=_figures(groups, events, sum(item_counts.values())),
        silences=silences,
        by_slug=_figures_by_slug(slugs, groups, events, item_counts),
        most_useful=[_note_use(note, history) for note in serving[:MOST_NOTES_LISTED]],
        least_useful=[_note_use(note, history) for note in least_useful],
        trend=list(daily_trend(index, slugs, events)),
    )


def _figures_by_slug(
    slugs: list[str], groups: list[EntryGroup], events: list[LoggedEvent], item_counts: dict[str, int]
) -> dict[str, Figures]:
    groups_by_slug = defaultdict(list)
    for group in groups:
        groups_by_slug[group.slug].append(group)
    events_by_slug = usage_history.by_slug(events)
    return {slug: _figures(groups_by_slug[slug], events_by_slug[slug], item_counts.get(slug, 0)) for slug in slugs}


def _figures(groups: list[EntryGroup], events: list[LoggedEvent], readme_items: int) -> Figures:
    tags: Counter[str] = Counter()
    states: Counter[str] = Counter()
    for group in groups:
        if group.is_notes:
            tags[group.tag or "untagged"] += group.entries
            states[group.state] += group.entries
    misses = tags["MISS"]
    saves = tags.total() - misses
    chars_of_everything = FRAME_CHARS + sum(group.chars for group in groups if group.state != "retired")
    hooks = usage_history.totals(events)
    return Figures(
        notes=tags.total(),
        readme_items=readme_items,
        by_tag=dict(tags.most_common()),
        by_state=dict(states.most_common()),
        saves=saves,
        misses=misses,
        verdict=_verdict(saves, misses),
        openings=hooks.openings,
        deliveries=hooks.deliveries,
        failures_after_delivery=hooks.failures,
        tokens_spent=hooks.chars // CHARS_PER_TOKEN,
        tokens_to_load_everything=hooks.openings * chars_of_everything // CHARS_PER_TOKEN,
        guard_stops=hooks.guard_stops,
        idle_blocks=hooks.idle_blocks,
        idle_tokens_blocked=hooks.blocked_tokens,
    )


def _verdict(saves: int, misses: int) -> str:
    """The bands are a rule of thumb, not a measurement."""
    if misses > 1 and misses > saves / 3:
        return "misses are frequent: the KB lacks what agents need"
    if saves < ENOUGH_SAVES:
        return "too few notes to judge"
    if misses > saves / 10:
        return "some misses: `recall audit` shows any that repeat"
    return "misses are rare"


def _most_useful_first(index: Index, history: UsageHistory, slugs: list[str]) -> list[NoteStanding]:
    def rank(note: NoteStanding) -> tuple[float, int]:
        # An outcome is someone's word, and so counts for more than a delivery or a failure that followed one.
        from_outcomes = (note.confidence - STARTING_CONFIDENCE) / 2
        worth = from_outcomes + history.matched[note.id] - 3 * history.failures[note.id]
        return worth, history.delivered[note.id]

    return sorted(index.counts.standings_of_tried(slugs, history.delivered), key=rank, reverse=True)


def _still_serves(note: NoteStanding, ended_slugs: set[str]) -> bool:
    """However often it was once delivered: not if its code has changed, or its work has ended and left it behind."""
    is_left_behind = note.slug in ended_slugs and not note.is_promoted
    return not (note.is_stale or is_left_behind or note.confidence < STARTING_CONFIDENCE)


def _is_doubtful(note: NoteStanding, history: UsageHistory) -> bool:
    return history.failures[note.id] > 0 or note.confidence < STARTING_CONFIDENCE


def _note_use(note: NoteStanding, history: UsageHistory) -> NoteUse:
    return NoteUse(
        id=note.id,
        feature=note.slug,
        title=note.title,
        confidence=note.confidence / 100,
        applications=history.delivered[note.id],
        failures=history.failures[note.id],
    )


def daily_trend(index: Index, slugs: list[str], events: list[LoggedEvent]) -> Iterator[DayFigures]:
    today = datetime.now(UTC).date()
    days = [(today - timedelta(days=ago)).isoformat() for ago in reversed(range(TREND_DAYS))]
    saved = index.counts.saves_by_day(days[0], slugs)  # by the day, and by whether they are misses
    events_by_day = usage_history.by_day(events)
    for day in days:
        hooks = usage_history.totals(events_by_day[day])
        yield DayFigures(
            day=day,
            saves=saved.get((day, False), 0),
            misses=saved.get((day, True), 0),
            deliveries=hooks.deliveries,
            tokens=hooks.chars // CHARS_PER_TOKEN,
        )
