import json
import os
import re

import pytest

from kb_recall.errors import RefusedError
from kb_recall.importers.discovery import discover
from kb_recall.importers.reading import read

MEMORIES = ".memory/reporecall-memories"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    return tmp_path / "person"


@pytest.fixture
def root(tmp_path):
    (tmp_path / "shop" / ".git").mkdir(parents=True)
    return tmp_path / "shop"


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return str(folder)


def memory(name, *lines):
    return "\n".join(["---", f"name: {name}", f"description: About {name}", *lines, "---", "", "The body.", ""])


def auto_memory(home, root):
    return home / ".claude" / "projects" / re.sub("[^A-Za-z0-9]", "-", str(root)) / "memory"


def test_auto_memory_with_an_index_of_links(home, root):
    folder = write(
        auto_memory(home, root),
        {
            "MEMORY.md": "# Index\n- [CI](ci.md) — nightly only\n- [Gone](gone.md) — its last words\n",
            "ci.md": "---\nname: ci\ndescription: Closed\n  by #47\nmetadata:\n  type: Feedback\n"
            "  modified: 2026-09-04T19:30:00.000Z\n  scope: project\n---\nSkip it.\n",
            "plain.md": "No front matter.\n",
        },
    )
    found = read(folder, str(home))
    assert (found.formats, found.skipped) == (["Claude Code auto memory"], [])
    gone, topic, plain = found.items
    assert "its last words" in gone.text
    assert (topic.tag, topic.date, topic.source) == ("rule", "2026-09-04", "claude-memory/ci.md")
    assert topic.text.startswith("Closed by #47\nSkip it.") and "nightly only" in topic.text
    assert {gone.scope, topic.scope, plain.scope} == {"personal"}
    assert read(f"{folder}/ci.md").items == [topic]
    assert read(f"{folder}/MEMORY.md").items == [gone, topic]


def test_a_copy_of_auto_memory_stays_private(tmp_path):
    folder = write(tmp_path / "copy", {"a.md": memory("a", "type: project", "status: active"), "b.md": "- mine\n"})
    assert [item.scope for item in read(folder).items] == ["personal", "personal"]


@pytest.mark.parametrize(
    ("lines", "scope", "tag"),
    [
        (["type: feedback"], "global", "rule"),
        (["type: feedback", "class: fact", "scope: branch"], "branch", ""),
        (["Type: PROJECT", "Class: Rule"], "project", "rule"),
        (["type: user", "scope: project"], "personal", ""),
        (["type: project", "scope: mine"], "personal", ""),
        (["type: project", "sourceKind: claude_auto"], "personal", ""),
    ],
)
def test_reporecall_scopes_and_classes(root, lines, scope, tag):
    [item] = read(write(root, {f"{MEMORIES}/a.md": memory("a", *lines)})).items
    assert (item.scope, item.tag) == (scope, tag)


def test_reporecall_pins_triggers_and_replacements(root):
    details = ["pinned: True", "confidence: 0.85", r'relatedFiles: "[\"a.py\",\"[id]/b.py\"]"', "relatedSymbols: '[]'"]
    texts = {
        f"{MEMORIES}/archived.md": memory("archived", "type: project", "status: Archived", "reason: moved away"),
        f"{MEMORIES}/new.md": memory("new", "type: project", "supersedesId: old", *details),
        f"{MEMORIES}/old.md": memory("old", "type: project"),
    }
    archived, new, old = read(write(root, texts)).items
    assert (new.pinned, new.confidence, new.files, new.keywords) == (True, 85, ("a.py", "[id]/b.py"), ())
    assert (new.retired, old.retired, old.replaced_by) == (False, True, "new")
    assert archived.retired and "moved away" in archived.text


def test_agentsmesh_lessons(root):
    lessons = {
        "new": {"rule": "Build first.", "rationale": "dist is wiped", "topics": ["ci"], "evidence": ["pr-7"]}
        | {"triggers": ["f", "c", "k", "lost"], "createdAt": "2026-09-02T10:00:00Z", "Scope": "Always"},
        "old": {"rule": "Test first.", "status": "superseded", "supersededBy": "new"},
        "empty": {},
    }
    triggers = {
        "f": {"kind": "file_glob", "pattern": "*.{ts,js}"},
        "c": {"kind": "command_pattern", "pattern": " rm "},
        "k": {"kind": "keyword", "pattern": "fan out"},
    }
    text = json.dumps({"lessons": lessons, "topics": {"ci": {"summary": "Gates"}}, "triggers": triggers}, indent=1)
    found = read(write(root, {".agentsmesh/lessons/lessons.json": text}))
    new, old = found.items
    assert new.text == "Build first.\nWhy: dist is wiped\nTopic: ci (Gates)\nEvidence: pr-7"
    assert (new.files, new.commands, new.keywords) == (("/*.ts", "/*.js"), (" rm ",), ("fan out",))
    assert (new.always, new.date, new.line) == (True, "2026-09-02", 3) and "lost" in new.warning
    assert (old.retired, old.replaced_by) == (True, "new")
    assert [text.split("\n")[skipped.line - 1].strip() for skipped in found.skipped] == ['"empty": {}']


