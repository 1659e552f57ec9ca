"""features.md: a list for people to read, generated from the index."""

from __future__ import annotations

import os
from contextlib import suppress
from urllib.parse import quote

from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.store import files, templates
from kb_recall.store.project import FEATURE_LIST, STANDING_KBS


def write(index: Index) -> None:
    project = index.project
    if not project.manifest():  # until its upgrade, an old store keeps its branches in this very file
        return
    rows = [
        [
            each.name,
            f"[{each.slug}]({quote(each.slug)}/README.md)",
            each.status,
            ", ".join(each.tickets),
            ", ".join(each.branches),
            each.summary,
        ]
        for each in index.features.all()
        if each.slug not in STANDING_KBS
    ]
    table = ("| " + " | ".join(cell.replace("|", "\\|").replace("\n", ", ") for cell in row) + " |" for row in rows)
    with suppress(OSError, RefusedError):
        text = templates.render(project.home, "features.md", project=project.name, rows="\n".join(table))
        files.write_bytes(os.path.join(project.folder, FEATURE_LIST), text.encode(), durable=False)
