import shutil
from functools import partial
from unittest import mock

import ast_grep_py
import pytest

from kb_recall import git
from kb_recall.errors import RefusedError

REFUND = """def refund(lines):
    total = sum(line.price for line in lines)
    fee = total * 0.02
    return round(total - fee, 2)
"""
OTHER = "def charge(card):\n    return card.pay()\n"
PAY = f"{REFUND}\n\n{OTHER}"
EDITED = PAY.replace("0.02", "0.03")
SYMBOL, LINES, FILE = ANCHORS = "pay.py::refund", "pay.py:2-3", "pay.py"


@pytest.fixture
def pay(code):
    code.write(FILE, PAY)
    code.commit()
    for spelling in ANCHORS:
        code.save(spelling)
    return code


def states(code, branches=()):
    return [code.check(spelling, branches).state for spelling in ANCHORS]


def test_fingerprints_stay_as_journals_hold_them(pay):
    assert pay.git("rev-parse", "HEAD:pay.py").startswith(pay.saved[FILE]["b"])
    assert [pay.saved[spelling]["h"] for spelling in ANCHORS] == ["cc3d281ec1e5", "f1a72847705b", "0adaad1f7dd4"]


def test_lines_added_above_and_crlf(pay):
    pay.write(FILE, f"\ufeff# Payments\n\n{PAY}".replace("\n", "\r\n"))
    assert states(pay) == ["current"] * 3
    assert pay.check(LINES).moved_to == "pay.py:4-5"


def test_an_edit_comes_with_its_diff(pay):
    pay.write(FILE, "import os\n" + EDITED)
    pay.commit()
    assert states(pay) == ["changed"] * 3
    for spelling in ANCHORS:
        assert "-    fee = total * 0.02\n+    fee = total * 0.03\n" in pay.diff(spelling)
    assert "import os" not in pay.diff(SYMBOL) + pay.diff(LINES)


def test_a_diff_for_a_note_saved_in_mid_edit(pay):
    pay.write(FILE, EDITED + "draft = 1\n")
    pay.save(SYMBOL)
    pay.write(FILE, EDITED)
    pay.commit()
    pay.write(FILE, PAY)
    assert "-    fee = total * 0.03" in pay.diff(SYMBOL)


def test_deleted_code(pay):
    pay.write(FILE, OTHER)
    assert states(pay) == ["gone", "gone", "changed"]
    (pay.root / FILE).unlink()
    assert states(pay) == ["gone"] * 3


@pytest.mark.parametrize("how", ["mv", "git mv", "committed", "twice"])
@pytest.mark.parametrize(("text", "state"), [(PAY, "moved"), (PAY + "# end\n", "moved"), (EDITED, "changed")])
def test_a_renamed_file(pay, how, text, state):
    if how == "twice":
        pay.git("mv", FILE, "first.py")
        pay.commit()
    (pay.root / ("first.py" if how == "twice" else FILE)).unlink()
    pay.write("src/é billing.py", text)
    if how == "git mv":
        pay.git("add", "-A")
    elif how != "mv":
        pay.commit()
    for spelling in ANCHORS:
        assert pay.check(spelling)[:2] == (state, spelling.replace(FILE, "src/é billing.py"))
    pay.saved.clear()
    assert states(pay) == ["moved"] * 3


@pytest.mark.parametrize(("rate", "state"), [("0.02", "moved"), ("0.03", "changed")])
@pytest.mark.parametrize("target", ["other.py::refund", "pay.py::pay_back"])
def test_a_symbol_moved_or_renamed(pay, target, rate, state):
    path, name = target.split("::")
    pay.write(FILE, OTHER)
    pay.write(path, OTHER + REFUND.replace("refund", name).replace("0.02", rate))
    assert pay.check(SYMBOL)[:2] == (state, target)
    assert ("+    fee = total * 0.03" in pay.diff(SYMBOL)) == (state == "changed")


def test_look_alikes_that_were_always_there_are_no_move(code):
    twin = REFUND.replace("refund", "twin") + "class A:\n    def refund(self): pass\n"
    code.write(FILE, REFUND + twin)
    code.write("copy.py", REFUND + twin)
    code.commit()
    code.save(SYMBOL)
    code.save(FILE)
    code.write(FILE, twin)
    assert code.check(SYMBOL).state == "gone"
    (code.root / FILE).unlink()
    code.commit()
    assert code.check(FILE).state == "gone"


