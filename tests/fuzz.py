"""Coverage-guided fuzzing of our readers: `uv run --with atheris tests/fuzz.py journal -max_total_time=120`."""

import json
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["kb_recall"]):
    from kb_recall import hosts, safe_text, shell
    from kb_recall.errors import RefusedError
    from kb_recall.importers import reading
    from kb_recall.index import pieces, trigger_rows
    from kb_recall.setup import migration
    from kb_recall.sharing import driver
    from kb_recall.store import conflicts, damage, git_markers, journal, old_format, outside_json, readme, secrets

    HOSTS = list(hosts.HOSTS.values())

SCRATCH = tempfile.TemporaryDirectory()
SEEDS = {
    "journal": "- **2026-09-02** [id:abcd1234]: **[rule][supersedes:abcd] A**\n  b\n"
    '  <!-- recall {"files":["*.py"]} -->\n'
    '- [id:abcd1236] [amends:abcd1234]: move\n  <!-- recall {"from":"b","to":"a"} -->\n'
    '- [id:abcd1237] [amends:abcd1238]: fold\n  <!-- recall {"from":"b","branches":["b"],"items":["ab"]} -->\n'
    "- 2 Sep 2026 [id:abcd1235] [amends:abcd1234]: purge\n<<<<<<< a\n- x\n=======\n- y\n>>>>>>> b\n",
    "readme": "---\nname: A\nbranches: [a, b]\n---\n# A\n\n## Key files\n\n- `a/*.py::b`\n"
    "  <!-- from:abcd 2026-09-02 -->\n"
    "\n| a |\n|---|\n\n<overview>\n**[rule] x**\n<!-- from:abcd -->\n</overview>\n"
    "<<<<<<< a\n- x\n||||||| b\n- y\n=======\nz\n>>>>>>> c\n",
    "shell": "cd a && (cd b; X=1 sudo -u c sed -Ei 's/d/e/' ~/f >| $PWD/g) # it's\n"
    'bash -c "rm $(ls `h`)" | tee i \\\n  2>&1\ncat <<-"END" | psql\nj\nEND\ngit -C . commit -m k',
    "payload": '{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":"ls"},"toolName":"bash",'
    '"toolArgs":{},"toolResult":{},"tool_response":{"llmContent":[{"text":""}]},"workspace_roots":["/a"],"prompt":""}',
    "import": "---\nglobs: *.rs\ntype: feedback\n---\n# 2026-09-02\n\n- **A**: b\n\n```\nc\n```\n"
    '\x01{"version":2,"topics":{},'
    '"triggers":{"t":{"kind":"keyword","pattern":"a"}},"lessons":{"a":{"rule":"b","triggers":["t"],"status":"active"}}}',
}


def merges(name, text):
    half = text[: len(text) // 2]
    with suppress(RefusedError):
        driver.merge(name, half.encode(), text.encode(), (half + text[::-1]).encode())


def as_indexed(text, with_conflicts_marked):
    text = damage.readable_text(text.encode())
    return with_conflicts_marked(text) if git_markers.has_conflict(text) else text


def read_journal(raw):
    text = as_indexed(raw, conflicts.marked_journal)
    assert "</recall>" not in safe_text.inert(raw)
    preamble, entries = journal.split(text)
    assert preamble + "".join(entries) == text
    for record in map(journal.parse, entries):
        assert len(journal.split(str(record))[1]) == 1
        list(trigger_rows.of_entry(0, record.details, "", text))
    list(secrets.find(text))
    merges("a/memories-a.md", raw)


def read_readme(raw):
    text = as_indexed(raw, conflicts.marked_readme)
    for piece in pieces.of_readme(
        readme.parse(
            migration.converted(text, "a", migration.OldFeature()) if old_format.is_old_readme(text) else text
        ),
        "a",
    ):
        list(trigger_rows.of_entry(0, {}, piece.section, piece.source))
    merges("a/README.md", raw)


def read_shell(line):
    for words in shell.commands(line):
        assert words
        assert all(isinstance(word, str) for word in words)
    assert all(map(os.path.isabs, shell.folders_entered(line, SCRATCH.name)))


def read_payload(text):
    try:
        payload = outside_json.parse(text)
    except (ValueError, RecursionError):
        return
    for host in HOSTS if isinstance(payload, dict) else ():
        for name in ("", "postToolUse"):
            event = host.read(payload, name, {})
            assert event is None or json.dumps(event, default=str)


def read_import(text):
    for name, part in zip(("AGENTS.md", "lessons.json"), text.split("\x01"), strict=False):
        for path in {Path(SCRATCH.name, name), Path(SCRATCH.name, name.replace("AGENTS.md", "rule.mdc"))}:
            path.write_text(part, "utf-8")
            with suppress(RefusedError):
                reading.read(str(path), SCRATCH.name)


if __name__ == "__main__":
    target = sys.argv.pop(1)
    corpus = Path(SCRATCH.name, "corpus")
    corpus.mkdir()
    (corpus / "seed").write_text(SEEDS[target])
    reader = globals()[f"read_{target}"]
    atheris.Setup(
        [*sys.argv, "-timeout=5", str(corpus)],
        lambda data: reader(data.decode(errors="ignore")),
    )
    atheris.Fuzz()
