"""Two versions of one thing never reach a model as if they were agreed, by any route."""

import pytest
from support.team import sync_all, team

HEAD = "---\nbranches: [feat/pay]\n---\n# Pay\n\n"
DETAILS = '  <!-- recall {"keywords":["zebra"]} -->\n'
NOTE = "- **2026-09-02** [id:abcd1234]: "
FROM = "  <!-- from:abcd1234 2026-09-02 -->\n"
OTHER = "\n- **2026-09-01** [id:bbbb2222]: [rule] Amounts are integers\n"
RULES = HEAD + "## Business rules\n\n"
MARK = "> **Conflict:** two people rewrote this, and both versions follow. Keep one and delete this line.\n\n"
OURS, BASE, THEIRS = (f"Refund window MUST be {days}" for days in ("14 days", "7 days", "30 days, says legal"))
MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")

# Each is a file, the text above the conflict, the conflicting lines and the text below.
CASES = {
    "title": ("memories-bo.md", "", NOTE + "**[rule] {}**\n", DETAILS + OTHER),
    "body": ("memories-bo.md", NOTE + "**[rule] Refunds**\n", "  {}\n", DETAILS + OTHER),
    "whole note": ("memories-bo.md", "# Notes\n\n", NOTE + "[rule] {}\n" + DETAILS, OTHER),
    "typed note": ("memories-bo.md", "", "- [rule] {}\n" + DETAILS, OTHER),
    "bullet": ("README.md", RULES, "- {}\n", "- Amounts are integers\n"),
    "paragraph": ("README.md", RULES + "For cards,\n", "{}\n", "\nAmounts are integers\n"),
    "promoted": ("README.md", RULES, "- **[rule] {}**\n", FROM + "\n- Amounts are integers\n"),
}


def routes(person, server):
    """What each route delivers. The search and the prompt match only one of the versions."""
    person.switch("feat/other").opening("away")
    prompted = person.prompt("zebra: what does legal say, is the refund window 30 days?", session="away").context
    person.switch("feat/pay")
    return {
        "prompt": prompted,
        "opening": person.opening(),
        "load": server.call("load_feature_context"),
        "search": server.call("search_features", query="legal").replace("**", ""),
    }


def assert_marked_everywhere(person, server):
    for route, text in routes(person, server).items():
        said = [line for line in text.split("\n") if not line.startswith("Not read in full")]
        text = "\n".join(said)
        assert OURS in text, route
        assert THEIRS in text, route
        assert "Conflict" in text.partition(OURS)[0], route
        assert BASE not in text, route
        assert not [marker for marker in MARKERS if marker in text], route
    (other,) = person.json("search", "integers")
    assert other["title"] == "Amounts are integers"


def write_kb(person):
    person.write(person.kb / "pay/README.md", HEAD)
    person.write(person.kb / "pay/memories-ana.md", f"{NOTE}[rule] {BASE}\n{DETAILS}")


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("case", CASES)
def test_a_git_conflict_arrives_as_conflicting_versions(ana, server, case, style):
    name, above, lines, below = CASES[case]
    ancestor = f"||||||| base\n{lines.replace('{}', BASE)}" if style == "diff3" else ""
    ours, theirs = lines.replace("{}", OURS), lines.replace("{}", THEIRS)
    text = f"{above}<<<<<<< HEAD\n{ours}{ancestor}=======\n{theirs}>>>>>>> main\n{below}"
    ana.write(ana.kb / "pay/README.md", HEAD)
    if case == "promoted":
        write_kb(ana)
    path = ana.write(ana.kb / "pay" / name, text)
    assert_marked_everywhere(ana, server)
    assert path.read_text() == text


def test_notes_that_each_side_added_are_no_conflict(ana):
    text = f"<<<<<<< HEAD\n{NOTE}[bug] Ours\n=======\n{OTHER}>>>>>>> main\n"
    ana.write(ana.kb / "pay/memories-bo.md", text)
    assert ana.titles() == ["Ours", "Amounts are integers"]


@pytest.mark.parametrize("item", ["- {}\n", "- **[rule] {}**\n" + FROM], ids=["typed", "promoted"])
def test_a_marked_conflict_arrives_whole_and_can_be_settled(ana, server, item):
    if FROM in item:
        write_kb(ana)
    text = f"{RULES}{MARK}{item.format(OURS)}\n{item.format(THEIRS)}\n- Amounts are integers\n"
    path = ana.write(ana.kb / "pay/README.md", text)
    assert_marked_everywhere(ana, server)

    shown = server.call("load_feature_context").partition("## Business rules\n")[2].removesuffix("\n</recall>")
    change = {"slug": "pay", "section": "business_rules", "confirm": True}
    assert "already says" in server.call("update_readme", content=shown, **change)
    for _ in range(2):
        server.call("update_readme", content=f"- {THEIRS}\n- Amounts are integers", **change)
    assert path.read_text() == f"{RULES}- {THEIRS}\n- Amounts are integers\n"


