"""Text with its credentials blanked out, for what is kept although nobody chose to save it."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from kb_recall.store.secrets import logins, names, shapes
from kb_recall.store.secrets.scanning import Cues, cues_in, findings

MASK = "[secret]"
# The scan reports only a key's first line. Its end may have been cut off.
_PRIVATE_KEY = (
    r"(?s)-----BEGIN[A-Z0-9 ]{0,30} PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:(?:(?!-----).){0,20000}+-----END[A-Z0-9 ]{0,50}-----|(?:[^\w+/]{0,20}+[\w+/=\\]{16,}+)++)"
    r"|Private-Lines: \d+(?:\s++[\w+/=]{16,}+)++"
)
_REST_OF_VALUE = r"[\w+/=-]*"


class MaskedText(NamedTuple):
    text: str
    secrets: list[str]  # that were taken out


def masked(text: str, find_cues: Callable[[str], Cues | None] = cues_in) -> MaskedText:
    """`text` must hold no invisible characters, which the scan reads past."""
    if "PRIVATE KEY" in text or "Private-Lines" in text:
        text = re.sub(_PRIVATE_KEY, MASK, text)
    found = sorted(findings(text, find_cues), key=lambda each: -len(each.value))
    for finding in found:
        if finding.value in finding.written_line:
            text = re.sub(re.escape(finding.value) + _REST_OF_VALUE, MASK, text)
        else:  # it is written with escapes
            text = text.replace(finding.written_line, MASK)
    return MaskedText(text, [finding.value for finding in found])


class CueSet:
    """Finds all of a line's cues in one pass. Worth the import of RE2 only for megabytes of text."""

    def __init__(self) -> None:
        import re2

        self._set = re2.Set.SearchSet()
        for place in logins.PLACES:  # each gets the number of its place in that list
            self._set.Add(place.cue_pattern)
        self._shape = self._set.Add(shapes.CUE)
        self._name = self._set.Add(names.CUE)
        self._set.Compile()
        self._cues_numbered = cache(self._as_cues)

    def cues_in(self, line: str) -> Cues | None:
        numbers = self._set.Match(line.lower().encode(errors="replace"))
        if not numbers:
            return None
        return self._cues_numbered(frozenset(numbers))

    def _as_cues(self, numbers: frozenset[int]) -> Cues:
        places = [place for number, place in enumerate(logins.PLACES) if number in numbers]
        return Cues(self._shape in numbers, self._name in numbers, places)
