"""features.md: a list for people to read, generated from the index whenever we change or pull a README."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from urllib.parse import quote

from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.queries.features import FeatureHead
from kb_recall.store import files, templates
from kb_recall.store.home import read_small
from kb_recall.store.project import FEATURE_LIST, STANDING_KBS


def update(index: Index, slugs: Collection[str]) -> None:
    """After a write to these KBs' READMEs. Most writes leave their rows as they are."""
    listed = read_small(os.path.join(index.project.folder, FEATURE_LIST))
    heads = index.features.heads(slugs)
    are_all_there = len(heads) == len(slugs)
    if not (listed and are_all_there and all(row in listed for row in _rows(heads))):
        rewrite(index)


def rewrite(index: Index) -> None:
    """From the index as it stands, so refresh that first. Nothing depends on the file, so a failure is ignored."""
    project = index.project
    if not project.manifest():  # until its upgrade, an old store keeps its branches in this very file
        return
    rows = _rows(index.features.heads())
    path = os.path.join(project.folder, FEATURE_LIST)
    with suppress(OSError, RefusedError):
        text = templates.render(project.home, "features.md", project=project.name, rows="\n".join(rows))
        if text.strip() != read_small(path):
            files.write_bytes(path, text.encode(), durable=False)


def _rows(heads: list[FeatureHead]) -> list[str]:
    return [_row(head) for head in heads if head.slug not in STANDING_KBS]


@lru_cache(maxsize=10_000)  # a server writes the same rows again and again
def _row(feature: FeatureHead) -> str:
    cells = [
        feature.name,
        f"[{feature.slug}]({quote(feature.slug)}/README.md)",
        feature.status,
        ", ".join(feature.tickets.splitlines()),
        ", ".join(feature.branches.splitlines()),
        feature.summary,
    ]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
