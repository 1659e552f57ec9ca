"""What should outlast a feature, worded for the project's README."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from kb_recall.changes import kb_files, promote_note
from kb_recall.delivery.presenter import Presenter
from kb_recall.errors import RefusedError
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.index.records import FeatureStatus, Knowledge, Note, ReadmeItem
from kb_recall.store import readme
from kb_recall.store.note import NoteText
from kb_recall.store.project import PRIVATE_KBS

_STARTS_OF_A_BLOCK = ("|", "```", "~~~")  # a table or code


class LastingItem(NamedTuple):
    section: str
    note_id: str  # empty for text that was typed into the README
    digest: str
    source: str  # as the project's README will have it

    @property
    def key(self) -> str:
        return self.note_id or self.digest


def of(index: Index, slug: str, status: FeatureStatus, keep: Sequence[str]) -> list[LastingItem]:
    """`keep` are the ids of notes that last whatever their tag."""
    sections = sections_for(status)
    entries = index.entries.listed_or_abandoned_in(slug)
    items = [entry for entry in entries if isinstance(entry, ReadmeItem)]
    notes = [entry for entry in entries if isinstance(entry, Note)]
    found = list(_from_readme(index, slug, sections, items))
    found += [_as_item(note, slug) for note in notes if readme.SECTION_FOR_LASTING_TAG.get(note.tag) in sections]
    found += [_as_item(_kept_note(index, note_id, slug), slug) for note_id in keep]
    return list({item.key: item for item in found}.values())


def sections_for(status: FeatureStatus) -> set[str]:
    """Of an abandoned feature only the dead ends last: its rules and decisions never came into force."""
    if status is FeatureStatus.ABANDONED:
        return {"critical_warnings"}
    return set(readme.SECTION_FOR_LASTING_TAG.values())


def via(slug: str) -> str:
    """How the project's README marks what came from this feature."""
    return f"finished:{slug}"


def _from_readme(index: Index, slug: str, sections: set[str], in_force: list[ReadmeItem]) -> Iterator[LastingItem]:
    by_text = {(entry.section, entry.source): entry for entry in in_force}
    for section in readme.parse(kb_files.readme_file(index.project, slug).text).sections:
        if section.key not in sections:
            continue
        for item, scope in _with_scopes(section):
            if item.text == readme.CONFLICT_MARK:
                raise RefusedError(f"{slug}/README.md has both versions of a rewrite in {section.key}. Keep one first.")
            entry = by_text.get((section.key, item.text))
            if entry and item.text.lstrip().startswith(_STARTS_OF_A_BLOCK):
                yield from _as_block(entry, slug, scope)
            elif entry:
                yield _as_item(entry, slug, scope)


def _with_scopes(section: readme.Section) -> Iterator[tuple[readme.Item, str]]:
    """Each item with the subheadings and the lead-in above it, which say what it applies to."""
    items = [item for item in section.items if item.text]
    headings: dict[int, str] = {}  # by level
    lead_in = ""
    for item, following in zip_longest(items, items[1:]):
        if not item.is_listed:
            lead_in = ""
        if level := readme.heading_level(item.text):
            headings = {above: text for above, text in headings.items() if above < level}
            headings[level] = item.text.strip("#: \t")
        elif _leads_into_a_list(item, following):
            lead_in = " ".join(item.text.removesuffix(":").split())
        else:
            yield item, ": ".join(part for part in [*headings.values(), lead_in] if part)


def _leads_into_a_list(item: readme.Item, following: readme.Item | None) -> bool:
    return item.text.endswith(":") and not item.is_listed and following is not None and following.is_listed


def _kept_note(index: Index, note_id: str, slug: str) -> Knowledge:
    note = lookup.note(index, note_id, slug)
    if note.slug in PRIVATE_KBS:
        raise RefusedError(f"{note.id} is a personal note. To publish it, run `recall promote {note.id} --to-project`.")
    return Presenter(index).worded_note(note)


def _as_item(entry: Knowledge, slug: str, scope: str = "") -> LastingItem:
    """Among other features' items, each has to state its own scope."""
    section = entry.section if isinstance(entry, ReadmeItem) else promote_note.section_for(entry)
    text = promote_note.text_of(entry)
    if scope:
        text = text._replace(title=f"{scope}: {text.title}")
    return LastingItem(section, entry.id, text.digest, readme.promoted_item(text, entry.id, entry.date, via(slug)))


def _as_block(entry: ReadmeItem, slug: str, scope: str) -> Iterator[LastingItem]:
    """A table or code block stays one, under a line that states its scope."""

    def marked(block: str, note_id: str) -> LastingItem:
        source = f"{block}\n\n{readme.marker(note_id, '', via(slug))}"
        return LastingItem(entry.section, note_id, NoteText.parse(block).digest, source)

    if scope:
        yield marked(f"{scope}:", "")
    yield marked(entry.source, entry.id)
