"""Reading a file or a folder in outside formats, with all that it links to and includes."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.importers import claude_memory, decision_records, discovery, formats, instructions, lessons, memory_files
from kb_recall.importers.formats import FORMATS, GENERIC_FORMATS, Format
from kb_recall.importers.item import Found, Scaffolding, Skipped, SourceItem
from kb_recall.importers.origin import Audience, Origins, Privacy
from kb_recall.importers.own_documents import OwnDocuments
from kb_recall.importers.scaffolding import EMPTY, GENERATED
from kb_recall.importers.source_document import SourceDocument
from kb_recall.store.files import DamagedError

_KINDS = f"recall import reads: {', '.join(known.NAME for known in FORMATS)}, and its own export."


class NothingToReadError(RefusedError):
    """What was imported from there before may still have to be retired."""

    def __init__(self, message: str, paths: dict[str, str]) -> None:
        super().__init__(message)
        self.found = Found([], [], [], [], {}, paths)


def read(path: str, user_home: str | None = None, audience: Audience | None = None) -> Found:
    """The items of a file or a folder. Raises RefusedError if there is nothing there that can be read."""
    path = os.path.abspath(path)
    user_home = user_home or os.path.expanduser("~")
    if not os.path.exists(path):
        raise NothingToReadError(f"{path} does not exist. Give a file or a folder.", {})
    if os.path.isdir(path):
        return _read_folder(path, _Batch(path, user_home, audience))
    return _read_file(path, _Batch(os.path.dirname(path), user_home, audience))


def _read_folder(path: str, batch: _Batch) -> Found:
    batch.add_folder(path)
    found = batch.read()
    if not found.formats and not found.skipped:
        raise NothingToReadError(f"{path} holds no file of a known kind. {_KINDS}", found.paths)
    return found


def _read_file(path: str, batch: _Batch) -> Found:
    batch.add(path)
    found = batch.read()
    if not found.formats and not found.skipped:
        raise NothingToReadError(f"{path} is of no known kind. {_KINDS}", found.paths)
    if found.items or not found.skipped:
        return found
    first = found.skipped[0]
    if found.formats:
        raise RefusedError(f"{first.source}, line {first.line}: {first.reason}")
    raise RefusedError(first.reason)


def _results(known: Format, documents: list[SourceDocument]) -> Iterator[SourceItem | Skipped | Scaffolding]:
    hand_written = []
    for document in documents:
        if document.is_generated():
            yield Scaffolding(document.source, 1, GENERATED)
        elif not document.text.strip():
            yield Scaffolding(document.source, 1, EMPTY)
        else:
            yield from document.generated_blocks
            hand_written.append(document)
    yield from known.read(hand_written)


class _LinkedFile(NamedTuple):
    """It has the format and the privacy of the file that leads to it."""

    path: str
    linked_as: Format
    privacy: Privacy | None


class _Batch:
    """The files of one import by format, each only once however many links and includes lead to it."""

    def __init__(self, folder: str, user_home: str, audience: Audience | None) -> None:
        self._origins = Origins(folder, user_home, audience)
        self._project_root = audience.project.root if audience else self._origins.root
        self._own_documents = OwnDocuments(audience.project if audience else None)
        self._documents: dict[Format, list[SourceDocument]] = {known: [] for known in FORMATS}
        self._skipped: list[Skipped] = []
        self._seen: set[str] = set()
        self._linked: deque[_LinkedFile] = deque()
        self._private_because: dict[str, str] = {}
        self._paths: dict[str, str] = {}
        self._indexes: dict[str, dict[str, list[str]]] = {}

    def add_folder(self, folder: str) -> None:
        try:
            paths = discovery.files_to_import(folder)
        except OSError as error:
            raise RefusedError(f"{folder} cannot be read: {error.strerror}.") from None
        for path in paths:
            self.add(path)
        # Other markdown beside auto memory is part of it, and as private.
        has_memory = any(os.path.dirname(document.path) == folder for document in self._documents[claude_memory])
        if has_memory and not discovery.is_project(folder):
            for generic in GENERIC_FORMATS:
                self._documents[claude_memory] += self._documents[generic]
                self._documents[generic] = []

    def add(self, path: str, linked_as: Format | None = None, privacy: Privacy | None = None) -> None:
        real = os.path.realpath(path)
        if real in self._seen or not os.path.isfile(real) or not discovery.has_readable_suffix(path):
            return
        self._seen.add(real)
        source = self._origins.source(path)
        self._paths[source] = path
        privacy = privacy or self._origins.privacy(path, real)
        if privacy:
            self._private_because[source] = privacy.reason
        try:
            document = SourceDocument(path, source, self._project_root, privacy.scope if privacy else None)
            self._add_document(document, linked_as, privacy)
        except DamagedError as damage:
            self._skipped.append(Skipped(source, damage.line, str(damage)))
        except RefusedError as refusal:
            self._skipped.append(Skipped(source, 1, str(refusal)))
        except OSError as error:
            self._skipped.append(Skipped(source, 1, f"{path} cannot be read: {error.strerror}."))

    def _add_document(self, document: SourceDocument, linked_as: Format | None, privacy: Privacy | None) -> None:
        its_format = self._format_of(document, linked_as)
        is_for_an_agent = linked_as is not None or its_format not in (None, lessons, decision_records)
        self._own_documents.refuse(document, is_for_an_agent=is_for_an_agent)
        if not its_format:
            if document.is_markdown and document.text.strip():
                raise RefusedError(f"{document.path} is of no known kind. {_KINDS}")
            return
        self._documents[its_format].append(document)
        if its_format is instructions:
            self._follow_includes(document, privacy)
        elif document.name == memory_files.INDEX:
            for link in memory_files.links(document.path, document.text):
                self._linked.append(_LinkedFile(link.path, its_format, privacy))

    def _format_of(self, document: SourceDocument, linked_as: Format | None) -> Format | None:
        recognised = formats.recognised(document)
        is_certain = recognised is not None and recognised not in GENERIC_FORMATS
        if is_certain or not document.is_markdown:
            return recognised
        if linked_as is instructions:  # a list of lessons reads the same whether or not CLAUDE.md includes it
            return recognised or instructions
        if linked_as:
            return linked_as
        if self._is_in_a_memory_index(document.path):
            return claude_memory
        return recognised

    def _is_in_a_memory_index(self, path: str) -> bool:
        folder = os.path.dirname(path)
        if folder not in self._indexes:
            self._indexes[folder] = memory_files.index_links(folder)
        return path in self._indexes[folder]

    def _follow_includes(self, document: SourceDocument, privacy: Privacy | None) -> None:
        for path in instructions.included(document):
            if not os.path.isfile(path):
                continue
            if privacy or self._origins.holds(os.path.realpath(path)):
                self._linked.append(_LinkedFile(path, instructions, privacy))
            else:
                reason = f"it includes {os.path.basename(path)} from outside the project. Import that file by itself."
                self._skipped.append(Skipped(document.source, 1, reason))

    def read(self) -> Found:
        while self._linked:
            linked = self._linked.popleft()
            self.add(linked.path, linked.linked_as, linked.privacy)
        names = [known.NAME for known in FORMATS if self._documents[known]]
        found = Found([], self._skipped, [], names, self._private_because, self._paths)
        for known, documents in self._documents.items():
            for result in _results(known, documents):
                if isinstance(result, SourceItem):
                    found.items.append(result)
                elif isinstance(result, Scaffolding):
                    found.scaffolding.append(result)
                else:
                    found.skipped.append(result)
        return found
