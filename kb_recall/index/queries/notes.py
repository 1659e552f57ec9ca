"""`index.notes`: the notes in journals."""

from collections.abc import Iterable

from kb_recall.index import entry_table
from kb_recall.index.connection import MANY, Queries, many
from kb_recall.index.entry_table import (
    CURRENT,
    CURRENT_NOTE,
    CURRENT_OR_ABANDONED,
    IS_ITEM,
    IS_NOTE,
    LISTED,
    NEWEST_FIRST,
    NOT_A_COPY,
    STALE,
    STANDING,
)
from kb_recall.index.queries.filtering import EntryFilter
from kb_recall.index.records import Note, Tier

_NOTE_TIERS = f"tier IN ({Tier.WARNING}, {Tier.HANDOFF}, {Tier.NOTE})"


class NoteQueries(Queries):
    def _where(self, where: str, *values: object) -> list[Note]:
        return entry_table.notes(self._sql, where, *values)

    def at(self, rows: Iterable[int]) -> list[Note]:
        """In this order, without those that are gone."""
        return [entry_table.as_note(row) for row in entry_table.rows_at(self._sql, rows) if not row.section]

    def with_ids(self, ids: Iterable[str]) -> list[Note]:
        """Retired ones and copies too."""
        return self._where(f"id != '' AND id IN {MANY}", many(ids))

    def with_id_starting(self, prefix: str) -> list[Note]:
        """An original comes before its copies."""
        return self._where("id != '' AND id BETWEEN ? AND ? ORDER BY hidden", prefix, prefix + "z")

    def with_digest(self, digest: str) -> list[Note]:
        """Those with the same words, retired or not."""
        return self._where("digest = ?", digest)

    def current_with_digest(self, digest: str, slug: str) -> list[Note]:
        return [note for note in self.with_digest(digest) if note.slug == slug and not note.retired]

    def copies_of(self, note: Note) -> list[Note]:
        """The note, its other versions, and what an import has copied to other KBs."""
        return self._where("id != '' AND id = ? AND (slug = ? OR digest = ?)", note.id, note.slug, note.digest)

    def all_in(self, slug: str) -> list[Note]:
        """Retired ones too. Newest first."""
        return self._where("slug = ? ORDER BY time DESC, id", slug)

    def superseding(self, ids: Iterable[str]) -> list[tuple[str, Note]]:
        """Each of these ids that a note supersedes, with that note."""
        sql = f"SELECT target, entry FROM links WHERE target IN {MANY} AND kind = 'supersedes' ORDER BY target"
        return [(target, note) for target, row in self._sql.query(sql, many(ids)) for note in self.at([row])]

    def wordings(self, first_id: str) -> list[Note]:
        """A note and all its rewordings, retired or not."""
        return self.with_ids([first_id]) + self._where("first_wording = ?", first_id)

    def rewordings_that_a_readme_lacks(self) -> list[Note]:
        """The current rewordings of notes that a README has in an earlier wording."""
        earlier_ids = (
            "SELECT new.first_wording UNION SELECT id FROM entries old"
            " WHERE old.first_wording = new.first_wording AND old.retired != ''"
        )
        rows = self._sql.column(
            f"SELECT row FROM entries new WHERE first_wording IS NOT NULL AND {CURRENT} AND EXISTS"
            f" (SELECT 1 FROM entries WHERE id != '' AND id IN ({earlier_ids}) AND {IS_ITEM}) ORDER BY +id"
        )
        return self.at(rows)

    def places_naming(self, ids: Iterable[str]) -> list[tuple[str, str]]:
        """Each id with each KB that holds the note, its own README item, or an amendment other than a purge."""
        wanted = many(ids)
        return self._sql.query(
            f"SELECT id, slug FROM entries WHERE id != '' AND id IN {MANY} AND ({IS_NOTE} OR details = '{{}}')"
            f" UNION SELECT target, slug FROM amendments WHERE target IN {MANY} AND kind != 'purge'",
            wanted,
            wanted,
        )

    def successor(self, note_id: str, slug: str) -> Note | None:
        """The note that an id means as the replacement of one in this KB."""
        found = self._where("id != '' AND id = ? ORDER BY slug != ?, hidden LIMIT 1", note_id, slug)
        return found[0] if found else None

    def handoffs(self, slug: str) -> list[Note]:
        """The current ones, newest first."""
        return self._where(f"slug = ? AND tier = ? AND {LISTED} {NEWEST_FIRST}", slug, Tier.HANDOFF)

    def first_in(self, slug: str) -> Note | None:
        """The earliest that has a time, even if it is retired."""
        found = self._where("slug = ? AND time != '' ORDER BY time LIMIT 1", slug)
        return found[0] if found else None

    def newest_in_tier(self, slug: str, tier: Tier, most: int, except_ids: Iterable[str] = ()) -> list[Note]:
        where = f"slug = ? AND tier = ? AND {LISTED} AND id NOT IN {MANY} {NEWEST_FIRST} LIMIT ?"
        return self._where(where, slug, tier, many(except_ids), most)

    def newest_listed(self, slug: str, most: int, *, with_abandoned: bool) -> list[Note]:
        return self._newest(_listed_in_kb(with_abandoned), [slug], most)

    def count_listed(self, slug: str, *, with_abandoned: bool) -> int:
        return self._sql.count(f"SELECT count(*) FROM entries WHERE {_listed_in_kb(with_abandoned)}", slug)

    def log(self, wanted: EntryFilter, most: int | None, *, only_stale: bool, with_retired: bool) -> list[Note]:
        """Newest first."""
        where, values = wanted.condition()
        conditions = [IS_NOTE, NOT_A_COPY, where]
        if only_stale:
            conditions.append(f"{STALE} != ''")
        if not with_retired:
            conditions.append(CURRENT)
        return self._newest(" AND ".join(conditions), values, -1 if most is None else most)

    def _newest(self, where: str, values: list[object], most: int) -> list[Note]:
        """Only row numbers are sorted, so that the text of those beyond `most` is never read."""
        newest = f"SELECT row FROM entries WHERE {where} {NEWEST_FIRST} LIMIT ?"
        return self._where(f"row IN ({newest}) {NEWEST_FIRST}", *values, most)

    def standing(self, slugs: Iterable[str], most: int, *, with_always: bool, except_ids: Iterable[str]) -> list[Note]:
        """The pinned and golden notes of these KBs, and the always-on notes of any. The most trusted come first."""
        return self._where(
            f"{STANDING} AND (always AND ? OR (pinned OR golden) AND slug IN {MANY}) AND {CURRENT}"
            f" AND id NOT IN {MANY} ORDER BY confidence DESC, time DESC LIMIT ?",
            with_always,
            many(slugs),
            many(except_ids),
            most,
        )

    def guards(self) -> list[Note]:
        return self._where(f"{STANDING} AND guard AND {CURRENT}")

    def imposed(self) -> list[Note]:
        """The current guards and always-on notes."""
        return self._where(f"{STANDING} AND (guard OR always) AND {CURRENT}")

    def has_any_imposed(self) -> bool:
        """In force, or set aside with a feature that may be reopened."""
        sql = f"SELECT 1 FROM entries WHERE {STANDING} AND (guard OR always) AND {CURRENT_OR_ABANDONED} LIMIT 1"
        return bool(self._sql.value(sql))

    def guard_rows(self) -> dict[int, str]:
        """The id of each current guard, by its row. No text is read."""
        return dict(self._sql.query(f"SELECT row, id FROM entries WHERE {STANDING} AND guard AND {CURRENT_NOTE}"))

    def with_triggers(self) -> list[Note]:
        """The current ones."""
        triggered = "SELECT entry FROM triggers WHERE kind IN ('file', 'command', 'keyword')"
        return self._where(f"row IN ({triggered}) AND {CURRENT}")

    def promoted(self) -> list[Note]:
        """The current ones."""
        return self._where(f"twin AND {CURRENT} ORDER BY +slug, row")

    def repeated_misses(self) -> list[Note]:
        repeated = "SELECT target FROM amendments WHERE kind = 'repeat'"
        return self._where(f"id != '' AND id IN ({repeated}) AND {CURRENT}")

    def missing_from(self, slug: str, other_slug: str) -> list[Note]:
        """One KB's current notes of which another has neither the id nor the words. Newest first."""
        return self._where(
            f"slug = ?1 AND {CURRENT} AND id NOT IN (SELECT id FROM entries WHERE slug = ?2)"
            " AND digest NOT IN (SELECT digest FROM entries WHERE slug = ?2) ORDER BY time DESC",
            slug,
            other_slug,
        )

    def record_ids(self, slug: str) -> set[str]:
        """Of a KB's notes and amendments."""
        sql = f"SELECT id FROM entries WHERE slug = ?1 AND {IS_NOTE} UNION SELECT id FROM amendments WHERE slug = ?1"
        return set(self._sql.column(sql, slug))

    def journals_naming(self, ids: Iterable[str], slug: str) -> list[str]:
        """The file names of a KB's journals that hold one of these notes, or an amendment to one."""
        wanted = many(ids)
        return self._sql.column(
            f"SELECT file FROM entries WHERE id != '' AND id IN {MANY} AND +slug = ? AND {IS_NOTE}"
            f" UNION SELECT file FROM amendments WHERE target IN {MANY} AND +slug = ?",
            *(wanted, slug, wanted, slug),
        )

    def times_in_journals(self, file_name: str, except_in: Iterable[str]) -> dict[str, str]:
        """By id, when each current note in the journals of this name was saved."""
        where = f"file = ? AND id != '' AND slug NOT IN {MANY} AND {CURRENT_NOTE}"
        return dict(self._sql.query(f"SELECT id, time FROM entries WHERE {where}", file_name, many(except_in)))

    def authors_after(self, row: int) -> list[tuple[str, str]]:
        """The author and slug of each note indexed after this row. For a rewording, that is its editor."""
        writer = "CAST(coalesce(saved_details ->> 'edited_by', author) AS TEXT)"
        return self._sql.query(f"SELECT {writer}, slug FROM entries WHERE row > ? AND {IS_NOTE}", row)


def _listed_in_kb(with_abandoned: bool) -> str:
    if with_abandoned:
        return f"slug = ? AND hidden = 0 AND {CURRENT_OR_ABANDONED} AND {_NOTE_TIERS}"
    return f"slug = ? AND {LISTED} AND {_NOTE_TIERS}"
