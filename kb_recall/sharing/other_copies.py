"""A fork has a copy of the KB, and whoever joined that one may never hear from the team."""

from __future__ import annotations

from kb_recall.sharing import finding, moves, published
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.fetched import fetched_tip
from kb_recall.store import marks, route
from kb_recall.store.code_repository import CodeRepository, address_of
from kb_recall.store.project import Project
from kb_recall.store.route import Route

_TOLD = "other-copies-told"


def ahead(project: Project) -> list[Route]:
    """The KBs on the code's other remotes that have commits which this one lacks, as last fetched."""
    present = route.of(project)
    code = CodeRepository(project.path)
    if not present or len(code.urls) < 2 or moves.away_from(present, moves.here(project)):
        return []
    clone = Clone(project)
    left_behind = published.on_earlier_remote(clone, "HEAD")
    found = []
    for other in finding.fetched(project.path):
        if address_of(other.url) == address_of(present.url):
            continue
        tip = fetched_tip(project.path, other)
        if tip not in left_behind and clone.merge_base("HEAD", tip) != tip:
            found.append(other)
    return found


def to_tell_once(project: Project) -> list[Route]:
    return [other for other in ahead(project) if marks.add(project, _TOLD, str(other))]


def advice(other: Route) -> str:
    return (
        f"The remote {other.code_remote} has a KB too, with changes that yours lacks, and your notes do not go there. "
        f"If your team uses that one, run: {other.command('join')}"
    )
