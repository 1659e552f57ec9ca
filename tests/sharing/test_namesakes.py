"""Features that are started between syncs: different branches stay apart, and one branch ends in one KB."""

import itertools

import pytest
from support.team import sync_all, team

ROUTES = ["sync", "--no-rebase", "--rebase"]


def start(person, branch, words):
    person.switch("main").switch(branch).commit()
    person.recall("promote", person.save(f"[gotcha] Warning of {words}"))
    person.save(f"[handoff] Handoff of {words}")


def exchange(person, route):
    """Returns what the person is told."""
    if route == "sync":
        return person.recall("sync")
    person.commit(cwd=person.kb)
    told = person.run("git", "pull", "--no-edit", route, cwd=person.kb).stderr
    assert person.git("status", "--porcelain", cwd=person.kb) == ""
    person.git("push", cwd=person.kb)
    return told


def notes_by_branch(person):
    """With the slug of each branch's KB. No branch is listed twice, and no README has a conflict."""
    found = {}
    for feature in person.json("list"):
        assert not feature["conflicts"]
        for branch in set(feature["branches"]) - {"feat/pay"}:
            assert branch not in found
            titles = person.titles("--feature", feature["slug"])
            found[branch] = (feature["slug"], sorted(title for title in titles if title.startswith("Warning")))
    return found


@pytest.mark.parametrize(("route", "second"), [*itertools.product(ROUTES, ["Bo"]), ("--no-rebase", "Ana")])
def test_two_branches_that_give_one_slug_stay_two_kbs(tmp_path, route, second):
    _, ana, bo = team(tmp_path, "Ana", second)
    start(ana, "feat/login", "the form")
    start(bo, "fix/login", "the timeout")
    ana.recall("sync")
    told = exchange(bo, route)
    assert "Your KB login is now fix-login" in told
    assert "From Bo" not in told
    ana.save("[idea] Saved meanwhile")
    assert "Removed" not in ana.recall("sync")
    sync_all(bo, ana)
    assert notes_by_branch(ana) == {
        "feat/login": ("login", ["Warning of the form"]),
        "fix/login": ("fix-login", ["Warning of the timeout"]),
    }
    for person, own, other in [(ana, "the form", "the timeout"), (bo, "the timeout", "the form")]:
        opening = person.opening()
        assert opening.count(f" of {own}") == 2
        assert other not in opening


@pytest.mark.parametrize("route", ROUTES[:2])
def test_everyone_on_one_branch_ends_in_one_kb(tmp_path, route):
    _, ana, bo, cy = team(tmp_path, "Ana", "Bo", "Cy")
    start(ana, "fix/login", "Ana's fix")
    start(bo, "feat/login", "Bo's feature")
    start(bo, "fix/login", "Bo's fix")
    start(cy, "feat/login", "Cy's feature")
    for person in (ana, bo, cy):
        exchange(person, route)
    sync_all(ana, bo, cy)
    assert notes_by_branch(ana) == {
        "fix/login": ("login", ["Warning of Ana's fix", "Warning of Bo's fix"]),
        "feat/login": ("feat-login", ["Warning of Bo's feature", "Warning of Cy's feature"]),
    }


def test_the_name_that_a_branch_suggests_does_not_make_two_features_one(tmp_path):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    ana.switch("feat/login").recall("init", "Login", "--summary", "A form")
    bo.switch("fix/login").recall("init", "Login", "--summary", "A timeout")
    for person, kind in [(ana, "feat"), (bo, "fix")]:
        person.switch("main").switch(f"{kind}/SHOP-7-cart").save(f"[gotcha] Warning of the {kind}")
    sync_all(ana, bo)
    summaries = {feature["slug"]: feature["summary"] for feature in ana.json("list")}
    assert summaries == {"pay": "", "login": "A form", "fix-login": "A timeout", "shop-7-cart": ""}


