"""A KB in full, for someone who asked for it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kb_recall.delivery import feature_facts
from kb_recall.delivery.inheritance import Inheritance
from kb_recall.delivery.packing import Packed, total_cost
from kb_recall.delivery.presenter import Presenter
from kb_recall.errors import RefusedError
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.index.records import FeatureStatus, Knowledge, ReadmeItem, Tier
from kb_recall.index.which_kb import current_kb
from kb_recall.quantities import counted
from kb_recall.safe_text import CUT_MARK, clipped, inert, size, wrapped
from kb_recall.store import readme
from kb_recall.store.project import PROJECT_KB

NOTES = "notes"  # the journals, as a section
MOST_KBS = 20
MAX_ENTRY_CHARS = 8400
MIN_NOTE_CHARS = 40  # bounds how many notes are worth fetching
MIN_EXPANDED_CHARS = 100
HEADING_CHARS = 30
FOOTER_CHARS = 160
README_FIRST_SHARE = 0.5  # so that a long README leaves room for the notes
INHERITED_SHARE = 0.35  # kept for ancestors, if they can fill it
FULL_SHARE = 0.85  # the rest is for titles
CROWDED_NOTES = 60
CROWDED_SECTION_CHARS = 5000
# What goes in first, where not everything fits.
_RANKS = {
    Tier.HANDOFF: 0,
    Tier.CURATED_WARNING: 1,
    Tier.WARNING: 2,
    Tier.OVERVIEW: 3,
    Tier.CURATED: 3,
    Tier.NOTE: 4,
}


class Loaded(NamedTuple):
    text: str
    shown_keys: list[str]  # of the entries that the text gives more than the title of


def named_kbs(index: Index, slugs: Sequence[str]) -> list[str]:
    """The KBs that these loosely name; by default the branch's, or the project's if it has none."""
    typed = [each for slug in slugs for each in slug.split(",") if each.strip()]
    if not typed:
        return [current_kb(index) or PROJECT_KB]
    if len(typed) > MOST_KBS:
        raise RefusedError(f"Load at most {MOST_KBS} KBs at once, or search them.")
    return list(dict.fromkeys(lookup.loose_slug(index, each) for each in typed))


def load(index: Index, slugs: Sequence[str], max_chars: int, sections: Sequence[str] = ()) -> Loaded:
    """One whole KB comes with what its work inherits."""
    presenter = Presenter(index)
    if len(slugs) == 1 and not sections:
        return _load_with_inheritance(presenter, slugs[0], max_chars)
    return _load_each(presenter, slugs, max_chars, [_section_key(section) for section in sections])


def _load_with_inheritance(presenter: Presenter, slug: str, max_chars: int) -> Loaded:
    heir = slug
    if slug == PROJECT_KB and not current_kb(presenter.index):
        heir = ""  # the project's KB stands in for that of a branch with none
    inheritance = Inheritance(presenter, heir, max_chars)
    if not inheritance.entries:
        return _load_one(presenter, slug, max_chars, [])
    label = presenter.index.project.name
    room = max_chars - size(wrapped("", label)) - FOOTER_CHARS
    kept = total_cost(inheritance.pack(int(room * INHERITED_SHARE), skip=set()))
    own = _load_one(presenter, slug, room - kept if kept else max_chars, [])
    parts = inheritance.pack(room - size(own.text), skip=set(own.shown_keys))
    if not parts:
        return own
    shown_keys = [*own.shown_keys, *(key for part in parts.values() for key in part.whole)]
    blocks = [f"{heading}\n{part}" for heading, part in parts.items()]
    if left_out := len(inheritance.keys.difference(shown_keys)):
        blocks.append(f"Not shown in full: {left_out:,} more. Load an ancestor by its slug.")
    inherited = wrapped("\n\n".join(blocks), label)
    return Loaded(f"{own.text}\n\n{inherited}", shown_keys)


def _load_each(presenter: Presenter, slugs: Sequence[str], max_chars: int, section_keys: list[str]) -> Loaded:
    """Small KBs go first, and leave their unused room to the rest."""
    entry_counts = presenter.index.counts.entries_by_slug(slugs)
    loaded: dict[str, Loaded] = {}
    room = max_chars
    for slug in sorted(slugs, key=lambda each: entry_counts.get(each, 0)):
        share = room // (len(slugs) - len(loaded))
        loaded[slug] = _load_one(presenter, slug, share, section_keys)
        room -= size(loaded[slug].text) + 2
    text = "\n\n".join(loaded[slug].text for slug in slugs)
    return Loaded(text, [key for slug in slugs for key in loaded[slug].shown_keys])


def expand(index: Index, ids: Sequence[str], slug: str, max_chars: int) -> Loaded:
    """These notes, looked for in this KB first. An id that names none gets its refusal in its place."""
    presenter = Presenter(index)
    share = max(max_chars // len(ids) - 30, MIN_EXPANDED_CHARS)
    lines = []
    texts_by_key = {}
    for typed in ids:
        try:
            note = presenter.worded_note(lookup.note(index, typed, slug))
        except RefusedError as refusal:
            lines.append(inert(str(refusal)))
        else:
            texts_by_key[note.key] = _expanded(presenter, note, share)
            lines.append(texts_by_key[note.key])
    text = clipped("\n".join(lines), max_chars - size(wrapped("")))
    return Loaded(wrapped(text), [key for key, shown in texts_by_key.items() if shown in text])


def _expanded(presenter: Presenter, note: Knowledge, room: int) -> str:
    """An imported record may be longer than any tool's result."""
    text = presenter.full(note, room)
    if not text.endswith(CUT_MARK):
        return text
    advice = f"\n  All of it: recall show {note.id}"
    return presenter.full(note, room - size(advice)) + advice


