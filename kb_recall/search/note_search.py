"""Search as a person or a model asks for it: ranked, filtered, with marked snippets."""

from __future__ import annotations

import re
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.lookup import CURRENT_OR_ABANDONED
from kb_recall.index.records import ABANDONED, FORGOTTEN, Entry
from kb_recall.search import ranking, snippets, spelling
from kb_recall.search.filters import Filters
from kb_recall.store.note import ID

MAX_QUERY_CHARS, MAX_LIMIT = 20_000, 1000
POSTINGS = 30_000
RETIRED_WEIGHT = 0.7  # of two equal matches, the one in current words comes first
SURE_ID_DIGITS = 6  # fewer may be a number or a word


class Hit(NamedTuple):
    entry: Entry
    score: float  # about 1 for a match of every word, in any project
    snippet: str  # one line of the text, with matches between `**`
    replaces: str = ""  # the retired note whose words led here


def search(index: Index, text: str, filters: Filters, limit: int) -> list[Hit]:
    if len(text) > MAX_QUERY_CHARS:
        raise RefusedError(f"A query may have {MAX_QUERY_CHARS:,} characters. Search for its most telling words.")
    if not 1 <= limit <= MAX_LIMIT:
        raise RefusedError(f"limit runs from 1 to {MAX_LIMIT:,}.")
    return _Search(index, text.encode(errors="replace").decode().strip(), filters, limit).hits()


class _Search:
    def __init__(self, index: Index, text: str, filters: Filters, limit: int) -> None:
        self.index, self.text, self.filters, self.limit = index, text, filters, limit
        self.most = 2 * limit + 100  # candidates, of which standing and exact scores choose
        where, self.values = filters.sql(index)
        self.where = where or "true"
        self.query = spelling.forgiving_query(index, text)

    def hits(self) -> list[Hit]:
        scores = self._by_words() if self.query.weights else self._by_letters()
        if self.query.weights and self.index.project.home.setting("semantic_model"):
            scores = self._with_meaning(scores)
        found = [self._hit(entry, scores[entry.row]) for entry in self.index.entries_at(scores)]
        best: dict[str, Hit] = {}
        for hit in [*self._by_id(), *sorted(filter(None, found), key=lambda hit: -hit.score)]:
            best.setdefault(hit.entry.key, hit)
        return [self._finished(hit) for hit in list(best.values())[: self.limit]]

    def _by_words(self) -> dict[int, float]:
        rows = self.query.candidates(POSTINGS)
        chosen = self._choose(rows)
        if len(chosen) < self.most and (every := sum(self.query.counts.values())) > POSTINGS:
            chosen = self._choose(self.query.candidates(every))  # the filters left little of what the rare words found
        whole = sum(self.query.weights.values())
        return {each.row: each.score / whole for each in self.query.scored(chosen)}

    def _by_letters(self) -> dict[int, float]:
        """For a query of only stop words or signs, such as `NOT IN` or `??`."""
        edges = [r"\b" * end.isalnum() for end in (self.text[:1], self.text[-1:])]
        phrase = re.compile(re.escape(self.text).join(edges), re.IGNORECASE)
        found = self.index.query(
            "SELECT row, title || ' ' || body AS text FROM entries WHERE ? != '' AND instr(lower(text), lower(?))"
            f" AND {self.where} ORDER BY row DESC LIMIT ?",
            *(self.text, self.text, *self.values, 20 * self.most),
        )
        return dict.fromkeys(self._choose([row for row, text in found if phrase.search(text)]), 1.0)

    def _with_meaning(self, scores: dict[int, float]) -> dict[int, float]:
        from kb_recall.search import embedding

        model = embedding.configured_model(self.index.project.home)
        if not model:
            return scores
        from kb_recall.search import fusion, vectors

        kept = vectors.kept_for(self.index, model)
        kept.catch_up()
        cosines = kept.cosines(model.embed(self.text))
        near = [row for row in self._choose(cosines.at_least(fusion.RELATED)) if row not in scores]
        scores = scores | {each.row: each.score / sum(self.query.weights.values()) for each in self.query.scored(near)}
        return fusion.fused(scores, cosines.of(scores))

    def _choose(self, rows: list[int]) -> list[int]:
        """The first of these that may be shown. Retired ones are counted apart, so that they crowd nothing out."""
        current = self._passing(rows, CURRENT_OR_ABANDONED)
        if self.filters.retired:
            return current + self._passing(rows, f"NOT {CURRENT_OR_ABANDONED}")
        # The filters are for their replacements.
        replaced = f"NOT {CURRENT_OR_ABANDONED} AND retired != '{FORGOTTEN}'"
        return current + ranking.first(self.index, rows[: self.most], self.most, replaced)

    def _passing(self, rows: list[int], condition: str = "true") -> list[int]:
        return ranking.first(self.index, rows, self.most, f"{condition} AND {self.where}", *self.values)

    def _by_id(self) -> list[Hit]:
        typed = re.fullmatch(rf"\[?(id:)?({ID})\]?", self.text)
        if not typed or (len(typed[2]) < SURE_ID_DIGITS and not typed[1] and self.text.lower() in self.query.counts):
            return []
        start = typed[2].lower()
        rows = self.index.query(
            "SELECT row FROM entries WHERE id != '' AND id BETWEEN ? AND ? ORDER BY section != ''", start, start + "z"
        )
        notes = self.index.entries_at(self._choose([row for (row,) in rows]))
        return list(filter(None, (self._hit(note, ranking.SATURATION + 1) for note in notes)))

    def _hit(self, entry: Entry, score: float) -> Hit | None:
        if ranking.is_heading(entry):
            return None
        if entry.retired in ("", ABANDONED) or self.filters.retired:
            return Hit(entry, score * ranking.standing(entry) * (RETIRED_WEIGHT if entry.retired else 1), "")
        current = _replacement(self.index, entry)
        if current and self._passing([current.row]):
            return Hit(current, score * ranking.standing(current) * RETIRED_WEIGHT, "", entry.id)
        return None

    def _finished(self, hit: Hit) -> Hit:
        """A promoted note is given as the note, unless only its README's wording has the words."""
        entry = hit.entry
        if entry.section and entry.twin and self._passing([entry.twin]):
            shared = {each.row: each.shared for each in self.query.scored([entry.row, entry.twin])}
            if shared[entry.twin] or not shared[entry.row]:
                (entry,) = self.index.entries_at([entry.twin])
        for item in self.index.entries_at([entry.twin] if not entry.section else []):
            entry.title, entry.body = item.title, item.body  # people correct it there
        return hit._replace(entry=entry, snippet=snippets.snippet(entry, self.query.weights))


def _replacement(index: Index, entry: Entry) -> Entry | None:
    """The current note at the end of a chain of retirements. A forgotten note, or a circle, leads nowhere."""
    seen = set()
    while entry.retired not in ("", ABANDONED):
        where = "id != '' AND id = ? AND section = '' ORDER BY kb != ?, hidden LIMIT 1"
        successors = index.entries(where, entry.retired, entry.kb)
        if not successors or entry.row in seen:
            return None
        seen.add(entry.row)
        entry = successors[0]
    return entry
