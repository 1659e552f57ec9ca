"""Errors that came up in several conversations, and were got past by another command."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator

from kb_recall.history.learning.lead import Lead, LeadKind, score_of, sign
from kb_recall.hosts.readers.turns import TurnKind
from kb_recall.index.history.database import HistoryIndex
from kb_recall.index.history.records import HistoryPassage
from kb_recall.shell.hidden_failure import HIDES_STATUS

FEWEST_WORDS = 3  # fewer say only that something failed
MOST_STEPS = 12  # from a failure to what ended it
LIKE_SHARE = 0.75
MOST_TRIED = 10  # of one error's failures, the newest
# Such a command mends nothing, and its wrong guess at a name teaches nothing.
_LOOKING_AROUND = re.compile(
    r"(?:ls|cat|head|tail|wc|find|grep|rg|which|pwd|echo|sleep|git (?:status|diff|log|show))(?!\S)"
)
_CHANGE_OF_FOLDER = re.compile(r"^cd \S+ && ")
_PLACE_IN_CODE = re.compile(r"\S+\.\w+[:(]\d+(?:[:,]\d+)?\)?:?")
_CHANGING = re.compile(r"(?<!\S)/\S+|\b[0-9a-f]{7,}\b|\d+")
_WORD = re.compile(r"[^\W\d]{2,}")
_SIGNS = (
    sign(
        1, r"\w*error|\w*exception|fail(?:s|ed|ure)?|fatal|panic|cannot|can't|could not|unable|invalid|missing|unknown"
    ),
    sign(0.5, r"^(?:fatal|error)(?=:)"),  # the error itself, and not the advice under it
    # The machine or a tool is at fault, and will be again.
    sign(
        2, r"not (?:found|installed|permitted|supported|set|trusted)|denied|refused|timed out|no module named|requires?"
    ),
    sign(
        2,
        r"already in use|is locked|no such (?!file)\w+|deprecated|must be|certificate|unrecognized|unexpected argument",
    ),
    # A runner's summary, a slip in the code at hand, or the agent's own machinery.
    sign(-5, r"(?:task|build|setup|script|tests?) failed|exit(?:ed with)? (?:status|code)|failed tests?|^\W*fail"),
    sign(-5, r"traceback|syntax ?error|for more information"),
    sign(-5, r"undefined|not used|tool_use_error|interrupted|merge failed|failed to push|could not apply"),
)


def found_in(history: HistoryIndex) -> Iterator[Lead]:
    by_error: dict[str, list[HistoryPassage]] = {}
    for passage in history.passages.failed_commands():
        if _only_looks(passage):
            continue
        for error in _errors_in(passage.text):
            by_error.setdefault(error, []).append(passage)
    scores = {error: _score(error, failures) for error, failures in by_error.items()}
    taken: set[int] = set()
    for error in sorted(scores, key=lambda error: (-scores[error], error)):
        failures = by_error[error]
        is_another_line_of_one_taken = any(failure.key in taken for failure in failures)
        if not scores[error] or is_another_line_of_one_taken:
            continue
        taken.update(failure.key for failure in failures)
        ended = next((failure for failure in failures[:MOST_TRIED] if what_ended(history, failure)), None)
        if ended:
            yield Lead(
                LeadKind.FAILURE,
                ended,
                error,
                scores[error],
                is_beyond_code=True,
                conversations=_conversations(failures),
            )


def _errors_in(failure: str) -> set[str]:
    """The lines after the command's first that tell of an error, without what differs from run to run."""
    errors = set(map(error_on, failure.split("\n")[1:]))
    errors = {error for error in errors if not error.endswith(("{", ";"))}  # those quote the code
    return {error for error in errors if len(_WORD.findall(error)) >= FEWEST_WORDS and score_of(error, _SIGNS) > 0}


def error_on(line: str) -> str:
    return " ".join(_CHANGING.sub("", _PLACE_IN_CODE.sub("", line)).split())


def _conversations(failures: list[HistoryPassage]) -> int:
    return len({failure.source for failure in failures})


def _score(error: str, failures: list[HistoryPassage]) -> float:
    """0 for one that only one conversation had."""
    return score_of(error, _SIGNS) * math.log2(_conversations(failures))


def what_ended(history: HistoryIndex, failure: HistoryPassage) -> list[HistoryPassage]:
    """The steps after it, up to a like command that worked. Empty unless they show what made it work.

    After an edit they do not: it may have mended something else, and what it did mend, the code now shows.
    """
    steps = [step for step in history.passages.after(failure, 3 * MOST_STEPS) if step.kind != TurnKind.READ]
    failed = _command_of(failure)
    tries = [number for number, step in enumerate(steps[:MOST_STEPS]) if _is_another_try(step, failed)]
    for number in tries:
        step = steps[number]
        if step.has_failed and _errors_in(step.text).isdisjoint(_errors_in(failure.text)):
            break  # what follows mends another error
        if not step.has_failed:
            is_a_mere_retry = _command_of(step) == failed and not remedies_in(steps[:number])
            if is_a_mere_retry or history.deeds.has_edited(failure.source, failure.time, step.time):
                break
            return steps[: number + 1]
    return []


def remedies_in(steps: list[HistoryPassage]) -> list[HistoryPassage]:
    return [step for step in steps if step.kind == TurnKind.COMMAND and not (step.has_failed or _only_looks(step))]


def _command_of(passage: HistoryPassage) -> str:
    return passage.text.partition("\n")[0]


def _only_looks(command: HistoryPassage) -> bool:
    return bool(_LOOKING_AROUND.match(_CHANGE_OF_FOLDER.sub("", command.text)))


def _is_another_try(step: HistoryPassage, failed: str) -> bool:
    """Not if it leaves out a part of the job, or could not have failed as the other did."""
    command = _CHANGE_OF_FOLDER.sub("", _command_of(step))
    failed = _CHANGE_OF_FOLDER.sub("", failed)
    return (
        step.kind == TurnKind.COMMAND
        and _share_of_words(command, failed) >= LIKE_SHARE
        and command.count("&&") >= failed.count("&&")
        and HIDES_STATUS.findall(command) == HIDES_STATUS.findall(failed)
    )


def _share_of_words(command: str, failed: str) -> float:
    """Of the failed command's, that this one has too."""
    failed_words = set(_WORD.findall(failed))
    return len(failed_words.intersection(_WORD.findall(command))) / max(len(failed_words), 1)
