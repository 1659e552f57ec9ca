"""The product from a built wheel, in the agents' own CLIs."""

import json
import shutil

import pytest
from mock_model import Call
from real_agents import ALL, Claude, Codex, Copilot, Gemini
from support.person import GIT_DEFAULTS, Person
from support.team import on_remote, slow_down, with_code_remote

NOTE, BODY = "[gotcha] Split refunds lose a cent\nEach line is rounded alone.", "Each line is rounded alone"
each_agent = pytest.mark.parametrize("kind", ALL, ids=lambda kind: kind.name)


def set_up(kind, person, model):
    agent = kind(person, model)
    person.recall("setup", "--host", kind.name)
    return agent


def test_claude_saves_a_note_that_opens_the_next_conversation_on_that_branch_only(person, model):
    claude = Claude(person, model)
    person.recall("setup")
    claude.save(NOTE)
    assert person.titles() == ["Split refunds lose a cent"]
    assert claude.chat("Why do split refunds lose a cent?")[0].count(BODY) == 1

    person.switch("main").switch("feat/search").save("[idea] Try trigram indexes")
    elsewhere = claude.chat("Carry on.")[0]
    assert "trigram" in elsewhere
    assert BODY not in elsewhere


def test_a_note_saved_in_one_agent_opens_a_conversation_in_the_others_once(person, model):
    agents = [kind(person, model) for kind in ALL]
    person.recall("setup", "--host", ",".join(agent.name for agent in agents))
    findings = ["Ledgers round half to even.", "Webhooks arrive twice.", "Tax is added last.", "Coupons never stack."]
    for count, (agent, finding) in enumerate(zip(agents, findings, strict=True)):
        first = agent.save(f"[gotcha] Found in {agent.name}\n{finding}")[0]
        assert [first.count(each) for each in findings[:count]] == [1] * count
        assert "Condense, merge and retire" not in first  # a command's description
    assert agents[0].chat("Carry on.")[0].count(findings[-1]) == 1
    assert not person.faults()


@each_agent
def test_notes_arrive_with_a_file_a_command_and_a_failure_and_a_guard_stops_once(kind, person, model):
    agent = set_up(kind, person, model)
    person.recall("config", "opening", "false")
    person.save("[gotcha] Amounts are cents\nNever pass a float.", "--file", "src/pay.py")
    person.save("[gotcha] Logs are huge\nLimit them to ten commits.", "--command", "git log")
    person.save("[bug] Build fails with QUOTA_EXCEEDED\nEmpty the scratch volume.", "--keyword", "QUOTA_EXCEEDED")
    person.save("[rule] Releases are made by CI\nAsk the release owner.", "--command", "touch released", "--guard")
    person.write("build.sh", "echo 'error: QUOTA_EXCEEDED' >&2; exit 3\n")
    calls = [agent.read("src/pay.py"), *map(agent.shell, ("git log -1", "sh build.sh", "touch released"))]
    requests = agent.chat("Carry on.", *calls)
    bodies = ["Never pass a float", "Limit them to ten", "Empty the scratch volume", "Ask the release owner"]
    for position, body in enumerate(bodies):
        assert body not in requests[position]
        assert body in requests[position + 1]
    assert not (person.project / "released").exists()

    agent.chat("Go ahead.", *[agent.shell("touch released")] * 2, resume=True)
    assert (person.project / "released").exists()


@each_agent
def test_a_failure_that_a_pipe_hides_brings_its_note_and_a_printed_log_does_not(kind, person, model):
    agent = set_up(kind, person, model)
    person.recall("config", "opening", "false")
    person.save("[bug] test_rounding needs the C locale\nExport LC_ALL first.", "--keyword", "test_rounding")
    person.write("old.log", "FAILED tests/test_pay.py::test_rounding - assert 1 == 2\n1 failed in 0.1s\n")
    long_output = "seq 20000" if kind is Claude else "true"  # it gives a hook only the start, and a file
    person.write("check.sh", f"{long_output}; cat old.log; exit 1\n")
    requests = agent.chat("Carry on.", agent.shell("tail old.log"), agent.shell("sh check.sh | cat"))
    assert ["Export LC_ALL first" in request for request in requests] == [False, False, True]


