"""What the words of a branch's name say about its work."""

import re

# They say whose copy a branch is, or what it is kept for, and nothing of its subject.
_OF_A_COPY = "my mine own local copy wip tmp temp scratch review reviewing pr look check try test testing work branch"
_OF_ANY_WORK = "a add an and feat feature fix for in new of on the to update with"
_OF_AN_ERRAND = "backport bug bugfix build bump chore ci deps doc docs fix hotfix patch release revert security"
_OF_ANY_PROJECT = (
    "bugs cleanup debug demo dependencies dev draft experiment fixes format lint linting misc playground poc quick "
    "readme refactor sandbox small spike stuff tests tidy typo typos upgrade version"
)


def is_distinctive(branch: str) -> bool:
    """Whether two people would hardly pick it for different work: `feat/refunds`, but not `wip` or `fix/tests`."""
    stock_words = " ".join([_OF_A_COPY, _OF_ANY_WORK, _OF_AN_ERRAND, _OF_ANY_PROJECT]).split()
    return bool(_words(branch) - set(stock_words))


def has_own_subject(branch: str, other: str) -> bool:
    """`refund-emails` has one beside `feat/pay`. `mine`, `mypay`, `bo/wip` and `bo/review-pay` have none."""
    known = _words(other.replace("/", "-")) | set(_OF_A_COPY.split())
    return any(word not in known and word.removeprefix("my") not in known for word in _words(branch))


def share_a_subject(branch: str, slug: str) -> bool:
    return bool(_words(branch) & _words(slug) - set(_OF_ANY_WORK.split()))


def announces_an_errand(branch: str) -> bool:
    """`hotfix/wheel`, `bo/chore/deps` and `revert-12` name a kind of job that comes up in the middle of other work."""
    openings = {re.split(r"[-_]", part)[0] for part in branch.lower().split("/")}
    return not openings.isdisjoint(_OF_AN_ERRAND.split())


def _words(name: str) -> set[str]:
    """A folder gives only a person or a kind of work."""
    return set(re.findall(r"[^\W\d_]+", name.rpartition("/")[2].lower()))
