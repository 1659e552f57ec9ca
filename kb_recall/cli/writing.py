"""Commands that write to a KB."""

from __future__ import annotations

import os
import sys
from typing import Annotated

import typer

from kb_recall.cli import terminal
from kb_recall.cli.terminal import AllowSecret, Feature, Json, NoteId, Yes
from kb_recall.index.database import Index
from kb_recall.index.records import Entry
from kb_recall.reports import listing

MAX_PIPED_CHARS = 1_000_000

Files = Annotated[
    list[str] | None, typer.Option("--file", metavar="ANCHOR", help="A path, glob, `path::symbol` or `path:10-20`.")
]
Commands = Annotated[list[str] | None, typer.Option("--command", metavar="REGEX", help="A pattern for commands.")]
Keywords = Annotated[list[str] | None, typer.Option("--keyword", metavar="WORDS", help="A word or phrase.")]


def _report(entry: Entry, message: str, as_json: bool) -> None:
    if as_json:
        terminal.print_json(listing.note_data(entry) | {"message": message})
    else:
        terminal.say(message)


def _from_root(index: Index, anchors: list[str] | None) -> list[str] | None:
    """A shell completes paths from the current folder, so one that is only found from there is meant from there."""
    from kb_recall.store.anchor import Anchor

    def respelled(typed: str) -> str:
        anchor = Anchor.parse(typed)
        is_local = os.path.exists(anchor.path) and not os.path.exists(os.path.join(index.project.root, anchor.path))
        path = index.project.relative(anchor.path, os.getcwd()) if is_local else ""
        return str(anchor._replace(path=path)) if path else typed

    return anchors and list(map(respelled, anchors))


def save(
    text: Annotated[str, typer.Argument(help="`[tag] Title`, then the body. `-` reads standard input.")],
    feature: Feature = "",
    file: Files = None,
    command: Commands = None,
    keyword: Keywords = None,
    always: Annotated[bool, typer.Option("--always", help="Deliver it in every conversation.")] = False,
    guard: Annotated[bool, typer.Option("--guard", help="Stop a matching edit or command once.")] = False,
    source: Annotated[str, typer.Option(help="Where it was learned.")] = "",
    allow_secret: AllowSecret = False,
    as_json: Json = False,
) -> None:
    """Save a note to the branch's KB."""
    from kb_recall.changes import save_note
    from kb_recall.store import secrets

    index = terminal.open_index(fresh=False)
    content = sys.stdin.read(MAX_PIPED_CHARS) if text == "-" else text
    if allow_secret:
        secrets.allow(
            index.project.home, "\n".join([content, source, *(file or []), *(command or []), *(keyword or [])])
        )
    draft = save_note.Draft(content, feature, _from_root(index, file), command, keyword, always, guard, source)
    saved = save_note.save(index, draft, terminal.session())
    _report(saved.entry, saved.message, as_json)


def init(
    name: Annotated[str, typer.Argument(help="The feature's name.")] = "",
    slug: Annotated[str, typer.Option(help="Its folder. Default: from the name, or else the branch.")] = "",
    summary: Annotated[str, typer.Option(help="One line on what it is.")] = "",
    branch: Annotated[str, typer.Option(help="Default: the current branch, if it has no KB.")] = "",
    ticket: Annotated[str, typer.Option(help="Default: a key in the branch's name.")] = "",
    as_json: Json = False,
) -> None:
    """Create a feature's KB."""
    from kb_recall.changes import features

    created = features.create(terminal.open_index(fresh=False), name, slug, summary, branch, ticket)
    if as_json:
        terminal.print_json(created._asdict())
    else:
        terminal.say(created.message)


def edit(
    note_id: NoteId,
    file: Files = None,
    command: Commands = None,
    keyword: Keywords = None,
    always: Annotated[bool | None, typer.Option(help="Deliver it in every conversation.")] = None,
    guard: Annotated[bool | None, typer.Option(help="Stop a matching edit or command once.")] = None,
    pin: Annotated[bool | None, typer.Option("--pin/--unpin", help="Keep it in every opening of its KB.")] = None,
    mute: Annotated[bool | None, typer.Option("--mute/--unmute", help="Never deliver it to you.")] = None,
    still_true: Annotated[bool, typer.Option("--still-true", help="Confirm it against today's code.")] = False,
    as_json: Json = False,
) -> None:
    """Change a note's triggers, or pin, mute or confirm it.

    Each kind of trigger that is given replaces that list, and `''` empties it.
    """
    from kb_recall.changes import edit_note

    index = terminal.open_index(fresh=False)
    files, commands, keywords = (each and list(filter(None, each)) for each in (file, command, keyword))
    changes = edit_note.Changes(_from_root(index, files), commands, keywords, always, guard, pin, mute, still_true)
    _report(*edit_note.edit(index, note_id, changes, terminal.session()), as_json)


def link(slug: Annotated[str, typer.Argument(help="The feature.")], as_json: Json = False) -> None:
    """Give the current branch to a feature, taking it from any other."""
    from kb_recall.changes import features

    index = terminal.open_index(fresh=False)
    terminal.carry_out(index, lambda: features.plan_link(index, slug), yes=True, as_json=as_json)


def promote(
    note_id: NoteId,
    to_project: Annotated[bool, typer.Option("--to-project", help="Into the README for every branch.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Put a lasting note in its KB's README."""
    from kb_recall.changes import promote_note

    index = terminal.open_index(fresh=False)
    terminal.carry_out(
        index, lambda: promote_note.plan_promotion(index, note_id, to_project=to_project), yes=yes, as_json=as_json
    )


def merge(
    note_id: NoteId,
    into: Annotated[str, typer.Argument(help="The note that stays.")],
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Retire a duplicate, and give its triggers to the note that stays."""
    from kb_recall.changes import retire_note

    index = terminal.open_index(fresh=False)
    terminal.carry_out(index, lambda: retire_note.plan_merge(index, note_id, into), yes=yes, as_json=as_json)


def forget(
    note_id: NoteId,
    purge: Annotated[bool, typer.Option("--purge", help="Also remove the text of a note of your own.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Even if it is golden.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Retire a note, so that it is no longer delivered."""
    from kb_recall.changes import retire_note
    from kb_recall.index import lookup

    index = terminal.open_index()
    note, plan = lookup.note(index, note_id), retire_note.plan_purge if purge else retire_note.plan_forget
    terminal.carry_out(index, lambda: plan(index, note_id, force=force), yes=yes, as_json=as_json)
    for remark in retire_note.after_purge(index, note) if purge else []:
        terminal.say(remark, err=as_json)


def outcome(
    note_id: NoteId,
    success: Annotated[bool, typer.Option("--success/--failure", help="Whether following it helped.")],
    detail: Annotated[str, typer.Option(help="What happened.")] = "",
    as_json: Json = False,
) -> None:
    """Record that a note helped or misled."""
    from kb_recall.changes import edit_note

    _report(
        *edit_note.record_outcome(terminal.open_index(fresh=False), note_id, success, detail, terminal.session()),
        as_json,
    )


def undo(as_json: Json = False) -> None:
    """Take back the newest README write."""
    from kb_recall.changes import plans, undo

    edits = [plans.Edit(*each) for each in undo.take_back(terminal.open_index())]
    plan = plans.Plan(f"Undid the last write to the README of {', '.join(edit.kb for edit in edits)}.", edits)
    terminal.print_diff(plan.diff(), err=as_json)
    terminal.print_done(plan, as_json)
