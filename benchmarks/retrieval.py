"""How often search finds the right note, and how often a prompt brings it or brings noise.

    python benchmarks/retrieval.py DATA_FOLDER [--semantic] [--model FOLDER]

Each set is a subfolder with `corpus.jsonl` ({id, text}, the first line being the title) and `queries.jsonl`
({text, relevant}). Searches go through the MCP server, and prompts through the hook's own process. The notes are in
another feature's KB, so that no opening delivers them. The other sets' titles serve as unrelated prompts.
"""

import argparse
import json
import os
import re
import sys
import tempfile
from pathlib import Path
from statistics import mean

from kb_recall.search import model_install
from kb_recall.store import journal
from kb_recall.store.home import Home
from kb_recall.store.note import NoteText

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.person import Person

SMALL_TALK = (
    *("carry on", "run the tests", "commit this", "yes please", "looks good, thanks", "try again", "fix the build"),
    *("undo that", "push it and open a PR", "what does this function do?", "show me the diff", "go ahead"),
)
LISTED_ID = re.compile(r"^- \[id:(\w+)\]", re.MULTILINE)


class DataSet:
    def __init__(self, folder):
        self.name = folder.name
        corpus, queries = (_lines(folder / f"{name}.jsonl") for name in ("corpus", "queries"))
        ids = {each["id"]: f"{number:08x}" for number, each in enumerate(corpus, 1)}
        self.notes = {ids[each["id"]]: each["text"] for each in corpus}
        self.titles = [text.partition("\n")[0] for text in self.notes.values()]
        self.queries = [(each["text"], {ids[one] for one in each["relevant"]}) for each in queries]


def _lines(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]


def person_with(notes, home):
    person = Person(home).register(offers=False).switch("feat/new-work")
    records = [journal.NoteRecord(note_id, "2026-01-01", NoteText.parse(text), {}) for note_id, text in notes.items()]
    person.write(person.kb / "earlier-work" / journal.file_name("Ben"), journal.prepend("", records))
    person.recall("list")
    return person


def search_figures(person, queries):
    """Recall@5 and MRR@10."""
    recalls, reciprocal_ranks = [], []
    with person.server() as server:
        for text, relevant in queries:
            found = LISTED_ID.findall(server.call("search_features", query=text, limit=10))
            recalls.append(len(relevant.intersection(found[:5])) / len(relevant))
            reciprocal_ranks.append(next((1 / rank for rank, each in enumerate(found, 1) if each in relevant), 0))
    return [f"{mean(recalls):.3f}", f"{mean(reciprocal_ranks):.3f}"]


def deliveries(person, prompts):
    """The ids that each prompt brings to a conversation that has had its opening and no note."""
    session = ""
    for prompt in prompts:
        if not session:
            session = os.urandom(8).hex()
            person.opening(session)
        ids = set(LISTED_ID.findall(person.prompt(prompt, session=session).context))
        session = "" if ids else session
        yield ids


def prompt_figures(person, queries, unrelated):
    texts, relevant = zip(*queries, strict=True)
    right = mean(bool(ids & wanted) for ids, wanted in zip(deliveries(person, texts), relevant, strict=True))
    noise = f"{mean(map(bool, deliveries(person, unrelated))):.1%} of {len(unrelated):,}" if unrelated else "n/a"
    return [f"{right:.1%}", noise, f"{sum(map(bool, deliveries(person, SMALL_TALK)))} of {len(SMALL_TALK)}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--semantic", action="store_true", help="also search with the model, which is downloaded")
    parser.add_argument("--model", default="", help="the same, with the model in this folder")
    arguments = parser.parse_args()
    sets = [DataSet(corpus.parent) for corpus in sorted(arguments.data.glob("*/corpus.jsonl"))]
    if not sets:
        parser.error(f"{arguments.data} has no subfolder with a corpus.jsonl")
    is_semantic = arguments.semantic or arguments.model
    columns = ["Set", "Notes / queries", "Recall@5", "MRR@10", "Right note delivered", "Unrelated prompts answered"]
    columns += ["Small talk answered", *(["Semantic Recall@5", "Semantic MRR@10"] if is_semantic else [])]
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for each in sets:
        with tempfile.TemporaryDirectory() as home:
            person = person_with(each.notes, home)
            unrelated = [title for other in sets if other is not each for title in other.titles]
            row = [each.name, f"{len(each.notes):,} / {len(each.queries):,}", *search_figures(person, each.queries)]
            row += prompt_figures(person, each.queries, unrelated)
            if is_semantic:
                model_install.install_model(Home(str(person.store)), arguments.model)
                row += search_figures(person, each.queries)
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
