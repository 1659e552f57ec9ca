import json
import shutil

import pytest
from support.person import Person


def kb_of(person, cwd=None):
    return person.json("explain", cwd=cwd)["kb"]


def register(person, folder):
    return person.json("setup", cwd=folder)["project"]


def test_switching_there_and_back_in_one_conversation(ana):
    ana.save("[gotcha] About paying")
    ana.switch("feat/search").save("[gotcha] About searching")
    assert "About paying" in ana.switch("feat/pay").prompt().context
    there = ana.switch("feat/search").prompt().context
    assert "About searching" in there
    assert "About paying" not in there
    back = ana.switch("feat/pay").prompt().context
    assert "KB is pay" in back
    assert "About" not in back
    assert ana.prompt() == {}


def test_the_server_follows_a_switch(ana, server):
    assert "shop/pay" in server.call("save_memory", content="[bug] One")
    ana.switch("fix/login")
    assert "shop/login" in server.call("save_memory", content="[bug] Two")


def test_a_rebase_keeps_its_branch(ana):
    ana.save("[bug] One")
    ana.commit()
    ana.git("rebase", "--exec", "false", "HEAD~1", code=1)
    assert ana.git("branch", "--show-current") == ""
    assert kb_of(ana) == "pay"


def test_a_rename_is_followed_and_recorded_for_teammates(ana):
    ana.save("[gotcha] About paying")
    ana.git("branch", "-m", "feat/billing")
    ana.git("branch", "-m", "feat/invoices")
    assert "About paying" in ana.opening()
    assert ana.json("list")[0]["branches"] == ["feat/pay", "feat/invoices"]
    ana.save("[gotcha] About invoices")
    assert "branches: [feat/pay, feat/invoices]" in (ana.kb / "pay/README.md").read_text()


def test_a_sync_from_any_branch_records_a_rename(ana):
    ana.save("[gotcha] About paying")
    ana.git("init", "-q", "--bare", "-b", "main", ana.home / "kb.git")
    ana.recall("share", ana.home / "kb.git", "--yes")
    ana.git("branch", "-m", "feat/billing")
    ana.switch("main").recall("sync")
    shared = ana.git("--git-dir", ana.home / "kb.git", "show", "main:pay/README.md")
    assert "branches: [feat/pay, feat/billing]" in shared


@pytest.mark.parametrize("trunk", ["main", "develop", "release/2.0", "production", None])
def test_trunks_and_a_detached_head_use_the_projects_kb(ana, trunk):
    ana.save("[gotcha] About paying")
    ana.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/production")
    ana.switch(trunk) if trunk else ana.git("switch", "-q", "--detach")
    assert kb_of(ana) == "_project"
    assert "About paying" not in ana.opening()


def test_two_peoples_branches_with_one_last_name_stay_apart(ana):
    ana.switch("ana/fix").recall("init", "--slug", "fix")
    assert kb_of(ana.switch("bo/fix")) is None
    assert "shop/bo-fix" in ana.recall("save", "[bug] Bo's")


def test_a_ticket_or_an_unlinked_slug_decides_only_if_one_feature_matches(ana):
    ana.switch("main")
    for slug, ticket in (("refunds", "SHOP-41"), ("cards", "SHOP-412"), ("one", "OPS-7"), ("two", "OPS-7")):
        ana.recall("init", slug, "--ticket", ticket)
    expected = {
        "fix/shop-412-typo": "cards",
        "SHOP-41": "refunds",
        "fix/SHOP-4": None,
        "OPS-7": None,
        "bo/cards": "cards",
    }
    assert {branch: kb_of(ana.switch(branch)) for branch in expected} == expected


def test_init_takes_the_slug_and_ticket_from_the_branch(ana):
    created = ana.switch("feat/SHOP-412-refunds").json("init")
    assert (created["slug"], created["tickets"]) == ("shop-412-refunds", ["SHOP-412"])
    assert "already has the KB" in ana.refusal("init")


def test_link_moves_the_branch_to_another_feature(ana):
    ana.save("[bug] One")
    ana.recall("init", "Billing")
    ana.recall("link", "billing")
    assert {each["slug"]: each["branches"] for each in ana.json("list")} == {"pay": [], "billing": ["feat/pay"]}


def test_a_branch_with_no_kb_gets_one_offer_ever_and_one_cut_from_a_feature_is_told_what_it_inherits(ana):
    assert "/recall:init" in ana.opening()
    assert "/recall:init" not in ana.opening()
    ana.save("[bug] One")
    ana.commit()
    assert "rules and decisions of pay" in ana.switch("feat/pay-part-two").opening()
    assert "rules and decisions of pay" not in ana.switch("main").switch("feat/unrelated").opening()


def test_worktrees_and_subfolders_share_the_project_and_use_their_own_branch(ana):
    ana.save("[gotcha] About paying", cwd=ana.project / "src")
    sibling = ana.home / "shop-search"
    ana.git("worktree", "add", "-q", "-b", "feat/search", sibling)
    assert "shop/search" in ana.recall("save", "[gotcha] About searching", "--file", "pay.py", cwd=sibling / "src")
    assert ana.json("log")[0]["files"] == ["src/pay.py"]
    assert "About searching" in ana.opening(cwd=sibling)
    assert "About searching" not in ana.opening(cwd=ana.project / "src")


def test_a_tool_call_uses_the_worktree_that_the_agent_is_in(ana, server):
    sibling = ana.home / "shop-search"
    ana.git("worktree", "add", "-q", "-b", "feat/search", sibling)
    arguments = {"content": "[bug] Found over there"}
    ana.hook("PreToolUse", cwd=sibling, tool_name="mcp__recall__save_memory", tool_input=arguments)
    assert "shop/search" in server.call("save_memory", **arguments)


def test_a_submodule_is_part_of_its_parent_until_it_is_set_up_itself(ana, tmp_path):
    library = Person(tmp_path / "library").project
    ana.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library, "lib")
    assert "shop/pay" in ana.recall("save", "[bug] One", cwd=ana.project / "lib")
    assert register(ana, ana.project / "lib") == "lib"
    assert "lib/_project" in ana.recall("save", "[bug] Two", cwd=ana.project / "lib")


def test_two_repositories_with_one_name_get_two_kbs(ana, tmp_path):
    other = Person(tmp_path / "other").switch("feat/pay").project
    ana.save("[gotcha] Only in the first")
    assert register(ana, other) != "shop"
    ana.save("[gotcha] Only in the second", cwd=other)
    assert ana.titles() == ["Only in the first"]
    assert "Only in the first" not in ana.opening(cwd=other)
    assert len(ana.json("search", "only first second", "--project", "all")) == 2


def test_a_moved_checkout_finds_its_kb_again(ana):
    ana.save("[gotcha] About paying")
    ana.project = shutil.move(ana.project, ana.home / "renamed")
    assert register(ana, ana.project) == "shop"
    assert "About paying" in ana.opening()
    assert json.loads((ana.store / "config.json").read_text())["projects"] == [str(ana.project)]


def test_a_plain_folder_is_a_project_and_an_unregistered_one_gets_silence(ana):
    folder = ana.write(ana.home / "notes/a.txt", "").parent
    assert ana.hook("SessionStart", cwd=folder) == {}
    assert "recall setup" in ana.refusal("save", "[bug] One", cwd=folder)
    register(ana, folder)
    assert "notes/_project" in ana.recall("save", "[bug] One", cwd=folder)
