"""Telling the user, never the model, when going on with a conversation will cost a lot."""

from __future__ import annotations

import time

from kb_recall.delivery.conversation import Context
from kb_recall.store.home import Home

FORCE = "!!force"
COLD_WARNING_GAP = 3600  # some caches last five minutes, and would otherwise warn after every pause


class Usage:
    """The model's last reply, as a transcript records it."""

    def __init__(self, tokens: int, replied_at: str, cache_seconds: int) -> None:
        self.tokens = tokens
        self.replied_at = replied_at  # ISO
        self.cache_seconds = cache_seconds


def check(home: Home, context: Context, usage: Usage, prompt: str, *, may_block: bool) -> tuple[str, str]:
    """A reason to block the prompt, or else a warning. Usually neither."""
    if usage.tokens > home.setting("idle_tokens") and context.blocked_after != usage.replied_at:
        from kb_recall.quantities import duration, seconds_since

        idle = seconds_since(usage.replied_at) or 0
        cost = f"idle for {duration(idle)}, so going on re-reads {usage.tokens:,} tokens at the uncached price"
        may_block = may_block and home.setting("block_idle") and not prompt.lstrip().startswith(("/", FORCE))
        if may_block and idle > home.setting("idle_minutes") * 60:
            context.blocked_after = usage.replied_at
            return (
                f"recall: this conversation was {cost}.\n"
                "To start afresh, run /clear: the branch's KB and its newest handoff open the new conversation. "
                "If work is unfinished, /recall:save writes a handoff first, at that price once.\n"
                f"To go on here, send the prompt again, or start it with {FORCE}."
            ), ""
        is_cold = idle > usage.cache_seconds and home.setting("warn_cold")
        if is_cold and not 0 <= time.time() - context.warned_cold_at < COLD_WARNING_GAP:
            context.warned_cold_at = int(time.time())
            return "", f"recall: the prompt cache is cold ({cost}). /clear starts afresh with the KB."
    first, step = home.setting("warn_tokens"), max(home.setting("warn_step_tokens"), 1)
    level = usage.tokens - (usage.tokens - first) % step
    if first and level >= first and level > context.warned_tokens:
        context.warned_tokens = level
        return "", f"recall: this conversation is {usage.tokens:,} tokens. /recall:save, then /clear, is cheaper."
    return "", ""
