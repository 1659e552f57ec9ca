"""The KB follows the work, however that is arranged in git."""

import itertools
import shutil
import time

import pytest
from support.person import Person

WARNING = "Refunds round twice"
NUMBERS = itertools.count()


def work_of(person, **options):
    """The KB in use, then those that it inherits from."""
    used = person.json("use", **options)
    return [used["kb"], *used["work"]["ancestors"]]


def saved_to(person, **options):
    receipt = person.recall("save", f"[idea] Number {next(NUMBERS)}", **options)
    return receipt.split()[3].removesuffix(".")


def begin(person, branch):
    """A feature with a commit and a KB."""
    person.git("switch", "-qc", branch)
    person.commit(branch)
    person.recall("init")


def add_worktree(person, name):
    """As Claude Code does: from a commit, whatever branch the conversation is on."""
    folder = person.project / ".claude/worktrees" / name
    commit = person.git("rev-parse", "main")
    person.git("worktree", "add", "-q", "-b", f"worktree-{name}", folder, f"{commit}^{{commit}}")
    return folder


def call(person, server, tool, session, cwd=None, env=None, **arguments):
    """A tool call as a host makes it: the hook first."""
    fields = {"tool_name": f"mcp__recall__{tool}", "tool_input": arguments, "tool_use_id": "toolu_1"}
    person.hook("PreToolUse", session, cwd=cwd, env=env, **fields)
    return server.call(tool, _meta={"claudecode/toolUseId": "toolu_1"}, **arguments)


def run_as_agent(person, session, command):
    person.tool("Bash", session=session, command=command)
    person.run("sh", "-c", command)
    person.tool("Bash", "PostToolUse", session=session, command=command)


def squash(person, branch):
    person.git("switch", "-q", "main")
    person.git("merge", "-q", "--squash", branch)
    person.git("commit", "-qm", "Squashed")


def commit_a_file(person, name):
    person.write(name, name)
    person.git("add", name)
    person.git("commit", "-qm", name)


@pytest.fixture
def pay(ana):
    """Ana on feat/pay, which has two commits and a warning."""
    ana.write(".git/info/exclude", ".claude\n")
    ana.commit("One")
    ana.commit("Two")
    ana.save(f"[gotcha] {WARNING}")
    return ana


def teammate(person, tmp_path):
    """Bo, with a fresh clone and a copy of the KB."""
    bo = Person(tmp_path / "bo", "Bo", clone_of=person.project).register()
    shutil.copytree(person.kb, bo.kb, ignore=shutil.ignore_patterns(".git"))
    return bo


# Stacks


def test_a_stack_has_its_own_kb_and_records_its_parent(pay):
    assert work_of(pay.switch("feat/cards")) == [None, "pay"]
    assert saved_to(pay) == "shop/cards"
    assert "parent: pay\n" in (pay.kb / "cards/README.md").read_text()
    assert work_of(pay.switch("feat/no-kb").switch("feat/top")) == [None, "cards", "pay"]
    assert "cut from feat/cards, so it inherits from cards" in pay.recall("explain")
    assert work_of(pay.switch("feat/pay")) == ["pay"]


def test_a_move_between_two_branches_with_no_kb_brings_what_the_second_inherits(pay):
    pay.switch("feat/cards").git("switch", "-qc", "feat/search", "main")
    assert WARNING not in pay.opening("one")
    assert WARNING in pay.switch("feat/cards").prompt().context
    assert pay.prompt() == {}


def test_a_branch_from_the_trunk_inherits_nothing_even_after_taking_a_feature_in(pay):
    pay.git("switch", "-qc", "feat/search", "main")
    pay.git("merge", "-q", "feat/pay")
    assert work_of(pay) == [None]


@pytest.mark.parametrize(
    "change",
    [
        "git switch -q feat/pay && git commit -q --allow-empty -m More",
        "git switch -q feat/pay && git commit -q --amend --allow-empty -m Reworded",
        "git branch -m feat/pay feat/billing",
        "git switch -q main && git commit -q --allow-empty -m Squashed && git branch -qD feat/pay"
        " && git rebase -q --onto main feat/cards~1 feat/cards",
    ],
    ids=["moved on", "rewritten", "renamed", "squashed and deleted"],
)
def test_a_parent_is_found_whatever_has_become_of_its_branch(pay, change):
    pay.switch("feat/cards").commit()
    pay.run("sh", "-c", change)
    assert work_of(pay.switch("feat/cards")) == [None, "pay"]


