"""`recall move`."""

from __future__ import annotations

from typing import Annotated

import typer

from kb_recall.changes import applying
from kb_recall.changes.move_notes import NoteMove, plan_move
from kb_recall.cli import terminal
from kb_recall.cli.terminal import Json, Yes
from kb_recall.index.database import Index
from kb_recall.index.records import FeatureStatus
from kb_recall.quantities import counted
from kb_recall.reports import receipts
from kb_recall.sharing import gathering
from kb_recall.store.project import GLOBAL_KB, PRIVATE_KBS


def run(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help="Notes' ids, or the slugs of whole KBs.")],
    to: Annotated[str, typer.Option("--to", metavar="SLUG", help="The KB that gets them.")],
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Move notes, or all of a KB with its branches, to another KB."""
    index = terminal.open_index(fresh=False)
    with applying.write_lock(index.project):
        gathering.gather(index)  # an earlier move may have been cut short
        move = plan_move(index, sources, to)
        will_ask = (move.changes_audience or move.empties_the_project_kb) and not yes
        if not will_ask:
            applying.apply(index, move.plan)
    if will_ask:  # without the lock, so that agents go on saving
        _ask(move, as_json)
        applying.apply(index, move.plan)
    receipt = _receipt(index, move)
    if as_json:
        ids = list(dict.fromkeys(note.id for note in move.notes))
        terminal.print_json({"message": receipt, "to": move.destination, "ids": ids, "kbs": move.whole_slugs})
    else:
        terminal.say(receipt)


def _ask(move: NoteMove, as_json: bool) -> None:
    """Shows every word that the other KB would get."""
    gained = [edit for edit in move.plan.edits if edit.slug == move.destination]
    terminal.print_diff(move.plan._replace(edits=gained).diff(), err=as_json)
    sources = ", ".join(sorted(move.source_slugs))
    if move.changes_audience:
        terminal.say(f"This text would leave {sources}, and be for {_new_readers(move)}.", err=as_json)
    else:
        terminal.say(f"This text would leave {sources}, and no longer be in every branch's opening.", err=as_json)
    if move.slugs_losing_copies:
        terminal.say(f"Its copies would leave the README of {', '.join(move.slugs_losing_copies)} too.", err=as_json)
    terminal.agree("Move it?", yes=False)


def _new_readers(move: NoteMove) -> str:
    if move.destination == GLOBAL_KB:
        return "only you, in every project"
    if move.destination in move.private_slugs:
        return "only you, in this project"
    return "everyone who shares this project's KB"


def _receipt(index: Index, move: NoteMove) -> str:
    place = receipts.place(index, move.destination)
    if move.plan.is_empty:
        return f"Nothing to move to {place}."
    current = [note for note in move.notes if not note.retired]
    sentences = [f"Moved {counted(len(current), 'note')} to {place}."]
    if move.whole_slugs:
        sentences = [f"Moved {', '.join(move.whole_slugs)} to {place}, with {counted(len(current), 'note')}."]
    feature = index.feature(move.destination)
    if feature and move.whole_slugs and feature.branches:
        sentences.append(f"Its branches are now {', '.join(feature.branches)}.")
    if feature and feature.status is FeatureStatus.ABANDONED:
        sentences.append("It is abandoned, so its rules, decisions and handoffs are not delivered.")
    if move.slugs_losing_copies:
        sentences.append(f"Copies left the README of {', '.join(move.slugs_losing_copies)} too.")
    if move.destination in PRIVATE_KBS and not move.source_slugs.issubset(PRIVATE_KBS):
        sentences += [_what_stays_shared(index, slug) for slug in move.whole_slugs if slug not in PRIVATE_KBS]
        sentences.append("What was synced before stays in the KB's git history.")
    return " ".join([*sentences, "`recall undo` takes it back."])


def _what_stays_shared(index: Index, slug: str) -> str:
    index.refresh()
    sentence = f"The team still sees the title and front matter of {slug}/README.md"
    if retired := index.notes.all_in(slug):
        return f"{sentence}, and {counted(len(retired), 'retired note')} there."
    return f"{sentence}."
