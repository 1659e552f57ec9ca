"""One's own notes in a feature that a teammate ended without having seen them.

Until that news arrives, a new branch with the old name still saves to the old feature. Such notes move to the new
branch's KB. Any others stay, and the person is told.
"""

from __future__ import annotations

from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from kb_recall.changes import applying, create_feature, kb_files
from kb_recall.changes.plans import Edit, JournalAddition, Plan
from kb_recall.errors import RefusedError
from kb_recall.index import pieces, which_kb
from kb_recall.index.database import Index
from kb_recall.index.records import Feature, FeatureStatus
from kb_recall.quantities import counted
from kb_recall.sharing import paths
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.driver import lenient_text
from kb_recall.store import descent, journal, readme, reflogs
from kb_recall.store.project import Project


class LateNotes(NamedTuple):
    feature: Feature
    ids: list[str]
    new_slug: str = ""  # empty if they stay

    def __str__(self) -> str:
        slug = self.feature.slug
        news = f"{slug} was {self.feature.status} by someone who had not seen {counted(len(self.ids), 'note')} of yours"
        if self.new_slug:
            return f"{news}, now moved to {self.new_slug}, the KB of your new branch with the same name."
        if self.feature.status is FeatureStatus.FINISHED:
            return f"{news}. `recall finish {slug}` keeps what should last, and with --reopen the work goes on."
        return f"{news}. To have them all delivered again, run `recall finish {slug} --reopen`."


class _NewBranch(NamedTuple):
    made_at: str  # as a note's time is written
    name: str


def after_merge(index: Index, clone: Clone, before: str) -> list[LateNotes]:
    """`before` is the commit that HEAD was on. The index is up to date, and what moves is still to be committed."""
    if not before:
        return []
    readmes = filter(paths.is_kb_readme, clone.paths_changed(before, "HEAD"))
    found = []
    for path, data in clone.files_at(before, readmes).items():
        feature = index.feature(paths.slug_of(path))
        if feature and not feature.is_active and _is_active(path, data):
            found += _settle(index, clone, feature, _commit_that_ended(clone, path, before))
    return found


def _is_active(path: str, data: bytes) -> bool:
    text = lenient_text(data)
    return pieces.feature_row(readme.parse(text), text, paths.slug_of(path)).status is FeatureStatus.ACTIVE


def _commit_that_ended(clone: Clone, readme_path: str, before: str) -> str:
    """It holds what the teammate had at the time, since a sync commits before it merges."""
    commits = clone.git("rev-list", "--reverse", "--topo-order", f"{before}..HEAD", "--", f":(literal){readme_path}")
    for commit in commits.split():
        if not _is_active(readme_path, clone.files_at(commit, [readme_path]).get(readme_path, b"")):
            return commit
    return "HEAD"


def _settle(index: Index, clone: Clone, feature: Feature, ending: str) -> list[LateNotes]:
    path = f"{feature.slug}/{kb_files.own_journal_name(index.project)}"
    seen = _notes_in(clone.files_at(ending, [path]).get(path))
    seen_ids = {note.id for note in seen}
    unseen = [note for note in _notes_in(clone.read(path)) if note.id not in seen_ids]
    moved = LateNotes(feature, [])
    branch = _new_branch(index.project, feature, seen)
    if branch and (ids := [note.id for note in unseen if note.time >= branch.made_at]):
        with suppress(RefusedError):  # a file that needs a person must not stop a sync
            moved = LateNotes(feature, ids, _move(index, feature.slug, set(ids), branch.name))
    staying = LateNotes(feature, [note.id for note in unseen if note.id not in moved.ids])
    return [each for each in (moved, staying) if each.ids]


def _notes_in(data: bytes | None) -> list[journal.NoteRecord]:
    _, entries = journal.split(lenient_text(data or b""))
    return [record for record in map(journal.parse, entries) if isinstance(record, journal.NoteRecord)]


def _new_branch(project: Project, feature: Feature, seen: list[journal.NoteRecord]) -> _NewBranch | None:
    """The latest one that has a name of the feature's, was begun here, and has no note that the teammate saw."""
    checkout = project.checkout
    if not checkout:
        return None
    branches = []
    for name in feature.branches:
        birth = reflogs.of_branch(checkout, name).birth
        if birth is None or descent.trail_of(project, checkout, name).was_begun_elsewhere:
            continue
        made_at = journal.utc_time(datetime.fromtimestamp(birth.time, UTC))
        if all(note.time < made_at for note in seen):
            branches.append(_NewBranch(made_at, name))
    return max(branches, default=None)


def _move(index: Index, old_slug: str, ids: set[str], branch: str) -> str:
    """Returns the slug of the branch's KB. The notes and their amendments are in it before they leave the old one."""
    file = kb_files.journal_file(index.project, old_slug, kb_files.own_journal_name(index.project))
    preamble, entries = journal.split(file.text)
    moving = []
    kept = [preamble]
    for entry in entries:
        record = journal.parse(entry)
        if journal.subject(record) in ids:
            moving.append(record)
        else:
            kept.append(entry)
    slug = which_kb.work_of_branch(index, branch).slug
    if not slug:
        feature = create_feature.plan_feature(index, create_feature.FeatureDraft(branch=branch), takes_it_up=False)
        applying.apply(index, feature.plan)
        slug = feature.slug
    applying.apply(index, Plan(additions=[JournalAddition(slug, moving)]))
    applying.apply(index, Plan([Edit(old_slug, file, "".join(kept))]))
    return slug
