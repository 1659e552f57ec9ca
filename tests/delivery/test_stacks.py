"""Work on a stack gets the warnings, rules and decisions of the features below it."""

import pytest

INHERITED = ["Cents get lost", "MUST round once", "We queue webhooks", "Typed warning", "Typed design"]
NOT_INHERITED = ["Half way", "Passing thought", "Typed task"]
TYPED = """
## Architecture

- Typed design

## Critical warnings

### Cards

- Typed warning

## Checklist

- [ ] Typed task
"""


def stack(person, branch, parent, note):
    """Cuts a branch from the one checked out, and gives it a KB."""
    person.commit()
    person.switch(branch).commit()
    slug = person.json("save", note)["feature"]
    readme = person.kb / slug / "README.md"
    assert f"parent: {parent}\n" in readme.read_text()


@pytest.fixture
def parent(ana):
    ana.recall("promote", ana.save("[gotcha] Cents get lost", "--file", "src/pay.py"))
    ana.save("[rule] MUST round once")
    ana.save("[decision] We queue webhooks")
    ana.save("[idea] Passing thought")
    ana.save("[handoff] Half way", "--file", "src/pay.py", "--keyword", "ledger")
    readme = ana.kb / "pay/README.md"
    readme.write_text(readme.read_text() + TYPED)
    ana.commit()
    return ana


def assert_inherited_once(text):
    assert {words: text.count(words) for words in INHERITED} == dict.fromkeys(INHERITED, 1)
    assert [words for words in NOT_INHERITED if words in text] == []


def test_the_opening_and_a_load_have_the_ancestors_labelled_and_the_nearest_first(parent):
    stack(parent, "feat/api", "pay", "[gotcha] The API times out")
    stack(parent, "feat/ui", "api", "[gotcha] The button flickers")
    for text in (parent.opening(), parent.recall("load")):
        assert_inherited_once(text)
        order = ["flickers", "## api (inherited from the parent", "times out", "## pay (inherited", "Cents"]
        assert sorted(order, key=text.index) == order
    assert "flickers" not in parent.switch("feat/api").opening()
    assert "Cents" not in parent.recall("load", "--section", "notes")


def test_a_branch_inherits_before_it_has_a_kb(parent):
    parent.switch("main").opening("moving")
    parent.switch("feat/pay").switch("feat/api")
    for text in (parent.opening(), parent.recall("load"), parent.prompt(session="moving").context):
        assert_inherited_once(text)


def test_a_subagent_gets_the_ancestors_warnings(parent):
    stack(parent, "feat/api", "pay", "[gotcha] The API times out")
    opening = parent.hook("SubagentStart", agent_id="helper").context
    assert all(words in opening for words in ("times out", "## pay (inherited", "Cents get lost", "MUST round once"))
    assert "Half way" not in opening


def test_the_merged_and_finished_parents_notes_still_come_once(parent):
    stack(parent, "feat/api", "pay", "[gotcha] The API times out")
    parent.switch("main").git("merge", "--no-ff", "-qm", "Merge", "feat/pay")
    parent.recall("finish", "pay", "--yes")
    parent.git("branch", "-d", "feat/pay")
    parent.switch("feat/api").git("rebase", "-q", "main")
    for text in (parent.opening(), parent.recall("load")):
        assert_inherited_once(text)
        assert "## pay (inherited from the parent feature, finished)" in text
        assert "Not shown in full" not in text

    copies = parent.kb / "_project/README.md"
    copies.write_text(copies.read_text().replace("Cents get lost", "Pennies get lost"))
    assert "Pennies get lost" in parent.opening()
    assert "Cents get lost" not in parent.opening()


def test_an_abandoned_parent_leaves_only_its_warnings(parent):
    stack(parent, "feat/api", "pay", "[gotcha] The API times out")
    parent.recall("finish", "pay", "--abandoned", "--yes")
    opening = parent.opening()
    assert [opening.count(words) for words in INHERITED] == [1, 0, 0, 1, 0]


def test_words_that_the_child_has_too_come_once(parent):
    stack(parent, "feat/api", "pay", "[rule] MUST round once")
    assert parent.opening().count("MUST round once") == 1


def test_large_kbs_on_a_stack_share_one_budget(parent):
    stack(parent, "feat/api", "pay", "[gotcha] The API times out")
    for slug in ("api", "pay", "_project"):
        notes = (f"- **2026-01-01** [gotcha] Trap {n} of {slug}\n  {'Long reason. ' * 9}\n" for n in range(200))
        parent.write(parent.kb / slug / "memories-bo.md", "".join(notes))
    opening = parent.opening()
    assert len(opening) <= 8000
    assert opening.endswith("search_features.\n</recall>")
    assert opening.count("of api") > opening.count("of pay") > opening.count("of _project") > 0
    loaded = parent.recall("load", "--max-chars", "5000")
    assert len(loaded) <= 5001
    assert loaded.count("of api") > loaded.count("of pay") > 0


def test_a_file_brings_the_ancestors_notes_first_and_never_their_handoff(parent):
    parent.register(opening=False)
    stack(parent, "feat/api", "pay", "[gotcha] The API times out")
    for number in range(4):  # so many features name the file that theirs are no longer delivered
        parent.write(parent.kb / f"other-{number}/memories-bo.md", f"- [gotcha] Hint {number} on src/pay.py\n")
    parent.save("[gotcha] For everyone", "--feature", "_project", "--file", "src/pay.py")
    parent.opening()
    heard = parent.tool("Read", file_path="src/pay.py").context
    assert heard.index("Cents get lost (pay, ") < heard.index("For everyone")
    assert "Hint" not in heard
    assert "Half way" not in heard + parent.prompt("where is the ledger?").context


def test_the_parents_guard_stops_the_child_and_its_new_warnings_arrive(parent):
    parent.save("[rule] MUST NOT deploy by hand", "--guard", "--command", "^make deploy")
    stack(parent, "feat/api", "pay", "[gotcha] The API times out")
    parent.opening("one")
    assert parent.tool("Bash", command="make deploy").decision == "deny"
    parent.write(parent.kb / "pay/memories-bo.md", "- [gotcha] Late warning\n- [idea] Late thought\n")
    heard = parent.prompt().context
    assert "Late warning" in heard
    assert "Late thought" not in heard


@pytest.mark.parametrize("event", ["prompt", "tool"])
def test_moving_between_two_branches_with_no_kb_brings_the_seconds_ancestors(parent, event):
    parent.switch("main").switch("feat/other").opening("one")
    parent.switch("feat/pay").switch("feat/api")
    heard = parent.prompt() if event == "prompt" else parent.tool("Bash", command="ls")
    assert_inherited_once(heard.context)
    assert parent.prompt().context == ""
