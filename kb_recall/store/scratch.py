"""Worktrees that an agent's host makes by itself, and the work that each was made for."""

import json
import os
import re
from contextlib import suppress
from typing import NamedTuple

from kb_recall.store import files, memo
from kb_recall.store.checkout import Checkout, written_at
from kb_recall.store.home import read_small
from kb_recall.store.project import Project

_PREFIXES = ("worktree-", "copilot-worktree-", "copilot/worktree-", "claude/", "codex/", "copilot/", "cursor/")
_HOST_FOLDERS = (".claude", ".codex", ".cursor", ".gemini")  # each keeps them in `worktrees`
_ID = r"agent-[0-9a-f]{6,}|(?:agent|wf|job|bridge)[-_]\w*\d[\w-]*|(?=[a-f]*\d)[0-9a-f]{6,}(?:-[0-9a-f]+)*"
_TIME = r"\d{4}-?\d\d-?\d\d[\w-]*"
_RANDOM_WORDS = r"[a-z]+-[a-z]+ing-[a-z]+(?:-[0-9a-f]{4,})?"  # as in `velvet-imagining-allen`
# A name of that shape with one of these in it was chosen by somebody, as `fix-billing-page` is.
_WORDS_OF_WORK = (
    "add api billing bug caching docs error feat feature fix improve loading logging missing new page pricing "
    "refactor remove routing setting string support test testing tests update"
)


class Errand(NamedTuple):
    """The work that the conversation was on when it made a worktree. Both are empty if that is not known."""

    slug: str  # empty if that had no KB yet
    branch: str  # empty on a trunk


def is_scratch(checkout: Checkout, branch: str) -> bool:
    """`branch` is the one that it has checked out, if any."""
    if not checkout.is_linked:
        return is_unnamed(branch)
    if not branch:
        return _host_folder(checkout) != ""
    is_named_after_folder = _host_folder(checkout) == ".cursor" and branch.endswith(os.path.basename(checkout.root))
    return is_named_after_folder or branch.startswith(_PREFIXES)


def _host_folder(checkout: Checkout) -> str:
    return next((name for name in _HOST_FOLDERS if os.path.join(name, "worktrees", "") in checkout.root), "")


def given_name(branch: str) -> str:
    """The branch without what a host puts before a worktree's name."""
    for prefix in _PREFIXES:
        if branch.startswith(prefix) and prefix.endswith("worktree-"):
            return branch.removeprefix(prefix).replace("+", "/")
    return branch


def is_unnamed(branch: str) -> bool:
    """Whether a host made the whole name up, so that it says nothing of the work."""
    name = given_name(branch)
    if name == branch:
        return False
    if re.fullmatch(f"{_ID}|{_TIME}", name):
        return True
    return bool(re.fullmatch(_RANDOM_WORDS, name)) and set(name.split("-")).isdisjoint(_WORDS_OF_WORK.split())


def host_checkout(checkout: Checkout) -> Checkout:
    """The one that a worktree lies in, or else the main one."""
    around = Checkout.around(os.path.dirname(checkout.root))
    if around and around.common_dir == checkout.common_dir:
        return around
    return Checkout(checkout.main_root, checkout.common_dir)


def errand_of(project: Project, checkout: Checkout) -> Errand | None:
    with suppress(ValueError, TypeError):
        made_at, slug, branch = json.loads(read_small(_errand_path(project, checkout)))
        if made_at == checkout.made_at():  # or else it was that of an earlier worktree in the same place
            return Errand(slug, branch)
    return None


def record_errand(project: Project, checkout: Checkout, errand: Errand) -> None:
    """Those of worktrees that are gone are dropped meanwhile."""
    path = _errand_path(project, checkout)
    wanted = {_errand_path(project, each) for each in [checkout, *checkout.other_worktrees()]}
    with suppress(OSError):
        files.write_bytes(path, json.dumps([checkout.made_at(), *errand]).encode(), durable=False)
        with os.scandir(os.path.dirname(path)) as recorded:
            for file in recorded:
                if file.path not in wanted and not file.name.startswith("."):
                    os.unlink(file)


def rename_kb(project: Project, old_slug: str, new_slug: str) -> None:
    if not project.checkout:
        return
    for checkout in [project.checkout, *project.checkout.other_worktrees()]:
        errand = errand_of(project, checkout)
        if errand and errand.slug == old_slug:
            record_errand(project, checkout, errand._replace(slug=new_slug))


def _errand_path(project: Project, checkout: Checkout) -> str:
    return project.state("errands", memo.file_name(project.path), memo.file_name(os.path.basename(checkout.git_dir)))


def note_whereabouts(project: Project) -> None:
    """Which checkout the conversation is in. A host does not say where a worktree was made from."""
    if project.session and whereabouts(project) != project.root:
        with suppress(OSError):
            files.write_bytes(_whereabouts_path(project), os.fsencode(project.root), durable=False)


def whereabouts(project: Project) -> str:
    """Empty if the conversation has not been seen in this project."""
    return read_small(_whereabouts_path(project)) if project.session else ""


def is_older_than_whereabouts(project: Project, checkout: Checkout) -> bool:
    """Whether the worktree was there before the conversation came to where it was last seen."""
    return checkout.made_at() < written_at(_whereabouts_path(project))


def _whereabouts_path(project: Project) -> str:
    return project.memo_path("whereabouts", project.session)
