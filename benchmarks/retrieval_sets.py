"""Labelled sets of notes and queries, a store that holds one, and the stock FTS5 search that ours is compared with.

Each set is a folder with `corpus.jsonl` ({id, text}, the first line being the title) and `queries.jsonl`
({text, relevant}).
"""

import json
import re
import sys
from pathlib import Path
from typing import NamedTuple

import apsw

from kb_recall.store import journal
from kb_recall.store.note import NoteText

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.person import Person

LISTED_ID = re.compile(r"^- \[id:(\w+)\]", re.MULTILINE)


class LabelledQuery(NamedTuple):
    text: str
    relevant: set[str]  # the ids of its right answers


class DataSet(NamedTuple):
    name: str
    notes: dict[str, str]  # by an id of the kind that a journal has
    queries: list[LabelledQuery]

    @property
    def titles(self):
        return [text.partition("\n")[0] for text in self.notes.values()]


def sets_in(folder):
    return [read_set(corpus.parent) for corpus in sorted(folder.glob("*/corpus.jsonl"))]


def read_set(folder):
    corpus = _lines(folder / "corpus.jsonl")
    ids = {each["id"]: f"{number:08x}" for number, each in enumerate(corpus, 1)}
    notes = {ids[each["id"]]: each["text"] for each in corpus}
    queries = [
        LabelledQuery(each["text"], {ids[one] for one in each["relevant"]}) for each in _lines(folder / "queries.jsonl")
    ]
    return DataSet(folder.name, notes, queries)


def _lines(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]


def person_with(notes, home):
    """The notes are in another feature's KB, so that no opening delivers them."""
    person = Person(home).register(offers=False).switch("feat/new-work")
    records = [journal.NoteRecord(note_id, "2026-01-01", NoteText.parse(text), {}) for note_id, text in notes.items()]
    person.write(person.kb / "earlier-work" / journal.file_name("Ben"), journal.prepend("", records))
    person.recall("list")
    return person


class StockFts5:
    """One column with the porter tokenizer, queried with all of the words joined by OR."""

    def __init__(self, notes):
        self._db = apsw.Connection(":memory:")
        self._db.execute("CREATE VIRTUAL TABLE notes USING fts5 (id UNINDEXED, text, tokenize=porter)")
        self._db.executemany("INSERT INTO notes VALUES (?, ?)", notes.items())

    def search(self, text, limit):
        """Ids, best first."""
        any_word = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", text))
        if not any_word:
            return []
        rows = self._db.execute("SELECT id FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT ?", (any_word, limit))
        return [note_id for (note_id,) in rows]
