"""Anyone's text stays text, on a forge's page and in a job's log."""

import json
import random
import re

from markdown_it import MarkdownIt

from kb_recall.review import quoting

PIECES = [
    *("@ana", "@org/team", "#12", "a/b#3", "GH-7", "!4", "https://example.com", "www.example.com", "$x$", "&#64;ana"),
    *("<img src=x>", "</details>", "<!--", "![a](b)", "[a](b)", "[^1]", "[ ]", "`", "``", "```", "~~~", "\\", "|"),
    *("*", "**", "_", "~~", "#", "##", "[", "##[error]", "::error::", "- ", "1. ", "> ", "---", "=", "+", "%0A"),
    *(" ", " ", "    ", "\n", "\n\n", "\r", "\t", "\x1b[2J", "\u2028", "\u202e", "word", "snake_case", "7"),
]
ACTED_ON = re.compile(r"@\w|#\d|GH-\d|!\d|://|www\.\w|\$")
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def hostile(chance):
    return "".join(chance.choices(PIECES, k=chance.randint(1, 12)))


def assert_no_command_in(log):
    assert "##[" not in log
    assert not any(line.lstrip().startswith("::") for line in log.splitlines())


def test_quoted_text_is_one_paragraph_of_words_and_code():
    chance = random.Random(1)
    for _ in range(5000):
        text = hostile(chance)
        quoted = quoting.prose(text, 500)
        if not quoted:
            continue
        opening, inline, _ = PARSER.parse(quoted)
        assert opening.type == "paragraph_open", quoted
        assert {child.type for child in inline.children} <= {"text", "code_inline"}, quoted
        assert not any(ACTED_ON.search(child.content) for child in inline.children if child.type == "text"), quoted
        assert "##[" not in quoted
        shown = "".join(child.content for child in inline.children)
        assert re.sub("[` ]", "", shown) == re.sub("[` ]", "", quoting.one_line(text, 500))


def test_ordinary_text_is_left_as_it_is():
    text = "Call `charge(a * b)` before max_retries runs out (it's 50% slower): see src/pay.py!"
    assert quoting.prose(text, 500) == text


def test_no_note_author_slug_path_or_code_breaks_out(ana):
    text = "::error::x ##[error]y @ana #12 <img src=x> ![a](b) ``` </details> \x1b[2J%0A::stop"
    path = "src/`@ana,##[a]\n::error::b.py"
    code = 'def charge():\n    return """\n::error::x\n```\n##[error]@ana\n{}"""\n'
    ana.switch("main").write("src/pay.py", code.format(1))
    ana.commit()
    ana.save(f"[gotcha] {text}\n{text}\n\n# {text}\n```\n::error::z", "--file", "src/pay.py::charge")
    ana.git("switch", "-qC", "feat/pay")
    ana.write("src/pay.py", code.format(2))
    ana.write(path, "")
    ana.commit()
    details = json.dumps({"by": f"{text}\n::error::a".replace(">", ""), "files": ["src/*b.py"], "guard": True})
    note = f"- **2026-12-01** [id:0000abcd]: [rule] {text}\n  ::error::c\n  <!-- recall {details} -->\n"
    ana.write(ana.kb / "@bo `#1 ##[x]/memories-bo.md", f"# Notes\n\n---\n\n{note}")

    page = ana.recall("review")
    assert_no_command_in(page)
    assert "\x1b" not in page
    tokens = PARSER.parse(page)
    assert [token.tag for token in tokens if token.type == "heading_open"] == ["h2", "h3", "h3"]
    assert [token.type for token in tokens].count("list_item_open") == 2
    assert [token.type for token in tokens if token.type in ("fence", "html_block", "code_block")] == ["fence"]
    children = [child for token in tokens for child in token.children or []]
    assert {child.type for child in children} <= {"text", "code_inline", "strong_open", "strong_close"}
    assert not any(ACTED_ON.search(child.content) for child in children if child.type == "text")

    printed = ana.recall("review", "--json")
    assert_no_command_in(printed)
    assert json.loads(printed)["applies"][0]["changed_files"] == [path]

    commands = ana.recall("review", "--format", "github").splitlines()
    assert len(commands) == 2
    for command in commands:
        message = re.fullmatch(r"::warning file=[^:,]+,line=\d+,title=[^:,]+::(.*)", command)[1]
        assert_no_command_in(message.replace("%0A", "\n"))
        assert "%250A" in message
        assert "##[" not in command
