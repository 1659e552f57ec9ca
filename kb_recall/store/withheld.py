"""The features that a person keeps to themselves, by an ignore rule that only their own clone has."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable

from kb_recall import git
from kb_recall.store import git_setup
from kb_recall.store.project import PRIVATE_KBS, Project, is_kb_file

_OWN_RULES = ".gitignore"  # in a feature's folder


def private_among(project: Project, slugs: Iterable[str]) -> set[str]:
    """The KBs that the team does not get: the personal ones, and those that a sync holds back."""
    slugs = set(filter(None, slugs))  # work that has no KB yet has an empty one
    candidates = slugs.difference(PRIVATE_KBS)
    if not git_setup.has_users_ignore_rules(project):
        candidates = {slug for slug in candidates if os.path.exists(os.path.join(project.kb_folder(slug), _OWN_RULES))}
    paths = [path for slug in candidates for path in _files_of(project, slug)]
    withheld = {posixpath.dirname(path) for path in ignored_on_purpose(project, paths)}
    return withheld | slugs.intersection(PRIVATE_KBS)


def is_private(project: Project, slug: str) -> bool:
    return bool(private_among(project, [slug]))


def is_withheld(project: Project, slug: str) -> bool:
    return slug not in PRIVATE_KBS and is_private(project, slug)


def _files_of(project: Project, slug: str) -> list[str]:
    folder = project.kb_folder(slug)
    if os.path.islink(folder) or not os.path.isdir(folder):  # git refuses to look behind a link
        return []
    return [f"{slug}/{name}" for name in os.listdir(folder) if is_kb_file(name)]


def ignored_on_purpose(project: Project, paths: list[str]) -> list[str]:
    """A global rule, or a template's .gitignore, is meant for code and only happens to match a feature's name."""
    if not paths or not os.path.exists(project.git_dir):
        return []
    question = ["--git-dir", project.git_dir, "check-ignore", "--verbose", "-z", "--stdin"]
    try:
        answer = git.run_bytes(project.folder, *question, stdin=os.fsencode("\0".join(paths)))
    except git.GitFailedError as failure:
        if failure.said:
            raise
        return []  # no rule matches any of them
    fields = os.fsdecode(answer).split("\0")[:-1]
    matches = zip(fields[0::4], fields[2::4], fields[3::4], strict=True)
    return [path for source, rule, path in matches if not rule.startswith("!") and _is_only_here(source, path)]


def _is_only_here(source_of_rule: str, path: str) -> bool:
    return source_of_rule.endswith("info/exclude") or source_of_rule == f"{posixpath.dirname(path)}/{_OWN_RULES}"
