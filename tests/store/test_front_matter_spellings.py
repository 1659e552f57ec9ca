import random

from kb_recall.store import front_matter

KEYS = ["branch", "Branch", "branches", "BRANCHES", "branches ", "ticket", "tickets"]
VALUES = ["", " a", " a, b", " [a, b]", " []", "\n  - a\n  - b", "\n- c", " c # why", " ~", ' "a"']


def test_a_list_reads_back_as_it_was_set_however_it_was_spelled():
    rng = random.Random(10)
    for _ in range(500):
        lines = [f"{rng.choice(KEYS)}:{rng.choice(VALUES)}" for _ in range(rng.randrange(5))]
        before = "\n".join(["---", "name: Pay", *lines, "---", "Body"])
        branches = rng.sample(["a", "b", "new"], rng.randrange(3))
        after = front_matter.with_field_in_force(before, "branches", branches)
        assert front_matter.parse(after).items("branches") == branches, before
        assert front_matter.parse(after).items("tickets") == front_matter.parse(before).items("tickets")
        assert after.endswith("\n---\nBody")
