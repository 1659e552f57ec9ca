"""An export or an audit never passes off one side of a disagreement as settled."""

import pytest

from kb_recall.store.readme import CONFLICT_MARK


def replace_in(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def contradictions(person):
    return [finding for finding in person.json("audit") if finding["kind"] == "contradiction"]


def test_an_export_gives_the_versions_of_a_note_as_one_conflict(ana):
    for author, amount in (("bo", 200), ("cy", 300)):
        ana.write(ana.kb / f"pay/memories-{author}.md", f"- **2026-09-02** [id:aaaa0001]: [rule] MUST be {amount}\n")
    (item,) = [line for line in ana.recall("export", "--markdown").splitlines() if "MUST" in line]
    assert "Conflicting versions" in item
    assert "MUST be 200" in item
    assert "MUST be 300" in item


@pytest.mark.parametrize("is_promoted", [False, True])
def test_an_export_marks_both_notes_of_a_contradiction_until_it_is_settled(ana, is_promoted):
    first = ana.save("[rule] MUST be 200")
    if is_promoted:
        ana.recall("promote", first)
    second = ana.save(f"[rule][contradicts:{first}] MUST be 300")
    document = ana.recall("export", "--markdown")
    assert 'MUST be 200**\n  **Not yet settled:** this contradicts "MUST be 300".' in document
    assert 'MUST be 300**\n  **Not yet settled:** this contradicts "MUST be 200".' in document
    ana.recall("forget", second, "--yes")
    assert "settled" not in ana.recall("export", "--markdown")


def test_an_export_never_quotes_a_private_objection(ana):
    rule = ana.save("[rule] MUST be 200")
    ana.save(f"[preference][contradicts:{rule}] I quietly use 300")
    assert "300" not in ana.recall("export", "--markdown")


def test_a_readmes_conflict_is_exported_with_its_mark_and_audited_once(ana):
    ana.recall("promote", ana.save("[rule] MUST be 200"))
    rule = "- **[rule] MUST be 200**"
    replace_in(ana.kb / "pay/README.md", rule, f"{CONFLICT_MARK}\n\n- **[rule] MUST be 300**\n{rule}")
    assert f"{CONFLICT_MARK}\n\n- **[rule] MUST be 300**\n{rule}" in ana.recall("export", "--markdown")
    assert [finding["kind"] for finding in ana.json("audit")] == ["conflict"]


@pytest.mark.parametrize("options", [[], ["--to-project"]])
def test_audit_lists_a_promoted_note_whose_journal_and_readme_disagree(ana, options):
    note = ana.save("[rule] MUST refund in 14 days")
    ana.recall("promote", note, "--yes", *options)
    assert contradictions(ana) == []
    replace_in(ana.kb / "pay/memories-ana.md", "14 days", "30 days")
    (finding,) = contradictions(ana)
    assert finding["ids"] == [note]
    assert 'wording is delivered: "MUST refund in 14 days"' in finding["message"]
    ana.save(f"[rule][supersedes:{note}] MUST refund within 30 days")
    assert contradictions(ana) == []


def test_audit_accepts_a_readme_that_only_adds_to_a_note(ana):
    ana.recall("promote", ana.save("[gotcha] Split refunds lose a cent"))
    replace_in(ana.kb / "pay/README.md", "lose a cent", "lose a cent through rounding")
    assert ana.json("audit") == []
