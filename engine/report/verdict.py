"""The findings, in an analyst's words."""

from dataclasses import dataclass

from .. import words
from ..evaluation.evaluate import Evaluation, NoScores
from ..evaluation.intervals import Estimate
from ..evaluation.leaderboard import Candidate, Entry, Leaderboard
from ..evaluation.verdict import Difference, Effect
from ..models import metrics
from ..models.catalogue import MODELS
from ..recipe import Goal, ratio_text
from ..runs import Run, RunPlan
from ..sampling.counts import weighs_by_cost
from ..sampling.registry import STRATEGIES
from .blocks import Tone

_HEADLINES = {
    "helped": "Rebalancing helped.",
    "hurt": "Rebalancing hurt. The original rows give the better model.",
    "unclear": "Rebalancing made no clear difference.",
}
_VISIBLE_GAIN = 0.02


@dataclass(frozen=True)
class Verdict:
    effect: Effect
    headline: str
    findings: tuple[str, ...]
    warnings: tuple[str, ...] = ()

    @property
    def tone(self) -> Tone:
        return "good" if self.effect == "helped" else "bad" if self.effect == "hurt" else "lead"

    @property
    def text(self) -> str:
        return " ".join([self.headline, *self.findings, *self.warnings])


def sign_of(goal: Goal) -> int:
    """Costs are negative inside the engine, so that higher is always better. Users see them positive."""
    return -1 if goal.metric == "cost" else 1


def as_shown(estimate: Estimate, goal: Goal) -> Estimate:
    return estimate.negated() if sign_of(goal) < 0 else estimate


def figure(value: float, signed: bool = False) -> str:
    return f"{round(value, 3) + 0.0:{'+' * signed},.{3 if abs(value) <= 1 else 2}f}"


def run_title(run: Run) -> str:
    strategy, recipe = run.plan.strategy, run.recipe
    if strategy.aim == "nothing":
        return strategy.title
    if weighs_by_cost(recipe):
        return f"{strategy.title} by cost"
    return f"{strategy.title} to {'chosen counts' if recipe.counts else ratio_text(recipe.ratio)}"


def forecast(plan: RunPlan) -> list[str]:
    """What a run will do, for the review before it."""
    strategy, dataset = plan.strategy, plan.dataset
    changes = plan.wanted - plan.before
    added, removed = changes[changes > 0].sum(), -changes[changes < 0].sum()
    steps = [
        "adds "
        f"{words.count(added, 'new row' if strategy.makes_rows else 'copy', '' if strategy.makes_rows else 'copies')}"
    ] * bool(added)
    steps += [
        f"{'averages away' if strategy.aim == 'shrink' and strategy.makes_rows else 'removes'} "
        f"{words.count(removed, 'real row')}"
    ] * bool(removed)
    action = (
        f"{strategy.title} {words.listing(steps)}, giving "
        f"{words.count(plan.rows_after)}{' before cleaning' * bool(strategy.cleaner)}."
    )
    sentences = [action if steps and strategy.aim != "weigh" else f"{strategy.title}. {strategy.does}"]
    if left_out := len(dataset.table) - len(dataset.classes.rows):
        sentences.append(f"Left out, with no class or on request: {words.count(left_out)}.")
    if plan.recipe.threshold is not None:
        sentences.append(f"The recipe's threshold of {plan.recipe.threshold:.3g} is used.")
    predictors = words.count(len(dataset.predictors), "predictor")
    return [
        *sentences,
        f"A model learns {words.quoted(dataset.target.name)} from {predictors}, with and without "
        "rebalancing, to see whether it helps.",
    ]


def verdict_on(run: Run) -> Verdict:
    warnings = []
    if suspects := run.dataset.suspects:
        warnings.append(
            "Still in use, and suspiciously good at predicting the class: "
            f"{words.names((column_role.name for column_role in suspects), 20)}. "
            "If a column is only known after the outcome, these scores are too high."
        )
    found = run.scored
    if found is None:
        reason = run.evaluation.reason if isinstance(run.evaluation, NoScores) else "No model was trained."
        return Verdict("unclear", "The rows are ready, but there are no scores.", (reason,), tuple(warnings))

    goal, classes = run.recipe.goal, run.dataset.classes
    caught, missed, _ = metrics.tallies(found.scores["original"].confusion, found.rule.averaging)
    cases = (
        f"of {words.quoted(classes.labels[classes.positive])}"
        if found.rule.averaging.binary
        else "of the rarer classes"
    )
    opening = f"Scored {found.method}, with {words.count(caught + missed, 'real case')} {cases}."
    if run.recipe.strategy == "none":
        findings = [
            opening,
            f"At the usual threshold, the model {_tally(found, 'original')}. With a tuned one, it "
            f"{_tally(found, 'original_tuned')}.",
        ]
        return Verdict(
            "unclear",
            "The rows were not rebalanced; only the threshold was tuned.",
            tuple(findings),
            tuple(warnings),
        )

    gain = as_shown(found.tuned.gain, goal)
    findings = [
        f"{opening} With tuned thresholds, the model trained on the balanced rows "
        f"{_tally(found, 'balanced_tuned')}. "
        f"The one trained on the original rows {_tally(found, 'original_tuned')}.",
        f"{words.capital(metrics.goal_title(goal))} went {_change(found.tuned, goal)}. "
        "The true change "
        f"is probably between {figure(gain.low, True)} and {figure(gain.high, True)}"
        + (", so it could be luck." if gain.low <= 0 <= gain.high else "."),
    ]
    if (
        found.tuned.effect != "helped"
        and goal.metric != "pr_auc"
        and found.untuned.gain.value > _VISIBLE_GAIN
    ):
        matched = found.tuned.original >= found.untuned.balanced - _VISIBLE_GAIN
        reached = figure(sign_of(goal) * found.tuned.original)
        findings.append(
            f"At the usual threshold of 0.5 it went {_change(found.untuned, goal)}, but a gain there alone "
            + (
                f"is a threshold effect: the original rows reach {reached} just by moving the threshold."
                if matched
                else "counts as a threshold effect, since rebalancing gives one even on pure noise."
            )
        )
    return Verdict(found.tuned.effect, _HEADLINES[found.tuned.effect], tuple(findings), tuple(warnings))


