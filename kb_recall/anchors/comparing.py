"""Comparing an anchor's code in two versions of its file."""

from __future__ import annotations

from kb_recall.anchors.fingerprints import Fingerprint, exists_in, fingerprint_in
from kb_recall.anchors.source import Source
from kb_recall.store.anchor import Anchor


def is_same_code(old: Source | None, new: Source | None, anchor: Anchor, fingerprint: Fingerprint) -> bool:
    """Whether two versions of a file agree on the code that counts. Neither need be the fingerprinted one."""
    if not old or not new:
        return old is new
    if old.blob == new.blob:
        return True
    if anchor.is_whole:
        return not named_that_differ(old, new, fingerprint)
    if not exists_in(old, anchor):
        return not exists_in(new, anchor)
    anchor = followed_into(old, anchor, fingerprint)
    return Fingerprint.read(fingerprint_in(old, anchor).fingerprint).is_in(new, anchor)


def named_that_differ(old: Source, new: Source, fingerprint: Fingerprint) -> list[str]:
    in_old = [each for each in fingerprint.names or () if each.name in old.symbols]
    return [each.spelling for each in in_old if not each._replace(digest=old.symbol_digest(each.name)).is_in(new)]


def followed_into(source: Source, anchor: Anchor, fingerprint: Fingerprint) -> Anchor:
    """A range of lines may have drifted."""
    if not anchor.lines:
        return anchor
    return anchor._replace(lines=fingerprint.lines_in(source, anchor.lines) or anchor.lines)
