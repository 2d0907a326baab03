"""Finds the pattern of a date's text, and takes texts apart by a pattern.

Patterns use the directives of strptime, with %b for any name of a month, %a for any name of a weekday, and
%o for the ending of an ordinal.
"""

import re

from . import date_words

COMPACT = "%Y%m%d"
PIECE = re.compile(r"%.|[^%]+")
"""A directive, or the text between two."""

_MIN_LENGTH = len("8:05")
_MAX_LENGTH = 70
"""Longer texts are not tried as dates."""
_DIGIT = re.compile(r"\d")
_ZONE = r"Z| ?(?:UTC|GMT|[A-Z]{1,3}[SDE]T)?(?:[-+]\d\d(?::?\d\d)?)?(?: UTC| \([A-Za-z ]+\))?"
_CLOCK_END = (
    r"(?:(?P<point>[.,])\d+)?)?(?:(?P<space>\s?)(?P<half>[AaPp]\.?[Mm]\.?))?"
    rf"(?P<zone>{_ZONE})(?=,? |$)"
)
_CLOCKS = [
    re.compile(r"(?P<gap>^| - |[ T_]|(?<=\d{4}):)\d\d?(?P<colon>:)\d\d(?P<seconds>:\d\d" + _CLOCK_END),
    re.compile(r"(?<=\d\d)(?P<gap> )\d\d?(?P<colon>\.)\d\d(?=\.)(?P<seconds>\.\d\d" + _CLOCK_END),
    re.compile(r"(?<=^\d{8})(?P<gap>T)\d\d(?P<colon>)\d\d(?P<seconds>\d\d" + _CLOCK_END),
]
"""The usual clock, Oracle's 13.05.00 and the short ISO form, T130500."""
_CLOCK_MARK = "\x00"
"""Stands for the time of day while the rest of a text is examined."""
_TOKEN = re.compile(r"\d+|[^\W\d_]+(?:\.(?=[ ,]))?|.", re.DOTALL)
_SEPARATORS = frozenset(" \u00a0\u202f,-/.'’" + _CLOCK_MARK)
_DIGIT_SHAPES = [
    (re.compile(r"\d{4}(?P<gap>[-/.]|\. )\d\d?(?P=gap)\d\d?"), "%Y{gap}%m{gap}%d"),
    (re.compile(r"\d\d?(?P<gap>[-/.]|\. )\d\d?(?P=gap)\d{4}"), "{first}{gap}{second}{gap}%Y"),
    (re.compile(r"\d\d?(?P<gap>[-/.]|\. )\d\d?(?P=gap)\d\d"), "{first}{gap}{second}{gap}%y"),
    (re.compile(r"(19|20)\d\d-(0[1-9]|1[0-2])"), "%Y-%m"),
    (re.compile(r"(0[1-9]|1[0-2])/(19|20)\d\d"), "%m/%Y"),
    (re.compile(r"\d{4}年\d\d?月\d\d?日"), "%Y年%m月%d日"),
]
"""Each shape of a date that names no month, with a template for its pattern."""
_AROUND_DIGITS = re.compile(
    rf"(?:(?P<weekday>[^\W\d_]+\.?)(?P<gap>,? ))?(?P<date>.+?)(?P<clock>,?{_CLOCK_MARK})?", re.DOTALL
)
_NUMBER_DIRECTIVES = {
    (4,): ["%Y"],
    (2,): ["%y"],
    (2, 4): ["%d", "%Y"],
    (2, 2): ["%d", "%y"],
    (4, 2): ["%Y", "%d"],
}
"""What the numbers beside a month's name are, by their widths."""
_WORD = r"[^\x00-@\[-`{-¿]+\.?"
"""Letters, in a form that both Python and Arrow understand."""
_EXPRESSIONS = {
    "%Y": r"\d{4}", "%y": r"\d\d", "%m": r"\d\d?", "%d": r"\d\d?", "%b": _WORD, "%a": _WORD, "%o": "[a-z]{2}",
    "%H": r"\d\d?", "%I": r"\d\d?", "%M": r"\d\d", "%S": r"\d\d", "%f": r"\d+", "%p": r"[ap]\.?m\.?",
}  # fmt: skip


