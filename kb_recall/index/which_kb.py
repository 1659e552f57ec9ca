"""The branch decides which KB applies."""

from __future__ import annotations

from kb_recall.index.database import Index
from kb_recall.index.records import Feature
from kb_recall.store.project import PROJECT_KB, STANDING_KBS

_SEPARATORS = str.maketrans("/_.# ", "-----")


def current_kb(index: Index) -> str:
    """The slug for the project's branch; empty for a feature branch that has no KB."""
    project = index.project
    branch = project.branch()
    if not branch or project.is_named_trunk(branch):
        return PROJECT_KB
    feature = listing(index, branch)
    # A clone of someone's checkout takes whatever branch they were on for the remote's default.
    if not feature and project.is_trunk(branch):
        return PROJECT_KB
    feature = feature or renamed_from(index, branch) or _by_name(index, branch)
    return feature.slug if feature else ""


def own_kbs(kb: str) -> list[str]:
    """The KBs that apply on a branch, its own first."""
    return list(dict.fromkeys(filter(None, (kb, *STANDING_KBS))))


def refreshed_kb(index: Index) -> str:
    """The current KB, having compared only it and the standing KBs with their files."""
    kb = current_kb(index)
    if index.refresh(own_kbs(kb)) and current_kb(index) != kb:
        index.refresh()
        return current_kb(index)
    return kb


def listing(index: Index, branch: str) -> Feature | None:
    """The feature that lists this branch. A name may be used again, so an active feature comes first."""
    found = index.features.with_branch(branch)
    return next((each for each in found if each.slug not in STANDING_KBS), None)


def renamed_from(index: Index, branch: str) -> Feature | None:
    """The feature that lists one of the branch's former names."""
    checkout = index.project.checkout
    names = checkout.former_names(branch) if checkout else []
    return next(filter(None, (listing(index, name) for name in names)), None)


def _by_name(index: Index, branch: str) -> Feature | None:
    last = _words(branch.rpartition("/")[2])
    found = {slug for slug in index.features.slugs_without_branches() if _words(slug) == last}
    for slug, tickets in index.features.tickets().items():
        if any(_names_ticket(_words(branch), last, _words(ticket)) for ticket in tickets):
            found.add(slug)
    found.difference_update(STANDING_KBS)
    return index.feature(found.pop()) if len(found) == 1 else None


def _names_ticket(branch: str, last: str, ticket: str) -> bool:
    """A bare number is too easily a year or a version, so it counts only at the start, as in `123-fix-login`."""
    if ticket.strip("-").isdigit():
        return last.startswith(ticket)
    return ticket in branch and any(map(str.isdigit, ticket))


def _words(name: str) -> str:
    return f"-{name.lower().translate(_SEPARATORS).strip('-')}-"
