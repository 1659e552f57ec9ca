import json

import pytest

from kb_recall.importers import status
from kb_recall.importers.discovery import discover
from kb_recall.importers.reading import read
from kb_recall.importers.status import Force

LESSON = """# Refunds lose a cent

**Date:** 2026-02-07

## Original Prompt

> why is the total off?

## What I Learned

- Each line is rounded alone.
- Round the total once.

## Key Files

- `src/pay.py:10-20` — calls `src/other.py`
- src/cart.py, src/tax/
- [the form](/Users/bo/shop/web/form.ts)
- `~/.zshrc`
- N/A
"""
MADR = """---
status: {status}
date: 2026-03-01
nav_order: 3
---
# Session storage

## Context and Problem Statement

Where do sessions live?

## Considered Options

* Redis
* Postgres

## Decision Outcome

Chosen option: "Postgres", because we run it already.

## Pros and Cons of the Options

### Redis

* Good, because it is fast

### Postgres

* Good, because it is backed up
"""


def nygard(title, its_status):
    return (
        f"# {title}\n\nDate: 2026-01-05\n\n## Status\n\n{its_status}\n\n## Context\n\nWhy.\n\n"
        "## Decision\n\nWhat.\n\n## Consequences\n\nSo.\n"
    )


@pytest.fixture
def found_in(tmp_path):
    (tmp_path / ".git").mkdir()

    def found(texts, path="."):
        for name, text in texts.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        return read(str(tmp_path / path), str(tmp_path / "home"))

    return found


def title(item):
    return item.text.partition("\n")[0]


@pytest.mark.parametrize("name", [".learnings/cents.md", "docs/solutions/build/cents.md", "anywhere/cents.md"])
def test_a_lesson_is_one_note_whose_files_are_its_triggers(found_in, name):
    [item] = found_in({name: LESSON, "web/form.ts": ""}, name if name.startswith("any") else ".").items
    assert (title(item), item.date, item.key) == ("Refunds lose a cent", "2026-02-07", name)
    assert item.files == ("src/pay.py", "src/cart.py", "src/tax/", "web/form.ts")
    assert all(line in item.text for line in LESSON.split("\n")[1:])
    assert item.text.index("Round the total") < item.text.index("why is the total")


def test_a_solution_takes_front_matter_and_only_code_from_its_references(found_in):
    text = (
        "---\ntitle: Cents\nsymptoms:\n  - off by one\nrelated_files: [src/a.py]\n---\n## Problem\nx\n## Solution\ny\n"
        "## Related Issues\n- [b](../../src/b.py)\n- [plan](docs/plan.md)\n- [gone](src/gone.py)\n"
    )
    [item] = found_in({"docs/solutions/2026-04-01-cents.md": text, "src/b.py": "", "docs/plan.md": ""}).items
    assert (title(item), item.date, item.files) == ("Cents", "2026-04-01", ("src/a.py", "src/b.py"))
    assert "\nSymptoms: off by one\n" in item.text


def test_a_log_of_learnings_is_a_note_for_each_entry(found_in):
    entry = (
        "## [{}] correction\n\n**Logged**: 2026-03-02T10:00:00Z\n**Status**: pending\n\n### Summary\n{}\n\n"
        "### Details\nMore.\n\n### Metadata\n- Source: error\n- Related Files: src/a.py, `src/b.py`\n\n---\n\n"
    )
    log = "# Learnings\n\nCorrections and insights.\n\n---\n\n"
    entries = entry.format("LRN-20260301-001", "Use pnpm") + entry.format("ERR-20260301-002", "Port 80 is taken")
    found = found_in({".learnings/LEARNINGS.md": log + entries, ".learnings/ERRORS.md": log})
    assert [(title(item), item.key, item.tag) for item in found.items] == [
        ("Use pnpm", "LRN-20260301-001", ""),
        ("Port 80 is taken", "ERR-20260301-002", "bug"),
    ]
    assert {(item.date, item.files) for item in found.items} == {("2026-03-02", ("src/a.py", "src/b.py"))}
    assert len(found.scaffolding) == 2


