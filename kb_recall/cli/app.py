"""The table of commands, and the one place where failures become messages and exit codes."""

from __future__ import annotations

import atexit
import gc
import io
import keyword
import os
import sys
from importlib import import_module
from types import ModuleType
from typing import Annotated

import apsw
import typer

from kb_recall.errors import RefusedError
from kb_recall.safe_text import inert
from kb_recall.store import background

# The panels of the help, and their commands. Each command is the function `run` of its module in `commands/`.
COMMANDS = {
    "Start here": ["setup", "save", "search", "browse", "edit", "share"],
    "Writing": ["init", "move", "link", "use", "promote", "merge", "forget", "outcome", "undo"],
    "Reading": ["list", "log", "show", "load", "history", "why", "explain"],
    "Teams": ["join", "sync", "review", "finish"],
    "Upkeep": ["check", "audit", "learn", "stats", "import", "export"],
    "Installing": ["doctor", "config", "block-idle", "sync-commands", "uninstall"],
    "Run by agents": ["hook", "prompt"],
    "": ["job"],  # hidden
}
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # a large job makes millions, and no cycles
_TAKE_ANY_TEXT = ("save", "search", "history")  # which may start with a hyphen


def build(only: str = "") -> typer.Typer:
    """With `only`, just that command: Typer inspects every one that it is given."""
    app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode="markdown")
    app.callback(invoke_without_command=True)(_top)
    panels = {name: panel for panel, names in COMMANDS.items() for name in names}
    if only in panels:
        panels = {only: panels[only]}
    for name, panel in panels.items():
        settings = {"ignore_unknown_options": name in _TAKE_ANY_TEXT}
        add_command = app.command(name, rich_help_panel=panel, hidden=not panel, context_settings=settings)
        add_command(_module_of(name).run)
    return app


def _module_of(command: str) -> ModuleType:
    name = command.replace("-", "_")
    if keyword.iskeyword(name):
        name += "_"
    return import_module(f"kb_recall.cli.commands.{name}")


def _top(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Memory for coding agents: one markdown knowledge base (KB) per feature branch."""
    if version:
        from importlib import metadata  # slow, and no command needs it

        print(f"kb-recall {metadata.version('kb-recall')}")
        raise typer.Exit
    if not context.invoked_subcommand:
        print(context.get_help())


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or Python walks every object once more on its way out
    _use_utf8(sys.stdin, errors="surrogateescape")
    _use_utf8(sys.stdout, errors="replace")
    _use_utf8(sys.stderr, errors="replace")
    # Under an ASCII locale, UTF-8 arguments arrive as escaped bytes.
    sys.argv = [each.encode(errors="surrogateescape").decode(errors="surrogateescape") for each in sys.argv]
    command = sys.argv[1] if len(sys.argv) > 1 else ""
    try:
        app = build(only=command)
        try:
            app(prog_name="recall", windows_expand_args=False)
        finally:
            _send_unattended_writes()
            _flush()
    except RefusedError as refusal:
        _fail(str(refusal))
    except apsw.Error as error:
        _fail(f"The cache could not be used: {error}. `recall doctor` looks for the cause.")
    except OSError as error:
        _fail(f"{error.filename or 'A file'} could not be used: {error.strerror}. `recall doctor` looks for the cause.")


def _send_unattended_writes() -> None:
    if projects := background.take_unsent():
        from kb_recall.sharing import waiting

        _flush()
        if failure := waiting.send(projects):
            typer.secho(failure, err=True, fg="yellow")


def _flush() -> None:
    """A reader such as `head` may have gone. Python would then complain on its way out."""
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _use_utf8(stream: object, errors: str) -> None:
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8", errors=errors)


def _fail(message: str) -> None:
    _flush()
    typer.secho(inert(message), err=True, fg="red")
    sys.exit(1)
