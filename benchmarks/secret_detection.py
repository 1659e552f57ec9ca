"""How many made-up secrets are caught, and how much innocent text is refused.

    python benchmarks/secret_detection.py [FOLDER ...] [--seeds 10]

The seeded set is tests/support/secret_samples.py. Each folder is read as notes that should hold no secret: every `text`
in a `corpus.jsonl` is one note, and so is every other file. An alarm is listed by its place, never by its value.
"""

import argparse
import json
import sys
import time
from pathlib import Path

from kb_recall.store import secrets

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support import secret_samples


def notes_in(folder):
    """The name and the text of each."""
    for path in sorted(folder.rglob("*")):
        if path.name == "corpus.jsonl":
            with path.open(encoding="utf-8") as lines:
                for note in map(json.loads, lines):
                    yield f"{path} {note['id']}", note["text"]
        elif path.is_file() and path.name != "queries.jsonl":
            yield str(path), path.read_text("utf-8", errors="replace")


def report_samples(label, draw, seeds):
    texts = [text for seed in range(1, seeds + 1) for text in draw(seed)]
    flagged = sum(any(secrets.find(text)) for text in texts)
    print(f"{label}: {flagged:,} of {len(texts):,} ({flagged / len(texts):.1%})")


def report_folder(folder):
    notes = dict(notes_in(folder))
    started = time.process_time()
    alarms = {name: secret for name, text in notes.items() if (secret := next(secrets.find(text), None))}
    seconds = time.process_time() - started
    megabytes = sum(len(text) for text in notes.values()) / 1e6
    print(f"{folder.name}: {len(alarms):,} of {len(notes):,} refused; {megabytes:.1f} MB in {seconds:.2f} s")
    for name, secret in alarms.items():
        print(f"  {name}, line {secret.line}: {secret.kind}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    report_samples("Secrets caught", secret_samples.secrets, options.seeds)
    report_samples("Innocent texts refused", secret_samples.innocents, options.seeds)
    for folder in options.folders:
        report_folder(folder)


if __name__ == "__main__":
    main()