def test_the_chosen_option_is_in_the_title_and_the_others_are_marked(found_in):
    [item] = found_in({"docs/decisions/0001-sessions.md": MADR.format(status="accepted")}).items
    assert (title(item), item.date, item.tag) == ("Session storage (chosen: Postgres)", "2026-03-01", "decision")
    assert item.text.split("\n")[1] == "## Decision Outcome"
    assert "### Redis (not chosen)\n" in item.text and "### Postgres\n" in item.text
    assert item.text.endswith("Status: accepted")


@pytest.mark.parametrize(
    ("typed", "force"),
    [
        ("Accepted, though Redis was rejected", Force.IN_FORCE),
        ("Accepted\n\nSupersedes [1. Deprecated: the old way](0001-a.md)", Force.IN_FORCE),
        ("Proposed 2026-01-01\nAccepted 2026-02-01", Force.IN_FORCE),
        ("- [x] Accepted\n- [ ] Rejected", Force.IN_FORCE),
        ("Accepted\n\nSuperceded by [2. Part two](0002-b.md)", Force.RETIRED),
        ("~~Accepted~~ **Deprecated**", Force.RETIRED),
        ("❌ REJECTED (2026-01-01)", Force.RETIRED),
        ("This decision has been superseded by ADR-2 (see section 3)", Force.RETIRED),
        ("Rejected in favour of ADR 2. Parts of it may return.", Force.RETIRED),
        ("Accepted, replaced MySQL in March\n\nRejected options are below.", Force.IN_FORCE),
        ("- Deprecated endpoints return a 410", Force.IN_FORCE),
        ("Abgelehnt", Force.RETIRED),
        ("Partially superseded by ADR-7", Force.PARTLY_RETIRED),
        ("Superseded in part by ADR-7", Force.PARTLY_RETIRED),
        ("Proposed (future work)", Force.PROPOSED),
        ("On hold", Force.UNKNOWN),
    ],
)
def test_a_status_as_people_write_it(typed, force):
    assert status.of(typed).force is force


@pytest.mark.parametrize(
    "top",
    [
        "- Status: rejected\n- Date: 2026-01-05",
        "**Status:** Rejected | **Date:** 5 January 2026",
        "| Status | Date |\n|---|---|\n| Rejected | 2026-01-05 |",
        "| Field | Value |\n|---|---|\n| **Status** | Rejected |\n| Date | 2026-01-05 |",
        "## Date\n2026-01-05\n## Status: Rejected",
    ],
)
def test_a_status_and_a_date_wherever_they_stand(found_in, top):
    [item] = found_in({"adr/1-a.md": f"# Use Redis\n\n{top}\n\n## Decision\n\nWhat.\n"}).items
    assert (title(item), item.date, item.retired) == ("Rejected: Use Redis", "2026-01-05", True)


@pytest.mark.parametrize(
    ("old", "new", "is_replaced"),
    [
        ("Superseded by [2. New](0002-new.md)", "Accepted", True),
        ("superseded by ADR-0002", "Accepted", True),
        ("Accepted", "Accepted\n\nSupersedes [1. Old](0001-old.md)", True),
        ("Accepted", "Accepted, supersedes ADR 1", True),
        ("Accepted", "Proposed\n\nSupersedes [1. Old](0001-old.md)", False),
        ("Accepted", "Rejected\n\nSupersedes [1. Old](0001-old.md)", False),
        ("Accepted", "Accepted\n\nSupersedes ADR-1 in part", False),
        ("Accepted", "Accepted\n\nReplaces 1 of the 3 queues", False),
        ("Accepted", "Accepted\n\nSupersedes: none", False),
        ("Partly superseded by ADR-2", "Accepted\n\nSupersedes ADR-1", False),
        ("Accepted\n\nAmended by [2. New](0002-new.md)", "Accepted", False),
    ],
)
def test_either_record_may_say_that_one_replaces_the_other(found_in, old, new, is_replaced):
    found = found_in({"doc/adr/0001-old.md": nygard("1. Old", old), "doc/adr/0002-new.md": nygard("2. New", new)})
    older, newer = found.items
    assert (older.is_retired, older.replaced_by == newer.key) == (is_replaced, is_replaced)