def _change(difference: Difference, goal: Goal) -> str:
    return (
        f"from {figure(sign_of(goal) * difference.original)} to {figure(sign_of(goal) * difference.balanced)}"
    )


def _tally(found: Evaluation, result: str) -> str:
    caught, missed, alarms = (
        round(float(part)) for part in metrics.tallies(found.scores[result].confusion, found.rule.averaging)
    )
    return f"caught {caught:,} and missed {missed:,}, with {words.count(alarms, 'false alarm')}"


def accuracy_paradox(run: Run, found: Evaluation) -> str:
    lazy, real = (
        found.scores[name].overall["accuracy"].value for name in ("always_common", "balanced_tuned")
    )
    common = run.dataset.classes.labels[found.predictions["always_common"].predicted[0]]
    return (
        f"Why accuracy misleads: always saying {words.quoted(common)} is right for {words.percent(lazy)} of "
        "these rows, "
        f"yet finds no other class. The tuned model is right for {words.percent(real)}. Judge by cases "
        "caught and false alarms."
    )


def reconciliation(run: Run) -> str:
    balanced, split = run.resampled, run.plan.split
    read, kept, test = len(run.dataset.table), int(balanced.kept_mask.sum()), len(split.test)
    removed, copies, made = len(split.training) - kept, len(balanced.copies), len(balanced.made)
    added = (
        words.listing([f"{count:,} {sort}" for count, sort in ((copies, "copied"), (made, "new")) if count])
        or "none added"
    )
    return (
        f"{read:,} rows read = {kept:,} kept + {test:,} test + {removed:,} removed + "
        f"{read - kept - test - removed:,} left out. "
        f"{kept:,} kept + {added} = {words.count(kept + copies + made, 'balanced row')}."
    )


def describe(candidate: Candidate) -> str:
    ratio = f" to {ratio_text(candidate.ratio)}" if candidate.ratio else ""
    return f"{STRATEGIES[candidate.strategy].title}{ratio}, with {MODELS[candidate.model].in_sentence}"


def standing(entry: Entry, board: Leaderboard) -> str:
    if entry.failure:
        return f"Failed: {entry.failure}"
    if entry is board.recommended:
        return "Recommended" if board.finished else "Leading"
    if not entry.complete:
        return f"{'Dropped' if board.finished else 'So far,'} after {words.count(entry.folds, 'fold')}"
    return "Tied with the best" if entry.tied else ""


def recommendation(board: Leaderboard, goal: Goal, run: Run | None = None) -> list[str]:
    """The answer of a comparison. `run` is the recommended line, run in full."""
    best, rebalancing, measure = board.recommended, board.best_rebalancing, metrics.goal_title(goal)
    if best is None or best.score is None:
        return ["No candidate has been scored."]
    if best.candidate.strategy != "none":
        answer = f"Use {describe(best.candidate)}."
    else:
        threshold = run.recipe.threshold if run else None
        tuned = f" and a threshold of {threshold:.3g}" if threshold is not None else " and a tuned threshold"
        answer = (
            f"Do not rebalance. Use {MODELS[best.candidate.model].in_sentence}{tuned * best.candidate.tuned}."
        )
    ties = sum(entry.tied for entry in board.entries) - 1
    tried = f"Its {measure} on training folds is {figure(sign_of(goal) * best.score.value)}"
    tried += f", and it is the simplest of {ties + 1} that tie for first place." if ties > 0 else "."
    if run and run.scored:
        difference = run.scored.tuned if best.candidate.tuned else run.scored.untuned
        tried += f" Scored {run.scored.method}, it is {figure(sign_of(goal) * difference.balanced)}."
    sentences = [answer, tried]
    if (
        rebalancing
        and rebalancing.score
        and rebalancing is not best
        and STRATEGIES[best.candidate.strategy].aim in ("nothing", "weigh")
    ):
        sentences.append(
            f"If you need a balanced file anyway, the best is {describe(rebalancing.candidate)} "
            f"({figure(sign_of(goal) * rebalancing.score.value)})."
        )
    return sentences
