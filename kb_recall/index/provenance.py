"""What a note keeps of the file that it was imported from."""

import os
from typing import NamedTuple

from kb_recall.index.connection import Connection
from kb_recall.index.note_details import StoredDetails, texts
from kb_recall.store import memo

AUTO_MEMORY_PREFIX = "claude-memory/"  # of a source's name, in place of a folder that spells out an absolute path


class Provenance(NamedTuple):
    """The detail `imported`. Release 1.0 wrote none."""

    root: str = ""  # a hash of the folder that the source is named from; empty for the project's root
    record: str = ""  # a hash of which record of the file it is; empty for an entry of a plain list
    digest: str = ""  # of the words as they were imported
    blob: str = ""  # git's hash of the file as it was read; empty if it was gone
    base: str = ""  # git's hash of the file in the commit that was checked out
    checkout: str = ""  # a hash of the one that had the file, if no commit had it as it was read
    first: str = ""  # the id of the note that it rewords, or of the first in a line of rewordings
    round: int = 0  # counts the imports that changed this source's notes, since clocks differ
    commits: int = 0  # how many had changed the file

    @classmethod
    def of(cls, stored: StoredDetails) -> "Provenance | None":
        imported = stored.get("imported")
        if not isinstance(imported, dict):
            return None
        root, record, digest, blob, base, checkout, first = (str(imported.get(name) or "") for name in cls._fields[:-2])
        rounds = _count(imported.get("round"), otherwise=1)
        commits = _count(imported.get("commits"), otherwise=0)
        return cls(root, record, digest, blob, base, checkout, first, rounds, commits)

    def as_stored(self) -> dict[str, object]:
        return {name: value for name, value in self._asdict().items() if value}


def _count(value: object, otherwise: int) -> int:
    return value if isinstance(value, int) else otherwise


def checkout_mark(root: str) -> str:
    return memo.file_name(os.path.realpath(root))


def record_mark(root: str, source: str, record: str) -> str:
    """What a purge keeps of an imported record, so that later wordings of it stay out. It holds none of its words."""
    return memo.file_name(root, source, record)


class _ImportedRow(NamedTuple):
    entry: int
    id: str
    slug: str
    source: str
    root: str
    on_request: bool
    family: str


def imported_id(digest: str, slug: str, returns: int = 0) -> str:
    """The same for everyone, so that what two teammates both import is shown once.

    Words that left the source and came back are a new note. `returns` counts how often they have.
    """
    import hashlib  # it loads OpenSSL, which a hook rarely needs

    seed = f"{slug} {digest}"
    if returns:
        seed += f" {returns}"
    return hashlib.blake2b(seed.encode(), digest_size=4).hexdigest()


def is_as_imported(note_id: str, slug: str, digest: str, stored: StoredDetails) -> bool:
    """False for a note that a person saved, or has reworded in its journal."""
    if provenance := Provenance.of(stored):
        return provenance.digest == digest
    return note_id == imported_id(digest, slug)


def add_rows(sql: Connection, row: int, note_id: str, slug: str, digest: str, stored: StoredDetails) -> None:
    """To the table `imported`."""
    source = str(stored.get("source") or "")
    if not source:
        return
    names = [source, *texts(stored.get("also_in"))]
    if not is_as_imported(note_id, slug, digest, stored):
        names = [""]
    root = (Provenance.of(stored) or Provenance()).root
    on_request = stored.get("on_request") is True
    for name in names:
        family = _family(note_id, source, stored) if name == source else ""
        sql.insert("imported", _ImportedRow(row, note_id, slug, name, root, on_request, family), replacing=True)


def _family(note_id: str, source: str, stored: StoredDetails) -> str:
    """What the versions of one record have in common: the file that is all of it, or else their first wording."""
    provenance = Provenance.of(stored)
    if not provenance:
        return ""
    if provenance.record == memo.file_name(source):
        return provenance.root + provenance.record
    return provenance.first or note_id
