import json
import re

import pytest
from support.person import PAY, Person


@pytest.fixture
def shop(ana):
    """The trunk has notes, and the branch feat/pay has changed `charge`."""
    ana.switch("main")
    ana.write("gen/api.py", "VERSION = 1\n")
    ana.write("src/tax.py", "def rate():\n    return 20\n")
    ana.commit()
    ana.save("[gotcha] Amounts are in cents\nThe bank takes no fractions.", "--file", "src/pay.py::charge")
    ana.save("[gotcha] Refunds in src/pay.py are negative", "--file", "src/pay.py::refund")
    ana.save("[decision] No floats in the source", "--file", "src/**/*.py")
    ana.save("[rule] Never edit the generated client", "--guard", "--file", "gen/")
    ana.save("[gotcha] The rate is a percentage", "--file", "src/tax.py::rate")
    ana.git("switch", "-qC", "feat/pay")
    ana.write("src/pay.py", PAY.replace("* 100", "* 1000"))
    ana.commit()
    return ana


def titles(person, *arguments, **options):
    review = person.json("review", *arguments, **options)
    return {part: [note["title"] for note in notes] for part, notes in review.items()}


def annotations(person):
    return person.recall("review", "--format", "github").splitlines()


def test_a_review_has_what_was_learned_what_applies_and_what_is_undermined(shop):
    shop.write("gen/api.py", "VERSION = 2\n")
    shop.save("[decision] Charge in mills", "--file", "src/pay.py::charge")
    shop.save("[bug] Decimal was too slow")
    shop.save("[handoff] Half done\nNext: refunds.")
    found = titles(shop)
    assert list(found) == ["learned", "applies", "undermined"]
    assert found["learned"] == ["Half done", "Decimal was too slow", "Charge in mills"]
    assert found["applies"][0] == "Never edit the generated client"
    assert set(found["applies"][1:]) == {"Amounts are in cents", "Charge in mills", "No floats in the source"}
    assert found["undermined"] == ["Amounts are in cents"]
    assert [each["title"] for each in shop.json("check", "--since", "main", code=1)] == found["undermined"]

    page = shop.recall("review", cwd=shop.project / "src")
    assert "2 files changed since `main`" in page
    assert page.count("Amounts are in cents") == page.count("Charge in mills") == 1
    assert "Next: refunds." in page
    assert "-    return amount * 100\n  > +    return amount * 1000" in page
    assert page.index("generated client") < page.index("No floats")


def test_annotations_stand_on_the_changed_lines(shop):
    shop.write("gen/api.py", "# Generated\nVERSION = 1\n")
    guard, undermined, notice = annotations(shop)
    assert guard.startswith("::warning file=gen/api.py,line=1,title=A guard applies here::Never edit")
    assert undermined.startswith("::warning file=src/pay.py,line=5,title=This note may no longer hold%3A src/pay.py%3A")
    assert notice.startswith("::notice file=src/pay.py,line=5,")


def test_a_rename_brings_the_notes_of_both_names_and_a_deletion_undermines(shop):
    shop.git("mv", "gen/api.py", "src/client.py")
    shop.git("rm", "-q", "src/tax.py")
    shop.commit()
    review = shop.json("review")
    assert review["applies"][0]["changed_files"] == ["src/client.py"]
    assert {note["anchor"]: note["state"] for note in review["undermined"]}["src/tax.py::rate"] == "gone"
    assert "-    return 20" in shop.recall("review")
    assert any(line.startswith("::warning file=src/tax.py,title=") for line in annotations(shop))


def test_a_note_follows_a_file_that_the_trunk_moved_earlier(shop):
    shop.switch("main").git("mv", "src/tax.py", "vat.py")
    shop.commit()
    shop.switch("feat/vat").write("vat.py", "def rate():\n    return 21\n")
    assert titles(shop)["applies"] == ["The rate is a percentage"]


def test_what_was_learned_is_found_in_ci_and_after_finishing(shop):
    shop.save("[decision] Charge in mills")
    shop.git("switch", "-q", "--detach")
    shop.commit("Merge into main")
    job = {"CI": "true", "GITHUB_ACTIONS": "true", "GITHUB_HEAD_REF": "feat/pay", "GITHUB_BASE_REF": "main"}
    assert titles(shop, env=job)["learned"] == ["Charge in mills"]
    shop.switch("feat/pay").recall("finish", "--yes")
    assert titles(shop)["learned"] == ["Charge in mills"]
    shop.git("commit", "-q", "--amend", "--no-edit", "--date", "2090-01-01T00:00:00")
    assert titles(shop)["learned"] == []


