"""The answer of `changed_files.in_all_kbs`, from a look at only the KBs that were touched since the last one."""

from __future__ import annotations

import os

from kb_recall.index import changed_files
from kb_recall.index.queries.files import KbFile, Stamps
from kb_recall.index.reader import IndexReader
from kb_recall.store.file_events import FileEvents
from kb_recall.store.project import GLOBAL_KB, Project


class WatchedFiles:
    """It raises `OSError` if it cannot be sure of its answer, and is then of no more use."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._events = FileEvents(project.folder)
        self._on_disk: dict[str, Stamps] = {}  # by slug
        self._unsettled: set[str] = set()  # the slugs of the KBs that the index may not yet agree with
        self._others_writes: object = None  # to the index, as of the last comparison
        for slug in changed_files.kb_folders(project):
            self._look_at(slug)

    def close(self) -> None:
        self._events.close()

    def changed(self, index: IndexReader) -> list[KbFile]:
        for slug in filter(changed_files.may_name_a_kb, self._events.touched()):
            self._look_at(slug)
        self._note(GLOBAL_KB, changed_files.stamps_on_disk(self._project, [GLOBAL_KB]))  # it is outside the folder
        others_writes = index.connection.others_writes()
        if others_writes == self._others_writes:
            known = index.files.stamps(self._unsettled)
            slugs = self._unsettled
        else:
            known = index.files.stamps()
            slugs = set(self._on_disk)
        on_disk = {file: stamp for slug in slugs for file, stamp in self._on_disk.get(slug, {}).items()}
        changed = changed_files.differing(known, on_disk)
        self._unsettled = {file.slug for file in changed}
        self._others_writes = others_writes
        return changed

    def _look_at(self, slug: str) -> None:
        folder = self._project.kb_folder(slug)
        if os.path.islink(folder) or not os.path.isdir(folder):
            self._note(slug, {})
            return
        self._events.follow(folder, slug)
        for name in changed_files.files_to_index(folder):  # a folder is not told of a write through a hard link
            self._events.follow(os.path.join(folder, name), slug)
        self._note(slug, changed_files.stamps_on_disk(self._project, [slug]))

    def _note(self, slug: str, stamps: Stamps) -> None:
        self._on_disk[slug] = stamps
        self._unsettled.add(slug)
