import json
from datetime import UTC, datetime, timedelta

import pytest


def reply(minutes_ago, tokens, lifetime="1h", **more):
    time = (datetime.now(UTC) - timedelta(minutes=minutes_ago)).strftime("%Y-%m-%dT%H:%M:%S.000Z")
    usage = {"input_tokens": 10, "cache_read_input_tokens": tokens - 20, "output_tokens": 10}
    return {
        "type": "assistant",
        "timestamp": time,
        "promptCacheRequested": lifetime,
        "message": {"usage": usage},
    } | more


@pytest.fixture
def send(ana):
    ana.recall("init")
    ana.opening("one")

    def send(*lines, text="go on", **options):
        path = ana.write(ana.home / "transcript.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
        return ana.prompt(text, transcript_path=str(path), **options)

    return send


def test_a_large_idle_conversation_is_blocked_once(send):
    idle = reply(61, 150_000)
    noise = [{"type": "api-request-blob", "usage": "x" * 3_000_000}, reply(0, 900, isSidechain=True), {"type": "user"}]
    blocked = send(idle, *noise)
    assert blocked["decision"] == "block"
    assert all(word in blocked.reason for word in ("150,000 tokens", "/clear", "handoff", "!!force"))
    assert send(idle, *noise) == {}


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        ([{"type": "user", "timestamp": "2020-01-01T00:00:00Z"}, reply(0.1, 150_000)], {}),
        ([reply(90, 100_000)], {}),
        ([reply(90, 150_000), {"type": "system", "subtype": "compact_boundary"}], {}),
        ([reply(90, 150_000)], {"text": "!!force go on"}),
        ([reply(90, 150_000)], {"text": "/recall:save"}),
        ([reply(90, 150_000)], {"text": "<task-notification>done"}),
        ([reply(90, 150_000)], {"env": {"CLAUDE_CODE_SESSION_ATTENDED": "0"}}),
        ([], {}),
    ],
)
def test_what_is_never_blocked(send, ana, lines, options):
    assert "decision" not in send(*lines, **options)
    assert ana.faults() == ""


def test_a_cache_with_minutes_left_is_not_blocked(send, ana):
    """Not a parameter above: those are made when the tests are collected, and age while the others run."""
    assert "decision" not in send(reply(50, 150_000))
    assert ana.faults() == ""


def test_a_cold_cache_is_told_to_the_user_at_most_once_an_hour(send):
    warned = send(reply(6, 150_000, "5m"))
    assert "cold" in warned.notice
    assert warned.context == ""
    assert send(reply(7, 160_000, "5m")) == {}


def test_size_is_told_at_250_000_tokens_and_each_50_000_more(send):
    sizes = [249_000, 251_000, 299_000, 300_000, 320_000]
    assert [bool(send(reply(0, tokens)).notice) for tokens in sizes] == [False, True, False, True, False]


def test_turning_the_block_off_leaves_the_warning(send, ana):
    ana.recall("block-idle", "false")
    heard = send(reply(90, 150_000))
    assert "decision" not in heard
    assert "cold" in heard.notice
