"""One module for each agent: its payloads, its replies and its installation."""

from collections.abc import Mapping

from kb_recall.hosts.claude import Claude
from kb_recall.hosts.codex import Codex
from kb_recall.hosts.copilot import Copilot
from kb_recall.hosts.cursor import Cursor, CursorThroughClaude
from kb_recall.hosts.gemini import Gemini
from kb_recall.hosts.payload import JsonObject
from kb_recall.hosts.protocol import Host
from kb_recall.hosts.vscode import VsCode

HOSTS: dict[str, Host] = {
    "claude": Claude(),
    "codex": Codex(),
    "gemini": Gemini(),
    "copilot": Copilot(),
    "cursor": Cursor(),
}
NAMES = tuple(HOSTS)
TRIAL = "recall_trial"  # a key in the payloads of `recall doctor`


def sender(name: str, payload: JsonObject, environment: Mapping[str, str]) -> Host | None:
    """The host behind a payload, or None if another of our hooks answers it. Editors run other hosts' hooks too."""
    if name == "claude" and "cursor_version" in payload:
        if Cursor().has_own_hooks(environment):
            return None
        return CursorThroughClaude()
    if name == "copilot" and VsCode.is_sender(payload):
        return VsCode()
    return HOSTS[name]


def are_hooks_disabled(environment: Mapping[str, str]) -> bool:
    return environment.get("RECALL_DISABLE", "").lower() not in ("", "0", "false")
