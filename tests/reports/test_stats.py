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
