"""The readers of transcripts, on what the agents' own CLIs write."""

import pytest
from mock_model import Call, MockModel
from real_agents import ALL, Claude, Codex, Copilot, Gemini
from support.person import Person
from support.transcripts import found

PATCH = "*** Begin Patch\n*** Add File: dingo.txt\n+contents\n*** End Patch"


@pytest.fixture(params=ALL, ids=lambda kind: kind.name)
def agent(request, tmp_path):
    with MockModel() as model:
        agent = request.param(Person(tmp_path / "ana").switch("feat/pay"), model)
        agent.person.recall("setup", "--host", agent.name)
        yield agent
        model.shutdown()


def allow_edits(agent):
    flags = {
        Claude: ["--permission-mode", "acceptEdits"],
        Gemini: ["--approval-mode", "auto_edit"],
        Copilot: ["--allow-all-tools"],
    }
    usual = agent.arguments
    agent.arguments = lambda *given: [*usual(*given), *flags.get(type(agent), [])]


def creation(agent):
    path = str(agent.person.project / "dingo.txt")
    return {
        Claude: Call("Write", {"file_path": path, "content": "contents"}),
        Codex: agent.shell(f"apply_patch <<'EOF'\n{PATCH}\nEOF"),
        Gemini: Call("write_file", {"file_path": path, "content": "contents"}),
        Copilot: Call("create", {"path": path, "file_text": "contents"}),
    }[type(agent)]


def subagent(agent, call):
    if isinstance(agent, Copilot):
        task = {"description": "Work", "prompt": "Work.", "agent_type": "general-purpose", "name": "w", "mode": "sync"}
        return [Call("task", task), call, []]
    if isinstance(agent, Codex):  # it runs beside its parent, and either may get the next call
        start = Call("spawn_agent", {"message": "Find the heron.", "fork_context": True}, "multi_agent_v1")
        return [start, agent.shell("sleep 3"), agent.shell("sleep 3")]
    return agent.subagent(call)


def test_a_conversation_is_found_without_dumps_or_our_own_words(agent):
    person = agent.person
    allow_edits(agent)
    person.save("[gotcha] Delivered at the opening")
    person.save("[bug] Delivered on a failure", "--keyword", "QUOTA_EXCEEDED")
    person.save("[rule] Delivered by a guard", "--command", "touch released", "--guard")
    person.write("build.sh", "echo 'error: QUOTA_EXCEEDED' >&2; exit 3\n")
    commands = map(agent.shell, ("sh build.sh", "touch released", "recall search delivered"))
    ours = agent.ours("search_features", query="delivered")
    agent.chat(
        "Mind the aardvark in @src/pay.py", *agent.warm_up, agent.read("src/pay.py"), creation(agent), *commands, ours
    )
    (hit,) = person.json("history", "aardvark")
    assert (hit["branch"], hit["text"]) == ("feat/pay", "Mind the aardvark in @src/pay.py")
    assert [each["text"] for each in person.json("history", "quota")] == ["sh build.sh error: QUOTA_EXCEEDED"]
    assert found(person, "dingo") == found(person, "done") == [hit["id"]]

    person.switch("feat/tax")
    agent.chat("Now the badger.", *subagent(agent, agent.shell("ls heron")), resume=True)
    assert [(each["id"], each["branch"]) for each in person.json("history", "badger")] == [(hit["id"], "feat/tax")]
    assert found(person, "heron") == [hit["id"]]
    assert person.recall("history", "--show", hit["id"]).count("aardvark") == 1
    assert found(person, "delivered RETRIES contents save_memory") == []


def test_an_agent_finds_an_earlier_conversation_and_neither_its_own_nor_our_slash_commands(agent):
    agent.chat("The aardvark lives in staging.")
    prefix = {Codex: "$recall-", Copilot: "/recall-"}.get(type(agent), "/recall:")
    agent.chat(f"{prefix}search aardvark burrow")
    warm_up = [Call("ToolSearch", {"query": "select:mcp__recall__search_history"})] * isinstance(agent, Claude)
    answer = agent.chat("Does the aardvark bite?", *warm_up, agent.ours("search_history", query="aardvark"))[-1]
    assert "lives in staging" in answer
    assert "** bite" not in answer
    assert found(agent.person, "burrow") == []
