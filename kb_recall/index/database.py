"""One project's index: a cache of its KBs that is refreshed by comparing it with their files."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import apsw

from kb_recall.errors import RefusedError
from kb_recall.index import changed_files, which_kb
from kb_recall.index.connection import DAMAGED, UNWRITABLE, Connection
from kb_recall.index.queries.files import KbFile
from kb_recall.index.reader import IndexReader
from kb_recall.store.checkout import Checkout
from kb_recall.store.project import Project

if TYPE_CHECKING:
    from kb_recall.index.watched_files import WatchedFiles

BUSY_MILLISECONDS = 60_000
HURRIED_BUSY_MILLISECONDS = 150
HURRIED_GIT_SECONDS = 0.45
FEWEST_KBS_TO_WATCH = 50  # fewer are compared in under a millisecond


class Index(IndexReader):
    """Refreshing it writes nothing but the cache."""

    def __init__(self, project: Project, *, hurried: bool = False) -> None:
        """A `hurried` index, the hook's, takes in only what it has time for. `complete` says whether that was all."""
        project.manifest()  # it refuses a store of a newer format
        self.path = project.cache("index.db")
        self.hurried = hurried
        self.complete = True
        self._watched: WatchedFiles | None = None
        self._can_watch = sys.platform == "linux"  # other systems tell of a change some time after it
        self._has_compared_all = False
        if hurried:
            self.git_seconds = HURRIED_GIT_SECONDS
        patience = HURRIED_BUSY_MILLISECONDS if hurried else BUSY_MILLISECONDS
        connection = Connection(
            self.path,
            patience,
            self.rebuild,
            lambda: self.project.root,
            lambda: self.project.branch() or self.project.commit(),
        )
        super().__init__(project, connection)

    @property
    def on_disk(self) -> bool:
        return self.connection.on_disk

    @property
    def has_written(self) -> bool:
        """Whether the cache was changed since it was opened."""
        return self.connection.db.total_changes() > 0

    def close(self) -> None:
        """Folds in the write-ahead log, which every later hook would otherwise read."""
        self.connection.close()
        self._stop_watching()

    def start_watching(self) -> None:
        """For a process that stays, to call while it is idle. Later refreshes then skip the KBs that nobody touched."""
        if not (self._can_watch and self._has_compared_all):
            return
        self._has_compared_all = False
        try:
            if len(changed_files.kb_folders(self.project)) >= FEWEST_KBS_TO_WATCH:
                from kb_recall.index.watched_files import WatchedFiles  # it brings ctypes

                self._watched = WatchedFiles(self.project)
        except OSError:
            self._can_watch = False

    def _stop_watching(self) -> None:
        if self._watched:
            self._watched.close()
            self._watched = None

    def rebuild(self) -> None:
        self.connection.start_afresh()
        self.refresh()

    def refresh(self, slugs: Iterable[str] | None = None, *, own_write: bool = False) -> bool:
        """Take in what changed in these KBs, or after a commit or pull in all. Returns whether anything had."""
        repository = Checkout.at(self.project.folder)
        git_state = repository.stamp() if repository else "none"
        has_git_moved = git_state != self.connection.meta("git")
        if slugs is None or has_git_moved:
            changed = self._changed_in_all_kbs()
        else:
            changed = changed_files.in_kbs(self, slugs)
        if changed or has_git_moved:
            self._catch_up(changed, git_state, own_write)
        return bool(changed)

    def refresh_for_branch(self) -> str:
        """Refresh only the work's KB, its ancestors' and the standing ones. Returns its slug, as `current_kb` does."""
        work = which_kb.current_work(self)
        if self.refresh([*which_kb.own_kbs(work.slug), *work.ancestors]) and which_kb.current_work(self) != work:
            self.refresh()
            return which_kb.current_kb(self)
        return work.slug

    def _changed_in_all_kbs(self) -> list[KbFile]:
        if self._watched:
            try:
                return self._watched.changed(self)
            except OSError:  # it has lost track
                self._stop_watching()
        self._has_compared_all = True
        return changed_files.in_all_kbs(self)

    def _catch_up(self, changed: list[KbFile], git_state: str, own_write: bool) -> None:
        try:
            self.complete = self._take_in(changed, own_write)
            # With no state recorded, every refresh compares every file until the index is whole.
            self.connection.set_meta("git", git_state if self.complete else "")
        except DAMAGED:
            self.rebuild()
        except UNWRITABLE:
            if not self.on_disk:
                raise
            self.connection.move_to_memory()
            self.refresh()
        except apsw.BusyError:
            if not self.hurried:
                raise RefusedError("Another recall process is still building the index. Try again shortly.") from None
            self.complete = False

    def _take_in(self, changed: list[KbFile], own_write: bool) -> bool:
        """Whether all of it went in."""
        if not changed:
            return True
        from kb_recall.index import catching_up  # it brings every parser, and most hooks find nothing changed

        if self.hurried:
            return catching_up.take_in_a_hurry(self, changed, own_write=own_write)
        catching_up.take_all(self, changed, own_write=own_write)
        return True
