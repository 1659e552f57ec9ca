"""What is saved goes where it was meant to and says what it was meant to, or the reply tells why not."""

import pytest


@pytest.mark.parametrize(
    "content",
    [
        "[preference (private)] Zebra",
        "Zebra [preference]",
        "[rule] Zebra **[preference]**.",
        "[gotcha] Builds are slow\n\n[preference] Zebra",
        "[gotcha] Builds are slow\n- [Preference, personal] Zebra",
    ],
)
def test_a_misplaced_preference_tag_keeps_a_note_private_and_says_so(ana, content):
    said = ana.recall("save", content)
    assert "shop/_personal" in said
    assert "is private" in said


@pytest.mark.parametrize(
    "content",
    [
        "[gotcha] Private notes are tagged `[preference]`",
        "[gotcha] Tags\n`[preference]` is the private one",
        "[gotcha] The ini file\n```\n[preferences]\ntheme = dark\n```",
        "[gotcha] Never cache settings[preference]",
        "[gotcha] [Preference center] pages are slow",
    ],
)
def test_a_note_that_only_speaks_of_the_tag_is_the_teams(ana, content):
    assert "shop/pay" in ana.recall("save", content)


def test_corrected_indentation_replaces_the_note(ana):
    first = ana.save("[gotcha] CI yaml\njobs:\n  test: x", "--keyword", "workflow")
    assert ana.save("[gotcha] CI yaml\n  jobs:\n    test: x") == first
    assert f"Retired {first}" in ana.recall("save", "CI yaml\njobs:\ntest: x")
    (note,) = ana.json("log")
    assert (note["tag"], note["body"], note["keywords"]) == ("gotcha", "jobs:\ntest: x", ["workflow"])


def test_a_comment_that_will_not_be_delivered_is_pointed_out(ana, server):
    ana.recall("init")

    def append(content):
        return server.call("update_readme", section="architecture", content=content, mode="append")

    assert "code block" in append("The page keeps this marker:\n\n<!-- build:js -->")
    assert "code block" not in append("```html\n<!-- build:css -->\n```")
    assert "code block" not in append("- It also has <!-- build:img --> in a line")
    assert all(marker in ana.recall("load") for marker in ("build:css", "build:img"))


def test_a_list_sent_as_faulty_json_is_read_as_meant_or_refused(ana, server):
    server.call("save_memory", content="[bug] One", commands=r'["\bmake\b", "ninja\s+x"]', files="null")
    server.call("save_memory", content="[bug] Two", commands="""["']quoted""", keywords="['ledger', 'outbox']")
    two, one = ana.json("log")
    assert (one["commands"], one["files"]) == ([r"\bmake\b", r"ninja\s+x"], [])
    assert (two["commands"], two["keywords"]) == (["""["']quoted"""], ["ledger", "outbox"])
    assert "valid list" in server.refusal("save_memory", content="[bug] Three", commands=r'["a\\.b\s"]')
    assert "control character" in server.refusal("save_memory", content="[bug] Three", commands=["\bmake\b"])
    assert "several paths" in server.refusal("save_memory", content="[bug] Three", files="a.py, x.py")
    server.call("save_memory", content="[bug] Three", files="src/*.{py,ts}")


def test_outside_any_project_only_a_call_that_reaches_one_is_put_to_the_person(ana):
    def decision(tool, **arguments):
        return ana.hook("PreToolUse", cwd=ana.home, tool_name=f"mcp__recall__{tool}", tool_input=arguments).decision

    assert decision("save_memory", content="[bug] One") == decision("load_feature_context") == ""
    assert decision("save_memory", content="[bug] One", project="shop") == decision("list_features") == "ask"


def test_purged_words_are_not_imported_under_a_heading_or_with_a_byline(ana):
    note = ana.save("[gotcha] The vault is in Zanzibar")
    (shown,) = [line for line in ana.recall("load").splitlines() if note in line]
    ana.recall("forget", note, "--purge", "--yes")
    for text in (shown, "- Storage: The vault is in Zanzibar", "- The vault is in Zanzibar"):
        assert "Purged, and so left out: 1" in ana.recall("import", ana.write("AGENTS.md", f"{text}\n"), "--yes")
    assert ana.titles() == []


def test_a_purge_says_where_the_text_is_left(ana):
    old = ana.save("[gotcha] The vault is in Zanzibar", "--keyword", "zanzibar")
    heir = ana.save(f"[gotcha][supersedes:{old}] The vault has moved")
    ana.commit(cwd=ana.kb)
    said = ana.recall("forget", old, "--purge", "--yes")
    assert f"pay/{heir} replaced it and has its triggers" in said
    assert "this machine alone" in said
    remote = ana.home / "kb.git"
    ana.git("init", "-q", "--bare", "-b", "main", remote)
    ana.recall("share", remote, "--yes")
    assert "every clone" in ana.recall("forget", heir, "--purge", "--yes")
