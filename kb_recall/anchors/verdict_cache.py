"""Verdicts kept between runs. A cache that cannot be read or written only costs time."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import NamedTuple

from kb_recall.anchors.verdict import AnchorState, AnchorVerdict
from kb_recall.store.files import write_bytes

FORMAT = 5  # raise it when the same code would get another verdict
MAX_ENTRIES = 200_000
_STATES = {state.value: state for state in AnchorState}


class CachedVerdict(NamedTuple):
    verdict: AnchorVerdict
    blob: str  # of the anchor's file when it was judged
    stamp: str  # of the whole project, if the verdict needed more than that file


class VerdictCache:
    def __init__(self, path: str) -> None:
        self._path = path
        self._entries = _read_entries(path)
        self._has_changed = False

    def get(self, key: str) -> CachedVerdict | None:
        match self._entries.get(key):
            case [str(blob), str(stamp), str(state), str(moved_to), str(detail)] if state in _STATES:
                return CachedVerdict(AnchorVerdict(_STATES[state], moved_to, detail), blob, stamp)
        return None

    def put(self, key: str, cached: CachedVerdict) -> None:
        self._keep(key, [cached.blob, cached.stamp, *cached.verdict])

    def get_fingerprint(self, key: str) -> object:
        """One that was narrowed, as JSON."""
        return self._entries.get(key)

    def put_fingerprint(self, key: str, fingerprint: dict[str, object]) -> None:
        self._keep(key, fingerprint)

    def get_answer(self, question: str, stamp: str) -> str | None:
        """None unless it was given under this stamp."""
        match self._entries.get(question):
            case [str(stamp_then), str(answer)] if stamp_then == stamp:
                return answer
        return None

    def put_answer(self, question: str, stamp: str, answer: str) -> None:
        self._keep(question, [stamp, answer])

    def _keep(self, key: str, value: object) -> None:
        self._entries.pop(key, None)  # the newest come last, and are dropped last
        self._entries[key] = value
        self._has_changed = True

    def save(self) -> None:
        if self._has_changed:
            newest = dict(list(self._entries.items())[-MAX_ENTRIES:])
            with suppress(OSError):
                write_bytes(self._path, json.dumps([FORMAT, newest]).encode(), durable=False)


def _read_entries(path: str) -> dict[str, object]:
    with suppress(OSError, ValueError, RecursionError), open(path, "rb") as file:
        match json.load(file):
            case [version, dict(entries)] if version == FORMAT:
                return entries
    return {}
