"""features.md: a list for people to read, generated from the index whenever we change or pull a README."""

from __future__ import annotations

import os
from contextlib import suppress
from urllib.parse import quote

from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.records import Feature
from kb_recall.store import files, templates
from kb_recall.store.home import read_small
from kb_recall.store.project import FEATURE_LIST, STANDING_KBS


def rewrite(index: Index) -> None:
    """From the index as it stands, so refresh that first. Nothing depends on the file, so a failure is ignored."""
    project = index.project
    if not project.manifest():  # until its upgrade, an old store keeps its branches in this very file
        return
    rows = [_row(feature) for feature in index.features.all() if feature.slug not in STANDING_KBS]
    path = os.path.join(project.folder, FEATURE_LIST)
    with suppress(OSError, RefusedError):
        text = templates.render(project.home, "features.md", project=project.name, rows="\n".join(rows))
        if text.strip() != read_small(path):
            files.write_bytes(path, text.encode(), durable=False)


def _row(feature: Feature) -> str:
    cells = [
        feature.name,
        f"[{feature.slug}]({quote(feature.slug)}/README.md)",
        feature.status.value,
        ", ".join(feature.tickets),
        ", ".join(feature.branches),
        feature.summary,
    ]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
