"""A sheet with live formulas: type other costs, and see the best threshold."""

import numpy as np
from openpyxl.styles import PatternFill
from openpyxl.worksheet.worksheet import Worksheet

from ..arrays import Ints
from ..files.write_xlsx import put_text
from ..models.summary import ModelSummary
from ..models.threshold import Curve
from ..recipe import Goal
from ..report.money import WEIGHTED_THRESHOLD
from ..report.scaling import out_of_fold_source

COST_SHEET = "Costs"
_MAX_THRESHOLDS = 1_000
"""More would slow the workbook and hardly move the lowest cost."""
_HEADER_ROW = 18
_HEADER = ("Threshold", "Rows checked", "Cases caught", "False alarms", "Amount caught", "Total cost")
_FORMATS = ("0.0000", "#,##0", "#,##0", "#,##0", "#,##0.00", "#,##0.00")
_THRESHOLD_FORMAT, _COUNT_FORMAT, _MONEY_FORMAT = _FORMATS[0], _FORMATS[1], _FORMATS[-1]
_INPUT_FILL = PatternFill("solid", fgColor="FFF6D5")
_LABEL_WIDTH = 36
_FIGURE_WIDTH = 16


def write_costs(model: ModelSummary, goal: Goal, worksheet: Worksheet) -> None:
    """For two classes. It uses out-of-fold predictions, so that test rows have no say in a threshold."""
    curve = model.curve()
    put_text(worksheet, 1, 1, "Type other costs in the yellow cells, and see the best threshold.")
    put_text(worksheet, 2, 1, out_of_fold_source(model))
    if model.amounts is not None:
        put_text(worksheet, 3, 1, WEIGHTED_THRESHOLD)
    _write_inputs(worksheet, goal, has_amounts=model.amounts is not None)
    indices = _shown_indices(curve, goal)
    first, last = _HEADER_ROW + 1, _HEADER_ROW + len(indices)
    _write_answers(worksheet, first, last)

    for column, title in enumerate(_HEADER, 1):
        put_text(worksheet, _HEADER_ROW, column, title, heading=True)
    for row, index in enumerate(indices, first):
        caught, alarms = float(curve.caught[index]), float(curve.alarms[index])
        amount = f"=$B$5*C{row}" if curve.amounts is None else f"=$B$5*{float(curve.amounts[index])!r}"
        cost = f"=$E${last}-$B$8*E{row}+$B$7*B{row}+$B$6*D{row}"
        values = (float(curve.thresholds[index]), caught + alarms, caught, alarms, amount, cost)
        for column, (value, number_format) in enumerate(zip(values, _FORMATS, strict=True), 1):
            worksheet.cell(row, column, value).number_format = number_format
    worksheet.column_dimensions["A"].width = _LABEL_WIDTH
    for letter in "BCDEF":
        worksheet.column_dimensions[letter].width = _FIGURE_WIDTH


def _shown_indices(curve: Curve, goal: Goal) -> Ints:
    """Whatever the costs, the best threshold flags no row or has just caught a case."""
    catching = np.flatnonzero(np.diff(curve.caught)) + 1
    picks = np.linspace(0, len(catching) - 1, min(len(catching), _MAX_THRESHOLDS)).round().astype(int)
    return np.union1d(catching[picks], [0, curve.costs(goal).argmin(), len(curve.caught) - 1])


def _write_inputs(worksheet: Worksheet, goal: Goal, has_amounts: bool) -> None:
    miss = ("A miss costs its amount times", 1.0) if has_amounts else ("A miss costs", goal.miss_cost)
    inputs = [
        miss,
        ("A false alarm costs, beyond its check", goal.alarm_cost),
        ("Every check costs", goal.check_cost),
        ("Share of a caught case that is saved", goal.saved_share),
    ]
    for row, (title, value) in enumerate(inputs, 5):
        put_text(worksheet, row, 1, title)
        worksheet.cell(row, 2, value).fill = _INPUT_FILL
    worksheet["B8"].number_format = "0%"


def _write_answers(worksheet: Worksheet, first: int, last: int) -> None:
    costs = f"F{first}:F{last}"

    def at_lowest_cost(letter: str) -> str:
        return f"=INDEX({letter}{first}:{letter}{last},MATCH(MIN({costs}),{costs},0))"

    answers = [
        ("Best threshold", at_lowest_cost("A"), _THRESHOLD_FORMAT),
        ("Rows checked", at_lowest_cost("B"), _COUNT_FORMAT),
        ("Cases caught", at_lowest_cost("C"), _COUNT_FORMAT),
        ("Total cost", f"=MIN({costs})", _MONEY_FORMAT),
        ("Cost of checking none", f"=F{first}", _MONEY_FORMAT),
        ("Cost of checking all", f"=F{last}", _MONEY_FORMAT),
    ]
    for row, (title, formula, number_format) in enumerate(answers, 10):
        put_text(worksheet, row, 1, title, heading=True)
        worksheet.cell(row, 2, formula).number_format = number_format
