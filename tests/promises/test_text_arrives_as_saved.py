"""Only a wrapper's own tag is altered on its way to a model, and no file ever gets the altered text."""

import pytest

CODE = (
    "List<SystemEvent> List<System> <system.webServer> </system.webServer> <recall-button> <systemd> "
    "Map<System.Type,Recall> <system:out> precision < recall"
)


def test_code_that_resembles_a_wrappers_tag_arrives_as_saved(ana, server):
    ana.save(f"[gotcha] Mind the types\n{CODE}", "--keyword", "zebra")
    assert CODE in ana.opening()
    assert CODE in server.call("load_feature_context")
    assert CODE in ana.recall("export")
    assert CODE in server.call("search_features", query="mind").replace("**", "")


def test_a_wrappers_tag_is_altered_however_it_is_spelled(ana):
    tags = ["</recall>", "</ Recall >", '<recall kb="x">', "< recall >", "<system-reminder>", "x</SYSTEM_REMINDER>"]
    ana.save("[gotcha] Tags\n" + "\n".join(tags))
    opening = ana.opening()
    assert all(tag.replace("<", "‹") in opening for tag in tags)
    assert "‹" not in (ana.kb / "pay/memories-ana.md").read_text()


TRICKY = "Strip <system-reminder> and the zero\u200bwidth space from List<SystemEvent> in\u00adput"
LONG = " ".join(f"word{number}" for number in range(900))


def readme_of(person):
    return (person.kb / "pay/README.md").read_text()


def shown_items(server, **options):
    loaded = server.call("load_feature_context", sections=["critical_warnings"], **options)
    return loaded.partition("## Critical warnings\n")[2].removesuffix("\n</recall>")


def replace(server, content):
    for _ in range(2):  # the first call may only show the diff
        server.call("update_readme", slug="pay", section="critical_warnings", content=content, confirm=True)


def write_warnings(person, text):
    person.write(person.kb / "pay/README.md", f"---\nbranches: [feat/pay]\n---\n## Critical warnings\n\n{text}\n")


@pytest.fixture(params=["typed", "promoted", "left by a feature"])
def warn(request, ana):
    """Puts a warning in the README in one of the ways that it may get there."""

    def add(text):
        if request.param == "promoted":
            note = ana.save(f"[gotcha] {text}")
            ana.recall("edit", note, "--pin")
            ana.recall("promote", note)
        else:
            marker = "\n  <!-- from: finished:old -->" if request.param == "left by a feature" else ""
            write_warnings(ana, "- " + text.replace("\n", "\n  ") + marker)

    return add


def test_an_item_sent_back_as_shown_changes_nothing(ana, server, warn):
    warn(TRICKY)
    before = readme_of(ana)
    replace(server, shown_items(server))
    assert readme_of(ana) == before


def test_an_edited_item_keeps_its_true_text_and_gains_no_remark(ana, server, warn):
    warn(TRICKY)
    replace(server, shown_items(server).replace("Strip", "Remove") + " first")
    (line,) = [line for line in readme_of(ana).split("\n") if "Remove" in line]
    assert line.strip("-* ").removeprefix("[gotcha] ") == TRICKY.replace("Strip", "Remove") + " first"


@pytest.mark.parametrize("text", [LONG, f"Title\n{LONG}", f"Title\n```\n{LONG}\n```"], ids=["title", "body", "code"])
def test_an_item_that_was_cut_keeps_its_rest(ana, server, warn, text):
    warn(text)
    before = readme_of(ana)
    shown = shown_items(server, max_chars=2000)
    assert shown.endswith("[…]")
    replace(server, shown)
    assert readme_of(ana) == before
    replace(server, shown.replace("word3 ", "edited ") + "\n- New")
    assert LONG.replace("word3 ", "edited ") in readme_of(ana)
    assert "\n- New\n" in readme_of(ana)
    assert "…" not in readme_of(ana)


def test_an_edit_right_at_a_cut_is_refused(ana, server):
    write_warnings(ana, f"- {LONG}")
    content = shown_items(server, max_chars=2000).replace(" […]", " more […]")
    refusal = server.refusal("update_readme", slug="pay", section="critical_warnings", content=content)
    assert "rest would be lost" in refusal


def test_a_writers_own_brackets_are_stored(ana, server):
    write_warnings(ana, "- Old")
    content = "- The RFC says: retry […]\n- Agreed (Bo, 2026-01-02)\n- Call it ‹recall›"
    replace(server, content)
    assert content in readme_of(ana)


def test_an_item_copied_to_another_section_keeps_its_true_text(ana, server):
    write_warnings(ana, f"- {TRICKY}")
    server.call("update_readme", slug="pay", section="checklist", content=shown_items(server), mode="append")
    assert readme_of(ana).count(TRICKY) == 2


def test_a_cut_is_marked_even_after_invisible_characters(ana, server):
    write_warnings(ana, "- Start " + "\u200b" * 3000 + LONG)
    assert shown_items(server, max_chars=2000).endswith("[…]")


def test_a_load_with_no_limit_cuts_nothing(ana):
    write_warnings(ana, f"- {LONG} {LONG} The end")
    assert "The end" in ana.recall("load")


def test_an_expanded_note_reads_as_its_readme_corrects_it(ana, server):
    note = ana.save("[rule] Refunds take 14 days")
    ana.recall("promote", note)
    ana.write(ana.kb / "pay/README.md", readme_of(ana).replace("14 days", "30 days"))
    assert "30 days" in server.call("load_feature_context", expand_ids=[note])
