"""Folding a feature's README into another KB's. What stays behind says where it went, so that late notes can follow."""

from __future__ import annotations

import hashlib

from kb_recall.changes import carried_items, journal_records, kb_files
from kb_recall.changes.carried_items import PlacedItem
from kb_recall.changes.relocation import Relocation
from kb_recall.index.database import Index
from kb_recall.index.queries.amendments import FOLD, PlacedMove
from kb_recall.index.records import FeatureStatus
from kb_recall.store import front_matter, journal, readme, tickets
from kb_recall.store.project import STANDING_KBS

_LISTS = ("branches", "tickets", tickets.GIVEN)
_MOVED_TO = "moved_to"  # a list, so that two people's values merge with no conflict


def fold(index: Index, relocation: Relocation, slug: str, destination: str) -> None:
    """Its record lists what it carries, which must go on if a teammate has chosen another KB since."""
    text = relocation.readme_text(slug)
    present = relocation.readme_text(destination)
    carried = {key: sorted(_listed(text, key) - _listed(present, key)) for key in _LISTS}
    carried["items"] = sorted(_item_keys(text) - _item_keys(present))
    details = journal_records.signature(index.project) | {"from": slug, "to": destination}
    details |= journal_records.without_empty(carried)
    record = journal.Amendment(journal.new_id(), journal.today(), _short_hash(slug), FOLD, details)
    relocation.add_records(destination, kb_files.own_journal_name(index.project), [record])
    empty_into(index, relocation, slug, destination)


def empty_into(index: Index, relocation: Relocation, slug: str, destination: str) -> None:
    """Every release takes a finished feature for one that no work goes to."""
    relocation.carry_items(slug, destination, lambda _: True)
    text = relocation.readme_text(slug)
    _carry_names(relocation, slug, destination, {key: _listed(text, key) for key in _LISTS})
    text = relocation.readme_text(slug)
    text = front_matter.with_field(text, "status", FeatureStatus.FINISHED.value)
    text = front_matter.with_field(text, _MOVED_TO, [destination])
    document = readme.parse(text)
    relocation.set_readme(slug, "\n".join(document.lines[: document.sections[0].end]).rstrip() + "\n")
    _adopt_children(index, relocation, slug, destination)


def overrule(relocation: Relocation, overruled: PlacedMove, destination: str) -> None:
    """Carries on what a fold brought to its KB, and then the fold's own record, so that this is done once."""
    keys = set(overruled.listed("items"))
    text = relocation.readme_text(overruled.slug)
    items = {each.item for each in carried_items.of(text) if _key(each) in keys}
    relocation.carry_items(overruled.slug, destination, items.__contains__)
    _carry_names(relocation, overruled.slug, destination, {key: set(overruled.listed(key)) for key in _LISTS})
    relocation.carry_records(overruled.slug, destination, {overruled.target: overruled.id})


def reopen(relocation: Relocation, slug: str) -> None:
    text = front_matter.without_field(relocation.readme_text(slug), _MOVED_TO)
    relocation.set_readme(slug, front_matter.with_field(text, "status", FeatureStatus.ACTIVE.value))


def _carry_names(relocation: Relocation, slug: str, destination: str, names: dict[str, set[str]]) -> None:
    """A standing KB applies on every branch and lists none."""
    if destination in STANDING_KBS:
        return
    for key, carried in names.items():
        text = relocation.readme_text(slug)
        listed = front_matter.parse(text).items(key)
        if going := [name for name in listed if name in carried]:
            receiving = relocation.readme_text(destination)
            together = list(dict.fromkeys([*front_matter.parse(receiving).items(key), *going]))
            relocation.set_readme(destination, front_matter.with_field_in_force(receiving, key, together), gains=True)
            staying = [name for name in listed if name not in carried]
            relocation.set_readme(slug, front_matter.with_field_in_force(text, key, staying))


def _adopt_children(index: Index, relocation: Relocation, slug: str, destination: str) -> None:
    for child in index.features.children_of(slug):
        text = relocation.readme_text(child.slug)
        if child.slug == destination or destination in STANDING_KBS:
            relocation.set_readme(child.slug, _with_parent_of(index, slug, child.slug, text))
        else:
            relocation.set_readme(child.slug, front_matter.with_field(text, "parent", destination))


def _with_parent_of(index: Index, slug: str, child_slug: str, text: str) -> str:
    feature = index.feature(slug)
    if feature and feature.parent not in ("", child_slug):
        return front_matter.with_field(text, "parent", feature.parent)
    return front_matter.without_field(text, "parent")


def _listed(text: str, key: str) -> set[str]:
    return set(front_matter.parse(text).items(key))


def _item_keys(text: str) -> set[str]:
    """A promoted item needs none, since it follows its note."""
    return {_key(each) for each in carried_items.of(text) if not each.item.origin}


def _key(placed: PlacedItem) -> str:
    return _short_hash("\n".join(placed.identity))


def _short_hash(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=4).hexdigest()
