"""`recall explain`: the hook's own code, run on a context that is thrown away."""

from __future__ import annotations

import os
from typing import Annotated, Any

import typer

from kb_recall import hosts
from kb_recall.cli import terminal
from kb_recall.cli.note_json import note_json
from kb_recall.cli.tables import print_table
from kb_recall.cli.terminal import Json
from kb_recall.delivery.conversation import Context
from kb_recall.hook.responder import Responder
from kb_recall.hosts import protocol
from kb_recall.index import which_kb
from kb_recall.index.records import Entry
from kb_recall.safe_text import size


def run(
    prompt: Annotated[str, typer.Option(help="What this prompt would bring.")] = "",
    file: Annotated[str, typer.Option(help="What editing this file would bring.")] = "",
    command: Annotated[str, typer.Option(help="What this command would bring.")] = "",
    text: Annotated[bool, typer.Option("--text", help="Print only what the model would get.")] = False,
    as_json: Json = False,
) -> None:
    """Show what would be delivered, and why. With no option, the opening."""
    if sum(map(bool, (prompt, file, command))) > 1:
        raise typer.BadParameter("Give only one of --prompt, --file and --command.")
    index = terminal.open_index()
    kb, context = which_kb.current_kb(index), Context()
    kind = protocol.PROMPT if prompt else protocol.BEFORE_TOOL if file or command else protocol.START
    cwd = os.getcwd() if not file or os.path.exists(file) else index.project.root
    event = protocol.Event(kind, "", "", cwd)
    event.prompt, event.command, event.paths = prompt, command, [file] * bool(file)
    event.action = protocol.COMMAND if command else protocol.EDIT
    event.is_trial = True
    context.kb = None if kind == protocol.START else kb
    responders = [Responder(index, kb, hosts.named("claude"), event) for _ in range(2)]
    reply = responders[0].reply(context)
    output = reply.context
    if reply.deny:  # what the second try brings, too
        context.lift_guards(list(context.denied))
        output = f"{reply.deny}\n{responders[1].reply(context).context}".rstrip("\n")
    report = _report(responders) | {"kb": kb or None, "text": output, "chars": size(output)}
    if as_json:
        terminal.print_json(report)
    elif text:
        print(output, end="\n" * bool(output))
    else:
        _print(report)


def _report(responders: list[Responder]) -> dict[str, Any]:
    def row(entry: Entry, why: str, **more: object) -> dict[str, Any]:
        return note_json(entry) | {"id": entry.id or None, "why": why, **more}

    delivered, dropped, spent = [row(entry, "guard: stops this once") for entry in responders[0].guards], [], {}
    report: dict[str, Any] = {"budget": 0, "left_out": 0}
    if opening := responders[0].opening:
        report = {"budget": opening.budget, "left_out": opening.left_out}
        for heading, part in opening.parts.items():
            spent[heading.lstrip("# ")] = part.size
            delivered += [row(entry, heading.lstrip("# ").partition(" (")[0]) for entry in part.whole.values()]
            dropped += [row(entry, "over the budget: title only") for entry in part.titled.values()]
        dropped += [row(entry, "muted") for entry in opening.muted()]
    for delivery in filter(None, (each.delivery for each in responders)):
        report = {"budget": delivery.budget, "left_out": len(delivery.hidden)}
        delivered += [row(match.entry, f"{match.kind}: {match.cause}", chars=chars) for match, chars in delivery.sent]
        sent = {each["id"] for each in delivered} - {None}
        dropped += [
            row(each.entry, f"{why} ({each.kind}: {each.cause})")
            for each, why in delivery.dropped
            if each.entry.id not in sent
        ]
    return report | {"delivered": delivered, "dropped": dropped, "spent": spent}


def _print(report: dict[str, Any]) -> None:
    terminal.say(f"KB: {report['kb'] or 'none for this branch'}")
    for heading in ("delivered", "dropped"):
        if rows := [[each["id"] or "README", each["feature"], each["why"], each["title"]] for each in report[heading]]:
            print()
            print_table([heading.capitalize(), "KB", "Why", "Title"], rows[:60])
    parts = "".join(f"\n  {chars:>6,}  {heading}" for heading, chars in report["spent"].items())
    terminal.say(
        f"\nSpent {report['chars']:,} of {report['budget']:,} characters; {report['left_out']:,} left out.{parts}"
    )
    print(f"\n{report['text']}" if report["text"] else "Nothing would be delivered.")
