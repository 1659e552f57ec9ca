"""What a push would publish, for the preview."""

from __future__ import annotations

from typing import NamedTuple

from kb_recall.index.database import Index
from kb_recall.sharing import first_contact, outgoing
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.working_copy import WorkingCopy
from kb_recall.store.project import README
from kb_recall.store.route import Route


class Leaving(NamedTuple):
    files: list[str]
    earlier_commits: int = 0
    has_purged_history: bool = False  # which is folded, so that the text stays behind


def files(index: Index, route: Route) -> list[str]:
    clone = first_contact.ready_clone(index, route)
    paths = {*clone.git("ls-files", "-z").split("\0")[:-1], *WorkingCopy(clone).status().changed}
    present = {path for path in paths if clone.read(path) is not None}
    if route.branch:
        present.add(README)
    return sorted(present)


def with_history(index: Index, route: Route) -> Leaving:
    present = files(index, route)
    clone = Clone(index.project)
    commit_count = int(clone.ask("rev-list", "--count", "HEAD") or 0)
    purged = index.amendments.purged_ids()
    if not (commit_count and purged):
        return Leaving(present, commit_count)
    has_purged_history = any(commit.holds_text_of(purged) for commit in outgoing.read_commits(clone, "HEAD"))
    return Leaving(present, commit_count, has_purged_history)
