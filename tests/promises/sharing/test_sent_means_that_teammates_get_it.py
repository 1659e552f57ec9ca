import base64
import http.server
import os
import shutil
import subprocess
import threading

import pytest
from support.person import Person
from support.team import files_on, history_on, on_remote, sync_all, team


@pytest.fixture
def trio(tmp_path):
    """The remote, Ana and Bo."""
    return team(tmp_path, "Ana", "Bo")


@pytest.mark.parametrize("how", ["sync", "plain git"])
def test_no_ignore_rule_that_is_meant_for_code_hides_a_feature(trio, how):
    _, ana, bo = trio
    ana.write(ana.home / ".config/git/ignore", "logs/\ntags\n*.json\nmemories-*\n")
    names = ["session-state", "logs", "tags", "user-session-state"]
    for name in names:
        ana.switch(f"feat/{name}").save(f"[bug] In {name}")
    if how == "sync":
        ana.recall("sync")
    else:
        ana.commit(cwd=ana.kb)
        ana.git("push", "-q", cwd=ana.kb)
    bo.recall("sync")
    assert sorted(bo.titles()) == sorted(f"In {name}" for name in names)


def test_a_templates_gitignore_hides_nothing_and_a_persons_own_choice_is_kept_and_named(trio):
    remote, ana, _ = trio
    ana.write(ana.kb / ".gitignore", "/*session-state\nbuild/\n")
    with open(ana.kb / ".git/info/exclude", "a") as rules:
        rules.write("/scratch/\n")
    for name in ("session-state", "build", "scratch"):
        ana.switch(f"feat/{name}").save(f"[bug] In {name}")
    assert "ignored by your clone: scratch/README.md" in ana.recall("sync")
    assert {path.partition("/")[0] for path in files_on(ana, remote) if "/" in path} == {
        "pay",
        "session-state",
        "build",
    }


@pytest.mark.parametrize("old_one", ["gone", "left behind"])
def test_clones_follow_the_remotes_branch_to_its_new_name(trio, tmp_path, old_one):
    remote, ana, bo = trio
    ana.git("branch", "backup", cwd=ana.kb)
    old = on_remote(ana, remote, "branch", "--show-current")
    on_remote(ana, remote, "branch", "notes", old)
    on_remote(ana, remote, "symbolic-ref", "HEAD", "refs/heads/notes")
    if old_one == "gone":
        on_remote(ana, remote, "branch", "-D", old)
        assert "no longer has this branch" in bo.run("git", "push", cwd=bo.kb, code=1).stderr
    else:
        bo.save("[bug] Pushed to the old one")
        bo.commit(cwd=bo.kb)
        bo.git("push", "-q", cwd=bo.kb)
    ana.save("[bug] After the renaming")
    assert "branch is now notes" in ana.recall("sync")
    sync_all(bo, ana)
    newcomer = Person(tmp_path / "cy", "Cy", clone_of=ana.project).register()
    newcomer.recall("join", remote)
    assert newcomer.titles() == ana.titles()
    assert len(ana.titles()) == (1 if old_one == "gone" else 2)
    assert (old in on_remote(ana, remote, "branch")) == (old_one == "left behind")
    bo.git("pull", cwd=bo.kb)


@pytest.mark.parametrize("how", ["forced push", "new branch", "emptied"])
@pytest.mark.parametrize("clone", ["joined", "by hand", "no reflogs"])
def test_history_that_was_taken_off_the_remote_is_never_sent_back(tmp_path, how, clone):
    remote, ana = team(tmp_path, "Ana")
    ana.save("[bug] Regrettable")
    ana.recall("sync")
    bo = Person(tmp_path / "bo", "Bo", clone_of=ana.project).register().switch("feat/pay")
    bo.git("config", "--global", "core.logAllRefUpdates", str(clone != "no reflogs"))
    bo.recall("join", remote) if clone == "joined" else bo.git("clone", "-q", remote, bo.kb)
    old = on_remote(ana, remote, "branch", "--show-current")
    if how != "emptied":
        on_remote(ana, remote, "update-ref", f"refs/heads/{old if how == 'forced push' else 'clean'}", f"{old}^")
    if how != "forced push":
        on_remote(ana, remote, "update-ref", "-d", f"refs/heads/{old}")
    bo.save("[bug] Meanwhile")
    for _ in range(2):
        assert "nothing was sent" in bo.refusal("sync")
    assert "Regrettable" not in history_on(ana, remote)


