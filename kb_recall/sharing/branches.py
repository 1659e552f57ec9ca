"""Which features have been merged."""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from kb_recall.index import branch_features
from kb_recall.index.database import Index
from kb_recall.index.records import Feature
from kb_recall.sharing.landings import Landings, commits_of_others
from kb_recall.store import marks
from kb_recall.store.code_history import OutOfTimeError

MOST_NAMED = 3
_ANNOUNCED = "merged"  # the mark of a feature that the person has been told of


class MergedFeatures(NamedTuple):
    slugs: list[str]
    is_complete: bool  # there was time to look at every feature


def merged_features(index: Index, *, skip: Container[str] = (), seconds: float = 60) -> MergedFeatures:
    """Active features all of whose branches that are known here are merged."""
    slugs: list[str] = []
    if not index.project.checkout:
        return MergedFeatures(slugs, is_complete=True)
    history = Landings(index.project, seconds)
    try:
        for feature in index.features.under_way():
            if feature.slug in skip:
                continue
            known_branches = [branch for branch in feature.branches if history.tip_of(branch)]
            if known_branches and all(_is_merged(index, history, feature, branch) for branch in known_branches):
                slugs.append(feature.slug)
    except OutOfTimeError:
        return MergedFeatures(slugs, is_complete=False)
    return MergedFeatures(slugs, is_complete=True)


def _is_merged(index: Index, history: Landings, feature: Feature, branch: str) -> bool:
    """The merge of an earlier feature whose branch had the same name does not count."""
    if not history.is_merged(branch):
        return False
    if all(each.is_active for each in index.features.with_branch(branch)):
        return not (history.is_just_cut(branch) and branch_features.of_branch(index, branch) == feature)
    if history.is_unstarted(branch):
        return False
    merged_as = {commit.id for commit in history.of_branch(branch)}
    return not merged_as or not merged_as <= commits_of_others(index, feature)


def announce_merged(index: Index, *, seconds: float = 60) -> bool:
    """Leave news of the merged features that the person has not been told of. Returns whether it saw them all."""
    project = index.project
    merged = merged_features(index, skip=marks.read(project, _ANNOUNCED), seconds=seconds)
    slugs = [slug for slug in merged.slugs if marks.add(project, _ANNOUNCED, slug)]
    if slugs:
        names = ", ".join(slugs[:MOST_NAMED])
        if len(slugs) > MOST_NAMED:
            names += f" and {len(slugs) - MOST_NAMED} more"
        marks.add(project, "news", f"recall: merged: {names}. /recall:finish {slugs[0]} keeps what should last.")
    return merged.is_complete
