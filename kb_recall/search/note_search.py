"""Search as a person or a model asks for it: ranked, filtered, with marked snippets."""

from __future__ import annotations

import re
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.queries.filtering import EntryFilter
from kb_recall.index.queries.words import Among
from kb_recall.index.records import ABANDONED, Entry, Note, ReadmeItem
from kb_recall.search import embedding, emphasis, fusion, ranking, snippets
from kb_recall.search.filters import Filters
from kb_recall.store.note import ID

MAX_QUERY_CHARS = 20_000
MAX_LIMIT = 1000
POSTINGS = 30_000
RETIRED_WEIGHT = 0.7  # of two equal matches, the one in current words comes first
ID_SCORE = 5  # more than words score
SURE_ID_DIGITS = 6  # fewer may be a number or a word
_COMMIT = re.compile(r"\b[0-9a-f]{7,64}\b")
_PULL_REQUEST = re.compile(r"(?:^(?=\d+$)|[#!]|\b(?:pr|mr|pull|requests?)[ /-]?|_requests/)(\d+)\b")


class Hit(NamedTuple):
    entry: Entry
    score: float  # about 1 for a match of every word, in any project
    snippet: str = ""  # one line of the text, with matches between `**`
    replaces: str = ""  # the id of the retired note whose words led here


class Sought(NamedTuple):
    text: str
    bonuses: dict[int, float]  # by row, for the entries that are anchored to a path in the text


def check_size(text: str, limit: int) -> None:
    if len(text) > MAX_QUERY_CHARS:
        raise RefusedError(f"A query may have {MAX_QUERY_CHARS:,} characters. Search for its most telling words.")
    if not 1 <= limit <= MAX_LIMIT:
        raise RefusedError(f"limit runs from 1 to {MAX_LIMIT:,}.")


def search(index: Index, sought: Sought, filters: Filters, limit: int) -> list[Hit]:
    return _Search(index, sought, filters, limit).hits()


