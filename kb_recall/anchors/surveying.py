"""Working out a file's layout, within a hook's time."""

from __future__ import annotations

import re
import zlib

from kb_recall.anchors.layout import Layout, SavedAnchor, Whereabouts
from kb_recall.anchors.source import Source
from kb_recall.anchors.symbols import SymbolName, meanings, split_name
from kb_recall.store import memo
from kb_recall.store.anchor import Anchor, LineRange
from kb_recall.store.project import Project

MAX_PARSED_CHARS = 600_000
MAX_TOKENIZED_CHARS = 200_000  # finding a passage again takes several times as long as parsing
MOST_MENTIONS = 50
_COMMENT_STARTS = ("//", "#", "/*", "*", "--")
_LOST = Whereabouts([], is_certain=False)


def layout(project: Project, file: str, anchored: list[SavedAnchor]) -> Layout:
    source = Source.read(file, file)
    if not source or source.obstacle:
        return Layout([], [_LOST] * len(anchored))
    spans = {}
    if len(source.text) <= MAX_PARSED_CHARS:
        spans = {name: source.symbol_spans(name) for name in source.symbols}
    symbols = [(".".join(name), span) for name in spans for span in spans[name]]
    return Layout(symbols, [_whereabouts(project, code, source, spans) for code in anchored])


def _whereabouts(
    project: Project, code: SavedAnchor, source: Source, spans: dict[SymbolName, list[LineRange]]
) -> Whereabouts:
    anchor = Anchor.parse(code.spelling)
    if anchor.lines:
        return _of_passage(project, anchor.lines, code, source)
    name = split_name(anchor.symbol)
    if not name:
        return _LOST
    meant = meanings(name, spans)
    if not meant:
        return _by_indentation(name[-1], source.lines)
    # Go, Rust and C++ define a type's methods outside it.
    with_members = [span for each in spans for scope in meant if each[: len(scope)] == scope for span in spans[each]]
    return Whereabouts(_merged([_with_comment(span, source.lines) for span in with_members]), is_certain=True)


def _of_passage(project: Project, saved: LineRange, code: SavedAnchor, source: Source) -> Whereabouts:
    """Seeking it by its tokens is slow, so once it is found its lines' checksums are kept, and tried first."""
    if not code.fingerprint:
        return Whereabouts([saved], is_certain=True)

    def checksums_now() -> list[int]:
        lines = _by_tokens(saved, code, source)
        return _checksums(source.lines[lines.first - 1 : lines.last]) if lines else []

    kept = memo.remembered(project.memo_path("passage", source.path, str(code.fingerprint)), "", checksums_now)
    lines = _by_checksums(saved, kept, source) or _by_tokens(saved, code, source)
    return Whereabouts([lines or saved], is_certain=bool(lines))


def _by_tokens(saved: LineRange, code: SavedAnchor, source: Source) -> LineRange | None:
    from kb_recall.anchors.fingerprints import Fingerprint  # it takes as long to load as a large file to parse

    fingerprint = Fingerprint.read(code.fingerprint)
    is_quick = fingerprint.blob == source.blob or fingerprint.as_text or len(source.text) <= MAX_TOKENIZED_CHARS
    return fingerprint.lines_in(source, saved) if is_quick else None


def _by_checksums(saved: LineRange, kept: list[int], source: Source) -> LineRange | None:
    """Of several copies, the one nearest to where it was."""
    checksums = _checksums(source.lines) if kept else []
    starts = [at for at, first in enumerate(checksums) if first == kept[0] and checksums[at : at + len(kept)] == kept]
    places = [LineRange(start + 1, start + len(kept)) for start in starts]
    return min(places, key=lambda place: abs(place.first - saved.first), default=None)


def _checksums(lines: list[str]) -> list[int]:
    return [zlib.crc32(line.strip().encode(errors="replace")) for line in lines]


def _by_indentation(word: str, lines: list[str]) -> Whereabouts:
    """Where no parser finds a symbol: each line that names it, with what is indented below that."""
    naming = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
    firsts = [number for number, line in enumerate(lines, 1) if word in line and naming.search(line)]
    spans = [LineRange(first, _end_of_block(first, lines)) for first in firsts[:MOST_MENTIONS]]
    has_a_body = any(span.last > span.first for span in spans)
    return Whereabouts(_merged(spans), is_certain=has_a_body and len(firsts) <= MOST_MENTIONS)


def _end_of_block(first: int, lines: list[str]) -> int:
    depth = _indent(lines[first - 1])
    last = first
    for number, line in enumerate(lines[first:], first + 1):
        if line.strip() in ("", "{"):
            continue
        if _indent(line) <= depth:
            break
        last = number
    return last


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _with_comment(span: LineRange, lines: list[str]) -> LineRange:
    """The one right above a definition is about it."""
    first = span.first
    while first > 1 and lines[first - 2].lstrip().startswith(_COMMENT_STARTS):
        first -= 1
    return span._replace(first=first)


def _merged(spans: list[LineRange]) -> list[LineRange]:
    merged: list[LineRange] = []
    for span in sorted(spans):
        if merged and span.first <= merged[-1].last:
            merged[-1] = merged[-1]._replace(last=max(merged[-1].last, span.last))
        else:
            merged.append(span)
    return merged
