"""The outcome of a comparison, in words."""

from .. import words
from ..evaluation.leaderboard import USUAL, Candidate, Entry, Leaderboard
from ..evaluation.other_tool import UsualScores
from ..evaluation.scorer import Baseline
from ..evaluation.verdict import Difference
from ..models import metrics
from ..models.catalogue import BLEND
from ..recipe import Goal, ratio_in_words
from ..runs import Run
from ..sampling.registry import STRATEGIES
from .doubts import leaned_on, not_above, predicts_nothing, suspect_warnings, too_good
from .figures import baseline_name, baseline_scores, goal_figure
from .next_step import IF_NO_SIGNAL, IF_TOO_GOOD, if_unbeaten

_FOR_ANOTHER_TOOL = (
    "That holds where the threshold is tuned. For a tool left at its defaults, guided rows are often better: "
    "to find out, search again for predictions made elsewhere."
)


def describe(candidate: Candidate, n_classes: int) -> str:
    rows = STRATEGIES[candidate.strategy].title
    if candidate.ratio:
        rows = f"{rows} to {ratio_in_words(candidate.ratio, n_classes)}"
    if candidate.model == USUAL:
        return rows
    return f"{rows}, with {candidate.model_details.in_sentence}"


def standing(entry: Entry | Baseline, leaderboard: Leaderboard) -> str:
    if isinstance(entry, Baseline):
        is_unbeaten = leaderboard.unbeaten is not None and leaderboard.unbeaten.kind == entry.kind
        return "Not clearly beaten" if is_unbeaten else ""
    if entry.failure:
        return f"Failed: {entry.failure}"
    if entry is leaderboard.recommended and leaderboard.unbeaten:
        return "The model to try"
    if entry is leaderboard.recommended:
        return "Recommended" if leaderboard.finished else "Leading"
    if not entry.complete:
        folds = words.count(entry.folds, "fold")
        return f"Not comparable: {folds}" if leaderboard.finished else f"So far, after {folds}"
    if entry.hollow:
        return "Not clearly above no model"
    return "Tied with the best" if entry.tied else ""


def recommendation(leaderboard: Leaderboard, goal: Goal, run: Run | None = None) -> list[str]:
    """The answer of a comparison, then its reasons. `run` is the recommended candidate, run in full."""
    best = leaderboard.recommended
    if best is None or best.score is None:
        return ["No candidate has been scored."]

    if leaderboard.signal == "none":
        return [
            predicts_nothing(best.candidate.model if len(_models(leaderboard)) == 1 else BLEND),
            *_baselines(best, leaderboard, goal),
            IF_NO_SIGNAL,
        ]

    sentences = [
        *_doubts(best.score.value, leaderboard, goal, run),
        _what_to_use(best.candidate, leaderboard, run),
        _training_score(best, best.score.value, leaderboard, goal),
        *_baselines(best, leaderboard, goal),
    ]
    if leaderboard.unbeaten:
        return [*sentences, if_unbeaten(leaderboard.unbeaten, goal)]
    if run and (final := _final_score(best.candidate, run)):
        method, difference = final
        sentences.append(
            f"Scored {method}, the recommendation gives {goal_figure(difference.balanced, goal)}."
        )
        if run.scored and run.scored.unbeaten:
            sentences.append(f"There it does not clearly beat {baseline_name(run.scored.unbeaten)}.")
    if run:
        sentences += suspect_warnings(run)
    if leaderboard.signal == "too-good":
        return [*sentences, IF_TOO_GOOD]

    alternative = leaderboard.best_rebalancing
    if alternative and alternative.score and not best.candidate.meets_a_ratio:
        candidate = describe(alternative.candidate, leaderboard.n_classes)
        score = goal_figure(alternative.score.value, goal)
        sentences.append(f"If you need a balanced file anyway, the best is {candidate} ({score}).")
        if leaderboard.threshold_movable:
            sentences.append(_FOR_ANOTHER_TOOL)
    return sentences


def _models(leaderboard: Leaderboard) -> set[str]:
    return {entry.candidate.model for entry in leaderboard.entries}


def _doubts(score: float, leaderboard: Leaderboard, goal: Goal, run: Run | None) -> list[str]:
    if leaderboard.signal == "too-good":
        return [too_good(leaned_on(run.scored.importance, run.dataset) if run and run.scored else [])]
    return [not_above(leaderboard.unbeaten, score, goal)] if leaderboard.unbeaten else []


def _final_score(candidate: Candidate, run: Run) -> tuple[str, Difference] | None:
    """How the candidate was scored when it was run in full, and the outcome."""
    if candidate.model == USUAL:
        scores = run.usual_models
        return (scores.method, scores.mean) if isinstance(scores, UsualScores) else None
    if not run.scored:
        return None
    return run.scored.method, run.scored.tuned if candidate.tuned else run.scored.untuned


def _baselines(best: Entry, leaderboard: Leaderboard, goal: Goal) -> list[str]:
    sentences = []
    as_it_is = Candidate("none", None, best.candidate.model, tuned=False)
    for entry in leaderboard.entries:
        if entry.score and entry.candidate == as_it_is and entry is not best and not best.candidate.tuned:
            sentences.append(f"Without rebalancing it is {goal_figure(entry.score.value, goal)}.")
    return [*sentences, baseline_scores(leaderboard.baselines, goal)]


def _what_to_use(candidate: Candidate, leaderboard: Leaderboard, run: Run | None) -> str:
    if leaderboard.unbeaten:
        return f"If you need a model anyway, use this: {describe(candidate, leaderboard.n_classes)}."
    if candidate.strategy != "none":
        return f"Use {describe(candidate, leaderboard.n_classes)}."
    if candidate.model == USUAL:
        return "Do not rebalance. No file was clearly better for a tool left at its defaults."
    model = candidate.model_details.in_sentence
    if not candidate.tuned:
        return f"Do not rebalance. Use {model}."
    if run and run.recipe.threshold is not None:
        return f"Do not rebalance. Use {model} and a threshold of {run.recipe.threshold:.3g}."
    return f"Do not rebalance. Use {model} and a tuned threshold."


def _training_score(best: Entry, value: float, leaderboard: Leaderboard, goal: Goal) -> str:
    metric = metrics.goal_title(goal)
    score = goal_figure(value, goal)
    if best.candidate.model == USUAL:
        sentence = f"The mean {metric} of five usual models, on training folds, is {score}."
    else:
        sentence = f"Its {metric} on training folds is {score}."
    n_tied = sum(entry.tied for entry in leaderboard.entries)
    if n_tied > 1:
        return f"{sentence} It is the simplest of {n_tied} that tie for first place."
    return sentence
