"""A KB's README: front matter, then `##` sections made of items. Edits touch only their own lines."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from kb_recall.store import front_matter, markdown
from kb_recall.store.note import ID, NoteText, as_conflict, as_item, item_body

SECTIONS = (
    "overview", "key_files", "technical_stack", "business_rules", "architecture",
    "critical_warnings", "open_items", "checklist", "related_tickets",
)  # fmt: skip
# Notes with these tags are worth promoting, and outlast their feature.
SECTION_FOR_LASTING_TAG = {
    "gotcha": "critical_warnings",
    "constraint": "critical_warnings",
    "rule": "business_rules",
    "decision": "architecture",
}
CONFLICT_MARK = "> **Conflict:** two people rewrote this, and both versions follow. Keep one and delete this line."
# Follows the mark when there are more than two, as when one side made two paragraphs of one.
VERSION_COUNT = re.compile(r"<!-- The next (\d{1,6}) items are the versions\. -->")

_ALIASES = {"warnings": "critical_warnings", "rules": "business_rules", "tech_stack": "technical_stack"}
_ORIGIN_MARKER = re.compile(
    rf"[ \t]*<!--\s*from:(?P<id>{ID})?(?:\s+[\d-]+)?(?:\s+(?P<via>(?:feature|finished):\S.*?))?\s*-->\s*", re.IGNORECASE
)
_BULLET = re.compile(r" {0,3}(?:[-*+]|\d+[.)])(?:[ \t]{1,4}|$)")
_MAX_UNDERLINED_HEADING_WORDS = 4


class Item(NamedTuple):
    """A paragraph, list item, table or other block. A comment is an item with no text."""

    start: int  # its lines in the file, zero-based and end-exclusive
    end: int
    text: str  # as written, without comments of its own
    origin: str = ""  # the note that it was promoted from
    via: str = ""  # `feature:<slug>` if promoted from another KB, `finished:<slug>` if a finished feature left it
    versions: tuple[str, ...] = ()  # their texts, if this stands for a whole conflict

    @property
    def is_listed(self) -> bool:
        return bool(_BULLET.match(self.text))

    @property
    def note(self) -> NoteText:
        if self.versions:
            return as_conflict([self._as_note(version) for version in self.versions])
        return self._as_note(self.text)

    def _as_note(self, text: str) -> NoteText:
        bullet = _BULLET.match(text)
        if not bullet:
            return NoteText.parse(text)
        first_line, *lines = text[bullet.end() :].split("\n")
        if self.origin or self.via:
            first_line = first_line.removeprefix("\\")  # see `promoted_item`
        return NoteText.parse(f"{first_line}\n{item_body(lines, bullet.end())}")


class Section(NamedTuple):
    key: str  # empty for what stands above the first section
    heading: str
    start: int  # the line after its heading
    end: int
    items: list[Item]


class Readme(NamedTuple):
    lines: list[str]
    matter: front_matter.FrontMatter
    title: str
    sections: list[Section]

    @property
    def name(self) -> str:
        """Empty if it states none."""
        return " ".join((self.matter.text("name") or self.title).split())

    def items(self, key: str) -> list[Item]:
        """The section's items that have text, with each conflict as one."""
        sections = [section for section in self.sections if section.key == key]
        return [item for section in sections for item in whole_items(self, section) if item.text]

    def source(self, item: Item) -> str:
        return "\n".join(self.lines[item.start : item.end])


def section_key(heading: str) -> str:
    """`3. Critical Warning` and `Warnings` are both `critical_warnings`."""
    key = re.sub(r"[\W_]+", "_", heading.casefold()).strip("_") or heading
    unnumbered = key.lstrip("0123456789_")
    if unnumbered in _ALIASES:
        return _ALIASES[unnumbered]
    for known in SECTIONS:
        if known.rstrip("s") == unnumbered.rstrip("s"):
            return known
    return key


def heading_for(key: str) -> str:
    return key.replace("_", " ").capitalize()


def heading_level(text: str) -> int:
    """Of an item that is a subsection's heading; 0 for any other."""
    if heading := re.match(r" {0,3}(#{3,6})[ \t]", text):
        return len(heading[1])
    return 0


def parse(text: str) -> Readme:
    matter = front_matter.parse(text)
    lines = text.split("\n")
    title = ""
    sections = [Section("", "", matter.end, len(lines), [])]
    for block in markdown.blocks(lines, matter.end):
        if block.kind == "h1" and not title and len(sections) == 1:
            title = block.heading
        elif _starts_section(block):
            sections[-1] = sections[-1]._replace(end=block.start)
            sections.append(Section(section_key(block.heading), block.heading, block.end, len(lines), []))
        else:
            _add_block(sections[-1].items, lines, block)
    return Readme(lines, matter, title, sections)


