"""JSON through SQLite, which the hook has loaded anyway: importing `json` would add half to a hook's time."""

from __future__ import annotations

import apsw

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

sqlite = apsw.Connection(":memory:")


def loads(text: str) -> Any:
    """Parse JSON, forgiving comments and trailing commas. Raises ValueError."""
    try:
        return apsw.jsonb_decode(sqlite.execute("SELECT jsonb(?)", (text,)).get)
    except (apsw.Error, ValueError):
        # Hosts cut text in mid-emoji, which SQLite rejects; `json` also names the line of a real error.
        import json

        return json.loads(json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace"))


def dumps(value: Any) -> str:
    text: str = sqlite.execute("SELECT json(?)", (apsw.jsonb_encode(value),)).get
    return text