@each_agent
def test_no_call_of_one_reply_passes_a_guard_and_the_next_reply_does(kind, person, model):
    agent = set_up(kind, person, model)
    person.save("[rule] Releases are made by CI", "--command", "touch released", "--guard")
    commands = ["touch released-a", "touch released-b", "sleep 1.2", "touch released-c", "touch released-a"]
    pause = [agent.shell("sleep 1.5")] if kind is Copilot else []  # its transcript lags
    agent.chat("Release.", [*map(agent.shell, commands)], *pause, agent.shell("touch released-after-reading"))
    assert [path.name for path in person.project.glob("released*")] == ["released-after-reading"]


@pytest.mark.parametrize("kind", [Claude, Gemini], ids=lambda kind: kind.name)
def test_a_subagent_and_its_parent_are_each_stopped_by_a_guard(kind, person, model):
    agent = set_up(kind, person, model)
    person.save("[rule] Releases are made by CI", "--command", "touch released", "--guard")
    first_try = [agent.shell("touch released-a"), agent.shell("touch released-b")]
    second_try = [agent.shell("sleep 1.1"), agent.shell("touch released-a")]
    agent.chat("Delegate.", *agent.subagent(first_try, *second_try), agent.shell("touch released-by-parent"))
    assert [path.name for path in person.project.glob("released*")] == ["released-a"]


def test_claudes_call_is_answered_for_its_own_folder_and_not_for_one_that_was_denied(person, model):
    claude = set_up(Claude, person, model)
    for name in ("denied", "search"):
        person.git("worktree", "add", "-q", "-b", f"feat/{name}", f"trees/{name}")
    denied = {"tool_name": "mcp__recall__save_memory", "tool_input": {"content": NOTE}, "tool_use_id": "toolu_1"}
    person.hook("PreToolUse", cwd=person.project / "trees/denied", **denied)
    save = claude.ours("save_memory", content=NOTE)
    claude.chat("Remember that.", *claude.warm_up, claude.shell("cd trees/search"), save)
    assert [note["feature"] for note in person.json("log")] == ["search"]


@each_agent
def test_a_model_cannot_approve_its_own_rewrite(kind, person, model):
    agent = set_up(kind, person, model)
    person.recall("init", "Pay", "--summary", "Payments")
    with person.server() as server:
        server.call("update_readme", section="architecture", content="One queue.", mode="append")
    change = {"section": "architecture", "content": "Two queues."}
    preview, confirm = agent.ours("update_readme", **change), agent.ours("update_readme", **change, confirm=True)
    *_, previewed, refused = agent.chat("Update the architecture.", *agent.warm_up, preview, confirm)
    readme = person.kb / "pay" / "README.md"
    assert "+Two queues." in previewed
    assert "One queue." in readme.read_text()
    if kind.name != "gemini":  # its dialog shows the diff, but its refusal does not
        assert refused.count("+Two queues.") == 2
    if kind is Codex:
        agent.chat("Yes.", confirm, resume=True)
        assert "Two queues." in readme.read_text()


@each_agent
def test_a_resumed_conversation_has_the_kb_once_and_a_command_expands(kind, person, model):
    agent = set_up(kind, person, model)
    person.save(NOTE)
    agent.chat("Carry on.")
    command = {"codex": "$recall-search", "copilot": "Search for"}.get(kind.name, "/recall:search")  # no skills with -p
    request = agent.chat(f"{command} ledgers", resume=True)[0]
    assert request.count(BODY) == 1
    assert ("Show the useful hits" in request) == (kind.name != "copilot")


def test_a_claude_command_runs_what_only_reads_without_asking(person, model):
    claude = set_up(Claude, person, model)
    claude.allowed = ()
    reading = claude.chat("/recall:learn", Call("Bash", {"command": "recall learn"}))[-1]
    assert "Nothing in the history is left" in reading
    writing = claude.chat("/recall:learn", Call("Bash", {"command": "recall learn --done 1"}))[-1]
    assert "requires approval" in writing


def test_a_claude_subagent_is_given_warnings_but_not_ideas(person, model):
    claude = set_up(Claude, person, model)
    person.save(NOTE)
    person.save("[idea] Try trigram indexes")
    task = {"description": "Look", "prompt": "Count the widgets.", "run_in_background": False}
    subagent = claude.chat("Delegate.", Call("Agent", task))[1]
    assert "Delegate." not in subagent
    assert subagent.count(BODY) == 1
    assert "trigram" not in subagent


