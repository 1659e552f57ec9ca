"""Only `applying.apply` writes a KB's files, and reading writes nothing but caches, logs and this machine's state."""

import ast
from pathlib import Path

import pytest

from kb_recall.tools.table import TOOLS

PACKAGE = Path(__file__).parents[2] / "kb_recall"
# Every way to come by the path of a KB's file, or by the file itself.
LEADS_TO_A_KB = {
    *("kb_folder", "readme_path", "FEATURE_LIST", "read_in_store", "old_readmes"),
    *("rewritable", "readme_file", "journal_file", "file_edits"),
}
WRITING_CALLS = {"write_bytes", "write_text", "unlink", "rename", "rmtree", "copyfile", "touch"}
WRITERS = {
    "changes/applying.py",
    "changes/feature_list.py",  # features.md, which is made from the KBs and is part of none
    "setup/migration.py",  # the one conversion of an old store
    "store/project.py",  # a stamp in the cache
    "store/files.py",  # what the others write with
    "store/repository.py",  # kb.json and .gitignore, which belong to no KB
    "changes/purge_traces.py",  # caches, logs and backups, and the temporary files of writes that were killed
}


def names_in(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Attribute):
            yield node.attr


def is_writing_call(node):
    if not isinstance(node, ast.Call):
        return False
    function = ast.unparse(node.func)
    if function == "open":
        modes = [each.value for each in node.args[1:] if isinstance(each, ast.Constant)]
        return any(set(mode) & set("wax+") for mode in modes)
    if function.endswith("file.write"):
        return True
    return function in ("os.replace", "os.remove", "shutil.move") or function.rpartition(".")[2] in WRITING_CALLS


def modules():
    return {path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")}


def test_no_other_module_both_finds_a_kbs_files_and_writes():
    writers = {
        name
        for name, tree in modules().items()
        if LEADS_TO_A_KB & set(names_in(tree)) and any(map(is_writing_call, ast.walk(tree)))
    }
    assert "changes/applying.py" in writers
    assert {name for name in writers if not name.startswith("sharing/")} <= WRITERS  # sharing merges others' commits


def test_a_plans_files_are_written_only_by_applying_it():
    writers = [name for name, tree in modules().items() if "edit.file.write(" in ast.unparse(tree)]
    assert writers == ["changes/applying.py"]


def test_nothing_that_plans_or_reads_applies_a_plan():
    def applies(tree):
        return any(
            isinstance(node, ast.Call) and ast.unparse(node.func).endswith("applying.apply") for node in ast.walk(tree)
        )

    appliers = {name for name, tree in modules().items() if applies(tree)}
    assert {name.partition("/")[0] for name in appliers} <= {"cli", "server", "sharing", "changes"}
    assert {name for name in appliers if name.startswith("changes/")} == {"changes/after_purge.py"}


def snapshot(person):
    """With the settings and hooks of the KB's own repository, and the code's."""
    git_files = [person.project / ".git/config", *(path for path in (person.kb / ".git").rglob("*") if path.is_file())]
    return person.stored() | {path: path.read_bytes() for path in git_files}


@pytest.fixture
def note(ana):
    """In a store with everything that a reader might be tempted to tidy."""
    note = ana.save("[rule] Careful", "--guard", "--command", "deploy", "--file", "src/pay.py::charge")
    ana.git("branch", "-m", "feat/billing")
    ana.write(ana.kb / "typed/README.md", "# Typed\n\n```\n<overview>\nOld\n</overview>\n```\n")
    ana.write(ana.kb / "stranded/memories-bo.md", "- [gotcha] No id, and no README\n")
    ana.git("config", "--unset", "merge.recall.driver", cwd=ana.kb)
    (ana.kb / ".git/recall-driver").unlink()
    ana.delete_cache()
    return note


def test_reading_commands_write_nothing(ana, note):
    before = snapshot(ana)
    commands = (
        f"list; search careful; load; load typed; log; show {note}; explain --command deploy; check; audit; stats; "
        "export; export --markdown; config"
    )
    for command in commands.split(";"):
        ana.recall(*command.split())
        assert snapshot(ana) == before, command
    for refused in (["finish"], ["forget", note, "--purge"]):
        assert "--yes" in ana.refusal(*refused)
    assert snapshot(ana) == before


def test_reading_tools_and_previews_write_nothing(ana, note, server):
    before = snapshot(ana)
    for tool in TOOLS.values():
        if tool.only_reads:
            given = {*tool.required, "query"} & tool.parameters.keys()
            server.call(tool.name, **dict.fromkeys(given, "careful"))
    assert "Not written yet" in server.call("update_feature_index", field="status", value="finished")
    assert snapshot(ana) == before


def test_hook_events_write_nothing(ana, note):
    before = snapshot(ana)
    assert "Careful" in ana.opening("one")
    ana.hook("SubagentStart", agent_id="helper")
    ana.prompt("deploy it")
    for event in ("PreToolUse", "PostToolUse", "PostToolUseFailure"):
        ana.tool("Bash", event, command="deploy")
    values = {"id": note, "success": True, "section": "overview", "field": "status", "value": "abandoned"}
    for tool in TOOLS.values():
        arguments = {name: values.get(name, "Some words") for name in tool.required}
        ana.tool(f"mcp__recall__{tool.name}", confirm=True, **arguments)
    assert snapshot(ana) == before
    assert ana.faults() == ""
