"""Masking a credential that only the question before it calls one."""

from __future__ import annotations

import re

from kb_recall.history.secret_values import SecretValues
from kb_recall.hosts.readers.turns import Turn, TurnKind

QUESTION_CHARS = 400  # of a reply's end
ANSWER_CHARS = 300  # of a prompt's start
_CREDENTIAL = r"(?:pass(?:word|phrase|code)|secret|token|credentials?|pin|(?:api|access|license|private)[ _-]?key)"
_ASKS_FOR_ONE = re.compile(
    rf"(?:\b(?:what(?:'s| is| are)|provide|paste|enter|send|give|tell|share|supply|have|needs?)\b[^.?!\n]{{0,60}}"
    rf"|\b(?:what|which) (?:\w+ )?)(?<![a-z]){_CREDENTIAL}\b|(?<![a-z]){_CREDENTIAL}\W{{0,3}}[?:]\W*$"
)
_NAMES_ONE = re.compile(_CREDENTIAL)
_FORM_ANSWER = re.compile(r'"([^"]*)"="([^"]*)"')  # as Claude Code reports the answers to its questions
_LOOKS_RANDOM = re.compile(r"(?=.*[A-Za-z])(?=.*(?:[\d@#$%^&*+]|!\w)).{6,}|\d{4,}")
_NAMES_A_PLACE = re.compile(r"[.~$@]?/|\$[A-Z_]+$|\w+://|.*\.[a-z]{1,4}(?::\d+)?$")
_PLAIN_ANSWERS = frozenset(
    "cancel commit continue done later none nope okay proceed push retry same skip stop sure thanks yeah".split()  # noqa: SIM905
)
SHORTEST_VALUE = 4


class AnsweredSecrets:
    """Follows one conversation, in order. A value is masked in its answer and in every later turn."""

    def __init__(self) -> None:
        self._last_reply = ""
        self._values = SecretValues()

    @property
    def matters_later(self) -> bool:
        """Whether turns that are yet to come cannot be masked without those that were seen."""
        return bool(self._values) or _asks_for_one(self._last_reply)

    def masked(self, turn: Turn) -> Turn:
        if turn.kind is TurnKind.REPLY and not turn.scene.agent:
            self._last_reply = turn.text
        elif turn.kind in (TurnKind.PROMPT, TurnKind.REFUSAL) and not turn.scene.agent:
            for question, answer in _FORM_ANSWER.findall(turn.text[:QUESTION_CHARS]) or [(self._last_reply, turn.text)]:
                if _asks_for_one(question):
                    self._values.add(_values_in(answer))
            self._last_reply = ""
        if not self._values:
            return turn
        return turn._replace(text=self._values.removed_from(turn.text), output=self._values.removed_from(turn.output))


def _asks_for_one(reply: str) -> bool:
    end = reply[-QUESTION_CHARS:].lower()
    return bool(_NAMES_ONE.search(end) and _ASKS_FOR_ONE.search(end))


def _values_in(answer: str) -> list[str]:
    """A word that stands alone may be any word. In a sentence, it has to look like a password."""
    words = [word.strip("\"'`,.()") for word in answer[:ANSWER_CHARS].split()]
    values = [word for word in words if len(word) >= SHORTEST_VALUE and not _NAMES_A_PLACE.match(word)]
    if len(words) == 1:
        return [word for word in values if word.lower().rstrip("!?") not in _PLAIN_ANSWERS]
    return [word for word in values if looks_random(word)]


def looks_random(word: str) -> bool:
    return bool(_LOOKS_RANDOM.fullmatch(word))
