"""This machine's record of the last changes, for `recall undo`."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kb_recall.changes import kb_files
from kb_recall.changes.plans import Edit, JournalAddition, MovedNote, Plan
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
    action: str = ""
    moves: Sequence[MovedNote] = ()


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
    objects = [write for write in writes if isinstance(write, dict)]
    journals = [JournalWrite(**write) for write in objects if "digests" in write]
    named = next((write for write in objects if "action" in write), {})
    return Step(readmes, journals, named.get("action", ""), [MovedNote(*move) for move in named.get("moves", [])])


def remember(project: Project, edits: Sequence[Edit], additions: Sequence[JournalAddition], plan: Plan) -> None:
    """Steps are numbered, since clocks can go back."""
    if not (edits or additions or plan.moves):
        return
    earlier = _step_names(project)
    number = int(earlier[-1].removesuffix(".json")) + 1 if earlier else 0
    readmes = [ReadmeWrite(edit.slug, edit.file.text, edit.after) for edit in edits]
    journals = [_journal_write(project, addition) for addition in additions]
    _store(Path(project.state("undo", f"{number:09}.json")), Step(readmes, journals, plan.action, plan.moves))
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
            _store(step, old._replace(readmes=readmes))


def rename_kb(project: Project, old_slug: str, new_slug: str) -> None:
    def renamed(slug: str) -> str:
        return new_slug if slug == old_slug else slug

    for step in steps(project):
        old = read(step)
        new = old._replace(
            readmes=[write._replace(slug=renamed(write.slug)) for write in old.readmes],
            journals=[write._replace(slug=renamed(write.slug)) for write in old.journals],
            moves=[MovedNote(move.id, renamed(move.source), renamed(move.destination)) for move in old.moves],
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
    if step.action:
        writes.append({"action": step.action, "moves": step.moves})
    files.write_bytes(str(path), json.dumps(writes, ensure_ascii=False).encode())
