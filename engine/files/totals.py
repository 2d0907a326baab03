"""Finds the rows that only sum up other rows, wherever they stand.

Such a row has few words. Its numbers prove it, by being the sums or other aggregates of the rows above. The
plainer its label, the less proof it needs.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..table import kinds, number_reading, numbers
from ..table.cells import Cells, matches
from .row_judge import JudgedColumn, RowJudge, has_letters, used_levels

_TOTAL_WORDS = (
    "(?:grand|sub|sous|zwischen|gesamt|teil|eind|del)?[- ]?"
    "(?:totals?|totale|totales|totaal|totalt|totaux|sum|summe|summa|suma|somme|somma|soma|ergebnis|gesamt"
    "|insgesamt|razem|celkem|toplam|összesen|yhteensä|i alt|итого?|всего|average|avg|mean|count|anzahl"
    "|mittelwert|moyenne|promedio)"
    "(?: (?:général|general|generale|geral|complessivo))?"
)
_UNSPACED_TOTAL_WORDS = "合計|合计|小計|小计|総計|总计|總計|集計|汇总|합계|소계|총합계|요약"
_TOTAL = rf"(?i)(?:^|[\s(*_:-])(?:{_TOTAL_WORDS})(?:$|[\s)*_:.])|{_UNSPACED_TOTAL_WORDS}"
"""Both Arrow and Python read this pattern."""
_EXTREME = re.compile(r"(^| )(max|min)(imum)?$", re.IGNORECASE)
_MAX_WORDS = 2
"""A label, and the name of the group."""
_MAX_MISSES = 20
"""After this many rows in a row with one sort of label prove to be data, the rest are not tried."""
_LAST_ROWS = 10
"""These are always tried."""
_MIN_ROWS_SUMMED = 4
"""A lone sum of fewer rows, with no label to tell it by, may be chance."""
_MIN_SUMS_IN_FULL_ROW = 3
"""So may fewer sums in a row with neither a label nor a gap."""
_MIN_STEADY_SHARE = 0.9
"""A column is steady when it is filled in this share of the rows that are not suspected."""
_EXACT = 1e-9
_ROUNDED = 1e-4
_MEAN_ROUNDING = 0.005
"""A mean is often written with two decimals."""


class Label(Enum):
    NONE = auto()
    """No label, or one that says nothing."""
    HINT = auto()
    """Like "Total Foods", or the group's name with any other word."""
    EXTREME = auto()
    """Like "Max" or "North Min"."""
    PLAIN = auto()
    """Like "Total", or "North Total" under the rows of North."""


def find_totals(judge: RowJudge, rows: Ints) -> list[int]:
    return rows[_Search(judge, rows).run()].tolist() if len(rows) > 1 else []


