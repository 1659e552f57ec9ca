"""A prompt that names a feature's branch or ticket calls for that feature's warnings."""

from __future__ import annotations

import re

from kb_recall.index.database import Index
from kb_recall.index.records import Feature, MatchKind
from kb_recall.search.triggers import Match
from kb_recall.store.project import STANDING_KBS

MAX_PROMPT_CHARS = 20_000
MOST_FEATURES = 3
MOST_WARNINGS = 20  # of each
_NAME_START = r"(?<![\w-])"
_NAME_END = r"(?![\w-]|[./]\w)"  # `feat/pay` is not named by `feat/pay-v2`, but is by `feat/pay...main`


def warnings_for(index: Index, prompt: str) -> list[Match]:
    text = prompt[:MAX_PROMPT_CHARS].lower()
    named: dict[str, Feature] = {}
    for feature in index.features.maybe_named_in(text):
        if feature.slug not in STANDING_KBS and (name := _name_in(text, feature, index)):
            named.setdefault(name, feature)  # a name may be used again, and the active feature comes first
    matches = []
    for name, feature in list(named.items())[:MOST_FEATURES]:
        warnings = index.entries.warnings_in(feature.slug, MOST_WARNINGS)
        matches += [Match(entry, MatchKind.FEATURE, name, is_direct=False) for entry in warnings]
    return matches


def _name_in(text: str, feature: Feature, index: Index) -> str:
    """The branch or ticket by which the lower-case text names the feature; empty if it does not."""
    for branch in feature.branches:
        if _names_branch(text, branch.lower()) and not index.project.is_named_trunk(branch):
            return branch
    for ticket in feature.tickets:
        if _names_ticket(text, ticket.lower().lstrip("#")):
            return ticket
    return ""


def _names_branch(text: str, branch: str) -> bool:
    """A branch that is called as an ordinary word is, such as `login`, has to be spoken of as a branch."""
    if branch not in text:
        return False
    name = re.escape(branch)
    if not branch.isalpha() and not branch.isdigit():
        return bool(re.search(f"{_NAME_START}{name}{_NAME_END}", text))
    marked_before = rf"(?:\bbranch |\borigin/|\w\.\.\.?)['\"`]?{name}{_NAME_END}"
    marked_after = rf"{_NAME_START}{name}['\"`]? branch\b"
    return bool(re.search(f"{marked_before}|{marked_after}", text))


def _names_ticket(text: str, ticket: str) -> bool:
    """A bare number is too easily a line, a year or an amount."""
    if ticket not in text or not any(character.isdigit() for character in ticket):
        return False
    if ticket.isdigit():
        return bool(re.search(rf"(?:#|\b(?:issues?|ticket)[ /]){ticket}(?!\w|\.\d)", text))
    return bool(re.search(rf"(?<!\w){re.escape(ticket)}(?!\w|\.\d)", text))
