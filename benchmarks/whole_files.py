"""How well a note on a whole file is marked, over a real project's later commits.

    whole_files.py REPOSITORY NOTES    notes that name a TypeScript file, as lines of JSON with `id`, `text` and `date`
    whole_files.py REPOSITORY          a Python project's commit messages, each as a note on the files that it changed

Each later commit to a note's file is one trial, with the note tied to the file as it was just before. The judge is the
TypeScript compiler or Python's `ast`: it wants a mark if a declaration changed whose exact name is a word of the note.
Needs npm and node for TypeScript.
"""

from __future__ import annotations

import argparse
import ast
import json
import os
import re
import subprocess
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from staleness import run

from kb_recall import git
from kb_recall.anchors.checker import Checker
from kb_recall.anchors.fingerprints import fingerprint_in
from kb_recall.anchors.worktree import CommitTree
from kb_recall.store.anchor import Anchor

FILE_NAME = re.compile(r"[\w./-]+\.(?:ts|py)\b")
COMMIT_MESSAGES = 600  # the newest
Declarations = dict[str, str]  # by qualified name, the judge's dump


class Note(NamedTuple):
    id: str
    text: str
    seconds: float
    files: list[str]  # as it spells them


class Commit(NamedTuple):
    id: str
    seconds: int
    modified: list[str]


def notes_in(path: str) -> Iterator[Note]:
    for line in Path(path).read_text().splitlines():
        note = json.loads(line)
        seconds = datetime.fromisoformat(note["date"]).timestamp()
        yield Note(note["id"], note["text"], seconds, FILE_NAME.findall(note["text"]))


def commit_messages(root: str) -> Iterator[Note]:
    options = ("--no-merges", f"-{COMMIT_MESSAGES}", "--format=%x01%H %ct %B%x02", "--name-only")
    for entry in git.run(root, "log", *options, "--", "*.py").split("\x01")[1:]:
        header, _, files = entry.partition("\x02")
        commit, seconds, message = header.split(" ", 2)
        yield Note(commit, message, int(seconds), files.split())


def trunk_commits(root: str) -> list[Commit]:
    """Oldest first."""
    options = ("--first-parent", "-m", "--reverse", "--format=%x01%H %ct", "--name-status", "--no-renames")
    commits = []
    for entry in git.run(root, "log", *options, timeout=120).split("\x01")[1:]:
        commit, seconds = entry.split()[:2]
        commits.append(Commit(commit, int(seconds), re.findall(r"^M\t(.+)", entry, re.MULTILINE)))
    return commits


def notes_by_file(root: str, notes: list[Note], commits: list[Commit]) -> dict[str, list[Note]]:
    """A name counts if exactly one file had it when the note was written."""
    by_file = defaultdict(list)
    for note in notes:
        earlier = [commit for commit in commits if commit.seconds <= note.seconds]
        if not earlier or not note.files:
            continue
        paths = git.run(root, "ls-tree", "-r", "--name-only", earlier[-1].id).splitlines()
        for name in set(note.files):
            meant = [path for path in paths if f"/{path}".endswith(f"/{name}")]
            if len(meant) == 1 and note not in by_file[meant[0]]:
                by_file[meant[0]].append(note)
    return by_file


def python_declarations(text: str) -> Declarations:
    found: Declarations = defaultdict(str)

    def visit(node: ast.AST, scope: tuple[str, ...], is_in_function: bool) -> None:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            scope = (*scope, node.name)
            is_in_function = not isinstance(node, ast.ClassDef)
            found[".".join(scope)] += ast.dump(node)
        elif isinstance(node, ast.Assign | ast.AnnAssign) and not is_in_function:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name):
                found[".".join((*scope, target.id))] += ast.dump(node)
        for child in ast.iter_child_nodes(node):
            visit(child, scope, is_in_function)

    visit(ast.parse(text), (), False)
    return dict(found)


