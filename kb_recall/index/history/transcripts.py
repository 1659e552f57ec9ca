"""How far each transcript has been read, and which turns it gave."""

from __future__ import annotations

from collections.abc import Iterable

from kb_recall.index.connection import MANY, Queries, many
from kb_recall.index.history.records import KnownTranscript, PassedOver


class TranscriptQueries(Queries):
    def stamps(self) -> dict[str, str]:
        """By path."""
        return dict(self._sql.query("SELECT path, stamp FROM transcripts"))

    def at(self, path: str) -> KnownTranscript | None:
        rows = self._sql.query(f"SELECT {', '.join(KnownTranscript._fields)} FROM transcripts WHERE path = ?", path)
        return KnownTranscript(*rows[0]) if rows else None

    def add(self, path: str) -> int:
        self._sql.query("INSERT INTO transcripts VALUES (NULL, ?, '', 0, '', 0, 0)", path)
        return self._sql.db.last_insert_rowid()

    def update(self, known: KnownTranscript) -> None:
        self._sql.query(
            "UPDATE transcripts SET (is_ours, stamp, size, bookmark, seal) = (?2, ?3, ?4, ?5, ?6) WHERE row = ?1",
            *known,
        )

    def with_their_forks(self, paths: Iterable[str]) -> list[int]:
        """Their rows. A fork has to be read anew when its original goes, to claim the turns that it had copied."""
        return self._sql.column(
            f"""WITH RECURSIVE going (row) AS (
                SELECT row FROM transcripts WHERE path IN {MANY}
                UNION SELECT transcript FROM copies JOIN going ON original = going.row
            ) SELECT row FROM going""",
            many(paths),
        )

    def remove(self, row: int) -> None:
        """Its passages must have been removed."""
        self._sql.query("DELETE FROM transcripts WHERE row = ?", row)

    def claim(self, transcript: int, keys: Iterable[int]) -> set[int]:
        """Those of the turns that no transcript has given yet, and that are this one's from now on."""
        new = set(keys)
        for key, owner in self._sql.query(f"SELECT key, transcript FROM turns WHERE key IN {MANY}", many(new)):
            new.remove(key)
            if owner != transcript:
                self._sql.query("INSERT OR IGNORE INTO copies VALUES (?, ?)", owner, transcript)
        self._sql.query("INSERT INTO turns SELECT value, ? FROM json_each(?)", transcript, many(new))
        return new

    def passed_over(self) -> dict[int, PassedOver]:
        """By the checksum of the path."""
        return {path: PassedOver(stamp, size) for path, stamp, size in self._sql.query("SELECT * FROM passed_over")}

    def pass_over(self, path: int, state: PassedOver) -> None:
        self._sql.query("REPLACE INTO passed_over VALUES (?, ?, ?)", path, *state)

    def reconsider_all(self) -> None:
        self._sql.query("DELETE FROM passed_over")