@pytest.mark.parametrize("moved", [OURS, "We settled on this: the Refund window MUST be two weeks at the very most"])
def test_an_item_that_one_side_moved_and_both_reworded_is_marked(tmp_path, moved):
    _, ana, bo = team(tmp_path, "Ana", "Bo")

    def write(person, rules, warnings):
        text = f"{RULES}- Amounts are integers\n{rules}\n## Critical warnings\n\n- Never retry\n{warnings}"
        person.write(person.kb / "pay/README.md", text)

    write(ana, f"- {BASE}\n", "")
    sync_all(ana, bo)
    write(ana, "", f"- {moved}\n")
    write(bo, f"- {THEIRS}\n", "")
    sync_all(ana, bo)
    marked = (ana.kb / "pay/README.md").read_text().partition(MARK)[2]
    assert sorted(marked.splitlines()) == sorted([f"- {moved}", f"- {THEIRS}"])


def test_every_version_of_a_paragraph_that_became_two_is_marked(tmp_path):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    ana.write(ana.kb / "pay/README.md", f"{RULES}{BASE}\n")
    sync_all(ana, bo)
    ana.write(ana.kb / "pay/README.md", f"{RULES}Ask support.\n\nThey decide.\n")
    bo.write(bo.kb / "pay/README.md", f"{RULES}{THEIRS}\n")
    sync_all(ana, bo)
    for word in ("support", "decide", "legal"):
        assert "Conflict" in ana.json("search", word)[0]["title"]


def test_versions_of_a_note_that_lost_their_markers_still_arrive_marked(ana, server):
    path = ana.write(ana.kb / "pay/memories-bo.md", f"{NOTE}[rule] {OURS}\n{DETAILS}{NOTE}[rule] {THEIRS}\n{DETAILS}")
    for route, text in routes(ana, server).items():
        assert "conflict" in text.lower(), route
        assert THEIRS in text, route
        assert OURS in text or route == "search", route
    ana.write(path, f"{NOTE}[rule] {OURS}\n{DETAILS}")
    assert "conflict" not in ana.opening().lower()


def without_opening_marker(case, style):
    _, above, lines, below = CASES[case]
    ancestor = f"||||||| base\n{lines.replace('{}', BASE)}" if style == "diff3" else ""
    return f"{above}{lines.replace('{}', OURS)}{ancestor}=======\n{lines.replace('{}', THEIRS)}>>>>>>> main\n{below}"


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("case", CASES)
def test_a_conflict_that_lost_its_opening_marker_still_arrives_marked(ana, server, case, style):
    ana.write(ana.kb / "pay/README.md", HEAD)
    if case == "promoted":
        write_kb(ana)
    ana.write(ana.kb / "pay" / CASES[case][0], without_opening_marker(case, style))
    assert_marked_everywhere(ana, server)


@pytest.mark.parametrize("case", ["whole note", "bullet"])
def test_sync_mends_a_conflict_that_lost_its_opening_marker(tmp_path, case):
    _, ana = team(tmp_path, "Ana")
    ana.write(ana.kb / "pay/README.md", HEAD)
    path = ana.write(ana.kb / "pay" / CASES[case][0], without_opening_marker(case, "merge"))
    ana.recall("sync")
    text = path.read_text()
    assert [words for words in (OURS, THEIRS, "Amounts are integers") if words not in text] == []
    assert not [marker for marker in MARKERS if marker in text]


@pytest.mark.parametrize(
    "text",
    [
        "Refunds\n=======\n\nAmounts are integers\n",
        "Refunds\n=======\n\n>>>>>>> what the first mail said\n",
        "Refunds\n=======\n\n>>>>>>> Agreed\n>>>>>> Good\n",
        "A conflict ends like this:\n\n```\n=======\ntheirs\n>>>>>>> main\n```\n",
    ],
)
def test_an_underline_or_a_quotation_is_no_conflict(ana, text):
    path = ana.write(ana.kb / "pay/README.md", RULES + text)
    assert "conflict markers" not in ana.switch("feat/pay").opening()
    ana.recall("promote", ana.save("[rule] Never retry"), "--yes")
    assert "Never retry" in path.read_text()
