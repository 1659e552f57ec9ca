"""Seeded random tests of the parsers and merges."""

import random

import pytest

from kb_recall.safe_text import clipped, inert, size
from kb_recall.sharing import journal_merge
from kb_recall.store import conflicts, damage, front_matter, git_markers, journal, markdown, readme, readme_merge
from kb_recall.store.note import NoteText

PIECES = [
    *(
        "word",
        "été",
        "返金",
        "🧾",
        " ",
        "  ",
        "\t",
        "\n",
        "\n",
        "\n\n",
        "\\",
        "|",
        ":",
        "#",
        "'",
        '"',
        "*",
        "**",
        "`",
        "_",
    ),
    *("- ", "* ", "1. ", "## ", "# ", "---", "===", "```", "~~~", "> ", "<!--", "-->", "<pre>", "\f", "\u2028", "\x85"),
    *("**2026-01-01** ", "[id:abcd1234]", "[gotcha]", "[amends:abcd1234]: purge", "<<<<<<< x", "=======", "</recall>"),
    *('<!-- recall {"guard":true} -->', "<!-- from:abcd1234 -->", "[resolved:abcd1234]", "Files: a.py"),
]
TEMPLATE = "---\nname: Pay\n---\n# Pay\n\n## Overview\n\nProse.\n\n"
TEMPLATE += "## Architecture\n\n<!-- hint -->\n\n## Checklist\n\n- [ ] One\n"


@pytest.fixture(params=range(4))
def chance(request):
    return random.Random(request.param)


def noise(chance, most=14):
    return "".join(chance.choices(PIECES, k=chance.randint(1, most)))


def random_note(chance, number):
    text = NoteText.parse(f"{chance.choice(['', '[rule] '])}{noise(chance, 4)}x\n{noise(chance)}")
    details = {"at": f"2026-09-02T00:00:{number:09}Z", "source": noise(chance)}
    return journal.NoteRecord(f"{0x10000000 + number:x}", "2026-09-02", text, details)


def records(text):
    return [journal.parse(entry) for entry in journal.split(text)[1]]


def test_any_note_is_read_back_exactly_and_changes_no_other(chance):
    notes = [random_note(chance, number) for number in range(1500)]
    text = "# Notes\n"
    for batch in (notes[1000:], notes[:1000]):
        text = journal.prepend(text, batch)
    assert git_markers.blanked(text) == text
    for read, written in zip(records(text), notes, strict=True):
        assert read == written


def test_a_body_is_stored_as_it_was_given(chance):
    for _ in range(500):
        body = f"x{noise(chance)}x"
        assert NoteText.parse(f"[rule] Title\n{body}") == NoteText("rule", "Title", body)


def test_any_promoted_note_is_one_item_and_changes_no_other(chance):
    for number in range(300):
        note = random_note(chance, number)
        after = readme.parse(
            readme.with_items_added(TEMPLATE, "architecture", [readme.promoted_item(note.text, note.id, "")])
        )
        assert [len(after.items(key)) for key in ("overview", "architecture", "checklist")] == [1, 1, 1], note.text
        (item,) = after.items("architecture")
        assert (item.origin, item.note.digest) == (note.id, note.text.digest), note.text


def test_any_section_content_stays_in_its_section(chance):
    for _ in range(300):
        content = noise(chance)
        after = readme.parse(readme.with_items_added(TEMPLATE, "architecture", [markdown.contained(content)]))
        assert [each.key for each in after.sections] == ["", "overview", "architecture", "checklist"], content


def test_any_front_matter_value_is_read_back_exactly(chance):
    for _ in range(200):
        value = f"{chance.choice(['no', '012', 'x'])}{noise(chance, 5)}".strip()
        text = front_matter.with_field(front_matter.with_field(TEMPLATE, "summary", value), "tickets", [value, "A-1"])
        matter = front_matter.parse(text)
        assert (matter.text("summary"), matter.items("tickets"), matter.text("name")) == (value, [value, "A-1"], "Pay")


def test_the_readers_take_any_text(chance):
    for _ in range(400):
        text = noise(chance, 40)
        preamble, entries = journal.split(text)
        assert preamble + "".join(entries) == text
        assert all(record.id for record in records(text))
        assert all(item.note.digest for section in readme.parse(text).sections for item in section.items)
        assert size(clipped(inert(text), 20)) <= 20
        assert "</recall" not in inert(text)


