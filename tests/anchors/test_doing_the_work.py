import json
import re
import time

import pytest
from support.person import PAY

FILE = "src/pay.py"
CHARGE_CHANGED = PAY.replace("100", "1000")
REFUND_CHANGED = PAY.replace("-amount", "0")


def states(person, *options, **more):
    return [row["state"] for row in person.json("check", *options, **more)]


def marked(person, **options):
    """The titles of the notes that are delivered with a mark, after a check."""
    person.recall("check", **options)
    return [note["title"] for note in person.json("log", "--stale", **options)]


def commit(person, code):
    person.write(FILE, code)
    person.commit()


def as_release_1_0_stored(person):
    for journal in person.kb.rglob("memories-*.md"):
        journal.write_text(re.sub(r',"names":\[.*?\]', "", journal.read_text()))
    return {journal: journal.read_text() for journal in person.kb.rglob("memories-*.md")}


@pytest.mark.parametrize("is_from_1_0", [False, True])
def test_a_whole_file_counts_for_the_symbols_that_its_note_names(ana, is_from_1_0):
    ana.switch("main")
    named = ana.save("[gotcha] `charge` takes cents", "--file", FILE)
    ana.save("[gotcha] Ask finance before touching this", "--file", FILE)
    journals = as_release_1_0_stored(ana) if is_from_1_0 else {}
    commit(ana, REFUND_CHANGED)
    assert states(ana) == ["current", "current"]
    commit(ana, CHARGE_CHANGED)
    [changed] = [row for row in ana.json("check") if row["state"] != "current"]
    assert (changed["id"], changed["detail"]) == (named, "charge has changed")
    assert "+    return amount * 1000" in changed["diff"]
    assert "refund" not in changed["diff"]
    ana.git("mv", FILE, "src/billing.py")
    assert sorted(states(ana)) == ["changed", "moved"]
    ana.git("rm", "-qf", "src/billing.py")
    assert states(ana) == ["gone", "gone"]
    assert all(journal.read_text() == text for journal, text in journals.items())


def test_a_whole_files_fingerprint_keeps_what_release_1_0_reads(ana):
    ana.save("[gotcha] `charge` takes cents", "--file", FILE)
    [journal] = (ana.kb / "pay").glob("memories-*.md")
    stored = json.loads(re.search(r"<!-- recall (.*) -->", journal.read_text())[1])["code"][FILE]
    assert (stored["v"], set(stored)) == (1, {"v", "h", "b", "commit", "names"})


def test_a_note_that_1_0_saved_in_mid_edit(ana):
    ana.switch("main").write(FILE, CHARGE_CHANGED + "draft = 1\n")
    ana.save("[gotcha] `charge` takes mills", "--file", FILE)
    as_release_1_0_stored(ana)
    commit(ana, CHARGE_CHANGED)
    commit(ana, CHARGE_CHANGED.replace("-amount", "0"))
    assert states(ana) == ["current"]
    commit(ana, PAY.replace("100", "7"))
    assert states(ana) == ["changed"]


@pytest.fixture
def done(ana):
    """feat/pay has saved a decision, and then carried it out."""
    ana.save("[decision] `charge` takes mills", "--file", FILE)
    commit(ana, CHARGE_CHANGED)
    return ana


def test_a_features_own_change_is_only_reported_by_a_plain_check(done):
    assert states(done) == ["changed"]
    assert "stale" not in done.opening()
    assert states(done, "--since", "main") == []


def test_unmerged_work_marks_nothing_on_the_trunk_or_in_a_stack(done):
    done.save("[gotcha] `charge` rounds", "--file", FILE)
    commit(done, PAY.replace("100", "10_000"))
    done.switch("feat/stacked").save("[idea] More")
    assert marked(done) == []
    assert states(done, "--since", "main") == []
    commit(done, PAY.replace("100", "7"))
    assert states(done, "--since", "main", code=1) == ["changed", "changed"]
    assert marked(done.switch("main")) == []


def test_a_change_that_comes_from_the_trunk_marks_a_features_note(done):
    done.save("[gotcha] `refund` is negative", "--file", FILE)
    commit(done.switch("main"), REFUND_CHANGED)
    done.switch("feat/pay").git("rebase", "main")
    assert marked(done) == ["`refund` is negative"]
    assert states(done, "--since", "main") == []


