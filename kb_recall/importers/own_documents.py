"""Our own journals and markdown exports. Read as a list of lessons, they would lose their ids and their privacy."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import cached_property

from kb_recall.errors import RefusedError
from kb_recall.importers.source_document import SourceDocument
from kb_recall.store import files, journal, readme
from kb_recall.store.note import ID
from kb_recall.store.project import GLOBAL_KB, PRIVATE_KBS, Project
from kb_recall.store.templates import STANDING_NAMES

_OWN_NOTE = re.compile(rf"[-*] \*\*[\d-]+\*\* \[id:{ID}\]")
_TITLE = re.compile(r"\s*# (.+)")
_EXPORTED_SECTIONS = [readme.heading_for(key) for key in (*readme.SECTIONS, "handoff", "notes")]
_EXPORTED_HEADING = re.compile(rf"^## (?:{'|'.join(_EXPORTED_SECTIONS)})$", re.MULTILINE)


class OwnDocuments:
    def __init__(self, project: Project | None) -> None:
        self._project = project

    def refuse(self, document: SourceDocument, *, is_for_an_agent: bool) -> None:
        """Raises RefusedError for one of ours. A team's export that was put where an agent reads it is a source."""
        if _OWN_NOTE.match(document.text, journal.first_entry(document.text)):
            raise RefusedError(
                f"{document.path} is a kb-recall journal. Run `recall export` where it is from and import that, "
                "or copy the file into a KB's folder."
            )
        slug = self._exported_kb(document.text)
        if slug in PRIVATE_KBS or (slug and not is_for_an_agent):
            raise RefusedError(
                f"{document.path} is a markdown export of {slug}, which cannot tell what is private or was purged. "
                f"Run `recall export {slug} -o FILE.json` where it is from and import that. "
                "If it is no export, give it another title."
            )

    def _exported_kb(self, text: str) -> str:
        """An export has a KB's name for its title, and sections that are named as we name them."""
        title = _TITLE.match(text)
        if not title or not _EXPORTED_HEADING.search(text):
            return ""
        return self._slugs_by_name.get(title[1].strip(), "")

    @cached_property
    def _slugs_by_name(self) -> dict[str, str]:
        slugs = {name: slug for slug, name in STANDING_NAMES.items()}
        slugs.update({slug: slug for slug in STANDING_NAMES})  # the name of a KB that has no README
        if self._project:
            for slug in _slugs(self._project):
                slugs.setdefault(_name_of(self._project, slug), slug)
        return slugs


def _slugs(project: Project) -> list[str]:
    slugs = [GLOBAL_KB]
    with suppress(OSError), os.scandir(project.folder) as entries:
        slugs += sorted(entry.name for entry in entries if entry.is_dir())
    return slugs


def _name_of(project: Project, slug: str) -> str:
    try:
        text = files.read_in_store(project.readme_path(slug)).text
    except (OSError, RefusedError):
        return slug
    return readme.parse(text).name or slug
