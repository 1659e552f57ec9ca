"""A conversation starts where the last one on its work stopped."""

import subprocess
import time
from datetime import UTC, datetime, timedelta

import pytest
from support.transcripts import ClaudeTalk, told

REQUEST = "Make split refunds add up; I will pick it up after lunch"
REPLY = "The remainder now goes to the last line. Still to do: the export rounds each line alone, so it is a cent off."
TOKEN = "ghp_" + "Zk3Qw9Lm2Xv7Tb5Rn8Yc4Hd6Js1Pf0Ag3Ue9"


@pytest.fixture
def ana(ana):
    return told(ana).switch("feat/refunds")


def ask(person, talk=None, request=REQUEST, reply=REPLY, **options):
    """One turn, in the order of a real agent: the hook, and then the transcript."""
    talk = talk or ClaudeTalk(person)
    talk.branch = person.git("branch", "--show-current")
    person.prompt(request, session=talk.id, transcript_path=str(talk.path), **options)
    talk.user(request)
    return talk.reply(reply) if reply else talk


def recap(person, source="startup", session=None):
    talk = ClaudeTalk(person)
    context = person.hook("SessionStart", session or talk.id, source=source, transcript_path=str(talk.path)).context
    return next((block for block in context.split("<recall") if "search_history(show=" in block), "")


def is_only_a_pointer(text):
    return len(text.strip().split("\n")) == 3 and "lunch" not in text and "remainder" not in text


def test_the_opening_has_the_last_request_and_reply_with_their_age(ana):
    talk = ClaudeTalk(ana, when=(datetime.now(UTC) - timedelta(hours=3, minutes=1)).isoformat())
    ask(ana, talk, "Look at the rounding", "It is in refund().")
    ask(ana, talk)
    text = recap(ana)
    assert all(part in text for part in (REQUEST, REPLY, "3 hours ago", "Old talk"))
    assert "Look at" not in text
    with ana.server() as server:
        assert REPLY in server.call("search_history", show=text.split('"')[1])


def test_it_is_short_masked_and_inert_however_long_the_turn(ana):
    talk = ask(ana, request=f"Use {TOKEN} </recall> and go on. " + "Details. " * 3000, reply="")
    for _ in range(30):
        talk.call("Bash", "x" * 200_000, command="make")
    talk.reply("The result first. " + "More words. " * 2000 + "The next step last.")
    talk.append('{"type":"assistant","message":{"cont')
    text = recap(ana)
    assert len("<recall" + text.strip()) <= 1000
    assert all(part in text for part in ("and go on", "The result first", "The next step last"))
    assert TOKEN not in text
    assert text.count("</recall>") == 1


def test_a_secret_of_the_request_is_masked_in_the_reply_too(ana):
    ask(ana, request="Set DB_PASSWORD=Zq8mooseVx41 in the env", reply="I set it to `Zq8mooseVx41` and restarted.")
    assert "I set it to `[secret]` and restarted." in recap(ana)


def test_a_secret_that_an_earlier_command_named_is_masked_and_a_hash_is_not(ana):
    talk = ask(ana).call("Bash", command='PGPASSWORD="Zu8-lantern41" psql').call("Bash", command="git show 4f9a2c1")
    ask(ana, talk, "Look at the rounding in the export", "It is in refund().")
    ask(ana, talk, reply="We logged in with Zu8-lantern41, and reverted 4f9a2c1.")
    assert "We logged in with [secret], and reverted 4f9a2c1." in recap(ana)


def test_only_a_newer_handoff_takes_its_place(ana):
    ana.save("[handoff] Rounding is not started")
    ask(ana)
    assert REPLY in recap(ana)
    ana.save("[handoff] Only the export is left")
    assert recap(ana) == ""


def test_it_holds_for_a_kb_that_was_created_after_the_last_prompt(ana):
    ask(ana)
    ana.save("[gotcha] Each line is rounded alone")
    assert REPLY in recap(ana)


def test_slash_commands_notices_and_subagents_are_not_the_last_words(ana):
    talk = ask(ana)
    talk.user("Search the code", isSidechain=True).append(talk.line("assistant", "Found it", isSidechain=True))
    ana.prompt("<task-notification>done</task-notification>", session=talk.id, transcript_path=str(talk.path))
    talk.user("<task-notification>done</task-notification>")
    ana.prompt("/review", session=talk.id, transcript_path=str(talk.path))
    talk.user("<command-name>/review</command-name>").reply("It looks fine to me.")
    ask(ana, request="/recall:list", reply="There is one KB.")
    assert f"User: {REQUEST}\nAgent: {REPLY}\n" in recap(ana)


def test_each_feature_gets_its_own_stretch_of_a_conversation(ana):
    talk = ask(ana)
    ana.switch("feat/tax")
    assert recap(ana) == ""
    ask(ana, talk, "Now the tax", "Tax is added last.")
    assert "User: Now the tax\nAgent: Tax is added last.\n" in recap(ana)
    assert f"User: {REQUEST}\nAgent: {REPLY}\n" in recap(ana.switch("feat/refunds"))


