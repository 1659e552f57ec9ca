"""Corrections that two people make before either has synced lose nothing."""

import pytest
from support.team import shared_files, sync_all, team


@pytest.fixture
def pair(tmp_path):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    return ana, bo


def test_of_two_notes_merged_into_each_other_one_stays_with_all_triggers(pair):
    ana, bo = pair
    first = ana.save("[gotcha] Deploys wipe the cache", "--command", "make deploy")
    second = ana.save("[gotcha] The cache is lost on release", "--command", "make release")
    sync_all(ana, bo)
    ana.recall("merge", first, second, "--yes")
    bo.recall("merge", second, first, "--yes")
    sync_all(ana, bo)
    assert ana.titles() == bo.titles()
    assert len(ana.titles()) == 1
    assert shared_files(ana) == shared_files(bo)
    for person, command in [(ana, "make deploy"), (bo, "make release")]:
        assert "cache" in person.tool("Bash", command=command).context


@pytest.mark.parametrize("guard_comes_first", [True, False])
def test_a_rewording_gets_the_guard_that_a_teammate_set_meanwhile(pair, guard_comes_first):
    ana, bo = pair
    note = ana.save("[constraint] Ask before a deploy")
    sync_all(ana, bo)
    if guard_comes_first:
        bo.recall("edit", note, "--guard", "--command", "make deploy")
    ana.recall("edit", note, "--text", "Ask the lead before a deploy")
    (reworded,) = ana.json("log")
    ana.recall("edit", reworded["id"], "--text", "Ask the release manager before a deploy")
    if not guard_comes_first:
        bo.recall("edit", note, "--guard", "--command", "make deploy")
    sync_all(ana, bo)
    assert shared_files(ana) == shared_files(bo)
    assert ana.titles() == ["Ask the release manager before a deploy"]
    assert ana.tool("Bash", command="make deploy").decision == "deny"


def test_a_trigger_that_a_rewording_replaced_does_not_return(pair):
    ana, bo = pair
    note = ana.save("[gotcha] Deploys wipe the cache")
    ana.recall("edit", note, "--command", "make deploy")
    ana.recall("edit", note, "--text", "Releases wipe the cache", "--command", "make release")
    bo.save("[idea] Something to merge")
    sync_all(ana, bo)
    assert "cache" not in bo.tool("Bash", command="make deploy").context
    assert "Releases wipe the cache" in bo.tool("Bash", command="make release").context
