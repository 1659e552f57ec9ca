"""Taking back README writes, newest first."""

from __future__ import annotations

import json
from pathlib import Path

from kb_recall.curation import writing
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
    files.write_bytes(project.state("undo", f"{number:09}.json"), json.dumps(changes, ensure_ascii=False).encode())
    for old in steps[:-KEPT]:
        old.unlink()


def drop_steps_holding(project: Project, *texts: str) -> None:
    for step in _steps(project):
        if any(text in version for change in json.loads(step.read_bytes()) for version in change for text in texts):
            step.unlink()


def take_back(index: Index) -> list[tuple[str, TextFile, str]]:
    """Undo the newest step, keeping whatever was changed since. Returns each KB, its README and the new text."""
    with writing.writing(index):
        for step in reversed(_steps(index.project)):
            reverted = [_reverted(index.project, step, *change) for change in json.loads(step.read_bytes())]
            reverted = [(kb, file, text) for kb, file, text in reverted if text != file.text]
            for kb, file, text in reverted:
                writing.write(index, kb, file, text)
            step.unlink()
            if reverted:
                return reverted
    raise RefusedError("There is no README write to undo.")


def _reverted(project: Project, step: Path, kb: str, before: str, after: str) -> tuple[str, TextFile, str]:
    from kb_recall.store import readme_merge

    file = writing.readme_file(project, kb)
    text = readme_merge.merge(after, file.text, before)
    if text.count(CONFLICT_MARK) > max(file.text.count(CONFLICT_MARK), before.count(CONFLICT_MARK)):
        raise RefusedError(
            f"That text in {file.path} has been changed again since, so nothing was undone. "
            f"The earlier version is in {step}; delete that file to go on to older writes."
        )
    return kb, file, text
