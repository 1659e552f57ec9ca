"""A branch name that is used again after `finish` is a new feature."""

import pytest


def start_again(person, how):
    person.save("[handoff] Old handoff")
    person.commit()
    person.recall("finish", *how, "--yes")
    person.switch("main").git("branch", "-D", "feat/pay")
    person.switch("feat/pay")


@pytest.mark.parametrize("how", [[], ["--abandoned"]])
def test_its_notes_go_to_a_kb_of_its_own_and_are_delivered(ana, how):
    for slug in ("feat-pay", "feat-pay-3"):
        start_again(ana, how)
        assert "Old handoff" not in ana.opening()
        assert ana.json("save", f"[decision] Decided in {slug}")["feature"] == slug
        ana.save("[handoff] New handoff")
        opening = ana.opening()
        assert f"Decided in {slug}" in opening.partition(f"## {slug} (this branch)")[2]
        assert "New handoff" in opening


def test_the_features_name_can_be_used_again_too(ana, server):
    start_again(ana, [])
    assert "shop/feat-pay" in server.call("init_feature", name="Pay")
    assert "already exists" in server.refusal("init_feature", slug="pay", branch="feat/other")


def test_a_save_that_names_an_abandoned_feature_is_told_what_that_means(ana):
    start_again(ana, ["--abandoned"])
    assert "pay is abandoned" in ana.recall("save", "[rule] MUST round", "--feature", "pay")


def test_a_load_marks_a_finished_features_handoff_as_not_current(ana, server):
    start_again(ana, [])
    assert "Old handoff" not in server.call("load_feature_context")
    [line] = [line for line in server.call("load_feature_context", slug="pay").splitlines() if "Old handoff" in line]
    assert "from a finished feature, not current" in line


@pytest.mark.parametrize("merge", [["--no-ff", "--no-edit"], ["--squash"], ["--ff-only"]])
def test_the_old_branchs_merge_does_not_count_for_the_new_feature(ana, merge):
    def work_and_merge(name):
        ana.write(name, name)
        ana.commit(name)
        ana.switch("main").git("merge", "-q", *merge, "feat/pay")
        ana.commit()

    ana.save("[rule] Old rule")
    work_and_merge("old.txt")
    ana.recall("finish", "pay", "--yes")
    ana.git("branch", "-D", "feat/pay")
    assert "earlier feature, pay, has ended" in ana.switch("feat/pay").recall("save", "[idea] Just begun")
    assert "finish feat-pay" not in ana.recall("audit")
    work_and_merge("new.txt")
    assert "finish feat-pay" in ana.recall("audit")
