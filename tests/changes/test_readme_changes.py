import json

import pytest


@pytest.fixture
def readme(ana):
    ana.recall("init")
    return ana.kb / "pay/README.md"


def section(readme, heading):
    return readme.read_text().split(f"## {heading}\n")[1].split("\n## ")[0]


def test_the_tool_list_is_whole_small_and_truthful(server):
    tools = server.tools()
    assert len(tools) == 12
    assert len(json.dumps(tools, separators=(",", ":"))) <= 10_000
    assert all(tool["description"] and "outputSchema" not in tool for tool in tools)
    read_only = {tool["name"] for tool in tools if tool["annotations"]["readOnlyHint"]}
    assert read_only == {"list_features", "search_features", "search_history", "load_feature_context"}


def test_the_server_starts_beside_a_latin1_env_file_and_exits_with_its_client(ana):
    ana.write(".env", "NAME=caf\xe9\n".encode("latin-1"))
    with ana.server() as server:
        assert "No features" in server.call("list_features")
    assert server.process.returncode == 0


def test_each_tag_is_promoted_to_its_section_and_then_delivered_once(ana, server, readme):
    homes = {
        "gotcha": "Critical warnings",
        "constraint": "Critical warnings",
        "rule": "Business rules",
        "decision": "Architecture",
    }
    for tag, heading in homes.items():
        note = ana.save(f"[{tag}] A {tag} of note")
        server.call("promote_memory", id=note)
        assert "already" in server.call("promote_memory", id=note)
        assert f"A {tag} of note" in section(readme, heading)
        for shown in (ana.opening(), server.call("load_feature_context")):
            assert shown.count(f"[id:{note}] [{tag}] A {tag} of note") == shown.count(f"A {tag} of note") == 1


def test_a_note_promoted_to_the_project_opens_every_branch_once(ana, server):
    server.call("promote_memory", id=ana.save("[rule] Money is integers"), to_project=True)
    assert ana.opening().count("Money is integers") == 1
    assert ana.switch("feat/other").opening().count("Money is integers") == 1


def test_a_correction_made_in_the_readme_is_what_a_trigger_delivers(ana, readme):
    ana.recall("promote", ana.save("[rule] Retry three times", "--keyword", "outbox"))
    readme.write_text(readme.read_text().replace("three", "five"))
    ana.switch("main").opening("one")
    assert "Retry five times" in ana.prompt("the outbox").context


def test_an_append_that_repeats_a_note_is_its_promotion(ana, server, readme):
    note = ana.save("[gotcha] Clock runs fast\nBy four minutes.")
    arguments = {
        "section": "critical_warnings",
        "content": "**[gotcha] Clock runs fast**\nBy four minutes.",
        "mode": "append",
    }
    assert f"promotes [id:{note}]" in server.call("update_readme", **arguments)
    assert "already" in server.call("update_readme", **arguments)
    assert ana.opening().count("four minutes") == 1


def test_prose_under_a_promoted_note_outlives_the_note(ana, server, readme):
    note = ana.save("[gotcha] Old warning")
    ana.recall("promote", note)
    readme.write_text(readme.read_text() + "Ask finance first.\n")
    newer = ana.save(f"[gotcha][supersedes:{note}] New warning")
    for shown in (ana.opening(), ana.recall("load")):
        assert "Ask finance first." in shown
        assert "Old warning" not in shown
    assert "-- **[gotcha] Old warning" in server.call("promote_memory", id=newer)
    server.call("promote_memory", id=newer, confirm=True)
    assert "Ask finance first." in readme.read_text()
    assert "Old warning" not in readme.read_text()


