"""Leaving a clone's history behind for the remote's, and keeping only what has changed here since."""

from __future__ import annotations

from kb_recall.sharing import paths
from kb_recall.sharing.clone import PathChange
from kb_recall.sharing.driver import lenient_text
from kb_recall.sharing.working_copy import WorkingCopy
from kb_recall.store import front_matter, journal


def go_on_from(copy: WorkingCopy, theirs: str, with_changes_since: str) -> None:
    """What has changed here stays in the files, for the next commit. The caller holds the write lock."""
    clone = copy.clone
    changed_here = {*clone.paths_changed(with_changes_since, "HEAD"), *copy.status().changed}
    changed_kbs = {paths.slug_of(path) for path in changed_here}
    changes = clone.changes(with_changes_since, theirs)
    for path, (before, after) in changes.items():
        if before.data is None or after.data is not None:
            continue
        is_needed_readme = paths.is_kb_readme(path) and paths.slug_of(path) in changed_kbs
        is_changed_journal = paths.is_kb_journal(path) and path in changed_here
        if is_needed_readme or is_changed_journal:
            # A merge keeps the whole of a changed file that the other side deleted, with what was cleaned out of it.
            changes[path] = PathChange(before, after._replace(data=_emptied(path, before.data)))
    copy.take(changes)
    clone.git("read-tree", theirs)
    clone.git("update-ref", "-m", "Go on from the remote's history", "HEAD", theirs)


def _emptied(path: str, data: bytes) -> bytes:
    """A journal without its entries, or a README with only the front matter that ties its KB to a branch."""
    text = lenient_text(data)
    if paths.is_kb_journal(path):
        return text[: journal.first_entry(text)].encode()
    lines = text.split("\n")[: front_matter.parse(text).end]
    return "\n".join([*lines, f"# {paths.slug_of(path)}", ""]).encode()
