"""A command trigger is a regex, but people paste commands."""

import pytest


@pytest.mark.parametrize(
    "command",
    [
        "pip install -e .[dev]",
        "rm -rf $BUILD_DIR",
        "curl -X DELETE api/users?all=1",
        "kill $(cat app.pid)",
        "rm db/*.bak",
        "git reset --hard HEAD^",
    ],
)
def test_a_guard_stops_the_command_that_it_was_saved_with(ana, command):
    ana.save("[constraint] Ask the release manager first", "--guard", "--command", command)
    assert "release manager" not in ana.recall("explain", "--text", "--command", "pip list")
    assert ana.tool("Bash", command=f"cd src && {command}").decision == "deny"


@pytest.mark.parametrize(
    "pasted",
    ["$ make deploy", "`make deploy`", "make deploy\n", "make deploy ", "  make deploy", "make deploy  # Bo's job"],
)
def test_what_came_along_with_the_command_is_passed_over(ana, pasted):
    ana.save("[constraint] Ask the release manager first", "--guard", "--command", pasted)
    assert ana.tool("Bash", command="make deploy").decision == "deny"


@pytest.mark.parametrize(
    ("pattern", "other"), [("rm ", "rmdir build"), (" kill", "pkill node"), ('echo "a # b"', 'echo "a c"')]
)
def test_a_space_or_a_quoted_sign_still_narrows_a_pattern(ana, pattern, other):
    ana.save("[gotcha] Ask the release manager first", "--command", pattern)
    assert "release manager" not in ana.tool("Bash", command=other).context
    assert "release manager" in ana.tool("Bash", command=f"{pattern.strip()} x").context


QUOTINGS = [
    ['pip install -e ".[dev]"', "pip install -e '.[dev]'", "pip install -e .[dev]"],
    ['psql -c "DROP TABLE users"', "psql -c 'DROP TABLE users'"],
    ['make ENV="prod" deploy', "make ENV='prod' deploy", "make ENV=prod deploy"],
    ['git commit -m "wip"', "git commit -m 'wip'", "git commit -m wip"],
    ['find . -name "*.db" -delete', "find . -name '*.db' -delete", r"find . -name \*.db -delete"],
    ['NODE_ENV="prod" npm run migrate', "NODE_ENV='prod' npm run migrate", "NODE_ENV=prod npm run migrate"],
    ["NODE_ENV=prod npm run migrate", 'NODE_ENV="prod" npm run migrate'],
    ['cd "infra" && terraform apply', "cd 'infra' && terraform apply"],
    ['psql -d "shop" < reset.sql', "psql -d 'shop' < reset.sql"],
    ["""curl -d '{"force":true}' x/reset""", r'curl -d "{\"force\":true}" x/reset'],
    ["sed -i '' 's/a/b/' f.txt", 'sed -i "" s/a/b/ f.txt'],
    ['git commit --author="Ana B"', "git commit '--author=Ana B'"],
    ['echo "3" > drop_caches', "echo '3' >drop_caches"],
    ['git push origin "main"', "git -C src push origin main"],
]


@pytest.mark.parametrize("quotings", QUOTINGS, ids=lambda quotings: quotings[0])
def test_a_guard_stops_its_command_however_that_is_quoted(ana, quotings):
    ana.save("[constraint] Ask the release manager first", "--guard", "--command", quotings[0])
    for number, command in enumerate(quotings):
        assert ana.tool("Bash", session=f"talk-{number}", command=command).decision == "deny", command


@pytest.mark.parametrize(
    ("pattern", "meant", "other"),
    [
        ('rm -rf "/"', "rm -rf /", "rm -rf /tmp/x"),
        ('psql -c "DELETE FROM users"', "psql -c 'DELETE FROM users'; ls", "psql -c 'DELETE FROM users WHERE id = 1'"),
        ('git push.*"main"', "git push -u origin main", "git push -u origin feat/domain"),
        ('rm -rf .*"/"', "rm -rf /", "rm -rf build/"),
        ('git checkout "."', "git checkout .", "git checkout -"),
        ('psql -c "DROP TABLE', "psql -c 'DROP TABLE x'", "psql -c 'DROP INDEX x'"),
        ('make "a"|make "b"', "make a", "make all"),
        ('psql -c "DROP .*"', "psql -c 'DROP TABLE x'", "psql -c 'SELECT 1'"),
        ('git commit -m ""', "git commit -m ''", "git commit -m 'Fix'"),
        ('make "?x"? now', 'make "x" now', "make y now"),
        ('"all"', 'make "all"', "make all"),
    ],
)
def test_quotes_still_narrow_a_pattern(ana, pattern, meant, other):
    ana.save("[gotcha] Ask the release manager first", "--command", pattern)
    assert "release manager" not in ana.tool("Bash", command=other).context
    assert "release manager" in ana.tool("Bash", command=meant).context


def test_a_note_comes_once_though_both_readings_match(ana):
    ana.save("[gotcha] Keep the cache", "--command", "rm -rf build/*")
    assert ana.tool("Bash", command="rm -rf build/*").context.count("Keep the cache") == 1


def test_a_command_that_is_no_regex_is_given_back_as_one(ana):
    pattern = ana.refusal("save", "Use clang", "--command", "g++ -O2").rpartition("write: ")[2].strip()
    ana.save("Use clang", "--command", pattern)
    assert "Use clang" in ana.tool("Bash", command="g++ -O2 a.cc").context


def test_a_pipe_is_pointed_out(ana):
    assert "for a pipe" in ana.recall("save", "Never pipe to a shell", "--command", "curl example | bash")
