"""Which project a folder belongs to, and where that project's KBs are kept."""

from __future__ import annotations

import os
import sys

from kb_recall.errors import RefusedError
from kb_recall.store.checkout import Checkout, ancestors
from kb_recall.store.home import Home, read_json_object, read_small, real_path
from kb_recall.store.settings import PROJECT_SETTINGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1
PROJECT_KB, PERSONAL_KB, GLOBAL_KB = "_project", "_personal", "_global"
PRIVATE_KBS = (PERSONAL_KB, GLOBAL_KB)
STANDING_KBS = (PROJECT_KB, *PRIVATE_KBS)  # they apply on every branch
README = "README.md"
DRIVER_STAMP = "recall-driver"


class Project:
    def __init__(self, home: Home, name: str, path: str, root: str = "") -> None:
        self.home = home
        self.name = name
        self.path = path  # as registered
        self.root = root or path  # the worktree in use
        self.folder = os.path.join(home.path, name)
        self.checkout = Checkout.around(self.root)

    def kb_folder(self, slug: str) -> str:
        return (self.home.path if slug == GLOBAL_KB else self.folder) + os.sep + slug

    def readme_path(self, slug: str) -> str:
        """The KB's README, in the letter case that it was saved with."""
        folder = self.kb_folder(slug)
        names = os.listdir(folder) if os.path.isdir(folder) else []
        return os.path.join(folder, min((name for name in names if is_readme(name)), default=README))

    def cache(self, *parts: str) -> str:
        return self.home.cache("projects", self.name, *parts)

    def state(self, *parts: str) -> str:
        return self.home.state("projects", self.name, *parts)

    def setting(self, name: str) -> Any:
        key, default, _ = PROJECT_SETTINGS[name]
        return self.home.typed(key, default, self.home.by_project(key).get(self.path))

    def branch(self) -> str:
        return self.checkout.branch() if self.checkout else ""

    def is_trunk(self, branch: str) -> bool:
        return self.is_named_trunk(branch) or bool(self.checkout and branch == self.checkout.remote_default())

    def is_named_trunk(self, branch: str) -> bool:
        names = self.home.setting("trunk_branches")
        return any(branch.startswith(name[:-1]) if name.endswith("*") else branch == name for name in names)

    def manifest(self) -> dict[str, Any]:
        """kb.json, empty until the first write. Refuses a format that this release does not know."""
        path = os.path.join(self.folder, "kb.json")
        try:
            manifest = read_json_object(path)
        except RefusedError:
            if "<<<<<<<" not in (text := read_small(path)) or text.count('"format"') != text.count(
                f'"format": {FORMAT},'
            ):
                raise
            return {"format": FORMAT}  # left in conflict by git; `recall sync` mends it
        if manifest and manifest.get("format") != FORMAT:
            raise RefusedError(
                f"{self.folder} is in a format that this release does not know (kb.json), so it is left untouched. "
                "Upgrade kb-recall."
            )
        return manifest

    def lacks_merge_driver(self) -> bool:
        """True of a KB cloned by hand, and after kb-recall is installed somewhere else."""
        git_dir = os.path.join(self.folder, ".git")
        return read_small(os.path.join(git_dir, DRIVER_STAMP)) != sys.prefix and os.path.isdir(git_dir)

    def relative(self, path: str, cwd: str) -> str:
        """A file's path from the root of whichever worktree it is in; empty if it is in none."""
        full = os.path.normpath(os.path.join(cwd, path))
        if not full.startswith(os.path.join(self.root, "")):
            full = os.path.realpath(full)
        for folder in ancestors(full)[1:]:
            if folder in (self.root, self.path) or ((other := Checkout.at(folder)) and other.main_root == self.path):
                return full[len(folder) :].lstrip(os.sep).replace(os.sep, "/")
        return ""


def is_readme(name: str) -> bool:
    return name.lower() == "readme.md"


def is_journal(name: str) -> bool:
    return name.lower().startswith("memories-") and name.lower().endswith(".md")


def is_kb_file(name: str) -> bool:
    return (is_journal(name) or is_readme(name)) and name == name.encode(errors="replace").decode()


def store_names(home: Home) -> dict[str, str]:
    """Each registered path, with the name of its folder in the store."""
    paths = home.config.get("projects") or []
    recorded = {path: name for path, name in home.by_project("stores").items() if name == _safe(str(name))}
    names: dict[str, str] = {}
    for path in map(real_path, map(str, paths if isinstance(paths, list) else [paths])):
        if path not in names:
            names[path] = recorded.get(path) or unused_name(path, [*recorded.values(), *names.values()])
    return names


def unused_name(path: str, taken: list[str]) -> str:
    name = _safe(os.path.basename(path))
    if name.lower() not in map(str.lower, taken):
        return name
    import zlib

    return f"{name}-{zlib.crc32(os.fsencode(path)):08x}"


def _safe(name: str) -> str:
    name = os.path.basename(name).lstrip(".")
    ours = ("", GLOBAL_KB, "_templates", "config.json", "usage.log", "usage.jsonl")
    return f"project-{name}" if name in ours else name


def all_projects(home: Home) -> list[Project]:
    paths = {name: path for path, name in store_names(home).items()}  # clones may share one KB
    return [Project(home, name, path) for name, path in paths.items()]


def find_project(home: Home, cwd: str) -> Project | None:
    """The registered project around `cwd`. A submodule is part of its parent unless it is registered itself."""
    names = store_names(home)
    in_other_repository = False
    for folder in ancestors(os.path.realpath(cwd)):
        checkout = Checkout.at(folder)
        path = checkout.main_root if checkout and folder not in names else folder
        if path in names:
            return None if in_other_repository and checkout else Project(home, names[path], path, folder)
        in_other_repository |= bool(checkout and not checkout.is_submodule)
    return None


def require_project(home: Home, cwd: str, name: str = "") -> Project:
    """The project with this name or path, or else the one around `cwd`."""
    here = find_project(home, cwd)
    if here and name in ("", here.name):
        return here
    projects = all_projects(home)
    named = [project for project in projects if project.name.lower() == name.lower()]
    found = named[0] if named else find_project(home, real_path(name)) if os.path.isabs(name) else None
    if found:
        return here if here and here.name == found.name else found
    known = f" Registered: {', '.join(project.name for project in projects)}." if projects else ""
    if name:
        raise RefusedError(f"No project has that name.{known}")
    raise RefusedError(f"{cwd} is in no registered project. Run `recall setup` in the project first.{known}")


def chosen_projects(home: Home, cwd: str, names: str) -> list[Project]:
    """`all`, a comma list, or else the project around `cwd`; outside any project, all."""
    here, listed = find_project(home, cwd), [name.strip() for name in names.split(",") if name.strip()]
    if listed == ["all"] or not (listed or here):
        projects = [here if here and here.name == each.name else each for each in all_projects(home)]
        return projects or [require_project(home, cwd)]
    chosen = [require_project(home, cwd, name) for name in listed or [""]]
    return list({project.name: project for project in chosen}.values())
