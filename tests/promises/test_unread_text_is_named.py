"""Text that someone put in a KB, and that is not read, is never dropped in silence."""

import pytest

NOTE = "- [gotcha] Refunds are rounded down\n"


def warnings(person):
    return person.run("recall", "list").stderr


@pytest.mark.parametrize(
    "prose", ["Never deploy on Fridays.", "**[rule] Never deploy on Fridays**", "> Not on Fridays"]
)
def test_prose_above_the_first_note_is_named_until_it_is_a_list_item(ana, prose):
    ana.save("[bug] One")
    (journal,) = ana.kb.glob("*/memories-*.md")
    text = journal.read_text()
    ana.write(journal, text.replace("---\n", f"---\n{prose}\n"))
    assert f"{journal}: the text at line 6 is not read" in warnings(ana)
    assert "the text at line 6 is not read" in ana.opening()

    ana.write(journal, text.replace("---\n", f"---\n- {prose}\n"))
    assert warnings(ana) == ""
    assert len(ana.titles()) == 2


def test_what_may_head_a_journal_is_no_problem(ana):
    ana.write(ana.store / "_templates/journal.md", "# $slug\n\nKept by $user, newest first.\n")
    ana.save("[bug] One")
    head = "---\ntags: [work]\n---\n# Notes\n\n_Mine._\n<!-- A remark\nof two lines -->\n\n***\n\n"
    ana.write(ana.kb / "pay/memories-bo.md", head + NOTE)
    assert warnings(ana) == ""
    assert len(ana.titles()) == 2


@pytest.mark.parametrize("name", ["memories.md", "MEMORY.md", "memories_bo.md", "notes.md"])
def test_a_misnamed_journal_is_named_until_it_is_renamed(ana, name):
    journal = ana.write(ana.kb / "pay" / name, NOTE)
    assert f"{journal} is not read, since a journal is named memories-<your name>.md" in warnings(ana)

    journal.rename(journal.with_name("memories-bo.md"))
    assert warnings(ana) == ""
    assert ana.titles() == ["Refunds are rounded down"]


def test_a_models_search_names_a_file_that_was_not_read(ana):
    ana.save("[bug] Exports time out")
    journal = ana.write(ana.kb / "pay/memories.md", NOTE)
    with ana.server() as server:
        for query in ("refunds", "exports"):
            assert f"Not read in full: {journal}" in server.call("search_features", query=query)
