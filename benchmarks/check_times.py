"""A first `recall check` and `recall audit` on a large made-up project, beside `git ls-files` and one parse.

It has 50,000 files, 2,000 commits and 5,000 notes, a third of whose anchors are gone. Times are CPU seconds.
"""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from ast_grep_py import SgRoot
from measuring import run
from stores import Words
from support.person import Person, scratch_folder

from kb_recall.anchors.fingerprints import fingerprint_in
from kb_recall.anchors.source import Source
from kb_recall.store.anchor import Anchor

FILES = 50_000
NOTES = 5_000
COMMITS = 2_000
FEATURES = 100
FUNCTIONS = 12  # in each file


def path_of(number):
    return f"src/p{number % 500}/m{number}.py"


def code_of(number, *, first=0, factor=2):
    return "".join(
        f"def step_{number}_{each}(order, rate={each}):\n"
        f"    total = sum(line.price * {factor} for line in order.lines)\n"
        f"    return round(total * rate + {number}, 2)\n\n\n"
        for each in range(first, FUNCTIONS)
    )


def anchor_of(number):
    """Whole files, as models give them, and some symbols and globs."""
    if number % 10 == 0:
        return f"src/p{number % 500}/m{number}.*" if number % 20 else f"**/m{number}.py"
    if number % 10 < 4:
        return f"{path_of(number)}::step_{number}_0"
    return path_of(number)


def later_change(number):
    """For fast-import. A third go, and a tenth of the rest change."""
    if number % 3 == 0 and number % 10 == 1:
        return written(path_of(number), code_of(number, first=1))
    if number % 3 == 0:
        return f"D {path_of(number)}\n"
    if number % 11 == 0:
        return written(path_of(number), code_of(number, factor=3))
    return ""


def written(path, text):
    return f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"


def import_commits(person, commits):
    start = f"from {person.git('rev-parse', 'HEAD')}\n"
    stream = ""
    for changes in commits:
        stream += f"commit refs/heads/main\ncommitter A <a@example.com> 1800000000 +0000\ndata 0\n{start}{changes}\n"
        start = ""
    subprocess.run(["git", "fast-import", "--quiet"], cwd=person.project, input=stream.encode(), check=True)


def write_notes(person, commit):
    """With fingerprints as release 1.0 took them, which are the most work."""
    words = Words(1)
    journals = {}
    for number in range(NOTES):
        spelling = anchor_of(number)
        details = {"at": "2026-01-01T12:00:00Z", "files": [spelling]}
        if "*" not in spelling:
            taken = fingerprint_in(Source(path_of(number), code_of(number).encode()), Anchor.parse(spelling))
            taken.fingerprint.pop("names", None)
            details["code"] = {spelling: taken.fingerprint | {"commit": commit}}
        body = f"{words.note()} See step_{number}_0.\n<!-- recall {json.dumps(details)} -->".replace("\n", "\n  ")
        entry = f"- **2026-01-01** [id:{number * 2654435761 % 2**32:08x}]: {body}\n"
        journals.setdefault(f"f{number % FEATURES}", []).append(entry)
    for slug, entries in journals.items():
        person.write(person.kb / slug / "memories-ana.md", "\n".join(entries))
        person.write(person.kb / slug / "README.md", f"---\nbranches: [feat/{slug}]\n---\n# {slug}\n")


def build(home):
    person = Person(home).register()
    import_commits(person, ["".join(written(path_of(number), code_of(number)) for number in range(FILES))])
    write_notes(person, person.git("rev-parse", "HEAD")[:12])
    later = [
        "".join(map(later_change, range(commit, NOTES, COMMITS))) + written(f"new/n{commit}.py", f"x = {commit}\n")
        for commit in range(COMMITS)
    ]
    import_commits(person, later)
    run(person, "git", "reset", "--quiet", "--hard")
    person.recall("list")  # builds the index
    return person


def cpu_seconds(action):
    before = sum(os.times()[:4])
    action()
    return sum(os.times()[:4]) - before


def parse_anchored_files(person):
    for number in range(NOTES):
        path = person.project / path_of(number)
        if path.exists():
            SgRoot(path.read_text(), "python")


def measure(person):
    listing = cpu_seconds(lambda: run(person, "git", "ls-files"))
    parsing = cpu_seconds(lambda: parse_anchored_files(person))
    print(f"git ls-files {listing:.2f} s, one parse {parsing:.2f} s")
    for command in ("check", "audit"):
        for cache in person.store.rglob("anchors.json"):
            cache.unlink()
        for which in ("first", "repeated"):
            taken = cpu_seconds(lambda command=command: run(person, person.scripts / "recall", command))
            print(f"{which} {command}: {taken:.1f} s, {taken / (listing + parsing):.1f} times their sum")
    print(dict(Counter(row["state"] for row in person.json("check"))))


if __name__ == "__main__":
    with scratch_folder() as folder:
        measure(build(Path(folder) / "ana"))
