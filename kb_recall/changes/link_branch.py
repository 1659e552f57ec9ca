"""Changing which feature a branch belongs to."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from kb_recall.changes import kb_files, use_feature
from kb_recall.changes.plans import Edit, Plan, combined
from kb_recall.errors import RefusedError
from kb_recall.index import branch_features, lookup, which_kb
from kb_recall.index.database import Index
from kb_recall.store import front_matter
from kb_recall.store.project import STANDING_KBS


class BranchLink(NamedTuple):
    plan: Plan
    slug: str
    branch: str  # empty on a trunk, where the feature becomes the conversation's


def plan_link(index: Index, typed_slug: str) -> BranchLink:
    """Gives the current branch to a feature, and takes it from any other."""
    index.refresh()
    project = index.project
    slug = lookup.exact_slug(index, typed_slug)
    if slug in STANDING_KBS:
        raise RefusedError(f"Only a feature branch can be linked, and only to a feature, which {slug} is not.")
    use_feature.check_usable(index, slug)
    if use_feature.is_conversation_on_trunk(index):
        return BranchLink(use_feature.plan_for_conversation(index, slug), slug, "")
    branch = project.branch()
    if not branch or project.is_named_trunk(branch):
        raise RefusedError(f"Only a feature branch can be linked. To work on {slug} here, run `recall use {slug}`.")
    plans = [plan_taking(index, branch, slug)]
    chosen = index.feature(slug)
    if chosen and branch not in chosen.branches:
        plans.append(Plan([kb_files.field_edit(project, slug, "branches", [*chosen.branches, branch])]))
    return BranchLink(combined(plans)._replace(can_be_undone=True), slug, branch)


def plan_taking(index: Index, branch: str, slug: str) -> Plan:
    """What else changes when a feature comes to list a branch. One that has ended keeps the name, as its history."""
    project = index.project
    heirs = branch_features.heirs_of(project, branch)
    edits = []
    for feature in index.features.with_branch(branch):
        if feature.slug != slug and feature.is_active:
            renamed = [names[0] for names in heirs if branch_features.by_any_name(index, names) == feature]
            kept = [each for each in dict.fromkeys([*feature.branches, *renamed]) if each != branch]
            edits.append(kb_files.field_edit(project, feature.slug, "branches", kept))
    return Plan(edits, bookkeeping=[partial(branch_features.set_apart, project, slug, heirs)])


def plan_renames(index: Index, branches: Iterable[str]) -> Plan:
    """Only this clone's reflog knows that a branch was renamed, or what it was cut from. Teammates need both."""
    lacking: dict[str, dict[str, str | list[str]]] = {}
    for slug, new_names in which_kb.unlisted_renames(index, branches).items():
        lacking[slug] = {"branches": new_names}
    work = which_kb.checkout_work(index)
    feature = index.feature(work.slug)
    if feature and work.parent and not feature.parent:
        lacking.setdefault(work.slug, {})["parent"] = work.parent
    edits = []
    for slug, fields in lacking.items():
        with suppress(RefusedError):  # a README that needs a person must not stop a save or a sync
            edits.append(_with_fields_added(index, slug, fields))
    return Plan(edits)


def _with_fields_added(index: Index, slug: str, fields: dict[str, str | list[str]]) -> Edit:
    file = kb_files.readme_file(index.project, slug)
    text = file.text
    for key, value in fields.items():
        if isinstance(value, list):
            value = list(dict.fromkeys(front_matter.parse(text).items(key) + value))
        text = front_matter.with_field_in_force(text, key, value)
    return Edit(slug, file, text)


def check_linkable(index: Index, branch: str, slug: str) -> None:
    if index.project.is_named_trunk(branch):
        raise RefusedError(f"{branch} is a trunk branch. Name a feature branch, or run `recall use {slug}`.")
    owner = which_kb.listing(index, branch)
    if owner and owner.slug != slug and which_kb.work_of_branch(index, branch).slug == owner.slug:
        raise RefusedError(f"{branch} already has the KB {owner.slug}. Use that, or first move it with `recall link`.")