def test_a_parent_may_get_its_kb_later(ana):
    ana.commit()
    ana.switch("feat/cards").recall("init")
    ana.switch("feat/pay").recall("init")
    assert work_of(ana) == ["pay"]
    assert work_of(ana.switch("feat/cards")) == ["cards", "pay"]
    saved_to(ana)
    assert "parent: pay\n" in (ana.kb / "cards/README.md").read_text()


def test_a_feature_with_no_commits_is_only_offered_until_the_branch_is_rebased_onto_it(ana):
    ana.switch("feat/cards").save("[gotcha] Cards expire at the month's end")
    opening = ana.switch("feat/search").opening()
    assert "Cards expire" not in opening
    assert "link it to cards" in opening
    ana.recall("init")
    ana.switch("feat/cards").commit()
    assert work_of(ana.switch("feat/search")) == ["search"]
    ana.git("rebase", "feat/cards")
    assert work_of(ana) == ["search", "cards"]


def test_a_branch_cut_from_a_commit_or_with_a_worktree_has_a_parent(pay):
    pay.git("worktree", "add", "-qb", "feat/cards", pay.home / "cards")
    assert work_of(pay, cwd=pay.home / "cards") == [None, "pay"]
    pay.git("switch", "-qc", "feat/early", "feat/pay~1")
    assert work_of(pay) == [None, "pay"]


def test_a_teammates_stack_is_read_from_remote_branches_and_a_child_is_never_the_parent(pay, tmp_path):
    pay.switch("feat/cards").commit()
    pay.git("switch", "-qc", "feat/base", "main")
    pay.commit("Base")
    begin(pay, "feat/top")
    pay.git("switch", "-qc", "feat/forked", "main")
    pay.commit("Forked")
    begin(pay, "feat/fork-top")
    pay.switch("feat/forked").commit("Moved on")
    bo = teammate(pay, tmp_path)
    for branch, expected in {"feat/cards": [None, "pay"], "feat/base": [None], "feat/forked": [None]}.items():
        bo.git("switch", "-q", branch)
        assert work_of(bo) == expected


def test_a_branch_in_the_middle_of_a_stack_may_get_its_kb_last(pay):
    saved_to(pay.switch("feat/mid").switch("feat/leaf"))
    saved_to(pay.switch("feat/pay").switch("feat/sibling"))
    saved_to(pay.switch("feat/mid"))
    assert work_of(pay.switch("feat/leaf")) == ["leaf", "mid", "pay"]
    assert work_of(pay.switch("feat/sibling")) == ["sibling", "pay"]


@pytest.mark.parametrize(
    ("start", "move", "expected"),
    [
        ("feat/pay", "git reset -q --hard main", [None]),
        ("main", "git reset -q --hard feat/pay", [None, "pay"]),
        ("main", "git commit -q --allow-empty -m Own && git rebase -q feat/pay", [None, "pay"]),
        ("feat/pay", "git commit -q --allow-empty -m Own && git reset -q --soft main", [None, "pay"]),
    ],
)
def test_a_branch_that_is_moved_elsewhere_descends_from_there(pay, start, move, expected):
    pay.git("switch", "-qc", "feat/cards", start)
    work_of(pay)
    pay.run("sh", "-c", move)
    assert work_of(pay) == expected


def test_a_rebase_onto_the_trunk_undoes_a_mistaken_cut_but_not_a_merged_parent(pay):
    time.sleep(1)  # a reflog has whole seconds
    assert "`recall init` creates it" in pay.switch("feat/mistake").recall("explain")
    pay.git("rebase", "-q", "--onto", "main", "feat/pay")
    assert work_of(pay) == [None]
    pay.switch("feat/pay").switch("feat/cards").switch("main").commit("Squashed")
    pay.git("rebase", "-q", "--onto", "main", "feat/pay", "feat/cards")
    assert work_of(pay) == [None, "pay"]


def test_a_stack_may_share_one_ticket(ana):
    begin(ana.switch("main"), "feat/SHOP-7-api")
    assert work_of(ana.switch("feat/SHOP-7-ui")) == ["shop-7-api"]
    ana.commit()
    assert saved_to(ana) == "shop/shop-7-ui"
    assert work_of(ana.switch("feat/SHOP-7-docs")) == ["shop-7-ui", "shop-7-api"]
    ana.switch("main").switch("fix/SHOP-7-typo").commit()
    assert work_of(ana) == ["shop-7-api"]


def test_explain_names_a_parent_that_does_not_exist(pay):
    pay.write(pay.kb / "cards/README.md", "---\nbranches: [feat/cards]\nparent: typo\n---\n")
    assert "the parent typo, which is no other feature" in pay.switch("feat/cards").recall("explain")


# The same work under another name


