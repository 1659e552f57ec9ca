import os

import pytest

from kb_recall.anchors import dialogue
from kb_recall.git import GitError


def test_a_git_that_never_answers_is_waited_for_once(ana, monkeypatch):
    starts = ana.home / "starts"
    ana.write_script(ana.home / "bin/git", f"echo started >> {starts}\nsleep 600 &\nwait")
    monkeypatch.setenv("PATH", f"{ana.home / 'bin'}:{os.defpath}")
    monkeypatch.setattr(dialogue, "ANSWER_SECONDS", 1)
    asked = dialogue.Dialogue(str(ana.project), "cat-file", "--batch")
    for _ in range(2):
        with pytest.raises(GitError, match="gave no answer"):
            asked.ask(b"HEAD\n", lambda output: dialogue._read_until(output, b"\n"))
    assert starts.read_text() == "started\n"
