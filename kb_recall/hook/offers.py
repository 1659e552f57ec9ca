"""Offering, once ever, to give a KB to work that has none."""

from contextlib import suppress

from kb_recall.index import branch_features, which_kb
from kb_recall.index.database import Index
from kb_recall.index.work import Basis, Work
from kb_recall.safe_text import clipped, inert, wrapped
from kb_recall.store import marks

UNKNOWN_PULL_REQUEST = (
    "It is unclear which feature this pull request is for, so saves go to _project. "
    "Offer the user, once, to run `git fetch` or to link it to its feature (/recall:link-feature)."
)


def offer_kb(index: Index) -> str:
    """For the model. Empty if there is nothing to offer, or the offer has been made."""
    work = which_kb.current_work(index)
    if _mark(work) in marks.read(index.project, "offered"):
        return ""
    if work.reason.basis is Basis.UNKNOWN_PULL_REQUEST:
        return wrapped(UNKNOWN_PULL_REQUEST)
    if work.slug:
        return ""
    branch = clipped(work.branch, 100)
    if guess := branch_features.guessed_from_name(index, work.branch) or work.guess:
        link = f"link it to {guess}, which may be the same work"
    elif work.parent:
        stack = f"It inherits the warnings, rules and decisions of {work.parent}"
        return wrapped(inert(f"The branch {branch} has no KB. {stack}, and a save or /recall:init creates its own."))
    else:
        link = "link it to an existing one"
    offer = (
        f"Offer the user, once, to create one (/recall:init) or {link} (/recall:link-feature). A save also creates one."
    )
    return wrapped(inert(f"The branch {branch} has no KB. {offer}"))


def record(index: Index) -> None:
    with suppress(OSError):
        marks.add(index.project, "offered", _mark(which_kb.current_work(index)))


def _mark(work: Work) -> str:
    """A name that is used again is new work, and so gets an offer of its own."""
    return f"{work.branch} {work.ended}".strip()
