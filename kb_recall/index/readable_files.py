"""One file of a KB as the index takes it in. Whatever is wrong with the file is named, and the rest is read."""

import os
import re
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.store import damage, files, git_markers, journal, markdown, old_format, readme, templates
from kb_recall.store.home import Home
from kb_recall.store.project import is_readme

# What may head a journal: a heading, a divider, or a line in italics.
_DECORATION = re.compile(r"#{1,6}(?:\s.*)?|[-*_= ]{3,}|\*[^* ].*\*|_[^_ ].*_")
_FRONT_MATTER = re.compile(r"\A---\n\w[\w -]*:.*?\n---$", re.DOTALL | re.MULTILINE)
_ANY_VALUE = "\0"


class Readable(NamedTuple):
    """As much of a file as can be read, and what is wrong with it."""

    text: str
    problem: str = ""
    has_conflict_markers: bool = False  # and is otherwise sound


def readable(path: str) -> Readable:
    try:
        text = files.read_in_store(path).text
    except files.DamagedError as damaged:
        return Readable(_with_conflicts_marked(damage.readable_text(damaged.data), path), str(damaged))
    except RefusedError as refusal:
        return Readable("", str(refusal))
    except OSError as error:
        return Readable("", f"{path} cannot be read: {error.strerror}.")
    if git_markers.has_conflict(text):
        advice = git_markers.CONFLICT_ADVICE.format(path)
        return Readable(_with_conflicts_marked(text, path), advice, has_conflict_markers=True)
    return Readable(text)


def _with_conflicts_marked(text: str, path: str) -> str:
    if not git_markers.has_conflict(text):
        return text
    from kb_recall.store import conflicts  # it brings the whole of merging

    if is_readme(os.path.basename(path)):
        return conflicts.marked_readme(text)
    return conflicts.marked_journal(text)


def readme_problem(document: readme.Readme, text: str, path: str) -> str:
    if old_format.is_old_readme(text):
        return old_format.ADVICE.format(path)
    if document.matter.problem:
        return f"{path}: {document.matter.problem}. Correct it by hand."
    if line := readme.unclosed_comment_line(document):
        return f"{path}: the comment at line {line} is never closed, and hides the rest. End it with -->."
    return ""


def misnamed_problem(text: str, path: str) -> str:
    if not text.strip():
        return ""
    return f"{path} is not read, since a journal is named memories-<your name>.md. Rename it, or move it out of the KB."


def preamble_problem(home: Home, text: str, path: str) -> str:
    """What stands above a journal's first list item is no note, though its writer may think that it is."""
    if line := journal.unlisted_note_line(text):
        return f"{path}: the note at line {line} is not read, since it is no list item. Start it with `- `."
    if line := _first_prose_line(home, text[: journal.first_entry(text)]):
        return (
            f"{path}: the text at line {line} is not read, since it is no list item. "
            "Start it with `- `, or put it between <!-- and --> if it is no note."
        )
    return ""


def _first_prose_line(home: Home, preamble: str) -> int:
    """From 1; 0 if there is none."""
    preamble = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), preamble)
    preamble = markdown.with_comments_blanked(preamble)
    for number, line in enumerate(map(str.strip, preamble.split("\n")), 1):
        if line and not _DECORATION.fullmatch(line) and not _is_from_template(home, line):
            return number
    return 0


def _is_from_template(home: Home, line: str) -> bool:
    try:
        template = templates.render(home, "journal.md", user=_ANY_VALUE, slug=_ANY_VALUE)
    except (OSError, RefusedError):
        return False
    patterns = [".*".join(map(re.escape, each.strip().split(_ANY_VALUE))) for each in template.split("\n")]
    return any(re.fullmatch(pattern, line) for pattern in patterns)
