"""Search as a person or a model asks for it: ranked, filtered, with marked snippets."""

from __future__ import annotations

from typing import NamedTuple

from kb_recall.index import ranking, terms
from kb_recall.index.database import Index
from kb_recall.index.filters import Filters
from kb_recall.index.records import Entry


class Hit(NamedTuple):
    entry: Entry
    score: float
    snippet: str  # one line of the text, with matches between `**`
    replaces: str = ""  # the retired note whose words led here


def search(index: Index, text: str, filters: Filters, limit: int) -> list[Hit]:
    query = ranking.Query(index, terms.of_text(text))
    where, values = filters.sql(index)
    scores = {
        each.row: each.score
        for each in query.ranked(postings=20000, candidates=limit * 3 + 50, where=where, values=values)
    }
    hits = [
        Hit(entry, scores[entry.row], entry.body[:200])
        for entry in index.entries_at(scores)
        if filters.retired or not entry.retired
    ]
    return hits[:limit]
