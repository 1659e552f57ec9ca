import random
import re

import pytest

from kb_recall.importers.reading import read
from kb_recall.store import markdown


@pytest.fixture
def items_of(tmp_path):
    def items(text, name="lessons.md"):
        (tmp_path / name).write_bytes(text.encode())
        return read(str(tmp_path / name)).items

    return items


def titles(items):
    return [item.text.split("\n")[0] for item in items]


@pytest.mark.parametrize("bullet", ["-", "*", "+", "1.", "2)", "•", "  -", "-\t", "1.\xa0"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_list_as_any_editor_saves_it(items_of, bullet, newline):
    items = items_of(f"\ufeff# Lessons\n\n{bullet} Round once\n{bullet} 先に丸めない\n".replace("\n", newline))
    assert [(item.line, item.text) for item in items] == [
        (3, "Round once\nUnder: Lessons"),
        (4, "先に丸めない\nUnder: Lessons"),
    ]


@pytest.mark.parametrize(
    "line",
    [
        "2026-09-02: [gotcha] Round once",
        "[GOTCHA] (2 Sep 2026) Round once",
        "**2026/9/2** [Gotcha] Round once",
        "**2026-09-02:** **[gotcha] Round once**",
        "[2026-09-02 10:00:00] - [gotcha] Round once",
        "September 2nd, 2026 — `[gotcha]` Round once",
        "2026年9月2日：[gotcha] Round once",
        "**02.09.2026 [gotcha] Round once**",
    ],
)
def test_a_date_and_a_tag_open_an_item(items_of, line):
    [item] = items_of(f"- {line}\n")
    assert (item.date, item.tag, item.text) == ("2026-09-02", "gotcha", "Round once")


def test_a_wrapped_sentence_is_a_title_but_a_body_is_not(items_of):
    items = items_of("- Round the\n  total once\n- Round once\n  Not each line.\n")
    assert [item.text for item in items] == ["Round the total once", "Round once\nNot each line."]


def test_dates_on_headings_parents_and_ends(items_of):
    items = items_of("## 2026-09-02\n- a\n- b (2026-09-03)\n## Other\n- c\n- 2026-09-04\n  - d\n  - e\n")
    assert [item.date for item in items] == ["2026-09-02", "2026-09-03", "", "2026-09-04", "2026-09-04"]
    assert [(item.line, item.text) for item in items[3:]] == [(7, "d\nUnder: Other"), (8, "e\nUnder: Other")]


def test_an_ambiguous_date_stays_in_the_text(items_of):
    [item] = items_of("## 2026-09-02\n- 01/02/2026: Round once\n")
    assert (item.date, item.text) == ("", "01/02/2026: Round once")
    assert "2026-01-02 or 2026-02-01" in item.warning


def test_versions_links_and_prose_are_not_labels(items_of):
    lines = ["3.11.12: drops the flag", "[bug](https://example.org) in the parser", "Bug reports need logs"]
    items = items_of("".join(f"- {line}\n" for line in lines))
    assert [(item.text, item.date, item.tag) for item in items] == [(line, "", "") for line in lines]


def test_a_heading_for_each_lesson(items_of):
    items = items_of(
        "# Log\n## 2026-09-02 - Cents went missing\n- Fehler: early rounding\n- Regel: round once\n"
        "## Slow start\n**Mistake:** eager imports\n\n**Fix:**\n- import late\n- measure\n"
        "## Flaky test\nIt slept.\n\nIt now waits.\n## Never trust the clock\n"
    )
    assert titles(items) == ["Cents went missing", "Slow start", "Flaky test", "Never trust the clock"]
    assert [(item.line, item.date) for item in items] == [(2, "2026-09-02"), (5, ""), (11, ""), (15, "")]


def test_lessons_in_parts_without_headings(items_of):
    items = items_of("- Date: 2026-09-02\n- Mistake: a\n- Rule: b\n\n- Date: 2026-09-03\n- Mistake: c\n- Rule: d\n")
    assert [(item.date, item.text[-7:]) for item in items] == [("2026-09-02", "Rule: b"), ("2026-09-03", "Rule: d")]


def test_labelled_lessons_under_one_heading_stay_apart(items_of):
    items = items_of("## Python\n- **Error handling**: a\n- **Context managers**: b\n- Rule: c\n- Decision: d\n")
    assert [item.tag for item in items] == ["", "", "rule", "decision"]


def test_struck_out_and_commented_out_text_is_retired(items_of):
    items = items_of("- ~~Use pip~~\n- Use uv\n\n<!-- Use conda -->\n")
    assert [(item.text, item.retired) for item in items] == [("Use pip", True), ("Use uv", False), ("Use conda", True)]


def test_instructions_under_a_lead_in_stay_together(items_of):
    items = items_of("# App\nNever:\n- rebase main\n- force\n\nTo ship:\n1. tag\n2. push\n", "AGENTS.md")
    assert [item.text for item in items] == [
        "Never:\n- rebase main\n- force\nUnder: App",
        "To ship:\n1. tag\n2. push\nUnder: App",
    ]


def test_lessons_under_a_lead_in_each_keep_it(items_of):
    assert titles(items_of("Never:\n- rebase main\n- force\n")) == ["Never: rebase main", "Never: force"]


def test_instructions_on_many_subjects_are_a_note_for_each_section(items_of):
    git = "Never:\n- rebase main\n- force\n\n### Tags\nSign them."
    text = f"# App\nThis file provides guidance to agents.\n## Git\n{git}\n## Tests\n- one\n- two\n## Later\n"
    items = items_of(text, "AGENTS.md")
    assert [(item.line, item.text) for item in items] == [(3, f"App: Git\n{git}"), (10, "App: Tests\n- one\n- two")]


def test_a_short_rule_file_stays_whole_and_a_long_one_is_split_at_its_sections(items_of):
    rule = "# Rust\n\n## Errors\n- No unwrap\n- Use anyhow\n\n## Names\n- snake_case"
    [item] = items_of(f"---\nglobs: *.rs\n---\n{rule}\n", "rust.mdc")
    assert (item.text, item.files) == (rule.removeprefix("# ").replace("\n\n", "\n", 1), ("*.rs",))
    items = items_of(f"---\nglobs: *.rs\n---\n{rule}\n" + "- and so on\n" * 700, "rust.mdc")
    assert (titles(items), {item.files for item in items}) == (["Rust: Errors", "Rust: Names"], {("*.rs",)})


def test_a_rule_with_no_heading_is_titled_by_its_description_or_its_name(items_of):
    assert titles(items_of("---\ndescription: API style\n---\n- a\n- b\n", "api.mdc")) == ["API style"]
    assert titles(items_of("- a\n- b\n", "error-handling.mdc")) == ["Error handling"]


def test_a_preference_is_never_part_of_a_note_for_the_team(items_of):
    items = items_of("# Style\n## Code\n- Use tabs\n- Wrap lines\n- [preference] Zebra\n", "style.mdc")
    assert [item.tag for item in items if "Zebra" in item.text] == ["preference"]


def test_a_lesson_in_a_list_keeps_its_subheadings_and_details(items_of):
    items = items_of(
        "# Log\n## Cents\n### Problem\na\n### Fix\nb\n## Locks\nThey leak.\n- c\n- d\n"
        "## Never trust the clock\n- e\n- f\n## Git\n- g\n- h\n"
    )
    assert titles(items) == ["Cents", "Locks", "Never trust the clock", "g", "h"]


def test_a_long_code_block_stays_whole(items_of):
    code = "```sh\n" + "# not a heading\n- not an item\n● running\n\n" * 400 + "```"
    assert sum(code in item.text for item in items_of(f"## Build\nRun:\n\n{code}\n\n- next\n", "CLAUDE.md")) == 1


def test_adding_an_item_leaves_the_others_alone(items_of):
    before = items_of("# App\n## Tests\n- one\n- two\n")
    after = items_of("# App\n## Tests\n- zero\n- one\n- two\n- three\n")
    assert {item.text for item in before} < {item.text for item in after}


SHAPES = (
    *("# {}", "## {}", "### {}", "- {}", "- {}", "* **{}**: {}", "1. {}", "  - {}", "  {}", "    {}", "\t{}", "{}"),
    *("{}.", "{}:", "**{}**", "**Fix:** {}", "Mistake: {}", "> {}", "| {} | {} |", "|---|---|", "```", "~~~", "---"),
    *("===", "<!-- {} -->", "<div>", "- 2026-09-02", "## 2026-09-02 {}", "- [bug] {}", "- ~~{}~~", "", "", "", ""),
)


def random_document(seed):
    generator, numbers = random.Random(seed), iter(range(10**6))

    def words():
        return " ".join(f"w{next(numbers)}x" for _ in range(generator.choices([1, 6, 60, 1500], [20, 20, 5, 1])[0]))

    return "\n".join(generator.choice(SHAPES).format(words(), words()) for _ in range(generator.randint(2, 40)))


@pytest.mark.parametrize("name", ["lessons.md", "AGENTS.md", "MEMORY.md", "rule.mdc", "notes.md"])
def test_no_word_is_lost_but_in_comments_and_scaffolding(tmp_path, name):
    for seed in range(100):
        text = "First.\n\n- Second.\n\n" + random_document(seed)
        (tmp_path / name).write_text(text)
        found = read(str(tmp_path / name))
        counted = {each.line for each in found.scaffolding}
        lines = [line for at, line in enumerate(text.split("\n"), 1) if at not in counted and "<!--" not in line]
        kept = set(re.findall(r"w\d+x", " ".join(item.text for item in found.items)))
        assert kept >= set(re.findall(r"w\d+x", " ".join(lines))), seed
        assert all(title.strip() for title in titles(found.items)), seed


def test_parsing_in_windows_agrees_with_parsing_the_whole(monkeypatch):
    documents = [[line[:80] for line in random_document(seed).split("\n")] for seed in range(150)]
    whole = [markdown.blocks(lines) for lines in documents]
    monkeypatch.setattr(markdown, "WINDOW_LINES", 3)
    assert [markdown.blocks(lines) for lines in documents] == whole


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[2025-04-01 10:00:00] - One\n[2025-04-02 11:00:00] - Two\n", ["One", "Two"]),
        ("- [x] 2025-04-01 - One\n- [ ] 2025-04-02 - Two\n", ["[x] One", "[ ] Two"]),
        ("| Bug | Date |\n|---|---|\n| One | 2025-04-01 |\n| Two | 2025-04-02 |\n", ["Bug: One", "Bug: Two"]),
    ],
)
def test_dated_entries_in_a_log_a_checklist_or_a_table(items_of, text, expected):
    items = items_of(text)
    assert (titles(items), [item.date for item in items]) == (expected, ["2025-04-01", "2025-04-02"])


def test_a_list_that_goes_on_under_a_line_of_prose_is_still_a_list(items_of):
    items = items_of("# Lessons\n\n1. Pin versions\n\nFrom the second week\n2. Lock files\n3. Retry once\n")
    assert [item.text.split("\n")[0] for item in items][-2:] == ["Lock files", "Retry once"]
