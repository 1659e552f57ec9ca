"""Stored text may come from anyone. Shown to a model or a terminal, it must stay visible text inside our wrapper."""

from __future__ import annotations

# Ours, and those that hosts put around a hook's output.
WRAPPERS = ("recall", "system", "hook_context", "untrusted_context")
_JOINERS = "\u200c\u200d"


def inert(text: str) -> str:
    if not text.isascii() or not text.replace("\n", "").isprintable():
        text = _visible(text)
    if "<" not in text:
        return text
    first, *rest = text.split("<")
    return first + "".join(("‹" if part.lstrip("/ \t\n").lower().startswith(WRAPPERS) else "<") + part for part in rest)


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
