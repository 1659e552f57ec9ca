"""Notes on the code that is being read or edited come first."""

import json
import re

import pytest

from kb_recall import shell
from kb_recall.anchors import touched_lines
from kb_recall.hosts import call_parts
from kb_recall.hosts.event import Action
from kb_recall.hosts.tool_calls import read_call
from kb_recall.shell import shown_parts
from kb_recall.store.file_parts import LinesWith, Replacement, Slices

METHODS = 12
METHOD_LINES = 30


def method(number):
    steps = "".join(f"        total += {number * 1000 + step}\n" for step in range(METHOD_LINES - 3))
    return f"    def step_{number}(self, total):\n{steps}        return total\n\n"


def ledger(order=range(METHODS)):
    return "class Ledger:\n" + "".join(map(method, order)) + "\ndef outside():\n    return 1\n"


def start_of(number):
    return 2 + number * METHOD_LINES


def titles(reply):
    return re.findall(r"\] On (\w+)", reply.context)


def read(person, number, **options):
    return person.tool("Read", file_path="src/ledger.py", offset=start_of(number), limit=20, **options)


@pytest.fixture
def noted(ana):
    """A note on each method, one on their class and one on the file, in a conversation that has had its opening."""
    ana.write("src/ledger.py", ledger())
    ana.recall("init")
    ana.opening("one")
    anchors = {"file": "src/ledger.py", "class": "src/ledger.py::Ledger"}
    anchors |= {f"step{number}": f"src/ledger.py::Ledger.step_{number}" for number in range(METHODS)}
    anchors["passage"] = f"src/ledger.py:{start_of(3) + 5}-{start_of(3) + 8}"
    with ana.server() as server:
        for name, anchor in anchors.items():
            server.call("save_memory", content=f"[gotcha] On {name} of src/ledger.py", files=[anchor])
    return ana


def test_each_method_brings_its_own_note_when_it_is_read(noted):
    assert titles(read(noted, 5)) == ["step5", "class", "file"]
    assert read(noted, 5).context == ""
    assert titles(read(noted, 0)) == ["step0"]
    assert titles(read(noted, 3)) == ["step3", "passage"]
    assert titles(noted.tool("Read", file_path="src/ledger.py", offset=start_of(METHODS) + 1, agent_id="a")) == ["file"]
    assert len(titles(noted.tool("Read", file_path="src/ledger.py", agent_id="whole"))) == 5

    noted.write("src/ledger.py", ledger(order=range(METHODS)[::-1]))
    assert titles(read(noted, 8, agent_id="moved")) == ["step3", "passage", "class", "file"]
    assert titles(read(noted, 3, agent_id="moved")) == ["step8"]


def test_edits_commands_and_prompts_say_where_they_are(noted):
    read(noted, 0)
    edit = {"old_string": "total += 7003", "new_string": "total += 1"}
    assert titles(noted.tool("Edit", file_path="src/ledger.py", **edit)) == ["step7"]
    line = f"cd src && nl -ba ledger.py | sed -n '{start_of(9)},+9p'"
    assert titles(noted.tool("Bash", command=line)) == ["step9"]
    assert titles(noted.tool("Bash", command="grep -n 'def step_10' src/ledger.py")) == ["step10"]
    assert titles(noted.prompt(f"explain src/ledger.py:{start_of(4) + 2}"))[0] == "step4"
    patch = "*** Begin Patch\n*** Update File: src/ledger.py\n@@ def step_6(\n-        return total\n+        pass\n"
    payload = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(noted.project)}
    payload |= {"tool_name": "apply_patch", "tool_input": {"command": patch}}
    assert re.findall(r"\] On (\w+)", noted.recall("hook", "codex", stdin=json.dumps(payload))) == ["step6"]
    assert titles(noted.prompt("why is step_1 in src/ledger.py slow?"))[:1] == ["step1"]

    for place in (f":{start_of(2)}-{start_of(2) + 3}", "::step_2"):
        explained = noted.json("explain", "--file", f"src/ledger.py{place}")
        assert [note["title"].split()[1] for note in explained["delivered"]] == ["step2", "class", "file"]
        assert "about other code in this file" in explained["dropped"][0]["why"]