def test_a_kb_moves_to_a_new_remote_with_its_history(trio, tmp_path):
    _, ana, bo = trio
    for number in range(2):
        ana.save(f"[bug] Number {number}")
        sync_all(ana, bo)
    ana.git("init", "-q", "--bare", new := tmp_path / "new.git")
    ana.recall("share", new, "--yes")
    assert on_remote(ana, new, "rev-parse", "HEAD") == bo.git("rev-parse", "HEAD", cwd=bo.kb)
    bo.git("remote", "set-url", "origin", new, cwd=bo.kb)
    bo.save("[bug] After the move")
    sync_all(bo, ana)
    assert len(ana.titles()) == 3


@pytest.mark.parametrize(("ours", "theirs"), [("sha256", "sha1"), ("sha1", "sha256")])
def test_the_kb_takes_the_hash_of_its_remote(tmp_path, ours, theirs):
    ana = Person(tmp_path / "ana").register().switch("feat/pay")
    bo = Person(tmp_path / "bo", "Bo", clone_of=ana.project).register().switch("feat/pay")
    ana.git("init", "-q", "--bare", f"--object-format={theirs}", remote := tmp_path / "kb.git")
    for person in (ana, bo):
        person.env["GIT_DEFAULT_HASH"] = ours
        person.save(f"[bug] From {person.home.name}")
    bo.commit("By hand", cwd=bo.kb)
    ana.recall("share", remote, "--yes")
    bo.recall("join", remote, "--yes")
    sync_all(bo, ana)
    assert sorted(ana.titles()) == ["From ana", "From bo"]
    assert "By hand" in history_on(ana, remote)


def test_a_lock_that_a_killed_git_left_on_the_refs_is_cleared(trio):
    _, ana, _ = trio
    is_reftable = (ana.kb / ".git/reftable").is_dir()
    branch = ana.git("symbolic-ref", "HEAD", cwd=ana.kb)
    ana.write(ana.kb / ".git" / ("reftable/tables.list.lock" if is_reftable else f"{branch}.lock"), "")
    ana.save("[bug] One")
    assert "Sent" in ana.recall("sync")


def test_a_fast_forward_merge_is_seen(ana):
    ana.save("[bug] One")
    ana.switch("main").git("worktree", "add", "-q", worktree := ana.home / "pay", "feat/pay")
    ana.commit(cwd=worktree)
    ana.git("merge", "-q", "--ff-only", "feat/pay")
    assert "merged: pay" in ana.hook("SessionStart", source="startup").notice


def test_line_end_settings_do_not_stop_sharing(ana):
    ana.git("config", "--global", "core.autocrlf", "true")
    ana.git("config", "--global", "core.safecrlf", "true")
    ana.save("[bug] One")
    ana.git("init", "-q", "--bare", remote := ana.home / "kb.git")
    ana.recall("share", remote, "--yes")
    assert "pay/memories-ana.md" in files_on(ana, remote)


def test_a_slow_pull_succeeds(trio):
    _, ana, bo = trio
    ana.save("[bug] One")
    ana.recall("sync")
    slow = bo.write_script(bo.home / "slow-pack", 'sleep 16; exec "$@"')
    bo.git("config", "--global", "uploadpack.packObjectsHook", slow)
    assert "From Ana" in bo.recall("sync")


@pytest.fixture
def behind_a_login(trio):
    """Ana, whose remote is now served over HTTP to ana:open-sesame."""
    remote, ana, _ = trio

    class Forge(http.server.BaseHTTPRequestHandler):
        def answer(self):
            if self.headers["Authorization"] != "Basic " + base64.b64encode(b"ana:open-sesame").decode():
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="kb"')
                self.end_headers()
                return
            path, _, query = self.path.partition("?")
            request = {"PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": self.command, "REMOTE_USER": "ana"}
            request |= {"GIT_PROJECT_ROOT": str(remote.parent), "GIT_HTTP_EXPORT_ALL": "1"}
            request["CONTENT_TYPE"] = self.headers["Content-Type"] or ""
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            reply = subprocess.run(["git", "http-backend"], input=body, env=ana.env | request, capture_output=True)
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply.stdout)

        do_GET = do_POST = answer

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Forge) as forge:
        threading.Thread(target=forge.serve_forever, daemon=True).start()
        ana.git("remote", "set-url", "origin", f"http://127.0.0.1:{forge.server_port}/kb.git", cwd=ana.kb)
        ana.save("[bug] One")
        yield ana
        forge.shutdown()


