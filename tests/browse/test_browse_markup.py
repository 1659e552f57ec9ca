import random

from markdown_it import MarkdownIt

from kb_recall.browse import markup


def test_the_shortcut_for_plain_text_gives_what_the_parser_would():
    parser = MarkdownIt("js-default", {"breaks": True}).disable("entity")
    pieces = ["word", "a_b", "é", " ", " ", "\n", "\t", "- ", "1. ", "#", "=", ">", "&", '"', "'", "_", "*", "`", "!"]
    chance = random.Random(1)
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 6)))
        if "__" not in text:
            assert markup.body_html(text) == parser.render(text), text


def test_text_that_markdown_would_hide_or_alter_stays():
    assert markup.title_html("a*b*c is *not* src/*.py or lib/*.c") == "a*b*c is <em>not</em> src/*.py or lib/*.c"
    assert markup.title_html("Edit __init__.py and `a<b`") == "Edit __init__.py and <code>a&lt;b</code>"
    assert "https://example.com" in markup.body_html("[spec]: https://example.com")
    assert "&lt;!-- hidden --&gt;" in markup.body_html("<!-- hidden -->")
