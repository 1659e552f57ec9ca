"""`recall explain`."""

from __future__ import annotations

import os
import re
import sys
from typing import Annotated

import typer

from kb_recall import hosts
from kb_recall.cli import terminal
from kb_recall.cli.note_json import note_json
from kb_recall.cli.tables import print_table
from kb_recall.cli.terminal import Json
from kb_recall.cli.work_json import work_json
from kb_recall.delivery import reasoning
from kb_recall.errors import RefusedError
from kb_recall.hook.explanation import Considered, Explanation, explain
from kb_recall.hosts.event import Action, Event, EventKind, Prompt, ToolCall
from kb_recall.safe_text import size
from kb_recall.shell import printed
from kb_recall.store.anchor import Anchor

MOST_ROWS = 60


def run(
    prompt: Annotated[str, typer.Option(help="What this prompt would bring.")] = "",
    file: Annotated[str, typer.Option(help="What editing this file would bring, or path:10-40 or path::symbol.")] = "",
    command: Annotated[str, typer.Option(help="What this command would bring.")] = "",
    error: Annotated[
        str | None, typer.Option(help="What a failure with this output would bring. --command may say what failed.")
    ] = None,
    host: Annotated[str, typer.Option(help=f"For this agent: {', '.join(hosts.NAMES)}.")] = "claude",
    text: Annotated[bool, typer.Option("--text", help="Print only what the model would get.")] = False,
    as_json: Json = False,
) -> None:
    """Show what would be delivered, and why. With no option, the opening. A text of `-` is read from standard input."""
    if len([given for given in (prompt, file, command or error is not None) if given]) > 1:
        raise typer.BadParameter("Give only one of --prompt, --file, --command and --error.")
    if host not in hosts.NAMES:
        raise typer.BadParameter(f"--host takes one of {', '.join(hosts.NAMES)}.")
    index = terminal.open_index()
    event = _event(_typed_or_piped(prompt), file, _typed_or_piped(command), index.project.root)
    if error is not None:
        call = event.call._replace(action=Action.COMMAND, output=_typed_or_piped(error))
        event = event._replace(kind=EventKind.FAILURE, call=call)
    explanation = explain(index, event, host)
    if as_json:
        terminal.print_json(_as_data(explanation))
    elif not text:
        _print(explanation)
    elif explanation.text:
        print(explanation.text)


def _typed_or_piped(given: str) -> str:
    if given != "-":
        return given
    return sys.stdin.buffer.read().decode(errors="replace")


def _event(prompt: str, file: str, command: str, root: str) -> Event:
    start = Event(EventKind.START, name="", session="", cwd=os.getcwd(), is_trial=True)
    if prompt:
        return start._replace(kind=EventKind.PROMPT, prompt=Prompt(prompt).as_typed())
    if command:
        return start._replace(kind=EventKind.BEFORE_TOOL, call=ToolCall(Action.COMMAND, command=command))
    if file:
        call = _edit_of(file)
        cwd = start.cwd if os.path.exists(call.paths[0]) else root
        if call.anchor:
            _refuse_unknown_symbol(Anchor.parse(call.anchor), cwd)
        return start._replace(kind=EventKind.BEFORE_TOOL, cwd=cwd, call=call)
    return start


def _edit_of(typed: str) -> ToolCall:
    anchor = Anchor.parse(typed)
    if anchor.is_whole or os.path.exists(typed):
        return ToolCall(Action.EDIT, paths=(typed,))
    return ToolCall(Action.EDIT, paths=(anchor.path,), anchor=typed)


def _refuse_unknown_symbol(anchor: Anchor, folder: str) -> None:
    """It would be taken for the whole file, and bring the notes on all other code there."""
    own_name = re.split(r"[.:#]", anchor.symbol)[-1]
    code = printed.kept_in(os.path.join(folder, anchor.path))
    if code and own_name not in code:
        raise RefusedError(f"{anchor.path} has no {own_name}. Check its spelling, or give only the path.")


def _as_data(explanation: Explanation) -> dict[str, object]:
    return {
        "budget": explanation.budget,
        "left_out": explanation.left_out,
        "delivered": [_considered_data(each) for each in explanation.delivered],
        "dropped": [_considered_data(each) for each in explanation.dropped],
        "spent": explanation.spent,
        "kb": explanation.slug or None,
        "work": work_json(explanation.work),
        "text": explanation.text,
        "chars": size(explanation.text),
    }


def _considered_data(each: Considered) -> dict[str, object]:
    data: dict[str, object] = {**note_json(each.entry), "id": each.entry.id or None, "why": each.why}
    if each.chars:
        data["chars"] = each.chars
    return data


def _print(explanation: Explanation) -> None:
    terminal.say(f"KB: {explanation.slug or 'none for this branch'}")
    for reason in explanation.work.reasons:
        terminal.say(f"  - {reasoning.clause(reason)}")
    if explanation.work.ancestors:
        terminal.say(f"Inherits from: {', '.join(explanation.work.ancestors)}")
        terminal.say("  To correct that, write `parent: SLUG` or `parent: none` at the top of this feature's README.")
        if not explanation.slug:
            terminal.say("  It has none yet; `recall init` creates it.")
    _print_table("Delivered", explanation.delivered)
    _print_table("Dropped", explanation.dropped)
    spent = f"Spent {size(explanation.text):,} of {explanation.budget:,} characters"
    terminal.say(f"\n{spent}; {explanation.left_out:,} left out.")
    for heading, chars in explanation.spent.items():
        terminal.say(f"  {chars:>6,}  {heading}")
    if explanation.text:
        print(f"\n{explanation.text}")
    else:
        print("Nothing would be delivered.")


def _print_table(heading: str, considered: list[Considered]) -> None:
    rows = []
    for each in considered[:MOST_ROWS]:
        entry = each.entry
        rows.append([entry.id or "README", entry.slug, each.why, entry.title])
    if rows:
        print()
        print_table([heading, "KB", "Why", "Title"], rows)
