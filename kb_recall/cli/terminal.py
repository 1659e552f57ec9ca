"""What the commands share: common options, the project at hand, and how things are printed and asked."""

from __future__ import annotations

import atexit
import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.safe_text import inert
from kb_recall.store import arrivals
from kb_recall.store.home import Home
from kb_recall.store.project import Project
from kb_recall.store.registry import chosen_projects, require_project

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Agree to this command's own action.")]
Feature = Annotated[str, typer.Option("--feature", metavar="SLUG", help="The KB.")]
Projects = Annotated[str, typer.Option("--project", metavar="NAME", help="A project, a comma list or `all`.")]
NoteId = Annotated[str, typer.Argument(metavar="ID", help="A note's id, or its first four digits or more.")]
AllowSecret = Annotated[bool, typer.Option("--allow-secret", help="Overrule a false alarm about a secret.")]

MAX_PIPED_CHARS = 1_000_000
QUIET_SECONDS = 1  # before steps are named in a pipe

_SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "COPILOT_AGENT_SESSION_ID")
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# What `json` leaves raw: the other controls, line separators, changes of direction and lone surrogates.
_UNSAFE_IN_JSON = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def open_index(*, fresh: bool = True, with_arrivals: bool = True, folder: str = "") -> Index:
    """`with_arrivals` first merges the notes that a fetch of the code has brought."""
    return _opened(require_project(Home.from_environment(), folder or os.getcwd()), fresh, with_arrivals)


def open_indexes(projects: str) -> list[Index]:
    return [_opened(each, fresh=True) for each in chosen_projects(Home.from_environment(), os.getcwd(), projects)]


def _opened(project: Project, fresh: bool, with_arrivals: bool = True) -> Index:
    if with_arrivals:
        arrivals.wait_for(project)
    project.session = session()
    index = Index(project)
    atexit.register(index.close)
    if fresh:
        index.refresh()
    return index


def session() -> str:
    """The conversation whose shell this is, if it is one's."""
    return next((os.environ[name] for name in _SESSION_VARIABLES if os.environ.get(name)), "")


def piped_text() -> str:
    return sys.stdin.read(MAX_PIPED_CHARS)


def say(text: str, *, err: bool = False, nl: bool = True, fg: str | None = None, bold: bool | None = None) -> None:
    """As `typer.secho`, for text that may come from anyone."""
    typer.secho(inert(text), err=err, nl=nl, fg=fg, bold=bold)


def warn(text: str) -> None:
    say(text, err=True, fg="yellow")


def warn_of_problems(*indexes: Index) -> None:
    for index in indexes:
        for problem in index.problems():
            warn(problem)


def json_text(data: object, indent: int | None) -> str:
    """JSON that reads back exactly, and holds no character that a terminal would act on."""
    return _safe_json(json.dumps(data, ensure_ascii=False, indent=indent))


def long_json_text(data: object) -> str:
    """Like `json_text` with an indent of 2, which `json` is many times slower to write."""
    import orjson

    try:
        return _safe_json(orjson.dumps(data, option=orjson.OPT_INDENT_2).decode())
    except orjson.JSONEncodeError:  # half of an emoji, a huge number or deep nesting
        return json_text(data, indent=2)


def _safe_json(text: str) -> str:
    if text.isascii() and "\x7f" not in text:  # much quicker than the search
        return text
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def json_indent() -> int | None:
    return 2 if sys.stdout.isatty() else None


def print_json(data: object) -> None:
    print(json_text(data, json_indent()))


def print_document(text: str) -> None:
    """A pipe gets the text as it is but for control characters, since it too may end at a terminal."""
    if sys.stdout.isatty():
        say(text)
    else:
        print(_CONTROLS.sub("", text))


def print_diff(diff: str, *, err: bool = False) -> None:
    for line in diff.split("\n"):
        say(line, fg=_DIFF_COLOURS.get(line[:1]), bold=line.startswith(("+++", "---")), err=err)


def has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def agree(question: str, yes: bool) -> None:
    """Go on only with a yes, from the person or from `--yes`."""
    if yes:
        return
    if not has_terminal():
        raise RefusedError("Nothing was changed. To go ahead, run it again with --yes.")
    if not typer.confirm(question):
        raise RefusedError("Nothing was changed.")


def accepts_offer(question: str) -> bool:
    """A side offer, which only a person at a terminal can accept."""
    return has_terminal() and typer.confirm(question)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yields a function that names the step under way, on stderr."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.text import Text  # which, unlike a string, is not read as markup

        with Console(stderr=True).status("") as status:
            yield lambda step: status.update(Text(inert(step)))
        return
    started = time.monotonic()

    def print_if_slow(step: str) -> None:
        if time.monotonic() - started > QUIET_SECONDS:
            print(f"{step}...", file=sys.stderr, flush=True)

    yield print_if_slow
