"""What to do next: the advice in every verdict."""

from .. import words
from ..evaluation.evaluate import Evaluation
from ..evaluation.other_tool import UsualScores
from ..evaluation.scorer import Baseline
from ..evaluation.verdict import Effect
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
_TO_SCORE_HERE: dict[Effect, str] = {
    "helped": "use this run",
    "hurt": "run again with “No rebalancing”",
    "unclear": "the original rows will do",
}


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
    if run.dataset.suspects and not run.suspects_are_cleared:
        names = words.names(column_role.name for column_role in run.dataset.suspects)
        check = f"find out what is known before the outcome, and set aside what is not: {names}"
        return f"What to do: first {check}. Then {_which_rows(run, evaluation)}"
    return f"What to do: {_which_rows(run, evaluation)}"


def _which_rows(run: Run, evaluation: Evaluation) -> str:
    if run.recipe.strategy == "none":
        return "score new rows in EvenSheet, and check the flagged ones first."
    effect = evaluation.tuned.effect
    here = _TO_SCORE_HERE[effect]
    if not isinstance(run.usual_models, UsualScores):
        return f"to score here, {here}."
    if run.helps_another_tool and run.resampled.class_weights is not None:
        # Left at its defaults, a tool would take the weights for a predictor, and they give the class away.
        return f"export the rows, and tell your tool to use their weight column as row weights. To score here, {here}."
    if run.helps_another_tool and effect == "helped":
        return "export the balanced rows for another tool, or score here with this run."
    if run.helps_another_tool:
        return f"export the balanced rows for a tool left at its defaults. To score here, {here}."
    if effect == "helped":
        return "score here with this run. A tool left at its defaults can keep the original rows."
    if effect == "unclear":
        return "keep the original rows, for another tool and for scoring here."
    return f"keep the original rows for another tool. To score here, {here}."
