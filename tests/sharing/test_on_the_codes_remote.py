"""The KB as a branch of the code's own remote."""

import shutil

import pytest
from support.forge import MAY_PUSH, Forge, login_header
from support.person import Person
from support.simulation import simulate
from support.team import files_on, history_on, on_remote, sync_all, take_in, team, with_code_remote
from support.team import team_on_the_codes_remote as riding_team


@pytest.fixture
def remote(ana, tmp_path):
    ana.save("[bug] One")
    return with_code_remote(ana, tmp_path / "code.git")


@pytest.fixture
def trio(tmp_path):
    return riding_team(tmp_path, "Ana", "Bo")


def refs_on(person, remote):
    listed = on_remote(person, remote, "for-each-ref", "--format=%(refname) %(objectname)")
    return dict(line.split() for line in listed.splitlines())


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def cloner(folder, remote, *options):
    person = Person(folder, "Cy")
    shutil.rmtree(person.project)
    person.git("clone", "-q", *options, remote.as_uri(), "shop", cwd=person.home)
    return person.register()


def holds_the_code(person):
    code = person.git("rev-parse", "main")
    return person.run("git", "cat-file", "-e", code, cwd=person.kb, code=None).returncode == 0


def send(person, title):
    note = person.save(f"[bug] {title}")
    person.recall("sync")
    return note


def test_share_adds_one_branch_and_changes_nothing_else(ana, remote):
    ana.save("[preference] Only mine")
    ana.save("[bug] Two")
    refs, checkout = refs_on(ana, remote), files_in(ana.project)
    preview = ana.run(ana.scripts / "recall", "share", code=1).stdout
    assert "Whoever can read the code can read these notes" in preview
    assert refs_on(ana, remote) == refs
    said = ana.recall("share", "--yes")
    assert "upgrade first" in said
    assert "--force" not in said
    after = refs_on(ana, remote)
    assert after.pop("refs/heads/recall-kb")
    assert after == refs
    assert files_in(ana.project) == checkout
    assert "Upgrade first" in on_remote(ana, remote, "show", "recall-kb:README.md")
    message = on_remote(ana, remote, "log", "--format=%B", "recall-kb")
    assert message.startswith("pay: 2 notes\n")
    assert "[skip ci]" in message
    assert "Two" not in message
    assert "Only mine" not in history_on(ana, remote)
    assert not holds_the_code(ana)


def test_a_kb_named_like_a_secret_is_still_sent(ana, remote):
    ana.recall("init", "Password", "--branch", "feat/password")
    ana.recall("share", "--yes")
    assert "password/README.md" in files_on(ana, remote, "recall-kb")


@pytest.mark.parametrize("options", [[], ["--depth=1"], ["--filter=blob:none"], ["--filter=tree:0"]], ids=str)
@pytest.mark.parametrize("branch", [[], ["--branch", "team/notes"]], ids=["default", "named"])
def test_join_needs_no_url(ana, remote, tmp_path, options, branch):
    ana.recall("share", "--yes", *branch)
    cy = cloner(tmp_path / "cy", remote, *options)
    checkout = files_in(cy.project)
    cy.recall("join", *(branch if "--depth=1" in options else []))
    assert cy.titles() == ["One"]
    assert files_in(cy.project) == checkout
    assert not holds_the_code(cy)
    cy.recall("share", "--yes")
    assert len(refs_on(ana, remote)) == 2


def test_join_takes_the_codes_url_for_its_kb_and_says_when_there_is_none(ana, remote, tmp_path):
    cy = cloner(tmp_path / "cy", remote)
    assert "no branch recall-kb" in cy.refusal("join")
    ana.recall("share", "--yes")
    cy.recall("join", remote.as_uri())
    send(cy, "Two")
    assert "src/pay.py" not in files_on(ana, remote, "recall-kb")
    assert files_on(ana, remote) == ["src/pay.py"]


