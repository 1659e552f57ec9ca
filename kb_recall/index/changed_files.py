"""Which files are not as the index last read them. Only their sizes and times are looked at."""

from __future__ import annotations

import os
from collections.abc import Iterable

from kb_recall.index.queries.files import KbFile, Stamps
from kb_recall.index.reader import IndexReader
from kb_recall.store.checkout import file_stamp
from kb_recall.store.project import GLOBAL_KB, Project, is_journal, is_kb_file

_JOURNAL_LIKE = ("memor", "journal.", "notes.")


def in_all_kbs(index: IndexReader) -> list[KbFile]:
    slugs = [*_kb_folders(index.project.folder), GLOBAL_KB]
    return _compare(index.project, slugs, index.files.stamps())


def in_kbs(index: IndexReader, slugs: Iterable[str]) -> list[KbFile]:
    project = index.project
    wanted = set(slugs)
    readable = [slug for slug in wanted if slug == GLOBAL_KB or not os.path.islink(project.kb_folder(slug))]
    return _compare(project, readable, index.files.stamps(wanted))


def is_misnamed_journal(name: str) -> bool:
    """Someone meant it to be read, and so is told that it is not."""
    looks_like_one = name.lower().startswith(_JOURNAL_LIKE) and name.lower().endswith((".md", ".markdown", ".txt"))
    return looks_like_one and not is_journal(name) and name.isprintable()


def _compare(project: Project, slugs: list[str], known: Stamps) -> list[KbFile]:
    """The files of these KBs that are new or changed, and those of `known` that are gone."""
    changed = []
    unseen = dict(known)
    for slug in slugs:
        folder = project.kb_folder(slug) + os.sep
        for name in _names_in(folder):
            old_stamp = unseen.pop((slug, name), "")
            is_ours = old_stamp or is_kb_file(name) or is_misnamed_journal(name)
            if is_ours and file_stamp(folder + name) != old_stamp:
                changed.append(KbFile(slug, name))
    return changed + [KbFile(slug, name) for slug, name in unseen]


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _kb_folders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as found:
            names = [each.name for each in found if each.is_dir(follow_symlinks=False)]
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [name for name in names if not name.startswith(".") and name != GLOBAL_KB and name.isprintable()]
