"""How `recall why` reads, for a model and for a person alike."""

from __future__ import annotations

import re

from kb_recall.delivery.presenter import Presenter
from kb_recall.history import wording
from kb_recall.history.authorship import Maker
from kb_recall.history.cleaning import Cleaner
from kb_recall.history.exchange import passage_id
from kb_recall.history.why import ExplainedCommit, Why
from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.history.database import HistoryIndex
from kb_recall.index.history.records import HistoryPassage
from kb_recall.quantities import counted
from kb_recall.safe_text import clipped

SHALLOW = "This clone is shallow, so its oldest commit stands for all before it. `git fetch --unshallow` gets them."
MOST_NOTES = 10
NOTE_CHARS = 600
MOST_MAKERS = 3
SUBJECT_CHARS = 200
REQUEST_CHARS = 200
TELLING_WORDS = 3  # a request with fewer, such as "commit that", gives no reason
REQUESTS_BACK = 10
DAY_SECONDS = 86400
_GO_AHEAD = set(
    terms.of_text(
        "yes yeah yep ok okay sure fine good great nice perfect sounds looks seems thanks please let's lets get go"
        " going ahead proceed continue do it that this now then all both option commit push work try again"
    )
)
_PICKED_ANSWER = re.compile(r'".*"="')  # to a question of the agent's


def lines_of_why(index: Index, history: HistoryIndex | None, why: Why) -> list[str]:
    presenter = Presenter(index)
    lines = ["Notes:" if why.notes else "No notes."]
    lines += [presenter.full(presenter.worded(note), NOTE_CHARS) for note in why.notes[:MOST_NOTES]]
    if len(why.notes) > MOST_NOTES:
        lines.append(f"And {counted(len(why.notes) - MOST_NOTES, 'more note')}, which `recall log --file` lists.")
    if not (why.commits or why.uncommitted_makers):
        return [*lines, "", "No commits."]
    lines += ["", wording.OLD_TALK]
    if why.uncommitted_makers:
        lines += ["- Not committed yet", *_makers(history, why.uncommitted_makers)]
    cleaner = Cleaner(index.project)
    for each in why.commits:
        lines += [_commit(each, cleaner), *_makers(history, each.makers)]
    if why.older_commits:
        lines.append(f"And {counted(why.older_commits, 'older commit')}. Raise the limit, or name a line or a symbol.")
    if why.is_shallow:
        lines.append(SHALLOW)
    return lines


def _commit(explained: ExplainedCommit, cleaner: Cleaner) -> str:
    commit = explained.commit
    facts = [clipped(commit.author, wording.NAME_CHARS), wording.day_at(commit.written_at)]
    if commit.committed_at - commit.written_at > DAY_SECONDS:  # the list is in the order of committing
        facts.append(f"committed {wording.day_at(commit.committed_at)}")
    if explained.slug:
        facts.append(f"feature {explained.slug}")
    return f"- [{commit.id[:12]}] {clipped(cleaner.cleaned(commit.subject), SUBJECT_CHARS)} ({', '.join(facts)})"


def _makers(history: HistoryIndex | None, makers: list[Maker]) -> list[str]:
    lines = []
    for maker in makers[:MOST_MAKERS]:
        deeds = []
        if maker.lines:
            deeds.append(f"wrote {counted(maker.lines, 'line')}")
        if maker.has_committed:
            deeds.append("ran the commit")
        lines.append(f"  Conversation {clipped(maker.conversation, wording.NAME_CHARS)} {' and '.join(deeds)}.")
        if history and (request := _request_behind(history, maker)):
            lines.append(
                f"    [{passage_id(request)}] user said: {clipped(' '.join(request.text.split()), REQUEST_CHARS)}"
            )
    return lines


def _request_behind(history: HistoryIndex, maker: Maker) -> HistoryPassage | None:
    requests = history.passages.last_requests(maker.conversation, maker.time, REQUESTS_BACK)
    telling = [request for request in requests if _says_what_is_wanted(request.text)]
    return next(iter(telling or requests), None)


def _says_what_is_wanted(request: str) -> bool:
    own_words = set(terms.of_text(request)) - _GO_AHEAD
    return len(own_words) >= TELLING_WORDS and not _PICKED_ANSWER.match(request)
