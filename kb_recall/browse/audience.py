"""What a page may hold. One that is to be published holds only what the team shares."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from kb_recall.changes import known_purges
from kb_recall.index.database import Index
from kb_recall.index.note_states import SHORTEST_ID
from kb_recall.index.queries.filtering import EntryFilter
from kb_recall.index.records import Knowledge
from kb_recall.reports.audit.findings import AuditFinding, FindingKind
from kb_recall.store import withheld
from kb_recall.store.note import ID
from kb_recall.store.project import PRIVATE_KBS

_FROM_USAGE_LOGS = (FindingKind.WORTH_PROMOTING, FindingKind.FAILING, FindingKind.NEVER_DELIVERED)
_ID_IN_LINK = re.compile(rf":({ID})\]")


class PageAudience:
    def __init__(self, index: Index, *, is_personal: bool) -> None:
        self.is_personal = is_personal
        self.purged_ids = known_purges.ids(index)
        self.private_slugs = withheld.private_among(index.project, [*PRIVATE_KBS, *index.features.slugs()])
        self._index = index

    def may_see_kb(self, slug: str) -> bool:
        return self.is_personal or slug not in self.private_slugs

    def may_see(self, entry: Knowledge) -> bool:
        """A purged note may linger in a journal until the next sync."""
        return self.may_see_kb(entry.slug) and entry.id not in self.purged_ids

    def findings_among(self, findings: list[AuditFinding]) -> list[AuditFinding]:
        findings = [each for each in findings if self.may_see_kb(each.slug) and all(map(self.may_see, each.notes))]
        if self.is_personal:
            return findings
        private_id_starts = self._private_id_starts()
        shared = [each for each in findings if _is_for_the_team(each, private_id_starts)]
        return [*self._unreadable_files(), *shared]

    def path_as_shown(self, text: str) -> str:
        """For a trigger, or a finding that quotes one. One that was typed into a journal may have a whole path."""
        if self.is_personal:
            return text
        project = self._index.project
        for folder, stand_in in ((project.root, ""), (project.path, ""), (os.path.expanduser("~"), "~/")):
            if folder != os.sep:
                text = re.sub(rf"(?<![\w./-]){re.escape(folder + os.sep)}", stand_in, text)
        return text

    def _private_id_starts(self) -> set[str]:
        starts = set()
        for slug in self.private_slugs:
            notes = self._index.notes.log(EntryFilter(slug), None, only_stale=False, with_retired=True)
            starts |= {note.id[:SHORTEST_ID] for note in notes}
        return starts

    def _unreadable_files(self) -> Iterator[AuditFinding]:
        """The audit's own words give each file's place on this machine."""
        for file in self._index.files.faulty():
            if self.may_see_kb(file.slug):
                yield AuditFinding(FindingKind.UNREADABLE, file.slug, f"{file.name} could not be read in full.")


def _is_for_the_team(finding: AuditFinding, private_id_starts: set[str]) -> bool:
    if finding.kind in (FindingKind.UNREADABLE, *_FROM_USAGE_LOGS):
        return False
    # A shared note's link to a personal one counts as broken, and the finding quotes it.
    return not any(quoted[:SHORTEST_ID] in private_id_starts for quoted in _ID_IN_LINK.findall(finding.text))
