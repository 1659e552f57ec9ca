"""Creating a feature's KB."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable
from functools import partial
from itertools import chain, count
from typing import NamedTuple

from kb_recall.changes import kb_files, link_branch, storable_text
from kb_recall.changes.plans import Edit, Plan
from kb_recall.errors import RefusedError
from kb_recall.index import which_kb
from kb_recall.index.database import Index
from kb_recall.safe_text import with_true_tags
from kb_recall.store import config, files
from kb_recall.store.project import STANDING_KBS

_KIND_OF_WORK = re.compile(r"\A(?:(?:feat|feature|fix|bug|bugfix|hotfix|chore|docs|refactor|test|perf|spike|task)s?/)+")
_TICKET = re.compile(r"(?<![A-Za-z0-9])[A-Z][A-Z0-9]+-\d+(?![A-Za-z0-9])|(?<![^/])[a-z]{2,10}-\d{3,}(?![a-z0-9])")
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


def plan_feature(index: Index, draft: FeatureDraft) -> NewFeature:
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
    plan = Plan([Edit(slug, files.read_in_store(project.readme_path(slug)), text)])
    if draft.username.strip():
        plan = plan._replace(bookkeeping=[partial(config.change, project.home, "username", draft.username)])
    return NewFeature(plan, slug, branches, tickets, trunks)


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
    if which_kb.current_kb(index):
        return []
    return [index.project.branch()]


def _chosen_slug(index: Index, draft: FeatureDraft, branches: list[str]) -> str:
    if draft.slug.strip():
        return draft.slug.strip()
    if draft.name.strip():
        return _slug_for_name(index, draft.name, branches)
    if branches:
        return free_slug_for(branches[0], partial(_is_taken, index))
    present = which_kb.current_kb(index)
    if present in STANDING_KBS:
        raise RefusedError("Give the new feature a name.")
    raise RefusedError(f"This branch already has the KB {present}. Give the new feature a name.")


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
    short = slugify(_KIND_OF_WORK.sub("", branch))
    return list(dict.fromkeys([short, slugify(branch)]))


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
    if not branches:
        return []
    return [key.upper() for key in _TICKET.findall(branches[0])]
