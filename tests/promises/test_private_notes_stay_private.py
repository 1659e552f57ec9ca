"""Nothing of one person's reaches the team's KB without their yes."""

import json

import pytest


def shared_text(person):
    files = (path for path in person.kb.rglob("*.md") if "_personal" not in path.parts)
    return "".join(path.read_text() for path in files)


def homes(person):
    return {note["title"]: note["feature"] for note in person.json("log")}


def test_a_preference_is_personal_whatever_kb_is_named(ana, server):
    ana.recall("init")
    spellings = ["[preference] Zebra", "**[Preference]** Zebra", "- [preference] Zebra", "[rule] [preference] Zebra"]
    for number, content in enumerate(spellings):
        reply = server.call("save_memory", slug="pay", content=f"{content} {number}")
        assert "shop/_personal" in reply
        assert "[rule]" in reply
    assert "shop/_personal" in ana.recall("save", "[preference] Zebra crossing", "--feature", "_project")
    assert "shop/_global" in ana.recall("save", "[preference] Zebra stripes", "--feature", "_global")
    assert "shop/pay" in ana.recall("save", "[rule] A user's [preference] is kept")
    assert "Zebra" not in shared_text(ana)


def test_a_replacement_a_finish_and_a_readme_change_publish_nothing_unasked(ana, server):
    team, own = ana.save("[rule] Wrap at 80"), ana.save("[preference] Zebra stripes")
    assert "another tag" in ana.refusal("save", f"[preference][supersedes:{team}] Zebra", "--feature", "pay")
    assert "personal" in ana.refusal("save", f"[rule][supersedes:{own}] Zebra", "--feature", "pay")
    assert "personal" in ana.refusal("finish", "--keep", own, "--yes")
    for content in ("[preference] Zebra crossing", "- Zebra stripes"):
        reply = server.call("update_readme", section="business_rules", content=content, mode="append")
        assert "Not written yet" in reply
    assert "Zebra" not in shared_text(ana)


def test_an_export_takes_a_personal_kb_only_by_its_whole_name(ana):
    ana.save("[preference] Zebra")
    assert "--personal" in ana.refusal("export", "person")
    assert "Zebra" in ana.recall("export", "_personal")


def test_an_export_of_what_is_private_is_imported_as_private(ana):
    ana.recall("init")
    note = {"id": "abcd1234", "date": "", "tag": "preference", "title": "Zebra", "body": "", "links": [], "details": {}}
    outcome = {"id": "abcd9999", "date": "2026-01-05", "target": "abcd1234", "kind": "outcome"}
    outcome["details"] = {"detail": "Zebra"}
    diary = note | {"id": "beef1234", "tag": "bug", "title": "Zebra diary"}
    for slug, entries in (("pay", [outcome, note]), ("_personal", [diary])):
        kb = {"slug": slug, "readme": "", "journals": [{"author": "ana", "preamble": "", "entries": entries}]}
        export = ana.write(ana.home / "export.json", json.dumps({"kb-recall-export": 1, "features": [kb]}))
        assert "Kept private" in ana.recall("import", export, "--feature", "pay", "--yes")
    assert homes(ana) == {"Zebra": "_personal", "Zebra diary": "_personal"}
    assert "Zebra" not in shared_text(ana)


@pytest.mark.parametrize("options", [[], ["--feature", "pay"]])
def test_what_git_keeps_from_the_team_is_imported_as_personal(ana, options):
    ana.recall("init")
    ana.write("AGENTS.md", "- Tracked rule\n- [preference] Zebra taste\n\n@notes/mine.md\n")
    ana.write("GEMINI.md", "")
    ana.write(".gitignore", "/CLAUDE.md\nnotes/\n")
    ana.commit()
    ana.git("update-index", "--skip-worktree", "GEMINI.md")
    ana.write(".git/info/exclude", ".cursor/\n")
    ana.write(ana.home / ".config/git/ignore", "memory-bank/\n")
    hidden = ["CLAUDE.md", "GEMINI.md", "notes/mine.md", "notes/linked.md", ".cursor/rules/a.mdc", "memory-bank/a.md"]
    for number, name in enumerate(hidden):
        ana.write(name, f"- Zebra number {number}\n")
    (ana.project / "src/CLAUDE.md").symlink_to("../notes/linked.md")
    preview = ana.recall("import", ".", "--yes", *options)
    assert "Kept private (git does not share it): " in preview
    assert list(homes(ana).values()).count("_personal") == len(hidden) + 1
    assert "Tracked rule" in shared_text(ana)
    assert "Zebra" not in shared_text(ana)


def test_a_file_from_elsewhere_is_personal_until_the_person_says_where_it_goes(ana):
    ana.recall("init")
    outside = ana.write(ana.home / "notes/.cursorrules", "- From elsewhere\n")
    assert "outside this project" in ana.recall("import", outside, "--yes")
    assert homes(ana) == {"From elsewhere": "_personal"}
    ana.recall("import", outside, "--feature", "pay", "--yes")
    ana.write(".gitignore", "CLAUDE.md\n")
    ana.recall("import", ana.write("CLAUDE.md", "- Agreed to\n- [preference] Zebra\n"), "--share", "--yes")
    assert "From elsewhere" in shared_text(ana)
    assert "Agreed to" in shared_text(ana)
    assert "Zebra" not in shared_text(ana)


def test_a_file_is_personal_when_git_cannot_say(ana):
    ana.write(".git/index", "damaged")
    ana.recall("import", ana.write("CLAUDE.md", "- Zebra\n"), "--yes")
    assert homes(ana) == {"Zebra": "_personal"}
