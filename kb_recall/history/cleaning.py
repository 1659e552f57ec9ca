"""What may be kept of a text: no secret, no purged note, and nothing that recall itself delivered."""

from __future__ import annotations

import re
from functools import cache

from kb_recall.safe_text import inert
from kb_recall.shell.printed import without_escapes
from kb_recall.store.history_files import PurgedPhrases
from kb_recall.store.project import Project
from kb_recall.store.secrets.masking import CueSet, MaskedText, masked
from kb_recall.store.secrets.scanning import cues_in

_DELIVERY = re.compile(r'<recall(?:(?: kb="[^"\n]*")?>\n| kb=").*?(?:</recall>|\Z)', re.DOTALL)
_LAST_WORD = re.compile(r"\S{0,200}")


class Cleaner:
    def __init__(self, project: Project, *, is_for_bulk: bool = False) -> None:
        self._find_cues = CueSet().cues_in if is_for_bulk else cues_in
        self._purged = PurgedPhrases(project)
        self.cleaned_path = cache(self.cleaned)  # the same few come again and again
        self._secrets_met: list[str] = []

    def cleaned(self, text: str) -> str:
        text = _DELIVERY.sub("", text)
        text, secrets = self._masked(text)
        self._secrets_met += secrets
        return self._purged.removed_from(text).strip()

    def secrets_in(self, text: str) -> list[str]:
        return self._masked(text).secrets

    def _masked(self, text: str) -> MaskedText:
        return masked(inert(without_escapes(text)), self._find_cues)

    def take_secrets_met(self) -> list[str]:
        """Those that `cleaned` has masked since this was last called."""
        secrets, self._secrets_met = self._secrets_met, []
        return secrets


def start_of_text(text: str, chars: int) -> str:
    """Cut between words, so that a secret stays whole enough to be recognised."""
    if len(text) <= chars:
        return text
    rest_of_word = _LAST_WORD.match(text, chars)
    assert rest_of_word is not None  # it may be empty
    return text[: rest_of_word.end()] + " […]"


def both_ends(text: str, chars: int) -> str:
    """Of a text that is longer than `chars`. The end starts with a whole line, or else with a whole word."""
    if len(text) <= chars:
        return text
    end = text[-(chars // 2) :]
    end = end.partition("\n")[2].strip() or end.partition(" ")[2]
    return f"{start_of_text(text, chars // 2)}\n{end}"
