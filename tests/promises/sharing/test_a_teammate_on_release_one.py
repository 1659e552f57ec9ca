"""A team can upgrade one at a time. Bo runs the real release 1.0, and shares a separate KB repository with Ana."""

import pytest
from support import release_one
from support.person import Person
from support.team import shared_files, sync_all


@pytest.fixture(scope="module")
def old_scripts(tmp_path_factory):
    return release_one.install(tmp_path_factory.mktemp("release"))


@pytest.fixture
def bo(ana, old_scripts, tmp_path):
    """He began the KB, and Ana has joined it."""
    bo = Person(tmp_path / "bo", "Bo", clone_of=ana.project, scripts=old_scripts).register().switch("feat/pay")
    assert "No such command" in bo.run("recall", "move", code=2).stderr
    bo.git("config", "--global", "safe.bareRepository", "all")  # 1.0 cannot share under Git 3's default
    bo.git("init", "-q", "--bare", tmp_path / "kb.git")
    bo.recall("init")
    bo.recall("init", "Billing", "--branch", "feat/billing")
    bo.recall("share", tmp_path / "kb.git", "--yes")
    ana.recall("join", tmp_path / "kb.git", "--yes")
    return bo


def seen_by(person):
    fields = ("title", "feature", "author", "keywords", "confidence", "promoted")
    return sorted([note[name] for name in fields] for note in person.json("log"))


def test_each_gets_the_others_saves_rewordings_and_retirements(ana, bo):
    reworded = bo.save("[rule] Refund within 14 days", "--keyword", "window")
    bo.recall("promote", reworded)
    spare = [bo.save("[bug] One"), ana.save("[bug] Two")]
    sync_all(bo, ana)
    ana.recall("edit", reworded, "--text", "Refund within 30 days")
    ana.recall("forget", *spare)
    ana.save("[gotcha] Cents go missing")
    sync_all(ana, bo)
    assert sorted(bo.titles()) == ["Cents go missing", "Refund within 30 days"]
    assert seen_by(bo) == seen_by(ana)
    assert "30 days" in bo.opening()


def test_he_sees_each_moved_note_once_in_its_new_kb(ana, bo):
    note = bo.save("[rule] Refund within 14 days")
    purged = bo.save("[bug] The hint is swordfish")
    bo.recall("promote", note)
    sync_all(bo, ana)
    ana.recall("move", "pay", "--to", "billing")
    ana.recall("sync")
    bo.recall("outcome", note, "--success")
    bo.recall("forget", purged, "--purge", "--yes")
    bo.save("[gotcha] Saved before he heard")
    sync_all(bo, ana, bo)
    assert seen_by(bo) == seen_by(ana)
    assert seen_by(bo) == [
        ["Refund within 14 days", "billing", "Bo", [], 0.6, True],
        ["Saved before he heard", "billing", "Bo", [], 0.5, False],
    ]
    assert bo.opening().count("14 days") == 1
    assert bo.json("save", "[bug] Next")["feature"] == "billing"
    assert not any(b"swordfish" in data for data in shared_files(bo).values())
