"""Working out every change to the hosts' files before making any, and remembering how to take them back."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.setup.parts import Part, Permission
from kb_recall.setup.settings_file import SettingsFile
from kb_recall.setup.site import Site
from kb_recall.store import files
from kb_recall.store.checkout import ancestors
from kb_recall.store.home import Home, read_json_object

COMMANDS, POLICY = "commands", "policy"
_OLD_PACKAGE = re.compile(r"[/\\]kb_recall[/\\](?:commands|skills)[/\\]")


class Change(NamedTuple):
    host: str
    path: str
    what: str
    text: str | None  # None removes the file


class Changes:
    """The record holds, for each host and file, a digest of what we wrote and, if need be, the text before it."""

    def __init__(self, home: Home) -> None:
        self._record_path = home.state("installed.json")
        record = read_json_object(self._record_path)
        self._hosts: dict[str, dict[str, dict[str, Any]]] = record.get("hosts", {})
        self._folders: list[str] = record.get("folders", [])  # that we made
        self.planned: list[Change] = []
        self.kept: list[str] = []  # our files that the person has edited

    def is_set_up(self, site: Site) -> bool:
        if any(path in site.shared_files for path in self._hosts.get(site.name, ())):
            return True
        with suppress(RefusedError):  # a host that we never touched may have broken settings
            return bool(site.installed_hooks())
        return False

    def install(self, site: Site) -> None:
        records = self._hosts.setdefault(site.name, {})
        for path, parts in site.shared_files.items():
            now = self._current(path)
            new, before = now.having(parts), self._original(now, parts, records.get(path))
            if new != now:
                # Settings may hold keys, so a copy is kept only if taking our parts out would not give them back.
                is_reversible = new.lacking(parts).text == before
                records[path] = {"digest": _digest(new.text)} | ({} if is_reversible else {"before": before})
                self._plan(site, path, _labels(parts), new.text)
        for path, text in site.files.items():
            self._own_file(site, path, POLICY, text)
        self.install_commands(site)

    def install_commands(self, site: Site) -> None:
        self._own_files(site, site.commands)

    def uninstall(self, site: Site) -> None:
        records = self._hosts.setdefault(site.name, {})
        for path, parts in site.shared_files.items():
            now = self._current(path)
            if (before := self._original(now, parts, records.pop(path, None))) != now.text:
                self._plan(site, path, _labels(parts), before)
        for path in site.files:
            self._own_file(site, path, POLICY, None)
        self._own_files(site, dict.fromkeys(site.commands))

    def take_out(self, site: Site, path: str, part: Part, what: str) -> None:
        """Remove a part that is in no record of ours, and the file if that leaves it empty."""
        now = self._current(path)
        if (new := now.lacking([part])) != now:
            self._plan(site, path, what, new.text if new.value().keys() - {"version"} else None)

    def _current(self, path: str) -> SettingsFile:
        """Two hosts' files may be links to one."""
        earlier = [each.text for each in self.planned if os.path.realpath(each.path) == os.path.realpath(path)]
        return SettingsFile(path, earlier[-1]) if earlier else SettingsFile.read(path)

    def _original(self, now: SettingsFile, parts: list[Part], record: dict[str, Any] | None) -> str | None:
        """The file as it would be had we never touched it."""
        if record and "before" in record and record["digest"] == _digest(now.text):
            before: str | None = record["before"]
            return before
        without = now.lacking(parts)
        if record is None and now.lacking(part for part in parts if not isinstance(part, Permission)) == now:
            return now.text  # any permission in it is the person's own
        is_our_file = bool(record and record.get("before", "") is None)
        return None if is_our_file and not without.value().keys() - {"version"} else without.text

    def _own_files(self, site: Site, wanted: Mapping[str, str | None]) -> None:
        """Commands that an earlier release had, and this one has not, go."""
        recorded = self._hosts.setdefault(site.name, {})
        retired = [path for path, record in recorded.items() if record.get("what") == COMMANDS]
        inside = os.path.join(site.folder, "")
        for path, text in (dict.fromkeys(path for path in retired if path.startswith(inside)) | dict(wanted)).items():
            self._own_file(site, path, COMMANDS, text)

    def _own_file(self, site: Site, path: str, what: str, text: str | None) -> None:
        records, is_old_link = self._hosts[site.name], _is_old_link(path)
        now = None
        if os.path.exists(path) and not is_old_link:
            with open(path, "rb") as file:
                now = files.plain_newlines(file.read().decode(errors="replace"))
        as_shipped = (None, (site.commands | site.files).get(path))
        if now not in as_shipped and _digest(now) != records.get(path, {}).get("digest"):
            self.kept.append(path)
            return
        if now != text or is_old_link:
            self._plan(site, path, what, text)
        records[path] = {"digest": _digest(text), "what": what}
        if text is None:
            del records[path]

    def _plan(self, site: Site, path: str, what: str, text: str | None) -> None:
        target = _target(path)
        folder = next(filter(os.path.exists, ancestors(os.path.dirname(target))))
        if not os.path.isdir(folder):
            raise RefusedError(f"{folder} should be a folder. Move it away, then try again.")
        for needed in [folder] + [target] * (os.path.exists(target) and not os.path.islink(target)):
            if not os.access(needed, os.W_OK):
                raise RefusedError(f"{needed} is read-only. Make it writable, then try again.")
        self.planned.append(Change(site.name, path, what, text))

    def make(self) -> None:
        """The record goes first, so that whatever gets written before a failure can be taken back."""
        targets = [(_target(change.path), change.text) for change in self.planned]
        for target, text in targets:
            missing = [folder for folder in ancestors(os.path.dirname(target)) if not os.path.exists(folder)]
            self._folders = sorted({*self._folders, *missing * (text is not None)}, reverse=True)  # deepest first
        self._save()
        for target, text in targets:
            if text is None:
                os.unlink(target)
            else:
                files.write_bytes(target, text.encode())
        for folder in self._folders:
            if any(text is None and folder in ancestors(target) for target, text in targets):
                with suppress(OSError):  # it holds something else
                    os.rmdir(folder)

    def _save(self) -> None:
        record = {"hosts": {name: each for name, each in self._hosts.items() if each}, "folders": self._folders}
        if not os.path.exists(self._record_path):
            files.make_folder(os.path.dirname(self._record_path))
            os.close(os.open(self._record_path, os.O_CREAT, 0o600))
        files.write_bytes(self._record_path, json.dumps(record, indent=2).encode())


def _labels(parts: list[Part]) -> str:
    return ", ".join(dict.fromkeys(part.label for part in parts))


def _digest(text: str | None) -> str:
    return hashlib.sha256((text or "").encode()).hexdigest()


def _is_old_link(path: str) -> bool:
    """kb-recall 0.3.0 linked its commands into its package, which is now ours or gone."""
    return os.path.islink(path) and bool(_OLD_PACKAGE.search(os.readlink(path)))


def _target(path: str) -> str:
    """The person's own links are kept and written through."""
    return path if _is_old_link(path) else os.path.realpath(path)
