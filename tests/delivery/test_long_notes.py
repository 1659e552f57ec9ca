"""Of a note that is longer than its room come the title, the lesson or decision, and the part that matched."""

import random
import re

import pytest

from kb_recall.delivery import excerpts
from kb_recall.safe_text import CUT_MARK, size

FILLER = " ".join(f"Meeting {number} went over the plan again." for number in range(30))
LESSON = f"""## Context

{FILLER}

## What I Learned

- Modals must always be dismissable. {FILLER}
- Share the refresh promise, since a flag races. {FILLER}

## Key Files

- `src/pay.py` — racy refresh flag
- `src/modal.py` — the backdrop
"""
DECISION = f"""Status: accepted

## Context

{FILLER}

## Considered Options

### Redis

It would keep sessions across restarts, as src/pay.py needs. {FILLER}

## Decision Outcome

Chosen option: Postgres, which we run already. {FILLER}
"""


def test_a_file_brings_the_lesson_about_it_and_never_the_list_of_files():
    shown = excerpts.excerpt(LESSON, 500, "", "src/pay.py")
    assert "Share the refresh promise" in shown
    assert "Key Files" not in shown
    assert "Modals must always" in excerpts.excerpt(LESSON, 300, "", "src/other.py")


@pytest.mark.parametrize("room", [200, 300, 900])
@pytest.mark.parametrize(("words", "path"), [("use redis for sessions", ""), ("", "src/pay.py"), ("", "")])
def test_an_option_comes_only_under_its_heading_and_with_the_decision(room, words, path):
    shown = excerpts.excerpt(DECISION, room, words, path)
    assert "Chosen option: Postgres" in shown
    assert ("keep sessions" in shown) == ("## Considered Options\n  ### Redis" in shown) == bool(words or path)


def test_a_label_speaks_only_for_its_own_paragraph_and_a_heading_on_files_may_hold_lessons():
    note = f"Files: src/pay.py\n\nRetry twice at most. {FILLER}\n\n## Large files\n\n- Stream the uploads. {FILLER}"
    assert "Retry twice at most" in excerpts.excerpt(note, 200, "", "src/pay.py")
    assert "Stream the uploads" in excerpts.excerpt(note, 200, "upload", "src/pay.py")


def test_an_excerpt_keeps_within_its_room():
    chance = random.Random(1)
    pieces = [*LESSON.split("\n"), *DECISION.split("\n"), "```", "Fix: this", "長い" * 300, "😀" * 500, "x" * 900]
    for _ in range(200):
        room = chance.randint(60, 1000)
        shown = excerpts.excerpt("\n".join(chance.choices(pieces, k=8)), room, "redis flag", "src/pay.py")
        assert size(shown) <= room
        assert shown.endswith(CUT_MARK)


@pytest.mark.parametrize("separator", [" ", "\n\n"])
def test_a_prompt_a_command_and_an_error_bring_the_part_that_they_match(ana, separator):
    ana.recall("init")
    ana.opening("one")
    facts = ["Run alembic only after the snapshot.", "ZebraTimeoutError means a dead pooler.", "Kafka offsets reset."]
    text = separator.join(["[gotcha] Release week.", *(part for fact in facts for part in (FILLER, fact))])
    note = ana.save(text, "--command", "alembic", "--keyword", "ZebraTimeoutError", "--keyword", "kafka")
    replies = [
        ana.tool("Bash", command="alembic upgrade head", agent_id="a"),
        ana.tool("Bash", "PostToolUseFailure", command="make", error="ZebraTimeoutError: no", agent_id="b"),
        ana.prompt("what happens to kafka here?"),
    ]
    for reply, fact in zip(replies, facts, strict=True):
        assert f"[id:{note}] [gotcha] Release week." in reply.context
        assert fact in reply.context
        assert CUT_MARK in reply.context
        assert "expand_ids" in reply.context
        assert len(reply.context) < 1300


def test_a_note_that_an_opening_cut_comes_once_more_for_what_was_left_out(ana):
    ana.recall("init")
    ana.save(f"[decision] Sessions live in one place\n{DECISION}", "--keyword", "redis", "--keyword", "postgres")
    opening = ana.opening("one")
    assert "Chosen option: Postgres" in opening
    assert len(opening) < 2000
    assert ana.prompt("so it is postgres").context == ""
    assert re.search(r"(?s)### Redis.*Chosen option", ana.prompt("why not redis?").context)
    assert ana.prompt("why not redis?").context == ""


def test_a_search_says_that_a_match_is_in_an_option_and_a_cut_load_says_how_to_read_on(ana):
    note = ana.save(f"[decision] Where state lives\n{DECISION}")
    with ana.server() as server:
        assert "(Considered Options > Redis) " in server.call("search_features", query="restarts")
        assert "Considered" not in server.call("search_features", query="postgres")
        assert f"recall show {note}" in server.call("load_feature_context", expand_ids=[note], max_chars=500)
