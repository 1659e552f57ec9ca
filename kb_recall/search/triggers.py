"""Which entries a file, a command or a keyword triggers."""

from functools import lru_cache
from typing import Any, NamedTuple

from kb_recall.index import terms
from kb_recall.index.database import Index
from kb_recall.index.queries.triggers import Trigger
from kb_recall.index.records import Entry, MatchKind
from kb_recall.shell.glance import Glance


class Match(NamedTuple):
    entry: Entry
    kind: MatchKind
    cause: str  # the trigger as it was saved, or a score
    is_direct: bool = True  # false where a guard must not stop: for a file that is only named, or a mention
    path: str = ""  # of the file that triggered it, from the project's root

    @property
    def is_on_a_part(self) -> bool:
        """Whether its trigger is a symbol or some lines."""
        from kb_recall.store.anchor import Anchor  # a hook that matches nothing never asks

        return self.kind in (MatchKind.FILE, MatchKind.MOVED_FILE) and not Anchor.parse(self.cause).is_whole


def for_file(index: Index, path: str) -> list[Match]:
    path = path.lower()
    return matches(index, [trigger for trigger in index.triggers.for_path(path) if covers(trigger, path)])


def covers(trigger: Trigger, path: str) -> bool:
    """For a trigger whose key fits `path`, which is in lower case."""
    if trigger.kind is MatchKind.MENTION:
        return f"^/{path}".endswith(trigger.pattern)
    if trigger.kind.is_glob:
        return bool(paths_in_glob(trigger, [path]))
    return True  # its key is the path, or a folder above it


def paths_in_glob(trigger: Trigger, paths: list[str]) -> list[str]:
    matching = regex_matches(trigger.pattern, paths)
    if not trigger.exception:
        return matching
    left_out = set(regex_matches(trigger.exception, matching))
    return [path for path in matching if path not in left_out]


def longest_literal(glob: str) -> str:
    return max(glob.replace("?", "*").split("*"), key=len)


def may_match_command(index: Index, glance: Glance) -> bool:
    """Quotes or options may stand between the words of a key, so each is looked for by itself."""
    return any(glance.may_say(key) for key in index.triggers.command_keys_begun_in(glance.text))


def for_command(index: Index, spellings: list[str]) -> list[Match]:
    """A pattern is tried on the whole line, and on each of its commands, so that `^npm test` finds one."""
    likely = index.triggers.for_command("\n".join(spellings).lower())
    return matches(index, [trigger for trigger in likely if regex_matches(trigger.pattern, spellings)])


def for_keywords(index: Index, text: str) -> list[Match]:
    if not index.triggers.has_keywords():
        return []
    text = terms.folded(text)
    likely = index.triggers.for_words(terms.plain_words(text))
    return matches(index, [trigger for trigger in likely if terms.has_phrase(text, trigger.pattern)])


def regex_error(pattern: str) -> str:
    """Why RE2 rejects the pattern; empty if it does not."""
    try:
        _compiled(pattern)
    except ValueError as error:
        return str(error)
    return ""


def regex_matches(pattern: str, texts: list[str]) -> list[str]:
    """The texts that the pattern is found in. A hand-edited one may be invalid; `recall audit` names it."""
    try:
        regex = _compiled(pattern)
    except ValueError:
        return []
    return [text for text in texts if regex.search(text)]


def regex_start(pattern: str, text: str) -> int | None:
    """Where the pattern is first found."""
    try:
        regex = _compiled(pattern)
    except ValueError:
        return None
    found = regex.search(text)
    return found.start() if found else None


@lru_cache(maxsize=32)  # a look in the cache of RE2 itself costs as much as many searches
def _compiled(pattern: str) -> Any:
    """Raises ValueError."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")) from None


def matches(index: Index, triggers: list[Trigger]) -> list[Match]:
    """For those whose entries are current."""
    entries = index.entries.at({trigger.row for trigger in triggers})
    current = {entry.row: entry for entry in entries if not entry.retired}
    return [Match(current[each.row], each.kind, each.spelling) for each in triggers if each.row in current]
