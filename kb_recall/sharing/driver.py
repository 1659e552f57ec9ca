"""Merging any file of a KB. Git calls this as its merge driver, and `recall sync` calls it directly."""

from __future__ import annotations

import json
import os
import posixpath
import re
import sys

from kb_recall.errors import RefusedError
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


def merge(name: str, base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Refuses what is not text."""
    file = files.decode(name, ours)
    old, yours = (files.decode(name, data).text for data in (base, theirs))
    return file.encoded(_merge_text(name, old, unmarked(name, file.text, old), unmarked(name, yours, old)))


def unmarked(name: str, text: str, base: str = "") -> str:
    """A file that git left with conflict markers, merged after all."""
    if "<<<<<<<" not in text or not _CONFLICT.search(text):
        return text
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
    if not name.lower().endswith(".md"):
        raise RefusedError(f"Both sides changed {name}, which is not part of a KB. Merge it with `git pull`.")
    from kb_recall.store import legacy, readme_merge

    versions = [base, ours, theirs]
    if not all(legacy.is_old_readme(text) for text in (ours, theirs)):  # a teammate may not have upgraded yet
        versions = [
            legacy.converted(text, posixpath.dirname(name), {}) if legacy.is_old_readme(text) else text
            for text in versions
        ]
    return readme_merge.merge(*versions)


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
