"""Page one's answer for the two uses of the rows: an export for another tool, and scoring here."""

from ..arrays import Floats
from ..evaluation.evaluate import Evaluation
from ..evaluation.other_tool import UsualScores
from ..evaluation.verdict import Difference, Effect
from ..models import metrics
from ..runs import Run
from ..words import whole_percent
from .blocks import Bars, BarSeries, ColourRole, Figure, Text
from .figures import EFFECT_TONES, baseline_name, goal_figure

_ONE_PERCENT = 0.01
_VERBS: dict[Effect, str] = {"helped": "helps", "hurt": "hurts", "unclear": "makes no clear difference"}


def headline(run: Run, evaluation: Evaluation) -> Text:
    """One sentence for both uses. It has the colour of good or bad news only if the news is not mixed."""
    if run.recipe.strategy == "none" and run.recipe.holds_a_threshold:
        return Text("The rows were not rebalanced, and are flagged at the chosen threshold.", "lead")
    if run.recipe.strategy == "none":
        return Text("The rows were not rebalanced; only the threshold was tuned.", "lead")

    here, scores = _verb(evaluation.tuned), run.usual_models
    if run.awaits_usual_models:
        return Text(f"Rebalancing {here} here in EvenSheet. Still checking another tool…", "lead")
    if not isinstance(scores, UsualScores):
        return Text(f"Rebalancing {here} here in EvenSheet.", EFFECT_TONES[evaluation.tuned.effect])

    elsewhere = "does not clearly help" if scores.gain_is_hollow else _verb(scores.mean)
    if elsewhere == here:
        return Text(
            f"Rebalancing {here}, in another tool and here in EvenSheet.", EFFECT_TONES[scores.effect]
        )
    link = "but" if "helped" in (scores.effect, evaluation.tuned.effect) else "and"
    return Text(f"Rebalancing {elsewhere} in another tool, {link} {here} here in EvenSheet.", "lead")


def _verb(difference: Difference) -> str:
    return "changes nothing" if difference.is_identical else _VERBS[difference.effect]


def _elsewhere(run: Run) -> str:
    if run.resampled.class_weights is not None:
        return "Exported to another tool, with row weights"
    return "Exported to another tool, at its defaults"


def _here(run: Run) -> str:
    return f"Scoring here, with {'the chosen' if run.recipe.holds_a_threshold else 'a tuned'} threshold"


def _confusions_here(evaluation: Evaluation) -> tuple[Floats, Floats]:
    return evaluation.scores["original_tuned"].confusion, evaluation.scores["balanced_tuned"].confusion


def _share(share: float) -> Figure:
    """With a decimal where it would otherwise read as none or all."""
    return Figure(share, decimals=int(0 < min(share, 1 - share) < _ONE_PERCENT), percent=True)


def use_charts(run: Run, evaluation: Evaluation) -> list[Bars]:
    """One for each use, on one scale. Both shares are shown, since either rises at the other's expense."""

    def series(name: str, confusion: Floats, colour_role: ColourRole) -> BarSeries:
        shares = metrics.flag_shares(confusion, evaluation.rule.averaging)
        return BarSeries(name, shares, [_share(share) for share in shares], colour_role)

    def chart(title: str, original: Floats, balanced: Floats) -> Bars:
        sides = [series("Original rows", original, "before"), series("Balanced rows", balanced, "after")]
        return Bars(title, ["Cases caught", "Flags that are right"], sides, full_length=1)

    here = chart(_here(run), *_confusions_here(evaluation))
    if isinstance(run.usual_models, UsualScores):
        return [chart(_elsewhere(run), *run.usual_models.confusions), here]
    return [here]


def use_sentences(run: Run, evaluation: Evaluation) -> list[str]:
    """What lies behind the headline, in the same words for each use."""
    goal = run.recipe.goal

    def change(difference: Difference, confusions: tuple[Floats, Floats]) -> str:
        if difference.is_identical:
            return "the results are identical."
        if goal.metric == "cost":
            before, after = goal_figure(difference.original, goal), goal_figure(difference.balanced, goal)
            return f"the cost goes from {before} to {after} a row."
        (recall_before, precision_before), (recall, precision) = (
            map(whole_percent, metrics.flag_shares(confusion, evaluation.rule.averaging))
            for confusion in confusions
        )
        return (
            f"cases caught go from {recall_before} to {recall}, "
            f"and flags that are right from {precision_before} to {precision}."
        )

    here = f"{_here(run)}: {change(evaluation.tuned, _confusions_here(evaluation))}"
    scores = run.usual_models
    if not isinstance(scores, UsualScores):
        return [here]
    elsewhere = f"{_elsewhere(run)} (five usual models): {change(scores.mean, scores.confusions)}"
    if scores.gain_is_hollow:
        elsewhere += f" That does not clearly beat {baseline_name(scores.baseline)}."
    return [elsewhere, here]