@pytest.mark.parametrize("push_default", ["nothing", "matching"])
def test_plain_git_keeps_to_the_one_branch_whatever_the_global_settings(ana, remote, push_default):
    ana.git("tag", "-am", "Release", "v1")
    ana.git("push", "-q", "origin", "v1", "main:refs/pull/1/head")
    settings = {
        "push.default": push_default,
        "push.followTags": "true",
        "fetch.prune": "true",
        "fetch.pruneTags": "true",
        "remote.pushDefault": "fork",
        "remote.origin.fetch": "+refs/pull/*/head:refs/remotes/origin/pr/*",
    }
    for name, value in settings.items():
        ana.git("config", "--global", name, value)
    ana.recall("share", "--yes")
    before = refs_on(ana, remote)
    ana.save("[bug] Two")
    ana.commit(cwd=ana.kb)
    ana.git("tag", "-am", "Mine", "mine", cwd=ana.kb)
    ana.git("pull", cwd=ana.kb)
    ana.git("push", cwd=ana.kb)
    for harmful in (["--mirror"], ["--tags"], ["origin", "+HEAD:main"], ["origin", ":v1"]):
        assert "code's repository" in ana.run("git", "push", *harmful, cwd=ana.kb, code=1).stderr
    after = refs_on(ana, remote)
    assert [ref for ref in {*before, *after} if before.get(ref) != after.get(ref)] == ["refs/heads/recall-kb"]
    assert not holds_the_code(ana)


@pytest.mark.parametrize("branch", ["recall-kb", "main", "pages", "a..b", "refs/heads/main", "pages/kb"])
def test_no_flag_takes_a_branch_that_is_not_free(ana, remote, branch):
    ana.git("push", "-q", "origin", "main:recall-kb")
    pages = ana.write(ana.home / "pages/index.md", "# Docs\n").parent
    ana.git("init", "-q", cwd=pages)
    ana.commit(cwd=pages)
    ana.git("push", "-q", remote, "HEAD:refs/heads/pages", cwd=pages)
    before = refs_on(ana, remote)
    for command in ("share", "join"):
        assert "branch" in ana.refusal(command, "--branch", branch, "--force", "--yes")
    assert refs_on(ana, remote) == before
    assert "not shared" in ana.refusal("sync")
    assert not holds_the_code(ana)


def test_an_empty_remote_gets_the_code_first(ana):
    assert "no git remote" in ana.refusal("share", "--yes")
    ana.git("init", "-q", "--bare", ana.home / "code.git")
    ana.git("remote", "add", "origin", "../code.git")
    assert "Push the code first" in ana.refusal("share", "--yes")
    ana.git("push", "-q", "origin", "main")
    ana.recall("share", "--yes")
    ana.git("pull", cwd=ana.kb)


def test_with_a_fork_and_an_upstream_the_person_chooses(ana, remote, tmp_path):
    ana.git("clone", "-q", "--bare", remote, upstream := tmp_path / "upstream.git")
    ana.git("remote", "add", "upstream", upstream)
    assert "recall share upstream" in ana.refusal("share", "--yes")
    answers = {"team use?": "2", "Publish it?": "y", "automatically": "n"}
    ana.in_terminal("share", answer=lambda screen: next((answers[each] for each in answers if each in screen), ""))
    assert "refs/heads/recall-kb" in refs_on(ana, upstream)
    assert "refs/heads/recall-kb" not in refs_on(ana, remote)
    cy = cloner(tmp_path / "cy", remote)
    cy.git("remote", "add", "upstream", upstream)
    cy.recall("join")
    assert cy.titles() == ["One"]


def test_a_ruleset_that_refuses_the_branch_is_explained(ana, remote):
    ana.write_script(
        remote / "hooks/update", 'case $1 in refs/heads/feat/*) ;; *) echo "GH013: name" >&2; exit 1; esac'
    )
    refusal = ana.refusal("share", "--yes")
    assert all(words in refusal for words in ("ruleset", "--branch NAME", "GH013"))
    assert "not shared" in ana.refusal("sync")
    ana.recall("share", "--yes", "--branch", "feat/kb")
    assert "pay/memories-ana.md" in files_on(ana, remote, "feat/kb")


