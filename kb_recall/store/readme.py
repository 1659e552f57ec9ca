"""A KB's README: front matter, then `##` sections made of items. Edits touch only their own lines."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from kb_recall.store import front_matter, markdown
from kb_recall.store.note import ID, NoteText, as_conflict, as_item, item_body

SECTIONS = (
    "overview", "key_files", "technical_stack", "business_rules", "architecture",
    "critical_warnings", "open_items", "checklist", "related_tickets",
)  # fmt: skip
SECTION_FOR_TAG = {
    "gotcha": "critical_warnings",
    "constraint": "critical_warnings",
    "rule": "business_rules",
    "decision": "architecture",
}
CONFLICT_MARK = "> **Conflict:** two people rewrote this, and both versions follow. Keep one and delete this line."
# Follows the mark when there are more than two, as when one side made two paragraphs of one.
VERSION_COUNT = re.compile(r"<!-- The next (\d{1,6}) items are the versions\. -->")

_ALIASES = {"warnings": "critical_warnings", "rules": "business_rules", "tech_stack": "technical_stack"}
_ORIGIN = re.compile(rf"[ \t]*<!--\s*from:({ID})?(?:\s+[\d-]+)?(?:\s+((?:feature|finished):\S.*?))?\s*-->\s*", re.I)
_BULLET = re.compile(r" {0,3}(?:[-*+]|\d+[.)])(?:[ \t]{1,4}|$)")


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
            return as_conflict([self._replace(text=text, versions=()).note for text in self.versions])
        bullet = _BULLET.match(self.text)
        if not bullet:
            return NoteText.parse(self.text)
        head, *lines = self.text[bullet.end() :].split("\n")
        return NoteText.parse(
            head.removeprefix("\\" if self.origin or self.via else "") + "\n" + item_body(lines, bullet.end())
        )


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

    def items(self, key: str) -> list[Item]:
        """The section's items that have text, with each conflict as one."""
        sections = [section for section in self.sections if section.key == key]
        return [item for section in sections for item in whole_items(self, section) if item.text]

    def source(self, item: Item) -> str:
        return "\n".join(self.lines[item.start : item.end])


def section_key(heading: str) -> str:
    key = re.sub(r"[\W_]+", "_", heading.casefold()).strip("_") or heading
    bare = key.lstrip("0123456789_")
    return _ALIASES.get(bare) or next((known for known in SECTIONS if known.rstrip("s") == bare.rstrip("s")), key)


def heading_for(key: str) -> str:
    return key.replace("_", " ").capitalize()


def heading_level(text: str) -> int:
    """Of an item that is a subsection's heading; 0 for any other."""
    heading = re.match(r" {0,3}(#{3,6})[ \t]", text)
    return len(heading[1]) if heading else 0


def parse(text: str) -> Readme:
    matter, lines = front_matter.parse(text), text.split("\n")
    title, sections = "", [Section("", "", matter.end, len(lines), [])]
    for block in markdown.blocks(lines, matter.end):
        # A sentence with `---` under it is a heading to markdown, but seldom to its writer.
        is_heading = block.end - block.start == 1 or len(block.heading.split()) <= 4
        if block.kind == "h1" and not title and len(sections) == 1:
            title = block.heading
        elif block.kind in ("h1", "h2") and is_heading:
            sections[-1] = sections[-1]._replace(end=block.start)
            sections.append(Section(section_key(block.heading), block.heading, block.end, len(lines), []))
        else:
            _add_block(sections[-1].items, lines, block)
    return Readme(lines, matter, title, sections)


def _add_block(items: list[Item], lines: list[str], block: markdown.Block) -> None:
    """An origin marker closes an item: prose that follows it is an item of its own."""
    start = block.start
    for number in range(block.start, block.end + 1):
        origin = _ORIGIN.fullmatch(lines[number]) if number < block.end and block.kind != "fence" else None
        if number < block.end and not origin:
            continue
        text = "\n".join(lines[start:number]).rstrip().lstrip("\n")
        if text:
            shown = markdown.COMMENT.sub("", text).strip() if block.kind == "html_block" else text
            items.append(Item(start, number, "" if block.kind == "hr" else shown))
        if origin and items and items[-1].text and not items[-1].origin:
            items[-1] = items[-1]._replace(end=number + 1, origin=(origin[1] or "").lower(), via=origin[2] or "")
        start = number + 1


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
        if _is_conflict_mark(item) or heading_level(item.text) or item.origin not in ("", origin):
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
    for item in document.sections[-1].items[-1:]:
        source = document.source(item)
        if source.lstrip().startswith("<!--") and "-->" not in source and "\n" in source:
            return item.start + 1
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
    return "\n".join([*lines, ("  " if item.is_listed else "") + marker(note_id, date)])


def marker(note_id: str, date: str, via: str = "") -> str:
    return f"<!-- {' '.join(filter(None, [f'from:{note_id}', date, via]))} -->"


def joined(sources: list[str]) -> str:
    """Items one after another: a blank line between them, except between one-line bullets or a table's rows."""
    text = ""
    for before, source in zip(["", *sources], sources, strict=False):
        more_rows = before.startswith("|") and source.startswith("|") and "-|" not in source.replace(" ", "")
        tight = more_rows or all(_BULLET.match(each) and "\n" not in each for each in (before, source))
        text += ("\n" if tight else "\n\n") + source if text else source
    return text


def with_items_added(text: str, key: str, sources: list[str]) -> str:
    """`text` with `sources` at the end of a section, which is added if need be."""
    document = parse(text)
    section = next((section for section in document.sections if section.key == key), None)
    if section is None:
        return f"{text.rstrip()}\n\n## {heading_for(key)}\n\n{joined(sources)}\n"
    lines, end = document.lines, section.end
    while end > section.start and not lines[end - 1].strip():
        end -= 1
    last = document.source(section.items[-1]) if section.items else "#"
    added = joined([last, *sources])[len(last) + 1 :].split("\n")
    gap = [] if end < len(lines) and not lines[end].strip() else [""]
    return "\n".join(lines[:end] + added + gap + lines[end:])


def with_section_replaced(text: str, key: str, sources: list[str]) -> str:
    """`text` with `sources` in place of a section's items. Its comments stay."""
    items = parse(text).items(key)
    if not items:
        return with_items_added(text, key, sources) if sources else text
    lines, runs = text.split("\n"), [items[0]]
    for item in items[1:]:
        if "".join(lines[runs[-1].end : item.start]).strip():
            runs.append(item)
        else:
            runs[-1] = runs[-1]._replace(end=item.end)
    return with_items_replaced(text, [(runs[0], joined(sources)), *((run, "") for run in runs[1:])])


def without_promoted(text: str, note_ids: set[str]) -> str:
    document = parse(text)
    items = [item for section in document.sections for item in section.items]
    gone = [item for item in items if item.origin in note_ids]
    # Left behind, the mark of their conflict would claim the items that follow.
    gone += [above for above, item in pairwise(items) if _is_conflict_mark(above) and item.origin in note_ids]
    return with_items_replaced(text, [(item, "") for item in gone])


def with_items_replaced(text: str, replacements: list[tuple[Item, str]]) -> str:
    """`text` with each item replaced by new source, or removed where that is empty."""
    lines = text.split("\n")
    for item, source in sorted(replacements, reverse=True):
        end = item.end
        if not source and end < len(lines) - 1 and not lines[end].strip() and not lines[item.start - 1].strip():
            end += 1
        lines[item.start : end] = source.split("\n") if source else []
    return "\n".join(lines)
