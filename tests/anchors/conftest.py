import os
import subprocess

import pytest
from support.person import NO_BACKGROUND_GIT

from kb_recall.anchors.checker import Checker
from kb_recall.anchors.code_changes import CodeChanges
from kb_recall.anchors.fingerprints import fingerprint
from kb_recall.anchors.worktree import Worktree


class Code:
    """A project whose anchors are saved and checked as a note's are."""

    def __init__(self, root):
        self.root, self.cache, self.saved = root, root.with_suffix(".cache"), {}
        root.mkdir()

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content if isinstance(content, bytes) else content.encode())

    def git(self, *arguments):
        return subprocess.check_output(["git", *arguments], cwd=self.root, text=True).strip()

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Work")

    def save(self, spelling, text="`refund` keeps a fee"):
        saved, remark = fingerprint(str(self.root), spelling, text)
        in_git = saved and (self.root / ".git").exists()
        self.saved[spelling] = saved | ({"commit": self.git("rev-parse", "HEAD")} if in_git else {})
        return remark

    def checker(self):
        return Checker(Worktree(str(self.root)), str(self.cache))

    def check(self, spelling, branches=()):
        with self.checker() as checker:
            return checker.check(spelling, self.saved.get(spelling, {}), branches)

    def changes_since(self, ref, spelling):
        changes = CodeChanges(self.checker().history, ref)
        return changes.to(spelling, self.saved.get(spelling, {}), self.check(spelling))

    def diff(self, spelling):
        return self.checker().diff(spelling, self.saved[spelling], self.check(spelling))


@pytest.fixture
def code(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (tmp_path / ".gitconfig").write_text(f"[user]\nname = Ada\nemail = ada@example.com\n{NO_BACKGROUND_GIT}")
    return Code(tmp_path / "code")
