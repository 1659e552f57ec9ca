"""Reading a KB's files in order to change them."""

from __future__ import annotations

import os
from collections.abc import Sequence

from kb_recall.changes.plans import Edit
from kb_recall.errors import RefusedError
from kb_recall.store import files, front_matter, git_markers, journal, markdown, old_format, readme, templates
from kb_recall.store.author import username
from kb_recall.store.files import TextFile
from kb_recall.store.project import GLOBAL_KB, PERSONAL_KB, PROJECT_KB, STANDING_KBS, Project

_STANDING_NAMES = {PROJECT_KB: "Project knowledge", PERSONAL_KB: "Personal notes", GLOBAL_KB: "Notes for every project"}
_NO_SUMMARY = "\0"  # stands in a template until its paragraph has been taken out


def rewritable(path: str) -> TextFile:
    """A KB's file, unless it is in a state that only a person should touch."""
    file = files.read_in_store(path)
    if git_markers.blanked(file.text) != file.text:
        raise RefusedError("Nothing was written: " + git_markers.CONFLICT_ADVICE.format(path))
    return file


def own_journal_name(project: Project) -> str:
    return journal.file_name(username(project))


def journal_file(project: Project, slug: str, name: str) -> TextFile:
    return rewritable(os.path.join(project.kb_folder(slug), name))


def blank_journal(project: Project, slug: str, name: str) -> str:
    user = username(project) if name == own_journal_name(project) else journal.author_of(name)
    return templates.render(project.home, "journal.md", user=user, slug=slug)


def readme_file(project: Project, slug: str) -> TextFile:
    """The KB's README; if it has none yet, the text that it will start as."""
    file = rewritable(project.readme_path(slug))
    if problem := front_matter.parse(file.text).problem:
        raise RefusedError(f"Nothing was written: in {file.path}, {problem}. Correct it by hand.")
    if old_format.is_old_readme(file.text):
        raise RefusedError("Nothing was written: " + old_format.ADVICE.format(file.path))
    if file.text:
        return file
    return file._replace(text=blank_readme(project, slug))


def blank_readme(project: Project, slug: str) -> str:
    return new_readme(project, slug, _STANDING_NAMES.get(slug, slug))


def new_readme(
    project: Project, slug: str, name: str, summary: str = "", branches: Sequence[str] = (), tickets: Sequence[str] = ()
) -> str:
    fields: dict[str, str | list[str]] = {"name": name}
    if slug in STANDING_KBS:
        template = "standing-README.md"
    else:
        template = "README.md"
        fields |= {"summary": summary, "branches": list(branches), "tickets": list(tickets), "status": "active"}
    paragraph = overview = _NO_SUMMARY
    if summary:
        paragraph = markdown.contained(summary)
        overview = f"## Overview\n\n{paragraph}"
    text = templates.render(project.home, template, name=name, slug=slug, summary=paragraph, overview=overview)
    text = text.replace(f"\n{_NO_SUMMARY}\n", "").replace(_NO_SUMMARY, "")
    if not text.startswith("---"):
        text = "\n" + text
    for key, value in fields.items():
        text = front_matter.with_field(text, key, value)
    return text


def field_edit(project: Project, slug: str, key: str, value: str | list[str]) -> Edit:
    """Sets one key of the README's front matter."""
    file = readme_file(project, slug)
    return Edit(slug, file, front_matter.with_field_in_force(file.text, key, value))


def check_sections_survive(file: TextFile, after: str, section: str) -> None:
    """Refuses new text that would not land in its section, or would disturb another."""
    expected = [each.key for each in readme.parse(file.text).sections]
    if section not in expected:
        expected.insert(readme.position_among(expected, section), section)
    if [each.key for each in readme.parse(after).sections] != expected:
        raise RefusedError(f"Nothing was written: {file.path} has an unclosed code fence or comment. Close it.")
