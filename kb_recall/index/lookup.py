"""Finding a KB by its slug and a note by its id. Only reads match loosely."""

from __future__ import annotations

import re

from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.records import Note
from kb_recall.index.which_kb import current_kb
from kb_recall.store.note import ID
from kb_recall.store.project import STANDING_KBS, store_names


def exact_slug(index: Index, slug: str) -> str:
    """For writes: the slug itself, or a refusal with suggestions."""
    slug = slug.strip().removeprefix(index.project.name + "/")
    if not (slug in STANDING_KBS or index.feature(slug)):
        index.refresh()
    if slug in STANDING_KBS or index.feature(slug):
        return slug
    raise _unknown(index, slug, _near(index, slug, cutoff=55))


def loose_slug(index: Index, typed: str) -> str:
    """For reads: `ref` finds `refund-flow`."""
    typed = typed.strip().removeprefix(index.project.name + "/")
    if typed in STANDING_KBS or index.feature(typed):
        return typed
    wanted, features = typed.casefold(), index.features.all()
    names = {each.slug: [each.slug, each.name, *each.branches, *each.tickets] for each in features}
    found = (
        [slug for slug, spellings in names.items() if wanted in map(str.casefold, spellings)]
        or [slug for slug in names if slug.casefold().startswith(wanted)]
        or [slug for slug in names if wanted in slug.casefold()]
        # One digit apart is another ticket, not a typo.
        or [slug for slug in _near(index, typed, cutoff=85) if re.findall(r"\d", slug) == re.findall(r"\d", typed)]
    )
    if len(found) != 1:
        raise _unknown(index, typed, found or _near(index, typed, cutoff=55))
    return found[0]


def _near(index: Index, typed: str, cutoff: int) -> list[str]:
    from rapidfuzz import fuzz, process

    slugs = index.features.slugs()
    scorer = fuzz.ratio if cutoff > 80 else fuzz.WRatio
    return [slug for slug, *_ in process.extract(typed, slugs, scorer=scorer, processor=str.lower, score_cutoff=cutoff)]


def _unknown(index: Index, typed: str, near: list[str]) -> RefusedError:
    from kb_recall.store import secrets

    if any(secrets.find(typed)):
        return RefusedError("That slug holds what looks like a secret. Give a KB's name.")
    if (other := typed.partition("/")[0]) in store_names(index.project.home).values():
        return RefusedError(f"That KB is in another project. Give {other} as the project, and the rest as the slug.")
    hint = f"Did you mean {' or '.join(near[:5])}? Otherwise create" if near else "List the features, or create"
    return RefusedError(f"{index.project.name} has no KB {typed[:80]!r}. {hint} it with init_feature or `recall init`.")


def note(index: Index, typed: str, kb: str = "") -> Note:
    """The note with this id or start of one, looked for in `kb` or the branch's KB first. `slug/id` also works."""
    slug, _, prefix = typed.strip().strip("[]").removeprefix("id:").rpartition("/")
    if not re.fullmatch(ID, prefix):
        raise RefusedError("A note's id is 4 or more of the hex digits in its [id:...].")
    prefix = prefix.lower()
    found = index.notes.with_id_starting(prefix)
    own = loose_slug(index, slug) if slug else kb or current_kb(index)
    found = [each for each in found if each.slug == own] or ([] if slug else found)
    found = [each for each in found if each.id == prefix] or found
    candidates = {f"{each.slug}/{each.id}": each.title[:60] for each in found}
    if len(candidates) > 1:
        listed = "; ".join(f"{name} ({title})" for name, title in list(candidates.items())[:8])
        raise RefusedError(f"The id {prefix} is ambiguous. Use one of: {listed}.")
    if not found:
        raise RefusedError(f"No note in {index.project.name} has the id {prefix}. Search for it to get its id.")
    return found[0]
