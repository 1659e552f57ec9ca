import json
import os
import shutil
import signal
import socket
import stat
import subprocess

import pytest
from support.hook_routes import Hook, WarmServer, children, is_running, relayed, unrelayed, wait_until
from support.person import Person

from kb_recall import bundled

DEPLOY = {"tool_name": "Bash", "tool_input": {"command": "deploy"}}


@pytest.fixture
def warm(ana):
    ana.save("[gotcha] Amounts are cents")
    ana.save("[rule] Ask before a deploy", "--guard", "--command", "deploy")
    with WarmServer(ana) as server:
        yield server


def logged(person, event):
    lines = (person.store / "usage.jsonl").read_text().splitlines()
    return [line for line in map(json.loads, lines) if line["event"] == event]


def hold_at(person, path, event, **fields):
    """Start a hook, and return once the worker is stuck in reading `path`. Whoever reads it next finds no file."""
    relayed(person, "Nothing")
    path.parent.mkdir(parents=True, exist_ok=True)
    os.mkfifo(path)
    hook = Hook(person, event, **fields)
    holding = os.open(path, os.O_WRONLY)
    path.unlink()
    return hook, holding


def test_a_server_answers_as_the_hooks_own_process_does(ana):
    ana.save("[gotcha] Amounts are cents")
    ana.save("[rule] Ask before a deploy", "--guard", "--command", "deploy")
    ana.opening()  # tells the news
    events = [("SessionStart", {}), ("PreToolUse", DEPLOY), ("UserPromptSubmit", {"prompt": "cut \ud83d"})]
    alone = [unrelayed(ana, event, session_id="alone", **fields) for event, fields in events]
    with WarmServer(ana):
        assert [relayed(ana, event, **fields) for event, fields in events] == alone
    assert alone[1].decision == "deny"


def test_the_relay_loads_only_what_is_built_in(ana, warm):
    relayed(ana, "Nothing")
    assert not Hook(ana, "SessionStart").finish().modules & {"os", "site", "re", "enum", "socket", "apsw"}