def test_a_branch_that_tracks_a_feature_is_a_stack_only_if_it_announces_other_work(pay, tmp_path):
    bo = teammate(pay, tmp_path)
    for name in ("mine", "review", "bo/review-pay", "bo/wip", "refund-emails"):
        bo.git("switch", "-qc", name, "origin/feat/pay")
        assert work_of(bo) == ["pay"]
        bo.commit()
        assert work_of(bo) == ([None, "pay"] if name == "refund-emails" else ["pay"])
    bo.switch("feat/pay").switch("feat/cards").commit()
    bo.git("branch", "-qu", "origin/feat/pay")
    assert work_of(bo) == ["pay"]


def test_a_branch_that_is_only_presumed_to_be_a_features_retires_nobody_elses_handoff(pay, tmp_path):
    pay.save("[handoff] Retries are next")
    bo = teammate(pay, tmp_path)
    bo.git("switch", "-qc", "refund-emails", "origin/feat/pay")
    assert "Retired" not in bo.recall("save", "[handoff] Emails are half done")
    assert "Retired" in bo.recall("save", "[handoff] Only the footer is left")
    assert "Retries are next" in bo.titles()


def test_a_handoff_on_a_pull_request_leaves_the_authors_open_even_for_the_author(pay):
    pay.save("[handoff] Retries are next")
    pay.git("update-ref", "refs/pull/1/head", "HEAD")
    pay.git("fetch", "-q", ".", "pull/1/head:pr-1")
    assert work_of(pay.switch("pr-1")) == ["pay"]
    assert "Retired" not in pay.recall("save", "[handoff] Reviewed half of it")
    assert "Retired" in pay.recall("save", "[handoff] Two nits")
    assert "Retries are next" in pay.titles()


@pytest.mark.parametrize("child_has_commits", [False, True])
def test_a_merged_parents_pull_request_is_not_that_of_a_child_with_no_commits(pay, tmp_path, child_has_commits):
    commit_a_file(pay, "pay.txt")
    pay.switch("feat/cards").save("[handoff] Planned")
    if child_has_commits:
        commit_a_file(pay, "cards.txt")
    pay.git("update-ref", "refs/pull/7/head", "HEAD")
    squash(pay, "feat/pay")
    pay.git("branch", "-qD", "feat/pay")
    bo = teammate(pay, tmp_path)
    bo.git("fetch", "-q", "origin", "pull/7/head:pr-7")
    assert work_of(bo.switch("pr-7"))[0] == ("cards" if child_has_commits else "_project")


def test_a_pull_request_is_never_new_work(pay, tmp_path):
    bo = teammate(pay.switch("main"), tmp_path)
    pay.switch("feat/pay").commit("Since Bo last fetched")
    pay.git("update-ref", "refs/pull/1/head", "HEAD")
    bo.git("fetch", "-q", "origin", "pull/1/head:pr-1")
    assert saved_to(bo.switch("pr-1")) == "shop/pay"
    bo.git("fetch", "-q")
    pay.git("reset", "-q", "--hard", "main")
    pay.commit("Rewritten")
    bo.git("fetch", "-q")
    assert work_of(bo) == ["pay"]
    bo.git("fetch", "-q", "origin", "feat/pay")
    bo.git("switch", "-qc", "review", "FETCH_HEAD")
    assert work_of(bo) == ["pay"]

    pay.switch("main").switch("from-a-fork").commit("Unknown here")
    pay.git("update-ref", "refs/pull/2/head", "HEAD")
    bo.git("fetch", "-q", "origin", "pull/2/head:pr-2")
    assert "unclear which feature this pull request is for" in bo.switch("pr-2").opening()
    assert work_of(bo) == ["_project"]
    bo.recall("link", "pay")
    assert work_of(bo) == ["pay"]


def test_the_name_that_work_is_pushed_under_is_recorded(pay, tmp_path):
    pay.git("init", "-q", "--bare", tmp_path / "origin.git")
    pay.git("remote", "add", "origin", tmp_path / "origin.git")
    pay.git("push", "-qu", "origin", "HEAD:feat/published")
    saved_to(pay)
    assert "branches: [feat/pay, feat/published]" in (pay.kb / "pay/README.md").read_text()
    pay.git("push", "-q", "origin", "main:feat/base")
    pay.git("switch", "-qc", "feat/top", "origin/feat/base")
    pay.commit()
    assert saved_to(pay) == saved_to(pay) == "shop/top"
    assert "feat/base" not in (pay.kb / "top/README.md").read_text()


