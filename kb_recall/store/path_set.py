"""Many paths, and the ones that a folder or a glob covers, found without trying them all."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property

from kb_recall.store import globs
from kb_recall.store.anchor import Anchor

_FEW_PATHS = 2000  # they are tried sooner than all are searched as one text
_LAST_CHARACTER = "\U0010ffff"


class PathSet:
    """Like a trigger, it ignores letter case, and it gives paths in lower case."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = sorted({path.lower() for path in paths})

    def __len__(self) -> int:
        return len(self._paths)

    def __contains__(self, path: str) -> bool:
        at = bisect_left(self._paths, path.lower())
        return self._paths[at : at + 1] == [path.lower()]

    def has_any_under(self, anchor: Anchor) -> bool:
        return any(self.under(anchor))

    def covers(self, anchor: Anchor) -> bool:
        """Whether it has the anchor's file, or one in its folder or glob."""
        return anchor.path in self or self.has_any_under(anchor)

    def under(self, anchor: Anchor) -> Iterator[str]:
        """Those in a folder, or that a glob matches. One may come twice."""
        pattern = anchor.path.lower()
        yield from self._starting_with(f"{pattern}/")
        if not anchor.may_be_glob:
            return
        import re2

        try:
            for glob in globs.readings(pattern):
                if candidates := self._candidates(glob):
                    yield from filter(re2.compile(globs.to_regex(glob)).search, candidates)
        except (ValueError, re2.error):
            return

    def _candidates(self, glob: str) -> list[str]:
        """Those that have the glob's fixed text."""
        texts = globs.fixed_texts(glob)
        is_from_root = "/" in glob.strip().rstrip("/")
        paths = self._starting_with(texts[0]) if is_from_root and texts[0] else self._paths
        if len(paths) > _FEW_PATHS and any(text not in self._joined for text in texts):
            return []
        for text in sorted(filter(None, texts), key=len, reverse=True):
            paths = [path for path in paths if text in path]
        return paths

    def _starting_with(self, start: str) -> list[str]:
        return self._paths[bisect_left(self._paths, start) : bisect_left(self._paths, start + _LAST_CHARACTER)]

    @cached_property
    def _joined(self) -> str:
        return "\0".join(self._paths)
