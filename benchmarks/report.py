"""Measurements as markdown tables."""

import command_times
import hook_times
import server_times

HEADLINE_SIZES = ("50", "5,000", "50,000")
# What docs/performance.md calls each figure, what it is a share of, and the group and measure that give it.
HEADLINES = [
    ("A prompt", "0.3.0's prompt hook", hook_times.WITH_SERVER, "A prompt"),
    ("A silent tool event", "The same", hook_times.WITH_SERVER, "A file event that matches nothing"),
    ("An opening", "The same", hook_times.WITH_SERVER, "An opening"),
    ("A prompt, with no server", "The same", hook_times.WITHOUT_SERVER, "A prompt"),
    ("Server start", "The same in 0.3.0", server_times.GROUP, "Start, to the tool list"),
    ("`search_features`", "The same in 0.3.0", server_times.GROUP, "`search_features`"),
    ("`save_memory`", "The same in 0.3.0", server_times.GROUP, "`save_memory`"),
    ("`list_features`", "The same in 0.3.0", server_times.GROUP, "`list_features`"),
    ("`update_memory`", "Our own save", server_times.ALONE, "`update_memory`"),
    ("`recall search`", "Importing Typer", command_times.EVERYDAY, "`search`"),
    ("`recall save`", "Importing Typer", command_times.EVERYDAY, "`save`"),
    ("`recall audit`", "Starting `recall`", command_times.OTHERS, "`audit`"),
]


def _number(value):
    for least, decimals in ((20, 0), (3, 1), (0.1, 2)):
        if value >= least:
            return f"{value:,.{decimals}f}"
    return f"{value:.3f}"


def _cell(row):
    if row is None:
        return ""
    text = _number(row.figure) + row.unit
    if not row.is_met:
        text = f"**{text}**"
    if row.seconds:
        text += f" ({_number(row.seconds * 1000)} ms)"
    return text


def _grouped(rows, field):
    groups = {}
    for row in rows:
        groups.setdefault(getattr(row, field), []).append(row)
    return groups


def _targets(rows):
    targets = dict.fromkeys(f"{row.target:,g}{row.unit}" for row in rows if row.target)
    return " or ".join(targets)


def _table(headings, lines):
    ruled = [headings, ["---"] * len(headings), *lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in ruled)


def _cells(rows, sizes):
    """One measure's figure at each size, and its target."""
    by_size = {row.size: row for row in rows}
    return [*(_cell(by_size.get(size)) for size in sizes), _targets(rows)]


def tables(rows):
    """Every figure. One that misses its target is bold."""
    parts = []
    for group, grouped in _grouped(rows, "group").items():
        sizes = list(_grouped(grouped, "size"))
        lines = [[measure, *_cells(same, sizes)] for measure, same in _grouped(grouped, "measure").items()]
        headings = ["", *(size or "Figure" for size in sizes), "Target"]
        parts.append(f"### {group}\n\n{_table(headings, lines)}")
    return "\n\n".join(parts)


def headlines(rows):
    lines = []
    for name, yardstick, group, measure in HEADLINES:
        same = [row for row in rows if (row.group, row.measure) == (group, measure)]
        lines.append([name, yardstick, *_cells(same, HEADLINE_SIZES)])
    return _table(["", "As a share of", *(f"{size} notes" for size in HEADLINE_SIZES), "Target"], lines)
