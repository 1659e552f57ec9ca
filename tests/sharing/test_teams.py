import http.server
import os
import threading
import time

import pytest
from support.person import Person
from support.simulation import simulate
from support.team import files_on, on_remote, shared_files, sync_all, team

TOKEN = "ghp_" + "A1b2C3d4E5f6G7h8" * 3


@pytest.fixture
def pair(tmp_path):
    return team(tmp_path, "Ana", "Bo")[1:]


def readme(person, slug="pay"):
    return person.kb / slug / "README.md"


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def work_at_once(*people):
    for number, person in enumerate(people):
        person.recall("promote", person.save(f"[gotcha] Warning {number}"))
        person.recall("init", f"Own {number}", "--branch", f"feat/own-{number}")
        person.recall("init", "Same", "--branch", f"feat/same-{number}", "--summary", "Made twice")


def assert_nothing_lost(person):
    assert sorted(person.titles()) == ["Warning 0", "Warning 1"]
    assert all(readme(person).read_text().count(f"Warning {number}") == 1 for number in range(2))
    features = {each["slug"]: each for each in person.json("list")}
    assert sorted(features) == ["own-0", "own-1", "pay", "same"]
    assert sorted(features["same"]["branches"]) == ["feat/same-0", "feat/same-1"]
    assert not any(each["conflicts"] for each in features.values())
    assert person.git("status", "--porcelain", cwd=person.kb) == ""


def eventually(check):
    deadline = time.monotonic() + 30
    while not (result := check()) and time.monotonic() < deadline:
        time.sleep(0.2)
    assert result
    return result


@pytest.mark.parametrize("second", ["Bo", "Ana"])
def test_two_people_or_two_laptops_working_at_once_lose_nothing(tmp_path, second):
    _, one, other = team(tmp_path, "Ana", second)
    work_at_once(one, other)
    one.recall("sync")
    assert "From Ana: 1 note in pay." in other.recall("sync")
    sync_all(one, other)
    assert_nothing_lost(one)
    assert one.recall("sync") == "Up to date.\n"


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_plain_git_merges_cleanly_in_a_clone_made_by_hand(tmp_path, how):
    remote, one = team(tmp_path, "Ana")
    other = Person(tmp_path / "laptop", clone_of=one.project).register().switch("feat/pay")
    other.git("clone", "-q", remote, other.kb)
    work_at_once(one, other)
    for person in (one, other):
        person.commit(cwd=person.kb)
        person.git("pull", how, "--no-edit", cwd=person.kb)
        person.git("push", cwd=person.kb)
    assert_nothing_lost(other)


@pytest.mark.parametrize("driver", ["/no/such/program %A", "git merge-file %A %O %B"])
@pytest.mark.parametrize("how", ["--rebase", "--no-rebase", "committed"])
def test_sync_recovers_from_a_failed_driver_and_from_markers(tmp_path, driver, how):
    _, one, other = team(tmp_path, "Ana", "Ana")
    work_at_once(one, other)
    one.recall("sync")
    other.commit(cwd=other.kb)
    other.write(other.kb / "pay/notes.md", "A later commit\n")
    other.commit(cwd=other.kb)
    other.git(
        "-c",
        f"merge.recall.driver={driver}",
        "pull",
        "--no-rebase" if how == "committed" else how,
        cwd=other.kb,
        code=1,
    )
    if how == "committed":
        other.commit(cwd=other.kb)
    assert "Mended" in other.recall("sync")
    sync_all(one, other)
    assert_nothing_lost(one)
    assert (one.kb / "pay/notes.md").exists()
    assert other.git("branch", "--show-current", cwd=other.kb)


def test_both_rewrites_stay_marked_while_additions_and_removals_just_merge(pair):
    ana, bo = pair
    replace(readme(ana), "# pay\n", "# pay\n\n## Overview\n\nWe poll.\n\n- keep\n- drop\n")
    sync_all(ana, bo)
    replace(readme(ana), "We poll.", "We use webhooks.")
    replace(readme(ana), "- drop\n", "")
    replace(readme(bo), "We poll.", "We poll hourly.")
    replace(readme(bo), "- drop\n", "- drop\n- added\n")
    sync_all(ana, bo)
    merged = readme(ana).read_text()
    assert all(text in merged for text in ("We use webhooks.", "We poll hourly.", "- keep\n- added\n", "**Conflict:**"))
    assert "drop" not in merged
    assert "1 conflict" in ana.recall("list")
    assert ana.json("audit")[0]["kind"] == "conflict"


