"""Features that two people started between syncs, each without knowing the other's slug.

`feat/login` and `fix/login` both give `login`. The team's keeps that slug, and the one that has not been sent moves to
the slug that it would have got after a sync. Nothing that has left a machine ever moves, so all clones agree.
"""

from __future__ import annotations

import os
import posixpath
from collections.abc import Container
from typing import NamedTuple

from kb_recall.changes import create_feature, undo_history
from kb_recall.index import namesake_branches, pieces
from kb_recall.index.records import FeatureStatus
from kb_recall.sharing import paths
from kb_recall.sharing.clone import Clone, Contents
from kb_recall.sharing.driver import lenient_text
from kb_recall.sharing.working_copy import WorkingCopy
from kb_recall.store import choices, descent, files, front_matter, lost_slugs, marks, readme, scratch
from kb_recall.store.project import PROJECT_KB, STANDING_KBS

GIT_SECONDS = 20
_MENDED = "mended-merges"


class Renaming(NamedTuple):
    old_slug: str
    new_slug: str
    is_same_work: bool  # it joins a KB that the team already has under the new slug

    @property
    def is_a_move(self) -> bool:
        return self.new_slug != self.old_slug

    def __str__(self) -> str:
        if not self.is_a_move:
            return f"Your KB {self.old_slug} and the team's are now one, since both were given that name."
        if self.is_same_work:
            return f"Your KB {self.old_slug} is now part of {self.new_slug}, which the team has for the same branch."
        return f"Your KB {self.old_slug} is now {self.new_slug}: the team's {self.old_slug} is other work."


class _Started(NamedTuple):
    """A feature that one side has, and their common ancestor does not."""

    slug: str
    name: str
    branches: list[str]
    tickets: set[str]
    is_active: bool
    has_notes: bool
    unlike_the_remotes: tuple[str, ...] = ()  # its branches here, whose names stand for other work on a remote

    def shares_a_branch_with(self, other: _Started) -> bool:
        shared = set(self.branches) & set(other.branches)
        return bool(shared.difference(self.unlike_the_remotes, other.unlike_the_remotes))

    def shares_a_branch_or_ticket_with(self, other: _Started) -> bool:
        return self.shares_a_branch_with(other) or bool(self.tickets & other.tickets)

    @property
    def is_work_on_a_trunk(self) -> bool:
        """Any other with no branch may have been made ahead of one."""
        return not self.branches and (self.has_notes or not self.is_active)

    @property
    def is_named_after_its_branch(self) -> bool:
        return any(create_feature.is_made_from(self.slug, branch) for branch in self.branches)

    @property
    def was_never_named(self) -> bool:
        return self.is_named_after_its_branch and self.name == self.slug


def before_merge(copy: WorkingCopy, ours: str, base: str, theirs: str) -> list[Renaming]:
    """Moves the files here out of the way of `theirs`. They are still to be committed."""
    return _Separation(copy, ours, base, theirs, merged="").carry_out()


def after_pull(copy: WorkingCopy) -> list[Renaming]:
    """For git's hook after a merge or a rebase. It commits, so that a plain `git push` sends the features apart."""
    clone = copy.clone
    before = clone.commit_of("ORIG_HEAD")
    head = clone.commit_of("HEAD")
    theirs = clone.merge_base(head, clone.commit_of("@{upstream}") or clone.commit_of("FETCH_HEAD"))
    if not before or theirs in ("", head):
        return []
    renamings = _after_merge(copy, before, theirs, head)
    if renamings:
        copy.commit_all()
    return renamings


def _after_merge(copy: WorkingCopy, ours: str, theirs: str, merged: str) -> list[Renaming]:
    """Takes apart what plain git has mixed in the commit `merged`. The files are still to be committed."""
    project = copy.clone.project
    if merged in marks.read(project, _MENDED):
        return []
    base = copy.clone.merge_base(ours, theirs)
    renamings = _Separation(copy, ours, base, theirs, merged).carry_out()
    if renamings:
        marks.add(project, _MENDED, merged)
    return renamings


