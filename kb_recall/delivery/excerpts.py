"""What is shown of a note that is longer than its room: the part that matched, and the lesson or decision."""

from __future__ import annotations

import math
import posixpath
from collections import Counter

from kb_recall.delivery.conversation import checksum
from kb_recall.index import terms
from kb_recall.index.records import Entry
from kb_recall.safe_text import CUT_MARK, clipped, inert, size
from kb_recall.search import outline
from kb_recall.search.outline import Sentence, TextRole

TITLE_CHARS = 160
INDENT = "\n  "
POINT_SHARE = 0.45  # of the room, before a match elsewhere in the note has had its turn
RIVAL_SHARE = 0.5  # of the best match's score, for another to be shown too
MOST_MATCHES = 3
MOST_FOLLOWING = 4  # sentences, from the best match on
SHORTEST_PIECE = 40


def title_and_body(entry: Entry) -> tuple[str, str]:
    """A note of one long line is all title. Its first sentence then stands for that, and the rest joins the body."""
    title = inert(entry.title[: outline.MAX_CHARS])
    body = inert(entry.body[: outline.MAX_CHARS])
    if len(title) <= TITLE_CHARS:
        return title, body
    first = outline.split_sentences(title)[0]
    if len(first) > TITLE_CHARS:
        first = first[:TITLE_CHARS].rpartition(" ")[0] or first[:TITLE_CHARS]
    return first, f"{title.removeprefix(first).strip()}\n\n{body}"


def excerpt(body: str, room: int, words: str, path: str) -> str:
    """Lines to follow the note's title, in at most `room` characters. Each cut is marked."""
    sentences = outline.sentences(body)
    chosen = _Choice(sentences, room)
    point = _point(sentences)
    matches = _best_matches(sentences, words, path)
    essentials = _essentials(sentences, point, matches)
    for at in essentials:
        chosen.add_clipped(at, room if at == essentials[-1] else int(room * POINT_SHARE))
    chosen.add_run(_status(sentences))
    if matches:
        chosen.add_run(_paragraph_around(matches[0], sentences))
    chosen.add_run(point[:1])
    for at in matches[1:]:
        chosen.add_run([at])
    if matches:
        chosen.add_run(_rest_of_section(matches[0], sentences)[:MOST_FOLLOWING])
    chosen.add_run(point)
    return chosen.text()


def _essentials(sentences: list[Sentence], point: list[int], matches: list[int]) -> list[int]:
    """The best match and the start of the point, which are cut short sooner than left out."""
    if not matches:
        return point[:1]
    best = matches[0]
    is_the_point = sentences[best].role is TextRole.POINT
    is_plain_note = sentences[best].role is TextRole.PLAIN and sentences[point[0]].role is TextRole.PLAIN
    if is_the_point or is_plain_note or best == point[0]:
        return [best]
    return [point[0], best]


def is_cut_in(entry: Entry, shown: str) -> bool:
    lines = [line.strip() for line in inert(f"{entry.title}\n{entry.body}"[: outline.MAX_CHARS]).split("\n")]
    return not all(line in shown for line in lines)


def marks_of_shown(entry: Entry, shown: str) -> list[str]:
    """A mark for each of the entry's sentences that `shown` has. Unlike the text, marks may be kept."""
    sentences = outline.sentences(title_and_body(entry)[1])
    return [checksum(each.text) for each in sentences if each.text[:SHORTEST_PIECE] in shown]


def has_unseen_match(entry: Entry, words: str, seen_marks: list[str]) -> bool:
    """Whether `words` match the entry best in a part that was cut, and better there than in its title."""
    title, body = title_and_body(entry)
    sentences = [Sentence(title, -1, (), TextRole.PLAIN), *outline.sentences(body)]
    matches = _best_matches(sentences, words, path="")
    return bool(matches) and matches[0] > 0 and checksum(sentences[matches[0]].text) not in seen_marks


def _point(sentences: list[Sentence]) -> list[int]:
    """The lesson or decision. Where no heading marks one, the note from its start, without options and lists."""
    for role in (TextRole.POINT, TextRole.PLAIN):
        if found := [at for at, sentence in enumerate(sentences) if sentence.role is role]:
            return found
    return list(range(len(sentences)))