def test_a_twin_does_not_hide_an_edit_to_a_range(code):
    code.write("a.txt", "same\nother\nsame\n")
    code.save("a.txt:1")
    code.write("a.txt", "edited\nother\nsame\n")
    assert code.check("a.txt:1").state == "changed"


def test_a_range_of_comments_is_compared_as_text(code):
    code.write("a.py", "# Never retry\nx = 1\n")
    code.save("a.py:1")
    code.write("a.py", "# Always retry\nx = 1\n")
    assert code.check("a.py:1").state == "changed"


def test_without_a_fingerprint_only_existence_counts(pay):
    pay.saved.clear()
    pay.write(FILE, EDITED)
    pay.write("app/[id]/page.tsx", "")
    for spelling in (*ANCHORS, "*.{py,js}", "app", "app/[id]/page.tsx"):
        assert pay.check(spelling).state == "current"
    for spelling in ("pay.py::nothing", "*.go", "lib/", "[", "a\0b"):
        assert pay.check(spelling).state == "gone"


def test_a_project_without_git(pay):
    shutil.rmtree(pay.root / ".git")
    (pay.root / FILE).rename(pay.root / "billing.py")
    assert states(pay) == ["moved"] * 3
    (pay.root / "billing.py").unlink()
    assert "no git history" in pay.check(SYMBOL).detail
    assert pay.diff(SYMBOL) == ""


def test_a_shallow_clone(pay):
    pay.git("mv", FILE, "billing.py")
    pay.commit()
    pay.git("clone", "-q", "--depth=1", pay.root.as_uri(), "../clone")
    pay.root = pay.root.parent / "clone"
    assert states(pay) == ["moved"] * 3
    pay.write("billing.py", OTHER)
    assert "shallow" in pay.check(SYMBOL).detail


@pytest.mark.parametrize("broken", [PAY + "def (:\n", "x = foo(\n" + PAY, "def broken(a,\n" + PAY, 'x = """\n' + PAY])
def test_a_syntax_error_elsewhere(pay, broken):
    pay.write(FILE, broken)
    assert pay.check(SYMBOL).state == "current"
    assert "syntax errors" in pay.check(SYMBOL).detail
    pay.write(FILE, broken.replace("0.02", "0.03"))
    assert pay.check(SYMBOL).state == "changed"


@pytest.mark.parametrize(
    ("path", "data", "reason"),
    [("a.py", b"f\0\1", "binary"), ("a.py", b"f = 1\n" * 400_000, "too large"), ("a.zig", b"fn f \xe9", "no parser")],
    ids=["binary", "huge", "unknown"],
)
def test_a_file_that_cannot_be_parsed(code, path, data, reason):
    code.write(path, data)
    code.save(f"{path}::f")
    assert code.check(f"{path}::f").state == "current"
    code.write(path, data + b"!")
    assert code.check(f"{path}::f").state == "changed"
    assert reason in code.check(f"{path}::f").detail


def test_paths_outside_the_project_are_not_followed(pay):
    (pay.root.parent / "outside.py").write_text(PAY)
    (pay.root / "link.py").symlink_to("../outside.py")
    for spelling in ("../outside.py", "link.py::refund"):
        pay.save(spelling)
        assert pay.saved[spelling] == {}
        assert pay.check(spelling) == ("gone", "", "outside the project, so not followed")
    (pay.root / FILE).unlink()
    assert states(pay) == ["gone"] * 3


@pytest.mark.parametrize("saved", [{"v": 99, "h": "0" * 12}, {"v": 1, "h": [], "n": "x"}, [1], "text"])
def test_an_unreadable_fingerprint(pay, saved):
    pay.saved = dict.fromkeys(ANCHORS, saved)
    assert states(pay) == ["current"] * 3
    assert "cannot be read" in pay.check(SYMBOL).detail


