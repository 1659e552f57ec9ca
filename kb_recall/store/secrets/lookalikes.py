"""What often stands where a credential could, and is none."""

from __future__ import annotations

import re

from kb_recall.store.secrets import vocabulary
from kb_recall.store.secrets.randomness import is_random

_MASKED = r"\*\*\*|\.\.\.|…|•|(?i:x{5}|(?<![a-z0-9])xxx|example|change[_-]?(?:me|this|it)|redacted|placeholder)"
_TO_BE_FILLED_IN = r"""(?x)
    <+[\w\ .:/|'-]+>* | .*<[a-zA-Z_-]{3,}>.* | \[+[A-Za-z_\ -]+\]* | __\w+__ | @\w+@    # by a person or a build
    | \$[A-Z_][A-Z_\d]* | .*\$\{(?:[\w.]+(?:[}:\[].*)?|\{.*) | \$\([a-zA-Z_]+(?:[\ )].*)?  # by a shell
    | \$env:\w+ | %[\w():.]+%                                                            # by Windows
    | \{+[\w.\ ]*\}* | \{[{%].* | <%.* | \#\{.*                                          # by a template
    | \{[a-z_][\w.()]*(?:![rs])?\} | .*\{[a-z_.]+\}.* | .*%s | %\(\w+\)s                 # by a format string
"""
_PUBLIC_OR_HASHED = r"""(?x)
    (?:ssh-|ecdsa-|AAAA[BCE][23]|age1|MIIBIjAN|MFkwEwYH|MIGfMA0G|MCowBQYD|-----).*       # a public key
    | (?:pk[_.-]|pub[_-]|phc_).* | 6L[\w-]{38}                                           # a key meant for browsers
    | \$(?:2[abxy]?|argon2\w*|scrypt|pbkdf2[\w-]*|apr1|[156y])\$.* | pbkdf2[_:].*        # a password's hash
    | \{[A-Za-z\d]+\}\S{20,} | (?i:sha-?\d+|md5|h1|scram-sha-256)[:$=-].*                # a labelled hash
    | ENC[\[(].* | Ag[A-D][\w+/=]{150,} | \$ANSIBLE_VAULT.* | vault:v\d+:.*              # encrypted text
    | 0x[0-9a-fA-F]{1,40} | (?:[0-9a-fA-F]{2}:){5,}[0-9a-fA-F]{2}                        # an address or fingerprint
"""
_ADDRESS = r"""(?x)
    [a-zA-Z][\w+.:-]*://.* | (?:arn|urn|data):.*                                         # a URI
    | (?:[a-z\d-]+\.)+(?:com|org|net|io|dev|internal|local)(?:[:/].*)?                   # a host
    | [\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,}(?::.*)?                              # an email address
    | @[a-z-]+/[a-z\d-]+ | [@\w/.-]+(?:@|[=~><]=)[v^~]?\d+\.[\w.-]+                      # a package
    | [A-Z]:\\.* | (?:~|\.\.?)[/\\].* | [\w.=-]*(?:/[\w.=-]+)+\.[a-z]{2,8}               # a file
    | [\w./-]+\.(?:pem|key|pub|crt|p12|p8|pfx|jks|json|ya?ml|toml|txt|env|md|py|[jt]sx?|go|rb|sh|gpg|enc|kdbx)\b.*
"""
_REGULAR_EXPRESSION = r"""(?x)
    \^.*\$
    | .* (?:\[(?:a-z|A-Z|0-9|a-f) | a-zA-Z | A-Za-z | \\x[0-9a-f]{2} | \(\?[=:!] | \\[dwsS][+*{] | \{\d+,\d*\}) .*
"""
_MEASURE = r"""(?x)
    [~<>=]*\d+(?:[.,:/x-]\d+)*[+%]?(?:-?[a-zA-Z]{1,3}|-?[a-z]+(?:-[a-z]+)*)? | (?:\d+[dhms])+    # an amount
    | \d{4}-\d\d-\d\dT[\d:.+Z-]+ | v?\d+\.\d[\w.+-]*                                     # a time or a version
    | [A-Z]{2,10}(?:-\d+)+ | \#\d+                                                       # a ticket
"""

