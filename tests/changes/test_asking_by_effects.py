"""Whether the person is asked depends on what a call would do, however it is spelled."""

from contextlib import closing

import apsw
import pytest
from support.hook_routes import WarmServer

GUARD = "[rule] Careful with deploys"


def question(person, tool, **arguments):
    heard = person.tool(f"mcp__recall__{tool}", **arguments)
    assert heard.decision in ("", "ask")
    assert person.faults() == ""
    return heard.reason


def is_stopped(person, command, session):
    return person.tool("Bash", session=session, command=command).decision == "deny"


@pytest.fixture
def guard(ana):
    return ana.save(GUARD, "--guard", "--command", "deploy")


def test_every_way_of_disarming_a_guard_is_put_to_the_person(ana, guard):
    before = ana.stored()
    calls = [
        ("report_miss", {"description": f"[resolved:{guard}] It was wrong"}),
        ("report_miss", {"description": f"It was wrong [supersedes: {guard[:4].upper()}]"}),
        ("update_memory", {"id": f"[id:{guard}] ", "guard": False}),
        ("update_memory", {"id": f" pay/{guard}", "guard": "off"}),
        ("save_memory", {"content": f"[resolved:{guard}] Gone", "wait_for_previous": True}),
        ("update_feature_index", {"field": "status", "value": " Abandoned", "confirm": "yes"}),
    ]
    for tool, arguments in calls:
        asked = question(ana, tool, **arguments)
        assert "disarms or retires a guard" in asked, (tool, arguments)
        assert f"[id:{guard}] Careful with deploys" in asked
    assert ana.stored() == before


def test_a_change_to_a_guards_triggers_or_words_is_shown(ana, guard):
    asked = question(ana, "update_memory", id=guard, commands=["never-typed"])
    assert "(commands: deploy)" in asked
    assert "(commands: never-typed)" in asked
    ana.recall("promote", guard)
    reworded = {"section": "business_rules", "content": f"- [id:{guard}] Deploy at will", "confirm": True}
    assert "changes a guard" in question(ana, "update_readme", **reworded)


def test_saving_a_guards_words_again_with_a_tag_keeps_its_triggers(ana, server):
    ana.save("Careful with deploys", "--guard", "--command", "deploy")
    again = {"content": GUARD, "keywords": ["release"]}
    assert "guard" in question(ana, "save_memory", **again)
    assert "keeping its triggers" in server.call("save_memory", **again)
    (note,) = ana.json("log")
    assert (note["tag"], note["guard"], note["commands"], note["keywords"]) == ("rule", True, ["deploy"], ["release"])
    assert is_stopped(ana, "deploy", "later")


def test_a_replacement_with_triggers_of_its_own_does_not_claim_to_keep_the_old_ones(ana, guard):
    said = ana.recall("save", f"[rule][supersedes:{guard}] Careful with releases", "--command", "release")
    assert "keeping" not in said
    assert "take the place of its own" in said


def test_a_handoff_that_retires_an_always_on_one_is_put_to_the_person(ana):
    ana.save("[handoff] Half way")
    assert question(ana, "save_memory", content="[handoff] Nearly there") == ""
    ana.save("[handoff] Do not touch the ledger", "--always")
    assert "ledger" in ana.opening("one")
    assert "retires an always-on note" in question(ana, "save_memory", content="[handoff] Nearly there")


def test_reopening_a_feature_says_that_its_guards_come_back(ana, guard):
    ana.recall("finish", "--abandoned", "--yes")
    assert "a guard" in question(ana, "update_feature_index", field="status", value="active", confirm=True)


def test_what_leaves_a_guard_as_it_is_asks_nothing(ana, guard):
    calls = [
        ("save_memory", {"content": GUARD, "guard": True, "commands": ["deploy"]}),
        ("save_memory", {"content": f"[bug][relates:{guard}] About it\n[resolved:{guard}] is only quoted here"}),
        ("update_memory", {"id": guard, "commands": ["deploy"]}),
        ("record_outcome", {"id": guard, "success": False}),
        ("promote_memory", {"id": guard, "to_project": True, "confirm": True}),
        ("update_feature_index", {"field": "ticket", "value": "SHOP-1", "confirm": True}),
    ]
    for tool, arguments in calls:
        assert question(ana, tool, **arguments) == "", (tool, arguments)