def test_a_commit_that_is_an_option_never_reaches_git(pay):
    pay.saved[SYMBOL] |= {"commit": "--help", "b": "--help"}
    (pay.root / FILE).unlink()
    with mock.patch.object(git, "run_bytes", wraps=git.run_bytes) as run:
        assert "-def refund" in pay.diff(SYMBOL)
    assert "--help" not in str(run.call_args_list)


@pytest.fixture
def feature(code):
    code.write(FILE, OTHER)
    code.commit()
    code.git("switch", "-qc", "feature/refunds")
    code.write(FILE, PAY)
    code.commit()
    for spelling in ANCHORS:
        code.save(spelling)
    code.git("switch", "-q", "main")
    return code


def test_code_on_an_unmerged_branch(feature):
    assert states(feature, ["feature/refunds"]) == ["current"] * 3
    assert feature.check(SYMBOL, ["unrelated"]) == ("unknown", "", "it is only on another branch")
    feature.git("update-ref", "refs/remotes/origin/feature/refunds", "feature/refunds")
    feature.git("branch", "-qD", "feature/refunds")
    assert feature.check(SYMBOL, ["feature/refunds"]).detail == "on the unmerged branch origin/feature/refunds"


@pytest.mark.parametrize("how", ["checked out", "merged", "squashed", "squashed with more"])
def test_a_branch_that_no_longer_excuses_a_change(feature, how):
    if how == "checked out":
        feature.git("switch", "-q", "feature/refunds")
    else:
        feature.git("merge", "-q", "--ff" if how == "merged" else "--squash", "feature/refunds")
        feature.write(FILE, PAY + "x = 1\n" * (how == "squashed with more"))
        feature.commit()
    feature.write(FILE, EDITED)
    feature.commit()
    assert feature.check(SYMBOL, ["feature/refunds"]).state == "changed"


def test_what_a_branch_undermines(pay):
    pay.write(FILE, "import os\n\n\n\n" + PAY)
    pay.write("docs/a.md", "text")
    pay.commit()
    pay.git("switch", "-qc", "work")
    pay.write(FILE, "import os\n\n\n\n" + EDITED + "def added(): pass\n")
    shutil.rmtree(pay.root / "docs")
    touched = partial(pay.changes_since, "main")
    assert all(map(touched, (SYMBOL, FILE, "docs", "docs/a.md", "*.md")))
    assert not any(map(touched, ("pay.py::charge", "pay.py::added", "pay.py:1", "*.py", "missing.py")))
    assert touched(LINES)
    assert [change[:3] for change in touched(SYMBOL)] == [(FILE, "refund", (7, 7))]


@pytest.mark.parametrize("ref", ["nowhere", "--all", ""])
def test_a_bad_ref_is_refused(pay, ref):
    with pytest.raises(RefusedError, match="Name a branch"):
        pay.changes_since(ref, SYMBOL)


def test_a_project_below_the_top_of_its_repository(code):
    code.write("app/pay.py", PAY)
    code.commit()
    code.root /= "app"
    code.save(SYMBOL)
    code.git("mv", FILE, "billing.py")
    code.write("billing.py", EDITED)
    code.git("commit", "-qam", "Rename")
    assert code.check(SYMBOL)[:2] == ("changed", "billing.py::refund")
    assert code.changes_since("HEAD^", SYMBOL)


def test_a_file_is_parsed_once_and_not_at_all_on_a_repeat(pay):
    pay.write(FILE, PAY + "x = 1\n")
    for parses in (1, 0):
        with mock.patch.object(ast_grep_py, "SgRoot", wraps=ast_grep_py.SgRoot) as parser, pay.checker() as checker:
            for spelling in ANCHORS:
                checker.check(spelling, pay.saved[spelling])
        assert parser.call_count == parses


def test_a_cached_verdict_does_not_outlast_a_change_in_another_file(pay):
    pay.write(FILE, OTHER)
    assert pay.check(SYMBOL).state == "gone"
    pay.write("other.py", REFUND)
    assert pay.check(SYMBOL).state == "moved"


@pytest.mark.parametrize("content", [b"\xff{", b"[1, []]", b"7"])
def test_a_corrupt_or_unwritable_cache(pay, content):
    pay.cache.write_bytes(content)
    assert states(pay) == ["current"] * 3
    pay.cache /= "below a file"
    assert states(pay) == ["current"] * 3
