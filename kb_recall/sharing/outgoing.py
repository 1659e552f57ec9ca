"""What must not leave the machine. Saves are checked as they are made; hand edits and hand-made commits are here."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Mapping
from itertools import accumulate
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.sharing import paths
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.driver import lenient_text
from kb_recall.store import files, journal, secrets
from kb_recall.store.note import ID
from kb_recall.store.project import Project

CONTEXT_LINES = 60
_PRIVATE_NOTE = "a [preference], which is private. Move it to a journal in _personal, or give it another tag."
_FALSE_ALARM = "If it is no secret, `recall sync --allow-secret` lets it pass."
_NOTE_OR_COPY = re.compile(rf"\[id: ?({ID})\\?\]|\[amends:({ID})\\?\](?!: purge)|<!-- from:({ID})")


class SecretError(RefusedError):
    def __init__(self, message: str, digest: str) -> None:
        super().__init__(f"Nothing was sent: {message} {_FALSE_ALARM}")
        self.digest = digest


class Addition(NamedTuple):
    """A file, or the parts of it that a patch shows, and which of those lines are new."""

    lines: list[str]
    new: set[int]  # counted from 1

    @property
    def new_lines(self) -> list[str]:
        return [self.lines[number - 1] for number in sorted(self.new)]

    def first_secret(self, project: Project) -> secrets.Secret | None:
        """A value may be named on an older line, so the paragraphs with new lines, and those before them, are read."""
        paragraph_numbers = list(accumulate(not line.strip() for line in self.lines))
        with_news = {paragraph_numbers[number - 1] for number in self.new}
        wanted = with_news | {paragraph - 1 for paragraph in with_news}
        read = (line if number in wanted else "" for line, number in zip(self.lines, paragraph_numbers, strict=True))
        return secrets.first_not_allowed(project.home, "\n".join(read), on_lines=self.new)

    def first_preference(self) -> int:
        """The number of a new line of a journal that starts a `[preference]` note; 0 if there is none."""
        for number in sorted(self.new):
            line = self.lines[number - 1]
            if "preference" in line.lower():
                records = map(journal.parse, journal.split(line)[1])
                if any(isinstance(each, journal.NoteRecord) and each.text.tag == "preference" for each in records):
                    return number
        return 0


class Commit(NamedTuple):
    id: str
    parents: list[str]
    tree: str
    committer: str
    message: str
    added: dict[str, Addition]  # by path, without the files that it removes

    def holds_text_of(self, note_ids: Container[str]) -> bool:
        named = (found for each in self.added.values() for found in _NOTE_OR_COPY.finditer("\n".join(each.new_lines)))
        return any((found[1] or found[2] or found[3]).lower() in note_ids for found in named)


def check_files(project: Project, changed: Mapping[str, bytes], committed: Mapping[str, bytes]) -> None:
    """A line that one of these files had before is not new, so a note may move from one to another."""
    known = {line for data in committed.values() for line in _lines(data)}
    for path, data in changed.items():
        if data == committed.get(path):
            continue
        full_path = os.path.join(project.folder, path)
        if path.lower().endswith(".md"):
            try:
                files.decode(full_path, data)
            except RefusedError as refusal:  # no teammate could read or merge it
                raise RefusedError(f"Nothing was sent: {refusal}") from None
        lines = _lines(data)
        added = Addition(lines, {number for number, line in enumerate(lines, 1) if line not in known})
        if secret := added.first_secret(project):
            message = f"line {secret.line} of {full_path} holds what looks like {secret.kind}. Remove it."
            raise SecretError(message, secret.digest)
        if paths.is_kb_journal(path) and (number := added.first_preference()):
            raise RefusedError(f"Nothing was sent: line {number} of {full_path} is {_PRIVATE_NOTE}")


def _lines(data: bytes) -> list[str]:
    return lenient_text(data.replace(b"\0", b"")).split("\n")


def check_commits(project: Project, commits: list[Commit], shared_before: Container[str] = ()) -> None:
    """A push sends every commit, so text that a later one removed counts too. Parents come first.

    `shared_before` are commits that the team had on an earlier remote.
    """
    if not commits:
        return
    last_sent = commits[0].parents[:1]
    undo = f"git reset --soft {last_sent[0][:12]}" if last_sent else "git update-ref -d HEAD"
    advice = f"In {project.folder}, `{undo}` takes back the commits and keeps the files."
    for commit in commits:
        for path, added in commit.added.items():
            if paths.is_personal(path):
                raise RefusedError(f"Nothing was sent: a commit holds your personal file {path}. {advice} Sync again.")
            if secret := added.first_secret(project):
                message = f"a commit adds what looks like {secret.kind} to {path}. {advice} Then remove it."
                raise SecretError(message, secret.digest)
            if paths.is_kb_journal(path) and commit.id not in shared_before and added.first_preference():
                raise RefusedError(f"Nothing was sent: a commit adds to {path} {_PRIVATE_NOTE} {advice}")
        check_message(project, commit.message, f"a commit's message. {advice}")


def check_message(project: Project, message: str, place: str) -> None:
    if secret := secrets.first_not_allowed(project.home, message):
        raise SecretError(f"what looks like {secret.kind} stands in {place}", secret.digest)


def read_commits(clone: Clone, *revisions: str) -> list[Commit]:
    """Parents before their children."""
    options = ["--topo-order", "--reverse", "--no-show-signature", "--no-notes", "--no-renames", "--root"]
    options += ["-p", "-c"]  # -c shows what a merge holds that no parent had
    options += [
        f"-U{CONTEXT_LINES}",
        "--text",
        "--no-ext-diff",
        "--no-textconv",
        "--no-color",
        "--no-prefix",
        "--submodule=short",
    ]
    divider = os.urandom(16).hex()  # a patch or a message may hold any fixed text
    fields = "".join(divider + field for field in ("%H", "%P", "%T", "%cn", "%B", ""))
    log = clone.git_bytes("log", *options, f"--format={fields}", *revisions, "--", settings=["core.quotePath=false"])
    parts = log.replace(b"\0", b"").decode(errors="replace").split(divider)[1:]
    commits = []
    for start in range(0, len(parts), 6):
        commit_id, parents, tree, committer, message, patch = parts[start : start + 6]
        commits.append(Commit(commit_id, parents.split(), tree, committer, message.strip(), _additions(patch)))
    return commits


def _additions(patch: str) -> dict[str, Addition]:
    additions = {}
    parts = re.split(r"^diff --(git|combined) ", patch, flags=re.MULTILINE)
    for kind, change in zip(parts[1::2], parts[2::2], strict=True):
        header, _, hunks = change.partition("\n@@")
        names = header.partition("\n")[0]
        path = names[: len(names) // 2] if kind == "git" else names  # a plain diff gives the name twice
        if "\ndeleted file mode" not in header:
            additions[path.strip('"')] = _addition(hunks, parent_count=1 if kind == "git" else 2)
    return additions


def _addition(hunks: str, parent_count: int) -> Addition:
    """Each line of a patch starts with a sign for each parent."""
    added = Addition([], set())
    for line in hunks.split("\n")[1:]:
        signs, text = line[:parent_count], line[parent_count:]
        if line.startswith("@@"):
            added.lines.append("")
        elif "-" not in signs:
            added.lines.append(text.replace("\r", ""))
            if signs == "+" * parent_count:
                added.new.add(len(added.lines))
    return added