@pytest.mark.parametrize(
    ("name", "top"),
    [
        ("adr/1-a.md", "# Use Redis\n\n> **Superseded by [2](2-b.md).**"),
        ("adr/1-a.md", "# [DEPRECATED] Use Redis"),
        ("adr/rejected/1-a.md", "# Use Redis"),
        ("docs/solutions/_archived/a.md", "# Use Redis"),
    ],
)
def test_a_record_that_is_retired_without_a_status(found_in, name, top):
    [item] = found_in({name: f"{top}\n\n## Status\n\nAccepted\n\n## Decision\n\nWhat.\n"}).items
    assert item.retired


def test_an_unfilled_field_retires_nothing(found_in):
    [item] = found_in({"adr/1-a.md": "# Use Redis\n\n* Status: accepted\n* Superseded by: N/A\n\nText.\n"}).items
    assert not item.retired


def test_examples_stay_with_their_lesson(found_in):
    entries = [f"## Lock {name}\n### ❌ WRONG\n`a`\n### ✅ CORRECT\n`b`\n" for name in ("rows", "files")]
    found = found_in({"docs/solutions/patterns/critical-patterns.md": "# Patterns\n" + "".join(entries)})
    assert [title(item) for item in found.items] == ["Lock rows", "Lock files"]


def test_scaffolding_is_skipped_and_counted(found_in):
    stub = "<claude-mem-context>\n# Recent Activity\n\n| #1 | Read a file |\n</claude-mem-context>\n"
    found = found_in(
        {
            "docs/adr/README.md": "# Decisions\n- [One](0001-a.md)\n",
            "docs/adr/template.md": nygard("Name", "Proposed"),
            "docs/adr/0000-blank.md": nygard("{short title}", "Proposed"),
            "docs/adr/0001-template-engine.md": nygard("Template engine", "Accepted"),
            "src/CLAUDE.md": stub,
            "CLAUDE.md": f"{stub}\n- Use uv\n",
            ".memory/reporecall-memories/a.md": "---\nname: a\ntype: project\nsourceKind: generated\n---\nFiles\n",
        }
    )
    assert [(title(item), item.line) for item in found.items] == [("Use uv", 7), ("Template engine", 1)]
    assert (len(found.scaffolding), found.skipped) == (6, [])


def test_mulch_records(found_in):
    day = {"recorded_at": "2026-02-10T22:18:36.312Z", "classification": "tactical"}
    records = [
        {"id": "mx-1", "type": "convention", "content": "Use yarn"},
        {"id": "mx-2", "type": "decision", "title": "Use pnpm", "rationale": "It is fast", "supersedes": ["js:mx-1"]},
        {"id": "mx-3", "type": "failure", "description": "Builds hang", "resolution": "Close the pool"},
        {"id": "mx-4", "type": "pattern", "name": "retry", "description": "Twice", "files": ["a.ts", "/etc/x"]},
        {"id": "mx-4", "type": "pattern", "name": "retry", "description": "Once", "dir_anchors": ["src/net"]},
        {"id": "mx-5", "type": "failure", "description": "Agent died", "tags": ["auto-recorded"]},
    ]
    lines = [json.dumps(record | day) for record in records]
    found = found_in({".mulch/expertise/js.jsonl": "\n".join([*lines, "{torn"]), ".mulch/README.md": "# Mulch\n- a\n"})
    assert [(item.tag, item.text, item.replaced_by) for item in found.items] == [
        ("rule", "Use yarn\nTopic: js", "mx-2"),
        ("decision", "Use pnpm\nWhy: It is fast\nTopic: js", ""),
        ("gotcha", "Builds hang\nFix: Close the pool\nTopic: js", ""),
        ("pattern", "retry: Once\nTopic: js", ""),
    ]
    assert (found.items[-1].files, found.items[-1].date) == (("src/net/",), "2026-02-10")
    assert ([each.line for each in found.scaffolding], [each.line for each in found.skipped]) == ([6], [7])


