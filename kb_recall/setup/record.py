"""installed.json: what setup has written, so that it can be taken back."""

import hashlib
import json
import os
from typing import NotRequired, TypedDict

from kb_recall.store import files
from kb_recall.store.home import Home, read_json_object


class Written(TypedDict):
    digest: str  # of the file as we left it
    before: NotRequired[str | None]  # its earlier text, or None for no file; only if removing our parts would not do
    what: NotRequired[str]  # for a file that is wholly ours


class InstallRecord:
    def __init__(self, home: Home) -> None:
        self._path = home.state("installed.json")
        stored = read_json_object(self._path)
        self._hosts: dict[str, dict[str, Written]] = stored.get("hosts", {})
        self.folders: set[str] = set(stored.get("folders", []))  # that we made

    def of_host(self, name: str) -> dict[str, Written]:
        """By path. Changes to it are saved."""
        return self._hosts.setdefault(name, {})

    def save(self) -> None:
        hosts = {name: written for name, written in self._hosts.items() if written}
        if not os.path.exists(self._path):  # private, since settings may hold keys
            files.make_folder(os.path.dirname(self._path))
            os.close(os.open(self._path, os.O_CREAT, 0o600))
        text = json.dumps({"hosts": hosts, "folders": sorted(self.folders, reverse=True)}, indent=2)
        files.write_bytes(self._path, text.encode())


def digest(text: str | None) -> str:
    return hashlib.sha256((text or "").encode()).hexdigest()
