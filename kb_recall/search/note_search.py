"""Search as a person or a model asks for it: ranked, filtered, with marked snippets."""

from __future__ import annotations

import re
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.queries.words import Among
from kb_recall.index.records import ABANDONED, Entry, Note, ReadmeItem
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
        self.wanted = filters.checked(index)
        self.query = spelling.forgiving_query(index, text)

    def hits(self) -> list[Hit]:
        scores = self._by_words() if self.query.weights else self._by_letters()
        if self.query.weights and self.index.project.home.setting("semantic_model"):
            scores = self._with_meaning(scores)
        found = [self._hit(entry, scores[entry.row]) for entry in self.index.entries.at(scores)]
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
        found = self.index.words.texts_containing(self.text, self.wanted, 20 * self.most) if self.text else {}
        return dict.fromkeys(self._choose([row for row, text in found.items() if phrase.search(text)]), 1.0)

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
        current = self._passing(rows, Among.IN_FORCE)
        if self.filters.retired:
            return current + self._passing(rows, Among.RETIRED)
        # The filters are for their replacements.
        return current + self.index.words.first_rows(rows[: self.most], self.most, Among.REPLACED)

    def _passing(self, rows: list[int], among: Among = Among.ALL) -> list[int]:
        return self.index.words.first_rows(rows, self.most, among, self.wanted)

    def _by_id(self) -> list[Hit]:
        typed = re.fullmatch(rf"\[?(id:)?({ID})\]?", self.text)
        if not typed or (len(typed[2]) < SURE_ID_DIGITS and not typed[1] and self.text.lower() in self.query.counts):
            return []
        rows = self.index.words.rows_with_id_starting(typed[2].lower())
        notes = self.index.entries.at(self._choose(rows))
        return list(filter(None, (self._hit(note, ranking.SATURATION + 1) for note in notes)))

    def _hit(self, entry: Entry, score: float) -> Hit | None:
        if ranking.is_heading(entry):
            return None
        if entry.retired in (None, ABANDONED) or self.filters.retired:
            return Hit(entry, score * ranking.standing(entry) * (RETIRED_WEIGHT if entry.retired else 1), "")
        current = _replacement(self.index, entry)
        if current and self._passing([current.row]):
            return Hit(current, score * ranking.standing(current) * RETIRED_WEIGHT, "", entry.id)
        return None

    def _finished(self, hit: Hit) -> Hit:
        """A promoted note is given as the note, unless only its README's wording has the words."""
        entry = hit.entry
        if isinstance(entry, ReadmeItem) and entry.note_row and self._passing([entry.note_row]):
            shared = {each.row: each.shared for each in self.query.scored([entry.row, entry.note_row])}
            if shared[entry.note_row] or not shared[entry.row]:
                (entry,) = self.index.notes.at([entry.note_row])
        if isinstance(entry, Note) and (item := self.index.items.at(entry.item_row)):
            entry = entry._replace(title=item.title, body=item.body)  # people correct it there
        return hit._replace(entry=entry, snippet=snippets.snippet(entry, self.query.weights))


def _replacement(index: Index, entry: Entry) -> Entry | None:
    """The current note at the end of a chain of retirements. A forgotten note, or a circle, leads nowhere."""
    seen = set()
    while entry.retired and entry.retired != ABANDONED:
        successor = index.notes.successor(entry.retired.successor_id, entry.slug)
        if not successor or entry.row in seen:
            return None
        seen.add(entry.row)
        entry = successor
    return entry
