"""What a README has held before. It tells text that is new in an export from text that was since removed here."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress

from kb_recall import git
from kb_recall.changes import undo_history
from kb_recall.store import files, front_matter, marks, readme
from kb_recall.store.project import PRIVATE_KBS, Project


def remember(project: Project, slug: str, text: str) -> None:
    """Call it for a README that is exported or imported: an edit by hand leaves no other record of the old text."""
    new = _digests(text) - marks.read(project, _marks_of(slug))
    with suppress(OSError):  # a store that cannot be written can still be exported
        marks.append(project.state(_marks_of(slug)), "".join(f"{digest}\n" for digest in new))


def common_base(project: Project, slug: str, text: str) -> str:
    """`text` with only the items and fields that the KB's README has held. Empty if there are none."""
    past = _past_digests(project, slug)
    document = readme.parse(text)
    items = [item for item in readme.items_of(text) if not readme.heading_level(item.text)]
    new_items = [item for item in items if not past.issuperset(_digests(item.text))]
    new_keys = []
    for key, field in document.matter.fields.items():
        source = "\n".join(document.lines[field.start : field.end])
        if not past.issuperset(_digests(source)):
            new_keys.append(key)
    if new_items == items and new_keys == list(document.matter.fields):
        return ""
    base = readme.without_items(text, new_items)
    for key in new_keys:
        base = front_matter.without_field(base, key)
    return base


def _past_digests(project: Project, slug: str) -> set[str]:
    digests = marks.read(project, _marks_of(slug))
    for version in [*undo_history.versions(project, slug), _committed_lines(project, slug)]:
        digests |= _digests(version)
    return digests


def _committed_lines(project: Project, slug: str) -> str:
    if slug in PRIVATE_KBS or not os.path.exists(project.git_dir):
        return ""
    options = ("--patch", "--unified=0", "--format=", "--no-color", "--no-textconv")
    patches = git.ask(project.folder, "log", *options, "--", f":(literal,icase){slug}/README.md", timeout=30)
    return "\n".join(line[1:] for line in files.plain_newlines(patches).split("\n") if line.startswith("+"))


def _digests(text: str) -> set[str]:
    lines = {line.strip() for line in text.split("\n")} - {""}
    return {hashlib.blake2b(line.encode(), digest_size=6).hexdigest() for line in lines}


def _marks_of(slug: str) -> str:
    return os.path.join("readme-lines", slug)
