"""Notes from a file that the host loads by itself are searchable, and are not pushed to that host."""

import json
import os

import pytest

from kb_recall import hosts

RULE = "Reconcile the ledger before every payout"


def imported(person, *names):
    for name in names:
        person.write(name, f"- {RULE} ({os.path.basename(name)}).\n")
        person.recall("import", name, "--yes")


def hosts_told(person, words, *arguments, **options):
    told = [
        name
        for name in hosts.NAMES
        if words in person.recall("explain", "--host", name, "--text", *arguments, **options)
    ]
    return " ".join(told)


def test_a_loaded_file_is_searchable_and_is_pushed_only_once_it_is_gone(ana):
    ana.write("CLAUDE.md", f"- {RULE}, in `src/pay.py`.\n")
    ana.opening(session="one")
    ana.recall("import", "CLAUDE.md", "--yes")
    assert RULE in ana.recall("search", "ledger payout")
    assert RULE not in ana.opening()
    assert "Not shown" not in ana.opening()
    assert RULE not in ana.prompt("how do I reconcile the ledger before a payout in src/pay.py?").context
    assert RULE not in ana.tool("Edit", file_path="src/pay.py").context
    for arguments in ([], ["--file", "src/pay.py"]):
        (dropped,) = ana.json("explain", *arguments)["dropped"]
        assert dropped["why"].startswith("Claude Code reads CLAUDE.md itself")
    explorer = {
        "agent_id": "a",
        "agent_type": "Explore",
        "tool_name": "Read",
        "tool_input": {"file_path": "src/pay.py"},
    }
    assert RULE in ana.hook("PreToolUse", **explorer).context
    (ana.project / "CLAUDE.md").unlink()
    assert RULE in ana.opening()


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("AGENTS.md", "gemini"),
        ("GEMINI.md", "claude codex cursor"),
        (".claude/rules/pay.md", "codex gemini cursor"),
        (".cursorrules", "claude codex gemini copilot"),
    ],
)
def test_each_host_is_spared_its_own_files(ana, name, told):
    imported(ana, name)
    assert hosts_told(ana, RULE) == told


def test_claude_reads_agents_md_only_alone_or_by_an_include_a_link_or_a_copy(ana):
    imported(ana, "AGENTS.md")
    own = ana.write("CLAUDE.md", "Be brief.\n```\n@AGENTS.md\n```\n")
    assert RULE in ana.opening()
    ana.write("docs/more.md", "See @../AGENTS.md\n")
    own.write_text("Be brief.\n@docs/more.md\n")
    assert RULE not in ana.opening()
    own.write_text("# For Claude\n\n" + (ana.project / "AGENTS.md").read_text())
    assert RULE not in ana.opening()
    own.unlink()
    own.symlink_to("AGENTS.md")
    assert RULE not in ana.opening()


def test_a_nested_file_goes_to_a_host_that_was_started_above_it_and_does_not_look_there(ana):
    imported(ana, "web/AGENTS.md")
    page = ana.write("web/page.ts", "")
    assert hosts_told(ana, RULE, "--file", page) == "codex gemini copilot"
    assert RULE not in ana.recall("explain", "--host", "codex", "--text", "--file", page, cwd=page.parent)
    assert RULE in ana.recall("explain", "--text", "--file", page, cwd=ana.project / "src")


def test_a_hosts_settings_can_name_other_files(ana):
    imported(ana, "CLAUDE.md")
    ana.write(".gemini/settings.json", json.dumps({"context": {"fileName": ["CLAUDE.md"]}}))
    ana.write(ana.home / ".codex/config.toml", 'project_doc_fallback_filenames = ["CLAUDE.md"]\n')
    assert hosts_told(ana, RULE) == ""


