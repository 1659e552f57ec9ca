"""`recall edit --text`, the editor, and `recall forget` with several ids."""

import pytest
from support.team import sync_all, team


def test_a_rewording_replaces_the_note_and_keeps_all_else(ana):
    other = ana.save("[idea] Round at the end")
    old = ana.save(
        f"[rule][relates:{other}] Refund within 14 days",
        *("--file", "src/pay.py::refund", "--command", "deploy", "--guard", "--source", "Legal"),
    )
    ana.recall("edit", old, "--pin", "--mute")
    ana.register(username="Bo").switch("main")
    new = ana.json("edit", old, "--text", "Refund within 30 days\nThe law changed.", "--keyword", "window")
    before = ana.json("show", old)
    assert before["retired"] == new["id"]
    kept = ("feature", "author", "tag", "files", "commands", "guard", "pinned", "source")
    assert [new[name] for name in kept] == [before[name] for name in kept]
    assert (new["title"], new["body"], new["keywords"]) == ("Refund within 30 days", "The law changed.", ["window"])
    assert new["edited_by"] == "Bo"
    ana.switch("feat/pay")
    for command in (["show", new["id"]], ["log"], ["search", "refund"], ["review"]):
        assert "Ana, edited by Bo" in ana.recall(*command)
    (size_in_stats,) = [line.split()[1] for line in ana.recall("stats").splitlines() if line.startswith("pay ")]
    assert int(size_in_stats) == len(ana.titles())
    shown = ana.json("show", new["id"])
    assert shown["muted"]
    assert {each["id"] for each in shown["relations"]} == {old, other}


def test_a_rewording_takes_the_notes_place_in_every_readme_and_can_be_undone(ana):
    old = ana.save("[gotcha] Split refunds lose a cent")
    ana.recall("promote", old)
    ana.recall("finish", "--yes")
    before = ana.stored()
    ana.recall("edit", old, "--text", "-", stdin="Split refunds lose two cents")
    for slug in ("pay", "_project"):
        text = (ana.kb / slug / "README.md").read_text()
        assert ("two cents" in text, "a cent" in text) == (True, False)
    assert "two cents" in ana.switch("feat/other").opening()
    assert "Took back an edit" in ana.recall("undo")
    assert ana.stored() == before


def test_undo_keeps_a_rewording_that_was_changed_since_or_whose_old_words_were_purged(ana):
    old = ana.save("[gotcha] The hint is swordfish")
    new = ana.json("edit", old, "--text", "The hint is in the vault")["id"]
    ana.recall("edit", new, "--keyword", "hint")
    assert "changed again" in ana.refusal("undo")
    ana.recall("forget", old, "--purge", "--yes")
    assert "There is no" in ana.refusal("undo")
    assert ana.titles() == ["The hint is in the vault"]


def test_new_words_of_a_personal_note_stay_personal(ana):
    note = ana.save("[preference] Keep my diffs small")
    ana.recall("promote", note, "--to-project", "--yes")
    assert ana.json("edit", note, "--text", "Bo reviews slowly, so keep diffs small")["feature"] == "_personal"
    assert "slowly" not in (ana.kb / "_project/README.md").read_text()


def test_words_that_cannot_be_saved_or_are_the_same_change_nothing(ana):
    note = ana.save("[gotcha] Careful")
    before = ana.stored()
    assert "empty" in ana.refusal("edit", note, "--text", " ")
    assert "private" in ana.refusal("edit", note, "--text", "[preference] Mine")
    assert "secret" in ana.refusal("edit", note, "--text", "Use ghp_" + "a1B2c3D4e5F6" * 3)
    assert "--text" in ana.refusal("edit", note)
    assert "Nothing to change" in ana.recall("edit", note, "--text", "Careful")
    assert ana.stored() == before


def test_with_no_option_a_terminal_opens_the_editor(ana):
    note = ana.save("[gotcha] Retry once\nThen give up.")
    ana.env["EDITOR"] = "false"
    assert "nothing was changed" in ana.in_terminal("edit", note)
    ana.env["EDITOR"] = "true"
    assert "Nothing to change" in ana.in_terminal("edit", note)
    ana.env["VISUAL"] = "sed -i 's/Retry once/Retry twice/'"
    assert "Reworded" in ana.in_terminal("edit", note)
    (new,) = ana.json("log")
    assert (new["tag"], new["title"], new["body"]) == ("gotcha", "Retry twice", "Then give up.")


def test_several_notes_are_forgotten_together_or_not_at_all(ana):
    one, two = ana.save("[bug] One"), ana.save("[bug] Two", "--feature", "_project")
    ana.save("[bug] Three")
    ana.refusal("forget", one, "ffff0000")
    assert len(ana.titles()) == 3
    ana.recall("forget", one, two, one[:6])
    assert ana.titles() == ["Three"]
    assert "2 notes restored" in ana.recall("undo")
    assert len(ana.titles()) == 3
    ana.recall("promote", one)
    ana.recall("forget", one, two, ana.save("[bug] Four"), "--purge", "--yes")
    assert ana.titles("--retired") == ["Three"]
    assert not any(b"One" in data for data in ana.stored().values())


