"""Code that is merely not in this checkout is never `gone`, and no trigger is dropped for it."""

import shutil

import pytest
from support.person import PAY, Person

ANCHORS = ["lib/tax.py", "lib/tax.py::charge", "lib/tax.py:4-5", "lib", "lib/**/*.py"]


def states(person):
    return {row["anchor"]: row["state"] for row in person.json("check")}


def save_note(person):
    files = [word for anchor in ANCHORS for word in ("--file", anchor)]
    return person.save("[gotcha] Taxes", "--feature", "_project", *files)


def assert_nothing_is_lost(person, note, state):
    assert states(person) == dict.fromkeys(ANCHORS, state)
    person.recall("audit", "--fix", "--yes")
    assert person.json("show", note)["files"] == ANCHORS
    assert "stale" not in person.recall("load", "_project")


def clone(person, folder, *options, name="Ana"):
    """The same notes, beside a clone of main."""
    other = Person(folder, name).register()
    shutil.rmtree(other.project)
    person.git("config", "uploadpack.allowFilter", "true")
    other.git("clone", "-q", "-b", "main", *options, person.project.as_uri(), "shop", cwd=other.home)
    shutil.copytree(person.kb / "_project", other.kb / "_project")
    return other


@pytest.fixture
def note(ana):
    """On code that only feat/pay has."""
    ana.write("lib/tax.py", PAY.replace("100", "7"))
    ana.commit()
    return save_note(ana)


@pytest.mark.parametrize("options", [[], ["--sparse-index"], ["--no-cone"]])
def test_a_sparse_checkout_is_judged_by_what_git_tracks(ana, note, options):
    ana.git("sparse-checkout", "set", *options, "src")
    assert_nothing_is_lost(ana, note, "current")
    ana.recall("edit", note, "--still-true")
    ana.git("sparse-checkout", "disable")
    ana.write("lib/tax.py", PAY)
    ana.commit()
    ana.git("sparse-checkout", "set", *options, "src")
    assert states(ana)["lib/tax.py::charge"] == "changed"


def test_a_symbol_that_may_have_moved_out_of_a_sparse_checkout(ana):
    ana.save("[gotcha] Two", "--file", "src/pay.py::charge", "--file", "src/pay.py::refund")
    ana.write("src/pay.py", "RETRIES = 1\n")
    ana.write("lib/tax.py", PAY.partition("def refund")[0])
    ana.commit()
    ana.git("sparse-checkout", "set", "src")
    assert states(ana) == {"src/pay.py::charge": "unknown", "src/pay.py::refund": "gone"}


def test_a_partial_clone_fetches_nothing(ana, note, tmp_path):
    ana.switch("main").git("merge", "-q", "feat/pay")
    partial = clone(ana, tmp_path / "partial", "--filter=blob:none", "--sparse")
    packs = set((partial.project / ".git/objects/pack").iterdir())
    assert states(partial) == dict.fromkeys(ANCHORS[:3], "unknown") | dict.fromkeys(ANCHORS[3:], "current")
    partial.recall("audit", "--fix", "--yes")
    assert partial.json("show", note)["files"] == ANCHORS
    assert set((partial.project / ".git/objects/pack").iterdir()) == packs


def test_a_submodule_whether_or_not_it_is_checked_out(ana, tmp_path):
    library = Person(tmp_path / "library")
    library.write("tax.py", PAY.replace("100", "7"))
    library.commit()
    ana.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.project, "lib")
    ana.commit()
    note = save_note(ana)
    assert_nothing_is_lost(ana, note, "current")
    ana.git("submodule", "deinit", "--force", "lib")
    assert states(ana) == dict.fromkeys(ANCHORS, "unknown") | {"lib": "current"}
    ana.recall("audit", "--fix", "--yes")
    assert ana.json("show", note)["files"] == ANCHORS


def test_code_on_another_branch(ana, note):
    assert_nothing_is_lost(ana.switch("main"), note, "unknown")
    assert "cannot be confirmed" in ana.refusal("edit", note, "--still-true")


def test_code_on_a_teammates_branch_that_was_never_fetched(ana, note, tmp_path):
    assert_nothing_is_lost(clone(ana, tmp_path / "bo", "--single-branch", name="Bo"), note, "unknown")


def test_a_shallow_clone(ana, note, tmp_path):
    ana.switch("main").commit()
    assert_nothing_is_lost(clone(ana, tmp_path / "shallow", "--depth=1"), note, "unknown")


def test_generated_code_that_is_not_built_here(ana):
    ana.write(".gitignore", "lib/\n")
    ana.write("lib/tax.py", PAY.replace("100", "7"))
    note = save_note(ana)
    shutil.rmtree(ana.project / "lib")
    assert_nothing_is_lost(ana, note, "unknown")


def test_git_failing(ana, note):
    ana.git("sparse-checkout", "set", "src")
    ana.write(".git/index", "damaged")
    assert_nothing_is_lost(ana, note, "unknown")


def test_deleted_code_is_gone_and_its_triggers_go_once_the_trunk_lacks_it(ana, note, tmp_path):
    ana.switch("main").git("merge", "-q", "feat/pay")
    ana.switch("feat/pay").git("rm", "-rq", "lib")
    ana.commit()
    all_gone = dict.fromkeys(ANCHORS, "gone")
    assert states(ana) == all_gone
    ana.recall("audit", "--fix", "--yes")
    assert ana.json("show", note)["files"] == ANCHORS
    ana.switch("main").git("merge", "-q", "feat/pay")
    bo = clone(ana, tmp_path / "bo", name="Bo")
    assert states(bo) == all_gone
    bo.recall("audit", "--fix", "--yes")
    assert bo.json("show", note)["files"] == ANCHORS[:3]
