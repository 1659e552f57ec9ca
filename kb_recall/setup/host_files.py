"""Working out every change to the hosts' files before making any."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.setup.parts import Part, Permission
from kb_recall.setup.record import InstallRecord, Written, digest
from kb_recall.setup.settings_file import SettingsFile
from kb_recall.setup.site import Site
from kb_recall.store import files
from kb_recall.store.checkout import ancestors
from kb_recall.store.home import Home

COMMANDS = "commands"
POLICY = "policy"
_OLD_PACKAGE = re.compile(r"[/\\]kb_recall[/\\](?:commands|skills)[/\\]")


class HostChange(NamedTuple):
    host: str
    path: str
    what: str
    text: str | None  # None removes the file


class HostChanges:
    def __init__(self, home: Home) -> None:
        self._record = InstallRecord(home)
        self.planned: list[HostChange] = []
        self.kept: list[str] = []  # our files that the person has edited

    def is_set_up(self, site: Site) -> bool:
        if any(path in site.shared_files for path in self._record.of_host(site.name)):
            return True
        try:
            return bool(site.installed_hooks())
        except RefusedError:  # a host that we never touched may have broken settings
            return False

    def install(self, site: Site) -> None:
        if site.is_left_to_plugin():
            self._allow_tools(site)
            return
        for path, parts in site.shared_files.items():
            self._add_parts(site, path, parts)
        for path, text in site.files.items():
            self._set_own_file(site, path, POLICY, text)
        self.install_commands(site)

    def _allow_tools(self, site: Site) -> None:
        for path, parts in site.shared_files.items():
            self._add_parts(site, path, [part for part in parts if isinstance(part, Permission)])

    def install_commands(self, site: Site) -> None:
        if not site.is_left_to_plugin():
            self._set_commands(site, site.commands)

    def uninstall(self, site: Site) -> None:
        for path, parts in site.shared_files.items():
            current = self._current(path)
            written = self._record.of_host(site.name).pop(path, None)
            original = _original_text(current, parts, written)
            if original != current.text:
                removed = [part for part in parts if current.lacking([part]) != current]
                self._plan(site, path, _labels(removed or parts), original)
        for path in site.files:
            self._set_own_file(site, path, POLICY, None)
        self._set_commands(site, dict.fromkeys(site.commands))

    def take_out(self, site: Site, path: str, part: Part, what: str) -> None:
        """Remove a part that is in no record of ours, and the file if that leaves it empty."""
        current = self._current(path)
        without = current.lacking([part])
        if without != current:
            self._plan(site, path, what, None if without.is_empty() else without.text)

    def make(self) -> None:
        """The record goes first, so that whatever gets written before a failure can be taken back."""
        texts = [(_target(change.path), change.text) for change in self.planned]
        for target, text in texts:
            if text is not None:
                above = ancestors(os.path.dirname(target))
                self._record.folders.update(folder for folder in above if not os.path.exists(folder))
        self._record.save()
        above_removed: set[str] = set()
        for target, text in texts:
            if text is None:
                os.unlink(target)
                above_removed.update(ancestors(target))
            else:
                files.write_bytes(target, text.encode())
        for folder in sorted(self._record.folders & above_removed, reverse=True):  # deepest first
            with suppress(OSError):  # it holds something else
                os.rmdir(folder)

    def _add_parts(self, site: Site, path: str, parts: list[Part]) -> None:
        record = self._record.of_host(site.name)
        current = self._current(path)
        new = current.having(parts)
        if new == current:
            return
        original = _original_text(current, parts, record.get(path))
        record[path] = Written(digest=digest(new.text))
        # Settings may hold keys, so a copy is kept only if taking our parts out would not give them back.
        if new.lacking(parts).text != original:
            record[path]["before"] = original
        self._plan(site, path, _labels(parts), new.text)

    def _current(self, path: str) -> SettingsFile:
        """With what is planned for it already: two hosts' files may be links to one."""
        for change in reversed(self.planned):
            if os.path.realpath(change.path) == os.path.realpath(path):
                return SettingsFile(path, change.text)
        return SettingsFile.read(path)

    def _set_commands(self, site: Site, wanted: Mapping[str, str | None]) -> None:
        """Commands that an earlier release had, and this one has not, go."""
        texts: dict[str, str | None] = {}
        for path, written in self._record.of_host(site.name).items():
            if written.get("what") == COMMANDS and path.startswith(os.path.join(site.folder, "")):
                texts[path] = None
        texts.update(wanted)
        for path, text in texts.items():
            self._set_own_file(site, path, COMMANDS, text)

    def _set_own_file(self, site: Site, path: str, what: str, text: str | None) -> None:
        """Unless the person has edited it."""
        record = self._record.of_host(site.name)
        current = _own_text(path)
        shipped = site.commands.get(path) or site.files.get(path)
        is_as_we_left_it = path in record and record[path]["digest"] == digest(current)
        if current not in (None, shipped) and not is_as_we_left_it:
            self.kept.append(path)
            return
        if current != text or _is_old_link(path):
            self._plan(site, path, what, text)
        if text is None:
            record.pop(path, None)
        else:
            record[path] = Written(digest=digest(text), what=what)

    def _plan(self, site: Site, path: str, what: str, text: str | None) -> None:
        _require_writable(_target(path))
        self.planned.append(HostChange(site.name, path, what, text))


def _original_text(current: SettingsFile, parts: list[Part], written: Written | None) -> str | None:
    """The file as it would be had we never touched it."""
    if written and "before" in written and written["digest"] == digest(current.text):
        return written["before"]
    without = current.lacking(parts)
    if written is None:
        has_hooks_or_server = current.lacking(part for part in parts if not isinstance(part, Permission)) != current
        if not has_hooks_or_server:
            return current.text  # any permission in it is the person's own
        return without.text
    was_made_by_us = "before" in written and written["before"] is None
    if was_made_by_us and without.is_empty():
        return None
    return without.text


def _own_text(path: str) -> str | None:
    if not os.path.exists(path) or _is_old_link(path):
        return None
    with open(path, "rb") as file:
        return files.plain_newlines(file.read().decode(errors="replace"))


def _require_writable(target: str) -> None:
    nearest = next(folder for folder in ancestors(os.path.dirname(target)) if os.path.exists(folder))
    if not os.path.isdir(nearest):
        raise RefusedError(f"{nearest} should be a folder. Move it away, then try again.")
    needed = [nearest]
    if os.path.exists(target) and not os.path.islink(target):
        needed.append(target)
    for path in needed:
        if not os.access(path, os.W_OK):
            raise RefusedError(f"{path} is read-only. Make it writable, then try again.")


def _labels(parts: list[Part]) -> str:
    return ", ".join(dict.fromkeys(part.label for part in parts))


def _is_old_link(path: str) -> bool:
    """kb-recall 0.3.0 linked its commands into its package, which is now ours or gone."""
    return os.path.islink(path) and bool(_OLD_PACKAGE.search(os.readlink(path)))


def _target(path: str) -> str:
    """The person's own links are kept and written through."""
    if _is_old_link(path):
        return path
    return os.path.realpath(path)
