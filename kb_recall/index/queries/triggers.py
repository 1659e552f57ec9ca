"""`index.triggers`: those that may match. Their keys rule most input out; the caller tries their patterns."""

from collections.abc import Iterable
from typing import NamedTuple

from kb_recall.index.connection import MANY, Queries, many
from kb_recall.index.records import MatchKind

_COLUMNS = "entry, kind, key, pattern, spelling, exception"


class Trigger(NamedTuple):
    row: int  # of its entry
    kind: MatchKind
    key: str
    pattern: str
    spelling: str  # as it was saved
    exception: str = ""  # a pattern for the paths that a glob leaves out


class TriggerQueries(Queries):
    def _select(self, sql: str, *values: object) -> list[Trigger]:
        rows = self._sql.query(sql, *values)
        return [Trigger(row, MatchKind(kind), *rest) for row, kind, *rest in rows]

    def for_path(self, path: str) -> list[Trigger]:
        """`path` is in lower case, from the project's root."""
        parts = path.split("/")
        path_and_folders = ["/".join(parts[: end + 1]) for end in range(len(parts))]
        return self._select(
            f"""SELECT {_COLUMNS} FROM triggers WHERE kind IN ('file', 'moved file', 'key file') AND key IN {MANY}
            UNION ALL SELECT {_COLUMNS} FROM triggers WHERE kind = 'mention' AND key = ?
            UNION ALL SELECT {_COLUMNS} FROM triggers WHERE kind IN ('file glob', 'key file glob') AND ? GLOB key""",
            many(path_and_folders),
            parts[-1],
            path,
        )

    def for_paths(self, paths_and_folders: Iterable[str], names: Iterable[str]) -> list[Trigger]:
        """As `for_path`, for many at once, and with every glob. `names` are those of the files."""
        return self._select(
            f"""SELECT {_COLUMNS} FROM triggers WHERE kind IN ('file', 'moved file', 'key file') AND key IN {MANY}
            UNION ALL SELECT {_COLUMNS} FROM triggers WHERE kind = 'mention' AND key IN {MANY}
            UNION ALL SELECT {_COLUMNS} FROM triggers WHERE kind IN ('file glob', 'key file glob')""",
            many(paths_and_folders),
            many(names),
        )

    def under(self, folder: str) -> list[Trigger]:
        """Those for what is in a folder, which is in lower case. The root is `.`."""
        start = "" if folder == "." else f"{folder}/"
        kinds = "kind IN ('file', 'moved file', 'key file', 'file glob', 'key file glob')"
        return self._select(f"SELECT {_COLUMNS} FROM triggers WHERE {kinds} AND substr(key, 1, length(?1)) = ?1", start)

    def with_in_path(self, text: str) -> list[Trigger]:
        """Those for a file, a folder or a glob that is spelled with this text, which is in lower case."""
        kinds = "kind IN ('file', 'moved file', 'key file')"  # a glob has one of these too, with itself as the key
        return self._select(f"SELECT {_COLUMNS} FROM triggers WHERE {kinds} AND instr(key, ?)", text)

    def for_command(self, text: str) -> list[Trigger]:
        """`text` is in lower case."""
        return self._select(f"SELECT {_COLUMNS} FROM triggers WHERE kind = 'command' AND instr(?, key)", text)

    def command_keys_begun_in(self, text: str) -> list[str]:
        """The keys whose first word is in the text."""
        first_word = "substr(key, 1, instr(key || ' ', ' ') - 1)"
        return self._sql.column(f"SELECT key FROM triggers WHERE kind = 'command' AND instr(?, {first_word})", text)

    def has_keywords(self) -> bool:
        return bool(self._sql.value("SELECT 1 FROM triggers WHERE kind = 'keyword' LIMIT 1"))

    def for_words(self, words: Iterable[str]) -> list[Trigger]:
        """Keywords with no ASCII word have an empty key, and are always among them."""
        keys = many({"", *words})
        return self._select(f"SELECT {_COLUMNS} FROM triggers WHERE kind = 'keyword' AND key IN {MANY}", keys)

    def of_guards(self) -> list[Trigger]:
        return self._select(
            f"""SELECT {_COLUMNS} FROM entries INDEXED BY entries_standing
            CROSS JOIN triggers INDEXED BY triggers_by_entry ON entry = row WHERE guard AND retired = ''"""
        )

    def file_anchors(self, most: int) -> list[str]:
        """One for each file that a note names."""
        return self._sql.column("SELECT spelling FROM triggers WHERE kind = 'file' GROUP BY key LIMIT ?", most)

    def file_anchors_named(self, name: str) -> list[str]:
        """Those for files of this name, which is in lower case, in any folder."""
        has_name = "substr('/' || key, -length(?1)) = ?1"
        return self._sql.column(
            f"SELECT DISTINCT spelling FROM triggers WHERE kind = 'file' AND {has_name}", f"/{name}"
        )

    def key_files(self, slug: str) -> list[str]:
        return self._sql.column(
            "SELECT spelling FROM entries JOIN triggers ON entry = row"
            " WHERE slug = ? AND section = 'key_files' AND +kind = 'key file'",
            slug,
        )

    def key_files_shared_with(self, slug: str, most: int) -> list[tuple[str, str]]:
        """The slug and anchor of each key file, in any README, that is one of this KB's too."""
        return self._sql.query(
            "SELECT others.slug, theirs.spelling FROM entries own JOIN triggers ours ON ours.entry = own.row"
            " JOIN triggers theirs ON theirs.kind = 'key file' AND theirs.key = ours.key"
            " JOIN entries others ON others.row = theirs.entry"
            " WHERE own.slug = ? AND own.section = 'key_files' AND ours.kind = 'key file' LIMIT ?",
            slug,
            most,
        )
