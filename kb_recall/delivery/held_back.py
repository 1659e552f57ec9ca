"""The imported notes that are not pushed to a context. A search still finds them."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from kb_recall.index.database import Index
from kb_recall.index.queries.imported import SourceInKb
from kb_recall.index.records import Entry, MatchKind, Note

ON_REQUEST = "a rule for certain files, or on request"


class HeldBack:
    def __init__(self, index: Index, host_title: str, host_loads: Callable[[SourceInKb], bool]) -> None:
        self._index = index
        self._host_title = host_title
        self._host_loads = cache(host_loads)

    def why(self, entry: Entry, kind: MatchKind) -> str:
        """Empty if a match of this kind may bring the entry. What a person made a guard or promoted is theirs."""
        if not isinstance(entry, Note) or entry.flags.guard or entry.item_row:
            return ""
        for source in self._index.imported.sources_of(entry.row):
            if self._host_loads(source):
                return self._reason(source)
        if kind is MatchKind.ARRIVAL and self._index.imported.is_on_request(entry.row):
            return ON_REQUEST
        return ""

    def loaded_by_host(self) -> dict[str, str]:
        """The reasons, by id."""
        reasons: dict[str, str] = {}
        for source in filter(self._host_loads, self._index.imported.sources()):
            reasons |= dict.fromkeys(self._index.imported.ids_from(source), self._reason(source))
        return reasons

    def on_request(self) -> dict[str, str]:
        """The reasons, by id, of the rules that come only when something calls for them."""
        return dict.fromkeys(self._index.imported.ids_on_request(), ON_REQUEST)

    def _reason(self, source: SourceInKb) -> str:
        return f"{self._host_title} reads {source.name} itself"
