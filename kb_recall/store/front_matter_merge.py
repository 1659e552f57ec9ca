"""Merging two versions of a README's front matter, key by key. Each field keeps the lines that its writer typed."""

from __future__ import annotations

from typing import NamedTuple

from kb_recall.store import front_matter, item_merge
from kb_recall.store.readme import Readme

_LISTS = ("branches", "tickets")


class Dispute(NamedTuple):
    """A value that both sides changed. Ours stands, and a person is shown both."""

    name: str
    values: list[str]


class MergedFrontMatter(NamedTuple):
    lines: list[str]
    disputes: list[Dispute]


class _FieldVersion(NamedTuple):
    """One key, as one version has it."""

    source: str  # empty if that version lacks the key
    text: str
    items: list[str]
    is_list: bool


def merge(old: Readme, ours: Readme, theirs: Readme, merged_body: str) -> MergedFrontMatter:
    old_fields = _fields(old)
    our_fields = _fields(ours)
    their_fields = _fields(theirs)
    merged = MergedFrontMatter(lines=[], disputes=[])
    for key in item_merge.union(list(old_fields), list(our_fields), list(their_fields)):
        before = old_fields.get(key) or _absent(old, key)
        if key == "status" and not before.text:
            before = before._replace(text="active")  # how every feature starts
        our_field = our_fields.get(key) or _absent(ours, key)
        their_field = their_fields.get(key) or _absent(theirs, key)

        source = _agreed_source(key, before, our_field, their_field)
        if source is None:
            source = our_field.source
            if _is_worth_showing(key, before, their_field, merged_body):
                merged.disputes.append(Dispute(key, [our_field.text, their_field.text]))
        if source:
            merged.lines.append(source)
    return merged


def _agreed_source(key: str, old: _FieldVersion, ours: _FieldVersion, theirs: _FieldVersion) -> str | None:
    """The field's lines, empty if it was removed. None if each side gave it a value of its own."""
    if ours.source == old.source:
        return theirs.source
    if theirs.text in (old.text, ours.text):
        return ours.source
    we_only_respelled_it = ours.text == old.text
    we_emptied_it = not ours.text and key not in _LISTS
    if we_only_respelled_it or we_emptied_it:
        return theirs.source
    if key in _LISTS or ours.is_list:
        return f"{key}: {front_matter.render(_merge_lists(old.items, ours.items, theirs.items))}"
    return None


def _merge_lists(old: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    removed = set(old) - (set(ours) & set(theirs))
    return [value for value in dict.fromkeys(ours + theirs) if value not in removed]


def _is_worth_showing(key: str, old: _FieldVersion, theirs: _FieldVersion, merged_body: str) -> bool:
    if not theirs.text:
        return False
    if old.text:
        return True
    # Of a feature that was created twice, either name will do, and the overview has both summaries.
    is_in_the_overview = key == "summary" and theirs.text in merged_body
    return key != "name" and not is_in_the_overview


def _fields(document: Readme) -> dict[str, _FieldVersion]:
    """In the file's order. A comment counts as a field whose key is its own text."""
    matter = document.matter
    key_at = {field.start: key for key, field in matter.fields.items()}
    fields = {}
    at = 0
    while at < matter.end:
        line = document.lines[at]
        if at in key_at:
            key = key_at[at]
            field = matter.fields[key]
            source = "\n".join(document.lines[at : field.end])
            fields[key] = _FieldVersion(source, matter.text(key), matter.items(key), isinstance(field.value, list))
            at = field.end
            continue
        if line.startswith("#"):
            fields[line] = _FieldVersion(line, "", [], is_list=False)
        at += 1
    return fields


def _absent(document: Readme, key: str) -> _FieldVersion:
    """Its items may still stand under another spelling, as `branch` for `branches`."""
    return _FieldVersion("", "", document.matter.items(key), is_list=False)
