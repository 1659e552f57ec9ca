"""The imported notes that are not pushed to a context. A search still finds them."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from kb_recall.index import imported_words
from kb_recall.index.database import Index
from kb_recall.index.queries.imported import SourceInKb
from kb_recall.index.records import Entry, MatchKind, Note

ON_REQUEST = "a rule for certain files, or on request"


class HostsCopy(NamedTuple):
    """What a host has of a source."""

    is_whole: bool = False  # it has all of that very file
    words: str = ""  # otherwise, the bare words of a part of it, or of files that may be copies

    def has(self, note: Note) -> bool:
        return self.is_whole or (bool(self.words) and imported_words.is_among(self.words, note.title, note.body))


class HeldBack:
    def __init__(self, index: Index, host_title: str, hosts_copy: Callable[[SourceInKb], HostsCopy]) -> None:
        self._index = index
        self._host_title = host_title
        self._hosts_copy = cache(hosts_copy)

    def why(self, entry: Entry, kind: MatchKind) -> str:
        """Empty if a match of this kind may bring the entry. What a person made a guard or promoted is theirs."""
        if not isinstance(entry, Note) or entry.flags.guard or entry.item_row:
            return ""
        for source in self._index.imported.sources_of(entry.row):
            if self._hosts_copy(source).has(entry):
                return self._reason(source)
        if kind is MatchKind.ARRIVAL and self._index.imported.is_on_request(entry.row):
            return ON_REQUEST
        return ""

    def loaded_by_host(self) -> dict[str, str]:
        """The reasons, by id."""
        reasons: dict[str, str] = {}
        for source in self._index.imported.sources():
            reasons |= dict.fromkeys(self._ids_loaded_from(source), self._reason(source))
        return reasons

    def _ids_loaded_from(self, source: SourceInKb) -> list[str]:
        copy = self._hosts_copy(source)
        if copy.is_whole:
            return self._index.imported.ids_from(source)
        if copy.words:
            return [note.id for note in self._index.imported.notes_from(source) if copy.has(note)]
        return []

    def on_request(self) -> dict[str, str]:
        """The reasons, by id, of the rules that come only when something calls for them."""
        return dict.fromkeys(self._index.imported.ids_on_request(), ON_REQUEST)

    def _reason(self, source: SourceInKb) -> str:
        return f"{self._host_title} reads {source.name} itself"
