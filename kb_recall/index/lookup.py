"""Finding a KB by its slug and a note by its id. Only reads match loosely."""

from __future__ import annotations

import re

from kb_recall.errors import RefusedError
from kb_recall.index.database import Index
from kb_recall.index.records import Feature, Note
from kb_recall.index.which_kb import current_kb
from kb_recall.store.note import ID
from kb_recall.store.project import STANDING_KBS
from kb_recall.store.store_names import store_names

# How alike two slugs must be, out of 100.
TYPO_LIKENESS = 85
SUGGESTION_LIKENESS = 55
MOST_SUGGESTIONS = 5
MOST_LISTED_NOTES = 8


def exact_slug(index: Index, typed: str) -> str:
    """For writes: the slug itself, or a refusal with suggestions."""
    slug = _without_project(index, typed)
    if not _exists(index, slug):
        index.refresh()
    if not _exists(index, slug):
        raise _unknown(index, slug, _suggestions(index, slug))
    if moved_to := _moved_to(index, slug):
        raise RefusedError(f"{slug} has been moved to {moved_to}. Use that.")
    return slug


def loose_slug(index: Index, typed: str) -> str:
    """For reads: `ref` finds `refund-flow`."""
    typed = _without_project(index, typed)
    if _exists(index, typed):
        return _moved_to(index, typed) or typed
    found = _slugs_meant(index, typed)
    if len(found) != 1:
        raise _unknown(index, typed, found or _suggestions(index, typed))
    return found[0]


def _without_project(index: Index, typed: str) -> str:
    return typed.strip().removeprefix(index.project.name + "/")


def _exists(index: Index, slug: str) -> bool:
    return slug in STANDING_KBS or index.feature(slug) is not None


def _moved_to(index: Index, slug: str) -> str:
    feature = index.feature(slug)
    return feature.moved_to if feature and _exists(index, feature.moved_to) else ""


def _slugs_meant(index: Index, typed: str) -> list[str]:
    """By the surest kind of match that finds any."""
    wanted = typed.casefold()
    features = [feature for feature in index.features.all() if not feature.moved_to]
    return (
        [feature.slug for feature in features if wanted in _names_of(feature)]
        or [feature.slug for feature in features if feature.slug.casefold().startswith(wanted)]
        or [feature.slug for feature in features if wanted in feature.slug.casefold()]
        or _mistyped(index, typed)
    )


def _names_of(feature: Feature) -> list[str]:
    return [name.casefold() for name in (feature.slug, feature.name, *feature.branches, *feature.tickets)]


def _mistyped(index: Index, typed: str) -> list[str]:
    """One digit apart is another ticket, not a typo."""
    from rapidfuzz import fuzz, process

    slugs = index.features.slugs()
    near = process.extract(typed, slugs, scorer=fuzz.ratio, processor=str.lower, score_cutoff=TYPO_LIKENESS)
    return [slug for slug, _, _ in near if re.findall(r"\d", slug) == re.findall(r"\d", typed)]


def _suggestions(index: Index, typed: str) -> list[str]:
    from rapidfuzz import fuzz, process

    slugs = index.features.slugs()
    near = process.extract(typed, slugs, scorer=fuzz.WRatio, processor=str.lower, score_cutoff=SUGGESTION_LIKENESS)
    return [slug for slug, _, _ in near]


def _unknown(index: Index, typed: str, suggestions: list[str]) -> RefusedError:
    from kb_recall.store import secrets  # its patterns are slow to compile, and only a refusal needs them

    if any(secrets.find(typed)):
        return RefusedError("That slug holds what looks like a secret. Give a KB's name.")
    first_part = typed.partition("/")[0]
    if first_part in store_names(index.project.home).values():
        advice = f"Give {first_part} as the project, and the rest as the slug."
        return RefusedError(f"That KB is in another project. {advice}")
    if suggestions:
        advice = f"Did you mean {' or '.join(suggestions[:MOST_SUGGESTIONS])}? Otherwise create"
    else:
        advice = "List the features, or create"
    missing = f"{index.project.name} has no KB {typed[:80]!r}."
    return RefusedError(f"{missing} {advice} it with init_feature or `recall init`.")


def note(index: Index, typed: str, slug: str = "") -> Note:
    """The note with this id or start of one, looked for in `slug` or the branch's KB first. `slug/id` also works."""
    typed_slug, _, prefix = typed.strip().strip("[]").removeprefix("id:").rpartition("/")
    if not re.fullmatch(ID, prefix):
        raise RefusedError("A note's id is 4 or more of the hex digits in its [id:...].")
    prefix = prefix.lower()
    found = [each for each in index.notes.with_id_starting(prefix) if not each.is_left_behind]
    if typed_slug:
        found = _in_kb(found, loose_slug(index, typed_slug))
    else:
        found = _in_kb(found, slug or current_kb(index)) or found
    found = [each for each in found if each.id == prefix] or found
    if not found:
        raise RefusedError(f"No note in {index.project.name} has the id {prefix}. Search for it to get its id.")
    _refuse_ambiguous(prefix, found)
    return found[0]


def _in_kb(notes: list[Note], slug: str) -> list[Note]:
    return [each for each in notes if each.slug == slug]


def _refuse_ambiguous(prefix: str, found: list[Note]) -> None:
    titles = {f"{each.slug}/{each.id}": each.title[:60] for each in found}
    if len(titles) > 1:
        choices = [f"{name} ({title})" for name, title in titles.items()]
        raise RefusedError(f"The id {prefix} is ambiguous. Use one of: {'; '.join(choices[:MOST_LISTED_NOTES])}.")
