"""A file to import."""

from __future__ import annotations

import os
import re

from kb_recall.importers import labels, scaffolding
from kb_recall.importers.fields import Fields
from kb_recall.importers.item import Scaffolding, Scope, SourceItem
from kb_recall.store import files, front_matter, git_markers

DATE_KEYS = ("date", "created", "createdat", "modified", "updated", "updatedat", "lastupdated")
_MARKDOWN_SUFFIXES = ("md", "markdown", "mdx", "txt")
_WRAPPER = re.compile(r"\A(\s*)```+ ?(?:markdown|mdc?|json)\s*?$", re.IGNORECASE | re.MULTILINE)


class SourceDocument:
    def __init__(self, path: str, source: str, root: str, private: Scope | None = None) -> None:
        self.path = path
        self.root = root  # of the project whose files it speaks of
        self.source = source  # the name that notes cite it by
        self.private = private  # set if its place makes it one person's
        self.name = os.path.basename(path).lower()
        text = _unwrapped(git_markers.blanked(files.read(path).text))
        self.text, generated_at = scaffolding.without_generated_blocks(text)
        self.generated_blocks = [Scaffolding(source, line, scaffolding.GENERATED) for line in generated_at]
        matter = front_matter.parse(self.text)
        self.body_start = matter.end
        self.fields = Fields.of_front_matter(matter)

    @property
    def is_markdown(self) -> bool:
        """By any of its suffixes, as in `AGENTS.md.sample`."""
        return any(suffix in _MARKDOWN_SUFFIXES for suffix in self.name.split(".")[1:])

    def is_generated(self) -> bool:
        """All of it."""
        if self.fields.word("sourcekind") == "generated" or scaffolding.GENERATED_NAME.fullmatch(self.name):
            return True
        return bool(self.generated_blocks) and not self.body().strip()

    def is_in(self, place: re.Pattern[str]) -> bool:
        return bool(place.search(comparable(self.path)))

    def body(self) -> str:
        return "\n".join(self.text.split("\n")[self.body_start :])

    def item(self) -> SourceItem:
        """What all of the file's items have in common."""
        item = SourceItem("", self.source, scope=self.private or "project")
        for key in DATE_KEYS:
            if date := self.fields.text(key):
                return labels.dated(item, date)
        return item


def comparable(path: str) -> str:
    return path.replace(os.sep, "/").lower()


def _unwrapped(text: str) -> str:
    """Models often save a whole document inside a ```markdown fence."""
    if _WRAPPER.match(text) and text.rstrip().endswith("```"):
        return _WRAPPER.sub(r"\1", text.rstrip().rstrip("`"))
    return text
