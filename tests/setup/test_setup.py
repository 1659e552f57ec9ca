import json
import shlex
import stat
import tomllib

import pytest
from support.person import SCRIPTS, Person

from kb_recall import hosts
from kb_recall.setup import jsonc

EVERY_HOST = ("--host", ",".join(hosts.NAMES))
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "total-recall prompt"}]}
THEIR_FILES = {
    ".claude/settings.json": json.dumps(
        {"hooks": {"PreToolUse": [THEIR_HOOK]}, "permissions": {"allow": []}}, indent=4
    ),
    ".claude.json": '{"numStartups":3,"mcpServers":{"other":{"command":"x"}},"name":"Jos\\u00e9"}',
    ".codex/hooks.json": '\ufeff{\r\n\t"hooks": {}\r\n}\r\n',
    ".codex/config.toml": '# Mine\r\nb = 1  # fast\r\n\r\n[mcp_servers.other]\r\ncommand = "x"\r\n\r\n[tui]\r\na = 1',
    ".gemini/settings.json": '// Mine\n{\n  "theme": "http://x", /* why */\n  "vim": true // too\n}\n',
    ".copilot/mcp-config.json": "",
    ".cursor/hooks.json": '{"version": 1, "hooks": {"sessionStart": [{"command": "./mine.sh"}]}}\n',
}


@pytest.fixture
def newcomer(tmp_path):
    return Person(tmp_path / "ana").switch("feat/pay")


def settings_files(person):
    """Everything in the person's home but the store and the checkout."""
    paths = (path for path in person.home.rglob("*") if not {person.store, person.project} & {path, *path.parents})
    return {path: path.is_file() and path.read_bytes() for path in paths}


def with_other_tools(person):
    for name, text in THEIR_FILES.items():
        person.write(person.home / name, text)
    return settings_files(person)


def claude_settings(person):
    return json.loads((person.home / ".claude/settings.json").read_text())


def installed_opening(person):
    command = claude_settings(person)["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    payload = {"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(person.project)}
    return person.run("sh", "-c", command, stdin=json.dumps(payload)).stdout


def test_with_no_agent_found_claude_code_is_set_up_and_the_checkout_stays_clean(newcomer):
    for name in ("AGENTS.md", "web/CLAUDE.md", ".claude/rules/style.md", ".cursorrules"):
        newcomer.write(name, "Indent with three spaces.\n")
    newcomer.commit()
    said = newcomer.recall("setup")
    assert "No agent was found" in said
    assert "recall import .cursorrules" in said
    assert said.count("recall import") == 1
    assert newcomer.git("status", "--porcelain", "--ignored") == ""
    assert claude_settings(newcomer)["permissions"]["allow"] == ["mcp__recall"]
    assert "disable-model-invocation: true" in (newcomer.home / ".claude/commands/recall/save.md").read_text()


def test_only_the_agents_that_are_installed_are_set_up(newcomer):
    (newcomer.home / ".codex").mkdir()
    report = newcomer.json("setup")
    assert report["hosts"] == ["codex"]
    assert "trust" in report["steps"][0]
    assert not (newcomer.home / ".claude").exists()


def test_setup_twice_over_other_tools_keeps_theirs_and_adds_ours_once(newcomer):
    with_other_tools(newcomer)
    assert newcomer.json("setup")["hosts"] == list(hosts.NAMES)
    once = settings_files(newcomer)
    assert newcomer.json("setup")["changed"] == []
    assert settings_files(newcomer) == once
    hooks = claude_settings(newcomer)["hooks"]
    assert hooks["PreToolUse"][0] == THEIR_HOOK
    assert len(hooks["UserPromptSubmit"]) == 1
    gemini = once[newcomer.home / ".gemini/settings.json"].decode()
    assert gemini.startswith('// Mine\n{\n  "theme": "http://x", /* why */\n  "vim": true, // too\n')
    codex = once[newcomer.home / ".codex/config.toml"].decode()
    assert codex.count("\n") == codex.count("\r\n")
    assert tomllib.loads(codex)["mcp_servers"]["recall"]["env"] == {"RECALL_RESULT_CHARS": "12000"}


@pytest.mark.parametrize("has_settings", [True, False])
def test_uninstall_restores_every_byte_and_keeps_the_notes(newcomer, has_settings):
    before = with_other_tools(newcomer) if has_settings else settings_files(newcomer)
    newcomer.recall("setup", *EVERY_HOST)
    newcomer.save("[gotcha] Split refunds lose a cent")
    newcomer.git("init", "-q", "second")
    newcomer.recall("setup", *EVERY_HOST, cwd=newcomer.project / "second")
    assert "--yes" in newcomer.refusal("uninstall")
    newcomer.recall("uninstall", "--yes")
    assert settings_files(newcomer) == before
    assert newcomer.titles() == ["Split refunds lose a cent"]


