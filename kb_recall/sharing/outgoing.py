"""What must not leave the machine. Saves are checked as they are made; hand edits and hand-made commits are here."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterable
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.sharing import paths
from kb_recall.sharing.clone import Clone
from kb_recall.store import files, secrets
from kb_recall.store.note import ID
from kb_recall.store.project import Project

_FALSE_ALARM = "If it is no secret, `recall sync --allow-secret` lets it pass."
_NOTE_OR_COPY = re.compile(rf"\[id: ?({ID})\\?\]|\[amends:({ID})\\?\](?!: purge)|<!-- from:({ID})")


class SecretError(RefusedError):
    def __init__(self, message: str, digest: str) -> None:
        super().__init__(f"Nothing was sent: {message} {_FALSE_ALARM}")
        self.digest = digest


class Commit(NamedTuple):
    id: str
    parents: list[str]
    tree: str
    committer: str
    message: str
    added: dict[str, str]  # by path: the lines that no parent had, and any removed file is left out

    def holds_text_of(self, note_ids: Container[str]) -> bool:
        named = (found for text in self.added.values() for found in _NOTE_OR_COPY.finditer(text))
        return any((found[1] or found[2] or found[3]).lower() in note_ids for found in named)


def check_file(project: Project, path: str, old: bytes, new: bytes) -> None:
    """Lines that were committed before are blanked, so that line numbers hold."""
    if path.lower().endswith(".md") and new != old:
        try:
            files.decode(os.path.join(project.folder, path), new)
        except RefusedError as refusal:  # no teammate could read or merge it
            raise RefusedError(f"Nothing was sent: {refusal}") from None
    known = set(old.splitlines())
    added = b"\n".join([b"" if line in known else line for line in new.splitlines()])
    if secret := secrets.first_not_allowed(project.home, added.replace(b"\0", b"").decode(errors="replace")):
        place = f"line {secret.line} of {os.path.join(project.folder, path)}"
        raise SecretError(f"{place} holds what looks like {secret.kind}. Remove it.", secret.digest)


def check_commits(project: Project, commits: Iterable[Commit], theirs: str) -> None:
    """A push sends every commit, so text that a later one removed counts too."""
    undo = f"git reset --soft {theirs[:12]}" if theirs else "git update-ref -d HEAD"
    advice = f"In {project.folder}, `{undo}` takes back the commits and keeps the files."
    for commit in commits:
        for path in filter(paths.is_personal, commit.added):
            raise RefusedError(f"Nothing was sent: a commit holds your personal file {path}. {advice} Then sync again.")
        for place, text in {**commit.added, "its message": commit.message}.items():
            if secret := secrets.first_not_allowed(project.home, text):
                message = f"a commit adds what looks like {secret.kind} to {place}. {advice} Then remove it."
                raise SecretError(message, secret.digest)


def read_commits(clone: Clone, *revisions: str) -> list[Commit]:
    """Parents before their children."""
    options = ["--topo-order", "--reverse", "--no-show-signature", "--no-notes", "--no-renames", "--root"]
    options += ["-p", "-c"]  # -c shows what a merge holds that no parent had
    options += ["-U0", "--text", "--no-ext-diff", "--no-textconv", "--no-color", "--no-prefix", "--submodule=short"]
    divider = os.urandom(16).hex()  # a patch or a message may hold any fixed text
    fields = "".join(divider + field for field in ("%H", "%P", "%T", "%cn", "%B", ""))
    log = clone.git_bytes("log", *options, f"--format={fields}", *revisions, "--", settings=["core.quotePath=false"])
    parts = log.replace(b"\0", b"").decode(errors="replace").split(divider)[1:]
    commits = []
    for start in range(0, len(parts), 6):
        commit_id, parents, tree, committer, message, patch = parts[start : start + 6]
        commits.append(Commit(commit_id, parents.split(), tree, committer, message.strip(), _added_lines(patch)))
    return commits


def _added_lines(patch: str) -> dict[str, str]:
    added = {}
    parts = re.split(r"^diff --(git|combined) ", patch, flags=re.MULTILINE)
    for kind, change in zip(parts[1::2], parts[2::2], strict=True):
        header, _, hunks = change.partition("\n@@")
        names = header.partition("\n")[0]
        path = names[: len(names) // 2] if kind == "git" else names  # a plain diff gives the name twice
        sign = "+" if kind == "git" else "++"
        if "\ndeleted file mode" not in header:
            lines = [line.removeprefix(sign) for line in hunks.split("\n") if line.startswith(sign)]
            added[path.strip('"')] = "\n".join(lines)
    return added
