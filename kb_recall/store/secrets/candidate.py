"""A value that may be a credential, and the rule that says whether it is one."""

from enum import Enum
from typing import NamedTuple

from kb_recall.store.secrets.values import Look, look_of


class Role(Enum):
    """What the text around a value calls it. Each is worded for a refusal."""

    PASSWORD = "a password"  # a person may have chosen it
    PIN = "a PIN"
    SECRET = "a secret"  # the word is also used for the name under which one is kept
    TOKEN = "a token or API key"  # a machine made it
    KEY = "a key"  # most keys are no secret


class Tie(Enum):
    """How firmly the text ties a value to its role."""

    LITERAL = 1  # nothing else can stand there: DB_PASSWORD=value, password: "value"
    STATED = 2  # a description or some code could stand there too: the password is value
    ADJACENT = 3  # it only follows the name: with password value
    NEARBY = 4  # it is only in the same sentence


# The looser the tie, the more a value must look like a credential.
_LEAST_LOOK = {
    Role.PASSWORD: {
        Tie.LITERAL: Look.WORD,
        Tie.STATED: Look.PHRASE,
        Tie.ADJACENT: Look.CHOSEN,
        Tie.NEARBY: Look.RANDOM,
    },
    Role.SECRET: {Tie.LITERAL: Look.PHRASE, Tie.STATED: Look.CHOSEN, Tie.ADJACENT: Look.HEX, Tie.NEARBY: Look.RANDOM},
    Role.TOKEN: {Tie.LITERAL: Look.CHOSEN, Tie.STATED: Look.CHOSEN, Tie.ADJACENT: Look.ID, Tie.NEARBY: Look.RANDOM},
    Role.KEY: {Tie.LITERAL: Look.HEX, Tie.STATED: Look.HEX, Tie.ADJACENT: Look.RANDOM, Tie.NEARBY: Look.RANDOM},
}
_LEAST_LENGTH = {Role.PASSWORD: 6, Role.SECRET: 8, Role.TOKEN: 12, Role.KEY: 12}


class Candidate(NamedTuple):
    value: str
    role: Role
    tie: Tie
    lines_below: int = 0  # how far the value is from the line that names it

    @property
    def is_credential(self) -> bool:
        if self.role is Role.PIN:
            return self._is_pin
        if len(self.value) < _LEAST_LENGTH[self.role]:
            return False
        return look_of(self.value) >= _LEAST_LOOK[self.role][self.tie]

    @property
    def _is_pin(self) -> bool:
        is_stated = self.tie in (Tie.LITERAL, Tie.STATED)
        is_stock = self.value in "0123456789" or len(set(self.value)) == 1
        return is_stated and self.value.isdigit() and 4 <= len(self.value) <= 12 and not is_stock
