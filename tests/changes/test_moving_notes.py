"""`recall move` on one machine."""

import pytest


@pytest.fixture
def ana(ana):
    ana.recall("init", "Billing", "--branch", "feat/billing")
    return ana


def without_place(note):
    return {name: value for name, value in note.items() if name != "feature"}


def test_a_moved_note_keeps_everything_but_its_kb(ana):
    old = ana.save("[rule] Refund within 14 days")
    note = ana.save(f"[rule][supersedes:{old}] Refund within 30 days\n- nested", "--file", "src/pay.py::refund")
    ana.save(f"[idea][contradicts:{note}] Never refund")
    ana.recall("promote", note)
    ana.register(username="Bo")
    ana.recall("outcome", note, "--failure", "--detail", "Not for yen")
    ana.recall("edit", note, "--keyword", "window")
    before = ana.json("show", note)
    ana.recall("move", note, "--to", "billing")
    after = ana.json("show", note)
    assert after["feature"] == "billing"
    assert without_place(after) == without_place(before)
    assert ana.titles("--feature", "pay") == ["Never refund"]
    assert "30 days" in (ana.kb / "billing/README.md").read_text()
    assert not any("30 days" in path.read_text() for path in (ana.kb / "pay").iterdir())
    assert "1 note returned" in ana.recall("undo")
    assert ana.json("show", note) == before
    assert not any("30 days" in path.read_text() for path in (ana.kb / "billing").iterdir())


def test_a_whole_kb_goes_with_its_readme_and_branches_and_can_come_back(ana):
    ana.recall("init", "Pay", "--summary", "Take money", "--ticket", "SHOP-1")
    ana.save("[gotcha] Cents go missing")
    ana.recall("forget", ana.save("[idea] Pay by pigeon"))
    ana.write(ana.kb / "pay/memories-cy.md", "- Typed by hand\n")
    readme = ana.kb / "pay/README.md"
    typed = "\n## Business rules\n\n- Always log\n\n### EU\n\n- Never retry\n\n## API notes\n\n| a |\n|---|\n| 1 |\n"
    ana.write(readme, readme.read_text() + typed)
    receiver = ana.kb / "billing/README.md"
    ana.write(receiver, receiver.read_text() + "\n## Business rules\n\n### US\n\n- Never retry\n")
    before = readme.read_text(), receiver.read_text(), ana.json("log", "--retired")

    ana.recall("move", "pay", "--to", "billing")
    (kb,) = ana.json("list")
    assert (kb["slug"], kb["branches"], kb["tickets"]) == ("billing", ["feat/billing", "feat/pay"], ["SHOP-1"])
    assert {note["feature"] for note in ana.json("log", "--retired")} == {"billing"}
    assert "- Always log\n\n### US\n\n- Never retry\n\n### EU\n\n- Never retry\n" in receiver.read_text()
    assert "## API notes\n\n| a |" in receiver.read_text()
    assert "Cents go missing" in ana.opening()
    assert "moved to billing" in ana.refusal("save", "Late", "--feature", "pay")
    assert ana.json("audit") == []

    ana.recall("undo")
    assert ana.json("log", "--retired") == before[2]
    assert (readme.read_text().split(), receiver.read_text().split()) == (before[0].split(), before[1].split())
    assert ana.json("save", "[bug] Next")["feature"] == "pay"


def test_leaving_personal_asks_and_takes_only_what_is_current(ana):
    old = ana.save("[preference] Bo is slow")
    assert "another tag" in ana.refusal("move", old, "--to", "_project", "--yes")
    note = ana.json("edit", old, "--text", "[rule] Keep diffs small")["id"]
    before = ana.stored()
    for source in (note, "_personal"):
        done = ana.run("recall", "move", source, "--to", "_project", code=1)
        assert "Keep diffs small" in done.stdout
        assert "--yes" in done.stderr
    ana.in_terminal("move", note, "--to", "_project", answer=lambda screen: "Move it?" in screen and "n")
    assert ana.stored() == before
    ana.recall("move", "_personal", "--to", "_project", "--yes")
    assert [(each["feature"], each["title"]) for each in ana.json("log")] == [("_project", "Keep diffs small")]
    assert not any("slow" in path.read_text() for path in (ana.kb / "_project").iterdir())
    assert ana.json("audit") == []
    ana.recall("undo")
    assert [each["feature"] for each in ana.json("log")] == ["_personal"]
    assert not any(note in path.read_text() for path in (ana.kb / "_project").iterdir())


def test_a_note_that_becomes_personal_takes_its_earlier_words_and_undo_asks_before_sharing_them(ana):
    note = ana.save("[bug] Otter one")
    for words in ("Otter two", "Otter three"):
        note = ana.json("edit", note, "--text", words)["id"]
    ana.recall("move", note, "--to", "_personal", "--yes")
    assert ana.titles() == ["Otter three"]
    assert "--yes" in ana.refusal("undo")
    assert not any("Otter" in path.read_text() for path in (ana.kb / "pay").iterdir())
    assert f"+pay: [id:{note}] Otter three" in ana.recall("undo", "--yes")
    assert ana.titles("--feature", "pay") == ["Otter three"]


