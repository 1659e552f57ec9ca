"""Whether the code at a registered path is still the project that its store is for.

A path proves nothing: another repository can take its place, and two clones of one starter can become two projects.
So each store keeps a record of its checkouts, as they were last seen.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress
from typing import NamedTuple

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.store import files
from kb_recall.store.code_repository import CodeRepository, Identity
from kb_recall.store.home import Home, read_json_object


class Sighting(NamedTuple):
    """A checkout as it was last seen."""

    birthmark: str
    address: str
    head: str
    is_vouched_for: bool  # by `recall setup --same-as`


def doubt(home: Home, names: dict[str, str], path: str) -> str:
    """Why the code at a registered path may be another project's; empty if it is its store's own."""
    store = names[path]
    code = CodeRepository(path)
    last_seen = sightings(home, store).get(path)
    try:
        if not _is_as_before(home, store, code, last_seen):
            return f"{path} is not the repository that the KB {store} was set up for."
        is_vouched_for = bool(last_seen and last_seen.is_vouched_for)
        # Where several clones use one store, it stays with the first.
        first = next(other for other in names if names[other] == store)
        if first != path and not is_vouched_for and _address_at(home, store, first) not in (None, code.address):
            return f"{path} no longer has the same remote as {first}, whose KB {store} it used."
        with suppress(OSError):
            record(home, store, code, is_vouched_for=is_vouched_for)
    except git.GitError:
        # Notes are kept even where git is missing, so only what the disk itself shows counts then.
        if last_seen and last_seen.birthmark != code.birthmark:
            return f"git gave no answer on whether {path} is still the repository that the KB {store} is for."
    return ""


def _is_as_before(home: Home, store: str, code: CodeRepository, last_seen: Sighting | None) -> bool:
    if last_seen:
        has_nothing_to_go_by = not (last_seen.birthmark or last_seen.address or last_seen.head)
        return has_nothing_to_go_by or is_same(code, last_seen, stated_identity(home, store))
    # A path that was registered by hand, or before such records were kept.
    stated = stated_identity(home, store)
    if stated.remote and code.has_remote_at(stated.remote):
        return True
    if not stated.roots or code.is_shallow:
        return not (stated.remote and code.address)
    return code.has_any(stated.roots)


def is_same(code: CodeRepository, seen: Sighting, stated: Identity) -> bool:
    """Whether this is the checkout that was seen, or a new clone or copy of it."""
    if seen.birthmark and seen.birthmark == code.birthmark:
        return True
    if seen.birthmark == f"folder {os.stat(code.folder).st_ino}":
        return not code.is_clone  # a plain folder in which `git init` was run
    if seen.address:
        return seen.address == code.address  # history cannot tell: projects begun from one starter share it
    return code.has_any([seen.head] if seen.head else stated.roots)


def _address_at(home: Home, store: str, path: str) -> str | None:
    """That of the store's checkout at `path`, or its last one if it has gone. None if it was never seen."""
    last_seen = sightings(home, store).get(path)
    code = CodeRepository(path)
    if os.path.isdir(path) and _is_as_before(home, store, code, last_seen):
        return code.address
    return last_seen.address if last_seen else None


def stated_identity(home: Home, store: str) -> Identity:
    try:
        return Identity.in_manifest(read_json_object(os.path.join(home.path, store, "kb.json")))
    except RefusedError:
        return Identity()


def sightings(home: Home, store: str) -> dict[str, Sighting]:
    """By the checkout's path."""
    try:
        recorded = read_json_object(_record_path(home, store))
        return {path: Sighting(**facts) for path, facts in recorded.items()}
    except (RefusedError, TypeError):
        return {}


def record(home: Home, store: str, code: CodeRepository, *, is_vouched_for: bool) -> None:
    now = Sighting(code.birthmark, code.address, code.head, is_vouched_for)
    before = sightings(home, store)
    # An address that the project has left may be a starter's, by which the next project would claim this store.
    kept = {
        path: seen
        for path, seen in before.items()
        if seen.address == now.address or seen.is_vouched_for or now.is_vouched_for
    }
    kept[code.folder] = now
    if kept != before:
        text = json.dumps({path: seen._asdict() for path, seen in kept.items()}, indent=2)
        files.write_bytes(_record_path(home, store), text.encode())


def _record_path(home: Home, store: str) -> str:
    return home.state("projects", store, "checkouts.json")