def test_nothing_personal_is_in_any_format(shop):
    shared = shop.save("[gotcha] Promoted for myself", "--file", "src/pay.py")
    before = [shop.recall("review", *form) for form in ([], ["--json"], ["--format", "github"])]
    for kb in ("_personal", "_global"):
        shop.save(f"[rule] Secret guard of {kb}", "--feature", kb, "--guard", "--file", "src/pay.py::refund")
        shop.save(f"[gotcha][contradicts:{shared}] Secret doubt of {kb} on src/pay.py", "--feature", kb)
    shop.save("[preference] Secret taste", "--file", "src/pay.py::charge")
    item = f"- Secret wording\n  <!-- from: [id:{shared}] -->\n"
    shop.write(shop.store / "_global/README.md", f"# Mine\n\n## Critical warnings\n\n{item}")
    assert [shop.recall("review", *form) for form in ([], ["--json"], ["--format", "github"])] == before
    shop.write("src/pay.py", "")
    assert "Secret" not in shop.recall("review") + shop.recall("review", "--json") + str(annotations(shop))


def test_a_promoted_note_is_listed_once_with_its_id_in_the_readmes_words(shop):
    note = shop.save("[gotcha] Webhooks arrive twice", "--file", "src/pay.py")
    shop.recall("promote", note)
    readme = shop.kb / "pay/README.md"
    readme.write_text(readme.read_text().replace("twice", "thrice") + "\n## Open items\n\n- Ask the bank\n")
    review = shop.json("review")
    assert [(each["id"], each["title"], each["kind"]) for each in review["learned"]] == [
        (note, "Webhooks arrive thrice", "warning"),
        (None, "Ask the bank", "open item"),
    ]
    assert [each["title"] for each in review["applies"] if each["id"] == note] == ["Webhooks arrive thrice"]


def test_a_stacked_branch_is_compared_with_the_trunk_or_with_the_base_given(shop):
    shop.save("[decision] Charge in mills")
    shop.switch("feat/tax").write("src/tax.py", "def rate():\n    return 21\n")
    shop.commit()
    shop.save("[decision] The rate goes up")
    assert titles(shop)["learned"] == ["The rate goes up"]
    assert len(titles(shop)["undermined"]) == 2
    assert titles(shop, "feat/pay")["undermined"] == ["The rate is a percentage"]
    assert titles(shop, env={"GITHUB_BASE_REF": "feat/pay"})["undermined"] == ["The rate is a percentage"]


def test_a_local_trunk_that_lags_is_not_the_base(shop):
    shop.git("update-ref", "refs/remotes/origin/main", "HEAD")
    shop.write("gen/api.py", "VERSION = 2\n")
    assert "1 file changed since `origin/main`" in shop.recall("review")


def test_a_shallow_checkout_is_told_a_fetch_that_works(shop, tmp_path):
    runner = Person(tmp_path / "runner", "Runner")
    runner.project = runner.home / "job" / "shop"
    runner.git("clone", "-q", "--depth", "1", "-b", "feat/pay", shop.project.as_uri(), runner.project, cwd=runner.home)
    runner.git("switch", "-q", "--detach")
    runner.git("branch", "-qD", "feat/pay")
    runner.register().save("[gotcha] About payments", "--file", "src/pay.py")
    job = {"CI": "true", "GITHUB_HEAD_REF": "feat/pay", "GITHUB_BASE_REF": "main"}
    refusal = runner.refusal("review", env=job)
    assert "fetch-depth: 0" in refusal
    runner.run(*re.search("`(git fetch[^`]*)`", refusal)[1].split())
    assert titles(runner, env=job)["applies"] == titles(runner, "main")["applies"] == ["About payments"]


def test_a_base_that_is_no_commit_is_refused(shop):
    assert "no nonsense to compare with" in shop.refusal("review", "nonsense")
    assert "to compare with" in shop.refusal("review", "--", "--output=x")
    assert not (shop.project / "x").exists()
    assert "run `recall review main`" in shop.refusal("review", "main...feat/pay")


def test_a_branch_that_is_given_as_the_base_is_no_clean_result(shop):
    assert "check it out first" in shop.switch("main").run("recall", "review", "feat/pay").stderr


def test_with_nothing_to_say_it_says_so(ana):
    assert "No note is about this change." in ana.recall("review")
    assert ana.json("review") == {"learned": [], "applies": [], "undermined": []}
    assert annotations(ana) == []


def test_a_large_review_stays_within_githubs_limits(shop):
    shop.save("[idea] First")
    tags = ["decision", "bug", "gotcha", "idea"]
    notes = []
    for number in range(300):
        shop.write(f"src/m{number}.py", "")
        details = json.dumps({"files": [f"src/m{number}.py"], "guard": number > 280})
        text = f"[{tags[number % 4]}] {number} {'`<@' * 200}\n  {'@a *' * 500}\n  <!-- recall {details} -->"
        notes.append(f"- **2026-12-01** [id:{number:08x}]: {text}\n")
    shop.write(shop.kb / "pay/memories-bo.md", "# Notes\n\n---\n\n" + "\n".join(notes))
    shop.commit()
    page = shop.recall("review")
    assert len(page) < 65_536
    assert "more, which `recall review --json` lists" in page
    assert [line.split()[0] for line in annotations(shop)] == ["::warning"] * 10 + ["::notice"] * 10 + ["GitHub"]
    assert len(shop.json("review")["applies"]) == 302