def test_undo_asks_before_sharing_a_readme_that_was_made_personal(ana):
    ana.write(ana.kb / "billing/README.md", (ana.kb / "billing/README.md").read_text() + "\n## Checklist\n\n- Otter\n")
    ana.recall("move", "billing", "--to", "_personal", "--yes")
    assert "--yes" in ana.refusal("undo")


def test_a_kb_that_becomes_personal_takes_ones_retired_notes_and_they_stay_retired(ana):
    forgotten = ana.save("[gotcha] Otter bites")
    ana.recall("promote", forgotten)
    ana.recall("forget", forgotten)
    replaced = ana.save("[bug] Otter swims")
    ana.save(f"[decision] Otter walks [supersedes:{replaced}]")
    before = ana.json("log", "--retired")
    receipt = ana.recall("move", "pay", "--to", "_personal", "--yes")
    assert "with 1 note. The team still sees the title and front matter of pay/README.md." in receipt
    assert not any("Otter" in path.read_text() for path in (ana.kb / "pay").iterdir())
    assert ana.titles() == ["Otter walks"]
    assert "bites" not in ana.opening()
    ana.recall("undo", "--yes")
    assert ana.json("log", "--retired") == before
    assert ana.titles("--feature", "pay") == ["Otter walks"]


def test_retired_notes_stay_with_a_successor_that_stays_shared(ana):
    first = ana.save("[bug] Otter one")
    second = ana.save(f"[bug] Badger two [supersedes:{first}]")
    ana.save(f"[rule] Heron three [supersedes:{second}]", "--feature", "billing")
    ana.save("[bug] Stoat four")
    assert "and 2 retired notes there" in ana.recall("move", "pay", "--to", "_personal", "--yes")
    assert sorted(ana.titles()) == ["Heron three", "Stoat four"]
    assert ana.json("audit") == []


def test_emptying_the_projects_kb_asks(ana):
    ana.save("[rule] Log every refund", "--feature", "_project")
    assert "--yes" in ana.refusal("move", "_project", "--to", "billing")


def test_only_ones_own_note_can_be_taken_from_the_team(ana):
    note = ana.save("[bug] Mine")
    ana.register(username="Bo")
    assert "not yours" in ana.refusal("move", note, "--to", "_personal", "--yes")
    ana.register()
    assert "--yes" in ana.refusal("move", note, "--to", "_personal")
    ana.recall("move", note, "--to", "_personal", "--yes")
    assert ana.json("show", note)["feature"] == "_personal"


def test_rewording_a_teammates_note_does_not_make_it_ones_own_to_take(ana):
    note = ana.save("[rule] Refund within 14 days")
    ana.register(username="Bo")
    reworded = ana.json("edit", note, "--text", "Refund within 30 days")["id"]
    assert "a note by Ana" in ana.refusal("move", reworded, "--to", "_personal", "--yes")


def test_a_note_that_becomes_personal_leaves_the_projects_readme_too(ana):
    note = ana.save("[gotcha] My laptop is slow")
    ana.recall("promote", note, "--to-project")
    assert "would leave the README of _project" in ana.recall("move", note, "--to", "_personal", code=1)
    assert "left the README of _project" in ana.recall("move", note, "--to", "_personal", "--yes")
    assert [path.parent.name for path, data in ana.stored().items() if b"laptop" in data] == ["_personal"]


def test_importing_again_leaves_moved_and_reworded_notes_as_they_are(ana):
    ana.recall("init")
    lessons = ana.write("LESSONS.md", "- Cents go missing in split refunds\n- The sandbox resets on Monday\n")
    ana.recall("import", lessons, "--feature", "pay", "--yes")
    ids = {note["title"][:3]: note["id"] for note in ana.json("log")}
    ana.recall("move", ids["Cen"], "--to", "billing")
    ana.recall("edit", ids["The"], "--text", "The sandbox resets on Friday")
    before = ana.json("log")
    ana.recall("import", lessons, "--feature", "pay", "--yes")
    assert ana.json("log") == before


def test_one_bad_source_moves_nothing(ana):
    note = ana.save("[bug] One")
    before = ana.stored()
    assert "no KB" in ana.refusal("move", note, "--to", "biling")
    assert "no KB" in ana.refusal("move", note, "../pay", "--to", "billing")
    assert "No note" in ana.refusal("move", note, "ffff0000", "--to", "billing")
    assert "itself" in ana.refusal("move", "pay", "--to", "pay")
    assert "Nothing to move" in ana.recall("move", note, "--to", "pay")
    assert ana.stored() == before


def test_a_move_that_was_cut_short_shows_the_note_once_and_a_purge_reaches_both_copies(ana):
    note = ana.save("[bug] The password hint is swordfish")
    journal = ana.kb / "pay/memories-ana.md"
    text = journal.read_text()
    ana.recall("move", note, "--to", "billing")
    ana.write(journal, text)
    assert [each["feature"] for each in ana.json("log", "--retired")] == ["billing"]
    ana.recall("forget", note, "--purge", "--yes")
    assert not any(b"swordfish" in path.read_bytes() for path in ana.store.rglob("*") if path.is_file())