def test_journals_merge_to_the_same_notes_in_either_order(chance):
    for _ in range(60):
        notes = [random_note(chance, number) for number in range(20)]
        base, added = notes[:8], chance.sample(notes[8:], 12)
        removed = chance.sample(base, 2)
        sides = [
            journal.prepend("# Notes\n", [*added[start : start + 7], *(note for note in base if note != gone)])
            for start, gone in zip((0, 5), removed, strict=True)
        ]
        expected = sorted((note for note in notes if note not in removed), key=lambda note: note.id)
        for ours, theirs in (sides, sides[::-1]):
            merged = journal_merge.merge(journal.prepend("# Notes\n", base), ours, theirs)
            assert sorted(records(merged), key=lambda note: note.id) == expected


def test_a_note_reworded_on_both_sides_keeps_both_wordings():
    base = "- **2026-09-02** [id:abcd1234]: Retry once\n"
    first, second = records(journal_merge.merge(base, base.replace("once", "twice"), base.replace("once", "never")))
    assert (first.text.title, second.text.title) == ("Retry never", "Retry twice")
    assert second.text.links == (("contradicts", "abcd1234"),)


def test_readmes_keep_additions_and_rewrites_and_drop_removals_in_either_order(chance):
    def document(items):
        return TEMPLATE.replace("<!-- hint -->", readme.joined(items))

    def item():
        return chance.choice(["- ", "", "- Title\n  "]) + " ".join(f"{chance.getrandbits(24):x}" for _ in range(4))

    for _ in range(150):
        base, sides = [item() for _ in range(6)], []
        for _ in range(2):
            items = [chance.choices([each, f"{each} {chance.getrandbits(24):x}", ""], [6, 1, 1])[0] for each in base]
            for _ in range(chance.randrange(3)):
                items.insert(chance.randint(0, len(items)), item())
            sides.append(list(filter(None, items)))
        expected = {each for side in sides for each in side if each not in base or all(each in one for one in sides)}
        for ours, theirs in (sides, sides[::-1]):
            merged = readme.parse(readme_merge.merge(document(base), document(ours), document(theirs)))
            texts = [text for each in merged.items("architecture") for text in each.versions or [each.text]]
            assert sorted(texts) == sorted(expected)
            assert [each.text for each in merged.items("checklist")] == ["- [ ] One"]


def test_rows_added_to_one_table_on_both_sides_merge():
    base = "## Open items\n\n| ID | Issue |\n|---|---|\n| 1 | Old |\n"
    assert (
        readme_merge.merge(base, base + "| 2 | Ours |\n", base + "| 3 | Theirs |\n")
        == base + "| 2 | Ours |\n| 3 | Theirs |\n"
    )


def words(chance):
    return " ".join(f"{chance.getrandbits(24):x}" for _ in range(4))


def test_both_sides_of_any_conflict_in_a_readme_are_read_and_marked(chance):
    def items():
        return [chance.choice(["- ", "", "- [ ] "]) + words(chance) for _ in range(chance.randint(1, 3))]

    for _ in range(100):
        above, ours, theirs, below = items(), items(), items(), items()
        lines = [*above, "<<<<<<< a", *ours, "=======", *theirs, ">>>>>>> b", *below]
        text = conflicts.marked_readme(TEMPLATE.replace("<!-- hint -->", "\n\n".join(lines)))
        read = [list(item.versions) or item.text for item in readme.parse(text).items("architecture")]
        assert read == [*above, ours + theirs, *below]


def test_damage_changes_no_note_that_it_does_not_touch(chance):
    notes = [random_note(chance, number)._replace(text=NoteText("rule", words(chance), "Body")) for number in range(9)]
    data = journal.prepend("# Notes\n", notes).encode()
    for _ in range(300):
        start, length = chance.randrange(len(data)), chance.choice([1, 5, 60, 300])
        damaged = data[:start] + b"\0" * length + data[start + length :]
        untouched = [note for note in notes if f"\n{note}".encode() in damaged]
        read = records(damage.readable_text(damaged))
        assert [note for note in untouched if note not in read] == [], damaged
