"""Clearing purged notes from what we keep beside the KBs: caches, undo history, backups and logs."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

import apsw

from kb_recall.changes import undo_history
from kb_recall.changes.purged import Purged
from kb_recall.errors import RefusedError
from kb_recall.index import scrubbing
from kb_recall.index.database import Index
from kb_recall.store import files, history_files, marks, old_format
from kb_recall.store.note import NoteText
from kb_recall.store.project import Project

CLEARED_MARKS = "purges-cleared"
TELLING_CHARS = 13  # a shorter phrase may stand in other text by chance


def clear(index: Index, purged: Purged, texts: Iterable[NoteText] = ()) -> None:
    """`texts` are those of the notes that are still known. The caller holds the write lock."""
    project = index.project
    phrases = _phrases(texts)
    try:
        undo_history.rewrite_steps(project, purged.out_of_readme)
        undo_history.drop_steps_holding(project, [phrase for phrase in phrases if len(phrase) >= TELLING_CHARS])
        _clear_backups(project, purged, phrases)
        for path in _logs(project):
            _drop_lines(path, phrases)
        for path in _disposable_files(index):
            path.unlink(missing_ok=True)
        scrubbing.scrub(index)
        history_files.keep_out(project, phrases)
    except (OSError, apsw.Error) as error:
        raise RefusedError(
            f"A purged note is out of the KB, but its text may be left in {project.cache()} or {project.state()} "
            f"({error}). Close your agents, and delete those folders."
        ) from None
    for note_id in purged.ids:
        marks.add(project, CLEARED_MARKS, note_id)


def _phrases(texts: Iterable[NoteText]) -> set[str]:
    lines = [line.strip() for text in texts for line in f"{text.title}\n{text.body}".split("\n")]
    return {line for line in lines if re.search(r"\w", line)}


def _clear_backups(project: Project, purged: Purged, phrases: set[str]) -> None:
    """An old README may have its own wording of a note, which its marker gives away."""
    for path in Path(project.before_upgrade).rglob("*.md"):
        blocks = old_format.promoted_blocks(files.plain_newlines(path.read_text("utf-8", "replace")))
        copies = [block.note for block in blocks if block.id.lower() in purged.ids]
        _drop_lines(path, phrases | _phrases(copies))


def _logs(project: Project) -> list[Path]:
    """Those that may quote an error or a title. The usage logs never hold text."""
    return [*Path(project.home.state()).glob("faults.log*"), *Path(project.state()).glob("news")]


def _disposable_files(index: Index) -> list[Path]:
    """The verdicts on anchors, the page of `recall browse`, and the temporary files of writes that were killed."""
    project = index.project
    folders = [project.state("undo"), *(project.kb_folder(feature.slug) for feature in index.features.all())]
    leftovers = [path for folder in folders for path in Path(folder).glob(".*.????????????.tmp")]
    return [Path(project.cache("anchors.json")), *Path(project.page_folder).glob("*"), *leftovers]


def _drop_lines(path: Path, phrases: set[str]) -> None:
    lines = path.read_bytes().splitlines(keepends=True)
    kept = [line for line in lines if not _holds_any(line.decode(errors="replace"), phrases)]
    if kept != lines:
        files.write_bytes(str(path), b"".join(kept))


def _holds_any(line: str, phrases: set[str]) -> bool:
    if NoteText.parse(line).title in phrases:
        return True
    return any(phrase in line for phrase in phrases if len(phrase) >= TELLING_CHARS)
