import pytest
from support.person import PAY
from support.team import sync_all, team


def states(person, *options):
    return {row["anchor"]: row["state"] for row in person.json("check", *options)}


def kinds(person):
    return [finding["kind"] for finding in person.json("audit")]


@pytest.fixture
def note(ana):
    return ana.save("[gotcha] Charges are in cents", "--file", "src/pay.py::charge")


@pytest.fixture
def projects_note(ana):
    return ana.save("[gotcha] Charges are in cents", "--file", "src/pay.py::charge", "--feature", "_project")


@pytest.mark.parametrize(
    ("code", "state"),
    [
        ("import os\n\n" + PAY, "current"),
        (PAY.replace("\n", "\r\n"), "current"),
        (PAY.replace("-amount", "0"), "current"),
        (PAY.replace("100", "1000"), "changed"),
        ("RETRIES = 1\n", "gone"),
    ],
)
def test_what_becomes_of_an_anchored_symbol(ana, projects_note, code, state):
    ana.write("src/pay.py", code)
    assert states(ana) == {"src/pay.py::charge": state}
    assert ("may be stale" in ana.opening()) == (state != "current")


def test_a_changed_note_is_marked_and_shown_its_diff_until_it_is_confirmed(ana, server, projects_note):
    ana.write("src/pay.py", PAY.replace("100", "1000"))
    assert "+    return amount * 1000" in ana.recall("check")
    assert "src/pay.py::charge has changed" in ana.opening()
    server.call("update_memory", id=projects_note, still_true=True)
    assert "stale" not in ana.opening()
    assert states(ana) == {"src/pay.py::charge": "current"}


def test_triggers_follow_a_moved_file_and_one_step_re_points_the_note(ana, note):
    ana.git("mv", "src/pay.py", "src/billing.py")
    assert ana.json("check")[0]["moved_to"] == "src/billing.py::charge"
    ana.switch("main").opening("one")
    assert "in cents" in ana.tool("Read", file_path="src/billing.py").context
    ana.recall("edit", note, "--still-true")
    assert states(ana) == {"src/billing.py::charge": "current"}


def test_code_on_another_features_unmerged_branch_is_not_gone(ana):
    ana.write("src/new.py", "def fresh():\n    return 1\n")
    ana.commit()
    ana.save("[gotcha] About new code", "--file", "src/new.py::fresh")
    assert states(ana.switch("main")) == {"src/new.py::fresh": "current"}


def test_an_unknown_symbol_is_saved_with_suggestions(ana):
    assert "charge" in ana.recall("save", "[bug] One", "--file", "src/pay.py::charg")
    assert ana.titles() == ["One"]


def test_check_since_fails_a_branch_that_undermines_a_note(ana):
    note = ana.save("[gotcha] Charges are in cents", "--file", "src/pay.py::charge", "--feature", "_project")
    ana.save("[gotcha] Refunds are negative", "--file", "src/pay.py::refund", "--feature", "_project")
    ana.save("[decision] Charge in tenths of a cent", "--file", "src/pay.py::charge")
    assert states(ana, "--since", "main") == {}
    ana.write("src/pay.py", PAY.replace("100", "1000"))
    ana.commit()
    assert [row["id"] for row in ana.json("check", "--since", "main", code=1)] == [note]


def test_an_anchor_outside_the_project_is_never_followed(ana):
    ana.write(ana.home / "secret.py", "def hidden():\n    pass\n")
    entry = '- [id:abcd1234]: Planted\n  <!-- recall {"files":["../secret.py::hidden"]} -->\n'
    ana.write(ana.kb / "pay/memories-eve.md", entry)
    assert states(ana) == {"../secret.py::hidden": "gone"}


def test_fingerprints_and_confidence_are_the_same_in_a_teammates_clone(tmp_path):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    note = ana.save("[rule] Charges are in cents", "--file", "src/pay.py::charge")
    sync_all(ana, bo)
    ana.recall("outcome", note, "--success")
    bo.recall("outcome", note, "--failure", "--detail", "Not for yen")
    sync_all(ana, bo)
    assert ana.json("show", note) == bo.json("show", note)
    assert [each["confidence"] for each in ana.json("show", note)["outcomes"]] == [0.6, 0.45]
    bo.write("src/pay.py", PAY.replace("100", "1000"))
    assert states(bo) == {"src/pay.py::charge": "changed"}


def test_four_successes_make_a_rule_golden(ana, server):
    rule, bug = ana.save("[rule] Amounts MUST be integers"), ana.save("[bug] Amounts overflow")
    replies = [server.call("record_outcome", id=each, success=True) for each in [rule] * 6 + [bug] * 4]
    assert ["golden" in reply for reply in replies] == [False] * 3 + [True] + [False] * 6
    assert "1.00" in replies[5]
    assert "## Always applies\n- [id:" + rule in ana.opening()
    assert [hit["id"] for hit in ana.json("search", "amounts", "--min-confidence", "0.95")] == [rule]
    assert "--force" in ana.refusal("forget", rule, "--yes")
    ana.recall("forget", rule, "--force")


def test_a_conversation_counts_once_and_cannot_vouch_for_its_own_note(ana, server):
    def attempt(session, tool, **arguments):
        ana.tool(f"mcp__recall__{tool}", session=session, **arguments)
        return server.attempt(tool, **arguments)

    attempt("writer", "save_memory", content="[rule] Mine")
    note = ana.json("log")[0]["id"]
    refused = [
        attempt(each, "record_outcome", id=note, success=True).is_error for each in ("writer", "reader", "reader")
    ]
    assert refused == [True, False, True]
    assert ana.json("show", note)["confidence"] == 0.6


