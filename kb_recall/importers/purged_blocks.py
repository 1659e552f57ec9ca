"""Keeping purged words out of an import, whatever record or heading they now stand in."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from kb_recall.changes import already_saved
from kb_recall.changes.purged import Purged
from kb_recall.importers import text_blocks
from kb_recall.importers.incoming import record_of
from kb_recall.importers.item import SourceItem
from kb_recall.importers.places import Places
from kb_recall.importers.text_blocks import TextBlock
from kb_recall.index.database import Index
from kb_recall.index.imported_words import FOOTER, bare_words
from kb_recall.index.provenance import imported_id, record_mark
from kb_recall.store import files, front_matter
from kb_recall.store.history_files import PHRASE_WORDS, PurgedPhrases
from kb_recall.store.home import read_small
from kb_recall.store.note import NoteText

PURGED_SHARE = 0.9  # of a block's words; a small edit does not make it new


class _Outline(NamedTuple):
    """Of a source, as bare words."""

    headings: set[str]
    purged_blocks: set[str]


class PurgedWords:
    """This machine knows the phrases that were purged on it. Of any other purge, only the note's id is known."""

    def __init__(self, index: Index, places: Places) -> None:
        self._index = index
        self._places = places
        self._purged = Purged.ever_in(index)
        self._slugs = index.amendments.purging_slugs()
        self._records = {str(purge.details.get("record")) for purge in index.amendments.purges()}
        self._phrases = PurgedPhrases(index.project)
        self._outlines: dict[str, _Outline] = {}

    def taken_out_of(self, item: SourceItem) -> SourceItem | None:
        """None if nothing is left of it."""
        if not self._purged.ids and not self._purged.digests:
            return item
        source = self._places.read[item.source]
        if self._was_a_note(item.text) or record_mark(source.root, source.name, record_of(item.key)) in self._records:
            return None
        words, footer_start, footer = item.text.partition(f"\n{FOOTER}")
        title, _, body = words.partition("\n")
        lines = body.split("\n")
        blocks = text_blocks.blocks(lines)
        gone = [block for block in blocks if self._is_purged(_content(block), item.source, PHRASE_WORDS)]
        gone_lines = {number for block in gone for number in range(block.start, block.end)}
        rest = "\n".join(line for number, line in enumerate(lines) if number not in gone_lines)
        is_body_left = any(not block.heading_level and block not in gone for block in blocks)
        if self._has_purged_title(title, item.source):
            if not item.key or not is_body_left:
                return None
            words = text_blocks.item_content(rest.lstrip("\n# "))
        elif not gone:
            return item
        elif is_body_left or not self._is_a_heading(title, item.source):
            words = f"{title}\n{rest}"
        else:
            return None
        return item._replace(text=words + footer_start + footer)

    def _has_purged_title(self, title: str, source: str) -> bool:
        """A heading also stands over what was not purged."""
        if self._is_a_heading(title, source):
            return False
        if self._is_purged(title, source, least_words=2):
            return True
        words = bare_words(title)
        is_telling = len(words.split()) >= PHRASE_WORDS and words not in self._current_words[source]
        return is_telling and any(words in block for block in self._outline(source).purged_blocks)

    def _is_a_heading(self, title: str, source: str) -> bool:
        return bare_words(title) in self._outline(source).headings

    def _is_purged(self, text: str, source: str, least_words: int) -> bool:
        if self._purged.covers_text(already_saved.as_saved(text)):
            return True
        words = bare_words(text)
        is_in_phrases = len(words.split()) >= least_words and self._phrases.share_of(text) >= PURGED_SHARE
        if not is_in_phrases and words not in self._outline(source).purged_blocks:
            return False
        return words not in self._current_words[source]  # as when only an older wording was purged

    @cached_property
    def _current_words(self) -> dict[str, str]:
        """By source."""
        texts = defaultdict(list)
        for note in self._index.imported.notes():
            if not note.retired:
                texts[note.details.source].append(bare_words(f"{note.title} {note.body}"))
        return defaultdict(str, {source: "\n".join(words) for source, words in texts.items()})

    def _was_a_note(self, text: str) -> bool:
        digest = NoteText.parse(text).digest
        if digest in self._purged.digests:
            return True
        return any(imported_id(digest, slug) in self._purged.ids for slug in self._slugs)

    def _outline(self, source: str) -> _Outline:
        if source not in self._outlines:
            self._outlines[source] = self._read_outline(self._places.path_of(self._places.read[source]))
        return self._outlines[source]

    def _read_outline(self, path: str) -> _Outline:
        outline = _Outline(set(), set())
        if path.lower().endswith((".json", ".jsonl")):
            return outline
        whole = files.plain_newlines(read_small(path)).removeprefix("\ufeff")
        for headings, blocks in _sections(text_blocks.blocks(whole.split("\n"), front_matter.parse(whole).end)):
            outline.headings.update(map(bare_words, headings))
            parts = [(text_blocks.joined(blocks), blocks), *((_content(block), [block]) for block in blocks)]
            for text, its_blocks in parts:
                if any(map(self._was_a_note, _as_notes(text, headings))):
                    outline.purged_blocks.update(bare_words(_content(block)) for block in its_blocks)
        return outline


def _content(block: TextBlock) -> str:
    if block.is_item:
        return text_blocks.item_content(block.text)
    return block.text


def _sections(blocks: list[TextBlock]) -> Iterator[tuple[list[str], list[TextBlock]]]:
    """Each run of blocks, after the headings that it stands under."""
    above: list[TextBlock] = []
    run: list[TextBlock] = []
    for block in blocks:
        if block.heading_level:
            yield [heading.text for heading in above], run
            above = [*(heading for heading in above if heading.heading_level < block.heading_level), block]
            run = []
        else:
            run.append(block)
    yield [heading.text for heading in above], run


def _as_notes(text: str, headings: list[str]) -> Iterator[str]:
    """The forms that an import may have given the text, even before some of these headings were added."""
    yield text
    for start in range(len(headings)):
        for end in range(start + 1, len(headings) + 1):
            *outer, own = headings[start:end]
            footer = f"\n{FOOTER}{' > '.join(outer)}" if outer else ""
            yield f"{text}\n{FOOTER}{' > '.join([*outer, own])}"
            yield f"{own}: {text}{footer}"
            yield f"{own}\n{text}{footer}"