def test_a_checkout_of_the_kbs_branch_is_not_taken_for_the_code(ana, remote, tmp_path):
    ana.recall("share", "--yes")
    cy = cloner(tmp_path / "cy", remote)
    cy.git("switch", "-q", "recall-kb")
    cy.recall("join")
    cy.switch("main")
    send(cy, "Two")
    ana.recall("sync")
    assert ana.git("rev-list", "--max-parents=0", "HEAD", cwd=ana.kb) not in (ana.kb / "kb.json").read_text()


def test_a_kb_that_was_merged_into_the_code_can_still_be_joined(ana, remote, tmp_path):
    ana.recall("share", "--yes")
    ana.switch("main").git(
        "pull", "-q", "--no-rebase", "--no-edit", "--allow-unrelated-histories", "origin", "recall-kb"
    )
    ana.git("push", "-q", "origin", "main")
    cy = cloner(tmp_path / "cy", remote)
    cy.recall("join")
    assert cy.titles() == ["One"]
    assert not holds_the_code(cy)


def test_a_clone_of_the_branch_made_by_hand_works(ana, remote, tmp_path):
    ana.recall("share", "--yes")
    cy = cloner(tmp_path / "cy", remote)
    cy.git("clone", "-q", "--single-branch", "-b", "recall-kb", remote.as_uri(), cy.kb)
    send(cy, "Two")
    assert "[skip ci]" in on_remote(ana, remote, "log", "-1", "recall-kb")
    assert not holds_the_code(cy)


def test_code_that_is_merged_into_the_branch_is_not_taken(trio):
    remote, ana, bo = trio
    bo.git("switch", "-q", "recall-kb")
    bo.git("merge", "-q", "--allow-unrelated-histories", "--no-edit", "main")
    bo.git("push", "-q")
    assert "merged into the KB's branch" in ana.refusal("sync")
    assert not (ana.kb / "src").exists()
    ana.git("push", "--force", "--no-verify", cwd=ana.kb)
    send(ana, "One")
    assert "src/pay.py" not in files_on(ana, remote, "recall-kb")


def test_a_deleted_branch_comes_back_only_on_request(trio):
    remote, ana, _ = trio
    on_remote(ana, remote, "branch", "-D", "recall-kb")
    assert "has been deleted" in ana.refusal("sync")
    assert list(refs_on(ana, remote)) == ["refs/heads/main"]
    ana.recall("share", "--yes")
    assert "pay/README.md" in files_on(ana, remote, "recall-kb")


def test_the_checkouts_own_url_rules_are_used(ana, remote):
    ana.git("remote", "set-url", "origin", "forge:code.git")
    ana.git("config", f"url.{remote.parent}/.insteadOf", "forge:")
    ana.recall("share", "--yes")
    ana.git("pull", cwd=ana.kb)
    assert "pay/README.md" in files_on(ana, remote, "recall-kb")


@pytest.mark.parametrize("login", ["header", "URL", "insteadOf", "helper"])
def test_the_checkouts_login_is_used_and_never_copied(ana, remote, login):
    header = login_header(MAY_PUSH)
    with Forge(remote.parent) as forge:
        host = forge.host
        ana.git("remote", "set-url", "origin", f"http://{host}/code.git")
        setting = {
            "header": [f"http.http://{host}/.extraheader", header],
            "URL": ["remote.origin.url", f"http://ana:{MAY_PUSH}@{host}/code.git"],
            "insteadOf": [f"url.http://ana:{MAY_PUSH}@{host}/.insteadOf", f"http://{host}/"],
            "helper": ["credential.helper", f"!f() {{ echo username=ana; echo password={MAY_PUSH}; }}; f"],
        }
        ana.git("config", *setting[login])
        said = ana.recall("share", "--yes")
        send(ana, "Two")
        if login == "helper":
            ana.git("pull", cwd=ana.kb)
    said += ana.refusal("sync")
    assert "Two" in history_on(ana, remote)
    everything = b"".join([said.encode(), history_on(ana, remote).encode(), *files_in(ana.store).values()])
    assert MAY_PUSH.encode() not in everything
    assert header.split()[-1].encode() not in everything


