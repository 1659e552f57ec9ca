"""What one of `recall doctor`'s checks found."""

from enum import StrEnum
from typing import NamedTuple


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"
    PROBLEM = "problem"


OK = Health.OK
WARNING = Health.WARNING
PROBLEM = Health.PROBLEM


class Finding(NamedTuple):
    status: Health
    message: str  # unless OK, it ends with what to do