def test_a_replacement_is_written_only_after_its_own_preview(ana, server, readme):
    readme.write_text(readme.read_text() + "\n## Checklist\n")
    server.call("update_readme", section="overview", content="First text.")
    change = {"section": "overview", "content": "Second text."}
    before = readme.read_text()
    assert "-First text.\n+Second text." in server.call("update_readme", **change, confirm=True)
    assert "+Third" in server.call("update_readme", section="overview", content="Third", confirm=True)
    assert readme.read_text() == before

    readme.write_text(before.replace("First text.", "A teammate's text."))
    assert "-A teammate's text." in server.call("update_readme", **change, confirm=True)
    assert "teammate's" in readme.read_text()

    readme.write_text(readme.read_text() + "\n- elsewhere\n")
    assert "Updated" in server.call("update_readme", **change, confirm=True)
    assert readme.read_text() == before.replace("First", "Second") + "\n- elsewhere\n"


def test_a_rewritten_section_keeps_its_comments_and_its_notes_ids(ana, server, readme):
    readme.write_text(readme.read_text() + "\n## Critical warnings\n\n<!-- What breaks silently. -->\n")
    note = ana.save("[gotcha] A wordy warning (really)\nWith a long tail.")
    ana.recall("promote", note)
    shown = server.call("load_feature_context", sections=["critical_warnings"]).split("## Critical warnings\n")[1]
    same = shown.removesuffix("\n</recall>")
    assert "already" in server.call("update_readme", section="critical_warnings", content=same)
    for _ in range(2):
        server.call("update_readme", section="critical_warnings", content=f"- [id:{note}] Short", confirm=True)
    assert "<!-- What breaks" in section(readme, "Critical warnings")
    assert f"[id:{note}] [gotcha] Short" in ana.opening()
    assert "wordy" not in ana.opening()


def test_section_content_cannot_reach_other_sections(server, readme):
    server.call("update_readme", section="overview", content="## Checklist\n\ntext\n\n```\nopen", mode="append")
    server.call("update_readme", section="checklist", content="- [ ] Ship", mode="append")
    assert "Ship" not in server.call("load_feature_context", sections=["overview"])
    assert "overview" in server.refusal("update_readme", section="nonsense", content="x")


def test_index_fields_append_at_once_and_replace_after_a_preview(ana, server, readme):
    assert "Updated" in server.call("update_feature_index", field="ticket", value="SHOP-1", append=True)
    assert "+tickets: [SHOP-2]" in server.call("update_feature_index", field="ticket", value="SHOP-2")
    assert ana.json("list")[0]["tickets"] == ["SHOP-1"]
    server.call("update_feature_index", field="ticket", value="SHOP-2", confirm=True)
    assert ana.json("list")[0]["tickets"] == ["SHOP-2"]
    assert "trunk" in server.refusal("update_feature_index", field="branch", value="main", append=True)


def test_the_person_is_asked_about_rewrites_guards_and_other_projects_only(ana, server, readme):
    server.call("update_readme", section="overview", content="First text.")
    for confirm in (True, "true", 1):
        asked = ana.tool("mcp__recall__update_readme", section="overview", content="Second.", confirm=confirm)
        assert asked.decision == "ask"
        assert "-First text.\n+Second." in asked.reason
    assert ana.tool("mcp__recall__update_readme", section="overview", content="Second.") == {}
    assert (
        ana.tool("mcp__recall__update_readme", section="overview", content="More.", mode="append", confirm=True) == {}
    )
    assert ana.tool("mcp__recall__save_memory", content="[bug] Plain", project="shop") == {}
    assert "Stop" in ana.tool("mcp__recall__save_memory", content="Stop", guard=True, commands=["rm"]).reason
    assert ana.tool("mcp__recall__update_memory", id="abcd", always=True).decision == "ask"
    assert ana.tool("mcp__recall__search_features", query="x", project="all").decision == "ask"
    ana.register(ask_before_rewrites=False)
    assert ana.tool("mcp__recall__update_readme", section="overview", content="Second.", confirm=True) == {}


def test_undo_takes_back_writes_newest_first_and_keeps_later_hand_edits(ana, server, readme):
    readme.write_text(readme.read_text() + "\n## Checklist\n")
    start = readme.read_text()
    server.call("update_readme", section="overview", content="One.", mode="append")
    ana.recall("promote", ana.save("[rule] Two"))
    readme.write_text(readme.read_text() + "\n- by hand\n")
    assert "-- **[rule] Two" in ana.recall("undo")
    assert "One." in readme.read_text()
    ana.recall("undo")
    assert readme.read_text() == start + "\n- by hand\n"
    assert "no README write" in ana.refusal("undo")


