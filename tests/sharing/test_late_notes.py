"""Notes that were saved to a feature while the news of its end was on its way."""

import pytest
from support.team import sync_all, team


@pytest.fixture
def pair(tmp_path):
    """Both have Ana's feature on chore/deps."""
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    ana.switch("main").switch("chore/deps").commit()
    ana.save("[handoff] Handoff of Ana")
    sync_all(ana, bo)
    return ana, bo


@pytest.mark.parametrize(
    ("how", "is_bo_first", "route"),
    [(["--abandoned"], False, "sync"), ([], True, "sync"), ([], False, "--rebase"), ([], True, "--no-rebase")],
)
def test_those_of_a_new_branch_with_the_old_name_move_to_its_own_kb(pair, how, is_bo_first, route):
    ana, bo = pair
    ana.recall("finish", *how, "--yes")
    bo.switch("main").switch("chore/deps")
    rule = bo.save("[rule] MUST pin urllib3", "--keyword", "urllib3")
    assert bo.save("[rule] MUST pin urllib3", "--file", "src/pay.py") == rule
    bo.recall("promote", bo.save("[decision] We vendor six"))
    bo.save("[handoff] Handoff of Bo")
    if is_bo_first:
        bo.recall("sync")
    ana.recall("sync")
    if route == "sync":
        told = bo.recall("sync")
    else:
        bo.commit(cwd=bo.kb)
        told = bo.run("git", "pull", "--no-edit", route, cwd=bo.kb).stderr
        bo.git("push", cwd=bo.kb)
    assert "3 notes of yours, now moved to chore-deps" in told
    assert "Handoff of Bo" in bo.opening()
    assert "We vendor six" in bo.opening()
    assert "MUST pin urllib3" in bo.tool("Read", file_path="src/pay.py").context
    assert "Removed" not in ana.recall("sync")
    sync_all(bo, ana)
    assert "MUST pin urllib3" in ana.titles("--feature", "chore-deps")
    assert "MUST pin urllib3" not in ana.titles("--feature", "deps")


@pytest.mark.parametrize("sign", ["her branch", "an earlier note"])
def test_those_of_the_same_work_stay_and_their_writer_is_told_once(pair, sign):
    ana, bo = pair
    if sign == "her branch":
        bo.git("fetch", "-q")
        bo.git("switch", "-q", "chore/deps")
    else:
        bo.switch("main").switch("chore/deps").save("[idea] Seen in time")
        sync_all(bo, ana)
    bo.save("[rule] MUST pin urllib3")
    ana.recall("finish", "--abandoned", "--yes")
    assert "had not seen" not in ana.recall("sync")
    assert "1 note of yours. To have them all delivered again, run `recall finish deps --reopen`" in bo.recall("sync")
    assert bo.recall("sync") == "Up to date.\n"
    bo.recall("finish", "deps", "--reopen", "--yes")
    assert "MUST pin urllib3" in bo.opening()
