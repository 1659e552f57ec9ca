"""One project: its code's place and branch, and where its KBs are kept."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from kb_recall.errors import RefusedError
from kb_recall.store import ci, memo
from kb_recall.store.checkout import Checkout, ancestors
from kb_recall.store.home import Home, read_json_object, read_small
from kb_recall.store.settings import PROJECT_SETTINGS

FORMAT = 1
PROJECT_KB, PERSONAL_KB, GLOBAL_KB = "_project", "_personal", "_global"
PRIVATE_KBS = (PERSONAL_KB, GLOBAL_KB)
STANDING_KBS = (PROJECT_KB, *PRIVATE_KBS)  # they apply on every branch
README = "README.md"
FEATURE_LIST = "features.md"


class Project:
    def __init__(self, home: Home, name: str, path: str, root: str = "") -> None:
        self.home = home
        self.name = name
        self.path = path  # as registered
        self.root = root or path  # the worktree in use
        self.folder = os.path.join(home.path, name)
        self.checkout = Checkout.around(self.root)
        # Who is asking. The server replaces these with what the hook saw, since a host may hide them from it.
        self.session = ""
        self.agent = ""  # a subagent's id
        self.ci_variables = ci.variables_in(os.environ)
        self.stand_in_session = ""  # where no hook names the conversation, a server takes its own life for one

    def in_worktree(self, root: str) -> Project:
        """The same project, seen by the same caller from another of its worktrees."""
        there = Project(self.home, self.name, self.path, root)
        there.session = self.session
        there.agent = self.agent
        there.ci_variables = self.ci_variables
        return there

    def kb_folder(self, slug: str) -> str:
        return (self.home.path if slug == GLOBAL_KB else self.folder) + os.sep + slug

    def readme_path(self, slug: str) -> str:
        """The KB's README, in the letter case that it was saved with."""
        folder = self.kb_folder(slug)
        names = os.listdir(folder) if os.path.isdir(folder) else []
        return os.path.join(folder, min((name for name in names if is_readme(name)), default=README))

    def cache(self, *parts: str) -> str:
        return self.home.cache("projects", self.name, *parts)

    @property
    def page_folder(self) -> str:
        """Where `recall browse` writes the page that it opens. A purge empties it."""
        return self.cache("browse")

    def memo_path(self, *subject: str) -> str:
        """Clones may share one store, so each has its own."""
        return self.home.cache("memos", memo.file_name(self.path, *subject))

    def state(self, *parts: str) -> str:
        return self.home.state("projects", self.name, *parts)

    def setting(self, name: str) -> Any:
        key, default, _ = PROJECT_SETTINGS[name]
        return self.home.typed(key, default, self.home.by_project(key).get(self.path))

    def branch(self) -> str:
        """The one that git has checked out. `which_kb.current_work` says which one the work is for."""
        return self._of_refs(Checkout.branch)

    def commit(self) -> str:
        return self._of_refs(Checkout.commit)

    def remote_default(self) -> str:
        return self._of_refs(Checkout.remote_default)

    def _of_refs(self, question: Callable[[Checkout], str]) -> str:
        """Only git can read a reftable, so its answer is kept until the table changes."""
        checkout = self.checkout
        if not checkout:
            return ""
        if not checkout.has_reftable:
            return question(checkout)
        path = self.memo_path(question.__name__, checkout.git_dir)
        return memo.remembered(path, checkout.reftable_stamp(), lambda: question(checkout))

    def is_trunk(self, branch: str) -> bool:
        return self.is_named_trunk(branch) or bool(self.checkout and branch == self.remote_default())

    def is_named_trunk(self, branch: str) -> bool:
        names = self.home.setting("trunk_branches")
        return any(branch.startswith(name[:-1]) if name.endswith("*") else branch == name for name in names)

    def manifest(self) -> dict[str, Any]:
        """kb.json, empty until the first write. Refuses a format that this release does not know."""
        path = os.path.join(self.folder, "kb.json")
        try:
            manifest = read_json_object(path)
        except RefusedError:
            if not _is_conflict_in_our_format(read_small(path)):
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
    def is_shared(self) -> bool:
        """Whether the KB's repository has a remote."""
        return "[remote " in read_small(os.path.join(self.git_dir, "config"))

    def relative(self, path: str, cwd: str) -> str:
        """A file's path from the root of whichever worktree it is in; empty if it is in none."""
        full = os.path.normpath(os.path.join(cwd, path))
        if not full.startswith(os.path.join(self.root, "")):
            full = os.path.realpath(full)
        for folder in ancestors(full)[1:]:
            if self._is_a_worktree(folder):
                return full[len(folder) :].lstrip(os.sep).replace(os.sep, "/")
        return ""

    def _is_a_worktree(self, folder: str) -> bool:
        if folder in (self.root, self.path):
            return True
        checkout = Checkout.at(folder)
        return bool(checkout and checkout.main_root == self.path)


def _is_conflict_in_our_format(manifest: str) -> bool:
    return "<<<<<<<" in manifest and manifest.count('"format"') == manifest.count(f'"format": {FORMAT},')


def is_readme(name: str) -> bool:
    return name.lower() == "readme.md"


def is_journal(name: str) -> bool:
    return name.lower().startswith("memories-") and name.lower().endswith(".md")


def is_kb_file(name: str) -> bool:
    return (is_journal(name) or is_readme(name)) and name == name.encode(errors="replace").decode()
