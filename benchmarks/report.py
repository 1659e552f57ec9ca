"""Measurements as markdown tables and as a chart."""

import html
import math

CHART_GROUPS = ("Hooks with a server", "MCP, against")
COLOURS = ["#9ecae1", "#4292c6", "#08306b", "#e6550d"]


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


def tables(rows):
    """A figure that misses its target is bold."""
    parts = []
    for group, grouped in _grouped(rows, "group").items():
        sizes = list(_grouped(grouped, "size"))
        lines = [["", *(size or "Figure" for size in sizes), "Target"], ["---"] * (len(sizes) + 2)]
        for measure, same in _grouped(grouped, "measure").items():
            by_size = {row.size: row for row in same}
            targets = dict.fromkeys(f"{row.target:,g}{row.unit}" for row in same if row.target)
            lines.append([measure, *(_cell(by_size.get(size)) for size in sizes), " or ".join(targets)])
        parts.append(f"### {group}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines))
    return "\n\n".join(parts)


def chart(rows):
    """One dot for each size, on a logarithmic scale of our time over that of 0.3.0."""
    rows = [row for row in rows if row.group.startswith(CHART_GROUPS) and "branches" not in row.group]
    measures, sizes = _grouped(rows, "measure"), list(_grouped(rows, "size"))
    height = 70 + 22 * len(measures)

    def x(ratio):
        return round(300 + 110 * (math.log10(min(max(ratio, 0.01), 30)) + 2))

    def text(left, top, words, anchor="start"):
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}">{html.escape(words.replace("`", ""))}</text>'

    shapes = [f'<rect width="720" height="{height}" fill="white"/>']
    for ratio, label in ((0.01, "0.01"), (0.1, "0.1"), (1, "1 (as slow as 0.3.0)"), (10, "10")):
        colour = "#333" if ratio == 1 else "#ddd"
        shapes += [
            f'<path d="M{x(ratio)} 34V{height - 26}" stroke="{colour}"/>',
            text(x(ratio), height - 10, label, "middle"),
        ]
    for number, size in enumerate(sizes):
        shapes += [
            f'<circle cx="{240 + 100 * number}" cy="16" r="5" fill="{COLOURS[number]}"/>',
            text(250 + 100 * number, 20, size),
        ]
    for number, (measure, same) in enumerate(measures.items()):
        top = 48 + 22 * number
        shapes.append(text(285, top + 4, measure, "end"))
        shapes += [
            f'<circle cx="{x(row.figure)}" cy="{top}" r="5" fill="{COLOURS[sizes.index(row.size)]}"/>' for row in same
        ]
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 {height}" font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, text(230, 20, "Notes:", "end").join([shapes[0], ""]), *shapes[1:], "</svg>\n"])
