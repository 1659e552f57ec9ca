"""What becomes of a README that two people changed at once."""

import pytest

from kb_recall.setup import migration
from kb_recall.store import old_format, readme_merge
from kb_recall.store.readme import CONFLICT_MARK

HEAD = "---\nname: Pay\nstatus: active\n---\n\n# Pay\n\n"
TASKS = "## Checklist\n\n- [ ] write tests\n- [ ] write docs\n- [ ] deploy\n"
SCOPES = "## Architecture\n\n### API\n\n- a\n\n### Worker\n\n- b\n"
TABLE = "## Open items\n\n| Item | Owner |\n|---|---|\n| a | x |\n"
RULES = "## Warnings\n\n- Retry 3 times\n- b\n\n## Rules\n\n- r\n"
MOVED = "## Warnings\n\n- b\n\n## Rules\n\n- r\n- Retry 3 times\n"


def merged(base, ours, theirs):
    """Both orders give the same lines."""
    one, other = readme_merge.merge(base, ours, theirs), readme_merge.merge(base, theirs, ours)
    assert sorted(one.split()) == sorted(other.split())
    return one


def overview(*items):
    return "## Overview\n\n" + "\n\n".join(items) + "\n"


@pytest.mark.parametrize("choice", ["We poll.", "We poll hourly, for now.", "Neither."])
def test_a_conflict_settled_in_two_ways_is_marked_again(choice):
    base = overview(CONFLICT_MARK, "We poll.", "We use webhooks.", "Later.")
    after = merged(base, overview(choice, "Later."), overview("We use webhooks.", "Later."))
    assert after == overview(CONFLICT_MARK, choice, "We use webhooks.", "Later.")


def test_a_conflict_settled_once_or_alike_stays_settled():
    base, settled = overview(CONFLICT_MARK, "We poll.", "We use webhooks."), overview("We poll.")
    assert merged(base, settled, base + "\nMore.\n") == merged(base, settled, settled + "\nMore.\n")
    assert merged(base, settled, base + "\nMore.\n") == overview("We poll.", "More.")


def test_tasks_are_ticked_and_removed_without_conflict():
    ours = "## Checklist\n\n- [x] write docs\n- [ ] deploy\n"
    theirs = "## Checklist\n\n- [x] write tests\n- [x] write docs\n- [ ] deploy now\n"
    assert merged(TASKS, ours, theirs) == ours.replace("deploy", "deploy now")
    assert readme_merge.merge(TASKS, ours, TASKS.replace("[ ] write d", "[X] write d")) == ours


@pytest.mark.parametrize("ours", [["We use Adyen and\nretry twice."], ["Adyen.", "No retries."]])
def test_a_paragraph_that_both_rewrote_is_marked_and_never_spliced(ours):
    base, theirs = "We use Stripe and\nretry twice.", "We use Stripe and\nretry once."
    count = ["<!-- The next 3 items are the versions. -->"] if len(ours) == 2 else []
    assert merged(overview(base), overview(*ours), overview(theirs)) == overview(CONFLICT_MARK, *count, *ours, theirs)


def test_items_stay_under_their_subheadings():
    api = SCOPES.replace("- a\n", "- a\n- MUST retry\n")
    assert merged(SCOPES, api, SCOPES + "- MUST retry\n") == api + "- MUST retry\n"
    without_worker = SCOPES.partition("\n### Worker")[0]
    assert merged(SCOPES, without_worker, SCOPES + "- c\n") == SCOPES.replace("- b", "- c")
    assert merged(SCOPES, SCOPES + "\n## Next\n", SCOPES + "\n### Cron\n") == SCOPES + "\n### Cron\n\n## Next\n"


def test_a_moved_item_takes_the_other_sides_edit_or_removal():
    assert merged(RULES, MOVED, RULES.replace("3", "5")) == MOVED.replace("3", "5")
    assert "Retry" not in merged(RULES, MOVED, RULES.replace("- Retry 3 times\n", ""))


def test_a_renamed_section_takes_the_other_sides_changes():
    after = merged("## Notes\n\n- a\n- b\n", "## Team notes\n\n- a\n- b\n", "## Notes\n\n- new\n- a\n")
    assert after == "## Team notes\n\n- new\n- a\n"


def test_of_a_deleted_table_only_a_new_row_stays():
    assert merged(TABLE, "## Open items\n", TABLE + "| b | y |\n") == TABLE.replace("a | x", "b | y")


def test_two_new_titles_are_marked_and_a_front_matter_comment_stays():
    theirs = HEAD.replace("# Pay", "# Billing").replace("status", "# ask Bo\nstatus")
    after = readme_merge.merge(HEAD, HEAD.replace("# Pay", "# Payments"), theirs)
    assert all(text in after for text in (CONFLICT_MARK, "Payments", "Billing", "name: Pay\n# ask Bo\nstatus"))


def test_a_feature_made_twice_stays_finished():
    assert merged("", HEAD, HEAD.replace("active", "finished")) == HEAD.replace("active", "finished")[:-1]


def test_a_section_that_the_old_release_appends_is_converted_unless_it_is_an_example():
    block = "<critical_warnings>\n**[gotcha] Late**\n<!-- from:603170 2026-01-02 -->\n</critical_warnings>\n"
    start = HEAD + "## Critical warnings\n\n## Checklist\n"
    assert old_format.is_old_readme(start + block)
    after = migration.converted(start + block, "pay", migration.OldFeature())
    assert after == start.replace("## Check", "- **[gotcha] Late**\n  <!-- from:603170 2026-01-02 -->\n\n## Check")
    assert not old_format.is_old_readme(f"{start}```\n{block}```\n")


def test_items_under_a_heading_with_no_words_survive_a_merge():
    base = "## Rules\n\n- Never retry\n- Amounts are integers\n"
    ours = base.replace("Never retry", "Never retry a refund")
    theirs = base.replace("- Amounts", "\n##\n\n- Amounts")
    merged = readme_merge.merge(base, ours, theirs)
    assert merged == "## Rules\n\n- Never retry a refund\n\n##\n\n- Amounts are integers\n"


def test_a_table_with_no_pipes_before_its_rows_that_both_reworded_is_a_conflict():
    base, ours, theirs = (overview(f"| Rule | Value\n--- | ---\nWindow | {days} days") for days in (7, 14, 30))
    assert CONFLICT_MARK in merged(base, ours, theirs)
