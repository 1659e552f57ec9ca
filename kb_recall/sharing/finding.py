"""Finding a team's KB among the branches of the code's remotes. None of this needs a store."""

from __future__ import annotations

import time
from contextlib import suppress

from kb_recall import git
from kb_recall.sharing import commit_messages
from kb_recall.sharing.code_remote import CodeRemote
from kb_recall.sharing.commit_messages import CommitKind
from kb_recall.store.checkout import HEADS
from kb_recall.store.code_repository import CodeRepository, address_of
from kb_recall.store.route import BRANCH, Route


def possible(folder: str, branch: str = BRANCH) -> list[Route]:
    """One for each repository that the checkout has as a remote, whether or not it has the branch."""
    return _distinct([remote.route(branch) for remote in _remotes(CodeRepository(folder))])


def fetched(folder: str) -> list[Route]:
    """The KBs, on branches of any name, that the code's clone has fetched. No network is used."""
    code = CodeRepository(folder)
    refs = code.kb_refs("refs/remotes")
    if len(refs) > 1:
        refs = [ref for ref in refs if not _was_left(code, ref)] or refs
    routes = []
    for remote in _remotes(code):
        prefix = f"refs/remotes/{remote.name}/"
        routes += [remote.route(ref.removeprefix(prefix)) for ref in refs if ref.startswith(prefix)]
    return _distinct(routes)


def asked(folder: str, seconds: float, reach: git.Reach, branch: str = BRANCH, *, askpass: bool = True) -> list[Route]:
    """The remotes that say, within `seconds` in all, that they have the branch."""
    code = CodeRepository(folder)
    environment = dict(code.environment)
    if not askpass:
        environment["GIT_ASKPASS"] = ""
    deadline = time.monotonic() + seconds
    found = []
    for route in possible(folder, branch):
        seconds_left = deadline - time.monotonic()
        if seconds_left <= 0:
            break
        question = ["ls-remote", "--heads", "--", route.code_remote, HEADS + branch]
        with suppress(git.GitError):
            if git.run_bytes(
                folder, *question, timeout=seconds_left, env=environment, reach=reach, allows_progress=False
            ):
                found.append(route)
    return found


def _was_left(code: CodeRepository, ref: str) -> bool:
    return commit_messages.kind_of(code.message_of(ref)) is CommitKind.MOVE


def _remotes(code: CodeRepository) -> list[CodeRemote]:
    names = sorted(code.urls, key=lambda name: name != "origin")
    return [CodeRemote(code, name) for name in names]


def _distinct(routes: list[Route]) -> list[Route]:
    """Two remotes may be the ssh and the https URL of one repository."""
    by_place: dict[tuple[str, str], Route] = {}
    for route in routes:
        by_place.setdefault((address_of(route.url), route.branch), route)
    return list(by_place.values())
