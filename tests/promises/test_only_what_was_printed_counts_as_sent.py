import json
import os
import subprocess

import pytest

TEAMMATES_GUARD = '- **2026-09-02** [id:abcd1234]: Theirs\n  <!-- recall {"guard":true,"commands":["deploy"]} -->\n'


def heard_after_a_lost_reply(person, event, **fields):
    """The host has gone away before the first hook prints. Returns the next two replies to the same event."""
    reading, writing = os.pipe()
    os.close(reading)
    payload = json.dumps({"hook_event_name": event, "session_id": "one", "cwd": str(person.project), **fields})
    command = [person.scripts / "recall", "hook", "claude"]
    subprocess.run(command, input=payload.encode(), stdout=writing, env=person.env, check=True)
    os.close(writing)
    return [str(person.hook(event, **fields)) for _ in range(2)]


@pytest.mark.parametrize("text", ["Amounts are cents", "has no KB", "new guard from bo", "sync keeps failing"])
def test_an_opening_an_offer_and_news_come_again(ana, text):
    ana.save("[gotcha] Amounts are cents", "--feature", "_project")
    ana.write(ana.kb / "_project/memories-bo.md", TEAMMATES_GUARD)
    ana.write(ana.store / ".state/projects/shop/news", "recall: sync keeps failing\n")
    assert [text in reply for reply in heard_after_a_lost_reply(ana, "SessionStart")] == [True, False]


def test_the_notice_of_a_merge_comes_again(ana):
    ana.save("[gotcha] Amounts are cents")
    ana.write("src/tax.py", "RATE = 1\n")
    ana.commit()
    ana.switch("main").git("merge", "-q", "--no-ff", "-m", "Merge", "feat/pay")
    assert ["merged: pay" in reply for reply in heard_after_a_lost_reply(ana, "SessionStart")] == [True, False]


def test_a_note_comes_again(ana):
    ana.save("[gotcha] Logs are huge", "--command", "git log")
    replies = heard_after_a_lost_reply(ana, "PreToolUse", tool_name="Bash", tool_input={"command": "git log"})
    assert ["Logs are huge" in reply for reply in replies] == [True, False]


def test_a_guard_is_not_used_up(ana):
    ana.write(ana.kb / "_project/memories-bo.md", TEAMMATES_GUARD)
    payload = {"hook_event_name": "PreToolUse", "session_id": "one", "tool_name": "Bash"}
    payload["tool_input"] = {"command": "deploy"}
    ana.run("sh", "-c", "recall hook claude 1< /dev/null", stdin=json.dumps(payload))
    ana.prompt()
    assert ana.tool("Bash", command="deploy").decision == "deny"


def test_clearing_old_files_never_costs_an_opening(ana):
    ana.save("[gotcha] Amounts are cents")
    folder = ana.store / ".cache/conversations"
    old = ana.write(folder / "old", "")
    os.utime(old, (0, 0))
    for number in range(30_000):
        os.link(old, folder / f"c-{number}.db")
    for _ in range(100):
        assert "Amounts are cents" in ana.opening()
        if len(os.listdir(folder)) <= 100:
            break
    assert len(os.listdir(folder)) <= 100
    assert ana.faults() == ""


def test_an_opening_is_sent_once_though_the_look_for_news_hangs(ana):
    ana.save("[gotcha] Amounts are cents")
    news = ana.store / ".state/projects/shop/news"
    news.parent.mkdir(parents=True, exist_ok=True)
    os.mkfifo(news)
    assert "Amounts are cents" in ana.opening("one")
    news.unlink()
    assert ana.prompt() == {}
