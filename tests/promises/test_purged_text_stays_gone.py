"""A purge leaves the text in no file of ours, and nothing brings it back."""

from pathlib import Path

from support.person import Person
from support.team import sync_all, team

NOTE = "[gotcha] Customer Zebediah overpaid\nAsk zebediah for the receipt."


def holders(person, *more):
    files = [path for path in person.store.rglob("*") if ".git" not in path.parts]
    return [path for path in [*files, *more] if path.is_file() and b"zebediah" in path.read_bytes().lower()]


def purge(person, note):
    return person.recall("forget", note, "--purge", "--yes")


def test_a_running_server_keeps_no_copy_and_goes_on_working(ana, server):
    ana.save("[bug] Rounding loses a cent")
    server.call("save_memory", content=NOTE, keywords=["zebediah"], files=["src/zebediah.py"])
    note = ana.json("search", "overpaid")[0]["id"]
    server.call("record_outcome", id=note, success=False, detail="Zebediah had not")
    server.call("promote_memory", id=note)
    ana.recall("finish", "--yes")
    ana.recall("check")
    assert "Zebediah" in server.call("search_features", query="overpaid")
    index = ana.store / ".cache/projects/shop/index.db"
    inode = index.stat().st_ino
    purge(ana, note)
    assert holders(ana, *Path(f"/proc/{server.process.pid}/fd").glob("*")) == []
    assert index.stat().st_ino == inode  # Windows cannot delete a file that is open
    assert "Zebediah" not in server.call("search_features", query="overpaid")
    assert "loses a cent" in server.call("search_features", query="rounding")
    server.call("save_memory", content="[bug] Saved afterwards")
    assert "Saved afterwards" in ana.titles()


def test_backups_logs_leftovers_and_unmarked_copies_are_cleared(ana):
    old = (
        f"# Pay\n\n<critical_warnings>\nKept warning\n\n{NOTE}\n<!-- from:abc123 2026-01-05 -->\n</critical_warnings>\n"
    )
    ana.write(ana.kb / "pay/README.md", old)
    ana.recall("setup")
    ana.write(ana.kb / "pay/memories-ana.md", f"- **2026-01-05** [id:abc123]: {NOTE}\n")
    ana.recall("link", "pay")
    ana.write(ana.kb / "_project/README.md", "## Architecture\n\n- " + NOTE.replace("\n", "\n  ") + "\n")
    ana.write(
        ana.kb / "pay/memories-bo.md", '- [id:b0b0] [amends:abc123]: outcome\n  <!-- recall {"detail":"Zebediah"} -->\n'
    )
    ana.write(ana.kb / "pay/.memories-ana.md.0123456789ab.tmp", NOTE)
    ana.write(ana.store / ".state/faults.log", "failed at Customer Zebediah overpaid\nanother fault\n")
    purge(ana, "abc123")
    assert holders(ana) == []
    assert "Kept warning" in (ana.store / ".state/projects/shop/before-upgrade/pay/README.md").read_text()
    assert ana.faults() == "another fault\n"


def test_other_writes_can_still_be_undone(ana):
    ana.recall("promote", note := ana.save(NOTE))
    ana.recall("promote", ana.save("[rule] Later rule"))
    purge(ana, note)
    assert "Later rule" in ana.recall("undo")
    assert "no README write" in ana.refusal("undo")
    assert holders(ana) == []


def test_a_note_for_every_project_leaves_every_project(ana):
    other = ana.home / "other"
    other.mkdir()
    ana.register(projects=[str(ana.project), str(other)])
    note = ana.save(NOTE, "--feature", "_global")
    ana.recall("promote", note, "--to-project", "--yes", cwd=other)
    purge(ana, note)
    assert holders(ana) == []


def test_a_teammates_machine_is_cleared_when_the_purge_arrives(tmp_path):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    note = ana.save(NOTE)
    sync_all(ana, bo)
    bo.recall("promote", note)
    bo.recall("outcome", note, "--failure", "--detail", "Zebediah had not")
    purge(ana, note)
    sync_all(ana, bo)
    bo.run("recall", "undo", code=None)
    assert holders(ana) == holders(bo) == []


def test_no_import_brings_any_of_it_back(ana):
    ana.recall("promote", note := ana.save(NOTE))
    ana.recall("outcome", note, "--failure", "--detail", "Zebediah had not")
    ana.recall("edit", note, "--keyword", "zebediah")
    ana.recall("export", "pay", "-o", export := ana.home / "export.json")
    ana.recall("import", export, "--feature", "_project", "--yes")
    purge(ana, note)
    ana.recall("init", "Other", "--branch", "feat/other")
    for options in ([], ["--feature", "other"], ["--restore"]):
        assert "Purged" in ana.recall("import", export, "--yes", *options)
    ana.recall("import", ana.write("CLAUDE.md", "- " + NOTE.replace("\n", "\n  ")), "--yes")
    assert holders(ana) == []


def test_a_newer_export_carries_the_purge(ana, tmp_path):
    ana.recall("promote", note := ana.save(NOTE))
    laptop, export = Person(tmp_path / "laptop").register(), tmp_path / "export.json"
    ana.recall("export", "-o", export)
    laptop.recall("import", export, "--yes")
    purge(ana, note)
    ana.recall("export", "-o", export)
    laptop.recall("import", export, "--yes")
    assert holders(laptop) == []
