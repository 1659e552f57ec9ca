"""Two people's branches may bear one name. A name that anybody might pick retires nobody's handoff."""

import pytest
from support.team import team_on_the_codes_remote


@pytest.fixture
def pair(tmp_path):
    """Ana is on fix/tests, with a commit that she has not pushed. Bo is on main."""
    _, ana, bo = team_on_the_codes_remote(tmp_path, "Ana", "Bo")
    work(ana.switch("main").switch("fix/tests"), "pager")
    ana.save("[handoff] Ana's first")
    return ana, bo.switch("main")


def work(person, name):
    person.write(name, name)
    person.commit(name)


def publish(person, *options):
    person.git("push", "-qu", *options, "origin", "HEAD")


def send(sender, receiver):
    sender.recall("sync")
    receiver.git("fetch", "-q", "--prune")
    receiver.recall("sync")


def test_a_teammate_who_checks_the_branch_out_goes_on_with_it_even_once_it_is_rewritten(pair):
    ana, bo = pair
    publish(ana)
    send(ana, bo)
    bo.git("switch", "-q", "fix/tests")
    ana.git("commit", "-q", "--amend", "--reset-author", "-m", "Reworded")
    publish(ana, "--force")
    bo.git("fetch", "-q")
    assert "Ana's first" in bo.opening("one")
    bo.save("[handoff] Bo's", env={"CLAUDE_CODE_SESSION_ID": "one"})
    send(bo, ana)
    assert ana.titles() == ["Bo's"]
    ana.save("[handoff] Ana's second")
    assert ana.titles() == ["Ana's second"]


def test_where_nothing_shows_either_both_handoffs_stay_until_a_person_links_them(pair):
    ana, bo = pair
    send(ana, bo)
    work(bo.switch("fix/tests"), "types")
    publish(bo)
    assert "recall link tests" in bo.recall("save", "[handoff] Bo's first")
    send(bo, ana)
    ana.save("[handoff] Ana's second")
    send(ana, bo)
    assert bo.titles() == ["Ana's second", "Bo's first"]
    with bo.server() as server:
        server.call("update_feature_index", slug="tests", field="branch", value="fix/tests", append=True)
    bo.save("[handoff] Bo's second")
    assert bo.titles() == ["Bo's second"]


@pytest.mark.parametrize("has_heard", [True, False])
def test_a_distinctive_name_is_the_same_work_until_git_says_otherwise(pair, has_heard):
    ana, bo = pair
    ana.switch("main").switch("feat/refunds").save("[handoff] Refunds begun")
    if has_heard:
        send(ana, bo)
    bo.switch("feat/refunds").save("Refunds are rounded last")
    send(ana, bo)
    bo.save("[handoff] Refunds go on")
    assert "Refunds begun" not in bo.titles()


@pytest.mark.parametrize("has_heard", [True, False])
def test_branches_that_share_no_commit_get_a_kb_each(pair, has_heard):
    ana, bo = pair
    publish(ana)
    if has_heard:
        send(ana, bo)
    work(bo.switch("fix/tests"), "types")
    assert "Ana's first" not in bo.opening()
    bo.save("[handoff] Bo's first")
    send(ana, bo)
    send(bo, ana)
    assert [person.json("use")["kb"] for person in pair] == ["tests", "fix-tests"]
    assert ana.titles() == ["Bo's first", "Ana's first"]

    work(bo, "more")
    bo.git("branch", "-qm", "elsewhere")
    bo.git("switch", "-q", "fix/tests")
    assert bo.json("use")["kb"] == "tests"


def test_a_shared_ticket_retires_no_handoff_and_a_person_can_part_them(pair):
    ana, bo = pair
    ana.switch("main").switch("feat/SHOP-42-colour").save("[handoff] Colours")
    send(ana, bo)
    assert "Retired" not in bo.switch("fix/SHOP-42-docs").recall("save", "[handoff] Docs")
    bo.switch("main").switch("fix/tests").recall("init", "Types", "--branch", "fix/tests")
    assert bo.json("use")["kb"] == "types"
    assert "fix/tests" in (bo.kb / "tests/README.md").read_text()


def test_the_author_replaces_their_own_handoff_and_not_a_reviewers(pair):
    ana, bo = pair
    publish(ana)
    send(ana, bo)
    bo.git("switch", "-q", "--detach", "origin/fix/tests")
    bo.save("[handoff] Bo's look")
    send(bo, ana)
    ana.opening("next")
    ana.save("[handoff] Ana's second", env={"CLAUDE_CODE_SESSION_ID": "next"})
    assert ana.titles() == ["Ana's second", "Bo's look"]


def test_git_is_not_asked_at_each_event_or_commit(pair):
    ana, bo = pair
    publish(ana)
    send(ana, bo)
    bo.git("switch", "-q", "fix/tests")
    work(bo, "first")
    bo.opening("one")
    work(bo, "second")
    if (bo.project / ".git/reftable").is_dir():
        bo.prompt()  # only git can read a reftable, so there it is asked once after a commit
    bo.write_script(bo.home / "bin/git", f"echo $* >> {bo.home}/asked")
    bo.prompt(env={"PATH": f"{bo.home}/bin:{bo.env['PATH']}"})
    assert not (bo.home / "asked").exists()
