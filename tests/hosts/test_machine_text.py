import random

import pytest

from kb_recall.hosts.machine_text import persons_words

ABOUT_REFUNDS = "why do split refunds lose a cent?"
BLOCKS = [
    f"<system-reminder>\n{ABOUT_REFUNDS}\n</system-reminder>",
    f'<cross-session-message from="uds:1" from-name="ben">\n{ABOUT_REFUNDS}\n</cross-session-message>',
    f"[SYSTEM NOTIFICATION - NOT USER INPUT]\nAn event.\n\n<task-notification>{ABOUT_REFUNDS}</task-notification>",
    "<task-notification>\nDone\n</task-notification>\nRead the output file to retrieve the result: /tmp/a b.output\n",
    "<task-notification>\nDone\n</task-notification>\nFull transcript available at: /tmp/a.output\n",
    f"<bash-stdout> {ABOUT_REFUNDS}</bash-stdout>",
    f"<ide_selection>{ABOUT_REFUNDS}</ide_selection>",
    f"<subagent_notification>{ABOUT_REFUNDS}</subagent_notification>",
    f"<system_notification>{ABOUT_REFUNDS}</system_notification>",
    f"<hook_context>{ABOUT_REFUNDS}</hook_context>",
]
UNCLOSED = [
    f"[SYSTEM NOTIFICATION - NOT USER INPUT]\n{ABOUT_REFUNDS}",
    f"  <system-reminder>{ABOUT_REFUNDS}",
    f"Another Claude session sent a message:\n{BLOCKS[1]}\nIt was not typed by your user.",
    f"This session is being continued from a previous conversation. {ABOUT_REFUNDS}",
    '{"task_id":"b1","description":"split refunds","task_type":"local_bash"}',
]


@pytest.mark.parametrize("message", [*BLOCKS, *UNCLOSED, "\n\n".join(BLOCKS + UNCLOSED[:1])])
def test_a_machines_message_has_no_words_of_the_person(message):
    assert persons_words(message) == ""


@pytest.mark.parametrize("block", BLOCKS)
def test_the_words_around_a_block_stay(block):
    assert persons_words(f"{block}\nfix it") == "fix it"
    assert persons_words(f"fix it {block}") == "fix it"
    assert persons_words(f"fix\n{block} it").split() == ["fix", "it"]


@pytest.mark.parametrize(
    "message",
    [
        "why is there a <system-reminder> in the log?",
        "strip `<system-reminder>` up to `</system-reminder>`",
        "<system-reminder> tags keep showing up.\n\nWhy?",
        "Two things:\n<task-notification>, what is that?",
        "Full transcript available at: the wiki",
        "<div>is this centred?</div>",
        "I see this:\nOperation stopped by hook: busy",
    ],
)
def test_a_person_may_speak_of_such_text(message):
    assert persons_words(message) == message


def test_a_tag_that_is_spoken_of_is_not_closed_by_a_later_block(ana):
    ana.write(ana.kb / "earlier/memories-ben.md", "- **2026-01-05** [id:aaaa0001]: Split refunds can lose a cent\n")
    ana.opening("one")
    prompt = f"<system-reminder> tags show up. Anyway, {ABOUT_REFUNDS}\n<system-reminder>Monday</system-reminder>"
    assert "aaaa0001" in ana.prompt(prompt).context


def test_nothing_is_ever_added_to_a_message():
    choices = random.Random(1).choices
    pieces = ["<system-reminder>", "</system-reminder>", "[SYSTEM NOTIFICATION", "<ide_x ", "</ide_x>", "\n", "`", "a"]
    for _ in range(500):
        message = "".join(choices(pieces, k=8))
        characters = iter(message)
        assert all(character in characters for character in persons_words(message)), message


def test_a_machines_prompt_brings_no_note_and_counts_for_no_reminder(ana):
    ana.write(ana.kb / "earlier/memories-ben.md", "- **2026-01-05** [id:aaaa0001]: Split refunds can lose a cent\n")
    ana.recall("config", "save_reminder_prompts", "2")
    ana.opening("one")
    for block in BLOCKS[:5]:
        assert ana.prompt(block).context == ""
    assert ana.json("explain", "--prompt", BLOCKS[0])["delivered"] == []
    assert ana.prompt(f"{BLOCKS[0]}\ncarry on").context == ""
    context = ana.prompt(f"<system-reminder>It is Monday.</system-reminder>\n{ABOUT_REFUNDS}").context
    assert "aaaa0001" in context
    assert "save_memory" in context
