"""Finding a team's KB among the branches of the code's remotes. None of this needs a store."""

from __future__ import annotations

import time
from typing import NamedTuple

from kb_recall import git
from kb_recall.sharing import commit_messages, failures, moves
from kb_recall.sharing.code_remote import CodeRemote
from kb_recall.sharing.commit_messages import CommitKind
from kb_recall.sharing.fetched import fetched_tip
from kb_recall.store.checkout import HEADS
from kb_recall.store.code_repository import CodeRepository, address_of
from kb_recall.store.route import BRANCH, Route


class Answers(NamedTuple):
    found: list[Route]
    failed: dict[Route, str]  # why a remote gave none


def possible(folder: str, branch: str = BRANCH) -> list[Route]:
    """One for each repository that the checkout has as a remote, whether or not it has the branch."""
    return _distinct([remote.route(branch) for remote in _remotes(CodeRepository(folder))])


def fetched(folder: str) -> list[Route]:
    """The KBs, on branches of any name, that the code's clone has fetched. No network is used."""
    code = CodeRepository(folder)
    refs = code.kb_refs("refs/remotes")
    routes = []
    for remote in _remotes(code):
        prefix = f"refs/remotes/{remote.name}/"
        routes += [remote.route(ref.removeprefix(prefix)) for ref in refs if ref.startswith(prefix)]
    routes = _distinct(routes)
    if len(routes) > 1:
        return [route for route in routes if not _was_left(code, route)] or routes
    return routes


def not_among(found: list[Route], folder: str, branch: str = BRANCH) -> list[Route]:
    """The checkout's other remotes. A fork has a copy of the KB, so a find on one says nothing of the rest."""
    addresses = {address_of(route.url) for route in found}
    return [route for route in possible(folder, branch) if address_of(route.url) not in addresses]


def asked(folder: str, routes: list[Route], seconds: float, reach: git.Reach, *, askpass: bool = True) -> Answers:
    """Which of the code's remotes say, within `seconds` in all, that they have the branch."""
    deadline = time.monotonic() + seconds
    answers = Answers([], {})
    for number, route in enumerate(routes):
        its_share = (deadline - time.monotonic()) / (len(routes) - number)
        try:
            if _tip_there(folder, route, its_share, reach, askpass=askpass):
                answers.found.append(route)
        except git.GitError as error:
            answers.failed[route] = failures.cause_of(error)
    return answers


def has_changed_since_fetch(folder: str, route: Route, seconds: float) -> bool:
    """False if the remote does not say so in time."""
    try:
        tip = _tip_there(folder, route, seconds, git.Reach.NETWORK, askpass=True)
    except git.GitError:
        return False
    return tip not in ("", fetched_tip(folder, route))


def _tip_there(folder: str, route: Route, seconds: float, reach: git.Reach, *, askpass: bool) -> str:
    """Empty if the remote lacks the branch."""
    environment = dict(CodeRepository(folder).environment)
    if not askpass:
        environment["GIT_ASKPASS"] = ""
    question = ["ls-remote", "--heads", "--", route.code_remote, HEADS + route.branch]
    listed = git.run_bytes(folder, *question, timeout=seconds, env=environment, reach=reach, allows_progress=False)
    return listed.partition(b"\t")[0].decode()


def _was_left(code: CodeRepository, route: Route) -> bool:
    if text := code.text_at(route.ref_in_checkout, moves.JOURNAL):
        return bool(moves.away_from(route, moves.in_journal(text)))
    last_message = code.message_of(route.ref_in_checkout)  # all that a clone without the files can tell
    return commit_messages.kind_of(last_message) is CommitKind.MOVE


def _remotes(code: CodeRepository) -> list[CodeRemote]:
    names = sorted(code.urls, key=lambda name: name != "origin")
    return [CodeRemote(code, name) for name in names]


def _distinct(routes: list[Route]) -> list[Route]:
    """Two remotes may be the ssh and the https URL of one repository."""
    by_place: dict[tuple[str, str], Route] = {}
    for route in routes:
        by_place.setdefault((address_of(route.url), route.branch), route)
    return list(by_place.values())
