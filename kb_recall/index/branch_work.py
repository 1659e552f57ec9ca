"""The work that a branch or a commit is part of, and the feature that it was cut from."""

from typing import NamedTuple

from kb_recall.index import branch_features, first_branch
from kb_recall.index.branch_features import ancestors_of
from kb_recall.index.reader import IndexReader
from kb_recall.index.records import Feature
from kb_recall.index.work import Basis, Reason, Work
from kb_recall.store import branch_names, descent, memo, merged_work, reflogs, scratch
from kb_recall.store.checkout import HEADS, Checkout
from kb_recall.store.commit_owners import Owners, OwnerSearch
from kb_recall.store.descent import Trail
from kb_recall.store.project import PROJECT_KB, Project


class _Source(NamedTuple):
    """The feature that a branch was cut from."""

    feature: Feature
    branch: str
    is_sure: bool = True


def on_trunk(reason: Reason) -> Work:
    return Work(PROJECT_KB, "", (reason,), is_trunk=True)


def _announces_other_work(trail: Trail, source: str) -> bool:
    """A name with a subject of its own does, once it has a folder, as `feat/cards` has, or commits to go with it."""
    branch = trail.names[0]
    return branch_names.has_own_subject(branch, source) and ("/" in branch or trail.has_own_commits)


