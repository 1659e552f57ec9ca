"""`audit --fix` retires a note only if another surely says the same."""

import pytest

OPPOSITES = [
    ("[rule] Pin urllib3 >= 2.0 in the gateway client", "[rule] Pin urllib3 < 2.0 in the gateway client"),
    ("[rule] The export batch size MUST be < 100", "[rule] The export batch size MUST be > 100"),
    ("[rule] The migration MUST run before the deploy", "[rule] The deploy MUST run before the migration"),
    ("[rule] The worker timeout MUST be -1", "[rule] The worker timeout MUST be 1"),
    ("[gotcha] Remove merged topics with git branch -d", "[gotcha] Remove merged topics with git branch -D"),
    ("[bug] The ledger overwrites the invoice totals", "[bug] The invoice overwrites the ledger totals"),
    ("[gotcha] Compare rounding modes with left == right", "[gotcha] Compare rounding modes with left != right"),
]
UNSURE = [
    ("[rule] Refund webhooks retry with growing pauses", "[rule] Refund webhooks retry with growing pauses overnight"),
    ("[gotcha] Staging reads the variable REGION at startup", "[gotcha] Staging reads the variable region at startup"),
    ("[idea] Cache currency rates inside each process", "[decision] Cache currency rates inside each process."),
    ("[bug] Nightly archives are copied to cold storage", "[bug] Nightly archives are copied from cold storage"),
    ("[gotcha] Deploy script wipes the cache folder", "[gotcha] Deploy script wipes the cache folder on Windows"),
    ("[gotcha] Queued jobs are handed to Worker first", "[gotcha] Queued jobs are handed to worker first"),
]


def audited_after_fixing(person, pairs):
    """The kind of finding that is left for each pair, if any."""
    ids = [frozenset(person.save(text) for text in pair) for pair in pairs]
    person.recall("audit", "--fix", "--yes")
    kinds = {frozenset(finding["ids"]): finding["kind"] for finding in person.json("audit")}
    return [kinds.get(pair) for pair in ids]


@pytest.mark.parametrize(("pairs", "kind"), [(OPPOSITES, "contradiction"), (UNSURE, "duplicate")])
def test_notes_that_may_differ_are_left_to_a_person(ana, pairs, kind):
    assert audited_after_fixing(ana, pairs) == [kind] * len(pairs)
    assert len(ana.titles()) == 2 * len(pairs)


def test_short_titles_with_a_word_of_their_own_are_no_duplicates(ana):
    pairs = [("Run all tests", "Run CI tests"), ("Lint some files\nWith ruff.", "Lint all files\nWith ruff.")]
    assert audited_after_fixing(ana, pairs) == [None, None]
    assert len(ana.titles()) == 4


def test_the_same_rule_in_other_punctuation_is_merged(ana):
    pair = ("[rule] Pin `urllib3` >= 2.0 in the gateway client.", "[rule] pin urllib3 >= 2.0 in the gateway client")
    assert audited_after_fixing(ana, [pair]) == [None]
    assert len(ana.titles()) == 1
