"""Where a file's symbols and anchored passages stand now."""

from typing import NamedTuple

from kb_recall.index.note_details import Fingerprint
from kb_recall.store.anchor import LineRange


class SavedAnchor(NamedTuple):
    spelling: str
    fingerprint: Fingerprint


class Whereabouts(NamedTuple):
    spans: list[LineRange]
    is_certain: bool  # otherwise the code may be anywhere, and the spans are a guess


class Layout(NamedTuple):
    symbols: list[tuple[str, LineRange]]  # each by its full name, with dots
    anchored: list[Whereabouts]  # in the order in which they were asked for
