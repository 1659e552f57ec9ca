"""A markdown export has no ids and no privacy, so importing it would publish private and purged text."""

import pytest


@pytest.mark.parametrize("name", ["mine.md", "AGENTS.md"])
def test_an_export_of_personal_notes_is_refused_under_any_name(ana, name):
    ana.save("[preference] I like tabs")
    ana.recall("export", "_personal", "--markdown", "-o", name)
    assert "recall export _personal -o FILE.json" in ana.refusal("import", name, "--yes")
    assert not (ana.kb / "_project").exists()


@pytest.mark.parametrize("branch", ["main", "feat/pay"])
def test_an_export_does_not_bring_back_a_purged_note(ana, branch):
    if branch != "main":
        ana.switch(branch)
    note = ana.save("The ledger is at the old host")
    ana.recall("export", "--markdown", "-o", "team.md")
    ana.recall("forget", note, "--purge", "--yes")
    assert "is a markdown export of" in ana.refusal("import", "team.md", "--yes")
    assert ana.titles() == []


def test_a_teams_export_is_a_source_once_it_is_in_an_agents_file(ana):
    ana.save("[rule] Amounts are integers")
    ana.recall("export", "--markdown", "-o", "AGENTS.md")
    assert ana.json("import", "AGENTS.md", "--yes")["skipped"] == []


def test_a_list_with_sections_like_ours_is_no_export(ana):
    ana.save("[rule] Amounts are integers")
    ana.write(ana.project / "lessons.md", "# Lessons\n\n## Notes\n\n- **[bug] Refunds lose a cent**\n")
    assert ana.json("import", "lessons.md", "--yes")["added"] == 1