class _Search:
    """Positions count within `rows`."""

    def __init__(self, judge: RowJudge, rows: Ints) -> None:
        self.judge = judge
        self.rows = rows
        self.suspects = self._suspects()
        self.totals: list[int] = []
        self.is_total = np.zeros(len(rows), dtype=bool)
        self.block_starts = np.r_[0, np.flatnonzero(np.diff(rows) > 1) + 1]
        self._numbers: dict[JudgedColumn, Floats] = {}
        self._steady: dict[JudgedColumn, bool] = {}

    def run(self) -> list[int]:
        misses: Counter[str] = Counter()
        has_proof = False
        for position in self._positions_to_try(misses):
            label = self._label(position)
            if self._is_total(position, label):
                has_proof = has_proof or label != Label.NONE or position >= _MIN_ROWS_SUMMED
                self.totals.append(position)
                self.is_total[position] = True
                misses[self.suspects[position]] = 0
            else:
                misses[self.suspects[position]] += 1
        return self.totals if has_proof else []

    def _positions_to_try(self, misses: Counter[str]) -> Iterator[int]:
        for position, sort in sorted(self.suspects.items()):
            if misses[sort] < _MAX_MISSES or position >= len(self.rows) - _LAST_ROWS:
                yield position

    def _suspects(self) -> dict[int, str]:
        """The rows with few words that have a gap or a word for a total, each with its sort of label."""
        word_columns = [column for column in self.judge.columns if not column.holds_values]
        word_counts = np.zeros(len(self.rows), dtype=np.int8)
        for column in word_columns:
            word_counts += self._filled(column, self.rows)
        has_few_words = word_counts <= _MAX_WORDS
        # At the foot, a total may have more words.
        has_few_words[-_LAST_ROWS:] = True
        has_gaps = self.judge.sheet.filled_counts[self.rows] < self.judge.usual_width
        # The last row may be a sum of every column. Then even the least varied has a figure seen nowhere else.
        least_varied = min(self.judge.columns, key=lambda column: len(column.cells.texts))
        has_gaps[-1] |= least_varied.level_counts[least_varied.cells.codes[self.rows[-1]]] == 1
        with_gaps = np.flatnonzero(has_few_words & has_gaps)
        suspects = dict.fromkeys(with_gaps[word_counts[with_gaps] <= 1].tolist(), "")
        for column in self.judge.columns:
            may_label_full_row = column is self.judge.columns[0] or not column.holds_values
            positions = np.flatnonzero(has_few_words) if may_label_full_row else with_gaps
            codes = column.cells.codes[self.rows[positions]]
            labels = _total_labels(column.cells, codes)
            labelled = positions[np.isin(codes, labels)]
            suspects.update(zip(labelled.tolist(), column.cells.at(self.rows[labelled]), strict=True))
        return suspects

    @staticmethod
    def _filled(column: JudgedColumn, rows: Ints) -> Mask:
        return ~column.cells.empty[column.cells.codes[rows]]

    def _text(self, column: JudgedColumn, position: int) -> str:
        return column.cells.texts[int(column.cells.codes[self.rows[position]])].as_py().strip()

    def _last_data_before(self, position: int) -> int:
        position -= 1
        while position > 0 and self.is_total[position]:
            position -= 1
        return max(position, 0)

    def _label(self, position: int) -> Label:
        label = Label.NONE
        neighbours = (self._last_data_before(position), min(position + 1, len(self.rows) - 1))
        for column in self.judge.columns:
            text = self._text(column, position)
            if not text or numbers.looks_numeric(text):
                continue
            groups = [self._text(column, neighbour) for neighbour in neighbours]
            group = next((group for group in groups if group and group != text and group in text), "")
            if re.search(_TOTAL, text):
                other_words = re.sub(_TOTAL, "", text.replace(group, "", 1))
                if column.holds_values or not re.search(r"\w", other_words):
                    return Label.PLAIN
                label = Label.HINT
            elif _EXTREME.search(text):
                label = Label.EXTREME
            elif group and group in (text[: len(group)], text[-len(group) :]) and " " in text:
                label = Label.HINT
        return label

    def _is_total(self, position: int, label: Label) -> bool:
        figures = [
            column for column in self.judge.columns if numbers.looks_numeric(self._text(column, position))
        ]
        figures.sort(key=lambda column: len(column.cells.texts))  # The quickest to read come first.
        if label == Label.PLAIN and not self._has_other_category(position):
            return self._bears_out_plain_label(position, figures)
        if not figures or not all(self._is_aggregate(column, position, label) for column in figures):
            return False
        is_sum = self._sums_several(figures, position)
        has_gaps = self._lacks_what_rows_have(position)
        if label == Label.PLAIN:
            return is_sum
        if label == Label.EXTREME:
            return has_gaps and not self._has_other_category(position)
        if label == Label.HINT:
            return is_sum or (has_gaps and any(self._values(column)[position] for column in figures))
        if not has_gaps:
            sums = [column for column in figures if self._sums_several([column], position)]
            return len(sums) >= _MIN_SUMS_IN_FULL_ROW and position >= _MIN_ROWS_SUMMED
        # Once sums have been seen, a group may well have one row.
        return is_sum or (len(self.totals) > 1 and self.judge.is_sparse(int(self.rows[position])))

    def _bears_out_plain_label(self, position: int, figures: list[JudgedColumn]) -> bool:
        """Even "Total" may be a customer, so the label needs a second sign."""
        has_gaps = self._lacks_what_rows_have(position)
        if has_gaps and (not figures or self.judge.is_sparse(int(self.rows[position]))):
            return True
        proofs = [column for column in figures if self._is_aggregate(column, position, Label.PLAIN)]
        if 2 * len(proofs) > len(figures) or self._sums_several(proofs, position):
            return True
        # A total that is out of date, or that leaves out filtered rows, still tops the rows before it.
        columns = map(self._values, figures)
        is_data = ~self.is_total[:position]
        return has_gaps and any(
            values[position] > np.nanmax(values[:position][is_data], initial=0) for values in columns
        )

    def _has_other_category(self, position: int) -> bool:
        """Whether the row has a usual word besides its label, as a row of data does."""
        usual_words = self.judge.profile(int(self.rows[position])).usual_words
        return any(not re.search(_TOTAL, word) for word in usual_words)

    def _lacks_what_rows_have(self, position: int) -> bool:
        """Whether the row is blank in a column that rows of data fill."""
        return any(
            not self._text(column, position) and self._is_steady(column) for column in self.judge.columns
        )

    def _is_steady(self, column: JudgedColumn) -> bool:
        if column not in self._steady:
            labelled = [position for position, sort in self.suspects.items() if sort]
            others = np.delete(self.rows, labelled)
            others = others[self.judge.sheet.filled_counts[others] >= self.judge.usual_width - 1]
            filled_count = np.count_nonzero(self._filled(column, others))
            self._steady[column] = bool(filled_count >= _MIN_STEADY_SHARE * len(others))
        return self._steady[column]

    def _values(self, column: JudgedColumn) -> Floats:
        if column not in self._numbers:
            profile = kinds.profile_column(column.cells)
            spelling = numbers.find_spelling(profile.written, profile.decimal("."))
            self._numbers[column] = number_reading.read_numbers(column.cells, spelling)[
                column.cells.codes[self.rows]
            ]
        return self._numbers[column]

    def _groups(self, position: int) -> Iterator[Ints]:
        """The runs of rows that a total here could be about: back to a total, to a gap, or to the top."""
        last = self._last_data_before(position)
        earlier = self.totals[: np.searchsorted(self.totals, last)]
        # A total that follows another may close a group of groups.
        nested = earlier[-_MAX_MISSES:] if last < position - 1 else earlier[-1:]
        after_gap = self.block_starts[np.searchsorted(self.block_starts, last, side="right") - 1]
        for start in sorted({0, int(after_gap), *nested}, reverse=True):
            yield start + np.flatnonzero(~self.is_total[start:position])

    def _is_aggregate(self, column: JudgedColumn, position: int, label: Label) -> bool:
        values = self._values(column)
        figure = values[position]
        for group in self._groups(position):
            filled = values[group][~np.isnan(values[group])]
            if label == Label.EXTREME and len(filled) and figure in (filled.min(), filled.max()):
                return True
            if len(filled) and _is_sum(figure, filled):
                return True
            if label == Label.NONE:
                continue
            if figure == len(group) or (len(filled) and _is_other_aggregate(figure, filled)):
                return True
        return False

    def _sums_several(self, columns: list[JudgedColumn], position: int) -> bool:
        """Whether one of these cells is a sum of several numbers, which is seldom so by chance."""
        for column in columns:
            values = self._values(column)
            for group in self._groups(position):
                terms = np.nan_to_num(values[group])
                if np.count_nonzero(terms) > 1 and values[position] and _is_sum(values[position], terms):
                    return True
        return False


def _total_labels(cells: Cells, codes: Ints) -> Ints:
    """Those of these levels that have a word for a total. Most are plain numbers, which is quick to see."""
    levels = used_levels(codes)
    levels = levels[has_letters(cells.texts.take(levels))]
    return levels[matches(cells.texts.take(levels), _TOTAL)] if len(levels) else levels


def _is_sum(figure: float, terms: Floats) -> bool:
    return math.isclose(figure, terms.sum(), rel_tol=_ROUNDED, abs_tol=_EXACT)


def _is_other_aggregate(figure: float, terms: Floats) -> bool:
    is_mean = math.isclose(figure, terms.mean(), abs_tol=_MEAN_ROUNDING)
    return is_mean or figure == len(terms)