def test_joining_keeps_what_was_saved_here_under_the_same_slug(tmp_path):
    remote, ana = team(tmp_path, "Ana")
    ana.recall("promote", ana.save("[gotcha] From Ana"))
    ana.recall("sync")
    bo = Person(tmp_path / "bo", "Bo", clone_of=ana.project).register().switch("feat/pay")
    bo.recall("promote", bo.save("[gotcha] From Bo"))
    bo.commit(cwd=bo.kb)
    bo.recall("join", remote, "--yes")
    assert bo.json("config")["auto_sync"] is False
    sync_all(bo, ana)
    assert all(f"From {name}" in ana.opening() for name in ("Ana", "Bo"))


def test_share_shows_what_leaves_and_personal_things_never_do(ana):
    ana.save("[gotcha] For the team")
    ana.save("[preference] Just for me")
    ana.write(ana.kb / "pay/.README.md.swp", "stray")
    remote = ana.home / "kb.git"
    ana.git("init", "-q", "--bare", remote)
    shown = ana.run("recall", "share", remote, code=1).stdout
    assert "pay/memories-ana.md (1 note)" in shown
    assert on_remote(ana, remote, "for-each-ref") == ""
    ana.git("add", "-f", "_personal", cwd=ana.kb)
    ana.recall("share", remote, "--yes")
    sent = files_on(ana, remote)
    assert sent == [".gitignore", "kb.json", "pay/README.md", "pay/memories-ana.md"]
    ana.git("add", "-f", "_personal", cwd=ana.kb)
    ana.commit(cwd=ana.kb)
    assert "personal file" in ana.refusal("sync")


def test_a_purged_note_does_not_come_back(tmp_path):
    _, ana, laptop = team(tmp_path, "Ana", "Ana")
    old = ana.save("[gotcha] Outdated")
    note = ana.save(f"[gotcha][supersedes:{old}] Regrettable words")
    sync_all(ana, laptop)
    ana.recall("forget", note, "--purge", "--yes")
    laptop.recall("promote", note)
    laptop.save("[bug] Meanwhile")
    sync_all(ana, laptop)
    assert b"Regrettable" not in b"".join(shared_files(ana).values())
    assert ana.titles() == laptop.titles() == ["Meanwhile"]


def test_a_secret_typed_by_hand_is_not_pushed_even_from_history(pair):
    ana, bo = pair
    replace(readme(ana), "# pay\n", f"# pay\n\n## Overview\n\nUse {TOKEN}\n")
    message = ana.refusal("sync")
    assert "README.md holds what looks like a GitHub token" in message
    assert TOKEN not in message
    ana.commit(cwd=ana.kb)
    replace(readme(ana), TOKEN, "the vault")
    undo = ana.refusal("sync").split("`")[1]
    ana.run(*undo.split(), cwd=ana.kb)
    sync_all(ana, bo)
    assert TOKEN not in bo.git("log", "-p", cwd=bo.kb)
    assert "Use the vault" in readme(bo).read_text()


def test_sync_retries_when_someone_pushed_first(pair):
    ana, bo = pair
    ana.save("[bug] From Ana")
    bo.save("[bug] From Bo")
    bo.commit(cwd=bo.kb)
    script = f'#!/bin/sh\nrm "$0"\nenv -u GIT_DIR git -C "{bo.kb}" push -q\n'
    ana.write(ana.kb / ".git/hooks/pre-push", script).chmod(0o755)
    assert ana.recall("sync") == "From Bo: 1 note in pay.\nSent your changes.\n"


def test_a_pull_writes_no_link_and_nothing_private(pair):
    ana, bo = pair
    ana.save("[preference] Mine")
    bo.write(bo.kb / "_personal/memories-ana.md", "- [preference] Planted\n")
    (bo.kb / "pay/memories-eve.md").symlink_to(ana.home / ".gitconfig")
    bo.git("add", "-f", ".", cwd=bo.kb)
    bo.commit(cwd=bo.kb)
    bo.git("push", "-q", "--no-verify", cwd=bo.kb)
    ana.recall("sync")
    assert ana.titles() == ["Mine"]
    assert not os.path.lexists(ana.kb / "pay/memories-eve.md")


