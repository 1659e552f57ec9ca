"""Replays recorded Claude Code conversations through the installed hook, and reports what they would have been sent.

    uv run benchmarks/replay.py CHECKOUT CLAUDE_FOLDER [--kb FOLDER] [--import PATH ...] [--commits N] [--sample FILE]

CLAUDE_FOLDER holds `projects/`, with conversations that were held in CHECKOUT. The replay has a clone and a store of
its own, so neither is changed. The KB is made of any of: a project's folder in a store, files to import, and the
messages of commits. The sample is for judging by reading.
"""

import argparse
import json
import random
import re
import shutil
import statistics
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from hook_times import installed_command, run_hook
from recorded_events import Recording
from retrieval_sets import LISTED_ID, StockFts5
from support.hook_routes import WarmServer
from support.person import Heard, Person, scratch_folder

from kb_recall.hosts.payload import fields, text

OPENINGS = ("opening", "subagent's opening")
SHORTEST_MESSAGE = 150
MOST_FUNCTIONS = 4  # a commit that changes more is about none of them
SHOWN_CHARS = 700
TRAILER = re.compile(r"^[\w-]+-(?:[Bb]y|Checkpoint): .*$", re.MULTILINE)
HUNK_OR_FILE = re.compile(r"^(?:\+\+\+ b/(.+)|@@ .* @@ .*?\b(?:func|def|function|fn) (?:\(.*?\) )?(\w+))", re.MULTILINE)


class Answer(NamedTuple):
    """What the hook said to one event."""

    conversation: str
    kind: str
    asked: str  # the prompt, the call or the error
    said: str

    @property
    def ids(self):
        return LISTED_ID.findall(self.said)

    def text_of(self, note_id):
        return re.search(rf"^- \[id:{note_id}\].*?(?=\n[^ \n]|\Z)", self.said, re.MULTILINE | re.DOTALL)[0]


def person_with_kb(home, options):
    person = Person(home)
    person.project = home / options.checkout.name
    person.git("clone", "-q", str(options.checkout), str(person.project), cwd=home)
    person.register(offers=False, history=False, status_line=False)
    person.kb = person.store / person.project.name
    if options.kb:
        shutil.copytree(options.kb, person.kb, ignore=shutil.ignore_patterns(".*"))
    for path in options.imports:
        person.recall("import", path, "--yes")
    if options.commits:
        save_commit_messages(person, options.commits)
    return person


def save_commit_messages(person, most):
    """The newest that say enough, each as a note on the functions that its commit changed."""
    saved = 0
    with person.server() as server:
        for commit in person.git("rev-list", "--no-merges", "HEAD").split():
            message = TRAILER.sub("", person.git("log", "-1", "--format=%B", commit)).strip()
            anchors = changed_functions(person, commit) if len(message) >= SHORTEST_MESSAGE else []
            if 0 < len(anchors) <= MOST_FUNCTIONS:
                server.call("save_memory", content=f"[decision] {message}", files=anchors)
                saved += 1
            if saved == most:
                return


def changed_functions(person, commit):
    """Those that the checkout still has, as git's headings of hunks name them."""
    anchors = []
    path = ""
    for heading, name in HUNK_OR_FILE.findall(person.git("show", "--format=", "--unified=0", commit)):
        path = heading or path
        file = person.project / path
        if name and file.is_file() and f" {name}(" in file.read_text(errors="replace"):
            anchors.append(f"{path}::{name}")
    return list(dict.fromkeys(anchors))


def kind_of(payload):
    event = payload["hook_event_name"]
    tool = payload.get("tool_name")
    if tool == "Read":
        return "read of a range" if {"offset", "limit"} & payload["tool_input"].keys() else "read of a file"
    if event == "PreToolUse":
        return "command" if tool == "Bash" else "edit"
    kinds = {"SessionStart": OPENINGS[0], "SubagentStart": OPENINGS[1], "UserPromptSubmit": "prompt"}
    return kinds.get(event, "result or failure")


def asked_in(payload):
    if "prompt" in payload:
        return payload["prompt"]
    arguments = fields(payload, "tool_input")
    call = [str(arguments[name]) for name in ("command", "file_path", "old_string") if name in arguments]
    if "offset" in arguments or "limit" in arguments:
        call.append(f"{arguments.get('offset', 1)}+{arguments.get('limit', '')}")
    return "\n".join([*call, text(payload, "error") or text(payload, "tool_response", "stdout")]).strip()


