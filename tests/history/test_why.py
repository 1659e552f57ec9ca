"""`recall why`, `search_history` with a path, and `recall log --file`."""

import json
import random
import shutil
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from support.person import PAY, Person
from support.transcripts import ClaudeTalk, told

from kb_recall.history.shaping import _before
from kb_recall.store.anchor import LineRange

CHARGE, ROUNDED = "    return amount * 100", "    return round(amount * 100)"
REFUND, CAPPED = "    return -amount", "    return -min(amount, LIMIT)"


@pytest.fixture
def ana(ana):
    return told(ana)


def change(person, old, new, path="src/pay.py"):
    person.write(path, (person.project / path).read_text().replace(old, new))


def edited(person, old, new, request="Please change how we pay, as finance has asked", **options):
    """A conversation that makes this edit."""
    talk = ClaudeTalk(person, **options).user(request)
    talk.call("Edit", file_path=str(person.project / "src/pay.py"), old_string=old, new_string=new)
    change(person, old, new)
    return talk


def commits(person, path="src/pay.py", **options):
    found = person.json("why", path, **options)["commits"]
    return [(each["subject"], each["feature"], each["conversations"]) for each in found]


def test_it_gives_the_notes_commits_features_and_conversations(ana):
    note = ana.switch("feat/cents").save("[gotcha] Floats lose a cent", "--file", "src/pay.py::charge")
    ana.save("[rule] Refunds are negative", "--file", "src/pay.py::refund")
    reader = ClaudeTalk(ana).user("What does charge do?").call("Read", file_path=str(ana.project / "src/pay.py"))
    writer = edited(ana, CHARGE, ROUNDED)
    ana.commit("Round charges")

    answer = ana.json("why", "src/pay.py::charge")
    assert list(answer) == ["notes", "commits"]
    assert [each["id"] for each in answer["notes"]] == [note]
    assert answer["commits"][0] == {
        "id": ana.git("rev-parse", "HEAD"),
        "subject": "Round charges",
        "feature": "cents",
        "conversations": [writer.id],
    }
    assert commits(ana, "pay.py:9", cwd=ana.project / "src") == [("Start", None, [])]
    with ana.server() as server:
        text = server.call("search_history", path="src/pay.py:5")
    assert all(part in text for part in ("Floats lose", "Round charges", "feature cents", writer.id, "finance"))
    assert reader.id not in text


def test_whoever_wrote_the_line_comes_first_and_whoever_only_committed_is_named(ana):
    first, second = edited(ana, CHARGE, ROUNDED), edited(ana, "-amount", "-min(amount, LIMIT)")
    committer = ClaudeTalk(ana).user("Commit it").call("Bash", command="git commit -qam 'Round and cap'")
    ana.commit("Round and cap")
    assert commits(ana, "src/pay.py:5")[0][2][0] == first.id
    assert commits(ana, "src/pay.py:9")[0][2][0] == second.id
    assert set(commits(ana)[0][2]) == {first.id, second.id, committer.id}


def test_no_conversation_is_named_without_evidence(ana):
    path = str(ana.project / "src/pay.py")
    ClaudeTalk(ana).call("Edit", "No match", failed=True, file_path=path, old_string=CHARGE, new_string=ROUNDED)
    ClaudeTalk(ana).call("Edit", file_path=path, old_string=REFUND, new_string=CAPPED)  # it was thrown away
    ClaudeTalk(ana).call("Bash", "nothing to commit", failed=True, command='git commit -m "Round"')
    ClaudeTalk(ana).call("Bash", command='git commit -qm "Round the taxes"')
    later = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    edited(ana, CHARGE, ROUNDED, when=later)
    ana.commit("Round")
    assert commits(ana)[0] == ("Round", None, [])


def test_an_edit_in_a_worktree_that_has_been_removed_is_known(ana):
    edit = {"old_string": CHARGE, "new_string": ROUNDED}
    writer = ClaudeTalk(ana).call("Edit", file_path=".worktrees/ana/cents/src/pay.py", **edit)
    ana.write("vendor/src/pay.py", PAY)
    ClaudeTalk(ana).call("Edit", file_path="vendor/src/pay.py", **edit)
    change(ana, CHARGE, ROUNDED)
    ana.git("commit", "-qam", "Round")
    assert commits(ana)[0] == ("Round", None, [writer.id])


