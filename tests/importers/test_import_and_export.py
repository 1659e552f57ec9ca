import json

import pytest
from support.person import Person

LESSONS = {
    "version": 2,
    "topics": {},
    "triggers": {
        "glob": {"kind": "file_glob", "pattern": "src/**/*.py"},
        "bad": {"kind": "command_pattern", "pattern": "npm(?= test)"},
    },
    "lessons": {
        "old": {"rule": "Use floats", "status": "superseded", "supersededBy": "new", "createdAt": "2026-01-05"},
        "new": {"rule": "Use integers", "status": "active", "triggers": ["glob"], "createdAt": "2026-02-06"},
        "dropped": {"rule": "Use tabs", "status": "deprecated", "createdAt": "2026-01-01"},
        "lookahead": {"rule": "Test first", "status": "active", "triggers": ["bad"]},
        "leak": {"rule": "Log in with ghp_" + "A1b2C3d4E5f6G7h8" * 3, "status": "active"},
    },
}


def test_an_import_previews_then_carries_everything_over_once(ana):
    source = ana.write("lessons.json", json.dumps(LESSONS, indent=1))
    preview = ana.run("recall", "import", source, code=1).stdout
    assert "To _project (the team's): 3 notes" in preview
    assert preview.count("Skipped: lessons.json, line") == 2
    assert "RE2" in preview
    assert "A1b2" not in preview
    assert "holds what looks like a GitHub token. Say where it is kept instead, and import again." in preview
    assert ana.titles("--retired") == []
    ana.recall("import", source, "--yes")
    (note,) = ana.json("log")
    assert (note["title"], note["date"], note["files"]) == ("Use integers", "2026-02-06", ["src/**/*.py"])
    assert note["source"] == "lessons.json"
    assert ana.json("show", note["id"])["relations"][0]["title"] == "Use floats"
    before = ana.stored()
    assert "Nothing new" in ana.recall("import", source, "--yes")
    assert ana.stored() == before


def test_what_was_private_stays_private_unless_it_is_shared(ana):
    folder = ana.home / ".claude/projects/shop/memory"
    ana.write(
        folder / "taste.md", "---\nname: taste\ndescription: Short commits, see #47\ntype: feedback\n---\nAlways.\n"
    )
    ana.recall("import", folder, "--yes")
    ana.recall("init")
    ana.recall("import", folder, "--yes", "--feature", "pay", "--share")
    assert sorted(note["feature"] for note in ana.json("log")) == ["_personal", "pay"]
    assert "no known kind" in ana.refusal("import", ana.write("data.json", "[1]"))


def test_an_export_imports_back_without_loss(ana, tmp_path):
    old = ana.save("[gotcha] Old")
    note = ana.save(f"[rule][supersedes:{old}] New\n\n    indented\n- list", "--file", "src/pay.py::charge", "--guard")
    for command in (("promote", note), ("outcome", note, "--success"), ("edit", note, "--pin")):
        ana.recall(*command)
    ana.write(ana.kb / "pay/memories-bo.md", "- **2026-09-02** [id:abc123]: From Bo\nunindented\n")
    ana.save("[preference] Private")
    assert "Private" not in ana.recall("export")
    ana.recall("export", "--personal", "-o", export := tmp_path / "export.json")
    other = Person(tmp_path / "other", "Cy").register().switch("feat/pay")
    other.recall("import", export, "--yes")
    assert other.json("log", "--retired") == ana.json("log", "--retired")
    assert other.json("show", note) == ana.json("show", note)
    assert (other.kb / "pay/README.md").read_text() == (ana.kb / "pay/README.md").read_text()
    assert "Nothing new" in other.recall("import", export, "--yes")


def test_an_older_export_shows_what_it_brings_back_and_never_a_purged_note(ana):
    ana.recall("promote", note := ana.save("[gotcha] Regrettable words"))
    path = ana.kb / "pay/README.md"
    path.write_text(path.read_text() + "\n- Removed later\n")
    ana.recall("export", "-o", export := ana.home / "export.json")
    ana.recall("forget", note, "--purge", "--yes")
    path.write_text(path.read_text().replace("- Removed later\n", ""))
    assert "+- Removed later" in ana.recall("import", export, "--restore", "--yes")
    assert b"Regrettable" not in b"".join(ana.stored().values())


def test_an_export_put_in_another_kb_does_not_take_over_the_branch(ana):
    ana.recall("promote", ana.save("[gotcha] Warning"))
    ana.recall("export", "pay", "-o", export := ana.home / "export.json")
    ana.recall("init", "Other", "--branch", "feat/other")
    for kb in ("other", "_project"):
        ana.recall("import", export, "--feature", kb, "--yes")
        text = (ana.kb / kb / "README.md").read_text()
        assert "Warning" in text
        assert "pay" not in text.lower()


def test_one_of_our_journals_is_refused_with_the_way_to_move_it(ana):
    ana.save("[preference] Private")
    assert "recall export" in ana.refusal("import", ana.kb / "_personal/memories-ana.md", "--yes")


def test_an_import_follows_what_the_source_retires_and_takes_up_again(ana):
    def import_(**lessons):
        source = ana.write("lessons.json", json.dumps({"version": 2, "lessons": lessons}))
        return ana.recall("import", source, "--yes")

    pin, yarn, tabs = ({"rule": rule, "status": "active"} for rule in ("Pin node", "Use yarn", "Use tabs"))
    gone = {"status": "deprecated"}
    import_(a=pin | gone, b=pin, c=yarn, d=tabs)
    assert sorted(ana.titles()) == ["Pin node", "Use tabs", "Use yarn"]
    later = {"a": pin | gone, "b": pin, "c": yarn | gone | {"supersededBy": "e"}, "d": tabs | gone}
    assert "and so here: 2." in import_(**later, e={"rule": "Use pnpm"})
    assert sorted(ana.titles()) == ["Pin node", "Use pnpm"]
    assert "Nothing new" in import_(**later, e={"rule": "Use pnpm"})


def test_an_export_cannot_write_outside_the_store(ana, tmp_path):
    data = {"kb-recall-export": 1, "features": [{"slug": "../../out", "readme": "# Out\n", "journals": []}]}
    assert "not a valid slug" in ana.recall("import", ana.write("export.json", json.dumps(data)), "--yes")
    assert "not a whole export" in ana.refusal("import", ana.write("export.json", json.dumps(data)[:-9]), "--yes")
    assert not list(tmp_path.rglob("out"))


def test_a_markdown_export_holds_what_is_current(ana):
    ana.recall("init", "Payments", "--summary", "Taking money")
    ana.save(f"[decision][supersedes:{ana.save('[decision] Poll')}] Use webhooks\nPolling was slow.")
    expected = "# Payments\n\n## Overview\n\nTaking money\n\n## Architecture\n\n"
    assert ana.recall("export", "--markdown") == expected + "- **[decision] Use webhooks**\n  Polling was slow.\n"


@pytest.mark.parametrize("number", [1, 10**30])
def test_an_export_keeps_details_that_were_typed_by_hand(ana, number):
    details = {"count": number, "mark": "\u202e\x7f"}
    entry = f"- **2026-09-02** [id:0a1b2c3d]: One\n  <!-- recall {json.dumps(details)} -->\n"
    ana.write(ana.kb / "_project/memories-bo.md", entry)
    exported = ana.recall("export")
    assert exported.isascii()
    assert json.loads(exported)["features"][0]["journals"][0]["entries"][0]["details"] == details
