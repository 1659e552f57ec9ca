"""`index.files`: the READMEs and journals that the index has read."""

from collections.abc import Iterable
from typing import NamedTuple

from kb_recall.index.connection import MANY, Queries, many

Stamps = dict[tuple[str, str], str]  # by slug and file name


class KbFile(NamedTuple):
    slug: str
    name: str


class FaultyFile(NamedTuple):
    """One that could not be read in full."""

    slug: str
    name: str
    problem: str
    has_conflict_markers: bool


class FileQueries(Queries):
    def faulty(self) -> list[FaultyFile]:
        rows = self._sql.query("SELECT slug, name, problem, has_markers FROM files WHERE problem != ''")
        return [FaultyFile(slug, name, problem, bool(has_markers)) for slug, name, problem, has_markers in rows]

    def stamps(self, slugs: Iterable[str] | None = None) -> Stamps:
        """As the files were when they were read: of these KBs, or of all."""
        if slugs is None:
            rows = self._sql.query("SELECT slug, name, stamp FROM files")
        else:
            rows = self._sql.query(f"SELECT slug, name, stamp FROM files WHERE slug IN {MANY}", many(slugs))
        return {(slug, name): stamp for slug, name, stamp in rows}
