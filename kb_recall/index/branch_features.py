"""The feature that a branch's name ties it to: by a README's list, by a former name or by a ticket."""

from __future__ import annotations

from collections.abc import Iterable

from kb_recall.index.reader import IndexReader
from kb_recall.index.records import Feature
from kb_recall.store import descent, marks, reflogs, tickets
from kb_recall.store.descent import Names
from kb_recall.store.project import STANDING_KBS, Project

_APART = "apart"  # the mark of a renamed branch whose former name has gone to a feature that is not its own


def listing(index: IndexReader, branch: str) -> Feature | None:
    """The feature that lists this branch. A name may be used again, so an active feature comes first."""
    for feature in index.features.with_branch(branch):
        if feature.slug not in STANDING_KBS:
            return feature
    return None


def by_any_name(index: IndexReader, names: Names) -> Feature | None:
    """The one that lists a branch under its present name, or else under a former one. An active one comes first."""
    present, *former = names
    found = [feature] if (feature := listing(index, present)) else []
    for name in former:
        if (feature := listing(index, name)) and not _is_apart(index.project, feature.slug, names):
            found.append(feature)
    return min(found, key=lambda each: not each.is_active, default=None)


def of_local_branch(index: IndexReader, trail: descent.Trail) -> Feature | None:
    """As `by_any_name`, unless the feature has gone with an earlier branch of this name, which was renamed."""
    feature = by_any_name(index, trail.names)
    for heir in trail.heirs:
        if feature and by_any_name(index, heir) == feature and not _is_apart(index.project, feature.slug, heir):
            return None
    return feature


def heirs_of(project: Project, branch: str) -> list[Names]:
    """The other branches that bore this name, until they were renamed."""
    return descent.trail_of(project, project.checkout, branch).heirs if project.checkout else []


def set_apart(project: Project, slug: str, heirs: list[Names]) -> None:
    """Once a feature lists a name, the branches that bore that name before must not be taken for its own."""
    for names in heirs:
        marks.add(project, _APART, f"{slug} {names[0]}")


def _is_apart(project: Project, slug: str, names: Names) -> bool:
    return not marks.read(project, _APART).isdisjoint(f"{slug} {name}" for name in names)


def unlisted_renames(index: IndexReader, branches: Iterable[str]) -> dict[str, list[str]]:
    """By slug, those of `branches` that an active feature still lists only under a former name."""
    project = index.project
    renames: dict[str, list[str]] = {}
    for branch in branches:
        if not (branch and project.checkout) or project.is_trunk(branch):
            continue
        if not reflogs.of_branch(project.checkout, branch).former_names:
            continue
        feature = of_local_branch(index, descent.trail_of(project, project.checkout, branch))
        if feature and feature.is_active and branch not in feature.branches:
            renames.setdefault(feature.slug, []).append(branch)
    return renames


def by_sure_ticket(index: IndexReader, branch: str) -> tuple[Feature, str] | None:
    """The one active feature whose ticket is in the branch's name, with that ticket."""
    found = [
        (feature, ticket)
        for feature, ticket in _with_ticket_in(index, branch)
        if ticket not in feature.guessed_tickets or ticket in tickets.sure_keys_in(branch)
    ]
    return found[0] if len({feature.slug for feature, _ in found}) == 1 else None


def guessed_from_name(index: IndexReader, branch: str) -> str:
    """The slug of the one active feature that is named as the branch is, or that shares what may be a ticket."""
    last_part = tickets.hyphenated(branch.rpartition("/")[2])
    slugs = {slug for slug in index.features.active_without_branches() if tickets.hyphenated(slug) == last_part}
    slugs.update(feature.slug for feature, _ in _with_ticket_in(index, branch))
    for key in tickets.doubtful_keys_in(branch):
        for feature in index.features.active_with_branch_holding(key.rpartition("-")[2]):
            if any(tickets.is_named_in(other, key) for other in feature.branches):
                slugs.add(feature.slug)
    slugs.difference_update(STANDING_KBS)
    return slugs.pop() if len(slugs) == 1 else ""


def _with_ticket_in(index: IndexReader, branch: str) -> list[tuple[Feature, str]]:
    """Every ticket that counts has a number, so the branch's numbers narrow the search."""
    numbers = "".join(character if character.isdigit() else " " for character in branch).split()
    features = {feature for number in numbers for feature in index.features.active_with_ticket_holding(number)}
    return [
        (feature, ticket)
        for feature in sorted(features)
        for ticket in feature.tickets
        if feature.slug not in STANDING_KBS and tickets.is_named_in(branch, ticket)
    ]


def ancestors_of(index: IndexReader, feature: Feature) -> tuple[str, ...]:
    """Slugs, the nearest first. READMEs are typed by hand, so a parent may be unknown or lead in a circle."""
    line = [feature.slug]
    while feature.parent and (parent := index.feature(feature.parent)) and parent.slug not in (*line, *STANDING_KBS):
        line.append(parent.slug)
        feature = parent
    return tuple(line[1:])
