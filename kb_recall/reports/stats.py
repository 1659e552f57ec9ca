"""Figures on what a project's KBs hold and what they cost, from the index and the local logs."""

from __future__ import annotations

from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from typing import Any

from kb_recall.index.database import Index
from kb_recall.reports import usage_history

CHARS_PER_TOKEN = 4
FRAME_CHARS, BYLINE_CHARS = 400, 45  # around an opening, and around each note
TREND_DAYS = 28
ENOUGH_SAVES = 10
LISTED = 5


def figures(index: Index, only: str = "") -> dict[str, Any]:
    """For the project, or for its KB `only`."""
    use = usage_history.read(index.project)
    tags, states, chars = (
        defaultdict[str, Counter[str]](Counter),
        defaultdict[str, Counter[str]](Counter),
        Counter[str](),
    )
    for kb, is_note, tag, state, count, length in index.counts.groups(BYLINE_CHARS):
        chars[kb] += 0 if state == "retired" else length
        if is_note:
            tags[kb][tag or "untagged"] += count
            states[kb][state] += count
    kbs = [only] if only else sorted(chars)
    events = sum((use.events[kb] for kb in (kbs if only else use.events)), Counter[str]())
    all_tags, all_states = (sum((each[kb] for kb in kbs), Counter[str]()) for each in (tags, states))
    return {
        "project": index.project.name,
        "since": use.first_day or None,
        **_summary(all_tags, all_states, events, sum(chars[kb] for kb in kbs)),
        "silent_events": None if only else sum(use.silences.values()),
        "features": [{"slug": kb, **_summary(tags[kb], states[kb], use.events[kb], chars[kb])} for kb in kbs],
        **_usefulness(index, use, kbs),
        "trend": _trend(index, use, kbs),
    }


def _summary(tags: Counter[str], states: Counter[str], events: Counter[str], chars: int) -> dict[str, Any]:
    misses, saves = tags["MISS"], tags.total() - tags["MISS"]
    return {
        "notes": tags.total(),
        "by_tag": dict(tags.most_common()),
        "by_state": dict(states.most_common()),
        "saves": saves,
        "misses": misses,
        "verdict": _verdict(saves, misses),
        "openings": events["opening"] + events["subagent"],
        "deliveries": events["delivery"],
        "failures_after_delivery": events["failure"],
        "tokens_spent": events["chars"] // CHARS_PER_TOKEN,
        "tokens_to_load_everything": (events["opening"] + events["subagent"])
        * (chars + FRAME_CHARS)
        // CHARS_PER_TOKEN,
        "guard_stops": events["guard"],
        "idle_blocks": events["block"],
        "idle_tokens_blocked": events["tokens"],
    }


def _verdict(saves: int, misses: int) -> str:
    """The bands are a rule of thumb, not a measurement."""
    if misses > max(saves / 3, 1):
        return "misses are frequent: the KB lacks what agents need"
    if saves < ENOUGH_SAVES:
        return "too few notes to judge"
    return "misses are rare" if misses <= saves / 10 else "some misses: `recall audit` shows any that repeat"


def _usefulness(index: Index, use: usage_history.History, kbs: list[str]) -> dict[str, Any]:
    notes = index.counts.standings_of_tried(kbs, use.delivered)
    # An outcome is someone's word, and so counts for more than a delivery or a failure that followed one.
    worth = {each.id: (each.confidence - 50) / 2 + use.matched[each.id] - 3 * use.failures[each.id] for each in notes}
    notes.sort(key=lambda note: (-worth[note.id], -use.delivered[note.id]))
    rows: list[dict[str, Any]] = [
        {"id": note.id, "feature": note.slug, "title": note.title, "confidence": note.confidence / 100}
        | {"applications": use.delivered[note.id], "failures": use.failures[note.id]}
        for note in notes
    ]
    doubtful = [row for row in reversed(rows) if row["failures"] or row["confidence"] < 0.5][:LISTED]
    return {"most_useful": [row for row in rows if row not in doubtful][:LISTED], "least_useful": doubtful}


def _trend(index: Index, use: usage_history.History, kbs: list[str]) -> list[dict[str, Any]]:
    today = datetime.now(UTC).date()
    days = [(today - timedelta(days=ago)).isoformat() for ago in reversed(range(TREND_DAYS))]
    counts = Counter(index.counts.saves_by_day(days[0], kbs))
    return [
        {"day": day, "saves": counts[day, False], "misses": counts[day, True], "deliveries": use.days[day]["delivery"]}
        | {"tokens": use.days[day]["chars"] // CHARS_PER_TOKEN}
        for day in days
    ]
