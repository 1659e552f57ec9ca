"""How much a value looks like a credential, wherever it stands."""

from __future__ import annotations

import re
from enum import IntEnum

from kb_recall.store.secrets import vocabulary
from kb_recall.store.secrets.randomness import is_random


class Look(IntEnum):
    HARMLESS = 0  # a placeholder, a reference, code, a description, or something public
    WORD = 1  # swordfish
    PHRASE = 2  # unrelated words, or a number
    CHOSEN = 3  # words with digits or signs worked in, as people make passwords
    ID = 4  # a UUID, a short run of hex, or words and a hash: more often an id than a key
    HEX = 5  # as often a hash as a key
    RANDOM = 6


_MASKED = r"\*\*\*|\.\.\.|…|•|(?i:x{5}|(?<![a-z0-9])xxx|example|change[_-]?(?:me|this|it)|redacted|placeholder)"
_TO_BE_FILLED_IN = r"""(?x)
    <+[\w\ .:/|'-]+>* | \[+[A-Za-z_\ -]+\]* | \{+[\w.\ ]*\}* | \{[a-z_][\w.()]*(?:![rs])?\} | \{[{%].* | <%.*
    | .*\$\{(?:[\w.]+(?:[}:\[].*)?|\{.*) | \$\([a-zA-Z_]+(?:[\ )].*)? | .*\{[a-z_.]+\}.* | .*<[a-zA-Z_-]{3,}>.*
    | \$[A-Z_][A-Z_\d]* | \$env:\w+ | %[\w():.]+% | .*%s | %\(\w+\)s | \#\{.* | __\w+__ | @\w+@
"""
_PUBLIC_OR_HASHED = r"""(?x)
    (?:ssh-|ecdsa-|AAAA[BCE][23]|age1|pk[_.-]|pub[_-]|phc_|6L[\w-]{38}$|MIIBIjAN|MFkwEwYH|MIGfMA0G|MCowBQYD|-----).*
    | \$(?:2[abxy]?|argon2\w*|scrypt|pbkdf2[\w-]*|apr1|[156y])\$.* | pbkdf2[_:].* | \{[A-Za-z\d]+\}\S{20,}
    | (?i:sha-?\d+|md5|h1|scram-sha-256)[:$=-].* | ENC[\[(].* | Ag[A-D][\w+/=]{150,} | \$ANSIBLE_VAULT.* | vault:v\d+:.*
    | 0x[0-9a-fA-F]{1,40} | (?:[0-9a-fA-F]{2}:){5,}[0-9a-fA-F]{2}
"""
_ADDRESS = r"""(?x)
    [a-zA-Z][\w+.:-]*://.* | (?:arn|urn|data):.* | [A-Z]:\\.* | (?:~|\.\.?)[/\\].* | @[a-z-]+/[a-z\d-]+
    | [\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,}(?::.*)? | [@\w/.-]+(?:@|[=~><]=)[v^~]?\d+\.[\w.-]+
    | (?:[a-z\d-]+\.)+(?:com|org|net|io|dev|internal|local)(?:[:/].*)?
    | [\w./-]+\.(?:pem|key|pub|crt|p12|p8|pfx|jks|json|ya?ml|toml|txt|env|md|py|[jt]sx?|go|rb|sh|gpg|enc|kdbx)\b.*
    | [\w.=-]*(?:/[\w.=-]+)+\.[a-z]{2,8}
"""
_MEASURE = r"""(?x)
    [~<>=]*\d+(?:[.,:/x-]\d+)*[+%]?(?:-?[a-zA-Z]{1,3}|(?:-?[a-z]+)+)? | \d{4}-\d\d-\d\dT[\d:.+Z-]+
    | v?\d+(?:\.\d+)+[\w.+-]* | (?:\d+[dhms])+ | [A-Z]{2,10}(?:-\d+)+ | \#\d+
"""
_PATTERN = r"\^.*\$|.*(?:\[(?:a-z|A-Z|0-9|a-f)|a-zA-Z|A-Za-z|\\x[0-9a-f]{2}|\(\?[=:!]|\\[dwsS][+*{]|\{\d+,\d*\}).*"
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_NAME_WITH_A_HASH = r"(?:[a-zA-Z]+\d?[_-]){2,}[0-9a-f]{16,}"
_PASSWORD_SIGNS = r"[!@#$%^&*+?~]"


def is_placeholder(value: str) -> bool:
    """Whether a value stands in for a credential that was left out."""
    if re.search(_MASKED, value) or re.search(r"([^A\W])\1{7}", value):
        return True
    return not vocabulary.STAND_INS.isdisjoint(re.split(r"[\W_]", value.lower()))


def look_of(value: str) -> Look:
    if is_placeholder(value) or _is_no_value(value):
        return Look.HARMLESS
    if re.fullmatch(_UUID, value) or re.fullmatch(_NAME_WITH_A_HASH, value):
        return Look.ID
    if value.isdigit():
        return _look_of_number(value)
    if re.fullmatch(r"(?i)(?:0x)?[0-9a-f]{12,}", value):
        return Look.HEX if len(value) >= 20 else Look.ID
    if _is_path(value) or _is_code(value):
        return Look.HARMLESS
    if " " in value:
        return _look_of_words(value)
    plain = vocabulary.without_jargon(value)
    if _has_a_random_part(plain) or (is_random(plain) and not _is_a_name_with_an_id(value)):
        return Look.RANDOM
    if re.fullmatch(_MEASURE, value) or _is_a_credentials_name(value):
        return Look.HARMLESS
    if _has_digits_or_signs_worked_in(plain):
        return _look_of_chosen(value)
    if plain != value:
        return Look.HARMLESS
    return _look_of_words(value)


