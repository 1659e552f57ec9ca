"""Which project stood at a path, and since when. One path may hold several projects in turn. Hooks load this."""

import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from kb_recall.store import birthmarks, marks
from kb_recall.store.checkout import Checkout
from kb_recall.store.home import Home, read_small
from kb_recall.store.registry import registered_around

_STAYS = "stays"  # a line of JSON for each, the latest last


class Stay(NamedTuple):
    """It lasts until the next one at the same root."""

    root: str
    store: str  # empty if what stood there was not set up
    birthmark: str  # of the repository; empty if there was none
    since: float
    first_seen: float


def recorded(home: Home) -> list[Stay]:
    stays = []
    for line in read_small(home.state(_STAYS)).splitlines():
        with suppress(ValueError, TypeError):  # cut off by a crash
            stays.append(Stay(*json.loads(line)))
    return stays


def look_at(home: Home, roots: Iterable[str]) -> list[Stay]:
    """Records what is new at these roots. Returns the stays at every root, in the order in which they were seen."""
    stays = recorded(home)
    for root in roots:
        with suppress(OSError):  # the root is gone, or the store cannot be written
            if stay := _new_stay(home, root, stays):
                stays.append(stay)
                marks.append(home.state(_STAYS), json.dumps(stay) + "\n")
    return stays


def last_at(stays: list[Stay], root: str) -> Stay | None:
    return next((stay for stay in reversed(stays) if stay.root == root), None)


def changed_at(status: os.stat_result) -> float:
    """A copy may keep a file's `mtime`, but not its `ctime`."""
    return max(status.st_mtime, status.st_ctime)


def _new_stay(home: Home, root: str, stays: list[Stay]) -> Stay | None:
    if not os.path.isdir(root):
        return None
    project = registered_around(home, root)
    store = project.name if project else ""
    checkout = Checkout.around(root)
    birthmark = birthmarks.of_repository(checkout) if checkout else ""
    last = last_at(stays, root)
    if last and last.birthmark == birthmark:
        return None if last.store == store else last._replace(store=store)
    since = _made_at(checkout) if checkout else 0
    was_made_elsewhere = last is not None and since < last.first_seen
    if checkout and not checkout.is_linked:
        was_made_elsewhere |= any(stay.birthmark == birthmark and _has_left(stay) for stay in stays)
    if was_made_elsewhere:
        since = _moved_by(root)
    return Stay(root, store, birthmark, since, time.time())


def _has_left(stay: Stay) -> bool:
    """Whether its repository is no longer at its root."""
    return birthmarks.at(stay.root) != stay.birthmark


def _made_at(checkout: Checkout) -> float:
    """Files may be older than `git init`. Hidden ones do not count, since they outlive an `rm -r *`."""
    written_once = os.path.join(checkout.common_dir, "description")
    if checkout.is_linked or not os.path.exists(written_once):
        written_once = os.path.join(checkout.root, ".git")
    with os.scandir(checkout.root) as entries:
        times = [entry.stat(follow_symlinks=False).st_ctime for entry in entries if not entry.name.startswith(".")]
    return min([os.stat(written_once).st_ctime, *times])


def _moved_by(root: str) -> float:
    """A move changes both the folder and its parent, so it was no later than this."""
    return min(os.stat(root).st_ctime, os.stat(os.path.dirname(root)).st_ctime)