def after_unsent_merge(copy: WorkingCopy, head: str, theirs: str) -> list[Renaming]:
    """For a pull that stopped and was finished later, since git then runs no hook of a pull's."""
    commits = copy.clone.git("rev-list", "--merges", "--parents", "--max-count=1", head, f"^{theirs}").split()
    if not commits:
        return []
    merged, our_parent, their_parent = commits[:3]
    if copy.clone.merge_base(their_parent, theirs) != their_parent:  # a merge of two branches of one's own
        return []
    return _after_merge(copy, our_parent, their_parent, merged)


class _Separation:
    def __init__(self, copy: WorkingCopy, ours: str, base: str, theirs: str, merged: str) -> None:
        """All four are commits. `merged` is empty if the files here do not hold their changes yet."""
        self._copy = copy
        self._clone = copy.clone
        self._ours = ours
        self._theirs = theirs
        self._merged = merged
        self._our_new = _started_between(self._clone, base, ours)
        self._their_new = _started_between(self._clone, base, theirs) if self._our_new else {}
        self._our_new = {slug: self._compared_with_remotes(feature) for slug, feature in self._our_new.items()}

    def _compared_with_remotes(self, ours: _Started) -> _Started:
        project = self._clone.project
        their_branches = {branch for theirs in self._their_new.values() for branch in theirs.branches}
        unlike = []
        for branch in their_branches.intersection(ours.branches):
            trail = descent.trail_of(project, project.checkout, branch) if project.checkout else None
            if trail and namesake_branches.differs_from_remote(project, trail, branch, GIT_SECONDS):
                unlike.append(branch)
        return ours._replace(unlike_the_remotes=tuple(unlike))

    def carry_out(self) -> list[Renaming]:
        renamings = self._renamings()
        moves = [renaming for renaming in renamings if renaming.is_a_move]
        for renaming in moves:
            self._move_files(renaming)
            undo_history.rename_kb(self._clone.project, renaming.old_slug, renaming.new_slug)
            choices.rename_kb(self._clone.project, renaming.old_slug, renaming.new_slug)
            namesake_branches.rename_kb(self._clone.project, renaming.old_slug, renaming.new_slug)
            scratch.rename_kb(self._clone.project, renaming.old_slug, renaming.new_slug)
            if renaming.old_slug in self._their_new:
                lost_slugs.record(self._clone.project, renaming.old_slug, renaming.new_slug)
        if moves:
            self._follow_in_readmes({renaming.old_slug: renaming.new_slug for renaming in moves})
        return renamings

    def _renamings(self) -> list[Renaming]:
        """Those that must give up their slug come first, since one of the others may need it."""
        if not self._their_new:
            return []
        their_folders = self._clone.git("ls-tree", "-z", "--name-only", self._theirs).split("\0")
        taken = {name.lower() for name in [*their_folders, *os.listdir(self._clone.folder)]}
        unmoved = set(self._our_new)
        renamings = []
        for feature in sorted(self._our_new.values(), key=self._has_a_namesake, reverse=True):
            twin = self._twin_of(feature, unmoved)
            if twin:
                renaming = Renaming(feature.slug, twin, is_same_work=True)
            elif self._has_a_namesake(feature):
                name = feature.branches[0] if feature.branches else feature.slug
                free = create_feature.free_slug_for(name, taken.__contains__)
                renaming = Renaming(feature.slug, free, is_same_work=False)
            elif self._shares_only_its_slug(feature):
                renamings.append(Renaming(feature.slug, feature.slug, is_same_work=True))
                continue
            else:
                continue
            renamings.append(renaming)
            taken.add(renaming.new_slug)
            unmoved.remove(feature.slug)
        return renamings

    def _has_a_namesake(self, ours: _Started) -> bool:
        """Whether they have its slug for other work. Two people who both chose one name mean one feature."""
        theirs = self._their_new.get(ours.slug)
        if not theirs or ours.shares_a_branch_or_ticket_with(theirs):
            return False
        if ours.tickets and theirs.tickets:
            return True
        if not ours.branches:
            is_in_use = ours.is_work_on_a_trunk or choices.is_chosen_anywhere(self._clone.project, ours.slug)
            return is_in_use and theirs.is_named_after_its_branch
        if not theirs.branches:
            return theirs.is_work_on_a_trunk and ours.is_named_after_its_branch
        if ours.was_never_named or theirs.was_never_named:
            return True
        return ours.is_named_after_its_branch and theirs.is_named_after_its_branch

    def _shares_only_its_slug(self, ours: _Started) -> bool:
        theirs = self._their_new.get(ours.slug)
        return theirs is not None and not ours.shares_a_branch_or_ticket_with(theirs)

    def _twin_of(self, ours: _Started, occupied: Container[str]) -> str:
        """The slug under which they have the same branch's work, if ours should join it."""
        if not ours.is_active:
            return ""
        if not self._has_a_namesake(ours) and (ours.slug in self._their_new or not ours.is_named_after_its_branch):
            return ""
        for theirs in self._their_new.values():
            if theirs.is_active and theirs.shares_a_branch_with(ours) and theirs.slug not in occupied:
                return theirs.slug
        return ""

    def _move_files(self, renaming: Renaming) -> None:
        """Everything is in its new place before anything leaves the old one."""
        folder = self._clone.project.kb_folder(renaming.old_slug)
        if not os.path.isdir(folder):
            return
        old_paths = [f"{renaming.old_slug}/{name}" for name in os.listdir(folder)]
        mixed = self._clone.files_at(self._theirs, old_paths) if self._merged else {}
        our_versions = self._clone.files_at(self._ours, mixed)
        merged_versions = self._clone.files_at(self._merged, mixed)
        moving = {path: self._clone.read(path) for path in old_paths if path not in mixed}
        arrivals: dict[str, Contents] = {
            f"{renaming.new_slug}/{posixpath.basename(path)}": (None, data)
            for path, data in (moving | our_versions).items()
        }
        self._copy.apply(arrivals)
        self._copy.apply({path: (merged_versions.get(path), data) for path, data in mixed.items()})
        self._copy.apply({path: (data, None) for path, data in moving.items()})

    def _follow_in_readmes(self, new_slugs: dict[str, str]) -> None:
        """Only what was written here can mean the features that have moved."""
        project = self._clone.project
        our_slugs = {new_slugs.get(slug, slug) for slug in self._our_new}
        for slug in our_slugs - self._their_new.keys():
            file = files.read_in_store(project.readme_path(slug))
            if parent := new_slugs.get(front_matter.parse(file.text).text("parent")):
                file.write(front_matter.with_field(file.text, "parent", parent))
        file = files.read_in_store(project.readme_path(PROJECT_KB))
        path = f"{PROJECT_KB}/{os.path.basename(file.path)}"
        their_text = lenient_text(self._clone.files_at(self._theirs, [path]).get(path, b""))
        text = _with_origins_renamed(file.text, new_slugs, theirs=readme.items_of(their_text))
        if text != file.text:
            file.write(text)