def test_a_file_written_whole_or_by_a_command_is_known(ana):
    whole = ClaudeTalk(ana).call("Write", file_path="src/pay.py", content=PAY.replace(CHARGE, ROUNDED))
    change(ana, CHARGE, ROUNDED)
    ana.commit("Round")
    by_shell = ClaudeTalk(ana).call("Bash", command="cat >> src/pay.py <<'EOF'\nLIMIT = 500\nEOF")
    ana.write("src/pay.py", PAY.replace(CHARGE, ROUNDED) + "LIMIT = 500\n")
    ana.commit("Limit")
    assert commits(ana)[:2] == [("Limit", None, [by_shell.id]), ("Round", None, [whole.id])]


@pytest.mark.parametrize("way", ["merge", "squash", "rebase", "fast-forward"])
def test_a_teammate_with_only_the_kb_gets_from_a_line_to_its_feature(ana, tmp_path, way):
    ana.switch("feat/cents").save("[gotcha] Floats lose a cent", "--file", "src/pay.py")
    writer = edited(ana, CHARGE, ROUNDED)
    ana.commit("Round charges")
    ana.switch("main")
    if way != "fast-forward":
        ana.write("README.md", "Shop\n")
        ana.commit("Explain")
    if way == "squash":
        ana.git("merge", "--squash", "feat/cents")
        ana.commit("Round charges (#7)")
    elif way == "rebase":
        ana.git("cherry-pick", "feat/cents")
    else:
        ana.git("merge", "-m", "Take it in", "feat/cents")
    assert commits(ana)[0][1:] == ("cents", [writer.id])

    ana.recall("finish", "cents", "--yes")
    ana.git("branch", "-D", "feat/cents")
    ana.git("mv", "src/pay.py", "src/billing.py")
    assert commits(ana, "src/billing.py")[0][1] == "cents"
    ana.commit("Rename")
    assert commits(ana, "src/billing.py:5")[0][1:] == ("cents", [writer.id])
    bo = Person(tmp_path / "bo", "Bo", clone_of=ana.project).register()
    shutil.copytree(ana.kb, bo.kb)
    assert [each[1:] for each in commits(bo, "src/billing.py:5")] == [("cents", []), (None, [])]
    assert [note["title"] for note in bo.json("why", "src/billing.py")["notes"]] == ["Floats lose a cent"]


def test_each_commit_of_a_stack_has_its_own_feature(ana):
    for branch, old, new in (("feat/cents", CHARGE, ROUNDED), ("feat/cap", REFUND, CAPPED)):
        ana.switch(branch).recall("init", branch.removeprefix("feat/"))
        change(ana, old, new)
        ana.commit(branch)
    assert [each[:2] for each in commits(ana)] == [("feat/cap", "cap"), ("feat/cents", "cents"), ("Start", None)]


def test_lines_are_those_of_the_working_tree(ana):
    change(ana, REFUND, CAPPED)
    ana.commit("Cap refunds")
    writer = edited(ana, "RETRIES = 1\n", "RETRIES = 1\nLIMIT = 500\nCURRENCY = 'EUR'\n")
    assert [each[0] for each in commits(ana, "src/pay.py:11")] == ["Cap refunds", "Start"]
    assert ana.json("why", "src/pay.py:2") == {"notes": [], "commits": [], "uncommitted": [writer.id]}


def test_lines_are_followed_through_any_uncommitted_change(tmp_path):
    chance = random.Random(14)
    old = [f"old {number}\n" for number in range(1, 13)]
    (tmp_path / "old").write_text("".join(old))
    for _ in range(20):
        new = [line for line in old if chance.random() < 0.7]
        for number in range(chance.randrange(5)):
            new.insert(chance.randrange(len(new) + 1), f"new {number}\n")
        (tmp_path / "new").write_text("".join(new))
        command = ["git", "diff", "--no-index", "-U0", "old", "new"]
        changes = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout
        for number, line in enumerate(new, 1):
            if line in old:
                assert _before(changes, LineRange(number, number)) == (old.index(line) + 1,) * 2


