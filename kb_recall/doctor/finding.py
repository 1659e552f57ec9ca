"""What one of `recall doctor`'s checks found."""

from typing import NamedTuple

OK, WARNING, PROBLEM = "ok", "warning", "problem"


class Finding(NamedTuple):
    status: str
    message: str  # unless OK, it ends with what to do