@pytest.mark.parametrize("how", ["--no-ff", "--ff-only", "--squash"])
def test_finish_ties_notes_to_the_merged_code(done, how):
    done.switch("main").git("merge", how, "feat/pay")
    if how == "--squash":
        done.commit()
    assert marked(done) == []
    assert "tied to the merged code" in done.run("recall", "finish", "pay", code=1).stdout
    done.recall("finish", "pay", "--yes")
    assert states(done) == ["current"]
    commit(done, PAY)
    assert marked(done) == ["`charge` takes mills"]


def test_finish_does_not_vouch_for_what_others_changed(ana):
    ana.save("[gotcha] `refund` is negative", "--file", FILE)
    ana.save("[decision] `charge` takes mills", "--file", FILE)
    commit(ana, CHARGE_CHANGED)
    commit(ana.switch("main"), REFUND_CHANGED)
    ana.git("merge", "--no-edit", "feat/pay")
    commit(ana, REFUND_CHANGED.replace("100", "7"))
    ana.recall("finish", "pay", "--yes")
    assert len(marked(ana)) == 2


def test_finish_follows_a_move_and_ties_a_file_that_was_yet_to_be_written(ana):
    ana.save("[decision] `prune` keeps 30 days", "--file", "src/gc.py")
    moved = ana.save("[gotcha] In cents", "--file", f"{FILE}::charge")
    ana.write("src/gc.py", "def prune():\n    return 30\n")
    ana.git("mv", FILE, "src/billing.py")
    ana.commit()
    ana.recall("finish", "--yes")
    assert ana.json("show", moved)["files"] == ["src/billing.py::charge"]
    ana.write("src/gc.py", "def prune():\n    return 7\n")
    assert sorted(states(ana)) == ["changed", "current"]


@pytest.fixture
def other(ana):
    """A second worktree, in which the code of a project's note has changed."""
    ana.switch("main").save("[gotcha] `charge` takes cents", "--file", FILE)
    folder = ana.home / "other"
    ana.git("worktree", "add", "-q", "-b", "feat/other", str(folder))
    ana.write(folder / FILE, CHARGE_CHANGED)
    return folder


def test_each_checkout_has_its_own_marks(ana, server, other):
    ana.recall("check", cwd=other)
    assert "stale" not in ana.opening()
    ana.recall("check")
    assert "may be stale" in ana.opening(cwd=other)
    assert "stale" not in ana.opening()


def test_a_background_check_serves_the_checkout_that_asked(ana, other):
    ana.recall("config", "auto_check", "true")
    ana.opening()
    ana.opening(cwd=other)
    deadline = time.monotonic() + 60
    while not ana.json("log", "--stale", cwd=other):
        assert time.monotonic() < deadline
    assert ana.json("log", "--stale") == []


def test_gone_anchors_take_no_git_processes_of_their_own(ana):
    def processes_for(count):
        paths = [f"gone{count}/m{number}.py" for number in range(count)]
        for number, path in enumerate(paths):
            ana.write(path, f"def f{number}():\n    return {number}\n")
        ana.commit()
        anchors = [*paths, *(f"{path}::f{number}" for number, path in enumerate(paths))]
        ana.save(f"[gotcha] About {count}", *(f"--file={anchor}" for anchor in anchors))
        ana.git("rm", "-qr", f"gone{count}")
        ana.commit()
        trace = ana.home / f"trace{count}"
        assert set(states(ana, env={"GIT_TRACE": str(trace)})) == {"gone"}
        return trace.read_text().count("built-in: git")

    ana.switch("main")
    assert processes_for(1) == processes_for(10)


def merge_and_delete(person, how):
    person.switch("main").git("merge", how, "--no-edit", "feat/pay")
    if how == "--squash":
        person.commit()
    person.git("branch", "-D", "feat/pay")


def as_a_fresh_clone_has_it(person):
    person.git("reflog", "expire", "--expire=now", "--all")
    person.git("gc", "-q", "--prune=now")


@pytest.mark.parametrize("is_fresh_clone", [False, True])
@pytest.mark.parametrize("how", ["--no-ff", "--ff-only", "--squash"])
@pytest.mark.parametrize("kb", [[], ["--feature", "_project"]])
def test_the_merged_code_is_the_baseline_though_its_branch_is_deleted(ana, kb, how, is_fresh_clone):
    ana.save("[decision] `charge` takes mills", "--file", FILE, *kb)
    commit(ana, CHARGE_CHANGED)
    assert marked(ana) == []
    assert states(ana, "--since", "main") == []
    merge_and_delete(ana, how)
    if is_fresh_clone:
        as_a_fresh_clone_has_it(ana)
    assert marked(ana) == []
    assert "Retire" not in ana.recall("audit")

    commit(ana.switch("feat/undo"), PAY)
    [undone] = ana.json("review")["undermined"]
    assert "-    return amount * 1000" in undone["diff"]
    assert marked(ana) == ["`charge` takes mills"]
    ana.recall("edit", undone["id"], "--still-true")
    assert states(ana, "--since", "main") == []


