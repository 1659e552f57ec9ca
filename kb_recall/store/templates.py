"""What new files start as. A file of the same name in the store's `_templates/` replaces ours."""

from __future__ import annotations

import os
from string import Template

from kb_recall import bundled
from kb_recall.store import files
from kb_recall.store.home import Home
from kb_recall.store.project import GLOBAL_KB, PERSONAL_KB, PROJECT_KB

STANDING_NAMES = {PROJECT_KB: "Project knowledge", PERSONAL_KB: "Personal notes", GLOBAL_KB: "Notes for every project"}


def render(home: Home, template: str, /, **values: str) -> str:
    path = os.path.join(home.path, "_templates", template)
    if not os.path.isfile(path):
        path = str(bundled.folder("templates") / template)
    return Template(files.read(path).text).safe_substitute(values)
