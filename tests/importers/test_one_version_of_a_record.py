"""However imports cross, one wording of a record is current, with the reach of all its files."""

import shutil

import pytest
from support.team import sync_all, team

RULE = ".cursor/rules/style.mdc"
TABS, TWO, FOUR = (f"Indent every file with {what}" for what in ("tabs", "two blanks", "four blanks"))


def write(person, words, name=RULE):
    if name.endswith(".mdc"):
        person.write(name, f"---\nalwaysApply: true\n---\n{words}\n")
    else:
        person.write(name, f"- {words}\n")


def again(person, *arguments, **options):
    return person.json("import", *arguments, "--yes", **options)


def commit_and_import(person, words, name=RULE):
    write(person, words, name)
    person.commit()
    again(person)


@pytest.mark.parametrize("name", [RULE, "docs/lessons.md"])
def test_the_later_of_two_versions_wins_though_it_was_imported_first(tmp_path, name):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    commit_and_import(ana, TABS, name)
    sync_all(ana, bo)
    write(ana, TWO, name)
    ana.commit()
    bo.git("pull", "-q", "origin", "feat/pay")
    commit_and_import(bo, FOUR, name)
    again(ana)
    sync_all(bo, ana)
    assert ana.titles() == bo.titles() == [FOUR]
    ana.save("[gotcha] Another note")
    assert TWO not in ana.opening()
    bo.git("rm", "-q", name)
    again(bo)
    assert bo.titles() == []
    assert "forgotten" not in {note["retired"] for note in bo.json("log", "--retired")}


def test_undo_does_not_bring_back_a_wording_behind_a_teammates_later_one(tmp_path):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    commit_and_import(ana, TABS)
    commit_and_import(ana, TWO)
    sync_all(ana, bo)
    bo.git("pull", "-q", "origin", "feat/pay")
    commit_and_import(bo, FOUR)
    sync_all(bo, ana)
    assert "A later import" in ana.refusal("undo")
    assert ana.titles() == [FOUR]


def test_a_file_that_is_renamed_reworded_and_imported_by_name_replaces_its_old_self(ana):
    commit_and_import(ana, TABS)
    ana.git("rm", "-q", RULE)
    write(ana, TWO, ".cursor/rules/fmt.mdc")
    again(ana, ".cursor/rules/fmt.mdc")
    assert ana.titles() == [TWO]


def test_a_forgotten_record_stays_out_after_a_rename_and_an_edit(ana):
    commit_and_import(ana, f"{TABS} in the shop")
    ana.recall("forget", ana.json("log")[0]["id"], "--yes")
    ana.git("mv", RULE, ".cursor/rules/fmt.mdc")
    commit_and_import(ana, f"{TABS} in the store", ".cursor/rules/fmt.mdc")
    assert ana.titles() == []


def test_a_file_that_has_become_private_retires_the_teams_wording(ana):
    commit_and_import(ana, TABS)
    ana.git("rm", "-q", "--cached", RULE)
    ana.write(".gitignore", ".cursor\n")
    commit_and_import(ana, TWO)
    assert [(note["feature"], note["title"]) for note in ana.json("log")] == [("_personal", TWO)]


def test_a_shared_personal_file_is_followed_by_its_owner_alone(tmp_path):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    write(ana, TABS, "CLAUDE.local.md")
    again(ana, "--share")
    sync_all(ana, bo)
    for person, words in ((ana, TWO), (bo, FOUR)):
        write(person, words, "CLAUDE.local.md")
        again(person)
    assert ana.titles() == [TWO]
    assert sorted(bo.titles()) == [FOUR, TABS]


def test_the_name_of_a_private_file_stays_out_of_the_teams_journal(ana):
    commit_and_import(ana, TABS, "docs/lessons.md")
    ana.git("rm", "-q", "docs/lessons.md")
    ana.write(".gitignore", "hush\n")
    write(ana, TABS, "hush/lessons.md")
    again(ana, "hush/lessons.md")
    assert "hush" not in (ana.kb / "_project/memories-ana.md").read_text()


def test_another_worktree_leaves_the_notes_of_uncommitted_files_alone(ana, tmp_path):
    ana.write(".gitignore", "CLAUDE.local.md\n")
    ana.commit()
    write(ana, TABS, "CLAUDE.local.md")
    write(ana, "Seed the database first", "docs/lessons.md")
    again(ana)
    ana.git("worktree", "add", "-q", tmp_path / "wt", "-b", "wt")
    assert again(ana, cwd=tmp_path / "wt")["retired"] == 0
    (ana.project / "CLAUDE.local.md").unlink()
    assert again(ana)["retired"] == 1


@pytest.mark.parametrize("asked", [".", "admin/.cursor/rules"])
def test_a_rule_reaches_the_packages_that_have_a_copy(ana, asked):
    ana.write("web/.cursor/rules/ts.mdc", f"---\nglobs: *.ts\n---\n{TABS}\n")
    again(ana)
    shutil.copytree(ana.project / "web", ana.project / "admin")
    ana.commit()
    again(ana, asked)
    assert again(ana, "web/.cursor/rules")["updated"] == again(ana)["updated"] == 0
    assert sorted(ana.json("log")[0]["files"]) == ["admin/**/*.ts", "web/**/*.ts"]
    ana.git("rm", "-qr", "admin")
    again(ana)
    assert ana.json("log")[0]["files"] == ["web/**/*.ts"]
