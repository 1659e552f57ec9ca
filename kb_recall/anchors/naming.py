"""Which of a file's symbols a note's words name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from kb_recall.anchors.languages import language_of
from kb_recall.anchors.source import Source
from kb_recall.anchors.symbols import SymbolName, meanings, split_name
from kb_recall.index import languages, terms
from kb_recall.search.everyday_words import FULL_WEIGHT, most_weight

_WORD = r"(?:[^\W\d]|\$)[\w$]*"
_NAME = re.compile(rf"(?<![\w$]){_WORD}(?:(?:\.|::|#|->){_WORD})*")
_CODE_SPAN = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
_COMPOUND = re.compile(r"[_$\d]|.[A-Z]")  # snake_case, camelCase or CAPITALS
_COMMAND_LINE = re.compile(r"[\w./-]+( [\w./=:-]+)+")  # as in `npm run build`
_KIND = r"(?:function|func|method|class|type|interface|struct|enum|constant|variable|helper|decorator|fixture|def)"
_KIND_BEFORE = re.compile(rf"\b{_KIND} $")
_KIND_AFTER = re.compile(rf" {_KIND}\b")
_ROLE_AFTER = re.compile(r" (?:\w+ )?(?:handler|callback|loop|command|subcommand)\b")  # as in "the main loop"
_DETERMINER = r"(?:a|an|the|this|that|these|those|each|every|any|all|no|its|their|our|your)"
_PROSE_BEFORE = re.compile(rf"(?i)\b(?:{_DETERMINER}|to|we|you|never|always|not|must|should|can|will) $|[-/]$")
_PROSE_AFTER = re.compile(rf" {_DETERMINER}\b|-\w|/")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n])\s*$")
_CHARS_AROUND = 24
_DATA_SUFFIXES = {"cfg", "html", "ini", "json", "jsonl", "lock", "log", "md", "sh", "toml", "txt", "yaml", "yml"}
# Programs often define these, and notes use them far more often as words. Search knows the other everyday ones.
_EVERYDAY_WORDS = frozenset(
    terms.stems(
        """app apply cache client close config context data default format group handle init input install key list
        load log message option output parse path print process request response result save send server setting setup
        state store task time user version wait"""
    )
)


class _Mention(NamedTuple):
    """A word of a note, or several joined as in `Class.method`."""

    parts: SymbolName
    is_marked_as_code: bool  # by backticks, brackets, or a word such as "function" beside it
    may_be_a_name: bool  # though nothing marks it


def named_symbols(text: str, source: Source) -> list[SymbolName]:
    if not source.language:
        return []
    mentions = [mention for mention in _mentions(text) if any(part in source.text for part in mention.parts)]
    words = {part for mention in mentions for part in mention.parts}
    named: list[SymbolName] = []
    for mention in mentions:
        meant = _meant_by(mention, source)
        in_a_named_scope = [name for name in meant if words.intersection(name[:-1])]
        named += in_a_named_scope or meant
    return list(dict.fromkeys(named))


def _meant_by(mention: _Mention, source: Source) -> list[SymbolName]:
    """Of `Class.method` that is the method. Of `object.method()` or `TABLE.key` it is whatever the file defines."""
    if len(mention.parts) == 1:
        return _meant_by_word(mention, source)
    for end in range(len(mention.parts), 1, -1):
        for start in range(end - 1):
            if found := _defined(mention.parts[start:end], source):
                return [_or_its_interface(name, source) for name in found]
    *owners, member = mention.parts
    found = [name for owner in owners if _is_written_as_code(owner) for name in _defined((owner,), source)]
    if mention.is_marked_as_code or _is_written_as_code(member):
        found += _defined((member,), source)
    return found


def _or_its_interface(name: SymbolName, source: Source) -> SymbolName:
    """An interface is one contract, and its members have no code of their own to watch."""
    owner = name[:-1]
    return owner if owner in source.symbols and source.is_interface(owner) else name


def _meant_by_word(mention: _Mention, source: Source) -> list[SymbolName]:
    found = _defined(mention.parts, source)
    if mention.is_marked_as_code or _COMPOUND.search(mention.parts[0]):
        return found
    return [name for name in found if source.is_function_or_type(name)]


def _defined(name: SymbolName, source: Source) -> list[SymbolName]:
    return meanings(name, source.symbols_by_last_part.get(name[-1], []))


def _is_written_as_code(word: str) -> bool:
    return bool(_COMPOUND.search(word)) or word[0].isupper()


@lru_cache(maxsize=1)  # a note's anchors are taken one after another
def _mentions(text: str) -> list[_Mention]:
    marked = _offsets_in_code(text)
    mentions = dict.fromkeys(_mentions_in(text, marked))
    return [mention for mention in mentions if mention.is_marked_as_code or mention.may_be_a_name]


def _offsets_in_code(text: str) -> set[int]:
    offsets: set[int] = set()
    for span in _CODE_SPAN.finditer(text):
        if not _COMMAND_LINE.fullmatch(span[0].strip("`")):
            offsets.update(range(*span.span()))
    return offsets


def _mentions_in(text: str, offsets_in_code: set[int]) -> Iterator[_Mention]:
    for found in _NAME.finditer(text):
        before = text[max(found.start() - _CHARS_AROUND, 0) : found.start()]
        after = text[found.end() : found.end() + _CHARS_AROUND]
        spelling, is_symbol_of_a_file = _without_file_name(found[0], after)
        parts = split_name(spelling.replace("->", "."))
        if not parts:
            continue
        is_in_a_path_or_flag = before.endswith(("/", "-")) or after.startswith(("/", "-"))
        is_quoted = found.start() in offsets_in_code and not is_in_a_path_or_flag
        is_said_to_be_code = bool(_KIND_BEFORE.search(before) or _KIND_AFTER.match(after))
        is_called = after.startswith("(") and not after.startswith("(s)")
        is_marked = is_symbol_of_a_file or is_quoted or is_called or is_said_to_be_code
        yield _Mention(parts, is_marked, len(parts) > 1 or _may_be_a_name(parts[0], before, after))


def _without_file_name(spelling: str, after: str) -> tuple[str, bool]:
    """`config.py` names no symbol `config`, while `config.py::load` surely names `load`."""
    path, _, symbol = spelling.replace("#", "::").partition("::")
    has_data_suffix = "." in path and path.rpartition(".")[2] in _DATA_SUFFIXES
    is_file = (has_data_suffix or language_of(path)) and (symbol or not after.startswith("("))
    if is_file:
        return symbol, True
    return spelling, False


def _may_be_a_name(word: str, before: str, after: str) -> bool:
    """As in "charge takes cents" or "on the Context", and not in "a charge" or "Run the tests"."""
    if _COMPOUND.search(word):
        return True
    if word[0].isupper():
        return not (_SENTENCE_START.search(before) and _PROSE_AFTER.match(after))
    if before.lower().endswith("the ") and _ROLE_AFTER.match(after):
        return True
    if _PROSE_BEFORE.search(before) or _PROSE_AFTER.match(after):
        return False
    return not _is_everyday(word)


@lru_cache(maxsize=10_000)
def _is_everyday(word: str) -> bool:
    if word in languages.ENGLISH_STOP_WORDS:
        return True
    return all(stem in _EVERYDAY_WORDS or most_weight(stem, in_error=True) < FULL_WEIGHT for stem in terms.stems(word))
