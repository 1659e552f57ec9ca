"""An imported rule applies where and when it did in its own tool."""

import json

import pytest

from kb_recall.importers import reading

RULE = "Round each refund to whole cents."


@pytest.mark.parametrize(
    ("name", "matter", "reach"),
    [
        (".cursor/rules/a.mdc", "alwaysApply: true", "always"),
        (".cursor/rules/a.mdc", "description: Refunds\nglobs:\nalwaysApply: false", "on request"),
        (".cursor/rules/a.mdc", "alwaysApply: false", "on request"),
        (".cursor/rules/a.mdc", "globs: **/*", "general"),
        ("web/.cursor/rules/a.mdc", "alwaysApply: true", "web/**"),
        (
            "web/.cursor/rules/ui/a.mdc",
            "globs: *.ts, src/**, web/a/*, /*.js",
            "web/**/*.ts web/src/** web/a/* web/*.js",
        ),
        ("web/.cursor/rules/a.mdc", 'globs: ["**/*", "!gen/**"]', "web/** !web/gen/**"),
        ("collection/a.mdc", "globs: *.ts", "*.ts"),
        ("web/.cursorrules", "", "web/**"),
        ("web/AGENTS.md", "", "web/**"),
        ("web/.claude/CLAUDE.md", "", "web/**"),
        ("web/.claude/rules/a.md", "paths: src/*.ts", "web/src/*.ts"),
        (".github/instructions/a.instructions.md", 'applyTo: "**"', "general"),
        (".kiro/steering/a.md", "", "always"),
        (".kiro/steering/a.md", "inclusion: fileMatch\nfileMatchPattern: ['*.ts', 'api/**']", "*.ts api/**"),
        (".kiro/steering/a.md", "inclusion: manual\nfileMatchPattern: '*.ts'", "on request"),
        (".kiro/steering/a.md", "inclusion: auto\ndescription: Refunds", "on request"),
        (".windsurfrules", "", "always"),
        (".windsurf/rules/a.md", "trigger: always_on", "always"),
        (".windsurf/rules/a.md", "trigger: model_decision\nglobs: *.ts", "on request"),
        ("web/.windsurf/rules/a.md", "trigger: glob\nglobs: *.{ts,tsx},api/**", "web/**/*.{ts,tsx} web/api/**"),
    ],
)
def test_a_rule_is_found_from_the_root_with_its_reach(tmp_path, name, matter, reach):
    (tmp_path / ".git").mkdir()
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text(f"---\n{matter}\n---\n{RULE}\n" if matter else RULE)
    (item,) = reading.read(str(tmp_path)).items
    globs = " ".join([*item.files, *(f"!{glob}" for glob in item.except_files)])
    expected_globs = "" if reach in ("always", "general", "on request") else reach
    assert (globs, item.always) == (expected_globs, reach == "always")
    assert item.on_request == (reach not in ("always", "general"))


def test_a_file_that_a_nested_one_includes_is_for_its_folder(ana):
    ana.write("web/CLAUDE.md", "@../docs/style.md\n")
    ana.write("docs/style.md", RULE)
    ana.recall("import", "--yes")
    assert [note["files"] for note in ana.json("log")] == [["web/**"]]


def test_a_rule_for_some_files_or_on_request_stays_out_of_openings_until_it_is_pinned(ana):
    ana.write("web/.cursor/rules/a.mdc", f"---\nalwaysApply: true\n---\n{RULE}\n")
    ana.write(".cursor/rules/b.mdc", "---\ndescription: Webhook retries\n---\nAnswer webhooks within five seconds.\n")
    ana.opening(session="one")
    ana.recall("import", "--yes")
    assert not ana.prompt("carry on").context
    assert all(words not in ana.opening() for words in (RULE, "ebhook"))
    assert RULE not in ana.tool("Edit", file_path="src/pay.py").context
    assert RULE in ana.tool("Edit", file_path="web/a.ts").context
    assert "five seconds" in ana.prompt("how do webhook retries get answered?").context
    (on_request,) = (note for note in ana.json("log") if not note["files"])
    ana.recall("edit", on_request["id"], "--pin")
    assert "five seconds" in ana.opening()


def test_agentsmesh_globs_keep_their_meaning(ana):
    patterns = {"top": ["*.md"], "outside": ["!src/**"], "code": ["**/*.py", "!**/*_test.py"]}
    triggers = {glob: {"kind": "file_glob", "pattern": glob} for globs in patterns.values() for glob in globs}
    lessons = {name: {"rule": f"Lesson {name}", "triggers": globs} for name, globs in patterns.items()}
    ana.write(".agentsmesh/lessons/lessons.json", json.dumps({"version": 2, "lessons": lessons, "triggers": triggers}))
    done = ana.json("import", "--yes")
    assert (done["added"], done["warnings"]) == (3, [])
    expected = {"NOTES.md": "outside top", "src/a.md": "", "src/pay.py": "code", "a_test.py": "outside"}
    for path, names in expected.items():
        delivered = ana.json("explain", "--file", path)["delivered"]
        assert sorted(note["title"].split()[1] for note in delivered) == names.split()
