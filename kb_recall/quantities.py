"""Counts and ages, as a sentence gives them."""

import time

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def counted(number: int, noun: str, plural: str = "") -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"


def duration(seconds: float) -> str:
    if seconds >= 2 * DAY:
        return counted(int(seconds // DAY), "day")
    if seconds >= 2 * HOUR:
        return counted(int(seconds // HOUR), "hour")
    minutes = max(int(seconds // MINUTE), 0)  # another machine's clock may be ahead of ours
    return counted(minutes, "minute")


def seconds_since(iso_time: str) -> float | None:
    """The age of an ISO time or date; None if it is neither."""
    timestamp = as_timestamp(iso_time)
    if timestamp is None:
        return None
    return time.time() - timestamp


def as_timestamp(iso_time: str) -> float | None:
    from datetime import UTC, datetime  # slow to import, and most hooks read no time

    try:
        moment = datetime.fromisoformat(iso_time)
    except ValueError:
        return None
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=UTC)
    return moment.timestamp()
