"""What a host may ask of setup, which `setup/site.py` carries out. Paths are given from the host's folder."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from kb_recall.hosts.payload import JsonObject
from kb_recall.store.home import Home


class InstalledHook(NamedTuple):
    event: str
    group: int  # its place among the event's groups
    position: int  # and within its own
    command: str


class CommandForms(Protocol):
    """One of our slash commands, in each form that hosts read."""

    @property
    def name(self) -> str: ...

    def as_markdown(self) -> str: ...

    def as_skill(self, *, substitutes: bool) -> str: ...

    def as_toml(self) -> str: ...


class Installer(Protocol):
    home: Home
    environment: Mapping[str, str]
    projects: Sequence[str]
    slash_commands: Sequence[CommandForms]

    def hook_command(self, event: str = "") -> str: ...

    def hooks(self, path: str, entries: dict[str, list[JsonObject]], *, version: int = 0) -> None: ...

    def server(self, path: str, fields: JsonObject, *, table: str = "mcpServers", result_chars: int = 0) -> None:
        """`result_chars` is the host's cap on a tool's result, where that is under the server's default."""

    def permission(self, path: str, keys: Sequence[str], item: object) -> None: ...

    def file(self, path: str, text: str) -> None: ...

    def command(self, path: str, text: str) -> None: ...

    def settings(self, path: str) -> JsonObject: ...

    def installed_hooks(self) -> list[InstalledHook]: ...

    def advice_on_comments(self, path: str) -> str:
        """What to do if the file has comments, for a host that then ignores all of it."""

    def advice_on_switch(self, path: str, keys: Sequence[str], *, off: bool) -> str:
        """What to do if the host's switch for all hooks has the value `off`."""


def matcher(*tools: str) -> JsonObject:
    """With no tools, it matches everything."""
    if not tools:
        return {}
    return {"matcher": "|".join(tools)}


def group(handler: JsonObject, *tools: str) -> JsonObject:
    return matcher(*tools) | {"hooks": [handler]}


def settings_folder(chosen: str | None, default: str) -> str:
    """`default` is given from the user's home folder."""
    return os.path.abspath(os.path.expanduser(chosen or f"~/{default}"))
