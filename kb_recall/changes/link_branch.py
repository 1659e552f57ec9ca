"""Changing which feature a branch belongs to."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from kb_recall.changes import kb_files
from kb_recall.changes.plans import Plan
from kb_recall.errors import RefusedError
from kb_recall.index import lookup, which_kb
from kb_recall.index.database import Index
from kb_recall.store import front_matter
from kb_recall.store.project import STANDING_KBS


class BranchLink(NamedTuple):
    plan: Plan
    slug: str
    branch: str


def plan_link(index: Index, typed_slug: str) -> BranchLink:
    """Gives the current branch to a feature, and takes it from any other."""
    index.refresh()
    project = index.project
    slug = lookup.exact_slug(index, typed_slug)
    branch = project.branch()
    if not branch or project.is_named_trunk(branch) or slug in STANDING_KBS:
        raise RefusedError("Only a feature branch can be linked, and only to a feature. Check one out first.")
    edits = []
    for feature in index.features.with_branch(branch):
        if feature.slug != slug:
            others = [each for each in feature.branches if each != branch]
            edits.append(kb_files.field_edit(project, feature.slug, "branches", others))
    chosen = index.feature(slug)
    if chosen and branch not in chosen.branches:
        edits.append(kb_files.field_edit(project, slug, "branches", [*chosen.branches, branch]))
    return BranchLink(Plan(edits, can_be_undone=True), slug, branch)


def plan_renames(index: Index, branches: Iterable[str]) -> Plan:
    """Only this clone's reflog knows that a branch was renamed. Listing the new name lets teammates follow."""
    edits = []
    for slug, new_names in which_kb.unlisted_renames(index, branches).items():
        with suppress(RefusedError):  # a README that needs a person must not stop a save or a sync
            listed = front_matter.parse(kb_files.readme_file(index.project, slug).text).items("branches")
            edits.append(kb_files.field_edit(index.project, slug, "branches", [*dict.fromkeys(listed + new_names)]))
    return Plan(edits)


def check_linkable(index: Index, branch: str, slug: str) -> None:
    if index.project.is_named_trunk(branch):
        raise RefusedError(f"{branch} is a trunk branch, which always uses _project. Name a feature branch, or none.")
    owner = which_kb.listing(index, branch)
    if owner and owner.slug != slug and owner.is_active:
        raise RefusedError(f"{branch} already has the KB {owner.slug}. Use that, or first move it with `recall link`.")