def typescript_judge(folder: Path) -> Callable[[str], Declarations]:
    run(folder, "npm", "install", "--silent", "--prefix", ".", "typescript@5")
    node = subprocess.Popen(
        ["node", Path(__file__).with_name("declarations.js")],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"NODE_PATH": str(folder / "node_modules")},
        text=True,
    )

    def declarations(text: str) -> Declarations:
        assert node.stdin
        assert node.stdout
        print(json.dumps(text), file=node.stdin, flush=True)
        return dict(json.loads(node.stdout.readline()))

    return declarations


def changed_names(note: Note, before: Declarations, after: Declarations) -> set[str]:
    words = set(re.findall(r"[\w$]+", FILE_NAME.sub(" ", note.text)))
    changed = [name for name in before if before[name] != after.get(name)]
    return words.intersection(name.rpartition(".")[2] for name in changed)


class Trial(NamedTuple):
    note: Note
    path: str
    wanted_for: set[str]  # the names for which the judge wants a mark
    is_marked: bool
    detail: str
    whole_file_differs: bool


def trials(root: str, notes: list[Note], judge: Callable[[str], Declarations], cache: Path) -> Iterator[Trial]:
    commits = trunk_commits(root)
    by_file = notes_by_file(root, notes, commits)
    judge = lru_cache(maxsize=200)(judge)
    for commit in commits:
        checker = Checker(CommitTree(root, commit.id), str(cache))
        for path in commit.modified:
            earlier_notes = [note for note in by_file.get(path, []) if note.seconds < commit.seconds]
            if not earlier_notes:
                continue
            old = checker.history.at(f"{commit.id}^", path)
            new = checker.history.worktree.source(path)
            assert old
            assert new
            for note in earlier_notes:
                verdict = checker.check(path, fingerprint_in(old, Anchor(path), note.text).fingerprint)
                wanted_for = changed_names(note, judge(old.text), judge(new.text))
                yield Trial(
                    note, path, wanted_for, verdict.is_stale, verdict.detail, old.code_digest != new.code_digest
                )


def report(found: list[Trial]) -> None:
    wanted = [trial for trial in found if trial.wanted_for]
    marks = [trial for trial in found if trial.is_marked]
    whole_file_marks = [trial for trial in found if trial.whole_file_differs]
    print(f"{len({trial.note.id for trial in found}):,} notes, {len(found):,} trials")
    print_share("Changes to a named symbol that are marked", wanted, lambda trial: trial.is_marked)
    to_compound_names = [trial for trial in wanted if any(re.search(r"_|.[A-Z]", name) for name in trial.wanted_for)]
    print_share("  of those to a name such as aB or a_b", to_compound_names, lambda trial: trial.is_marked)
    print_share("Marks for anything else", marks, lambda trial: not trial.wanted_for)
    print_share("  if the whole file were compared", whole_file_marks, lambda trial: not trial.wanted_for)
    missed = Counter(name for trial in wanted if not trial.is_marked for name in trial.wanted_for)
    print("Most missed:", missed.most_common(15))
    print("Most marked in vain:", Counter(trial.detail for trial in marks if not trial.wanted_for).most_common(10))


def print_share(label: str, among: list[Trial], counts: Callable[[Trial], bool]) -> None:
    count = sum(map(counts, among))
    print(f"{label}: {count:,} of {len(among):,} ({count / max(len(among), 1):.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository")
    parser.add_argument("notes", nargs="?")
    parser.add_argument(
        "--half", type=int, choices=(0, 1), help="only this half of the notes; 0 was used in development"
    )
    arguments = parser.parse_args()
    notes = list(notes_in(arguments.notes) if arguments.notes else commit_messages(arguments.repository))
    notes = [note for note in notes if arguments.half in (None, zlib.crc32(note.id.encode()) % 2)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        judge = typescript_judge(folder) if arguments.notes else python_declarations
        report(list(trials(arguments.repository, notes, judge, folder / "cache")))


if __name__ == "__main__":
    main()
