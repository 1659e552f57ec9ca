"""Whether a branch is the one that a README means by its name. Two people's branches may bear one name.

A name such as `wip` proves nothing. Git can show that they are one line of work or two, and a person can say so.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from kb_recall.index.reader import IndexReader
from kb_recall.index.records import Feature
from kb_recall.store import marks, memo, merged_work, reflogs
from kb_recall.store.checkout import file_stamp
from kb_recall.store.descent import Trail
from kb_recall.store.project import Project

if TYPE_CHECKING:
    from kb_recall.store.remote_namesake import RemoteNamesake

Answer = TypeVar("Answer")

LISTED_HERE = "linked"  # the mark of a branch that was given to a feature here, with when it was cut
JOINED = "joined"  # likewise, of one that a person has linked to it


def mark(project: Project, kind: str, slug: str, trail: Trail) -> None:
    marks.add(project, kind, _mark_of(slug, trail))


def has_mark(project: Project, kind: str, slug: str, trail: Trail) -> bool:
    return _mark_of(slug, trail) in marks.read(project, kind)


def rename_kb(project: Project, old_slug: str, new_slug: str) -> None:
    for kind in (LISTED_HERE, JOINED):
        for each in marks.read(project, kind):
            slug, _, branch = each.partition(" ")
            if slug == old_slug:
                marks.add(project, kind, f"{new_slug} {branch}")
                marks.remove(project, kind, each)


def _mark_of(slug: str, trail: Trail) -> str:
    return f"{slug} {trail.cut_at} {trail.first_commit}"


def is_a_teammates(index: IndexReader, feature: Feature) -> bool:
    """Whether somebody else saved its first note."""
    first = index.notes.first_in(feature.slug)
    return first is not None and not _was_begun_by(index, feature, [_own_name(index.project)])


def _own_name(project: Project) -> str:
    """It takes git, so it is kept."""

    def find() -> str:
        from kb_recall.store.author import username

        return username(project)

    settings = project.checkout.settings_stamp() if project.checkout else ""
    own_settings = file_stamp(os.path.expanduser("~/.gitconfig"))
    stamp = f"{project.home.setting('username')} {settings} {own_settings}"
    return memo.remembered(project.memo_path("author"), stamp, find)


def _was_begun_by(index: IndexReader, feature: Feature, names: list[str]) -> bool:
    from kb_recall.store.journal import author_key  # most events never ask

    first = index.notes.first_in(feature.slug)
    return first is not None and author_key(first.author) in map(author_key, names)


def is_other_work(index: IndexReader, feature: Feature, trail: Trail) -> bool:
    """Whether git shows that the feature is a teammate's, on another branch that has this one's name."""
    if not feature.is_active or has_mark(index.project, LISTED_HERE, feature.slug, trail):
        return False
    names = [name for name in trail.names if name in feature.branches]
    is_apart = all(differs_from_remote(index.project, trail, name, index.git_seconds) for name in names)
    return is_apart and is_a_teammates(index, feature)


def differs_from_remote(project: Project, trail: Trail, name: str, seconds: float) -> bool:
    """Whether the branch and a remote's of this name each have commits of their own, and none in common."""
    return _kept_answer(project, "other-work", trail, name, seconds, lambda git: git.is_other_work(), False)


def has_joined(index: IndexReader, feature: Feature, trail: Trail) -> bool:
    """Whether a person or git says that the branch goes on with somebody else's work there. This starts git."""
    from kb_recall.store.code_history import OutOfTimeError
    from kb_recall.store.remote_namesake import RemoteNamesake

    project = index.project
    if has_mark(project, JOINED, feature.slug, trail):
        return True
    if not (project.checkout and project.checkout.remotes()):
        return False
    names = [name for name in trail.names if name in feature.branches]
    with suppress(OutOfTimeError):
        return any(
            RemoteNamesake(project, project.checkout, trail, name, index.git_seconds).is_joined() for name in names
        )
    return False


def is_only_a_namesake(index: IndexReader, feature: Feature, trail: Trail) -> bool:
    """Whether it is a local branch that nothing but its name ties to a teammate's feature."""
    if not trail.cut_at or has_mark(index.project, LISTED_HERE, feature.slug, trail):
        return False
    return is_a_teammates(index, feature) and not has_joined(index, feature, trail)


def likeliest(index: IndexReader, features: list[Feature], trail: Trail) -> Feature:
    """Of several that list the branch's name: the one that it was given to here, or that its commits' author began."""
    project = index.project
    for feature in features:
        if has_mark(project, LISTED_HERE, feature.slug, trail):
            return feature
    nobody: list[str] = []
    names = _kept_answer(
        project, "authors", trail, trail.names[0], index.git_seconds, lambda git: git.authors(), nobody
    )
    return next((feature for feature in features if _was_begun_by(index, feature, names)), features[0])


def _kept_answer(
    project: Project,
    question: str,
    trail: Trail,
    name: str,
    seconds: float,
    ask: Callable[[RemoteNamesake], Answer],
    unknown: Answer,
) -> Answer:
    """Git is asked again when the remote's branch moves, or ours takes other commits in. Not at each commit."""
    checkout = project.checkout
    if not (checkout and trail.first_commit and checkout.remotes()):
        return unknown

    def find() -> Answer:
        from kb_recall.store.remote_namesake import RemoteNamesake  # most events find their answer in a memo

        return ask(RemoteNamesake(project, checkout, trail, name, seconds))

    path = project.memo_path(question, f"{trail.names[0]} {name}")
    stamp = f"{reflogs.intake_stamp(checkout, trail.names[0])} {reflogs.remote_stamp(checkout, name)}"
    return merged_work.remembered_in_time(path, stamp, seconds, find, unknown)