def test_the_checkouts_ssh_command_serves_plain_git_too(ana, remote):
    ssh = ana.write_script(
        ana.home / "my ssh", '[ "$1" = --key=hunter2 ] || exit 1\nfor last; do :; done\neval "$last"'
    )
    ana.git("remote", "set-url", "origin", f"git@forge.invalid:{remote}")
    ana.git("config", "core.sshCommand", f"'{ssh}' --key=hunter2")
    ana.recall("share", "--yes")
    ana.commit(cwd=ana.kb)
    ana.git("push", cwd=ana.kb)
    send(ana, "Two")
    assert "hunter2" not in (ana.kb / ".git/config").read_text()


def test_the_kb_takes_the_codes_hash_and_still_tells_its_old_remote(tmp_path):
    ana = Person(tmp_path / "ana").switch("feat/pay")
    shutil.rmtree(ana.project / ".git")
    ana.git("init", "-qb", "main", "--object-format=sha256")
    ana.commit()
    ana.register().save("[bug] One")
    ana.git("init", "-q", "--bare", "--object-format=sha1", separate := tmp_path / "kb.git")
    ana.recall("share", separate, "--yes")
    ana.env["GIT_DEFAULT_HASH"] = "sha256"
    code = with_code_remote(ana, tmp_path / "code.git")
    said = ana.recall("share", "--yes")
    assert "has moved" in history_on(ana, separate), said
    ana.git("pull", cwd=ana.kb)
    cy = cloner(tmp_path / "cy", code)
    cy.recall("join")
    send(ana, "Two")
    cy.git("fetch", "-q")
    take_in(cy)
    assert sorted(cy.titles()) == ["One", "Two"]


@pytest.mark.parametrize("rule", ["pushurl", "pushInsteadOf"])
def test_notes_go_where_they_are_fetched_from_wherever_the_code_is_pushed(ana, remote, tmp_path, rule):
    ana.git("clone", "-q", "--bare", remote, fork := tmp_path / "fork.git")
    if rule == "pushurl":
        ana.git("config", "remote.origin.pushurl", fork)
    else:
        ana.git("config", "--global", f"url.{fork}.pushInsteadOf", remote)
    assert "recall share origin" in ana.refusal("share", "--yes")
    assert f"{fork}, is not used for notes" in ana.recall("share", "origin", "--yes")
    send(ana, "Two")
    ana.save("[bug] By plain git")
    ana.commit(cwd=ana.kb)
    ana.git("push", cwd=ana.kb)
    assert ana.recall("sync") == "Up to date.\n"
    assert "Two" in history_on(ana, remote) and "By plain git" in history_on(ana, remote)
    assert list(refs_on(ana, fork)) == ["refs/heads/main"]


def test_a_push_url_for_the_same_repository_is_used(ana, remote):
    ana.git("config", "remote.origin.pushurl", remote.as_uri())
    ana.recall("share", "--yes")
    assert ana.git("remote", "get-url", "--push", "origin", cwd=ana.kb) == remote.as_uri()


def test_code_that_is_pulled_into_the_store_is_not_sent(trio):
    remote, ana, _ = trio
    ana.git("pull", "-q", "--no-edit", "--allow-unrelated-histories", "origin", "main", cwd=ana.kb)
    ana.save("[bug] One")
    advice = ana.refusal("sync").split("`")[1]
    ana.run(*advice.split(), cwd=ana.kb)
    shutil.rmtree(ana.kb / "src")
    ana.recall("sync")
    assert "One" in history_on(ana, remote)
    assert "src/pay.py" not in files_on(ana, remote, "recall-kb")


