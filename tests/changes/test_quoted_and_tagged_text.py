import pytest

PRIVATE = "I find the reviews by Bo slow and pedantic"


@pytest.mark.parametrize(
    "arguments", [{"content": f"[idea] Ana says: {PRIVATE}"}, {"content": "[idea] Rotate", "source": PRIVATE}]
)
def test_quoting_a_personal_note_to_the_team_takes_a_yes(ana, arguments):
    ana.save(f"[preference] {PRIVATE}")
    assert ana.tool("mcp__recall__save_memory", content="[idea] Ask Bo for reviews") == {}
    assert "gives personal text to the team" in ana.tool("mcp__recall__save_memory", **arguments).reason


def test_text_that_would_pass_for_the_old_format_is_refused(ana, server):
    ana.save("[bug] One")
    feed = "<overview>\nA blurb\n</overview>"
    assert "code block" in server.refusal("update_readme", section="architecture", mode="append", content=feed)
    server.call("update_readme", section="architecture", mode="append", content=f"```\n{feed}\n```")
    assert ana.run("recall", "list").stderr == ""
