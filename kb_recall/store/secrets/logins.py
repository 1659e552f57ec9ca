"""Passwords that are known by their position alone: in a command, a URL, a statement or a pair with a user's name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb_recall.store.secrets.candidate import Candidate, Role, Tie
from kb_recall.store.secrets.reading import value_at_start


class LoginPlace(NamedTuple):
    cues: str  # texts in lower case, between bars; the pattern need run only where one of them is
    pattern: str  # it has the group `value`, or else ends where the value starts
    tie: Tie = Tie.LITERAL
    role: Role = Role.PASSWORD

    def has_cue(self, lowered: str) -> bool:
        return any(cue in lowered for cue in self.cues.split("|"))

    @property
    def cue_pattern(self) -> str:
        return "|".join(map(re.escape, self.cues.split("|")))


def _option(programs: str, option: str) -> LoginPlace:
    """An option that means a password to these programs, and something else to others."""
    return LoginPlace(programs, rf"\b(?:{programs})\w*(?: +[^\s|;&`]{{1,200}}){{0,16}}? +{option}")


_USER = r"[\w.@\\+-]{1,64}"
_LOGGING_IN = "login|log in|log-in|log on|logs in|logged|sign in|sign-in|signs in|signed"
_AN_ACCOUNT = rf"(?i:\b(?:{_LOGGING_IN}|creds|credentials?|account|auth|user|username)\b)"
# Without spaces around it, a slash or a colon is more often part of a path, so what follows must look chosen.
_LOOKS_CHOSEN = r"(?![^\s/]{0,60}/)(?:\S{0,60}[!#$%&*]|\S{0,60}[A-Z]\S{0,60}\d)"
_AFTER_A_USER = rf"(?:`? / |`/|[:/](?={_LOOKS_CHOSEN}))"
_ARGUMENT = r"[^(),]{1,200}, ?"

_IN_COMMANDS = [
    _option("mysql|mariadb|7z|rar ", r"-p(?=\S)"),
    _option("sshpass", "-p ?"),
    _option("mongo|login", "-p "),
    _option("redis-cli|valkey-cli", "-a "),
    _option("sqlcmd|bcp|zip|mosquitto_|ipmitool", "-P ?"),
    _option("ldap", "-w ?"),
    _option("openssl", "(?:-k |-pass(?:in|out|word)? pass:)"),
    _option("ssh-keygen", "-[NP] "),
    _option("snmp", "-[cAX] "),
    _option("net use", f"/user:{_USER} "),
    _option("smbclient|rpcclient", rf"-U ?['\"]?{_USER}%"),
    _option("htpasswd", rf"-\w{{0,5}}b\w{{0,5}} (?:\S{{1,200}} )?{_USER} (?=\S+$|\S+[`.] )"),
    _option("rabbitmqctl", f"(?:add_user|change_password) {_USER} "),
    _option("curl|http|wget", rf"(?:-u|--user|-a|--auth|--proxy-user)[ =]?['\"]?(?:{_USER})?:"),
    # curl -u KEY:
    LoginPlace("curl", r"""\s(?:-u|--user) ?['"]?(?P<value>[\w-]{1,200}):['"]?(?!\S)""", role=Role.TOKEN),
    # Any other program's -p, unless it is a port or a plain path.
    LoginPlace("-p", r"(?<!\S)-p ?(?![a-z\d/:.-]+(?!\S))", Tie.NEARBY),
    LoginPlace("vault login", r"\bvault login ", Tie.STATED, Role.TOKEN),
    LoginPlace("securestring", "(?i)ConvertTo-SecureString (?:-String )?"),
    LoginPlace("stdin|sudo -s", r"\b(?:echo|printf)(?: -n)? (?=[^|]{1,200}\|[^|]{0,200}(?:-stdin|sudo -S))"),
    LoginPlace("chpasswd", rf"\becho ['\"]?{_USER}:"),
]
_IN_ADDRESSES = [
    LoginPlace("://", r"://(?P<user>[^\s:/]{0,100}):(?!\d+[/?])(?P<value>\S{1,200})@(?P<host>[\w.\[${<-]+)"),
    # https://TOKEN@host
    LoginPlace("://", r"https?://(?P<value>[\w-]{20,200})(?::[\w-]{0,20})?@", Tie.ADJACENT, Role.SECRET),
    # A signed link.
    LoginPlace("signature=|code=", r"[?&](?:[\w-]{0,20}[Ss]ignature=|code=(?=[\w%/+-]{40}))", Tie.STATED, Role.KEY),
    # Go's MySQL driver, Oracle, .pgpass and .netrc.
    LoginPlace("@tcp(", r"\b\w{1,64}:(?P<value>\S{1,200})@tcp\("),
    LoginPlace("sqlplus|jdbc:oracle|expdp|impdp", r"(?:(?:sqlplus|expdp|impdp) |thin:)\w+/(?P<value>[^\s@]{1,200})"),
    LoginPlace(":5432:|:5433:|:6432:|:*:", r"(?<!\S)[\w.*`-]{1,100}:(?:\d{4}|\*):[\w*-]+:[\w*.-]+:", Tie.STATED),
    LoginPlace(" login ", r"\b(?:machine \S{1,200}|default) login \S{1,200} password "),
]
_IN_CODE = [
    LoginPlace("identified", r"\bIDENTIFIED (?:WITH \w+ )?BY (?!PASSWORD\b)"),
    LoginPlace(
        "identified", r"(?i)\b(?:create user|alter user|grant) .{1,200}? identified (?:with \w+ )?by (?!password)"
    ),
    LoginPlace("set password", r"(?i)\bset password for \S{1,200} ?= ?(?:password\()?"),
    # jwt.sign(claims, "SECRET")
    LoginPlace(
        "jwt|hmac|fernet",
        r"""(?i:jwt\.\w+|hmac[\w.]{0,9}|fernet)\((?:[^()]{1,200}?, ?)??(?=b?["'][^"']{16})""",
        role=Role.SECRET,
    ),
    # login("user", "PASSWORD"), auth=("user", "PASSWORD")
    LoginPlace(
        "auth|login|credential|connect",
        r"(?i:auth|authentication|login|credentials?|connect|connection) ?[=:]? ?[(\[]"
        rf"""(?:{_ARGUMENT}){{1,2}}?(?=["'][^"']{{1,200}}["'][)\]])""",
        Tie.STATED,
    ),
]
_IN_SENTENCES = [
    # The creds are user:PASSWORD
    LoginPlace(
        "cred|basic auth",
        rf"(?i:\bcreds|\bcredentials|basic auth)\b[^.]{{0,60}}?[ `]{_USER}(?::|`? / )(?![\s/])",
        Tie.STATED,
    ),
    # The test account is user / PASSWORD
    LoginPlace(
        f"{_LOGGING_IN}|cred|account|auth|user",
        rf"{_AN_ACCOUNT}[^.]{{0,60}}?[ `(]{_USER}{_AFTER_A_USER}",
        Tie.ADJACENT,
    ),
    # admin / PASSWORD
    LoginPlace("admin|root", rf"(?<![^\s`(])(?:admin|root)(?:@[\w.-]{{1,60}})?{_AFTER_A_USER}", Tie.ADJACENT),
    # Log in to the router with PASSWORD
    LoginPlace(_LOGGING_IN, rf"(?i:\b(?:{_LOGGING_IN}))\b.{{0,60}}? (?:with|using) (?:{_USER} and )?", Tie.NEARBY),
]
PLACES = [*_IN_COMMANDS, *_IN_ADDRESSES, *_IN_CODE, *_IN_SENTENCES]
CUES = frozenset(cue for place in PLACES for cue in place.cues.split("|"))
_LOCAL_HOSTS = frozenset({"localhost", "127.0.0.1", "db"})


def candidates(line: str, places: list[LoginPlace]) -> Iterator[Candidate]:
    for place in places:
        for found in re.finditer(place.pattern, line):
            if not _is_a_development_default(found):
                yield Candidate(_value(found), place.role, place.tie)


def _value(found: re.Match[str]) -> str:
    if "value" in found.re.groupindex:
        return found["value"]
    return value_at_start(found.string, found.end()).text


def _is_a_development_default(found: re.Match[str]) -> bool:
    """As in app:app@anywhere, or a plain word for a database on this machine."""
    if "host" not in found.re.groupindex:
        return False
    password = found["value"]
    is_plain_word = password.isalpha() and password.islower()
    return password == found["user"] or (is_plain_word and found["host"] in _LOCAL_HOSTS)