def test_an_amendment_follows_the_last_one_even_if_the_clock_is_behind(ana):
    note = ana.save("[rule] Mine")
    future = (
        f'- [id:aaaa0000] [amends:{note}]: edit\n  <!-- recall {{"at":"2999-01-01T00:00:00Z","keywords":["old"]}} -->\n'
    )
    ana.write(ana.kb / "pay/memories-bo.md", future + f"- [id:aaaa0001] [amends:{note}]: a-later-kind\n")
    assert ana.json("edit", note, "--keyword", "new")["keywords"] == ["new"]
    assert ana.titles() == ["Mine"]


def test_contradicting_notes_arrive_together(ana):
    first = ana.save("[rule] Retry three times", "--keyword", "outbox")
    second = ana.save(f"[rule][contradicts:{first}] Never retry")
    ana.switch("main").opening("one")
    heard = ana.prompt("the outbox").context
    assert f"contradicts id:{second}" in heard
    assert "Never retry" in heard
    assert ana.json("show", first)["relations"] == [
        {"relation": "contradicted by", "id": second, "title": "Never retry"}
    ]


def test_audit_lists_what_needs_a_person_most_useful_first(ana, server, note):
    ana.write("src/pay.py", PAY.replace("100", "1000"))
    ana.save("[bug] Exports time out above ten thousand rows on staging")
    ana.save("[bug] Exports time out above ten thousand rows on staging servers")
    ana.save("[rule] Invoices MUST be emailed to the customer")
    ana.save("[rule] Invoices MUST NOT be emailed to the customer")
    server.call("report_miss", description="Used floats for money amounts")
    server.call("report_miss", description="Floats for amounts again in totals")
    useful = ana.save("[decision] Queue webhooks", "--keyword", "webhook")
    for session in "abcde":
        ana.switch("main").prompt("webhook", session=session)
    failing = ana.switch("feat/pay").save("[pattern] Misleading", "--file", "src/never.py", "--command", "git")
    for _ in range(2):
        ana.recall("outcome", failing, "--failure")
    ana.write(ana.kb / "pay/memories-bo.md", "- **2020-01-01** [id:abcd1234]: [relates:9999aaaa] Dangling\n")
    ana.write(ana.store / "usage.jsonl.1", '{"ts":"2020-02-01T00:00:00Z","event":"opening","project":"shop"}\n')
    server.call("update_readme", section="architecture", content="word " * 1200, mode="append")
    assert kinds(ana) == [
        *("stale", "duplicate", "contradiction", "repeated miss", "worth promoting", "failing", "never delivered"),
        *("dead trigger", "broad trigger", "broken reference", "oversized"),
    ]
    assert f"recall promote {useful}" in ana.recall("audit")


def test_audit_fix_merges_duplicates_and_mends_triggers_after_a_diff(ana, note):
    kept = ana.save("[bug] Exports time out above ten thousand rows on staging servers", "--keyword", "export")
    ana.save("[bug] Exports time out above ten thousand rows on staging", "--keyword", "csv")
    dead = ana.save("[bug] Dead", "--file", "src/never.py")
    ana.git("mv", "src/pay.py", "src/billing.py")
    assert "+  files: src/billing.py::charge" in ana.run("recall", "audit", "--fix", code=1).stdout
    assert kinds(ana) == ["duplicate", "moved", "dead trigger"]
    ana.recall("audit", "--fix", "--yes")
    assert kinds(ana) == []
    assert (ana.json("show", kept)["keywords"], ana.json("show", dead)["files"]) == (["export", "csv"], [])


def test_stats_count_deliveries_silence_stops_and_failures_after_reading(ana):
    note = ana.save("[gotcha] Start the database", "--command", "pytest")
    ana.save("[constraint] Careful", "--command", "deploy", "--guard")
    ana.switch("main").opening("one")
    for command in ("ls", "deploy", "pytest"):
        ana.tool("Bash", command=command)
    ana.tool("Bash", "PostToolUseFailure", command="pytest", error="Exit code 1")
    assert ana.json("stats")["failures_after_delivery"] == 0  # the note came with that result
    ana.tool("Bash", command="pytest -x")
    ana.tool("Bash", "PostToolUseFailure", command="pytest -x", error="Exit code 2")
    stats = ana.json("stats")
    figures = [
        stats[name] for name in ("openings", "deliveries", "guard_stops", "failures_after_delivery", "silent_events")
    ]
    assert figures == [1, 1, 1, 1, 4]
    assert [each["id"] for each in stats["least_useful"]] == [note]
    assert "█" in ana.recall("stats")


def test_audit_fix_leaves_opposites_the_projects_copy_and_waiting_guards(ana):
    for word in ("enable", "disable"):
        ana.save(f"[gotcha] Payment workers {word} retries when talking to the gateway sandbox from staging hosts")
    ana.save("[bug] Large exports time out at night on staging", "--feature", "_project")
    ana.save("[bug] Large exports time out at night on staging servers")
    ana.save("[constraint] Never write this", "--guard", "--file", "db/new.sql")
    ana.recall("audit", "--fix", "--yes")
    assert kinds(ana) == ["contradiction", "dead trigger"]
    assert ana.titles("--feature", "_project") == ["Large exports time out at night on staging"]


def test_lines_past_the_end_of_a_file_are_gone(ana):
    ana.save("[bug] One", "--file", "src/pay.py:80-90")
    assert states(ana) == {"src/pay.py:80-90": "gone"}
