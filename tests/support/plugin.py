"""The Claude Code plugin's files, from the tables that setup installs. `reference.py` writes them."""

import json
import tomllib
from pathlib import Path

from kb_recall.hosts import claude
from kb_recall.hosts.claude_plugin import PLUGIN_ID
from kb_recall.setup import slash_commands

ROOT = Path(__file__).parents[2]
PLUGIN = ROOT / "plugin"
HOOK = 'sh "${CLAUDE_PLUGIN_ROOT}/scripts/hook.sh"'


def files():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    name, marketplace = PLUGIN_ID.split("@")
    maker = {"name": project["name"]}
    about = {"name": name, "description": project["description"]}
    hooks = claude.hook_table(HOOK) | {"SessionStart": claude.hook_table(f"{HOOK} start")["SessionStart"]}
    server = {"type": "stdio", "command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/scripts/server.sh"]}
    values = {
        ROOT / ".claude-plugin/marketplace.json": {
            "name": marketplace,
            "description": project["description"],
            "owner": maker,
            "plugins": [about | {"source": "./plugin"}],
        },
        PLUGIN / ".claude-plugin/plugin.json": about | {"version": project["version"], "author": maker},
        PLUGIN / "hooks/hooks.json": {"hooks": hooks},
        PLUGIN / ".mcp.json": {"mcpServers": {"recall": server}},
    }
    texts = {path: json.dumps(value, indent=2) + "\n" for path, value in values.items()}
    for command in slash_commands.shipped():
        texts[PLUGIN / f"commands/{command.name}.md"] = command.as_markdown()
    return texts
