"""Putting a feature in use in place of the branch's. No KB changes: this machine only notes the choice."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from kb_recall.changes.plans import Plan
from kb_recall.errors import RefusedError
from kb_recall.index import lookup, which_kb
from kb_recall.index.database import Index
from kb_recall.index.work import Basis
from kb_recall.store import choices
from kb_recall.store.project import STANDING_KBS


class Use(NamedTuple):
    plan: Plan


def plan_use(index: Index, typed_slug: str) -> Use:
    """For this checkout."""
    index.refresh()
    slug = lookup.exact_slug(index, typed_slug)
    check_usable(index, slug)
    branch = which_kb.checkout_work(index).branch
    return Use(Plan(bookkeeping=[partial(choices.choose_for_checkout, index.project, slug, branch)]))


def plan_clear(index: Index) -> Use:
    return Use(Plan(bookkeeping=[partial(choices.clear, index.project)]))


def is_conversation_on_trunk(index: Index) -> bool:
    """It also counts as there while another conversation has taken their shared checkout to a branch."""
    if not choices.has_conversation(index.project):
        return False
    return which_kb.checkout_work(index).is_trunk or which_kb.current_work(index).rests_on(Basis.CONVERSATION)


def plan_for_conversation(index: Index, slug: str) -> Plan:
    return Plan(bookkeeping=[partial(choices.choose_for_conversation, index.project, slug)])


def check_usable(index: Index, slug: str) -> None:
    feature = index.feature(slug)
    if slug in STANDING_KBS or not feature:
        raise RefusedError(f"{slug} applies on every branch. Name a feature, or run `recall use --clear`.")
    if not feature.is_active:
        raise RefusedError(f"{slug} is {feature.status}. Reopen it first, with `recall finish {slug} --reopen`.")
