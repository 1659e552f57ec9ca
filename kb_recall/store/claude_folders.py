"""Where Claude Code keeps one person's settings, and a project's auto memory."""

import os
import re
from collections.abc import Iterator

from kb_recall.errors import RefusedError
from kb_recall.store.home import read_json_object

_LONGEST_NAME = 200  # Claude Code cuts a longer one here, and adds a hash


def of_settings(user_home: str) -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join(user_home, ".claude")


def of_memory(project_root: str, user_home: str) -> Iterator[str]:
    """Where the project's auto memory may be."""
    claude = of_settings(user_home)
    project_settings = os.path.join(project_root, ".claude", "settings.local.json")
    user_settings = os.path.join(claude, "settings.json")
    for settings in (project_settings, user_settings):
        if moved := _memory_folder_set_in(settings):
            yield os.path.join(user_home, re.sub(r"^~[/\\]", "", moved))
    projects = os.path.join(claude, "projects")
    for root in (project_root, os.path.realpath(project_root)):
        for name in _folder_names(root, projects):
            yield os.path.join(projects, name, "memory")


def _memory_folder_set_in(settings_path: str) -> str:
    try:
        return str(read_json_object(settings_path).get("autoMemoryDirectory") or "")
    except (OSError, RefusedError):
        return ""


def _folder_names(project_root: str, projects: str) -> list[str]:
    """What Claude Code may call a project's folder: its path, with a dash for each UTF-16 unit that is not plain."""
    name = re.sub("[\U00010000-\U0010ffff]", "--", project_root)
    name = re.sub("[^A-Za-z0-9]", "-", name)
    if len(name) <= _LONGEST_NAME or not os.path.isdir(projects):
        return [name]
    return [name, *(cut for cut in sorted(os.listdir(projects)) if cut.startswith(name[:_LONGEST_NAME]))]
