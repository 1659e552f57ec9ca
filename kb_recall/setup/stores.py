"""Setup's work in the store: which project it is for, and bringing each KB repository up to date."""

import os
from typing import NamedTuple

from kb_recall.changes import feature_list
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.setup import migration
from kb_recall.store import git_setup, repository
from kb_recall.store.checkout import Checkout, ancestors
from kb_recall.store.home import Home, real_path
from kb_recall.store.project import Project
from kb_recall.store.registry import all_projects, find_project, names_of_projects_in
from kb_recall.store.store_names import unused_name


class PreparedStore(NamedTuple):
    opened: Index
    converted: list[str]  # the slugs of KBs that were in kb-recall 0.3.0's format


def expected_project(home: Home, cwd: str) -> Project | None:
    """What registering will most likely give. None for a folder so high that it would take in others."""
    folder = os.path.realpath(cwd)
    checkout = Checkout.around(folder)
    path = checkout.main_root if checkout else folder
    if path in ancestors(real_path("~")) or real_path(home.path) in ancestors(folder):
        return None
    known = find_project(home, cwd)
    if known and (checkout is None or known.root == checkout.root):
        known.manifest()  # refuses a format that we do not know
        return known
    if not checkout and names_of_projects_in(home, folder):
        return None  # an agent that is started here gets their notes only while it is no project itself
    return Project(home, unused_name(path, []), path)


def old_and_shared(projects: list[Project]) -> list[str]:
    """The folders whose conversion will affect teammates."""
    return sorted({project.folder for project in projects if _is_old(project) and repository.has_remote(project)})


def prepare(home: Home, own: Project | None) -> list[PreparedStore]:
    """Make this project's store and convert every old one."""
    by_name = {project.name: project for project in all_projects(home) if _is_old(project)}
    if own:
        by_name[own.name] = own
    for project in all_projects(home):
        git_setup.complete(project)
    prepared = []
    for project in by_name.values():
        converted = migration.convert_store(project)
        index = Index(project)
        index.refresh()  # now, since the first hook has no time for a large store
        feature_list.rewrite(index)
        prepared.append(PreparedStore(index, converted))
    return prepared


def _is_old(project: Project) -> bool:
    try:
        return repository.needs_upgrade(project)
    except RefusedError:
        return False  # another project's store in an unknown format is left alone
