"""The pages that are generated from the code. `uv run tests/support/reference.py` rewrites them, and the plugin."""

import json
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])

import typer.main

from kb_recall.cli import app
from kb_recall.store import files, front_matter
from kb_recall.store.settings import PROJECT_SETTINGS, SETTINGS
from support import plugin
from support.person import Person, scratch_folder

ROOT = Path(__file__).parents[2]
NOTICE = "<!-- Generated: uv run tests/support/reference.py -->"


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)


def commands():
    parts = [
        "Every command works from any folder of a project. Exit codes: 0 done, 1 refused or failed, 2 wrong usage. "
        "Without a terminal nothing waits for an answer: a command that needs a yes prints what it would do and exits "
        "1 unless it has `--yes`. `recall --install-completion` sets up your shell.",
        'With `--json`, a note is `{"id", "feature", "author", "date", "tag", "title", "body", ...}`. '
        "`save` gives one, "
        "and `search` and `log` give a list. README text has the same keys, with a null `id` and a `section`. `check` "
        'gives a list of `{"id", "anchor", "state", ...}`.',
    ]
    built = typer.main.get_command(app.build()).commands
    for panel, names in app.COMMANDS.items():
        for name in names if panel else ():
            parameters = built[name].params
            arguments = [each for each in parameters if not each.opts[0].startswith("-")]
            usage = [
                ("{}" if each.required else "[{}]").format(each.name.upper().removeprefix("NOTE_"))
                for each in arguments
            ]
            rows = [
                [" ".join(f"`{option}`" for option in each.opts + each.secondary_opts), each.help]
                for each in parameters
                if each.help
            ]
            parts += [
                f"## {' '.join(['recall', name, *usage])}",
                built[name].help,
                table(["", ""], rows) if rows else "",
            ]
    slash = [(path.stem, front_matter.parse(files.read(str(path)).text)) for path in sorted(ROOT.glob("commands/*.md"))]
    rows = [[f"`/recall:{name} {matter.text('argument-hint')}`", matter.text("description")] for name, matter in slash]
    return [*parts, "## Slash commands", "Other agents spell them [their own way](hosts.md).", table(["", ""], rows)]


def tools(folder):
    parts = ["`recall-server` speaks MCP on stdio. Replies are plain text, and a refusal is a tool error."]
    with Person(folder).server() as server:
        for tool in server.tools():
            schema = tool["inputSchema"]
            rows = [
                [
                    f"`{name}`",
                    " or ".join(each.get("enum", [each.get("type", "")])),
                    "required" if name in schema.get("required", []) else f"`{json.dumps(each.get('default'))}`",
                    each.get("description", ""),
                ]
                for name, each in schema["properties"].items()
            ]
            parts += [f"## {tool['name']}", tool["description"], table(["Parameter", "Type", "Default", ""], rows)]
    return parts


def settings():
    def rows(settings):
        return [[f"`{name}`", f"`{json.dumps(each[-2])}`", each[-1]] for name, each in settings.items()]

    return [
        "`recall config` lists them and `recall config NAME VALUE` changes one. They are kept in "
        "`~/.recall-mcp/config.json`, which is safe to edit. Comments are read, but a change by recall drops them.",
        table(["Setting", "Default", ""], rows(SETTINGS)),
        "## For each project",
        "The file keeps these by the project's path, the first under `issue_trackers`. Its `projects` lists the "
        "registered paths, and `stores` gives each one's folder in the store.",
        table(["Setting", "Default", ""], rows(PROJECT_SETTINGS)),
        "## Environment",
        table(
            ["Variable", ""],
            [
                ["`RECALL_HOME`", "The store's folder, in place of `~/.recall-mcp`."],
                ["`RECALL_DISABLE=1`", "Silences every hook."],
                ["`RECALL_RESULT_CHARS`", "For the server: the longest tool result. The default is 48,000."],
            ],
        ),
    ]


def pages(folder):
    made = {
        "commands": ("Commands", commands()),
        "tools": ("MCP tools", tools(folder)),
        "settings": ("Settings", settings()),
    }
    return {
        ROOT / f"docs/{name}.md": "\n\n".join(filter(None, [f"# {title}", NOTICE, *parts])) + "\n"
        for name, (title, parts) in made.items()
    }


if __name__ == "__main__":
    with scratch_folder() as scratch:
        for path, text in (pages(Path(scratch)) | plugin.files()).items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