def test_uninstall_keeps_what_changed_since_setup(newcomer):
    with_other_tools(newcomer)
    newcomer.recall("setup")
    gemini, codex = newcomer.home / ".gemini/settings.json", newcomer.home / ".codex/config.toml"
    gemini.write_text(gemini.read_text().replace('"vim": true', '"vim": false'))
    codex.write_text(codex.read_text() + "\n# Screen\n[screen]\n")
    newcomer.recall("uninstall", "--yes", "--host", "gemini", "--host", "codex")
    assert gemini.read_text() == THEIR_FILES[".gemini/settings.json"].replace("true", "false")
    assert "# Screen\n[screen]" in codex.read_text()
    assert "recall" not in codex.read_text()
    assert "SessionStart" in claude_settings(newcomer)["hooks"]


def test_a_permission_that_was_there_before_survives_uninstall(newcomer):
    theirs = newcomer.write(newcomer.home / ".claude/settings.json", '{"permissions": {"allow": ["mcp__recall"]}}')
    newcomer.recall("setup")
    newcomer.recall("uninstall", "--yes")
    assert theirs.read_text() == '{"permissions": {"allow": ["mcp__recall"]}}'


def test_linked_private_settings_keep_their_link_and_mode(newcomer):
    real = newcomer.write(newcomer.home / "dotfiles/claude.json", "{}\n")
    real.chmod(0o600)
    link = newcomer.home / ".claude/settings.json"
    link.parent.mkdir()
    link.symlink_to(real)
    for command, has_hooks in (("setup", True), ("uninstall", False)):
        newcomer.recall(command, "--yes")
        assert link.is_symlink()
        assert stat.S_IMODE(real.stat().st_mode) == 0o600
        assert ("hooks" in real.read_text()) == has_hooks


def test_the_hook_runs_from_a_path_with_a_space_and_finds_a_store_elsewhere(newcomer, monkeypatch):
    from kb_recall import bundled
    from kb_recall.cli.commands.setup import run as setup

    folder = newcomer.home / "Ana's tools"
    folder.mkdir()
    (folder / "recall").symlink_to(SCRIPTS / "recall")
    elsewhere = {"RECALL_HOME": str(newcomer.home / "my notes")}
    monkeypatch.setattr(bundled, "executable", lambda name: str(folder / name))
    monkeypatch.chdir(newcomer.project)
    for name, value in (elsewhere | {"HOME": str(newcomer.home)}).items():
        monkeypatch.setenv(name, value)
    setup(["claude"])
    newcomer.save("[gotcha] Split refunds lose a cent", env=elsewhere)
    assert "Split refunds" in installed_opening(newcomer)
    assert json.loads((newcomer.home / ".claude.json").read_text())["mcpServers"]["recall"]["env"] == elsewhere

    newcomer.recall("setup")  # installed somewhere else, with the usual store
    (group,) = claude_settings(newcomer)["hooks"]["SessionStart"]
    assert shlex.split(group["hooks"][0]["command"])[-3:] == [str(SCRIPTS / "recall"), "hook", "claude"]
    assert "env" not in json.loads((newcomer.home / ".claude.json").read_text())["mcpServers"]["recall"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".claude/settings.json", '{"model": "x",}'),
        (".claude/settings.json", '{"hooks": []}'),
        (".claude.json", "[]"),
        (".claude.json", '{"mcpServers": {"recall": {"command": "another-product"}}}'),
        (".codex/config.toml", "model = "),
        (".cursor/mcp.json", "{}".encode("utf-16")),
        (".cursor/skills", "a file"),
        (".recall-mcp/config.json", "{"),
    ],
)
def test_a_bad_settings_file_is_named_and_nothing_changes_anywhere(newcomer, name, content):
    bad = newcomer.write(newcomer.home / name, content)
    before = sorted(newcomer.home.rglob("*")), bad.read_bytes()
    assert str(bad) in newcomer.refusal("setup", *EVERY_HOST)
    assert (sorted(newcomer.home.rglob("*")), bad.read_bytes()) == before


def test_an_edited_command_is_kept_and_a_deleted_one_comes_back(newcomer):
    newcomer.recall("setup")
    folder = newcomer.home / ".claude/commands/recall"
    (folder / "save.md").write_text("My own way to save.")
    (folder / "load.md").unlink()
    assert "save.md" in newcomer.recall("sync-commands")
    assert (folder / "load.md").exists()
    newcomer.recall("setup")
    newcomer.recall("uninstall", "--yes")
    assert [path.read_text() for path in folder.iterdir()] == ["My own way to save."]


