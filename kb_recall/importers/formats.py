"""The table of outside formats: finding their files, and reading a file or a folder of them."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from kb_recall.errors import RefusedError
from kb_recall.importers import (
    agentsmesh,
    claude_memory,
    cline,
    cursor,
    instructions,
    lessons,
    memory_files,
    reporecall,
)
from kb_recall.importers.item import Found, Item, Skipped
from kb_recall.importers.origin import TOOL_FOLDERS, Audience, Origins, Privacy
from kb_recall.importers.source_document import Document, Format, comparable
from kb_recall.store import journal
from kb_recall.store.note import ID

# The first to recognise a file reads it.
FORMATS: tuple[Format, ...] = (agentsmesh, reporecall, claude_memory, cursor, instructions, cline, lessons)

MAX_DEPTH = 5
DISCOVERY_FOLDERS = 1000
_READABLE = re.compile(r"\.(?:md|mdc|mdx|markdown|txt|json|cursorrules|clinerules)(?:\.[^/]*)?$")
_LOOSE = re.compile(
    r"(?!readme|licen[cs]e|change|contributing|code_of|security\.).*\.(?:mdc?|markdown|json|md\.sample)"
)
_PROJECT_SIGNS = frozenset({".git", ".hg", "package.json", "pyproject.toml", "cargo.toml", "go.mod", "pom.xml", "src"})
_ROOT_FILES = ("claude.md", "agents.md", ".cursorrules")
_NOT_OWN = frozenset({
    "__pycache__", "build", "dist", "fixtures", "node_modules", "site-packages", "target", "testdata", "third_party",
    "vendor", "venv",
})  # fmt: skip
_FORMAT_FOLDER = re.compile(r".*?[/\\](?:\.(?:cursor|claude)[/\\]rules|memory-bank|reporecall-memories)(?=[/\\])", re.I)
_OWN_NOTE = re.compile(rf"[-*] \*\*[\d-]+\*\* \[id:{ID}\]")
_JOURNAL_ADVICE = (
    "is a kb-recall journal. Run `recall export` where it is from and import that, or copy the file into a KB's folder."
)
_KINDS = f"recall import reads: {', '.join(each.NAME for each in FORMATS)}, and its own export."


def read(path: str, user_home: str | None = None, audience: Audience | None = None) -> Found:
    """The items of a file or a folder. Raises RefusedError if there is nothing there that can be read."""
    path = os.path.abspath(path)
    if not os.path.exists(path):
        raise RefusedError(f"{path} does not exist. Give a file or a folder.")
    is_folder = os.path.isdir(path)
    folder = path if is_folder else os.path.dirname(path)
    batch = _Batch(Origins(folder, user_home or os.path.expanduser("~"), audience))
    if is_folder:
        batch.add_folder(path)
    else:
        batch.add(path)
    found = batch.read()
    if not found.formats and not found.skipped:
        raise RefusedError(f"{path} {'holds no file of a' if is_folder else 'is of no'} known kind. {_KINDS}")
    if not is_folder and not found.items and found.skipped:
        source, line, reason = found.skipped[0]
        raise RefusedError(f"{source}, line {line}: {reason}" if found.formats else reason)
    return found


def discover(project_root: str, user_home: str) -> list[str]:
    """The files and folders that are worth importing for a project, found by their names alone."""
    root, paths = os.path.abspath(project_root), []
    for folder in claude_memory.folders(root, user_home):
        with suppress(OSError):
            if any(name.lower().endswith(".md") for name in os.listdir(folder)):
                paths.append(folder)
    for path in sorted(_in_known_places(root, DISCOVERY_FOLDERS), key=os.path.islink):
        if os.path.isfile(path) and os.path.getsize(path):
            own_folder = _FORMAT_FOLDER.match(path, len(root))
            paths.append(root + own_folder[0] if own_folder else path)
    unique: dict[str, str] = {}
    for path in dict.fromkeys(paths):
        unique.setdefault(os.path.realpath(path), path)
    return list(unique.values())


def _in_known_places(top: str, most_folders: int = 100_000) -> Iterator[str]:
    """Breadth first, so that what a limit leaves out is the deepest."""
    folders, seen = deque([(top, 0)]), set[str]()
    while folders and len(seen) < most_folders:
        folder, depth = folders.popleft()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            continue
        real = os.path.realpath(folder)
        if real in seen or (depth and any(entry.name == ".git" for entry in entries)):
            continue
        seen.add(real)
        for entry in entries:
            name = entry.name.lower()
            if _READABLE.search(name) and not os.path.isdir(entry):
                is_page = depth and entry.name in ("agents.md", "claude.md", "gemini.md")  # as in docs/agents.md
                if not is_page and _is_in_known_place(entry):
                    yield entry.path
            elif depth < MAX_DEPTH and _is_searched(entry):
                folders.append((entry.path, depth + 1))


def _is_in_known_place(entry: os.DirEntry[str]) -> bool:
    path = comparable(entry.path)
    return not entry.name.startswith("._") and any(each.PLACE.search(path) for each in FORMATS)  # `._x` is macOS's


def _is_searched(entry: os.DirEntry[str]) -> bool:
    name = entry.name.lower()
    if name in TOOL_FOLDERS or name == "rules":  # often links to a shared copy
        return os.path.isdir(entry)
    return not name.startswith(".") and name not in _NOT_OWN and entry.is_dir(follow_symlinks=False)


class _Batch:
    """The files of one import by format, each only once however many links and includes lead to it."""

    def __init__(self, origins: Origins) -> None:
        self._origins = origins
        self._documents: dict[Format, list[Document]] = {each: [] for each in FORMATS}
        self._skipped: list[Skipped] = []
        self._seen: set[str] = set()
        self._linked: deque[tuple[str, Format, Privacy | None]] = deque()
        self._private_because: dict[str, str] = {}
        self._indexes: dict[str, dict[str, list[str]]] = {}

    def add_folder(self, folder: str) -> None:
        try:
            names = sorted(os.listdir(folder))
        except OSError as error:
            raise RefusedError(f"{folder} cannot be read: {error.strerror}.") from None
        paths = list(_in_known_places(folder))
        lower = {name.lower() for name in names}
        is_project = not lower.isdisjoint(_PROJECT_SIGNS | TOOL_FOLDERS) or not lower.isdisjoint(_ROOT_FILES)
        if is_project:
            paths += [os.path.join(folder, name) for name in names if name.lower() == memory_files.INDEX]
        else:
            loose = (name for name in names if _LOOSE.fullmatch(name.lower()) and not name.startswith("."))
            paths += [os.path.join(folder, name) for name in loose]
        for path in sorted(paths, key=os.path.islink):
            self.add(path)
        # Other markdown beside auto memory is part of it, and as private.
        memory = {os.path.dirname(document.path) for document in self._documents[claude_memory]}
        if folder in memory and not is_project:
            for each in (cline, lessons):
                self._documents[claude_memory] += self._documents[each]
                self._documents[each] = []

    def add(self, path: str, linked_as: Format | None = None, privacy: Privacy | None = None) -> None:
        real, source = os.path.realpath(path), self._origins.source(path)
        if real in self._seen or not os.path.isfile(real) or not _READABLE.search(comparable(path)):
            return
        self._seen.add(real)
        privacy = privacy or self._origins.privacy(path, real)
        if privacy:
            self._private_because[source] = privacy.reason
        try:
            document = Document(path, source, privacy.scope if privacy else None)
        except (RefusedError, OSError) as error:
            reason = f"{path} cannot be read: {error.strerror}." if isinstance(error, OSError) else str(error)
            self._skipped.append(Skipped(source, 1, reason))
            return
        if _OWN_NOTE.match(document.text, journal.first_entry(document.text)):
            self._skipped.append(Skipped(source, 1, f"{path} {_JOURNAL_ADVICE}"))
            return
        if not (found := self._format_of(document, linked_as)):
            if document.is_markdown and document.text.strip():
                self._skipped.append(Skipped(source, 1, f"{path} is of no known kind. {_KINDS}"))
            return
        self._documents[found].append(document)
        if found is instructions:
            self._follow_includes(document, privacy)
        elif document.name == memory_files.INDEX:
            self._linked += ((link.path, found, privacy) for link in memory_files.links(path, document.text))

    def _format_of(self, document: Document, linked_as: Format | None) -> Format | None:
        found = next((each for each in FORMATS if each.recognises(document)), None)
        if found not in (None, lessons, cline) or not document.is_markdown:
            return found
        if linked_as:  # a list of lessons reads the same whether or not CLAUDE.md includes it
            return found or linked_as if linked_as is instructions else linked_as
        folder = os.path.dirname(document.path)
        if folder not in self._indexes:
            self._indexes[folder] = memory_files.index_links(folder)
        return claude_memory if document.path in self._indexes[folder] else found

    def _follow_includes(self, document: Document, privacy: Privacy | None) -> None:
        for path in filter(os.path.isfile, instructions.included(document)):
            if privacy or self._origins.holds(os.path.realpath(path)):
                self._linked.append((path, instructions, privacy))
            else:
                reason = f"it includes {os.path.basename(path)} from outside the project. Import that file by itself."
                self._skipped.append(Skipped(document.source, 1, reason))

    def read(self) -> Found:
        while self._linked:
            self.add(*self._linked.popleft())
        names = [each.NAME for each in FORMATS if self._documents[each]]
        found = Found([], self._skipped, names, self._private_because)
        for each, documents in self._documents.items():
            for result in each.read(documents):
                if isinstance(result, Item):
                    found.items.append(result)
                else:
                    found.skipped.append(result)
        return found
