"""What new files start as. A file of the same name in the store's `_templates/` replaces ours."""

from __future__ import annotations

import os
from string import Template

from kb_recall import bundled
from kb_recall.store import files
from kb_recall.store.home import Home


def render(home: Home, template: str, /, **values: str) -> str:
    path = os.path.join(home.path, "_templates", template)
    if not os.path.isfile(path):
        path = str(bundled.folder("templates") / template)
    return Template(files.read(path).text).safe_substitute(values)
