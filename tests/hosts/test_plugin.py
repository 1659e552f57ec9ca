"""The Claude Code plugin, installed from this checkout by the real client."""

import json
import os
import shutil

import pytest
from mock_model import Call
from real_agents import CHECKOUT, Claude

NOTE, BODY = "[gotcha] Split refunds lose a cent\nEach line is rounded alone.", "Each line is rounded alone"
SAVE = "mcp__plugin_recall_recall__save_memory"
FIND_SAVE = Call("ToolSearch", {"query": f"select:{SAVE}"})


@pytest.fixture
def claude(person, model):
    return Claude(person, model)


def run(claude, *arguments):
    return claude.person.run(claude.program, *arguments, env=claude.env).stdout


def install_plugin(claude, scope="user"):
    run(claude, "plugin", "marketplace", "add", CHECKOUT, "--scope", scope)
    run(claude, "plugin", "install", "recall@kb-recall", "--scope", scope)


def settings(person):
    path = person.home / ".claude/settings.json"
    return json.loads(path.read_text()) if path.exists() else {}


def test_the_client_finds_no_fault_in_the_marketplace_or_the_plugin(claude):
    for folder in (CHECKOUT, CHECKOUT / "plugin"):
        assert "passed" in run(claude, "plugin", "validate", "--strict", folder)


def test_the_plugin_gives_hooks_server_and_commands_and_setup_only_allows_the_tools(claude, person):
    install_plugin(claude)
    person.recall("setup")
    assert settings(person)["permissions"]["allow"] == ["mcp__recall", "mcp__plugin_recall_recall"]
    assert "hooks" not in settings(person)
    assert not (person.home / ".claude/commands").exists()
    assert "The plugin gives" in person.recall("doctor")

    claude.chat("Remember that.", FIND_SAVE, Call(SAVE, {"content": NOTE}))
    assert person.titles() == ["Split refunds lose a cent"]
    request = claude.chat("/recall:search ledgers")[0]
    assert request.count(BODY) == 1
    assert "Show the useful hits" in request
    assert "Condense, merge and retire" not in request  # another command's description

    assert "claude plugin uninstall recall@kb-recall" in person.recall("uninstall", "--yes")
    assert "permissions" not in settings(person)


def test_a_guard_is_not_saved_through_the_plugin_without_a_question(claude, person):
    install_plugin(claude)
    person.recall("setup")
    guard = Call(SAVE, {"content": "[rule] Releases are made by CI", "commands": ["make release"], "guard": True})
    refused = claude.chat("Remember that.", FIND_SAVE, guard)[-1]
    assert "recall: change the KB of shop like this?" in refused
    assert person.titles() == []


def test_with_both_routes_nothing_comes_twice(claude, person):
    person.recall("setup")
    install_plugin(claude)
    person.save(NOTE)
    person.save("[gotcha] Logs are huge\nLimit them to ten commits.", "--command", "git log")
    last = claude.chat("Carry on.", *claude.warm_up, claude.shell("git log -1"))[-1]
    assert last.count(BODY) == 1
    assert last.count("Limit them to ten") == 1
    assert "mcp__recall__search_features" in last
    assert "mcp__plugin_recall" not in last
    assert "ailed" not in run(claude, "mcp", "list")


def test_with_the_plugin_on_only_in_the_project_a_subfolder_still_gets_the_notes_once(claude, person):
    install_plugin(claude, "project")
    person.recall("setup")
    person.save(NOTE)
    assert claude.chat("Carry on.")[0].count(BODY) == 1
    person.project /= "src"
    assert claude.chat("Carry on.")[0].count(BODY) == 1


@pytest.mark.parametrize("version", [None, "kb-recall 1.0.0"], ids=["missing", "too old"])
def test_without_the_program_the_user_is_told_once_how_to_install_it(claude, person, version):
    folder = person.home / "bin"
    if version:
        old = person.write_script(folder / "recall", f"[ $1 = --version ] && echo '{version}'; exit 0")
        its_hook = {"type": "command", "command": f"{old} hook claude"}
        its_settings = {"hooks": {"SessionStart": [{"hooks": [its_hook]}]}}
        person.write(person.home / ".claude/settings.json", json.dumps(its_settings))
    person.env["PATH"] = os.pathsep.join([str(folder), os.path.dirname(shutil.which("git")), os.defpath])
    install_plugin(claude)
    first, second = (run(claude, "-p", "Hello.", "--output-format", "stream-json", "--verbose") for _ in range(2))
    assert f"uv tool install --force --compile-bytecode '{CHECKOUT.resolve()}'" in first
    assert "uv tool install" not in second
    assert len(claude.model.requests) == 2
    assert "uv tool install" not in json.dumps(claude.model.requests)
    assert '"name":"plugin:recall:recall","status":"connected"' in second
