"""How a command carries out a plan. Each builds its plan once."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol, TypeVar

from kb_recall.changes import applying
from kb_recall.changes.plans import Plan
from kb_recall.cli import terminal
from kb_recall.index.database import Index


class Planned(Protocol):
    @property
    def plan(self) -> Plan: ...


Change = TypeVar("Change", bound=Planned)


def at_once(index: Index, planner: Callable[[], Change]) -> Change:
    """For a command whose typing is the person's yes."""
    with applying.write_lock(index.project):
        change = planner()
        applying.apply(index, change.plan)
    return change


def after_review(
    index: Index, planner: Callable[[], Change], *, yes: bool, as_json: bool, always_asks: bool = False
) -> Change:
    """Asks first if the plan removes or publishes text, or with `always_asks` if it does anything at all."""
    from kb_recall.changes import confirmation

    with applying.write_lock(index.project):
        change = planner()
        review = confirmation.review_of(index, change.plan)
        needs_yes = review.touches_text or (always_asks and not change.plan.is_empty)
        will_ask = needs_yes and not yes
        if not will_ask:
            applying.apply(index, change.plan)
    print_diff(change.plan, as_json)
    if will_ask:  # without the lock, so that agents go on saving
        if review.needs_yes:
            terminal.say("\n".join([review.reasons(), *review.notes_at_stake()]), err=as_json)
        terminal.agree("Make this change?", yes=False)
        applying.apply(index, change.plan)
    return change


def print_diff(plan: Plan, as_json: bool) -> None:
    if not plan.is_empty:
        terminal.print_diff(plan.diff(), err=as_json)


def print_receipt(receipt: str, plan: Plan, as_json: bool) -> None:
    if as_json:
        terminal.print_json({"message": receipt, "diff": plan.diff()})
    else:
        terminal.say(receipt)
