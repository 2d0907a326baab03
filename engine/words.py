"""Numbers and lists as they are written in sentences."""

from collections.abc import Iterable
from typing import SupportsFloat


def count(number: SupportsFloat, noun: str = "row", plural: str = "") -> str:
    whole = round(float(number))
    return f"{whole:,} {noun if whole == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """Never rounds a small share to 0%, nor a large one to 100%."""
    edge = min(share, 1 - share)
    decimals = 0 if edge <= 0 else 1 if edge >= 0.001 else 2 if edge >= 0.0001 else 4
    return f"{share:.{decimals}%}"


def shorten(text: str, most: int = 60) -> str:
    """Keeps the end too, since that is often where long names differ."""
    text, tail = " ".join(text.split()), most // 3
    return text if len(text) <= most else f"{text[: most - tail - 1]}…{text[-tail:]}"


def quoted(text: str) -> str:
    return f"“{shorten(text)}”"


def listing(items: Iterable[object], most: int = 6, last: str = "and") -> str:
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def names(items: Iterable[str], most: int = 6) -> str:
    return listing(map(quoted, items), most)


def row_list(numbers: Iterable[int]) -> str:
    found = list(numbers)
    return f"{'row' if len(found) == 1 else 'rows'} {listing(found)}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return count(max(5, round(seconds / 5) * 5), "second")
    return count(seconds / 60, "minute") if seconds < 5400 else count(seconds / 3600, "hour")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
