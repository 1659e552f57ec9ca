"""The triggers of many files at once, as for a diff. Each trigger is tried once, however many files there are."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.queries.triggers import Trigger
from kb_recall.index.records import MatchKind
from kb_recall.search import triggers


class FileSet:
    def __init__(self, paths: Iterable[str]) -> None:
        """`paths` are from the project's root."""
        self._lower_case = {path: path.lower() for path in paths}
        self._by_path_or_folder: dict[str, list[str]] = defaultdict(list)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path, lower_case in self._lower_case.items():
            parts = lower_case.split("/")
            self._by_name[parts[-1]].append(path)
            for end in range(len(parts)):
                self._by_path_or_folder["/".join(parts[: end + 1])].append(path)

    def triggers_in(self, index: Index) -> dict[Trigger, list[str]]:
        """Each trigger that some of the files match, with those files."""
        likely = index.triggers.for_paths(self._by_path_or_folder, self._by_name)
        if index.triggers.has_keywords():
            likely += index.triggers.for_words(terms.plain_words("\n".join(self._as_words.values())))
        covered: dict[tuple[str, ...], list[str]] = {}  # many notes may share one trigger
        found = {}
        for trigger in likely:
            rule = (trigger.kind, trigger.key, trigger.pattern, trigger.exception)
            if rule not in covered:
                covered[rule] = self._covered_by(trigger)
            if covered[rule]:
                found[trigger] = covered[rule]
        return found

    def _covered_by(self, trigger: Trigger) -> list[str]:
        if trigger.kind is MatchKind.KEYWORD:
            return [path for path, words in self._as_words.items() if terms.has_phrase(words, trigger.pattern)]
        if trigger.kind is MatchKind.MENTION:
            return [path for path in self._by_name[trigger.key] if triggers.covers(trigger, self._lower_case[path])]
        if trigger.kind.is_glob:
            return self._covered_by_glob(trigger)
        return self._by_path_or_folder[trigger.key]

    def _covered_by_glob(self, trigger: Trigger) -> list[str]:
        literal = triggers.longest_literal(trigger.key)
        if literal not in self._listing:
            return []
        likely = [lower_case for lower_case in self._lower_case.values() if literal in lower_case]
        matching = set(triggers.paths_in_glob(trigger, likely))
        return [path for path, lower_case in self._lower_case.items() if lower_case in matching]

    @cached_property
    def _listing(self) -> str:
        return "\n".join(self._lower_case.values())

    @cached_property
    def _as_words(self) -> dict[str, str]:
        return {path: terms.folded(terms.path_as_words(path)) for path in self._lower_case}
