"""Whether conversations may be read. Hooks load this, so it stays light."""

from kb_recall.store import marks
from kb_recall.store.home import Home

TOLD_MARKS = "told"
NOTICE = (
    "recall reads your agents' past conversations to make each project's history searchable, on this machine only. "
    "To stop that: recall config history false"
)


def may_read_conversations(home: Home) -> bool:
    return bool(home.setting("history")) and has_been_told(home)


def has_been_told(home: Home) -> bool:
    return "history" in marks.read(home, TOLD_MARKS)


def mark_told(home: Home) -> None:
    marks.add(home, TOLD_MARKS, "history")
