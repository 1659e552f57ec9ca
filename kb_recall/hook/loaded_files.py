"""Which of the files that notes were imported from the host puts in the model's context by itself."""

import os
import re
from functools import cached_property

from kb_recall.delivery.held_back import HostsCopy
from kb_recall.hosts.event import Event
from kb_recall.hosts.protocol import Host
from kb_recall.index.imported_words import bare_words
from kb_recall.index.provenance import AUTO_MEMORY_PREFIX
from kb_recall.index.queries.imported import SourceInKb
from kb_recall.store import claude_folders, includes
from kb_recall.store.home import read_small
from kb_recall.store.project import GLOBAL_KB, PRIVATE_KBS, Project

MEMORY_INDEX = "MEMORY.md"  # of auto memory, only this is loaded unasked
# Projects keep the same instructions under several of these names, as links or as copies.
INTERCHANGEABLE_NAMES = (
    "AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md", ".cursorrules", ".windsurfrules", ".clinerules",
)  # fmt: skip
PERSONAL_ENDINGS = (".local.md", ".override.md")  # each person has a file of their own by such a name


class LoadedFiles:
    """It is made for one event, and so never outlives a change to the files."""

    def __init__(self, project: Project, host: Host, event: Event) -> None:
        self._project = project
        self._host = host
        self._event = event
        self._root = os.path.realpath(project.root)
        self._start = self._in_this_worktree(os.path.realpath(event.launch_folder or event.cwd))
        self._bytes_left = host.most_instruction_bytes(self._root, os.environ)
        self._cuts: dict[str, int] = {}  # by path, how many bytes the host reads of a file that it cuts
        self._by_folder: dict[str, set[str]] = {}
        self._source_folders: dict[str, tuple[str, set[str]]] = {}  # by their names from the root

    def _in_this_worktree(self, folder: str) -> str:
        """An agent that has moved to another worktree still has what it loaded in the first."""
        if relative := self._project.relative("file", folder):
            return os.path.dirname(_joined(self._root, relative))
        return folder

    def copy_of(self, source: SourceInKb) -> HostsCopy:
        if source.name.startswith(AUTO_MEMORY_PREFIX):
            return HostsCopy(source.name == AUTO_MEMORY_PREFIX + MEMORY_INDEX and self._has_auto_memory())
        if source.slug == GLOBAL_KB:
            return HostsCopy(any(path.endswith(os.sep + os.path.normpath(source.name)) for path in self._personal))
        if source.root:  # of another project, whose files may have the same names
            return HostsCopy()
        folder_name, _, name = source.name.rpartition("/")
        if folder_name not in self._source_folders:
            self._source_folders[folder_name] = self._source_folder(_joined(self._root, folder_name))
        folder, loaded = self._source_folders[folder_name]
        path = folder + os.sep + name
        if name in INTERCHANGEABLE_NAMES and path not in loaded:
            path = os.path.realpath(path)
        may_be_a_teammates = name.endswith(PERSONAL_ENDINGS) and source.slug not in PRIVATE_KBS
        if path in loaded and path not in self._cuts and not may_be_a_teammates:
            return HostsCopy(is_whole=True)
        alike = loaded & {path}
        if name in INTERCHANGEABLE_NAMES:
            alike |= {each for each in loaded if os.path.basename(each) in INTERCHANGEABLE_NAMES}
        if not alike:
            return HostsCopy()
        return HostsCopy(words=bare_words("\n".join([name, *map(self._loaded_text, alike)])))

    def _loaded_text(self, path: str) -> str:
        return read_small(path).encode()[: self._cuts.get(path)].decode(errors="ignore")

    def _count_against_limit(self, paths: list[str]) -> None:
        for path in paths:
            if self._bytes_left is None:
                return
            size = os.path.getsize(path)
            if size > self._bytes_left:
                self._cuts[path] = self._cuts[os.path.realpath(path)] = self._bytes_left
            self._bytes_left = max(self._bytes_left - size, 0)

    @cached_property
    def _excluded_globs(self) -> list[str]:
        return self._host.excluded_instructions(self._root, self._event, os.environ)

    def _is_allowed(self, path: str) -> bool:
        return not any(_matches(path, glob) for glob in self._excluded_globs)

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
            above = self._loaded_down_to(os.path.dirname(folder))
            self._count_against_limit(paths)
            self._by_folder[folder] = above | self._with_all_they_bring(paths)
        return self._by_folder[folder]

    def _with_all_they_bring(self, paths: list[str]) -> set[str]:
        """The files that are there: with the rules in each folder, what each includes and where each link leads."""
        loaded: set[str] = set()
        for folder in filter(os.path.isdir, paths):
            loaded.update(filter(self._is_allowed, _rules_in(folder)))
        waiting = list(filter(os.path.isfile, paths))
        while waiting:
            path = waiting.pop()
            if not self._is_allowed(path):
                continue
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


def _matches(path: str, glob: str) -> bool:
    """Loosely, since a note that is pushed twice does less harm than one that is missed."""
    from fnmatch import fnmatch  # few people exclude anything

    loose = re.sub(r"\{.*\}|\*\*/", "*", os.path.expanduser(glob))
    return fnmatch(path, f"*{loose}")
