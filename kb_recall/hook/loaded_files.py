"""Which of the files that notes were imported from the host puts in the model's context by itself."""

import os
from functools import cached_property

from kb_recall.hosts.event import Event
from kb_recall.hosts.protocol import Host
from kb_recall.index.provenance import AUTO_MEMORY_PREFIX
from kb_recall.index.queries.imported import SourceInKb
from kb_recall.store import claude_folders, includes
from kb_recall.store.home import read_small
from kb_recall.store.project import GLOBAL_KB, Project

MEMORY_INDEX = "MEMORY.md"  # of auto memory, only this is loaded unasked
# Projects keep the same instructions under several of these names, as links or as copies.
INTERCHANGEABLE_NAMES = (
    "AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md", ".cursorrules", ".windsurfrules", ".clinerules",
)  # fmt: skip
COPIED_SHARE = 0.9  # of its lines; a copy still has a few that name its own agent


class LoadedFiles:
    """It is made for one event, and so never outlives a change to the files."""

    def __init__(self, project: Project, host: Host, event: Event) -> None:
        self._project = project
        self._host = host
        self._event = event
        self._root = os.path.realpath(project.root)
        self._start = self._in_this_worktree(os.path.realpath(event.launch_folder or event.cwd))
        self._by_folder: dict[str, set[str]] = {}
        self._source_folders: dict[str, tuple[str, set[str]]] = {}  # by their names from the root

    def _in_this_worktree(self, folder: str) -> str:
        """An agent that has moved to another worktree still has what it loaded in the first."""
        if relative := self._project.relative("file", folder):
            return os.path.dirname(_joined(self._root, relative))
        return folder

    def has(self, source: SourceInKb) -> bool:
        if source.name.startswith(AUTO_MEMORY_PREFIX):
            return source.name == AUTO_MEMORY_PREFIX + MEMORY_INDEX and self._has_auto_memory()
        if source.slug == GLOBAL_KB:
            return any(path.endswith(os.sep + os.path.normpath(source.name)) for path in self._personal)
        if source.root:  # of another project, whose files may have the same names
            return False
        folder_name, _, name = source.name.rpartition("/")
        if folder_name not in self._source_folders:
            self._source_folders[folder_name] = self._source_folder(_joined(self._root, folder_name))
        folder, loaded = self._source_folders[folder_name]
        path = folder + os.sep + name
        return path in loaded or (name in INTERCHANGEABLE_NAMES and _is_copy(path, loaded))

    def _has_auto_memory(self) -> bool:
        if not self._host.loads_auto_memory(self._event, os.environ):
            return False
        folders = claude_folders.of_memory(self._project.path, os.path.expanduser("~"))
        return any(os.path.isfile(os.path.join(folder, MEMORY_INDEX)) for folder in folders)

    @cached_property
    def _personal(self) -> set[str]:
        return self._with_all_they_bring(self._host.personal_instructions(self._event, os.environ))

    def _source_folder(self, folder: str) -> tuple[str, set[str]]:
        """With what is loaded for it. Every host reads from where it was started, and some from below that too."""
        loaded = self._loaded_down_to(self._start)
        if self._host.reads_nested_instructions and folder.startswith(os.path.join(self._start, "")):
            return folder, loaded | self._loaded_down_to(folder)
        return folder, loaded

    def _loaded_down_to(self, folder: str) -> set[str]:
        """From the project's root."""
        is_inside = folder == self._root or folder.startswith(self._root + os.sep)
        if not is_inside or folder == os.path.dirname(folder):
            return set()
        if folder not in self._by_folder:
            names = self._host.instructions_in(folder, self._event, os.environ)
            paths = [path for name in names if os.path.exists(path := _joined(folder, name))]
            self._by_folder[folder] = self._loaded_down_to(os.path.dirname(folder)) | self._with_all_they_bring(paths)
        return self._by_folder[folder]

    def _with_all_they_bring(self, paths: list[str]) -> set[str]:
        """The files that are there: with the rules in each folder, what each includes and where each link leads."""
        loaded: set[str] = set()
        for folder in filter(os.path.isdir, paths):
            loaded.update(_rules_in(folder))
        waiting = list(filter(os.path.isfile, paths))
        while waiting:
            path = waiting.pop()
            real = os.path.realpath(path)
            if self._host.follows_includes and real not in loaded:
                waiting += filter(os.path.isfile, includes.paths_in(read_small(path), os.path.dirname(path)))
            loaded.update((path, real))
        return loaded


def _joined(folder: str, name: str) -> str:
    return os.path.normpath(os.path.join(folder, name))


def _rules_in(top: str) -> list[str]:
    """Each by its own path, and by where it really is."""
    paths = []
    for folder, subfolders, names in os.walk(top):
        real_folder = os.path.realpath(folder)
        for name in [*names, *subfolders]:
            path = os.path.join(folder, name)
            paths += [path, os.path.join(real_folder, name)]
            if os.path.islink(path):
                paths.append(os.path.realpath(path))
    return paths


def _is_copy(path: str, loaded: set[str]) -> bool:
    lines = _lines_of(path)
    if not lines:
        return False
    if os.path.realpath(path) in loaded:
        return True
    originals = [each for each in loaded if os.path.basename(each) in INTERCHANGEABLE_NAMES]
    return any(len(lines & _lines_of(original)) >= COPIED_SHARE * len(lines) for original in originals)


def _lines_of(path: str) -> set[str]:
    """Without headings, since a copy's title is often its own name."""
    if not os.path.isfile(path):
        return set()
    lines = map(str.strip, read_small(path).splitlines())
    return {line for line in lines if line and not line.startswith("#")}
