"""A feature that a sync holds back reaches the team by no other route either."""

import pytest

SECRET = "The vault is in Zanzibar"


@pytest.fixture(params=["info/exclude", "its own .gitignore"])
def withheld(ana, request):
    """The id of a note in the withheld feature `pay`. Ana is on another branch, which changes the note's file."""
    note = ana.save(f"[gotcha] {SECRET}", "--file", "src/pay.py")
    if request.param == "info/exclude":
        with open(ana.kb / ".git/info/exclude", "a") as rules:
            rules.write("pay\n")
    else:
        ana.write(ana.kb / "pay/.gitignore", "*\n")
    ana.switch("main").switch("feat/cards").save("[gotcha] Cards expire", "--file", "src/pay.py")
    ana.write("src/pay.py", "changed = True\n")
    return note


@pytest.mark.parametrize("command", [["review"], ["review", "--json"], ["review", "--format", "github"], ["export"]])
def test_what_is_printed_for_the_team_leaves_it_out(ana, withheld, command):
    printed = ana.recall(*command)
    assert "Cards expire" in printed
    assert SECRET not in printed


def test_only_a_personal_page_has_it(ana, withheld):
    page = ana.home / "page.html"
    ana.recall("browse", "-o", page)
    assert "Cards expire" in page.read_text()
    assert SECRET not in page.read_text()
    ana.recall("browse", "-o", page, "--personal")
    assert SECRET in page.read_text()


def test_it_is_exported_when_asked_for(ana, withheld):
    assert SECRET in ana.recall("export", "pay")
    assert SECRET in ana.recall("export", "--personal")


@pytest.mark.parametrize("command", [["move", "--to", "_project"], ["promote", "--to-project"]])
def test_giving_its_note_to_the_team_needs_a_yes(ana, withheld, command):
    def project_has_it():
        return any(SECRET in path.read_text() for path in ana.kb.glob("_project/*.md"))

    assert "--yes" in ana.refusal(*command, withheld)
    assert not project_has_it()
    ana.recall(*command, withheld, "--yes")
    assert project_has_it()


def test_work_within_it_needs_no_yes(ana, withheld):
    ana.recall("promote", withheld)
    assert SECRET in (ana.kb / "pay/README.md").read_text()


def test_the_teams_notes_cannot_be_moved_into_it(ana, withheld):
    assert "who would lose these notes" in ana.refusal("move", "cards", "--to", "pay", "--yes")


def test_a_link_takes_no_note_out_of_it_and_gives_the_team_none_of_its_triggers(ana, withheld):
    shared = ana.save("[rule] Keep the vault locked", "--feature", "_project")
    assert "to shop/pay" in ana.recall("save", f"[gotcha][relates:{withheld}] It has two doors")
    assert "personal note" in ana.refusal("save", f"[gotcha][supersedes:{withheld}] It moved", "--feature", "cards")
    assert "One is personal" in ana.refusal("merge", withheld, shared)
    assert "to shop/pay" in ana.switch("feat/pay").recall("save", f"[rule][supersedes:{shared}] Leave it open")


def test_a_markdown_export_on_its_branch_must_name_it(ana, withheld):
    assert "pay is private" in ana.switch("feat/pay").refusal("export", "--markdown")
    assert SECRET in ana.recall("export", "pay", "--markdown")
