"""What git and the forges write in the message of a commit that brings a branch to a trunk."""

import re

_PULL_REQUEST_IN_SUBJECT = (
    re.compile(r"^Merge pull request #(\d+)"),  # GitHub, Bitbucket Server
    re.compile(r"^Pull request #(\d+)"),  # Bitbucket Server
    re.compile(r"^Merged PR (\d+)"),  # Azure DevOps
    re.compile(r"\((?:pull request )?[#!](\d+)\)(?: from \S+ into \S+)?$"),  # squashes, Bitbucket, Gitea
)
_MERGE_REQUEST = re.compile(r"^See merge request \S*!(\d+)", re.MULTILINE)  # GitLab
_BRANCH_IN_SUBJECT = (
    re.compile(r"^Merge pull request #\d+ from [^/\s]+/(\S+)"),
    re.compile(r"^Merge pull request .* from (\S+) (?:to|into) \S+$"),
    re.compile(r"^Merge remote-tracking branch '[^/']+/([^']+)'"),
    re.compile(r"^Merge branch '([^']+)'"),
    re.compile(r"^Merged in (\S+)"),
)


def pull_request(message: str) -> str:
    """Its number, or empty. One that the message only mentions, as in `Fixes #12`, does not count."""
    subject = message.partition("\n")[0]
    for pattern in _PULL_REQUEST_IN_SUBJECT:
        if found := pattern.search(subject):
            return found[1]
    found = _MERGE_REQUEST.search(message)
    return found[1] if found else ""


def merged_branch(message: str) -> str:
    """Empty if the message names none."""
    subject = message.partition("\n")[0]
    for pattern in _BRANCH_IN_SUBJECT:
        if found := pattern.search(subject):
            return found[1]
    return ""


def is_pull(message: str) -> bool:
    """Whether it merged another copy of a branch into that branch."""
    branch = merged_branch(message)
    return bool(branch) and message.partition("\n")[0].endswith(f" into {branch}")


def names_ticket(message: str, ticket: str) -> bool:
    """In its subject. A bare number is too easily a pull request's, or a version."""
    if not any(character.isalpha() for character in ticket):
        return False
    subject = message.partition("\n")[0]
    return bool(re.search(rf"(?<![\w-]){re.escape(ticket)}(?!\w)", subject, re.IGNORECASE))
