"""One project's index: its named queries, and keeping it true to the files."""

from __future__ import annotations

import os
from collections.abc import Iterable

from kb_recall.index.connection import Connection
from kb_recall.index.queries.amendments import AmendmentQueries
from kb_recall.index.queries.counts import CountQueries
from kb_recall.index.queries.entries import EntryQueries
from kb_recall.index.queries.features import FeatureQueries
from kb_recall.index.queries.files import FileQueries, Stamps
from kb_recall.index.queries.items import ItemQueries
from kb_recall.index.queries.links import LinkQueries
from kb_recall.index.queries.notes import NoteQueries
from kb_recall.index.queries.triggers import TriggerQueries
from kb_recall.index.queries.words import WordQueries
from kb_recall.index.records import Feature
from kb_recall.store.checkout import Checkout, file_stamp
from kb_recall.store.project import GLOBAL_KB, Project, is_kb_file

BUSY_MILLISECONDS = 60_000
HURRIED_BUSY_MILLISECONDS = 150


class Index:
    def __init__(self, project: Project, *, hurried: bool = False) -> None:
        """A `hurried` index, the hook's, takes in only what it has time for and leaves the rest to a background job."""
        project.manifest()
        self.project = project
        self.path = project.cache("index.db")
        self.hurried = hurried
        self.complete = True
        patience = HURRIED_BUSY_MILLISECONDS if hurried else BUSY_MILLISECONDS
        self.connection = Connection(self.path, patience, self.rebuild)  # for this package alone

        self.notes = NoteQueries(self.connection)
        self.items = ItemQueries(self.connection)
        self.entries = EntryQueries(self.connection)
        self.features = FeatureQueries(self.connection)
        self.links = LinkQueries(self.connection)
        self.amendments = AmendmentQueries(self.connection)
        self.triggers = TriggerQueries(self.connection)
        self.words = WordQueries(self.connection)
        self.counts = CountQueries(self.connection)
        self.files = FileQueries(self.connection)

    @property
    def on_disk(self) -> bool:
        return self.connection.on_disk

    @property
    def has_written(self) -> bool:
        """Whether the cache was changed since it was opened."""
        return self.connection.db.total_changes() > 0

    def epoch(self) -> str:
        """It changes with each rebuild. Row numbers mean something only within one epoch."""
        return str(self.connection.meta("epoch"))

    def feature(self, slug: str) -> Feature | None:
        return self.features.get(slug)

    def problems(self, slug: str | None = None) -> list[str]:
        """What is wrong with the files that could not be read in full: this KB's, or all."""
        return [file.problem for file in self.files.faulty() if slug in (None, file.slug)]

    def close(self) -> None:
        """Folds in the write-ahead log, which every later hook would otherwise read."""
        self.connection.close()

    def rebuild(self) -> None:
        self.connection.start_afresh()
        self.refresh()

    def refresh(self, slugs: Iterable[str] | None = None, *, own_write: bool = False) -> bool:
        """Take in what changed in these KBs, or after a commit or pull in all. Returns whether anything had."""
        repository = Checkout.at(self.project.folder)
        git_state = repository.stamp() if repository else "none"
        moved = git_state != self.connection.meta("git")
        changed = self._changed(None if moved or slugs is None else list(dict.fromkeys(slugs)))
        if changed or moved:
            from kb_recall.index import catching_up

            catching_up.update(self, changed, git_state, own_write=own_write)
        return bool(changed)

    def _changed(self, slugs: list[str] | None) -> Stamps:
        project = self.project
        before = self.files.stamps(slugs)
        if slugs is None:
            slugs = [*_kb_folders(project.folder), GLOBAL_KB]
        else:
            slugs = [slug for slug in slugs if slug == GLOBAL_KB or not os.path.islink(project.kb_folder(slug))]
        changed = {}
        for slug in slugs:
            folder = project.kb_folder(slug) + os.sep
            try:
                names = os.listdir(folder)
            except OSError:
                continue
            for name in names:
                old = before.pop((slug, name), "")
                if (old or is_kb_file(name)) and (stamp := file_stamp(folder + name)) != old:
                    changed[slug, name] = stamp
        return changed | dict.fromkeys(before, "")


def _kb_folders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as found:
            names = [each.name for each in found if each.is_dir(follow_symlinks=False)]
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [name for name in names if name[0] != "." and name != GLOBAL_KB and name.isprintable()]