def test_git_and_redirections_show_ranges_too(noted):
    noted.commit()
    lines = f"{start_of(5)},{start_of(5) + 9}"
    reads = [
        f"cd src && git show HEAD:src/ledger.py | sed -n {lines}p",
        f"git blame -L {lines} src/ledger.py",
        "git blame -L :step_5 src/ledger.py",
        f"sed -n {lines}p < src/ledger.py",
    ]
    for number, line in enumerate(reads):
        assert titles(noted.tool("Bash", command=line, agent_id=f"a{number}")) == ["step5", "class", "file"], line
        assert titles(noted.tool("Bash", "PostToolUse", command=line, agent_id=f"a{number}")) == [], line
    assert "has no nosuch" in noted.refusal("explain", "--file", "src/ledger.py::nosuch")


def test_the_result_of_a_command_brings_no_second_helping(noted):
    assert len(titles(noted.tool("Bash", command="cat src/ledger.py"))) == 5
    assert noted.tool("Bash", "PostToolUse", command="cat src/ledger.py").context == ""


def test_a_guard_holds_for_all_of_its_file(ana):
    ana.write("src/ledger.py", ledger())
    ana.save("[constraint] On guarded code", "--file", "src/ledger.py::Ledger.step_1", "--guard")
    edit = {"old_string": "total += 7003", "new_string": "total += 1"}
    assert ana.tool("Edit", file_path="src/ledger.py", agent_id="a", **edit).decision == "deny"
    assert titles(read(ana, 7, agent_id="b")) == ["guarded"]


def test_a_note_on_the_very_code_comes_however_many_features_name_the_file(ana):
    ana.write("src/ledger.py", ledger())
    with ana.server() as server:
        for number in range(5):
            ana.recall("init", f"F{number}", "--branch", f"feat/f{number}")
            anchors = [f"src/ledger.py::step_{number}", f"src/ledger.py::step_{number + 6}"]
            server.call("save_memory", slug=f"f{number}", content=f"[gotcha] On step{number}", files=anchors)
    assert titles(read(ana, 2, agent_id="a")) == ["step2"]
    assert titles(read(ana, 9, agent_id="a")) == ["step3"]


@pytest.mark.parametrize(
    ("path", "code", "symbol"),
    [
        ("a.go", "package a\ntype Cart struct{}\nvar x = 1\n\n// Adds.\nfunc (c *Cart) Add() {\n}\n", "Cart"),
        ("a.ex", "defmodule A do\n  def one, do: 1\n\n  def add(x) do\n    x\n  end\nend\n", "add"),
    ],
)
def test_a_types_methods_and_code_with_no_parser_are_found(ana, path, code, symbol):
    ana.write(path, code)
    ana.save("[gotcha] On it", "--file", f"{path}::{symbol}")
    assert titles(ana.tool("Read", file_path=path, limit=1, agent_id="a")) == []
    assert titles(ana.tool("Read", file_path=path, offset=5, limit=1, agent_id="a")) == ["it"]


def test_a_note_on_the_file_that_names_the_code_in_view_comes_before_the_others(ana):
    ana.write("src/ledger.py", ledger())
    with ana.server() as server:
        for number in range(8):
            server.call("save_memory", content=f"[gotcha] On step_{number} in Ledger", files=["src/ledger.py"])
    assert titles(read(ana, 1, agent_id="a"))[0] == "step_1"


def lines_of(locator):
    numbers = touched_lines.in_slices(locator, 100)
    return numbers[0], numbers[-1], len(numbers)


