"""A remote that has lost history, one that the KB has left, and a fork's copy."""

import shlex

import pytest
from support.person import Person
from support.team import history_on, on_remote, sync_all, team_on_the_codes_remote

CI = {"CI": "true"}


@pytest.fixture
def trio(tmp_path):
    return team_on_the_codes_remote(tmp_path, "Ana", "Bo")


def send(person, title):
    person.save(f"[bug] {title}")
    person.recall("sync")


def take_way_out(person, flag):
    commands = person.refusal("sync").split("`")[1::2]
    (command,) = [each for each in commands if each.endswith(flag)]
    return person.recall(*shlex.split(command)[1:], "--yes")


def test_a_teammate_sends_what_an_older_copy_lacked(trio):
    remote, ana, bo = trio
    send(bo, "One")
    send(bo, "Two")
    sent = on_remote(ana, remote, "rev-parse", "recall-kb")
    on_remote(ana, remote, "branch", "-D", "recall-kb")
    assert "whoever synced last" in ana.refusal("sync")
    ana.recall("share", "--yes")
    send(ana, "Three")
    bo.save("[bug] Four")
    assert "rewritten" in bo.refusal("share", "--yes")
    assert "rewritten" in bo.refusal("join", "--yes", "--force")
    bo.recall("job", "sync")
    assert "`recall sync` says what to do" in bo.prompt().notice
    assert "Brought back 2 notes" in take_way_out(bo, "--force")
    sync_all(bo, ana)
    assert sorted(ana.titles()) == ["Four", "One", "Three", "Two"]
    assert sent in on_remote(ana, remote, "rev-list", "recall-kb"), "other teammates have built on it"


def test_a_branch_is_published_again_with_what_the_codes_clone_fetched(trio):
    remote, ana, bo = trio
    send(bo, "One")
    ana.git("fetch", "-q")
    on_remote(ana, remote, "branch", "-D", "recall-kb")
    ana.refusal("sync")
    ana.recall("share", "--yes")
    assert bo.recall("sync") == "Up to date.\n"


@pytest.mark.parametrize("branch", ["feat/pay", "feat/tax"], ids=["a journal", "a whole KB"])
def test_accepting_a_cleaned_history_keeps_only_what_was_unsent(trio, branch):
    remote, ana, bo = trio
    clean = on_remote(ana, remote, "rev-parse", "recall-kb")
    send(bo.switch(branch), "Regretted")
    readme = bo.kb / branch.removeprefix("feat/") / "README.md"
    bo.write(readme, readme.read_text() + "\nRegretted too\n")
    bo.recall("sync")
    on_remote(ana, remote, "update-ref", "refs/heads/recall-kb", clean)
    bo.save("[bug] Unsent")
    said = take_way_out(bo, "--only-mine")
    sync_all(bo, ana)
    assert "Regretted" not in history_on(ana, remote)
    assert ana.titles() == ["Unsent"]
    assert "Unsent" in ana.switch(branch).opening()
    bo.recall(*shlex.split(said.split("`")[1])[1:])
    assert sorted(bo.titles()) == ["Regretted", "Unsent"]


@pytest.mark.parametrize("purger", ["Ana", "Bo"], ids=["a teammate's", "one's own"])
@pytest.mark.parametrize("way", ["--only-mine", "--force", "a new remote", "a revert"])
def test_a_purge_outlasts_an_older_history(trio, tmp_path, purger, way):
    remote, ana, bo = trio
    author = {"Ana": ana, "Bo": bo}[purger]
    note = author.save("[bug] Zorblax is leaving")
    author.recall("sync")
    older = on_remote(ana, remote, "rev-parse", "recall-kb")
    author.recall("forget", note, "--purge", "--yes")
    sync_all(author, bo)
    if way == "a new remote":
        new_remote = tmp_path / "new.git"
        ana.git("init", "-q", "--bare", "-b", "recall-kb", new_remote)
        on_remote(ana, remote, "push", "-q", new_remote, f"{older}:refs/heads/recall-kb")
        remote = new_remote
        bo.recall("join", remote, "--only-mine", "--yes")
    elif way == "a revert":
        reverting = on_remote(ana, remote, "commit-tree", f"{older}^{{tree}}", "-p", "recall-kb", "-m", "Revert")
        on_remote(ana, remote, "update-ref", "refs/heads/recall-kb", reverting)
    else:
        on_remote(ana, remote, "update-ref", "refs/heads/recall-kb", older)
        take_way_out(bo, way)
    bo.recall("sync", "--restore", older)
    assert bo.titles() == []
    on_it = on_remote(ana, remote, "grep", "-h", "", "recall-kb")
    assert "Zorblax" not in on_it
    assert on_it.count(f"[amends:{note}]: purge") == 1


def test_a_job_hears_that_its_notes_went_where_the_kb_no_longer_is(trio):
    _, ana, job = trio
    job.recall("config", "auto_sync", "true")
    ana.recall("share", "--branch", "notes", "--yes")
    said = job.run("recall", "save", "[bug] Stranded", env=CI).stderr
    assert "The push failed" in said and "recall join --branch notes" in said
    assert "does not get" in job.run("recall", "sync", env=CI, code=1).stderr
    job.recall("join", "--branch", "notes", "--yes", env=CI)
    job.recall("sync", env=CI)
    ana.recall("sync")
    assert ana.titles() == ["Stranded"]


def test_a_job_whose_workspace_is_from_before_a_move_joins_the_new_branch(trio, tmp_path):
    remote, ana, _ = trio
    job = Person(tmp_path / "job", "Job", clone_of=remote)
    ana.recall("share", "--branch", "notes", "--yes")
    assert "on the branch notes" in job.recall("setup", "--yes", "--auto-sync", env=CI)


@pytest.mark.parametrize("command", [["sync"], ["setup", "--yes"]], ids=["sync", "setup"])
def test_whoever_joined_a_fork_is_told_once_of_the_upstreams_notes(trio, tmp_path, command):
    upstream, ana, _ = trio
    ana.git("clone", "-q", "--bare", upstream, fork := tmp_path / "fork.git")
    cy = Person(tmp_path / "cy", "Cy", clone_of=fork)
    cy.recall("setup", "--yes")
    cy.git("remote", "add", "-f", "upstream", upstream)
    assert "upstream" not in cy.recall(*command)
    send(ana, "Newer")
    cy.git("fetch", "-q", "upstream")
    assert "recall join upstream" in cy.recall(*command)
    assert "upstream" not in cy.recall("sync")
    assert "recall join upstream" in cy.run("recall", "doctor", code=None).stdout
    assert "Up to date" not in cy.recall("join", "upstream", "--yes")
    assert cy.titles() == ["Newer"]


def test_setup_with_automatic_sync_says_that_a_push_url_is_not_used(trio, tmp_path):
    cy = Person(tmp_path / "cy", "Cy", clone_of=trio[0])
    cy.git("remote", "set-url", "--push", "origin", "no_push")
    assert "no_push, is not used for notes" in cy.recall("setup", "--yes", "--auto-sync")
