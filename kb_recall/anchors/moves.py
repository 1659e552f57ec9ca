"""Looking for a file or a symbol that is no longer where its anchor says."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from difflib import SequenceMatcher

from rapidfuzz.distance import Indel

from kb_recall.anchors.fingerprints import Recorded
from kb_recall.anchors.history import History
from kb_recall.anchors.source import Lines, Source
from kb_recall.anchors.symbols import Name, meanings, split_name
from kb_recall.store.anchor import Anchor

# Chosen, not measured. The first is git's own threshold for a rename.
SIMILAR = 0.5
SIMILAR_UNDER_NEW_NAME = 0.8
DISTINCTIVE_TOKENS = 25  # shorter definitions resemble each other by chance


def moved_file(history: History, path: str, recorded: Recorded) -> Source | None:
    """What a missing file is called now."""
    worktree = history.worktree
    last_name = history.renamed(path)
    if renamed := worktree.source(last_name):
        return renamed
    old = history.at(history.head, last_name)
    baseline = history.head if old else recorded.commit
    known = set(history.paths_at(baseline)) if baseline else set()
    new = [source for source in worktree.relatives(path) if source.path not in known]
    namesakes = [source for source in new if posixpath.basename(source.path) == posixpath.basename(path)]
    old = old or (history.original(Anchor(path), Recorded(commit=recorded.commit)) if known else None)
    copies = [source for source in new if source.blob and source.blob in (recorded.blob, old and old.blob)]
    # All empty files are alike, so only its name can tell one.
    copies = [each for each in copies if each in namesakes] or [each for each in copies if each.text or each.obstacle]
    if len(copies) == 1:
        return copies[0]
    if old and old.text:
        scored = [(_similarity(old.lines, source.lines), source) for source in new]
        score, best = max(scored, key=lambda pair: pair[0], default=(0, None))
        return best if score >= SIMILAR else None
    return next((each for each in namesakes if each.text and recorded.digest in _digests(each)), None)


def moved_symbol(
    history: History, anchor: Anchor, recorded: Recorded, home: Source | None
) -> tuple[Source, Name] | None:
    """Where a symbol went: to a new name in `home`, its own file, or under its own name to another."""
    name = split_name(anchor.symbol)
    nearby = [(home, each) for each in home.symbols] if home else []
    namesakes = [(source, each) for source, each in nearby if each[-1:] == name[-1:]]
    for source in history.worktree.relatives(anchor.path):
        if source is not home and source.mentions(name):
            namesakes += [(source, each) for each in meanings(name, source.symbols)]
    if not nearby and not namesakes:
        return None
    old = history.original(anchor, recorded)
    old_names = recorded.names_in(old, anchor.symbol) if old else []

    def is_new(source: Source, each: Name) -> bool:
        """What was already there is a look-alike, not the symbol in a new place."""
        if source is home and old:
            return each not in old.symbols
        baseline = recorded.commit or (history.head if old and old is history.at(history.head, old.path) else "")
        before = history.at(baseline, source.path)
        return not before or each not in before.symbols

    for places in (namesakes, nearby) if recorded.digest else ():
        same = [place for place in places if place[0].symbol_digest(place[1]) == recorded.digest and is_new(*place)]
        if len(same) == 1 and (old or places is namesakes or _is_distinctive(*same[0]) or not history.head):
            return same[0]
    if not old or not old_names:
        new = [place for place in namesakes if place[0] is not home and is_new(*place)]
        return new[0] if len(new) == 1 else None
    was = old.symbol_tokens(old_names[0])
    when_renamed = SIMILAR_UNDER_NEW_NAME if _is_distinctive(old, old_names[0]) else 1
    for places, threshold in ((namesakes, SIMILAR), (nearby, when_renamed)):
        scored = [(_similarity(was, place[0].symbol_tokens(place[1])), place) for place in places]
        for score, place in sorted(scored, key=lambda pair: -pair[0]):
            if score >= threshold and is_new(*place):
                return place
    return None


def edited_lines(old: Source, lines: Lines, new: Source) -> Lines | None:
    """The lines of `new` that took the place of `lines` in `old`; None if they were only deleted."""
    first, last = lines[0] - 1, lines[1]
    kept: list[int] = []
    for action, start, end, new_start, new_end in SequenceMatcher(None, old.lines, new.lines).get_opcodes():
        if action == "equal":
            kept += range(new_start + max(first - start, 0), new_end - max(end - last, 0))
        elif start < last and end > first:
            kept += range(new_start, new_end)
    kept = [at for at in kept if new.lines[at].strip()]
    return (kept[0] + 1, kept[-1] + 1) if kept else None


def _digests(source: Source) -> tuple[str, str]:
    return source.text_digest, source.code_digest


def _is_distinctive(source: Source, name: Name) -> bool:
    return len(source.symbol_tokens(name)) >= DISTINCTIVE_TOKENS


def _similarity(old: Sequence[str], new: Sequence[str]) -> float:
    return Indel.normalized_similarity(*([item for item in side if item.strip()] for side in (old, new)))
