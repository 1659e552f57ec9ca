"""A command that exits 0 may have failed all the same."""

import json
import random

import pytest
from support.agents import Claude, Codex, Copilot, Cursor, Gemini, VsCode, each_host

from kb_recall.shell import hidden_failure

PYTEST = "FAILED tests/test_pay.py::test_rounding - QUOTA_EXCEEDED\n1 failed, 3 passed in 0.12s\n"
FAILING = [
    ("uv run pytest -q 2>&1 | tail -1", "\x1b[31m===== \x1b[1m2 failed\x1b[0m, 3 passed in 0.12s =====\r\n"),
    ("pytest -v | grep -n FAILED", "12:tests/test_pay.py::test_cent FAILED   [ 50%]"),
    ("python -m unittest; echo done", "Ran 3 tests in 0.001s\n\nFAILED (failures=1)\ndone"),
    ("go test ./... | tail -2", "FAIL\texample.com/shop/pay\t0.004s\nok  \texample.com/shop/tax\t0.002s"),
    ("go build ./... 2>&1 | head", "# example.com/shop\n./pay.go:12:2: undefined: charge"),
    ("mise run test || true", "[test] --- FAIL: TestCharge (0.00s)"),
    ("npm test 2>&1 | tail -4", "Tests:       1 failed, 8 passed, 9 total\nTime:        0.4 s"),
    ("npx vitest run | tail", " Test Files  1 failed | 2 passed (3)"),
    ("pnpm -r build | tail", "apps/web build: src/pay.ts(3,7): error TS2322: Type 'string' is not 'number'."),
    ("npx tsc --pretty | head -1", "src/pay.ts:3:7 - error TS2322: Type 'string' is not assignable"),
    ("npx eslint . | tail -2", "✖ 2 problems (1 error, 1 warning)"),
    ("cargo test 2>&1 | tail -3", "test result: FAILED. 3 passed; 1 failed; 0 ignored"),
    ("cargo build 2>&1 | head -1", "error[E0308]: mismatched types"),
    ("ruff check | tail -2", "Found 2 errors.\n[*] 1 fixable with the `--fix` option."),
    ("mypy . | tail -1", "Found 1 error in 1 file (checked 9 source files)"),
    ("make 2>&1 | tail -1", "make: *** [Makefile:3: all] Error 1"),
    ("just check | tail -1", "error: Recipe `check` failed on line 4 with exit code 1"),
    ("./gradlew test | tail", "BUILD FAILED in 3s"),
    ("mvn -q test | tail", "[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 0"),
    ("bundle exec rspec | tail", "4 examples, 1 failure"),
    ("python app.py 2>&1 | tail -1", "ModuleNotFoundError: No module named 'yaml'"),
    ("pytest > out.log 2>&1; tail out.log", PYTEST),
    ("pytest | tail && docker logs api", PYTEST),
    ("pytest; docker logs api", PYTEST),
    ("docker logs api && pytest && rm -f run.log", PYTEST),
    ("pytest > out.log && cat out.log", PYTEST),
    ("cc m.c 2>&1 | head -1", "m.c:(.text+0x5): undefined reference to `zstd_compress'"),
    ("bash -lc 'cd api && pytest | tail'", PYTEST),
    ("git show && pytest | tail", f"commit 1a2b3c4d\nAuthor: Ana\n\n    Pay\n{PYTEST}"),
    ("git commit -m Pay 2>&1 | tail", "ruff.....................................Failed"),
]
PASSING = [
    ("cargo test | tail", "test error_is_shown ... ok\ntest result: ok. 4 passed; 0 failed; 0 ignored"),
    ("pytest -v | tail", "tests/test_error.py::test_failed_login[FAILED] PASSED\n=== 3 passed, 1 xfailed in 1s ==="),
    ("pytest -s | tail", "Traceback (most recent call last):\nValueError: expected\n=== 3 passed in 0.1s ==="),
    ("go test -v | tail", "=== RUN   TestError\n    pay_test.go:9: error: boom\n--- PASS: TestError (0.00s)\nPASS"),
    ("npx jest | tail", "✓ says Error: FAIL when 1 failed (2 ms)\nTests:       9 passed, 9 total"),
    ("bun test 2>&1 | tail", "error: queue is full\n 12 pass\n 0 fail"),
    ("npx eslint . | tail", "  3:1  warning  Unexpected console\n✖ 1 problem (0 errors, 1 warning)"),
    ("ruff check --fix | tail", "Found 2 errors (2 fixed, 0 remaining)."),
    ("npx tsc | tail", "Found 0 errors."),
    ("mvn test | tail", "[INFO] Tests run: 4, Failures: 0, Errors: 0\n[INFO] BUILD SUCCESS"),
    ("make && git show", "commit 1a2b3c4d\nAuthor: Ana\n\n    FAILED tests/a.py::test_a\n\n    1 failed in 0.1s\n"),
    ("git commit -qm 'error TS2322: mend it' && git log -1 --format=%s", "error TS2322: mend it"),
    ("node serve.js", "Error: retrying, and then it worked"),
]
PRINTING = [
    "cat ci.log",
    "cd logs && tail -50 ci.log | grep -A3 FAILED || true",
    "git show HEAD:ci.log",
    "git -C api log -3 | head",
    "gh run view 7 --log-failed | tail",
    "docker compose logs api | tail",
    "bash -lc 'sed -n 1,20p ci.log'",
    "find . -name '*.log' | xargs cat",
    "python3 -c \"print(open('ci.log').read())\"",
    "grep -r 'pytest | tail' docs",
    "make lint && cat ci.log",
    "npm install && cat *.log",
    "npm install; tail -20 < ci.log",
    "npm install && gh run view 7 --log-failed | tail",
    "npm install && docker exec api cat /var/log/ci.log",
    "pytest --version; cat ../old.log",
    "iconv -f utf16 ci.log",
]