def test_a_shallow_clone_says_so_and_history_off_leaves_git_and_the_notes(ana, tmp_path):
    edited(ana, CHARGE, ROUNDED)
    ana.commit("Round")
    ana.recall("config", "history", "false")
    assert commits(ana) == [("Round", None, []), ("Start", None, [])]

    bo = Person(tmp_path / "bo", "Bo")
    shutil.rmtree(bo.project)
    bo.git("clone", "-q", "--depth", "1", ana.project.as_uri(), "shop", cwd=bo.home)
    assert "shallow" in bo.register().recall("why", "src/pay.py:5")


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("src/none.py", "Check the path"),
        ("src/pay.py:99", "9 lines"),
        ("src/pay.py:0", "9 lines"),
        ("src/pay.py::tax", "No definition"),
        ("../elsewhere.py", "outside"),
        ("", "Give a path"),
    ],
)
def test_what_is_not_there_is_refused(ana, path, words):
    assert words in ana.refusal("why", path)


@pytest.mark.parametrize("has_git", [False, True])
def test_a_project_with_no_commits_has_its_notes_and_conversations(tmp_path, has_git):
    bo = Person(tmp_path / "bo", "Bo")
    shutil.rmtree(bo.project / ".git")
    if has_git:
        bo.git("init", "-qb", "main")
    note = told(bo.register()).save("[gotcha] Floats lose a cent", "--file", "src/pay.py")
    writer = edited(bo, CHARGE, ROUNDED)
    answer = bo.json("why", "src/pay.py:5")
    assert ([each["id"] for each in answer["notes"]], answer["commits"]) == ([note], [])
    assert answer["uncommitted"] == [writer.id]


def test_log_lists_the_notes_on_a_file_or_a_folder(ana):
    old = ana.save("[gotcha] On charge", "--file", "src/pay.py::charge")
    ana.save("[gotcha] On all Python", "--file", "src/**/*.py")
    ana.save("[gotcha] On the docs", "--file", "docs/pay.md")
    ana.save("[gotcha] Never import pay.py twice")
    assert ana.titles("--file", "src/pay.py") == ["Never import pay.py twice", "On all Python", "On charge"]
    assert "On charge" not in ana.titles("--file", "src/pay.py::refund")
    assert ana.titles("--file", "docs") == ["On the docs"]
    ana.recall("forget", old, "--yes")
    assert "On charge" not in ana.titles("--file", "src/pay.py")
    assert "On charge" in ana.titles("--file", "src/pay.py", "--retired")


def test_log_follows_a_rename_and_a_place_may_have_a_column(ana):
    ana.save("[gotcha] On charge", "--file", "src/pay.py")
    ana.git("mv", "src/pay.py", "src/billing.py")
    ana.commit("Rename")
    assert ana.titles("--file", "src/billing.py") == ["On charge"]
    assert commits(ana, "src/billing.py:5:12:") == commits(ana, "src/billing.py:5")


STEPS = "    total = add_up(order)\n    fee = fee_for(order)\n    take(total + fee)\n"


def test_lines_that_a_commit_only_indented_do_not_name_their_first_writer(ana):
    edited(ana, f"{CHARGE}\n", STEPS)
    ana.commit("Take the fee")
    wrapper = edited(ana, STEPS, "    if not order.is_free:\n" + STEPS.replace("    ", "        "))
    ana.commit("Skip free samples")
    assert commits(ana)[0] == ("Skip free samples", None, [wrapper.id])


def test_boilerplate_does_not_name_whoever_wrote_it_first(ana):
    edited(ana, f"{CHARGE}\n", STEPS, when=(datetime.now(UTC) - timedelta(days=2)).isoformat())
    ana.commit("Take the fee")
    change(ana, f"{REFUND}\n", STEPS)
    ana.commit("Take it for refunds too")
    assert commits(ana)[0] == ("Take it for refunds too", None, [])


def test_the_request_is_the_last_that_says_what_was_wanted(ana):
    talk = ClaudeTalk(ana).user("Round each charge, as the bank does")
    talk.user("ok that sounds great. lets get this going")
    talk.call("AskUserQuestion", 'User has answered: "What would you like to do with this item?"="Start on it"')
    notice = {"task_id": "ab1", "description": "Explore the payment code", "task_type": "local_agent"}
    for operation in ("enqueue", "remove"):
        content = json.dumps(notice, separators=(",", ":"))
        talk.append(json.dumps({"type": "queue-operation", "operation": operation, "content": content}) + "\n")
    talk.user("yes").call("Edit", file_path="src/pay.py", old_string=CHARGE, new_string=ROUNDED)
    change(ana, CHARGE, ROUNDED)
    assert "user said: Round each charge" in ana.recall("why", "src/pay.py")
