"""The branch that a CI job is for. Its checkout is often a bare commit, or a pull request's trial merge."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from kb_recall.store.checkout import HEADS, Checkout

_OF_PULL_REQUEST = (
    "GITHUB_HEAD_REF",
    "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
    "CI_EXTERNAL_PULL_REQUEST_SOURCE_BRANCH_NAME",
    "SYSTEM_PULLREQUEST_SOURCEBRANCH",
    "CHANGE_BRANCH",
    "TRAVIS_PULL_REQUEST_BRANCH",
    "DRONE_SOURCE_BRANCH",
    "CI_COMMIT_SOURCE_BRANCH",
    "SEMAPHORE_GIT_PR_BRANCH",
    "APPVEYOR_PULL_REQUEST_HEAD_REPO_BRANCH",
)
_OF_PUSH = (
    "GITHUB_REF",
    "CI_COMMIT_BRANCH",
    "CI_COMMIT_REF_NAME",
    "BUILD_SOURCEBRANCH",
    "CIRCLE_BRANCH",
    "BITBUCKET_BRANCH",
    "BUILDKITE_BRANCH",
    "TRAVIS_BRANCH",
    "SEMAPHORE_GIT_BRANCH",
    "APPVEYOR_REPO_BRANCH",
    "CODEBUILD_WEBHOOK_HEAD_REF",
)
_OF_JENKINS = ("BRANCH_NAME", "GIT_BRANCH")  # names that anybody's script may use, so they need JENKINS_URL
_TAGS = ("CI_COMMIT_TAG", "BUILDKITE_TAG", "TRAVIS_TAG", "TAG_NAME")  # a branch's variable then holds the tag
_REPOSITORIES = (
    "GITHUB_REPOSITORY",
    "CI_PROJECT_PATH",
    "BITBUCKET_REPO_FULL_NAME",
    "TRAVIS_REPO_SLUG",
    "DRONE_REPO",
    "CIRCLE_PROJECT_REPONAME",
)
_WORKSPACES = (
    "GITHUB_WORKSPACE",
    "CI_PROJECT_DIR",
    "BUILD_SOURCESDIRECTORY",
    "BITBUCKET_CLONE_DIR",
    "BUILDKITE_BUILD_CHECKOUT_PATH",
    "TRAVIS_BUILD_DIR",
    "CODEBUILD_SRC_DIR",
    "WORKSPACE",
)
VARIABLES = (*_OF_PULL_REQUEST, *_OF_PUSH, *_OF_JENKINS, "JENKINS_URL", *_TAGS, *_REPOSITORIES, *_WORKSPACES)


class JobBranch(NamedTuple):
    name: str
    variable: str
    is_of_pull_request: bool


def of_job(variables: Mapping[str, str], checkout: Checkout) -> JobBranch | None:
    """None outside CI, for a tag, and in a repository that the job has checked out besides its own."""
    if not variables:
        return None
    telling = [*_OF_PULL_REQUEST, *_OF_PUSH]
    if "JENKINS_URL" in variables:
        telling += _OF_JENKINS
    tags = _values(variables, _TAGS)
    for variable in telling:
        # A fork's branch may come as `owner:name`.
        name = variables.get(variable, "").removeprefix(HEADS).removeprefix("origin/").rpartition(":")[2]
        if name and name not in tags and not name.startswith("refs/") and _is_the_jobs(variables, checkout):
            return JobBranch(name, variable, variable in _OF_PULL_REQUEST)
    return None


def _is_the_jobs(variables: Mapping[str, str], checkout: Checkout) -> bool:
    """A fork has another owner, so only the last part of a repository's name is compared."""
    names = {_last_part(name) for name in _values(variables, _REPOSITORIES)}
    hosted = {_last_part(url) for url in checkout.remotes().values() if "://" in url or "@" in url}
    if names and hosted:
        return not names.isdisjoint(hosted)
    workspaces = [os.path.join(os.path.realpath(path), "") for path in _values(variables, _WORKSPACES)]
    return not workspaces or os.path.join(checkout.main_root, "").startswith(workspaces[0])


def _last_part(address: str) -> str:
    return address.rstrip("/").removesuffix(".git").replace(":", "/").rpartition("/")[2].lower()


def _values(variables: Mapping[str, str], names: tuple[str, ...]) -> list[str]:
    return [variables[name] for name in names if name in variables]
