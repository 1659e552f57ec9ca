"""Where text names a credential: "password", DB_PASS, apiKey, "signing key"."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from kb_recall.store.secrets import vocabulary
from kb_recall.store.secrets.candidate import Role

# Every name has one of these in it, in lower case.
CUE = (
    "pass|pw|secret|token|key|auth|bearer|cred|cookie|sess|psk|seed|contrase|senha|kennwort|пароль"
    r"|sig\b|pat\b|pat_|pin\b|pin_"
)

_ROLES = {
    Role.PASSWORD: (
        r"\w*(?:passwords?|passwd|passphrase|passcode|passwort)|(?:db|ssh|store|key|require|user|admin|root|src|dest)pass"
        r"|(?:db|root|bind)?pwd?|pass|psk|masterauth|passe|contraseña|senha|kennwort|пароль"
    ),
    Role.SECRET: r"\w*secret",
    Role.TOKEN: r"\w*token|(?:api|access|secret|private|app|auth|account|license|master)key|bearer|authorization|pat",
    Role.KEY: r"keys?|tokens|secrets|auth|creds?|credentials?|cookie|session|\w*sess(?:ion)?id|sig|seed",
    Role.PIN: r"pin",
}
_KEYS_FOR_ACCESS = vocabulary.word_set("""
    api access secret private app application auth account admin master license licence subscription signing encryption
    shared service client consumer hmac jwt recovery unseal
""")
_NAMES_A_KEPT_SECRET = vocabulary.word_set("pull existing tls external sealed")
# A pass after one of these is more often a round of work.
_KINDS_OF_ROUND = vocabulary.word_set("""
    first second third last final next previous prev current initial single multi each per render shadow compiler
    optimization analysis review cleanup forward backward
""")
_LONGEST_NAME = 80


class Name(NamedTuple):
    text: str
    start: int
    end: int
    role: Role
    is_exact: bool  # it ends in the word for a credential, unlike API_TOKEN_STAGING or password_reset_job


def names_in(line: str) -> Iterator[Name]:
    lowered = line.replace("İ", "I").lower()  # the one letter whose lower case is longer
    for cue in re.finditer(rf"(?:{CUE})[\w.-]*", lowered):
        backwards = line[max(0, cue.start() - _LONGEST_NAME) : cue.start()][::-1]
        before = re.match(r"([\w.-]*)(?: ([\w-]+))?", backwards)
        assert before is not None  # every part of it is optional
        start = cue.start() - len(before[1])
        text = line[start : cue.end()].rstrip(".")
        qualifier = (before[2] or "")[::-1]
        if len(text) <= _LONGEST_NAME and (meaning := _meaning(qualifier, text)):
            yield Name(text, start, start + len(text), *meaning)


def role_of(label: str) -> Role | None:
    """What a label such as a column's heading calls its values."""
    names = list(names_in(label))
    if not names or _is_attribute(vocabulary.words_in(label[names[-1].end :])):
        return None
    return names[-1].role


@lru_cache(maxsize=10_000)
def _meaning(qualifier: str, identifier: str) -> tuple[Role, bool] | None:
    """The role and exactness of an identifier. Its last word for a credential decides."""
    words = vocabulary.words_in(identifier)
    for place in reversed(range(len(words))):
        role = _role_of_word(words[place])
        if role is None:
            continue
        before = vocabulary.words_in(qualifier) + words[:place]
        after = words[place + 1 :]
        if _is_attribute(after):
            return None
        role = _qualified(role, words[place], before, identifier)
        is_exact = not after and not _may_be_a_round(words[place], before)
        return (role, is_exact) if role else None
    return None


def _may_be_a_round(word: str, before: list[str]) -> bool:
    """As in `next_pass`. Its value counts only if it looks like a password by itself."""
    return word == "pass" and not _KINDS_OF_ROUND.isdisjoint(before[-1:])


def _role_of_word(word: str) -> Role | None:
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, word)), None)


def _is_attribute(words_after: list[str]) -> bool:
    return not vocabulary.ATTRIBUTES.isdisjoint(words_after)


def _qualified(role: Role, word: str, before: list[str], identifier: str) -> Role | None:
    """The role that a word has after the words before it."""
    previous = before[-1] if before else ""
    if _is_everyday_word(role, identifier, previous):
        return None
    if word == "secret" and previous in _NAMES_A_KEPT_SECRET:
        return None
    if word == "key" and previous in _KEYS_FOR_ACCESS and "publishable" not in before:
        return Role.SECRET if previous == "secret" else Role.TOKEN
    gives_no_access = previous in vocabulary.NOT_FOR_ACCESS or "public" in before
    if role in (Role.KEY, Role.TOKEN) and gives_no_access:
        return None
    return role


def _is_everyday_word(role: Role, identifier: str, previous: str) -> bool:
    """As in "pin the version", "the second pass" and "the tests pass"."""
    if role is Role.PIN:
        return identifier.lower() == "pin" and not identifier.isupper()
    if identifier.lower() == "pass" and previous:
        return not vocabulary.is_about_software(previous)
    return False
