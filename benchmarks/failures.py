"""How often a failure brings a note that is about it, and how often one that is not.

    python benchmarks/failures.py DATA_FOLDER [--part seen|unseen] [--show]

The folder has `background.jsonl` ({text}), whose notes every project gets, and a subfolder for each project with:

    code/            its files
    notes.jsonl      {id, text, files}
    failures.jsonl   {tool, command, folder, output, note, style, related, part, changed}

`note` is the id of the note that was written about the failure, or null, and `style` says how. `related` are the ids of
others that are about it too. In a command or an output, `{root}` stands for the project's folder. Each failure goes
through the hook's own code, in one process. Stock FTS5 is asked with the end of the output, and its first hit counts as
delivered. `changed`, if it is there, has the text of each file that was different when the command failed.

If the folder has `commands.jsonl` ({kind, command, output}), the failures found in each kind are counted.
"""

import argparse
import json
import shutil
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from retrieval_sets import Person, StockFts5

from kb_recall.hook.explanation import explain
from kb_recall.hosts.event import Action, Event, EventKind, ToolCall
from kb_recall.index.database import Index
from kb_recall.shell import hidden_failure, printed
from kb_recall.store import journal, registry
from kb_recall.store.home import Home
from kb_recall.store.note import NoteText

STOCK_CHARS = 4000
NOT_CODE = shutil.ignore_patterns(".git", ".worktrees", "node_modules", "target")


class Outcome(NamedTuple):
    failure: dict
    is_recognised: bool  # by its output alone
    delivered: dict[str, str]  # the reason, by the note's id
    stock_hits: list[str]

    def has_right(self, ids):
        return self.failure["note"] in ids

    def unrelated(self, ids):
        return [each for each in ids if each not in (self.failure["note"], *self.failure["related"])]


def records_in(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]


def notes_of(folder):
    """By an id of the kind that a journal has."""
    background = records_in(folder.parent / "background.jsonl")
    notes = [{"id": each["text"][:80], "text": each["text"], "files": []} for each in background]
    notes += records_in(folder / "notes.jsonl")
    return {f"{number:08x}": note for number, note in enumerate(notes, 1)}


def open_project(folder, notes, home):
    """The notes are in another feature's KB, so that no opening delivers them."""
    person = Person(home).register(offers=False).switch("feat/new-work")
    shutil.copytree(folder / "code", person.project, symlinks=True, ignore=NOT_CODE, dirs_exist_ok=True)
    records = [
        journal.NoteRecord(note_id, "2026-01-01", NoteText.parse(note["text"]), {"files": note["files"]})
        for note_id, note in notes.items()
    ]
    person.write(person.kb / "earlier-work" / journal.file_name("Ben"), journal.prepend("", records))
    index = Index(registry.find_project(Home(str(person.store)), str(person.project)))
    index.refresh()
    return index


def event_of(failure, root):
    command, output = (failure[name].replace("{root}", root) for name in ("command", "output"))
    call = ToolCall(Action.COMMAND, command=command, output=output)
    return Event(EventKind.FAILURE, "", "", str(Path(root, failure["folder"])), call=call, is_trial=True)


def deliveries(index, event):
    """By id, why each note came. Those that the command itself triggers had come before it ran, and are left out."""
    before = explain(index, event._replace(kind=EventKind.BEFORE_TOOL, call=event.call._replace(output="")))
    known = {each.entry.id for each in before.delivered}
    return {each.entry.id: each.why for each in explain(index, event).delivered if each.entry.id not in known}


@contextmanager
def code_as_it_failed(root, changed):
    originals = {path: Path(root, path).read_bytes() for path in changed}
    for path, text in changed.items():
        Path(root, path).write_text(text, encoding="utf-8")
    yield
    for path, original in originals.items():
        Path(root, path).write_bytes(original)


def outcomes_in(folder, failures):
    notes = notes_of(folder)
    stock = StockFts5({note_id: " ".join([note["text"], *note["files"]]) for note_id, note in notes.items()})
    with tempfile.TemporaryDirectory() as home, closing(open_project(folder, notes, home)) as index:
        for failure in failures:
            event = event_of(failure, index.project.root)
            end = printed.without_escapes(event.call.output)[-STOCK_CHARS:]
            with code_as_it_failed(index.project.root, failure.get("changed", {})):
                delivered = deliveries(index, event)
            yield Outcome(
                failure,
                is_recognised=hidden_failure.is_shown(f"{event.call.command} | cat", event.call.output, event.cwd),
                delivered={notes[note_id]["id"]: why for note_id, why in delivered.items()},
                stock_hits=[notes[note_id]["id"] for note_id in stock.search(end, 1)],
            )


def print_table(outcomes):
    print("| Failures | Count | Told by output | Its note | An unrelated note | Stock FTS5: its note | Unrelated |")
    print(f"|{'---|' * 7}")
    for field in ("tool", "style", "part"):
        for value in sorted({each.failure[field] for each in outcomes}):
            print_row(value, [each for each in outcomes if each.failure[field] == value])
    print_row("All", outcomes)


def print_row(name, outcomes):
    with_note = [each for each in outcomes if each.failure["note"]]
    columns = [
        [each.is_recognised for each in outcomes],
        [each.has_right(each.delivered) for each in with_note],
        [bool(each.unrelated(each.delivered)) for each in outcomes],
        [each.has_right(each.stock_hits) for each in with_note],
        [bool(each.unrelated(each.stock_hits)) for each in outcomes],
    ]
    counts = [f"{sum(column)} of {len(column)}" for column in columns]
    print(f"| {name} | {len(outcomes)} | {' | '.join(counts)} |")


def print_recognition(commands):
    print("\n| Commands | Count | Taken for a failure |\n|---|---|---|")
    for kind in sorted({each["kind"] for each in commands}):
        own = [each for each in commands if each["kind"] == kind]
        taken = sum(hidden_failure.is_shown(each["command"], each["output"], ".") for each in own)
        print(f"| {kind} | {len(own):,} | {taken:,} |")


def print_faults(outcomes):
    for each in outcomes:
        name = f"{each.failure['note'] or each.failure['tool']} ({each.failure['part']})"
        if each.failure["note"] and not each.has_right(each.delivered):
            print(f"{name}: missed")
        for note_id in each.unrelated(each.delivered):
            print(f"{name}: brought {note_id!r} ({each.delivered[note_id]})")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", help="only the failures of this part")
    parser.add_argument("--show", action="store_true", help="list each miss and each unrelated note")
    arguments = parser.parse_args()
    outcomes = []
    for path in sorted(arguments.data.glob("*/failures.jsonl")):
        failures = [each for each in records_in(path) if arguments.part in (None, each["part"])]
        outcomes += outcomes_in(path.parent, failures)
    if not outcomes:
        parser.error(f"{arguments.data} has no subfolder with such failures")
    print_table(outcomes)
    if (arguments.data / "commands.jsonl").exists():
        print_recognition(records_in(arguments.data / "commands.jsonl"))
    if arguments.show:
        print_faults(outcomes)


if __name__ == "__main__":
    main()
