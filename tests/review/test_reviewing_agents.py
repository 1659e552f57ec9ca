"""A diff brings the notes of its files, and a named branch or ticket its feature's warnings."""

import json

import pytest
from support.agents import Claude, Codex, Copilot, Cursor, Gemini, VsCode, another_project, each_host

from kb_recall.shell import diff_commands, diff_output

NOTE = "Amounts are in cents"


@pytest.fixture
def reviewer(ana):
    """On the trunk, whose opening does not hold the notes of feat/pay or of a finished feature."""
    ana.save(f"[decision] {NOTE}", "--file", "src/pay.py")
    ana.save("[decision] Tax is added last", "--file", "src/tax.py")
    ana.write("src/pay.py", "CENTS = 100\n")
    ana.commit()
    return ana.switch("main")


def after(person, command, output, session="one"):
    fields = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {"stdout": output}}
    return person.hook("PostToolUse", session, **fields).context


@pytest.mark.parametrize(
    "command",
    [
        "git diff main...feat/pay",
        "cd src && git --no-pager diff --stat main feat/pay -- pay.py | head -1",
        "git show feat/pay > /dev/null",
        "git show feat/pay:src/pay.py",
        "git log -p main..feat/pay",
        "gh pr diff feat/pay",
    ],
)
def test_a_diff_of_commits_brings_the_notes_of_its_files_alone(reviewer, command):
    heard = reviewer.tool("Bash", command=command).context
    assert NOTE in heard
    assert "Tax" not in heard
    assert reviewer.faults() == ""


def test_other_commands_bring_nothing_and_git_gets_no_option(reviewer):
    for command in ("echo 'git diff main...feat/pay'", "git diff main...unknown", "git log feat/pay", "gh pr diff 7"):
        assert reviewer.tool("Bash", command=command).context == ""
    assert NOTE in reviewer.tool("Bash", command="git diff --output=written main feat/pay").context
    assert not (reviewer.project / "written").exists()
    assert reviewer.faults() == ""


@each_host
def test_a_pull_requests_diff_is_read_from_the_output_on_every_host(reviewer, host):
    patch = reviewer.git("diff", "main...feat/pay")
    agent = host(reviewer)
    event, fields = {
        Claude: ("PostToolUse", {"tool_response": {"stdout": patch}}),
        Codex: ("PostToolUse", {"tool_response": patch}),
        VsCode: ("PostToolUse", {"tool_response": patch}),
        Gemini: ("AfterTool", {"tool_response": {"llmContent": f"Output: {patch}\nProcess Group PGID: 1"}}),
        Cursor: ("postToolUse", {"tool_output": json.dumps({"output": patch, "exitCode": 0})}),
        Copilot: ("postToolUse", {"toolResult": {"textResultForLlm": f"{patch}\n<exited with exit code 0>"}}),
    }[host]
    arguments = {"command": "gh pr diff 7"}
    if host is Copilot:
        fields |= {"toolName": agent.shell_tool, "toolArgs": arguments}
    else:
        fields |= {"tool_name": agent.shell_tool, "tool_input": arguments}
    assert NOTE in str(agent.send(event, **fields))
    assert NOTE not in str(agent.send(event, **fields))


def test_another_repositorys_diff_brings_nothing(reviewer):
    patch = reviewer.git("diff", "main...feat/pay")
    blog = another_project(reviewer)
    reviewer.git("remote", "add", "origin", "git@example.com:acme/shop.git")
    for command in (f"git -C {blog} diff", "cd ../blog && git show", "gh pr diff 7 -R acme/blog"):
        assert after(reviewer, command, patch) == ""
    assert NOTE in after(reviewer, "gh pr diff https://example.com/acme/shop/pull/7", patch)


def test_a_guard_leads_a_large_diffs_notes_and_stops_nothing(reviewer):
    reviewer.save("[rule] Never edit the client", "--guard", "--file", "zz/")
    for number in range(6):
        reviewer.save(f"[gotcha] Warning number {number} {'abcdef'[number] * 9}", "--file", "src/*.py")
    reviewer.switch("feat/pay")
    for number in range(400):
        reviewer.write(f"src/m{number}.py", "")
    reviewer.write("zz/api.py", "")
    reviewer.commit()
    heard = reviewer.switch("main").tool("Bash", command="git diff main...feat/pay")
    assert heard.decision == ""
    assert "Never edit the client" in heard.context.split("\n")[2]
    assert len(heard.context) <= 2000


@pytest.mark.parametrize(
    "options",
    ["-p", "--no-prefix", "--color", "--stat", "--numstat", "--name-status", "--raw", "--compact-summary"],
)
def test_every_form_of_gits_output_gives_the_files(ana, options):
    for name in ('a/é "x".py', "with space/b c.py"):
        ana.write(name, "-- a/not.py\n++ b/not.py\n")
    ana.write("logo.png", b"\0\1")
    ana.git("mv", "src/pay.py", "src/till.py")
    ana.commit()
    printed = ana.run("git", "diff", options, "main").stdout
    paths = diff_output.paths_in(printed, lists_files=True)
    assert {'a/é "x".py', "with space/b c.py", "logo.png", "src/pay.py", "src/till.py"} <= set(paths)
    assert "not.py" not in paths


def test_options_after_a_substitution_count():
    [command] = diff_commands.seemingly_in("git diff $(git merge-base main HEAD) --stat")
    assert command.lists_files
    assert diff_commands.seemingly_in("echo $(git diff main)")


def test_glabs_diff_and_a_list_from_gh_are_read(reviewer):
    assert NOTE in after(reviewer, "glab mr diff 7", "--- src/pay.py\n+++ src/pay.py\n@@ -1 +1 @@\n-a\n+b\n")
    assert NOTE in after(reviewer, "gh pr diff 7 --name-only", "README.md\nsrc/pay.py\n", "two")
    assert NOTE in after(reviewer, "gh pr view 7 --json title,files", '{"files":[{"path":"src/pay.py"}]}', "three")


def test_a_prompt_that_names_a_branch_or_ticket_brings_that_features_warnings(ana):
    ana.save("[gotcha] Webhooks arrive twice")
    ana.save("[idea] Try batching")
    ana.write(ana.kb / "pay/README.md", "---\nbranches: [feat/pay, login]\ntickets: [SHOP-412, '#77']\n---\n")
    ana.switch("main")
    naming = ["Review feat/pay.", "see origin/feat/pay...main", "Is shop-412 done?", "Fix #77", "the `login` branch"]
    not_naming = ["Review feat/pay-v2", "open feat/pay/x.py", "SHOP-4120", "line 77", "the login is slow"]
    for session, prompt in enumerate(naming + not_naming):
        heard = ana.prompt(prompt, session=str(session)).context
        assert ("Webhooks arrive twice" in heard) == (prompt in naming), prompt
        assert "batching" not in heard
    assert "Webhooks" not in ana.prompt("And SHOP-412?", session="0").context