@pytest.mark.skipif(not shutil.which("jj"), reason="needs jj")
def test_under_jj_the_change_that_is_being_edited_decides(pay):
    def jj(*arguments):
        pay.run(shutil.which("jj"), *arguments, env={"JJ_USER": "Ana", "JJ_EMAIL": "ana@example.com"})

    begin(pay, "feat/cards")
    jj("git", "init", "--colocate")
    jj("edit", "feat/cards")
    assert work_of(pay) == ["cards", "pay"]
    jj("new", "main")
    pay.recall("use", "cards")
    jj("commit", "-m", "On the trunk")
    assert work_of(pay) == ["cards", "pay"]
    jj("new", "feat/pay")
    assert work_of(pay) == ["pay"]


def test_a_features_own_commits_use_its_kb_and_not_its_childs(pay):
    begin(pay, "feat/cards")
    pay.switch("feat/pay").commit("Moved on")
    expected = {"feat/pay~1": ["pay"], "feat/pay~2": ["pay"], "feat/cards": ["cards", "pay"], "main": ["_project"]}
    for commit, work in expected.items():
        pay.git("switch", "-q", "--detach", commit)
        assert work_of(pay) == work


def test_commits_on_top_of_a_bookmark_use_its_kb_as_under_jj(pay):
    pay.git("switch", "-q", "--detach")
    pay.commit("Not on any branch yet")
    assert saved_to(pay) == "shop/pay"
    pay.git("update-ref", "refs/heads/feat/cards", "HEAD")
    assert saved_to(pay) == "shop/cards"


def test_a_bisect_keeps_the_work_that_it_began_on(pay):
    pay.git("bisect", "start", "HEAD", "main")
    pay.git("checkout", "-q", "--detach", "main")
    assert "the bisect began on feat/pay" in pay.hook("SessionStart").notice
    assert saved_to(pay) == "shop/pay"


def test_a_pull_request_and_a_tracking_branch_use_the_features_kb(pay, tmp_path):
    pay.git("update-ref", "refs/pull/1/head", "HEAD")
    begin(pay, "feat/cards")
    bo = teammate(pay, tmp_path)
    for name in ("pr-1", "review"):
        bo.git("fetch", "-q", "origin", f"pull/1/head:{name}")
        bo.switch(name).commit("A reviewer's fix")
        assert work_of(bo) == ["pay"]
    assert "has no KB" not in bo.opening()
    bo.git("switch", "-qc", "mine", "--track", "origin/feat/pay")
    assert saved_to(bo) == "shop/pay"
    bo.recall("init", "Mine")
    assert work_of(bo) == ["mine", "pay"]
    bo.git("switch", "-qc", "feat/wallets", "origin/feat/pay")
    assert work_of(bo) == [None, "pay"]


@pytest.mark.parametrize(
    ("change", "unseen"),
    [("git branch -qD feat/pay", "_project"), ("git branch -qf feat/pay main", "pay")],
    ids=["deleted", "rewritten"],
)
def test_a_parents_commits_never_become_its_childs(pay, tmp_path, change, unseen):
    pay.git("update-ref", "refs/pull/1/head", "HEAD")
    begin(pay, "feat/cards")
    pay.commit("More cards")
    pay.git("update-ref", "refs/pull/2/head", "HEAD")
    bo = teammate(pay.switch("main"), tmp_path)
    bo.git("fetch", "-q", "origin", "pull/1/head:pr-1", "pull/1/head:unseen", "pull/2/head:pr-2")
    assert work_of(bo.switch("pr-1")) == ["pay"]
    bo.git("switch", "-q", "--detach", "pr-2~1")
    assert work_of(bo) == ["cards", "pay"]
    pay.run("sh", "-c", change)
    bo.git("fetch", "-qp")
    assert work_of(bo.switch("pr-1")) == ["pay"]
    assert work_of(bo.switch("unseen")) == [unseen]
    assert work_of(bo.switch("pr-2")) == ["cards", "pay"]
    bo.git("switch", "-q", "--detach", "pr-1~1")
    assert work_of(bo) == [unseen]
    bo.recall("finish", "pay", "--yes")
    assert work_of(bo.switch("pr-1")) == ["_project"]


