"""A damaged spot costs only itself, and the user and the model are both told of it."""

import pytest

JOURNAL = b"""# Notes

- **2026-09-03** [id:aaaa1111]: **[rule] First rule**
  Its body.
  <!-- recall {"keywords":["first"]} -->

- **2026-09-02** [id:bbbb2222]: **[rule] Wait 14 days**
  Second body.
  <!-- recall {"keywords":["second"]} -->

- **2026-09-01** [id:cccc3333]: **[rule] Third rule**
  <!-- recall {"keywords":["third"]} -->
"""
WHOLE = ["First rule", "Wait 14 days", "Third rule"]


def zeroed(start, end):
    first, last = JOURNAL.index(start), JOURNAL.index(end)
    return JOURNAL[:first] + b"\0" * (last - first) + JOURNAL[last:]


DAMAGE = {
    "at the start": (b"\0" + JOURNAL, WHOLE),
    "at the end": (JOURNAL + b"\0" * 4096, WHOLE),
    "before a note": (JOURNAL.replace(b"- **2026-09-02", b"\0- **2026-09-02"), WHOLE),
    "for a line end": (JOURNAL.replace(b"-->\n\n", b"-->\0\n", 1), WHOLE),
    "in a number": (JOURNAL.replace(b"14", b"1\0"), ["First rule", "Wait 1[unreadable] days", "Third rule"]),
    "another encoding": (JOURNAL.replace(b"14", b"\xbd"), ["First rule", "Wait [unreadable] days", "Third rule"]),
    "over a note's end": (zeroed(b"Second body", b"- **2026-09-01"), WHOLE),
    "over two notes": (
        zeroed(b"Second body", b" rule**\n  <!--"),
        ["First rule", "Wait 14 days", "[unreadable] rule**"],
    ),
    "over a note's start": (
        zeroed(b"- **2026-09-02", b'body.\n  <!-- recall {"keywords":["s'),
        ["First rule", "Third rule", "[unreadable]body."],
    ),
}


def start(person):
    return person.hook("SessionStart", source="startup")


def assert_told_once(person, name):
    heard = start(person)
    assert heard.context.count(name) == heard.notice.count(name) == 1
    assert "0 notes" not in heard.notice
    later = person.prompt()
    assert name not in later.context + later.notice
    return heard


@pytest.mark.parametrize("kind", DAMAGE)
def test_the_readable_notes_of_a_damaged_journal_arrive(ana, kind):
    data, titles = DAMAGE[kind]
    path = ana.write(ana.kb / "pay/memories-ana.md", data)
    assert ana.titles() == titles
    first = ana.json("show", "aaaa")
    assert (first["body"], first["keywords"]) == ("Its body.", ["first"])
    opening = assert_told_once(ana, "pay/memories-ana.md").context
    assert all(title in opening for title in titles)
    assert str(path) in ana.refusal("save", "[bug] New")
    assert path.read_bytes() == data


def test_a_mended_journal_is_whole_again(ana):
    ana.write(ana.kb / "pay/memories-ana.md", DAMAGE["in a number"][0])
    ana.titles()
    ana.write(ana.kb / "pay/memories-ana.md", JOURNAL)
    ana.save("[bug] New")
    assert ana.titles() == ["New", *WHOLE]
    assert start(ana).notice == "recall: shop/pay, 4 notes; 4 delivered"


def test_a_damaged_readme_still_names_its_branch_and_warns(ana):
    text = b"---\nbranches: [feat/pay]\n---\n\0\0## Critical warnings\n\n- Never retry\n" + b"\0" * 500
    ana.write(ana.kb / "billing/README.md", text)
    assert "Warnings and rules:\n- Never retry" in assert_told_once(ana, "billing/README.md").context


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("pay/memories-bo.md", JOURNAL.decode().encode("utf-16")),
        ("pay/memories-bo.md", b"\0" * 4096),
        ("pay/memories-bo.md", JOURNAL.replace(b'"second"]}', b'"second"')),
        ("pay/memories-bo.md", JOURNAL.replace(b'"second"]}', b'"second",]}')),
        ("pay/memories-bo.md", JOURNAL.replace(b"- **2026-09-03", b"**2026-09-03")),
        ("pay/README.md", "## Overview\n\nSome prose\n".encode("utf-16-le")),
        ("pay/README.md", b"## Overview\n\n<!-- to do\n\n## Critical warnings\n\n- Never retry\n"),
        ("_project/memories-bo.md", JOURNAL + b"\0"),
        ("elsewhere/memories-bo.md", JOURNAL + b"\0"),
    ],
    ids=range(9),
)
def test_missing_knowledge_is_told(ana, name, data):
    ana.write(ana.kb / name, data)
    assert "[unreadable]" not in assert_told_once(ana, name).context
