import random
import re
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

from kb_recall.index import regex_quotes
from kb_recall.index.regex_literals import required_literals
from kb_recall.search.triggers import regex_error
from kb_recall.shell import quoting


@pytest.fixture
def elsewhere(ana):
    """Saves to another feature, in a conversation that has had its opening."""
    ana.recall("init")
    ana.recall("init", "Old", "--branch", "feat/old")
    ana.opening("one")
    return lambda text, *triggers: ana.save(text, "--feature", "old", *triggers)


def read(person, path, **options):
    return person.tool("Read", file_path=str(person.project / path), **options).context


@pytest.mark.parametrize(
    ("trigger", "hit", "miss"),
    [
        ("src/pay.py", "src/pay.py", "lib/src/pay.py"),
        ("src/pay.py::charge", "src/pay.py", "src/pay.pyc"),
        ("src/**/*.{ts,tsx}", "src/ui/cart.tsx", "src/ui/cart.css"),
        ("*.sql", "db/001.sql", "db/sql.py"),
        ("db/migrations/", "db/migrations/001.py", "db/migrations.py"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/id/page.tsx"),
    ],
)
def test_a_file_trigger_delivers_once_with_its_origin(ana, elsewhere, trigger, hit, miss):
    note = elsewhere("[gotcha] Mind this", "--file", trigger)
    assert read(ana, miss) == ""
    assert re.search(rf"\[id:{note}\] \[gotcha\] Mind this \(old, Ana, \d{{4}}-", read(ana, hit))
    assert read(ana, hit) == ""
    assert "Mind this" in read(ana, hit, agent_id="a1")


def test_a_path_in_a_notes_text_or_in_a_command_counts(ana, elsewhere):
    elsewhere("[gotcha] `src/pay.py` rounds twice")
    assert "rounds twice" in ana.tool("Bash", command="sed -n 1,20p src/pay.py").context


def test_a_file_that_many_features_name_triggers_only_this_branchs_notes(ana, elsewhere):
    for number in range(5):
        ana.write(ana.kb / f"f{number}/memories-bo.md", f"- [gotcha] Feature {number} touched src/pay.py\n")
    ana.opening()
    ana.save("[gotcha] Ours", "--file", "src/pay.py")
    assert re.findall(r"\[gotcha\] (\w+)", read(ana, "src/pay.py")) == ["Ours"]
    assert "features name this file" in ana.recall("explain", "--file", "src/pay.py")


def test_a_key_file_names_its_feature_on_an_unlinked_branch(ana, server, elsewhere):
    server.call("update_readme", slug="old", section="key_files", content="- `src/pay.py`", mode="append")
    assert read(ana, "src/pay.py") == ""
    ana.switch("spike").opening("two")
    assert "key file of the feature old" in read(ana, "src/pay.py", session="two")
    assert read(ana, "src/pay.py", session="two") == ""


def test_command_patterns_are_found_inside_chains_in_linear_time(ana, elsewhere):
    elsewhere("[gotcha] Needs the database", "--command", r"^(npm|pnpm) test\b")
    elsewhere("[gotcha] Slow to backtrack", "--command", r"(a+)+b$")
    assert ana.tool("Bash", command="echo npm test " + "a" * 5000 + "bc") == {}
    assert "Needs the database" in ana.tool("Bash", command="cd web && CI=1 pnpm test -- pay").context
    assert ana.faults() == ""


def test_whatever_a_pattern_matches_holds_its_quick_literal():
    chance = random.Random(7)
    parts = ["a", "b", "C", " ", r"\.", ".", "[ab]", "(a|b)", "(?:ab)", "|", "?", "*", "+", "{0,2}", r"\b", r"\s", "^"]
    parts += ["(", ")", "(ab|C.)", "(?i:ab)"]
    checked = 0
    for _ in range(8000):
        pattern = "".join(chance.choices(parts, k=chance.randint(1, 6)))
        text = "".join(chance.choices("abC .", k=chance.randint(0, 8)))
        try:
            found = re.search(pattern, text)
        except re.error:
            continue
        if found:
            checked += 1
            assert any(literal in text.lower() for literal in required_literals(pattern)), (pattern, text)
    assert checked > 500


def test_a_pasted_command_matches_the_same_words_in_any_quotes_and_no_longer_ones():
    chance = random.Random(3)
    for _ in range(500):
        words = ["".join(chance.choices("ab .*[;|'\"", k=chance.randint(0, 5))) + "c" for _ in range(3)]
        in_double_quotes = " ".join('"' + word.replace('"', '\\"') + '"' for word in words)
        (regex,) = regex_quotes.for_pasted(f"run {in_double_quotes}")
        assert re.search(regex, quoting.plain_form(shlex.join(["run", *words, "more"]))), words
        assert not re.search(regex, quoting.plain_form(shlex.join(["run", *words[:-1], f"{words[-1]} more"]))), words


def test_a_valid_regex_stays_valid_without_its_quotes():
    chance = random.Random(5)
    parts = ["a", " ", '"', '"', "'", ".", ".*", "[^'\"]", r"\"", r"\s", "(", ")", "|", "?", "+", ";", "$", "=", "{2}"]
    readings = []
    for _ in range(8000):
        pattern = "run " + "".join(chance.choices(parts, k=chance.randint(1, 7)))
        if not regex_error(pattern):
            readings += regex_quotes.for_regex(pattern)
    assert len(readings) > 500
    assert [reading for reading in readings if regex_error(reading)] == []


def test_keywords_are_whole_words_in_prompts_paths_and_commands(ana, elsewhere):
    for keyword in ("gift card", "C++", "ledger", "返金"):
        elsewhere(f"[gotcha] Note{len(keyword)}", "--keyword", keyword)
    assert ana.prompt("the ledgers of giftcards in C") == {}
    assert "Note9" in ana.prompt("Add a Gift  Card, please").context
    assert "Note3" in ana.tool("Bash", command="clang c++ main.cc").context
    assert "Note6" in read(ana, "src/LedgerEntry.ts")
    assert "Note2" in ana.prompt("この返金を直して").context


@pytest.mark.parametrize(
    ("option", "trigger", "reason"),
    [
        ("--file", "../other/a.py", "outside"),
        ("--file", "/etc/passwd", "outside"),
        ("--file", "**/*", "every file"),
        ("--file", ".", "every file"),
        ("--command", "(unclosed", "not a valid"),
        ("--command", "foo(?=bar)", "not a valid"),
        ("--command", ".*", "every command"),
        ("--command", "make|", "every command"),
        ("--keyword", "the", "almost anything"),
    ],
)
def test_a_bad_trigger_is_refused_with_the_reason(ana, option, trigger, reason):
    assert reason in ana.refusal("save", "[bug] One", option, trigger)
    assert not ana.kb.exists()


def test_a_doubtful_trigger_is_saved_with_a_remark(ana):
    assert "matches no file yet" in ana.recall("save", "[bug] One", "--file", "src/later.py")
    assert "very broad" in ana.recall("save", "[bug] Two", "--command", "git")
    assert "needs a file" in ana.refusal("save", "[bug] Three", "--guard")


def test_triggers_can_be_added_replaced_and_muted(ana, server, elsewhere):
    note = elsewhere("[gotcha] Mind this", "--keyword", "alpha")
    assert elsewhere("[gotcha] Mind this", "--keyword", "beta") == note
    assert ana.json("show", note)["keywords"] == ["alpha", "beta"]
    server.call("update_memory", id=note, keywords=["gamma"])
    assert ana.prompt("alpha beta") == {}
    before = ana.stored()
    ana.recall("edit", note, "--mute")
    assert ana.prompt("gamma") == {}
    assert ana.stored() == before
    ana.recall("edit", note, "--unmute")
    assert "Mind this" in ana.prompt("gamma").context
    assert ana.json("edit", note, "--keyword", "")["keywords"] == []


def test_a_guard_denies_an_edit_or_command_once_in_each_context(ana, elsewhere):
    elsewhere("[constraint] Generated: edit the schema", "--guard", "--file", "src/pay.py")
    elsewhere("[constraint] Drops the database", "--guard", "--command", "make reset")
    assert "edit the schema" in read(ana, "src/pay.py")
    assert ana.tool("Bash", command="cat src/pay.py").decision == ""
    for call in (
        {"name": "Edit", "file_path": str(ana.project / "src/pay.py")},
        {"name": "Bash", "command": "make reset"},
    ):
        denied = ana.tool(**call)
        assert denied.decision == "deny"
        assert "[constraint]" in denied.reason
        ana.prompt("yes, go ahead")
        assert ana.tool(**call) == {}
        assert ana.tool(**call, agent_id="a1").decision == "deny"


def test_a_teammates_guard_is_announced_once_and_ones_own_never(ana, elsewhere):
    elsewhere("[constraint] Mine", "--guard", "--command", "make mine")
    entry = '- **2026-09-02** [id:abcd1234]: Theirs\n  <!-- recall {"guard":true,"commands":["deploy"]} -->\n'
    ana.write(ana.kb / "_project/memories-bo.md", entry)
    assert ana.prompt().notice == "recall: new guard from bo: [id:abcd1234] Theirs"
    assert "guard" not in ana.hook("SessionStart", "two").notice


def test_a_repeated_failure_repeats_its_note_or_suggests_one(ana, elsewhere):
    elsewhere("[gotcha] Start the database first", "--command", "pytest")

    def fail(command, error="Exit code 1\nboom after 12 ms", **more):
        return ana.hook(
            "PostToolUseFailure", tool_name="Bash", tool_input={"command": command}, error=error, **more
        ).context

    assert "database first" in ana.tool("Bash", command="pytest -q").context
    assert [bool(fail("pytest -q")) for _ in range(3)] == [False, True, False]
    assert [fail("make docs", is_interrupt=True) for _ in range(2)] == ["", ""]
    heard = [fail("cd x && npm run build.all --fast", f"Exit code 1\nboom after {n} ms") for n in range(3)]
    assert heard[0] == heard[2] == ""
    assert r'commands=["npm run build\\.all"]' in heard[1]


def test_budgets_hold_and_say_what_they_hid(ana, elsewhere):
    details = '<!-- recall {"keywords":["ledger"]} -->'
    entries = (
        f"- **2026-09-02** [id:{0x10000000 + n:x}]: Note {n}\n  {'word ' * 40}\n  {details}\n" for n in range(90)
    )
    ana.write(ana.kb / "old/memories-bo.md", "".join(entries))
    ana.register(save_reminder_tool_calls=0).opening()
    heard = [ana.tool("Bash", command="ledger").context for _ in range(14)]
    assert heard[0].count("[id:") == 5
    assert "hid 85 more" in heard[0]
    assert max(map(len, heard)) <= 2000
    assert 11_000 < sum(map(len, heard)) <= 12_000
    assert heard[-1] == ""


def test_parallel_hooks_deliver_a_note_once(ana, elsewhere):
    elsewhere("[gotcha] Mind this", "--file", "src/pay.py")
    with ThreadPoolExecutor(6) as pool:
        heard = list(pool.map(lambda _: read(ana, "src/pay.py"), range(6)))
    assert "".join(heard).count("Mind this") == 1


def test_explain_gives_what_the_hook_gives_and_uses_nothing_up(ana, elsewhere):
    note = elsewhere("[gotcha] Mind this", "--command", "make dist")
    report = ana.json("explain", "--command", "make dist")
    assert [(each["id"], each["why"]) for each in report["delivered"]] == [(note, "command: make dist")]
    assert report["text"] == ana.tool("Bash", command="make dist").context
    assert ana.recall("explain", "--text", "--command", "ls") == ""
    ana.switch("spike").recall("explain")
    assert "/recall:init" in ana.opening()


def test_a_guard_knows_a_command_from_talk_of_one(ana, elsewhere):
    elsewhere("[constraint] Never force", "--guard", "--command", "^git push.*--force")
    elsewhere("[constraint] Generated", "--guard", "--file", "src/pay.py")
    stopped = [
        "git push \\\n  --force",
        'FOO="a b" timeout 5 git push --force',
        "bash -lc 'cd x; { git push --force; }'",
        "cd src && echo x >> pay.py",
        "sed -i s/a/b/ src/pay.py",
    ]
    passed = [
        'git commit -m "docs; git push --force is bad"',
        "cat <<EOF\ngit push --force\nEOF",
        "cat src/pay.py >/dev/null",
    ]
    decisions = {command: ana.tool("Bash", session=command, command=command).decision for command in stopped + passed}
    assert decisions == dict.fromkeys(stopped, "deny") | dict.fromkeys(passed, "")


@pytest.mark.parametrize("place", ["../elsewhere", ".claude/worktrees/one"])
def test_a_file_in_another_worktree_triggers_too(ana, elsewhere, place):
    elsewhere("[gotcha] Mind this", "--file", "src/pay.py")
    ana.git("worktree", "add", "-q", "-b", "spike", place)
    assert "Mind this" in read(ana, f"{place}/src/pay.py")