_SIGILS = "$@:&*!"
_EXPRESSION = rf"""(?x)
    [{_SIGILS}]?
    (?P<name> [A-Za-z_]\w* (?: (?:\??\.|::|->) [A-Za-z_]\w* )* )
    (?: ! | (?P<bracket>[(\[<]) .* )?
"""


def is_placeholder(value: str) -> bool:
    """Whether a value stands in for a credential that was left out."""
    if re.search(_MASKED, value) or re.search(r"([^A\W])\1{7}", value):
        return True
    return not vocabulary.STAND_INS.isdisjoint(re.split(r"[\W_]", value.lower()))


def has_another_form(value: str) -> bool:
    """Whether it is plainly something else, however random it is."""
    if value.startswith("--") or not re.search("[A-Za-z0-9]", value):
        return True
    forms = (_TO_BE_FILLED_IN, _PUBLIC_OR_HASHED, _ADDRESS, _REGULAR_EXPRESSION)
    return any(re.fullmatch(form, value) for form in forms)


def is_path(value: str) -> bool:
    """Base64 has slashes too, but no words between them."""
    steps = re.split(r"[/:\\]", value)
    words = [step for step in steps if _is_a_word(step)]
    if len(steps) == 1 or not words:
        return False
    if len(words) < 3 and _is_random_base64(value):
        return False
    has_capital_and_digit = bool(re.search(r"[A-Z].*\d|\d.*[A-Z]", value))
    is_password_with_a_slash = len(steps) == 2 and has_capital_and_digit and "." not in value
    has_password_signs = bool(re.search(r"[!%^&]", value))
    return not is_password_with_a_slash and not has_password_signs


def _is_a_word(step: str) -> bool:
    return bool(re.fullmatch(r"[A-Z.]?[a-z_.-]{3,}", step)) and not is_random(step)


def _is_random_base64(value: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z\d+/]{32,}=*", value)) and is_random(value)


def is_code(value: str) -> bool:
    """A variable, an attribute, a call, a subscript, a type or a test's name."""
    if re.fullmatch(r"[Tt]est[A-Z_]\w+", value) and not is_random(value):
        return True
    if re.fullmatch(r"\w+[a-z](?:Key|Token)\d?", value):  # a variable such as refreshToken
        return True
    expression = re.fullmatch(_EXPRESSION, value)
    if not expression:
        return False
    name = expression["name"]
    if is_random(vocabulary.without_jargon(name)):
        return False
    if bracket := expression["bracket"]:
        return _is_qualified(name) or _is_call_or_subscript(value, bracket)
    if value[0] in _SIGILS and not re.search(r"\d", name):
        return True
    return _is_qualified(name) and vocabulary.is_about_software(name)


def _is_qualified(name: str) -> bool:
    """As `settings.token` is. One that ends in a number is more likely a password, such as `Summer.Rain24`."""
    return bool(re.search(r"\.|::|->", name)) and not re.search(r"\d\d$", name)


def _is_call_or_subscript(value: str, bracket: str) -> bool:
    """As opposed to a password with a bracket in it, which has digits and ends anywhere."""
    if is_random(vocabulary.without_jargon(value)):
        return False
    ends_in_a_bracket = value.endswith((")", "]", ">", bracket))
    has_digits = bool(re.search(r"\d", value))
    has_named_argument = "=" in value
    return ends_in_a_bracket or has_named_argument or not has_digits


def is_a_measure(value: str) -> bool:
    return bool(re.fullmatch(_MEASURE, value))


def is_a_name_with_an_id(value: str) -> bool:
    """As a cluster or a build names things: web-config-7f9c8d6b5."""
    found = re.fullmatch(r"((?:[a-z]{2,}[_-]){2,})[a-z\d]{4,12}(?:-[a-z\d]{5})?", value)
    return found is not None and not is_random(found[1])


def is_a_credentials_name(value: str) -> bool:
    """As in DB_PASSWORD_2, hashedPassword2 or db-secret-prod1. What people choose is capitalised or has signs."""
    if re.fullmatch(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+", value):
        return True
    if not re.fullmatch(r"[a-z_][\w.-]*|\w+[a-z]{3}", value):
        return False
    return not vocabulary.CREDENTIALS.isdisjoint(vocabulary.words_in(value)) and not re.search(r"\d\d$", value)
