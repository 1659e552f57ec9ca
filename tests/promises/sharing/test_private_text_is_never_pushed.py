import pytest
from support.team import history_on, team

TOKEN = "ghp_" + "A1b2C3d4E5f6G7h8" * 3


@pytest.fixture
def duo(tmp_path):
    """The remote, and Ana."""
    return team(tmp_path, "Ana")


@pytest.mark.parametrize("committed", ["by a rejected sync", "by hand"])
def test_a_note_purged_before_it_left_never_leaves(duo, committed):
    remote, ana = duo
    ana.save("[bug] Earlier")
    ana.commit("Made by hand", cwd=ana.kb)
    note = ana.save("[gotcha] Regrettable words")
    ana.recall("promote", note)
    ana.recall("edit", note, "--keyword", "regrettable")
    if committed == "by hand":
        ana.commit("Add regrettable words", cwd=ana.kb)
    else:
        refusing = ana.write_script(remote / "hooks/pre-receive", "exit 1")
        ana.refusal("sync")
        refusing.unlink()
    ana.recall("forget", note, "--purge", "--yes")
    ana.commit(cwd=ana.kb)
    assert "purged note" in ana.run("git", "push", cwd=ana.kb, code=1).stderr
    ana.recall("sync")
    assert "egrettable" not in history_on(ana, remote)
    assert "Made by hand" in history_on(ana, remote)


def test_text_deleted_by_hand_after_a_rejected_push_never_leaves(duo):
    remote, ana = duo
    readme = ana.kb / "pay/README.md"
    before = readme.read_text()
    readme.write_text(before + "\nRegrettable words\n")
    refusing = ana.write_script(remote / "hooks/pre-receive", "exit 1")
    ana.refusal("sync")
    refusing.unlink()
    readme.write_text(before)
    ana.recall("sync")
    assert "Regrettable" not in history_on(ana, remote)


def test_a_purged_note_does_not_go_to_a_new_remote(duo, tmp_path):
    _, ana = duo
    note = ana.save("[gotcha] Regrettable words")
    ana.recall("sync")
    ana.recall("forget", note, "--purge", "--yes")
    ana.git("init", "-q", "--bare", new := tmp_path / "new.git")
    ana.recall("share", new, "--yes")
    assert "Regrettable" not in history_on(ana, new)


@pytest.mark.parametrize("where", ["a file", "an earlier commit", "a message", "a new branch", "a personal file"])
def test_a_plain_push_is_checked(duo, where):
    remote, ana = duo
    if where == "a personal file":
        ana.save("[preference] Mine")
        ana.git("add", "-f", "_personal", cwd=ana.kb)
    elif where != "a message":
        ana.write(ana.kb / "pay/my notes.md", f"Use {TOKEN}\n")
    ana.commit(f"Use {TOKEN}" if where == "a message" else "Work", cwd=ana.kb)
    if where == "an earlier commit":
        (ana.kb / "pay/my notes.md").unlink()
        ana.commit(cwd=ana.kb)
    before = history_on(ana, remote)
    target = ["origin", "HEAD:refs/heads/review"] if where == "a new branch" else []
    refusal = ana.run("git", "push", *target, cwd=ana.kb, code=1).stderr
    assert "Nothing was sent" in refusal
    assert TOKEN not in refusal
    assert history_on(ana, remote) == before


@pytest.mark.parametrize("place", ["the clone's own", "--global", "--local"])
def test_the_users_own_hooks_still_run_beside_the_check(duo, place):
    _, ana = duo
    folder = ana.kb / ".git/hooks" if place == "the clone's own" else ana.home / "my hooks"
    if place.startswith("--"):
        ana.git("config", place, "core.hooksPath", "~/my hooks", cwd=ana.kb)
    log = ana.home / "ran"
    ana.write_script(folder / "pre-commit", f"echo commit >> {log}")
    ana.write_script(folder / "pre-push", f'echo "push $1 $(wc -l)" >> {log}')
    ana.save("[bug] One")
    ana.commit(cwd=ana.kb)
    ana.git("push", "-q", cwd=ana.kb)
    ana.save("[bug] Two")
    ana.recall("sync")
    assert log.read_text().split("\n") == ["commit", "push origin 1", "push origin 1", ""]
    ana.write(ana.kb / "pay/notes.md", TOKEN)
    ana.commit(cwd=ana.kb)
    assert "Nothing was sent" in ana.run("git", "push", cwd=ana.kb, code=1).stderr


@pytest.mark.parametrize("how", ["sync", "plain git"])
@pytest.mark.parametrize(
    ("shared", "added"),
    [
        ("| env | user | password |\n|---|---|---|\n| dev | a | see vault |\n", "| prod | app | {} |\n"),
        ("- name: DB_PASSWORD\n", "  value: {}\n"),
    ],
)
def test_a_new_line_is_judged_with_the_older_lines_that_name_its_value(duo, how, shared, added):
    _, ana = duo
    ana.write(ana.kb / "pay/logins.md", shared)
    ana.recall("sync")
    ana.write(ana.kb / "pay/logins.md", shared + added.format("Maple!" + "Harbor92"))
    if how == "plain git":
        ana.commit(cwd=ana.kb)
    command = ["recall", "sync"] if how == "sync" else ["git", "-C", ana.kb, "push"]
    assert "looks like a password" in ana.run(*command, code=1).stderr


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_preference_in_a_teams_journal_is_held_back(duo, is_committed):
    remote, ana = duo
    ana.write(ana.kb / "pay/memories-ana.md", "- [preference] I dislike pairing\n")
    if is_committed:
        ana.commit(cwd=ana.kb)
    assert "a [preference], which is private" in ana.refusal("sync")
    assert "pairing" not in history_on(ana, remote)


def test_a_tags_message_is_checked_and_advice_never_drops_what_was_shared(duo):
    _, ana = duo
    ana.git("tag", "-a", "v1", "-m", TOKEN, cwd=ana.kb)
    assert "a tag's message" in ana.run("git", "push", "--tags", cwd=ana.kb, code=1).stderr
    ana.write(ana.kb / "pay/notes.md", TOKEN)
    ana.commit(cwd=ana.kb)
    assert "git reset --soft" in ana.run("git", "push", "origin", "HEAD:review", cwd=ana.kb, code=1).stderr


@pytest.mark.parametrize("where", ["a moved store", "a linked worktree"])
def test_a_plain_push_is_checked_from(duo, where):
    _, ana = duo
    folder = ana.home / "elsewhere/shop"
    if where == "a moved store":
        ana.store.rename(folder.parent)
    else:
        ana.git("worktree", "add", "-q", "-b", "side", folder, cwd=ana.kb)
    ana.write(folder / "pay/notes.md", TOKEN)
    ana.commit(cwd=folder)
    assert "Nothing was sent" in ana.run("git", "push", "origin", "HEAD", cwd=folder, code=1).stderr