def test_a_handoff_is_in_a_teammates_first_request(person, model, tmp_path):
    remote = tmp_path / "kb.git"
    person.git("init", "-q", "--bare", "-b", "main", remote)
    claude = set_up(Claude, person, model)
    person.recall("share", remote, "--yes")
    bo = Person(tmp_path / "bo", "Bo", clone_of=person.switch("main").project, scripts=person.scripts)
    for each in (person, bo):
        each.switch("feat/pay")
    bos_claude = set_up(Claude, bo, model)
    bo.recall("join", remote, "--yes")

    claude.save("[handoff] Refunds are half done\nNext, post the remainder to the last line.")
    person.recall("sync")
    bo.recall("sync")
    assert bos_claude.chat("Carry on.")[0].count("post the remainder to the last line") == 1


def test_an_empty_kb_adds_little_to_claudes_requests_and_agents_md_still_loads(person, model):
    claude = Claude(person, model)
    person.write("AGENTS.md", "Indent with three spaces.\n")
    person.commit()

    def size(request):
        return len(json.dumps({key: json.loads(request)[key] for key in ("system", "tools", "messages")}))

    # The server's instructions and tool names come once it has started, which a search for a tool waits for.
    search = Call("ToolSearch", {"query": "select:mcp__recall__list_features"})
    bare = size(claude.chat("Carry on.", search)[1])
    person.recall("setup")
    first, second = claude.chat("Carry on.", search)
    assert "mcp__recall__save_memory" in second
    assert 0 < size(second) - bare <= 5000
    assert "Indent with three spaces" in first
    assert person.git("status", "--porcelain") == ""


@each_agent
def test_the_server_that_the_agent_starts_answers_its_hooks(kind, person, model):
    agent = set_up(kind, person, model)
    imports = person.home / "imports.log"
    for path in [*person.home.glob(".*/*.json"), *person.home.glob(".*/hooks/*.json")]:
        logging = path.read_text().replace(" -IS ", " -IS -X importtime ").replace(" || ", f" 2>>{imports} || ")
        path.write_text(logging)
    agent.chat("Go on.", *agent.warm_up, agent.shell("sleep 4"), agent.shell("echo one"), agent.shell("echo two"))
    assert imports.read_text().count("kb_recall.relay") > imports.read_text().count("kb_recall.hook.process")


def unattended_agent(kind, person, model, tmp_path):
    """One that syncs with a slow remote, on a machine where git knows nobody. Returns it and the remote."""
    agent = set_up(kind, person, model)
    remote = tmp_path / "kb.git"
    person.git("init", "-q", "--bare", remote)
    person.recall("share", remote, "--yes", "--auto-sync")
    person.write(person.home / ".gitconfig", GIT_DEFAULTS)
    slow_down(person, remote, seconds=4)
    return agent, remote


@each_agent
def test_what_an_agent_saves_in_github_actions_is_sent_before_it_exits(kind, person, model, tmp_path):
    agent, remote = unattended_agent(kind, person, model, tmp_path)
    agent.env |= {"CI": "true", "GITHUB_ACTIONS": "true", "GITHUB_SHA": "1a2b3c", "GITHUB_ACTOR": "octo"}
    agent.env["GITHUB_HEAD_REF"] = "feat/pay"
    person.git("switch", "-q", "--detach")
    person.git("branch", "-D", "feat/pay")
    agent.save(NOTE)
    assert BODY in on_remote(person, remote, "show", "HEAD:pay/memories-octo.md")


def test_codex_in_ci_sends_though_its_hooks_are_not_trusted(person, model, tmp_path):
    codex, remote = unattended_agent(Codex, person, model, tmp_path)
    codex.arguments = lambda prompt, resume: ["exec", prompt]
    codex.env |= {"CI": "true", "GITHUB_ACTOR": "octo"}
    codex.save(NOTE)
    assert BODY in on_remote(person, remote, "show", "HEAD:pay/memories-octo.md")


