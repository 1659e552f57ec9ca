"""Credentials that are known by their own shape, wherever they stand."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from kb_recall.store.secrets.lookalikes import is_placeholder
from kb_recall.store.secrets.randomness import is_random

_WORD_LIST_CUES = ("phrase", "mnemonic", "app password")
# In lower case, every shape has one of these. Most have a long word.
CUE = r"[\w+/-]{20}|xox|xapp|-----begin|" + "|".join(_WORD_LIST_CUES)

# None of these has a space in it, or is shorter than this.
_SHORTEST_PREFIXED = 16
_PREFIXED = {
    "an API key": r"""
        (?<!-)sk-(?=ant-|proj-|[\w-]{0,40}?[A-Za-z0-9]{16})[\w-]{20,}
        | (?<![-/])(?:gsk|r8|pcsk|lsv2_[ps][tk]|sk|tvly|xai|pplx|nvapi|fw|re|key|lin_api|xkeysib|waka)[_-]\w{28,}
        | SG\.[\w-]{20,}\.[\w-]{20,} | [0-9a-f]{32}-us\d\d? | SK[0-9a-f]{32} | NR(?:AK|II|AA)-[\w-]{24,}
        | PMAK-[\w-]{40,} | AQVN[\w-]{30,}
    """,
    "a Stripe key": r"(?:[sr]k_(?:live|test)|whsec)_\w{16,}",
    "an AWS key": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "a GitHub token": r"(?:gh[pousr]|github_pat)_\w{30,}",
    "a GitLab token": r"gl(?:pat|rt|dt|ptt|cbt|oas|soat|agent|ft|imt)-[\w-]{20,} | GR1348941[\w-]{20,}",
    "a Google key": r"AIza[\w-]{30,} | GOCSPX-[\w-]{20,} | ya29\.[\w-]{30,} | 1//0[\w-]{40,}",
    "a Slack token": r"(?:xox[abcdeprs]|xapp)-\d[\w-]{10,}",
    "a Vault token": r"hv[sbr]\.[\w-]{20,} | s\.[A-Za-z0-9]{24}\b",
    "an Atlassian token": r"AT(?:ATT|CTT|BB)[\w=-]{24,}",
    "an Azure secret": r"[\w~.-]{3}\dQ~[\w~.-]{30,}",
    "a bot's token": r"(?:bot)?\d{8,10}:AA[\w-]{30,} | [MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}",
    "a signed token": r"(?<!-)eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{16,}",
    "a private key": r"""
        AGE-SECRET-KEY-1[A-Z0-9]{40,}
        # A PEM file in base64: "-----BEGIN", and then "PRIVATE" at any of three offsets.
        | LS0tLS1CRUdJTi[\w+/]{0,16}(?:UFJJVkFU|BSSVZBV|QUklWQVR)[\w+/]+
    """,
    "an access token": r"""
        (?:npm|hf|shp(?:at|ss|ca|pa)|do[por]_v1|sbp|ntn|secret|nfp|rubygems|sntry[su]|bkua|lip|rnd|phx)_[A-Za-z0-9]{30,}
        | (?:dckr_pat|glsa|glc|figd|pscale_(?:tkn|pw|oauth)|sb_secret|CCIPAT|ops|fo1|fm2|sq[upa])_[\w-]{24,}
        | (?:sq0(?:atp|csp)|tskey-[a-z]+|pul|pat-(?:na|eu)\d|CFPAT|HRKU)-[\w-]{22,}
        | pypi-Ag[\w-]{30,} | dapi[0-9a-f]{32} | dp\.(?:pt|st|sa|ct)\.[\w.-]{30,} | sk\.eyJ[\w.-]{30,}
        | \w{14}\.atlasv1\.[\w-]{30,} | pat\w{14}\.[0-9a-f]{64} | AKC[a-z][A-Za-z0-9]{50,} | EAA[A-Za-z0-9]{60,}
        | sl\.[\w-]{100,} | dt0c01\.\w{24}\.\w{40,}
        # Many vendors say in a prefix that what follows is secret.
        | [a-z]{2,12}_(?:sk|pat|secret|token|api)_[A-Za-z0-9]{24,}
    """,
}
_ANY_PREFIXED = r"(?x)\b(?:" + "|".join(f"({shape})" for shape in _PREFIXED.values()) + ")"
_WEBHOOK = r"""(?x)
    (?:hooks\.slack\.com/(?:services|workflows|triggers)(?:/\w{1,30}){2,3}
      | discord(?:app)?\.com/api/webhooks/\d+
      | office\.com/webhook\w*/[\w@-]+/IncomingWebhook
      | hooks\.zapier\.com/hooks/catch/\d+
    )/([\w-]{6,})
