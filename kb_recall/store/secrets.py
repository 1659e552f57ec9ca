"""Recognising credentials. A refusal names the kind and the field, and never the value."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.store import marks
from kb_recall.store.home import Home, read_small

# Kind, lower-case text without which the pattern need not run, and a pattern whose last group is the value.
_PATTERNS = [
    (
        "a private key",
        ("private key",),
        r"-----BEGIN[A-Z0-9 ]* PRIVATE KEY[A-Z ]*-----(?:\s|\\n|[\w-]+: [\w,-]+)*(\S{16,})",
    ),
    ("an API key", ("sk-",), r"(?<![\w-])(sk-(?=ant-|proj-|[\w-]{0,40}?[A-Za-z0-9]{16})[\w-]{20,})"),
    ("a Stripe key", ("k_live_", "k_test_", "whsec_"), r"\b((?:[sr]k_(?:live|test)|whsec)_\w{16,})"),
    ("an AWS key", ("akia", "asia"), r"\b((?:AKIA|ASIA)[A-Z0-9]{16})\b"),
    (
        "a GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"\b((?:gh[pousr]|github_pat)_\w{30,})",
    ),
    ("a Google key", ("aiza", "gocspx-", "ya29."), r"\b(AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{30,})"),
    ("a Slack token", ("xox", "xapp-"), r"\b((?:xox[abeprs]|xapp)-\d[\w-]{10,})"),
    ("a Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/T\w+/B\w+/(\w{16,})"),
    (
        "an access token",
        ("glpat-", "npm_", "hf_", "pypi-", "sg.", "shpat_", "dop_v1_"),
        r"\b(glpat-[\w-]{20,}|(?:npm|hf|shpat|dop_v1)_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{30,}|SG\.[\w-]{20,}\.[\w-]{20,})",
    ),
    ("a signed token", ("eyj",), r"(?<![\w-])(eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{16,})"),
    (
        "an authorization header",
        ("bearer ", "basic "),
        r"(?i:\bbearer|authorization: basic) +(?=\S*\d)([\w.~+/=-]{20,})",
    ),
    ("a password in a URL", ("://",), r"://([^\s:/@]*):(?!\d+/)([^\s@]{1,200})@([^\s/:]*)"),
    (
        "a password or key",
        ("pass", "pwd", "secret", "token", "key"),
        r"(?:(?i:passw(?:or)?d|passphrase|pwd|(?<![a-z])pass|secret|token|(?:api|access|private|account|auth)[_ -]?key)"
        r"|_KEY(?:_BASE)?|(?i:secret[_ -]?key(?:_base)?))[\"'*`]{0,2}(?:[ \t]*(?:=>|:=|[:=])| is)\*{0,2}[ \t]*[\"'`]?"
        r"([^\s\"'`,;]{8,})",
    ),
    (
        "a password or key",
        ("--pass", "--token", "curl", "mysql"),
        r"(?:--(?:password|token) +|curl .{0,200}?(?:-u|--user) +[^\s:]+:|mysql .{0,200}? -p)[\"']?([^\s\"'`,;]{8,})",
    ),
]
_PLACEHOLDER = r"^[<{%\[(]|^\$(?:[{(]|[A-Z_\d]+$|[a-z_]+$)"
_PLACEHOLDER += r"|\*\*\*|\.\.\.|…|(?i:xxxx|example|changeme|redacted|placeholder|your[_-])"
_STOCK_PASSWORDS = frozenset({"pass", "password", "passwd", "pw", "pwd", "secret", "token", "test", "x-oauth-basic"})
_LOCAL_HOSTS = frozenset({"localhost", "127.0.0.1", "db"})


class Secret(NamedTuple):
    kind: str
    line: int
    digest: str


def find(text: str) -> Iterator[Secret]:
    lowered = text.lower()
    for kind, hints, pattern in _PATTERNS:
        if not any(hint in lowered for hint in hints):
            continue
        for found in re.finditer(pattern, text):
            value = found[2] if len(found.groups()) > 1 else found[1]
            if not re.search(_PLACEHOLDER, value) and not _is_harmless(kind, found):
                digest = hashlib.sha256(value.encode(errors="replace")).hexdigest()
                yield Secret(kind, text.count("\n", 0, found.start()) + 1, digest)


def _is_harmless(kind: str, found: re.Match[str]) -> bool:
    if kind == "a password in a URL":
        user, password, host = found.groups()
        stock = password == user or password.lower() in _STOCK_PASSWORDS or re.fullmatch(r"[A-Z_]+", password)
        return bool(stock or (host in _LOCAL_HOSTS and password.isalpha() and password.islower()))
    if kind == "a password or key":
        value = found[1].rstrip(".)")
        # Code, paths and names are words joined by signs; a credential mixes letters and digits within a word.
        is_code = re.match(r"[\w.]+[(\[]|[/~.]|\w+://|arn:", value)
        words = re.split(r"[_./:-]", value)
        is_name = all(
            re.fullmatch(r"[^\W\d]*\d{0,3}|[a-z]+\d{1,3}[a-z]{1,3}|\d{4}|\d+[a-z]{1,4}", word) for word in words
        )
        is_password = "p" in found[0].removesuffix(found[1]).lower().replace("api", "").replace("private", "")
        is_short = len(value) < (10 if is_name else 8 if is_password else 12) or (value.isdigit() and not is_password)
        return bool(is_code or is_short or (is_name and len(words) > 1) or not re.search(r"\d", value))
    return False


def first_not_allowed(home: Home, text: str) -> Secret | None:
    return next((secret for secret in find(text) if secret.digest not in read_small(_allowed_path(home))), None)


def refuse_any(home: Home, fields: Mapping[str, object]) -> None:
    for name, value in fields.items():
        for text in value if isinstance(value, list | tuple) else [value]:
            if isinstance(text, str) and (secret := first_not_allowed(home, text)):
                raise RefusedError(
                    f"Nothing was written: line {secret.line} of {name} holds what looks like {secret.kind}. "
                    "Say where the secret is kept instead. If it is no secret, the user can add --allow-secret to "
                    "`recall save`."
                )


def allow(home: Home, text: str) -> None:
    """A person's word that nothing in `text` is secret. Only hashes are kept."""
    for secret in find(text):
        allow_digest(home, secret.digest)


def allow_digest(home: Home, digest: str) -> None:
    marks.append(_allowed_path(home), digest + "\n")


def _allowed_path(home: Home) -> str:
    return home.state("allowed-secrets")
