"""Offering, once ever, to give a KB to a feature branch that has none."""

from contextlib import suppress

from kb_recall.hook.upkeep import GIT_SECONDS
from kb_recall.index.database import Index
from kb_recall.safe_text import clipped, inert, wrapped
from kb_recall.store import marks
from kb_recall.store.project import Project


def offer_kb(index: Index) -> str:
    """For the model. Empty if the offer has been made."""
    branch = index.project.branch()
    if branch in marks.read(index.project, "offered"):
        return ""
    if parent := _parent_feature(index, branch):
        link = f"link it to {parent}, whose branch it was cut from"
    else:
        link = "link it to an existing one"
    offer = (
        f"Offer the user, once, to create one (/recall:init) or {link} (/recall:link-feature). A save also creates one."
    )
    return wrapped(inert(f"The branch {clipped(branch, 100)} has no KB. {offer}"))


def record(project: Project) -> None:
    with suppress(OSError):
        marks.add(project, "offered", project.branch())


def _parent_feature(index: Index, branch: str) -> str:
    if not index.features.is_any_under_way():
        return ""
    from kb_recall.sharing import branches  # slow to import, and rarely needed

    return branches.parent_feature(index, branch, seconds=GIT_SECONDS)
