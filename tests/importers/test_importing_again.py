"""Importing again follows the source, and `recall undo` takes an import back."""

import json
import random

import pytest
from support.team import sync_all, team

from kb_recall.importers.pairing import Likeness
from kb_recall.index.provenance import imported_id
from kb_recall.store.note import NoteText

TABS, SPACES = "Indent every file with tabs", "Indent every file with spaces"
PIN, SEED = "Pin node before a release", "Seed the database first"
SOURCE = "memory-bank/lessons.md"


def write(person, *lessons, name=SOURCE):
    lines = "".join(f"- [rule] {lesson}\n" for lesson in lessons)
    person.write(name, f"# Lessons\n\n{lines}")


def again(person, *arguments):
    return person.json("import", ".", "--yes", *arguments)


def current(person):
    return sorted(person.titles())


def id_of(person, title):
    return next(note["id"] for note in person.json("log") if note["title"] == title)


@pytest.fixture
def imported(ana):
    write(ana, TABS, PIN)
    ana.commit()
    again(ana)
    return ana


def test_a_rewording_supersedes_and_a_deletion_retires_after_a_diff_and_undo_takes_both_back(imported):
    ana = imported
    before = ana.stored()
    tabs = id_of(ana, TABS)
    write(ana, SPACES)
    preview = ana.run("recall", "import", ".", code=1).stdout
    assert all(line in preview for line in (f"\n-{TABS}\n+{SPACES}\n", f"\n-{PIN}\n"))
    assert ana.stored() == before
    assert again(ana)["retired"] == 2
    assert current(ana) == [SPACES]
    assert ana.json("show", tabs)["retired"] == id_of(ana, SPACES)
    after = ana.stored()
    assert again(ana)["retired"] == 0
    assert ana.stored() == after
    assert "1 note removed, 2 restored" in ana.recall("undo")
    assert ana.stored() == before
    ana.recall("undo")
    assert current(ana) == []
    assert again(ana)["added"] == 1


def test_words_that_come_back_are_current_again(imported):
    for lesson in (SPACES, TABS, SPACES):
        write(imported, lesson, PIN)
        again(imported)
        assert current(imported) == [lesson, PIN]


@pytest.mark.parametrize("asked", [".", "memory-bank", SOURCE])
def test_a_deleted_file_takes_its_notes_along(imported, asked):
    imported.git("rm", "-q", SOURCE)
    imported.recall("import", asked, "--yes")
    assert current(imported) == []
    assert imported.refusal("import", asked, "--yes")


def test_a_renamed_file_keeps_its_notes_and_is_followed_under_its_new_name(imported):
    ana = imported
    pin = id_of(ana, PIN)
    ana.git("rm", "-q", SOURCE)
    write(ana, SPACES, PIN, name="docs/lessons.md")
    ana.recall("import", "docs/lessons.md", "--yes")
    assert current(ana) == [SPACES, PIN]
    assert ana.json("show", pin)["source"] == "docs/lessons.md"
    write(ana, SPACES, name="docs/lessons.md")
    ana.recall("import", "docs/lessons.md", "--yes")
    assert current(ana) == [SPACES]


def test_a_file_of_the_same_name_elsewhere_is_another_source(imported):
    write(imported, SEED, name=imported.home / "other" / SOURCE)
    imported.recall("import", imported.home / "other" / SOURCE, "--share", "--yes")
    again(imported)
    assert current(imported) == [TABS, PIN, SEED]


def test_a_file_that_cannot_be_read_retires_nothing(imported):
    imported.write(SOURCE, b"\xff\xfe-")
    assert again(imported)["skipped"]
    assert current(imported) == [TABS, PIN]


def test_what_a_person_forgot_reworded_or_promoted_is_respected(ana):
    write(ana, TABS, PIN, SEED)
    again(ana)
    ana.recall("forget", id_of(ana, TABS), "--yes")
    ana.recall("promote", pin := id_of(ana, PIN))
    path = ana.kb / "_project/memories-ana.md"
    path.write_text(path.read_text().replace(SEED, "Seed it twice"))
    assert again(ana)["added"] == 0
    write(ana, TABS)
    assert sorted(again(ana)["kept"]) == sorted([pin, id_of(ana, "Seed it twice")])
    assert current(ana) == [PIN, "Seed it twice"]