@pytest.mark.parametrize("route", ROUTES[:2])
def test_children_and_lasting_notes_follow_a_kb_that_moves(tmp_path, route):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    start(ana, "feat/login", "the form")
    ana.recall("finish", "--yes")
    start(bo, "fix/login", "the timeout")
    bo.write(bo.kb / "retry/README.md", "---\nbranches: [feat/retry]\nparent: login\n---\n")
    bo.recall("finish", "--yes")
    ana.recall("sync")
    exchange(bo, route)
    opening = bo.switch("feat/retry").opening()
    assert "Warning of the timeout (from fix-login" in opening.partition("## fix-login (inherited")[2]
    assert "Warning of the form (from login" in opening.partition("## _project")[2]


@pytest.fixture
def ready_to_pull(tmp_path):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    start(ana, "feat/login", "the form")
    start(bo, "fix/login", "the timeout")
    ana.recall("sync")
    bo.commit(cwd=bo.kb)
    return ana, bo


def test_a_pull_that_was_committed_by_hand_is_mended_by_the_next_sync(ready_to_pull):
    ana, bo = ready_to_pull
    bo.git("pull", "--no-rebase", "--no-commit", cwd=bo.kb)
    bo.commit(cwd=bo.kb)
    bo.save("[gotcha] Warning of the afternoon")
    sync_all(bo, ana)
    assert notes_by_branch(ana) == {
        "feat/login": ("login", ["Warning of the form"]),
        "fix/login": ("fix-login", ["Warning of the afternoon", "Warning of the timeout"]),
    }


def test_a_person_can_make_them_one_after_all(ready_to_pull):
    ana, bo = ready_to_pull
    bo.git("pull", "--no-rebase", "--no-edit", cwd=bo.kb)
    bo.recall("link", "login")
    sync_all(bo, ana)
    assert notes_by_branch(ana)["fix/login"][0] == "login"


def test_neither_use_nor_undo_leads_to_the_namesake(ready_to_pull):
    _, bo = ready_to_pull
    bo.switch("main").recall("use", "login")
    bo.recall("sync")
    assert "the form" not in bo.opening()
    assert bo.json("save", "[idea] Saved on the trunk")["feature"] == "fix-login"
    assert "README of fix-login" in bo.recall("undo")


def test_a_running_agent_is_told_that_the_slug_is_now_a_teammates(ready_to_pull):
    _, bo = ready_to_pull
    bo.opening("one")
    bo.recall("sync")
    assert "It was called login. That slug is now a teammate's" in bo.prompt().context
    with bo.server() as server:
        assert "has become fix-login" in server.call("save_memory", content="[idea] Stray", slug="login")
        assert "has become fix-login" in server.call("update_readme", section="overview", content="X", slug="login")
        assert "has become" not in server.call("save_memory", content="[idea] In its place")


def test_one_chosen_name_is_two_kbs_for_two_tickets_and_any_other_merge_is_told(tmp_path):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    for person, ticketed, plain in [(ana, "feat/SHOP-7-export", "feat/a"), (bo, "fix/SHOP-9-export", "feat/b")]:
        person.switch("main").switch(ticketed).recall("init", "Export")
        person.switch("main").switch(plain).recall("init", "Billing")
    ana.recall("sync")
    told = bo.recall("sync")
    assert "Your KB export is now shop-9-export" in told
    assert "Your KB billing and the team's are now one" in told
    assert "now one" not in bo.recall("sync")


@pytest.mark.parametrize("first_to_send", ["branch", "trunk"])
def test_a_feature_on_the_trunk_stays_apart_from_a_branchs(tmp_path, first_to_send):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    start(ana, "feat/search", "the branch")
    bo.switch("main").recall("init", "Search")
    bo.recall("use", "search")
    bo.save("[handoff] Handoff of the trunk")
    sync_all(*((ana, bo) if first_to_send == "branch" else (bo, ana)))
    for person, own, other in [(ana, "the branch", "the trunk"), (bo, "the trunk", "the branch")]:
        assert f"Handoff of {own}" in person.opening()
        assert other not in person.opening()
