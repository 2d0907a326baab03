"""What is said where the rows that were scored are a sample, and their counts are scaled up."""

import numpy as np

from .. import words
from ..arrays import Ints
from ..evaluation.evaluate import Evaluation
from ..models.metrics import Averaging
from ..models.summary import ModelSummary
from ..table.classes import Classes

_MAX_CLASSES_LISTED = 4
_FEWEST_FALSE_ALARMS = 10
"""With fewer among the scored rows, chance alone can halve or double their number."""
_NOTABLE_WEIGHT = 2


def _real_rows(labels: Ints, averaging: Averaging, repeats: int = 1) -> str:
    return words.count(averaging.class_weights[labels].sum() / repeats)


def _weight(stands_for: float) -> str:
    return f"{stands_for:,.0f}" if stands_for >= 10 else f"{stands_for:.3g}"


def row_weights(classes: Classes, averaging: Averaging) -> str:
    """Such as "each row of “no” counts as 120"."""
    weights = [
        f"of {words.quoted(name)} counts as {_weight(stands_for)}"
        for name, stands_for in classes.by_name(averaging.class_weights).items()
        if stands_for > 1
    ]
    return f"each row {words.listing(weights, _MAX_CLASSES_LISTED)}"


def scaled_counts(classes: Classes, evaluation: Evaluation) -> list[str]:
    """Follows the sentence that says which rows were scored."""
    scorer = evaluation.scorer
    if not scorer.averaging.stands_for:
        return []
    return [
        f"They are a sample that stands for {_real_rows(scorer.labels, scorer.averaging, scorer.repeats)}, "
        f"so all counts and scores are scaled to those: {row_weights(classes, scorer.averaging)}."
    ]


def few_false_alarms(evaluation: Evaluation) -> list[str]:
    """A sample can miss most false alarms where they are rare, which flatters a model."""
    scorer = evaluation.scorer
    common = scorer.averaging.unflagged
    stands_for = scorer.averaging.class_weights[common]
    is_flagged = evaluation.predictions["balanced_tuned"].predicted != common
    seen = np.count_nonzero(is_flagged & (scorer.labels == common)) / scorer.repeats
    if stands_for < _NOTABLE_WEIGHT or seen >= _FEWEST_FALSE_ALARMS or not is_flagged.any():
        return []
    return [
        f"The share of flags that are right is rough, and may be too high. It comes from a sample with "
        f"{words.count(seen, 'false alarm')}, in which one counts as {_weight(stands_for)}."
    ]


def out_of_fold_source(model: ModelSummary) -> str:
    """Which rows the threshold page and the sheet of costs are about."""
    averaging = model.tuned_rule.averaging
    rows = words.count(len(model.labels), "training row")
    source = f"These figures are for {rows}, each predicted by a model that never saw it."
    if not averaging.stands_for:
        return source
    source += f" Counts are scaled up to the {_real_rows(model.labels, averaging)} that they stand for."
    stands_for = averaging.class_weights[averaging.unflagged]
    if stands_for < _NOTABLE_WEIGHT:
        return source
    reliable = words.count(_FEWEST_FALSE_ALARMS * stands_for, "false alarm")
    return f"{source} Settings with under {reliable} may look better than they are."
