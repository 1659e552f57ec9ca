"""An item on its way to a KB, and the reach that it may have there."""

from __future__ import annotations

from typing import NamedTuple

from kb_recall.changes import storable_text
from kb_recall.changes.trigger_checks import MatchesEverythingError, TriggerChecker
from kb_recall.errors import RefusedError
from kb_recall.importers.intake import check_storable
from kb_recall.importers.item import Skipped, SourceItem
from kb_recall.importers.places import SourceFile
from kb_recall.index.note_details import StoredDetails, texts
from kb_recall.store import memo
from kb_recall.store.note import NoteText
from kb_recall.store.project import Project

EVERY_FILE = "**"


class Incoming(NamedTuple):
    item: SourceItem
    source: SourceFile
    text: NoteText
    digest: str
    slug: str  # empty for a KB yet to be made

    @property
    def record(self) -> str:
        """As in `Provenance`."""
        return record_of(self.item.key)

    @property
    def is_a_whole_file(self) -> bool:
        return self.item.key == self.item.source


def record_of(key: str) -> str:
    return memo.file_name(key) if key else ""


def widened(reach: StoredDetails, stored: StoredDetails) -> dict[str, object]:
    """A note's reach with that of another file that has its words."""
    both: dict[str, object] = {}
    for name, value in reach.items():
        if isinstance(value, list):
            both[name] = list(dict.fromkeys(texts(stored.get(name)) + value))
        elif name == "on_request":
            both[name] = value and stored.get(name) is True
        else:
            both[name] = value or stored.get(name) is True
    return both


class ReachChecker:
    """A faulty glob is left off with a warning, since it is often one of many. Other faults refuse the item."""

    def __init__(self, project: Project, warnings: list[Skipped]) -> None:
        self._project = project
        self._warnings = warnings
        self._checker = TriggerChecker(project, with_remarks=False)
        self._verdicts: dict[tuple[str, str], str | RefusedError] = {}  # by a trigger's list and spelling

    def reach_of(self, items: list[SourceItem]) -> dict[str, object]:
        """Of one note, for all these items that have its words. As a journal stores it, empty values too."""
        files = self._vetted("files", [(item, item.files) for item in items])
        except_files = self._vetted("files", [(item, item.except_files) for item in items])
        if except_files and not files:
            files = [EVERY_FILE]
        return {
            "files": files,
            "except_files": except_files,
            "commands": self._vetted("commands", [(item, item.commands) for item in items]),
            "keywords": self._vetted("keywords", [(item, item.keywords) for item in items]),
            "always": any(item.always for item in items),
            "pinned": any(item.pinned for item in items),
            "on_request": all(item.on_request for item in items),
        }

    def _vetted(self, name: str, spellings: list[tuple[SourceItem, tuple[str, ...]]]) -> list[str]:
        vetted = []
        for item, typed_list in spellings:
            for typed in dict.fromkeys(typed_list):
                verdict = self._verdict_on(name, typed)
                if isinstance(verdict, MatchesEverythingError):
                    self._warn(item, f"the trigger {typed} matches everything; left off")
                elif isinstance(verdict, RefusedError) and name == "files":
                    self._warn(item, f"a trigger is left off: {verdict}")
                elif isinstance(verdict, RefusedError):
                    raise RefusedError(str(verdict))
                else:
                    vetted.append(verdict)
        return list(dict.fromkeys(vetted))

    def _warn(self, item: SourceItem, warning: str) -> None:
        self._warnings.append(Skipped(item.source, item.line, warning))

    def _verdict_on(self, name: str, typed: str) -> str | RefusedError:
        """Many items of one source have the same triggers."""
        if (name, typed) not in self._verdicts:
            try:
                check_storable(self._project, f"one of its {name}", typed, storable_text.MAX_FIELD_CHARS)
                self._verdicts[name, typed] = self._checker.one(name, typed)
            except RefusedError as refusal:
                self._verdicts[name, typed] = refusal
        return self._verdicts[name, typed]