def test_a_trial_merge_uses_the_kb_of_what_is_merged(pay):
    pay.git("switch", "-q", "--detach", "main")
    pay.git("merge", "-q", "--no-ff", "--no-edit", "feat/pay")
    assert work_of(pay) == ["pay"]
    begin(pay.switch("feat/pay"), "feat/cards")
    pay.git("switch", "-q", "--detach", "feat/pay")
    pay.git("merge", "-q", "--no-ff", "--no-edit", "feat/cards")
    assert work_of(pay) == ["cards", "pay"]


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"GITHUB_HEAD_REF": "feat/pay", "GITHUB_REF": "refs/pull/1/merge", "GITHUB_REPOSITORY": "acme/shop"}, "pay"),
        ({"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "feat/pay"}, "pay"),
        ({"SYSTEM_PULLREQUEST_SOURCEBRANCH": "refs/heads/feat/pay"}, "pay"),
        ({"GIT_BRANCH": "origin/feat/pay", "JENKINS_URL": "x"}, "pay"),
        ({"GIT_BRANCH": "origin/feat/pay"}, "_project"),
        ({"GITHUB_HEAD_REF": "main"}, "_project"),
        ({"CI_COMMIT_REF_NAME": "v1", "CI_COMMIT_TAG": "v1"}, "_project"),
        ({"GITHUB_HEAD_REF": "feat/pay", "GITHUB_REPOSITORY": "acme/tools"}, "_project"),
        ({"GITHUB_HEAD_REF": "feat/pay", "GITHUB_WORKSPACE": "/elsewhere"}, "_project"),
    ],
)
def test_ci_names_the_branch_of_its_own_repository(pay, variables, expected):
    pay.git("remote", "add", "origin", "https://example.com/acme/shop.git")
    pay.git("switch", "-q", "--detach", "main")
    assert work_of(pay, env=variables) == [expected]


def test_a_server_that_lacks_the_variables_of_ci_gets_them_from_the_hook(pay, server):
    pay.git("switch", "-q", "--detach", "main")
    job = {"GITHUB_HEAD_REF": "feat/search"}
    assert "shop/search" in call(pay, server, "save_memory", "one", env=job, content="[bug] From CI")
    assert "branches: [feat/search]" in (pay.kb / "search/README.md").read_text()


# Agents' worktrees


def test_a_subagents_worktree_is_its_parents_work_even_after_the_parent_moves_on(pay, server):
    sibling = pay.home / "sibling"
    pay.switch("main").git("worktree", "add", "-q", sibling, "feat/pay")
    pay.opening("one", cwd=sibling)
    folder = add_worktree(pay, "agent-a9820bb6")
    assert WARNING in pay.hook("SubagentStart", cwd=folder, agent_id="a9820bb6").context
    pay.git("switch", "-qc", "feat/other", cwd=sibling)
    assert "shop/pay" in call(pay, server, "save_memory", "one", cwd=folder, content="[bug] Found")
    assert work_of(pay, cwd=folder) == ["pay"]
    pay.git("switch", "-qc", "fix/found", cwd=folder)
    assert work_of(pay, cwd=folder) == [None, "pay"]


@pytest.mark.parametrize("name", ["agent-a9820bb6", "velvet-imagining-allen"])
def test_an_unnamed_worktree_is_the_work_of_the_checkout_that_it_was_made_in(ana, name):
    folder = add_worktree(ana, name)
    ana.switch("main")
    assert saved_to(ana, cwd=folder) == "shop/pay"
    assert "branches: [feat/pay]" in (ana.kb / "pay/README.md").read_text()
    assert work_of(ana, cwd=add_worktree(ana, "agent-b1234567")) == ["_project"]


def test_an_agents_branch_gets_no_kb_of_its_own_in_the_main_checkout(pay):
    assert saved_to(pay.switch("worktree-agent-a9820bb6")) == "shop/pay"


def test_a_named_worktree_from_the_trunk_is_new_work_which_a_visit_does_not_change(pay):
    folder = add_worktree(pay, "fix-billing-page")
    pay.opening("visitor")
    assert WARNING not in pay.opening("visitor", cwd=folder)
    assert saved_to(pay, cwd=folder) == "shop/fix-billing-page"


# A chosen feature


def test_use_holds_for_its_checkout_until_it_is_cleared_left_or_finished(pay):
    pay.switch("main").git("worktree", "add", "-qb", "develop", pay.home / "other")
    for end in ("recall use --clear", "git switch -q feat/pay && git switch -q main", "recall finish --yes"):
        pay.recall("use", "pay")
        pay.commit()
        assert "shop/pay" in (status := pay.hook("SessionStart", end).notice)
        assert "recall use" in status
        assert work_of(pay, cwd=pay.home / "other") == ["_project"]
        pay.run("sh", "-c", end)
        assert work_of(pay) == ["_project"]
    assert "Reopen it" in pay.refusal("use", "pay")
    pay.recall("finish", "pay", "--reopen", "--yes")
    assert work_of(pay) == ["_project"]