@pytest.mark.parametrize("how", ["--no-ff", "--ff-only", "--squash"])
def test_a_deleted_branch_does_not_excuse_what_it_never_changed(ana, how):
    ana.save("[gotcha] `refund` is negative", "--file", FILE)
    commit(ana, CHARGE_CHANGED)
    merge_and_delete(ana, how)
    commit(ana, CHARGE_CHANGED.replace("-amount", "0"))
    assert marked(ana) == ["`refund` is negative"]


def test_a_fresh_clone_excuses_no_change_by_another_author(ana):
    ana.save("[gotcha] `refund` is negative", "--file", FILE)
    commit(ana, CHARGE_CHANGED)
    merge_and_delete(ana, "--squash")
    ana.write(FILE, CHARGE_CHANGED.replace("-amount", "0"))
    ana.git("commit", "-qam", "Refund nothing", "--author", "Bo <bo@example.com>")
    as_a_fresh_clone_has_it(ana)
    assert marked(ana) == ["`refund` is negative"]


@pytest.mark.parametrize("is_saved_after_the_code", [False, True])
def test_a_branch_undermines_the_notes_of_a_feature_that_is_still_open(ana, is_saved_after_the_code):
    if is_saved_after_the_code:
        commit(ana, CHARGE_CHANGED)
    ana.save("[gotcha] Rounds down", "--file", f"{FILE}::charge")
    ana.write("README.md", "More")
    ana.commit()
    assert marked(ana.switch("main")) == []
    commit(ana.switch("feat/other"), PAY.replace("100", "7"))
    assert states(ana, "--since", "main", code=1) == ["changed"]
    ana.switch("main").git("merge", "feat/other")
    assert marked(ana) == ["Rounds down"]


@pytest.mark.parametrize("how", ["--no-ff", "--ff-only"])
def test_a_merged_branch_may_go_on(done, how):
    done.switch("main").git("merge", how, "--no-edit", "feat/pay")
    done.switch("feat/pay").git("merge", "main")
    commit(done, PAY.replace("100", "7"))
    assert marked(done) == []
    assert states(done, "--since", "main") == []


def test_a_branch_that_was_finished_ahead_of_its_merge_may_go_on(ana):
    ana.save("[decision] `charge` takes mills", "--file", FILE)
    time.sleep(1.1)  # so that every commit is later than the note
    commit(ana, CHARGE_CHANGED)
    ana.recall("finish", "--yes")
    commit(ana, PAY.replace("100", "10_000"))
    review = ana.json("review")
    assert ([note["title"] for note in review["learned"]], review["undermined"]) == (["`charge` takes mills"], [])
    assert marked(ana) == []
    assert marked(ana.switch("main")) == []
    merge_and_delete(ana, "--squash")
    assert marked(ana) == []


def test_finish_ties_what_its_branch_saved_to_the_project(done):
    done.save("[rule] `refund` gives nothing", "--file", FILE, "--feature", "_project")
    commit(done, CHARGE_CHANGED.replace("-amount", "0"))
    merge_and_delete(done, "--no-ff")
    done.recall("finish", "pay", "--yes")
    assert states(done) == ["current", "current"]


def test_a_later_branch_of_the_same_name_is_other_work(ana):
    ana.save("[rule] `refund` is negative", "--file", FILE, "--feature", "_project")
    commit(ana, CHARGE_CHANGED)
    merge_and_delete(ana, "--squash")
    time.sleep(1.1)
    commit(ana.switch("feat/pay"), CHARGE_CHANGED.replace("-amount", "0"))
    assert states(ana, "--since", "main", code=1) == ["changed"]


def test_a_branch_does_not_carry_out_the_projects_guard(ana):
    ana.save("[rule] `charge` MUST take cents", "--file", FILE, "--feature", "_project", "--guard")
    commit(ana, CHARGE_CHANGED)
    assert states(ana, "--since", "main", code=1) == ["changed"]


def test_a_mark_goes_to_another_branch_only_with_its_file(ana):
    ana.switch("main").save("[gotcha] `charge` takes cents", "--file", FILE)
    commit(ana.switch("feat/other"), CHARGE_CHANGED)
    ana.recall("check")
    assert "may be stale" in ana.switch("feat/stacked").opening()
    assert "stale" not in ana.switch("main").opening()
    assert ana.json("log", "--stale") == []
