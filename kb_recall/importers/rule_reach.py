"""When a rule applies: always, for some files or on request, and never outside the folder that it was written for."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto

from kb_recall.importers import scaffolding
from kb_recall.importers.item import Scaffolding, SourceItem
from kb_recall.importers.source_document import SourceDocument
from kb_recall.importers.splitting import split

GLOB_KEYS = ("globs", "paths", "applyto", "filematchpattern")
_EVERY_FILE = ("*", "**", "**/*", "*.*", "**/*.*", "**/**")
_CHOICE_IN_BRACKETS = re.compile(r"(?<![!?])[@+]?\(([^()|]+\|[^()]+)\)")
# What stands between a rule's file and the folder that it is for.
_OWN_PLACE = re.compile(
    r"(?:^|/)(?:\.(?:claude|clinerules|cursor|github|kiro|windsurf)/|(?:\.\w+rules|(?:claude|agents?|gemini)\.)[^/]*$)",
    re.IGNORECASE,
)


class Activation(Enum):
    ALWAYS = auto()
    GENERAL = auto()  # it has no reach of its own, and takes its turn in an opening
    FOR_FILES = auto()
    ON_REQUEST = auto()  # the model or the person calls for it


def folder_of(document: SourceDocument) -> str:
    """As `web` for `web/.cursor/rules/a.mdc` and for `web/AGENTS.md`. Empty for the root, and for a loose file."""
    own_place = _OWN_PLACE.search(document.source)
    if not own_place or document.source.startswith((".", "~")):
        return ""
    return document.source[: own_place.start()]


def globs_of(document: SourceDocument) -> list[str]:
    """Those of the front matter, under any of the names that agents give them."""
    typed = [entry for key in GLOB_KEYS for entry in document.fields.items(key)]
    return [glob for entry in typed for glob in _alternatives(entry)]


def _alternatives(typed: str) -> list[str]:
    """People write `*.py|*.sql` and `*.(ts|tsx)`, though no file has a bar in its name."""
    braced = _CHOICE_IN_BRACKETS.sub(lambda choice: "{" + choice[1].replace("|", ",") + "}", typed)
    if re.search(r"[({][^)}]*\|", braced):  # such as `!(a|b)`, which means nothing in parts
        return [braced]
    return [glob.strip() for glob in braced.split("|") if glob.strip()]


def by_globs(document: SourceDocument, otherwise: Activation) -> Activation:
    if globs_of(document):
        return Activation.FOR_FILES
    return otherwise


def read_rules(
    documents: list[SourceDocument], activation_of: Callable[[SourceDocument], Activation]
) -> Iterator[SourceItem | Scaffolding]:
    """The files of an editor's folder of rules."""
    for document in documents:
        if document.name == "readme.md" and not document.body_start:
            yield Scaffolding(document.source, 1, scaffolding.INDEX)
        else:
            item = rule(document, activation_of(document), folder_of(document))
            yield from split(document, item._replace(tag="rule"))


def rule(document: SourceDocument, activation: Activation, folder: str) -> SourceItem:
    """What the file's items have in common. Only one that holds everywhere and unasked is for openings."""
    item = document.item()
    if activation is Activation.ON_REQUEST:
        return item._replace(on_request=True)
    if activation is Activation.ALWAYS and folder:
        return item._replace(files=(f"{folder}/**",), on_request=True)
    globs = globs_of(document)
    if set(globs) & set(_EVERY_FILE):
        globs = [glob for glob in globs if glob.startswith("!")]
    item = with_globs(item, [_inside(folder, glob) for glob in globs])
    if folder and not item.files:
        item = item._replace(files=(f"{folder}/**",))
    if activation is Activation.ALWAYS:  # its globs still bring it if an opening had no room for it
        return item._replace(always=True)
    return item._replace(on_request=bool(item.files or item.except_files))


def with_globs(item: SourceItem, globs: list[str]) -> SourceItem:
    """One that starts with `!` takes files out of the others, or out of all files if there are no others."""
    included = [glob for glob in globs if not glob.startswith("!")]
    excluded = [glob.removeprefix("!") for glob in globs if glob.startswith("!")]
    return item._replace(files=tuple(dict.fromkeys(included)), except_files=tuple(dict.fromkeys(excluded)))


def _inside(folder: str, glob: str) -> str:
    """A glob of a nested rule, from the project's root. People write it from either."""
    if glob.startswith("!"):
        return "!" + _inside(folder, glob.removeprefix("!"))
    if not folder:
        return glob
    relative = glob.removeprefix("./").removeprefix("/")
    if relative.startswith(f"{folder}/"):
        return relative
    if "/" in glob.rstrip("/"):
        return f"{folder}/{relative}"
    return f"{folder}/**/{relative}"