def replay(person, command, recording):
    for payload in recording.payloads():
        heard = Heard(json.loads(run_hook(person, command, payload) or "{}"))
        asked = asked_in(payload).replace(f"{person.project}/", "")
        yield Answer(payload["session_id"], kind_of(payload), asked, heard.context or heard.reason)


class Totals(NamedTuple):
    events: int
    deliveries: int  # events that brought a note, openings aside
    notes: int
    chars: int
    opening_chars: int

    @classmethod
    def of(cls, answers):
        later = [answer for answer in answers if answer.kind not in OPENINGS]
        return cls(
            events=len(answers),
            deliveries=sum(bool(answer.ids) for answer in later),
            notes=sum(len(answer.ids) for answer in later),
            chars=sum(len(answer.said) for answer in later),
            opening_chars=sum(len(answer.said) for answer in answers if answer.kind in OPENINGS),
        )


def print_row(name, values):
    print(f"{name:<38}" + "".join(f"{value:>15}" for value in values), flush=True)


def print_summary(totals, answers, stock):
    columns = list(zip(*totals, strict=True))
    print_row("Median", [round(statistics.median(column)) for column in columns])
    print_row("Nine in ten have at most", [sorted(column)[len(column) * 9 // 10] for column in columns])
    print_row("All", map(sum, columns))
    print()
    print_row("Event", ["events", "with a note", "notes", "characters", "stock FTS5"])
    for kind, count in Counter(answer.kind for answer in answers).most_common():
        own = [answer for answer in answers if answer.kind == kind]
        with_note = sum(bool(answer.ids) for answer in own)
        notes = sum(len(answer.ids) for answer in own)
        row = [count, f"{with_note / count:.1%}", notes, sum(len(answer.said) for answer in own)]
        if kind == "prompt":
            row.append(f"{sum(bool(stock.search(answer.asked, 1)) for answer in own) / count:.1%}")
        print_row(kind, row)


def sample_of(answers, notes, stock, options):
    """Notes that were delivered, each beside the one that stock FTS5 puts first for the same event."""
    delivered = [(answer, note_id) for answer in answers if answer.kind not in OPENINGS for note_id in answer.ids]
    for answer, note_id in random.Random(options.seed).sample(delivered, min(options.sample_size, len(delivered))):
        first = stock.search(answer.asked, 1)
        yield {
            "conversation": answer.conversation,
            "event": answer.kind,
            "asked": answer.asked[:SHOWN_CHARS],
            "delivered": answer.text_of(note_id),
            "place": answer.ids.index(note_id) + 1,
            "stock_fts5": notes[first[0]][:SHOWN_CHARS] if first else None,
        }


def current_notes(person):
    listed = person.json("log")
    return {note["id"]: "\n".join([note["title"], note["body"], *note.get("files", [])]) for note in listed}


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=lambda typed: Path(typed).resolve())
    parser.add_argument("claude_folder", type=Path)
    parser.add_argument("--kb", type=Path, help="a project's folder in a store, such as ~/.recall-mcp/shop")
    parser.add_argument("--import", dest="imports", nargs="+", default=[], help="paths from the checkout's root")
    parser.add_argument("--commits", type=int, default=0, help="how many commit messages to save as notes")
    parser.add_argument("--conversations", type=int, help="replay only so many, chosen by the seed")
    parser.add_argument("--sample", type=Path, help="where to write the sample, as lines of JSON")
    parser.add_argument("--sample-size", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not (options.kb or options.imports or options.commits):
        parser.error("give the KB with --kb, --import or --commits")
    return options


def main():
    options = parse_options()
    transcripts = sorted(options.claude_folder.glob("projects/*/*.jsonl"))
    if not transcripts:
        sys.exit(f"There are no conversations in {options.claude_folder / 'projects'}.")
    random.Random(options.seed).shuffle(transcripts)
    with scratch_folder() as folder:
        person = person_with_kb(Path(folder).resolve(), options)
        command = installed_command(person, "claude", "SessionStart")
        notes = current_notes(person)
        stock = StockFts5(notes)
        print(f"{len(notes)} notes")
        print_row("Conversation", Totals._fields)
        answers = []
        totals = []
        with WarmServer(person):
            for transcript in transcripts[: options.conversations]:
                own = list(replay(person, command, Recording(transcript, options.checkout, person.project)))
                answers += own
                totals.append(Totals.of(own))
                print_row(transcript.stem, totals[-1])
        print_summary(totals, answers, stock)
        print(f"\nFaults that the hooks logged: {len(person.faults().splitlines())}\n{person.faults()[:1000]}")
    if options.sample:
        lines = [json.dumps(each, ensure_ascii=False) for each in sample_of(answers, notes, stock, options)]
        options.sample.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    main()
