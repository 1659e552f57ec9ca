"""Recognising credentials. A refusal names the kind and the field, and never the value."""

import re
from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from kb_recall.errors import RefusedError
from kb_recall.store import marks
from kb_recall.store.home import Home, read_small
from kb_recall.store.secrets.scanning import FoundValue, findings

# How far a named value, one in a header, and a private key ran.
_VALUES_IN_RELEASE_1 = (r"[^\s\"'`,;]+", r"[\w.~+/=-]+", r"\S+")


class Secret(NamedTuple):
    kind: str
    line: int
    digest: str


def find(text: str) -> Iterator[Secret]:
    for finding in findings(text):
        yield _without_value(finding)


def first_not_allowed(home: Home, text: str, on_lines: Container[int] | None = None) -> Secret | None:
    """With `on_lines`, the other lines only say what a value is, as a table's header does."""
    allowed: set[str] | None = None
    for finding in findings(text):
        if on_lines is not None and finding.line_number not in on_lines:
            continue
        if allowed is None:
            allowed = set(read_small(_allowed_path(home)).split())
        if not _is_allowed(finding, allowed):
            return _without_value(finding)
    return None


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


def _is_allowed(finding: FoundValue, allowed: set[str]) -> bool:
    if _digest(finding.value) in allowed:
        return True
    return any(_digest(spelling) in allowed for spelling in _spellings_in_release_1(finding))


def _spellings_in_release_1(finding: FoundValue) -> list[str]:
    """Release 1.0 ended a value elsewhere, so what was allowed then may have another hash."""
    start = finding.written_line.find(finding.value)
    if start < 0:
        return []
    rest = finding.written_line[start:]
    return [found[0] for pattern in _VALUES_IN_RELEASE_1 if (found := re.match(pattern, rest))]


def _without_value(finding: FoundValue) -> Secret:
    return Secret(finding.kind, finding.line_number, _digest(finding.value))


def _digest(value: str) -> str:
    import hashlib  # it loads OpenSSL, and most texts hold no secret

    return hashlib.sha256(value.encode(errors="replace")).hexdigest()


def _allowed_path(home: Home) -> str:
    return home.state("allowed-secrets")
