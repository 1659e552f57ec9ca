import ast
import graphlib
import json
import re
from collections import Counter
from pathlib import Path

import pytest

from kb_recall.hosts import cursor
from kb_recall.tools.table import TOOLS

PACKAGE = Path(__file__).parents[1] / "kb_recall"
# Each may import only what stands before it.
LAYERS = [
    *(
        "import_path",
        "relay",
        "errors",
        "bundled",
        "quantities",
        "safe_text",
        "windows_job",
        "process_tree",
        "git",
        "store",
        "shell",
        "index",
        "search",
    ),
    *("anchors", "delivery", "changes", "reports", "review", "sharing", "importers", "hosts", "history", "tools"),
    *("browse", "setup", "doctor", "hook", "server", "cli", "__main__"),
]
TOO_SLOW_FOR_A_HOOK = {
    *("ast_grep_py", "dataclasses", "dateutil", "fastmcp", "filelock", "markdown_it", "numpy", "pathspec", "rapidfuzz"),
    *("re2", "rich", "tomlkit", "typer", "yaml"),
}
# Each costs an event with no server a little, and only some events need it.
NOT_FOR_A_FILE_EVENT = {
    *("datetime", "kb_recall.delivery.opening", "kb_recall.search.wording", "kb_recall.shell.effects"),
    *("kb_recall.store.front_matter", "kb_recall.store.note"),
}
# No trigger can match these, so they need no shell parser.
ORDINARY = [
    "ls",
    "git status && git diff HEAD",
    "cd src && sed -n '1,20p' pay.py",
    'npm test > /tmp/out.txt 2>&1; echo "exit=$?"',
    "grep -rn 'def .*(' src | head",
    "rm -f notes.txt",
    "python - <<'EOF'\nprint([1, 2][0] * 2)\nEOF",
    "find . -name '*.py' | sort",
]


def imported_layers(path):
    """At run time: an import for annotations alone does not count."""
    statements = ast.parse(path.read_text("utf-8")).body
    running = [
        each for each in statements if not (isinstance(each, ast.If) and ast.unparse(each.test) == "TYPE_CHECKING")
    ]
    for node in (node for statement in running for node in ast.walk(statement)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("kb_recall"):
            yield from node.module.split(".")[1:2] or (alias.name for alias in node.names)


def test_imports_run_one_way():
    paths = [path for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py"]
    edges = {
        (path.relative_to(PACKAGE).parts[0].removesuffix(".py"), used)
        for path in paths
        for used in imported_layers(path)
    }
    assert ("hook", "delivery") in edges
    assert [(user, used) for user, used in edges if LAYERS.index(used) > LAYERS.index(user)] == []


@pytest.mark.parametrize(
    "fields",
    [
        {"hook_event_name": "SessionStart"},
        {"hook_event_name": "UserPromptSubmit", "prompt": "why do split refunds lose a cent?"},
        {"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": "src/pay.py"}},
        *({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": each}} for each in ORDINARY),
    ],
)
def test_the_hook_loads_no_heavy_module(ana, fields):
    ana.save("[gotcha] Split refunds lose a cent", "--file", "*.ts", "--command", "make", "--keyword", "ledger")
    ana.save("[rule] Careful", "--guard", "--command", "^git push.*--force", "--keyword", "drop table")
    ana.save("[rule] Ask", "--guard", "--command", r"(terraform|tofu)\s+(apply|destroy)")
    ana.save("[rule] Generated", "--guard", "--file", "gen/api.py", "--file", "db/migrations/")
    ana.register(projects=[str(ana.project), str(ana.home / "other")]).opening()

    def imported(code, **options):
        done = ana.run(ana.scripts / "python", "-X", "importtime", "-c", code, "hook", "claude", **options)
        return {line.rpartition("| ")[2].strip() for line in done.stderr.splitlines()}

    modules = imported("from kb_recall.__main__ import main; main()", stdin=json.dumps(fields)) - imported("pass")
    assert "kb_recall.index.database" in modules
    assert not modules & TOO_SLOW_FOR_A_HOOK
    if fields.get("tool_name") == "Read":
        assert not modules & NOT_FOR_A_FILE_EVENT
    assert ana.faults() == ""


def test_the_hooks_named_tuples_have_no_annotations_in_text(ana):
    """`typing` compiles each one, which `from __future__ import annotations` would make of them all."""
    code = "import sys, typing; typing.ForwardRef.__init__ = lambda _, text, *a, **k: sys.exit(text);"
    code += "import kb_recall.hook.dispatch, kb_recall.delivery.opening, kb_recall.search.wording"
    assert ana.run(ana.scripts / "python", "-c", code).stderr == ""


def modules():
    for path in PACKAGE.rglob("*.py"):
        name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
        yield name, ast.parse(path.read_text("utf-8"))


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions, and those for annotations, count too."""
    trees = dict(modules())
    imports = {name: set() for name in trees}
    for name, tree in trees.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom):
                submodules = (f"{node.module}.{alias.name}" for alias in node.names)
                imports[name].update(each if each in trees else node.module for each in submodules)
    assert "kb_recall.store.files" in imports["kb_recall.store.config"]
    graphlib.TopologicalSorter(imports).prepare()


def test_no_class_name_stands_for_two_things():
    classes = (node for _, tree in modules() for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    counts = Counter(node.name for node in classes)
    assert counts["Project"] == 1
    assert [name for name, count in counts.items() if count > 1] == []


def test_only_the_index_holds_sql():
    sql = re.compile(r"\b(SELECT .* FROM|INSERT INTO|REPLACE INTO|DELETE FROM|UPDATE \w+ SET)\b")
    with_sql = {name for name, tree in modules() if sql.search(ast.unparse(tree))}
    assert with_sql
    assert [name for name in with_sql if not name.startswith("kb_recall.index.")] == []


def test_cursor_knows_every_tool_of_ours_by_name():
    """It cannot import the table of tools, which stands after the hosts."""
    assert set(cursor.OUR_TOOLS) == set(TOOLS)
