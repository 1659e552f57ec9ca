"""Which entries a file, a command or a keyword triggers."""

from __future__ import annotations

from kb_recall.index import terms
from kb_recall.index.database import MANY, Index, many
from kb_recall.index.records import Entry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kb_recall.shell.glance import Glance


class Match:
    def __init__(self, entry: Entry, kind: str, cause: str) -> None:
        self.entry = entry
        self.kind = kind  # file, file glob, key file, key file glob, mention, command, keyword, wording or arrival
        self.cause = cause  # the trigger as it was saved, or a score
        self.is_direct = True  # false where a guard must not stop: for a file that is only named, or a mention


def for_file(index: Index, path: str) -> list[Match]:
    path = path.lower()
    parts = path.split("/")
    rows = index.query(
        f"""SELECT entry, kind, pattern, spelling FROM triggers
            WHERE kind IN ('file', 'moved file', 'key file') AND key IN {MANY}
        UNION ALL SELECT entry, kind, pattern, spelling FROM triggers WHERE kind = 'mention' AND key = ?
        UNION ALL SELECT entry, kind, pattern, spelling FROM triggers
            WHERE kind IN ('file glob', 'key file glob') AND ? GLOB key""",
        *(many("/".join(parts[: end + 1]) for end in range(len(parts))), parts[-1], path),
    )
    return matches(index, [row for row in rows if _covers(row[1], row[2], path)])


def _covers(kind: str, pattern: str, path: str) -> bool:
    return f"^/{path}".endswith(pattern) if kind == "mention" else not pattern or bool(regex_matches(pattern, [path]))


def may_match_command(index: Index, glance: Glance) -> bool:
    """Quotes or options may stand between the words of a key, so each is looked for by itself."""
    rows = index.query(
        "SELECT key FROM triggers WHERE kind = 'command' AND instr(?, substr(key, 1, instr(key || ' ', ' ') - 1))",
        glance.text,
    )
    return any(glance.may_say(key) for (key,) in rows)


def for_command(index: Index, spellings: list[str]) -> list[Match]:
    """A pattern is tried on the whole line, and on each of its commands, so that `^npm test` finds one."""
    rows = index.query(
        "SELECT entry, kind, pattern, spelling FROM triggers WHERE kind = 'command' AND instr(?, key)",
        "\n".join(spellings).lower(),
    )
    return matches(index, [row for row in rows if regex_matches(row[2], spellings)])


def for_keywords(index: Index, text: str) -> list[Match]:
    if not index.value("SELECT 1 FROM triggers WHERE kind = 'keyword'"):
        return []
    text = terms.folded(text)
    rows = index.query(
        f"SELECT entry, kind, pattern, spelling FROM triggers WHERE kind = 'keyword' AND key IN {MANY}",
        many({"", *terms.plain_words(text)}),
    )
    return matches(index, [row for row in rows if terms.has_phrase(text, row[2])])


def regex_error(pattern: str) -> str:
    """Why RE2 rejects the pattern; empty if it does not."""
    compiled = _compiled(pattern)
    return compiled if isinstance(compiled, str) else ""


def regex_matches(pattern: str, texts: list[str]) -> list[str]:
    """The texts that the pattern is found in. A hand-edited one may be invalid; `recall audit` names it."""
    compiled = _compiled(pattern)
    return [] if isinstance(compiled, str) else list(filter(compiled.search, texts))


def regex_start(pattern: str, text: str) -> int | None:
    """Where the pattern is first found."""
    compiled = _compiled(pattern)
    found = None if isinstance(compiled, str) else compiled.search(text)
    return found.start() if found else None


def _compiled(pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        return error.args[0].decode(errors="replace")


def matches(index: Index, rows: list[tuple[int, str, str, str]]) -> list[Match]:
    entries = {entry.row: entry for entry in index.entries_at({row[0] for row in rows}) if not entry.retired}
    return [Match(entries[row], kind, spelling) for row, kind, _, spelling in rows if row in entries]
