"""What an import would do, whatever it reads."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from kb_recall.changes import storable_text
from kb_recall.changes.plans import Edit, Plan
from kb_recall.errors import RefusedError
from kb_recall.importers.item import Scaffolding, Skipped
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.store import journal, secrets
from kb_recall.store.project import Project

A_PREFERENCE = "a preference"


class Choices(NamedTuple):
    """What the person asked of an import."""

    slug: str = ""  # the one KB for all that may go there
    share: bool = False  # private sources may go to the team
    restore: bool = False  # an older export, or an older version of a source, may undo what is newer here


class Intake:
    def __init__(self, index: Index, formats: list[str]) -> None:
        self.index = index
        self.formats = formats
        self.records: dict[str, list[journal.Record]] = defaultdict(list)  # by slug; empty for a KB yet to be made
        self.readmes: dict[str, Edit] = {}  # by slug
        self.retired = 0  # notes of an earlier import that the source has reworded, deleted or retired since
        self.updated = 0  # those whose words stay, while their files or their reach has changed
        self.kept: list[Note] = []  # those that the source no longer has, and that a person has made their own
        self.behind: list[str] = []  # sources of which a later version was imported than this checkout has
        self.known = 0
        self.purged = 0  # notes that are left out because they were purged
        self.kept_private: dict[str, set[str]] = defaultdict(set)  # sources, by the reason
        self.newer_readmes: list[str] = []  # KBs whose README has dropped or reworded some of what an export has
        self.skipped: list[Skipped] = []
        self.scaffolding: list[Scaffolding] = []
        self.warnings: list[Skipped] = []

    @property
    def is_empty(self) -> bool:
        return not self.readmes and not any(self.records.values())

    def notes(self, slug: str) -> list[journal.NoteRecord]:
        return [record for record in self.records[slug] if isinstance(record, journal.NoteRecord)]

    def plan(self) -> Plan:
        raise NotImplementedError


def check_storable(project: Project, name: str, text: str, limit: int) -> None:
    storable_text.check_form(name, text, limit)
    if secret := secrets.first_not_allowed(project.home, text):
        raise RefusedError(
            f"{name} holds what looks like {secret.kind}. Say where it is kept instead, and import again."
        )
