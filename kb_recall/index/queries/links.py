"""`index.links`: what notes say of each other, as in `[supersedes:ID]`."""

from typing import NamedTuple

from kb_recall.index.connection import Queries
from kb_recall.index.entry_table import CURRENT


class NoteLink(NamedTuple):
    row: int  # of the note that has it
    kind: str
    target: str  # an id as written
    target_row: int | None  # None if that names no one note


class Opponent(NamedTuple):
    row: int
    id: str


class LinkQueries(Queries):
    def _where(self, where: str, *values: object) -> list[NoteLink]:
        sql = f"SELECT entry, kind, target, resolved FROM links JOIN entries ON row = entry WHERE {where}"
        return list(map(NoteLink._make, self._sql.query(sql, *values)))

    def outgoing(self, row: int) -> list[NoteLink]:
        return self._where("entry = ?", row)

    def incoming(self, row: int) -> list[NoteLink]:
        return self._where("resolved = ?", row)

    def rows_linked(self) -> set[int]:
        """Of the notes at either end of a link."""
        return set(self._sql.column("SELECT entry FROM links UNION SELECT resolved FROM links WHERE resolved"))

    def broken_or_contradicting(self) -> list[NoteLink]:
        """Of current notes."""
        return self._where(f"{CURRENT} AND (resolved IS NULL OR kind = 'contradicts')")

    def opponents(self) -> dict[str, list[Opponent]]:
        """By a current note's id, the current notes that it contradicts or that contradict it."""
        pairs = self._sql.query(
            "SELECT a.row, a.id, b.row, b.id FROM links JOIN entries a ON a.row = entry"
            " JOIN entries b ON b.row = resolved WHERE kind = 'contradicts' AND a.retired = '' AND b.retired = ''"
        )
        pairs += self.rival_rewordings()
        opponents: dict[str, list[Opponent]] = {}
        for one_row, one_id, other_row, other_id in pairs:
            opponents.setdefault(one_id, []).append(Opponent(other_row, other_id))
            opponents.setdefault(other_id, []).append(Opponent(one_row, one_id))
        return opponents

    def rival_rewordings(self) -> list[tuple[int, str, int, str]]:
        """The row and id of each of two current wordings of one note, as two people may make between syncs."""
        rewordings = self._sql.query(
            "SELECT a.row, a.id, b.row, b.id FROM entries a INDEXED BY rewordings"
            " JOIN entries b INDEXED BY rewordings USING (first_wording, retired, slug)"
            " WHERE a.first_wording IS NOT NULL AND a.retired = '' AND a.row < b.row AND a.digest != b.digest"
        )
        # The first wording is current again if one person undid a rewording that another had reworded further.
        with_first_wordings = self._sql.query(
            "SELECT a.row, a.id, b.row, b.id FROM entries b INDEXED BY rewordings"
            " CROSS JOIN entries a ON a.id != '' AND a.id = b.first_wording AND +a.slug = b.slug"
            " WHERE b.first_wording IS NOT NULL AND b.retired = '' AND +a.retired = '' AND +a.section = ''"
            " AND a.digest != b.digest"
        )
        return rewordings + with_first_wordings

    def ids_superseded_by(self, row: int) -> set[str]:
        """Of the notes that this one replaces, and that those replaced."""
        ids = self._sql.column(
            "WITH RECURSIVE older(at) AS (VALUES (?1) UNION SELECT resolved FROM links JOIN older ON entry = at"
            " WHERE kind = 'supersedes') SELECT id FROM entries JOIN older ON row = at"
            " EXCEPT SELECT id FROM entries WHERE row = ?1",
            row,
        )
        return set(ids)