class WantsPassword(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="kb"')
        self.end_headers()

    def log_message(self, *_):
        pass


def test_each_bad_remote_gets_a_clear_message_and_changes_nothing(ana, tmp_path):
    ana.save("[bug] Safe")
    stranger = Person(tmp_path / "stranger", "Cy").register()
    stranger.git("commit", "--amend", "-qm", "Another project")
    stranger.save("[bug] Elsewhere")
    stranger.git("init", "-q", "--bare", theirs := tmp_path / "theirs.git")
    stranger.recall("share", theirs, "--yes")
    with http.server.HTTPServer(("127.0.0.1", 0), WantsPassword) as locked:
        threading.Thread(target=locked.serve_forever, daemon=True).start()
        for url, said in {
            tmp_path / "missing.git": "could not be reached",
            f"http://127.0.0.1:{locked.server_port}/kb.git": "wants a password",
            "--upload-pack=touch": "not a git URL",
            stranger.project: "not a KB",
            theirs: "no history in common",
        }.items():
            assert said in ana.refusal("join", "--yes", "--", url)
            assert ana.git("remote", cwd=ana.kb) == ""
        locked.shutdown()
    assert ana.titles() == ["Safe"]
    ana.recall("join", theirs, "--yes", "--force")
    assert sorted(ana.titles()) == ["Elsewhere", "Safe"]


def test_the_next_sync_works_after_a_rejected_push_or_a_killed_git(tmp_path):
    remote, ana = team(tmp_path, "Ana")
    ana.save("[bug] Waiting")
    hook = ana.write(remote / "hooks/pre-receive", "#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    assert "rejected the push" in ana.refusal("sync")
    hook.unlink()
    ana.save("[bug] Later")
    ana.write(ana.kb / ".git/index.lock", "")
    assert "Sent" in ana.recall("sync")


def test_automatic_sync_brings_a_teammates_handoff_to_the_next_prompt(pair):
    ana, bo = pair
    for person in pair:
        person.recall("config", "auto_sync", "true")
    note = ana.save("[handoff] Next: wire the webhook")
    eventually(lambda: note in ana.git("log", "-p", "@{u}", cwd=ana.kb))
    first = bo.opening("one")
    eventually(lambda: bo.titles())
    assert (first + bo.prompt().context + bo.prompt().context).count("wire the webhook") == 1


def test_a_sync_that_keeps_failing_is_told_once(tmp_path):
    remote, ana = team(tmp_path, "Ana")
    remote.rename(tmp_path / "gone")
    ana.opening("one")
    told = []
    for _ in range(4):
        ana.recall("job", "sync")
        told.append("keeps failing" in ana.prompt().notice)
    assert told == [False, True, False, False]


@pytest.mark.parametrize("what", ["a GitHub token", "personal file"])
def test_what_enters_in_a_merge_commit_is_checked_too(pair, what):
    ana, bo = pair
    ana.save("[bug] From Ana")
    ana.recall("sync")
    bo.save("[preference] Mine")
    bo.commit(cwd=bo.kb)
    bo.git("pull", "--no-commit", cwd=bo.kb)
    if what == "personal file":
        bo.git("add", "-f", "_personal", cwd=bo.kb)
    else:
        replace(readme(bo), "# pay\n", f"# pay\n\n## Overview\n\nUse {TOKEN}\n")
    bo.commit(cwd=bo.kb)
    assert what in bo.refusal("sync")


def test_text_removed_after_a_clean_plain_pull_stays_removed(pair):
    ana, bo = pair
    replace(readme(ana), "# pay\n", "# pay\n\n## Overview\n\n- Same\n")
    replace(readme(bo), "# pay\n", "# pay\n\n## Overview\n\n- Same\n- More\n")
    ana.recall("sync")
    bo.commit(cwd=bo.kb)
    bo.git("pull", "--no-edit", cwd=bo.kb)
    replace(readme(bo), "- Same\n", "")
    assert bo.recall("sync") == "Sent your changes.\n"
    assert "Same" not in readme(bo).read_text()


def test_a_purged_note_promoted_before_a_plain_pull_is_not_shared(pair):
    ana, bo = pair
    note = ana.save("[gotcha] Regrettable words")
    sync_all(ana, bo)
    bo.recall("promote", note)
    ana.recall("forget", note, "--purge", "--yes")
    ana.recall("sync")
    bo.commit(cwd=bo.kb)
    bo.git("pull", "--no-edit", cwd=bo.kb)
    bo.recall("sync")
    assert "Regrettable" not in bo.git("show", "@{u}:pay/README.md", cwd=bo.kb)


@pytest.mark.parametrize("was_meant", [True, False])
def test_a_rewritten_history_stops_the_sync_until_a_person_chooses(pair, was_meant):
    ana, bo = pair
    ana.save("[bug] Regrettable")
    sync_all(ana, bo)
    ana.git("reset", "--hard", "HEAD^", cwd=ana.kb)
    ana.git("push", "--force", cwd=ana.kb)
    bo.save("[bug] Meanwhile")
    bo.git("fetch", cwd=bo.kb)
    commands = bo.refusal("sync").split("`")[1::2]
    send_again, accept = commands
    bo.run(*(accept if was_meant else send_again).split(), "--yes")
    sync_all(bo, ana)
    assert ana.titles() == ["Meanwhile"] + ["Regrettable"] * (not was_meant)
    assert ("Regrettable" in ana.git("log", "-p", cwd=ana.kb)) != was_meant


def test_automatic_sync_leaves_a_persons_rebase_alone(tmp_path):
    _, ana = team(tmp_path, "Ana")
    ana.save("[bug] Not ready")
    ana.commit(cwd=ana.kb)
    ana.git("rebase", "-i", "HEAD^", cwd=ana.kb, env={"GIT_SEQUENCE_EDITOR": "echo break >>"})
    ana.recall("job", "sync")
    ana.git("rebase", "--continue", cwd=ana.kb)
    assert "Not ready" not in ana.git("log", "-p", "@{u}", cwd=ana.kb)


def test_a_file_that_is_not_utf8_is_not_sent_and_not_blamed_on_the_receiver(pair):
    ana, bo = pair
    readme(ana).write_bytes(readme(ana).read_bytes() + b"caf\xe9\n")
    assert "README.md is not UTF-8" in ana.refusal("sync")
    ana.commit(cwd=ana.kb)
    ana.git("push", cwd=ana.kb)
    replace(readme(bo), "# pay\n", "# pay\n\n## Overview\n\nMine\n")
    assert "that came in is not UTF-8" in bo.refusal("sync")


def test_a_conflict_in_a_file_that_is_no_part_of_a_kb_names_each_next_step(pair):
    ana, bo = pair
    for person in pair:
        person.write(person.kb / "todo.txt", str(person.home))
        person.commit(cwd=person.kb)
    ana.recall("sync")
    assert "git pull" in bo.refusal("sync")
    bo.git("pull", cwd=bo.kb, code=1)
    bo.write(bo.kb / "todo.txt", "Merged")
    assert "git add" in bo.refusal("sync")
    bo.git("add", "todo.txt", cwd=bo.kb)
    bo.recall("sync")
    assert ana.recall("sync").startswith("Changes by Bo: ")


@pytest.fixture
def old_pair(tmp_path):
    """Two people who share a KB of kb-recall 0.3.0."""
    ana = Person(tmp_path / "ana").register()
    bo = Person(tmp_path / "bo", "Bo", clone_of=ana.project).register()
    index = "| Feature | Slug | Branch(es) | Summary | Last Updated |\n|---|---|---|---|---|\n"
    ana.write(ana.kb / "features.md", index + "| Pay | pay | feat/pay | Cards | 2026-01-02 |\n")
    ana.write(readme(ana), "# Pay — Knowledge Base\n\n<overview>\nCards\n</overview>\n")
    ana.git("init", "-qb", "main", cwd=ana.kb)
    ana.commit(cwd=ana.kb)
    ana.git("clone", "-q", "--bare", ana.kb, remote := tmp_path / "kb.git")
    ana.git("remote", "add", "origin", remote, cwd=ana.kb)
    ana.git("push", "-u", "origin", "main", cwd=ana.kb)
    bo.git("clone", "-q", remote, bo.kb)
    return ana, bo


def test_two_who_upgrade_one_after_the_other_lose_nothing(old_pair):
    ana, bo = old_pair
    ana.recall("setup", "--yes", "--host", "claude")
    replace(readme(ana), "branches: [feat/pay]", "branches: [feat/pay, feat/new]")
    ana.recall("sync")
    replace(readme(bo), "Cards\n", "Cards\n\nFrom Bo\n")
    bo.recall("setup", "--yes", "--host", "claude")
    bo.recall("sync")
    assert readme(bo).read_text() == readme(ana).read_text() + "\nFrom Bo\n"


def test_old_text_that_arrives_later_is_named_with_the_command_that_converts_it(old_pair):
    ana, bo = old_pair
    ana.recall("setup", "--yes", "--host", "claude")
    ana.recall("sync")
    bo.git("pull", cwd=bo.kb)
    bo.write(readme(bo), readme(bo).read_text() + "<business_rules>\n- Late rule\n</business_rules>\n")
    bo.commit(cwd=bo.kb)
    bo.git("push", cwd=bo.kb)
    assert "0.3.0's format. Run `recall setup`" in ana.recall("sync")
    ana.recall("setup", "--host", "claude")
    assert readme(ana).read_text().endswith("## Business rules\n\n- Late rule\n")


def test_joining_converts_a_kb_of_the_old_release(old_pair, tmp_path):
    cy = Person(tmp_path / "cy", "Cy", clone_of=old_pair[0].project).register().switch("feat/pay")
    assert "0.3.0" not in cy.recall("join", tmp_path / "kb.git")
    assert "## pay (this branch) Cards" in cy.opening()


def test_five_people_working_at_random_end_with_identical_clones(tmp_path):
    assert simulate(tmp_path, steps=100, seed=4)["git"] > 0
