"""How often `recall why` names the right conversation, on a project whose commits say which one made them.

    uv run benchmarks/why.py CHECKOUT HOME LABELS

HOME holds the agents' folders, such as `.claude`, with conversations that were held in CHECKOUT. LABELS is JSON
that gives the conversations' ids for each value of the trailer. Nothing given is changed.

The product gets a copy of the history without the trailers, so every hash differs from those in the transcripts, as
after a rebase. It is asked about the file that each commit changed most. The rules were chosen on the commits whose
original hash ends in an even digit; the odd ones were kept unseen.
"""

import argparse
import json
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.person import Person, scratch_folder

LINK_TRAILERS = re.compile(r"^[ \t]*Entire-[\w-]+:.*\n?", re.MULTILINE)


def git(folder, *arguments, stdin=b""):
    done = subprocess.run(["git", "-C", folder, *arguments], input=stdin, capture_output=True, check=True)
    return done.stdout.decode(errors="surrogateescape")


def copy_without_trailers(checkout, copy):
    """Returns each commit's new hash, by its old one."""
    git(checkout, "clone", "-q", "--shared", "--single-branch", ".", copy)
    git(copy, "remote", "remove", "origin")
    new_hashes = {}
    for commit in git(copy, "rev-list", "--reverse", "--topo-order", "HEAD").split():
        heading, _, message = git(copy, "cat-file", "commit", commit).partition("\n\n")
        kept = [line for line in heading.split("\n") if line.startswith(("tree ", "parent ", "author ", "committer "))]
        lines = [f"parent {new_hashes[line[7:]]}" if line.startswith("parent ") else line for line in kept]
        text = "\n".join([*lines, "", LINK_TRAILERS.sub("", message)]).encode(errors="surrogateescape")
        new_hashes[commit] = git(copy, "hash-object", "-w", "-t", "commit", "--stdin", stdin=text).strip()
    git(copy, "reset", "-q", "--hard", new_hashes[commit])
    return new_hashes


def copy_transcripts(home, checkout, person):
    """As if they had been held in the copy."""
    for path in home.glob(".*/**/*.json*"):
        moved = path.read_bytes().replace(bytes(checkout), bytes(person.project))
        person.write(person.home / path.relative_to(home), moved)


def labelled_commits(checkout, labels, trailer):
    """The right conversations, by commit."""
    found = {}
    for entry in git(checkout, "log", "-z", "--format=%H %B").split("\0")[:-1]:
        values = re.findall(rf"^{trailer}: (\S+)", entry, re.MULTILINE)
        if right := {conversation for value in values for conversation in labels.get(value, [])}:
            found[entry.split()[0]] = right
    return found


def most_changed_file(checkout, commit):
    """Empty for a commit that changed none."""
    rows = [
        row.split("\t") for row in git(checkout, "show", "--numstat", "--no-renames", "--format=", commit).splitlines()
    ]
    sizes = {path: int(added.strip("-") or 0) + int(removed.strip("-") or 0) for added, removed, path in rows}
    return max(sizes, key=sizes.get, default="")


def report(name, verdicts):
    """Each verdict is True, False, or None where no conversation was named."""
    right, named = verdicts.count(True), len(verdicts) - verdicts.count(None)
    print(
        f"{name}: the first conversation is right for {right} of {named} ({right / max(named, 1):.1%}), "
        f"which is {right / max(len(verdicts), 1):.1%} of {len(verdicts)} labelled commits"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("checkout", "home", "labels"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--trailer", default="Entire-Checkpoint")
    given = parser.parse_args()
    checkout = given.checkout.resolve()
    labelled = labelled_commits(checkout, json.loads(given.labels.read_text("utf-8")), given.trailer)
    with scratch_folder() as folder:
        person = Person(Path(folder) / "ana")
        person.project = person.home / "copy"
        new_hashes = copy_without_trailers(checkout, person.project)
        copy_transcripts(given.home, checkout, person)
        person.register().recall("config", "history", "true")

        @cache
        def named_for(path):
            printed = person.recall("why", path, "--json", code=None) if path else ""
            return {each["id"]: each["conversations"] for each in json.loads(printed or "{}").get("commits", [])}

        verdicts = {}
        for commit, right in labelled.items():
            named = named_for(most_changed_file(checkout, commit)).get(new_hashes[commit])
            verdicts[commit] = named[0] in right if named else None
    for name, remainder in (("Seen half", 0), ("Unseen half", 1)):
        report(name, [verdict for commit, verdict in verdicts.items() if int(commit, 16) % 2 == remainder])
    report("All", list(verdicts.values()))


if __name__ == "__main__":
    main()
