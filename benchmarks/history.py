"""History search on a real project's Claude Code transcripts: quality, first indexing, search time and hooks.

    uv run benchmarks/history.py CHECKOUT CLAUDE_FOLDER [--questions FILE ...] [--only quality]

CLAUDE_FOLDER holds `projects/`, with conversations that were held in CHECKOUT. Neither is changed. A file of questions
is a JSON list of {"question": ..., "conversation": ID}.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import sys
import sysconfig
import time
from contextlib import suppress
from functools import cache
from itertools import cycle
from pathlib import Path

import apsw

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import stores
from hook_times import installed_command, run_hook
from measuring import peak_megabytes, run, side_by_side
from support.person import Person, scratch_folder

from kb_recall.hosts.readers.claude import ClaudeReader
from kb_recall.hosts.readers.turns import TurnKind

TOP = 5
LONGEST_COPIED_LINE = 20_000  # longer ones are file dumps, which would only fill the disk


def person_with(folder, checkout, claude_folder):
    person = Person(folder)
    person.project = checkout
    if claude_folder:
        (person.home / ".claude").mkdir()
        (person.home / ".claude/projects").symlink_to(claude_folder / "projects")
    person.register().recall("config", "history", "true")
    return person


def stock_search(transcripts, tokenizer):
    """FTS5 over prompts and replies, with any word of the question, in the order of `rank`."""
    db = apsw.Connection(":memory:")
    db.execute(f"CREATE VIRTUAL TABLE messages USING fts5 (conversation UNINDEXED, text, tokenize='{tokenizer}')")
    turns = [turn for path in transcripts for turn in ClaudeReader(path).turns()]
    # An approved plan stands in a user's message, and has that message's key.
    messages = {turn.key for turn in turns if turn.kind in (TurnKind.PROMPT, TurnKind.REPLY)}
    said = (TurnKind.PROMPT, TurnKind.REPLY, TurnKind.PLAN)
    rows = [(turn.scene.conversation, turn.text) for turn in turns if turn.kind in said and turn.key in messages]
    with db:
        db.executemany("INSERT INTO messages VALUES (?, ?)", rows)

    def search(question):
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        found = db.execute("SELECT conversation FROM messages WHERE messages MATCH ? ORDER BY rank", (words,))
        return list(dict.fromkeys(conversation for (conversation,) in found))

    return search


def quality(person, transcripts, question_files):
    """Commits take up places among our five, and the stock searches have none."""
    hits = cache(lambda question: person.json("history", question, "--limit", "15"))
    searches = {
        "recall": lambda question: [hit["id"] for hit in hits(question)],
        "recall without commits": lambda question: [hit["id"] for hit in hits(question) if hit["kind"] != "commit"],
        "stock FTS5": stock_search(transcripts, "unicode61"),
        "FTS5 with stemming": stock_search(transcripts, "porter unicode61"),
    }
    for path in question_files:
        questions = json.loads(path.read_text("utf-8"))
        for name, search in searches.items():
            misses = sum(each["conversation"] not in search(each["question"])[:TOP] for each in questions)
            print(f"{path.name}, {name}: {misses} of {len(questions)} are not in the top {TOP}")


def cpu_seconds(action):
    """Of this process and its children."""

    def so_far():
        times = os.times()
        return time.process_time() + times.children_user + times.children_system

    before = so_far()
    action()
    return so_far() - before


def first_indexing(person, transcripts):
    def parse():
        for path in transcripts:
            with open(path, "rb") as file:
                for line in file:
                    with suppress(ValueError):
                        json.loads(line)

    def forget():
        shutil.rmtree(person.store / ".cache/history", ignore_errors=True)

    pairs = []
    for _ in range(5):
        forget()
        pairs.append((cpu_seconds(lambda: person.recall("history", "test")), cpu_seconds(parse)))
    ours, bare = (statistics.median(times) for times in zip(*pairs, strict=True))
    forget()
    peak = peak_megabytes(person, person.scripts / "recall", "history", "test")
    print(f"First indexing: {ours / bare:.1f} times a bare parse ({ours:.2f} s of CPU), {peak:.0f} MB")
    print(f"The next search: {cpu_seconds(lambda: person.recall('history', 'test')):.2f} s of CPU")


def add_copies(person, transcripts, count):
    """Each with ids of its own, so that it is not taken for a fork."""
    for number, path in enumerate(transcripts):
        with open(path, "rb") as file:
            original = b"".join(line for line in file if len(line) < LONGEST_COPIED_LINE)
        for copy in range(count):
            renamed = re.sub(rb'"(?:uuid|sessionId)":"|"toolu_', rb"\g<0>%d" % copy, original)
            person.write(person.home / f"copies/projects/copies/{copy}-{number}.jsonl", renamed)
    person.env["CLAUDE_CONFIG_DIR"] = str(person.home / "copies")


def search_times(person, folder, questions, label):
    scripts = Path(sysconfig.get_path("scripts"))
    with_notes, samples = stores.build(folder, scripts, stores.SIZES[1], seed=1)[:2]
    with_notes.recall("config", "history", "false")
    run(person, person.scripts / "recall", "history", "test")
    asked = cycle(questions)
    sought = cycle(" ".join(sample.split()[2:7]) for sample in samples)
    with person.server() as history, with_notes.server() as notes:
        ours, theirs = side_by_side(
            lambda: history.call("search_history", query=next(asked)),
            lambda: notes.call("search_features", query=next(sought)),
            runs=60,
        )
    print(f"search_history, {label}: {ours / theirs:.1f} times a search of 5,000 notes ({ours * 1000:.0f} ms)")


def hook_times(person, without):
    commands = {each: installed_command(each, "claude", "SessionStart") for each in (person, without)}

    def send(each, event):
        session = os.urandom(4).hex() if event == "SessionStart" else "one"
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(each.project), "prompt": "Fix the tests"}
        run_hook(each, commands[each], payload)

    without.recall("config", "history", "false")
    for event in ("SessionStart", "UserPromptSubmit"):
        ours, theirs = side_by_side(lambda: send(person, event), lambda: send(without, event), runs=41)
        print(f"{event}: {ours / theirs:.2f} times that with history turned off ({ours * 1000:.0f} ms)")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("claude_folder", type=Path)
    parser.add_argument("--questions", type=Path, nargs="*", default=[])
    parser.add_argument("--only", choices=["quality", "indexing", "hooks", "search"])
    given = parser.parse_args()
    checkout = given.checkout.resolve()
    transcripts = sorted(ClaudeReader.transcripts_in(str(given.claude_folder)))
    questions = [each["question"] for path in given.questions for each in json.loads(path.read_text("utf-8"))]
    questions = questions or ["why did the tests fail after the merge"]
    with scratch_folder() as name:
        folder = Path(name)
        person = person_with(folder / "ana", checkout, given.claude_folder.resolve())
        if given.only in (None, "indexing"):
            first_indexing(person, transcripts)
        person.recall("history", "test")
        if given.only in (None, "quality"):
            quality(person, transcripts, given.questions)
        if given.only in (None, "hooks"):
            hook_times(person, person_with(folder / "bo", checkout, None))
        if given.only in (None, "search"):
            search_times(person, folder / "notes", questions, "this history")
            add_copies(person, transcripts, count=9)
            search_times(person, folder / "more notes", questions, "ten times the history")


if __name__ == "__main__":
    main()
