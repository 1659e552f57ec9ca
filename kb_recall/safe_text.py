"""Stored text may come from anyone. Shown to a model or a terminal, it must stay visible text inside our wrapper."""

from __future__ import annotations

# Ours, and those with which hosts wrap a hook's or a tool's output, or speak to the model. `_` counts as `-`.
WRAPPERS = frozenset((
    "recall", "system", "system-reminder", "system-message", "system-notification", "system-prompt",
    "hook-context", "untrusted-context", "session-start-hook", "user-prompt-submit-hook", "task-notification",
    "function-results", "environment-context", "user-instructions",
))  # fmt: skip
CUT_MARK = " […]"
_INERT_BRACKET = "‹"
_JOINERS = "\u200c\u200d"


def inert(text: str) -> str:
    """`text` without invisible characters, and with no tag that could open or close a wrapper."""
    if not text.isascii() or not text.replace("\n", "").isprintable():
        text = _visible(text)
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


def _visible(text: str) -> str:
    odd = [each for each in set(text) if not each.isprintable() or each >= "\U000e0000"]
    if not set(odd) - {"\n", "\t"}:
        return text
    from unicodedata import category

    hidden = {each for each in odd if category(each) in ("Cc", "Cf", "Cs", "Zl", "Zp") or each >= "\U000e0000"}
    text = text.translate({ord(each): None for each in hidden - {"\n", "\t", *_JOINERS}})
    for joiner in hidden.intersection(_JOINERS):  # emoji and some scripts need them; ASCII never does
        first, *rest = text.split(joiner)
        text = first + "".join(part if part[:1].isascii() else joiner + part for part in rest)
    return text


def size(text: str) -> int:
    """Length as hosts count it, in UTF-16 units."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2


def clipped(text: str, limit: int, ending: str = "…") -> str:
    if size(text) <= limit:
        return text
    room = max(limit - size(ending), 0)
    text = text[:room]
    while size(text) > room:
        text = text[: len(text) - (size(text) - room + 1) // 2]
    return text.rstrip() + ending


def wrapped(text: str, kb: str = "") -> str:
    label = f' kb="{inert(kb).replace(chr(34), "").replace(">", "")}"' if kb else ""
    return f"<recall{label}>\n{text}\n</recall>"
