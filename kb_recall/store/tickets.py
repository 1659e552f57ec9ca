"""Tickets in the names of branches. Only what is surely a ticket may tie two branches to one feature."""

import re
from collections.abc import Sequence

_KEY = r"(?<![A-Za-z0-9])[A-Z][A-Z0-9]+-\d+(?![A-Za-z0-9])"
_KEY_IN_LOWER_CASE = r"(?<![^/])[a-z]{2,10}-\d{3,}(?![a-z0-9])"  # as `shop-412` is, but `error-500` too
_DATE = r"-(?:19|20)\d\d-\d"  # as in `HOTFIX-2027-01-02`
_REST_OF_VERSION = r"\.(?:\d|x\b)"  # as in `LIB-3.12`
# Written in capitals before a number, these are standards, versions, dates and errors.
_NOT_PROJECTS = (
    "AES ARM BASE BUGFIX CVE CWE ECMA ERR ERROR ES FIPS FIX FY GPT H1 H2 HOTFIX HTTP HTTPS IE IEEE IOS IPV ISO JDK "
    "LATIN NIST PART PATCH PEP PHASE PHP Q1 Q2 Q3 Q4 RC RELEASE RFC RSA SHA SOC SPRINT STATUS STEP TLS "
    "UTF V1 V2 V3 WCAG WEEK WIP X86"
)
# And these are software, whose number is more often a version or an error's code than a ticket's.
_SOFTWARE = (
    "ALPINE ANDROID ANGULAR BABEL BOOTSTRAP BUN CENTOS CHROME CLANG CP CPP CSS CUDA DEBIAN DENO DJANGO DOTNET "
    "EC2 ELECTRON ELIXIR ESLINT FEDORA FIREFOX FLASK FLUTTER GCC GRADLE HTML JAVA JEST JUNIT K8S KOTLIN LARAVEL "
    "LINUX LLVM MACOS MONGO MYSQL NEXT NEXTJS NG NODE NODEJS NPM NUMPY NUXT OAUTH OPENAPI OPENSSL ORA OTP PANDAS "
    "PERL PG PNPM POSTGRES PY PYDANTIC PYTHON QT RAILS REACT REDIS RHEL RN RUBY RUST SAFARI SAML SCALA SPRING SSL "
    "SVELTE SWIFT SYMFONY TAILWIND TS TYPESCRIPT UBUNTU VITE VUE WEBPACK WIN WINDOWS XCODE YARN"
)
# Where every branch must have a key, these stand for work that has no ticket. So does the number 0.
_PLACEHOLDER = r"(?<![A-Z0-9])(?:NO-?(?:JIRA|TICKET|ISSUE|TASK|STORY|BUG|REF)|NONE|NA|ADHOC|TBD|TODO|XXX+)-\d+$|-0+$"
_SEPARATORS = str.maketrans("/_.#+ ", "------")
GIVEN = "given_tickets"  # a key of the front matter: those that a person gave, though they look guessed


def sure_keys_in(branch: str) -> list[str]:
    """Keys such as `SHOP-412`."""
    keys = []
    for found in re.finditer(_KEY, branch):
        prefix = found[0].partition("-")[0]
        is_date = re.match(_DATE, branch[found.start() + len(prefix) :])
        is_placeholder = re.search(_PLACEHOLDER, branch[: found.end()])
        is_version = re.match(_REST_OF_VERSION, branch[found.end() :]) or prefix in _SOFTWARE.split()
        if not (is_date or is_placeholder or is_version or prefix in _NOT_PROJECTS.split()):
            keys.append(found[0])
    return keys


def doubtful_keys_in(branch: str) -> list[str]:
    """What only has a key's shape, in capitals. Release 1.0 stored these as a new feature's tickets."""
    shaped = [key.upper() for key in re.findall(f"{_KEY}|{_KEY_IN_LOWER_CASE}", branch)]
    return [key for key in shaped if key not in sure_keys_in(branch)]


def looking_guessed(tickets: Sequence[str], branches: Sequence[str]) -> list[str]:
    """Those of a feature's tickets that may have come from its first branch's name, and from no person."""
    doubtful = doubtful_keys_in(branches[0]) if tickets and branches else []
    return [ticket for ticket in tickets if ticket in doubtful]


def is_named_in(branch: str, ticket: str) -> bool:
    """A bare number is too easily a year or a version, so it counts only at the start, as in `123-fix-login`."""
    words = hyphenated(ticket)
    if words.strip("-").isdigit():
        return hyphenated(branch.rpartition("/")[2]).startswith(words)
    return words in hyphenated(branch) and any(character.isdigit() for character in ticket)


def hyphenated(name: str) -> str:
    """With a hyphen around each word, so that only whole words match."""
    return f"-{name.lower().translate(_SEPARATORS).strip('-')}-"
