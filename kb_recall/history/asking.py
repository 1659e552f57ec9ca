"""One request to the history, as `recall history` and `search_history` both take it."""

from __future__ import annotations

import re
import time
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

import apsw

from kb_recall.errors import RefusedError
from kb_recall.history import consent, exchange, refreshing, searching, wording
from kb_recall.history.exchange import Exchange
from kb_recall.history.searching import HistoryResults
from kb_recall.index import branch_features
from kb_recall.index.database import Index
from kb_recall.index.history.database import HistoryIndex
from kb_recall.index.history.records import HistoryPassage, PassageFilter
from kb_recall.reports.bounded_list import bounded_list
from kb_recall.search.filters import first_day
from kb_recall.store import reflogs
from kb_recall.store.project import Project

MOST_HITS = 1000
TOOL_SECONDS = 8  # that an agent may be kept waiting for the first indexing
HINT_SECONDS = 0.5
HINT_FRESH_SECONDS = 60
HINT = "Past conversations or commits speak of this too: call search_history."

_refreshed_at: dict[str, float] = {}  # by the project's folder, in monotonic time


class HistoryRequest(NamedTuple):
    """As it was typed."""

    query: str = ""
    show: str = ""
    branch: str = ""
    since: str = ""
    limit: int = 10
    asked_in: str = ""  # the id of the conversation that asks, which is not to find itself

    def checked(self) -> PassageFilter:
        if not (self.query.strip() or self.show or self.branch.strip() or self.since):
            raise RefusedError("Give a query: words, an identifier, a path or an error's text. Or show a hit's id.")
        if not 1 <= self.limit <= MOST_HITS:
            raise RefusedError(f"limit runs from 1 to {MOST_HITS:,}.")
        since = 0.0
        if self.since:
            since = datetime.fromisoformat(first_day(self.since)).timestamp()
        return PassageFilter(since=since, not_from=self.asked_in)


def results_for(index: Index, history: HistoryIndex, request: HistoryRequest) -> HistoryResults:
    branches = _branches_meant(index, request)
    among = request.checked()._replace(branches=branches, merged_as=_merged_as(index, history, request.branch.strip()))
    results = searching.search(history, request.query, among, request.limit)
    if commit := _commit_named(history, request.query):
        others = [hit for hit in results.hits if hit.passage.source != commit.source]
        hits = [searching.as_hit(history, commit), *others]
        return results._replace(hits=hits[: request.limit], unknown_words=())
    return results


def _commit_named(history: HistoryIndex, query: str) -> HistoryPassage | None:
    """By its hash, or the start of it, as blame prints one. It may stand among other words."""
    starts = re.findall(r"\b[0-9a-f]{7,64}\b", query[: searching.MOST_QUERY_CHARS].lower())
    sources = (source for start in starts for source in history.passages.sources_starting(start, most=2))
    passages = map(history.passages.first_of, sources)
    return next((passage for passage in passages if passage.is_commit), None)


def _merged_as(index: Index, history: HistoryIndex, name: str) -> tuple[str, ...]:
    """The commits that `finish` recorded for the feature, or for the branch's feature."""
    if not name:
        return ()
    feature = index.features.get(name) or branch_features.listing(index, name)
    landing = index.features.landings().get(feature.slug) if feature else None
    if not landing:
        return ()
    return tuple(full for start in landing.commits for full in history.passages.sources_starting(start, most=1))


def _branches_meant(index: Index, request: HistoryRequest) -> tuple[str, ...]:
    """A branch with its former names, and the branches of the feature that has that name."""
    name = request.branch.strip()
    if not name:
        return ()
    branches = [name]
    if feature := index.features.get(name):
        branches += feature.branches
    if checkout := index.project.checkout:
        for log in reflogs.of_all_branches(checkout):
            if log.name in branches:
                branches += log.former_names
    return tuple(branches)


def exchange_for(history: HistoryIndex, request: HistoryRequest) -> Exchange:
    """A query chooses the passage, where the id names a whole conversation."""
    centre = exchange.passage_named(history, request.show)
    if request.query.strip() and centre.source.startswith(request.show):
        for hit in searching.search(history, request.query, PassageFilter(source=centre.source), limit=1).hits:
            centre = hit.passage
    return exchange.around(history, centre)


def lines_for(index: Index, history: HistoryIndex, request: HistoryRequest) -> list[str]:
    if request.show:
        shown = exchange_for(history, request)
        reverted_by = searching.as_hit(history, shown.centre).reverted_by
        return [wording.OLD_TALK, *wording.exchange_lines(index, shown, reverted_by)]
    results = results_for(index, history, request)
    if not results.hits:
        branches = _branches_meant(index, request)
        if branches and not history.passages.is_any_on(branches):
            return [wording.NO_SUCH_BRANCH]
        return [wording.NO_HITS]
    return [wording.OLD_TALK, *wording.hit_lines(index, results)]


def answer_for_model(index: Index, request: HistoryRequest, max_chars: int) -> str:
    request.checked()
    with refreshing.opened(index.project) as history:
        gaps = catch_up_for_model(history)
        return bounded_list(gaps + lines_for(index, history, request), max_chars, "a branch or a date")


def catch_up_for_model(history: HistoryIndex) -> list[str]:
    """Returns lines that say what is missing from it."""
    gaps = []
    if not refreshing.refresh(history, TOOL_SECONDS):
        gaps.append(wording.STILL_INDEXING)
    if not consent.has_been_told(history.project.home):
        gaps.append(wording.NOT_YET_TOLD)
    return gaps


def is_worth_searching(project: Project, query: str, asked_in: str) -> bool:
    """A search of the notes asks this, and must neither wait for the history nor fail with it."""
    with suppress(RefusedError, OSError, apsw.Error), refreshing.opened(project) as history:
        last_time = _refreshed_at.get(project.folder)
        if last_time is None or time.monotonic() - last_time > HINT_FRESH_SECONDS:
            _refreshed_at[project.folder] = time.monotonic()
            refreshing.refresh(history, HINT_SECONDS)
        return searching.has_strong_hit(history, query, PassageFilter(not_from=asked_in))
    return False
