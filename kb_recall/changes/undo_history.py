"""This machine's record of the last README writes and imports, for `recall undo`."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kb_recall.changes import kb_files
from kb_recall.changes.plans import Edit, JournalAddition
from kb_recall.store import files, journal
from kb_recall.store.project import Project

KEPT_STEPS = 200


class ReadmeWrite(NamedTuple):
    slug: str
    before: str
    after: str


class JournalWrite(NamedTuple):
    slug: str
    journal_name: str
    digests: dict[str, str]  # of each added note's words, by its id; empty for an amendment


class Step(NamedTuple):
    """One change."""

    readmes: list[ReadmeWrite]
    journals: list[JournalWrite]


def steps(project: Project) -> list[Path]:
    """Oldest first."""
    return [Path(project.state("undo", name)) for name in _step_names(project)]


def _step_names(project: Project) -> list[str]:
    """Oldest first. Every README write lists them, and names are much quicker to sort than paths."""
    folder = project.state("undo")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return sorted(name for name in names if name.endswith(".json"))


def read(step: Path) -> Step:
    writes = json.loads(step.read_bytes())
    readmes = [ReadmeWrite(*write) for write in writes if isinstance(write, list)]
    journals = [JournalWrite(**write) for write in writes if isinstance(write, dict)]
    return Step(readmes, journals)


def remember(project: Project, edits: Sequence[Edit], additions: Sequence[JournalAddition]) -> None:
    """Steps are numbered, since clocks can go back."""
    if not edits and not additions:
        return
    earlier = _step_names(project)
    number = int(earlier[-1].removesuffix(".json")) + 1 if earlier else 0
    readmes = [ReadmeWrite(edit.slug, edit.file.text, edit.after) for edit in edits]
    journals = [_journal_write(project, addition) for addition in additions]
    _store(Path(project.state("undo", f"{number:09}.json")), Step(readmes, journals))
    for name in earlier[:-KEPT_STEPS]:
        os.unlink(project.state("undo", name))


def _journal_write(project: Project, addition: JournalAddition) -> JournalWrite:
    digests = {record.id: "" for record in addition.records}
    digests |= {note.id: note.text.digest for note in addition.records if isinstance(note, journal.NoteRecord)}
    return JournalWrite(addition.slug, addition.journal_name or kb_files.own_journal_name(project), digests)


def versions(project: Project, slug: str) -> Iterator[str]:
    """The texts that a KB's README had before and after each step."""
    for step in steps(project):
        for write in read(step).readmes:
            if write.slug == slug:
                yield write.before
                yield write.after


def rewrite_steps(project: Project, rewrite: Callable[[str], str]) -> None:
    rewrite = cache(rewrite)  # one step's last text is the next one's first
    for step in steps(project):
        old = read(step)
        readmes = [ReadmeWrite(write.slug, rewrite(write.before), rewrite(write.after)) for write in old.readmes]
        if readmes != old.readmes:
            _store(step, Step(readmes, old.journals))


def rename_kb(project: Project, old_slug: str, new_slug: str) -> None:
    for step in steps(project):
        old = read(step)
        new = Step(
            [write._replace(slug=new_slug) if write.slug == old_slug else write for write in old.readmes],
            [write._replace(slug=new_slug) if write.slug == old_slug else write for write in old.journals],
        )
        if new != old:
            _store(step, new)


def drop_steps(dropped: Sequence[Path]) -> None:
    for step in dropped:
        step.unlink(missing_ok=True)


def drop_steps_holding(project: Project, phrases: list[str]) -> None:
    for step in steps(project):
        text = "\n".join(f"{write.before}\n{write.after}" for write in read(step).readmes)
        if any(phrase in text for phrase in phrases):
            step.unlink()


def _store(path: Path, step: Step) -> None:
    writes = [*step.readmes, *(write._asdict() for write in step.journals)]
    files.write_bytes(str(path), json.dumps(writes, ensure_ascii=False).encode())
