"""Where in the code each note and README item sits."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict

from kb_recall import git
from kb_recall.index import trigger_rows
from kb_recall.index.database import Index
from kb_recall.index.records import Knowledge, MatchKind, Note
from kb_recall.reports.audit.findings import AuditFinding
from kb_recall.store.anchor import Anchor
from kb_recall.store.project import GLOBAL_KB

LISTING_SECONDS = 30


class CodePlaces:
    def __init__(self, index: Index, findings: list[AuditFinding]) -> None:
        self._files = git.ask(index.project.root, "ls-files", "-z", timeout=LISTING_SECONDS).split("\0")[:-1]
        self._mentioned = _mentioned_files(index, self._files)
        self._stale_anchors: dict[int | str, set[str]] = defaultdict(set)  # by a note's row, or a README's slug
        for finding in findings:
            owner = finding.notes[0].row if finding.notes else finding.slug
            self._stale_anchors[owner].add(finding.stale_anchor)

    def files_by_folder(self) -> dict[str, int]:
        """How many tracked files stand directly in each."""
        return Counter(map(posixpath.dirname, self._files))

    def paths_of(self, entry: Knowledge) -> list[str]:
        """Those that it is anchored to, and the files that its text names."""
        if entry.slug == GLOBAL_KB:  # its paths belong to no one project
            return []
        return sorted(_paths(_anchors_of(entry)) | self._mentioned.get(entry.row, set()))

    def stale_paths_of(self, entry: Knowledge) -> list[str]:
        if not entry.stale:
            return []
        owner = entry.row if isinstance(entry, Note) else entry.slug
        return sorted(_paths([anchor for anchor in _anchors_of(entry) if anchor in self._stale_anchors[owner]]))


def _anchors_of(entry: Knowledge) -> list[str]:
    if isinstance(entry, Note):
        return list(entry.triggers.files)
    if entry.section == "key_files":
        return trigger_rows.key_files(entry.source)
    return []


def _paths(anchors: list[str]) -> set[str]:
    """Without those that lead out of the project."""
    parsed = [Anchor.parse(anchor) for anchor in anchors]
    paths = {anchor.path.lstrip("/") if anchor.is_glob_in_the_root else anchor.path for anchor in parsed}
    return {path for path in paths if not path.startswith(("/", "../", "~")) and ":/" not in path}


def _mentioned_files(index: Index, files: list[str]) -> dict[int, set[str]]:
    """By row. A name that fits several files places its note at none of them."""
    files_by_name = defaultdict(list)
    for path in files:
        files_by_name[posixpath.basename(path).lower()].append(path)
    mentioned = defaultdict(set)
    for trigger in index.triggers.for_paths([], files_by_name):
        if trigger.kind is not MatchKind.MENTION:
            continue
        fitting = [path for path in files_by_name[trigger.key] if f"^/{path.lower()}".endswith(trigger.pattern)]
        if len(fitting) == 1:
            mentioned[trigger.row].add(fitting[0])
    return mentioned
