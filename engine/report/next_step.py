"""What to do next: the last words of every verdict."""

from .. import words
from ..evaluation.evaluate import Evaluation
from ..evaluation.scorer import Baseline
from ..recipe import Goal
from ..runs import Run

IF_TOO_GOOD = (
    "What to do: find out whether those columns are known before the outcome. Set aside any that is not, "
    "and run again. If they all are, confirm the result on later rows before you rely on it."
)
IF_NO_SIGNAL = (
    "What to do: do not act on a model of these columns, with or without rebalancing. "
    "Add columns that bear on the outcome, or collect more cases."
)
_IF_NO_SCORES = "What to do: treat these rows as untested. Try any model of them on fresh real rows first."


def if_unbeaten(baseline: Baseline, goal: Goal) -> str:
    if goal.metric == "cost" and baseline.kind == "flag_all":
        return "What to do: at these costs, check every row. A model helps only if you cannot check them all."
    if goal.metric == "cost" and baseline.kind == "flag_none":
        return (
            "What to do: at these costs, check no row. Better columns, or cheaper checks, could change that."
        )
    return (
        "What to do: do not rely on the flags yet. Add columns that bear on the outcome, or collect more "
        "cases. Until then, use the model only to choose which rows to look at first."
    )


def next_step(run: Run) -> str:
    evaluation = run.scored
    if evaluation is None:
        return _IF_NO_SCORES
    if evaluation.signal == "too-good":
        return IF_TOO_GOOD
    if evaluation.signal == "none":
        return IF_NO_SIGNAL
    if evaluation.unbeaten:
        return if_unbeaten(evaluation.unbeaten, run.recipe.goal)
    if suspects := run.dataset.suspects:
        names = words.names(column_role.name for column_role in suspects)
        check = f"find out what is known before the outcome, and set aside what is not: {names}"
        return f"What to do: first {check}. Then {_which_rows(run, evaluation)}"
    return f"What to do: {_which_rows(run, evaluation)}"


def _which_rows(run: Run, evaluation: Evaluation) -> str:
    if run.recipe.strategy == "none":
        return "score new rows in EvenSheet, and check the flagged ones first."
    effect = evaluation.tuned.effect
    helps_another_tool = run.helps_another_tool
    if effect == "helped" and helps_another_tool:
        return "use the balanced rows, whether you predict in EvenSheet or in another tool."
    if effect == "helped":
        return "use the balanced rows with a tuned threshold, as EvenSheet does when it scores new rows."
    if helps_another_tool and effect == "hurt":
        return (
            "train on the balanced rows only if your tool is left at its defaults. "
            "If you can move its threshold, or score in EvenSheet, the original rows do better."
        )
    if helps_another_tool:
        return (
            "train on the balanced rows if your tool is left at its defaults. "
            "If you can move its threshold, or score in EvenSheet, the original rows do as well."
        )
    return "keep the original rows and tune the threshold, as EvenSheet does when it scores new rows."