def test_a_login_through_git_askpass_works(behind_a_login):
    ana = behind_a_login
    askpass = ana.write_script(ana.home / "ask", 'case "$1" in User*) echo ana;; *) echo open-sesame;; esac')
    assert "Sent" in ana.recall("sync", env={"GIT_ASKPASS": str(askpass)})


def test_a_terminal_is_asked_for_the_login_while_others_can_save(behind_a_login):
    ana = behind_a_login
    saved = []

    def answer(screen):
        if "Password for" in screen:
            saved.append(ana.save(f"[bug] While asked {len(saved)}"))
            return "open-sesame"
        return "ana" if "Username for" in screen else None

    assert "Sent your changes" in ana.in_terminal("sync", answer=answer)
    assert saved


def test_the_background_opens_no_dialog_and_says_once_that_it_could_not_log_in(behind_a_login):
    ana = behind_a_login
    dialog = ana.write_script(ana.home / "dialog", f"touch {ana.home}/opened")
    ana.git("config", "--global", "core.askPass", dialog)
    ana.opening("one")
    told = []
    for _ in range(3):
        ana.recall("job", "sync", env={"SSH_ASKPASS": str(dialog), "DISPLAY": ":0"})
        told.append("wants a password" in ana.prompt().notice)
    assert told == [True, False, False]
    assert not (ana.home / "opened").exists()


def test_commits_carry_the_projects_own_email(trio):
    remote, ana, _ = trio
    ana.git("config", "user.email", "ana@client.example")
    ana.save("[bug] One")
    ana.recall("sync")
    assert on_remote(ana, remote, "log", "-1", "--format=%ae %ce") == "ana@client.example ana@client.example"


def sign_with_ssh(person, passphrase):
    key = person.home / "signing-key"
    person.run("ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", key)
    for name, value in {"commit.gpgSign": "true", "gpg.format": "ssh", "user.signingKey": key}.items():
        person.git("config", name, value)


def unsigned_commits(person, remote, since):
    commits = on_remote(person, remote, "rev-list", "--author=Ana", f"{since}..HEAD").split()
    assert commits
    return [commit for commit in commits if "gpgsig" not in on_remote(person, remote, "cat-file", "commit", commit)]


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not on PATH")
def test_every_commit_that_we_send_is_signed_and_only_a_terminal_is_asked_for_the_pin(trio):
    remote, ana, bo = trio
    start = on_remote(ana, remote, "rev-parse", "HEAD")
    sign_with_ssh(ana, "my-pin")
    bo.save("[bug] From Bo")
    bo.recall("sync")
    ana.save("[bug] From Ana")
    assert "in a terminal" in ana.refusal("sync")
    assert "From Ana" not in history_on(ana, remote)

    def answer(screen):
        if "passphrase" in screen:
            ana.save("[bug] While asked")
            return "my-pin"
        return None

    assert "Sent your changes" in ana.in_terminal("sync", answer=answer)
    assert unsigned_commits(ana, remote, start) == []
    bo.recall("sync")
    assert sorted(bo.titles()) == ["From Ana", "From Bo"]


@pytest.mark.skipif(not shutil.which("gpg-agent"), reason="GnuPG is not on PATH")
@pytest.mark.parametrize("passphrase", ["", "my-pin"])
def test_gpg_signs_with_no_terminal_if_it_can_and_opens_no_dialog(trio, tmp_path_factory, passphrase):
    remote, ana, _ = trio
    start = on_remote(ana, remote, "rev-parse", "HEAD")
    keys = tmp_path_factory.mktemp("g")  # short, for its socket
    ana.env["GNUPGHOME"] = str(keys)
    ana.write(
        keys / "gpg-agent.conf", f"pinentry-program {ana.write_script(keys / 'dialog', f'touch {keys}/opened')}\n"
    )
    try:
        ana.run("gpg", "--batch", "--passphrase", passphrase, "--quick-gen-key", "Ana <dev@example.com>", "ed25519")
        ana.git("config", "--global", "commit.gpgSign", "true")
        ana.save("[bug] One")
        ana.recall("sync", code=1 if passphrase else 0)
    finally:
        ana.run("gpgconf", "--kill", "gpg-agent")
    assert not (keys / "opened").exists()
    assert passphrase or unsigned_commits(ana, remote, start) == []


