"""The outcome of a comparison, in words."""

from .. import words
from ..evaluation.leaderboard import Candidate, Entry, Leaderboard
from ..models import metrics
from ..models.catalogue import MODELS
from ..recipe import Goal, ratio_text
from ..runs import Run
from ..sampling.registry import STRATEGIES
from .figures import goal_figure


def describe(candidate: Candidate) -> str:
    strategy = STRATEGIES[candidate.strategy].title
    model = MODELS[candidate.model].in_sentence
    if candidate.ratio:
        return f"{strategy} to {ratio_text(candidate.ratio)}, with {model}"
    return f"{strategy}, with {model}"


def standing(entry: Entry, leaderboard: Leaderboard) -> str:
    if entry.failure:
        return f"Failed: {entry.failure}"
    if entry is leaderboard.recommended:
        return "Recommended" if leaderboard.finished else "Leading"
    if not entry.complete:
        folds = words.count(entry.folds, "fold")
        return f"Dropped after {folds}" if leaderboard.finished else f"So far, after {folds}"
    return "Tied with the best" if entry.tied else ""


def recommendation(leaderboard: Leaderboard, goal: Goal, run: Run | None = None) -> list[str]:
    """The answer of a comparison, then its reasons. `run` is the recommended candidate, run in full."""
    best = leaderboard.recommended
    if best is None or best.score is None:
        return ["No candidate has been scored."]

    evidence = _training_score(best.score.value, leaderboard, goal)
    if run and run.scored:
        difference = run.scored.tuned if best.candidate.tuned else run.scored.untuned
        final_score = goal_figure(difference.balanced, goal)
        evidence += f" Scored {run.scored.method}, it is {final_score}."
    sentences = [_what_to_use(best.candidate, run), evidence]

    alternative = leaderboard.best_rebalancing
    if alternative and alternative.score and not best.candidate.meets_a_ratio:
        candidate = describe(alternative.candidate)
        score = goal_figure(alternative.score.value, goal)
        sentences.append(f"If you need a balanced file anyway, the best is {candidate} ({score}).")
    return sentences


def _what_to_use(candidate: Candidate, run: Run | None) -> str:
    if candidate.strategy != "none":
        return f"Use {describe(candidate)}."
    model = MODELS[candidate.model].in_sentence
    if not candidate.tuned:
        return f"Do not rebalance. Use {model}."
    if run and run.recipe.threshold is not None:
        return f"Do not rebalance. Use {model} and a threshold of {run.recipe.threshold:.3g}."
    return f"Do not rebalance. Use {model} and a tuned threshold."


def _training_score(value: float, leaderboard: Leaderboard, goal: Goal) -> str:
    metric = metrics.goal_title(goal)
    score = goal_figure(value, goal)
    n_tied = sum(entry.tied for entry in leaderboard.entries)
    if n_tied > 1:
        return (
            f"Its {metric} on training folds is {score}, "
            f"and it is the simplest of {n_tied} that tie for first place."
        )
    return f"Its {metric} on training folds is {score}."
