"""`recall stats`."""

from __future__ import annotations

from typing import Any

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Feature, Json
from kb_recall.quantities import counted

BARS = "·▁▂▃▄▅▆▇█"
MOST_FEATURES = 20


def run(feature: Feature = "", as_json: Json = False) -> None:
    """Show what the KBs hold, what they cost and which notes help."""
    from kb_recall.index import lookup
    from kb_recall.reports import stats

    with terminal.progress() as report_step:
        report_step("Reading the KBs")
        index = terminal.open_index()
        report_step("Reading the logs")
        figures = stats.figures(index, feature and lookup.loose_slug(index, feature))
    if as_json:
        terminal.print_json(figures)
        return
    terminal.say("\n".join(_summary(figures)))
    terminal.say(f"\nThe last {len(figures['trend'])} days", bold=True)
    for name in ("saves", "misses", "deliveries", "tokens"):
        values = [day[name] for day in figures["trend"]]
        chart = "".join(BARS[-(-value * (len(BARS) - 1) // max(*values, 1))] for value in values)
        terminal.say(f"{name:<11}{chart}  {sum(values):,}")
    columns = ("slug", "notes", "misses", "openings", "deliveries", "tokens_spent", "verdict")
    busiest = sorted(figures["features"], key=lambda each: (-each["tokens_spent"], -each["notes"]))
    _table(["KB", "Notes", "Misses", "Openings", "Deliveries", "Tokens", "Verdict"], busiest[:MOST_FEATURES], columns)
    for name in ("most_useful", "least_useful"):
        headings = [name.replace("_", " ").capitalize(), "Applied", "Failures", "Confidence", "Title"]
        _table(headings, figures[name], ("id", "applications", "failures", "confidence", "title"))


def _summary(figures: dict[str, Any]) -> list[str]:
    def tally(name: str) -> str:
        return ", ".join(f"{count:,} {label}" for label, count in figures[name].items()) or "none"

    silent = "" if figures["silent_events"] is None else f", silent {counted(figures['silent_events'], 'time')}"
    return [
        f"{figures['project']}: {counted(figures['notes'], 'note')}; logs since {figures['since'] or 'now'}",
        f"Tags       {tally('by_tag')}",
        f"States     {tally('by_state')}",
        f"Misses     {figures['misses']:,} against {counted(figures['saves'], 'save')}: {figures['verdict']}",
        f"Hooks      {counted(figures['openings'], 'opening')}, "
        f"{counted(figures['deliveries'], 'delivery', 'deliveries')}{silent}",
        f"Tokens     about {figures['tokens_spent']:,}; "
        f"loading everything at each opening would take {figures['tokens_to_load_everything']:,}",
        f"Stopped    {counted(figures['guard_stops'], 'action')} by guards; "
        f"{counted(figures['idle_blocks'], 'idle prompt')}, of {figures['idle_tokens_blocked']:,} tokens",
    ]


def _table(headings: list[str], rows: list[dict[str, Any]], columns: tuple[str, ...]) -> None:
    if rows:
        print()
        terminal.print_table(headings, [[str(row[column])[:100] for column in columns] for row in rows])
