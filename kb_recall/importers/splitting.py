"""A document as notes. Each list item is its own, so that adding one leaves the text of the others as it was."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb_recall.importers import labels, outline
from kb_recall.importers.item import TAGS, Item
from kb_recall.importers.notes import notes
from kb_recall.importers.outline import Block
from kb_recall.importers.source_document import DATE_KEYS, Document

TRIGGER_KEYS = ("globs", "paths", "applyto")
_PREFIX_CHARS = 50
_PASTED_MARKER = re.compile(
    rf"({outline.FENCE.pattern})|^(?:[•・●▪◦][ \t\xa0]*|– |( *+(?:[-*+]|\d{{1,9}}[.)]|#{{1,6}}))[\xa0\u3000]"
    r"|(?=\[\d{4}-\d\d-\d\d[^\]\n]{0,20}\]:? +(?!https?:)\S))",
    re.MULTILINE,
)
_CELL_END = re.compile(r"(?<!\\)\|")
_NUMBERED = re.compile(r" *\d")
_LABEL = re.compile(r"(?:[-*+] +)?[*_]*([^\W\d][\w /'-]{0,24}?)[*_]* ?[:：]")
_FIELD = re.compile(
    r"(?:\w+ ){0,2}(?:mistake|problem|issue|symptoms?|error|failure|cause|why|reason|context|happened|wrong|fix"
    r"|solution|correction|prevention|rule|lesson|takeaway|impact|date|apply|decision|consequences?|detection"
    r"|pattern|example)(?: mode| added| learned| signal)?"
)
_OPENING_FIELDS = ("date", "mistake", "problem", "symptom")
_LEFTOVER = re.compile(r"(?:</[\w-]+>|[\s#])*")


class Section(NamedTuple):
    level: int  # 0 before the first heading
    heading: str  # without its date and tag
    above: tuple[str, ...]
    item: Item  # with the date and tag that it and the headings above it state
    is_labelled: bool
    blocks: list[Block]


def split(document: Document, item: Item, *, lessons: bool = False) -> Iterator[Item]:
    """The notes of a file of instructions or, with `lessons`, of a list whose every entry stands alone."""
    about = "\n".join(document.fields.others("alwaysapply", *TRIGGER_KEYS, *(DATE_KEYS if item.date else ())))
    if len(about) > 400 or not document.body().strip():  # too long to repeat, or all that there is
        yield from notes(item, about) if about else ()
        about = ""
    lines = _with_markdown_markers(document.text).split("\n")
    ends = (*lines[:6], *document.text[-200:].rstrip().split("\n")[-1:])
    stamps = (labels.stamp(line) for line in ends if not lessons and not item.date)
    item = next((labels.dated(item, stamp[1]) for stamp in stamps if stamp), item)
    blocks = outline.blocks(lines, document.body_start)
    if lessons:
        blocks = (each for block in blocks for each in _dated_rows(block) or [block])
    for section in _sections(blocks, item, lines):
        yield from _section_notes(section, lines, about, lessons)


def triggered(document: Document, item: Item) -> Item:
    """`item` with the globs of the front matter, under any of the names that agents give them."""
    globs = [glob for key in TRIGGER_KEYS for glob in document.fields.items(key)]
    if excluded := [glob for glob in globs if glob.startswith("!")]:
        item = item._replace(warning=f"a trigger cannot exclude files, so {', '.join(excluded)} is left out.")
    return item._replace(files=tuple(glob for glob in globs if not glob.startswith("!")) or item.files)


def _with_markdown_markers(text: str) -> str:
    """Text pasted from a page has `•` for a bullet, or a no-break space after it, and a log has only `[date]`."""
    return _PASTED_MARKER.sub(lambda found: found[1] or f"{found[2] or '-'} ", text)


def _dated_rows(block: Block) -> list[Block]:
    """A table with a column of dates is a list of lessons, one a row. Any other table means nothing in parts."""
    if block.kind != "table":
        return []
    cells = (_CELL_END.split(line.strip().strip("|")) for line in block.text.split("\n"))
    names, _, *rows = ([cell.strip() for cell in row] for row in cells)
    if any(len(row) != len(names) for row in rows):
        return []
    column = next((at for at in range(len(names)) if all(labels.is_date(row[at]) for row in rows)), None)
    if column is None:
        return []
    items = []
    for line, row in enumerate(rows, block.line + 2):
        fields = "\n  ".join(f"{names[at]}: {cell}" for at, cell in enumerate(row) if cell and at != column)
        items.append(Block("item", line, line + 1, f"- {row[column]}: {fields}"))
    return items


def _sections(blocks: Iterator[Block], item: Item, lines: list[str]) -> Iterator[Section]:
    path = [Section(0, "", (), item, False, [])]
    for block in blocks:
        if not block.kind[1:].isdigit():
            if path[-1].blocks or block.kind != "hr":
                path[-1].blocks.append(block)
            continue
        # `---` right under a sentence is meant as a rule between entries.
        is_sentence = block.end > block.line + 1 and ("\n" in block.text or block.text.endswith((".", "。")))
        if is_sentence or len(block.text) > outline.HEADING_CHARS:
            path[-1].blocks.append(block._replace(kind="paragraph"))
            continue
        level, last = int(block.kind[1]), path[-1]
        if last.blocks or last.level >= level:
            yield last
        while path[-1].level >= level:
            path.pop()
        parent = path[-1]
        labelled, heading = labels.labelled(parent.item, block.text)
        heading = heading[2:-2] if re.fullmatch(r"\*\*[^*]+\*\*", heading) else heading
        above = (*parent.above, parent.heading) if parent.heading else parent.above
        is_labelled = heading != block.text or labelled.date != parent.item.date
        path.append(Section(level, heading, above, labelled._replace(line=block.line + 1), is_labelled, []))
    is_lone_title = path[-1].level == 1 and not any(map(str.strip, lines[: path[-1].item.line - 1]))
    if path[-1].blocks or not is_lone_title:
        yield path[-1]


def _section_notes(section: Section, lines: list[str], about: str, lessons: bool) -> Iterator[Item]:
    blocks, heading = section.blocks, section.heading
    footer, whole_footer = _footer(section.above, about), _footer((*section.above, heading), about)
    if not blocks:
        yield from notes(section.item, "", heading=heading, footer=footer) if heading else ()
        return
    is_one_entry = _is_one_entry(section)
    pieces = [("", blocks)] if is_one_entry else list(_pieces(blocks, lessons, is_titled=section.level > 1))
    for lead_in, piece in pieces:
        first = piece[0]
        text = first.text if len(piece) == 1 else "\n".join(lines[first.line : piece[-1].end])
        is_entry = first.kind == "item" and not is_one_entry and (len(piece) == 1 or piece[1].kind != "item")
        item, text = _entry(section.item._replace(line=first.line + 1), outline.content(text) if is_entry else text)
        if _LEFTOVER.fullmatch(text) and not heading:
            continue
        if is_entry and item.date and "\n" in first.text and _opens_list(first.text):
            nested = ["", *outline.content(first.text).split("\n")[1:], *lines[first.end : piece[-1].end]]
            for block in outline.blocks(nested):
                entry, words = _entry(item._replace(line=item.line + block.line), outline.content(block.text))
                yield from notes(entry, words, prefix=lead_in, footer=whole_footer)
        elif not is_entry and section.level > 1 and heading:
            item = (
                item._replace(line=section.item.line)
                if first is blocks[0] and len(text) <= outline.USUAL_CHARS
                else item
            )
            yield from notes(item, text, heading=heading, footer=footer)
        elif lead_in:
            yield from notes(item, text, prefix=lead_in, footer=whole_footer)
        elif not lessons and section.level > 1 and len(heading) <= _PREFIX_CHARS:
            yield from notes(item, text, prefix=heading, footer=footer)
        elif heading and (is_one_entry or (first is blocks[0] and section.is_labelled and not is_entry)):
            yield from notes(item, text, heading=heading, footer=footer)
        else:
            yield from notes(item, text, footer=whole_footer)


def _entry(item: Item, text: str) -> tuple[Item, str]:
    """What the text says of itself: its date and tag, or that it is struck out or commented out."""
    if text.startswith("~~") and text.rstrip(". ").endswith("~~") and text.count("~~") == 2 and "~~~" not in text:
        item, text = item._replace(retired=True), text.replace("~~", "")
    elif _is_comment(text):
        item, text = item._replace(retired=True), text.strip()[4:-3].strip()
    item, rest = labels.labelled(item, text)
    if "\n" in rest and (stamp := labels.stamp(rest)):
        item = labels.dated(item, stamp[1])
    return item, rest if rest.strip() else text.replace("[", "").replace("]", "")


def _opens_list(item: str) -> bool:
    """A list item that is only a date, with that day's entries under it."""
    first, _, rest = outline.content(item).partition("\n")
    read, words = labels.labelled(Item(""), first)
    return bool(read.date) and not words.strip() and rest.lstrip().startswith(("- ", "* ", "+ "))


