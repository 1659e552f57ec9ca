"""Finishing a feature: what should last moves to the project's KB."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kb_recall.changes import features, promote_note, writing
from kb_recall.changes.plans import Edit, Plan
from kb_recall.delivery.presenter import Presenter
from kb_recall.errors import RefusedError
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.index.records import Knowledge, Note, ReadmeItem
from kb_recall.quantities import counted
from kb_recall.store import front_matter, readme
from kb_recall.store.note import NoteText
from kb_recall.store.project import PRIVATE_KBS, PROJECT_KB, STANDING_KBS

_COPIED = "copied"  # a key of the feature's front matter
_LISTED_DIGITS = 8


class _Lasting(NamedTuple):
    section: str
    key: str  # its note's id, or else its digest
    digest: str
    source: str  # as the project's README will have it


def plan_finish(index: Index, slug: str, status: str, keep: Sequence[str] = (), drop: Sequence[str] = ()) -> Plan:
    """`status` is finished, abandoned, or active to reopen. `keep` and `drop` are ids that overrule the default."""
    index.refresh()
    kb = features.target_kb(index, slug)
    feature = index.feature(kb)
    if kb in STANDING_KBS or not feature:
        raise RefusedError(f"{kb} is never finished. Name the feature: `recall finish SLUG`.")
    place = f"{index.project.name}/{kb}"
    if feature.status == status == "active":
        return Plan(f"{place} is already active.")
    dropped = {lookup.note(index, each, kb).id for each in drop}
    lasting = []
    if status != "active":
        lasting = [each for each in _lasting(index, kb, status, keep) if each.key not in dropped]
    edits = [_project_edit(index, kb, status, lasting, dropped), _feature_edit(index, kb, status, lasting)]
    kept = f" {counted(len(lasting), 'item')} now in {PROJECT_KB}." if lasting else ""
    return Plan(f"{place} is {status}.{kept}", edits, needs_review=True)


def _feature_edit(index: Index, kb: str, status: str, lasting: list[_Lasting]) -> Edit:
    """Text with no id is listed by its digest, or a copy of it that was reworded later would look missing."""
    edit = features.field_edit(index, kb, "status", status)
    if digests := [each.digest[:_LISTED_DIGITS] for each in lasting if each.key == each.digest]:
        return edit._replace(after=front_matter.with_field(edit.after, _COPIED, digests))
    return edit._replace(after=front_matter.without_field(edit.after, _COPIED))


def left_behind(index: Index, kb: str) -> list[Note]:
    """A finished feature's notes that should last and are not in the project's KB, such as those saved since."""
    notes = index.notes.missing_from(kb, PROJECT_KB)
    return [note for note in notes if note.tag in readme.SECTION_FOR_TAG]


def _lasting_sections(status: str) -> set[str]:
    """Of an abandoned feature only the dead ends last: its rules and decisions never came into force."""
    if status == "abandoned":
        return {"critical_warnings"}
    return set(readme.SECTION_FOR_TAG.values())


def _lasting(index: Index, kb: str, status: str, keep: Sequence[str]) -> list[_Lasting]:
    sections = _lasting_sections(status)
    entries = index.entries.listed_or_abandoned_in(kb)
    items = {(each.section, each.source): each for each in entries if isinstance(each, ReadmeItem)}
    chosen: list[_Lasting] = []
    for section in readme.parse(writing.readme_file(index.project, kb).text).sections:
        for item, scope in _scoped(section) if section.key in sections else ():
            if item.text == readme.CONFLICT_MARK:
                raise RefusedError(f"{kb}/README.md has both versions of a rewrite in {section.key}. Keep one first.")
            if entry := items.get((section.key, item.text)):
                chosen += _carried(entry, kb, scope, is_block=item.text.lstrip().startswith(("|", "```", "~~~")))
    notes = [each for each in entries if isinstance(each, Note) and readme.SECTION_FOR_TAG.get(each.tag) in sections]
    for note in [*notes, *(_kept_note(index, each, kb) for each in keep)]:
        chosen += _carried(note, kb)
    return list({each.key: each for each in chosen}.values())


def _kept_note(index: Index, note_id: str, kb: str) -> Knowledge:
    note = lookup.note(index, note_id, kb)
    if note.slug in PRIVATE_KBS:
        raise RefusedError(f"{note.id} is a personal note. To publish it, run `recall promote {note.id} --to-project`.")
    return Presenter(index).worded_note(note)


def _scoped(section: readme.Section) -> Iterator[tuple[readme.Item, str]]:
    """Each item with the subheadings and the lead-in above it, which say what it applies to."""
    items, headings, lead_in = [item for item in section.items if item.text], dict[int, str](), ""
    for at, item in enumerate(items):
        lead_in = lead_in if item.is_listed else ""
        if level := readme.heading_level(item.text):
            headings = {above: text for above, text in headings.items() if above < level}
            headings[level] = item.text.strip("#: \t")
        elif item.text.endswith(":") and not item.is_listed and any(each.is_listed for each in items[at + 1 : at + 2]):
            lead_in = " ".join(item.text.removesuffix(":").split())
        else:
            yield item, ": ".join(filter(None, [*headings.values(), lead_in]))


def _carried(entry: Knowledge, kb: str, scope: str = "", *, is_block: bool = False) -> Iterator[_Lasting]:
    """Among other features' items, each has to state its own scope. A table or code block stays one, under a line."""
    section = entry.section if isinstance(entry, ReadmeItem) else promote_note.section_for(entry)
    via, text = _via(kb), promote_note.text_of(entry)
    if is_block and isinstance(entry, ReadmeItem):
        for block in [*[f"{scope}:"] * bool(scope), entry.source]:
            digest, note_id = NoteText.parse(block).digest, entry.id if block is entry.source else ""
            yield _Lasting(section, note_id or digest, digest, f"{block}\n\n{readme.marker(note_id, '', via)}")
    else:
        text = text._replace(title=f"{scope}: {text.title}") if scope else text
        source = readme.promoted_item(text, entry.id, entry.date, via)
        yield _Lasting(section, entry.id or text.digest, text.digest, source)


