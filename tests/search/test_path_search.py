import re

import pytest
from support.searching import ids, write_journal

MENTIONS = {
    f"dddd000{number}": f"src/pay.py and src/billing/ledger.py, part {number}\n  pay.py, charge, refund, src/billing"
    for number in range(6)
}


@pytest.fixture
def notes(ana):
    """Anchored notes that never name their files, among others that name them again and again."""
    ana.write("src/billing/ledger.py", "TOTAL = 0\n")
    ana.write("docs/read me.txt", "Hello\n")
    ana.commit()
    write_journal(ana, "old", MENTIONS)
    anchors = {
        "file": ("Amounts are in cents", "src/pay.py"),
        "charge": ("Never round twice", "src/pay.py::charge"),
        "refund": ("The sign is flipped here", "src/pay.py::refund"),
        "ledger": ("Rows are only appended", "src/billing/ledger.py"),
        "glob": ("Finance reviews every change", "src/billing/**"),
        "spaced": ("Marketing owns the wording", "docs/read me.txt"),
        "anywhere": ("Use four spaces", "*.py"),
    }
    return {name: ana.save(text, "--file", anchor) for name, (text, anchor) in anchors.items()}


def test_a_search_for_a_path_ranks_the_notes_anchored_there_first(ana, notes, server):
    def found(query):
        by_id = {note_id: name for name, note_id in notes.items()}
        listed = re.findall(r"^- \[id:(\w+)\]", server.call("search_features", query=query, limit=20), re.MULTILINE)
        return [by_id.get(note_id, "mention") for note_id in listed]

    for query in ("src/pay.py", "pay.py", "./src/pay.py", "`SRC/Pay.py`", "src\\pay.py", f"{ana.project}/src/pay.py"):
        assert set(found(query)[:3]) == {"file", "charge", "refund"}, query
        assert found(query)[3] == "mention", query
    for query in ("b/src/pay.py", "--- a/src/pay.py"):
        assert found(query)[:4] == found("src/pay.py")[:4], query
    for query in ("src/pay.py(9,4)", "src\\pay.py(9):", "(src/pay.py:9:4)", 'File "src/pay.py", line 9'):
        assert found(query)[:3] == ["refund", "file", "charge"], query
    for query in ("src/pay.py::refund", "src/pay.py:9", "src/pay.py:8-9", "src/pay.py:9:4:", "pay.py:9"):
        assert found(query)[:3] == ["refund", "file", "charge"], query
    for query in ("src/billing", "src/billing/", "billing/", f"{ana.project}/src/billing"):
        assert set(found(query)[:2]) == {"ledger", "glob"}, query
    assert found("src/billing/ledger.py")[:3] == ["ledger", "glob", "mention"]
    assert found("src/billing/**")[0] == "glob"
    assert found("docs/read me.txt")[0] == found("docs")[0] == "spaced"
    assert found("what about the sign in src/pay.py?")[0] == "refund"
    assert "anywhere" in found("src/pay.py")


def test_a_path_is_taken_from_the_current_folder(ana, notes):
    billing = ana.project / "src" / "billing"
    assert ids(ana, "../pay.py:5", cwd=billing)[0] == notes["charge"]
    assert ids(ana, "ledger.py", cwd=billing)[:2] == [notes["ledger"], notes["glob"]]
    assert set(ids(ana, ".", cwd=billing)[:2]) == {notes["ledger"], notes["glob"]}
    assert ids(ana, "src/pay.py::charge", cwd=billing)[0] == notes["charge"]
    with ana.server(cwd=billing) as server:
        reply = server.call("search_features", query="../pay.py:5")
    assert reply.index(notes["charge"]) < reply.index(notes["file"]) < reply.index(notes["refund"])


def test_the_note_on_a_file_comes_before_one_on_its_symbol(ana):
    whole = ana.save("Amounts are in cents", "--file", "src/pay.py")
    part = ana.save("Pay once: src/pay.py never rounds twice", "--file", "src/pay.py::charge")
    assert ids(ana, "src/pay.py")[:2] == [whole, part]


def test_a_folder_named_like_the_side_of_a_diff_is_a_folder(ana):
    ana.write("b/src/pay.py", "TOTAL = 0\n")
    ana.save("Amounts are in cents", "--file", "src/pay.py")
    inner = ana.save("This copy is vendored", "--file", "b/src/pay.py")
    assert ids(ana, "b/src/pay.py")[0] == inner


def test_filters_and_retirement_hold_for_anchored_notes(ana, notes):
    assert ids(ana, "src/billing/ledger.py", "--tag", "rule") == []
    ana.recall("forget", notes["ledger"], "--yes")
    assert notes["ledger"] not in ids(ana, "src/billing/ledger.py")


def test_a_path_outside_the_project_is_only_words(ana):
    note = ana.save("The proxy reads /etc/hosts.allow at start")
    assert ids(ana, "/etc/hosts.allow") == [note]
    assert ids(ana, "../../..") == []


def test_a_note_that_names_the_path_comes_before_one_that_only_has_its_words(ana):
    notes = {
        "aaaa0001": "Merge resolver in src: the ts resolver runs at each merge",
        "aaaa0002": "Conflicts are settled tier by tier, and the last asks a person. See src/merge/resolver.ts",
    }
    write_journal(ana, "old", notes)
    assert ids(ana, "src/merge/resolver.ts") == ids(ana, "resolver.ts.") == ["aaaa0002", "aaaa0001"]