def test_each_failure_is_named_for_its_cause(trio):
    _, ana, _ = trio
    ana.save("[bug] One")
    hook = ana.write_script(
        ana.kb / ".git/hooks/pre-push", "echo 'Lint failed: could not resolve an import' >&2; exit 1"
    )
    refusal = ana.refusal("sync")
    assert refusal.startswith("Your pre-push hook refused")
    assert "Lint failed" in refusal
    hook.unlink()
    ssh = ana.write_script(ana.home / "ssh", "echo 'Host key verification failed.' >&2; exit 255")
    assert "host key is not known" in ana.refusal("join", "git@kb.invalid:a.git", "--yes", env={"GIT_SSH": str(ssh)})


def test_a_git_that_is_too_old_is_named_by_sync_and_by_doctor(trio):
    _, ana, _ = trio
    shim = f'case "$*" in *version) echo git version 2.25.1;; *) exec {shutil.which("git")} "$@";; esac'
    old = {"PATH": f"{ana.write_script(ana.home / 'old/git', shim).parent}{os.pathsep}{ana.env['PATH']}"}
    assert "needs git 2.29" in ana.refusal("sync", env=old)
    assert "needs git 2.29" in ana.recall("doctor", env=old, code=1)


@pytest.mark.parametrize("route", ["push", "pull and push", "prune", "expired reflog", "another URL", "a new remote"])
def test_no_other_route_sends_back_what_was_taken_off_the_remote(trio, tmp_path, route):
    remote, ana, bo = trio
    ana.save("[bug] Regrettable")
    sync_all(ana, bo)
    old = on_remote(ana, remote, "branch", "--show-current")
    on_remote(ana, remote, "update-ref", "HEAD", "HEAD^")
    bo.save("[bug] Meanwhile")
    bo.commit(cwd=bo.kb)
    command = ["recall", "sync"]
    if route == "pull and push":
        bo.git("pull", "--no-edit", cwd=bo.kb)
    if route in ("push", "pull and push"):
        command = ["git", "-C", bo.kb, "push"]
    elif route == "prune":
        on_remote(ana, remote, "branch", "-m", old, "clean")
        bo.git("fetch", "--prune", cwd=bo.kb)
    elif route == "expired reflog":
        bo.git("fetch", cwd=bo.kb)
        bo.git("reflog", "expire", "--expire=all", "--all", cwd=bo.kb)
    elif route == "another URL":
        command = ["recall", "share", remote.as_uri(), "--yes"]
    else:
        ana.git("clone", "-q", "--bare", remote.as_uri(), remote := tmp_path / "clean.git")
        command = ["recall", "join", remote, "--yes"]
    refusal = bo.run(*command, code=1).stderr
    assert "taken off the remote" in refusal or "lacks 1 note in pay" in refusal
    bo.refusal("sync")
    assert "Regrettable" not in history_on(ana, remote)


def test_a_feature_with_a_git_of_its_own_is_sent_and_a_linked_one_is_named(trio):
    remote, ana, _ = trio
    ana.switch("feat/nested").save("[bug] One")
    ana.git("init", "-q", cwd=ana.kb / "nested")
    (ana.kb / "linked").symlink_to(ana.project)
    assert "being links or ignored by your clone: linked" in ana.recall("sync")
    assert "nested/memories-ana.md" in files_on(ana, remote)


def test_a_mirror_that_is_behind_is_taken_only_on_the_persons_word(trio, tmp_path):
    remote, ana, _ = trio
    ana.git("clone", "-q", "--bare", remote, mirror := tmp_path / "mirror.git")
    ana.save("[bug] Since the mirror was made")
    ana.recall("sync")
    assert "If it is only behind, add --force" in ana.refusal("share", mirror, "--yes")
    assert ana.recall("sync") == "Up to date.\n"
    ana.recall("share", mirror, "--yes", "--force")
    assert "Since the mirror was made" in history_on(ana, mirror)
