"""`recall stats`."""

from __future__ import annotations

import math

from kb_recall.cli import terminal
from kb_recall.cli.note_filters import chosen_slug
from kb_recall.cli.tables import print_table
from kb_recall.cli.terminal import Feature, Json
from kb_recall.quantities import counted
from kb_recall.reports.stats import DayFigures, Figures, NoteUse, Stats, gather

BARS = "·▁▂▃▄▅▆▇█"
MOST_KBS = 20


def run(feature: Feature = "", as_json: Json = False) -> None:
    """Show what the KBs hold, what they cost and which notes help."""
    with terminal.progress() as report_step:
        report_step("Reading the KBs")
        index = terminal.open_index()
        report_step("Reading the logs")
        stats = gather(index, chosen_slug(index, feature))
    if as_json:
        terminal.print_json(_stats_json(stats))
        return
    _print_summary(stats)
    _print_trend(stats.trend)
    _print_busiest(stats.by_slug)
    _print_notes("Most useful", stats.most_useful)
    _print_notes("Least useful", stats.least_useful)


def _stats_json(stats: Stats) -> dict[str, object]:
    return {
        "project": stats.project_name,
        "since": stats.first_logged_day or None,
        **stats.total._asdict(),
        "silent_events": stats.silences,
        "features": [{"slug": slug, **figures._asdict()} for slug, figures in stats.by_slug.items()],
        "most_useful": [note._asdict() for note in stats.most_useful],
        "least_useful": [note._asdict() for note in stats.least_useful],
        "trend": [day._asdict() for day in stats.trend],
    }


def _print_summary(stats: Stats) -> None:
    total = stats.total
    hooks = f"{counted(total.openings, 'opening')}, {counted(total.deliveries, 'delivery', 'deliveries')}"
    if stats.silences is not None:
        hooks += f", silent {counted(stats.silences, 'time')}"
    alternative = f"loading everything at each opening would take {total.tokens_to_load_everything:,}"
    idle_prompts = f"{counted(total.idle_blocks, 'idle prompt')}, of {total.idle_tokens_blocked:,} tokens"
    first_day = stats.first_logged_day or "now"
    held = counted(total.notes, "note")
    if total.readme_items:
        held += f" and {counted(total.readme_items, 'README item')}"
    terminal.say(f"{stats.project_name}: {held}; logs since {first_day}")
    terminal.say(f"Tags       {_tally(total.by_tag)}")
    terminal.say(f"States     {_tally(total.by_state)}")
    terminal.say(f"Misses     {total.misses:,} against {counted(total.saves, 'save')}: {total.verdict}")
    terminal.say(f"Hooks      {hooks}")
    terminal.say(f"Tokens     about {total.tokens_spent:,}; {alternative}")
    terminal.say(f"Stopped    {counted(total.guard_stops, 'action')} by guards; {idle_prompts}")


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {label}" for label, count in counts.items()) or "none"


def _print_trend(days: list[DayFigures]) -> None:
    series = {
        "saves": [day.saves for day in days],
        "misses": [day.misses for day in days],
        "deliveries": [day.deliveries for day in days],
        "tokens": [day.tokens for day in days],
    }
    print()
    rows = [[name, _chart(values), f"{sum(values):,}"] for name, values in series.items()]
    print_table(["Trend", f"The last {len(days)} days", "Total"], rows)


def _chart(values: list[int]) -> str:
    """Heights are rounded up, so that only a zero gets no bar."""
    largest = max(values) or 1
    tallest = len(BARS) - 1
    return "".join(BARS[math.ceil(value * tallest / largest)] for value in values)


def _print_busiest(by_slug: dict[str, Figures]) -> None:
    if not by_slug:
        return
    busiest = sorted(by_slug, key=lambda slug: (by_slug[slug].tokens_spent, by_slug[slug].notes), reverse=True)
    rows = []
    for slug in busiest[:MOST_KBS]:
        kb = by_slug[slug]
        held = kb.notes - kb.by_state.get("retired", 0) + kb.readme_items
        rows.append([slug, held, kb.misses, kb.openings, kb.deliveries, kb.tokens_spent, kb.verdict])
    print()
    print_table(["KB", "Notes", "Misses", "Openings", "Deliveries", "Tokens", "Verdict"], rows)


def _print_notes(heading: str, notes: list[NoteUse]) -> None:
    if not notes:
        return
    rows = [[note.id, note.applications, note.failures, note.confidence, note.title] for note in notes]
    print()
    print_table([heading, "Applied", "Failures", "Confidence", "Title"], rows)