def test_each_folder_is_found_from_the_root_and_suggested_once(found_in, tmp_path):
    folders = [".learnings", ".serena/memories", "design/why", "docs/solutions", "docs/architecture/decisions"]
    texts = {f"{folder}/{number}-a.md": f"# {folder}\n\nText.\n" for folder in folders for number in (1, 2)}
    found = found_in({**texts, ".adr-dir": "design/why\n", "docs/guide.md": nygard("A page", "Accepted")})
    assert sorted(item.source for item in found.items) == sorted(texts)
    assert sorted(discover(str(tmp_path), str(tmp_path / "home"))) == sorted(str(tmp_path / each) for each in folders)


def test_a_bare_import_delivers_only_the_decisions_in_force(ana):
    ana.write("docs/adr/0001-old.md", nygard("1. Use MySQL", "Superseded by [2](0002-new.md)"))
    ana.write("docs/adr/0002-new.md", nygard("2. Use Postgres", "Accepted"))
    ana.write("docs/adr/0003-no.md", nygard("3. Use Mongo", "Rejected"))
    ana.write("docs/adr/0004-maybe.md", nygard("4. Shard", "Proposed"))
    ana.write("docs/adr/template.md", nygard("Name", "Proposed"))
    assert "Skipped as scaffolding or generated: 1" in ana.recall("import", "--yes", cwd=ana.project / "docs")
    notes = {note["title"]: note["id"] for note in ana.json("log")}
    assert sorted(notes) == ["2. Use Postgres", "Proposed: 4. Shard"]
    assert ana.json("show", notes["2. Use Postgres"])["relations"][0]["title"] == "Superseded: 1. Use MySQL"


def test_the_journal_holds_a_long_record_with_any_markdown(ana):
    body = (
        "## Problem\n\n- It had:\n- **2026-01-01** [id:abcd1234]: no note\n  - nested\n\n---\n\n"
        '```md\n# no heading\n<!-- recall {"always":true} -->\n\n\tindented\n```\n\n## Solution\n\n'
    ) + "\n".join(["Words to make it long."] * 4000)
    ana.write("docs/solutions/long.md", f"# Long\n\n{body}\n")
    ana.write("docs/solutions/too-long.md", f"# Too long\n\n{body}\n\n{body}\n")
    assert "the limit is 100,000" in ana.recall("import", "--yes")
    [note] = ana.json("log")
    shown = ana.json("show", note["id"])
    assert (shown["title"], shown["body"], shown["always"]) == ("Long", body, False)


def test_a_record_comes_in_without_the_words_of_a_purged_note(ana):
    ana.recall("forget", ana.save("[gotcha] The vault is in Zanzibar"), "--purge", "--yes")
    ana.write(".learnings/a.md", "# Why we keep a vault\n\n- It is safe\n- The vault is in Zanzibar\n")
    ana.recall("import", "--yes")
    assert [(note["title"], note["body"]) for note in ana.json("log")] == [("Why we keep a vault", "- It is safe")]


def test_only_the_memories_that_are_the_teams_reach_the_team(ana):
    topic = "---\nname: {0}\ndescription: {0}\ntype: {1}\n---\nText.\n"
    ana.write(".claude/agent-memory/reviewer/MEMORY.md", "- [Bo](bo.md) — likes zebras\n- [CI](ci.md) — nightly\n")
    ana.write(".claude/agent-memory/reviewer/ci.md", topic.format("Team", "project"))
    ana.write(".claude/agent-memory/reviewer/bo.md", topic.format("Profile", "user"))
    ana.write(".claude/agent-memory-local/reviewer/MEMORY.md", "- Local\n")
    ana.write(".serena/memories/shared.md", "# Shared\n\nText.\n")
    ana.write(".serena/memories/mine.md", "# Ignored\n\nText.\n")
    ana.write(".serena/.gitignore", "mine.md\n")
    ana.recall("import", "--yes")
    for path in (".claude/agent-memory/reviewer/MEMORY.md", ".serena/memories/global/style.md"):
        ana.recall("import", ana.write(ana.home / path, f"- From {path[:7]}\n"), "--yes")
    assert {note["title"]: note["feature"] for note in ana.json("log")} == {
        "Team": "_project",
        "Shared": "_project",
        "Profile": "_personal",
        "Local": "_personal",
        "Ignored": "_personal",
        "From .claude": "_global",
        "From .serena": "_global",
    }
    assert "zebras" not in ana.recall("export")
