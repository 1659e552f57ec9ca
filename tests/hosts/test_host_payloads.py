"""Each host's own payloads and replies, beyond Claude Code's."""

import json
import sys
from importlib import import_module

import pytest

from kb_recall import hosts
from kb_recall.hosts import cursor

NOTE, BODY = "[gotcha] Amounts are cents\nNever pass a float.", "Never pass a float"
PATCH = "*** Begin Patch\n*** Add File: a.py\n+x\n*** Update File: src/pay.py\n@@\n-1\n+3\n*** End Patch\n"
LONG_AGO = "2020-01-01T00:00:00.000Z"


def send(person, host, event, **fields):
    """What the hook prints."""
    if host == "copilot":
        payload = {"sessionId": "one", "cwd": str(person.project)}
    elif "cursor_version" in fields:
        payload = {"hook_event_name": event, "conversation_id": "one", "workspace_roots": [str(person.project)]}
    else:
        payload = {"hook_event_name": event, "session_id": "one", "cwd": str(person.project)}
    arguments = [event] * (host == "copilot")
    printed = person.recall("hook", host, *arguments, stdin=json.dumps(payload | fields), cwd=person.home)
    assert not person.faults()
    assert '"allow"' not in printed
    return printed


def from_cursor(person, event, hook="cursor", **fields):
    return json.loads(send(person, hook, event, cursor_version="3.0", **fields) or "{}")


@pytest.fixture
def quiet(ana):
    """With no opening, so that only triggers deliver."""
    return ana.register(opening=False)


def test_a_codex_patch_is_an_edit_of_each_of_its_files(quiet):
    quiet.save(NOTE, "--file", "src/pay.py", "--guard")
    reply = send(quiet, "codex", "PreToolUse", tool_name="apply_patch", tool_input={"command": PATCH})
    assert json.loads(reply)["hookSpecificOutput"]["permissionDecision"] == "deny"


@pytest.mark.parametrize("arguments", [PATCH, json.dumps({"input": PATCH}), {"path": "src/pay.py"}])
def test_copilot_may_send_a_tools_arguments_as_text(quiet, arguments):
    quiet.save(NOTE, "--file", "src/pay.py")
    assert BODY in send(quiet, "copilot", "preToolUse", toolName="apply_patch", toolArgs=arguments)


def test_copilot_gets_the_kb_again_with_the_prompt_after_a_compaction(ana):
    ana.save(NOTE)
    assert [BODY in send(ana, "copilot", "userPromptSubmitted", prompt="carry on") for _ in range(2)] == [True, False]
    assert BODY not in send(ana, "copilot", "preCompact", trigger="manual")
    assert BODY in send(ana, "copilot", "userPromptSubmitted", prompt="carry on")


def test_gemini_gets_the_kb_again_once_its_transcript_shows_a_compaction(ana):
    ana.save(NOTE)
    typed, compacted = '{"type":"user","content":[{"text":"hi"}]}\n', '{"$patch":{"removeIds":["a"]}}\n'

    def has_kb(transcript):
        path = ana.write(ana.home / "chat.jsonl", transcript)
        return BODY in send(ana, "gemini", "BeforeAgent", prompt="carry on", transcript_path=str(path))

    growing = ["", typed, typed + compacted, typed + compacted + typed, typed + compacted + typed * 2]
    assert [*map(has_kb, growing)] == [True, False, True, False, False]


@pytest.mark.parametrize(
    ("trigger", "prompt", "is_blocked"),
    [("user", "go on", True), ("exec", "go on", False), ("user", "$recall-save", False)],
)
def test_codex_blocks_a_cold_conversation_only_for_a_typed_prompt(quiet, trigger, prompt, is_blocked):
    replied = {
        "timestamp": LONG_AGO,
        "payload": {"type": "token_count", "info": {"last_token_usage": {"total_tokens": 180_000}}},
    }
    started = {"payload": {"type": "task_started", "turn_attribution": {"turn_id": "t", "turn_trigger": trigger}}}
    path = quiet.write(quiet.home / "rollout.jsonl", f"{json.dumps(replied)}\n{json.dumps(started)}\n")
    reply = send(quiet, "codex", "UserPromptSubmit", prompt=prompt, turn_id="t", transcript_path=str(path))
    assert "180,000 tokens" in reply
    assert ("decision" in json.loads(reply)) == is_blocked


def test_the_first_lines_of_claudes_dialog_hold_what_a_rewrite_removes(ana, server):
    ana.recall("init", "Pay", "--summary", "Payments")
    server.call("update_readme", section="architecture", content="One queue.", mode="append")
    asked = ana.tool(
        "mcp__recall__update_readme", section="architecture", content="A line.\n" * 20, confirm=True
    ).reason
    assert "-One queue." in asked.split("\n")[:5]
    assert "ctrl+o" in asked.split("\n")[0]


def test_a_note_is_not_spent_on_a_gemini_event_that_drops_it(quiet):
    quiet.save(NOTE, "--file", "src/pay.py")
    call = {"tool_name": "replace", "tool_input": {"file_path": "src/pay.py"}}
    assert send(quiet, "gemini", "BeforeTool", **call) == ""
    assert send(quiet, "gemini", "AfterTool", **call, tool_response={"error": {"message": "No match"}}) == ""
    assert BODY in send(quiet, "gemini", "AfterTool", **call, tool_response={"llmContent": "Done"})


