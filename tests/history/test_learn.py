"""`recall learn` picks what is likeliest to be worth a note, and offers nothing twice once it is gone through."""

import pytest
from support.transcripts import ClaudeTalk, told

CORRECTION = "No, never round each line. We round the total, because the bank does."
REFUSED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
TRAP = (
    "Send the refund key twice\n\nThe gateway silently ignores the first header, because its proxy does not handle it."
)


@pytest.fixture
def ana(ana):
    return told(ana)


def texts(person, *arguments):
    return {lead["kind"]: lead["text"] for lead in person.json("learn", *arguments)}


def fail_and_mend(person, port):
    talk = ClaudeTalk(person).user("Run the tests")
    talk.call("Bash", f"Exit code 1\nError: connection refused on port {port}", failed=True, command="npm test")
    talk.reply("The database is not up.").call("Bash", command="docker compose up -d db")
    talk.call("Bash", "12 passed", command="npm test")


def test_it_finds_each_kind_with_what_is_needed_to_judge_it(ana):
    ClaudeTalk(ana).user("Add the refund form").reply("I round each line.").user(CORRECTION).reply("Changed.")
    fail_and_mend(ana, 5432)
    fail_and_mend(ana, 5433)
    ana.commit(TRAP)
    ana.commit('Revert "Cache rates"\n\nThis reverts commit 1234567.\n\nRates change hourly, so invoices were wrong.')
    found = texts(ana)
    assert set(found) == {"correction", "failure", "trap", "revert"}
    assert all(part in found["correction"] for part in ("I round each line", CORRECTION))
    assert all(part in found["failure"] for part in ("connection refused", "docker compose up", "worked: npm test"))
    assert "Rates change hourly" in found["revert"]
    assert "failure in 2 conversations" in ana.recall("learn")


def test_everyday_talk_and_commits_are_not_offered(ana):
    talk = ClaudeTalk(ana).user("Add the refund form, and a test for it").reply("Never mind the old one; it is gone.")
    talk.user("Should we always round the total?").user("No, never mind for now, just go on")
    fail_and_mend(ana, 5432)  # in one conversation only
    ana.commit("Add the refund form\n\nIt has a field for the amount and one for the reason.")
    ana.commit('Revert "Cache rates"\n\nThis reverts commit 1234567890123456789012345678901234567890.')
    assert ana.json("learn") == []


def test_a_refusal_counts_in_any_language(ana):
    words = "Nein, die Migrationen laufen nur über das Skript."
    ClaudeTalk(ana).user("Migrate").call("Bash", REFUSED + words, failed=True, command="psql -f up.sql")
    assert words in texts(ana)["correction"]


def test_a_passage_comes_again_until_it_is_gone_through_and_then_never(ana):
    fail_and_mend(ana, 5432)
    fail_and_mend(ana, 5433)
    ana.commit(TRAP)
    before = ana.stored()
    printed = ana.recall("learn")
    assert ana.recall("learn") == printed

    ana.recall(*printed.rpartition("run: recall ")[2].split())
    assert ana.stored() == before
    ana.delete_cache()
    fail_and_mend(ana, 5434)
    ana.git("commit", "--amend", "--allow-empty", "-qm", TRAP, "--date", "2020-01-01T00:00")
    assert ana.json("learn") == []
    assert "ids" in ana.refusal("learn", "--done", "1")


def test_a_passage_that_a_note_cites_is_not_offered(ana):
    ana.commit(TRAP)
    source = ana.json("learn")[0]["source"]
    with ana.server() as server:
        server.call("save_memory", content="[gotcha] Repeat the idempotency key", source=source, slug="_project")
    assert ana.json("learn") == []


def test_the_output_stays_within_its_budget(ana):
    talk = ClaudeTalk(ana)
    for number in range(40):
        words = " ".join(f"topic{number}x{each}" for each in range(40))
        talk.reply("Words. " * 200).user(f"No, never do that. {words}")
    assert len(ana.json("learn")) == 20
    assert len(ana.recall("learn")) < 20_000


@pytest.mark.parametrize(
    ("between", "worked"),
    [
        (None, "npm ci && npm test"),
        ({"tool": "Bash", "command": "git status"}, "npm ci && npm test"),
        ({"tool": "Edit", "file_path": "src/pay.py", "old_string": "a", "new_string": "b"}, "npm ci && npm test -s"),
        (None, "npm ci && npm test || echo broken"),
        (None, "npm ci && npm test | tail"),
        (None, "npm ci"),
    ],
)
def test_a_failure_is_not_offered_with_a_fix_that_was_none(ana, between, worked):
    for _ in range(2):
        talk = ClaudeTalk(ana).call("Edit", file_path="src/pay.py", old_string="b", new_string="a")
        talk.call("Bash", "Error: connection refused on port 5432", failed=True, command="npm ci && npm test")
        if between:
            talk.call(**between)
        talk.call("Bash", command=worked)
    assert ana.json("learn") == []


def test_the_error_is_shown_and_not_the_advice_under_it(ana):
    output = "fatal: Unable to create 'index.lock'\nare terminated then try again. If it still fails, a git process"
    for _ in range(2):
        talk = ClaudeTalk(ana).call("Bash", output, failed=True, command="git pull")
        talk.call("Bash", command="rm .git/index.lock").call("Bash", command="git pull")
    assert "error: fatal: Unable to create" in texts(ana)["failure"]


def test_what_the_code_cannot_tell_comes_before_a_fixed_bug_and_chores_never(ana):
    ana.commit("Name the database\n\nThe health check fails on staging, where the database has another name.")
    ana.commit("Fix the cache\n\nIt silently failed, because a race caused it to be filled twice, even when warm.")
    ana.commit("docs: close a todo\n\nThe flaky tests no longer fail in CI, because the race is gone.")
    ana.commit("New layout (#5)\n\n* Add a sidebar\n\n* Revert it\n\nThis reverts commit 1234567.\n\n* Add a footer")
    ClaudeTalk(ana).user("It should not be in the header, but below it instead")
    subjects = [lead["text"].partition("\n")[0] for lead in ana.json("learn")]
    assert subjects == ["subject: Name the database", "subject: Fix the cache"]


def test_an_old_trap_comes_after_what_was_said_lately(ana):
    long_ago = "2014-04-24T12:00:00Z"
    ana.commit(TRAP, env={"GIT_AUTHOR_DATE": long_ago, "GIT_COMMITTER_DATE": long_ago})
    ClaudeTalk(ana).call("Bash", REFUSED + "Only Mira pushes to that branch", failed=True, command="git push")
    assert [lead["kind"] for lead in ana.json("learn")] == ["correction", "trap"]


def test_a_commit_and_its_squash_are_one_passage(ana):
    trap = f"{TRAP} Every refund then went out without a key, and retries paid customers again."
    ana.commit(trap)
    ana.commit(f"Refunds (#7)\n\n* {trap}\n\n* " + " ".join(f"step{number}" for number in range(30)))
    (lead,) = ana.json("learn")
    assert "No passage" in ana.refusal("learn", "--done", "123456789012")
    assert ana.json("learn", "--done", lead["id"], "123456789012") == {"done": [lead["id"]]}
    assert ana.json("learn") == []