def test_two_conversations_on_a_trunk_each_have_their_feature(pay, server):
    pay.switch("main").opening("one")
    assert "This conversation now uses it" in call(pay, server, "init_feature", "one", name="Search")
    link = {"slug": "pay", "field": "branch", "value": "main", "append": True}
    assert "This conversation uses shop/pay" in call(pay, server, "update_feature_index", "two", **link)
    for session, slug in {"one": "search", "two": "pay", "three": "_project"}.items():
        assert f"shop/{slug}" in call(pay, server, "save_memory", session, content=f"[gotcha] From {session}")
        assert work_of(pay, env={"CLAUDE_CODE_SESSION_ID": session}) == [slug]
    compacted = pay.hook("SessionStart", "one", source="compact")
    assert "From one" in compacted.context
    assert "From two" not in compacted.context
    assert "chosen for this conversation" in compacted.notice
    assert "From one" in pay.hook("SubagentStart", "one", cwd=add_worktree(pay, "agent-a1b2c3d4"), agent_id="a").context
    assert "branches: [feat/pay]" in (pay.kb / "pay/README.md").read_text()


@pytest.mark.parametrize("branch", ["feat/export", "feat/csv-files"])
def test_a_feature_that_a_conversation_began_on_a_trunk_goes_to_the_branch_that_it_cuts(pay, server, branch):
    call(pay.switch("main"), server, "init_feature", "one", name="Export")
    call(pay, server, "save_memory", "one", content="[decision] Planned on the trunk")
    run_as_agent(pay, "one", f"git switch -qc '{branch}'")
    assert "has no KB" not in pay.opening("one")
    assert work_of(pay) == ["export"]
    assert work_of(pay.switch("main").switch("fix/typo"), env={"CLAUDE_CODE_SESSION_ID": "one"}) == [None]
    assert saved_to(pay.switch(branch)) == "shop/export"
    assert f"branches: [{branch}]" in (pay.kb / "export/README.md").read_text()


def test_a_branch_that_somebody_else_cuts_gets_a_conversations_feature_only_by_its_name(ana, server):
    call(ana.switch("main"), server, "init_feature", "one", name="Metrics")
    run_as_agent(ana, "one", "git branch --list")
    assert "link it to metrics" in ana.switch("fix/licence-year").opening("one")
    assert "shop/licence-year" in call(ana, server, "save_memory", "one", content="[bug] In two files")
    ana.switch("main").switch("feat/request-metrics")
    assert "shop/metrics" in call(ana, server, "save_memory", "one", content="[bug] Counted twice")


def test_a_conversation_keeps_its_feature_when_another_takes_the_checkout_to_its_own(ana, server):
    call(ana.switch("main"), server, "init_feature", "one", name="Caching")
    call(ana, server, "init_feature", "two", name="Colours")
    run_as_agent(ana, "two", "git switch -qc feat/palette")
    assert "shop/caching" in call(ana, server, "save_memory", "one", content="[idea] Cache it")
    assert "shop/colours" in call(ana, server, "save_memory", "two", content="[idea] Paint it")
    assert "This conversation now uses it" in call(ana, server, "init_feature", "one", name="Eviction")
    assert "shop/eviction" in call(ana, server, "save_memory", "one", content="[idea] Evict it")
    branches = {each["slug"]: each["branches"] for each in ana.json("list")}
    assert branches == {"caching": [], "eviction": [], "colours": ["feat/palette"]}
    run_as_agent(ana, "one", "git switch -q main && git switch -q feat/palette")
    assert "shop/colours" in call(ana, server, "save_memory", "one", content="[idea] Went there itself")


@pytest.mark.parametrize("command", ["git switch -qc fix/typo", "git switch -q -", "git switch -q --detach feat/pay"])
def test_a_conversation_keeps_its_feature_wherever_another_takes_the_checkout(pay, server, command):
    call(pay.switch("main"), server, "init_feature", "one", name="Fuzzing")
    run_as_agent(pay, "two", command)
    assert "fuzzing" not in call(pay, server, "save_memory", "two", content="[handoff] Half way")
    run_as_agent(pay, "one", "git branch --list fix/typo feat/pay")
    assert "shop/fuzzing" in call(pay, server, "save_memory", "one", content="[handoff] CI is next")
    assert "Half way" in pay.titles()


def test_a_conversation_that_another_took_along_does_not_retire_its_handoff(ana, server):
    ana.switch("main").opening("one")
    run_as_agent(ana, "two", "git switch -qc fix/typo")
    call(ana, server, "save_memory", "two", content="[handoff] Half way")
    assert "Half way" in ana.prompt(session="one").context
    assert "Half way" in ana.opening("three")
    assert "Retired" not in call(ana, server, "save_memory", "one", content="[handoff] About something else")
    assert "Retired" in call(ana, server, "save_memory", "three", content="[handoff] Nearly done")


