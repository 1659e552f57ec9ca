"""A save needs no look-up before it, and its reply gives no standing advice."""

CODEX_SHOWS = 250  # characters of a server's instructions, in code mode


def test_only_the_tool_that_saves_is_always_loaded(ana):
    with ana.server() as server:
        loaded = [tool["name"] for tool in server.tools() if tool.get("_meta", {}).get("anthropic/alwaysLoad")]
    assert loaded == ["save_memory"]


def test_the_instructions_that_codex_shows_say_how_to_save(ana):
    with ana.server() as server:
        instructions = server.greeting["instructions"]
    assert len(instructions) <= CODEX_SHOWS
    assert all(word in instructions for word in ("save_memory", "content", "gotcha", "files"))


def test_promotion_is_suggested_only_once_a_note_has_earned_it(ana):
    assert "promote" not in ana.recall("save", "[gotcha] Split refunds can lose a cent")
    note = ana.json("log")[0]["id"]
    replies = [ana.recall("outcome", note, "--success") for _ in range(3)]
    assert ["promote it to critical_warnings" in reply for reply in replies] == [False, False, True]

    ana.recall("promote", note)
    assert "promote" not in ana.recall("outcome", note, "--success")