def _is_no_value(value: str) -> bool:
    """Whether it is plainly something else, however random it is."""
    if value.startswith("--") or not re.search("[A-Za-z0-9]", value):
        return True
    return any(re.fullmatch(pattern, value) for pattern in (_TO_BE_FILLED_IN, _PUBLIC_OR_HASHED, _ADDRESS, _PATTERN))


def _is_path(value: str) -> bool:
    """Base64 has slashes too, but no words between them."""
    steps = re.split(r"[/:\\]", value)
    words = [step for step in steps if re.fullmatch(r"[A-Z.]?[a-z_.-]{3,}", step) and not is_random(step)]
    if len(steps) == 1 or not words:
        return False
    is_base64 = bool(re.fullmatch(r"[A-Za-z\d+/]{32,}=*", value)) and is_random(value) and len(words) < 3
    is_password = len(steps) == 2 and bool(re.search(r"[A-Z].*\d|\d.*[A-Z]", value)) and "." not in value
    return not is_base64 and not is_password and not re.search(r"[!%^&]", value)


def _is_code(value: str) -> bool:
    """A variable, an attribute, a call, a subscript, a type or a test's name."""
    if re.fullmatch(r"[Tt]est[A-Z_]\w+", value) and not is_random(value):
        return True
    if re.fullmatch(r"\w+[a-z](?:Key|Token)", value):
        return True
    found = re.fullmatch(r"[$@:&*!]?([A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*)(?:!|([(\[<]).*)?", value)
    if not found or is_random(vocabulary.without_jargon(found[1])):
        return False
    name, bracket = found.groups()
    is_qualified = bool(re.search(r"\.|::|->", name)) and not re.search(r"\d\d$", name)
    if bracket:
        is_closed = value.endswith((")", "]", ">", bracket)) or not re.search(r"\d", value) or "=" in value
        return is_qualified or (is_closed and not is_random(vocabulary.without_jargon(value)))
    if value[0] in "$@:&*!" and not re.search(r"\d", name):
        return True
    return is_qualified and vocabulary.is_about_software(name)


def _has_a_random_part(value: str) -> bool:
    """A long prefix of words must not hide the key that follows it."""
    return any(is_random(part) for part in re.findall(r"[A-Za-z\d]{16,}", value))


def _is_a_name_with_an_id(value: str) -> bool:
    """As a cluster or a build names things: web-config-7f9c8d6b5."""
    found = re.fullmatch(r"((?:[a-z]{2,}[_-]){2,})[a-z\d]{4,12}(?:-[a-z\d]{5})?", value)
    return found is not None and not is_random(found[1])


def _is_a_credentials_name(value: str) -> bool:
    """As in DB_PASSWORD_2, hashedPassword2 or db-secret-prod1. What people choose is capitalised or has signs."""
    if re.fullmatch(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+", value):
        return True
    if not re.fullmatch(r"[a-z_][\w.-]*|\w+[a-z]{3}", value):
        return False
    return not vocabulary.CREDENTIALS.isdisjoint(vocabulary.words_in(value)) and not re.search(r"\d\d$", value)


def _has_digits_or_signs_worked_in(value: str) -> bool:
    if not re.search("[A-Za-z]{2}", value) and not re.search(_PASSWORD_SIGNS, value):
        return False
    has_bracketed_digits = bool(re.search(r"[(/\[]", value) and re.search(r"[A-Z].*\d", value))
    return bool(re.search(rf"[A-Za-z]\d|\d[A-Za-z]+\d|\d[A-Z][a-z]|{_PASSWORD_SIGNS}", value)) or has_bracketed_digits


def _look_of_chosen(value: str) -> Look:
    if re.sub(r"(?:123\d*|1)?!?$", "", value.lower()) in vocabulary.STOCK_PASSWORDS:
        return Look.HARMLESS
    if re.fullmatch(r"\*?[^\W\d]+[?!*]", value):  # emphasis, the end of a sentence, or an optional type
        return _look_of_words(value.strip("?!*"))
    if all(re.search(needed, value) for needed in ("[a-z]", "[A-Z]", r"\d", "[!@#$%^&*]")):
        return Look.RANDOM  # what password rules ask for, and nothing else in prose has
    return Look.CHOSEN


def _look_of_number(value: str) -> Look:
    is_round_or_counted = value.endswith("000") or value in "01234567890" or len(set(value)) < 3
    return Look.HARMLESS if is_round_or_counted else Look.PHRASE


def _look_of_words(value: str) -> Look:
    """Words that describe something are about software, or are joined by grammar. A passphrase's are neither."""
    if value.lower() in vocabulary.STOCK_PASSWORDS or vocabulary.is_a_description(value):
        return Look.HARMLESS
    if not value.isascii() or not re.fullmatch(r"[\w .-]+", value):
        return Look.HARMLESS
    has_three_parts = len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value)) >= 3
    has_words_run_together = bool(re.search(r"[a-z]{15}", value))
    has_a_number = bool(re.search(r"[a-z][_.-]\d\d", value))
    if has_three_parts or has_words_run_together or has_a_number:
        return Look.PHRASE
    return Look.WORD