def test_the_kb_follows_the_codes_remote_only_to_where_it_already_is(trio, tmp_path):
    remote, ana, _ = trio
    ana.git("remote", "set-url", "origin", remote := remote.rename(tmp_path / "renamed.git"))
    assert "the KB follows it" in ana.recall("sync")
    ana.git("clone", "-q", "--bare", "--single-branch", remote, fork := tmp_path / "fork.git")
    ana.git("remote", "set-url", "origin", fork)
    ana.save("[bug] One")
    assert "keeps its old remote" in ana.recall("sync")
    assert "One" in history_on(ana, remote)
    assert list(refs_on(ana, fork)) == ["refs/heads/main"]
    ana.git("remote", "add", "upstream", remote)
    assert ana.recall("sync") == "Up to date.\n"


@pytest.mark.parametrize("options", [[], ["--depth=1", "--no-single-branch"], ["--filter=blob:limit=1m"]], ids=str)
def test_notes_arrive_with_a_fetch_of_the_code_and_no_network(ana, remote, tmp_path, options):
    ana.recall("share", "--yes")
    cy = cloner(tmp_path / "c:y", remote, *options)
    cy.recall("join")
    cy.save("[bug] Unsent")
    send(ana, "Two")
    cy.git("remote", "rename", "origin", "forge")
    cy.git("fetch", "-q", "forge")
    away = remote.rename(tmp_path / "away.git")
    checkout = files_in(cy.project)
    take_in(cy)
    assert sorted(cy.titles()) == ["One", "Two", "Unsent"]
    assert files_in(cy.project) == checkout
    away.rename(remote)
    assert "Unsent" not in history_on(ana, remote)
    cy.git("fsck", cwd=cy.kb)
    sync_all(cy, ana)


@pytest.mark.parametrize("omitted", ["blob:none", "tree:0"])
def test_a_clone_without_the_files_has_the_branch_fetched_for_it(ana, remote, tmp_path, omitted):
    ana.recall("share", "--yes")
    cy = cloner(tmp_path / "cy", remote, f"--filter={omitted}")
    cy.recall("join")
    take_in(cy)
    send(ana, "Two")
    cy.git("fetch", "-q")
    checkout = files_in(cy.project)
    assert "does not hold all" in take_in(cy, code=1)
    take_in(cy, "NETWORK")
    assert sorted(cy.titles()) == ["One", "Two"]
    assert files_in(cy.project) == checkout


def test_what_the_codes_clone_fetched_before_a_rewrite_never_comes_back(trio):
    remote, ana, bo = trio
    clean = on_remote(ana, remote, "rev-parse", "recall-kb")
    send(ana, "Regretted")
    bo.git("fetch", "-q")
    on_remote(ana, remote, "update-ref", "refs/heads/recall-kb", clean)
    bo.recall("sync")
    take_in(bo)
    assert bo.titles() == []
    assert "rewritten" in ana.refusal("sync")


def test_a_rewrite_that_a_fetch_brings_is_left_to_the_person(trio):
    remote, ana, bo = trio
    send(ana, "One")
    bo.recall("sync")
    ana.git("commit", "-q", "--amend", "-m", "Cleaned", cwd=ana.kb)
    ana.git("push", "-qf", cwd=ana.kb)
    bo.git("fetch", "-q")
    take_in(bo, code=1)
    assert "rewritten" in bo.prompt().notice
    assert "rewritten" in bo.refusal("sync")
    assert files_on(ana, remote) == ["src/pay.py"]


def test_a_last_commit_that_is_taken_off_is_told_after_a_fetch(trio):
    remote, ana, bo = trio
    bo.git("fetch", "-q")
    send(ana, "Regretted")
    bo.recall("sync")
    bo.git("fetch", "-q")
    on_remote(ana, remote, "update-ref", "refs/heads/recall-kb", "recall-kb~1")
    bo.git("fetch", "-q")
    bo.recall("list")
    assert "taken off" in bo.prompt().notice


def test_a_purge_holds_across_fetches(trio):
    remote, ana, bo = trio
    sent = send(ana, "Sent then purged")
    unsent = bo.save("[bug] Never sent")
    bo.git("fetch", "-q")
    take_in(bo)
    bo.recall("forget", unsent, "--purge", "--yes")
    ana.recall("forget", sent, "--purge", "--yes")
    ana.recall("sync")
    bo.git("fetch", "-q")
    take_in(bo)
    assert b"then purged" not in b"".join(bo.stored().values())
    bo.recall("sync")
    assert "Never sent" not in history_on(ana, remote)


