"""Appending to a README's section, or replacing it."""

from __future__ import annotations

import re

from kb_recall.changes import already_saved, features, storable_text, writing
from kb_recall.changes.echoes import Echo
from kb_recall.changes.plans import Edit, Plan, removes_text
from kb_recall.changes.promote_note import checked, item_for
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.records import ReadmeItem
from kb_recall.store import files, git_markers, markdown, readme
from kb_recall.store.note import ID, NoteText


def plan_section(index: Index, slug: str, section: str, content: str, mode: str) -> Plan:
    home, content = index.project.home, files.plain_newlines(content).strip("\n").rstrip()
    storable_text.storable(home, storable_text.MAX_SECTION_CHARS, content=content)
    storable_text.storable(home, section=section, mode=mode)
    if mode not in ("replace", "append"):
        raise RefusedError("mode must be replace or append.")
    if git_markers.has_conflict(content):
        raise RefusedError("The content has git conflict markers. Indent those lines, or leave them out.")
    kb, key = features.target_kb(index, slug), readme.section_key(section)
    target = _Section(index, kb, key)
    first, _, rest = content.partition("\n")
    content = rest if first.startswith("#") and readme.section_key(first) == key else content
    return target.plan_append(content) if mode == "append" else target.plan_replacement(content)


class _Section:
    def __init__(self, index: Index, kb: str, key: str) -> None:
        self.index, self.kb, self.key = index, kb, key
        self.file = writing.readme_file(index.project, kb)
        self.document = readme.parse(self.file.text)
        self.place = f"{key} of {index.project.name}/{kb}"
        known = dict.fromkeys([*readme.SECTIONS, *(each.key for each in self.document.sections if each.key)])
        if key not in known:
            raise RefusedError(f"There is no such section. Use one of: {', '.join(known)}.")
        self.current = index.items.in_readme(kb, with_abandoned=True)

    def plan_append(self, content: str) -> Plan:
        sources = self._sources(content, kept={})
        if not sources:
            raise RefusedError("The content is empty. Say what to append.")
        if not (new := self._not_yet_there(sources)):
            return Plan(f"That is already in the README of {self.index.project.name}/{self.kb}.")
        edit = checked(Edit(self.kb, self.file, readme.with_items_added(self.file.text, self.key, new)), self.key)
        promoted = "".join(f" It promotes [id:{each}]." for each in re.findall(rf"<!-- from:({ID})", "".join(new))[:3])
        return Plan(f"Added to {self.place}.{promoted}", [edit])

    def plan_replacement(self, content: str) -> Plan:
        items = {(item.origin, item.text): item for item in self.document.items(self.key)}
        kept = {entry: items[entry.id, entry.source] for entry in self.current if (entry.id, entry.source) in items}
        sources = self._sources(content, kept)
        if sources == [self.document.source(item) for item in self.document.items(self.key)]:
            return Plan(f"{self.place} already says that.")
        edit = checked(
            Edit(self.kb, self.file, readme.with_section_replaced(self.file.text, self.key, sources)), self.key
        )
        return Plan(f"Updated {self.place}.", [edit], needs_review=removes_text(edit))

    def _sources(self, content: str, kept: dict[ReadmeItem, readme.Item]) -> list[str]:
        """`content` as items. One that repeats a note is its promotion. One of `kept` stays tied to its note."""
        echo = Echo(self.index, self.kb, self.current, content)
        content = echo.whole_text()
        if note := already_saved.note_like(self.index, NoteText.parse(content), self.kb):
            promoted = [item for item in kept.values() if item.origin == note.id]
            return [self.document.source(promoted[0]) if promoted else item_for(note, self.kb)]
        unchanged = {form: item for entry, item in kept.items() for form in echo.forms(entry)}
        unchanged |= {item.text: item for item in kept.values()}
        by_origin = {item.origin: (entry, item) for entry, item in kept.items() if item.origin}
        given = readme.parse("## _\n" + markdown.contained(content))
        sources = []
        for item in readme.whole_items(given, given.sections[-1]):
            if item.text in unchanged:
                sources.append(self.document.source(unchanged[item.text]))
                continue
            note_id, true_text = echo.true_item(item.text)
            text = item._replace(text=true_text, origin="", via="").note
            if reworded := by_origin.get(note_id or item.origin):
                entry, old = reworded
                text = text._replace(tag=text.tag or entry.tag)
                sources.append(readme.promoted_item(text, entry.id, entry.date, old.via))
            elif note := already_saved.note_like(self.index, text, self.kb):
                sources.append(item_for(note, self.kb))
            elif item.origin or item.via or true_text != item.text:
                sources.append(true_text)  # a marker that it came with would put its words in a note's place
            else:
                sources.append(given.source(item))
        return sources

    def _not_yet_there(self, sources: list[str]) -> list[str]:
        """A repeated bullet is left out. A heading or paragraph may recur, so it is only if all the rest is there."""
        present = {entry.digest for entry in self.current if entry.section == self.key}
        promoted, lines = {entry.id for entry in self.current if entry.id}, set(self.document.lines)
        new, is_all_known = [], True
        for source in sources:
            item = readme.parse(f"## _\n{source}").sections[-1].items[0]
            is_prose = item.text and not source.startswith("|")
            is_known = item.note.digest in present if is_prose else lines.issuperset(source.split("\n"))
            is_known = item.origin in promoted if item.origin else is_known
            is_all_known &= is_known
            new += [] if is_known and item.is_listed else [source]
        return [] if is_all_known else new
