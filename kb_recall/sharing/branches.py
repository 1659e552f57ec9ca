"""Which features have been merged."""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from kb_recall.index.database import Index
from kb_recall.sharing.code_history import CodeHistory, OutOfTimeError
from kb_recall.store import marks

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
    history = CodeHistory(index.project, seconds)
    try:
        for feature in index.features.under_way():
            if feature.slug in skip:
                continue
            known_branches = [branch for branch in feature.branches if history.tip_of(branch)]
            if known_branches and all(map(history.is_merged, known_branches)):
                slugs.append(feature.slug)
    except OutOfTimeError:
        return MergedFeatures(slugs, is_complete=False)
    return MergedFeatures(slugs, is_complete=True)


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
