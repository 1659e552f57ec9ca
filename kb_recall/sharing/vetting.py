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
from kb_recall.sharing.code_remote import CodeRemote
from kb_recall.sharing.driver import lenient_text
from kb_recall.sharing.remote import SILENT_SECONDS, Remote, RemoteRefs
from kb_recall.store import old_format
from kb_recall.store.checkout import HEADS
from kb_recall.store.code_repository import CodeRepository, Identity, address_of
from kb_recall.store.project import FEATURE_LIST, FORMAT
from kb_recall.store.repository import TRUNK_COMMIT

# What a forge puts in a new repository, or a team in one for documents.
_DOCUMENT_ENDINGS = (".md", ".markdown", ".rst", ".adoc", ".pdf", ".png", ".jpg", ".jpeg", ".gif", ".svg")
_DOCUMENT_NAMES = ("readme", "license", "licence", "copying", "notice", "codeowners", ".git", ".keep", ".editorconfig")


class HoldsCodeError(RefusedError):
    def __init__(self, branch: str = "") -> None:
        """`branch` is the one that was meant for the KB, in a repository of code."""
        if branch:
            super().__init__(
                f"The branch {branch} holds or is meant for something other than a KB, and recall never commits to "
                "code. Give the KB a branch of its own with `recall share --branch NAME`."
            )
        else:
            super().__init__(
                "That is a repository of code and not a KB, and recall never commits to code. Run the command with "
                "no URL to use a separate branch of the code's remote, or give the KB an empty repository of its own."
            )


def is_the_codes_address(remote: Remote) -> bool:
    return _is_the_checkout(remote) or bool(CodeRemote.on(remote.route, remote.clone.project.path))


def _is_the_checkout(remote: Remote) -> bool:
    project = remote.clone.project
    return address_of(remote.url) in map(address_of, [project.path, project.root])


def refuse_the_codes_address(remote: Remote) -> None:
    """Unless the KB has a branch of its own there. Even while it is empty, its default branch is meant for the code."""
    if _is_the_checkout(remote) or (not remote.route.branch and is_the_codes_address(remote)):
        raise HoldsCodeError


def refuse_a_branch_of_the_codes(remote: Remote) -> None:
    """By what the checkout knows, so that the code's history is not fetched to find it out."""
    project, route = remote.clone.project, remote.route
    is_valid = git.ask(project.folder, "check-ref-format", "--branch", route.branch) == route.branch
    if not is_valid or route.branch.startswith("refs/"):
        raise RefusedError(f"{route.branch} cannot be the name of a branch. Choose another.")
    code = CodeRepository(project.path)
    in_use = [ref for ref in (HEADS + route.branch, route.ref_in_checkout) if code.commit_of(ref)]
    if project.is_trunk(route.branch) or any(code.is_code(ref) for ref in in_use):
        raise HoldsCodeError(route.branch)


def refuse_to_add_branch(branch: str, present: RemoteRefs) -> None:
    if not present.tips:
        raise RefusedError(
            "That remote is empty, and a forge makes the first branch that it gets the default. Push the code first."
        )
    for other in present.tips:
        if other.startswith(f"{branch}/") or branch.startswith(f"{other}/"):
            raise RefusedError(
                f"Git cannot keep a branch {branch} beside the remote's {other}. Choose another name with --branch."
            )


def holds_code(clone: Clone, commit: str) -> bool:
    manifest = _manifest(clone, commit)
    code_roots = {*CodeRepository(clone.project.path).identity().roots, *Identity.in_manifest(manifest).roots}
    if _grows_from(clone, commit, code_roots | _stated_roots(clone)):
        return True
    if _is_ours(manifest) or _is_from_old_release(clone, commit):
        return False
    return not all(map(_is_document, _file_names(clone, commit)))


def holds_a_kb(clone: Clone, commit: str) -> bool:
    """It may hold code too."""
    if _is_ours(_manifest(clone, commit)) or _is_from_old_release(clone, commit):
        return True
    return any(map(paths.is_kb_journal, _file_names(clone, commit)))


