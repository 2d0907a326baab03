"""Labels in the target column that are no class: slips of spelling, and ways to say "not known"."""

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
_NUMERALS = frozenset("0123456789ivx")


@dataclass(frozen=True)
class Stray:
    label: str
    rows: int
    meant: str | None
    """The class that it is a slip for. None if it says that the class is not known."""


def find_strays(counts: dict[str, int]) -> list[Stray]:
    """`counts` has the largest class first. Two classes always remain."""
    if len(counts) <= 2:
        return []
    total = sum(counts.values())
    largest, *others = counts
    unknown = [label for label in others if _means_unknown(label, counts[label], total)]
    remaining = {label: rows for label, rows in counts.items() if label not in unknown}
    strays = [Stray(label, counts[label], None) for label in unknown]

    keys = {label: category_key(label) for label in remaining}
    established = [largest]
    slips = {}
    for label in list(remaining)[1:]:
        near = (
            other for other in established if _is_slip(keys[label], keys[other], counts[label], counts[other])
        )
        if meant := next(near, None):
            slips[label] = meant
        else:
            established.append(label)
    # Where real classes are one key apart, as codes are, a small one may be so too.
    are_codes = any(_is_within(keys[one], keys[other], 1) for one, other in combinations(established, 2))
    for label, meant in slips.items():
        if not are_codes or _are_synonyms(keys[label], keys[meant]):
            strays.append(Stray(label, counts[label], meant))
    return strays if len(counts) - len(strays) >= 2 else []


def _means_unknown(label: str, rows: int, total: int) -> bool:
    are_few = rows < FEWEST_ROWS or rows <= _FEW_UNKNOWN * total
    return label.strip().lower() in _PLACEHOLDERS or (are_few and means_blank(label))


def _is_slip(key: str, meant: str, rows: int, rows_meant: int) -> bool:
    are_few = rows < FEWEST_ROWS or rows <= _FEW_SLIPS * rows_meant
    if not are_few or rows * _MIN_ROWS_A_SLIP > rows_meant:
        return False
    if _are_synonyms(key, meant):
        return True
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
