"""What one context has been sent. Parallel hooks take turns with it, so that nothing is delivered twice."""

import json
import os
import sys
import time
import zlib
from contextlib import suppress
from typing import TypedDict

from kb_recall.index.connection import UNWRITABLE
from kb_recall.index.conversation_file import ConversationFile
from kb_recall.store.home import Home

if sys.platform != "win32":
    from kb_recall.relay import is_private

KEPT_SECONDS = 30 * 86400
SWEEP_SECONDS = 0.1


class Stop(TypedDict):
    """How a guard has stopped calls so far."""

    call: str  # the id of the first
    turn: str
    first_at: float
    last_at: float
    rounds: int
    tried_at: dict[str, float]  # by each call's fingerprint


class Context:
    """One model context: a conversation since its last compaction, or one subagent."""

    def __init__(self) -> None:
        self.slug: str | None = None  # of the KB last opened or returned to
        self.project = ""  # that KB's
        self.compaction = ""  # the last one that the host named
        self.was_emptied = False  # by /clear or a compaction
        self.opened_in: dict[str, list[str]] = {}  # slugs, by project
        self.seen: list[str] = []  # keys of entries, and of remarks made once
        self.cut: dict[str, list[str]] = {}  # marks of the sentences shown, by the key of each entry seen in part
        self.denied: dict[str, Stop] = {}  # by the key of each guard that the model may not have read yet
        self.guarded: list[str] = []  # keys of the guards that it has read
        self.proposed_in: dict[str, str] = {}  # the turn, by the checksum of a rewrite's diff
        self.spent = 0  # on prompts and tool calls
        self.epoch = ""  # of the index
        self.last_row = 0  # entries past this row arrived after the opening
        self.delivered_at: dict[str, int] = {}
        self.unread: list[str] = []  # delivered with the running tool call, so not yet read
        self.failures: dict[str, int] = {}
        self.counts: dict[str, int] = {}  # towards reminders
        self.last_save = ""
        self.blocked_after = ""
        self.warned_cold_at = 0
        self.warned_tokens = 0

    @classmethod
    def from_json(cls, text: str) -> "Context":
        """A fresh one if the text is empty or damaged."""
        context = cls()
        with suppress(ValueError):
            vars(context).update(json.loads(text))
        return context

    def reset(self) -> None:
        vars(self).update(vars(Context()))

    def lift_guards(self, keys: list[str]) -> None:
        for key in keys:
            del self.denied[key]
            self.guarded.append(key)

    def first_time(self, remark: str) -> bool:
        if remark in self.seen:
            return False
        self.seen.append(remark)
        return True


class Conversation:
    """`with Conversation(...) as context` loads and locks. The context is None if it cannot be kept."""

    def __init__(self, home: Home, session: str, agent: str) -> None:
        is_plain = session.isascii() and session.replace("-", "").isalnum() and len(session) < 80
        self._name = f"c-{session if is_plain else checksum(session)}.db"
        self._home = home
        self._agent = agent
        self._file: ConversationFile | None = None
        self.path = home.cache("conversations", self._name)
        self.context: Context | None = None

    def __enter__(self) -> Context | None:
        with suppress(OSError, *UNWRITABLE):
            self._file = self._open()
            self.context = Context.from_json(self._file.text)
        return self.context

    def _open(self) -> ConversationFile:
        try:
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            return ConversationFile(self.path, self._agent)
        except (OSError, *UNWRITABLE):  # guards must hold all the same
            return ConversationFile(os.path.join(_make_spare_folder(self._home), self._name), self._agent)

    def draft(self) -> bool:
        """Whether the context could be written. It does not count until `keep`, so a reply can be printed between."""
        if self._file is None:
            return False
        try:
            self._file.write_draft(json.dumps(vars(self.context)))
        except UNWRITABLE:
            return False
        return True

    def keep(self) -> None:
        if self._file:
            with suppress(*UNWRITABLE):
                self._file.keep_draft()

    def save(self) -> None:
        if self.draft():
            self.keep()

    def __exit__(self, *_: object) -> None:
        if self._file:
            self._file.close()


def _make_spare_folder(home: Home) -> str:
    """Among the temporary files, for a store whose cache cannot be written."""
    temporary = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
    folder = os.path.join(temporary, f"kb-recall-conversations-{checksum(home.path)}")
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if sys.platform != "win32" and not is_private(folder):
        raise PermissionError(f"{folder} is not private")
    return folder


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def conversation_hash(session: str) -> str:
    """How a note names the conversation that saved it."""
    if not session:
        return ""
    import hashlib  # it loads OpenSSL, which a hook rarely needs

    return hashlib.sha256(session.encode()).hexdigest()[:12]


def forget_old(home: Home) -> bool:
    """Delete old files for a moment. Returns whether more are likely to be left."""
    stop_at = time.monotonic() + SWEEP_SECONDS
    has_deleted = False
    for folder in ("calls", "previews", "memos", "conversations"):
        with suppress(OSError), os.scandir(home.cache(folder)) as found:
            for file in found:
                if time.monotonic() > stop_at:
                    return has_deleted
                if time.time() - file.stat().st_mtime > KEPT_SECONDS:
                    os.unlink(file)
                    has_deleted = True
    return False
