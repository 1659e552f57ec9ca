"""Creating features, and changing what their front matter says."""

from __future__ import annotations

import os
import re
import unicodedata
from contextlib import suppress
from typing import NamedTuple

from kb_recall.changes import storable_text, writing
from kb_recall.changes.plans import Edit, Plan
from kb_recall.errors import RefusedError
from kb_recall.index import lookup, which_kb
from kb_recall.index.database import Index
from kb_recall.safe_text import with_true_tags
from kb_recall.store import config, files, front_matter
from kb_recall.store.project import STANDING_KBS

STATUSES = ("active", "finished", "abandoned")
_LIST_FIELDS = {"ticket": "tickets", "branch": "branches"}
_KIND_OF_WORK = re.compile(r"(?:(?:feat|feature|fix|bug|bugfix|hotfix|chore|docs|refactor|test|perf|spike|task)s?/)+")
_TICKET = re.compile(r"(?<![A-Za-z0-9])[A-Z][A-Z0-9]+-\d+(?![A-Za-z0-9])|(?<![^/])[a-z]{2,10}-\d{3,}(?![a-z0-9])")
_SLUG = re.compile(r"[^\W_](?:[\w.-]{0,78}[^\W_])?")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?|kb\.json|features\.md")  # not a folder, somewhere


class Created(NamedTuple):
    slug: str
    branches: list[str]
    tickets: list[str]
    message: str


def slugify(text: str) -> str:
    slug = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFC", text).lower()).strip("-")[:60].strip("-")
    return slug if slug and not _DEVICE.fullmatch(slug) else f"feature-{slug}".strip("-")


def is_slug(text: str) -> bool:
    return bool(_SLUG.fullmatch(text)) and not _DEVICE.fullmatch(text.lower())


def _is_taken(index: Index, slug: str) -> bool:
    """In any letter case, since a teammate's file system may be blind to it."""
    folder = index.project.kb_folder(slug)
    return index.features.has_slug_in_any_case(slug) or os.path.islink(folder) or os.path.isfile(folder)


def _slug_for(index: Index, branch: str) -> str:
    """`feat/pay` gives `pay`. A person's prefix stays, so that `ana/fix` and `bo/fix` differ on every machine."""
    kind = _KIND_OF_WORK.match(branch)
    choices = [slugify(branch[kind.end() :] if kind else branch), slugify(branch)]
    number = 1
    while _is_taken(index, choices[0]):
        number += 1
        choices = choices[1:] or [f"{slugify(branch)}-{number}"]
    return choices[0]


def target_kb(index: Index, slug: str, *, create: bool = False) -> str:
    """Where a write goes: to exactly `slug`, or else to the branch's KB."""
    if slug.strip():
        storable_text.storable(index.project.home, slug=slug)
        index.refresh([kb := lookup.exact_slug(index, slug)])
        return kb
    kb = index.refresh_for_branch()
    if not kb:
        index.refresh()
        kb = which_kb.current_kb(index)
    if not kb and not create:
        raise RefusedError("This branch has no KB yet. Name one by its slug, or create it with init_feature.")
    return kb


def create(
    index: Index, name: str = "", slug: str = "", summary: str = "", branch: str = "", ticket: str = "", user: str = ""
) -> Created:
    """Whatever is not given comes from the current branch's name, if that branch has no KB."""
    project = index.project
    name = with_true_tags(name)
    summary = with_true_tags(summary)
    storable_text.storable(
        project.home, name=name, slug=slug, summary=summary, branch=branch, ticket=ticket, username=user
    )
    with writing.writing(index):
        index.refresh()
        here = which_kb.current_kb(index)
        branches = _split(branch) or ([] if here else [project.branch()])
        trunks = [each for each in branches if project.is_named_trunk(each)]
        branches = [each for each in branches if each not in trunks]
        name, slug = " ".join(name.split()), slug.strip() or (slugify(name) if name.strip() else "")
        if not slug and not branches:
            held = "" if here in STANDING_KBS else f"This branch already has the KB {here}. "
            raise RefusedError(f"{held}Give the new feature a name.")
        slug = slug or _slug_for(index, branches[0])
        if not is_slug(slug):
            raise RefusedError(f"A slug is up to 80 letters, digits, dots and hyphens. Try {slugify(slug)}.")
        if _is_taken(index, slug):
            raise RefusedError(f"{project.name}/{slug} already exists. Link the branch to it, or choose another slug.")
        for each in branches:
            _check_linkable(index, each, slug)
        tickets = _split(ticket) or [key.upper() for key in _TICKET.findall(branches[0] if branches else "")]
        summary = " ".join(summary.split())
        text = writing.new_readme(project, slug, name or slug, summary, branches=branches, tickets=tickets)
        writing.write(index, slug, files.read_in_store(project.readme_path(slug)), text)
        if user.strip():
            config.change(project.home, "username", user)
    links = "".join(
        f" {label}: {', '.join(values)}." for label, values in (("Branch", branches), ("Ticket", tickets)) if values
    )
    unlinked = "".join(f" Not linked: {trunk}, which uses _project." for trunk in trunks)
    tracker = f" Issue tracker: {project.setting('issue_tracker') or 'not set'}." if tickets else ""
    return Created(slug, branches, tickets, f"Created {project.name}/{slug}.{links}{unlinked}{tracker}")


