"""Which commits the history holds, and which of them revert others."""

from __future__ import annotations

from collections.abc import Iterable

from kb_recall.index.connection import MANY, Queries, many
from kb_recall.index.history.records import RevertClaim


class CommitQueries(Queries):
    def hashes(self) -> set[str]:
        return set(self._sql.column("SELECT source FROM passages WHERE transcript IS NULL"))

    def known_among(self, hashes: Iterable[str]) -> set[str]:
        return set(self._sql.column(f"SELECT source FROM passages WHERE source IN {MANY}", many(hashes)))

    def add_revert(self, claim: RevertClaim) -> None:
        self._sql.insert("reverts", claim)

    def remove_reverts(self, hashes: Iterable[str]) -> None:
        self._sql.query(f"DELETE FROM reverts WHERE hash IN {MANY}", many(hashes))

    def reverts_of(self, commit: str, subject: str, time: float) -> list[str]:
        """A subject counts only where no known hash is named: after a rebase, or when a pull request is reverted."""
        return self._sql.column(
            """SELECT hash FROM reverts WHERE hash != ?1 AND (
                (target != '' AND target = substr(?1, 1, length(target)))
                OR (subject = ?2 AND time >= ?3 AND (target = '' OR NOT EXISTS (
                    SELECT 1 FROM passages WHERE source BETWEEN target AND target || 'g' AND +transcript IS NULL
                )))
            ) ORDER BY time DESC""",
            commit,
            subject,
            time,
        )