def _status(sentences: list[Sentence]) -> list[int]:
    """A decision that was rejected or only proposed must say so."""
    for at, sentence in enumerate(sentences):
        label = sentence.headings[-1] if sentence.headings else ""
        if any(text.lower().lstrip("#*- ").startswith("status") for text in (label, sentence.text)):
            return [at]
    return []


def _paragraph_around(at: int, sentences: list[Sentence]) -> list[int]:
    """What follows the sentence there, and then what leads up to it, the nearest first."""
    own = [other for other, sentence in enumerate(sentences) if sentence.paragraph == sentences[at].paragraph]
    return sorted(own, key=lambda other: (abs(other - at), other < at))


def _rest_of_section(at: int, sentences: list[Sentence]) -> list[int]:
    return [other for other in range(at, len(sentences)) if sentences[other].headings == sentences[at].headings]


def _best_matches(sentences: list[Sentence], words: str, path: str) -> list[int]:
    """A term counts for more the fewer of the note's sentences have it."""
    wanted = set(terms.of_query(f"{words} {_said_of_file(sentences, path)}"))
    name = posixpath.basename(path)
    held = {}
    for at, sentence in enumerate(sentences):
        if path and sentence.role is TextRole.REFERENCE:  # there a file would always match its own line
            continue
        text = _with_own_heading(at, sentences)
        held[at] = wanted.intersection(terms.of_text(text)) if wanted else set()
        if name and name in text:
            held[at].add(name)
    counts = Counter(term for found in held.values() for term in found)
    scores = {at: sum(math.log(1 + len(held) / counts[term]) for term in sorted(found)) for at, found in held.items()}
    best_first = sorted(scores, key=lambda at: -scores[at])[:MOST_MATCHES]
    return [at for at in best_first if scores[at] > scores[best_first[0]] * RIVAL_SHARE]


def _with_own_heading(at: int, sentences: list[Sentence]) -> str:
    """A heading's words count for the first sentence below it."""
    sentence = sentences[at]
    is_first = at == 0 or sentences[at - 1].headings != sentence.headings
    if is_first and sentence.headings:
        return f"{sentence.headings[-1]} {sentence.text}"
    return sentence.text


def _said_of_file(sentences: list[Sentence], path: str) -> str:
    """The remark beside it in a list of files, which tells which of the note's lessons is about it."""
    if not path:
        return ""
    name = posixpath.basename(path)
    listed = [sentence.text for sentence in sentences if sentence.role is TextRole.REFERENCE]
    lines = [text for text in listed if path in text] or [text for text in listed if name in text]
    return " ".join(line.partition(name)[2] for line in lines)


class _Choice:
    """The sentences to show, which never take more than the room."""

    def __init__(self, sentences: list[Sentence], room: int) -> None:
        self._sentences = sentences
        self._room = room
        self._texts: dict[int, str] = {}

    def add_run(self, places: list[int]) -> None:
        """Until one does not fit. One that ends in a colon comes only with the next."""
        for at in places:
            count = 2 if self._sentences[at].text.endswith(":") else 1
            before = self._texts
            self._texts = {at + step: each.text for step, each in enumerate(self._sentences[at : at + count])} | before
            if size(self.text()) > self._room:
                self._texts = before
                return

    def add_clipped(self, at: int, room: int) -> None:
        """As much of a sentence as keeps all that is chosen within `room`."""
        text = self._sentences[at].text
        self._texts[at] = text
        left = size(text) - (size(self.text()) - room)
        if left >= min(SHORTEST_PIECE, size(text)):
            self._texts[at] = clipped(text, left)
        elif room < self._room:
            del self._texts[at]
            self.add_clipped(at, self._room)
        else:
            del self._texts[at]

    def text(self) -> str:
        """In the note's own order, under their headings."""
        shown = ""
        last = -1
        headings: tuple[str, ...] = ()
        for at in sorted(self._texts):
            sentence = self._sentences[at]
            if at != last + 1:
                shown += CUT_MARK
            if sentence.headings != headings:
                shown += "".join(INDENT + line for line in sentence.headings if line not in headings)
            goes_on = last >= 0 and self._sentences[last].paragraph == sentence.paragraph
            shown += (" " if goes_on else INDENT) + self._texts[at]
            last = at
            headings = sentence.headings
        return shown + CUT_MARK
