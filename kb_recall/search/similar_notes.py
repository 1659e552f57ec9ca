"""Finding notes that say nearly the same, without comparing every pair."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.store.project import GLOBAL_KB, PRIVATE_KBS, PROJECT_KB

NEAR_DUPLICATE = 0.7
RAREST = 6  # notes this alike almost surely share two of their rarest terms
MOST_COMPARED = 12  # earlier notes for each of those terms, so that the time stays in line with the notes
_DECISIVE = re.compile(
    r"\b(?:not|no|never|always|without|only|before|after|off|true|false|first|last|min|max|async"
    r"|disabl|enabl|allow|den[yi]|includ|exclud|un[a-z]{4}|\w*\d[\w.]*)(?:e|es|ed|s|\b)|n['’]t\b"
)


def likeness(one: set[str], other: set[str]) -> float:
    shared = len(one & other)
    return shared / max(len(one) + len(other) - shared, 1)


def pairs(index: Index, threshold: float, *, misses: bool) -> Iterator[tuple[Note, Note]]:
    """Each current note that is like an older one, after that one. Personal and shared notes are kept apart."""
    counts = index.words.counts_of_shared()
    earlier: dict[tuple[bool, str], list[tuple[int, str]]] = defaultdict(list)
    for row, kb, found in index.words.of_current_notes(misses=misses):
        own, sharers = set(found.split()) - {terms.TITLE_END}, list[tuple[int, str]]()
        rarest = sorted(sorted(filter(counts.__contains__, own)), key=counts.__getitem__)[:RAREST]
        for term in rarest:
            holders = earlier[kb in PRIVATE_KBS, term]
            sharers += holders[-MOST_COMPARED:]
            holders.append((row, found))
        candidates = [each for each, shared in Counter(sharers).items() if shared >= min(2, len(rarest))]
        best, other = max(
            ((likeness(own, set(each.split()) - {terms.TITLE_END}), at) for at, each in candidates), default=(0, 0)
        )
        if best >= threshold:
            older, newer = index.notes.at([other, row])
            if not any(link.target_row == other for link in index.links.outgoing(row)):
                yield older, newer


def titles_agree(one: Note, other: Note) -> bool:
    """Notes written to one pattern can share most of their words and still be about different things."""
    ours, theirs = (set(terms.of_text(each.title)) for each in (one, other))
    return likeness(ours, theirs) >= 0.6 or one.body == other.body != ""


def may_disagree(one: Note, other: Note) -> bool:
    """One word is all that tells a rule from its opposite."""
    texts = [f"{each.title} {each.body}".lower() for each in (one, other)]
    if sorted(_DECISIVE.findall(texts[0])) != sorted(_DECISIVE.findall(texts[1])):
        return True
    ours, theirs = (set(terms.of_text(text)) for text in texts)
    return bool(ours - theirs and theirs - ours) and not {one.tag, other.tag}.isdisjoint(
        ("rule", "constraint", "decision")
    )


def kept_and_spare(one: Note, other: Note) -> tuple[Note, Note]:
    def worth(each: Note) -> tuple[int, ...]:
        reach = each.slug in (PROJECT_KB, GLOBAL_KB)
        return reach, each.golden, each.flags.pinned, bool(each.item_row), each.confidence, len(each.title + each.body)

    return (one, other) if worth(one) >= worth(other) else (other, one)
