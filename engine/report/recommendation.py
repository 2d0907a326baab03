"""The outcome of a comparison, in words."""

from .. import words
from ..evaluation.leaderboard import USUAL, Candidate, Entry, Leaderboard
from ..evaluation.other_tool import UsualScores
from ..evaluation.verdict import Difference
from ..models import metrics
from ..recipe import Goal, ratio_text
from ..runs import Run
from ..sampling.registry import STRATEGIES
from .figures import goal_figure, guessing_name

_FOR_ANOTHER_TOOL = (
    "That holds where the threshold is tuned. For a tool left at its defaults, guided rows are often better: "
    "to find out, search again for predictions made elsewhere."
)


def describe(candidate: Candidate) -> str:
    rows = STRATEGIES[candidate.strategy].title
    if candidate.ratio:
        rows = f"{rows} to {ratio_text(candidate.ratio)}"
    if candidate.model == USUAL:
        return rows
    return f"{rows}, with {candidate.model_details.in_sentence}"


def standing(entry: Entry, leaderboard: Leaderboard) -> str:
    if entry.failure:
        return f"Failed: {entry.failure}"
    if entry is leaderboard.recommended:
        return "Recommended" if leaderboard.finished else "Leading"
    if not entry.complete:
        folds = words.count(entry.folds, "fold")
        return f"Dropped after {folds}" if leaderboard.finished else f"So far, after {folds}"
    if entry.hollow:
        return f"Not clearly above {guessing_name(leaderboard.n_classes)}"
    return "Tied with the best" if entry.tied else ""


def recommendation(leaderboard: Leaderboard, goal: Goal, run: Run | None = None) -> list[str]:
    """The answer of a comparison, then its reasons. `run` is the recommended candidate, run in full."""
    best = leaderboard.recommended
    if best is None or best.score is None:
        return ["No candidate has been scored."]

    sentences = [
        _what_to_use(best.candidate, run),
        _training_score(best, best.score.value, leaderboard, goal),
    ]
    if leaderboard.guessing is not None:
        sentences += _baselines(best, leaderboard.guessing, leaderboard, goal)
    if run and (final := _final_score(best.candidate, run)):
        method, difference = final
        sentences.append(
            f"Scored {method}, the recommendation gives {goal_figure(difference.balanced, goal)}."
        )

    alternative = leaderboard.best_rebalancing
    if alternative and alternative.score and not best.candidate.meets_a_ratio:
        candidate = describe(alternative.candidate)
        score = goal_figure(alternative.score.value, goal)
        sentences.append(f"If you need a balanced file anyway, the best is {candidate} ({score}).")
        if leaderboard.threshold_movable:
            sentences.append(_FOR_ANOTHER_TOOL)
    return sentences


def _final_score(candidate: Candidate, run: Run) -> tuple[str, Difference] | None:
    """How the candidate was scored when it was run in full, and the outcome."""
    if candidate.model == USUAL:
        scores = run.usual_models
        return (scores.method, scores.mean) if isinstance(scores, UsualScores) else None
    if not run.scored:
        return None
    return run.scored.method, run.scored.tuned if candidate.tuned else run.scored.untuned


def _baselines(best: Entry, guessing: float, leaderboard: Leaderboard, goal: Goal) -> list[str]:
    """What a file for another tool has to beat."""
    sentences = []
    as_it_is = Candidate("none", None, best.candidate.model, tuned=False)
    for entry in leaderboard.entries:
        if entry.score and entry.candidate == as_it_is and entry is not best:
            sentences.append(f"Without rebalancing it is {goal_figure(entry.score.value, goal)}.")
    name = guessing_name(leaderboard.n_classes)
    sentences.append(f"With no model at all, {name} gives {goal_figure(guessing, goal)}.")
    return sentences


def _what_to_use(candidate: Candidate, run: Run | None) -> str:
    if candidate.strategy != "none":
        return f"Use {describe(candidate)}."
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
