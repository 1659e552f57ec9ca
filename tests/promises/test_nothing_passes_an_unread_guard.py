import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.agents import Claude, Cursor, Gemini, VsCode, another_project, each_host

GUARD = "Staging shares this state"
DESTROY = "terraform destroy -target="


@pytest.fixture(autouse=True)
def guard(ana):
    ana.save(f"[rule] {GUARD}", "--guard", "--command", "terraform destroy", "--file", "src/pay.py")


@each_host
def test_calls_of_one_reply_are_all_denied_and_a_repeat_passes_after_a_second(ana, host):
    agent = host(ana)
    with ThreadPoolExecutor(3) as pool:
        assert all(GUARD in reason for reason in pool.map(agent.shell, [DESTROY + name for name in "abc"]))
    time.sleep(1.05)
    assert GUARD in agent.shell(DESTROY + "slow")
    assert agent.shell(DESTROY + "b", description="Reworded") == ""
    assert agent.shell(DESTROY + "d") == ""


@each_host
def test_every_call_passes_once_the_person_has_spoken(ana, host):
    agent = host(ana)
    assert GUARD in agent.edit("src/pay.py", "one")
    assert GUARD in agent.edit("src/pay.py", "two")
    agent.prompt()
    assert agent.edit("src/pay.py", "three") == ""


def test_quick_repeats_do_not_put_off_the_second(ana):
    agent = Claude(ana)
    assert agent.shell(DESTROY + "a")
    for _ in range(6):
        time.sleep(0.2)
        reason = agent.shell(DESTROY + "a")
    assert reason == ""


def test_a_model_that_never_repeats_itself_is_not_denied_for_ever(ana):
    agent = Claude(ana)
    for attempt in range(5):
        assert agent.shell(f"{DESTROY}{attempt}")
        time.sleep(1.05)
    assert agent.shell(DESTROY + "last") == ""


@pytest.mark.parametrize("subagent", ["", "a1"])
def test_claudes_transcript_tells_a_slow_call_of_the_same_reply_from_a_new_reply(ana, subagent):
    transcript = ana.write(ana.home / "chat.jsonl", "")
    own = ana.write(ana.home / "chat/subagents/agent-a1.jsonl", "") if subagent else transcript

    def attempt(reply, call, target):
        message = {"id": reply, "content": [{"type": "tool_use", "id": call}]}
        with own.open("a") as file:
            print(json.dumps({"type": "assistant", "isSidechain": bool(subagent), "message": message}), file=file)
        fields = {"transcript_path": str(transcript), "tool_use_id": call, "agent_id": subagent}
        return ana.hook("PreToolUse", tool_name="Bash", tool_input={"command": DESTROY + target}, **fields).decision

    assert attempt("first", "call-1", "a") == "deny"
    time.sleep(1.05)
    assert attempt("first", "call-2", "a") == "deny"
    assert attempt("second", "call-3", "b") == ""


def test_a_guard_that_did_not_fit_in_the_denial_stops_the_next_try(ana):
    details = '<!-- recall {"guard":true,"commands":["deploy"]} -->'
    notes = (
        f"- **2026-09-02** [id:{0x10000000 + number:x}]: Rule {number} holds\n  {details}\n" for number in range(25)
    )
    ana.write(ana.kb / "_project/memories-bo.md", "".join(notes))
    agent, read = Claude(ana), ""
    while reason := agent.shell("deploy"):
        read += reason
        agent.prompt()
    assert [read.count(f"Rule {number} holds") for number in range(25)] == [1] * 25


@each_host
def test_guards_hold_from_outside_the_project(ana, host):
    assert GUARD in host(ana, ana.home, "cd").shell("cd shop && terraform destroy")
    assert GUARD in host(ana, ana.home, "redirect").shell(f"echo x > {ana.project}/src/pay.py")
    assert GUARD in host(ana, ana.home, "edit").edit(ana.project / "src/pay.py")
    assert host(ana, ana.home, "elsewhere").shell("terraform destroy") == ""


