"""Knowing a checkout again after it has moved, from files alone. Hooks in any unregistered folder ask this."""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.store import marks
from kb_recall.store.checkout import Checkout
from kb_recall.store.home import Home, read_json_object, read_small

_SIGHTINGS = "checkouts"  # a line of JSON for each, the latest last


class Sighting(NamedTuple):
    """Where a checkout last stood, and whose it was."""

    store: str
    path: str


def of_repository(checkout: Checkout) -> str:
    """Text that a move keeps, and that a copy, a new clone or `git init` does not. Empty if unknown."""
    try:
        # Git writes this file once. Its time is needed because a deleted file's inode is soon used again.
        status = os.stat(os.path.join(checkout.common_dir, "description"))
    except OSError:
        return ""
    return f"repository {status.st_ino} {status.st_mtime_ns}"


def at(path: str) -> str:
    """That of the repository which a project's path stands for."""
    checkout = Checkout.of_project(path)
    return of_repository(checkout) if checkout else ""


def record(home: Home, sighting: Sighting) -> None:
    birthmark = at(sighting.path)
    if birthmark and _recorded(home, birthmark) != sighting:
        with suppress(OSError):  # a store that cannot be written is still read
            marks.append(home.state(_SIGHTINGS), json.dumps([birthmark, *sighting]) + "\n")


def last_sighting(home: Home, birthmark: str) -> Sighting | None:
    """A checkout that moved before any was recorded is still known if a store was made for it."""
    if not birthmark:
        return None
    return _recorded(home, birthmark) or _as_founder(home, birthmark)


def founder_path(home: Home, store: str) -> str:
    return home.state("projects", store, "founder.json")


def _recorded(home: Home, birthmark: str) -> Sighting | None:
    for line in reversed(read_small(home.state(_SIGHTINGS)).split("\n")):
        with suppress(ValueError, TypeError):
            seen, store, path = json.loads(line)
            if seen == birthmark:
                return Sighting(store, path)
    return None


def _as_founder(home: Home, birthmark: str) -> Sighting | None:
    with suppress(OSError):
        for store in sorted(os.listdir(home.state("projects"))):
            with suppress(RefusedError, KeyError):
                founder = read_json_object(founder_path(home, store))
                if founder["birthmark"] == birthmark:
                    return Sighting(store, founder["path"])
    return None
