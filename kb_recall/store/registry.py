"""Which project a folder or a name stands for, among those that config.json lists."""

from __future__ import annotations

import os
from contextlib import suppress

from kb_recall.errors import RefusedError
from kb_recall.store import birthmarks, files
from kb_recall.store.checkout import Checkout, ancestors, file_stamp
from kb_recall.store.home import Home, read_small, real_path
from kb_recall.store.project import Project
from kb_recall.store.store_names import store_names


def all_projects(home: Home) -> list[Project]:
    paths = {name: path for path, name in store_names(home).items()}  # clones may share one store
    return [Project(home, name, path) for name, path in paths.items()]


def find_project(home: Home, cwd: str) -> Project | None:
    """The project around `cwd`, unless other code has taken the place that it was registered in."""
    project = _trusted_around(home, cwd)
    if not project and _follow_move(home, cwd):
        return _trusted_around(home, cwd)
    return project


def _trusted_around(home: Home, cwd: str) -> Project | None:
    project = registered_around(home, cwd)
    if project and doubt_about(project):
        return None
    return project


def _follow_move(home: Home, cwd: str) -> bool:
    """Returns whether a repository around `cwd` was a project's at another path, and is now registered at this."""
    for checkout in filter(None, map(Checkout.at, ancestors(os.path.realpath(cwd)))):
        birthmark = birthmarks.of_repository(checkout)
        former = birthmarks.last_sighting(home, birthmark)
        if former and _is_still_wanted(home, former) and birthmarks.at(former.path) != birthmark:
            from kb_recall.store import relocation  # it brings git, which a hook rarely needs

            with suppress(OSError):  # a store that cannot be written
                relocation.follow(home, former, checkout.main_root)
                return True
    return False


def _is_still_wanted(home: Home, former: birthmarks.Sighting) -> bool:
    """Not if the person has taken the project out of config.json."""
    names = store_names(home)
    return former.path in names or former.store in names.values()


def registered_around(home: Home, cwd: str) -> Project | None:
    """What config.json gives for `cwd`. A submodule is part of its parent unless it is registered itself."""
    names = store_names(home)
    has_passed_a_repository = False
    for folder in ancestors(os.path.realpath(cwd)):
        checkout = Checkout.at(folder)
        path = folder
        if checkout and folder not in names:
            path = checkout.main_root
        if path in names:
            if checkout and has_passed_a_repository:
                return None  # a repository that merely lies inside a registered one
            return Project(home, names[path], path, folder)
        if checkout and not checkout.is_submodule:
            has_passed_a_repository = True
    return None


def doubt_about(project: Project) -> str:
    """Why the code at a project's path may be another project's, and what to do; empty if it is its own."""
    names = store_names(project.home)
    # Git is asked only when a checkout of this store is new, or has changed its settings, such as its remote.
    paths = [path for path, name in names.items() if name == project.name]
    state = repr([(path, _settings_stamp(path)) for path in paths])
    last_verified = project.cache(f"belongs-{paths.index(project.path)}")
    if read_small(last_verified) == state:
        return ""
    from kb_recall.store import ownership  # it brings git, which a hook rarely needs

    if doubt := ownership.doubt(project.home, names, project.path):
        return (
            f"{doubt} Run `recall setup` there to give it a KB of its own, "
            f"or `recall setup --same-as {project.name}` if it is the same project."
        )
    birthmarks.record(project.home, birthmarks.Sighting(project.name, project.path))
    with suppress(OSError):
        files.write_bytes(last_verified, state.encode(), durable=False)
    return ""


def _settings_stamp(path: str) -> str:
    if checkout := Checkout.of_project(path):
        return file_stamp(os.path.join(checkout.common_dir, "config"))
    if os.path.isdir(path):
        return str(os.stat(path).st_ino)
    return ""


def require_project(home: Home, cwd: str, name: str = "") -> Project:
    """The project with this name or path, or else the one around `cwd`."""
    here = find_project(home, cwd)
    if here and name in ("", here.name):
        return here
    if name:
        return _in_the_worktree_at_hand(_named(home, name), here)
    if displaced := registered_around(home, cwd):
        raise RefusedError(doubt_about(displaced))
    raise RefusedError(f"{cwd} is in no registered project. {_way_into_one(home, cwd)}")


def _way_into_one(home: Home, cwd: str) -> str:
    from kb_recall.store import relocation  # it brings git, which a hook rarely needs

    if inside := names_of_projects_in(home, cwd):
        return f"It holds {', '.join(inside)}. Work from inside one, or give a tool that name as its `project`."
    for project in all_projects(home):
        if not os.path.isdir(project.path) and (folder := relocation.possible_new_place(project, real_path(cwd))):
            return f"If {project.name} has moved here, run `recall setup --same-as {project.name}` in {folder}."
    return f"Run `recall setup` in the project first.{_choices(home)}"


def names_of_projects_in(home: Home, folder: str) -> list[str]:
    """Those that stand somewhere below it."""
    start = os.path.join(real_path(folder), "")
    names = [name for path, name in store_names(home).items() if path.startswith(start) and os.path.isdir(path)]
    return list(dict.fromkeys(names))


def chosen_projects(home: Home, cwd: str, names: str) -> list[Project]:
    """`all`, a comma list, or else the project around `cwd`; outside any project, all."""
    listed = [name.strip() for name in names.split(",") if name.strip()]
    if listed == ["all"] or not (listed or registered_around(home, cwd)):
        here = find_project(home, cwd)
        projects = [_in_the_worktree_at_hand(project, here) for project in all_projects(home)]
        return projects or [require_project(home, cwd)]
    chosen = [require_project(home, cwd, name) for name in listed or [""]]
    return list({project.name: project for project in chosen}.values())


def _named(home: Home, name_or_path: str) -> Project:
    for project in all_projects(home):
        if project.name.lower() == name_or_path.lower():
            return project
    if os.path.isabs(name_or_path) and (at_path := find_project(home, real_path(name_or_path))):
        return at_path
    raise RefusedError(f"No project has that name.{_choices(home)}")


def _in_the_worktree_at_hand(project: Project, here: Project | None) -> Project:
    if here and here.name == project.name:
        return here
    return project


def _choices(home: Home) -> str:
    names = ", ".join(project.name for project in all_projects(home))
    return f" Registered: {names}." if names else ""
