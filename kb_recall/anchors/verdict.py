"""What has become of an anchor's code."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple


class AnchorState(StrEnum):
    CURRENT = "current"
    MOVED = "moved"  # the same code, in another file or under another name
    CHANGED = "changed"
    GONE = "gone"
    UNKNOWN = "unknown"  # this checkout cannot tell


class AnchorVerdict(NamedTuple):
    state: AnchorState
    moved_to: str = ""  # an anchor's spelling
    detail: str = ""

    @property
    def is_stale(self) -> bool:
        return self.state in (AnchorState.CHANGED, AnchorState.GONE)

    def noting(self, remark: str) -> AnchorVerdict:
        if self.detail:
            return self._replace(detail=f"{self.detail}; {remark}")
        return self._replace(detail=remark)


GIT_FAILED = AnchorVerdict(AnchorState.UNKNOWN, detail="git failed, or this clone lacks what it takes to tell")
