import textwrap

from support.searching import ids, write_journal

TITLE = "Split refunds can lose a cent"
BODY = (
    "Each line of the order is rounded alone, so the parts add up to less than the payment."
    " Give the remainder to the last line, and compare the sum with the ledger before anything is sent to the bank."
)
LAYOUTS = {
    "aaaa0001": f"{TITLE} {BODY}",
    "aaaa0002": "\n  ".join(textwrap.wrap(f"{TITLE} {BODY}", 20)),
    "aaaa0003": f"{TITLE}\n  {BODY}",
    "aaaa0004": f"## {TITLE}\n\n  {BODY}",
    "aaaa0005": f"**[gotcha] {TITLE}**\n  {BODY}",
}
OTHERS = {f"bbbb{number:04x}": f"Report {number} is built at night\n  It has a tenant." for number in range(40)}


def test_a_notes_layout_does_not_change_its_score(ana):
    for note_id, text in LAYOUTS.items():
        write_journal(ana, f"layout-{note_id}", {note_id: text})
    write_journal(ana, "others", OTHERS)
    for query in ("split refunds", "cent rounded", "ledger sum for the bank"):
        hits = ana.json("search", query)
        assert {hit["id"] for hit in hits} == set(LAYOUTS), query
        assert len({hit["score"] for hit in hits}) == 1, query


def test_what_a_note_says_first_counts_most(ana):
    write_journal(ana, "old", {"aaaa0001": f"{TITLE}. {BODY}", "aaaa0002": f"{BODY} {TITLE}."})
    assert ids(ana, "split refunds") == ["aaaa0001", "aaaa0002"]


def test_a_long_record_is_found_by_its_subject_and_crowds_nothing_out(ana):
    sections = " ".join(f"Option {number} was weighed by the team." for number in range(250))
    notes = {
        "aaaa0001": f"Keep the ledger in Postgres\n  {sections} Avatars and their cache are out of scope.",
        "aaaa0002": "Postgres needs a restart after an upgrade\n  Nothing warns of it.",
        "aaaa0003": "The ledger is exported on Mondays\n  Finance reads it.",
        "aaaa0004": "Sign every image address\n  Otherwise the cache serves anyone's avatars.",
    }
    for number in range(150):
        notes[f"cccc{number:04x}"] = f"Report {number} is built at night from the ledger"
        notes[f"dddd{number:04x}"] = f"Backup {number} is taken at night from Postgres"
    write_journal(ana, "old", notes | OTHERS)
    assert ids(ana, "ledger postgres")[0] == "aaaa0001"
    assert ids(ana, "avatar cache") == ["aaaa0004", "aaaa0001"]


def test_a_word_that_notes_repeat_outweighs_one_used_in_passing(ana):
    notes = {
        "aaaa0001": "Webhooks arrive late",
        "aaaa0002": "Invoices arrive improved",
        "aaaa0003": "Sign it. A webhook is retried, and a webhook is logged, as each webhook must be.",
        "aaaa0004": "Improved exports arrive late",
    }
    write_journal(ana, "old", notes)
    found = ids(ana, "improve webhook")
    assert found.index("aaaa0001") < found.index("aaaa0004")


def test_words_that_stand_together_count_for_more(ana):
    opening = "The nightly job has been seen to stop early on busy days, with little in its log to say why."
    notes = {
        "aaaa0001": f"{opening} After hours spent waiting, the connection is refused.",
        "aaaa0002": f"{opening} The connection, after hours spent waiting, is refused.",
    }
    write_journal(ana, "old", notes)
    assert ids(ana, "refused connection")[0] == "aaaa0001"


def test_a_note_in_another_language_does_not_change_what_english_words_find(ana):
    notes = {
        "aaaa0003": "Der Speicher wird nicht geleert, wenn die Verbindung zwischen den Diensten abbricht",
        "aaaa0004": "The printer is shared",
        "aaaa0005": "Print nothing in a hook",
    }
    write_journal(ana, "old", notes)
    assert ids(ana, "printer") == ["aaaa0004"]
