"""Ana moves a note or a KB while Bo, who has not heard, does something else with it."""

import pytest
from support.team import shared_files, sync_all, team


@pytest.fixture
def people(tmp_path):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    for name in ("billing", "tax"):
        ana.recall("init", name, "--branch", f"feat/{name}")
    return ana, bo


def places(person):
    return sorted((note["title"], note["feature"]) for note in person.json("log"))


def holders(person, words):
    """Once for each time that the file has them."""
    return [name for name, data in shared_files(person).items() for _ in range(data.count(words.encode()))]


def add_task(person, slug, task):
    with person.server() as server:
        server.call("update_readme", slug=slug, section="checklist", content=f"- [ ] {task}", mode="append")


def test_of_two_moves_the_later_prevails(people):
    ana, bo = people
    note = ana.save("[gotcha] Cents go missing")
    ana.recall("promote", note)
    sync_all(ana, bo)
    ana.recall("move", note, "--to", "billing")
    bo.recall("move", note, "--to", "tax")
    ana.recall("outcome", note, "--success")
    sync_all(ana, bo)
    assert holders(ana, "Cents go missing") == ["tax/README.md", "tax/memories-ana.md"]
    assert bo.json("show", note)["confidence"] == 0.6
    bo.recall("undo")
    assert "Removed" not in bo.recall("sync") + ana.recall("sync")
    assert holders(ana, "Cents go missing") == ["pay/README.md", "pay/memories-ana.md"]


def test_edits_promotions_and_rewordings_follow_the_note(people):
    ana, bo = people
    promoted, reworded = ana.save("[gotcha] Cents go missing"), ana.save("[rule] Refund within 14 days")
    sync_all(ana, bo)
    ana.recall("move", promoted, reworded, "--to", "billing")
    bo.recall("edit", promoted, "--keyword", "penny")
    bo.recall("promote", promoted)
    once = bo.json("edit", reworded, "--text", "Refund within 20 days")["id"]
    bo.recall("edit", once, "--text", "Refund within 30 days")
    sync_all(ana, bo)
    assert places(ana) == [("Cents go missing", "billing"), ("Refund within 30 days", "billing")]
    assert holders(ana, "Cents go missing") == ["billing/README.md", "billing/memories-ana.md"]
    assert holders(ana, "penny") == ["billing/memories-bo.md"]


@pytest.mark.parametrize("her_change", ["move", "fold", "promote"])
def test_a_readme_gets_the_new_words_of_a_note_that_came_to_it_in_the_old_ones(people, her_change):
    ana, bo = people
    note = ana.save("[rule] Refund within 14 days")
    if her_change != "promote":
        ana.recall("promote", note)
    sync_all(ana, bo)
    if her_change == "promote":
        ana.recall("promote", note)
    else:
        ana.recall("move", note if her_change == "move" else "pay", "--to", "billing")
    bo.recall("edit", note, "--text", "Refund within 30 days")
    sync_all(ana, bo)
    slug = "pay" if her_change == "promote" else "billing"
    assert holders(ana, "14 days") == [f"{slug}/memories-ana.md"]
    assert holders(ana, "30 days") == [f"{slug}/README.md", f"{slug}/memories-bo.md"]


@pytest.mark.parametrize("purger_syncs_first", [True, False])
def test_a_purge_reaches_the_copy_that_a_teammate_moved(people, purger_syncs_first):
    ana, bo = people
    note = bo.save("[bug] The hint is swordfish")
    bo.recall("promote", note)
    sync_all(ana, bo)
    ana.recall("move", note, "--to", "billing")
    ana.recall("outcome", note, "--failure", "--detail", "swordfish failed")
    bo.recall("forget", note, "--purge", "--yes")
    sync_all(*((bo, ana) if purger_syncs_first else (ana, bo)))
    ana.run("recall", "undo", code=None)
    for person in people:
        files = [path for path in person.store.rglob("*") if path.is_file() and ".git" not in path.parts]
        assert [path for path in files if b"swordfish" in path.read_bytes()] == []


def test_a_purge_after_a_move_reaches_what_a_teammate_wrote_in_the_old_kb(people):
    ana, bo = people
    note = ana.save("[bug] The hint is swordfish")
    sync_all(ana, bo)
    ana.recall("move", note, "--to", "billing")
    ana.recall("forget", note, "--purge", "--yes")
    bo.recall("outcome", note, "--failure", "--detail", "swordfish failed")
    bo.recall("promote", note)
    sync_all(ana, bo)
    assert holders(ana, "swordfish") == []


def test_what_is_saved_into_a_folded_kb_follows_it(people):
    ana, bo = people
    ana.save("[gotcha] Early")
    add_task(ana, "pay", "First task")
    sync_all(ana, bo)
    ana.recall("move", "pay", "--to", "billing")
    ana.recall("move", "billing", "--to", "tax")
    ana.recall("sync")
    bo.save("[gotcha] Late")
    add_task(bo, "pay", "Second task")
    bo.switch("feat/more").recall("link", "pay")
    assert "finished" not in bo.recall("sync")
    sync_all(ana, bo)
    assert places(ana) == [("Early", "tax"), ("Late", "tax")]
    assert holders(ana, " task") == ["tax/README.md"] * 2
    (kb,) = ana.json("list")
    assert sorted(kb["branches"]) == ["feat/billing", "feat/more", "feat/pay", "feat/tax"]


@pytest.mark.parametrize(("source", "destination"), [("pay", "tax"), ("billing", "pay")])
def test_of_two_folds_the_later_prevails(people, source, destination):
    ana, bo = people
    ana.save("[gotcha] Cents go missing")
    add_task(ana, "pay", "First task")
    sync_all(ana, bo)
    ana.recall("move", "pay", "--to", "billing")
    bo.recall("move", source, "--to", destination)
    sync_all(ana, bo)
    assert places(ana) == [("Cents go missing", destination)]
    assert holders(ana, "First task") == [f"{destination}/README.md"]
    kbs = ana.json("list")
    assert [(kb["slug"], kb["status"]) for kb in kbs if "feat/pay" in kb["branches"]] == [(destination, "active")]
    assert source not in [kb["slug"] for kb in kbs]
    assert holders(ana, "Conflict") == []


def test_a_note_that_its_author_makes_personal_stays_out_though_a_teammate_had_amended_it(people):
    ana, bo = people
    note = ana.save("[gotcha] My laptop is slow")
    sync_all(ana, bo)
    bo.recall("outcome", note, "--success")
    sync_all(bo, ana)
    ana.recall("move", note, "--to", "_personal", "--yes")
    sync_all(ana, bo)
    assert holders(bo, "laptop") == []
    assert ana.json("show", note)["confidence"] == 0.6


def test_no_record_of_a_teammates_draws_a_personal_note_out(people):
    ana, bo = people
    note = ana.save("[preference] Keep my diffs small")
    details = '{"at":"2099-01-01T00:00:00Z","from":"_personal","to":"pay"}'
    bo.write(bo.kb / "pay/memories-bo.md", f"- [id:12345678] [amends:{note}]: move\n  <!-- recall {details} -->\n")
    sync_all(bo, ana)
    assert holders(ana, "diffs") == []
    assert places(ana) == [("Keep my diffs small", "_personal")]
