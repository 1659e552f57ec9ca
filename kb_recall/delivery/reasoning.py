"""Why a KB is the one in use, in words."""

from kb_recall.index.work import Basis, Reason, Work
from kb_recall.safe_text import clipped

NAME_CHARS = 80
_CLAUSES = {
    Basis.CONVERSATION: "chosen for this conversation",
    Basis.USE: "chosen with `recall use`",
    Basis.CI: "{detail} says that this job is for {branch}",
    Basis.BISECT: "the bisect began on {branch}",
    Basis.COMMITS: "these commits are those of {branch}",
    Basis.SCRATCH: "an agent's worktree is part of the work that it was started from",
    Basis.CHOSEN_BEFORE: "{detail} was in use when it was started",
    Basis.TRACKS: "this branch tracks {branch}",
    Basis.LISTED: "the README of {detail} lists {branch}",
    Basis.RENAMED: "{branch} was called {detail}, which the README lists",
    Basis.TICKET: "the name {branch} has the ticket {detail}",
    Basis.NAMED: "{detail} is named as {branch} is, and has no other branch",
    Basis.TRUNK: "{branch} is a trunk",
    Basis.NO_BRANCH: "no branch is checked out, and no one feature has this commit as its own",
    Basis.NEW: "no feature lists {branch}, so it is new work",
    Basis.ENDED: "{detail}, which had the name {branch}, is finished or abandoned",
    Basis.PARENT: "its README gives the parent {detail}",
    Basis.CUT_FROM: "it was cut from {branch}, so it inherits from {detail}",
}
_NEED_NO_TELLING = (Basis.LISTED, Basis.RENAMED, Basis.NAMED, Basis.TRUNK, Basis.NEW)  # the KB is the branch's own


def clause(reason: Reason) -> str:
    branch = clipped(reason.branch, NAME_CHARS) or "this"
    return _CLAUSES[reason.basis].format(branch=branch, detail=clipped(reason.detail, NAME_CHARS))


def kb_in_use(project_name: str, work: Work) -> str:
    if not work.slug:
        return f"no KB for this branch{aside(work)}"
    return f"{project_name}/{work.slug}{aside(work)}"


def aside(work: Work) -> str:
    """To follow a KB's name. Empty if it is simply the branch's."""
    if work.reason.basis in _NEED_NO_TELLING:
        return ""
    return f" ({clause(work.reason)})"
