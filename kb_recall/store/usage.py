"""Local logs. They hold names, ids and sizes, and never the text of a note, query or prompt."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress

from kb_recall.store import marks
from kb_recall.store.home import Home
from kb_recall.store.project import Project

MAX_LOG_BYTES = 2_000_000  # then the file becomes `<name>.1`, replacing the one before


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def log(home: Home, event: str, **facts: object) -> None:
    """One line in usage.jsonl, for programs, and one in usage.log, for people."""
    facts = {name: value for name, value in facts.items() if value not in ("", [], None)}
    _add(
        os.path.join(home.path, "usage.jsonl"),
        json.dumps({"ts": now(), "event": event, **facts}, separators=(",", ":")),
    )
    words = [now(), event]
    for name, value in facts.items():
        if isinstance(value, list):
            value = ",".join(value)
        words.append(f"{name}={value}")
    _add(os.path.join(home.path, "usage.log"), " ".join(words))


def log_fault(home: Home, description: str) -> None:
    """Why a hook or a background job gave up, for `recall doctor` to tell."""
    _add(home.state("faults.log"), f"{now()} {' '.join(description.split())}")


def count_silence(project: Project) -> None:
    """One byte in the day's file: silence is too common for a line each."""
    day = now().partition("T")[0]
    with suppress(OSError):
        marks.append(project.state("silence", day), ".")


def _add(path: str, line: str) -> None:
    with suppress(OSError):  # a full disk must not fail the call that was being logged
        size = marks.append(path, line + "\n")
        if size > MAX_LOG_BYTES:
            os.replace(path, path + ".1")
