"""Which project a folder belongs to, and where that project's KBs are kept."""

from __future__ import annotations

import os
import sys

from kb_recall.errors import RefusedError
from kb_recall.store.checkout import Checkout, ancestors, file_stamp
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
FEATURE_LIST = "features.md"
SETUP_STAMP, HOOKS_FOLDER = "recall-driver", "recall-hooks"  # in the .git of a KB's repository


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

    @property
    def before_upgrade(self) -> str:
        """The folder that keeps kb-recall 0.3.0's files as they were."""
        return self.state("before-upgrade")

    @property
    def git_dir(self) -> str:
        """That of the KB's own repository."""
        return os.path.join(self.folder, ".git")

    @property
    def git_setup_stamp(self) -> str:
        """The paths that the KB repository's settings hold."""
        return f"{sys.prefix}\n{self.git_dir}"

    def lacks_git_setup(self) -> bool:
        """True of a KB cloned by hand, after it or kb-recall has moved, and after its hooks folder was replaced."""
        if not os.path.isdir(self.git_dir):
            return False
        is_stamped = read_small(os.path.join(self.git_dir, SETUP_STAMP)) == self.git_setup_stamp
        return not (is_stamped and HOOKS_FOLDER in read_small(os.path.join(self.git_dir, "config")))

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
    import zlib

    name = plain = _safe(os.path.basename(path))
    checksum = 0
    while name.lower() in map(str.lower, taken):  # one path may have held several projects
        checksum = zlib.crc32(os.fsencode(path), checksum)
        name = f"{plain}-{checksum:08x}"
    return name


def _safe(name: str) -> str:
    name = os.path.basename(name).lstrip(".")
    ours = ("", GLOBAL_KB, "_templates", "config.json", "usage.log", "usage.jsonl")
    return f"project-{name}" if name in ours else name


def all_projects(home: Home) -> list[Project]:
    paths = {name: path for path, name in store_names(home).items()}  # clones may share one KB
    return [Project(home, name, path) for name, path in paths.items()]


def find_project(home: Home, cwd: str) -> Project | None:
    """The project around `cwd`, unless other code has taken the place that it was registered in."""
    project = registered_around(home, cwd)
    if project and doubt_about(project):
        return None
    return project


def doubt_about(project: Project) -> str:
    """Why the code at a project's path may be another project's, and what to do; empty if it is its own."""
    names = store_names(project.home)
    # Git is asked only when a checkout of this store is new, or has changed its settings, such as its remote.
    paths = [path for path, name in names.items() if name == project.name]
    state = repr([(path, _settings_stamp(path)) for path in paths])
    verified = project.cache(f"verified-{paths.index(project.path)}")
    if read_small(verified) == state:
        return ""
    from kb_recall.store import files, ownership

    if doubt := ownership.doubt(project.home, names, project.path):
        return (
            f"{doubt} Run `recall setup` there to give it a KB of its own, "
            f"or `recall setup --same-as {project.name}` if it is the same project."
        )
    try:
        files.write_bytes(verified, state.encode(), durable=False)
    except OSError:
        pass
    return ""


def _settings_stamp(path: str) -> str:
    if checkout := Checkout.of_project(path):
        return file_stamp(os.path.join(checkout.common_dir, "config"))
    return str(os.stat(path).st_ino) if os.path.isdir(path) else ""


def registered_around(home: Home, cwd: str) -> Project | None:
    """What config.json gives for `cwd`. A submodule is part of its parent unless it is registered itself."""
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
    if displaced := registered_around(home, cwd):
        raise RefusedError(doubt_about(displaced))
    raise RefusedError(f"{cwd} is in no registered project. Run `recall setup` in the project first.{known}")


def chosen_projects(home: Home, cwd: str, names: str) -> list[Project]:
    """`all`, a comma list, or else the project around `cwd`; outside any project, all."""
    here = find_project(home, cwd)
    listed = [name.strip() for name in names.split(",") if name.strip()]
    if listed == ["all"] or not (listed or registered_around(home, cwd)):
        projects = [here if here and here.name == each.name else each for each in all_projects(home)]
        return projects or [require_project(home, cwd)]
    chosen = [require_project(home, cwd, name) for name in listed or [""]]
    return list({project.name: project for project in chosen}.values())
