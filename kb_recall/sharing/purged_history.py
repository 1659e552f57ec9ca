"""Commits that hold a purged note's text are never sent again. So a restored history comes back without them."""

from __future__ import annotations

from kb_recall.sharing import outgoing, paths, removals
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.driver import lenient_text
from kb_recall.store import journal


def purged_in(clone: Clone, commit: str) -> set[str]:
    """The ids of the notes that its journals say are purged."""
    if not commit:
        return set()
    names = clone.git("ls-tree", "-r", "-z", "--name-only", commit).split("\0")
    ids = set()
    for data in clone.files_at(commit, [name for name in names if paths.is_kb_journal(name)]).values():
        _, entries = journal.split(lenient_text(data))
        for record in (journal.parse(entry) for entry in entries if "purge" in entry):
            if isinstance(record, journal.Amendment) and record.kind == "purge":
                ids.add(journal.subject(record))
    return ids


def is_all_that_is_missing(clone: Clone, dropped: str, theirs: str) -> bool:
    """Whether the remote has every change of the commits that it lacks, but for notes that it knows to be purged."""
    purged = purged_in(clone, theirs)
    base = clone.merge_base(dropped, theirs)
    if not (purged and base):
        return False
    if not any(commit.holds_text_of(purged) for commit in outgoing.read_commits(clone, dropped, f"^{theirs}")):
        return False
    if removals.lost_between(clone, dropped, theirs, purged) or removals.lost_between(clone, base, dropped, purged):
        return False
    other_files = {path for path in clone.paths_changed(base, dropped) if not paths.is_kb_journal(path)}
    return other_files.isdisjoint(clone.paths_changed(dropped, theirs))
