"""Worktrees and work on a trunk, in the agents' own CLIs."""

import pytest
from mock_model import Call
from real_agents import ALL, Claude, Codex
from support.person import Person

WARNING = "Each line is rounded alone"


@pytest.fixture
def claude(person, model, tmp_path):
    """In a clone, since Claude Code then cuts its worktrees from the remote's trunk."""
    clone = Person(tmp_path / "bo", "Bo", clone_of=person.switch("main").project, scripts=person.scripts)
    agent = Claude(clone.switch("feat/pay"), model)
    clone.commit()
    clone.recall("setup", "--host", "claude")
    clone.save(f"[gotcha] {WARNING}")
    return agent


def features_by_title(person):
    return {note["title"]: note["feature"] for note in person.json("log")}


def test_a_subagent_in_a_worktree_gets_its_parents_warnings_and_saves_there(claude):
    task = {"description": "Work", "prompt": "Work.", "run_in_background": False, "isolation": "worktree"}
    save = claude.ours("save_memory", content="[bug] Found alone")
    requests = claude.chat("Delegate.", *claude.warm_up, Call("Agent", task), *claude.warm_up, save, [])
    assert "Delegate." not in requests[2]
    assert ".claude/worktrees/agent-" in requests[2]
    assert requests[2].count(WARNING) == 1
    assert features_by_title(claude.person) == {"Found alone": "pay", WARNING: "pay"}


@pytest.mark.parametrize("arguments", [{}, {"name": "try-it"}])
def test_a_conversation_that_enters_a_worktree_keeps_its_feature(claude, arguments):
    enter = [Call("ToolSearch", {"query": "select:EnterWorktree"}), Call("EnterWorktree", arguments)]
    claude.chat("Isolate.", *claude.warm_up, *enter, claude.ours("save_memory", content="[bug] Found inside"))
    assert "worktree-" in claude.person.git("branch")
    assert features_by_title(claude.person)["Found inside"] == "pay"


def test_a_named_worktree_from_the_trunk_is_new_work(claude):
    person = claude.person.switch("main")
    claude.model.script = [*claude.warm_up, claude.ours("save_memory", content="[idea] Try trigrams")]
    person.run(claude.program, "-w", "search", *claude.arguments("Begin.", resume=False), env=claude.env)
    assert features_by_title(person)["Try trigrams"] == "search"


@pytest.mark.parametrize("kind", ALL, ids=lambda kind: kind.name)
def test_a_feature_begun_on_the_trunk_is_that_conversations_alone_and_is_resumed(kind, person, model):
    agent = kind(person.switch("main"), model)
    person.recall("setup", "--host", kind.name)
    agent.chat("Begin.", *agent.warm_up, agent.ours("init_feature", name="Search"))
    saves = [agent.ours("save_memory", content="[bug] By tool"), agent.shell("recall save '[bug] By shell'")]
    agent.chat("Go on.", *agent.warm_up, *saves, resume=True)
    agent.save("[bug] By another")
    by_shell = "_project" if kind.name == "gemini" else "search"  # its shell is not told which conversation it is in
    assert features_by_title(person) == {"By tool": "search", "By shell": by_shell, "By another": "_project"}


def test_codex_in_ci_saves_to_the_pull_requests_feature(person, model):
    codex = Codex(person, model)
    person.recall("setup", "--host", "codex")
    person.save(f"[gotcha] {WARNING}")
    person.git("switch", "-q", "--detach", "main")
    codex.env["GITHUB_HEAD_REF"] = "feat/pay"
    assert WARNING in codex.save("[bug] Found in CI")[0]
    assert features_by_title(person)["Found in CI"] == "pay"