@pytest.mark.parametrize(
    ("arguments", "last"),
    [
        ({"offset": 10, "limit": 31}, 40),
        ({"offset": "10"}, 100),
        ({"offset": -91, "limit": 31}, 40),
        ({"start_line": 10, "end_line": 40}, 40),
        ({"startLine": 10, "endLine": 40}, 40),
        ({"view_range": [10, 40]}, 40),
        ({"view_range": [10, -1]}, 100),
    ],
)
def test_every_hosts_range_is_read(arguments, last):
    (part,) = call_parts.of_call(read_call("read", {"path": "a.py", **arguments}, {"read": Action.READ}, "ours"))
    assert lines_of(part.locator) == (10, last, last - 9)


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("sed -n 10,40p a.py", (10, 40, 31)),
        ("sed -ne '10,20p;31,40p' a.py", (10, 40, 21)),
        ("sed -n '90,$p' a.py", (90, 100, 11)),
        ("sed -n '10,40p;41q' a.py", (10, 40, 31)),
        ("sed '10,40!d' a.py", (10, 40, 31)),
        ("sed -i '' '10,40s/a/b/' a.py", (10, 40, 31)),
        ("sed '7q;d' a.py", (7, 7, 1)),
        ("head a.py", (1, 10, 10)),
        ("head -n -5 a.py", (1, 95, 95)),
        ("tail -5 a.py", (96, 100, 5)),
        ("head -40 a.py | tail -n 31", (10, 40, 31)),
        ("tail -n +10 a.py 2>/dev/null | head -31", (10, 40, 31)),
        ("cat -n a.py | sed -n 10,40p", (10, 40, 31)),
        ("bash -lc 'sed -n 10,40p a.py | cat -A'", (10, 40, 31)),
        ("awk 'NR>=10 && NR<=40 {print NR\": \"$0}' a.py", (10, 40, 31)),
        ("awk 'NR==10,NR==40; NR>40 {exit}' a.py", (10, 40, 31)),
        ("perl -ne 'print if 10..40' a.py", (10, 40, 31)),
        ("bat -r 10:40 a.py", (10, 40, 31)),
        ("Get-Content a.py | Select-Object -Skip 9 -First 31", (10, 40, 31)),
        (r"grep -n -A5 'def one\|two(' a.py | head", LinesWith(("def one", "two"))),
        ("sed -n '/^def one/,/^$/p' a.py", LinesWith(("def one",))),
        ("sed -n 10,40p < a.py", (10, 40, 31)),
        ("<a.py head -40 | tail -n 31", (10, 40, 31)),
        ("git show HEAD:a.py | sed -n 10,40p", (10, 40, 31)),
        ("git --no-pager blame -L 10,20 -L31,40 main -- a.py", (10, 40, 21)),
        ("git blame a.py | sed -n 10,40p", (10, 40, 31)),
        ("cat a.py", None),
        ("sed 10,40d a.py", None),
        ("head -c 100 a.py", None),
    ],
)
def test_what_a_line_shows(line, shown):
    (part,) = shown_parts.of_commands(shell.read(line, "/nowhere").commands)
    assert part.path == "/nowhere/a.py"
    assert (lines_of(part.locator) if isinstance(part.locator, Slices) else part.locator) == shown


@pytest.mark.parametrize(
    ("edit", "lines"),
    [
        (Replacement("two = 2\r\nsame", "x"), [2, 3]),
        (Replacement("it is gone", "four = 4"), [4]),
        (Replacement("\tfour = 4\nmisremembered", "x"), [4]),
        (Replacement("same", "x", below="four"), [5]),
        (Replacement("absent", "x"), []),
    ],
)
def test_an_edit_is_found_before_and_after_it_is_made(edit, lines):
    assert touched_lines.replaced(edit, "one = 1\ntwo = 2\nsame\nfour = 4\nsame\n") == lines


def test_reading_a_whole_file_again_and_again_leaves_room_for_the_code_in_view(ana):
    ana.write("src/ledger.py", ledger(range(40)))
    with ana.server() as server:
        for number in range(40):
            remarks = " ".join(f"fact{number}x{each}" for each in range(30))
            content = f"[gotcha] On step{number}\n{remarks}"
            server.call("save_memory", content=content, files=[f"src/ledger.py::step_{number}"])
    sent = [title for _ in range(9) for title in titles(ana.tool("Read", file_path="src/ledger.py", agent_id="a"))]
    unsent = next(number for number in range(40) if f"step{number}" not in sent)
    assert titles(read(ana, unsent, agent_id="a")) == [f"step{unsent}"]
