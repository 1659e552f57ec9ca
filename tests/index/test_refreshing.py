import time


def test_reading_leaves_the_feature_list_to_the_next_change(ana):
    ana.save("[bug] One")
    feature_list = ana.kb / "features.md"
    before = feature_list.read_text()
    ana.write(ana.kb / "typed-by-hand/README.md", "# Typed by hand\n")

    assert "typed-by-hand" in ana.recall("list")
    ana.opening()
    assert feature_list.read_text() == before

    ana.switch("feat/other").save("[bug] Two")
    assert "[typed-by-hand](typed-by-hand/README.md)" in feature_list.read_text()


def test_a_job_takes_in_what_a_hook_had_no_time_for(ana):
    ana.save("[bug] One")
    long_readme = "## Critical warnings\n\n- Refunds are rounded down\n\n<!-- " + "padding " * 20_000 + "-->\n"
    ana.write(ana.kb / "_project/README.md", long_readme)
    assert "still being indexed" in ana.opening()

    deadline = time.monotonic() + 60
    while "still being indexed" in (opening := ana.opening()) and time.monotonic() < deadline:
        time.sleep(0.2)
    assert "Refunds are rounded down" in opening
