"""The names of months and weekdays. The C library's depend on the process's locale, so they are never used."""

from collections import Counter
from collections.abc import Sequence

Names = tuple[str, ...]


def _lists(*lines: str) -> list[Names]:
    return [tuple(line.split()) for line in lines]


MONTHS = _lists(
    "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
    "January February March April May June July August September October November December",
    "Jan Feb Mär Apr Mai Jun Jul Aug Sep Okt Nov Dez",
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "janv févr mars avr mai juin juil août sept oct nov déc",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "ene feb mar abr may jun jul ago sep oct nov dic",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
ENGLISH_MONTHS = MONTHS[1]
WEEKDAYS = _lists(
    "Mon Tue Wed Thu Fri Sat Sun",
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "Mo Di Mi Do Fr Sa So",
    "Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag",
    "lundi mardi mercredi jeudi vendredi samedi dimanche",
    "lunes martes miércoles jueves viernes sábado domingo",
)


def key_of(word: str) -> str:
    return word.lower().rstrip(".")


def _index_by_key(lists: list[Names]) -> dict[str, int]:
    return {key_of(name): index for names in lists for index, name in enumerate(names)}


MONTH_INDEX = _index_by_key(MONTHS) | {"jänner": 0, "fevrier": 1, "mrz": 2, "aout": 7, "decembre": 11}
WEEKDAY_INDEX = _index_by_key(WEEKDAYS) | {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}
ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
FILLERS = frozenset(["of", "the", "at", "de", "del", "den", "um", "le", "à", "er", "uhr"])
"""Words that may stand between the parts of a date."""


def ordinal_ending(day: int) -> str:
    return {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}.get(day, "th")


def names_like(words: Sequence[str], lists: list[Names], index_by_key: dict[str, int]) -> Names:
    """All the names, each as `words` usually has it, or else from the list that is closest to them."""
    keys = {key_of(word) for word in words}
    names = list(max(lists, key=lambda candidate: len(keys.intersection(map(key_of, candidate)))))
    if words and all(word.isupper() for word in words):
        names = [name.upper() for name in names]
    for word, _ in reversed(Counter(words).most_common()):
        if key_of(word) in index_by_key:
            names[index_by_key[key_of(word)]] = word
    return tuple(names)