def test_another_projects_agent_gets_the_guard_and_no_other_note(ana):
    ana.save("[gotcha] Plans are slow", "--command", "terraform")
    agent = Claude(ana, another_project(ana))
    assert agent.call("Bash", {"command": "cd ../shop && terraform plan"}) == {}
    assert agent.shell("terraform destroy") == ""
    assert GUARD in agent.shell("cd ../shop && terraform destroy")
    agent.prompt()
    assert agent.call("Bash", {"command": "cd ../shop && terraform destroy"}) == {}


def test_claude_keeps_its_projects_notes_after_leaving_by_cd(ana):
    ana.save("[gotcha] Plans are slow", "--command", "terraform plan")
    call = {"tool_name": "Bash", "tool_input": {"command": "cd shop && terraform plan"}}
    heard = ana.hook("PreToolUse", cwd=ana.home, env={"CLAUDE_PROJECT_DIR": str(ana.project)}, **call)
    assert "Plans are slow" in heard.context


@pytest.mark.parametrize(("host", "key"), [(Gemini, "dir_path"), (Cursor, "working_directory"), (VsCode, "cwd")])
def test_a_call_runs_in_the_folder_that_it_names(ana, host, key):
    assert GUARD in host(ana, session="inside").shell("echo x > pay.py", **{key: "src"})
    assert GUARD in host(ana, ana.home, "outside").shell("terraform destroy", **{key: str(ana.project)})
    assert host(ana, session="other file").shell("echo x > src/pay.py", **{key: "docs"}) == ""


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "a.py"}, {"filePath": "src/pay.py"}]}),
        ("editFiles", {"files": ["src/pay.py"]}),
        ("create_file", {"filePath": "src/pay.py"}),
        ("apply_patch", {"input": "*** Begin Patch\n*** Delete File: src/pay.py\n*** End Patch"}),
        ("runTerminalCommand", {"command": "terraform destroy"}),
    ],
)
def test_each_of_vs_codes_changing_tools_is_stopped(ana, tool, arguments):
    agent = VsCode(ana)
    assert GUARD in agent.denial(agent.call(tool, arguments))


def test_vs_code_gets_its_opening_at_the_start_and_may_read_a_guarded_file(ana):
    agent = VsCode(ana)
    assert GUARD in agent.send("SessionStart", source="new")["hookSpecificOutput"]["additionalContext"]
    assert agent.call("read_file", {"filePath": "src/pay.py"}) == {}


def test_cursor_reports_a_failure_by_its_own_event(ana):
    ana.register(opening=False).save("[bug] Empty the scratch volume", "--keyword", "QUOTA_EXCEEDED")
    ana.recall("setup", "--host", "cursor")
    assert "postToolUseFailure" in json.loads((ana.home / ".cursor/hooks.json").read_text())["hooks"]
    call = {"tool_name": "Shell", "tool_input": {"command": "make"}, "error_message": "error: QUOTA_EXCEEDED"}
    agent = Cursor(ana)
    assert agent.send("postToolUseFailure", **call, failure_type="permission_denied") == {}
    assert agent.send("postToolUseFailure", **call, failure_type="error", is_interrupt=True) == {}
    assert "scratch volume" in agent.send("postToolUseFailure", **call, failure_type="error")["additional_context"]


def test_a_long_guard_is_shown_whole_or_says_how_to_read_the_rest(ana):
    ana.save(f"[rule] Deploys\n{'Some words. ' * 400}\nMUST NOT on Fridays", "--guard", "--command", "deploy")
    assert "MUST NOT on Fridays" in ana.tool("Bash", command="deploy").reason
    longer = ana.save(f"[rule] Releases\n{'Other things. ' * 500}", "--guard", "--command", "release")
    assert f"expand_ids: {longer}" in ana.tool("Bash", command="release").reason


def test_guards_hold_though_the_cache_cannot_be_written(ana):
    ana.save("[rule] Ask first", "--guard", "--command", "deploy")
    ana.delete_cache()
    ana.write(ana.store / ".cache", "not a folder")
    ana.env["TMPDIR"] = str(ana.home)
    assert ana.tool("Bash", command="deploy").decision == "deny"
    ana.prompt()
    assert ana.tool("Bash", command="deploy").decision == ""
    ana.env["TMPDIR"] = str(ana.store / ".cache")
    assert "guards and triggered notes are off" in ana.hook("SessionStart", "two").notice
