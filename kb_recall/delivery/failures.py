"""What to say when a command or an edit fails."""

from __future__ import annotations

import time

from kb_recall import json_text, shell
from kb_recall.delivery.conversation import Context, checksum
from kb_recall.delivery.selection import Selection
from kb_recall.safe_text import inert

SOON_SECONDS = 600
MOST_REMEMBERED = 200
_NO_DIGITS = str.maketrans("", "", "0123456789")


def count(context: Context, action: str, error: str) -> int:
    """How often this action has now failed in this way. Timings and process ids differ from run to run."""
    signature = checksum(f"{action}\n{error[-2000:].translate(_NO_DIGITS)}")
    context.failures[signature] = context.failures.pop(signature, 0) + 1
    context.failures = dict(list(context.failures.items())[-MOST_REMEMBERED:])
    return context.failures[signature]


def unhelpful(covering: Selection, context: Context) -> list[str]:
    """Notes on this action that the model read shortly before it failed. Each delivery counts once."""
    ids = [match.entry.id for match in covering.ranked() if match.entry.id and match.entry.id not in context.unread]
    context.unread = []
    return [each for each in ids if time.time() - context.delivered_at.pop(each, 0) < SOON_SECONDS]


def suggestion(context: Context, command: str, path: str) -> str:
    """An invitation to save what was learned, once for each trigger."""
    name, trigger = ("commands", _pattern(command)) if command else ("files", path[:200])
    if not trigger or not context.first_time(f"suggested {trigger}"):
        return ""
    ready = inert(f"{name}={json_text.dumps([trigger])}")
    return f"This failed the same way twice, and no note covers it. Once you know why, call save_memory with {ready}."


def _pattern(command: str) -> str:
    """The program and its subcommand, without arguments, which may be private."""
    words = next((each for each in shell.commands(command) if each[0] not in ("cd", "source")), [""])
    kept = words[:1]
    for word in words[1:3]:
        if len(word) > 24 or not (word == "-m" or (word[:1].isalpha() and word.translate(_NAME_SIGNS).isalpha())):
            break
        kept.append(word)
    return "".join("\\" + each if each in r".^$*+?()[]{}|\\" else each for each in " ".join(kept)[:100])


_NAME_SIGNS = str.maketrans("", "", "-_:./")
