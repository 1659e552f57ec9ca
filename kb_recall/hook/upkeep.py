"""What a conversation's start sets going, and news that is told once."""

from __future__ import annotations

import os
import time

from kb_recall.context import conversation
from kb_recall.context.safe_text import clipped, inert, wrapped
from kb_recall.index import which_kb
from kb_recall.index.database import STANDING, UNWRITABLE, Index
from kb_recall.store import marks
from kb_recall.store.checkout import file_stamp
from kb_recall.store.home import read_small
from kb_recall.store.project import PRIVATE_KBS

GIT_SECONDS = 0.3
WATCHED_FILES = 200


def after_start(index: Index) -> None:
    """None of this may cost the conversation its opening."""
    project = index.project
    try:
        if _has_changed(index, "swept", time.strftime("%F")):
            conversation.forget_old(project.home)
        branch = project.branch()
        if branch and not which_kb.listing(index, branch) and which_kb.renamed_from(index, branch):
            from kb_recall.curation import features

            features.record_rename(index, wait=0.05)
        jobs = ["sync"] if project.setting("auto_sync") else []
        if (
            project.home.setting("auto_check")
            and (code := _state_of_code(index))
            and _has_changed(index, "checked", code)
        ):
            jobs.append("check")
        for job in jobs:
            from kb_recall.store import background

            background.start(project, job)
    except (OSError, *UNWRITABLE):
        pass


def _state_of_code(index: Index) -> str:
    """Text that changes with HEAD, or with uncommitted work on anchored files. Empty if nothing is anchored."""
    project = index.project
    anchors = index.query("SELECT spelling FROM triggers WHERE kind = 'file' GROUP BY key LIMIT ?", WATCHED_FILES)
    stamps = [file_stamp(os.path.join(project.root, anchor.partition(":")[0])) for (anchor,) in anchors]
    return conversation.checksum(f"{stamps} {project.checkout and project.checkout.stamp()}") if anchors else ""


def _has_changed(index: Index, name: str, state: str) -> bool:
    path = index.project.cache(name)
    if read_small(path) == state:
        return False
    try:
        with open(path, "w") as file:
            file.write(state)
    except OSError:
        return False  # or it would be done at every start
    return True


def merged(index: Index) -> list[str]:
    """Git is asked only when a trunk branch has moved."""
    project, checkout = index.project, index.project.checkout
    if not (checkout and project.home.setting("offers") and index.complete):
        return []
    trunks = [*project.home.setting("trunk_branches"), checkout.remote_default()]
    refs = [f"refs/{place}/{trunk}" for place in ("heads", "remotes/origin") for trunk in trunks if trunk]
    state = "/".join(file_stamp(os.path.join(checkout.common_dir, name)) for name in (*refs, "reftable/tables.list"))
    if not index.value("SELECT 1 FROM features WHERE status = 'active' AND branches != ''"):
        return []
    if not _has_changed(index, "trunks", state):
        return []
    from kb_recall.sharing import branches

    notices, is_complete = branches.announce_merged(index, seconds=GIT_SECONDS)
    if not is_complete:
        from kb_recall.store import background

        background.start(project, "merged")
    return notices


def news(index: Index) -> list[str]:
    """What background jobs left for the user, and guards that are new here."""
    project = index.project
    try:
        lines = sorted(marks.read(project, "news"))
        if lines:
            os.unlink(project.state("news"))
        guards = index.query(
            f"SELECT id, row FROM entries WHERE {STANDING} AND guard AND section = '' AND retired = ''"
        )
        known = marks.read(project, "guards") if guards else set()
        new = [
            each
            for each in index.entries_at(row for guard, row in guards if guard not in known)
            if each.kb not in PRIVATE_KBS
        ]
        if new and project.home.setting("guards"):
            marks.append(project.state("guards"), "".join(f"{guard.id}\n" for guard in new))
            lines += [
                f"recall: new guard from {each.author}: [id:{each.id}] {clipped(each.title, 100)}" for each in new[:3]
            ]
            lines += [f"recall: and {len(new) - 3} more new guards."] * (len(new) > 3)
    except OSError:
        return []
    return [inert(line) for line in lines]


def offer_kb(index: Index) -> str:
    """For a feature branch with no KB, once ever."""
    branch = index.project.branch()
    try:
        if not marks.add(index.project, "offered", branch):
            return ""
    except OSError:
        return ""
    parent = ""
    if index.value("SELECT 1 FROM features WHERE status = 'active' AND branches != ''"):
        from kb_recall.sharing import branches

        parent = branches.parent_feature(index, branch, seconds=GIT_SECONDS)
    link = f"link it to {parent}, whose branch it was cut from" if parent else "link it to an existing one"
    offer = (
        f"Offer the user, once, to create one (/recall:init) or {link} (/recall:link-feature). A save also creates one."
    )
    return wrapped(inert(f"The branch {clipped(branch, 100)} has no KB. {offer}"))