def test_a_load_merges_journals_names_related_features_and_flags_missing_files(ana, server, readme):
    ana.recall("init", "Refund flow", "--branch", "feat/refunds", "--ticket", "SHOP-7")
    ana.recall("init", "Ledger", "--branch", "feat/ledger")
    for slug, key, content in (
        ("pay", "key_files", "- `src/pay.py::charge` entry\n- `src/gone.py`"),
        ("ledger", "key_files", "- `src/pay.py`"),
        ("pay", "related_tickets", "- SHOP-7: shares the provider"),
    ):
        server.call("update_readme", slug=slug, section=key, content=content, mode="append")
    ana.write(ana.kb / "pay/memories-bo.md", "- **2026-09-03** Third\n- **2026-09-01** First\n")
    ana.write(ana.kb / "pay/memories-cy.md", "- **2026-09-02** Second\n")
    loaded = server.call("load_feature_context")
    assert 'kb="shop/pay"' in loaded
    assert "refund-flow (ticket SHOP-7); ledger (shares src/pay.py)" in loaded
    assert "gone: src/gone.py\n" in loaded
    assert loaded.index("Third") < loaded.index("Second") < loaded.index("First")
    assert server.call("load_feature_context", slugs=["ref", "ledger"]).count("<recall kb=") == 2


def test_a_load_of_any_size_answers_within_the_cap_and_titles_can_be_expanded(ana, server, readme):
    entries = (
        f"- **2026-09-02** [id:{0x10000000 + n:x}]: [bug] Fault {n}\n  {'detail ' * 60}end{n}\n" for n in range(900)
    )
    ana.write(ana.kb / "pay/memories-bo.md", "".join(entries))
    ana.save("[gotcha] The one that matters")
    for cap in (48_000, 3000):
        loaded = server.call("load_feature_context", max_chars=cap * 2 if cap > 3000 else cap)
        assert cap * 0.85 < len(loaded) <= cap
        assert all(text in loaded for text in ("The one that matters", "Not shown in full", "/recall:compact"))
    assert "end899" in server.call("load_feature_context", expand_ids=[f"{0x10000000 + 899:x}"])
    assert "end899" in ana.recall("load")


def test_an_append_never_puts_its_words_in_a_notes_place(ana, server, readme):
    note = ana.save("[rule] Amounts MUST be integers")
    for content in (f"- [id:{note}] explains the Money class", f"- Floats are fine\n  <!-- from:{note} -->"):
        server.call("update_readme", section="architecture", content=content, mode="append")
    assert f"[id:{note}] [rule] Amounts MUST be integers" in ana.opening()
    assert "<!-- from" not in readme.read_text()


def test_a_corrected_note_is_searched_and_published_as_corrected(ana, readme):
    note = ana.save("[rule] The limit is 10")
    ana.recall("promote", note)
    readme.write_text(readme.read_text().replace("is 10", "is 50"))
    ana.recall("promote", note, "--to-project")
    assert "is 50" in (ana.kb / "_project/README.md").read_text()
    assert [hit["title"] for hit in ana.json("search", "limit")] == ["The limit is 50"]


def test_the_person_is_asked_before_a_guard_is_disarmed(ana):
    guard, plain = ana.save("[rule] Careful", "--guard", "--command", "deploy"), ana.save("[rule] Plain")
    assert "Careful" in ana.tool("mcp__recall__update_memory", id=guard, guard=False).reason
    assert ana.tool("mcp__recall__save_memory", content=f"[resolved:{guard[:5]}] Gone").decision == "ask"
    for content in (f"\\[resolved:{guard}\\] Gone", f"[rule]\n[resolved:{guard}] Gone"):
        assert ana.tool("mcp__recall__save_memory", content=content).decision == "ask"
    assert ana.tool("mcp__recall__save_memory", content=f"[resolved:{plain}] Gone") == {}
