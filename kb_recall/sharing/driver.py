"""Merging any file of a KB. Git calls this as its merge driver, and `recall sync` calls it directly."""

from __future__ import annotations

import json
import os
import posixpath
import re
import sys
from pathlib import Path

from kb_recall.errors import RefusedError
from kb_recall.sharing import journal_merge, paths
from kb_recall.store import conflicts, files, git_markers, readme_merge
from kb_recall.store.code_repository import Identity
from kb_recall.store.project import FORMAT, is_journal

_CONFLICT = re.compile(
    r"^<{7}(?: .*)?\n(?P<ours>(?s:.*?))"
    r"(?:^\|{7}(?: .*)?\n(?P<base>(?s:.*?)))?"  # only in git's diff3 style
    r"^={7}\n(?P<theirs>(?s:.*?))"
    r"^>{7}(?: .*)?(?:\n|\Z)",
    re.MULTILINE,
)


def merge_files(base_file: str, our_file: str, their_file: str, path: str) -> int:
    """Git's protocol: the result replaces our file, and a non-zero exit leaves a conflict."""
    base, ours, theirs = (Path(file).read_bytes() for file in (base_file, our_file, their_file))
    try:
        files.write_bytes(os.path.abspath(our_file), merge(path, base, ours, theirs), durable=False)
    except RefusedError as refusal:
        print(f"recall: {refusal}", file=sys.stderr)
        return 1
    return 0


def merge(path: str, base: bytes, ours: bytes, theirs: bytes, *, theirs_leads: bool = False) -> bytes:
    """`path` is the file's in the repository. The side that leads gives the order. Refuses what is not text."""
    if not paths.is_mergeable(path):
        raise RefusedError(f"Both sides changed {path}, which is not part of a KB. Merge it with `git pull`.")
    our_file = files.decode(path, ours)
    base_text = lenient_text(base)
    our_text = without_markers(path, our_file.text, base_text)
    their_text = without_markers(path, _their_text(path, theirs), base_text)
    if theirs_leads:
        return our_file.encoded(_merge_text(path, base_text, their_text, our_text))
    return our_file.encoded(_merge_text(path, base_text, our_text, their_text))


def lenient_text(data: bytes) -> str:
    """For a version that is only compared with others, and never written."""
    return files.plain_newlines(data.decode("utf-8-sig", errors="replace"))


def _their_text(path: str, data: bytes) -> str:
    try:
        return files.decode(path, data).text
    except RefusedError:
        raise RefusedError(
            f"The version of {path} that came in is not UTF-8, so it cannot be merged with yours. "
            "Ask whoever changed it last to save it as UTF-8 and sync."
        ) from None


def without_markers(path: str, text: str, base: str | None) -> str:
    """A file that git left with conflict markers, merged after all. `base` is None if the ancestor is not known."""
    if (restored := git_markers.with_openings_restored(text)) != text:
        text = restored
        base = None  # where our side starts is a guess, and against the ancestor a wrong one would pass for a removal
    if "<<<<<<<" not in text or not _CONFLICT.search(text):
        return text
    markers_show_base = any(found["base"] is not None for found in _CONFLICT.finditer(text))
    if base is None and not markers_show_base and paths.is_kb_readme(path):
        return conflicts.marked_readme(text)
    return _merge_text(path, base or _side(text, "base"), _side(text, "ours"), _side(text, "theirs"))


def _side(text: str, name: str) -> str:
    return _CONFLICT.sub(lambda conflict: conflict[name] or "", text)


def _merge_text(path: str, base: str, ours: str, theirs: str) -> str:
    name = posixpath.basename(path)
    if path == paths.MANIFEST:
        return _merge_manifests(ours, theirs)
    if name == paths.IGNORE_RULES:
        return "".join(f"{line}\n" for line in dict.fromkeys([*ours.splitlines(), *theirs.splitlines()]))
    if is_journal(name):
        return journal_merge.merge(base, ours, theirs)
    return readme_merge.merge(base, ours, theirs)


def _merge_manifests(ours: str, theirs: str) -> str:
    try:
        # In a fixed order, so that every clone gets the same result.
        first, second = sorted([json.loads(ours), json.loads(theirs)], key=json.dumps)
        if first["format"] != FORMAT or second["format"] != FORMAT:
            raise RefusedError("The shared KB is in a format that this release does not know. Upgrade kb-recall.")
    except (ValueError, LookupError, TypeError):
        raise RefusedError("kb.json is damaged here or in the shared KB. Restore it from git's history.") from None
    identity = Identity.in_manifest(first).joined_with(Identity.in_manifest(second))
    return json.dumps(first | second | {"repository": identity._asdict()}, indent=2) + "\n"
