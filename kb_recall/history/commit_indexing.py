"""Bringing the index up to date with the messages of the commits on every branch."""

from __future__ import annotations

import re
import zlib

from kb_recall.history import commit_graph
from kb_recall.history.cleaning import Cleaner, both_ends
from kb_recall.history.commit_graph import CommitMessage, GraphCommit
from kb_recall.history.passages import MESSAGE_CHARS, split
from kb_recall.index.history.database import HistoryIndex
from kb_recall.index.history.records import COMMIT, HistoryPassage, RevertClaim, key_of

BATCH_COMMITS = 3000
_REVERTED_HASH = re.compile(r"(?:^|\bThis )[Rr]everts? (?:commit )?([0-9a-f]{7,64})\b", re.MULTILINE)
_REVERTED_SUBJECT = re.compile(r'Revert "(.+)"(?: \(#\d+\))?')
# Such as `Signed-off-by: Ana`. A key with no hyphen, such as `Note:`, may start a sentence.
_TRAILER = re.compile(r"\n[A-Z][A-Za-z]*+(?:-[A-Za-z]++)++: [^\n]*+(?=\n*+(?:\Z|[A-Z][A-Za-z]*+-[A-Za-z-]++: ))")
_PULL_REQUEST = re.compile(r" \(#\d+\)$")


class CommitIndexer:
    def __init__(self, history: HistoryIndex) -> None:
        self._history = history
        self._project = history.project
        self._stamp = 0
        self._tips: set[str] = set()
        self._branches: dict[str, str] = {}

    def unread(self) -> list[list[str]]:
        """The hashes of new commits in batches, oldest first. Those that no branch leads to any more are forgotten."""
        if not self._project.checkout:
            return []
        stamp = zlib.crc32(commit_graph.stamp_of_refs(self._project.checkout).encode())
        if stamp == self._history.connection.meta("refs"):
            return []
        tips = commit_graph.branch_tips(self._project)
        self._stamp = stamp
        self._tips = {tip.commit for tip in tips}
        commits = self._commits_to_consider()
        self._branches = commit_graph.branches_of(commits, tips)
        known = self._history.commits.known_among(commits)
        new = [commit for commit in reversed(commits) if commit not in known]
        return [new[start : start + BATCH_COMMITS] for start in range(0, len(new), BATCH_COMMITS)]

    def _commits_to_consider(self) -> dict[str, GraphCommit]:
        """Only the new ones, if every branch has only grown."""
        former_tips = set((self._history.connection.meta("tips") or "").split())
        if former_tips:
            new = commit_graph.graph(self._project, self._tips, former_tips)
            if former_tips <= self._tips.union(*(commit.parents for commit in new.values())):
                return new
        commits = commit_graph.graph(self._project, self._tips)
        if gone := self._history.commits.hashes() - commits.keys():
            with self._history.forgetting():
                self._history.passages.remove_of_commits(gone)
                self._history.commits.remove_reverts(gone)
        return commits

    def read(self, hashes: list[str]) -> None:
        cleaner = Cleaner(self._project, is_for_bulk=True)
        passages = []
        with self._history.passages.adding():
            for message in commit_graph.messages(self._project, hashes):
                cleaned = message._replace(text=cleaner.cleaned(both_ends(message.text, MESSAGE_CHARS)))
                passages += self._passages_of(cleaned)
                for claim in _revert_claims(cleaned):
                    self._history.commits.add_revert(claim)
            self._history.passages.add(passages)

    def _passages_of(self, message: CommitMessage) -> list[HistoryPassage]:
        return [
            HistoryPassage(
                key=key_of(f"{message.hash}\n{part}"),
                transcript=None,
                source=message.hash,
                kind=COMMIT,
                speaker=message.author,
                time=message.time,
                branch=self._branches.get(message.hash, ""),
                is_typed=False,
                has_failed=False,
                text=part,
            )
            for part in split(_TRAILER.sub("", message.text))
        ]

    def finish(self) -> None:
        """Once every batch has been read."""
        if self._stamp:
            with self._history.connection.transaction():
                self._history.connection.set_meta("tips", " ".join(self._tips))
                self._history.connection.set_meta("refs", self._stamp)


def subject_of(message: str) -> str:
    """Without the number that a squashed pull request gets."""
    return _PULL_REQUEST.sub("", message.partition("\n")[0])


def _revert_claims(message: CommitMessage) -> list[RevertClaim]:
    quoted = _REVERTED_SUBJECT.fullmatch(message.text.partition("\n")[0])
    subject = subject_of(quoted[1]) if quoted else ""
    targets = _REVERTED_HASH.findall(message.text)
    if subject and not targets:
        targets = [""]
    return [RevertClaim(message.hash, message.time, target, subject) for target in targets]
