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
