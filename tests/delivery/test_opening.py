import json

from kb_recall.safe_text import size


def fill(person, kb, count, tag="bug", body="Some detail that takes room. " * 6, first_id=0x10000000):
    entries = (f"- **2026-09-02** [id:{first_id + n:x}]: [{tag}] Old {kb} {n} 🧾🧾🧾\n  {body}\n" for n in range(count))
    person.write(person.kb / kb / f"memories-{tag}.md", "\n".join(entries))


def test_the_kb_arrives_in_each_fresh_context_and_only_there(ana):
    ana.save("[gotcha] A warning")
    ana.save("[idea] An idea")
    assert "An idea" in ana.hook("SessionStart", source="startup").context
    assert ana.prompt() == ana.hook("SessionStart", source="resume") == {}
    assert ana.hook("SessionStart", "forked", source="fork").context == ana.prompt(session="forked").context == ""
    assert "An idea" in ana.hook("SessionStart", source="compact").context
    assert "An idea" in ana.hook("SessionStart", "two", source="clear").context
    subagent = ana.hook("SubagentStart", agent_id="a1").context
    assert "A warning" in subagent
    assert "An idea" not in subagent
    assert ana.hook("SubagentStart", agent_id="a1") == ana.prompt() == {}


def test_the_first_prompt_opens_when_no_start_event_came(ana):
    ana.save("[gotcha] A warning")
    payload = json.dumps({"session_id": "s", "prompt": "hello"})
    reply = json.loads(ana.recall("prompt", stdin=payload))
    assert "A warning" in reply["hookSpecificOutput"]["additionalContext"]
    assert reply["systemMessage"] == "recall: shop/pay, 1 note; 1 delivered"


def test_a_crowded_kb_stays_under_the_cap_keeps_the_newest_warning_and_counts_the_rest(ana):
    ana.recall("init")
    fill(ana, "pay", 499, "gotcha")
    ana.write(ana.kb / "pay/memories-big.md", "- **2026-09-03** [id:ffff0000]: [gotcha] Huge\n  " + "🧾word " * 10_000)
    ana.save("[gotcha] Never run the backfill twice")
    opening, report = ana.opening(), ana.json("explain")
    assert 7000 < size(opening) <= 8000
    assert "Never run the backfill twice" in opening
    assert f"Not shown in full: {501 - len(report['delivered'])} more" in opening
    assert size(ana.hook("SubagentStart", agent_id="a1").context) <= 2000
    ana.recall("config", "opening_chars", "50000")
    assert 9000 < size(ana.opening()) <= 10_000


def test_the_order_of_an_opening(ana):
    ana.recall("init", "Other", "--branch", "feat/other", "--summary", "Index line")
    ana.save("[idea] Recent note")
    ana.save("[rule] Branch rule")
    ana.save("[rule] Project rule", "--feature", "_project")
    ana.save("[preference] Personal taste")
    ana.save("[rule] Always on", "--always", "--feature", "other")
    ana.save("[handoff] Old handoff")
    ana.save("[handoff] New handoff")
    opening = ana.opening()
    order = [
        "save_memory",
        "New handoff",
        "Always on",
        "Branch rule",
        "Recent note",
        "Project rule",
        "Personal",
        "Index line",
    ]
    assert sorted(order, key=opening.index) == order
    assert "Handoff from Ana, " in opening
    assert "Old handoff" not in ana.titles()


def test_the_branch_keeps_most_of_the_budget_and_all_that_others_leave(ana):
    ana.recall("init")
    fill(ana, "pay", 200)
    assert ana.json("explain")["spent"]["pay (this branch)"] > 7000
    for number, kb in enumerate(("_project", "_personal")):
        fill(ana, kb, 200, "gotcha", first_id=0x20000000 + number * 1000)
    for number in range(12):
        ana.save(f"[rule] Standing {number} " + "word " * 40, "--always", "--feature", "_project")
    report = ana.json("explain")
    assert report["spent"]["pay (this branch)"] >= 4800
    assert [heading.split()[0] for heading in report["spent"]] == ["Always", "pay", "_project", "_personal"]
    assert report["chars"] <= 8000


def test_a_pinned_note_is_in_every_opening_however_old(ana):
    ana.recall("init")
    fill(ana, "pay", 300)
    assert "Old pay 299" not in ana.opening()
    ana.recall("edit", f"{0x10000000 + 299:x}", "--pin")
    assert "Old pay 299" in ana.opening()


def test_a_note_that_the_model_saved_or_loaded_is_not_sent_back(ana, server):
    ana.recall("init", "Other", "--branch", "feat/other")
    ana.save("[gotcha] Loaded", "--feature", "other", "--keyword", "ledger")
    ana.opening("one")
    for tool, arguments in (
        ("save_memory", {"content": "[gotcha] Saved", "slug": "other", "keywords": ["ledger"]}),
        ("load_feature_context", {"slug": "other"}),
    ):
        ana.hook("PreToolUse", tool_name=f"mcp__recall__{tool}", tool_input=arguments)
        response = [{"type": "text", "text": server.call(tool, **arguments)}]
        ana.hook("PostToolUse", tool_name=f"mcp__recall__{tool}", tool_input=arguments, tool_response=response)
    assert ana.prompt("the ledger") == {}
    assert "Loaded" in ana.prompt("the ledger", session="two").context


def test_reminders_come_after_8_and_16_prompts_and_a_save_starts_the_count_again(ana):
    ana.recall("init")
    ana.opening("one")
    heard = [ana.prompt().context for _ in range(16)]
    assert [number for number, text in enumerate(heard, 1) if "save_memory" in text] == [8, 16]
    assert [number for number, text in enumerate(heard, 1) if "report_miss" in text] == [16]
    for number in range(10):
        if number == 5:
            ana.save("[bug] Saved at last")
        assert ana.prompt() == {}


def test_long_work_and_commits_bring_the_save_reminder(ana):
    ana.register(save_reminder_tool_calls=5).opening("one")
    heard = [ana.tool("Bash", command="ls").context for _ in range(6)]
    assert [bool(text) for text in heard] == [False] * 4 + [True, False]
    commit = {"event": "PostToolUse", "command": "cd x && git -C . commit -m done"}
    assert ana.tool("Bash", event="PostToolUse", command="git log --grep commit") == {}
    assert "save_memory" in ana.tool("Bash", **commit).context
    assert ana.tool("Bash", **commit) == {}


def test_deliveries_can_be_turned_off(ana):
    ana.save("[gotcha] A warning", "--command", "make", "--guard")
    assert ana.hook("SessionStart", env={"RECALL_DISABLE": "1"}) == {}
    ana.register(opening=False, guards=False, match_commands=False)
    assert ana.opening() == ""
    assert ana.tool("Bash", command="make") == {}


def test_the_cache_can_be_deleted_or_corrupted_at_any_moment(ana, server):
    server.call("save_memory", content="[gotcha] First")
    ana.delete_cache()
    assert "First" in ana.opening("one")
    server.call("save_memory", content="[gotcha] Second")
    assert "Second" in ana.opening()
    server.close()
    for path in (ana.store / ".cache").rglob("*.db"):
        path.write_bytes(path.read_bytes()[:4096] + b"junk" * 20_000)
    assert "Second" in ana.hook("SessionStart", source="compact").context
    assert ana.titles() == ["Second", "First"]
