"""Stored text may come from anyone. Shown to a model or a terminal, it must stay visible text inside our wrapper."""

from __future__ import annotations

import unicodedata

# Ours, and those with which hosts wrap a hook's or a tool's output, or speak to the model. `_` counts as `-`.
WRAPPERS = frozenset((
    "recall", "system", "system-reminder", "system-message", "system-notification", "system-prompt",
    "hook-context", "untrusted-context", "session-start-hook", "user-prompt-submit-hook", "task-notification",
    "function-results", "environment-context", "user-instructions",
))  # fmt: skip
CUT_MARK = " […]"
_INERT_BRACKET = "‹"
_JOINERS = {"\u200c", "\u200d"}
_INVISIBLE_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")
_FIRST_TAG_CHARACTER = "\U000e0000"  # from here on, characters can spell words that nobody sees


def inert(text: str) -> str:
    """`text` without invisible characters, and with no tag that could open or close a wrapper."""
    if not text.isascii() or not text.replace("\n", "").replace("\t", "").isprintable():
        text = visible(text)
    return _with_wrapper_brackets(text, "<", _INERT_BRACKET)


def with_true_tags(shown: str) -> str:
    """Text that a model sends back, with the tags that `inert` altered as they were."""
    return _with_wrapper_brackets(shown, _INERT_BRACKET, "<")


def _with_wrapper_brackets(text: str, old: str, new: str) -> str:
    if old not in text:
        return text
    parts = text.split(old)
    pieces = [parts[0]]
    for after in parts[1:]:
        bracket = new if _is_wrapper_tag(pieces[-1], after) else old
        pieces += [bracket, after]
    return "".join(pieces)


def _is_wrapper_tag(before: str, after: str) -> bool:
    """Whether the bracket between these two texts begins a wrapper's tag."""
    from_name = after.lstrip("/ \t\n")
    name = _tag_name(from_name)
    if name.lower().replace("_", "-") not in WRAPPERS:
        return False
    lead = after[: len(after) - len(from_name)]
    rest = from_name[len(name) :].lstrip()
    if rest.startswith("›"):  # a word in quotation marks
        return False
    if "/" in lead:
        return True
    if lead:  # `precision < recall` is a comparison
        return rest.startswith(">")
    is_type_argument = before[-1:].isalnum() and name.isalpha() and name.istitle()  # as in `List<System>`
    return not is_type_argument


def _tag_name(text: str) -> str:
    end = 0
    while end < len(text) and (text[end].isalnum() or text[end] in "-_.:"):
        end += 1
    return text[:end].rstrip(".:")


def visible(text: str) -> str:
    invisible = {character for character in set(text) if _is_invisible(character)}
    if not invisible:
        return text
    text = text.translate({ord(character): None for character in invisible - _JOINERS})
    for joiner in invisible & _JOINERS:
        text = _without_needless(joiner, text)
    return text


def _is_invisible(character: str) -> bool:
    if character >= _FIRST_TAG_CHARACTER:
        return True
    if character.isprintable() or character in "\n\t":
        return False
    return unicodedata.category(character) in _INVISIBLE_CATEGORIES


def _without_needless(joiner: str, text: str) -> str:
    """Emoji and some scripts need a joiner before them; ASCII never does."""
    first, *rest = text.split(joiner)
    pieces = [first]
    for part in rest:
        if not part[:1].isascii():
            pieces.append(joiner)
        pieces.append(part)
    return "".join(pieces)


def size(text: str) -> int:
    """Length as hosts count it, in UTF-16 units."""
    if text.isascii():
        return len(text)
    return len(text.encode("utf-16-le", "replace")) // 2


def clipped(text: str, limit: int, ending: str = "…") -> str:
    if size(text) <= limit:
        return text
    room = max(limit - size(ending), 0)
    text = text[:room]
    while size(text) > room:
        excess = size(text) - room
        fewest_to_drop = (excess + 1) // 2  # a character may count as two
        text = text[:-fewest_to_drop]
    return text.rstrip() + ending


def wrapped(text: str, slug: str = "") -> str:
    if not slug:
        return f"<recall>\n{text}\n</recall>"
    label = inert(slug).replace('"', "").replace(">", "")
    return f'<recall kb="{label}">\n{text}\n</recall>'
