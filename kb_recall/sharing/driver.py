"""Merging any file of a KB. Git calls this as its merge driver, and `recall sync` calls it directly."""

from __future__ import annotations

import json
import os
import posixpath
import re
import sys

from kb_recall.errors import RefusedError
from kb_recall.sharing import paths
from kb_recall.store import files
from kb_recall.store.project import FORMAT, is_journal

_CONFLICT = re.compile(
    r"^<{7}(?: .*)?\n((?s:.*?))(?:^\|{7}(?: .*)?\n((?s:.*?)))?^={7}\n((?s:.*?))^>{7}(?: .*)?(?:\n|\Z)", re.MULTILINE
)


def merge_files(base: str, ours: str, theirs: str, name: str) -> int:
    """Git's protocol: the result replaces `ours`, and a non-zero exit leaves a conflict."""
    try:
        versions = []
        for path in (base, ours, theirs):
            with open(path, "rb") as file:
                versions.append(file.read())
        files.write_bytes(os.path.abspath(ours), merge(name, *versions), durable=False)
    except RefusedError as refusal:
        print(f"recall: {refusal}", file=sys.stderr)
        return 1
    return 0


def merge(name: str, base: bytes, ours: bytes, theirs: bytes, *, theirs_leads: bool = False) -> bytes:
    """`name` is its path in the repository. The side that leads gives the order. Refuses what is not text."""
    if not paths.is_mergeable(name):
        raise RefusedError(f"Both sides changed {name}, which is not part of a KB. Merge it with `git pull`.")
    file, old = files.decode(name, ours), files.plain_newlines(base.decode("utf-8-sig", errors="replace"))
    try:
        yours = files.decode(name, theirs).text
    except RefusedError:
        raise RefusedError(
            f"The version of {name} that came in is not UTF-8, so it cannot be merged with yours. "
            "Ask whoever changed it last to save it as UTF-8 and sync."
        ) from None
    sides = [unmarked(name, text, old) for text in (file.text, yours)]
    return file.encoded(_merge_text(name, old, *(reversed(sides) if theirs_leads else sides)))


def unmarked(name: str, text: str, base: str | None) -> str:
    """A file that git left with conflict markers, merged after all. `base` is None if the ancestor is not known."""
    if "<<<<<<<" not in text or not _CONFLICT.search(text):
        return text
    is_ancestor_known = base is not None or any(found[2] is not None for found in _CONFLICT.finditer(text))
    if not is_ancestor_known and paths.is_kb_readme(name):
        from kb_recall.store import conflicts

        return conflicts.marked_readme(text)
    ours, old, theirs = (_CONFLICT.sub(rf"\{side}", text) for side in (1, 2, 3))
    return _merge_text(name, base or old, ours, theirs)


def _merge_text(name: str, base: str, ours: str, theirs: str) -> str:
    if name == "kb.json":
        return _merge_manifests(ours, theirs)
    if is_journal(posixpath.basename(name)):
        from kb_recall.sharing import journal_merge

        return journal_merge.merge(base, ours, theirs)
    if posixpath.basename(name) == ".gitignore":
        return "".join(f"{line}\n" for line in dict.fromkeys([*ours.splitlines(), *theirs.splitlines()]))
    from kb_recall.store import readme_merge

    return readme_merge.merge(base, ours, theirs)


def _merge_manifests(ours: str, theirs: str) -> str:
    try:
        mine, yours = sorted((json.loads(text) for text in (ours, theirs)), key=json.dumps)
        if not mine["format"] == yours["format"] == FORMAT:
            raise RefusedError("The shared KB is in a format that this release does not know. Upgrade kb-recall.")
        one, other = mine.get("repository", {}), yours.get("repository", {})
        repository = {
            "roots": sorted({*one.get("roots", []), *other.get("roots", [])}),
            "remote": one.get("remote") or other.get("remote", ""),
        }
    except (ValueError, LookupError, TypeError, AttributeError):
        raise RefusedError("kb.json is damaged here or in the shared KB. Restore it from git's history.") from None
    return json.dumps(mine | yours | {"repository": repository}, indent=2) + "\n"
