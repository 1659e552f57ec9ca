"""A feature is often begun on a trunk. The branch that is then cut for it takes its KB."""

from contextlib import suppress

from kb_recall.index import branch_features, namesake_branches
from kb_recall.index.reader import IndexReader
from kb_recall.index.records import Feature
from kb_recall.store import branch_commands, branch_names, choices, marks
from kb_recall.store.descent import Trail

_MARKS = "first-branches"  # each is a slug, a branch and when that was cut; they serve until a README lists it


def feature_of(index: IndexReader, trail: Trail) -> Feature | None:
    for mark in sorted(marks.read(index.project, _MARKS)):
        for name in trail.names:
            slug = mark.removesuffix(f" {name} {trail.cut_at}")
            if slug != mark:
                return _without_branch(index, slug)
    return None


def settle(index: IndexReader, trail: Trail) -> Feature | None:
    """What shows that the branch is for the feature does not last, and not everyone sees it, so it is noted."""
    feature = _meant_feature(index, trail) if trail.cut_at else None
    if feature is None or any(mark.startswith(f"{feature.slug} ") for mark in marks.read(index.project, _MARKS)):
        return None
    with suppress(OSError):
        marks.add(index.project, _MARKS, f"{feature.slug} {trail.names[0]} {trail.cut_at}")
    return feature


def in_use_when_cut(index: IndexReader, trail: Trail) -> Feature | None:
    """One with no branch, whatever its name."""
    slug = choices.of_conversation_at(index.project, trail.cut_at)
    return _without_branch(index, slug or choices.of_checkout_at(index.project, trail.cut_at))


def _meant_feature(index: IndexReader, trail: Trail) -> Feature | None:
    """A conversation cuts a branch for what it is doing, unless the name says otherwise.

    One that somebody else cuts may well be for other work. A teammate's feature needs a link.
    """
    branch = trail.names[0]
    command = branch_commands.that_cut(index.project, branch, trail.cut_at)
    cutters_choice = command.slug if command else ""
    if cutters_choice:
        feature = _without_branch(index, cutters_choice)
    else:
        feature = in_use_when_cut(index, trail)
    if feature is None or branch_features.guessed_from_name(index, branch) not in ("", feature.slug):
        return None
    is_named_for_it = branch_names.share_a_subject(branch, feature.slug)
    is_cut_for_it = bool(cutters_choice) and not branch_names.announces_an_errand(branch)
    if (is_named_for_it or is_cut_for_it) and not namesake_branches.is_a_teammates(index, feature):
        return feature
    return None


def _without_branch(index: IndexReader, slug: str) -> Feature | None:
    feature = index.feature(slug) if slug else None
    return feature if feature and feature.is_active and not feature.branches else None
