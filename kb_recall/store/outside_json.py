"""Reading JSON that another program or a person wrote. Both functions raise ValueError."""

import json

import apsw


def parse(text: str) -> object:
    """Hosts cut text in mid-emoji. The half that is left cannot be stored, so it becomes a question mark."""
    try:
        value = json.loads(text)
        if "\\ud" in text or "\\uD" in text:
            value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    return value


def parse_with_comments(text: str) -> object:
    """And with trailing commas. SQLite reads those, but only `json` names the line of a real error."""
    try:
        return parse(text)
    except ValueError as error:
        try:
            return parse(apsw.Connection(":memory:").execute("SELECT json(?)", (text,)).get)
        except apsw.Error:
            raise error from None