class BranchWork:
    def __init__(self, index: IndexReader, project: Project, checkout: Checkout) -> None:
        self.index = index
        self.project = project
        self.checkout = checkout

    def of_branch(self, branch: str) -> Work:
        if self._is_trunk(branch):
            return on_trunk(Reason(Basis.TRUNK, branch))
        trail = self._trail(branch)
        feature = branch_features.of_trail(self.index, trail)
        if feature and feature.is_active:
            return self._listed(feature, trail)
        if work := self._by_tracking(trail) or self._by_fetched_commits(trail):
            return work
        if namesake := branch_features.of_teammates_namesake(self.index, trail):
            return self._beside(namesake, trail)
        merged = branch_features.merged_namesake(self.index, trail)
        if not merged and (work := self._by_ticket(trail)):
            return work
        if begun := first_branch.feature_of(self.index, trail):
            return self._on(begun, Reason(Basis.CUT_FOR, branch, begun.slug))
        if merged:
            return self._new(trail, ended=merged)
        feature = feature or branch_features.made_for(self.index, branch)
        if feature and feature.is_active:
            return self._on(feature, Reason(Basis.NAMED, branch, feature.slug))
        return self._new(trail, ended=feature)

    def with_feature_in_use(self, work: Work) -> Work:
        """The checkout's own work, which may be the first branch of a feature that was begun on a trunk."""
        if work.slug or work.ancestors:
            return work
        trail = self._trail(work.branch)
        if feature := first_branch.settle(self.index, trail):
            return self._on(feature, Reason(Basis.CUT_FOR, work.branch, feature.slug))
        if feature := first_branch.in_use_when_cut(self.index, trail):
            return work._replace(guess=feature.slug)
        return work

    def of_branch_or_commit(self, place: str) -> Work:
        return self.of_commit(place) if reflogs.is_commit_id(place) else self.of_branch(place)

    def of_old_commits(self, branch: str) -> Work:
        """A look at a branch's commits, which neither revives a feature that has ended nor begins another."""
        work = self.of_branch(branch)
        return on_trunk(work.reason) if work.ended else work

    def of_commit(self, commit: str) -> Work:
        if commit and (branch := self._owner(self._search().of_head(commit))):
            return self.of_old_commits(branch).because(Reason(Basis.COMMITS, branch))
        return on_trunk(Reason(Basis.NO_BRANCH))

    def of_errand(self, errand: scratch.Errand) -> Work | None:
        """None if it is not known what the worktree was made for."""
        if not errand.slug and not errand.branch:
            return None
        feature = self.index.feature(errand.slug)
        if not feature and errand.branch:
            return self.of_branch(descent.present_name(self.project, self.checkout, errand.branch))
        if not feature or not feature.is_active or errand.slug == PROJECT_KB:
            return on_trunk(Reason(Basis.TRUNK))
        basis = Basis.LISTED if errand.branch in feature.branches else Basis.CHOSEN_BEFORE
        return self._on(feature, Reason(basis, errand.branch, feature.slug))

    def of_start(self, branch: str) -> Work | None:
        """The work that a scratch branch was cut from; None if that is a trunk's, or unknown."""
        if not branch:
            return None
        trail = self._trail(branch)
        if trail.sources:
            source = trail.sources[0][0]
        elif trail.base_commit:
            source = self._owner(self._search().of_commit(trail.base_commit, trail.names))
        else:
            return None
        return self.of_branch(source) if source else None

    def _is_trunk(self, branch: str) -> bool:
        """A clone of someone's checkout takes whatever branch they were on for the default, so a README comes first."""
        if self.project.is_named_trunk(branch):
            return True
        return branch == self.project.remote_default() and not self._active_feature(branch)

    def _on(self, feature: Feature, reason: Reason) -> Work:
        work = Work(feature.slug, reason.branch, (reason,), ancestors_of(self.index, feature))
        if work.parent:
            return work._replace(reasons=(reason, Reason(Basis.PARENT, detail=work.parent)))
        if feature.parent:
            basis = Basis.NO_PARENT if feature.parent == "none" else Basis.UNKNOWN_PARENT
            return work._replace(reasons=(reason, Reason(basis, detail=feature.parent)))
        return work

    def _listed(self, feature: Feature, trail: Trail) -> Work:
        """A README names no parent if it is older than the parent's, or than the key. The logs may know one."""
        name = next(name for name in trail.names if name in feature.branches)
        if name == trail.names[0]:
            work = self._on(feature, Reason(Basis.LISTED, name, feature.slug))
        else:
            work = self._on(feature, Reason(Basis.RENAMED, trail.names[0], name))
        if feature.parent or feature.branches[0] not in trail.names:
            return work
        source = self._source_in_logs(trail)
        if source is None or not source.is_sure:
            return work
        if feature.slug in (source.feature.slug, *ancestors_of(self.index, source.feature)):
            return work
        return self._cut_from(work, source)

    def _by_tracking(self, trail: Trail) -> Work | None:
        tracked = trail.upstream.removeprefix(HEADS)
        feature = self._active_feature(tracked) if tracked else None
        if not feature or (not trail.is_upstream_chosen and _announces_other_work(trail, tracked)):
            return None
        work = self._on(feature, Reason(Basis.LISTED, tracked, feature.slug)).because(Reason(Basis.TRACKS, tracked))
        return work._replace(is_presumed=not trail.is_upstream_chosen)

    def _by_fetched_commits(self, trail: Trail) -> Work | None:
        """A pull request is somebody's work already, so it never begins a feature."""
        if not (trail.first_commit and (trail.is_pull_request or trail.is_from_fetch_head)):
            return None
        owners = self._search().of_fetched(trail.first_commit, trail.names)  # a reviewer may have added more
        owner = self._owner(owners)
        if first_owner := self._first_owner(trail, "" if owners.is_on_top else owner):
            owner = first_owner
            owners = Owners([owner], [owner])
        if owner and self._is_stand_in(owner):
            owner = ""  # each of the two would stand for the other
        if owner and (trail.is_pull_request or not _announces_other_work(trail, owner)):
            basis = Basis.BUILT_ON if owners.is_on_top else Basis.COMMITS
            work = self.of_old_commits(owner).because(Reason(basis, owner))
            is_sure = trail.is_pull_request and not owners.is_on_top
            return work._replace(is_presumed=not (is_sure or work.is_trunk))
        if trail.is_fetched_pull_request:
            branch = trail.names[0]
            return Work(PROJECT_KB, branch, (Reason(Basis.UNKNOWN_PULL_REQUEST, branch),))
        return None

    def _first_owner(self, trail: Trail, present_owner: str) -> str:
        """A pull request outlives its branch, so the feature's branch that was first seen with its commit is kept."""
        path = self.project.memo_path("first-owner", trail.names[0])
        present_slug = self._slug_of(present_owner)
        if not (present_slug or memo.is_kept(path, trail.first_commit)):
            return ""
        owner, slug = memo.remembered(path, trail.first_commit, lambda: (present_owner, present_slug))
        return owner if self._slug_of(owner) == slug else ""  # or else the name has gone to other work

    def _is_stand_in(self, branch: str) -> bool:
        trail = self._trail(branch)
        return (trail.is_pull_request or trail.is_from_fetch_head) and not self._active_feature(branch)

    def _by_ticket(self, trail: Trail) -> Work | None:
        """One ticket often takes a stack of branches, each of which is a feature once it has commits."""
        branch = trail.names[0]
        sharing = branch_features.with_sure_ticket_in(self.index, branch)
        if not sharing:
            return None
        ancestors = self._new(trail, ended=None).ancestors
        below = [(feature, ticket) for slug in ancestors for feature, ticket in sharing if feature.slug == slug]
        if below and (trail.has_own_commits or trail.was_begun_elsewhere):
            return None
        found = below[0] if below else branch_features.by_sure_ticket(self.index, branch)
        return self._on(found[0], Reason(Basis.TICKET, branch, found[1])) if found else None

    def _new(self, trail: Trail, ended: Feature | None) -> Work:
        branch = trail.names[0]
        work = Work("", branch, (Reason(Basis.NEW, branch),))
        if ended and ended.is_active:
            work = Work("", branch, (Reason(Basis.MERGED, branch, ended.slug),), ended=ended.slug, guess=ended.slug)
        elif ended:
            work = Work("", branch, (Reason(Basis.ENDED, branch, ended.slug),), ended=ended.slug)
        source = None
        if self.index.features.is_any_under_way():
            source = self._source_in_logs(trail) or self._source_by_commits(trail)
        if source and source.is_sure:
            return self._cut_from(work, source)
        if source:
            return work._replace(guess=source.feature.slug)
        return work

    def _beside(self, namesake: Feature, trail: Trail) -> Work:
        """New work, under a name that a teammate's branch has too."""
        branch = trail.names[0]
        if begun := first_branch.feature_of(self.index, trail):
            return self._on(begun, Reason(Basis.CUT_FOR, branch, begun.slug))
        work = self._new(trail, ended=None)
        return work._replace(reasons=(Reason(Basis.NAMESAKE, branch, namesake.slug), *work.reasons[1:]))

    def _cut_from(self, work: Work, source: _Source) -> Work:
        return work._replace(
            reasons=(*work.reasons, Reason(Basis.CUT_FROM, source.branch, source.feature.slug)),
            ancestors=(source.feature.slug, *ancestors_of(self.index, source.feature)),
        )

    def _source_in_logs(self, trail: Trail) -> _Source | None:
        """A branch that has no KB is passed over, for the one that it was cut from."""
        for names in trail.sources:
            if feature := self._feature_of_source(names[0]):
                return _Source(feature, names[0], is_sure=not trail.starts_on_trunk)
            if feature := self._feature_of_errand(names):
                return _Source(feature, names[0])
        if feature := self._feature_of_errand(trail.names[1:]):
            return _Source(feature, trail.names[-1])
        return None

    def _feature_of_source(self, branch: str) -> Feature | None:
        if self._is_trunk(branch):
            return None
        if feature := self._active_feature(branch):
            return feature
        if found := branch_features.by_sure_ticket(self.index, branch):
            return found[0]
        trail = self._trail(branch)
        return first_branch.feature_of(self.index, trail) or self._active_feature(trail.upstream.removeprefix(HEADS))

    def _feature_of_errand(self, names: descent.Names) -> Feature | None:
        """An agent may cut a real branch from its worktree's, or give that one a real name."""
        if not any(scratch.is_scratch(self.checkout, name) for name in names):
            return None
        errand = scratch.errand_of(self.project, self.checkout)
        if not errand or errand.slug == PROJECT_KB:
            return None
        return self.index.feature(errand.slug) or self._active_feature(errand.branch)

    def _source_by_commits(self, trail: Trail) -> _Source | None:
        besides = [name for names in (trail.names, *trail.sources) for name in names]
        if trail.base_commit:
            owners = self._search().of_commit(trail.base_commit, besides)
        elif trail.base_branch:
            owners = self._search().below_branch(trail.base_branch, besides)
        else:
            return None
        branch = self._owner(owners)
        feature = self._feature_of_source(branch) if branch else None
        if feature is None:
            return None
        # Two branches that have both gone on from one commit look alike, whichever was cut from the other.
        return _Source(feature, branch, is_sure=not (owners.is_on_top and owners.have_moved_on))

    def _owner(self, owners: Owners) -> str:
        """The one branch that a commit is the work of, never one that is stacked on it. Empty if that is unclear."""
        features = {name: branch_features.of_branch(self.index, name) for name in owners.branches}
        slugs = {feature.slug for feature in features.values() if feature}
        stacked = {
            name for name, each in features.items() if each and slugs.intersection(ancestors_of(self.index, each))
        }
        names = [name for name in owners.lowest if name not in stacked]
        names = names or [name for name in owners.branches if name not in stacked]
        by_slug = {feature.slug: name for name in names if (feature := features[name])}
        candidates = list(by_slug.values()) or names
        if len(candidates) != 1 or self._may_be_its_parents(features[candidates[0]], owners):
            return ""
        return candidates[0]

    def _may_be_its_parents(self, feature: Feature | None, owners: Owners) -> bool:
        """Once a parent's branch is deleted or rewritten, nothing shows where its commits end and its child's begin."""
        if not (feature and owners.unclaimed_commit):
            return False
        ancestors = ancestors_of(self.index, feature)
        parent = self.index.feature(ancestors[0]) if ancestors else None
        if not (parent and parent.branches):
            return False
        if any(self._slug_of(name) == parent.slug for name in owners.sharers):
            return False
        if owners.have_moved_on:
            return True
        # A child with no commits yet ends where its parent did. If that work has been merged, it is not the child's.
        return merged_work.has_commit(self.project, self.checkout, owners.unclaimed_commit, self.index.git_seconds)

    def _slug_of(self, branch: str) -> str:
        feature = branch_features.of_branch(self.index, branch) if branch else None
        return feature.slug if feature else ""

    def _active_feature(self, branch: str) -> Feature | None:
        feature = branch_features.of_branch(self.index, branch)
        return feature if feature and feature.is_active else None

    def _trail(self, branch: str) -> Trail:
        return descent.trail_of(self.project, self.checkout, branch)

    def _search(self) -> OwnerSearch:
        default = self.project.remote_default()
        trunks = [default] if default and self._is_trunk(default) else []
        return OwnerSearch(self.project, self.checkout, trunks, self.index.git_seconds)
