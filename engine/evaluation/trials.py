"""Fits and scores candidates fold by fold. All share the same folds, so their scores pair up."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints
from ..errors import UserError
from ..models.calibration import Calibration, fit_member_weights, pool
from ..models.fitted import member_log_probabilities
from ..models.threshold import DecisionRule, tune
from ..models.training import FoldFit, fit_fold
from ..models.training_set import Fold, TrainingSet
from ..models.usual import UsualSettings, fit_usual_models
from ..progress import Progress, in_parallel
from ..recipe import Recipe
from ..sampling.config import SamplerConfig
from ..sampling.counts import wanted_counts
from ..sampling.task import NeighbourCache
from ..synthesis.resampled import ResampledRows
from .intervals import Z_95, BootstrapScore, mean_score
from .leaderboard import USUAL, Candidate, Entry, Leaderboard
from .other_tool import scores_at_default_threshold
from .predicting import held_out_rows
from .scorer import Baseline, Scorer
from .signal import Signal, judge_signal
from .verdict import unbeaten_baseline

_NEGLIGIBLE = 0.005
"""As a share of the leader's score. A smaller lead is a tie, however sure."""
_Z_90_ONE_SIDED = 1.28
"""A candidate is dropped once it has less than a one in ten chance of changing the answer."""
_LIGHT_SETTINGS = UsualSettings(trees=11, rounds=25, learning_rate=0.3)
"""For the usual models, which a search fits dozens of times. An odd number of trees cannot tie."""