def refuse_what_no_flag_allows(remote: Remote, commit: str) -> None:
    """Code, a KB in an unknown format, and any branch of a repository of code that is not a KB."""
    clone, branch = remote.clone, remote.route.branch
    manifest = _manifest(clone, commit)
    if "repository" in manifest and manifest.get("format", FORMAT) != FORMAT:
        raise RefusedError("The remote KB is in a format that this release does not know. Upgrade kb-recall.")
    if holds_code(clone, commit) or (branch and not holds_a_kb(clone, commit)):
        raise HoldsCodeError(branch)


def refuse_the_stated_code(clone: Clone, commit: str) -> None:
    """Quick enough for every sync, since the code's own history is not read."""
    if _grows_from(clone, commit, _stated_roots(clone)):
        raise RefusedError(
            "The code's history has been merged into the KB's branch, so nothing was taken or sent. To put the branch "
            f"back as you last had it, run `git push --force --no-verify` in {clone.folder}."
        )


def check_is_this_projects_kb(remote: Remote, commit: str) -> None:
    """What `--force` overrules."""
    clone = remote.clone
    refuse_what_no_flag_allows(remote, commit)
    if not holds_a_kb(clone, commit):
        raise RefusedError("The remote holds documents, and is not a KB. Use an empty repository, or add --force.")
    manifest = _manifest(clone, commit)
    stated = Identity.in_manifest(manifest)
    code = CodeRepository(clone.project.path)
    if remote.in_checkout and (code.is_shallow or not stated.roots or code.has_any(stated.roots)):
        return  # it is on this code's own remote, and the history says nothing against that
    if _only_began_alike(code, stated, str(manifest.get(TRUNK_COMMIT, ""))):
        raise RefusedError(
            "The remote KB is for code that began as this did, but has another address and commits that this lacks. "
            "If this is a fork or a renaming of that project, join it with --force."
        )
    if stated.is_known and not _is_for(code, stated, remote.reach):
        raise RefusedError(
            "The remote KB is for a code repository that has no history in common with this one, as far as can be "
            "seen from here, and has another address. Check the URL. If it is right, join it with --force."
        )


def _only_began_alike(code: CodeRepository, stated: Identity, trunk_commit: str) -> bool:
    """As two projects do that were made from one starter."""
    has_other_address = bool(stated.remote and code.address) and not code.has_remote_at(stated.remote)
    if not (trunk_commit and has_other_address) or code.is_shallow:
        return False
    return code.has_any(stated.roots) and not code.has_any([trunk_commit])


def refuse_code_in_own_history(clone: Clone) -> None:
    """Release 1.0 could be forced to merge a KB with the code."""
    if _grows_from(clone, "HEAD", _stated_roots(clone)):
        raise RefusedError(
            f"The history of {clone.folder} holds the project's code, which would be published with the notes. "
            "Delete the code's files and the .git folder there, keep the KBs' folders, and run this again."
        )


def refuse_code_in_unsent_history(clone: Clone, theirs: str) -> None:
    """A `git pull` of the code's branch in the KB's folder brings it."""
    if theirs and _grows_from(clone, "HEAD", _stated_roots(clone)):
        raise RefusedError(
            f"Nothing was sent: the project's code has been merged into {clone.folder}. Run `git reset {theirs[:12]}` "
            "there, which keeps every file. Then delete the code's files, keep the KBs' folders, and sync again."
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


def _stated_roots(clone: Clone) -> set[str]:
    return set(Identity.in_manifest(clone.project.manifest()).roots)


def _grows_from(clone: Clone, revision: str, roots: set[str]) -> bool:
    return not roots.isdisjoint(clone.git("rev-list", "--max-parents=0", "--ignore-missing", revision, "--").split())


def _is_ours(manifest: dict[str, object]) -> bool:
    return "format" in manifest and "repository" in manifest


def _is_from_old_release(clone: Clone, commit: str) -> bool:
    return old_format.is_old_feature_list(_text(clone, commit, FEATURE_LIST))


def _file_names(clone: Clone, commit: str) -> list[str]:
    return clone.git("ls-tree", "-r", "-z", "--name-only", commit).split("\0")[:-1]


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