@pytest.mark.parametrize(("line", "output"), FAILING)
def test_a_failure_is_told_by_its_output(line, output, tmp_path):
    (tmp_path / "out.log").write_text(output)
    assert hidden_failure.is_shown(line, output, str(tmp_path))


@pytest.mark.parametrize(("line", "output"), PASSING)
def test_a_run_that_passed_may_speak_of_errors(line, output, tmp_path):
    assert not hidden_failure.is_shown(line, output, str(tmp_path))


@pytest.mark.parametrize("line", PRINTING)
def test_printing_a_log_is_no_failure(line, tmp_path):
    (tmp_path / "ci.log").write_text(PYTEST)
    assert not hidden_failure.is_shown(line, PYTEST, str(tmp_path))


def test_a_verdict_is_found_after_any_amount_of_any_output(tmp_path):
    pieces = " ".join(output for _, output in PASSING).split(" ")
    chance = random.Random(1)
    for count in (0, 10, 1000, 300_000):
        noise = " ".join(chance.choices(pieces, k=count))
        assert hidden_failure.is_shown("pytest | cat", f"{noise}\n{PYTEST}", str(tmp_path))


def finished(agent, command, output):
    event, fields = {
        Claude: ("PostToolUse", {"tool_response": {"stdout": "", "stderr": output}}),
        Codex: ("PostToolUse", {"tool_response": output}),
        VsCode: ("PostToolUse", {"tool_response": output}),
        Gemini: ("AfterTool", {"tool_response": {"llmContent": f"Output: {output}\nProcess Group PGID: 1"}}),
        Cursor: ("postToolUse", {"tool_output": json.dumps({"output": output, "exitCode": 0})}),
        Copilot: ("postToolUse", {"toolResult": {"textResultForLlm": f"{output}\n<exited with exit code 0>"}}),
    }[type(agent)]
    if isinstance(agent, Copilot):
        return str(agent.send(event, toolName=agent.shell_tool, toolArgs={"command": command}, **fields))
    return str(agent.send(event, tool_name=agent.shell_tool, tool_input={"command": command}, **fields))


@each_host
def test_every_host_gets_the_note_for_a_piped_failure(ana, host):
    ana.recall("config", "opening", "false")
    ana.save("[bug] Empty the scratch volume", "--keyword", "QUOTA_EXCEEDED")
    agent = host(ana)
    assert "scratch volume" not in finished(agent, "cat ci.log", PYTEST)
    assert "scratch volume" in finished(agent, "pytest 2>&1 | tail -20", PYTEST)
    assert not ana.faults()


def test_setup_mends_hooks_that_report_only_git_commands(ana):
    ana.recall("setup", "--host", "claude")
    path = ana.home / ".claude/settings.json"
    current = path.read_text()
    settings = json.loads(current)
    settings["hooks"]["PostToolUse"][0]["hooks"][0]["if"] = "Bash(git *)"
    path.write_text(json.dumps(settings))
    assert "out of date: hooks" in ana.recall("doctor", code=None)
    ana.recall("setup", "--host", "claude")
    assert json.loads(path.read_text()) == json.loads(current)
