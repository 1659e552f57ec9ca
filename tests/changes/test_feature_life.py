import pytest

from kb_recall.store.readme import CONFLICT_MARK


def notice(person, session):
    return person.hook("SessionStart", session, source="startup").notice


def commit_work(person, name="a"):
    for number in range(2):
        person.write(f"src/{name}{number}.py", f"{name} = {number}\n")
        person.commit()


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize("how", ["--no-ff", "--ff-only", "--squash"])
def test_a_merged_branch_is_told_once(ana, how, is_deleted):
    ana.save("[bug] One")
    commit_work(ana)
    ana.switch("main")
    if how != "--ff-only":
        commit_work(ana, "trunk")
    assert "finish" not in notice(ana, "before")
    ana.git("merge", "-q", how, "--no-edit", "feat/pay")
    ana.commit()
    ana.write("src/a0.py", "changed = 1\n")
    commit_work(ana, "later")
    if is_deleted:
        ana.git("branch", "-D", "feat/pay")
    assert ana.json("audit")[-1]["kind"] == "merged"
    told = notice(ana, "after")
    ana.recall("job", "merged")  # what a slow machine leaves to the background
    assert (told + notice(ana, "again") + notice(ana, "third")).count("/recall:finish pay") == 1


def test_a_branch_with_no_commits_of_its_own_is_not_merged(ana):
    ana.save("[bug] One")
    commit_work(ana.switch("main"))
    assert ana.json("audit") == []
    ana.switch("feat/pay").git("merge", "-q", "main")
    assert ana.json("audit") == []


@pytest.fixture
def learned(ana):
    ana.recall("promote", ana.save("[gotcha] Promoted warning"))
    ana.save("[rule] Triggered rule", "--file", "src/pay.py")
    ana.save("[decision] We queue webhooks")
    ana.save("[idea] Passing thought")
    ana.save(f"[resolved:{ana.save('[gotcha] Retired warning')}] Mended")
    path = ana.kb / "pay/README.md"
    path.write_text(path.read_text().replace("# pay\n", "# pay\n\n## Business rules\n\nTyped rule.\n"))


def test_finishing_moves_what_should_last_after_a_diff(ana, learned):
    before = ana.stored()
    assert "+- **[decision] We queue webhooks**" in ana.run("recall", "finish", code=1).stdout
    assert {path: data for path, data in ana.stored().items() if path.name != "features.md"}.items() <= before.items()
    ana.recall("finish", "--yes")
    assert ana.opening().count("Promoted warning") == 1
    opening = ana.switch("feat/next").opening("one")
    assert all(text in opening for text in ("Promoted warning (from pay, Ana", "We queue webhooks", "Typed rule"))
    assert not any(text in opening for text in ("Triggered", "Passing", "Retired", "Other features"))
    assert "Triggered rule" in ana.tool("Read", file_path="src/pay.py").context
    assert ana.json("search", "passing thought")[0]["feature"] == "pay"


def test_an_abandoned_feature_keeps_its_dead_ends_but_not_its_decisions(ana, learned):
    ana.save("[rule] MUST sign webhooks", "--always")
    ana.recall("finish", "--yes")
    ana.recall("finish", "--abandoned", "--yes")
    opening = ana.switch("main").opening("one")
    assert "Promoted warning" in opening
    assert "webhooks" not in opening + ana.prompt("do we queue webhooks?").context
    assert "not current" in ana.recall("search", "queue webhooks")
    ana.recall("finish", "pay", "--reopen", "--yes")
    assert "Promoted warning" not in ana.opening()
    assert "We queue webhooks" in ana.switch("feat/pay").opening()


def test_finishing_keeps_tables_and_what_each_rule_applies_to(ana):
    table = "| Limit | Days |\n|---|---|\n| a | 1 |\n"
    rules = f"## Business rules\n\n### Refunds\n\nFor EU cards:\n\n- MUST end in 14 days\n\n{table}\n### Disputes\n\n"
    ana.write(ana.kb / "pay/README.md", f"{rules}{CONFLICT_MARK}\n\n- MUST answer\n- MUST NOT answer\n")
    assert "Keep one first" in ana.refusal("finish", "--yes")
    ana.write(ana.kb / "pay/README.md", f"{rules}- MUST answer\n")
    ana.recall("finish", "--yes")
    moved = (path := ana.kb / "_project/README.md").read_text()
    assert all(text in moved for text in ("- Refunds: For EU cards: MUST end", f"\n{table}", "- Disputes: MUST answer"))
    ana.recall("finish", "--yes")
    assert path.read_text() == moved
    ana.recall("finish", "--reopen", "--yes")
    assert not any(text in path.read_text() for text in ("Refunds", "Limit", "finished:"))


def test_audit_points_out_a_late_warning_and_a_journal_with_no_readme(ana, learned):
    ana.recall("finish", "--yes")
    assert "left behind" not in ana.recall("audit").lower()
    ana.save("[gotcha] Late", "--feature", "pay")
    ana.write(ana.kb / "renamed/memories-bo.md", "- [gotcha] Stranded\n")
    assert sorted(each["feature"] for each in ana.json("audit") if each["kind"] == "left behind") == ["pay", "renamed"]


def test_fifty_finished_features_do_not_crowd_out_the_branch(ana):
    items = (f"- [gotcha] Old {n} {'word ' * 30}\n  <!-- from: finished:old-{n % 50} -->\n" for n in range(300))
    ana.write(ana.kb / "_project/README.md", "## Critical warnings\n\n" + "\n".join(items))
    ana.write(ana.kb / "pay/memories-bo.md", "".join(f"- [idea] Own {n} {'word ' * 30}\n" for n in range(18)))
    opening = ana.opening()
    assert opening.count("[idea] Own") == 18
    assert "[gotcha] Old" in opening
