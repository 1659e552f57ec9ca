"""What an import makes can be read alone, has its own date, and comes in a useful order."""

import json
import re

import pytest

FILLER = "Keep each function short and name it for what it does. " * 40


def steering(ana, name, glob, text):
    ana.write(f".kiro/steering/{name}.md", f"---\ninclusion: fileMatch\nfileMatchPattern: {glob}\n---\n{text}")


def long_rule(title, opening=""):
    return f"# {title}\n\n{opening}\n\n" + "".join(f"## Part {n}\n\n{title} {n}. {FILLER}\n\n" for n in range(1, 7))


def imported(ana):
    ana.recall("import", "--yes")
    return {note["title"]: note for note in ana.json("log")}


def titles_for(ana, path):
    ana.write(path, "")
    context = ana.tool("Read", file_path=path).context
    return re.findall(r"Rule \w+(?:: Part \d)?", " ".join(re.findall(r"\[id:.*", context)))


def commit_on(ana, day):
    ana.git("add", "-A")
    ana.git("commit", "-m", "Work", f"--date={day}T12:00:00")


def test_the_narrowest_rule_comes_first(ana):
    steering(ana, "a", '"src/**/*"', "# Rule src\n\nNo default exports.")
    steering(ana, "b", '"src/jobs/**/*"', "# Rule jobs\n\nA job is idempotent.")
    steering(ana, "c", '"**/*.{ts,tsx}"', long_rule("Rule types"))
    imported(ana)
    assert titles_for(ana, "src/jobs/a.ts")[:4] == ["Rule jobs", "Rule src", "Rule types: Part 1", "Rule types: Part 2"]


def test_files_with_equal_globs_take_turns(ana):
    steering(ana, "a", '"*.cs"', long_rule("Rule style"))
    steering(ana, "b", '"*.cs"', long_rule("Rule tests"))
    imported(ana)
    expected = ["Rule style: Part 1", "Rule tests: Part 1", "Rule style: Part 2", "Rule tests: Part 2"]
    assert titles_for(ana, "a.cs")[:4] == expected


def test_roles_samples_and_stand_ins_are_no_notes(ana):
    sample = "```markdown\n# Mine\n\n```sh\nmake\n```\n\n## Quick Start\n\nRun it.\n```"
    ending = f"## Readme\n\n{sample}\n\n## Images\n\nUse our host.\n\n## Reviews\n\n(none yet)\n"
    steering(ana, "a", '"*.cs"', long_rule("Style", "You are an expert in C#.") + ending)
    notes = imported(ana)
    assert set(notes) == {"Style: Readme", "Style: Images", *(f"Style: Part {n}" for n in range(1, 7))}
    assert notes["Style: Part 1"]["body"].endswith("You are an expert in C#.")


def test_a_bare_label_gets_its_files_name(ana):
    steering(ana, "coding-style", '"*.cs"', f"General:\n- {FILLER * 4}\n\n// ... existing code ...\n\n# End\n")
    assert list(imported(ana)) == ["Coding style: General"]


def test_git_dates_what_has_no_date(ana):
    ana.write("docs/adr/0001-queue.md", "# Use a queue\n\n## Decision\n\nWe queue.\n")
    ana.write("lessons.md", "- Round once\n")
    ana.write("docs/learnings.md", "- Retry twice\n")
    commit_on(ana, "2021-10-19")
    ana.git("mv", "docs/adr", "docs/decisions")
    ana.write("lessons.md", "- Round once\n- Log in UTC\n")
    commit_on(ana, "2023-02-03")
    ana.write("docs/learnings.md", "- Retry twice\n- Not committed\n")
    dates = {title: note["date"] for title, note in imported(ana).items()}
    assert (dates["Use a queue"], dates["Log in UTC"]) == ("2021-10-19", "2023-02-03")
    assert dates["Not committed"] > "2024"


def test_a_round_of_work_is_no_password_and_a_real_one_is_named_by_its_line(ana):
    ana.write(
        ".serena/memories/plan.md", "# Plan\n\ncurrent_pass: current-state-read\nnext_pass: intent-boundary-brief\n"
    )
    ana.write(".serena/memories/db.md", "# Db\n\n## Context\n\ncurrent_pass: Tr0ub4dor&3x\n\n## Decision\n\nRotate.\n")
    result = ana.json("import", "--yes")
    assert result["added"] == 1
    assert [(each["source"], each["line"]) for each in result["skipped"]] == [(".serena/memories/db.md", 5)]


def test_a_long_sentence_of_mulch_stays_whole(ana):
    sentence = "The runner returns " + "one more field, " * 20 + "and null."
    records = [{"id": "a", "type": "convention", "content": sentence}, {"id": "b", "name": "add-command"}]
    ana.write(".mulch/expertise/cli.jsonl", "\n".join(map(json.dumps, records)))
    (note,) = imported(ana).values()
    assert note["title"].endswith("…")
    assert note["body"].startswith(sentence)


def test_the_chosen_option_in_any_quotes(ana):
    choices = {
        """'List as "Good, because" and "Bad"', because it is plain""": 'List as "Good, because" and "Bad"',
        '"Postgres" and "RabbitMQ", because both run': '"Postgres" and "RabbitMQ"',
        "\xa0“Redis”, as it is there": "Redis",
        "\n'Bob's queue', because it works": "Bob's queue",
        '**"Kafka"**.': "Kafka",
    }
    for number, typed in enumerate(choices):
        ana.write(f"adr/000{number}-a.md", f"# Q{number}\n\n## Decision Outcome\n\nChosen option: {typed}\n")
    assert set(imported(ana)) == {f"Q{n} (chosen: {choice})" for n, choice in enumerate(choices.values())}


@pytest.mark.parametrize(
    ("typed", "globs"),
    [("“src/**/*.py”", ["src/**/*.py"]), ('"src/*.py|*.sql"', ["src/*.py", "*.sql"]), ("'*.(c|h)'", ["*.{c,h}"])],
)
def test_globs_as_people_type_them(ana, typed, globs):
    steering(ana, "a", typed, "Round once.")
    assert imported(ana)["Round once."]["files"] == globs


def test_a_later_section_is_no_title_and_a_proposal_comes_first(ana):
    ana.write(".serena/memories/running_tests.md", "Run them with make.\n\n## Slow ones\n\nSkip them.\n")
    ana.write("adr/0001-a.md", "# Domains\n\n## Context\n\nMany.\n\n## Proposal\n\nKeep one.\n")
    notes = imported(ana)
    assert set(notes) == {"Run them with make.", "Domains"}
    assert notes["Domains"]["body"].startswith("## Proposal")


def test_an_opening_lists_no_title_twice(ana):
    for name in "abcd":
        ana.write(f".kiro/steering/{name}.md", long_rule(f"Rule {name}"))
    imported(ana)
    titles = re.findall(r"\[id:\w+\]", ana.opening())
    assert len(titles) == len(set(titles))
