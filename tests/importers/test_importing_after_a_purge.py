"""Purged words stay out of later imports, however their source is cut into notes."""

import json

import pytest
from support.team import sync_all, team

from kb_recall.index.provenance import imported_id
from kb_recall.store.note import NoteText

SECRET = "Log in as Zebediah on the jump box."
RECORD = "# Use Postgres\n\n## Status\n\nAccepted\n\n## Context\n\n{}\n\n## Decision\n\nKeep all the orders in it.\n"


def purge(person):
    note = next(note for note in person.json("log", "--retired") if "Zebediah" in note["title"] + note["body"])
    person.recall("forget", note["id"], "--purge", "--yes")


def after_import(person):
    person.recall("import", "--yes")
    return person.recall("log", "--retired", "--json")


@pytest.mark.parametrize(
    ("name", "source", "fragment"),
    [
        (".cursor/rules/x.mdc", f"---\nalwaysApply: true\n---\n# Deploy\n\n{SECRET}\n", f"{SECRET}\nUnder: Deploy"),
        (".cursor/rules/x.mdc", f"---\nalwaysApply: true\n---\n{SECRET}\n\nKeep all the orders.\n", SECRET),
        ("CLAUDE.md", f"# Shop\n\n## Build\n\n- {SECRET}\n- Keep all the orders\n", f"Build: {SECRET}\nUnder: Shop"),
        ("docs/adr/0001-db.md", RECORD.format(SECRET), f"Context\n{SECRET}\nUnder: Use Postgres"),
    ],
)
def test_a_purged_fragment_of_release_1_stays_out_of_its_record_for_the_whole_team(tmp_path, name, source, fragment):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    note_id = imported_id(NoteText.parse(fragment).digest, "_project")
    entry = f"- **2026-09-02** [id:{note_id}]: {fragment}\n<!-- recall {json.dumps({'source': name})} -->"
    ana.write(ana.kb / "_project/memories-ana.md", entry.replace("\n", "\n  ") + "\n")
    purge(ana)
    sync_all(ana, bo)
    for person in (ana, bo):
        person.write(name, source)
        notes = after_import(person)
        assert "Zebediah" not in notes
        assert ("Keep all" in notes) == ("Keep all" in source)


@pytest.mark.parametrize("heading", ["", "# Refunds\n\n"])
def test_a_purged_entry_stays_out_under_another_heading(ana, heading):
    entries = f"- {SECRET}\n- Seed the database first\n"
    ana.write("docs/lessons.md", heading + entries)
    after_import(ana)
    purge(ana)
    ana.write("docs/lessons.md", f"# Payments\n\n{entries}")
    assert "Zebediah" not in after_import(ana)
    assert ana.titles() == ["Seed the database first"]


def test_a_purged_record_stays_out_when_a_teammate_rewords_it(tmp_path):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    ana.write("docs/adr/0001-db.md", RECORD.format(SECRET))
    after_import(ana)
    purge(ana)
    sync_all(ana, bo)
    bo.write("docs/adr/0001-db.md", RECORD.format(SECRET).replace("Accepted", "Accepted."))
    assert "Postgres" not in after_import(bo)


def test_purging_an_older_wording_takes_nothing_from_the_later_ones(ana):
    for context in (SECRET, "Ask for a login."):
        ana.write("docs/adr/0001-db.md", RECORD.format(context))
        after_import(ana)
    purge(ana)
    ana.write("docs/adr/0001-db.md", RECORD.format("Ask for two logins."))
    after_import(ana)
    (note,) = ana.json("log")
    assert "two logins" in note["body"]
    assert "Keep all the orders" in note["body"]
