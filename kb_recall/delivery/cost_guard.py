"""Telling the user, never the model, when going on with a conversation will cost a lot."""

import time
from typing import NamedTuple

from kb_recall.delivery.conversation import Context
from kb_recall.quantities import duration, seconds_since
from kb_recall.store.home import Home

FORCE = "!!force"
COLD_WARNING_GAP = 3600  # some caches last five minutes, and would otherwise warn after every pause


class TokenUse(NamedTuple):
    """The model's last reply, as a transcript records it."""

    tokens: int
    replied_at: str  # ISO
    cache_seconds: int = 3600  # where the transcript does not say

    @property
    def idle_seconds(self) -> float:
        return seconds_since(self.replied_at) or 0


def reason_to_block(home: Home, context: Context, use: TokenUse, prompt: str) -> str:
    """Once for each long pause in a large conversation, and otherwise empty."""
    if not (home.setting("block_idle") and _is_large_and_unblocked(home, context, use)):
        return ""
    if prompt.lstrip().startswith(("/", FORCE)) or use.idle_seconds <= home.setting("idle_minutes") * 60:
        return ""
    context.blocked_after = use.replied_at
    return (
        f"recall: this conversation was {_cost_of_going_on(use)}.\n"
        "To start afresh, run /clear: the branch's KB and its newest handoff open the new conversation. "
        "If work is unfinished, /recall:save writes a handoff first, at that price once.\n"
        f"To go on here, send the prompt again, or start it with {FORCE}."
    )


def warning(home: Home, context: Context, use: TokenUse) -> str:
    """Usually empty."""
    return _cold_warning(home, context, use) or _size_warning(home, context, use)


def _cold_warning(home: Home, context: Context, use: TokenUse) -> str:
    if not (home.setting("warn_cold") and _is_large_and_unblocked(home, context, use)):
        return ""
    has_just_warned = 0 <= time.time() - context.warned_cold_at < COLD_WARNING_GAP
    if has_just_warned or use.idle_seconds <= use.cache_seconds:
        return ""
    context.warned_cold_at = int(time.time())
    return f"recall: the prompt cache is cold ({_cost_of_going_on(use)}). /clear starts afresh with the KB."


def _size_warning(home: Home, context: Context, use: TokenUse) -> str:
    """At `warn_tokens`, and again at each step past it."""
    first = home.setting("warn_tokens")
    if not first or use.tokens < first:
        return ""
    step = max(home.setting("warn_step_tokens"), 1)
    level = use.tokens - (use.tokens - first) % step
    if level <= context.warned_tokens:
        return ""
    context.warned_tokens = level
    return f"recall: this conversation is {use.tokens:,} tokens. /recall:save, then /clear, is cheaper."


def _is_large_and_unblocked(home: Home, context: Context, use: TokenUse) -> bool:
    return bool(use.tokens > home.setting("idle_tokens") and context.blocked_after != use.replied_at)


def _cost_of_going_on(use: TokenUse) -> str:
    return f"idle for {duration(use.idle_seconds)}, so going on re-reads {use.tokens:,} tokens at the uncached price"
