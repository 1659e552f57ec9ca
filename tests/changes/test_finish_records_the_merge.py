"""`finish` records how a feature reached the trunk, and a search for that finds the feature."""

import pytest
from support.person import Person

from kb_recall.store import merge_messages


@pytest.fixture
def refunds(ana):
    """A feature of two commits, and a trunk that has moved on."""
    ana.switch("feat/refunds").save("[gotcha] Split refunds can lose a cent")
    for name in ("split", "round"):
        ana.write(f"src/{name}.py", f"def {name}():\n    pass\n")
        ana.commit(f"Add {name}")
    ana.switch("main").write("docs/tax.md", "Tax is added last.\n")
    ana.commit("Explain tax (#3)")
    return ana


def finish(person, *arguments):
    return person.json("finish", "refunds", "--yes", *arguments)["message"]


def features_found(person, query):
    return [hit["feature"] for hit in person.json("search", query)]


def merge(person):
    person.git("merge", "--no-ff", "-m", "Merge pull request #412 from ana/feat/refunds", "feat/refunds")


def squash(person):
    person.git("merge", "--squash", "feat/refunds")
    person.commit("Pay part back (#412)")


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize("land", [merge, squash])
def test_a_search_for_the_commit_or_the_pull_request_finds_the_feature(refunds, land, is_deleted):
    land(refunds)
    commit = refunds.git("rev-parse", "HEAD")
    refunds.write("src/split.py", "def split(parts):\n    pass\n")
    refunds.commit("Take the parts (#413)")
    if is_deleted:
        refunds.git("branch", "-D", "feat/refunds")

    assert f"Merged as {commit[:7]}, PR #412." in finish(refunds)
    with refunds.server() as server:
        for query in (commit, commit[:7], commit[:10], "412", "#412", "PR 412", "https://example.com/a/b/pull/412"):
            assert "(refunds, " in server.call("search_features", query=query).split("\n")[1], query
    assert features_found(refunds, "#41") == features_found(refunds, "#413") == []


@pytest.mark.parametrize("is_fast_forward", [False, True])
def test_commits_that_went_in_one_by_one_are_each_recorded(refunds, is_fast_forward):
    if is_fast_forward:
        refunds.git("rebase", "main", "feat/refunds")
        refunds.switch("main").git("merge", "--ff-only", "feat/refunds")
    else:
        refunds.git("cherry-pick", "main..feat/refunds")
    refunds.git("branch", "-D", "feat/refunds")
    finish(refunds)
    newest_first = refunds.git("rev-list", "-3", "HEAD").split()
    assert [features_found(refunds, commit) for commit in newest_first] == [["refunds"], ["refunds"], []]


def test_the_merge_is_found_after_the_branch_has_caught_up_with_the_trunk(refunds):
    merge(refunds)
    refunds.commit("Later work")
    refunds.switch("feat/refunds").git("merge", "main")
    assert "PR #412" in finish(refunds)


def test_a_feature_finished_before_its_merge_can_be_finished_again(refunds):
    assert "No merge was found" in finish(refunds)
    squash(refunds)
    with refunds.server() as server:
        call = {"field": "status", "value": "finished", "slug": "refunds"}
        assert "PR #412" in server.call("update_feature_index", **call)


def test_a_teammate_who_never_had_the_branch_finds_the_merge_by_its_message(refunds, tmp_path):
    merge(refunds)
    refunds.git("branch", "-D", "feat/refunds")
    bo = Person(tmp_path / "bo", "Bo", clone_of=refunds.project).register()
    bo.recall("init", "refunds", "--branch", "feat/refunds")
    assert "PR #412" in finish(bo)


def test_the_person_can_name_what_cannot_be_found(refunds):
    head = refunds.git("rev-parse", "HEAD")
    assert f"Merged as {head[:7]}, PR #77." in finish(refunds, "--commit", "HEAD", "--pr", "#77")
    assert "no commit" in refunds.refusal("finish", "refunds", "--commit=--all")
    assert "number" in refunds.refusal("finish", "refunds", "--pr", "soon")