"""
_PRIVATE_PART_OF_A_JWK = r""""[dk]\\?": ?\\?"([\w-]{40,})"""
_WORD_LIST = r"""(?x)
    (?i:(?:seed|recovery)\ phrase|mnemonic) .{0,40}? [:=\ ]["'`]? ((?:(?!the\ |and\ )[a-z]{3,8}\ ){11,23}[a-z]{3,8})\b
    | (?i:app\ password) .{0,40}? \b((?:[a-z]{4}\ ){3}[a-z]{4})\b
"""
_KEY_HEADING = r"-----BEGIN[A-Z0-9 ]{0,30} PRIVATE KEY[A-Z ]{0,10}-----|PuTTY-User-Key-File-\d"
# The key's first line may follow headers, and be quoted, joined or commented as any language does it.
_KEY_BODY = r"""(?:\\+[rn]|[\w-]++: [^\n\\]{0,80}+|\W)*+([A-Za-z0-9+/=]{16,}\S*)"""
_KEY_BODY_WITHIN = 600
_KEY_BODY_WITHIN_LINES = 8


def in_line(line: str, lines: list[str], place: int) -> Iterator[tuple[str, str]]:
    """The kind and the value of each. `line` is `lines[place]` as it was typed."""
    for word in line.split():
        if len(word) >= _SHORTEST_PREFIXED:
            yield from _with_vendor_prefix(word)
    if ".com/" in line:
        yield from _real_values("a webhook's secret address", _WEBHOOK, line)
    if '"' in line:
        yield from _real_values("a private key", _PRIVATE_PART_OF_A_JWK, line)
    lowered = line.lower()
    if any(cue in lowered for cue in _WORD_LIST_CUES):
        for found in re.finditer(_WORD_LIST, line):
            yield "a passphrase", found[1] or found[2]
    if "KEY" in line or "PuTTY" in line:
        lines_below = lines[place + 1 : place + 1 + _KEY_BODY_WITHIN_LINES]
        for start_of_key in _private_keys(line, lines_below):
            yield "a private key", start_of_key


def _real_values(kind: str, pattern: str, line: str) -> Iterator[tuple[str, str]]:
    for found in re.finditer(pattern, line):
        if _is_real(found[1]):
            yield kind, found[1]


@lru_cache(maxsize=10_000)  # most long words are paths and names, which come again and again
def _with_vendor_prefix(word: str) -> tuple[tuple[str, str], ...]:
    kinds = list(_PREFIXED)  # in the order of the pattern's groups
    real = [found for found in re.finditer(_ANY_PREFIXED, word) if _is_real(found[0])]
    return tuple((kinds[(found.lastindex or 0) - 1], found[0]) for found in real)


def _private_keys(line: str, lines_below: list[str]) -> Iterator[str]:
    """The start of each key whose heading is on this line."""
    for heading in re.finditer(_KEY_HEADING, line):
        parts = [line[heading.end() : heading.end() + _KEY_BODY_WITHIN]]
        parts += [below[:_KEY_BODY_WITHIN] for below in lines_below]
        body = re.match(_KEY_BODY, "\n".join(parts))
        if body and not re.search(r"(?i)x{8}|example|redacted", body[1]):
            yield body[1]


def _is_real(value: str) -> bool:
    """A name may have a vendor's prefix too, but then words follow it."""
    if is_placeholder(value):
        return False
    return is_random(value) or value.isupper() or bool(re.search(r"\d{10}", value))