def test_each_agents_own_variable_moves_its_settings(newcomer):
    names = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME")
    report = newcomer.json(
        "setup", "-p", "claude,codex,gemini,copilot", env={name: f"~/moved/{name}" for name in names}
    )
    assert all(change["path"].startswith(str(newcomer.home / "moved")) for change in report["changed"])
    assert (newcomer.home / "moved/CLAUDE_CONFIG_DIR/.claude.json").exists()
    assert (newcomer.home / "moved/GEMINI_CLI_HOME/.gemini/settings.json").exists()


def test_setup_in_the_home_folder_registers_no_project(newcomer):
    assert newcomer.json("setup", cwd=newcomer.home)["project"] is None
    assert installed_opening(newcomer) == ""


def test_setup_says_when_comments_make_an_agent_ignore_its_settings(newcomer):
    settings = newcomer.write(newcomer.home / ".claude/settings.json", "// Mine\n{}\n")
    assert "Take the comments out" in newcomer.recall("setup")
    assert settings.read_text().startswith("// Mine\n")


@pytest.mark.parametrize(
    "text", ['mcp_servers.a.command = "x"\nmodel = "m"\n', 'mcp_servers = { a = { command = "x" } }\n', "# Only this"]
)
def test_the_server_fits_into_any_layout_of_toml(newcomer, text):
    config = newcomer.write(newcomer.home / ".codex/config.toml", text)
    newcomer.recall("setup")
    assert tomllib.loads(config.read_text())["mcp_servers"]["recall"]["command"]
    newcomer.recall("uninstall", "--yes")
    assert config.read_text() == text


def test_an_unknown_host_is_wrong_usage(newcomer):
    newcomer.recall("setup", "--host", "emacs", code=2)


@pytest.mark.parametrize(
    "text",
    [
        '{"a": 1}',
        '{\n  "list": [1, 2], // one\n  "a": {} // two\n  // three\n}',
        "{ // only a comment\n}",
        '/* c */ {\n  "list": [\n    1,\n  ],\n  "a": "\\"//,]",\n}\n',
        '{"a": 1, "a": {"b": 2}}',
        '{\n  "a": 1\n  , "list": [ /* none */ ]\n}',
    ],
)
def test_json_keeps_its_comments_through_adding_and_removing(text):
    value = jsonc.loads(text)
    grown = jsonc.changed(text, value | {"list": [*value.get("list", []), {"x": ["é"]}], "new": {"b": 1}})
    assert jsonc.loads(grown)["list"][-1] == {"x": ["é"]}
    assert "".join(jsonc.changed(grown, value).split()) == "".join(text.split())
    assert jsonc.loads(jsonc.changed(grown, {"new": {}})) == {"new": {}}


def installed_command(person):
    return claude_settings(person)["hooks"]["SessionStart"][0]["hooks"][0]["command"]


def test_the_hooks_of_release_1_0_work_until_setup_replaces_them(ana):
    ana.recall("setup")
    ana.save("[gotcha] Split refunds lose a cent")
    path = ana.home / ".claude/settings.json"
    todays = path.read_text()
    of_1_0 = todays.replace(installed_command(ana), f"{SCRIPTS / 'recall'} hook claude")
    path.write_text(of_1_0)
    assert "ours are out of date: hooks" in ana.recall("doctor")
    ana.recall("setup")
    assert path.read_text() == todays
    assert " -IS " in installed_command(ana)
    path.write_text(of_1_0)
    ana.recall("uninstall", "--yes")
    assert not path.exists()


def test_the_hook_outlasts_an_upgrade_that_moves_the_package(ana):
    ana.recall("setup")
    ana.save("[gotcha] Split refunds lose a cent")
    path = ana.home / ".claude/settings.json"
    path.write_text(path.read_text().replace("/kb_recall/hook/", "/python3.10/kb_recall/hook/"))
    assert "Split refunds" in installed_opening(ana)


@pytest.mark.parametrize(
    "command",
    ["python -IS /opt/other/hook/launch.py claude", "total-recall hook claude", "recall hook claude | tee log"],
)
def test_another_tools_hook_is_never_taken_for_ours(ana, command):
    theirs = json.dumps({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}})
    path = ana.write(ana.home / ".claude/settings.json", theirs)
    ana.recall("setup")
    assert installed_command(ana) == command
    ana.recall("uninstall", "--yes")
    assert path.read_text() == theirs
