"""The files that a record lists, as triggers."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from kb_recall.changes.storable_text import MAX_LIST_ITEMS
from kb_recall.importers import shapes
from kb_recall.importers.fields import Fields
from kb_recall.importers.outline import SourceSection
from kb_recall.importers.source_document import SourceDocument
from kb_recall.importers.text_blocks import LINK, TextBlock, is_comment, item_content
from kb_recall.store.anchor import Anchor

_KEYS = ("files", "relatedfiles", "affectedfiles", "keyfiles", "fileschanged", "filesmodified", "filesaffected")
_OVER_FILES = re.compile(
    r"(?:(?:key|related|relevant|affected|changed|modified|important|main|source|touched) )*(?:files?|paths)"
    r"(?: (?:changed|modified|affected|involved|touched|created|added|updated|to \w+|for .*|and|or))*(?:[/ (].{0,20})?"
    r"|(?:affected|related|relevant) code|code references"
)
_OVER_REFERENCES = re.compile(r"(?:related|references|see also)\b.*")
_MAX_PATH_CHARS = 400
_REMARK = re.compile(r" [—–-]+ |: | \(| #| → ")
_CODE = re.compile(r"`([^`\n]+)`")
_BOLD = re.compile(r"^\*\*(.+)\*\*$")
_PATH = re.compile(r"[\w@$+.*/\[\]()-]+(?:::[\w.]+)?")
_PATH_IN_PROSE = re.compile(r"(?<![^\s`(])[\w@.-]++/[\w@.*/\[\]-]+")
_FILE_NAME = re.compile(r".*\w.*\.[a-z][a-z0-9]{0,9}(?:::.*)?")
_LINE_NUMBERS = re.compile(r"(?::\d[\d:,L-]*|#.*)$")  # they have moved since
_FROM_ELSEWHERE = re.compile(r"[/~]|\.\./|[A-Za-z]:/")


def of(record: SourceSection, fields: Fields, document: SourceDocument) -> tuple[str, ...]:
    """Among its references, only code that is in the project counts: the rest is further reading."""
    listed = [name for key in _KEYS for name in fields.items(key)]
    referred_to: list[str] = []
    for section in [record, *record.descendants()]:
        listed += _under_labels(section.blocks)
        if section is record:
            continue
        if _OVER_FILES.fullmatch(section.name):
            listed += _names_in(section.all_blocks())
        elif _OVER_REFERENCES.fullmatch(section.name):
            referred_to += _names_in(block for block in section.blocks if block.is_item)
    code = [path for path in as_triggers(referred_to, document) if _is_code(path, document.root)]
    return as_triggers([*listed, *code], document)


def as_triggers(names: Iterable[str], document: SourceDocument) -> tuple[str, ...]:
    """Those that can be paths in the project, from its root."""
    paths = [_from_the_root(name, document) for name in names if len(name) <= _MAX_PATH_CHARS]
    return tuple(dict.fromkeys(path for path in paths if path))[:MAX_LIST_ITEMS]


def _is_code(path: str, root: str) -> bool:
    return os.path.isfile(os.path.join(root, path)) and not path.lower().endswith((".md", ".mdx"))


def _under_labels(blocks: list[TextBlock]) -> Iterator[str]:
    """As in `Related files: a.py, b.py`, or in the list under such a label."""
    prose = [block for block in blocks if not block.is_code and not is_comment(block.text)]
    is_in_the_list = False
    for line in (line.strip() for block in prose for line in block.text.split("\n")):
        is_an_item = item_content(line) != line
        if _OVER_FILES.fullmatch(shapes.label_in(line)):
            value = _after_label(line)
            is_in_the_list = not value
            yield from _names_in_line(value)
        elif is_in_the_list and is_an_item:
            yield from _names_in_line(item_content(line))
        elif line:
            is_in_the_list = False


def _after_label(line: str) -> str:
    return re.sub(r"^.*?[:：](?:\*\*|__)?", "", line, count=1).strip()


def _names_in(blocks: Iterable[TextBlock]) -> Iterator[str]:
    for block in blocks:
        for line in block.text.split("\n"):
            yield from _names_in_line(item_content(line.strip()))


def _names_in_line(line: str) -> list[str]:
    """Those that it opens with, since a remark after them may speak of other files. Failing that, any paths."""
    line = LINK.sub(lambda link: f"`{unquote(link['target'])}`", line).strip("| ").replace(" | ", " - ")
    opening = _REMARK.split(line, maxsplit=1)[0]
    names = []
    for part in opening.split(","):
        names += _CODE.findall(part) or [_BOLD.sub(r"\1", part.strip())]
    if any("/" in name or "." in name for name in names):
        return names
    return names + [name.rstrip(".") for name in _PATH_IN_PROSE.findall(line)]


def _from_the_root(name: str, document: SourceDocument) -> str:
    """Empty if it is no path, or lies outside the project."""
    path = _LINE_NUMBERS.sub("", name.strip().replace("\\", "/")).removeprefix("./")
    if _FROM_ELSEWHERE.match(path):
        path = _longest_end_in(document.root, path)
    if not path or "\0" in path or Anchor.parse(path).file_in(document.root) is None:
        return ""
    if os.path.isfile(os.path.join(document.root, path)):
        return path
    if _PATH.fullmatch(path) and _looks_like_a_place(path, document.root):
        return path
    return ""


def _looks_like_a_place(path: str, root: str) -> bool:
    """As opposed to a word, such as `N/A`, or to a path that is cut short."""
    if not path.strip("./*") or "..." in path.replace("[...", ""):
        return False
    if _FILE_NAME.fullmatch(path):
        return True
    return "/" in path and (path.endswith(("/", "*")) or os.path.isdir(os.path.join(root, path)))


def _longest_end_in(root: str, path: str) -> str:
    """A path on its writer's machine, or from the record's folder, ends in the path from the root."""
    parts = path.split("/")
    for start in range(1, len(parts)):
        end = parts[start:]
        is_certain = len(end) > 1 or parts[start - 1] in ("", "..", os.path.basename(root))
        if is_certain and ".." not in end and os.path.exists(os.path.join(root, *end)):
            return "/".join(end)
    return ""