@pytest.mark.parametrize("arguments", [["hook", "claude"], ["prompt"]])
def test_the_hooks_of_earlier_releases_are_relayed_too(ana, warm, arguments):
    relayed(ana, "Nothing")
    payload = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": "go"})
    done = ana.run("recall", *arguments, stdin=payload, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Amounts are cents" in done.stdout
    assert "apsw" not in done.stderr


def test_only_this_user_can_reach_the_socket(ana, warm):
    assert stat.S_ISSOCK(warm.socket.stat().st_mode)
    assert stat.S_IMODE(warm.socket.parent.stat().st_mode) == 0o700
    warm.socket.parent.chmod(0o755)
    assert "Amounts are cents" in unrelayed(ana, "SessionStart").context
    warm.socket.parent.chmod(0o700)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_a_folder_of_another_users_is_not_trusted(ana, warm):
    os.chown(warm.socket.parent, 54321, -1)
    assert "Amounts are cents" in unrelayed(ana, "SessionStart").context
    os.chown(warm.socket.parent, 0, -1)


def test_a_server_answers_only_for_its_own_store(ana, warm):
    elsewhere = {"RECALL_HOME": str(ana.home / "other")}
    assert unrelayed(ana, "SessionStart", env=elsewhere) == {}
    with WarmServer(ana, env=elsewhere):
        assert relayed(ana, "SessionStart", env=elsewhere) == {}


def test_a_reinstalled_package_is_not_answered_by_the_old_code(ana):
    ana.save("[gotcha] Amounts are cents")
    package = ana.home / "lib/kb_recall"
    shutil.copytree(bundled.PACKAGE, package)
    with WarmServer(ana, env={"PYTHONPATH": str(package.parent)}) as old:
        unrelayed(ana, "Nothing")  # another installation's relay
        relayed(ana, "Nothing", package=package)
        package.rename(ana.home / "removed")
        shutil.copytree(bundled.PACKAGE, package)
        assert "Amounts are cents" in unrelayed(ana, "SessionStart", package=package).context
        wait_until(lambda: not old.socket.exists())
        assert old.client.tools()


def test_each_event_has_its_callers_folder_environment_and_settings(ana, warm):
    assert relayed(ana, "SessionStart", cwd=ana.home) == {}
    assert relayed(ana, "SessionStart", env={"RECALL_DISABLE": "1"}) == {}
    assert "Amounts are cents" in relayed(ana, "SessionStart").context
    ana.register(guards=False)
    assert relayed(ana, "PreToolUse", **DEPLOY).decision == ""


def test_the_servers_own_environment_is_not_used(ana):
    ana.save("[gotcha] Amounts are cents")
    with WarmServer(ana, cwd=ana.home, env={"RECALL_DISABLE": "1"}):
        assert "Amounts are cents" in relayed(ana, "SessionStart").context


def test_a_line_is_read_anew_for_each_caller(ana, warm):
    ana.save("[rule] Generated", "--guard", "--file", "src/pay.py")
    edit = {"tool_name": "Bash", "tool_input": {"command": "rm ~/shop/src/pay.py"}}
    elsewhere = {"HOME": str(ana.home / "other"), "RECALL_HOME": str(ana.store)}
    assert relayed(ana, "PreToolUse", env=elsewhere, **edit).decision == ""
    assert relayed(ana, "PreToolUse", **edit).decision == "deny"


def test_a_very_long_home_path_is_relayed(tmp_path):
    person = Person(tmp_path / ("long " * 40) / ("é" * 100)).register().switch("feat/pay")
    person.save("[gotcha] Amounts are cents")
    with WarmServer(person):
        assert "Amounts are cents" in relayed(person, "SessionStart").context


def test_a_stopped_worker_costs_nothing_and_applies_nothing_later(ana, warm):
    worker = warm.worker()
    os.kill(worker, signal.SIGSTOP)
    assert "Amounts are cents" in unrelayed(ana, "SessionStart").context
    assert unrelayed(ana, "PreToolUse", **DEPLOY).decision == "deny"
    os.kill(worker, signal.SIGCONT)
    assert relayed(ana, "UserPromptSubmit", prompt="go") == {}
    assert len(logged(ana, "opening")) == len(logged(ana, "guard")) == 1


def test_a_server_that_is_stuck_in_a_tool_holds_up_no_hook(ana, warm):
    warm.client.process.send_signal(signal.SIGSTOP)
    try:
        assert "Amounts are cents" in relayed(ana, "SessionStart").context
    finally:
        warm.client.process.send_signal(signal.SIGCONT)


def test_a_busy_worker_holds_up_no_other_hook(ana, warm):
    slow, holding = hold_at(ana, ana.store / ".state/muted", "PreToolUse", session_id="slow", **DEPLOY)
    assert "Amounts are cents" in unrelayed(ana, "SessionStart").context
    os.close(holding)
    slow.finish()


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_a_worker_lost_in_mid_event_costs_no_opening_and_no_guard(ana, warm, fate):
    for path, event, fields, text in (
        (".state/projects/shop/news", "SessionStart", {}, "Amounts are cents"),  # with the conversation locked
        (".state/muted", "PreToolUse", DEPLOY, "Not run"),
    ):
        worker = warm.worker()
        hook, holding = hold_at(ana, ana.store / path, event, **fields)
        os.kill(worker, fate)
        assert text in str(hook.finish().heard)
        os.close(holding)
    assert relayed(ana, "UserPromptSubmit", prompt="go") == {}
    assert len(logged(ana, "opening")) == len(logged(ana, "guard")) == 1


def test_a_worker_that_overruns_sends_what_it_has_and_is_replaced(ana, warm):
    hook, holding = hold_at(ana, ana.store / ".state/projects/shop/news", "SessionStart")
    assert "Amounts are cents" in hook.finish().heard.context
    os.close(holding)
    assert hook.was_relayed
    assert "ran out of time" in ana.faults()
    assert relayed(ana, "UserPromptSubmit", prompt="go") == {}


def test_a_relayed_reply_counts_only_once_it_is_printed(ana, warm):
    relayed(ana, "Nothing")
    reading, writing = os.pipe()
    os.close(reading)
    assert Hook(ana, "SessionStart", stdout=writing).finish().was_relayed
    os.close(writing)
    assert "Amounts are cents" in relayed(ana, "SessionStart").context
    assert relayed(ana, "SessionStart") == {}


def test_parallel_hooks_deliver_a_note_once(ana, warm):
    ana.save("[gotcha] Logs are huge", "--command", "git log")
    hooks = [Hook(ana, "PreToolUse", tool_name="Bash", tool_input={"command": "git log"}) for _ in range(6)]
    assert sum("Logs are huge" in hook.finish().heard.context for hook in hooks) == 1


def test_any_server_answers_and_a_stale_socket_is_passed_over_and_cleared(ana, warm):
    stale = warm.socket.with_name("1")
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(stale))
    relayed(ana, "Nothing")
    with WarmServer(ana) as second:
        assert not stale.exists()
        warm.client.close()
        assert "Amounts are cents" in relayed(ana, "SessionStart").context
    assert not second.socket.parent.exists()


