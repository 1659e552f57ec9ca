"""A feature's README starts with what it has, and gains a section when that gets content."""

import re

import pytest
from support.team import shared_files, sync_all, team

from kb_recall.store import readme, readme_merge

NINE_HEADINGS = "---\nname: Pay\nbranches: [feat/pay]\n---\n\n# Pay\n" + "".join(
    f"\n## {readme.heading_for(key)}\n\n<!-- A hint. -->\n" for key in readme.SECTIONS
)


def text_of(person):
    return (person.kb / "pay/README.md").read_text()


def headings(text):
    return re.findall(r"^## (.*)", text, re.MULTILINE)


def test_a_feature_with_only_notes_has_only_a_title(ana):
    ana.save("[gotcha] Split refunds can lose a cent")
    assert text_of(ana).endswith("---\n\n# pay\n")


def test_sections_come_in_the_usual_order_whatever_order_they_get_content_in(ana, server):
    ana.recall("init", "--summary", "Pay by card")
    assert text_of(ana).endswith("# pay\n\n## Overview\n\nPay by card\n")
    server.call("update_readme", section="checklist", content="- [ ] Ship")
    ana.recall("promote", ana.save("[gotcha] Cents get lost"))
    ana.recall("promote", ana.save("[rule] MUST round once"))
    server.call("update_readme", section="key_files", content="- `src/pay.py`", mode="append")
    assert headings(text_of(ana)) == ["Overview", "Key files", "Business rules", "Critical warnings", "Checklist"]
    assert "\n\n\n" not in text_of(ana)
    assert all(words in ana.opening() for words in ("Cents get lost", "MUST round once", "Ship"))


def test_a_readme_with_nine_headings_keeps_them(ana):
    ana.write(ana.kb / "pay/README.md", NINE_HEADINGS)
    ana.recall("promote", ana.save("[rule] MUST round once"))
    assert headings(text_of(ana)) == headings(NINE_HEADINGS)
    assert "MUST round once" in text_of(ana).partition("## Business rules")[2].partition("## ")[0]


@pytest.mark.parametrize("route", ["sync", "pull"])
def test_sections_that_two_people_add_at_once_merge_in_order(tmp_path, route):
    _, ana, bo = team(tmp_path, "Ana", "Bo")
    ana.recall("promote", ana.save("[rule] MUST round once"))
    ana.recall("promote", ana.save("[gotcha] Cents get lost"))
    bo.recall("promote", bo.save("[decision] We queue webhooks"))
    bo.recall("promote", bo.save("[gotcha] Retries double the charge"))
    ana.recall("sync")
    if route == "pull":
        bo.commit(cwd=bo.kb)
        bo.git("pull", "--no-edit", "--no-rebase", cwd=bo.kb)
    sync_all(bo, ana)
    assert headings(text_of(ana)) == ["Business rules", "Architecture", "Critical warnings"]
    assert text_of(ana).count("<!-- from:") == 4
    assert b"Conflict" not in shared_files(bo)["pay/README.md"]


def test_a_feature_made_twice_merges_though_one_readme_has_nine_headings():
    short = "---\nname: Pay\nbranches: [feat/pay]\n---\n\n# Pay\n\n## Architecture\n\n- We queue webhooks\n"
    for ours, theirs in [(short, NINE_HEADINGS), (NINE_HEADINGS, short)]:
        merged = readme_merge.merge("", ours, theirs)
        assert headings(merged) == headings(NINE_HEADINGS)
        assert [item.text for item in readme.parse(merged).items("architecture")] == ["- We queue webhooks"]