def test_a_search_that_finds_nothing_is_no_failure(quiet):
    result = {"textResultForLlm": "\n<shellId: 0 completed with exit code 1>"}
    call = {"toolName": "bash", "toolArgs": {"command": "grep -r cents ."}, "toolResult": result}
    assert [send(quiet, "copilot", "postToolUse", **call) for _ in range(2)] == ["", ""]


def test_a_copilot_subagent_gets_warnings_with_its_task(ana):
    ana.save(NOTE)
    ana.save("[idea] Try trigram indexes")
    reply = send(ana, "copilot", "userPromptSubmitted", sessionId="two", agentId="two", prompt="Count the widgets.")
    assert BODY in json.loads(reply)["additionalContext"]
    assert "trigram" not in reply


def test_commands_are_named_as_the_host_spells_them(ana):
    assert "$recall-init" in send(ana, "codex", "SessionStart", source="startup")


@pytest.mark.parametrize(
    ("host", "event", "record"),
    [
        ("gemini", "BeforeAgent", {"type": "gemini", "tokens": {"total": 180_000}}),
        (
            "copilot",
            "userPromptSubmitted",
            {
                "type": "session.usage_record",
                "data": {"usage": {"interactionType": "conversation-agent", "inputTokens": 180_000}},
            },
        ),
    ],
)
def test_a_cold_conversation_is_warned_of_but_not_blocked_where_nobody_may_be_there(quiet, host, event, record):
    path = quiet.home / ".copilot/session-state/one/events.jsonl"
    quiet.write(path, json.dumps(record | {"timestamp": LONG_AGO}) + "\n")
    reply = send(quiet, host, event, prompt="carry on", transcript_path=str(path))
    assert "180,000 tokens" in reply
    assert "block" not in reply
    assert "additionalContext" not in reply


def test_cursor_gets_the_kb_at_the_start_and_again_at_a_tool_after_a_compaction(ana):
    ana.save(NOTE)
    read = {"tool_name": "Read", "tool_input": {"file_path": str(ana.project / "src/pay.py")}, "cwd": ""}
    assert BODY in from_cursor(ana, "sessionStart")["additional_context"]
    assert from_cursor(ana, "postToolUse", **read) == from_cursor(ana, "preCompact") == {}
    assert BODY in from_cursor(ana, "postToolUse", **read)["additional_context"]


def test_cursor_gets_failure_notes_and_guards(quiet):
    quiet.save("[bug] Build fails with QUOTA_EXCEEDED\nEmpty the scratch volume.", "--keyword", "QUOTA_EXCEEDED")
    quiet.save("[rule] Releases are made by CI", "--command", "make release", "--guard")
    call = {"tool_name": "Shell", "tool_input": {"command": "make release"}}
    assert from_cursor(quiet, "preToolUse", **call, generation_id="first")["permission"] == "deny"
    assert from_cursor(quiet, "preToolUse", **call, generation_id="second") == {}
    output = json.dumps({"output": "error: QUOTA_EXCEEDED", "exitCode": 2})
    assert "scratch volume" in from_cursor(quiet, "postToolUse", **call, tool_output=output)["additional_context"]


def test_cursor_is_served_by_claudes_hooks_only_while_it_has_none_of_its_own(ana):
    ana.recall("setup", "--host", "claude")
    ana.save(NOTE)
    assert BODY in from_cursor(ana, "sessionStart", hook="claude")["additional_context"]
    ana.recall("setup", "--host", "cursor")
    assert from_cursor(ana, "sessionStart", hook="claude", conversation_id="two") == {}
    assert BODY in from_cursor(ana, "sessionStart", conversation_id="two")["additional_context"]


def test_cursor_lets_a_rewrite_be_confirmed_only_after_the_person_has_spoken(ana, server):
    assert {tool["name"] for tool in server.tools()} == set(cursor.OUR_TOOLS)
    ana.recall("init", "Pay", "--summary", "Payments")
    change = {"field": "summary", "value": "Refunds"}

    def call(turn, **arguments):
        return from_cursor(
            ana, "preToolUse", generation_id=turn, tool_name="MCP:update_feature_index", tool_input=change | arguments
        )

    assert call("first") == {}
    assert "Refunds" in call("first", confirm=True)["agent_message"]
    assert call("second", confirm=True) == {}


@pytest.mark.parametrize("host", hosts.NAMES)
def test_fields_of_the_wrong_type_are_ignored(ana, host):
    names = ("tool_name", "toolName", "tool_input", "toolArgs", "tool_response", "toolResult", "prompt", "source")
    for event in import_module(f"kb_recall.hosts.{host.replace('codex', 'claude')}").EVENTS:
        send(ana, host, event, **dict.fromkeys(names, (1, None)), workspace_roots=[3])


def test_no_host_loads_setup(ana):
    loaded = ana.run(sys.executable, "-c", "import sys, kb_recall.hosts; print(*sys.modules)").stdout.split()
    assert not {"dataclasses", "kb_recall.setup"} & set(loaded)