def _split(value: str) -> list[str]:
    return list(dict.fromkeys(value.replace(",", " ").split()))


def _check_linkable(index: Index, branch: str, slug: str) -> None:
    if index.project.is_named_trunk(branch):
        raise RefusedError(f"{branch} is a trunk branch, which always uses _project. Name a feature branch, or none.")
    owner = which_kb.listing(index, branch)
    if owner and owner.slug != slug and owner.is_active:
        raise RefusedError(f"{branch} already has the KB {owner.slug}. Use that, or first move it with `recall link`.")


def plan_field(index: Index, slug: str, field: str, value: str, *, append: bool) -> Plan:
    storable_text.storable(index.project.home, field=field, value=value)
    key = _LIST_FIELDS.get(field.lower(), field.lower())
    if key not in (*_LIST_FIELDS.values(), "summary", "status"):
        raise RefusedError("field must be ticket, branch, summary or status.")
    index.refresh()
    kb = target_kb(index, slug)
    if kb in STANDING_KBS:
        raise RefusedError(f"{kb} applies on every branch, and has no {field}. Name a feature by its slug.")
    file = writing.readme_file(index.project, kb)
    matter = front_matter.parse(file.text)
    value = " ".join(with_true_tags(value).split())
    old: list[str] | str
    new: list[str] | str
    if key in _LIST_FIELDS.values():
        old = matter.items(key)
        new = list(dict.fromkeys([*(old if append else []), *_split(value)]))
        for branch in set(new) - set(old) if key == "branches" else ():
            _check_linkable(index, branch, kb)
        removes = bool(set(old) - set(new))
    else:
        if key == "status" and value.lower() not in STATUSES:
            raise RefusedError(f"status must be one of: {', '.join(STATUSES)}.")
        old, new = matter.text(key), value.lower() if key == "status" else value
        if append and key == "summary":
            new = old if f" {value} " in f" {old} " else f"{old} {value}".strip()
        removes = bool(old) and not (append and key == "summary")
    place = f"{index.project.name}/{kb}"
    if new == old:
        return Plan(f"{place} already has that {field}.")
    edit = field_edit(index, kb, key, new)
    return Plan(f"Updated {key} of {place}.", [edit], needs_review=removes)


def plan_link(index: Index, slug: str) -> Plan:
    """Give the current branch to a feature, taking it from any other."""
    index.refresh()
    project, kb, branch = index.project, lookup.exact_slug(index, slug), index.project.branch()
    if not branch or project.is_named_trunk(branch) or kb in STANDING_KBS:
        raise RefusedError("Only a feature branch can be linked, and only to a feature. Check one out first.")
    edits = []
    for feature in index.features.all():
        if (feature.slug == kb) != (branch in feature.branches):
            others = [each for each in feature.branches if each != branch]
            edits.append(
                field_edit(index, feature.slug, "branches", [*others, branch] if feature.slug == kb else others)
            )
    return Plan(f"{branch} uses {project.name}/{kb}.", edits, needs_review=any(edit.kb != kb for edit in edits))


def field_edit(index: Index, kb: str, key: str, value: str | list[str]) -> Edit:
    file = writing.readme_file(index.project, kb)
    return Edit(kb, file, front_matter.with_field_in_force(file.text, key, value))


def record_rename(index: Index, *, wait: float = files.LOCK_SECONDS) -> None:
    """Only this clone's reflog knows that a branch was renamed. Listing the new name lets teammates follow."""
    branch = index.project.branch()
    if not branch or not which_kb.renamed_from(index, branch) or index.project.is_trunk(branch):
        return
    with suppress(RefusedError), files.locked(index.project.home.lock_path, wait):
        index.refresh()
        feature = which_kb.renamed_from(index, branch)
        if feature and not which_kb.listing(index, branch):
            writing.write(index, *field_edit(index, feature.slug, "branches", [*feature.branches, branch]))
