"""A trigger matches a path in any letter case, so its code is not gone just because it was typed in another."""

import pytest


def states(person):
    return [each["state"] for each in person.json("check")]


@pytest.mark.parametrize("anchor", ["src/Pay.py", "SRC/pay.py::refund", "src/Pay.py:4-5", "Src/", "SRC/*.PY"])
def test_an_anchor_in_another_case_is_current_and_survives_an_audit(ana, anchor):
    ana.save("[gotcha] Refunds lose a cent", "--file", anchor)
    assert states(ana) == ["current"]
    before = ana.stored()
    ana.recall("audit", "--fix", "--yes")
    assert ana.stored() == before


def test_a_change_to_its_code_is_still_noticed(ana):
    ana.save("[gotcha] Refunds lose a cent", "--file", "src/Pay.py::refund")
    ana.write(ana.project / "src/pay.py", "def refund(amount):\n    return 0\n")
    assert states(ana) == ["changed"]
