"""Giving a checkout its store: the one that the same project already has, or else a new one."""

from __future__ import annotations

import os
from contextlib import suppress

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.store import assignment, birthmarks, config, ownership
from kb_recall.store.checkout import Checkout
from kb_recall.store.code_repository import CodeRepository
from kb_recall.store.home import Home
from kb_recall.store.project import Project
from kb_recall.store.registry import registered_around
from kb_recall.store.store_names import store_names, unused_name


def register(home: Home, cwd: str, same_as: str = "") -> Project:
    """Add the project around `cwd` to config.json. `same_as` names its store, on the person's word."""
    with config.editing(home) as settings:
        path, root = _project_folders(home, os.path.realpath(cwd))
        names = store_names(home)
        if same_as or path not in names or ownership.doubt(home, names, path):
            code = CodeRepository(path)
            store = _existing_store(home, same_as) if same_as else _store_for(home, names, code)
            names = assignment.assign(home, settings, path, store)
            with suppress(git.GitError):
                ownership.admit(home, store, code, is_vouched_for=bool(same_as))
        settings["stores"] = names
        birthmarks.record(home, birthmarks.Sighting(names[path], path))
    return Project(home, names[path], path, root)


def look_alikes(project: Project) -> list[str]:
    """Other stores that this project may be a continuation of, though it could not be shown."""
    home = project.home
    code = CodeRepository(project.path)
    found = []
    for store in _stores(home):
        founder = ownership.founder_of(home, store)
        was_here = bool(founder and founder.path == project.path)
        with suppress(git.GitError):
            if store != project.name and (was_here or code.has_any(ownership.stated_identity(home, store).roots)):
                found.append(store)
    return found


def _project_folders(home: Home, cwd: str) -> tuple[str, str]:
    """The path to register, and the worktree in use."""
    checkout = Checkout.around(cwd)
    known = registered_around(home, cwd)
    # A submodule, or a repository inside a registered folder, gets a KB of its own.
    if known and not (checkout and checkout.root.startswith(os.path.join(known.root, ""))):
        return known.path, known.root
    if checkout:
        return checkout.main_root, checkout.root
    return cwd, cwd


def _stores(home: Home) -> list[str]:
    """Every folder of the store that has a kb.json."""
    return [name for name in sorted(os.listdir(home.path)) if os.path.isfile(os.path.join(home.path, name, "kb.json"))]


def _existing_store(home: Home, name: str) -> str:
    stores = _stores(home)
    if name not in stores:
        raise RefusedError(f"No project has that name. These have a KB: {', '.join(stores) or 'none'}.")
    return name


def _store_for(home: Home, names: dict[str, str], code: CodeRepository) -> str:
    other_checkouts = {path: store for path, store in names.items() if path != code.folder and os.path.isdir(path)}
    with suppress(git.GitError):
        if store := _founded_by(home, code) or _of_another_clone(home, names, other_checkouts, code):
            return store
    # A store of kb-recall 0.3.0 has no kb.json to say whose it is, so a moved checkout claims it by its name.
    taken = [store for store in _stores(home) if not _is_anyones(home, store)]
    return unused_name(code.folder, [*taken, *other_checkouts.values()])


def _founded_by(home: Home, code: CodeRepository) -> str:
    """The store that was made for this very checkout, wherever it stood then."""
    for store in _stores(home):
        founder = ownership.founder_of(home, store)
        if founder and founder.is_the(code):
            return store
    return ""


def _of_another_clone(home: Home, names: dict[str, str], other_checkouts: dict[str, str], code: CodeRepository) -> str:
    """The store of a clone of the same project, whether that is still in use or has gone."""
    in_use = [store for path, store in other_checkouts.items() if not ownership.doubt(home, names, path)]
    for store in in_use:
        if _has_its_founders_address(home, store, code):
            return store
    for store in _stores(home):
        if store not in in_use and _was_left_by(home, store, code, is_listed=store in names.values()):
            return store
    return ""


def _has_its_founders_address(home: Home, store: str, code: CodeRepository) -> bool:
    founder = ownership.founder_of(home, store)
    if not (founder and code.address):
        return False
    return ownership.belongs(code, founder, ownership.stated_identity(home, store))


def _was_left_by(home: Home, store: str, code: CodeRepository, *, is_listed: bool) -> bool:
    """Whether a store that no checkout uses was this one's, before it moved or was cloned anew."""
    stated = ownership.stated_identity(home, store)
    if founder := ownership.founder_of(home, store):
        return ownership.belongs(code, founder, stated)
    if stated.remote and stated.remote == code.address:
        return True
    has_other_address = bool(stated.remote and code.address)
    was_cloned_here_by_hand = not is_listed and store == os.path.basename(code.folder)
    return code.has_any(stated.roots) and (was_cloned_here_by_hand or not has_other_address)


def _is_anyones(home: Home, store: str) -> bool:
    """Whether nothing is known of the code that a store is for."""
    return not ownership.founder_of(home, store) and not ownership.stated_identity(home, store).is_known
