"""Writes kb_recall/search/common_terms.txt: the terms that programmers use on any project, commonest first.

    uv run benchmarks/common_terms.py --repositories GIT_DIR ... --conversations CLAUDE_FOLDER ...

Give each project once. A term counts by its median share of the repositories' commit messages, plus its least share of
the agents' replies, so that no project's own words get in. Prompts are left out, since prompts.py is judged on them.
"""

import argparse
import re
import subprocess
from collections import Counter
from pathlib import Path
from statistics import median

from kb_recall.hosts.readers.claude import ClaudeReader
from kb_recall.hosts.readers.turns import TurnKind
from kb_recall.index import terms
from kb_recall.search import common_terms

TERMS = 1300
COMMITS = 2500
SHORTEST_LINE = 16
BOILERPLATE = re.compile(r"@|://|Generated with|^\s*(chore\(deps|build\(deps|Bump|depend|- depend|update-type)")


def commit_lines(git_dir):
    log = ["git", "--git-dir", git_dir, "log", "--no-merges", f"-n{COMMITS}", "--format=%B"]
    lines = subprocess.run(log, capture_output=True, check=True).stdout.decode(errors="ignore").split("\n")
    return {line for line in lines if len(line) >= SHORTEST_LINE and not BOILERPLATE.search(line)}


def reply_lines(claude_folder):
    turns = (turn for path in ClaudeReader.transcripts_in(claude_folder) for turn in ClaudeReader(path).turns())
    return {line for turn in turns if turn.kind is TurnKind.REPLY for line in turn.text.split("\n")}


def shares(lines):
    counts = Counter(term for line in lines for term in set(terms.of_text(line)))
    total = counts.total()
    return Counter({term: count / total for term, count in counts.items()})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repositories", nargs="+", required=True)
    parser.add_argument("--conversations", nargs="+", required=True)
    arguments = parser.parse_args()
    in_commits = [shares(commit_lines(git_dir)) for git_dir in arguments.repositories]
    in_replies = [shares(reply_lines(folder)) for folder in arguments.conversations]

    def share(term):
        return median(each[term] for each in in_commits) + min(each[term] for each in in_replies)

    words = sorted(term for term in set().union(*in_commits, *in_replies) if term.isascii() and term.isalpha())
    commonest = sorted(words, key=share, reverse=True)[:TERMS]
    Path(common_terms.PATH).write_text("\n".join(commonest) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
