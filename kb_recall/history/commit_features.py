"""The feature that a commit came from."""

from __future__ import annotations

from collections.abc import Container
from contextlib import suppress
from functools import cached_property

from kb_recall import git
from kb_recall.history import commit_graph
from kb_recall.history.commit_graph import GraphCommit
from kb_recall.history.diffs import literal
from kb_recall.history.shaping import ShapingCommit
from kb_recall.index import branch_features
from kb_recall.index.database import Index
from kb_recall.index.records import Feature
from kb_recall.sharing.landings import SECONDS, Landings, parent_branches_of
from kb_recall.store import merge_messages
from kb_recall.store.code_history import OutOfTimeError
from kb_recall.store.project import STANDING_KBS


class CommitFeatures(Landings):
    """For the commits that changed `path`. What `finish` recorded is enough: a teammate has no more than that."""

    def __init__(self, index: Index, path: str) -> None:
        super().__init__(index.project, SECONDS)
        self._index = index
        self._path = path
        self._features = [feature for feature in index.features.by_activity() if feature.slug not in STANDING_KBS]
        self._recorded = index.features.landings()

    def slug_of(self, commit: ShapingCommit) -> str:
        """Empty if none is known."""
        if not self._features:
            return ""
        with suppress(OutOfTimeError):
            return (
                self._recording(commit.id, commit.subject)
                or self._by_merge(commit.id)
                or self._by_open_branch(commit.id)
                or self._unrecorded_landings.get(commit.id)
                or self._by_message(commit.subject)
            )
        return ""

    def _recording(self, commit: str, message: str) -> str:
        """The number still holds once the trunk has been rewritten."""
        number = merge_messages.pull_request(message)
        for slug, landing in self._recorded.items():
            if commit.startswith(landing.commits) or number in landing.pull_requests:
                return slug
        return ""

    def _by_merge(self, commit: str) -> str:
        """The nearest that tells: a stacked branch is merged into its parent, and then with the parent."""
        merge = commit
        while merge := self._brought_by.get(merge, ""):
            message = self._merge_messages.get(merge, "")
            slug = self._recording(merge, message) or self._unrecorded_landings.get(merge) or self._by_message(message)
            if slug:
                return slug
        return ""

    def _by_message(self, message: str) -> str:
        branch = merge_messages.merged_branch(message)
        if branch and (feature := branch_features.listing(self._index, branch)):
            return feature.slug
        named = [
            feature.slug
            for feature in self._features
            if any(merge_messages.names_ticket(message, ticket) for ticket in feature.tickets)
        ]
        return named[0] if len(named) == 1 else ""

    def _by_open_branch(self, commit: str) -> str:
        """A stacked branch holds its parent's commits too."""
        holding = [feature for feature in self._features if commit in self._own_commits[feature.slug]]

        def remoteness(feature: Feature) -> tuple[int, int]:
            return len(branch_features.ancestors_of(self._index, feature)), len(self._own_commits[feature.slug])

        return min(holding, key=remoteness).slug if holding else ""

    @cached_property
    def _unrecorded_landings(self) -> dict[str, str]:
        """Slugs by commit, for the features whose branches are still known here and may have changed the path."""
        changing_path = set(self._ask("rev-list", "--stdin", "--", literal(self._path), stdin=self._revisions).split())
        found: dict[str, str] = {}
        for feature in self._features:
            own = self._own_commits[feature.slug]
            if feature.slug in self._recorded or (own and own.isdisjoint(changing_path)):
                continue
            with suppress(git.GitError):  # a partial clone may lack the files
                for branch in filter(self.tip_of, feature.branches):
                    for commit in self.of_branch(branch, parent_branches_of(self._index, feature)):
                        found.setdefault(commit.id, feature.slug)
        return found

    @cached_property
    def _revisions(self) -> str:
        """The features' commits that no trunk has."""
        return "\n".join([*self._feature_tips, *(f"^{tip}" for tip in self._trunk_tips)])

    @cached_property
    def _feature_tips(self) -> list[str]:
        return [tip for feature in self._features for tip in self._tips_of(feature)]

    def _tips_of(self, feature: Feature) -> list[str]:
        return list(filter(None, map(self.tip_of, feature.branches)))

    @cached_property
    def _graph(self) -> dict[str, GraphCommit]:
        return commit_graph.graph(self.project, [*self._trunk_tips, *self._feature_tips])

    @cached_property
    def _brought_by(self) -> dict[str, str]:
        """For each commit that a trunk has, the merge that brought its line. Empty for those on a trunk's own line."""
        brought_by: dict[str, str] = {}
        waiting = [(tip, "") for tip in reversed(self._trunk_tips)]
        while waiting:  # the oldest merge is taken first, and claims what later ones hold too
            commit, merge = waiting.pop()
            while commit in self._graph and commit not in brought_by:
                brought_by[commit] = merge
                parents = self._graph[commit].parents
                waiting += [(parent, commit) for parent in parents[1:]]
                commit = next(iter(parents), "")
        return brought_by

    @cached_property
    def _own_commits(self) -> dict[str, set[str]]:
        """By slug, those that no trunk has."""
        return {feature.slug: self._ancestry(self._tips_of(feature), self._brought_by) for feature in self._features}

    def _ancestry(self, tips: list[str], known: Container[str]) -> set[str]:
        found = set()
        waiting = list(tips)
        while waiting:
            commit = waiting.pop()
            if commit in self._graph and commit not in known and commit not in found:
                found.add(commit)
                waiting += self._graph[commit].parents
        return found

    @cached_property
    def _merge_messages(self) -> dict[str, str]:
        return {commit.id: commit.message for commit in self.log("--merges", *self._trunk_tips)}
