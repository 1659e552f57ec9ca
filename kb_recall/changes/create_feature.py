"""Creating a feature's KB."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, count
from typing import NamedTuple

from kb_recall.changes import kb_files, link_branch, storable_text, use_feature
from kb_recall.changes.plans import Edit, Plan, combined
from kb_recall.errors import RefusedError
from kb_recall.index import which_kb
from kb_recall.index.database import Index
from kb_recall.index.work import Basis
from kb_recall.safe_text import with_true_tags
from kb_recall.store import config, files, front_matter, scratch
from kb_recall.store.tickets import GIVEN, looking_guessed, sure_keys_in

_KIND_OF_WORK = re.compile(r"\A(?:(?:feat|feature|fix|bug|bugfix|hotfix|chore|docs|refactor|test|perf|spike|task)s?/)+")
_SLUG = re.compile(r"[^\W_](?:[\w.-]{0,78}[^\W_])?")
_NEVER_A_FOLDER = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?|kb\.json|features\.md")  # on some system
_MADE_SLUG_CHARS = 60


class FeatureDraft(NamedTuple):
    """Whatever is not given comes from the current branch's name, if that branch has no KB."""

    name: str = ""
    slug: str = ""
    summary: str = ""
    branch: str = ""  # one or several, as is `ticket`
    ticket: str = ""
    username: str = ""


class NewFeature(NamedTuple):
    plan: Plan
    slug: str
    branches: list[str]
    tickets: list[str]
    unlinked_trunks: list[str]


def plan_feature(index: Index, draft: FeatureDraft, *, takes_it_up: bool = True) -> NewFeature:
    """A conversation on a trunk goes on in the new feature, if it `takes_it_up`."""
    project = index.project
    draft = draft._replace(name=with_true_tags(draft.name), summary=with_true_tags(draft.summary))
    storable_text.check(project.home, **draft._asdict())
    index.refresh()
    named = _named_branches(index, draft)
    trunks = [branch for branch in named if project.is_named_trunk(branch)]
    branches = [branch for branch in named if branch not in trunks]
    slug = _chosen_slug(index, draft, branches)
    _check_available(index, slug)
    for branch in branches:
        link_branch.check_linkable(index, branch, slug)
    tickets = names_in(draft.ticket) or _tickets_in_first(branches)
    name = " ".join(draft.name.split()) or slug
    text = kb_files.new_readme(project, slug, name, " ".join(draft.summary.split()), branches, tickets)
    text = with_given_tickets(_with_parent(index, text, branches), tickets)
    plans = [Plan([Edit(slug, files.read_in_store(project.readme_path(slug)), text)])]
    plans += [link_branch.plan_taking(index, branch, slug) for branch in branches]
    if draft.username.strip():
        plans.append(Plan(bookkeeping=[partial(config.change, project.home, "username", draft.username)]))
    if takes_it_up and use_feature.is_conversation_on_trunk(index):
        plans.append(use_feature.plan_for_conversation(index, slug))
    return NewFeature(combined(plans), slug, branches, tickets, trunks)


def with_given_tickets(readme: str, given: Sequence[str]) -> str:
    """A README's text, saying that a person gave these tickets if any of them would pass for a guess."""
    matter = front_matter.parse(readme)
    if doubtful := looking_guessed(given, matter.items("branches")):
        return front_matter.with_field(readme, GIVEN, list(dict.fromkeys([*matter.items(GIVEN), *doubtful])))
    return readme


def names_in(typed: str) -> list[str]:
    """Branches or tickets, between commas or spaces."""
    return list(dict.fromkeys(typed.replace(",", " ").split()))


def is_slug(text: str) -> bool:
    return bool(_SLUG.fullmatch(text)) and not _NEVER_A_FOLDER.fullmatch(text.lower())


def slugify(text: str) -> str:
    words = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFC", text).lower()).strip("-")
    slug = words[:_MADE_SLUG_CHARS].strip("-")
    if not slug:
        return "feature"
    if _NEVER_A_FOLDER.fullmatch(slug):
        return f"feature-{slug}"
    return slug


def _named_branches(index: Index, draft: FeatureDraft) -> list[str]:
    if named := names_in(draft.branch):
        return named
    if use_feature.is_conversation_on_trunk(index):
        return []
    work = which_kb.checkout_work(index)
    if not work.slug:
        return [work.branch]
    if work.is_on_loan and index.project.branch() and (draft.name or draft.slug):
        return [index.project.branch()]
    return []


def _chosen_slug(index: Index, draft: FeatureDraft, branches: list[str]) -> str:
    if draft.slug.strip():
        return draft.slug.strip()
    if draft.name.strip():
        return _slug_for_name(index, draft.name, branches)
    if branches:
        return free_slug_for(branches[0], partial(_is_taken, index))
    work = which_kb.checkout_work(index)
    if work.is_trunk:
        raise RefusedError("Give the new feature a name.")
    raise RefusedError(f"This branch already has the KB {work.slug}. Give the new feature a name.")


def _slug_for_name(index: Index, name: str, branches: list[str]) -> str:
    """A name may be used again once its feature has ended."""
    slug = slugify(name)
    namesake = index.feature(slug)
    if not namesake or namesake.is_active:
        return slug
    if branches and is_made_from(slug, branches[0]):
        return free_slug_for(branches[0], partial(_is_taken, index))
    return free_slug_for(slug, partial(_is_taken, index))


def free_slug_for(branch: str, is_taken: Callable[[str], bool]) -> str:
    """`feat/pay` gives `pay`. A person's prefix stays, so that `ana/fix` and `bo/fix` differ on every machine."""
    choices = _first_choices(branch)
    numbered = (f"{choices[-1]}-{number}" for number in count(len(choices) + 1))
    return next(slug for slug in chain(choices, numbered) if not is_taken(slug))


def is_made_from(slug: str, branch: str) -> bool:
    """Whether it is one that `free_slug_for` gives."""
    choices = _first_choices(branch)
    stem, _, number = slug.rpartition("-")
    return slug in choices or (stem == choices[-1] and number.isdigit())


def _first_choices(branch: str) -> list[str]:
    name = scratch.given_name(branch)
    short = slugify(_KIND_OF_WORK.sub("", name))
    return list(dict.fromkeys([short, slugify(name)]))


def _check_available(index: Index, slug: str) -> None:
    if not is_slug(slug):
        raise RefusedError(f"A slug is up to 80 letters, digits, dots and hyphens. Try {slugify(slug)}.")
    if _is_taken(index, slug):
        place = f"{index.project.name}/{slug}"
        raise RefusedError(f"{place} already exists. Link the branch to it, or choose another slug.")


def _is_taken(index: Index, slug: str) -> bool:
    """In any letter case, since a teammate's file system may be blind to it."""
    folder = index.project.kb_folder(slug)
    return index.features.has_slug_in_any_case(slug) or os.path.islink(folder) or os.path.isfile(folder)


def _tickets_in_first(branches: list[str]) -> list[str]:
    return sure_keys_in(branches[0]) if branches else []


def _with_parent(index: Index, text: str, branches: list[str]) -> str:
    """A branch that only borrowed another feature's KB until now descends from that feature."""
    if not branches:
        return text
    work = which_kb.work_of_branch(index, branches[0])
    parent = work.slug if work.is_presumed or work.reason.basis is Basis.TRACKS else work.parent
    return front_matter.with_field(text, "parent", parent) if parent else text
