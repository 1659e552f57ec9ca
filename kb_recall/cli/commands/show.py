"""`recall show`."""

from __future__ import annotations

from typing import Any

from kb_recall.cli import terminal
from kb_recall.cli.terminal import Json, NoteId
from kb_recall.delivery.presenter import WHOLE, Presenter
from kb_recall.index.note_details import TRIGGER_LISTS
from kb_recall.reports import listing


def run(note_id: NoteId, as_json: Json = False) -> None:
    """Show one note, with its triggers, relations and outcomes."""
    from kb_recall.index import lookup

    index = terminal.open_index()
    note, presenter = lookup.note(index, note_id), Presenter(index)
    data: dict[str, Any] = listing.note_data(note) | listing.history_data(index, note)
    data["muted"] = note.id in presenter.muted
    if as_json:
        terminal.print_json(data)
        return
    terminal.say(presenter.full(note, WHOLE).removeprefix("- "))
    item = index.items.at(note.item_row)
    facts = {name: ", ".join(data[name]) for name in TRIGGER_LISTS} | {
        "is": ", ".join(flag for flag in ("always", "guard", "promoted", "muted") if data[flag]),
        "the README now says": item.source if item and item.digest != note.digest else "",
        "source": data["source"],
        "confidence": f"{data['confidence']:.2f}",
    }
    lines = [f"{name}: {value}" for name, value in facts.items() if value]
    lines += [f"{each['relation']}: [id:{each['id']}] {each['title']}" for each in data["relations"]]
    lines += [
        f"{each['time'][:10]} {'success' if each['success'] else 'failure'} ({each['author']}), "
        f"then {each['confidence']:.2f} {each['detail']}".rstrip()
        for each in data["outcomes"]
    ]
    terminal.say("\n" + "\n".join(lines))
