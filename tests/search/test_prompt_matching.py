import pytest

REFUNDS, WEBHOOKS, DATABASE, CHINESE, JAPANESE = (f"aaaa000{n}" for n in range(1, 6))
NOTES = {
    REFUNDS: "[gotcha] Split refunds can lose a cent\n  Each line is rounded alone. Run the tests before you commit.",
    WEBHOOKS: "[rule] Webhook retries must be idempotent\n  Stripe redelivers an event for up to three days.",
    DATABASE: "[gotcha] Start the database first\n  Otherwise: `psycopg2.OperationalError: connection refused`."
    " Tests then fail with an AssertionError in a file that is not found.",
    CHINESE: "[gotcha] 退款重试必须幂等\n  支付网关超时后会重复发送请求。",
    JAPANESE: "[gotcha] キャッシュの有効期限は秒単位です\n  ミリ秒を渡してはいけません。",
}
SUBJECTS = ("Invoices", "Avatars", "Coupons", "Exports", "Labels")
TRAITS = ("are cached for a day", "need a tenant", "are signed", "use UTC", "are built at night")
OTHERS = {f"bbbb00{i}{j}": f"{a} {b}" for i, a in enumerate(SUBJECTS) for j, b in enumerate(TRAITS)}


def write_notes(person, notes, kb="earlier"):
    entries = [f"- **2026-01-05** [id:{note_id}]: {text}\n" for note_id, text in notes.items()]
    person.write(person.kb / kb / "memories-ben.md", "".join(entries))


def brought(person, *arguments):
    return [each["id"] for each in person.json("explain", *arguments)["delivered"]]


def after_failure(person, error):
    session = str(abs(hash(error)))
    person.opening(session)
    return person.tool("Bash", "PostToolUseFailure", session, error=error, command="make check").context


@pytest.mark.parametrize("notes", [{WEBHOOKS: NOTES[WEBHOOKS]}, NOTES, NOTES | OTHERS], ids=len)
def test_a_natural_prompt_brings_its_note_from_a_kb_of_any_size(ana, notes):
    write_notes(ana, notes)
    ana.opening("one")
    assert not ana.prompt("add a webhook for shipping notices").context
    context = ana.prompt("I need to change how the webhook handler retries, can you take a look").context
    assert WEBHOOKS in context
    assert context.count("[id:") == 1


def test_one_relevant_sentence_in_a_long_prompt_is_enough(ana):
    write_notes(ana, NOTES | OTHERS)
    plans = "Marketing wants a landing page by Friday. The design is in Figma, and the copy is in a shared doc. "
    question = "Also, why do split refunds lose a cent? "
    log = "".join(f"12:00:{n} worker {n} picked up a job\n" for n in range(280))
    assert brought(ana, "--prompt", f"{plans}{question}Finally, bump the version and tag it.") == [REFUNDS]
    assert brought(ana, "--prompt", f"{log}{question}\n{log}") == [REFUNDS]
    assert brought(ana, "--prompt", plans + log) == []


def test_prompts_in_unspaced_scripts(ana):
    write_notes(ana, NOTES)
    assert brought(ana, "--prompt", "我需要修改退款的重试逻辑，帮我看一下") == [CHINESE]
    assert brought(ana, "--prompt", "キャッシュの有効期限を変更してください") == [JAPANESE]
    assert brought(ana, "--prompt", "请帮我写一个登录页面") == []
    assert brought(ana, "--prompt", "ログイン画面を作ってはいけません") == []


def test_everyday_prompts_bring_nothing_even_if_a_note_has_their_words(ana):
    write_notes(ana, NOTES | {"cccc0001": "Run the tests, fix the build, commit this and carry on, yes please"})
    ana.opening("one")
    for prompt in ["carry on", "run the tests", "commit this", "yes please", "fix the build", "refunds", "???"]:
        assert "[id:" not in ana.prompt(prompt).context, prompt


def test_words_that_any_project_uses_bring_nothing_from_a_long_note(ana):
    body = " ".join(OTHERS.values()) + ". Update the config value, then return the result to the user."
    write_notes(ana, NOTES | {"cccc0001": f"Blockquotes must wrap nested lists\n  {body}"})
    assert brought(ana, "--prompt", "can you update the config so that we return the result?") == []
    assert brought(ana, "--prompt", "a nested list in a blockquote is not wrapped") == ["cccc0001"]