class Trials:
    def __init__(
        self,
        training: TrainingSet,
        folds: list[Fold],
        counts: Ints,
        recipe: Recipe,
        threshold_movable: bool,
        has_suspects: bool,
        progress: Progress,
    ) -> None:
        """`training` may be a sample. `counts` are those of all the training rows, which the ratios are for."""
        self.training = training
        self.folds = folds
        self.first_fits: list[FoldFit] = []
        """Those of the first candidate. The others' classifiers are let go, to save memory."""
        self._counts = counts
        self._recipe = recipe
        self._threshold_movable = threshold_movable
        self._has_suspects = has_suspects
        self._progress = progress
        self._caches = [NeighbourCache(fold.training) for fold in self.folds]
        self._log_probabilities: dict[Candidate, list[Floats]] = {}
        self._failures: dict[Candidate, str] = {}
        self._scorers: dict[int, Scorer] = {}
        self._baselines: dict[int, list[Baseline]] = {}
        self._signal: Signal | None = None
        self._probabilities: dict[tuple[Candidate, int], Floats] = {}
        self._pr_aucs: dict[tuple[Candidate, int], BootstrapScore] = {}
        self._scores: dict[tuple[Candidate, int], BootstrapScore] = {}

    def folds_done(self, candidate: Candidate) -> int:
        return len(self._log_probabilities.get(self._fitted_as(candidate), []))

    def _alive(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        return [candidate for candidate in dict.fromkeys(candidates) if candidate not in self._failures]

    def run(self, candidates: Iterable[Candidate], n_folds: int, after_each: Callable[[], None]) -> None:
        """Brings each candidate up to this many folds."""
        jobs = []
        for candidate in self._alive(candidates):
            done = len(self._log_probabilities.setdefault(candidate, []))
            jobs += [(candidate, fold) for fold in range(done, min(n_folds, len(self.folds)))]
        first_candidate = next(iter(self._log_probabilities), None)
        for (candidate, _), outcome in zip(jobs, in_parallel(self._fit, jobs, self._progress), strict=True):
            if isinstance(outcome, str):
                self._failures[candidate] = outcome
                continue
            self._log_probabilities[candidate].append(outcome.log_probabilities)
            if candidate == first_candidate:
                self.first_fits.append(outcome)
            after_each()

    def _fit(self, job: tuple[Candidate, int]) -> FoldFit | str:
        """The fit, or why it failed: one candidate's failure must not cost the others' results."""
        candidate, fold = job
        recipe = candidate.recipe(self._recipe)
        try:
            wanted = wanted_counts(self._counts, self.training.classes, recipe)
            resampled = SamplerConfig(recipe, self._counts, wanted).resample(
                self._caches[fold], self._progress
            )
            if candidate.model == USUAL:
                return self._fit_usual_models(self.folds[fold], resampled)
            return fit_fold(candidate.model, self.folds[fold], resampled, recipe, self._progress)
        except UserError as error:
            return str(error)
        except Exception as error:
            return f"{type(error).__name__}: {error}"

    def _fit_usual_models(self, fold: Fold, resampled: ResampledRows | None) -> FoldFit:
        settings = _LIGHT_SETTINGS.for_classes(self.training.averaging.n_classes)
        progress = self._progress.quiet()
        [pipeline] = fit_usual_models(fold.training, [resampled], settings, self._recipe.seed, progress)
        return FoldFit(fold, pipeline, member_log_probabilities([pipeline], fold.held_out, progress))

    def _fitted_as(self, candidate: Candidate) -> Candidate:
        """One fit serves a candidate at a tuned threshold and at one half."""
        return replace(candidate, tuned=self._threshold_movable)

    def _held_out(self, n_folds: int) -> TrainingSet:
        return held_out_rows(self.training, self.folds[:n_folds])

    def _scorer(self, n_folds: int) -> Scorer:
        if n_folds not in self._scorers:
            self._scorers[n_folds] = Scorer.of(self._held_out(n_folds))
        return self._scorers[n_folds]

    def _by_member(self, candidate: Candidate, n_folds: int) -> Floats:
        """Its log-probabilities on the first folds, as (members, rows, classes)."""
        return np.concatenate(self._log_probabilities[self._fitted_as(candidate)][:n_folds], axis=1)

    def _out_of_fold(self, candidate: Candidate, n_folds: int) -> Floats:
        """Its probabilities on the first folds."""
        key = self._fitted_as(candidate), n_folds
        if key not in self._probabilities:
            by_member = self._by_member(candidate, n_folds)
            weights = fit_member_weights(by_member, self._scorer(n_folds).labels)
            self._probabilities[key] = pool(by_member, weights)
        return self._probabilities[key]

    def score(self, candidate: Candidate, n_folds: int) -> BootstrapScore:
        """On the goal, over the first folds."""
        if (candidate, n_folds) not in self._scores:
            self._scores[candidate, n_folds] = self._new_score(candidate, n_folds)
        return self._scores[candidate, n_folds]

    def _new_score(self, candidate: Candidate, n_folds: int) -> BootstrapScore:
        scorer, goal = self._scorer(n_folds), self._recipe.goal
        if candidate.model == USUAL:
            return mean_score(scores_at_default_threshold(self._by_member(candidate, n_folds), scorer, goal))
        probabilities = self._out_of_fold(candidate, n_folds)
        predicted = probabilities.argmax(axis=1)
        if candidate.tuned:
            predicted = self._predict_tuned(probabilities, n_folds)
        return scorer.goal(goal, probabilities, predicted)

    def _baselines_on(self, n_folds: int) -> list[Baseline]:
        if n_folds not in self._baselines:
            self._baselines[n_folds] = self._scorer(n_folds).baselines(self._recipe.goal)
        return self._baselines[n_folds]

    def _unbeaten(self, candidate: Candidate, n_folds: int) -> Baseline | None:
        score = self.score(candidate, n_folds)
        return unbeaten_baseline(score, self._baselines_on(n_folds), self._recipe.goal)

    def _judge_signal(self) -> Signal:
        """By the first candidate alone. The best of many would seem to find something in noise."""
        n_folds = len(self.folds)
        first = next(iter(self._log_probabilities))
        if self._signal is None and self.folds_done(first) == n_folds:
            out_of_fold = self._out_of_fold(first, n_folds)
            self._signal = judge_signal(out_of_fold, self._held_out(n_folds), self._has_suspects)
        return self._signal or "some"

    def _is_hollow(self, candidate: Candidate, n_folds: int) -> bool:
        """At the default threshold, rebalancing raises F1 even on pure noise."""
        if self._recipe.predict_in == "here" or candidate.strategy == "none":
            return False
        return self._unbeaten(candidate, n_folds) is not None

    def _pr_auc(self, candidate: Candidate, n_folds: int) -> BootstrapScore:
        if (candidate, n_folds) not in self._pr_aucs:
            probabilities = self._out_of_fold(candidate, n_folds)
            self._pr_aucs[candidate, n_folds] = self._scorer(n_folds).pr_auc(probabilities)
        return self._pr_aucs[candidate, n_folds]

    def _leads(self, candidate: Candidate, other: Candidate, n_folds: int) -> list[BootstrapScore]:
        """The paired differences that must all be beyond chance for the candidate to beat the other.

        Between tuned thresholds, a lead on the goal with none in ranking is only a luckier threshold.
        """
        leads = [self.score(candidate, n_folds) - self.score(other, n_folds)]
        if candidate.tuned and other.tuned:
            leads.append(self._pr_auc(candidate, n_folds) - self._pr_auc(other, n_folds))
        return leads

    def _predict_tuned(self, raw: Floats, n_folds: int) -> Ints:
        """Each fold's threshold comes from the other folds, or tuning would flatter the score."""
        rows, averaging, goal = self._held_out(n_folds), self.training.averaging, self._recipe.goal
        probabilities = Calibration.fit(raw, rows.labels, averaging.stands_for).apply(raw)
        parts: Ints = np.repeat(np.arange(n_folds), [len(fold.held_out) for fold in self.folds[:n_folds]])
        if n_folds == 1:
            # With no other fold, each half of this one tunes the threshold for the other.
            parts = rows.groups % 2
        predicted = np.empty(len(rows), dtype=np.int64)
        for part in np.unique(parts):
            own, others = np.flatnonzero(parts == part), np.flatnonzero(parts != part)
            rule = DecisionRule(averaging)
            if len(others):
                tuning = rows.take(others)
                rule = tune(probabilities[others], tuning.labels, goal, averaging, amounts=tuning.amounts)
            predicted[own] = rule.predict(probabilities[own], rows.take(own).amounts)
        return predicted

    def best_first(self, candidates: Iterable[Candidate], n_folds: int) -> list[Candidate]:
        """On a fold or two a tuned score is mostly luck, so ranking quality, which is steadier, counts as much."""
        alive = self._alive(candidates)
        if not alive:
            return []
        merits = _standardised([self.score(candidate, n_folds).value for candidate in alive])
        if self._threshold_movable:
            merits += _standardised([self._pr_auc(candidate, n_folds).value for candidate in alive])
        return [alive[index] for index in np.argsort(-merits, kind="stable")]

    def could_replace(self, candidate: Candidate, recommended: Candidate, n_folds: int) -> bool:
        """Whether it may yet be recommended, judging by its first folds (stochastic curtailment)."""
        share_seen = n_folds / len(self.folds)
        # Both in standard errors on the folds so far.
        final_margin = Z_95 * np.sqrt(share_seen)
        possible_gain = _Z_90_ONE_SIDED * np.sqrt(1 - share_seen)
        leads = self._leads(candidate, recommended, n_folds)
        if candidate.preference < recommended.preference:
            # It would be preferred in a tie, so it need only avoid a clear defeat.
            return any(lead.value >= -(final_margin + possible_gain) * lead.error for lead in leads)
        return all(lead.value >= (final_margin - possible_gain) * lead.error for lead in leads)

    def _clearly_beats(self, candidate: Candidate, other: Candidate, n_folds: int) -> bool:
        leads = self._leads(candidate, other, n_folds)
        is_negligible = leads[0].value <= _NEGLIGIBLE * abs(self.score(candidate, n_folds).value)
        return not is_negligible and all(lead.value > Z_95 * lead.error for lead in leads)

    def _lists_both_thresholds(self, candidate: Candidate) -> bool:
        """For the rows as they are, that shows what the threshold alone does."""
        if candidate.strategy != "none" or candidate.model == USUAL:
            return False
        return candidate.model == self._recipe.model or not candidate.model_details.balances_itself

    def leaderboard(self) -> Leaderboard:
        folds_of: dict[Candidate, int] = {}
        for candidate in self._alive(self._log_probabilities):
            if n_folds := self.folds_done(candidate):
                folds_of[candidate] = n_folds
                if self._lists_both_thresholds(candidate):
                    folds_of[replace(candidate, tuned=not candidate.tuned)] = n_folds
        scores = {candidate: self.score(candidate, n_folds) for candidate, n_folds in folds_of.items()}
        ranked = sorted(folds_of, key=lambda candidate: (-folds_of[candidate], -scores[candidate].value))
        hollow = {candidate for candidate in ranked if self._is_hollow(candidate, folds_of[candidate])}
        usable = [
            candidate
            for candidate in ranked
            if candidate not in hollow and (self._threshold_movable or not candidate.tuned)
        ]
        tied = [candidate for candidate in usable if folds_of[candidate] == folds_of[usable[0]]]
        # Whatever scores above a candidate that ties with the leader ties too.
        while tied and self._clearly_beats(usable[0], tied[-1], folds_of[usable[0]]):
            tied.pop()
        entries = [
            Entry(
                candidate,
                scores[candidate].estimate(),
                folds_of[candidate],
                complete=folds_of[candidate] == len(self.folds),
                tied=candidate in tied,
                hollow=candidate in hollow,
            )
            for candidate in ranked
        ]
        entries += [
            Entry(candidate, None, folds=0, complete=False, failure=failure)
            for candidate, failure in self._failures.items()
        ]
        unbeaten = self._unbeaten(usable[0], folds_of[usable[0]]) if usable else None
        signal = self._judge_signal()
        return Leaderboard(
            tuple(entries),
            self._threshold_movable,
            len(self.training),
            baselines=tuple(self._baselines_on(len(self.folds))),
            unbeaten=unbeaten,
            n_classes=len(self.training.counts),
            signal="some" if signal == "none" and unbeaten is None else signal,
        )


def _standardised(scores: Sequence[float]) -> Floats:
    return np.array(scores) / (np.std(scores) or 1.0)
