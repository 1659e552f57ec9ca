"""Converting what kb-recall 0.3.0 stored: READMEs with `<section>` tags, and branches kept in features.md."""

from __future__ import annotations

import os
import re
import shutil
from contextlib import suppress

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.store import files, front_matter, markdown, readme
from kb_recall.store.home import read_small
from kb_recall.store.note import ID, NoteText
from kb_recall.store.project import Project

INDEX = "features.md"
_SECTION_TAG = re.compile(rf"^[ \t]*<({'|'.join(readme.SECTIONS)})>(.*?)</\1>", re.MULTILINE | re.DOTALL | re.I)
_MARKER = re.compile(rf"^<!-- from:({ID}) ?([\d-]*) -->[ \t]*$", re.MULTILINE)
_TITLE = re.compile(r"^# (.*?)(?: — Knowledge Base)?[ \t]*$", re.MULTILINE)
_TEMPLATE_LINES = re.compile(r"\A\s*<!--(?s:.*?)-->\s*|^> \*\*Feature:\*\* `.*`[ \t]*\n", re.MULTILINE)

Row = dict[str, str]


def is_old_readme(text: str) -> bool:
    """Whether it is in the old format, or has a section that the old release added after it was converted."""
    if not _SECTION_TAG.search(text):
        return False
    return not _is_converted(text) or bool(_late_sections(text))


def _is_converted(text: str) -> bool:
    return "name" in front_matter.parse(text).fields


def _late_sections(text: str) -> list[re.Match[str]]:
    """The old release puts each tag on a line of its own. In a note or a code block, one is only text."""
    fences = [block for block in markdown.blocks(text.split("\n")) if block.kind == "fence"]
    return [
        found
        for found in _SECTION_TAG.finditer(text)
        if found[0].startswith(f"<{found[1]}>\n")
        and not any(fence.start <= text.count("\n", 0, found.start()) < fence.end for fence in fences)
    ]


def converted(text: str, slug: str, row: Row) -> str:
    """An old README in today's format. The same input gives the same text in every clone, so that they merge."""
    if _is_converted(text):
        late = _late_sections(text)
        for found in reversed(late):
            text = text[: found.start()] + text[found.end() + 1 :]
        for found in late:
            if items := _items(found[2]):
                text = readme.with_items_added(text, found[1].lower(), items)
        return text
    title = _TITLE.search(text)
    text = _SECTION_TAG.sub(_section, _TEMPLATE_LINES.sub("", text))
    text = re.sub(r"\n*(?:\0\n*)+", "\n\n", _TITLE.sub(lambda found: f"# {found[1]}\0", text, count=1)).strip() + "\n"
    return with_row(text, title[1] if title else slug, row)


def with_row(text: str, name: str, row: Row) -> str:
    """`text` with front matter that says what a row of the old index did."""
    fields: dict[str, str | list[str]] = {"name": row.get("feature") or name, "summary": row.get("summary", "")}
    for key in ("branches", "tickets"):
        in_row = [item for item in re.split(r"[\s,`]+", row.get(key, "")) if item.strip("-—")]
        fields[key] = list(dict.fromkeys([*front_matter.parse(text).items(key), *in_row]))
    for key, value in (fields | {"status": "active"}).items():
        text = front_matter.with_field(text, key, value)
    return text


def _section(found: re.Match[str]) -> str:
    return "\0".join(["", f"## {readme.heading_for(found[1])}", *_items(found[2]), ""])


def _items(body: str) -> list[str]:
    parts, position = [], 0
    for marker in _MARKER.finditer(body):
        before = body[position : marker.start()].rstrip()
        # A promoted block ran from its tag; without one, only its last paragraph is sure to be the note's.
        starts = [tag.start() for tag in re.finditer(r"^(?:\*\*)?\[[a-z]+\]", before, re.MULTILINE)]
        start = starts[-1] if starts else before.rfind("\n\n") + 1
        note = NoteText.parse(before[start:])
        parts += [before[:start], readme.promoted_item(note, marker[1], marker[2]) if note.title else ""]
        position = marker.end()
    return [markdown.contained(part.strip("\n")) for part in [*parts, body[position:]] if part.strip()]


def index_rows(project: Project) -> dict[str, Row]:
    """Each slug's row in the old index. A teammate's newer row may be in git's history alone."""
    texts = []
    for path in (os.path.join(project.folder, INDEX), _backup_path(project, INDEX)):
        with suppress(RefusedError):
            texts.append(files.read_in_store(path).text)
    if os.path.exists(os.path.join(project.folder, ".git")):
        commits = git.ask(project.folder, "log", "--all", "-20", "--format=%H", "--diff-filter=AM", "--", INDEX)
        texts[1:1] = [git.ask(project.folder, "show", f"{commit}:{INDEX}") for commit in commits.split()]
    return {slug: row for text in reversed(texts) for slug, row in rows_of(text).items()}


def rows_before_merge(folder: str) -> dict[str, Row]:
    """The old index as both sides of the pull that is under way last had it."""
    rebased = read_small(os.path.join(folder, ".git", "rebase-merge", "orig-head"))  # a rebase has moved HEAD
    base = git.ask(folder, "merge-base", rebased or "HEAD", "FETCH_HEAD")
    commit = base and git.ask(folder, "log", "-1", "--format=%H", "--diff-filter=AM", base, "--", INDEX)
    return rows_of(git.ask(folder, "show", f"{commit}:{INDEX}")) if commit else {}


def rows_of(text: str) -> dict[str, Row]:
    table = [line.strip().strip("|").split("|") for line in text.split("\n") if line.lstrip().startswith("|")]
    if not table or "last updated" not in "".join(table[0]).lower():
        return {}
    columns = [cell.strip().lower().replace("(", "").replace(")", "") for cell in table[0]]
    rows = {}
    for cells in table[1:]:
        if "summary" in columns and (surplus := len(cells) - len(columns)) > 0:  # pipes were never escaped
            at = columns.index("summary")
            cells[at : at + surplus + 1] = ["|".join(cells[at : at + surplus + 1])]
        row = dict(zip(columns, map(str.strip, cells), strict=False))
        rows[row.get("slug", "").strip("`")] = row
    return rows


def old_readmes(project: Project) -> dict[str, files.TextFile]:
    found = {}
    for slug in sorted(os.listdir(project.folder)) if os.path.isdir(project.folder) else []:
        with suppress(RefusedError, OSError):  # named by the index, and left as it is
            if is_old_readme((file := files.read_in_store(project.readme_path(slug))).text):
                found[slug] = file
    return found


def convert_store(project: Project) -> list[str]:
    """Back up and convert every old README. Returns their slugs. Journals need no change."""
    with files.locked(project.home.lock_path):
        old = old_readmes(project)
        if not old:
            return []
        rows = index_rows(project)
        _back_up(project, INDEX)
        for slug, file in old.items():
            _back_up(project, os.path.relpath(file.path, project.folder))
            file.write(converted(file.text, slug, rows.get(slug, {})))
        return list(old)


def backup_folder(project: Project) -> str:
    return project.state("before-upgrade")


def _backup_path(project: Project, name: str) -> str:
    return os.path.join(backup_folder(project), name)


def _back_up(project: Project, name: str) -> None:
    source, copy = os.path.join(project.folder, name), _backup_path(project, name)
    if os.path.isfile(source) and not os.path.islink(source) and not os.path.exists(copy):
        with open(source, "rb") as file:
            files.write_bytes(copy, file.read())
        shutil.copystat(source, copy)
