"""A KB in full, for someone who asked for it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from kb_recall.delivery.packing import TITLES, Packed
from kb_recall.delivery.presenter import Presenter
from kb_recall.errors import RefusedError
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.index.records import Entry, Feature, FeatureStatus, Knowledge, Note, ReadmeItem, Tier
from kb_recall.index.which_kb import current_kb
from kb_recall.quantities import counted
from kb_recall.safe_text import clipped, inert, size, wrapped
from kb_recall.store import readme
from kb_recall.store.anchor import Anchor
from kb_recall.store.project import PROJECT_KB

NOTES = "notes"
MOST_KBS = 20
MAX_ENTRY_CHARS = 8400
FOOTER_CHARS = 160
CROWDED_NOTES, CROWDED_SECTION_CHARS = 60, 5000


def named_kbs(index: Index, slugs: Sequence[str]) -> list[str]:
    """The KBs that these loosely name; by default the branch's, or the project's if it has none."""
    typed = [each for slug in slugs for each in slug.split(",") if each.strip()]
    if len(typed) > MOST_KBS:
        raise RefusedError(f"Load at most {MOST_KBS} KBs at once, or search them.")
    return list(dict.fromkeys(lookup.loose_slug(index, each) for each in typed)) or [current_kb(index) or PROJECT_KB]


def load(index: Index, kbs: Sequence[str], max_chars: int, sections: Sequence[str] = ()) -> str:
    """Small KBs leave their unused room to the rest."""
    presenter, loaded = Presenter(index), dict[str, str]()
    weights = index.counts.entries_by_slug(kbs)
    for kb in sorted(kbs, key=lambda each: weights.get(each, 0)):
        room = (max_chars - sum(size(text) + 2 for text in loaded.values())) // (len(kbs) - len(loaded))
        loaded[kb] = _load_one(presenter, kb, room, [_section_key(each) for each in sections])
    return "\n\n".join(loaded[kb] for kb in kbs)


def expand(index: Index, ids: Sequence[str], kb: str, max_chars: int) -> str:
    presenter, texts = Presenter(index), []
    for typed in ids:
        try:
            note = presenter.worded(lookup.note(index, typed, kb))
            texts.append(presenter.full(note, max(max_chars // len(ids) - 30, 100)))
        except RefusedError as refusal:
            texts.append(inert(str(refusal)))
    return wrapped(clipped("\n".join(texts), max_chars - size(wrapped(""))))


def _section_key(typed: str) -> str:
    return NOTES if typed.lower() in ("memories", "journal", "entries") else readme.section_key(typed)


def _load_one(presenter: Presenter, kb: str, room: int, sections: list[str]) -> str:
    index = presenter.index
    label, feature = f"{index.project.name}/{kb}", index.feature(kb)
    if not feature:
        return wrapped("Nothing is saved here yet.", label)
    with_abandoned = feature.status is FeatureStatus.ABANDONED
    items = index.items.in_readme(kb, with_abandoned=with_abandoned)
    known = {NOTES, *readme.SECTIONS, *(item.section for item in items)}
    if unknown := set(sections) - known:
        raise RefusedError(f"{label} has no section {min(unknown)[:60]!r}. Use: {', '.join(sorted(known))}.")
    wants_notes = not sections or NOTES in sections
    total = index.notes.count_listed(kb, with_abandoned=with_abandoned) if wants_notes else 0
    notes = index.notes.newest_listed(kb, min(total, room // 40 + 1), with_abandoned=with_abandoned)
    head = clipped(inert("\n".join(_describe(index, feature) + _hints(items, total))), room // 3)
    items = [item for item in items if not sections or item.section in sections]
    body, left_out = _fit(presenter, kb, items, notes, room - size(wrapped(head, label)) - 2)
    left_out += total - len(notes)
    footer = f"Not shown in full: {left_out:,} more. Ask by expand_ids or sections, or use search_features."
    text = "\n\n".join(filter(None, [head, body, footer if left_out else ""]))
    return wrapped(clipped(text, room - size(wrapped("", label))), label)


def _fit(presenter: Presenter, kb: str, items: list[ReadmeItem], notes: list[Note], room: int) -> tuple[str, int]:
    """The text, and how many entries are not in it in full."""
    longest = max(min(MAX_ENTRY_CHARS, room // 2), room // 4)
    chosen: list[Knowledge] = [*items, *notes]
    texts = {entry.row: presenter.full(entry, longest, kb=kb) for entry in chosen}
    titles = Packed()
    if sum(size(text) + 2 for text in texts.values()) + 30 * len({item.section for item in items}) + 10 > room:
        room -= FOOTER_CHARS
        by_worth = sorted(chosen, key=lambda entry: (not (entry.flags.pinned or entry.golden), _worth(entry)))
        packed, share = Packed(), {True: 0.5, False: 0.85}
        for is_first_turn in (True, False):  # on its first turn the README leaves half the room to the notes
            for entry in by_worth:
                if entry.key not in packed.whole:
                    limit = room * share[is_first_turn and isinstance(entry, ReadmeItem)]
                    packed.add(f"\n## {_section_of(entry)}", [entry], texts[entry.row] + "\n", limit)
        for entry in (each for each in chosen if each.id and each.key not in packed.whole):
            titles.add(TITLES, [entry], presenter.title(entry), room - packed.size)
        chosen = [entry for entry in chosen if packed.whole.get(entry.key) is entry]
    sections: dict[str, list[str]] = {}
    for entry in chosen:
        sections.setdefault(_section_of(entry), []).append(texts[entry.row])
    parts = [f"## {inert(readme.heading_for(key))}\n{readme.joined(lines)}" for key, lines in sections.items()]
    return "\n\n".join(filter(None, [*parts, str(titles)])), len(texts) - len(chosen)


def _section_of(entry: Knowledge) -> str:
    return entry.section if isinstance(entry, ReadmeItem) else NOTES


def _worth(entry: Entry) -> int:
    return {Tier.HANDOFF: -1, Tier.CURATED: Tier.OVERVIEW}.get(entry.tier, entry.tier)


def _describe(index: Index, feature: Feature) -> list[str]:
    facts = {
        "Status": "" if feature.is_active else feature.status,
        "Branches": ", ".join(feature.branches),
        "Tickets": ", ".join(feature.tickets),
        "Related features": "; ".join(f"{slug} ({why})" for slug, why in list(related(index, feature).items())[:8]),
        "Key files that are gone": ", ".join(_gone_key_files(index, feature.slug)),
        "Not read in full": " ".join(index.problems(feature.slug)),
    }
    title = f"# {feature.name}" + (f": {feature.summary}" if feature.summary not in ("", feature.name) else "")
    return [title, *(f"{name}: {value}" for name, value in facts.items() if value)]


def related(index: Index, feature: Feature) -> dict[str, str]:
    """Other features, each with how it is related."""
    lines = index.items.sources_in_section(feature.slug, "related_tickets")
    named = set(
        re.findall(r"[\w#-]+", " ".join(line.partition(": ")[0] for text in lines for line in text.split("\n")).lower())
    )
    found = {}
    if named or feature.tickets:
        for slug, tickets in index.features.tickets().items():
            if shared := named.union(map(str.lower, feature.tickets)).intersection(map(str.lower, tickets)):
                found[slug] = f"ticket {min(shared).upper()}"
            elif slug.lower() in named:
                found[slug] = "listed"
    for slug, path in index.triggers.key_files_shared_with(feature.slug, most=200):
        found.setdefault(slug, f"shares {Anchor.parse(path).path}")
    return {slug: why for slug, why in found.items() if slug != feature.slug}


def _gone_key_files(index: Index, kb: str) -> list[str]:
    anchors = [Anchor.parse(spelling) for spelling in index.triggers.key_files(kb)]
    files = {anchor.path: anchor.file_in(index.project.root) for anchor in anchors if not anchor.may_be_glob}
    return [path for path, file in files.items() if not (file and os.path.exists(file))]


def _hints(items: list[ReadmeItem], notes: int) -> list[str]:
    sizes: dict[str, int] = {}
    for item in items:
        sizes[item.section] = sizes.get(item.section, 0) + len(item.source)
    hints = [f"/recall:compact may help: {counted(notes, 'note')}."] if notes > CROWDED_NOTES else []
    crowded = [section for section, chars in sizes.items() if chars > CROWDED_SECTION_CHARS]
    return hints + ([f"/recall:tidy may help: {', '.join(crowded)} has grown long."] if crowded else [])
