def in_trend(stats, name):
    return sum(day[name] for day in stats["trend"])


def test_one_kbs_trend_counts_only_what_happened_on_its_branch(ana):
    ana.save("[gotcha] Start the database", "--command", "pytest")
    ana.switch("main").opening("one")
    ana.tool("Bash", command="pytest")
    whole = ana.json("stats")
    assert in_trend(whole, "deliveries") == whole["deliveries"] == 1
    own = ana.json("stats", "--feature", "pay")
    assert in_trend(own, "saves") == own["saves"] == 1
    assert in_trend(own, "deliveries") == own["deliveries"] == 0
    assert in_trend(own, "tokens") == own["tokens_spent"] == 0


def test_a_project_with_nothing_saved_has_stats_too(ana):
    assert "shop: 0 notes" in ana.recall("stats")


def test_only_a_note_that_still_serves_is_called_most_useful(ana):
    ana.save("[handoff] Stopped at the tests")
    ana.save("[gotcha] Refunds are negative", "--file", "src/pay.py::refund")
    ana.save("[bug] The sandbox is down")
    lasting = ana.save("[gotcha] Amounts are cents")
    ana.opening()
    ana.recall("finish", "--yes")
    ana.switch("main").write("src/pay.py", "def refund(amount):\n    return amount\n")
    ana.commit()
    ana.recall("check", code=None)
    assert [note["id"] for note in ana.json("stats")["most_useful"]] == [lasting]


def test_a_kbs_size_counts_its_readmes_items_and_each_thing_once(ana):
    ana.recall("init", "Pay", "--summary", "Take money")
    ana.recall("promote", ana.save("[gotcha] Amounts are cents"))
    ana.save("[rule] Refund within 14 days")
    readme = ana.kb / "pay/README.md"
    ana.write(readme, readme.read_text() + "\n## Checklist\n\n### Later\n\n- [ ] Ship\n")
    ana.recall("finish", "--yes")
    assert {kb["slug"]: kb["notes"] for kb in ana.json("list")} == {"pay": 3, "_project": 2}
    assert {kb["slug"]: kb["readme_items"] for kb in ana.json("stats")["features"]} == {"pay": 1, "_project": 2}