def test_a_command_that_named_a_branch_and_has_ended_did_not_cut_it(ana, server):
    call(ana.switch("main"), server, "init_feature", "one", name="Metrics")
    run_as_agent(ana, "one", "git branch --list fix/typo")
    ana.switch("fix/typo")
    assert "shop/typo" in call(ana, server, "save_memory", "one", content="[bug] In two files")


def test_a_feature_in_use_in_a_checkout_goes_only_to_a_branch_that_is_named_for_it(ana):
    ana.switch("main").recall("init", "Dark mode")
    ana.recall("use", "dark-mode")
    saved_to(ana)
    assert "link it to dark-mode" in ana.switch("fix/typo").opening()
    ana.switch("main").recall("use", "dark-mode")
    assert saved_to(ana.switch("feat/dark-theme")) == "shop/dark-mode"


def test_a_subagents_choice_does_not_move_its_parent_and_a_fork_is_told_that_it_has_none(ana, server):
    call(ana.switch("main"), server, "init_feature", "one", name="Parent job")
    fields = {"tool_name": "mcp__recall__init_feature", "tool_input": {"name": "Sub job"}, "tool_use_id": "toolu_2"}
    ana.hook("PreToolUse", "one", agent_id="a1", **fields)
    server.call("init_feature", _meta={"claudecode/toolUseId": "toolu_2"}, name="Sub job")
    assert "shop/parent-job" in call(ana, server, "save_memory", "one", content="[bug] The parent's")
    assert "Its KB is _project" in ana.hook("SessionStart", "two", source="fork").context


def test_with_no_hook_a_server_keeps_its_own_feature_on_a_trunk(ana, server):
    ana.switch("main")
    server.call("init_feature", name="Search")
    assert "shop/search" in server.call("save_memory", content="[bug] One")
    assert work_of(ana) == ["_project"]
    assert "recall use search" in ana.refusal("link", "search")


# Different work


@pytest.mark.parametrize(
    "name",
    [
        "fix/error-500-{}",
        "hotfix-2027-{}",
        "fix/UTF-8-{}",
        "OPS-2027-01-02-{}",
        "NO-JIRA-1-{}",
        "fix/SHOP-000-{}",
        "fix/PYTHON-312-{}",
        "chore/LIB-3.12-{}",
    ],
)
def test_what_only_looks_like_a_ticket_is_offered(ana, name):
    ana.switch(name.format("checkout")).recall("init", "Checkout")
    ana.switch("main").switch(name.format("avatar"))
    assert "link it to checkout, which may be the same work" in ana.opening()
    assert saved_to(ana).endswith("avatar")


def test_a_kb_made_ahead_goes_to_the_first_branch_of_its_name_and_one_in_use_on_a_trunk_is_only_offered(ana):
    ana.switch("main").recall("init", "Login")
    ana.recall("init", "Cart")
    ana.save("[bug] On the trunk", "--feature", "cart")
    assert saved_to(ana.switch("feat/login")) == "shop/login"
    assert work_of(ana.switch("main").switch("fix/login")) == [None]
    assert "link it to cart, which may be the same work" in ana.switch("fix/cart").opening()


def test_a_ticket_that_release_1_guessed_does_not_decide_and_one_that_a_person_gave_does(ana):
    ana.write(ana.kb / "old/README.md", "---\nbranches: [fix/error-500-checkout]\ntickets: [ERROR-500]\n---\n")
    assert work_of(ana.switch("main").switch("fix/error-500-avatar")) == [None]
    ana.switch("main").switch("feat/shop-412-cards").recall("init", "Cards", "--ticket", "SHOP-412")
    assert work_of(ana.switch("main").switch("fix/shop-412-typo")) == ["cards"]


@pytest.mark.parametrize("how", [[], ["--abandoned"]])
def test_a_name_used_again_after_a_finish_is_new_work_and_old_commits_revive_nothing(pay, how):
    pay.save("[handoff] Half done")
    pay.recall("finish", *how, "--yes")
    pay.git("switch", "-q", "--detach", "HEAD~1")
    assert work_of(pay) == ["_project"]
    pay.git("switch", "-qC", "feat/pay", "main")
    assert "Half done" not in pay.opening()
    assert "(new KB)" in pay.recall("save", "[gotcha] The second time")
    assert "The second time" in pay.opening()


@pytest.mark.parametrize("how", ["--squash", "--no-ff", "--ff-only"])
def test_a_name_used_again_after_a_merge_is_new_work(pay, how):
    commit_a_file(pay, "pay.txt")
    pay.save("[handoff] Only the push is left")
    pay.switch("main").git("merge", "-q", "--no-edit", how, "feat/pay")
    pay.commit("Later")
    pay.git("branch", "-qD", "feat/pay")
    opening = pay.switch("feat/pay").opening()
    assert "Only the push" not in opening
    assert "link it to pay" in opening
    assert saved_to(pay) == saved_to(pay) == "shop/feat-pay"
    assert "merged: feat-pay" not in pay.hook("SessionStart", "later", source="startup").notice
    pay.recall("link", "pay")
    assert work_of(pay) == ["pay"]