def _via(kb: str) -> str:
    return f"finished:{kb}"


def _withdrawn(
    index: Index, kb: str, status: str, text: str, lasting: list[_Lasting], dropped: set[str], copied: set[str]
) -> Iterator[readme.Item]:
    """The feature's copies in the project's README `text` that should no longer be there."""
    wanted = {each.key for each in lasting}
    retired = index.entries.retired_ids(kb)
    for section in readme.parse(text).sections:
        for item in section.items:
            if item.via != _via(kb) or (item.origin or item.note.digest) in wanted:
                continue
            never_applied = status == "abandoned" and section.key not in _lasting_sections(status)
            if item.origin:
                is_outdated = item.origin in dropped or item.origin in retired
            else:  # it is as it was copied, and the feature's README no longer says it
                is_outdated = item.note.digest[:_LISTED_DIGITS] in copied
            if status == "active" or never_applied or is_outdated:
                yield item


def _project_edit(index: Index, kb: str, status: str, lasting: list[_Lasting], dropped: set[str]) -> Edit:
    """The project's README with these items from this feature. What people have made of earlier copies stays."""
    file = writing.readme_file(index.project, PROJECT_KB)
    copied = set(front_matter.parse(writing.readme_file(index.project, kb).text).items(_COPIED))
    present = {key for item in readme.items_of(file.text) for key in (item.origin, item.note.digest)}
    new: dict[str, list[str]] = {}
    for each in lasting:
        was_copied = each.digest[:_LISTED_DIGITS] in copied
        if each.key not in present and each.digest not in present and not was_copied:
            new.setdefault(each.section, []).append(each.source)
    withdrawn = _withdrawn(index, kb, status, file.text, lasting, dropped, copied)
    edit = Edit(PROJECT_KB, file, readme.without_items(file.text, withdrawn))
    for section, sources in new.items():
        step = Edit(PROJECT_KB, file._replace(text=edit.after), readme.with_items_added(edit.after, section, sources))
        edit = edit._replace(after=promote_note.checked(step, section).after)
    return edit