@pytest.mark.parametrize(
    ("message", "number", "branch"),
    [
        ("Merge pull request #12 from ana/feat/pay\n\nPay", "12", "feat/pay"),
        ("Merge branch 'feat/pay' into 'main'\n\nSee merge request shop/api!12", "12", "feat/pay"),
        ("Merged in feat/pay (pull request #12)", "12", "feat/pay"),
        ("Merge pull request 'Pay' (#12) from feat/pay into main", "12", "feat/pay"),
        ("Merge remote-tracking branch 'origin/feat/pay'", "", "feat/pay"),
        ("Merged PR 12: Pay", "12", ""),
        ("Fix #9 in refunds (#12)", "12", ""),
        ("Fix refunds\n\nFixes #12", "", ""),
    ],
)
def test_each_forges_message_is_read(message, number, branch):
    assert (merge_messages.pull_request(message), merge_messages.merged_branch(message)) == (number, branch)


def features_of(person, path):
    return [commit["feature"] for commit in person.json("why", path)["commits"]]


def land(person, way, branch, number):
    if way == "merge":
        person.git("merge", "--no-ff", "-m", f"Merge pull request #{number} from ana/{branch}", branch)
    else:
        person.git("merge", "--squash", branch)
        person.commit(f"Take it in (#{number})")


@pytest.mark.parametrize("order", [("caps", "refunds"), ("refunds", "caps")])
@pytest.mark.parametrize("parents_way", ["merge", "squash"])
@pytest.mark.parametrize("way", ["merge", "squash"])
def test_a_branch_merged_into_its_parent_has_its_own_pull_request(refunds, way, parents_way, order):
    refunds.switch("feat/refunds").switch("feat/caps").save("[rule] Cap each refund")
    refunds.write("src/cap.py", "LIMIT = 500\n")
    refunds.commit("Add a cap")
    land(refunds.switch("feat/refunds"), way, "feat/caps", 702)
    land(refunds.switch("main"), parents_way, "feat/refunds", 701)
    assert features_of(refunds, "src/split.py") == ["refunds"]

    for slug in order:
        refunds.recall("finish", slug, "--yes")
    assert (features_found(refunds, "#701"), features_found(refunds, "#702")) == (["refunds"], ["caps"])
    assert features_of(refunds, "src/split.py") == ["refunds"]
    assert features_of(refunds, "src/cap.py") == ["caps" if parents_way == "merge" else "refunds"]


def test_a_pull_within_the_branch_is_not_its_merge(refunds):
    refunds.git("switch", "-qc", "copy", "feat/refunds~1")
    refunds.commit("Meanwhile")
    refunds.git("merge", "-m", "Merge branch 'feat/refunds' of example.com:shop into feat/refunds", "feat/refunds")
    refunds.switch("main").git("merge", "--no-ff", "-m", "Merged PR 412: Refunds", "copy")
    assert f"Merged as {refunds.git('rev-parse', 'HEAD')[:7]}, PR #412." in finish(refunds)


@pytest.mark.parametrize("way", ["merge", "squash"])
def test_each_pull_request_of_a_branch_that_was_begun_again_is_recorded(refunds, way):
    land(refunds, way, "feat/refunds", 601)
    refunds.git("branch", "-D", "feat/refunds")
    refunds.switch("feat/refunds").write("src/cap.py", "LIMIT = 500\n")
    refunds.commit("Add a cap")
    land(refunds.switch("main"), way, "feat/refunds", 602)
    assert "and 1 more, PR #602, PR #601." in finish(refunds)
    assert features_of(refunds, "src/split.py") == ["refunds"]


def test_what_the_person_gives_replaces_what_was_recorded(refunds):
    assert "PR #3." in finish(refunds, "--commit", "HEAD")
    squash(refunds)
    head = refunds.git("rev-parse", "HEAD")[:7]
    assert f"Merged as {head}, PR #412." in finish(refunds, "--commit", "HEAD")
    assert features_of(refunds, "docs/tax.md") == [None]
    assert "PR #3, PR #412." in finish(refunds, "--pr", "3", "--pr", "412")
    assert f"Merged as {head}, PR #412." in finish(refunds, "--pr", "412")
