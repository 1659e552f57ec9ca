"""A KB that has moved: who is told, and whose notes go along."""

import shlex

import pytest
from support.person import Person
from support.team import history_on, on_remote, sync_all, team, team_on_the_codes_remote, with_code_remote


def send(person, title):
    note = person.save(f"[bug] {title}")
    person.recall("sync")
    return note


def follow(person, said):
    """Runs the `recall join` that ends a line of what was said."""
    command = next(line for line in said.splitlines() if ": recall join" in line).partition(": recall ")[2]
    return person.recall(*shlex.split(command), "--yes")


@pytest.fixture
def before_a_move(tmp_path):
    separate, ana, bo = team(tmp_path, "Ana", "Bo")
    code = with_code_remote(ana, tmp_path / "code.git")
    bo.git("remote", "set-url", "origin", code)
    return separate, code, ana, bo


@pytest.mark.parametrize("has_seen_the_move", [True, False])
@pytest.mark.parametrize("cleaning", ["purge", "reset"])
def test_a_move_to_a_cleaned_history_is_followed_with_ones_own_notes(before_a_move, cleaning, has_seen_the_move):
    _, code, ana, bo = before_a_move
    regretted = send(ana, "Regretted")
    if cleaning == "purge":
        ana.recall("forget", regretted, "--purge", "--yes")
        ana.recall("sync")
    else:
        ana.git("reset", "-q", "--hard", "HEAD^", cwd=ana.kb)
    send(bo, "Sent before")
    said = ana.recall("share", "--yes")
    assert "A pinned note" in said
    assert ("rewritten where" in said) == (cleaning == "purge")
    bo.save("[bug] Saved after")
    if has_seen_the_move:
        said = bo.recall("sync")
        assert "has moved to the branch recall-kb" in said and "Sent your changes" not in said
    assert "has moved" not in bo.recall("join", "--yes")
    sync_all(bo, ana)
    assert sorted(ana.titles()) == ["Saved after", "Sent before"]
    assert "Regretted" not in history_on(ana, code)


def test_the_preview_of_a_move_has_all_that_goes(before_a_move):
    _, code, ana, bo = before_a_move
    send(bo, "Before the preview")

    def answer(screen):
        if "Publish it?" in screen:
            send(bo, "While Ana reads it")
            return "y"
        return "n" if "automatically" in screen else None

    assert "pay/memories-bo.md (1 note)" in ana.in_terminal("share", answer=answer)
    assert "While Ana reads it" not in history_on(ana, code)
    follow(bo, bo.recall("sync"))
    sync_all(bo, ana)
    assert "While Ana reads it" in ana.titles()


def test_nobody_is_led_to_a_branch_that_the_kb_has_left(tmp_path):
    code, ana, bo = team_on_the_codes_remote(tmp_path, "Ana", "Bo")
    ana.git("init", "-q", "--bare", separate := tmp_path / "kb.git")
    ana.recall("share", separate, "--yes")
    assert "This branch" not in on_remote(ana, separate, "show", "HEAD:README.md")
    send(bo, "To the old branch")
    cy = Person(tmp_path / "cy", "Cy", clone_of=code)
    for said in (
        cy.recall("setup", "--yes"),
        cy.refusal("join", "--yes"),
        cy.refusal("share", "--yes"),
        bo.recall("setup", "--yes"),
        bo.refusal("share", "--yes"),
    ):
        assert f"recall join {separate}" in said
    assert "not shared" in cy.refusal("sync")
    follow(bo, said)
    sync_all(bo, ana)
    assert ana.titles() == ["To the old branch"]


def test_setup_follows_a_move_to_another_branch(tmp_path):
    code, ana, bo = team_on_the_codes_remote(tmp_path, "Ana", "Bo")
    ana.recall("share", "--branch", "notes", "--yes")
    send(bo, "To the old branch")
    cy = Person(tmp_path / "cy", "Cy", clone_of=code)
    assert cy.json("setup", "--yes")["team"]["branch"] == "notes"
    job = Person(tmp_path / "job", "Job", clone_of=code)
    job.git("update-ref", "-d", "refs/remotes/origin/notes")
    assert job.json("setup", "--yes")["team"]["branch"] == "notes"


def test_a_move_is_called_off_with_force(tmp_path):
    _, ana, bo = team_on_the_codes_remote(tmp_path, "Ana", "Bo")
    ana.recall("share", "--branch", "notes", "--yes")
    assert "has moved" not in bo.recall("share", "--yes", "--force")
    assert bo.recall("sync") == "Up to date.\n"


@pytest.mark.parametrize(("flag", "titles"), [("--force", ["Mine", "Theirs"]), ("--only-mine", ["Mine"])])
def test_neither_way_to_a_remote_that_lacks_history_loses_ones_notes(tmp_path, flag, titles):
    separate, ana, bo = team(tmp_path, "Ana", "Bo")
    ana.git("clone", "-q", "--bare", separate, other := tmp_path / "other.git")
    send(ana, "Theirs")
    mine = send(bo.switch("feat/tax"), "Mine")
    refusal = bo.refusal("join", other, "--yes")
    assert flag in refusal and f"[id:{mine}] Mine" in refusal
    bo.recall("join", other, "--yes", flag)
    bo.recall("sync")
    assert sorted(bo.titles()) == titles
    assert [title for title in ("Mine", "Theirs") if f"] {title}" in history_on(bo, other)] == titles