@pytest.mark.parametrize(
    "globs",
    [
        "*.rs, src/*.{a,b}",
        '"*.rs,src/*.{a,b}"',
        '["*.rs", "src/*.{a,b}"]',
        "[*.rs, src/*.{a,b}]",
        '"*.rs", "src/*.{a,b}"',
        "\n  - *.rs\n  - src/*.{a,b}",
        "*.rs, src/*.{a,b}, !gen/* # code",
    ],
)
def test_cursor_globs_as_people_write_them(root, globs):
    rule = f"---\nDescription: Style #1\nGlobs: {globs}\nalwaysApply: false\n---\n- No unwrap\n"
    [item] = read(write(root, {".cursor/rules/Rust.MDC": rule})).items
    assert (item.files, item.always, item.source) == (("*.rs", "src/*.{a,b}"), False, ".cursor/rules/Rust.MDC")
    assert item.text == "No unwrap\nDescription: Style #1"


def test_cursor_rules_that_always_apply(root):
    write(root, {".cursorrules": "Be brief.\n", ".cursor/rules/a.mdc": "---\nglobs:\nalways_apply: TRUE\n---\nAsk.\n"})
    assert [(item.always, item.files) for item in read(str(root)).items] == [(True, ()), (True, ())]


def test_a_memory_bank_saved_inside_a_fence(root):
    write(root, {"memory-bank/techContext.md": "```markdown\n# Tech\n- React\n- Vite\n\nCreated on 02.05.2025\n```"})
    found = read(str(root / "memory-bank"))
    assert found.formats == ["Cline memory bank"]
    assert [(item.line, item.date) for item in found.items] == [(line, "2025-05-02") for line in (3, 4)]


def test_a_project_is_searched_only_in_known_places(root, home):
    names = ["README.md", "docs/agents.md", "docs/memory.md", "node_modules/x/AGENTS.md", "other/.git/a.md"]
    write(root, dict.fromkeys([*names, "other/AGENTS.md"], "- noise\n"))
    write(root, {"tasks/lessons.md": "- lesson\n", "web/AGENTS.md": "- web\n", ".cursor/rules/a.mdc": "- rule\n"})
    write(auto_memory(home, root), {"MEMORY.md": "- mine\n"})
    assert {item.text: item.files for item in read(str(root)).items} == {"lesson": (), "web": ("web/**",), "rule": ()}
    expected = [auto_memory(home, root), root / "tasks/lessons.md", root / "web/AGENTS.md", root / ".cursor/rules"]
    assert discover(str(root), str(home)) == list(map(str, expected))


def test_auto_memory_that_a_setting_moved(root, home):
    write(home, {".claude/settings.json": '{"autoMemoryDirectory": "~/notes"}', "notes/MEMORY.md": "- mine\n"})
    assert discover(str(root), str(home)) == [str(home / "notes")]


def test_links_and_includes_give_items_once(root):
    write(root, {"AGENTS.md": "- Use uv\n\n@CLAUDE.md\n", "CLAUDE.md": "# Shop\n@AGENTS.md\n"})
    os.symlink("AGENTS.md", root / ".cursorrules")
    os.symlink("missing.md", root / "GEMINI.md")
    for path in (root, root / "CLAUDE.md"):
        found = read(str(path))
        assert ([(item.source, item.text) for item in found.items], found.skipped) == ([("AGENTS.md", "Use uv")], [])


def test_private_instructions_never_get_a_shared_scope(root, home):
    write(home, {".claude/CLAUDE.md": "- everywhere\n", "diary.md": "- diary\n"})
    write(root, {"CLAUDE.local.md": "- here\n\n@mine.md\n", "mine.md": "- also\n", "CLAUDE.md": f"@{home}/diary.md\n"})
    os.symlink(home / ".claude/CLAUDE.md", root / "AGENTS.md")
    found = read(str(root), str(home))
    assert {item.text: item.scope for item in found.items} == {
        "here": "personal",
        "also": "personal",
        "everywhere": "global",
    }
    assert "outside the project" in found.skipped[0].reason
    [item] = read(str(home / ".claude/CLAUDE.md"), str(home)).items
    assert (item.scope, item.source) == ("global", ".claude/CLAUDE.md")


def test_one_bad_file_does_not_hide_the_others(root):
    write(root, {"AGENTS.md": b"- caf\xe9\n", ".agentsmesh/lessons/lessons.json": '{\n"lessons": {', "CLAUDE.md": "Ok"})
    found = read(str(root))
    assert [item.text for item in found.items] == ["Ok"]
    assert [(each.source, each.line) for each in found.skipped] == [
        ("AGENTS.md", 1),
        (".agentsmesh/lessons/lessons.json", 2),
    ]


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("app.py", "# comment\n", "no known kind"),
        ("package.json", "{}", "no known kind"),
        ("letter.txt", "Dear all,\n", "no known kind"),
        ("lessons.json", '{"version": 3, "lessons": {}}', "version 1 or 2"),
        ("lessons.md", "- a".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused(root, name, text, reason):
    write(root, {name: text})
    with pytest.raises(RefusedError, match=reason):
        read(str(root / name))


def test_a_file_past_the_limit_is_refused(root):
    write(root, {"lessons.md": "- a\n"})
    os.truncate(root / "lessons.md", 100_000_001)
    with pytest.raises(RefusedError, match="100 MB"):
        read(str(root / "lessons.md"))
