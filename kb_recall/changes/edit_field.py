"""Changing a feature's tickets, branches or summary. Its status is `finish_feature`'s."""

from __future__ import annotations

from typing import NamedTuple

from kb_recall.changes import create_feature, kb_files, link_branch, storable_text, target, use_feature
from kb_recall.changes.plans import Plan, combined
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.safe_text import with_true_tags
from kb_recall.store import front_matter
from kb_recall.store.project import STANDING_KBS

_KEYS = {"ticket": "tickets", "branch": "branches", "summary": "summary"}  # of the front matter


class FieldEdit(NamedTuple):
    plan: Plan
    slug: str
    field: str
    key: str
    is_for_conversation: bool = False  # a link on a trunk, which no README records


def plan_field(index: Index, typed_slug: str, field: str, value: str, *, append: bool) -> FieldEdit:
    storable_text.check(index.project.home, value=value)
    index.refresh()
    slug = target.existing_slug(index, typed_slug)
    if slug in STANDING_KBS:
        raise RefusedError(f"{slug} applies on every branch, and has no {field}. Name a feature by its slug.")
    if field == "branch" and _links_a_trunk(index, value):
        use_feature.check_usable(index, slug)
        return FieldEdit(use_feature.plan_for_conversation(index, slug), slug, field, "", is_for_conversation=True)
    key = _KEYS[field]
    matter = front_matter.parse(kb_files.readme_file(index.project, slug).text)
    value = " ".join(with_true_tags(value).split())
    old: str | list[str]
    new: str | list[str]
    if key == "summary":
        old = matter.text(key)
        new = _extended_summary(old, value) if append else value
    else:
        old = matter.items(key)
        kept = old if append else []
        new = list(dict.fromkeys([*kept, *create_feature.names_in(value)]))
    plans = []
    if key == "branches":
        added = sorted(set(new) - set(old))
        linked = create_feature.names_in(value) if append else added  # the README may list a teammate's of that name
        for branch in linked:
            link_branch.check_linkable(index, branch, slug)
            plans.append(link_branch.plan_joining(index, branch, slug))
        plans += [link_branch.plan_taking(index, branch, slug) for branch in added]
    edit = kb_files.field_edit(index.project, slug, key, new)
    if new == old:
        edit = edit._replace(after=edit.file.text)
    if key == "tickets":
        edit = edit._replace(after=create_feature.with_given_tickets(edit.after, create_feature.names_in(value)))
    if edit.is_empty:
        return FieldEdit(combined(plans), slug, field, key)
    return FieldEdit(combined([Plan([edit], can_be_undone=True), *plans]), slug, field, key)


def _links_a_trunk(index: Index, value: str) -> bool:
    """A detached checkout has no name to give, or gives HEAD."""
    branch = value.strip()
    is_here = branch in (index.project.branch(), "HEAD") or index.project.is_named_trunk(branch)
    return is_here and use_feature.is_conversation_on_trunk(index)


def _extended_summary(summary: str, more: str) -> str:
    if f" {more} " in f" {summary} ":
        return summary
    return f"{summary} {more}".strip()
