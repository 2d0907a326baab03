"""Numbers and lists as they are written in sentences."""

from collections.abc import Iterable
from typing import SupportsFloat

_SECONDS_STEP = 5
"""Durations are estimates, so seconds are rounded to this."""
_MINUTES_FROM = 90
_HOURS_FROM = 90 * 60
"""In seconds. A larger unit takes over at one and a half of it."""


def count(number: SupportsFloat, noun: str = "row", plural: str = "") -> str:
    whole = round(float(number))
    if whole == 1:
        return f"1 {noun}"
    plural = plural or f"{noun}s"
    return f"{whole:,} {plural}"


def percent_decimals(share: float) -> int:
    """Enough that a small share is never rounded to 0%, nor a large one to 100%."""
    margin = min(share, 1 - share)
    if margin <= 0:
        return 0
    if margin >= 0.001:
        return 1
    if margin >= 0.0001:
        return 2
    return 4 if margin >= 0.000001 else 6


def percent(share: float) -> str:
    return f"{share:.{percent_decimals(share)}%}"


def whole_percent(share: float) -> str:
    """For a reader who needs no decimals. They stay where the share would round to none or to all."""
    return f"{share:.0%}" if 0.005 < share < 0.995 else percent(share)


def shorten(text: str, limit: int = 60) -> str:
    """Keeps the end too, since that is often where long names differ."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    tail_length = limit // 3
    head_length = limit - tail_length - 1
    return f"{text[:head_length]}…{text[-tail_length:]}"


def quoted(text: str) -> str:
    return f"“{shorten(text)}”"


def listing(items: Iterable[object], limit: int = 6, last: str = "and") -> str:
    """Such as "a, b and c", or "a, b and 7 more" when there are over `limit`."""
    words = [str(item) for item in items]
    if len(words) > limit:
        shown = words[: limit - 1]
        words = [*shown, f"{len(words) - len(shown):,} more"]
    if len(words) <= 1:
        return "".join(words)
    return f"{', '.join(words[:-1])} {last} {words[-1]}"


def names(items: Iterable[str], limit: int = 6) -> str:
    return listing(map(quoted, items), limit)


def row_list(numbers: Iterable[int]) -> str:
    rows = list(numbers)
    return f"row {rows[0]}" if len(rows) == 1 else f"rows {listing(rows)}"


def duration(seconds: float) -> str:
    if seconds < _MINUTES_FROM:
        steps = max(1, round(seconds / _SECONDS_STEP))
        return count(steps * _SECONDS_STEP, "second")
    if seconds < _HOURS_FROM:
        return count(seconds / 60, "minute")
    return count(seconds / 3600, "hour")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
