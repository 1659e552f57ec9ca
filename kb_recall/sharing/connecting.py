"""`recall share` and `recall join`: giving a project's KB a remote."""

from __future__ import annotations

from kb_recall.curation import writing
from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.sharing import recovery, remote, syncing
from kb_recall.sharing.clone import Clone, is_shared
from kb_recall.store import repository


def leaving(index: Index) -> tuple[list[str], int]:
    """The files that a push would publish, and how many earlier commits would go with them."""
    with writing.writing(index):
        repository.prepare(index.project)
        repository.create(index.project)
    clone = Clone(index.project)
    paths = {*clone.git("ls-files", "-z").split("\0")[:-1], *clone.changed_paths()}
    commits = int(clone.ask("rev-list", "--count", "HEAD") or 0)
    return sorted(path for path in paths if is_shared(path) and clone.read(path)), commits


def connect(index: Index, url: str, *, push: bool, force: bool, allow_secret: bool = False) -> syncing.Synced:
    """Nothing here changes until the remote has answered and has been found to be this project's KB, or empty."""
    clone = Clone(index.project)
    branch, has_commits = remote.default_branch(clone, url)
    if not has_commits and not push:
        raise RefusedError("That repository is empty, so there is nothing to join. `recall share URL` publishes to it.")
    theirs = ""
    if has_commits:
        remote.call(
            clone, "fetch", "-q", "--no-tags", "--", url, f"refs/heads/{branch}", seconds=remote.TRANSFER_SECONDS
        )
        theirs = clone.commit_of("FETCH_HEAD")
        remote.check_is_ours(clone, theirs, force=force)
    with writing.writing(index):
        recovery.recover(clone, index)
        if clone.ask("config", "remote.origin.url") != url:
            clone.ask("remote", "remove", "origin")  # with what was known of its history
            clone.git("remote", "add", "--", "origin", url)
        syncing.track(clone, "origin", branch)
    return syncing.sync(index, push=push, allow_secret=allow_secret, is_vetted=True)
