"""A project's folder in the store is a git repository, tied to one code repository by kb.json."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.store import config, files, git_setup, marks, old_format
from kb_recall.store.code_repository import CodeRepository, Identity
from kb_recall.store.project import FORMAT, Project
from kb_recall.store.store_names import store_names

TRUNK_COMMIT = "trunk_commit"  # in kb.json: a fork has it, and another project from the same starter does not
STARTED_AFRESH = "started-afresh"  # the mark of a shared file that was deleted here, and then made anew


def has_remote(project: Project) -> bool:
    return project.is_shared


def needs_upgrade(project: Project) -> bool:
    return not project.manifest() and bool(old_readmes(project))


def old_readmes(project: Project) -> dict[str, files.TextFile]:
    """By slug."""
    found = {}
    for slug in sorted(os.listdir(project.folder)) if os.path.isdir(project.folder) else []:
        with suppress(RefusedError, OSError):  # named by the index, and left as it is
            file = files.read_in_store(project.readme_path(slug))
            if old_format.is_old_readme(file.text):
                found[slug] = file
    return found


def prepare(project: Project) -> None:
    """Make the project's folder ready for a write. The caller holds the lock."""
    if not project.manifest():
        if needs_upgrade(project):
            raise RefusedError("Nothing was written: " + old_format.ADVICE.format(project.folder))
        create(project)
    git_setup.complete(project)


def create(project: Project) -> None:
    """Make or complete the repository. The caller holds the lock."""
    project.manifest()  # refuses a format that we do not know
    files.make_folder(project.folder)
    if not os.path.exists(project.git_dir):
        git.ask(project.folder, "init", "-q", "-b", "main")  # notes are kept even where git is missing
    complete_ignore_rules(project)
    _write_manifest(project)
    if project.path not in project.home.by_project("stores"):
        with config.editing(project.home) as settings:
            settings["stores"] = store_names(project.home)
    git_setup.complete(project)


def complete_ignore_rules(project: Project) -> None:
    ignore = files.read_in_store(os.path.join(project.folder, ".gitignore"))
    present = ignore.text.splitlines()
    if missing := [rule for rule in git_setup.IGNORE_RULES if rule not in present]:
        before_making(project, ignore.path)
        ignore.write("\n".join([*present, *missing, ""]))


def _write_manifest(project: Project) -> None:
    """It follows the code until the KB is shared. After that teammates, each with a fork, would keep changing it."""
    manifest = project.manifest()
    stated = Identity.in_manifest(manifest)
    if stated.roots and has_remote(project):
        return
    seen = Identity()
    trunk_tip = ""
    with suppress(git.GitError):
        code = CodeRepository(project.path)
        seen = code.identity()
        trunk_tip = code.trunk_tip
    identity = stated.joined_with(seen) if has_remote(project) else seen.joined_with(stated)
    complete = manifest | {"format": FORMAT, "repository": {"roots": list(identity.roots), "remote": identity.remote}}
    if trunk_tip and identity.remote:
        complete[TRUNK_COMMIT] = trunk_tip
    if complete != manifest:
        path = os.path.join(project.folder, "kb.json")
        before_making(project, path)
        files.write_bytes(path, (json.dumps(complete, indent=2) + "\n").encode())


def before_making(project: Project, path: str) -> None:
    """Call before a write. A new file in place of one that the team has would otherwise pass for an edit of it."""
    if os.path.lexists(path) or not has_remote(project):
        return
    name = os.path.relpath(path, project.folder).replace(os.sep, "/")
    if git.ask(project.folder, "--git-dir", project.git_dir, "rev-parse", "-q", "--verify", f"HEAD:{name}"):
        marks.add(project, STARTED_AFRESH, name)
