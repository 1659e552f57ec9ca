"""Which turns changed the code or committed it."""

from __future__ import annotations

import re

from kb_recall.history import line_marks
from kb_recall.history.cleaning import Cleaner, start_of_text
from kb_recall.hosts.readers.turns import Turn, TurnKind
from kb_recall.index.history.deeds import ANY_FILE, CommitRun, PastEdit

MESSAGE_CHARS = 400
_GIT_COMMIT = re.compile(r"\bgit(?: +-[Cc] +\S+| +--\S+)* +commit\b")
_PRINTED_COMMIT = re.compile(r"^\[[^\]\n]+ ([0-9a-f]{7,64})\] (.*)", re.MULTILINE)


def edits_in(turns: list[Turn], cleaner: Cleaner) -> list[PastEdit]:
    edits = []
    for turn in turns:
        if turn.has_failed:
            continue
        if turn.kind is TurnKind.EDIT and turn.path:
            lines = line_marks.of_change(turn.added, turn.removed)
            tokens = line_marks.of_fragment(turn.added, turn.removed)
            edits.append(PastEdit(turn.scene.conversation, turn.time, cleaner.cleaned_path(turn.path), lines, tokens))
        elif turn.kind is TurnKind.COMMAND and "<<" in turn.text:  # a here-document may be a file's new text
            lines = line_marks.of_lines(turn.text)
            edits.append(PastEdit(turn.scene.conversation, turn.time, ANY_FILE, lines, frozenset()))
    return edits


def only_printed_commits(output: str) -> str:
    return "\n".join(line[0] for line in _PRINTED_COMMIT.finditer(output))


def commits_in(turns: list[Turn], cleaner: Cleaner) -> list[CommitRun]:
    """A command that failed at a later step, such as a push, has still printed its commit."""
    runs = []
    for turn in turns:
        command = _GIT_COMMIT.search(turn.text) if turn.kind is TurnKind.COMMAND else None
        if not command:
            continue
        made = _PRINTED_COMMIT.findall(turn.output)
        if not made and not turn.has_failed:
            made = [("", turn.text[command.end() :])]
        for printed_hash, text in made:
            message = cleaner.cleaned(start_of_text(text, MESSAGE_CHARS))
            runs.append(CommitRun(turn.scene.conversation, turn.time, printed_hash, message))
    return runs