def test_undo_reaches_teammates_even_where_one_has_moved_the_note(tmp_path):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    note = ana.save("[bug] One")
    sync_all(ana, bo)
    bo.recall("move", note, "--to", "_project")
    ana.recall("forget", note)
    sync_all(ana, bo)
    assert bo.titles() == []
    ana.recall("undo")
    sync_all(ana, bo)
    assert bo.titles("--feature", "_project") == ["One"]


def test_an_undo_that_crosses_a_further_rewording_leaves_two_wordings_that_contradict(tmp_path):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    first = ana.save("[rule] Refund within 14 days")
    second = ana.json("edit", first, "--text", "Refund within 20 days")["id"]
    sync_all(ana, bo)
    third = bo.json("edit", second, "--text", "A month is the limit")["id"]
    ana.recall("undo")
    sync_all(ana, bo)
    assert "Two people reworded one note" in ana.recall("audit", code=None)
    assert "contradicts" in bo.opening().lower()
    bo.recall("forget", first)
    assert [note["id"] for note in bo.json("log")] == [third]
    assert "Two people" not in bo.recall("audit", code=None)


@pytest.mark.parametrize("his_change", ["promote", "promote to the project", "supersede"])
def test_undo_keeps_a_rewording_that_a_teammate_has_built_on(tmp_path, his_change):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    new = ana.json("edit", ana.save("[rule] Refund within 14 days"), "--text", "Refund within 30 days")["id"]
    sync_all(ana, bo)
    if his_change == "supersede":
        bo.save(f"[decision] There is no time limit [supersedes:{new}]")
    else:
        bo.recall("promote", new, *(["--to-project"] if "project" in his_change else []), "--yes")
    sync_all(ana, bo)
    assert "changed again" in ana.refusal("undo")
    assert "14 days" not in ana.opening()


def test_a_change_that_cannot_be_undone_can_be_skipped(ana):
    ana.recall("forget", ana.save("[idea] Pay by pigeon"))
    assert "Nothing is in the way" in ana.refusal("undo", "--skip")
    reworded = ana.json("edit", ana.save("[rule] Refund within 14 days"), "--text", "Refund within 30 days")["id"]
    ana.recall("edit", reworded, "--keyword", "window")
    assert "--skip" in ana.refusal("undo")
    ana.recall("undo", "--skip")
    assert "Pay by pigeon" in ana.recall("undo")
    assert sorted(ana.titles()) == ["Pay by pigeon", "Refund within 30 days"]


@pytest.mark.parametrize("by_audit", [False, True])
def test_undo_takes_back_a_merge(ana, by_audit):
    kept = ana.save("[bug] Large exports time out at night on staging")
    spare = ana.save("[bug] Large exports time out at night on staging servers", "--keyword", "export")
    before = ana.json("log")
    ana.recall(*(["audit", "--fix"] if by_audit else ["merge", spare, kept]), "--yes")
    assert len(ana.titles()) == 1
    ana.recall("undo")
    assert ana.json("log") == before


def test_a_purge_names_the_earlier_wordings_that_stay(ana):
    first = ana.save("[bug] The hint is swordfish")
    second = ana.json("edit", first, "--text", "The hint is still swordfish")["id"]
    assert f"pay/{first} is an earlier wording" in ana.recall("forget", second, "--purge", "--yes")


def test_two_peoples_rewordings_of_one_note_are_marked_until_one_is_retired(tmp_path):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    note = ana.save("[rule] Ship on Mondays")
    sync_all(ana, bo)
    hers = ana.json("edit", note, "--text", "Ship on Tuesdays")["id"]
    hers = ana.json("edit", hers, "--text", "Ship on Tuesdays only")["id"]
    his = bo.json("edit", note, "--text", "Releases go out each Friday")["id"]
    bo.recall("sync")
    assert "From Bo: 1 note" in ana.recall("sync")
    assert f"contradicts id:{his}" in ana.opening()
    assert [(each["kind"], set(each["ids"])) for each in ana.json("audit")] == [("contradiction", {hers, his})]
    ana.recall("forget", hers)
    assert ana.json("audit") == []
    sync_all(ana, bo)
    ana.recall("undo")
    ana.recall("sync")
    assert "Brought back by Ana: 1 note" in bo.recall("sync")


@pytest.mark.parametrize(
    ("readers", "destinations"),
    [("personal", ["_project"]), ("personal", ["_global"]), ("shared", ["_project", "_personal"])],
)
def test_undoing_moves_and_then_the_rewording_brings_the_first_words_back(ana, readers, destinations):
    note = ana.save("[gotcha] First words")
    if readers == "personal":
        ana.recall("move", note, "--to", "_personal", "--yes")
    ana.recall("edit", note, "--text", "Second words")
    reworded = ana.json("search", "second")[0]["id"]
    for destination in destinations:
        ana.recall("move", reworded, "--to", destination, "--yes")
    if readers == "shared":
        assert not any("words" in text for text in shared_texts(ana))
    for _ in range(len(destinations) + 1):
        ana.recall("undo", "--yes")
    assert [found["id"] for found in ana.json("search", "words")] == [note]
    assert not any("replaced_by" in path.read_text() for path in ana.kb.rglob("*.md"))


def shared_texts(person):
    return [path.read_text() for path in person.kb.rglob("*.md") if "_personal" not in path.parts]