def items_of(text: str) -> list[Item]:
    """The items that have text, whatever section they are in."""
    return [item for section in parse(text).sections for item in section.items if item.text]


def _starts_section(block: markdown.Block) -> bool:
    if block.is_underlined_heading:
        # A sentence with `---` under it is a heading to markdown, but seldom to its writer.
        return len(block.heading.split()) <= _MAX_UNDERLINED_HEADING_WORDS
    return block.kind in ("h1", "h2")


def _add_block(items: list[Item], lines: list[str], block: markdown.Block) -> None:
    """An origin marker closes an item: prose that follows it is an item of its own."""
    start = block.start
    if block.kind != "fence":
        for number in range(block.start, block.end):
            if origin := _ORIGIN_MARKER.fullmatch(lines[number]):
                _add_item(items, lines, block._replace(start=start, end=number))
                _mark_last_item(items, origin, end=number + 1)
                start = number + 1
    _add_item(items, lines, markdown.Block(block.kind, start, block.end))


def _add_item(items: list[Item], lines: list[str], block: markdown.Block) -> None:
    text = "\n".join(lines[block.start : block.end]).rstrip().lstrip("\n")
    if not text:
        return
    if block.kind == "hr":
        text = ""
    elif block.kind == "html_block":
        text = markdown.COMMENT.sub("", text).strip()
    items.append(Item(block.start, block.end, text))


def _mark_last_item(items: list[Item], origin: re.Match[str], end: int) -> None:
    if items and items[-1].text and not items[-1].origin:
        note_id = (origin["id"] or "").lower()
        items[-1] = items[-1]._replace(end=end, origin=note_id, via=origin["via"] or "")


def marked_conflict(versions: list[str]) -> list[str]:
    """The items that say that these sources are versions of one thing."""
    if len(versions) <= 2:
        return [CONFLICT_MARK, *versions]
    return [CONFLICT_MARK, f"<!-- The next {len(versions)} items are the versions. -->", *versions]


def whole_items(document: Readme, section: Section) -> list[Item]:
    """The section's items, with each conflict as one item, so that no version is ever delivered alone."""
    items = []
    at = 0
    while at < len(section.items):
        item = section.items[at]
        at += 1
        if _is_conflict_mark(item):
            parts = _parts_of_conflict(document, section.items, at)
            item = _as_one(document, item, parts)
            at += len(parts)
        items.append(item)
    return items


def _is_conflict_mark(item: Item) -> bool:
    return item.text.startswith("> **Conflict:** two people")  # a formatter may have wrapped the rest


def _parts_of_conflict(document: Readme, items: list[Item], start: int) -> list[Item]:
    """The items from `start` on that belong to the mark above them."""
    count = 2
    if start < len(items) and (said := VERSION_COUNT.fullmatch(document.source(items[start]))):
        count = 1 + int(said[1])
    parts = []
    origin = ""
    for item in items[start : start + count]:
        origin = origin or item.origin
        is_of_another_note = item.origin not in ("", origin)
        if _is_conflict_mark(item) or heading_level(item.text) or is_of_another_note:
            break
        parts.append(item)
    return parts


def _as_one(document: Readme, mark: Item, parts: list[Item]) -> Item:
    versions = tuple(part.text for part in parts if part.text)
    if not versions:
        return mark
    count = [source for source in map(document.source, parts) if VERSION_COUNT.fullmatch(source)]
    text = joined([mark.text, *count, *versions])
    promoted = next((part for part in parts if part.origin), parts[-1])
    return Item(mark.start, parts[-1].end, text, promoted.origin, promoted.via, versions)


def unclosed_comment_line(document: Readme) -> int:
    """The line, from 1, of a comment that is never closed and so hides the rest of the file. 0 if there is none."""
    items = document.sections[-1].items
    if not items:
        return 0
    source = document.source(items[-1])
    if source.lstrip().startswith("<!--") and "-->" not in source and "\n" in source:
        return items[-1].start + 1
    return 0


def promoted_item(text: NoteText, note_id: str, date: str, via: str = "") -> str:
    """A note as a README holds it."""
    source = str(text._replace(links=()))
    if not text.tag and not source[0].isalpha():
        source = "\\" + source  # or it might start a rule, a fence or a nested list
    return as_item(source, "", marker(note_id, date, via)).rstrip("\n")


def marked(text: str, item: Item, note_id: str, date: str) -> str:
    """An item of the README `text`, as it stands, marked as that note's promotion."""
    lines = text.split("\n")[item.start : item.end]
    indent = "  " if item.is_listed else ""
    return "\n".join([*lines, indent + marker(note_id, date)])


