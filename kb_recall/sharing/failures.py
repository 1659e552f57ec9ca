"""Saying why a remote could not be used. Git gives one exit code for every cause, so its words have to tell."""

from __future__ import annotations

import re
from typing import NamedTuple

from kb_recall import git
from kb_recall.errors import RefusedError
from kb_recall.store import secrets

MOST_QUOTED_CHARS = 500
_NOISE = re.compile(r"hint:|(remote: )?(\w+ (objects|deltas): |Delta compression|Total \d)")
_LOGIN_IN_A_URL = re.compile(r"(?:(?<=http://)|(?<=https://))[^/\s]*@")


class BeatenError(RefusedError):
    """Someone else pushed first."""


class OtherHashError(RefusedError):
    """One of the clone and the remote uses SHA-1, and the other SHA-256."""


class NeedsPersonError(RefusedError):
    """Trying again will not help until the person has been asked something."""


class RejectedError(RefusedError):
    """The remote's rules do not let this person push to the branch."""


class Cause(NamedTuple):
    signs: str  # a pattern for git's words, in lower case
    advice: str
    error: type[RefusedError] = RefusedError


# The first that matches is the cause.
_CAUSES = [
    Cause(
        r"\[rejected\].*\((fetch first|non-fast-forward)\)"
        r"|\[remote rejected\].*\((cannot lock ref|failed to update ref|incorrect old value|reference already exists)",
        "Others kept pushing first. Sync again.",
        BeatenError,
    ),
    Cause(
        r"\[remote rejected\]", "The remote rejected the push. Check that you may push to that branch.", RejectedError
    ),
    Cause(
        r"hash algorithm|mismatched algorithms|object.format|unexpected capabilities",
        "The remote and this KB use different hashes, SHA-1 and SHA-256, and this git cannot bridge them. Upgrade git.",
        OtherHashError,
    ),
    Cause(
        r"remote host identification has changed|host key for \S+ has changed",
        "The remote's ssh host key has changed. Check the new one with its owner before you trust it.",
        NeedsPersonError,
    ),
    Cause(
        r"host key verification failed",
        "The remote's ssh host key is not known here. Run the command in a terminal, where ssh asks you to accept it.",
        NeedsPersonError,
    ),
    Cause(
        r"could not read (username|password)|unable to get password|authentication failed|permission denied \(",
        "The remote wants a password or key that git does not have. Run the command in a terminal, "
        "or set up a git credential helper or an ssh agent.",
        NeedsPersonError,
    ),
    Cause(
        r"returned error: 403|permission to \S+ denied|access denied",
        "The remote does not give your account access. Ask its owner for it.",
    ),
    Cause(r"certificate", "The remote's certificate is not trusted here. Check git's http.sslCAInfo."),
    Cause(
        r"does not appear to be a git repository|repository .*not found|could not resolve|connection (refused|reset)"
        r"|failed to connect|couldn't connect|timed out|unreachable|no route to host|gave no answer",
        "The remote could not be reached. Check its address and your network.",
    ),
]


def explained(error: git.GitError, kb_branch: str = "") -> RefusedError:
    """`kb_branch` is the KB's, if the remote is a repository of code."""
    cause = _cause_in(_said(error))
    advice = cause.advice
    if kb_branch and cause.error is RejectedError:
        advice = (
            f"The remote refused the branch {kb_branch}, as a ruleset, a branch protection or a hook does. Ask its "
            "admin to allow direct pushes to that branch, or choose a name that the rules allow with "
            "`recall share --branch NAME`, or give `recall share` the URL of a separate repository."
        )
    return cause.error(f"{advice} Your notes are still on this machine. ({quoted(error)})")


def cause_of(error: git.GitError) -> str:
    """For a question to a remote, where no notes were at stake."""
    return f"{_cause_in(_said(error)).advice} ({quoted(error)})"


def _said(error: git.GitError) -> str:
    if isinstance(error, git.GitFailedError):
        return error.said.lower()
    return str(error).lower()


def _cause_in(said: str) -> Cause:
    # A hook may print anything. What gives it away is that the push failed before git had a result from the remote.
    has_remotes_result = re.search(r"^ ! +\[|^fatal: the remote end", said, re.MULTILINE)
    if "failed to push some refs" in said and not has_remotes_result:
        return Cause("", "Your pre-push hook refused the push. Do what it asks.")
    return next(
        (cause for cause in _CAUSES if re.search(cause.signs, said)), Cause("", "Git could not use the remote.")
    )


def quoted(error: git.GitError) -> str:
    """Git's own words, on one line."""
    lines = str(error).replace(" failed: ", " failed:\n", 1).splitlines()
    said = " ".join(" ".join(line for line in lines if not _NOISE.match(line)).split())
    said = _LOGIN_IN_A_URL.sub("", said)
    if any(secrets.find(said)):
        return "git gave an error that holds a password."
    return said[:MOST_QUOTED_CHARS]
