import json
import os
import shutil

import pytest

from kb_recall.store import files, readme, usage


@pytest.fixture
def patient(ana):
    ana.recall("setup")
    ana.save("[gotcha] Split refunds lose a cent")
    return ana


def told(person, status, *, code=1, **options):
    checks = person.json("doctor", code=code, **options)["checks"]
    return "\n".join(check["message"] for check in checks if check["status"] == status)


def test_doctor_runs_every_agents_hook_and_uses_nothing_up(ana):
    ana.recall("setup", "--host", "claude,gemini,copilot,cursor")
    passed = told(ana, "ok", code=0)
    assert passed.count("The hook delivers the KB") == passed.count("The server offers 12 tools") == 4
    assert not (ana.store / "usage.jsonl").exists()
    assert "has no KB" in ana.opening()


def test_doctor_before_setup_says_to_run_it_and_writes_nothing(ana):
    shutil.rmtree(ana.store)
    assert "recall setup" in told(ana, "problem")
    assert not ana.store.exists()


def test_doctor_names_a_hook_and_a_server_that_are_gone(patient):
    for path in (patient.home / ".claude/settings.json", patient.home / ".claude.json"):
        path.write_text(path.read_text().replace(str(patient.scripts), "/gone"))
    problems = told(patient, "problem")
    assert "|| /gone/recall hook claude` failed" in problems
    assert "The server /gone/recall-server cannot be started" in problems
    patient.recall("setup")
    patient.recall("doctor")


def test_doctor_tells_of_codex_hooks_until_they_are_trusted(ana):
    ana.recall("setup", "--host", "codex")
    assert "trust" in told(ana, "problem")
    events = ("session_start", "subagent_start", "user_prompt_submit", "pre_tool_use", "post_tool_use")
    with (ana.home / ".codex/config.toml").open("a") as config:
        for event in events:
            config.write(f'\n[hooks.state."{ana.home}/.codex/hooks.json:{event}:0:0"]\ntrusted_hash = "sha256:0"\n')
    ana.recall("doctor")


def test_doctor_lists_everything_that_is_wrong_in_the_store(patient):
    for slug in ("one", "two"):
        text = f"---\nname: {slug}\nbranches: [feat/x]\n---\n## Overview\n\n{readme.CONFLICT_MARK}\n"
        patient.write(patient.kb / slug / "README.md", text)
    patient.write(patient.kb / "pay/memories-bo.md", b"caf\xe9")
    patient.write(patient.kb / ".git/MERGE_HEAD", "0" * 40)
    patient.register(idle_minutes="soon")
    with files.locked(str(patient.store / ".state/write.lock")):
        problems = told(patient, "problem", env={"RECALL_DISABLE": "1"})
    for sign in ("marked conflicts", "one and two", "memories-bo.md", "merge --abort", "idle_minutes", "write.lock"):
        assert sign in problems
    assert "RECALL_DISABLE" in problems


def test_doctor_warns_without_failing_of_what_does_no_harm_now(patient):
    journal = patient.kb / "pay/memories-ana.md"
    journal.write_text(journal.read_text().replace(usage.now()[:4] + "-", "2999-"))
    patient.register(colour="blue")
    patient.write(patient.store / ".state/faults.log", f"2020-01-01T00:00:00Z long ago\n{usage.now()} just now\n")
    patient.write(patient.store / ".cache/projects/shop/index.db", "not a database" * 500)
    warnings = told(patient, "warning", code=0, env={"PATH": os.path.dirname(shutil.which("git")) + ":/bin"})
    for sign in ("colour", "just now", "corrupt", "clock", "on PATH"):
        assert sign in warnings
    assert "long ago" not in warnings


def test_doctor_outlasts_a_hanging_git_and_names_a_program_that_shadows_ours(patient):
    for name in ("git", "recall"):
        patient.write(patient.home / "bin" / name, "#!/bin/sh\nsleep 600\n").chmod(0o755)
    problems = told(patient, "problem", env={"PATH": f"{patient.home / 'bin'}:{patient.env['PATH']}"})
    assert "git version gave no answer" in problems
    assert f"on PATH is {patient.home / 'bin/recall'}" in problems


@pytest.mark.parametrize("name", [".recall-mcp/config.json", ".claude/settings.json", ".recall-mcp/.cache"])
def test_doctor_names_a_broken_file(patient, name):
    shutil.rmtree(patient.home / name, ignore_errors=True)
    assert str(patient.write(patient.home / name, "{")) in told(patient, "problem")


def test_doctor_notices_that_all_hooks_are_turned_off(patient):
    path = patient.home / ".claude/settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"disableAllHooks": True}))
    assert "disableAllHooks" in told(patient, "problem")
