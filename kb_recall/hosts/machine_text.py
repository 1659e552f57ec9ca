"""What hosts write into a prompt in the person's name. Hooks and transcript readers both leave it out."""

from __future__ import annotations

import re
from functools import cache

_TAGS = (
    # Claude Code
    *("system-reminder", "system-note", "user-prompt-submit-hook", r"ide_\w+", r"local-command-\w+", r"bash-std\w+"),
    *("task-notification", "agent-notification", "cross-session-message", "agent-message", "teammate-message"),
    *("mcp-resource-update", "mcp-polling-update"),
    # Codex
    *("environment_context", "user_instructions", "turn_aborted", "subagent_notification", "user_shell_command"),
    *("user_action", "hook_prompt"),
    # Gemini CLI
    *("hook_context", "session_context", "loaded_context", "state_snapshot"),
    # Copilot CLI and Cursor
    *("system_notification", "system_reminder", "current_datetime"),
)
_NO_END = ""
# Notices that have no tag: how each begins its line, and what ends it.
_NOTICES = {
    "[SYSTEM NOTIFICATION": "</task-notification>",
    "[Request interrupted by user": "]",
    "[SCHEDULED TASK": _NO_END,
    "Another Claude session sent a message": _NO_END,
    "A peer session sent a message": _NO_END,
}
# A message that begins so is the host's. Further in, these are what a person has pasted.
_WHOLE_MESSAGES = (
    *("Operation stopped by hook", "Stop hook feedback:", "Caveat: The messages below"),
    *("This session is being continued from a previous conversation", "# AGENTS.md instructions"),
    *("System: Please continue", "System: Potential loop detected"),
)
# Claude Code may add one of these lines after a notification's closing tag.
_LAST_LINE = r"\s*(?:Read the output file to retrieve the result|Full transcript available at):.*"
# What follows a tag that is a word in a sentence. A host's text starts at once, or on the next line.
_REST_OF_SENTENCE = r">(?: +\S|[,.:;?!])"
_QUOTES = ("`", "'", '"')


def persons_words(message: str) -> str:
    """Empty if a machine wrote all of it."""
    words = without_blocks(message.lstrip()).strip()
    if words.startswith(_WHOLE_MESSAGES) or _tells_of_started_task(words):
        return ""
    return words


def _tells_of_started_task(words: str) -> bool:
    return words.startswith('{"task_id":') and '"task_type":' in words and words.endswith("}")


def without_blocks(text: str) -> str:
    """A block that begins its line and is never closed runs to the end. A tag that is only spoken of stays."""
    if "<" not in text and not any(notice in text for notice in _NOTICES):
        return text  # most prompts are spared the compiling of the pattern
    kept = []
    kept_from = 0
    missing_ends = {_NO_END}  # each is sought in vain only once
    for start in _block_start().finditer(text):
        is_quoted = not start["new_line"] and text.endswith(_QUOTES, 0, start.start())
        if start.start() < kept_from or is_quoted:
            continue
        end = _NOTICES.get(start["notice"], f"</{start['tag']}>")
        if _is_spoken_of(start, end):
            continue
        end_at = -1 if end in missing_ends else text.find(end, start.end())
        if end_at >= 0:
            kept.append(text[kept_from : start.start()])
            kept_from = _past_last_line(text, end_at + len(end))
        elif start["new_line"] or start.start() == kept_from:
            return "".join([*kept, text[kept_from : start.start()]])
        else:
            missing_ends.add(end)
    return "".join([*kept, text[kept_from:]])


def _is_spoken_of(start: re.Match[str], end: str) -> bool:
    """A sentence goes on after the tag, and nothing closes it before the next of its name."""
    text = start.string
    if not start["tag"] or not re.compile(_REST_OF_SENTENCE).match(text, start.end()):
        return False
    next_at = text.find(f"<{start['tag']}", start.end())
    return text.find(end, start.end(), next_at if next_at >= 0 else None) < 0


def _past_last_line(text: str, block_end: int) -> int:
    last_line = re.compile(_LAST_LINE).match(text, block_end)
    return last_line.end() if last_line else block_end


@cache
def _block_start() -> re.Pattern[str]:
    tags = "|".join(_TAGS)
    notices = "|".join(map(re.escape, _NOTICES))
    return re.compile(rf"(?P<new_line>\n ?)?(?:<(?P<tag>{tags})(?=[\s>])|(?P<notice>{notices}))")