class _Search:
    def __init__(self, index: Index, sought: Sought, filters: Filters, limit: int) -> None:
        self._index = index
        self._text = sought.text
        self._bonuses = sought.bonuses
        self._limit = limit
        self._most_candidates = 2 * limit + 100  # of which standing and exact scores choose
        self._filter = filters.checked(index)
        self._with_retired = filters.retired
        self._query = emphasis.weighted_query(index, sought.text)

    def hits(self) -> list[Hit]:
        by_score = sorted(self._hits_for(self._scores()), key=lambda hit: -hit.score)
        by_id = self._hits_for(dict.fromkeys(self._rows_by_id() + self._rows_by_landing(), ID_SCORE))
        best: dict[str, Hit] = {}
        for hit in by_id + by_score:
            best.setdefault(hit.entry.key, hit)
        return [self._with_snippet(hit) for hit in list(best.values())[: self._limit]]

    def _scores(self) -> dict[int, float]:
        """By row."""
        if not self._query.weights:
            return dict.fromkeys(self._rows_by_letters() + self._rows_by_anchor(), 1.0)
        scores = self._word_scores(self._rows_by_words() + self._rows_by_anchor())
        if model := embedding.configured_model(self._index.project.home):
            return self._with_meaning(scores, model)
        return scores

    def _word_scores(self, rows: list[int]) -> dict[int, float]:
        whole_weight = sum(self._query.weights.values())
        return {scored.row: scored.score / whole_weight for scored in self._query.scored(rows)}

    def _rows_by_words(self) -> list[int]:
        most = self._most_to_look_at()
        candidates = self._query.candidates(POSTINGS, most)
        rows = self._choose(candidates)
        if len(rows) >= self._most_candidates:
            return rows + self._rows_passed_over(rows)
        all_postings = sum(self._query.counts.values())
        if all_postings > POSTINGS or len(candidates) >= most:  # there are more, and few of these may be shown
            return self._choose(self._query.candidates(all_postings))
        return rows

    def _most_to_look_at(self) -> int:
        if self._filter != EntryFilter() or self._with_retired:  # what is wanted may be far down
            return self._query.total + 1
        return 10 * self._most_candidates

    def _rows_passed_over(self, chosen: list[int]) -> list[int]:
        """FTS5 puts a long record behind short notes that have fewer of the words, even if they are its title."""
        if len(self._query.counts) < 2:
            return []
        rows = set(self._query.with_rarest_terms(self._most_candidates)).difference(chosen)
        return self._choose(sorted(rows)) if rows else []

    def _rows_by_anchor(self) -> list[int]:
        """The closest, and of those the newest."""
        if not self._bonuses:
            return []
        return self._choose(sorted(self._bonuses, key=lambda row: (self._bonuses[row], row), reverse=True))

    def _rows_by_letters(self) -> list[int]:
        """For a query of only stop words or signs, such as `NOT IN` or `??`."""
        if not self._text:
            return []
        phrase = _as_whole_words(self._text)
        texts = self._index.words.texts_containing(self._text, self._filter, 20 * self._most_candidates)
        return self._choose([row for row, text in texts.items() if phrase.search(text)])

    def _rows_by_id(self) -> list[int]:
        typed = re.fullmatch(rf"\[?(?P<label>id:)?(?P<id>{ID})\]?", self._text)
        if not typed:
            return []
        is_surely_an_id = typed["label"] or len(typed["id"]) >= SURE_ID_DIGITS
        if not is_surely_an_id and self._text.lower() in self._query.counts:
            return []
        return self._choose(self._index.words.rows_with_id_starting(typed["id"].lower()))

    def _rows_by_landing(self) -> list[int]:
        """The feature that was merged as a commit, or by a pull request, that the query names."""
        commit = _COMMIT.search(self._text.lower())
        number = _PULL_REQUEST.search(self._text.lower())
        if not (commit or number):
            return []
        rows = self._index.features.summary_rows_landed_as(commit[0] if commit else "", number[1] if number else "")
        return self._choose(rows)

    def _with_meaning(self, scores: dict[int, float], model: embedding.Model) -> dict[int, float]:
        from kb_recall.search import vectors  # it needs numpy, which comes with the model's extra

        kept = vectors.kept_for(self._index, model)
        kept.catch_up()
        cosines = kept.cosines(model.embed_query(self._text, self._query.rarity_of_word))
        near = [row for row in self._choose(cosines.at_least(fusion.RELATED)) if row not in scores]
        scores = scores | self._word_scores(near)
        return fusion.fused(scores, cosines.of(scores))

    def _choose(self, rows: list[int]) -> list[int]:
        """The first of these that may be shown. Retired ones are counted apart, so that they crowd nothing out."""
        first_rows = self._index.words.first_rows
        most = self._most_candidates
        in_force = first_rows(rows, most, Among.IN_FORCE, self._filter)
        if self._with_retired:
            return in_force + first_rows(rows, most, Among.RETIRED, self._filter)
        return in_force + first_rows(rows[:most], most, Among.REPLACED)  # the filter is for their replacements

    def _passes_filter(self, row: int) -> bool:
        return bool(self._index.words.first_rows([row], 1, Among.ALL, self._filter))

    def _hits_for(self, scores: dict[int, float]) -> list[Hit]:
        hits = []
        for entry in self._index.entries.at(scores):
            if ranking.is_heading(entry):
                continue
            shown = entry if self._with_retired else _in_force(self._index, entry)
            if shown is entry:
                hits.append(Hit(entry, self._weighed(scores[entry.row], entry, found_as=entry)))
            elif shown and self._passes_filter(shown.row):
                hits.append(Hit(shown, self._weighed(scores[entry.row], shown, found_as=entry), replaces=entry.id))
        return hits

    def _weighed(self, score: float, shown: Entry, found_as: Entry) -> float:
        score = score * ranking.standing(shown) + self._bonuses.get(found_as.row, 0)
        return score * RETIRED_WEIGHT if found_as.retired else score

    def _with_snippet(self, hit: Hit) -> Hit:
        entry = hit.entry
        if isinstance(entry, ReadmeItem):
            entry = self._note_behind(entry) or entry
        if isinstance(entry, Note) and (item := self._index.items.at(entry.item_row)):
            entry = entry._replace(title=item.title, body=item.body)  # people correct it there
        return hit._replace(entry=entry, snippet=snippets.snippet(entry, self._query.weights))

    def _note_behind(self, item: ReadmeItem) -> Note | None:
        """A promoted note is given as the note, unless only its README's wording has the words."""
        if not item.note_row or not self._passes_filter(item.note_row):
            return None
        shared = {scored.row: scored.shared for scored in self._query.scored([item.row, item.note_row])}
        if shared[item.row] and not shared[item.note_row]:
            return None
        return self._index.notes.at([item.note_row])[0]


def _as_whole_words(text: str) -> re.Pattern[str]:
    start = r"\b" if text[0].isalnum() else ""
    end = r"\b" if text[-1].isalnum() else ""
    return re.compile(start + re.escape(text) + end, re.IGNORECASE)


def _in_force(index: Index, entry: Entry) -> Entry | None:
    """The entry, or the note at the end of its chain of replacements. A forgotten note, or a circle, leads nowhere."""
    seen = set()
    while entry.retired and entry.retired != ABANDONED:
        successor = index.notes.successor(entry.retired.successor_id, entry.slug)
        if not successor or entry.row in seen:
            return None
        seen.add(entry.row)
        entry = successor
    return entry
