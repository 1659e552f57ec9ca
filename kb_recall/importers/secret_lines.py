"""The line of a source that holds the secret for which an item was skipped."""

from __future__ import annotations

from contextlib import suppress
from functools import cache

from kb_recall.errors import RefusedError
from kb_recall.importers.item import Found, Skipped
from kb_recall.store import files, secrets
from kb_recall.store.home import Home


def pointed_out(skipped: list[Skipped], found: Found, home: Home) -> list[Skipped]:
    """A note's lines are not its file's, since it is retitled and reordered. So the value is sought in the file."""
    items = {(item.source, item.line): item for item in found.items}
    secrets_in = cache(_secrets_in)
    result = []
    for each in skipped:
        item = items.get((each.source, each.line))
        secret = secrets.first_not_allowed(home, item.text) if item else None
        if secret and secret.kind in each.reason:
            lines = [other.line for other in secrets_in(found.paths[each.source]) if other.digest == secret.digest]
            each = each._replace(line=min((line for line in lines if line >= each.line), default=each.line))
        result.append(each)
    return result


def _secrets_in(path: str) -> list[secrets.Secret]:
    with suppress(OSError, RefusedError):
        return list(secrets.find(files.read(path).text))
    return []
