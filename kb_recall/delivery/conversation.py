"""What one context has been sent. Parallel hooks take turns with it, so that nothing is delivered twice."""

from __future__ import annotations

import os
import time

import apsw

from kb_recall import json_text
from kb_recall.index.connection import DAMAGED, UNWRITABLE
from kb_recall.store.home import Home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KEPT_SECONDS = 30 * 86400
SWEEP_SECONDS = 0.1
DRAFT = "(draft)"  # in place of an agent's id


class Context:
    """One model context: a conversation since its last compaction, or one subagent."""

    def __init__(self) -> None:
        self.kb: str | None = None  # the one last opened or returned to
        self.compaction = ""  # the last one that the host named
        self.opened: list[str] = []
        self.seen: list[str] = []  # keys of entries, and of remarks made once
        self.denied: dict[str, dict[str, Any]] = {}  # by the key of each guard that the model may not have read yet
        self.guarded: list[str] = []  # keys of the guards that it has read
        self.proposed_in: dict[str, str] = {}  # the turn, by the checksum of a rewrite's diff
        self.spent = 0  # on prompts and tool calls
        self.epoch, self.last_row = "", 0  # entries past this row arrived after the opening
        self.delivered_at: dict[str, int] = {}
        self.unread: list[str] = []  # delivered with the running tool call, so not yet read
        self.failures: dict[str, int] = {}
        self.counts: dict[str, int] = {}  # towards reminders
        self.last_save = ""
        self.blocked_after = ""
        self.warned_cold_at = 0
        self.warned_tokens = 0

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
        self.path = home.cache("conversations", f"c-{session if is_plain else checksum(session)}.db")
        self.agent = agent
        self.context: Context | None = None

    def __enter__(self) -> Context | None:
        try:
            try:
                self._load()
            except (ValueError, *DAMAGED):
                self.db.close()
                os.unlink(self.path)
                self._load()
        except (OSError, *UNWRITABLE):
            self.context = None
        return self.context

    def _load(self) -> None:
        os.makedirs(os.path.dirname(self.path), exist_ok=True)
        self.db = apsw.Connection(self.path)
        self.db.set_busy_timeout(700)
        self.db.execute(
            "PRAGMA synchronous = off; PRAGMA journal_mode = memory; BEGIN IMMEDIATE;"
            "PRAGMA locking_mode = exclusive;"  # the lock then outlasts a commit
            "CREATE TABLE IF NOT EXISTS contexts (agent TEXT PRIMARY KEY, state TEXT)"
        ).fetchall()
        self.context = Context()
        if state := self.db.execute("SELECT state FROM contexts WHERE agent = ?", (self.agent,)).get:
            vars(self.context).update(json_text.loads(state))

    def draft(self) -> bool:
        """Whether the context could be written. It does not count until `keep`, so a reply can be printed between."""
        if self.context is None:
            return False
        try:
            self.db.execute("REPLACE INTO contexts VALUES (?, ?); COMMIT", (DRAFT, json_text.dumps(vars(self.context))))
        except UNWRITABLE:
            return False
        return True

    def keep(self) -> None:
        try:
            self.db.execute("UPDATE OR REPLACE contexts SET agent = ? WHERE agent = ?", (self.agent, DRAFT))
        except UNWRITABLE:
            pass

    def save(self) -> None:
        if self.draft():
            self.keep()

    def __exit__(self, *_: object) -> None:
        if self.context:
            self.db.close()


def checksum(text: str) -> str:
    import zlib

    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def forget_old(home: Home) -> bool:
    """Delete old files for a moment. Returns whether more are likely to be left."""
    stop_at = time.monotonic() + SWEEP_SECONDS
    has_deleted = False
    for folder in ("calls", "previews", "conversations"):
        try:
            with os.scandir(home.cache(folder)) as found:
                for file in found:
                    if time.monotonic() > stop_at:
                        return has_deleted
                    if time.time() - file.stat().st_mtime > KEPT_SECONDS:
                        os.unlink(file)
                        has_deleted = True
        except OSError:
            pass
    return False
