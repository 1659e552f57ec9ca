"""Finding the files that are worth importing, by their names and places alone."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterator

from kb_recall.importers import (
    agent_memory,
    decision_records,
    kiro,
    lesson_files,
    memory_files,
    mulch,
    serena,
    windsurf,
)
from kb_recall.importers.formats import FORMATS
from kb_recall.importers.origin import TOOL_FOLDERS
from kb_recall.importers.source_document import comparable
from kb_recall.store import claude_folders

MAX_DEPTH = 5
MAX_FOLDERS = 100_000
MAX_FOLDERS_UNASKED = 1000  # for `discover`, which must not hold up a setup
_READABLE = re.compile(r"\.(?:md|mdc|mdx|markdown|txt|jsonl?|cursorrules|windsurfrules|clinerules)(?:\.[^/]*)?$")
_LOOSE_FILE = re.compile(
    r"(?!\.|readme|licen[cs]e|change|contributing|code_of|security\.).*\.(?:mdc?|markdown|json|md\.sample)"
)
_PROJECT_SIGNS = TOOL_FOLDERS | {
    ".git", ".hg", "package.json", "pyproject.toml", "cargo.toml", "go.mod", "pom.xml", "src",
    "claude.md", "agents.md", ".cursorrules", ".windsurfrules",
}  # fmt: skip
_NOT_OWN = frozenset({
    "__pycache__", "build", "dist", "fixtures", "node_modules", "site-packages", "target", "testdata", "third_party",
    "vendor", "venv",
})  # fmt: skip
# Such a folder is suggested as a whole, in place of its files.
_FOLDERS = (
    r"\.(?:cursor|claude)/rules|memory-bank|reporecall-memories",
    *(known.FOLDER for known in (agent_memory, decision_records, kiro, lesson_files, mulch, serena, windsurf)),
)
_FORMAT_FOLDER = re.compile(rf".*?/(?:{'|'.join(_FOLDERS)})(?=/)", re.IGNORECASE)
_OVER_TOPICS = re.compile(rf"/(?:{lesson_files.FOLDER}|{serena.FOLDER})$")  # there, `build` is a topic
_HIDDEN_FOLDERS = (".adr", ".adrs", ".decisions", ".planning")


def discover(project_root: str, user_home: str) -> list[str]:
    """The files and folders to suggest for a project, each once however many links lead to it."""
    root = os.path.abspath(project_root)
    paths = [folder for folder in claude_folders.of_memory(root, user_home) if _markdown_in(folder)]
    named_folder = decision_records.folder_named_in(os.path.join(root, decision_records.POINTER))
    for path in sorted(_in_known_places(root, MAX_FOLDERS_UNASKED), key=os.path.islink):
        if not os.path.isfile(path) or not os.path.getsize(path):
            continue
        if format_folder := _FORMAT_FOLDER.match(path.replace(os.sep, "/"), len(root)):
            paths.append(path[: format_folder.end()])
        elif os.path.dirname(path) == named_folder:
            paths.append(named_folder)
        else:
            paths.append(path)
    by_real_path: dict[str, str] = {}
    for path in dict.fromkeys(paths):
        by_real_path.setdefault(os.path.realpath(path), path)
    return list(by_real_path.values())


def files_to_import(folder: str) -> list[str]:
    """Links come last. A project's own markdown is its documentation, while any other folder's may all be notes."""
    names = sorted(os.listdir(folder))
    if is_project(folder):
        loose = [name for name in names if name.lower() == memory_files.INDEX]
    else:
        loose = [name for name in names if _LOOSE_FILE.fullmatch(name.lower())]
    paths = [*_in_known_places(folder, MAX_FOLDERS), *(os.path.join(folder, name) for name in loose)]
    return sorted(paths, key=os.path.islink)


def is_project(folder: str) -> bool:
    return any(name.lower() in _PROJECT_SIGNS for name in os.listdir(folder))


def has_readable_suffix(path: str) -> bool:
    return bool(_READABLE.search(comparable(path)))


def _markdown_in(folder: str) -> list[str]:
    return [entry.path for entry in _entries(folder) if entry.name.lower().endswith(".md")]


def _entries(folder: str) -> list[os.DirEntry[str]]:
    """Empty if it cannot be read."""
    try:
        return sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return []


def _in_known_places(top: str, most_folders: int) -> Iterator[str]:
    """Breadth first, so that what a limit leaves out is the deepest."""
    waiting = deque([(top, 0)])
    seen: set[str] = set()
    while waiting and len(seen) < most_folders:
        folder, depth = waiting.popleft()
        entries = _entries(folder)
        real = os.path.realpath(folder)
        is_another_repository = depth > 0 and any(entry.name == ".git" for entry in entries)
        if real in seen or is_another_repository:
            continue
        seen.add(real)
        for entry in entries:
            if entry.name == decision_records.POINTER:
                yield from _markdown_in(decision_records.folder_named_in(entry.path))
            elif has_readable_suffix(entry.name) and not os.path.isdir(entry):
                if _is_in_known_place(entry, depth):
                    yield entry.path
            elif depth < MAX_DEPTH and _is_searched(entry):
                waiting.append((entry.path, depth + 1))


def _is_in_known_place(file: os.DirEntry[str], depth: int) -> bool:
    is_page_about_an_agent = depth > 0 and file.name in ("agents.md", "claude.md", "gemini.md")  # as in docs/agents.md
    is_macos_metadata = file.name.startswith("._")
    if is_page_about_an_agent or is_macos_metadata:
        return False
    path = comparable(file.path)
    return any(known.PLACE.search(path) for known in FORMATS)


def _is_searched(entry: os.DirEntry[str]) -> bool:
    name = entry.name.lower()
    if name in TOOL_FOLDERS or name == "rules":  # often links to a shared copy
        return os.path.isdir(entry)
    if name.startswith(".") and name not in _HIDDEN_FOLDERS:
        return False
    if name in _NOT_OWN and not _OVER_TOPICS.search(comparable(os.path.dirname(entry.path))):
        return False
    return entry.is_dir(follow_symlinks=False)
