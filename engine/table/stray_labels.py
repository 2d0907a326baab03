"""Labels in the target column that are no class: slips, synonyms, and ways to say "not known"."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations

from .column import category_key
from .kinds import means_blank

FEWEST_ROWS = 5
"""A class with fewer is too small to learn, to grow or to score."""
_PLACEHOLDERS = frozenset(
    {"?", "??", "n/a", "n.a.", "#n/a", "nan", "null", "<na>", "\\n", "(blank)", "tbd", "tbc"}
)
"""No class is called this, in any number of rows. A class may well be called "none" or "unknown"."""
_FEW_UNKNOWN = 0.02
"""As a share of all rows."""
_FEW_SLIPS = 0.03
"""As a share of the class that was meant."""
_MIN_ROWS_A_SLIP = 5
"""The class that was meant must be at least this many times as large."""
_LONG_LABEL = 8
"""From this length, a single row that is two keys off is a slip too."""
_SYNONYMS = (frozenset({"yes", "y", "true", "t", "1"}), frozenset({"no", "n", "false", "f", "0"}))
_CODE = re.compile(r"\w|[-+]?\d+")
_NUMERALS = frozenset("0123456789ivx")


@dataclass(frozen=True)
class Stray:
    label: str
    rows: int
    meant: str | None
    """The class that it stands for. None if it says that the class is not known."""

    @property
    def is_synonym(self) -> bool:
        """As Y is for Yes. Its rows count as that class. Those of any other stray are left out."""
        return self.meant is not None and _are_synonyms(category_key(self.label), category_key(self.meant))


def find_strays(counts: dict[str, int], preferred: Collection[str] = ()) -> list[Stray]:
    """`counts` has the largest class first. Two classes always remain.

    Synonyms count as the largest of them, or as one whose key is `preferred`.
    """
    if len(counts) <= 2:
        return []
    total = sum(counts.values())
    _, *smaller = counts.items()
    strays = [Stray(label, rows, None) for label, rows in smaller if _means_unknown(label, rows, total)]
    strays += _synonyms(_without(counts, strays), preferred)
    strays += _slips(_without(counts, strays))
    return strays if len(counts) - len(strays) >= 2 else []


def _without(counts: dict[str, int], strays: list[Stray]) -> dict[str, int]:
    labels = {stray.label for stray in strays}
    return {label: rows for label, rows in counts.items() if label not in labels}


def _synonyms(counts: dict[str, int], preferred: Collection[str]) -> list[Stray]:
    """In any number of rows, as when two systems' files were stacked. Among other codes, N or 1 is no answer."""
    keys = {label: category_key(label) for label in counts}
    answers = frozenset().union(*_SYNONYMS)
    if any(_CODE.fullmatch(key) and key not in answers for key in keys.values()):
        return []
    strays = []
    for synonyms in _SYNONYMS:
        labels = [label for label in counts if keys[label] in synonyms]
        labels.sort(key=lambda label: keys[label] not in preferred)
        strays += [Stray(label, counts[label], labels[0]) for label in labels[1:]]
    return strays


def _slips(counts: dict[str, int]) -> list[Stray]:
    keys = {label: category_key(label) for label in counts}
    established: list[str] = []
    slips = []
    for label, rows in counts.items():
        near = (other for other in established if _is_slip(keys[label], keys[other], rows, counts[other]))
        if meant := next(near, None):
            slips.append(Stray(label, rows, meant))
        else:
            established.append(label)
    # Where real classes are one key apart, as codes are, a small one may be so too.
    are_codes = any(_is_within(keys[one], keys[other], 1) for one, other in combinations(established, 2))
    return [] if are_codes else slips


def _means_unknown(label: str, rows: int, total: int) -> bool:
    are_few = rows < FEWEST_ROWS or rows <= _FEW_UNKNOWN * total
    return label.strip().lower() in _PLACEHOLDERS or (are_few and means_blank(label))


def _is_slip(key: str, meant: str, rows: int, rows_meant: int) -> bool:
    are_few = rows < FEWEST_ROWS or rows <= _FEW_SLIPS * rows_meant
    if not are_few or rows * _MIN_ROWS_A_SLIP > rows_meant:
        return False
    if _are_numbered_apart(key, meant):
        return False
    keys_allowed = 2 if rows == 1 and len(meant) >= _LONG_LABEL else 1
    return _is_within(key, meant, keys_allowed)


def _are_synonyms(key: str, other: str) -> bool:
    return any({key, other} <= synonyms for synonyms in _SYNONYMS)


def _are_numbered_apart(key: str, other: str) -> bool:
    """As "Type A" and "Type B" are, or "Stage II" and "Stage III", or "level1" and "level2"."""
    words, other_words = (set(text.replace("_", " ").replace("-", " ").split()) for text in (key, other))
    differing = other_words - words
    if not differing:
        differing = words - other_words
    return any(len(word) == 1 or word[-1].isdigit() or set(word) <= _NUMERALS for word in differing)


def _is_within(one: str, other: str, keys: int) -> bool:
    """Whether so many keys added, dropped, changed or swapped turn one into the other."""
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    if not keys or not one or not other:
        return max(len(one), len(other)) <= keys
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return any(_is_within(*rest, keys - 1) for rest in rests)
