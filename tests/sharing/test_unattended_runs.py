"""A run with nobody at the keyboard: its writes are on the remote when they return, and have an author."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.person import GIT_DEFAULTS, Person
from support.team import files_on, history_on, on_remote, slow_down, team

from kb_recall.sharing import waiting
from kb_recall.store.home import Home
from kb_recall.store.registry import require_project

CI = {"CI": "true"}
FAILED = "The push failed"


@pytest.fixture
def remote_and_bot(tmp_path):
    remote, bot = team(tmp_path, "Bot")
    bot.recall("config", "auto_sync", "true")
    return remote, bot


def tip(person, remote):
    return on_remote(person, remote, "rev-parse", "HEAD")


def forget_identity(person):
    person.write(person.home / ".gitconfig", GIT_DEFAULTS)


@pytest.mark.parametrize(
    "variables",
    [CI, {"CI": "1"}, {"CLAUDE_CODE_SESSION_ATTENDED": "0"}, {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}],
    ids=lambda variables: "-".join(*variables.items()),
)
def test_a_save_returns_once_a_slow_remote_has_it(remote_and_bot, variables):
    remote, bot = remote_and_bot
    slow_down(bot, remote)
    done = bot.run("recall", "save", "[gotcha] Webhooks arrive twice", env=variables)
    assert "Webhooks arrive twice" in history_on(bot, remote)
    assert done.stderr == ""


def test_every_kind_of_write_waits_in_the_server_and_in_the_cli(remote_and_bot):
    remote, bot = remote_and_bot
    tips = [tip(bot, remote)]

    def sent(result):
        tips.append(tip(bot, remote))
        assert tips[-1] != tips[-2], result
        return result

    note = sent(bot.save("[gotcha] Webhooks arrive twice", env=CI))
    sent(bot.recall("outcome", note, "--success", env=CI))
    sent(bot.recall("promote", note, "--yes", env=CI))
    sent(bot.recall("import", bot.write("AGENTS.md", "- Never round a refund twice.\n"), "--yes", env=CI))
    with bot.server(env=CI) as server:
        sent(server.call("save_memory", content="[decision] Tax is added last"))
        sent(server.call("update_readme", section="business_rules", content="- Coupons never stack."))
        sent(server.call("init_feature", name="Search", summary="Find products", slug="search"))
    sent(bot.recall("finish", "--yes", env=CI))


def test_the_hook_hands_the_cis_variables_to_a_server_that_lacks_them(remote_and_bot):
    remote, bot = remote_and_bot
    slow_down(bot, remote)
    forget_identity(bot)
    note = {"content": "[gotcha] Webhooks arrive twice"}
    with bot.server() as server:
        bot.hook("PreToolUse", tool_name="mcp__recall__save_memory", tool_input=note, env=CI | {"GITHUB_ACTOR": "octo"})
        assert FAILED not in server.call("save_memory", **note)
        assert "pay/memories-octo.md" in files_on(bot, remote)
    assert on_remote(bot, remote, "log", "-1", "--format=%an") == "octo"


def test_the_reply_says_that_the_push_failed_and_the_note_is_kept(remote_and_bot):
    remote, bot = remote_and_bot
    refusing = bot.write_script(remote / "hooks/pre-receive", "exit 1")
    with bot.server(env=CI) as server:
        reply = server.call("save_memory", content="[gotcha] Webhooks arrive twice")
        assert reply.startswith("Saved") and FAILED in reply and "rejected" in reply
        assert FAILED not in server.call("search_features", query="webhooks")
    assert FAILED in bot.run("recall", "save", "[idea] Batch the refunds", env=CI).stderr

    refusing.unlink()
    bot.recall("sync")
    assert "Webhooks arrive twice" in history_on(bot, remote)


def test_the_wait_has_an_end(remote_and_bot, monkeypatch):
    remote, bot = remote_and_bot
    bot.recall("config", "auto_sync", "false")
    bot.save("[gotcha] Webhooks arrive twice")
    slow_down(bot, remote, seconds=3)
    monkeypatch.setenv("HOME", str(bot.home))
    monkeypatch.setattr(waiting, "WAIT_SECONDS", 1)
    project = require_project(Home(str(bot.store)), str(bot.project))
    assert "did not take it within 1 seconds" in waiting.send([project])
    bot.recall("sync")  # it waits for the job, which goes on


@pytest.mark.parametrize("value", ["false", "0", ""])
def test_ci_set_to_false_is_a_person_who_is_not_kept_waiting(remote_and_bot, value):
    remote, bot = remote_and_bot
    bot.write_script(remote / "hooks/pre-receive", "exit 1")
    assert bot.run("recall", "save", "[idea] Batch the refunds", env={"CI": value}).stderr == ""


def test_nothing_is_sent_without_automatic_sync_or_for_a_personal_note(remote_and_bot):
    remote, bot = remote_and_bot
    before = tip(bot, remote)
    bot.recall("config", "auto_sync", "false")
    bot.save("[gotcha] Webhooks arrive twice", env=CI)
    with bot.server(env=CI) as server:
        server.call("save_memory", content="[decision] Tax is added last")
    bot.recall("config", "auto_sync", "true")
    bot.save("[preference] Short answers", env=CI)
    assert tip(bot, remote) == before


def test_runs_that_push_at_once_under_one_name_all_arrive(tmp_path):
    remote, *bots = team(tmp_path, "Bot", "Bot", "Bot")
    slow_down(bots[0], remote, seconds=0.5)
    findings = ["Ledgers round half to even", "Webhooks arrive twice", "Coupons never stack"]

    def work(bot, finding):
        bot.recall("config", "auto_sync", "true")
        return bot.run("recall", "save", f"[gotcha] {finding}", env=CI).stderr

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(work, bots, findings)) == ["", "", ""]
    journal = on_remote(bots[0], remote, "show", "HEAD:pay/memories-bot.md")
    assert [journal.count(finding) for finding in findings] == [1, 1, 1]


@pytest.mark.parametrize(
    ("variables", "author"),
    [
        (CI | {"GITHUB_ACTOR": "dependabot[bot]", "CLAUDECODE": "1"}, "dependabot[bot]"),
        (CI | {"GITLAB_USER_LOGIN": "ana.lima"}, "ana.lima"),
        (CI | {"CODEX_THREAD_ID": "1"}, "Codex"),
        ({"CLAUDE_CODE_SESSION_ATTENDED": "0"}, "Claude Code"),
        ({"CLAUDE_CODE_SESSION_ATTENDED": "1", "CLAUDECODE": "1", "USER": "ana"}, "ana"),
        (CI | {"USER": "runner"}, "runner"),
    ],
)
def test_an_author_is_found_where_git_knows_nobody(tmp_path, variables, author):
    bot = Person(tmp_path / "bot").register()
    forget_identity(bot)
    assert bot.json("save", "[gotcha] Webhooks arrive twice", env=variables)["author"] == author


def test_a_name_that_was_chosen_comes_before_the_actor(ana):
    assert ana.json("save", "[idea] Batch the refunds", env=CI | {"GITHUB_ACTOR": "octo"})["author"] == "Ana"
