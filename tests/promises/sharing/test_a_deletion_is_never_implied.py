import re
import shutil

import pytest
from support.team import files_on, shared_files, sync_all, team


@pytest.fixture
def trio(tmp_path):
    """The remote, Ana and Bo. Each has two notes in pay, and one of Ana's is in _project's README."""
    remote, ana, bo = team(tmp_path, "Ana", "Bo")
    for person, name in ((ana, "Ana"), (bo, "Bo")):
        person.save(f"[gotcha] {name} first")
        person.save(f"[gotcha] {name} second")
    ana.recall("promote", ana.json("log")[0]["id"], "--to-project")
    sync_all(ana, bo)
    return remote, ana, bo


def empty_folder(person):
    for path in person.kb.iterdir():
        if path.name != ".git":
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def drop_note(path, title):
    text, count = re.subn(rf"^- .*{title}.*\n.*\n\n?", "", path.read_text(), flags=re.MULTILINE)
    assert count == 1
    path.write_text(text)


DELETIONS = {
    "the whole folder": empty_folder,
    "a KB": lambda bo: shutil.rmtree(bo.kb / "pay"),
    "a README": lambda bo: (bo.kb / "_project/README.md").unlink(),
    "their own journal": lambda bo: (bo.kb / "pay/memories-bo.md").unlink(),
    "a journal's text": lambda bo: (bo.kb / "pay/memories-ana.md").write_text(""),
    "another's note": lambda bo: drop_note(bo.kb / "pay/memories-ana.md", "Ana first"),
    "a journal, into _personal": lambda bo: shutil.move(bo.kb / "pay", bo.kb / "_personal"),
}


@pytest.mark.parametrize("what", DELETIONS)
def test_what_is_missing_is_restored(trio, what):
    _, ana, bo = trio
    before = shared_files(ana)
    DELETIONS[what](bo)
    assert "Restored what was missing" in bo.recall("sync")
    ana.recall("sync")
    assert shared_files(ana) == shared_files(bo) == before


def test_starting_afresh_and_saving_again_loses_nothing_and_the_background_says_so(trio):
    _, ana, bo = trio
    bo.opening("one")
    empty_folder(bo)
    bo.save("[gotcha] Afresh")
    bo.save("[gotcha] On the project", "--feature", "_project")
    bo.recall("job", "sync")
    assert "Restored what was missing here: 4 notes in pay" in bo.prompt().notice
    ana.recall("sync")
    assert len(ana.titles()) == 6
    assert "Ana second" in (ana.kb / "_project/README.md").read_text()


def test_a_readme_made_anew_does_not_pass_for_an_edit(trio):
    _, ana, bo = trio
    shutil.rmtree(bo.kb / "_project")
    bo.save("[gotcha] On the project", "--feature", "_project")
    sync_all(bo, ana)
    assert "Ana second" in (ana.kb / "_project/README.md").read_text()


def test_a_deletion_committed_by_hand_is_not_pushed_and_is_restored(trio):
    remote, _, bo = trio
    empty_folder(bo)
    bo.commit(cwd=bo.kb)
    assert "would remove 4 notes in pay" in bo.run("git", "push", cwd=bo.kb, code=1).stderr
    bo.recall("sync")
    assert "pay/memories-ana.md" in files_on(bo, remote)


def test_ones_own_note_a_readme_item_and_a_move_need_no_yes(trio):
    _, ana, bo = trio
    drop_note(bo.kb / "pay/memories-bo.md", "Bo first")
    drop_note(bo.kb / "_project/README.md", "Ana second")
    assert bo.recall("sync") == "Sent your changes.\n"
    assert "Removed by Bo: 1 note in pay." in ana.recall("sync")
    (bo.kb / "pay").rename(bo.kb / "payments")
    assert bo.recall("sync") == "Sent your changes.\n"
    assert "Removed" not in ana.recall("sync")
    assert sorted(ana.titles()) == ["Ana first", "Ana second", "Bo second"]
    assert not (ana.kb / "pay").exists()


@pytest.mark.parametrize("typed", ["y", "n"])
def test_a_person_is_shown_what_would_go_and_decides(trio, typed):
    remote, _, bo = trio
    shutil.rmtree(bo.kb / "pay")
    screen = bo.in_terminal("sync", answer=lambda shown: "[y/N]" in shown and typed)
    assert "4 notes in pay" in screen
    assert "Ana first" in screen
    assert ("pay/memories-ana.md" in files_on(bo, remote)) == (typed == "n")


@pytest.mark.parametrize("how", ["sync", "background", "--rebase", "--no-rebase"])
def test_whoever_receives_a_removal_is_told_how_many_notes_went_and_can_get_them_back(trio, how):
    _, ana, bo = trio
    shutil.rmtree(bo.kb / "pay")
    bo.recall("sync", "--yes")
    ana.opening("one")
    ana.save("[gotcha] Meanwhile", "--feature", "_project")
    if how == "sync":
        told = ana.recall("sync")
        assert "README changes" not in told
    elif how == "background":
        ana.recall("job", "sync")
        told = ana.prompt().notice
    else:
        ana.commit(cwd=ana.kb)
        told = ana.run("git", "pull", "--no-edit", how, cwd=ana.kb).stderr
    assert "4 notes in pay" in told
    ana.save("[gotcha] Since")
    ana.run(*told.split("`")[1].split())
    bo.recall("sync")
    assert len(bo.titles()) == 6


def test_a_yes_outlasts_a_failed_push_and_covers_nothing_else(trio):
    remote, ana, bo = trio
    hook = bo.write(remote / "hooks/pre-receive", "#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    drop_note(bo.kb / "pay/memories-ana.md", "Ana first")
    bo.refusal("sync", "--yes")
    hook.unlink()
    (bo.kb / "pay/memories-bo.md").unlink()
    sync_all(bo, ana)
    assert sorted(ana.titles()) == ["Ana second", "Bo first", "Bo second"]


def test_a_forced_push_does_not_discard_commits_that_nobody_here_has_seen(trio):
    _, ana, bo = trio
    ana.save("[gotcha] Newer")
    ana.recall("sync")
    assert "not seen" in bo.run("git", "push", "--force", cwd=bo.kb, code=1).stderr


def test_a_kb_moved_to_where_it_is_not_read_is_restored_whole(trio):
    remote, _, bo = trio
    (bo.kb / "archive").mkdir()
    (bo.kb / "pay").rename(bo.kb / "archive/pay")
    bo.recall("sync")
    assert {"pay/README.md", "pay/memories-ana.md"} <= set(files_on(bo, remote))