def test_a_rewording_keeps_the_triggers_and_the_mute_that_a_person_gave(imported):
    ana = imported
    ana.recall("edit", id_of(ana, TABS), "--file", "src/pay.py", "--mute")
    for lesson in (SPACES, f"{SPACES} only"):
        write(ana, lesson, PIN)
        again(ana)
        assert ana.json("show", id_of(ana, lesson))["files"] == ["src/pay.py"]
        assert lesson not in ana.opening()


def test_a_changed_glob_changes_the_reach_of_the_same_note(ana):
    for glob in ("src/**", "web/**"):
        ana.write(".cursor/rules/a.mdc", f"---\nglobs: {glob}\n---\n{TABS}\n")
        done = again(ana)
        assert [note["files"] for note in ana.json("log", "--retired")] == [[glob]]
    assert (done["added"], done["updated"]) == (0, 1)
    ana.recall("undo")
    assert ana.json("log")[0]["files"] == ["src/**"]


def test_the_fragments_of_release_1_give_way_to_the_whole_record(ana):
    ana.write(".cursor/rules/style.mdc", f"---\nalwaysApply: true\n---\n# Style\n\n- {TABS}\n- {PIN}\n")
    entries = []
    for title in (TABS, PIN):
        note_id = imported_id(NoteText("", title, "Under: Style").digest, "_project")
        details = json.dumps({"source": ".cursor/rules/style.mdc", "always": True})
        entries.append(
            f"- **2026-09-02** [id:{note_id}]: **[rule] {title}**\n  Under: Style\n  <!-- recall {details} -->\n"
        )
    ana.write(ana.kb / "_project/memories-ana.md", "\n".join(entries))
    assert TABS not in ana.recall("explain", "--host", "cursor", "--text")
    assert again(ana)["retired"] == 2
    assert current(ana) == ["Style"]


@pytest.mark.parametrize("has_fetched", [True, False])
def test_teammates_converge_and_an_older_checkout_undoes_nothing(tmp_path, has_fetched):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    write(ana, TABS, PIN)
    write(ana, SEED, name="memory-bank/old.md")
    ana.commit()
    bo.git("pull", "-q", "origin", "feat/pay")
    again(ana)
    again(bo)
    sync_all(ana, bo)
    assert current(ana) == [TABS, PIN, SEED]

    write(ana, SPACES, PIN)
    ana.git("rm", "-q", "memory-bank/old.md")
    ana.commit()
    again(ana)
    sync_all(ana, bo)
    if has_fetched:
        bo.git("fetch", "-q")
    write(bo, TABS, PIN, "Another line of his own")
    assert again(bo)["behind"] == [SOURCE, "memory-bank/old.md"]
    assert current(bo) == [SPACES, PIN]

    bo.git("checkout", ".")
    bo.git("pull", "-q", "origin", "feat/pay")
    write(bo, TABS, PIN)
    assert again(bo)["behind"] == []
    sync_all(bo, ana)
    assert current(ana) == [TABS, PIN]
    bo.recall("undo")
    sync_all(bo, ana)
    assert current(ana) == [SPACES, PIN]


def test_ones_own_older_branch_undoes_nothing_unless_asked(imported):
    ana = imported.switch("main")
    assert again(ana)["behind"] == [SOURCE]
    assert current(ana) == [TABS, PIN]
    again(ana, "--restore")
    assert current(ana) == []


def test_undo_leaves_a_note_that_a_person_has_edited_since(imported):
    imported.recall("edit", id_of(imported, PIN), "--pin")
    imported.recall("undo")
    assert current(imported) == [PIN]


def test_a_text_with_one_word_changed_is_paired_with_its_rewording():
    chance = random.Random(1)
    texts = [[f"w{chance.randrange(400)}" for _ in range(chance.randint(6, 20))] for _ in range(300)]
    likeness = Likeness([" ".join(words) for words in texts])
    for position, words in enumerate(texts):
        assert likeness.closest_to(" ".join([*words[1:], "other"])) == position
    assert likeness.closest_to("nothing of the kind") is None
