"""Appending to a README's section, or replacing it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from kb_recall.changes import already_saved, kb_files, storable_text, target
from kb_recall.changes.echoes import Echo
from kb_recall.changes.plans import Edit, Plan
from kb_recall.changes.promote_note import item_for
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.records import ReadmeItem
from kb_recall.store import files, git_markers, markdown, readme
from kb_recall.store.note import NoteText

# The section's items that are in force: each as the index has it, and as the file does.
Standing = dict[ReadmeItem, readme.Item]


class SectionEdit(NamedTuple):
    plan: Plan  # empty if the README already says it
    slug: str
    section: str
    is_append: bool
    promoted_ids: Sequence[str] = ()  # of the notes whose words were appended
    has_hidden_comment: bool = False


def plan_section(index: Index, typed_slug: str, typed_section: str, content: str, *, append: bool) -> SectionEdit:
    content = files.plain_newlines(content).strip("\n").rstrip()
    storable_text.check(index.project.home, storable_text.MAX_SECTION_CHARS, content=content)
    storable_text.check(index.project.home, section=typed_section)
    if git_markers.has_conflict(content):
        raise RefusedError("The content has git conflict markers. Indent those lines, or leave them out.")
    section = _Section(index, target.existing_slug(index, typed_slug), readme.section_key(typed_section))
    first_line, _, rest = content.partition("\n")
    if first_line.startswith("#") and readme.section_key(first_line) == section.key:
        content = rest
    if append:
        return section.appending(content)
    return section.replacing(content)


class _Section:
    def __init__(self, index: Index, slug: str, key: str) -> None:
        self.index = index
        self.slug = slug
        self.key = key
        self.file = kb_files.readme_file(index.project, slug)
        self.document = readme.parse(self.file.text)
        known = dict.fromkeys([*readme.SECTIONS, *(each.key for each in self.document.sections if each.key)])
        if key not in known:
            raise RefusedError(f"There is no such section. Use one of: {', '.join(known)}.")
        self.current = index.items.in_readme(slug, with_abandoned=True)

    def appending(self, content: str) -> SectionEdit:
        sources = self._sources(content, standing={})
        if not sources:
            raise RefusedError("The content is empty. Say what to append.")
        new = self._not_yet_there(sources)
        if not new:
            return SectionEdit(Plan(), self.slug, self.key, is_append=True)
        return SectionEdit(
            self._plan(readme.with_items_added(self.file.text, self.key, new)),
            self.slug,
            self.key,
            is_append=True,
            promoted_ids=[item.origin for item in map(_as_item, new) if item.origin],
            has_hidden_comment=_has_hidden_comment(new),
        )

    def replacing(self, content: str) -> SectionEdit:
        old_items = self.document.items(self.key)
        old_sources = [self.document.source(item) for item in old_items]
        by_text = {(item.origin, item.text): item for item in old_items}
        standing = {each: by_text[each.id, each.source] for each in self.current if (each.id, each.source) in by_text}
        sources = self._sources(content, standing)
        if sources == old_sources:
            return SectionEdit(Plan(), self.slug, self.key, is_append=False)
        return SectionEdit(
            self._plan(readme.with_section_replaced(self.file.text, self.key, sources)),
            self.slug,
            self.key,
            is_append=False,
            has_hidden_comment=_has_hidden_comment([source for source in sources if source not in old_sources]),
        )

    def _plan(self, after: str) -> Plan:
        kb_files.check_sections_survive(self.file, after, self.key)
        return Plan([Edit(self.slug, self.file, after)], can_be_undone=True)

    def _sources(self, content: str, standing: Standing) -> list[str]:
        """`content` as items. One that repeats a note is its promotion. One of `standing` stays tied to its note."""
        echo = Echo(self.index, self.slug, self.current, content)
        content = echo.whole_text()
        by_note = {entry.id: entry for entry in standing if entry.id}
        if note := already_saved.note_like(self.index, NoteText.parse(content), self.slug):
            if note.id in by_note:
                return [self.document.source(standing[by_note[note.id]])]
            return [item_for(note, self.slug)]
        unchanged = {form: item for entry, item in standing.items() for form in echo.forms(entry)}
        unchanged |= {item.text: item for item in standing.values()}
        given = readme.parse("## _\n" + markdown.contained(content))
        sources = []
        for item in readme.whole_items(given, given.sections[-1]):
            if item.text in unchanged:
                sources.append(self.document.source(unchanged[item.text]))
            else:
                sources.append(self._changed_source(item, given.source(item), echo, by_note))
        return sources

    def _changed_source(self, item: readme.Item, as_given: str, echo: Echo, by_note: dict[str, ReadmeItem]) -> str:
        note_id, true_text = echo.true_item(item.text)
        text = item._replace(text=true_text, origin="", via="").note
        if reworded := by_note.get(note_id or item.origin):
            text = text._replace(tag=text.tag or reworded.tag)
            return readme.promoted_item(text, reworded.id, reworded.date, reworded.via)
        if note := already_saved.note_like(self.index, text, self.slug):
            return item_for(note, self.slug)
        if item.origin or item.via or true_text != item.text:
            return true_text  # a marker that it came with would put its words in a note's place
        return as_given

    def _not_yet_there(self, sources: list[str]) -> list[str]:
        """A repeated bullet is left out. A heading or paragraph may recur, so it is only if all the rest is there."""
        digests = {entry.digest for entry in self.current if entry.section == self.key}
        note_ids = {entry.id for entry in self.current}
        lines = set(self.document.lines)

        def is_there(source: str) -> bool:
            item = _as_item(source)
            if item.origin:
                return item.origin in note_ids
            if item.text and not source.startswith("|"):
                return item.note.digest in digests
            return lines.issuperset(source.split("\n"))  # a comment, or a table's rows

        there = {source for source in sources if is_there(source)}
        if there.issuperset(sources):
            return []
        return [source for source in sources if not (source in there and _as_item(source).is_listed)]


def _as_item(source: str) -> readme.Item:
    return readme.parse(f"## _\n{source}").sections[-1].items[0]


def _has_hidden_comment(sources: list[str]) -> bool:
    """A comment on lines of its own is for people who read the file."""
    blocks = [source for source in sources if source.lstrip(" ").startswith("<") and "<!--" in source]
    return any("<!--" not in _as_item(block).text for block in blocks)