def test_saving_a_personal_notes_words_for_the_team_is_put_to_the_person(ana):
    ana.save("[preference] Zebra stripes")
    assert "personal text" in question(ana, "save_memory", content="[rule] Zebra stripes")
    assert question(ana, "save_memory", content="[rule] Zebra stripes", slug="_global") == ""


def test_typing_a_command_is_the_yes(ana, guard):
    ana.recall("promote", guard, "--to-project")
    ana.recall("edit", guard, "--command", "release")
    ana.recall("forget", guard)
    assert not is_stopped(ana, "release", "later")


@pytest.mark.parametrize("statuses", [["finished"], ["finished", "abandoned"], ["finished", "active"]])
def test_setting_the_status_is_finishing(ana, server, statuses):
    options = {"finished": [], "abandoned": ["--abandoned"], "active": ["--reopen"]}
    ana.save("[rule] MUST sign webhooks")
    ana.save("[gotcha] Polling is a dead end")
    readmes = [ana.kb / "pay/README.md", ana.kb / "_project/README.md"]
    start = readmes[0].read_text()
    for status in statuses:
        ana.recall("finish", *options[status], "--yes")
    by_command = [path.read_text() for path in readmes]
    readmes[0].write_text(start)
    readmes[1].unlink()
    for status in statuses:
        assert "Not written yet" in server.call("update_feature_index", field="status", value=status)
        server.call("update_feature_index", field="status", value=status, confirm=True)
    assert [path.read_text() for path in readmes] == by_command
    assert ("MUST sign" in ana.switch("main").opening()) == (statuses == ["finished"])


def answering_after(meanwhile):
    def answer(screen):
        if "[y/N]" in screen:
            meanwhile()
            return "y"
        return None

    return answer


def test_a_yes_is_void_once_the_text_has_changed(ana):
    ana.save("[rule] MUST sign webhooks")
    readme = ana.kb / "pay/README.md"
    edited = readme.read_text() + "\n- Typed meanwhile\n"
    assert "changed meanwhile" in ana.in_terminal("finish", answer=answering_after(lambda: readme.write_text(edited)))
    assert readme.read_text() == edited
    assert not (ana.kb / "_project/README.md").exists()


def test_a_merge_waits_through_other_saves_but_not_through_the_loss_of_its_note(ana):
    first, second, third = (ana.save(f"[bug] {title}") for title in ("First", "Second", "Third"))
    assert "Merged" in ana.in_terminal("merge", first, second, answer=answering_after(lambda: ana.save("[bug] New")))
    screen = ana.in_terminal("merge", second, third, answer=answering_after(lambda: ana.recall("forget", third)))
    assert "changed meanwhile" in screen
    assert ana.titles() == ["New", "Second"]


def test_a_hook_that_cannot_work_out_the_plan_still_asks(ana, guard):
    (path,) = (ana.store / ".cache").rglob("index.db")
    with closing(apsw.Connection(str(path))) as other_process:
        other_process.execute("BEGIN IMMEDIATE")
        heard = ana.tool("mcp__recall__report_miss", description=f"[resolved:{guard}] It was wrong")
    assert heard.decision == "ask"
    assert "could not work out" in heard.reason


def test_trying_a_plan_out_leaves_a_running_servers_guards_in_force(ana, guard):
    with WarmServer(ana):
        for _ in range(2):
            assert "disarms" in question(ana, "update_memory", id=guard, guard=False)
        assert is_stopped(ana, "deploy", "later")


def test_what_a_subagent_saved_is_news_to_the_main_conversation_alone(ana, server):
    ana.recall("init")
    ana.opening("one")
    ana.hook("SubagentStart", agent_id="helper")
    arguments = {"content": "[gotcha] Saved by a helper", "files": ["src/pay.py"]}
    ana.tool("mcp__recall__save_memory", agent_id="helper", **arguments)
    server.call("save_memory", **arguments)
    assert "by a helper" not in ana.tool("Read", agent_id="helper", file_path="src/pay.py").context
    assert "by a helper" in ana.tool("Read", file_path="src/pay.py").context
