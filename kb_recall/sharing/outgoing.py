"""What must not leave the machine. Saves are checked as they are made; hand edits and hand-made commits are here."""

from __future__ import annotations

import os
import re

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.store import files, secrets
from kb_recall.store.project import PERSONAL_KB, Project

_FALSE_ALARM = "If it is no secret, `recall sync --allow-secret` lets it pass."


class SecretError(RefusedError):
    def __init__(self, message: str, digest: str) -> None:
        super().__init__(f"Nothing was sent: {message} {_FALSE_ALARM}")
        self.digest = digest


def check_file(project: Project, path: str, old: bytes, new: bytes) -> None:
    """Lines that were committed before are blanked, so that line numbers hold."""
    if path.lower().endswith(".md"):
        try:
            files.decode(os.path.join(project.folder, path), new)
        except RefusedError as refusal:  # no teammate could read or merge it
            raise RefusedError(f"Nothing was sent: {refusal}") from None
    known = set(old.splitlines())
    added = b"\n".join([b"" if line in known else line for line in new.splitlines()])
    if secret := secrets.first_not_allowed(project.home, added.replace(b"\0", b"").decode(errors="replace")):
        place = f"line {secret.line} of {os.path.join(project.folder, path)}"
        raise SecretError(f"{place} holds what looks like {secret.kind}. Remove it.", secret.digest)


def check_commits(project: Project, theirs: str, head: str) -> None:
    """A push sends every commit, so text that a later one removed counts too."""
    options = ["-p", "-c", "--root", "--no-renames"]  # -c shows what a merge holds that no parent had
    options += ["-U0", "--text", "--no-ext-diff", "--no-textconv", "--no-color", "--no-prefix", "--format="]
    patch = git.run(project.folder, "log", *options, f"{theirs}..{head}" if theirs else head, "--", timeout=120)
    undo = f"git reset --soft {theirs[:12]}" if theirs else "git update-ref -d HEAD"
    advice = f"In {project.folder}, `{undo}` takes back the commits and keeps the files."
    parts = re.split(r"^diff --(git|combined) ", patch, flags=re.MULTILINE)
    for kind, change in zip(parts[1::2], parts[2::2], strict=True):
        path, sign = change.partition("\n")[0].rpartition(" ")[2].strip('"'), "+" if kind == "git" else "++"
        if change.lstrip('"').startswith(f"{PERSONAL_KB}/") and "\n+++ /dev/null\n" not in change:
            raise RefusedError(f"Nothing was sent: a commit holds your personal file {path}. {advice} Then sync again.")
        added = "\n".join([line.removeprefix(sign) for line in change.split("\n") if line.startswith(sign)])
        if secret := secrets.first_not_allowed(project.home, added):
            message = f"a commit adds what looks like {secret.kind} to {path}. {advice} Then remove it."
            raise SecretError(message, secret.digest)
