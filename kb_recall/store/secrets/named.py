"""Values that a name on the same line introduces, in code, in settings or in a sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kb_recall.store.secrets import nearby, vocabulary
from kb_recall.store.secrets.candidate import Candidate, Role, Tie
from kb_recall.store.secrets.names import Name, names_in
from kb_recall.store.secrets.reading import LONGEST_VALUE, SENTENCE_END, value_at_start

_END_OF_NAME = r"""\\?["'`*\]]{0,3}"""
_TYPE = r"(?::\ ?&?[\w\[\]]{1,20}(?=\ =)|\ string|\[\])"
_SCHEME = r"(?:(?i:bearer|basic|token|bot|api-?key|key|ssws|splunk|oauth|digest)\ +)?"
# What stands between a name and its value in code and settings.
_SYNTAX = rf"""(?x)
    {_END_OF_NAME} (?:
        {_TYPE}? \s* (?:=>|:=|\?=|={{1,3}}|：|:(?![:/])-?) (?:\*\*)? \s* {_SCHEME}    # password = value
      | ,? \s* (?:--)? ["']? (?i:[a-z]*value|body|secret-string) ["']? \s* [=:\ ] \s* # key="password" value="value"
      | (?<=["']) \s* , \s* (?=["'])                                                 # set("password", "value")
      | (?<=["']) \)? \s* (?:\|\||\?\?|or) \s* (?=["'])                               # env("PASSWORD") or "value"
      | \s* \( \s* (?=["'])                                                           # setPassword("value")
      | </\w+> \s* <(?:string|value)>                                                 # <key>password</key><string>
      | (?:\ [^<>]{{0,80}})? > (?=[^<]+</|<!\[CDATA)                                  # <password>value</password>
    )
"""
# "for the staging database", or "(staging)": it says which credential is meant.
_WHICH = r"""(?x:
    \ \([^()]{1,40}\)
    | ,\ [^,]{1,40},
    | ,?\ (?:for|of|on|in|to|at|from|between|with|as|that|which|it|we|I|you|they|here|there|now|was|has|got
        |[a-z]+ed|reset)\b (?:\ \S{1,60}){0,9}?
)"""
_VERB = r"""(?x:
    (?:'s|\ (?:is|was|are|be|remains|stays|becomes|became|reads|equals|to|as|ist|es|est|é))
    (?:\ (?:now|still|just|currently|always|simply|literally|actually|set|reset|changed|to|as)){0,3} :?
    | : | \ (?:=|-|–|—|->|→|=>)
)"""
_IS_THE = r"(?<!\S)(\S{6,}+) (?:as|is) (?:the|your|our|my|its) (?:[\w-]+ ){0,3}$"
# What comes before "password" when the next word is the password, and not as in "the password reset".
_GIVES_A_PASSWORD = r"^$|\($|(?:\bwith|\band|\busing|\buse|,) $"
_PASSPHRASE = r"[a-z]{3,12}(?: [a-z]{3,12}){3,7}(?=$|[.,;)`]| [(—-])"
_LONGEST_CLAUSE = 200
_DIRECTIVES = ("requirepass", "masterauth", "bearer")


def candidates(line: str) -> Iterator[Candidate]:
    names = list(names_in(line))
    for name in names:
        yield from _after(name, line)
        yield from _before(name, line)
    yield from nearby.candidates(names, line)


def _after(name: Name, line: str) -> Iterator[Candidate]:
    rest = line[name.end : name.end + 2 * LONGEST_VALUE]
    sign_before = line[name.start - 1 : name.start]
    is_in_a_path = sign_before == "/" and not rest.startswith("=")
    is_in_an_arn = sign_before == ":" and rest.startswith(":")
    if is_in_a_path or is_in_an_arn:
        return
    if syntax := re.match(_SYNTAX, rest):
        yield _assigned(name, syntax[0], rest[syntax.end() :])
    elif space := re.match(rf"{_END_OF_NAME}\s+(?:\|\s*)?", rest):
        yield _adjacent(name, line, space[0], rest[space.end() :])
    if _is_surely_a_credential(name):
        for statement in _statements(name.role, rest):
            yield from _stated(name.role, statement)


def _before(name: Name, line: str) -> Iterator[Candidate]:
    """As in "use VALUE as the API key"."""
    ends_the_phrase = re.match(r"$|[^\w ]| (?:for|of|on|in|to|when|and|we)\b", line[name.end : name.end + 8])
    if name.is_exact and ends_the_phrase and (found := re.search(_IS_THE, _text_before(name, line))):
        yield Candidate(value_at_start(found[1]).text, name.role, Tie.ADJACENT)


def _text_before(name: Name, line: str) -> str:
    return line[max(0, name.start - _LONGEST_CLAUSE) : name.start]


def _assigned(name: Name, syntax: str, rest: str) -> Candidate:
    value = value_at_start(re.sub(rf"""^(["']){_SCHEME}""", r"\1", rest))
    if name.is_exact and _assigns_a_literal(name, syntax, is_quoted=value.is_quoted):
        return Candidate(value.text, name.role, Tie.LITERAL)
    if _is_surely_a_credential(name):
        return Candidate(value.text, name.role, Tie.STATED)
    return Candidate(value.text, name.role, Tie.ADJACENT)


def _assigns_a_literal(name: Name, syntax: str, *, is_quoted: bool) -> bool:
    """Whether the value is the text itself, and cannot be a variable."""
    is_argument = syntax.rstrip().endswith(("(", ","))  # it may be the name of a field
    if is_quoted and not is_argument:
        return True
    is_markup = syntax.endswith(">")
    is_shell = syntax == "=" and not name.text.islower()
    is_property = syntax == "=" and "." in name.text
    is_flag = name.text.startswith("-")
    is_setting = name.text.isupper()
    return is_markup or is_shell or is_property or is_flag or is_setting


def _is_surely_a_credential(name: Name) -> bool:
    """A setting such as API_TOKEN_STAGING is one, though its last word is not."""
    return name.is_exact or name.text.isupper()


def _adjacent(name: Name, line: str, space: str, rest: str) -> Candidate:
    value = value_at_start(rest)
    if name.text.lower() == "pass":  # more often the verb
        return Candidate(value.text, name.role, Tie.NEARBY)
    if name.is_exact:
        is_sql = name.text == "PASSWORD" and value.is_quoted
        if is_sql:
            return Candidate(value.text, name.role, Tie.LITERAL)
        is_next_cell = "|" in space
        if value.is_quoted or is_next_cell or _takes_the_next_word(name, line):
            return Candidate(value.text, name.role, Tie.STATED)
    if _is_surely_a_credential(name):
        return Candidate(value.text, name.role, Tie.ADJACENT)
    return Candidate(value.text, name.role, Tie.NEARBY)


def _takes_the_next_word(name: Name, line: str) -> bool:
    """As in `--token VALUE`, `auth_token VALUE` and "log in with password VALUE"."""
    is_flag = name.text.startswith("-")
    is_directive = "_" in name.text or name.text.lower() in _DIRECTIVES
    if is_flag or is_directive:
        return True
    return name.role is Role.PASSWORD and bool(re.search(_GIVES_A_PASSWORD, _text_before(name, line)))


def _statements(role: Role, rest: str) -> Iterator[str]:
    """What a sentence says that its subject is. `rest` follows the subject's noun."""
    sentence = re.split(SENTENCE_END, rest[:_LONGEST_CLAUSE], maxsplit=1)[0]
    # A build's key may be an id, but the password of a build server is a password.
    is_about_an_id = vocabulary.names_an_id if role is Role.PASSWORD else vocabulary.speaks_of_an_id
    for verb in re.finditer(rf"{_VERB}\*{{0,2}} +", sentence):
        between = sentence[: verb.start()]
        is_still_the_subject = re.fullmatch(rf"{_END_OF_NAME}(?: value| header| itself)?{_WHICH}?\**", between)
        if is_still_the_subject and not is_about_an_id(between):
            yield rest[verb.end() :]


def _stated(role: Role, statement: str) -> Iterator[Candidate]:
    value = value_at_start(statement)
    is_single_quoted_word = value.is_quoted and " " not in value.text
    yield Candidate(value.text, role, Tie.LITERAL if is_single_quoted_word else Tie.STATED)
    if passphrase := re.match(rf"`?({_PASSPHRASE})", statement):
        yield Candidate(passphrase[1], role, Tie.STATED)
