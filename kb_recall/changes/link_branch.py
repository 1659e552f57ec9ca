"""Changing which feature a branch belongs to."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from kb_recall.changes import kb_files, use_feature
from kb_recall.changes.plans import Edit, Plan, combined
from kb_recall.errors import RefusedError
from kb_recall.index import branch_features, lookup, namesake_branches, which_kb
from kb_recall.index.database import Index
from kb_recall.index.records import Feature
from kb_recall.index.work import Basis
from kb_recall.store import descent, front_matter
from kb_recall.store.landing import MERGED_BRANCHES_KEY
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
    plans = [plan_taking(index, branch, slug), plan_joining(index, branch, slug)]
    chosen = index.feature(slug)
    if chosen and branch not in chosen.branches:
        plans.append(Plan([kb_files.field_edit(project, slug, "branches", [*chosen.branches, branch])]))
    return BranchLink(combined(plans)._replace(can_be_undone=True), slug, branch)


def plan_taking(index: Index, branch: str, slug: str) -> Plan:
    """What else changes when a feature comes to list a branch.

    One that has ended keeps the name, as its history. So does a teammate's, for their own branch of that name.
    """
    project = index.project
    former_bearers = [names[0] for names in branch_features.former_bearers(project, branch)]
    plans = [_plan_noting(index, slug, [branch])]
    for feature in index.features.with_branch(branch):
        if feature.slug != slug and feature.is_active and not _is_for_another_branch(index, feature, branch):
            renamed = [name for name in former_bearers if branch_features.of_branch(index, name) == feature]
            kept = [each for each in dict.fromkeys([*feature.branches, *renamed]) if each != branch]
            edit = kb_files.field_edit(project, feature.slug, "branches", kept)
            if _was_merged(index, feature, branch):
                edit = edit._replace(after=_with_merged_branch(edit.after, branch))
            plans.append(Plan([edit]))
            plans.append(_plan_noting(index, feature.slug, renamed))
    if not index.feature(slug):
        for child in _children_that_passed_over(index, branch):
            with suppress(RefusedError):  # a README that needs a person must not stop a save
                plans.append(Plan(_plan_additions(index, child.slug, [], parent=slug).edits))
    return combined(plans)


def plan_joining(index: Index, branch: str, slug: str) -> Plan:
    """A person's word that the branch here is the feature's work, whoever else has one of that name."""
    project = index.project
    if not project.checkout:
        return Plan()
    trail = descent.trail_of(project, project.checkout, branch)
    kinds = (namesake_branches.LISTED_HERE, namesake_branches.JOINED)
    return Plan(bookkeeping=[partial(namesake_branches.mark, project, kind, slug, trail) for kind in kinds])


def _is_for_another_branch(index: Index, feature: Feature, branch: str) -> bool:
    """Whether it lists the name for a teammate's branch, and not for this one."""
    present = branch_features.of_branch(index, branch)
    is_listed_elsewhere = present and present != feature and present.is_active and branch in present.branches
    if is_listed_elsewhere and namesake_branches.is_a_teammates(index, feature):
        return True
    return not _was_merged(index, feature, branch) and branch_features.is_only_a_namesake(index, feature, branch)


def _with_merged_branch(readme: str, branch: str) -> str:
    """`finish` still needs the name, to find the merge."""
    names = [*front_matter.parse(readme).items(MERGED_BRANCHES_KEY), branch]
    return front_matter.with_field(readme, MERGED_BRANCHES_KEY, list(dict.fromkeys(names)))


def _was_merged(index: Index, feature: Feature, branch: str) -> bool:
    project = index.project
    if not project.checkout:
        return False
    return feature == branch_features.merged_namesake(index, descent.trail_of(project, project.checkout, branch))


def _children_that_passed_over(index: Index, branch: str) -> list[Feature]:
    """Those that were cut from a branch before it had a KB, and so record its parent as theirs."""
    project = index.project
    work = which_kb.work_of_branch(index, branch)
    if work.slug or not (work.parent and project.checkout):
        return []
    children = []
    for feature in index.features.under_way():
        if feature.parent == work.parent and branch not in feature.branches:
            sources = descent.trail_of(project, project.checkout, feature.branches[0]).sources
            if any(branch in names for names in sources):
                children.append(feature)
    return children


def _plan_noting(index: Index, slug: str, branches: list[str]) -> Plan:
    return Plan(bookkeeping=[partial(branch_features.note_as_listed, index.project, slug, each) for each in branches])


def plan_renames(index: Index, branches: Iterable[str]) -> Plan:
    """Only this clone's reflog knows a branch's other names, and what it was cut from. Teammates need both."""
    renames = branch_features.unlisted_names(index, branches)
    work = which_kb.checkout_work(index)
    feature = index.feature(work.slug)
    parents = {work.slug: work.parent} if feature and work.parent and not feature.parent else {}
    is_first_branch = work.rests_on(Basis.NAMED) or work.rests_on(Basis.CUT_FOR)
    if feature and is_first_branch and _is_ours_to_list(index, feature):
        renames.setdefault(work.slug, []).append(work.branch)
    plans = []
    for slug in sorted({*renames, *parents}):
        with suppress(RefusedError):  # a README that needs a person must not stop a save or a sync
            plans.append(_plan_additions(index, slug, renames.get(slug, []), parents.get(slug, "")))
    return combined(plans)


def _is_ours_to_list(index: Index, feature: Feature) -> bool:
    """A README that was typed by hand, with no list of branches, is left so."""
    return feature.has_branch_list or not os.path.exists(index.project.readme_path(feature.slug))


def _plan_additions(index: Index, slug: str, new_names: list[str], parent: str) -> Plan:
    file = kb_files.readme_file(index.project, slug)
    text = file.text
    if new_names:
        listed = front_matter.parse(text).items("branches")
        text = front_matter.with_field_in_force(text, "branches", [*dict.fromkeys(listed + new_names)])
    if parent:
        text = front_matter.with_field(text, "parent", parent)
    return _plan_noting(index, slug, new_names)._replace(edits=[Edit(slug, file, text)])


def check_linkable(index: Index, branch: str, slug: str) -> None:
    if index.project.is_named_trunk(branch):
        raise RefusedError(f"{branch} is a trunk branch. Name a feature branch, or run `recall use {slug}`.")
    owner = branch_features.of_branch(index, branch)
    if not (owner and owner.slug != slug and owner.is_active and branch in owner.branches):
        return
    if not branch_features.is_only_a_namesake(index, owner, branch):
        raise RefusedError(f"{branch} already has the KB {owner.slug}. Use that, or first move it with `recall link`.")
