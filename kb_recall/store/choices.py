"""A feature that was chosen in place of the branch's: for one checkout, or on a trunk for one conversation."""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from kb_recall.store import descent, files, memo, reflogs
from kb_recall.store.checkout import Checkout, written_at
from kb_recall.store.home import read_small
from kb_recall.store.project import Project


class _CheckoutChoice(NamedTuple):
    slug: str
    branch: str
    made_at: float  # of the worktree, since another may be added in its place
    departures: int  # how often the checkout had left that branch by then
    last_departure: int
    stood_for: str = ""  # the branch whose work the checkout was on, which is all that a detached HEAD has


def of_checkout(project: Project, stands_for: str) -> str:
    """The slug; empty if there is none, or the checkout has changed branch since, even if it has come back."""
    chosen = _last_checkout_choice(project)
    if chosen is None or (not chosen.branch and chosen.stood_for != stands_for):
        return ""
    now = _choice_now(project, chosen.slug, chosen.branch)
    has_left = now.departures > chosen.departures or now.last_departure > chosen.last_departure
    if has_left or now.made_at != chosen.made_at or not _is_on(project, chosen.branch):
        return ""
    return chosen.slug


def of_checkout_at(project: Project, second: int) -> str:
    """The one that held then, though it may have ended since."""
    chosen = _last_checkout_choice(project)
    chosen_at = int(written_at(_checkout_path(project)))
    if not (chosen and project.checkout and chosen_at <= second):
        return ""
    has_left = any(left_at < second for left_at in _departures(project.checkout, chosen.branch)[chosen.departures :])
    return "" if has_left else chosen.slug


def _last_checkout_choice(project: Project) -> _CheckoutChoice | None:
    try:
        return _CheckoutChoice(*json.loads(read_small(_checkout_path(project)) or "[]"))
    except (ValueError, TypeError):
        return None


def choose_for_checkout(project: Project, slug: str, stands_for: str) -> None:
    choice = _choice_now(project, slug, project.branch())._replace(stood_for=stands_for)
    files.write_bytes(_checkout_path(project), json.dumps(choice).encode())
    _remove(_conversation_path(project))  # which would come first


def of_conversation(project: Project) -> str:
    """A subagent has its parent's until it makes a choice of its own."""
    if not has_conversation(project):
        return ""
    of_subagent = read_small(_conversation_path(project, project.agent)) if project.agent else ""
    return of_subagent or read_small(_conversation_path(project))


def of_conversation_at(project: Project, second: int) -> str:
    """The present one, if it had been chosen by then."""
    return of_conversation(project) if int(_conversation_chose_at(project)) <= second else ""


def branch_when_conversation_chose(project: Project, checkout: Checkout) -> str:
    """What the checkout was on then: a branch, or else a commit. Empty if it did not exist yet."""
    chosen_at = _conversation_chose_at(project)
    if checkout.is_linked and checkout.made_at() > chosen_at:
        return ""
    path = project.memo_path("chosen-on", _conversation_path(project, project.agent))
    return memo.remembered(path, f"{checkout.git_dir} {chosen_at}", lambda: reflogs.branch_at(checkout, chosen_at))


def _conversation_chose_at(project: Project) -> float:
    return written_at(_conversation_path(project, project.agent)) or written_at(_conversation_path(project))


def is_chosen_by_a_conversation(project: Project, slug: str) -> bool:
    return slug in _choices_of(project, slug).values()


def has_any_been_made(project: Project) -> bool:
    return os.path.isdir(project.state("in-use"))


def choose_for_conversation(project: Project, slug: str) -> None:
    files.write_bytes(_conversation_path(project, project.agent), slug.encode())


def has_conversation(project: Project) -> bool:
    return bool(project.session or project.stand_in_session)


def clear(project: Project) -> None:
    """The checkout's, and that of the conversation that is asking."""
    _remove(_checkout_path(project))
    _remove(_conversation_path(project))


def end_all_of(project: Project, slug: str) -> None:
    """So that reopening a feature does not put it back in use."""
    for path in _choices_of(project, slug):
        _remove(path)


def is_chosen_anywhere(project: Project, slug: str) -> bool:
    return bool(_choices_of(project, slug))


def rename_kb(project: Project, old_slug: str, new_slug: str) -> None:
    for path, text in _choices_of(project, old_slug).items():
        if text == old_slug:
            files.write_bytes(path, new_slug.encode())
        else:
            files.write_bytes(path, text.replace(json.dumps(old_slug), json.dumps(new_slug), 1).encode())


def _choices_of(project: Project, slug: str) -> dict[str, str]:
    """The text of each file that chooses this feature, by its path."""
    texts = {}
    with suppress(OSError), os.scandir(project.state("in-use")) as found:
        texts = {file.path: read_small(file.path) for file in found}
    return {path: text for path, text in texts.items() if text == slug or text.startswith(f"[{json.dumps(slug)},")}


def _choice_now(project: Project, slug: str, branch: str) -> _CheckoutChoice:
    checkout = project.checkout
    if not checkout:
        return _CheckoutChoice(slug, branch, 0, 0, 0)

    def departures() -> list[int]:
        times = _departures(checkout, branch)
        return [len(times), max(times, default=0)]

    path = project.memo_path("departures", checkout.git_dir)
    count, last = memo.remembered(path, f"{branch} {checkout.stamp()}", departures)
    return _CheckoutChoice(slug, branch, checkout.made_at(), count, last)


def _departures(checkout: Checkout, branch: str) -> list[int]:
    """When it went to anything else, oldest first. A bisect's steps do not count."""
    switches = reflogs.switches(checkout)
    return [each.time for each in switches if each.entered != branch and not reflogs.is_commit_id(each.entered)]


def _is_on(project: Project, branch: str) -> bool:
    checkout = project.checkout
    present = project.branch()
    if not checkout or present == branch:
        return True
    if not present:
        return checkout.bisected_from() == branch
    return branch in descent.trail_of(project, checkout, present).names


def _checkout_path(project: Project) -> str:
    return project.state("in-use", memo.file_name("checkout", project.root))


def _conversation_path(project: Project, agent: str = "") -> str:
    session = project.session or project.stand_in_session
    return project.state("in-use", memo.file_name("conversation", session + agent))


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