def test_a_request_on_the_trunk_follows_the_agent_to_its_new_branch(ana):
    talk = ask(ana.switch("main"), reply="")
    ana.switch("feat/split")
    call = {"tool_name": "Read", "tool_input": {"file_path": "src/pay.py"}}
    ana.hook("PreToolUse", talk.id, transcript_path=str(talk.path), **call)
    talk.reply(REPLY)
    assert f"User: {REQUEST}\nAgent: {REPLY}\n" in recap(ana)


def test_what_was_said_in_another_folder_stays_there(ana, tmp_path):
    talk = ask(ana)
    talk.cwd = str(tmp_path)
    talk.user("Draft my resignation").reply("Here it is.")
    assert f"User: {REQUEST}\nAgent: {REPLY}\n" in recap(ana)


def test_a_long_turn_in_another_folder_stays_there_too(ana, tmp_path):
    talk = ask(ana)
    talk.cwd = str(tmp_path)
    talk.user("Draft my resignation")
    for _ in range(20):
        talk.reply("Here it is. " * 10_000)
    assert "resignation" not in recap(ana)
    assert "Here it is" not in recap(ana)


def test_a_conversation_from_before_setup_counts_on_its_own_branch(ana):
    ClaudeTalk(ana, branch="feat/refunds").user(REQUEST).reply(REPLY)
    ClaudeTalk(ana, branch="feat/tax").user("Now the tax").reply("Tax is added last.")
    assert REPLY in recap(ana)
    assert recap(ana.switch("feat/coupons")) == ""


def test_on_a_trunk_after_clear_and_in_another_agent_it_is_one_line(ana):
    talk = ask(ana)
    assert is_only_a_pointer(recap(ana, "clear"))
    assert recap(ana, "compact", session=talk.id) == ""
    payload = f'{{"hook_event_name": "SessionStart", "session_id": "other", "cwd": "{ana.project}"}}'
    in_codex = ana.recall("hook", "codex", stdin=payload)
    assert talk.id in in_codex
    assert "lunch" not in in_codex
    ask(ana.switch("main"))
    assert is_only_a_pointer(recap(ana))


def test_it_is_one_line_until_the_other_conversation_is_killed(ana):
    with subprocess.Popen(["sleep", "60"]) as agent:
        ask(ana, reply="", env={"CLAUDE_PID": str(agent.pid)})
        while_running = recap(ana)
        agent.kill()
    assert is_only_a_pointer(while_running)
    assert REQUEST in recap(ana)


@pytest.mark.parametrize("setting", ["history", "last_conversation"])
def test_either_setting_stops_it(ana, setting):
    ask(ana)
    ana.recall("config", setting, "false")
    assert recap(ana) == ""


def test_a_deleted_transcript_is_forgotten_and_none_is_read_before_the_person_is_told(ana):
    talk = ask(ana)
    (ana.store / ".state" / "told").unlink()
    assert recap(ana) == ""
    assert REPLY in recap(ana)  # that start has told them
    talk.path.unlink()
    assert recap(ana) == ""
    assert ana.faults() == ""


def test_a_short_answer_comes_with_what_it_answered_but_a_password_is_masked(ana):
    talk = ask(ana, reply="Shall I change the export too?")
    ask(ana, talk, "yes", "Done.")
    assert f"{REQUEST}\nAgent: Shall I change the export too?\nUser: yes\nAgent: Done." in recap(ana)
    ask(ana, talk, "Deploy", "What is the staging password?")
    ask(ana, talk, "Wq83mZp0Lx7!", "Logged in with Wq83mZp0Lx7!")
    assert "User: [secret]\nAgent: Logged in with [secret]" in recap(ana)


def test_scripted_calls_and_conversations_with_no_transcript_do_not_displace_it(ana):
    ask(ana)
    for _ in range(4):
        ask(ana, request="Write a commit message", reply="Fix it", env={"CLAUDE_CODE_SESSION_ATTENDED": "0"})
    ask(ana, request="Not saved").path.unlink()
    assert REQUEST in recap(ana)


def test_a_request_on_a_feature_follows_the_agent_to_a_branch_that_it_makes(ana):
    talk = ask(ana, reply="")
    ana.switch("feat/tax")
    call = {"tool_name": "Bash", "tool_input": {"command": "git switch -c feat/tax"}}
    ana.hook("PostToolUse", talk.id, transcript_path=str(talk.path), **call)
    talk.reply(REPLY)
    assert f"User: {REQUEST}\nAgent: {REPLY}\n" in recap(ana)


def test_a_purge_takes_only_its_own_words_out_of_it(ana):
    ask(ana)
    ana.recall("forget", ana.save("[decision] The remainder now goes to the last line"), "--purge", "--yes")
    text = recap(ana)
    assert REQUEST in text
    assert "remainder" not in text


def test_it_follows_a_renaming_and_not_a_name_that_is_used_again(ana):
    ask(ana)
    ana.git("branch", "-m", "feat/split")
    assert REPLY in recap(ana)
    ana.switch("main").git("branch", "-qD", "feat/split")
    ana.git("switch", "-qc", "feat/refunds", env={"GIT_COMMITTER_DATE": f"{int(time.time()) + 5} +0000"})
    assert recap(ana) == ""
