"""Whether the code at a registered path is still the project that its store is for.

A path proves nothing: another repository can take its place, and two clones of one starter can become two projects.
So a store remembers its founder, the checkout that it was made for. The founder keeps the store whatever becomes of its
path, remote or history. Any other clone belongs for as long as it has the founder's address, or on the person's word.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress
from typing import NamedTuple

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.store import birthmarks, files
from kb_recall.store.code_repository import CodeRepository, Identity
from kb_recall.store.home import Home, read_json_object


class Founder(NamedTuple):
    """As it was last seen."""

    path: str
    birthmark: str
    address: str
    head: str
    vouched_for: list[str]  # the birthmarks of checkouts that `recall setup --same-as` has added

    def is_the(self, code: CodeRepository) -> bool:
        if not self.birthmark.startswith("folder "):
            return bool(self.birthmark) and self.birthmark == code.birthmark
        # A plain folder has only its inode, which a new folder may be given once it is deleted. It may gain a .git.
        has_its_name = os.path.basename(self.path) == os.path.basename(code.folder)
        return has_its_name and self.birthmark == code.folder_birthmark and not code.is_clone

    def in_place(self) -> CodeRepository | None:
        """None if it has moved or gone."""
        code = CodeRepository(self.path)
        return code if os.path.isdir(self.path) and self.is_the(code) else None


def doubt(home: Home, names: dict[str, str], path: str) -> str:
    """Why the code at a registered path may be another project's; empty if it is its store's own."""
    store = names[path]
    code = CodeRepository(path)
    founder = founder_of(home, store)
    try:
        founder = founder or _first_founder(home, store, [each for each in names if names[each] == store])
        if not founder or not belongs(code, founder, stated_identity(home, store)):
            return _reason(code, store, founder)
        if founder.is_the(code):
            _record(home, store, _seen(code, founder.vouched_for))
    except git.GitError:
        # Notes are kept even where git is missing, so only what the disk itself shows counts then.
        if founder and founder.birthmark != code.birthmark and code.birthmark not in founder.vouched_for:
            return f"git gave no answer on whether {path} is the repository that the KB {store} is for."
    return ""


def _reason(code: CodeRepository, store: str, founder: Founder | None) -> str:
    if founder and founder.path != code.folder:
        return f"{code.folder} no longer has the same remote as {founder.path}, whose KB {store} it used."
    return f"{code.folder} is not the repository that the KB {store} was set up for."


def belongs(code: CodeRepository, founder: Founder, stated: Identity) -> bool:
    """Whether this is the founder, a checkout that was vouched for, or a clone or copy of the founder."""
    if founder.is_the(code) or code.birthmark in founder.vouched_for:
        return True
    if present := founder.in_place():
        return present.address == code.address and (bool(code.address) or code.has_any([present.head]))
    if founder.address:
        return founder.address == code.address  # history cannot tell: projects begun from one starter share it
    if founder.head or stated.roots:
        return code.has_any([founder.head] if founder.head else stated.roots)
    return not founder.birthmark and founder.path == code.folder  # there is nothing else to go by


def _first_founder(home: Home, store: str, paths: list[str]) -> Founder | None:
    """For a store whose paths were registered by hand, or before founders were recorded."""
    stated = stated_identity(home, store)
    for code in map(CodeRepository, filter(os.path.isdir, paths)):
        if _may_be_what_is_stated(code, stated):
            founder = _seen(code, vouched_for=[])
            _record(home, store, founder)
            return founder
    return None


def _may_be_what_is_stated(code: CodeRepository, stated: Identity) -> bool:
    if stated.remote and code.has_remote_at(stated.remote):
        return True
    if stated.roots and not code.is_shallow:
        return code.has_any(stated.roots)
    return not (stated.remote and code.address)


def admit(home: Home, store: str, code: CodeRepository, *, is_vouched_for: bool) -> None:
    """Record a checkout that `recall setup` has given to a store."""
    founder = founder_of(home, store)
    if not founder:
        _record(home, store, _seen(code, vouched_for=[]))
    elif founder.is_the(code) or (is_vouched_for and not founder.in_place()):
        _record(home, store, _seen(code, founder.vouched_for))
    elif is_vouched_for:
        _record(home, store, founder._replace(vouched_for=[*founder.vouched_for, code.birthmark]))


def stated_identity(home: Home, store: str) -> Identity:
    try:
        return Identity.in_manifest(read_json_object(os.path.join(home.path, store, "kb.json")))
    except RefusedError:
        return Identity()


def founder_of(home: Home, store: str) -> Founder | None:
    try:
        return Founder(**read_json_object(birthmarks.founder_path(home, store)))
    except (RefusedError, TypeError):
        return None


def _seen(code: CodeRepository, vouched_for: list[str]) -> Founder:
    return Founder(code.folder, code.birthmark, code.address, code.head, vouched_for)


def _record(home: Home, store: str, founder: Founder) -> None:
    if founder != founder_of(home, store):
        with suppress(OSError):  # a store that cannot be written is still read
            files.write_bytes(birthmarks.founder_path(home, store), json.dumps(founder._asdict(), indent=2).encode())
