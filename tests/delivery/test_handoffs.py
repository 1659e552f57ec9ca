"""A handoff replaces only the one that it continues, and is given only while its work goes on."""

from datetime import UTC, datetime, timedelta

import pytest


def hand_over(person, title, session=""):
    return person.save(f"[handoff] {title}\nNext step of {title}.", env={"CLAUDE_CODE_SESSION_ID": session})


def test_two_conversations_on_a_feature_keep_a_handoff_each(ana):
    hand_over(ana, "First")
    assert "First" in ana.opening("api")
    assert "First" in ana.opening("web")
    hand_over(ana, "API half done", "api")
    hand_over(ana, "Web half done", "web")
    hand_over(ana, "API nearly done", "api")
    assert ana.titles() == ["API nearly done", "Web half done"]

    opening = ana.opening("next")
    assert "Next step of API nearly done" in opening
    assert "Web half done (Ana, " in opening
    assert "Next step of Web" not in opening
    hand_over(ana, "API done", "next")
    assert ana.titles() == ["API done", "Web half done"]


def test_a_handoff_that_was_only_listed_or_loaded_is_not_replaced(ana, server):
    ana.save("[handoff] Only a title", env={"CLAUDE_CODE_SESSION_ID": "first"})
    hand_over(ana, "Leading", "second")
    assert "Only a title" in ana.opening("third")
    server.call("load_feature_context", _meta={"sessionId": "third"})
    server.call("save_memory", content="[handoff] Goes on", _meta={"sessionId": "third"})
    assert ana.titles() == ["Goes on", "Only a title"]


def test_with_no_conversation_the_newest_is_replaced_unless_another_is_named(ana):
    oldest = hand_over(ana, "One", "one")
    hand_over(ana, "Two", "two")
    hand_over(ana, "Three")
    assert ana.titles() == ["Three", "One"]
    ana.save(f"[handoff][supersedes:{oldest}] Four")
    assert ana.titles() == ["Four", "Three"]


def test_on_a_trunk_only_ones_own_or_a_named_handoff_is_replaced(ana):
    ana.switch("main")
    flaky = hand_over(ana, "Flaky test")
    assert "Flaky test" in ana.opening("upgrade")
    hand_over(ana, "Upgrade begun", "upgrade")
    hand_over(ana, "Upgrade done", "upgrade")
    hand_over(ana, "Typos")
    assert ana.titles() == ["Typos", "Upgrade done", "Flaky test"]
    ana.save(f"[handoff][supersedes:{flaky}] Flaky test found")
    assert ana.titles() == ["Flaky test found", "Typos", "Upgrade done"]


def test_after_a_compaction_a_conversations_own_handoff_leads(ana):
    ana.switch("main")
    hand_over(ana, "Mine", "mine")
    hand_over(ana, "Theirs", "theirs")
    opening = ana.hook("SessionStart", "mine", source="compact").context
    assert "Next step of Mine" in opening
    assert "Next step of Theirs" not in opening


@pytest.mark.parametrize(
    ("branch", "slug", "is_old_one_given"), [("main", "_project", False), ("feat/pay", "pay", True)]
)
def test_handoffs_on_a_trunk_are_left_out_after_two_weeks(ana, branch, slug, is_old_one_given):
    ana.switch(branch).save("[gotcha] Cents get lost")
    ana.opening("running")
    dates = {days: (datetime.now(UTC) - timedelta(days=days)).date() for days in (12, 16)}
    journal = "".join(f"- **{date}** [handoff] From {days} days ago\n" for days, date in dates.items())
    ana.write(ana.kb / slug / "memories-bo.md", journal)
    for given in (ana.prompt(session="running").context, ana.opening()):
        assert "From 12 days ago" in given
        assert ("From 16 days ago" in given) is is_old_one_given
    assert ("Not shown in full: 1 more" in ana.opening()) is is_old_one_given


@pytest.mark.parametrize("how", [[], ["--abandoned"]])
def test_nothing_brings_a_finished_features_handoff(ana, how):
    text = "[handoff] Ledger reconciliation is half wired\nNext, change src/pay.py."
    note = ana.save(text, "--file", "src/pay.py", "--keyword", "ledger", "--command", "^make", "--always")
    ana.recall("finish", *how, "--yes")
    for branch in ("feat/pay", "main", "feat/other"):
        ana.switch(branch)
        heard = [
            ana.opening(branch),
            ana.prompt("is the ledger reconciliation half wired in src/pay.py?", session=branch).context,
            ana.tool("Read", session=branch, file_path="src/pay.py").context,
            ana.tool("Bash", session=branch, command="make").context,
        ]
        assert note not in "".join(heard)
    assert ana.json("show", note)["id"] == note
    ana.recall("finish", "pay", "--reopen", "--yes")
    assert note in ana.switch("feat/pay").opening()


def test_a_trunks_handoff_is_neither_missed_nor_offered_for_replacement_on_a_feature(ana):
    ana.switch("main").save("[handoff] Ledger export half done")
    assert "resembles" not in ana.switch("feat/pay").recall("save", "[handoff] Ledger export half done again")
    assert "Not shown in full" not in ana.opening()