def _with_origins_renamed(text: str, new_slugs: dict[str, str], theirs: list[readme.Item]) -> str:
    """The project's README says which feature each promoted or lasting item came from."""
    document = readme.parse(text)
    their_texts = {item.text for item in theirs}
    replacements = []
    for item in readme.items_of(text):
        how, _, slug = item.via.partition(":")
        if slug in new_slugs and item.text not in their_texts:
            before, _, after = document.source(item).rpartition(item.via)
            replacements.append((item, f"{before}{how}:{new_slugs[slug]}{after}"))
    return readme.with_items_replaced(text, replacements)


def _started_between(clone: Clone, base: str, commit: str) -> dict[str, _Started]:
    """By slug. An empty `base` stands for the very start."""
    if commit == base:
        return {}
    start = base or clone.git("mktree")
    added = clone.git("diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", start, commit).split("\0")[:-1]
    readmes = [path for path in added if paths.is_kb_readme(path) and clone.may_write(path)]
    with_notes = {paths.slug_of(path) for path in added if paths.is_kb_journal(path)}
    started = {}
    for path, data in clone.files_at(commit, readmes).items():
        slug = paths.slug_of(path)
        if slug not in STANDING_KBS:
            started[slug] = _read_feature(slug, lenient_text(data), has_notes=slug in with_notes)
    return started


def _read_feature(slug: str, text: str, *, has_notes: bool) -> _Started:
    row = pieces.feature_row(readme.parse(text), text, slug)
    tickets = set(row.tickets.upper().splitlines())
    return _Started(slug, row.name, row.branches.splitlines(), tickets, row.status is FeatureStatus.ACTIVE, has_notes)
