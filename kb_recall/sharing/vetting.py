"""Whether a remote's branch is this project's KB. Nothing is merged with one, or pushed to it, until that is known."""

from __future__ import annotations

import json
import os
import posixpath
import tempfile
from collections.abc import Container
from contextlib import suppress

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.sharing import paths
from kb_recall.sharing.clone import Clone
from kb_recall.sharing.driver import lenient_text
from kb_recall.sharing.remote import SILENT_SECONDS, Remote
from kb_recall.store import old_format
from kb_recall.store.code_repository import CodeRepository, Identity, address_of
from kb_recall.store.project import FEATURE_LIST, FORMAT
from kb_recall.store.repository import TRUNK_COMMIT

# What a forge puts in a new repository, or a team in one for documents.
_DOCUMENT_ENDINGS = (".md", ".markdown", ".rst", ".adoc", ".pdf", ".png", ".jpg", ".jpeg", ".gif", ".svg")
_DOCUMENT_NAMES = ("readme", "license", "licence", "copying", "notice", "codeowners", ".git", ".keep", ".editorconfig")


class HoldsCodeError(RefusedError):
    def __init__(self) -> None:
        super().__init__(
            "That is a repository of code and not a KB, and recall never commits to one. "
            "Give the KB an empty repository of its own."
        )


def is_the_codes_address(remote: Remote) -> bool:
    project = remote.clone.project
    own_folders = [project.path, project.root]
    address = address_of(remote.url)
    return address in map(address_of, own_folders) or CodeRepository(project.path).has_remote_at(address)


def refuse_the_codes_address(remote: Remote) -> None:
    """Even while that repository is empty: its default branch is meant for the code."""
    if is_the_codes_address(remote):
        raise HoldsCodeError


def holds_a_kb(clone: Clone, commit: str) -> bool:
    """False for a branch with documents alone. Refuses one with code, or with a KB in an unknown format."""
    manifest = _manifest(clone, commit)
    if "repository" in manifest and manifest.get("format", FORMAT) != FORMAT:
        raise RefusedError("The remote KB is in a format that this release does not know. Upgrade kb-recall.")
    code_roots = {
        *CodeRepository(clone.project.path).roots("HEAD"),
        *Identity.in_manifest(clone.project.manifest()).roots,
        *Identity.in_manifest(manifest).roots,
    }
    if code_roots.intersection(clone.git("rev-list", "--max-parents=0", commit, "--").split()):
        raise HoldsCodeError
    if "format" in manifest and "repository" in manifest:
        return True
    names = clone.git("ls-tree", "-r", "-z", "--name-only", commit).split("\0")[:-1]
    has_journals = any(map(paths.is_kb_journal, names))
    is_from_old_release = old_format.is_old_feature_list(_text(clone, commit, FEATURE_LIST))
    if not is_from_old_release and not all(map(_is_document, names)):
        raise HoldsCodeError
    return has_journals or is_from_old_release


def check_is_this_projects_kb(remote: Remote, commit: str) -> None:
    """What `--force` overrules."""
    clone = remote.clone
    if not holds_a_kb(clone, commit):
        raise RefusedError("The remote holds documents, and is not a KB. Use an empty repository, or add --force.")
    manifest = _manifest(clone, commit)
    stated = Identity.in_manifest(manifest)
    code = CodeRepository(clone.project.path)
    if _only_began_alike(code, stated, str(manifest.get(TRUNK_COMMIT, ""))):
        raise RefusedError(
            "The remote KB is for code that began as this did, but has another address and commits that this lacks. "
            "If this is a fork or a renaming of that project, run `recall join URL --force`."
        )
    if stated.is_known and not _is_for(code, stated, remote.reach):
        raise RefusedError(
            "The remote KB is for a code repository that has no history in common with this one, as far as can be "
            "seen from here, and has another address. Check the URL. If it is right, `recall join URL --force`."
        )


def _only_began_alike(code: CodeRepository, stated: Identity, trunk_commit: str) -> bool:
    """As two projects do that were made from one starter."""
    has_other_address = bool(stated.remote and code.address) and not code.has_remote_at(stated.remote)
    if not (trunk_commit and has_other_address) or code.is_shallow:
        return False
    return code.has_any(stated.roots) and not code.has_any([trunk_commit])


def refuse_code_in_own_history(clone: Clone) -> None:
    """Release 1.0 could be forced to merge a KB with the code."""
    own_roots = clone.git("rev-list", "--max-parents=0", "--ignore-missing", "HEAD", "--").split()
    if set(own_roots).intersection(Identity.in_manifest(clone.project.manifest()).roots):
        raise RefusedError(
            f"The history of {clone.folder} holds the project's code, which would be published with the notes. "
            "Delete the code's files and the .git folder there, keep the KBs' folders, and run this again."
        )


def _is_for(code: CodeRepository, stated: Identity, reach: git.Reach) -> bool:
    if code.has_remote_at(stated.remote) or code.has_any(stated.roots):
        return True
    return code.is_shallow and _has_roots_at_its_remote(code, stated.roots, reach)


def _has_roots_at_its_remote(code: CodeRepository, roots: Container[str], reach: git.Reach) -> bool:
    """A shallow clone lacks its first commits. They are fetched elsewhere, as nothing is written in a checkout."""
    if not (roots and code.url):
        return False
    with tempfile.TemporaryDirectory() as scratch, suppress(git.GitError):
        commits_only = ["--progress", "--no-checkout", "--no-tags", "--filter=tree:0", "--template="]
        git.run_bytes(code.folder, "clone", *commits_only, "--", code.url, scratch, timeout=SILENT_SECONDS, reach=reach)
        return any(root in roots for root in CodeRepository(scratch).roots("--remotes"))
    return False


def _is_document(path: str) -> bool:
    name = posixpath.basename(path).lower()
    return os.path.splitext(name)[1] in _DOCUMENT_ENDINGS or name.startswith(_DOCUMENT_NAMES) or paths.stays_local(path)


def _text(clone: Clone, commit: str, path: str) -> str:
    return lenient_text(clone.files_at(commit, [path]).get(path, b""))


def _manifest(clone: Clone, commit: str) -> dict[str, object]:
    with suppress(ValueError):
        if isinstance(manifest := json.loads(_text(clone, commit, paths.MANIFEST)), dict):
            return manifest
    return {}