def test_two_words_bring_a_note_only_if_they_stand_together(ana):
    write_notes(
        ana, {"cccc0001": "Upload size limit is 10 MB\n  nginx rejects larger bodies before the app sees them."}
    )
    assert brought(ana, "--prompt", "upload the logo to the app store") == []
    assert brought(ana, "--prompt", "uploads of that size are too slow for customers") == ["cccc0001"]


def test_retired_notes_neither_come_nor_hide_the_current_one(ana):
    versions = {f"{n:04x}aaaa": f"[supersedes:{n - 1:04x}aaaa] Upload quota is {n} files" for n in range(1, 40)}
    write_notes(ana, versions | {"cccc0001": "[supersedes:0027aaaa] The upload quota depends on the tenant's plan"})
    assert brought(ana, "--prompt", "what is the upload quota?") == ["cccc0001"]


def test_a_readmes_prose_comes_but_not_its_lists_of_names(ana):
    ana.write(
        ana.kb / "earlier" / "README.md",
        "---\nname: Ledger export\nsummary: The ledger export\n---\n\n## Key files\n\n- The ledger export\n\n"
        "## Checklist\n\n- [ ] Ledger export\n\n## Architecture\n\n### Ledger export\n\nThe ledger export streams.\n",
    )
    delivered = ana.json("explain", "--prompt", "speed up the ledger export")["delivered"]
    assert [each["title"] for each in delivered] == ["The ledger export streams."]


def test_explain_names_a_near_miss(ana):
    write_notes(ana, NOTES)
    report = ana.json("explain", "--prompt", "draw a bar chart of monthly Stripe payouts for the marketing event")
    assert [(each["id"], each["why"].partition(" (")[0]) for each in report["dropped"]] == [
        (WEBHOOKS, "too weak a match")
    ]


def test_an_error_deep_in_a_log_brings_the_note_that_quotes_it(ana):
    write_notes(ana, NOTES | OTHERS)
    frames = "".join(f'  File "/app/src/layer{n}.py", line {n}, in call\n    return inner()\n' for n in range(200))
    error = 'psycopg2.OperationalError: connection to server at "localhost", port 5432 failed: Connection refused'
    assert DATABASE in after_failure(ana, f"Exit code 1\n{frames}{error}\n{frames}1 failed in 0.3s\nmake: *** Error 1")


def test_ordinary_failures_bring_nothing(ana):
    write_notes(ana, NOTES)
    for error in [
        "Exit code 1",
        "Exit code 127\nbash: line 1: foo: command not found",
        "Exit code 2\nls: cannot access 'x': No such file or directory",
        "Exit code 1\nE   AssertionError: assert 1 == 2\nFAILED tests/test_split_refunds.py::test_cent\n1 failed",
        "String to replace not found in file.",
    ]:
        assert after_failure(ana, error) == "", error


def test_matching_a_prompt_loads_no_slow_module(ana):
    write_notes(ana, NOTES)
    code = "import sys, kb_recall.search.wording; print(*sys.modules)"
    bare = ana.run(ana.scripts / "python", "-c", code.replace(", kb_recall.search.wording", "")).stdout.split()
    loaded = set(ana.run(ana.scripts / "python", "-c", code).stdout.split()).difference(bare)
    assert not loaded & {"dataclasses", "rapidfuzz", "numpy"}


def test_a_kind_of_file_that_many_notes_name_in_passing_brings_only_the_note_about_it(ana):
    passing = {f"cccc000{n}": f"Generator {n} is slow\n  It also writes AGENTS.md." for n in range(6)}
    write_notes(ana, passing | {"dddd0001": "AGENTS.md is generated"})
    assert brought(ana, "--file", "AGENTS.md") == ["dddd0001"]


def test_dotfiles_and_typescript_imports_in_a_notes_text_count_as_files(ana):
    write_notes(ana, {"cccc0001": "Keep `.gitattributes` on LF", "dddd0001": "Import ../harness/watch.js in tests"})
    assert brought(ana, "--file", ".gitattributes") == ["cccc0001"]
    assert brought(ana, "--file", "tests/harness/watch.ts") == ["dddd0001"]


def test_reading_a_file_in_a_command_brings_its_note_but_staging_it_does_not(ana):
    write_notes(ana, {"cccc0001": "src/pay.py counts in cents"})
    assert brought(ana, "--command", "git add src/pay.py && git commit -m 'Tidy src/pay.py'") == []
    assert brought(ana, "--command", "git add -A && sed -n 1,9p src/pay.py") == ["cccc0001"]