def pattern_of(text: str, day_first: bool) -> str | None:
    """The pattern that this text has the shape of."""
    text = text.strip()
    if not _MIN_LENGTH <= len(text) <= _MAX_LENGTH or not _DIGIT.search(text) or _CLOCK_MARK in text:
        return None
    clock = next(filter(None, (shape.search(text) for shape in _CLOCKS)), None)
    if clock is None:
        return _date_pattern(text, day_first)
    rest = text[: clock.start()] + _CLOCK_MARK + text[clock.end() :]
    pattern = _CLOCK_MARK if rest == _CLOCK_MARK else _date_pattern(rest, day_first)
    return pattern and pattern.replace(_CLOCK_MARK, _clock_pattern(clock))


def _date_pattern(text: str, day_first: bool) -> str | None:
    if re.fullmatch(rf"\d{{8}}{_CLOCK_MARK}", text):
        return COMPACT + _CLOCK_MARK
    return _pattern_in_digits(text, day_first) or _pattern_with_month_name(text)


def _pattern_in_digits(text: str, day_first: bool) -> str | None:
    parts = _AROUND_DIGITS.fullmatch(text)
    if parts is None:
        return None
    if parts["weekday"] and date_words.key_of(parts["weekday"]) not in date_words.WEEKDAY_INDEX:
        return None
    weekday = "%a" + parts["gap"] if parts["weekday"] else ""
    first, second = ("%d", "%m") if day_first else ("%m", "%d")
    for shape, template in _DIGIT_SHAPES:
        if match := shape.fullmatch(parts["date"]):
            date = template.format(first=first, second=second, **match.groupdict())
            return weekday + date + (parts["clock"] or "")
    return None


def _pattern_with_month_name(text: str) -> str | None:
    pieces: list[str] = []
    for token in _TOKEN.findall(text):
        key = date_words.key_of(token)
        if token.isdecimal() or token in _SEPARATORS or key in date_words.FILLERS:
            pieces.append(token)
        elif key in date_words.MONTH_INDEX and "%b" not in pieces:
            pieces.append("%b")
        elif key in date_words.WEEKDAY_INDEX and "%a" not in pieces:
            pieces.append("%a")
        elif key in date_words.ORDINAL_ENDINGS and "%o" not in pieces:
            pieces.append("%o")
        else:
            return None
    numbers = [piece for piece in pieces if piece.isdecimal()]
    directives = _NUMBER_DIRECTIVES.get(tuple(max(len(number), 2) for number in numbers))
    if "%b" not in pieces or directives is None:
        return None
    is_day_without_year = "%o" in pieces and "%d" not in directives
    if is_day_without_year or (directives[-1] == "%y" and len(numbers[-1]) == 1):
        return None
    remaining = iter(directives)
    return "".join(next(remaining) if piece.isdecimal() else piece for piece in pieces)


def _clock_pattern(clock: re.Match[str]) -> str:
    pattern = ("%I" if clock["half"] else "%H") + clock["colon"] + "%M"
    if clock["seconds"]:
        pattern += clock["colon"] + "%S"
    if clock["point"]:
        pattern += clock["point"] + "%f"
    if clock["half"]:
        pattern += clock["space"] + "%p"
    return clock["gap"] + pattern + clock["zone"]


def expression_for(pattern: str) -> str:
    """A regular expression with a group for each directive, named by its letter."""
    expression = ""
    for piece in PIECE.findall(pattern):
        if piece in _EXPRESSIONS:
            # With nothing between the numbers, only their widths tell them apart.
            part = r"\d\d" if COMPACT in pattern and piece in ("%m", "%d") else _EXPRESSIONS[piece]
            expression += f"(?P<{piece[1]}>{part})"
        else:
            expression += re.sub(" +", " +", re.sub(r"[.+()]", r"\\\g<0>", piece))
    return f"(?i)^{expression}$"