@pytest.mark.parametrize("fate", [None, signal.SIGTERM, signal.SIGKILL])
def test_a_server_leaves_nothing_behind(ana, warm, fate):
    processes = [warm.keeper, warm.worker()]
    if fate:
        warm.client.process.send_signal(fate)
    else:
        warm.client.process.stdin.close()
    assert warm.client.process.stdout.read() == b""
    wait_until(lambda: not any(map(is_running, processes)))
    assert not warm.socket.parent.exists()
    assert "Amounts are cents" in unrelayed(ana, "SessionStart").context


def test_a_deleted_cache_and_a_purge_reach_the_workers_open_index(ana, warm):
    secret = ana.save("[gotcha] Zanzibar is the code name")
    assert "Zanzibar" in relayed(ana, "SessionStart").context
    ana.recall("forget", secret, "--purge", "--yes")
    assert not [path for path in (ana.store / ".cache").rglob("index*") if b"anzibar" in path.read_bytes()]
    assert "Zanzibar" not in relayed(ana, "SessionStart", session_id="two").context
    ana.delete_cache()
    ana.save("[gotcha] Tax comes last")
    assert "Tax comes last" in relayed(ana, "SessionStart", session_id="three").context
    assert ana.faults() == ""


@pytest.mark.skipif(not os.path.exists("/proc/self/fd"), reason="counts descriptors in /proc")
def test_events_leave_no_descriptor_and_no_zombie(ana, warm):
    ana.register(auto_check=True).save("[gotcha] In cents", "--file", "src/pay.py::charge")
    relayed(ana, "SessionStart")  # starts a background job
    worker = warm.worker()
    wait_until(lambda: not children(worker))
    before = len(os.listdir(f"/proc/{worker}/fd"))
    for number in range(5):
        relayed(ana, "PreToolUse", session_id=f"s{number}", **DEPLOY)
    assert len(os.listdir(f"/proc/{worker}/fd")) == before


def test_doctor_says_which_route_is_in_use(ana):
    def route():
        (message,) = [each["message"] for each in ana.json("doctor")["checks"] if each["area"] == "hooks"]
        return message

    ana.recall("setup")
    assert "in its own process" in route()
    with WarmServer(ana):
        assert "by a running server" in route()


def test_input_that_is_huge_or_late_is_answered_in_the_hooks_own_process(ana, warm):
    assert "Amounts are cents" in ana.prompt("word " * 300_000, session="huge").context
    start = json.dumps({"hook_event_name": "SessionStart", "session_id": "late"})
    late = f"(printf %s '{start[:9]}'; sleep 0.3; printf %s '{start[9:]}') | recall hook claude"
    assert "Amounts are cents" in ana.run("sh", "-c", late).stdout


def test_a_hook_whose_input_never_ends_still_exits(ana, warm):
    with subprocess.Popen([ana.scripts / "recall", "hook", "claude"], stdin=subprocess.PIPE, env=ana.env) as hook:
        assert hook.wait(10) == 0
    assert "ran out of time" in ana.faults()