def test_a_team_moves_to_the_codes_remote_and_back(tmp_path):
    separate, ana, bo = team(tmp_path, "Ana", "Bo")
    code = with_code_remote(ana, tmp_path / "code.git")
    bo.git("remote", "set-url", "origin", code)
    send(bo, "Before the move")
    assert "A pinned note" in ana.recall("share", "--yes")
    assert "Before the move" in history_on(ana, code)
    assert "has moved" not in ana.opening()
    send(bo, "After the move")
    opening = bo.opening()
    assert "has moved to the branch recall-kb" in opening
    assert "upgrade kb-recall first" in opening
    assert str(code) not in opening
    bo.recall("join", "--yes")
    sync_all(bo, ana)
    assert "has moved" not in bo.opening()
    assert "After the move" in ana.titles()

    ana.recall("share", separate, "--yes")
    bo.git("fetch", "-q")
    take_in(bo)
    assert f"has moved to {separate}" in bo.opening()
    bo.recall("join", separate, "--yes")
    send(bo, "Back again")
    ana.git("pull", cwd=ana.kb)
    assert "Back again" in ana.titles()
    assert "has moved" not in bo.opening() + ana.opening()
    assert files_on(ana, code) == ["src/pay.py"]


def test_a_move_that_is_refused_leaves_the_kb_where_it_was(tmp_path):
    separate, ana = team(tmp_path, "Ana")
    code = with_code_remote(ana, tmp_path / "code.git")
    ana.write_script(code / "hooks/pre-receive", "exit 1")
    assert "ruleset" in ana.refusal("share", "--yes")
    send(ana, "Still here")
    assert "Still here" in history_on(ana, separate)
    assert "has moved" not in history_on(ana, separate)
    assert "README.md" not in files_on(ana, separate)
    assert len(refs_on(ana, separate)) == 1


def test_a_move_does_not_pull_back_what_was_cleaned_out_here(tmp_path):
    _, ana = team(tmp_path, "Ana")
    code = with_code_remote(ana, tmp_path / "code.git")
    send(ana, "Regretted")
    ana.git("reset", "-q", "--hard", "HEAD^", cwd=ana.kb)
    ana.recall("share", "--yes")
    assert "Regretted" not in history_on(ana, code)


def test_a_move_does_not_publish_what_a_teammate_cleaned_out(tmp_path):
    separate, ana = team(tmp_path, "Ana")
    code = with_code_remote(ana, tmp_path / "code.git")
    send(ana, "Regretted")
    on_remote(ana, separate, "update-ref", "HEAD", "HEAD^")
    for _ in range(2):
        assert "rewritten" in ana.refusal("share", "--yes")
    assert "Regretted" not in history_on(ana, code)


def test_a_teammate_follows_a_move_to_another_branch(trio):
    remote, ana, bo = trio
    ana.recall("share", "--branch", "notes", "--yes")
    bo.git("fetch", "-q")
    take_in(bo)
    assert "recall join --branch notes" in bo.opening()
    bo.recall("join", "--yes")
    send(bo, "One")
    assert "pay/memories-bo.md" in files_on(ana, remote, "notes")
    ana.recall("sync")
    assert "has moved" not in ana.opening()


def test_a_kb_moves_even_if_its_old_remote_is_gone(tmp_path):
    separate, ana = team(tmp_path, "Ana")
    with_code_remote(ana, tmp_path / "code.git")
    shutil.rmtree(separate)
    assert "tell your teammates" in ana.recall("share", "--yes")


def test_five_people_on_the_codes_remote(tmp_path):
    assert simulate(tmp_path, steps=60, seed=2, make_team=riding_team)["fetch"]
    assert files_on(Person(tmp_path / "reader"), tmp_path / "code.git") == ["src/pay.py"]
