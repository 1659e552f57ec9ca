"""The one conversion of kb-recall 0.3.0's store: READMEs with `<section>` tags, and branches kept in features.md."""

from __future__ import annotations

import os
import re
import shutil
from contextlib import suppress
from typing import NamedTuple

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.store import files, front_matter, markdown, old_format, readme, repository
from kb_recall.store.project import FEATURE_LIST, Project

RECENT_COMMITS = 20
_TITLE = re.compile(r"^# (.*?)(?: — Knowledge Base)?[ \t]*$", re.MULTILINE)
_TEMPLATE_LINES = re.compile(r"\A\s*<!--(?s:.*?)-->\s*|^> \*\*Feature:\*\* `.*`[ \t]*\n", re.MULTILINE)


class OldFeature(NamedTuple):
    """A row of the old features.md."""

    name: str = ""
    summary: str = ""
    branches: tuple[str, ...] = ()
    tickets: tuple[str, ...] = ()


def convert_store(project: Project) -> list[str]:
    """Back up and convert every old README, and complete the repository. Returns the slugs. Journals need no change."""
    with files.locked(project.home.lock_path):
        project.manifest()  # refuses a format that we do not know
        old = repository.old_readmes(project)
        if old:
            features = _old_features(project)
            _back_up(project, FEATURE_LIST)
            for slug, file in old.items():
                _back_up(project, os.path.relpath(file.path, project.folder))
                file.write(converted(file.text, slug, features.get(slug, OldFeature())))
        repository.create(project)
        if old:
            untrack = ["rm", "-q", "--cached", "--ignore-unmatch", "--", FEATURE_LIST, ":(glob)*session-state"]
            git.ask(project.folder, "--git-dir", project.git_dir, *untrack)
        return list(old)


def converted(text: str, slug: str, feature: OldFeature) -> str:
    """An old README in today's format. The same input gives the same text in every clone, so that they merge."""
    if old_format.has_new_front_matter(text):
        return _with_late_sections_moved(text)
    title = _TITLE.search(text)
    text = _with_headings(_TEMPLATE_LINES.sub("", text))
    matter = front_matter.parse(text)
    fields: dict[str, str | list[str]] = {
        "name": feature.name or (title[1] if title else slug),
        "summary": feature.summary,
        "branches": list(dict.fromkeys([*matter.items("branches"), *feature.branches])),
        "tickets": list(dict.fromkeys([*matter.items("tickets"), *feature.tickets])),
        "status": "active",
    }
    for key, value in fields.items():
        text = front_matter.with_field(text, key, value)
    return text


def _with_late_sections_moved(text: str) -> str:
    """The old release adds a tagged section to a README that was converted before."""
    sections = old_format.tagged_sections(text)
    for section in reversed(sections):
        text = text[: section.start] + text[section.end + 1 :]
    for section in sections:
        if items := _items(section.body):
            text = readme.with_items_added(text, section.key, items)
    return text


def _with_headings(text: str) -> str:
    text = _TITLE.sub(lambda title: f"# {title[1]}\n", text, count=1)
    parts = []
    position = 0
    for section in old_format.tagged_sections(text):
        parts += [text[position : section.start], f"## {readme.heading_for(section.key)}", *_items(section.body)]
        position = section.end
    parts.append(text[position:])
    joined = "\n\n".join(part.strip("\n") for part in parts if part.strip())
    return re.sub(r"^(# .*)\n{3,}", r"\1\n\n", joined, count=1, flags=re.MULTILINE).strip() + "\n"


def _items(body: str) -> list[str]:
    parts = []
    position = 0
    for block in old_format.promoted_blocks(body):
        parts.append(body[position : block.start])
        if block.note.title:
            parts.append(readme.promoted_item(block.note, block.id, block.date))
        position = block.end
    parts.append(body[position:])
    return [markdown.contained(part.strip("\n")) for part in parts if part.strip()]


def _old_features(project: Project) -> dict[str, OldFeature]:
    """By slug. A teammate's newer row may be in git's history alone, and the newest version counts."""
    versions = [_text_at(os.path.join(project.before_upgrade, FEATURE_LIST))]
    if os.path.exists(project.git_dir):
        changing = ["--all", "--full-history", "--diff-filter=AM", f"-{RECENT_COMMITS}", "--reverse", "--format=%H"]
        commits = git.ask(project.folder, "log", *changing, "--", FEATURE_LIST).split()
        versions += [git.ask(project.folder, "show", f"{commit}:{FEATURE_LIST}") for commit in commits]
    versions.append(_text_at(os.path.join(project.folder, FEATURE_LIST)))
    return {slug: feature for text in versions for slug, feature in _rows_of(text).items()}


def _text_at(path: str) -> str:
    with suppress(RefusedError):
        return files.read_in_store(path).text
    return ""


def _rows_of(text: str) -> dict[str, OldFeature]:
    if not old_format.is_old_feature_list(text):
        return {}
    header, *table = [line.strip().strip("|").split("|") for line in text.split("\n") if line.lstrip().startswith("|")]
    columns = [cell.strip().lower().replace("(", "").replace(")", "") for cell in header]
    features = {}
    for cells in table:
        surplus = len(cells) - len(columns)
        if "summary" in columns and surplus > 0:  # pipes were never escaped
            summary = slice(columns.index("summary"), columns.index("summary") + surplus + 1)
            cells[summary] = ["|".join(cells[summary])]
        row = dict(zip(columns, map(str.strip, cells), strict=False))
        features[row.get("slug", "").strip("`")] = OldFeature(
            name=row.get("feature", ""),
            summary=row.get("summary", ""),
            branches=_listed(row.get("branches", "")),
            tickets=_listed(row.get("tickets", "")),
        )
    return features


def _listed(cell: str) -> tuple[str, ...]:
    return tuple(item for item in re.split(r"[\s,`]+", cell) if item.strip("-—"))


def _back_up(project: Project, name: str) -> None:
    source = os.path.join(project.folder, name)
    copy = os.path.join(project.before_upgrade, name)
    if os.path.isfile(source) and not os.path.islink(source) and not os.path.exists(copy):
        with open(source, "rb") as file:
            files.write_bytes(copy, file.read())
        shutil.copystat(source, copy)
