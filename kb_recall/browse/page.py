"""Joining the contents, the script and the style into one file, under a policy that lets it load nothing."""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from string import Template

from kb_recall.safe_text import visible

ASSETS = Path(__file__).with_name("assets")
STYLES = ("theme.css", "frame.css", "parts.css", "prose.css", "views.css")
# They are joined into one module, so each can use the names of those before it.
SCRIPTS = (
    "dom.js", "data.js", "links.js", "parts.js", "chart.js", "overview.js", "feature.js", "search.js", "note.js",
    "code.js", "findings.js", "keyboard.js", "theme.js", "main.js",
)  # fmt: skip


def render(contents: Mapping[str, object]) -> bytes:
    style = _joined(STYLES)
    script = _joined(SCRIPTS)
    policy = (
        f"default-src 'none'; script-src '{_hash(script)}'; style-src '{_hash(style)}'; "
        "base-uri 'none'; form-action 'none'"
    )
    frame = Template(_joined(("page.html",)))
    return frame.substitute(policy=policy, style=style, script=script, contents=_as_inert_json(contents)).encode()


def _joined(names: tuple[str, ...]) -> str:
    return "\n".join((ASSETS / name).read_text("utf-8") for name in names)


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _as_inert_json(contents: Mapping[str, object]) -> str:
    """With no `<`, nothing in it can end its element."""
    text = json.dumps(contents, ensure_ascii=False, separators=(",", ":"))
    return visible(text).replace("<", "\\u003c")
