"""A project's folder in the store is a git repository, tied to one code repository by kb.json."""

from __future__ import annotations

import json
import os
import re
import shlex
import sys
from typing import Any

from kb_recall import bundled, git
from kb_recall.errors import RefusedError
from kb_recall.store import config, files, legacy, marks
from kb_recall.store.checkout import Checkout
from kb_recall.store.home import Home, read_json_object, read_small
from kb_recall.store.project import DRIVER_STAMP, FORMAT, PERSONAL_KB, Project, find_project, store_names, unused_name

NEVER_SHARED = [f"/{PERSONAL_KB}/", "/features.md", "/*session-state", "*.tmp", "*.tmp-*", ".DS_Store"]
# In .git/info, where they outrank any .gitattributes that a pull may bring.
ATTRIBUTES = ["* -filter", "*.md merge=recall", "/kb.json merge=recall", "/.gitignore merge=union"]


def register(home: Home, cwd: str) -> Project:
    """Add the project around `cwd` to config.json. A moved or re-cloned checkout gets the KB that it had."""
    cwd = os.path.realpath(cwd)
    checkout = Checkout.around(cwd)
    with config.editing(home) as settings:
        known = find_project(home, cwd)
        if known and checkout and checkout.root.startswith(os.path.join(known.root, "")):
            known = None  # a submodule, or a repository in a registered folder, now gets a KB of its own
        path = known.path if known else checkout.main_root if checkout else cwd
        names = store_names(home)
        if path not in names:
            name = _store_of_same_repository(home, path, names) or unused_name(path, _taken(home, names))
            moved = [old for old in names if names[old] == name and not os.path.isdir(old)]
            names = {old: each for old, each in names.items() if old not in moved} | {path: name}
            settings["projects"] = list(names)
            for key in ("issue_trackers", "auto_sync"):
                if kept := [value for old, value in home.by_project(key).items() if old in moved]:
                    settings[key][path] = kept[0]
        settings["stores"] = names
    return Project(home, names[path], path, known.root if known else checkout.root if checkout else cwd)


def _stores(home: Home) -> dict[str, dict[str, Any]]:
    """The code repository that each store with a kb.json is for."""
    stores = {}
    for name in sorted(os.listdir(home.path)):
        try:
            manifest = read_json_object(os.path.join(home.path, name, "kb.json"))
        except RefusedError:
            continue
        if isinstance(manifest.get("repository"), dict):
            stores[name] = manifest["repository"]
    return stores


def _taken(home: Home, names: dict[str, str]) -> list[str]:
    """Names in use. A store whose checkout is gone, and that names no repository, may be claimed by its name."""
    identified = [name for name, identity in _stores(home).items() if identity.get("roots")]
    return identified + [name for path, name in names.items() if os.path.isdir(path)]


def _store_of_same_repository(home: Home, path: str, names: dict[str, str]) -> str:
    ours = identity(path)
    in_use = {name for other, name in names.items() if os.path.isdir(other)}
    for name, theirs in _stores(home).items():
        same_remote = bool(ours["remote"]) and ours["remote"] == theirs.get("remote")
        # Projects begun from one template share a first commit, so that alone claims only a KB left behind.
        other_remote = bool(ours["remote"] and theirs.get("remote")) and not same_remote
        left_behind = name not in in_use and not (other_remote and name != os.path.basename(path))
        if same_remote or (share_history(ours, theirs) and left_behind):
            return name
    return ""


def identity(path: str) -> dict[str, Any]:
    """What every clone of a code repository has in common: its first commits, and its address without any login."""
    roots = git.ask(path, "rev-list", "--max-parents=0", "HEAD").split()
    shallow = git.ask(path, "rev-parse", "--is-shallow-repository") == "true"
    url = git.ask(path, "config", "remote.origin.url")
    address = re.sub(r"^\w[\w+]*://|[^/]*@|(?:\.git)?/*(?:\?.*)?$", "", url).replace(":", "/").lower()
    return {"roots": [] if shallow else sorted(roots), "remote": address}


def share_history(one: dict[str, Any], other: dict[str, Any]) -> bool:
    roots = other.get("roots")
    return isinstance(roots, list) and any(root in roots for root in one["roots"])


def has_remote(project: Project) -> bool:
    return "[remote " in read_small(os.path.join(project.folder, ".git", "config"))


def needs_upgrade(project: Project) -> bool:
    return not project.manifest() and bool(legacy.old_readmes(project))


def prepare(project: Project) -> None:
    """Make the project's folder ready for a write. The caller holds the lock."""
    if not project.manifest():
        if has_remote(project) and needs_upgrade(project):
            raise RefusedError("This shared KB is still in kb-recall 0.3.0's format. Run `recall setup` to upgrade it.")
        create(project)
    register_merge_driver(project)


def create(project: Project) -> list[str]:
    """Make or complete the repository. Returns the slugs that were converted. The caller holds the lock."""
    manifest = project.manifest()
    files.make_folder(project.folder)
    converted = legacy.convert_store(project)
    if not os.path.exists(os.path.join(project.folder, ".git")):
        git.ask(project.folder, "init", "-q", "-b", "main")  # notes are kept even where git is missing
    ignore = files.read_in_store(os.path.join(project.folder, ".gitignore"))
    if missing := [rule for rule in NEVER_SHARED if rule not in ignore.text.split("\n")]:
        ignore.write("\n".join([*ignore.text.splitlines(), *missing, ""]))
    if converted:
        git.ask(project.folder, "rm", "-q", "--cached", "--ignore-unmatch", "--", legacy.INDEX, "*session-state")
    known = manifest.get("repository")
    if not (isinstance(known, dict) and known.get("roots")):
        complete = manifest | {"format": FORMAT, "repository": identity(project.path)}
        if complete != manifest:
            files.write_bytes(os.path.join(project.folder, "kb.json"), (json.dumps(complete, indent=2) + "\n").encode())
    if project.path not in project.home.by_project("stores"):
        with config.editing(project.home) as settings:
            settings["stores"] = store_names(project.home)
    register_merge_driver(project)
    return converted


def register_merge_driver(project: Project) -> None:
    """Git keeps drivers in a clone's own config, so every clone needs this once."""
    if not project.lacks_merge_driver():
        return
    git_dir = os.path.join(project.folder, ".git")
    driver = shlex.quote(bundled.executable("recall").replace(os.sep, "/")) + " merge-driver %O %A %B %P"
    with files.locked(project.home.lock_path):
        try:
            git.run(project.folder, "config", "merge.recall.driver", driver)
            git.run(project.folder, "config", "core.symlinks", "false")  # a pulled link becomes a plain file
        except git.GitError:
            return
        for name, rules in (("attributes", ATTRIBUTES), ("exclude", NEVER_SHARED)):
            path = os.path.join(git_dir, "info", name)
            present = read_small(path).split("\n")
            marks.append(path, "".join(f"\n{rule}" for rule in rules if rule not in present) + "\n")
        files.write_bytes(os.path.join(git_dir, DRIVER_STAMP), os.fsencode(sys.prefix), durable=False)