def _section_key(typed: str) -> str:
    if typed.lower() in ("memories", "journal", "entries"):
        return NOTES
    return readme.section_key(typed)


def _load_one(presenter: Presenter, slug: str, room: int, sections: list[str]) -> Loaded:
    index = presenter.index
    label = f"{index.project.name}/{slug}"
    feature = index.feature(slug)
    if not feature:
        return Loaded(wrapped("Nothing is saved here yet.", label), [])
    with_abandoned = feature.status is FeatureStatus.ABANDONED
    items = index.items.in_readme(slug, with_abandoned=with_abandoned)
    _refuse_unknown_sections(label, sections, items)
    note_count = 0
    if not sections or NOTES in sections:
        note_count = index.notes.count_listed(slug, with_abandoned=with_abandoned)
    most_notes = min(note_count, room // MIN_NOTE_CHARS + 1)
    notes = index.notes.newest_listed(slug, most_notes, with_abandoned=with_abandoned)

    head_lines = feature_facts.lines(index, feature) + _hints(items, note_count)
    head = clipped(inert("\n".join(head_lines)), room // 3)
    wanted_items = [item for item in items if not sections or item.section in sections]
    blocks, shown = _fit(presenter, slug, [*wanted_items, *notes], room - size(wrapped(head, label)) - 2)
    if left_out := len(wanted_items) + note_count - len(shown):
        blocks.append(f"Not shown in full: {left_out:,} more. Ask by expand_ids or sections, or use search_features.")
    text = clipped("\n\n".join([head, *blocks]), room - size(wrapped("", label)))
    return Loaded(wrapped(text, label), [entry.key for entry in shown])


def _refuse_unknown_sections(label: str, sections: list[str], items: list[ReadmeItem]) -> None:
    known = {NOTES, *readme.SECTIONS, *(item.section for item in items)}
    if unknown := set(sections) - known:
        raise RefusedError(f"{label} has no section {min(unknown)[:60]!r}. Use: {', '.join(sorted(known))}.")


def _fit(presenter: Presenter, slug: str, entries: list[Knowledge], room: int) -> tuple[list[str], list[Knowledge]]:
    """Blocks of text, and the entries that they show in full."""
    longest = max(min(MAX_ENTRY_CHARS, room // 2), room // 4)
    texts = {entry.row: presenter.full(entry, longest, shown_in=slug) for entry in entries}
    readme_sections = {entry.section for entry in entries if isinstance(entry, ReadmeItem)}
    headings_size = HEADING_CHARS * len(readme_sections) + size(f"## {NOTES}\n\n")
    if sum(size(text) + 2 for text in texts.values()) + headings_size <= room:
        return _sections(entries, texts), entries

    room -= FOOTER_CHARS
    packed = _pack_the_best(entries, texts, room)
    shown = [entry for entry in entries if packed.whole.get(entry.key) is entry]
    titles = Packed()
    for entry in entries:
        if entry.id and entry.key not in packed.whole:
            titles.add_title(entry, presenter.title(entry), room - packed.size)
    blocks = _sections(shown, texts)
    if titles.lines:
        blocks.append(str(titles))
    return blocks, shown


def _pack_the_best(entries: list[Knowledge], texts: dict[int, str], room: int) -> Packed:
    by_worth = sorted(entries, key=lambda entry: (not (entry.flags.pinned or entry.golden), _RANKS[entry.tier]))
    packed = Packed()
    for readme_share in (README_FIRST_SHARE, FULL_SHARE):
        for entry in by_worth:
            if entry.key not in packed.whole:
                share = readme_share if isinstance(entry, ReadmeItem) else FULL_SHARE
                packed.add(f"\n## {_section_of(entry)}", [entry], texts[entry.row] + "\n", room * share)
    return packed


def _sections(entries: list[Knowledge], texts: dict[int, str]) -> list[str]:
    by_section: dict[str, list[str]] = {}
    for entry in entries:
        by_section.setdefault(_section_of(entry), []).append(texts[entry.row])
    return [f"## {inert(readme.heading_for(key))}\n{readme.joined(lines)}" for key, lines in by_section.items()]


def _section_of(entry: Knowledge) -> str:
    return entry.section if isinstance(entry, ReadmeItem) else NOTES


def _hints(items: list[ReadmeItem], note_count: int) -> list[str]:
    hints = []
    if note_count > CROWDED_NOTES:
        hints.append(f"/recall:compact may help: {counted(note_count, 'note')}.")
    sizes = Counter[str]()
    for item in items:
        sizes[item.section] += len(item.source)
    if crowded := [section for section, chars in sizes.items() if chars > CROWDED_SECTION_CHARS]:
        hints.append(f"/recall:tidy may help: {', '.join(crowded)} has grown long.")
    return hints
