"""The feature that a branch's name ties it to: by a README's list, by a former name or by a ticket."""

from __future__ import annotations

from collections.abc import Iterable

from kb_recall.index import namesake_branches
from kb_recall.index.namesake_branches import LISTED_HERE
from kb_recall.index.reader import IndexReader
from kb_recall.index.records import Feature
from kb_recall.store import descent, marks, merged_work, reflogs, tickets
from kb_recall.store.checkout import HEADS
from kb_recall.store.descent import Names
from kb_recall.store.project import STANDING_KBS, Project

_APART = "apart"  # the mark of a renamed branch whose former name has gone to a feature that is not its own


def listing(index: IndexReader, branch: str) -> Feature | None:
    """The feature that lists this branch. A name may be used again, so an active feature comes first."""
    for feature in index.features.with_branch(branch):
        if feature.slug not in STANDING_KBS:
            return feature
    return None


def of_branch(index: IndexReader, branch: str) -> Feature | None:
    """The one that lists it under its present name, or else under a former one. An active one comes first."""
    project = index.project
    if not (branch and project.checkout):
        return listing(index, branch)
    return of_trail(index, descent.trail_of(project, project.checkout, branch))


def of_trail(index: IndexReader, trail: descent.Trail) -> Feature | None:
    found = [feature for feature in _listing_its_names(index, trail) if not _was_merged_before(index, feature, trail)]
    found = [feature for feature in found if not namesake_branches.is_other_work(index, feature, trail)]
    active = [feature for feature in dict.fromkeys(found) if feature.is_active]
    if len(active) > 1:
        return namesake_branches.likeliest(index, active, trail)
    return next(iter(active or found), None)


def of_teammates_namesake(index: IndexReader, trail: descent.Trail) -> Feature | None:
    """The active feature that lists the name for a teammate's branch, which git shows to be other work."""
    listing_it = _listing_its_names(index, trail)
    return next((each for each in listing_it if namesake_branches.is_other_work(index, each, trail)), None)


def merged_namesake(index: IndexReader, trail: descent.Trail) -> Feature | None:
    """The active feature that lists the name for an earlier branch, which has been merged and deleted."""
    return next((each for each in _listing_its_names(index, trail) if _was_merged_before(index, each, trail)), None)


def _was_merged_before(index: IndexReader, feature: Feature, trail: descent.Trail) -> bool:
    if not (feature.is_active and trail.cut_at):
        return False
    if not merged_work.had_name_before(index.project, trail, feature.slug, feature.activity, index.git_seconds):
        return False
    return not namesake_branches.has_mark(index.project, LISTED_HERE, feature.slug, trail)


def _listing_its_names(index: IndexReader, trail: descent.Trail) -> list[Feature]:
    return [
        feature
        for name in trail.names
        for feature in index.features.with_branch(name)
        if feature.slug not in STANDING_KBS and _means(index.project, feature, name, trail)
    ]


def _means(project: Project, feature: Feature, name: str, trail: descent.Trail) -> bool:
    """Several branches may have borne one name. A README means the first that had it once it was listed."""
    earlier_bearers = trail.earlier_bearers[name]
    if not earlier_bearers and len(trail.names) == 1:
        return True
    marked = marks.read(project, _APART)

    def is_apart(names: Names) -> bool:
        return any(_apart_mark(feature.slug, name, names[start:]) in marked for start in range(len(names)))

    return not is_apart(trail.names) and all(map(is_apart, earlier_bearers))


def former_bearers(project: Project, name: str) -> list[Names]:
    """The branches that had this name, and now have another."""
    renamed = descent.renamed_branches(project, project.checkout) if project.checkout else []
    return [names for names in renamed if name in names[1:] and name != names[0]]


def note_as_listed(project: Project, slug: str, name: str) -> None:
    """Once a feature lists a name, the branch that bears it is its own, and those that bore it before are not."""
    if project.checkout:
        namesake_branches.mark(project, LISTED_HERE, slug, descent.trail_of(project, project.checkout, name))
    for names in former_bearers(project, name):
        marks.add(project, _APART, _apart_mark(slug, name, names))


def _apart_mark(slug: str, name: str, bearer: Names) -> str:
    return " ".join([slug, name, *bearer])


def unlisted_names(index: IndexReader, branches: Iterable[str]) -> dict[str, list[str]]:
    """By slug, the names that active features' `branches` have been given or pushed under, and that they lack."""
    project = index.project
    upstreams = project.checkout.upstreams() if project.checkout else {}
    unlisted: dict[str, list[str]] = {}
    for branch in branches:
        if not (branch and project.checkout) or project.is_trunk(branch):
            continue
        log = reflogs.of_branch(project.checkout, branch)
        names = [branch] if log.former_names else []
        upstream = upstreams.get(branch, "").removeprefix(HEADS)
        is_free = upstream not in ("", branch) and not project.is_trunk(upstream) and not listing(index, upstream)
        if is_free and reflogs.was_pushed_as(project.checkout, log, upstream):
            names.append(upstream)
        feature = of_branch(index, branch) if names else None
        if not (feature and feature.is_active):
            continue
        lacking = [name for name in names if name not in feature.branches]
        if lacking and not is_only_a_namesake(index, feature, branch):
            unlisted.setdefault(feature.slug, []).extend(lacking)
    return unlisted


def is_only_a_namesake(index: IndexReader, feature: Feature, branch: str) -> bool:
    """Whether the feature is a teammate's, and nothing shows that the name in its README means this local branch."""
    project = index.project
    if not project.checkout:
        return False
    trail = descent.trail_of(project, project.checkout, branch)
    if namesake_branches.is_other_work(index, feature, trail):
        return True
    return namesake_branches.is_only_a_namesake(index, feature, trail)


def by_sure_ticket(index: IndexReader, branch: str) -> tuple[Feature, str] | None:
    """The one active feature whose ticket is in the branch's name, with that ticket. Of a stack, it is the lowest."""
    found = with_sure_ticket_in(index, branch)
    slugs = {feature.slug for feature, _ in found}
    lowest = [(feature, ticket) for feature, ticket in found if slugs.isdisjoint(ancestors_of(index, feature))]
    return lowest[0] if len({feature.slug for feature, _ in lowest}) == 1 else None


def with_sure_ticket_in(index: IndexReader, branch: str) -> list[tuple[Feature, str]]:
    return [
        (feature, ticket)
        for feature, ticket in _with_ticket_in(index, branch)
        if ticket not in feature.guessed_tickets or ticket in tickets.sure_keys_in(branch)
    ]


def made_for(index: IndexReader, branch: str) -> Feature | None:
    """A KB that was made ahead of its branch, or by hand, under the branch's name. One in use on a trunk is not."""
    found = _namesakes(index, branch)
    if len(found) != 1 or (found[0].has_branch_list and index.counts.current_notes_in(found[0].slug)):
        return None
    return found[0]


def _namesakes(index: IndexReader, branch: str) -> list[Feature]:
    """The features that list no branch, and whose slug is the last part of this one's name."""
    last_part = tickets.hyphenated(branch.rpartition("/")[2])
    slugs = [slug for slug in index.features.slugs_without_branches() if tickets.hyphenated(slug) == last_part]
    return [feature for slug in slugs if slug not in STANDING_KBS and (feature := index.feature(slug))]


def guessed_from_name(index: IndexReader, branch: str) -> str:
    """The slug of the one active feature that is named as the branch is, or that shares what may be a ticket."""
    slugs = {feature.slug for feature in _namesakes(index, branch) if feature.is_active}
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