def test_of_a_persons_own_files_only_those_that_load_unasked_are_held_back(ana):
    memory = ana.home / ".claude/projects" / "".join(c if c.isalnum() else "-" for c in str(ana.project)) / "memory"
    ana.write(memory / "MEMORY.md", "- Deploys wait for the freeze to end.\n- [Taste](taste.md)\n")
    ana.write(memory / "taste.md", "---\nname: taste\ndescription: Short commits\ntype: feedback\n---\nAlways.\n")
    ana.recall("import", memory, "--yes")
    imported(ana, ana.home / ".claude/CLAUDE.md")
    opening = ana.opening()
    assert [words in opening for words in ("Short commits", "freeze", RULE)] == [True, False, False]
    for_codex = ana.recall("explain", "--host", "codex", "--text")
    assert "freeze" in for_codex
    assert RULE in for_codex


def test_any_number_of_held_back_notes_leaves_room_for_an_older_lesson(ana):
    ana.switch("main").save("[rule] Refunds need a reason")
    ana.write(
        ".claude/rules/all.md", "".join(f"## Job {n}\n\n[rule] {'Run it twice. ' * 20}{n}\n\n" for n in range(250))
    )
    ana.recall("import", ".claude/rules", "--yes")
    assert "Refunds need a reason" in ana.opening()


def test_what_a_person_saved_or_promoted_is_pushed_whatever_its_source(ana):
    imported(ana, "CLAUDE.md")
    ana.recall("promote", ana.json("log")[0]["id"])
    ana.save("[gotcha] The payout rule has an exception", "--source", "CLAUDE.md")
    opening = ana.opening()
    assert RULE in opening
    assert "has an exception" in opening


@pytest.mark.parametrize("imports", [["."], [".windsurf", ".cursor"]])
def test_a_rule_that_two_editors_have_is_one_note_and_is_not_repeated_to_either(ana, imports):
    ana.write(".windsurf/rules/pay.md", f"---\ntrigger: always_on\n---\n{RULE}.\n")
    own = ana.write(".cursor/rules/pay.mdc", f"---\nalwaysApply: true\n---\n{RULE}.\n")
    for path in imports:
        ana.recall("import", path, "--yes")
    assert len(ana.titles()) == 1
    assert "Nothing new" in ana.recall("import", ".windsurf", "--yes")
    assert RULE not in ana.recall("explain", "--host", "cursor", "--text")
    own.unlink()
    assert RULE in ana.recall("explain", "--host", "cursor", "--text")


def test_held_back_notes_take_none_of_the_few_places_for_a_file(ana):
    ana.save("[gotcha] Floats drift in src/pay.py")
    ana.write("CLAUDE.md", "".join(f"- [rule] Job {number} calls src/pay.py twice.\n" for number in range(6)))
    ana.recall("import", "--yes")
    assert "Floats drift" in ana.tool("Edit", file_path="src/pay.py").context


def test_what_codex_cuts_off_is_pushed(ana):
    ana.write("AGENTS.md", f"## First\n\nSeed the database.\n\n<!-- {'x ' * 17_000}-->\n\n## Last\n\n{RULE}.\n")
    ana.recall("import", "--yes")
    opening = ana.recall("explain", "--host", "codex", "--text")
    assert RULE in opening
    assert "Seed the database" not in opening


def test_a_renamed_file_is_held_back_unless_it_is_excluded(ana):
    imported(ana, "AGENTS.md")
    (ana.project / "AGENTS.md").rename(ana.project / "CLAUDE.md")
    assert RULE not in ana.recall("explain", "--text")
    ana.write(".claude/settings.json", json.dumps({"claudeMdExcludes": ["**/CLAUDE.md"]}))
    assert RULE in ana.recall("explain", "--text")


def test_a_shared_personal_file_is_not_taken_for_another_of_its_name(ana):
    ana.recall("import", own := ana.write("CLAUDE.local.md", f"- {RULE}.\n"), "--share", "--yes")
    assert RULE not in ana.recall("explain", "--text")
    own.write_text("- Be brief.\n")
    assert RULE in ana.recall("explain", "--text")
