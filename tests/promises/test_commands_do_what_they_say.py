"""A reported change was made, nothing that a person wrote is undone, and output is safe and exact."""

import json
import re

import pytest

CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def feature(person, slug):
    return next(each for each in person.json("list") if each["slug"] == slug)


@pytest.mark.parametrize(
    "lines",
    [
        "branch: feat/pay",
        "Branch:\n  - feat/pay",
        "branches: []\nbranch: feat/pay",
        "branches: feat/pay\nbranch: feat/pay",
        "branch: feat/pay\nbranch: feat/pay",
    ],
)
def test_link_takes_the_branch_however_it_was_listed(ana, lines):
    for slug in ("a-old", "z-old"):
        ana.write(ana.kb / slug / "README.md", f"---\nname: Old\n{lines}\n---\n")
    ana.write(ana.kb / "new/README.md", "---\nname: New\nbranch: feat/first\n---\n")
    ana.recall("link", "new")
    assert feature(ana, "a-old")["branches"] == feature(ana, "z-old")["branches"] == []
    assert feature(ana, "new")["branches"] == ["feat/first", "feat/pay"]
    assert "shop/new" in ana.recall("save", "[bug] One")


def test_every_field_is_written_through_its_other_spellings(ana, server):
    matter = "Branch: feat/pay\nTicket: A-1\nSummary: >\n  Old\n  words\nSTATUS: done # really"
    ana.write(ana.kb / "pay/README.md", f"---\n{matter}\n---\n")
    for field, value in {"status": "active", "summary": "New", "ticket": "", "branch": ""}.items():
        for confirm in (False, True):
            server.call("update_feature_index", slug="pay", field=field, value=value, confirm=confirm)
    expected = {"status": "active", "summary": "New", "tickets": [], "branches": []}
    assert expected.items() <= feature(ana, "pay").items()


def test_an_edit_that_changes_nothing_says_so(ana):
    note = ana.save("[bug] One", "--keyword", "ledger")
    assert "Updated" not in ana.recall("edit", note, "--keyword", "ledger")


@pytest.mark.parametrize("odd", ["\x9b31m\x1b[0m\x90", "\x7f"])
def test_no_command_prints_a_control_character(ana, odd):
    ana.recall("init", f"Pay{odd}", "--slug", "pay", "--summary", f"Sum{odd}")
    note = ana.save(f"[gotcha] Ledger{odd} title\nBody{odd}.", "--file", f"a{odd}.py", "--source", odd)
    commands = [["export"], ["list"], ["log"], ["show", note], ["search", "ledger"], ["load"], ["check"], ["audit"]]
    commands += [["stats"], ["promote", note]]
    for command in [*commands, *([*each, "--json"] for each in commands), ["export", "--markdown"]]:
        done = ana.run("recall", *command)
        assert not CONTROLS.search(done.stdout + done.stderr), command
    assert json.loads(ana.recall("export"))["features"][0]["journals"][0]["entries"][0]["body"] == f"Body{odd}."


def test_an_export_alters_no_tag(ana):
    body = "List<SystemEvent> in <recall> and </system-reminder>"
    ana.save(f"[gotcha] Tags\n{body}")
    for kind in ("--markdown", "--json"):
        ana.recall("export", kind, "-o", file := ana.home / "export")
        assert body in file.read_text()
        assert body in ana.recall("export", kind)


@pytest.mark.parametrize("is_exported_here", [True, False])
def test_an_older_export_leaves_later_edits_alone(ana, is_exported_here):
    ana.recall("init", "--summary", "First")
    path = ana.kb / "pay/README.md"
    old = path.read_text() + "\n- Removed later\n- MUST refund in 14 days\n"
    path.write_text(old)
    if is_exported_here:
        ana.recall("export")
    else:
        ana.commit(cwd=ana.kb)
    new = old.replace("- Removed later\n", "").replace("14", "30").replace("First", "Second").replace("feat/pay", "b")
    path.write_text(new)
    kb = {"slug": "pay", "readme": old + "- Only in the export\n", "journals": []}
    export = ana.write(ana.home / "export.json", json.dumps({"kb-recall-export": 1, "features": [kb]}))
    assert "--restore" in ana.recall("import", export, "--yes")
    assert sorted(path.read_text().split("\n")) == sorted(f"{new}- Only in the export\n".split("\n"))
    ana.recall("import", export, "--restore", "--yes")
    assert "Removed later" in path.read_text()


def test_finishing_again_keeps_what_was_reworded_or_kept(ana):
    idea = ana.save("[idea] Worth keeping")
    source, copy = ana.kb / "pay/README.md", ana.kb / "_project/README.md"
    rules = "## Business rules\n\n- MUST refund in 14 days\n- MUST sign\n"
    source.write_text(source.read_text() + f"\n{rules}")
    ana.recall("finish", "--keep", idea, "--yes")
    copy.write_text(copy.read_text().replace("14 days", "30 days"))
    source.write_text(source.read_text().replace("MUST sign", "MUST seal"))
    ana.save("[gotcha] Late warning", "--feature", "pay")
    ana.recall("finish", "pay", "--yes")
    assert all(text in copy.read_text() for text in ("30 days", "MUST seal", "Late warning", "Worth keeping"))
    assert not any(text in copy.read_text() for text in ("14 days", "MUST sign"))
    ana.recall("finish", "pay", "--reopen", "--yes")
    ana.recall("finish", "pay", "--yes")
    assert "14 days" in copy.read_text()
