"""`recall show`."""

from __future__ import annotations

from collections.abc import Iterator

from kb_recall.cli import terminal
from kb_recall.cli.note_json import note_json
from kb_recall.cli.terminal import Json, NoteId
from kb_recall.delivery.presenter import WHOLE, Presenter
from kb_recall.index import lookup
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.reports import note_history
from kb_recall.reports.note_history import RecordedOutcome


def run(note_id: NoteId, as_json: Json = False) -> None:
    """Show one note, with its triggers, relations and outcomes."""
    index = terminal.open_index()
    note = lookup.note(index, note_id)
    presenter = Presenter(index)
    is_muted = note.id in presenter.muted
    related_notes = note_history.related_notes(index, note)
    outcomes = note_history.outcomes(index, note)
    if as_json:
        history = {
            "relations": [related._asdict() for related in related_notes],
            "outcomes": [outcome._asdict() for outcome in outcomes],
        }
        terminal.print_json({**note_json(note), **history, "muted": is_muted})
        return
    terminal.say(presenter.full(note, WHOLE).removeprefix("- "))
    print()
    for fact in _facts(index, note, is_muted):
        terminal.say(fact)
    for related in related_notes:
        terminal.say(f"{related.relation}: [id:{related.id}] {related.title}")
    for outcome in outcomes:
        terminal.say(_outcome_line(outcome))


def _facts(index: Index, note: Note, is_muted: bool) -> Iterator[str]:
    for list_name, triggers in note.triggers.as_stored().items():
        if triggers:
            yield f"{list_name}: {', '.join(triggers)}"
    item = index.items.at(note.item_row)
    states = {"always": note.flags.always, "guard": note.flags.guard, "promoted": item is not None, "muted": is_muted}
    if true_states := [state for state, is_true in states.items() if is_true]:
        yield f"is: {', '.join(true_states)}"
    if item and item.digest != note.digest:
        yield f"the README now says: {item.source}"
    if note.details.source:
        yield f"source: {note.details.source}"
    yield f"confidence: {note.confidence / 100:.2f}"


def _outcome_line(outcome: RecordedOutcome) -> str:
    result = "success" if outcome.success else "failure"
    return f"{outcome.time[:10]} {result} ({outcome.author}), then {outcome.confidence:.2f} {outcome.detail}".rstrip()
