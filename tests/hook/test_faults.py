import json
import sys

import apsw
import pytest
from filelock import FileLock
from support.killing import kill_writers

LIMITED = (
    "import os,resource,sys;resource.setrlimit(resource.RLIMIT_FSIZE,(4096,4096));os.execv(sys.argv[1],sys.argv[1:])"
)


def test_killed_writers_lose_and_tear_nothing(tmp_path):
    assert kill_writers(tmp_path, kills=20, seed=3).total() >= 20


def test_a_write_that_does_not_fit_leaves_the_old_file_and_says_why(ana):
    ana.save("[gotcha] Safe")
    before = ana.stored()
    ana.env["PYTHONDONTWRITEBYTECODE"] = "1"  # Python would keep what the limit cuts short
    ana.env.pop("COVERAGE_PROCESS_CONFIG", None)  # nor would its measurements fit
    limited = (sys.executable, "-c", LIMITED, ana.scripts / "recall")
    message = ana.run(*limited, "save", "[bug] " + "word " * 1000, code=1).stderr
    assert "File too large" in message
    assert "Traceback" not in message
    assert ana.stored() == before
    payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "full"})
    assert "Safe" in ana.run(*limited, "hook", "claude", stdin=payload).stdout


def test_without_a_writable_cache_commands_work_and_the_opening_comes_once(ana):
    ana.env["TMPDIR"] = str(ana.home)
    ana.save("[gotcha] First")
    ana.delete_cache()
    ana.write(ana.store / ".cache", "not a folder")
    ana.save("[gotcha] Second")
    assert ana.titles() == ["Second", "First"]
    assert "Second" in ana.opening("one")
    assert ana.prompt() == {}


@pytest.mark.parametrize(
    "payload",
    [
        "",
        "not json",
        "[]",
        '{"hook_event_name": "SomethingNew"}',
        '{"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": 7, "cwd": null}',
        '{"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": "a\\u0000b"}}',
        "[" * 100_000,
    ],
    ids=range(7),
)
def test_odd_input_gets_silence_and_exit_0(ana, payload):
    assert ana.run("recall", "hook", "claude", stdin=payload).stdout == ""
    assert ana.run("recall", "hook", "no-such-host", "--flag", stdin=payload).stdout == ""


def test_a_huge_prompt_or_half_an_emoji_still_gets_the_opening(ana):
    ana.save("[gotcha] A warning")
    assert "A warning" in ana.prompt("cut \ud83d here", session="half").context
    assert "A warning" in ana.prompt("word.py " * 1_250_000, session="huge").context


def test_a_held_lock_stops_no_hook(ana):
    ana.save("[gotcha] First")
    index = apsw.Connection(str(ana.store / ".cache/projects/shop/index.db"))
    index.execute("BEGIN IMMEDIATE")
    ana.write(ana.kb / "pay/memories-bo.md", "- [gotcha] Second\n")
    with FileLock(ana.store / ".state/write.lock"):
        assert "First" in ana.opening("one")
    index.close()
    assert "Second" in ana.opening()


def test_a_hanging_git_stops_no_hook_and_is_logged_for_doctor(ana):
    ana.save("[gotcha] First")
    ana.write(ana.home / "bin/git", "#!/bin/sh\nsleep 5\n").chmod(0o755)
    env = {"PATH": f"{ana.home / 'bin'}:{ana.env['PATH']}"}
    assert "First" in ana.opening(env=env)
    (ana.project / ".git/reftable").mkdir()  # with reftable only git can tell the branch
    assert ana.opening(env=env) == ""
    assert "ran out of time" in ana.faults()


def test_a_large_store_with_no_cache_opens_on_its_branch_and_is_finished_in_the_background(ana):
    for number in range(400):
        ana.write(ana.kb / f"f{number}/README.md", f"---\nbranches: [feat/x{number}]\n---\n")
        ana.write(ana.kb / f"f{number}/memories-bo.md", "".join(f"- [bug] Fault {number} {n}\n" for n in range(40)))
    ana.write(ana.kb / "zebra/README.md", "---\nbranches: [feat/pay]\n---\n")
    ana.write(ana.kb / "zebra/memories-bo.md", "".join(f"- [gotcha] Own {n} {'word ' * 20}\n" for n in range(1000)))
    assert "Own 0 " in ana.opening()
    assert len(ana.titles()) == 17_000
