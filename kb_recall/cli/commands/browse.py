"""`recall browse`."""

from __future__ import annotations

import webbrowser
from typing import Annotated

import typer

from kb_recall.browse import contents, page, writing
from kb_recall.browse.audience import PageAudience
from kb_recall.cli import terminal


def run(
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="Only write the page, for publishing.")
    ] = None,
    personal: Annotated[
        bool, typer.Option("--personal", help="With `-o`, include your personal notes and usage.")
    ] = False,
) -> None:
    """See what the agents know, as a page in your browser."""
    with terminal.progress() as report_step:
        report_step("Reading the KBs")
        index = terminal.open_index()
        path = writing.own_path(index.project) if output is None else writing.chosen_path(output)
        audience = PageAudience(index, is_personal=personal or output is None)
        html = page.render(contents.gather(index, audience, report_step))
        writing.write(index, audience, path, html)
    if output is None:
        terminal.say(f"Wrote {path.as_uri()}")
        if not webbrowser.open(path.as_uri()):
            terminal.warn("No browser could be started. Open that address in one.")
    elif personal:
        terminal.say(f"Wrote {output}. It holds your personal notes and usage, so do not publish it.")
    else:
        terminal.say(f"Wrote {output}, without personal notes or usage.")
