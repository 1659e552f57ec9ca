"""The next leads to go through, and the record of those that have been."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.history.exchange import passage_id
from kb_recall.history.learning import commit_messages, corrections, failures
from kb_recall.history.learning.lead import Lead, LeadKind
from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.history.database import HistoryIndex
from kb_recall.index.queries.filtering import EntryFilter
from kb_recall.search.similar_notes import likeness
from kb_recall.store import marks

GONE_THROUGH = "gone-through"  # marks, which outlive the cache
ALIKE = 0.6  # the share of their terms that two leads have in common
CONTAINED = 0.9  # the share of one's terms that the other has, as a squash has those of its commits
FEWEST_TERMS = 10  # a shorter text is in a long one by chance
RECENT_SECONDS = 2 * 365 * 86400


class Batch(NamedTuple):
    leads: list[Lead]
    left: int  # after these, and counting some that repeat each other


def next_batch(index: Index, history: HistoryIndex, most: int) -> Batch:
    """Being offered is not being gone through: until `mark_done`, the same ones come again."""
    found = _all_leads(history)
    done = marks.read(index.project, GONE_THROUGH)
    cited = _cited_by_notes(index)
    done.update(lead.id for lead in found if passage_id(lead.passage) in cited)
    seen = [_terms_of(lead) for lead in found if lead.id in done]
    waiting = _best_first({lead.id: lead for lead in found if lead.id not in done}.values())
    picked: list[Lead] = []
    while waiting and len(picked) < most:
        lead = waiting.pop(0)
        own_terms = _terms_of(lead)
        if not (own_terms and any(_repeat_each_other(own_terms, other) for other in seen)):
            picked.append(lead)
            seen.append(own_terms)
    return Batch(picked, len(waiting))


def _all_leads(history: HistoryIndex) -> list[Lead]:
    return [*corrections.found_in(history), *failures.found_in(history), *commit_messages.found_in(history)]


def _repeat_each_other(one: set[str], other: set[str]) -> bool:
    fewer = min(len(one), len(other))
    is_contained = fewer >= FEWEST_TERMS and len(one & other) >= CONTAINED * fewer
    return is_contained or likeness(one, other) >= ALIKE


def _cited_by_notes(index: Index) -> set[str]:
    """A note's source names its passage, so what a teammate has learned from a commit counts too."""
    notes = index.notes.log(EntryFilter(), None, only_stale=False, with_retired=True)
    return {word for note in notes for word in re.findall(r"\w+", note.details.source)}


def _terms_of(lead: Lead) -> set[str]:
    return set(terms.of_text(lead.essence))


def _best_first(leads: Iterable[Lead]) -> list[Lead]:
    """The world outside the code changes, so what is years older than the newest lead comes after all the rest."""
    leads = list(leads)
    recent_from = max((lead.passage.time for lead in leads), default=0) - RECENT_SECONDS
    recent = [lead for lead in leads if lead.passage.time >= recent_from]
    old = [lead for lead in leads if lead.passage.time < recent_from]
    return _in_turns(recent) + _in_turns(old)


def _in_turns(leads: list[Lead]) -> list[Lead]:
    """What the code cannot tell comes first. The kinds take turns, since their scores cannot be compared closely."""
    by_score = sorted(leads, key=lambda lead: (not lead.is_beyond_code, -lead.score, -lead.passage.time))
    places: dict[str, int] = {}
    for kind in LeadKind:
        places |= {lead.id: place for place, lead in enumerate(each for each in by_score if each.kind is kind)}
    return sorted(by_score, key=lambda lead: (not lead.is_beyond_code, places[lead.id]))


def mark_done(history: HistoryIndex, ids: list[str]) -> list[str]:
    """Returns those that name a lead. Another may be mistyped, or of a transcript that has been deleted since."""
    known = {lead.id for lead in _all_leads(history)}
    done = [each for each in dict.fromkeys(ids) if each in known]
    if not done:
        raise RefusedError("No passage has such an id. Give the ids as the last line of `recall learn` has them.")
    marks.append(history.project.state(GONE_THROUGH), "".join(f"{each}\n" for each in done))
    return done