def _is_comment(text: str) -> bool:
    return text.startswith("<!--") and text.find("-->") == len(text.rstrip()) - 3


def _footer(path: tuple[str, ...], about: str) -> str:
    headings = " > ".join(filter(None, path))
    return "\n".join(filter(None, (headings and f"Under: {headings}", about)))


def _label(block: Block) -> str:
    label = _LABEL.match(block.text)
    return label[1].lower() if label else ""


def _is_one_entry(section: Section) -> bool:
    """A heading over the parts of one lesson (`Mistake:`, `Fix:`), as opposed to one over a list of lessons."""
    if not (section.level > 1 or section.is_labelled) or len(section.blocks) > 30:
        return False
    names = list(filter(None, map(_label, section.blocks)))
    if len(names) < 2 or len(set(names)) < len(names):
        return False
    if section.is_labelled and section.heading and len(names) == len(section.blocks):  # in any language
        return True
    fields = set(filter(_FIELD.fullmatch, names))
    return len(fields) >= max(2, len(names) / 2) and not fields.issubset(TAGS)


def _pieces(blocks: list[Block], lessons: bool, *, is_titled: bool) -> Iterator[tuple[str, list[Block]]]:
    """The runs of blocks that make a note each, with the lead-in of the list that they are in."""
    lead_in, piece = "", list[Block]()
    for block in blocks:
        last = piece[-1] if piece else None
        if last and _continues(piece[0], last, block, lessons, is_titled):
            piece.append(block)
            continue
        introduces = last and block.kind == "item" and last.kind == "paragraph" and outline.is_lead_in(last.text)
        next_lead_in = " ".join(piece.pop().text.replace("**", "").split()) if introduces else lead_in
        if piece:
            yield lead_in, piece
        lead_in, piece = next_lead_in if block.kind == "item" else "", [] if block.kind == "hr" else [block]
    if piece:
        yield lead_in, piece


def _continues(first: Block, last: Block, block: Block, lessons: bool, is_titled: bool) -> bool:
    if block.kind == "hr" or _is_comment(block.text) or _is_comment(last.text):
        return False
    if block.kind in outline.CODE or _LEFTOVER.fullmatch(block.text):
        return True
    if (opening := _label(first)) in _OPENING_FIELDS and _FIELD.fullmatch(name := _label(block)):
        return name != opening  # the parts of lessons that have no headings
    is_introduced = last.kind == "paragraph" and outline.is_lead_in(last.text)
    if block.kind == "item":
        # Numbered steps mean nothing apart. In a list of lessons, numbers only count them.
        is_step = _NUMBERED.match(block.text) and (not lessons or (is_titled and first.kind != "item"))
        return bool(is_step and (is_introduced or (last.kind != "paragraph" and _has_steps(first, last))))
    if first.kind == "item" or last.kind == "item":
        return False
    return is_introduced or is_titled or block.kind != "paragraph"


def _has_steps(first: Block, last: Block) -> bool:
    return bool(_NUMBERED.match(last.text) or _NUMBERED.match(first.text))
