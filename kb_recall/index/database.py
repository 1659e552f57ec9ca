"""One project's index: a cache of its KBs that is refreshed by comparing it with their files."""

from __future__ import annotations

from collections.abc import Iterable

import apsw

from kb_recall.errors import RefusedError
from kb_recall.index import changed_files, which_kb
from kb_recall.index.connection import DAMAGED, UNWRITABLE, Connection
from kb_recall.index.queries.files import KbFile
from kb_recall.index.reader import IndexReader
from kb_recall.store.checkout import Checkout
from kb_recall.store.project import Project

BUSY_MILLISECONDS = 60_000
HURRIED_BUSY_MILLISECONDS = 150
HURRIED_GIT_SECONDS = 0.45


class Index(IndexReader):
    """Refreshing it writes nothing but the cache."""

    def __init__(self, project: Project, *, hurried: bool = False) -> None:
        """A `hurried` index, the hook's, takes in only what it has time for. `complete` says whether that was all."""
        project.manifest()  # it refuses a store of a newer format
        self.path = project.cache("index.db")
        self.hurried = hurried
        self.complete = True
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

    def rebuild(self) -> None:
        self.connection.start_afresh()
        self.refresh()

    def refresh(self, slugs: Iterable[str] | None = None, *, own_write: bool = False) -> bool:
        """Take in what changed in these KBs, or after a commit or pull in all. Returns whether anything had."""
        repository = Checkout.at(self.project.folder)
        git_state = repository.stamp() if repository else "none"
        has_git_moved = git_state != self.connection.meta("git")
        if slugs is None or has_git_moved:
            changed = changed_files.in_all_kbs(self)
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
