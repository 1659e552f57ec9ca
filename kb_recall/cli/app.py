"""The table of commands, and the one place where failures become messages and exit codes."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated

import apsw
import typer

from kb_recall.errors import RefusedError

# Help panel, then each command's module. A command's function has its name, with `_` for `-`.
COMMANDS = {
    "Start here": {
        "setup": "installing",
        "save": "writing",
        "search": "reading",
        "list": "reading",
        "doctor": "doctor",
    },
    "Writing": dict.fromkeys(("init", "edit", "link", "promote", "merge", "forget", "outcome", "undo"), "writing"),
    "Reading": {"load": "reading", "log": "reading", "show": "reading", "explain": "explaining"},
    "Teams": dict.fromkeys(("share", "join", "sync", "finish"), "teams"),
    "Upkeep": {"check": "upkeep", "audit": "upkeep", "stats": "statistics", "import": "moving", "export": "moving"},
    "Installing": {
        "config": "settings",
        "block-idle": "settings",
        "sync-commands": "installing",
        "uninstall": "installing",
    },
    "Run by agents": {"hook": "jobs", "prompt": "jobs"},
    "": {"job": "jobs"},  # hidden
}
_PYTHON_WORDS = ("list", "import")
_TAKE_ANY_TEXT = ("save", "search")  # which may start with a hyphen


def build(only: str = "") -> typer.Typer:
    """With `only`, just that command: Typer inspects every one that it is given."""
    app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode="markdown")
    app.callback(invoke_without_command=True)(_top)
    is_known = any(only in commands for commands in COMMANDS.values())
    for panel, commands in COMMANDS.items():
        for name, module in commands.items():
            if name == only or not is_known:
                function = name + "_" if name in _PYTHON_WORDS else name.replace("-", "_")
                command = getattr(import_module(f"kb_recall.cli.{module}"), function)
                settings = {"ignore_unknown_options": name in _TAKE_ANY_TEXT}
                app.command(name, rich_help_panel=panel, hidden=not panel, context_settings=settings)(command)
    return app


def _top(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Memory for coding agents: one markdown knowledge base (KB) per feature branch."""
    if version:
        from importlib import metadata

        print(f"kb-recall {metadata.version('kb-recall')}")
        raise typer.Exit
    if not context.invoked_subcommand:
        print(context.get_help())


def main() -> None:
    atexit.register(gc.freeze)  # or Python walks every object once more on its way out
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # Typer would search every installed package for them
    for stream, errors in ((sys.stdin, "surrogateescape"), (sys.stdout, "replace"), (sys.stderr, "replace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)
    # Under an ASCII locale, UTF-8 arguments arrive as escaped bytes.
    sys.argv = [each.encode(errors="surrogateescape").decode(errors="surrogateescape") for each in sys.argv]
    try:
        build(*sys.argv[1:2])(prog_name="recall", windows_expand_args=False)
    except RefusedError as refusal:
        _fail(str(refusal))
    except apsw.Error as error:
        _fail(f"The cache could not be used: {error}. `recall doctor` looks for the cause.")
    except OSError as error:
        _fail(f"{error.filename or 'A file'} could not be used: {error.strerror}. `recall doctor` looks for the cause.")


def _fail(message: str) -> None:
    from kb_recall.safe_text import inert

    sys.stdout.flush()
    typer.secho(inert(message), err=True, fg="red")
    sys.exit(1)