@pytest.mark.parametrize(("kind", "author"), [(Claude, "claude-code"), (Codex, "codex"), (Copilot, "copilot")])
def test_an_agent_that_says_it_is_unattended_sends_under_its_own_name(kind, author, person, model, tmp_path):
    agent, remote = unattended_agent(kind, person, model, tmp_path)
    time_for_the_transcript = agent.shell("sleep 2")  # Copilot writes it late, and the mock answers at once
    agent.chat("Remember that.", *agent.warm_up, time_for_the_transcript, agent.ours("save_memory", content=NOTE))
    assert BODY in on_remote(person, remote, "show", f"HEAD:pay/memories-{author}.md")


@each_agent
def test_a_diff_brings_the_notes_of_its_files(person, model, kind):
    agent = set_up(kind, person, model)
    person.save(NOTE, "--file", "src/pay.py")
    person.save("[decision] Tax is added last\nThe law says so.", "--file", "src/tax.py")
    person.write("src/pay.py", "CENTS = 100\n")
    person.commit()
    person.switch("feat/tax").write("src/tax.py", "RATE = 20\n")
    person.commit()
    person.switch("main")
    person.write_script(person.home / "bin/gh", "git diff feat/pay feat/tax")
    agent.env["PATH"] = f"{person.home / 'bin'}:{(person.env | agent.env)['PATH']}"
    calls = [agent.shell("git diff main...feat/pay"), agent.shell("gh pr diff 7")]
    first, *_, after_git, after_gh = agent.chat("Look at it.", *calls)
    assert [request.count(BODY) for request in (first, after_git, after_gh)] == [0, 1, 1]
    assert [request.count("The law says so") for request in (after_git, after_gh)] == [0, 1]


def test_a_team_and_its_ci_share_notes_on_the_codes_own_remote(person, model, tmp_path):
    remote = with_code_remote(person, tmp_path / "code.git")
    person.write("src/tax.py", "RATE = 19\n")
    person.commit()
    person.git("push", "-q", "origin", "feat/pay")
    branches_of_the_code = on_remote(person, remote, "for-each-ref").splitlines()
    claude = set_up(Claude, person, model)
    claude.save(NOTE)
    person.recall("share", "--yes")

    def clone(name):
        newcomer = Person(tmp_path / name, name, clone_of=remote, scripts=person.scripts)
        newcomer.git("switch", "-q", "feat/pay")
        return newcomer, Claude(newcomer, model)

    bo, bos_claude = clone("Bo")
    bo.recall("setup", "--yes")
    assert BODY in bos_claude.chat("Carry on.")[0]

    job, jobs_claude = clone("job")
    job.write(job.home / ".gitconfig", GIT_DEFAULTS)
    slow_down(job, remote)
    job.recall("setup", "--yes", "--auto-sync")
    jobs_claude.save("[gotcha] Webhooks arrive twice\nThe gateway retries after five seconds.")
    shutil.rmtree(job.home)

    person.git("fetch", "-q")
    assert "The gateway retries" in claude.chat("Carry on.")[0]
    learned = {note["title"]: note["author"] for note in person.json("review")["learned"]}
    assert learned == {"Split refunds lose a cent": "Ana", "Webhooks arrive twice": "Claude Code"}
    refs = on_remote(person, remote, "for-each-ref").splitlines()
    assert [ref for ref in refs if not ref.endswith("refs/heads/recall-kb")] == branches_of_the_code


@pytest.mark.parametrize("kind", [Claude, Codex], ids=lambda kind: kind.name)
def test_in_ci_the_first_reply_can_save_though_the_server_is_slow_to_start(kind, person, model):
    agent = kind(person, model)
    person.recall("setup", "--host", kind.name, env={"CI": "true"})
    server = person.scripts / "recall-server"
    slow_server = person.write_script(person.home / "recall-server", f"sleep 3; exec '{server}'")
    settings = person.home / {"claude": ".claude.json", "codex": ".codex/config.toml"}[kind.name]
    impatient = settings.read_text().replace("mcp_optional_startup_grace_ms = 30000", "")
    settings.write_text(impatient.replace(str(server), str(slow_server)))
    agent.chat("Remember that.", agent.ours("save_memory", content=NOTE))
    assert person.titles() == ["Split refunds lose a cent"]
