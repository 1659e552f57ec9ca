"""Taking back README writes, newest first."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from kb_recall.changes import writing
from kb_recall.changes.purged import Purged
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.store import files
from kb_recall.store.files import TextFile
from kb_recall.store.project import Project
from kb_recall.store.readme import CONFLICT_MARK

KEPT = 200


def _steps(project: Project) -> list[Path]:
    return sorted(Path(project.state("undo")).glob("*.json"))


def remember(project: Project, changes: list[tuple[str, str, str]]) -> None:
    """One step: for each README, its KB and its text before and after. Numbered, since clocks can go back."""
    steps = _steps(project)
    number = int(steps[-1].stem) + 1 if steps else 0
    _write_step(project.state("undo", f"{number:09}.json"), changes)
    for old in steps[:-KEPT]:
        old.unlink()


def versions(project: Project, kb: str) -> Iterator[str]:
    """The texts that a KB's README had before and after each step."""
    for step in _steps(project):
        for changed_kb, before, after in json.loads(step.read_bytes()):
            if changed_kb == kb:
                yield from (before, after)


def rewrite_steps(project: Project, rewrite: Callable[[str], str]) -> None:
    rewrite = cache(rewrite)  # one step's last text is the next one's first
    for step in _steps(project):
        old = json.loads(step.read_bytes())
        new = [[kb, rewrite(before), rewrite(after)] for kb, before, after in old]
        if new != old:
            _write_step(str(step), new)


def drop_steps_holding(project: Project, phrases: list[str]) -> None:
    for step in _steps(project):
        texts = "\n".join(text for change in json.loads(step.read_bytes()) for text in change)
        if any(phrase in texts for phrase in phrases):
            step.unlink()


def _write_step(path: str, changes: Sequence[Sequence[str]]) -> None:
    files.write_bytes(path, json.dumps(changes, ensure_ascii=False).encode())


def take_back(index: Index) -> list[tuple[str, TextFile, str]]:
    """Undo the newest step, keeping whatever was changed since. Returns each KB, its README and the new text."""
    with writing.writing(index):
        for step in reversed(_steps(index.project)):
            reverted = [_reverted(index, step, *change) for change in json.loads(step.read_bytes())]
            reverted = [(kb, file, text) for kb, file, text in reverted if text != file.text]
            for kb, file, text in reverted:
                writing.write(index, kb, file, text)
            step.unlink()
            if reverted:
                return reverted
    raise RefusedError("There is no README write to undo.")


def _reverted(index: Index, step: Path, kb: str, before: str, after: str) -> tuple[str, TextFile, str]:
    from kb_recall.store import readme_merge

    file = writing.readme_file(index.project, kb)
    purged = Purged(index.amendments.purged_ids())
    text = readme_merge.merge(purged.out_of_readme(after), file.text, purged.out_of_readme(before))
    if text.count(CONFLICT_MARK) > max(file.text.count(CONFLICT_MARK), before.count(CONFLICT_MARK)):
        raise RefusedError(
            f"That text in {file.path} has been changed again since, so nothing was undone. "
            f"The earlier version is in {step}; delete that file to go on to older writes."
        )
    return kb, file, text
