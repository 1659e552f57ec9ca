"""How often search finds the right note, beside stock FTS5 on the same notes and queries.

    python benchmarks/retrieval.py DATA_FOLDER [--semantic] [--model FOLDER] [--one-paragraph]

Each subfolder is a set, laid out as retrieval_sets.py says. Searches go through the MCP server.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean

from retrieval_sets import LISTED_ID, StockFts5, person_with, sets_in

from kb_recall.search import model_install
from kb_recall.store.home import Home

LIMIT = 10


def figures(search, queries):
    """Right note first / in the top five / MRR@10. Any of a query's right answers counts."""
    reciprocal_ranks = [_reciprocal_rank(search(query.text, LIMIT), query.relevant) for query in queries]
    first = mean(each == 1 for each in reciprocal_ranks)
    top_five = mean(each >= 1 / 5 for each in reciprocal_ranks)
    return f"{first:.3f} / {top_five:.3f} / {mean(reciprocal_ranks):.3f}"


def _reciprocal_rank(found, relevant):
    for rank, note_id in enumerate(found, 1):
        if note_id in relevant:
            return 1 / rank
    return 0


def server_figures(person, queries):
    with person.server() as server:

        def search(text, limit):
            return LISTED_ID.findall(server.call("search_features", query=text, limit=limit))

        return figures(search, queries)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--semantic", action="store_true", help="also search with the model, which is downloaded")
    parser.add_argument("--model", default="", help="the same, with the model in this folder")
    parser.add_argument("--one-paragraph", action="store_true", help="join each note into one line first")
    arguments = parser.parse_args()
    sets = sets_in(arguments.data)
    if not sets:
        parser.error(f"{arguments.data} has no subfolder with a corpus.jsonl")
    is_semantic = arguments.semantic or arguments.model
    columns = ["Set", "Notes / queries", "Stock FTS5", "Text"]
    if is_semantic:
        columns.append("With the model")
    print("Right note first / in the top five / MRR@10\n")
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for name, notes, queries in sets:
        if arguments.one_paragraph:
            notes = {note_id: " ".join(text.split()) for note_id, text in notes.items()}
        with tempfile.TemporaryDirectory() as home:
            person = person_with(notes, home)
            row = [name, f"{len(notes):,} / {len(queries):,}"]
            row.append(figures(StockFts5(notes).search, queries))
            row.append(server_figures(person, queries))
            if is_semantic:
                model_install.install_model(Home(str(person.store)), arguments.model)
                row.append(server_figures(person, queries))
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
