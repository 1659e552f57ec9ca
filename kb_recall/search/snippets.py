"""The line of a hit that shows why it was found."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from kb_recall.index import languages, terms
from kb_recall.index.records import Entry, Note
from kb_recall.store.unspaced import WORD_OR_CHARACTER, is_unspaced

CHARS = 180
LEAD_CHARS = 40  # before the first match
WORD_CHARS = 20  # how far back a cut may move to fall between words
SHOWN_TITLE_CHARS = 140  # a hit's own line shows this much
SCANNED_CHARS = 20_000
MOST_WEIGHED_MARKS = 20
_WORD = re.compile(WORD_OR_CHARACTER)


class _Mark(NamedTuple):
    """A stretch of text that matches."""

    start: int
    end: int
    terms: set[str]


def snippet(entry: Entry, weights: dict[str, float]) -> str:
    """The stretch with the most telling matches, each between `**`. Empty if the title is all that there is."""
    title = _one_line(entry.title)
    body = _one_line(entry.body)
    unseen = f"{title} {body}".rstrip() if len(title) > SHOWN_TITLE_CHARS else body
    if marks := _marks(unseen, weights):
        start = _best_start(marks, weights, CHARS)
        return _option_heading(entry, unseen, start) + _window(unseen, marks, start)
    if marked := _best_window(_searched_triggers(entry), weights):
        return marked
    if body and (marks := _marks(title, weights)):  # from the title's last match on, into the body
        return _window(f"{title} · {body}", marks, first_match=marks[-1].start)
    return _window(body, [], first_match=0)


def plain_stretch(text: str, weights: dict[str, float], chars: int) -> str:
    """The one with the most telling matches. They are not marked, so that commands and paths stay exact."""
    line = " ".join(text.split())
    marks = _marks(line, weights) if len(line) > chars else []
    return _window(line, [], _best_start(marks, weights, chars), chars)


def _option_heading(entry: Entry, text: str, match: int) -> str:
    """Without its heading, an option that was rejected would read as the decision. `text` is the entry on one line."""
    if "#" not in entry.body:
        return ""
    from kb_recall.search import outline  # few notes have headings

    end = 0
    for sentence in outline.sentences(entry.body[:SCANNED_CHARS]):
        own_text = _one_line(sentence.text)
        if (start := text.find(own_text, end)) >= 0:
            end = start + len(own_text)
        if end > match:
            names = [heading.strip("#*: ") for heading in sentence.headings]
            is_option = sentence.role is outline.TextRole.OPTION and names
            return f"({' > '.join(names)[-SHOWN_TITLE_CHARS:]}) " if is_option else ""
    return ""


def _searched_triggers(entry: Entry) -> str:
    if not isinstance(entry, Note):
        return ""
    triggers = entry.triggers
    return _one_line(", ".join(triggers.files + triggers.keywords))


def _one_line(text: str) -> str:
    return " ".join(text[:SCANNED_CHARS].replace("**", "").split())


def _best_window(text: str, weights: dict[str, float]) -> str:
    """Empty if nothing matches."""
    marks = _marks(text, weights)
    if not marks:
        return ""
    return _window(text, marks, _best_start(marks, weights, CHARS))


def _best_start(marks: list[_Mark], weights: dict[str, float], chars: int) -> int:
    if not marks:
        return 0
    best = max(range(len(marks)), key=lambda first: _worth(marks[first : first + MOST_WEIGHED_MARKS], weights, chars))
    return marks[best].start


def _worth(marks: list[_Mark], weights: dict[str, float], chars: int) -> float:
    """Of a window that begins with the first of these marks."""
    reach = marks[0].start + chars - LEAD_CHARS
    shown = {term for mark in marks if mark.end <= reach for term in mark.terms}
    return sum(weights[term] for term in sorted(shown))


def _marks(text: str, weights: dict[str, float]) -> list[_Mark]:
    marks: list[_Mark] = []
    language = languages.language_of(text)
    for word in _WORD.finditer(text):
        word_terms = _terms_of_word(word[0], language)
        if is_unspaced(word[0][0]):
            word_terms |= _pairs_with(text, word.start())
        if weights.keys().isdisjoint(word_terms):
            continue
        start, end = word.span()
        matching = weights.keys() & word_terms
        if marks and marks[-1].end == start:
            marks[-1] = _Mark(marks[-1].start, end, marks[-1].terms | matching)
        else:
            marks.append(_Mark(start, end, matching))
    return marks


@lru_cache(maxsize=50_000)
def _terms_of_word(word: str, language: str) -> frozenset[str]:
    return frozenset([*terms.of_text(word), *terms.of_text(word, language)])


def _pairs_with(text: str, place: int) -> set[str]:
    return {text[max(place - 1, 0) : place + 1], text[place : place + 2]}


def _window(text: str, marks: list[_Mark], first_match: int, chars: int = CHARS) -> str:
    start, end = _bounds(text, first_match, chars)
    shown = "…" if start else ""
    position = start
    for mark in marks:
        if start <= mark.start < end:
            end = max(end, min(mark.end, end + LEAD_CHARS))  # a match at the edge may run over a little
            shown += f"{text[position : mark.start]}**{text[mark.start : min(mark.end, end)]}**"
            position = mark.end
    shown += text[position:end]
    return shown + "…" if end < len(text) else shown


def _bounds(text: str, first_match: int, chars: int) -> tuple[int, int]:
    """Between words, where there are any."""
    start = max(min(first_match - LEAD_CHARS, len(text) - chars), 0)
    if start and (space := text.find(" ", start, first_match)) >= 0:
        start = space + 1
    end = start + chars
    if end < len(text) and (space := text.rfind(" ", end - WORD_CHARS, end + 1)) >= 0:
        end = space
    return start, end