def test_a_merges_message_shows_a_teammate_that_a_name_is_free(pay, tmp_path):
    pay.switch("main").git("merge", "-q", "--no-edit", "--no-ff", "feat/pay")
    pay.git("branch", "-qD", "feat/pay")
    assert work_of(teammate(pay, tmp_path).switch("feat/pay")) == [None]


@pytest.mark.parametrize("is_merged", [False, True], ids=["begun again", "brought back"])
def test_a_deleted_branch_keeps_its_feature_if_it_was_not_merged_or_is_brought_back(pay, is_merged):
    commit_a_file(pay, "pay.txt")
    start = pay.git("rev-parse", "HEAD" if is_merged else "main")
    if is_merged:
        squash(pay, "feat/pay")
    pay.switch("main").git("branch", "-qD", "feat/pay")
    pay.git("switch", "-qc", "feat/pay", start)
    assert work_of(pay) == ["pay"]


@pytest.mark.parametrize("start", ["main", "an earlier commit of its own"])
def test_a_stock_name_is_free_once_its_branch_is_deleted_unless_it_goes_on_from_its_commits(pay, start):
    commit_a_file(pay.switch("wip"), "one.txt")
    earlier_commit = pay.git("rev-parse", "HEAD")
    commit_a_file(pay, "two.txt")
    pay.save("[handoff] Half of the first try")
    pay.switch("main").git("branch", "-qD", "wip")
    pay.git("switch", "-qc", "wip", "main" if start == "main" else earlier_commit)
    is_new_work = start == "main"
    assert ("Half of the first try" not in pay.opening()) == is_new_work
    assert ("(new KB)" in pay.recall("save", "[handoff] The second try")) == is_new_work
    assert ("Half of the first try" in pay.titles()) == is_new_work


def test_a_name_used_again_after_a_renaming_is_new_work(pay):
    pay.git("branch", "-m", "feat/billing")
    pay.git("switch", "-qc", "feat/pay", "main")
    assert work_of(pay) == [None]
    second = saved_to(pay).removeprefix("shop/")
    assert work_of(pay) == [second]
    assert work_of(pay.switch("feat/billing")) == ["pay"]


@pytest.mark.parametrize("place", ["feat/pay", "--detach", "-c feat/cards", "-c pr-1"])
def test_git_is_not_asked_at_each_event(pay, place):
    pay.git("switch", "-q", *place.split())
    pay.opening("one")
    pay.write_script(pay.home / "bin/git", f"echo $* >> {pay.home}/asked")
    spying = {"PATH": f"{pay.home}/bin:{pay.env['PATH']}"}
    assert pay.prompt(env=spying) == {}
    assert not (pay.home / "asked").exists()


def test_an_errand_that_a_conversation_cuts_does_not_take_its_feature(ana, server):
    call(ana.switch("main"), server, "init_feature", "one", name="Lazy groups")
    run_as_agent(ana, "one", "git switch -qc hotfix/upload")
    assert "shop/upload" in call(ana, server, "save_memory", "one", content="[handoff] Tag pushed")


def test_a_teammates_feature_never_goes_to_a_branch_unasked(ana, tmp_path):
    ana.switch("main").recall("init", "Rich errors")
    ana.save("[handoff] Colours are next", "--feature", "rich-errors")
    bo = teammate(ana, tmp_path)
    with bo.server() as server:
        call(bo, server, "update_feature_index", "one", slug="rich-errors", field="branch", value="main", append=True)
        run_as_agent(bo, "one", "git switch -qc feat/errors-page")
        assert "shop/errors-page" in call(bo, server, "save_memory", "one", content="[handoff] Begun")
    assert "Colours are next" in bo.titles()


def test_a_merged_branch_that_is_cut_again_in_place_is_new_work_and_finish_still_finds_the_merge(pay):
    commit_a_file(pay, "pay.txt")
    squash(pay, "feat/pay")
    pay.git("commit", "-q", "--amend", "-m", "Pay (#7)")
    pay.git("switch", "-qC", "feat/pay", "main", env={"GIT_COMMITTER_DATE": f"{int(time.time()) + 1} +0000"})
    assert saved_to(pay) == "shop/feat-pay"
    assert "PR #7" in pay.recall("finish", "pay", "--yes")
