"""This machine's record of the last README writes, for `recall undo`."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kb_recall.changes.plans import Edit
from kb_recall.store import files
from kb_recall.store.project import Project

KEPT_STEPS = 200


class ReadmeWrite(NamedTuple):
    slug: str
    before: str
    after: str


def steps(project: Project) -> list[Path]:
    """Oldest first. Each holds the README writes of one change."""
    return sorted(Path(project.state("undo")).glob("*.json"))


def writes_in(step: Path) -> list[ReadmeWrite]:
    return [ReadmeWrite(*fields) for fields in json.loads(step.read_bytes())]


def remember(project: Project, edits: Sequence[Edit]) -> None:
    """Steps are numbered, since clocks can go back."""
    if not edits:
        return
    earlier = steps(project)
    number = int(earlier[-1].stem) + 1 if earlier else 0
    writes = [ReadmeWrite(edit.slug, edit.file.text, edit.after) for edit in edits]
    _store(Path(project.state("undo", f"{number:09}.json")), writes)
    for step in earlier[:-KEPT_STEPS]:
        step.unlink()


def versions(project: Project, slug: str) -> Iterator[str]:
    """The texts that a KB's README had before and after each step."""
    for step in steps(project):
        for write in writes_in(step):
            if write.slug == slug:
                yield write.before
                yield write.after


def rewrite_steps(project: Project, rewrite: Callable[[str], str]) -> None:
    rewrite = cache(rewrite)  # one step's last text is the next one's first
    for step in steps(project):
        old = writes_in(step)
        new = [ReadmeWrite(write.slug, rewrite(write.before), rewrite(write.after)) for write in old]
        if new != old:
            _store(step, new)


def rename_kb(project: Project, old_slug: str, new_slug: str) -> None:
    for step in steps(project):
        old = writes_in(step)
        new = [write._replace(slug=new_slug) if write.slug == old_slug else write for write in old]
        if new != old:
            _store(step, new)


def drop_steps(dropped: Sequence[Path]) -> None:
    for step in dropped:
        step.unlink(missing_ok=True)


def drop_steps_holding(project: Project, phrases: list[str]) -> None:
    for step in steps(project):
        text = "\n".join(f"{write.before}\n{write.after}" for write in writes_in(step))
        if any(phrase in text for phrase in phrases):
            step.unlink()


def _store(step: Path, writes: list[ReadmeWrite]) -> None:
    files.write_bytes(str(step), json.dumps(writes, ensure_ascii=False).encode())
