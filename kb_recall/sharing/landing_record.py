"""What `finish` records of a feature's merges: what git shows, or what the person says."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.records import Feature
from kb_recall.quantities import as_timestamp
from kb_recall.sharing.landings import SECONDS, Landings, LoggedCommit, commits_of_others, parent_branches_of
from kb_recall.store import files, front_matter, merge_messages
from kb_recall.store.code_history import OutOfTimeError
from kb_recall.store.landing import MERGED_BRANCHES_KEY, Landing


def landing_of(
    index: Index, feature: Feature, typed_commits: Sequence[str] = (), typed_numbers: Sequence[str] = ()
) -> Landing:
    """The whole record. What is found adds to the old one. What the person gives is taken as true, and replaces it."""
    numbers = tuple(dict.fromkeys(map(_checked_number, filter(None, typed_numbers))))
    history = Landings(index.project, SECONDS)
    recorded = index.features.landings().get(feature.slug, Landing())
    if commits := [history.named(each) for each in typed_commits if each]:
        given = _as_landing(commits)
        return Landing(given.commits, numbers or given.pull_requests or _typed_before(history, recorded))
    if numbers:
        return Landing(_commits_for(numbers, index, history, feature, recorded), numbers)
    return recorded.joined_with(_as_landing(_found(index, history, feature)))


def _checked_number(typed: str) -> str:
    found = re.fullmatch(r"(?:[#!]|https?://\S+/)?([0-9]{1,9})/?", typed.strip())
    if not found:
        raise RefusedError("Give the pull request's number, such as 412, or its address.")
    return found[1]


def _as_landing(commits: list[LoggedCommit]) -> Landing:
    ids = dict.fromkeys(commit.id for commit in commits)
    numbers = dict.fromkeys(merge_messages.pull_request(commit.message) for commit in commits)
    return Landing(tuple(ids), tuple(filter(None, numbers)))


def _typed_before(history: Landings, recorded: Landing) -> tuple[str, ...]:
    """The recorded numbers that did not come from the recorded commits, and so do not go with them."""
    from_commits = _as_landing(history.known_among(recorded.commits)).pull_requests
    return tuple(number for number in recorded.pull_requests if number not in from_commits)


def _commits_for(
    numbers: tuple[str, ...], index: Index, history: Landings, feature: Feature, recorded: Landing
) -> tuple[str, ...]:
    """Those that bear the numbers. If none does, the feature's commits, without those of other pull requests."""
    bearing = []
    with suppress(OutOfTimeError):
        bearing = [commit for number in numbers for commit in history.of_pull_request(number)]
    if bearing:
        return _as_landing(bearing).commits
    found = _found(index, history, feature)
    known = found + history.known_among(recorded.commits)
    of_others = {commit.id for commit in known if merge_messages.pull_request(commit.message) not in ("", *numbers)}
    return tuple(commit for commit in recorded.joined_with(_as_landing(found)).commits if commit not in of_others)


def _found(index: Index, history: Landings, feature: Feature) -> list[LoggedCommit]:
    """A branch's name may have served an earlier feature, so its earlier pull requests count from the first note on."""
    if not index.project.checkout:
        return []
    parent_branches = parent_branches_of(index, feature)
    commits = []
    with suppress(OutOfTimeError, git.GitError):  # a partial clone may lack the files
        commits += history.of_feature(feature, parent_branches)
        if start := _time_of_first_note(index, feature):
            for branch in feature.branches:
                merged = history.all_pull_requests_of(branch, parent_branches)
                commits += [each for each in merged if each.committed_at >= int(start)]
            commits += _under_former_names(index, history, feature, start)
    taken = commits_of_others(index, feature)
    return [commit for commit in commits if commit.id not in taken]


def _under_former_names(index: Index, history: Landings, feature: Feature, start: float) -> list[LoggedCommit]:
    """The merges of its branches whose names other features have taken since."""
    readme = files.read_in_store(index.project.readme_path(feature.slug)).text
    commits = []
    for branch in front_matter.parse(readme).items(MERGED_BRANCHES_KEY):
        starts = [_time_of_first_note(index, other) for other in index.features.with_branch(branch)]
        end = min((each for each in starts if each and each > start), default=float("inf"))
        merged = history.all_merges_of(branch, parent_branches_of(index, feature))
        commits += [each for each in merged if int(start) <= each.committed_at <= end]
    return commits


def _time_of_first_note(index: Index, feature: Feature) -> float | None:
    times = [as_timestamp(entry.time) for entry in index.entries.current_in(feature.slug)]
    return min(filter(None, times), default=None)
