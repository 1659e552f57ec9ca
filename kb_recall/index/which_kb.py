"""The branch decides which KB applies."""

from __future__ import annotations

from collections.abc import Iterable

from kb_recall.index.reader import IndexReader
from kb_recall.index.records import Feature
from kb_recall.index.work import Basis, Reason, Work
from kb_recall.store.project import PROJECT_KB, STANDING_KBS

_SEPARATORS = str.maketrans("/_.# ", "-----")


def current_work(index: IndexReader) -> Work:
    slug = current_kb(index)
    if slug == PROJECT_KB:
        return Work(slug, "", Reason(Basis.TRUNK), is_trunk=True)
    branch = index.project.branch()
    if feature := index.feature(slug):
        return Work(slug, branch, Reason(Basis.LISTED, branch), ancestors_of(index, feature))
    return Work(slug, branch, Reason(Basis.NEW))


def ancestors_of(index: IndexReader, feature: Feature) -> tuple[str, ...]:
    """Slugs, the nearest first. READMEs are typed by hand, so a parent may be unknown or lead in a circle."""
    line = [feature.slug]
    while (parent := index.feature(feature.parent)) and parent.slug not in (*line, *STANDING_KBS):
        line.append(parent.slug)
        feature = parent
    return tuple(line[1:])


def current_kb(index: IndexReader) -> str:
    """The slug for the project's branch; empty for a feature branch that has no KB."""
    project = index.project
    branch = project.branch()
    if not branch or project.is_named_trunk(branch):
        return PROJECT_KB
    # This comes first, since a clone of someone's checkout takes whatever branch they were on for the trunk.
    if feature := listing(index, branch):
        return feature.slug
    if project.is_trunk(branch):
        return PROJECT_KB
    if feature := renamed_from(index, branch):
        return feature.slug
    return _slug_named_by(index, branch)


def own_kbs(slug: str) -> list[str]:
    """The slugs of the KBs that apply on a branch, its own first."""
    if not slug:
        return list(STANDING_KBS)
    return [slug, *(standing for standing in STANDING_KBS if standing != slug)]


def listing(index: IndexReader, branch: str) -> Feature | None:
    """The feature that lists this branch. A name may be used again, so an active feature comes first."""
    for feature in index.features.with_branch(branch):
        if feature.slug not in STANDING_KBS:
            return feature
    return None


def renamed_from(index: IndexReader, branch: str) -> Feature | None:
    """The feature that lists one of the branch's former names."""
    checkout = index.project.checkout
    if not checkout:
        return None
    for name in checkout.former_names(branch):
        if feature := listing(index, name):
            return feature
    return None


def unlisted_renames(index: IndexReader, branches: Iterable[str]) -> dict[str, list[str]]:
    """By slug, those of `branches` that a feature still lists only under a former name."""
    renames: dict[str, list[str]] = {}
    for branch in branches:
        feature = renamed_from(index, branch) if branch else None
        if feature and not listing(index, branch) and not index.project.is_trunk(branch):
            renames.setdefault(feature.slug, []).append(branch)
    return renames


def _slug_named_by(index: IndexReader, branch: str) -> str:
    """Of the one feature whose ticket is in the branch's name, or that has no branch and is named as it is."""
    whole = _hyphenated(branch)
    last_part = _hyphenated(branch.rpartition("/")[2])
    found = {slug for slug in index.features.slugs_without_branches() if _hyphenated(slug) == last_part}
    for slug, tickets in index.features.tickets().items():
        if any(_names_ticket(whole, last_part, _hyphenated(ticket)) for ticket in tickets):
            found.add(slug)
    found.difference_update(STANDING_KBS)
    return found.pop() if len(found) == 1 else ""


def _names_ticket(branch: str, last_part: str, ticket: str) -> bool:
    """A bare number is too easily a year or a version, so it counts only at the start, as in `123-fix-login`."""
    if ticket.strip("-").isdigit():
        return last_part.startswith(ticket)
    return ticket in branch and any(character.isdigit() for character in ticket)


def _hyphenated(name: str) -> str:
    """With a hyphen around each word, so that only whole words match."""
    return f"-{name.lower().translate(_SEPARATORS).strip('-')}-"
