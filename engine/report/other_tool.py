"""What the balanced rows do for a tool that is left at its defaults: the report's section on that."""

from ..evaluation.evaluate import NoScores
from ..evaluation.other_tool import UsualScores
from ..evaluation.verdict import Difference
from ..models import metrics
from ..models.catalogue import USUAL_MODELS
from ..recipe import Goal
from ..runs import Run
from . import figures
from .blocks import Bars, BarSeries, Block, Cell, ColourRole, Section, Text, TextTable
from .figures import as_shown, baseline_name, figure, goal_figure, goal_heading, sign_of

IN_ANOTHER_TOOL = "In another tool"
_PREPARATION = (
    "The models are scikit-learn's. Categories are one-hot encoded, blanks get the median, "
    "and numbers are standardised, in the same way for both sides."
)


def other_tool_section(run: Run) -> Section:
    scores = run.usual_models
    blocks: list[Block]
    if scores is None:
        blocks = [Text("Five usual models are being trained on the original and the balanced rows…", "aside")]
    elif isinstance(scores, NoScores):
        blocks = [Text(scores.reason, "warning")]
    else:
        goal = run.recipe.goal
        asides = [_PREPARATION, *scores.notes]
        if run.resampled.class_weights is not None:
            asides.append("All but the neighbours model, which takes none, are given the rows' weights.")
        blocks = [
            Text(" ".join(other_tool_findings(run, scores))),
            _chart(scores, goal),
            other_tool_table(scores, goal),
            Text(" ".join(asides), "aside"),
        ]
    return Section(IN_ANOTHER_TOOL, blocks)


def other_tool_findings(run: Run, scores: UsualScores) -> list[str]:
    goal = run.recipe.goal
    metric = metrics.goal_title(goal)
    before = goal_figure(scores.mean.original, goal)
    after = goal_figure(scores.mean.balanced, goal)
    guessing = baseline_name(scores.baseline)
    guessing_score = goal_figure(scores.baseline.score.value, goal)
    sentences = [
        "Five usual models were trained on the original and on the balanced rows, left at their default "
        f"settings and threshold, and scored {scores.method}.",
        f"Their mean {metric} went from {before} to {after}.",
        true_change(scores.mean, goal),
    ]
    if scores.gain_is_hollow:
        sentences.append(
            f"That does not count as a gain, since it is not clearly better than {guessing}, which gives "
            f"{guessing_score} with no model at all."
        )
    else:
        sentences.append(f"With no model at all, {guessing} gives {guessing_score}.")
    return sentences


def true_change(difference: Difference, goal: Goal) -> str:
    if difference.is_identical:
        return "The results are identical."
    gain = as_shown(difference.gain, goal)
    low, high = (str(figures.goal_change(end, goal)) for end in (gain.low, gain.high))
    if low == high == figure(0, signed=True):
        return "The results are identical to three decimals."
    if gain.low <= 0 <= gain.high:
        return f"The true change is probably between {low} and {high}, so it could be luck."
    return f"The true change is probably between {low} and {high}."


def _by_title(scores: UsualScores) -> dict[str, Difference]:
    by_title = {USUAL_MODELS[name]: difference for name, difference in scores.by_model.items()}
    return by_title | {"Mean of the five": scores.mean}


def other_tool_table(scores: UsualScores, goal: Goal) -> TextTable:
    rows: list[list[Cell]] = []
    for title, difference in _by_title(scores).items():
        gain = as_shown(difference.gain, goal)
        before = figures.goal_score(difference.original, goal)
        after = figures.goal_score(difference.balanced, goal)
        interval: Cell = "identical" if difference.is_identical else figures.change_interval(gain, goal)
        rows.append([title, before, after, figures.goal_change(gain.value, goal), interval])
    return TextTable([goal_heading(goal), "Original rows", "Balanced rows", "Change", "95% interval"], rows)


def _chart(scores: UsualScores, goal: Goal) -> Bars:
    def series(name: str, values: list[float], colour_role: ColourRole) -> BarSeries:
        # Kappa can be negative. Its bar is then empty, and its label tells.
        lengths = [max(0.0, sign_of(goal) * value) for value in values]
        return BarSeries(name, lengths, [figures.goal_score(value, goal) for value in values], colour_role)

    by_title = _by_title(scores)
    original = series("Original rows", [difference.original for difference in by_title.values()], "before")
    balanced = series("Balanced rows", [difference.balanced for difference in by_title.values()], "after")
    return Bars(f"{goal_heading(goal)} at default settings", list(by_title), [original, balanced])
