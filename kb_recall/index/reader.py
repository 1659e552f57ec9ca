"""An index as it stands: its named queries. `Index` adds keeping it true to the files."""

from __future__ import annotations

from kb_recall.index.connection import Connection
from kb_recall.index.queries.amendments import AmendmentQueries
from kb_recall.index.queries.counts import CountQueries
from kb_recall.index.queries.entries import EntryQueries
from kb_recall.index.queries.features import FeatureQueries
from kb_recall.index.queries.files import FileQueries
from kb_recall.index.queries.imported import ImportedQueries
from kb_recall.index.queries.items import ItemQueries
from kb_recall.index.queries.links import LinkQueries
from kb_recall.index.queries.notes import NoteQueries
from kb_recall.index.queries.stale_marks import StaleMarkQueries
from kb_recall.index.queries.triggers import TriggerQueries
from kb_recall.index.queries.words import WordQueries
from kb_recall.index.records import Feature
from kb_recall.store.project import Project


class IndexReader:
    git_seconds = 20.0  # for finding out whose a commit is

    def __init__(self, project: Project, connection: Connection) -> None:
        self.project = project
        self.connection = connection  # for this package alone
        self.notes = NoteQueries(connection)
        self.items = ItemQueries(connection)
        self.entries = EntryQueries(connection)
        self.features = FeatureQueries(connection)
        self.links = LinkQueries(connection)
        self.amendments = AmendmentQueries(connection)
        self.triggers = TriggerQueries(connection)
        self.stale_marks = StaleMarkQueries(connection)
        self.words = WordQueries(connection)
        self.counts = CountQueries(connection)
        self.imported = ImportedQueries(connection)
        self.files = FileQueries(connection)

    def epoch(self) -> str:
        """It changes with each rebuild. Row numbers mean something only within one epoch."""
        return str(self.connection.meta("epoch"))

    def feature(self, slug: str) -> Feature | None:
        return self.features.get(slug)

    def problems(self, slug: str | None = None) -> list[str]:
        """What is wrong with the files that could not be read in full: this KB's, or all."""
        return [file.problem for file in self.files.faulty() if slug in (None, file.slug)]
