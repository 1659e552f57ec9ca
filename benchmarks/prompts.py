"""How often a prompt brings the right note, and how often real prompts bring notes that have nothing to do with them.

    uv run benchmarks/prompts.py DATA_FOLDER CLAUDE_FOLDER [CLAUDE_FOLDER ...] [--sizes 20 200 1000] [--show 20]

DATA_FOLDER is as for retrieval.py. Each CLAUDE_FOLDER holds `projects/`, with conversations about other projects than
the sets'. Each set is dealt into KBs of each size, with every query's right notes in its KB. A query is sent as it
is, and then amid real prompts. Prompts go through the hook's selection, in this process. Stock FTS5 cannot tell when
to be silent: its figures are for its first three notes.
"""

import argparse
import random
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from retrieval_sets import LabelledQuery, StockFts5, person_with, sets_in

from kb_recall.delivery.held_back import HeldBack, HostsCopy
from kb_recall.delivery.selection import Selection
from kb_recall.hosts.readers.claude import BEFORE_PLAN, ClaudeReader
from kb_recall.hosts.readers.turns import TurnKind
from kb_recall.index.database import Index
from kb_recall.store import journal, registry
from kb_recall.store.home import Home
from kb_recall.store.note import NoteText

LONG = 500  # characters
LONGEST_CHATTER = 400
MOST_NOTES = 3
STOCK_SAMPLE = 20  # unrelated prompts for each KB: stock FTS5 is slow on long ones, and its answer seldom varies


class Trial(NamedTuple):
    """One KB, and what is sent to it."""

    notes: dict[str, str]
    queries: list[LabelledQuery]
    wrapped: list[LabelledQuery]
    unrelated: list[str]


def real_prompts(claude_folders):
    """Each once. An approved plan comes to the hook as a prompt too."""
    prompts = []
    for folder in claude_folders:
        for path in sorted(ClaudeReader.transcripts_in(str(folder))):
            turns = [turn for turn in ClaudeReader(path).turns() if not turn.scene.agent]
            said = {turn.key: turn.text for turn in turns if turn.kind is TurnKind.PROMPT}
            plans = [turn for turn in turns if turn.kind is TurnKind.PLAN and turn.key in said]
            said.update({plan.key: f"{BEFORE_PLAN}\n\n{plan.text}" for plan in plans})
            prompts += said.values()
    return list(dict.fromkeys(prompts))


def trials(data_set, size, prompts):
    """The real prompts are shared out among the KBs."""
    chance = random.Random(1)
    chatter = [prompt for prompt in prompts if len(prompt) <= LONGEST_CHATTER]
    groups = _groups(data_set.queries, most_answers=size // 2)
    for number, queries in enumerate(groups):
        ids = sorted(set().union(*(query.relevant for query in queries)))
        others = [note_id for note_id in data_set.notes if note_id not in ids]
        chance.shuffle(others)
        ids += others[: max(size - len(ids), 0)]
        notes = {note_id: data_set.notes[note_id] for note_id in sorted(ids)}
        wrapped = [query._replace(text=_amid_chatter(query.text, chatter, chance)) for query in queries]
        yield Trial(notes, queries, wrapped, prompts[number :: len(groups)])


def _groups(queries, most_answers):
    groups = [[]]
    answers = set()
    for query in queries:
        if answers and len(answers | query.relevant) > most_answers:
            groups.append([])
            answers = set()
        groups[-1].append(query)
        answers |= query.relevant
    return groups


def _amid_chatter(query, chatter, chance):
    """As a sentence of a long prompt, at any place in it."""
    parts = []
    while sum(map(len, parts)) <= LONG:
        parts.append(chance.choice(chatter))
    parts.insert(chance.randint(0, len(parts)), query)
    return chance.choice([". ", "\n"]).join(parts)


class Outcomes:
    """For each prompt, whether it brought the right note, or any note."""

    def __init__(self):
        self.right = []
        self.right_when_wrapped = []
        self.answered = {}

    def add(self, trial, notes_for):
        self.right += [bool(query.relevant & notes_for(query.text)) for query in trial.queries]
        self.right_when_wrapped += [bool(query.relevant & notes_for(query.text)) for query in trial.wrapped]
        self.answered |= {prompt: notes_for(prompt) for prompt in trial.unrelated}

    def shares(self):
        noise = [bool(ids) for ids in self.answered.values()]
        long_noise = [bool(ids) for prompt, ids in self.answered.items() if len(prompt) > LONG]
        return [mean(each or [0]) for each in (self.right, self.right_when_wrapped, noise, long_noise)]


def measure(person, all_trials):
    """Our outcomes, and stock FTS5's."""
    ours = Outcomes()
    stock = Outcomes()
    for trial in all_trials:
        with closing(_index_with(person, trial.notes)) as index:
            ours.add(trial, lambda prompt: _selected(index, prompt))
        fts5 = StockFts5(trial.notes)
        sampled = trial._replace(unrelated=trial.unrelated[:: len(trial.unrelated) // STOCK_SAMPLE + 1])
        stock.add(sampled, lambda prompt: set(fts5.search(prompt[: 2 * LONG], MOST_NOTES)))
    return ours, stock


def _index_with(person, notes):
    records = [journal.NoteRecord(note_id, "2026-01-01", NoteText.parse(text), {}) for note_id, text in notes.items()]
    person.write(person.kb / "earlier-work" / journal.file_name("Ben"), journal.prepend("", records))
    index = Index(registry.find_project(Home(str(person.store)), str(person.project)))
    index.refresh()
    return index


def _selected(index, prompt):
    selection = Selection(index, "", HeldBack(index, "", lambda source: HostsCopy()))
    return {match.entry.id for match in selection.for_prompt(prompt, index.project.root).ranked()}


def show_noise(data_set, outcomes, most):
    noise = [(prompt, min(ids)) for prompt, ids in outcomes.answered.items() if ids]
    for prompt, note_id in noise[:most]:
        print(f"    {prompt[:150]!r}\n      brought {data_set.notes[note_id][:120]!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("claude_folders", type=Path, nargs="+")
    parser.add_argument("--sizes", type=int, nargs="+", default=[20, 200, 1000], help="how many notes a KB has")
    parser.add_argument("--show", type=int, default=0, help="list so many unrelated prompts that were answered")
    arguments = parser.parse_args()
    prompts = real_prompts(arguments.claude_folders)
    print(f"{len(prompts):,} real prompts, {sum(len(prompt) > LONG for prompt in prompts)} of them long.")
    print("Stock FTS5 is in brackets.\n")
    print("| Set | Notes | Right note | Right note, amid chatter | Unrelated answered | Long unrelated answered |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as home:
        person = person_with({}, home)
        for data_set in sets_in(arguments.data):
            for size in arguments.sizes:
                ours, stock = measure(person, trials(data_set, size, prompts))
                cells = [f"{own:.1%} ({its:.0%})" for own, its in zip(ours.shares(), stock.shares(), strict=True)]
                print(f"| {data_set.name} | {min(size, len(data_set.notes)):,} | {' | '.join(cells)} |", flush=True)
                show_noise(data_set, ours, arguments.show)


if __name__ == "__main__":
    main()
