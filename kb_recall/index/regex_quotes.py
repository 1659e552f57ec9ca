"""Reading a command's regex without its shell quotes, so that it matches however the command is quoted."""

from __future__ import annotations

from itertools import pairwise

from kb_recall.index.regex_literals import regex_parts

_QUOTES = ("'", '"')
_END_OF_WORD = r"(?:\s|$)"


def without_quotes(regex: str) -> str:
    """As the shell passes the words on. A regex that is about the quotes themselves, as with `"?`, is unchanged."""
    if regex.startswith(_QUOTES):
        return regex
    kept = []
    open_quote = ""
    for part, following in pairwise([*regex_parts(regex), ""]):
        if part not in _QUOTES or open_quote not in ("", part):
            kept.append(part)
        elif following.startswith(("?", "*", "+", "{")):
            return regex
        elif not open_quote and following == part:
            return regex  # without its quotes, an empty argument is not there at all
        elif not open_quote:
            open_quote = part
        else:
            open_quote = ""
            if following in ("", "|"):
                kept.append(_END_OF_WORD)  # `rm -rf "/"` is not to be found in `rm -rf /tmp/x`
    return regex if open_quote else "".join(kept)
