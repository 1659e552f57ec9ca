"""What a KB's remote is known to have had. A commit that was taken off it must not go back by accident."""

from __future__ import annotations

from collections.abc import Iterable

from kb_recall.sharing.clone import Clone

# The remote's last tip. Unlike git's own record of it, this outlasts a prune, a change of URL and an expired reflog.
LAST_TIP = "refs/recall/published"
_EARLIER_TIP = "refs/recall/published-earlier"  # that of the remote before this one
MOST_REMEMBERED_TIPS = 1000


def remember(clone: Clone, tip: str) -> None:
    clone.git("update-ref", LAST_TIP, tip)


def start_again_from(clone: Clone, tip: str) -> None:
    """For a new remote that is behind the old one. What it lacks was not taken off it."""
    if earlier_tip := clone.commit_of(LAST_TIP):
        clone.git("update-ref", _EARLIER_TIP, earlier_tip)
    remember(clone, tip)


def send_again(clone: Clone, dropped: str) -> None:
    """Teammates have built on these commits, so they go back as they are, as they would to a new remote."""
    clone.git("update-ref", _EARLIER_TIP, dropped)


def on_earlier_remote(clone: Clone, theirs: str) -> set[str]:
    """To a new remote goes the history that the old one had, which teammates have built on."""
    revisions = [_EARLIER_TIP, f"^{theirs}"] if theirs else [LAST_TIP]
    return set(_commits(clone, revisions))


def dropped_commit(clone: Clone, head: str, once_had: Iterable[str], still_has: Iterable[str]) -> str:
    """The newest commit here that the remote once had, and has no longer. Revisions that do not exist are skipped."""
    excluded = [f"^{revision}" for revision in still_has if revision]
    dropped = set(_commits(clone, [*once_had, *excluded]))
    if not dropped:
        return ""
    return next((commit for commit in _commits(clone, [head, *excluded]) if commit in dropped), "")


def _commits(clone: Clone, revisions: list[str]) -> list[str]:
    listed = "".join(f"{revision}\n" for revision in revisions)
    return clone.git("rev-list", "--topo-order", "--ignore-missing", "--stdin", stdin=listed).split()


def former_tips(clone: Clone, tracking_ref: str) -> list[str]:
    """Those that plain git fetched or pushed too."""
    newest = f"--max-count={MOST_REMEMBERED_TIPS}"
    tips = clone.ask("rev-list", "--walk-reflogs", newest, tracking_ref, "--").split()
    # A clone logs nothing, so its first tip stands only as what the oldest entry replaced.
    oldest = clone.commit_of(f"{tracking_ref}@{{{len(tips)}}}" if tips else tracking_ref)
    return [*tips, oldest] if oldest else tips
