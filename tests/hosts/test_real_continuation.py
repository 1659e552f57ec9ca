"""In the agents' own CLIs: starting where the last conversation stopped, and what a first request is given."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest
from real_agents import ALL, Claude

MOST_ADDED_CHARS = 3500


@contextmanager
def killed_at_work(agent, prompt):
    """The agent is in the middle of a command until the block ends."""
    person = agent.person
    sign = person.project / "working"
    person.write("work.sh", "touch working; while test -e working; do sleep 0.2; done")
    agent.model.script = [agent.shell("sh work.sh")]
    command = [agent.program, *agent.arguments(prompt, resume=False)]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    environment = person.env | agent.env
    with subprocess.Popen(command, cwd=person.project, env=environment, start_new_session=True, **streams) as process:
        try:
            while not sign.exists():
                assert process.poll() is None
                time.sleep(0.1)
            time.sleep(2)  # a transcript lags
            yield
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            sign.unlink(missing_ok=True)


@pytest.mark.parametrize("kind", ALL, ids=lambda kind: kind.name)
def test_a_conversation_is_carried_on_once_it_has_ended_or_was_killed(kind, person, model):
    agent = kind(person, model)
    person.recall("setup", "--host", kind.name)
    agent.chat("Round the refunds.")
    with killed_at_work(agent, "Add the tax."):
        assert "User: Round the refunds.\\nAgent: Done." in str(model.requests[-1])
    with killed_at_work(agent, "Print the invoice."):
        assert "User: Add the tax." in str(model.requests[-1])
        beside_it = agent.chat("Hello.")[0]
    assert "Another conversation is open" in beside_it
    assert "Print the invoice" not in beside_it


def test_learn_brings_the_passages_and_saves_nothing_by_itself(person, model):
    claude = Claude(person, model)
    person.recall("setup", "--host", "claude")
    claude.chat("No, never round each line, because the bank rounds the total.")
    asked, answered = claude.chat("/recall:learn", claude.shell("recall learn"))
    assert "wait for the user's answer" in asked
    assert "user said: No, never round each line" in answered
    assert person.titles() == []


def test_claudes_first_request_says_how_to_save_within_the_budget(person, model):
    claude = Claude(person.switch("main"), model)
    typing = '{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "sleep 10"}]}]}}'
    person.write(".claude/settings.local.json", typing)  # the server starts while a person types
    without = claude.chat("Hello.")[0]
    os.rename(person.home / ".claude/projects", person.home / "earlier")
    person.recall("setup", "--host", "claude")
    first = claude.chat("Hello.")[0]
    print(f"Added to an empty first request: {len(first) - len(without):,} characters")
    assert "Write rules as MUST" in first
    assert len(first) - len(without) <= MOST_ADDED_CHARS
