"""What to say when a command or an edit fails."""

import json
import re
import time
from itertools import takewhile

from kb_recall import shell
from kb_recall.delivery.conversation import Context, checksum
from kb_recall.delivery.selection import Selection
from kb_recall.safe_text import inert

SOON_SECONDS = 600
MOST_REMEMBERED = 200
MAX_SUBCOMMAND_CHARS = 24
_NAME_SIGNS = str.maketrans("", "", "-_:./")
_NO_DIGITS = str.maketrans("", "", "0123456789")


def count(context: Context, action: str, error: str) -> int:
    """How often this action has now failed in this way. Timings and process ids differ from run to run."""
    signature = checksum(f"{action}\n{error[-2000:].translate(_NO_DIGITS)}")
    context.failures[signature] = context.failures.pop(signature, 0) + 1
    context.failures = dict(list(context.failures.items())[-MOST_REMEMBERED:])
    return context.failures[signature]


def unhelpful(covering: Selection, context: Context) -> list[str]:
    """Notes on this action that the model read shortly before it failed. Each delivery counts once."""
    found = []
    for match in covering.ranked():
        note_id = match.entry.id
        if note_id and note_id not in context.unread:
            delivered_at = context.delivered_at.pop(note_id, 0)
            if time.time() - delivered_at < SOON_SECONDS:
                found.append(note_id)
    context.unread = []
    return found


def suggestion(context: Context, command: str, path: str) -> str:
    """An invitation to save what was learned, once for each trigger."""
    if command:
        argument = "commands"
        trigger = _pattern(command)
    else:
        argument = "files"
        trigger = path[:200]
    if not trigger or not context.first_time(f"suggested {trigger}"):
        return ""
    ready = inert(f"{argument}={json.dumps([trigger], ensure_ascii=False)}")
    return f"This failed the same way twice, and no note covers it. Once you know why, call save_memory with {ready}."


def _pattern(line: str) -> str:
    """The program and its subcommand, without arguments, which may be private."""
    commands = [words for words in shell.commands(line) if words[0] not in ("cd", "source")]
    if not commands:
        return ""
    program, *arguments = commands[0]
    kept = [program, *takewhile(_is_subcommand, arguments[:2])]
    # `re.escape` would escape spaces and hyphens too, which reads badly.
    return re.sub(r"[.^$*+?()\[\]{}|\\]", r"\\\g<0>", " ".join(kept)[:100])


def _is_subcommand(word: str) -> bool:
    if word == "-m":
        return True
    return len(word) <= MAX_SUBCOMMAND_CHARS and word[:1].isalpha() and word.translate(_NAME_SIGNS).isalpha()