def marker(note_id: str, date: str, via: str = "") -> str:
    words = [f"from:{note_id}"]
    if date:
        words.append(date)
    if via:
        words.append(via)
    return f"<!-- {' '.join(words)} -->"


def joined(sources: list[str]) -> str:
    """Items one after another, as they would be typed."""
    pieces: list[str] = []
    for above, source in pairwise(["", *sources]):
        if pieces:
            pieces += [_gap_between(above, source), source]
        elif source:
            pieces.append(source)
    return "".join(pieces)


def _gap_between(above: str, below: str) -> str:
    """A blank line, except between one-line bullets or a table's rows."""
    starts_a_table = "-|" in below.replace(" ", "")
    if above.startswith("|") and below.startswith("|") and not starts_a_table:
        return "\n"
    if _is_one_line_bullet(above) and _is_one_line_bullet(below):
        return "\n"
    return "\n\n"


def _is_one_line_bullet(source: str) -> bool:
    return "\n" not in source and bool(_BULLET.match(source))


def with_items_added(text: str, key: str, sources: list[str], heading: str = "") -> str:
    """`text` with `sources` at the end of a section, which is added if need be."""
    document = parse(text)
    section = next((section for section in document.sections if section.key == key), None)
    if section is None:
        return _with_new_section(document, key, heading or heading_for(key), sources)

    lines = document.lines
    end = section.end
    while end > section.start and _is_blank(lines, end - 1):
        end -= 1
    above = f"## {section.heading}"
    if section.items:
        above = document.source(section.items[-1])
    added = joined([above, *sources])[len(above) + 1 :].split("\n")
    if not _is_blank(lines, end):
        added.append("")
    return "\n".join(lines[:end] + added + lines[end:])


def _with_new_section(document: Readme, key: str, heading: str, sources: list[str]) -> str:
    position = position_among([section.key for section in document.sections], key)
    line = document.sections[position - 1].end
    above = "\n".join(document.lines[:line]).rstrip()
    below = "\n".join(document.lines[line:])
    text = f"{above}\n\n## {heading}\n\n{joined(sources)}\n"
    if below:
        return f"{text}\n{below}"
    return text


def position_among(keys: list[str], key: str) -> int:
    """Where a new section goes among a README's own: before the first that usually follows it, or else last."""
    for position, each in enumerate(keys):
        if each and usual_position(each) > usual_position(key):
            return position
    return len(keys)


def usual_position(key: str) -> int:
    """A person's own sections come after ours."""
    if key in SECTIONS:
        return SECTIONS.index(key)
    return len(SECTIONS)


def _is_blank(lines: list[str], at: int) -> bool:
    return at < len(lines) and not lines[at].strip()


def with_section_replaced(text: str, key: str, sources: list[str]) -> str:
    """`text` with `sources` in place of a section's items. Its comments stay."""
    document = parse(text)
    if items := document.items(key):
        first, *others = _runs(document.lines, items)
        removals = [(run, "") for run in others]
        return with_items_replaced(text, [(first, joined(sources)), *removals])
    if sources:
        return with_items_added(text, key, sources)
    return text


def _runs(lines: list[str], items: list[Item]) -> list[Item]:
    """Items with only blank lines between them, each run as one."""
    runs = [items[0]]
    for item in items[1:]:
        between = "".join(lines[runs[-1].end : item.start])
        if between.strip():
            runs.append(item)
        else:
            runs[-1] = runs[-1]._replace(end=item.end)
    return runs


def without_promoted(text: str, note_ids: set[str]) -> str:
    items = [item for section in parse(text).sections for item in section.items]
    promoted = [item for item in items if item.origin in note_ids]
    # Left behind, the mark of their conflict would claim the items that follow.
    marks = [above for above, item in pairwise(items) if _is_conflict_mark(above) and item.origin in note_ids]
    return without_items(text, promoted + marks)


def without_items(text: str, items: Iterable[Item]) -> str:
    return with_items_replaced(text, [(item, "") for item in items])


def with_items_replaced(text: str, replacements: list[tuple[Item, str]]) -> str:
    """`text` with each item replaced by new source, or removed where that is empty."""
    lines = text.split("\n")
    for item, source in sorted(replacements, reverse=True):
        if source:
            lines[item.start : item.end] = source.split("\n")
        elif _stands_between_blank_lines(lines, item):
            del lines[item.start : item.end + 1]
        else:
            del lines[item.start : item.end]
    return "\n".join(lines)


def _stands_between_blank_lines(lines: list[str], item: Item) -> bool:
    is_last = item.end >= len(lines) - 1
    return not is_last and _is_blank(lines, item.end) and _is_blank(lines, item.start - 1)
