"""A checkout that was renamed or moved: following it, or else finding the project that it may be."""

from __future__ import annotations

import os
from contextlib import suppress

from kb_recall import git
from kb_recall.safe_text import inert
from kb_recall.store import assignment, config, marks, ownership
from kb_recall.store.birthmarks import Sighting
from kb_recall.store.checkout import Checkout, ancestors
from kb_recall.store.code_repository import CodeRepository
from kb_recall.store.home import Home
from kb_recall.store.project import Project
from kb_recall.store.store_names import store_names


def follow(home: Home, former: Sighting, path: str) -> None:
    """Registers `path`, where the very repository that was seen before now stands."""
    with config.editing(home) as settings:
        names = store_names(home)
        if names.get(path) == former.store:
            return  # a parallel hook came first
        was_in_use = names.get(former.path) == former.store
        settings["stores"] = assignment.assign(home, settings, path, former.store)
        if was_in_use:  # and something else may stand there now, so that it stays listed
            assignment.copy_settings(home, settings, former.path, path)
    line = inert(f"recall: followed the project {former.store} from {former.path} to {path}.")
    marks.add(Project(home, former.store, path), "news", " ".join(line.split("\n")))


def possible_new_place(project: Project, cwd: str) -> str:
    """The folder around `cwd` that this project, whose own is gone, may have become. Empty if there is none."""
    if founder := ownership.founder_of(project.home, project.name):
        for folder in filter(os.path.isdir, ancestors(cwd)):
            if founder.birthmark == CodeRepository(folder).folder_birthmark:
                return folder
    checkout = Checkout.around(cwd)
    with suppress(git.GitError):
        if checkout and _may_be_the_repository(project, CodeRepository(checkout.main_root)):
            return checkout.main_root
    return ""


def _may_be_the_repository(project: Project, code: CodeRepository) -> bool:
    """A copy, a move to another disk and a new clone keep the address or the history, as a sibling project may."""
    stated = ownership.stated_identity(project.home, project.name)
    addresses = {stated.remote}
    commits = list(stated.roots)
    if founder := ownership.founder_of(project.home, project.name):
        addresses.add(founder.address)
        commits.append(founder.head)
    return any(code.has_remote_at(address) for address in addresses if address) or code.has_any(commits)
