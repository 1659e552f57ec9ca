"""Which files are not as the index last read them. Only their sizes and times are looked at."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import lru_cache

from kb_recall.index.queries.files import KbFile, Stamps
from kb_recall.index.reader import IndexReader
from kb_recall.store.checkout import file_stamp
from kb_recall.store.project import GLOBAL_KB, Project, is_journal, is_kb_file

_JOURNAL_LIKE = ("memor", "journal.", "notes.")


def in_all_kbs(index: IndexReader) -> list[KbFile]:
    slugs = [*kb_folders(index.project), GLOBAL_KB]
    return differing(index.files.stamps(), stamps_on_disk(index.project, slugs))


def in_kbs(index: IndexReader, slugs: Iterable[str]) -> list[KbFile]:
    project = index.project
    wanted = set(slugs)
    readable = [slug for slug in wanted if slug == GLOBAL_KB or not os.path.islink(project.kb_folder(slug))]
    return differing(index.files.stamps(wanted), stamps_on_disk(project, readable))


def differing(known: Stamps, on_disk: Stamps) -> list[KbFile]:
    """The files that are new, changed or gone."""
    files = {file for file, _ in known.items() ^ on_disk.items()}
    return [KbFile(slug, name) for slug, name in sorted(files)]


def stamps_on_disk(project: Project, slugs: Iterable[str]) -> Stamps:
    stamps = {}
    for slug in slugs:
        folder = project.kb_folder(slug) + os.sep
        for name in files_to_index(folder):
            if stamp := file_stamp(folder + name):
                stamps[slug, name] = stamp
    return stamps


def files_to_index(folder: str) -> list[str]:
    try:
        return list(filter(_is_to_index, os.listdir(folder)))
    except OSError:
        return []


@lru_cache(maxsize=1000)  # every KB has the same few names
def _is_to_index(name: str) -> bool:
    return is_kb_file(name) or is_misnamed_journal(name)


def is_misnamed_journal(name: str) -> bool:
    """Someone meant it to be read, and so is told that it is not."""
    looks_like_one = name.lower().startswith(_JOURNAL_LIKE) and name.lower().endswith((".md", ".markdown", ".txt"))
    return looks_like_one and not is_journal(name) and name.isprintable()


def kb_folders(project: Project) -> list[str]:
    try:
        with os.scandir(project.folder) as found:
            names = [each.name for each in found if each.is_dir(follow_symlinks=False)]
    except (FileNotFoundError, NotADirectoryError):
        return []
    return list(filter(may_name_a_kb, names))


def may_name_a_kb(name: str) -> bool:
    """In a project's folder."""
    return not name.startswith(".") and name != GLOBAL_KB and name.isprintable()
