"""Narrowing a fingerprint that covers a whole file, as release 1.0 took them, to the symbols that its note names."""

from __future__ import annotations

import json
from typing import NamedTuple

from kb_recall.anchors.fingerprints import Fingerprint, NamedSymbol, named_in
from kb_recall.anchors.history import ProjectHistory
from kb_recall.anchors.source import Source
from kb_recall.anchors.tokens import digest
from kb_recall.anchors.verdict_cache import VerdictCache


class Wording(NamedTuple):
    """What a note says, and when it was saved."""

    text: str
    time: str


def narrowed(
    history: ProjectHistory, cache: VerdictCache, path: str, whole: Fingerprint, wording: Wording
) -> Fingerprint:
    today = history.worktree.source(path)
    if today and today.blob == whole.blob:
        return whole
    key = digest([path, whole.blob, json.dumps(wording.text)])
    key_of_a_guess = digest([key, whole.commit, history.head, today.blob if today else ""])
    for each in (key, key_of_a_guess):
        if (known := Fingerprint.read(cache.get_fingerprint(each))).names is not None:
            return whole._replace(names=known.names)

    if saved := history.version(whole.blob, path):
        whole = whole._replace(names=named_in(saved, wording.text))
        cache.put_fingerprint(key, whole.as_json())
    else:
        whole = whole._replace(names=_guessed(history, path, whole, wording, today))
        cache.put_fingerprint(key_of_a_guess, whole.as_json())
    return whole


def _guessed(
    history: ProjectHistory, path: str, whole: Fingerprint, wording: Wording, today: Source | None
) -> tuple[NamedSymbol, ...]:
    """The note was saved in mid-edit, so its code lies between two commits. A symbol may be as either has it."""
    before, after = history.versions_around(path, whole.commit, wording.time)
    latest = after or today or before
    if not latest:
        return ()
    unchanged = {}
    if before and today:
        unchanged = {symbol.name: symbol for symbol in named_in(before, wording.text) if symbol.is_in(today)}
    return tuple(unchanged.get(symbol.name, symbol) for symbol in named_in(latest, wording.text))
