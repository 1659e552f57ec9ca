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
    Basis.BUILT_ON: "these commits go on from {branch}, as it was last fetched",
    Basis.LISTED: "the README of {detail} lists {branch}",
    Basis.RENAMED: "{branch} was called {detail}, which the README lists",
    Basis.TICKET: "the name {branch} has the ticket {detail}",
    Basis.NAMED: "{detail} is named as {branch} is, and has no other branch",
    Basis.CUT_FOR: "{branch} was cut while {detail}, which had no branch, was in use",
    Basis.UNKNOWN_PULL_REQUEST: "no known branch has this pull request's commits; run `git fetch` or `recall link`",
    Basis.TRUNK: "{branch} is a trunk",
    Basis.NO_BRANCH: "no branch is checked out, and no one feature has this commit as its own",
    Basis.NEW: "no feature lists {branch}, so it is new work",
    Basis.ENDED: "{detail}, which had the name {branch}, is finished or abandoned",
    Basis.MERGED: "the earlier {branch}, of the feature {detail}, was merged or deleted, so this is new work",
    Basis.NAMESAKE: "the {branch} of the feature {detail} shares no commit with this one, so this is new work",
    Basis.PARENT: "its README gives the parent {detail}",
    Basis.CUT_FROM: "it was cut from {branch}, so it inherits from {detail}",
    Basis.NO_PARENT: "its README says that it has no parent",
    Basis.UNKNOWN_PARENT: "its README gives the parent {detail}, which is no other feature, so it inherits nothing",
}
_NEED_NO_TELLING = (Basis.LISTED, Basis.RENAMED, Basis.NAMED, Basis.TRUNK, Basis.NEW)  # the KB is the branch's own


def clause(reason: Reason) -> str:
    branch = clipped(reason.branch, NAME_CHARS) or "this"
    return _CLAUSES[reason.basis].format(branch=branch, detail=clipped(reason.detail, NAME_CHARS))


def kb_in_use(project_name: str, work: Work) -> str:
    if not work.slug:
        return f"no KB for this branch{aside(work)}"
    return f"{project_name}/{work.slug}{aside(work)}"


def holder(work: Work) -> str:
    """Whose KB it is."""
    return "this conversation" if work.reason.basis is Basis.CONVERSATION else "this branch"


def aside(work: Work) -> str:
    """To follow a KB's name. Empty if it is simply the branch's."""
    if work.parent and not work.slug:
        return f" (it inherits from {clipped(work.parent, NAME_CHARS)})"
    if work.reason.basis in _NEED_NO_TELLING:
        return ""
    return f" ({clause(work.reason)})"
