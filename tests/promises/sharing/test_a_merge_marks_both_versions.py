from support.team import sync_all, team


def test_a_typed_note_that_both_reworded_arrives_as_a_contradiction(tmp_path):
    _, ana, laptop = team(tmp_path, "Ana", "Ana")
    journal = "pay/memories-ana.md"
    ana.write(ana.kb / journal, "- [rule] Refunds MUST be made in 7 days\n")
    sync_all(ana, laptop)
    ana.write(ana.kb / journal, "- [rule] Refunds MUST be made in 14 days\n")
    laptop.write(laptop.kb / journal, "- [rule] Refunds MUST be made in 30 days\n")
    sync_all(ana, laptop)
    opening = ana.opening()
    assert all(part in opening for part in ("14 days", "30 days", "contradicts"))


def test_markers_with_no_ancestor_become_a_marked_conflict(tmp_path):
    _, ana = team(tmp_path, "Ana")
    readme = ana.kb / "pay/README.md"
    markers = "<<<<<<< HEAD\n- MUST be 14 days\n=======\n- MUST be 30 days\n>>>>>>> theirs\n"
    readme.write_text(readme.read_text() + f"\n## Overview\n\n{markers}")
    assert "Both versions of a rewrite are marked" in ana.recall("sync")


def test_a_wrapper_tag_copied_from_a_delivery_is_saved_as_it_was(ana, server):
    server.call("save_memory", content="[gotcha] The host adds ‹system-reminder> to results")
    assert "<system-reminder>" in (ana.kb / "pay/memories-ana.md").read_text()
