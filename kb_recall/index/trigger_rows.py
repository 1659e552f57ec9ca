"""A note's triggers in the form that the hook matches, each with a key by which SQLite finds it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from kb_recall.index import regex_quotes, terms
from kb_recall.index.connection import Connection
from kb_recall.index.note_details import StoredDetails, Triggers, texts
from kb_recall.index.queries.triggers import Trigger
from kb_recall.index.records import MatchKind
from kb_recall.index.regex_literals import escaped, required_literals
from kb_recall.store.anchor import Anchor

_IN_NAME = r"[\w.@$+-]|\[\[?[\w.=-]+\]\]?"  # routes have names such as `[id].tsx`, `$id.tsx` and `+page.svelte`
_FOLDER = rf"(?:{_IN_NAME}|\([\w.-]+\))+/"
_FILE = rf"(?:{_IN_NAME})*(?<=[\w$\]])\.[A-Za-z]\w{{0,9}}|\.[a-z]{{3,20}}"
_PATH = re.compile(rf"(?<![\w/.:@~$+\])\\-])(?:\.\.?/)*((?:{_FOLDER})*(?:{_FILE})|(?:Docker|Make)file)(?![\w/(])")
# Names too common to mean one file, unless it is at the root.
_COMMON_NAME = re.compile(
    r"(index|main|mod|lib|init|utils?|helpers|constants|types|config|app|page|route|models|views|readme)\.", re.I
)


def add(sql: Connection, triggers: Iterable[Trigger]) -> None:
    for trigger in triggers:
        sql.query(
            "INSERT OR IGNORE INTO triggers (entry, kind, key, pattern, spelling, exception) VALUES (?, ?, ?, ?, ?, ?)",
            *trigger,
        )


def of_entry(row: int, details: StoredDetails, section: str, text: str) -> Iterator[Trigger]:
    """The triggers that were saved with it, and those that its text implies."""
    if section == "key_files":
        for anchor in key_files(text):
            yield from _of_anchor(row, anchor, MatchKind.KEY_FILE, MatchKind.KEY_FILE_GLOB)
        return
    saved = Triggers.of(details)
    exception = _pattern_for_any(texts(details.get("except_files")))
    for anchor in saved.files:
        for trigger in _of_anchor(row, anchor, MatchKind.FILE, MatchKind.FILE_GLOB):
            yield trigger._replace(exception=exception)
    for pattern in saved.commands:
        yield from _of_command(row, pattern)
    for keyword in saved.keywords:
        phrase = terms.folded(keyword)
        yield Trigger(row, MatchKind.KEYWORD, key=terms.keyword_key(phrase), pattern=phrase, spelling=keyword)
    for path in _named_paths(text):
        yield from _of_mention(row, path)


def _of_anchor(row: int, spelling: str, literal_kind: MatchKind, glob_kind: MatchKind) -> Iterator[Trigger]:
    anchor = Anchor.parse(spelling)
    path = anchor.path.lower()
    yield Trigger(row, literal_kind, key=path, pattern="", spelling=spelling)
    if not anchor.may_be_glob:
        return
    from kb_recall.store import globs  # it brings pathspec

    with suppress(ValueError):
        for glob in globs.readings(path):
            loosened = "*".join(filter(None, globs.fixed_texts(glob)))  # so that SQLite's GLOB misses nothing
            yield Trigger(row, glob_kind, key=f"*{loosened}*", pattern=globs.to_regex(glob), spelling=spelling)


def _pattern_for_any(spellings: list[str]) -> str:
    if not spellings:
        return ""
    from kb_recall.store import globs  # it brings pathspec

    patterns = []
    for spelling in spellings:
        with suppress(ValueError):
            patterns += [f"(?:{globs.to_regex(glob)})" for glob in globs.readings(spelling.lower())]
    return "|".join(patterns)


def _of_mention(row: int, path: str) -> Iterator[Trigger]:
    """Its pattern is what the touched path must end with. `^` stands for the project's root."""
    name = posixpath.basename(path)
    is_bare = path == name
    if is_bare and _COMMON_NAME.match(name.replace("_", "").lstrip("+")):
        ending = f"^/{path.lower()}"
    else:
        ending = f"/{path.lower()}"
    yield Trigger(row, MatchKind.MENTION, key=name.lower(), pattern=ending, spelling=path)
    if not is_bare and name.endswith(".js"):  # TypeScript imports its own files by this name
        source = path.lower().removesuffix(".js") + ".ts"
        yield Trigger(row, MatchKind.MENTION, key=posixpath.basename(source), pattern=f"/{source}", spelling=path)


def _named_paths(text: str) -> set[str]:
    likely_words = " ".join(terms.file_like(text.split()))  # the pattern is too slow for all of the text
    return {path for path in _PATH.findall(likely_words) if len(path) > 3}


def _of_command(row: int, pattern: str) -> Iterator[Trigger]:
    """People also paste a command such as `pip install -e .[dev]`, which as a regex would not match itself."""
    readings = [pattern, *regex_quotes.for_regex(pattern)]
    if _may_be_pasted(pattern) and (command := _without_surroundings(pattern)):
        readings += [_regex_for_pasted(command), *regex_quotes.for_pasted(command)]
    for reading in dict.fromkeys(readings):
        for literal in required_literals(reading):
            yield Trigger(row, MatchKind.COMMAND, key=literal, pattern=reading, spelling=pattern)


def _may_be_pasted(pattern: str) -> bool:
    has_signs = any(sign in pattern for sign in "[({$^+?*\\`#")
    has_space_around = pattern != pattern.strip()
    return (has_signs or has_space_around) and not pattern.startswith(("^", "(?", "\\b"))


def _without_surroundings(pasted: str) -> str:
    """What comes along from a page or a terminal: backticks, a prompt, a comment, the line's end."""
    command = pasted.strip("\r\n")
    if command.startswith("`") and command.endswith("`"):
        command = command.strip("`")
    before_comment = command.partition(" # ")[0]
    is_sign_in_quotes = before_comment.count('"') % 2 or before_comment.count("'") % 2
    if before_comment != command and not is_sign_in_quotes:
        command = before_comment.rstrip()
    return command.removeprefix("$ ")


def _regex_for_pasted(command: str) -> str:
    """A space at either end may be a slip, or keep `rm ` from matching `rmdir`. So it also matches the line's edge."""
    regex = escaped(command.strip())
    if command != command.lstrip():
        regex = rf"(?:^|\s){regex}"
    if command != command.rstrip():
        regex = rf"{regex}(?:\s|$)"
    return regex


def key_files(text: str) -> list[str]:
    """The anchors in an item of a README's key files: those that look like paths, with or without backticks."""
    quoted = [each for each in re.findall(r"`([^`\n]+)`", text) if not _is_call_or_command(each)]
    likely = [each for each in quoted if "/" in each or "::" in each or _PATH.fullmatch(each.lstrip("*"))]
    if not likely:
        return sorted(_named_paths(text))
    # After the first, a name with a dot is more often `Class.method` than a file.
    first, *others = likely
    return [first, *(each for each in others if "/" in each or re.search(r"\w\.[a-z]{1,4}(::|$)", each))]


def _is_call_or_command(code: str) -> bool:
    return bool(re.search(r"\(\)|\s[-|]", code))
