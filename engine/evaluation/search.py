"""Find the best for me: starts from the blend, and then tries only what could still change the answer.

The blend is too slow to meet every strategy, so a quicker *scout* model picks the ones that it should meet.
For predictions that are made elsewhere, the usual models take the part of both.
The search is a fixed sequence of steps, so it repeats exactly. It is never given the test rows.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..models import metrics
from ..models.catalogue import AUTO, BLEND, MODELS, resolve_model
from ..models.training import cross_fit, fit_fold
from ..models.training_set import TrainingSet
from ..progress import Progress, in_parallel
from ..recipe import Recipe
from ..sampling.config import SamplerConfig
from ..sampling.counts import present_ratio, weighs_by_cost
from ..sampling.registry import STRATEGIES
from ..sampling.task import NeighbourCache
from ..synthesis.constraints import learn_constraints
from .leaderboard import SIMPLEST_FIRST, USUAL, Candidate, Leaderboard
from .trials import Trials

Effort = Literal["quick", "normal", "thorough"]

_RATIOS = (20 / 80, 35 / 65, 1.0)
_SMALLEST_CHANGE = 1.1
"""A ratio less than this many times the present one is not worth trying."""
_SCOUT = "boosting"
"""The named model that is most like the blend."""
_GUIDED = "guided"
"""It fits a blend in every fold, so it is tried only where it could change the answer."""
_USUAL_MODELS_SHARE = 0.5
"""Of a search's rows, when each trial fits five models."""
_USUAL_MODELS_GROWTH = 2
"""Where rare rows are scarce, their sample may be this many times as large."""
_USUAL_MODELS_FOLDS = 3
"""The mean of five models is steadier than one model's score, and so needs fewer folds."""
_THINNING_ROWS = 30
"""Times the search's own rows. Thinning needs only one fold, so it can afford far more."""
_THINNING_STEPS = 6
_THINNING_FACTOR = 3
_FEWEST_KEPT = 200


@dataclass(frozen=True)
class _Budget:
    rows: int
    strategies: tuple[str, ...]
    rivals: tuple[str, ...]
    """The other models that are tried without rebalancing."""
    strategies_at_every_ratio: int
    survivors: int
    """How many candidates go on from one fold to the next."""
    challengers: int
    """How many of the best rebalancings the blend meets."""


_BUDGETS = {
    "quick": _Budget(
        rows=6_000,
        strategies=("class-weights", "random-under", "random-over", "smote"),
        rivals=("logistic",),
        strategies_at_every_ratio=1,
        survivors=2,
        challengers=1,
    ),
    "normal": _Budget(
        rows=12_000,
        strategies=(*SIMPLEST_FIRST[1:], "borderline-smote", "tomek", "enn"),
        rivals=("logistic", "tree"),
        strategies_at_every_ratio=2,
        survivors=3,
        challengers=1,
    ),
    "thorough": _Budget(
        rows=40_000,
        strategies=tuple(name for name in STRATEGIES if name != "none"),
        rivals=tuple(name for name in MODELS if name != BLEND),
        strategies_at_every_ratio=len(STRATEGIES),
        survivors=16,
        challengers=4,
    ),
}


class Search:
    def __init__(
        self,
        whole: TrainingSet,
        recipe: Recipe,
        effort: Effort,
        threshold_movable: bool,
        has_suspects: bool,
        progress: Progress,
        show: Callable[[Leaderboard], None],
    ) -> None:
        self._whole = whole
        self._recipe = recipe
        self._budget = _BUDGETS[effort]
        self._is_thorough = effort == "thorough"
        self._tuned = threshold_movable and recipe.predict_in == "here"
        self._progress = progress
        self._show = show
        if recipe.predict_in == "elsewhere" and recipe.model == AUTO:
            self._model = self._scout = USUAL
            sample = whole.sampled(
                int(_USUAL_MODELS_SHARE * self._budget.rows), recipe.seed, _USUAL_MODELS_GROWTH
            )
            folds = sample.folds(recipe.seed, _USUAL_MODELS_FOLDS)
        else:
            self._model = resolve_model(recipe.model)
            # A model that the user named is the only one tried.
            self._scout = _SCOUT if recipe.model == AUTO else self._model
            sample = whole.sampled(self._budget.rows, recipe.seed)
            folds = sample.folds(recipe.seed)
        self._trials = Trials(sample, folds, whole.counts, recipe, self._tuned, has_suspects, progress)
        self._n_folds = len(self._trials.folds)

    def run(self) -> Leaderboard:
        if self._recipe.rules_added:
            # This refuses a rule that cannot be used, before any time is spent.
            learn_constraints(self._whole.rows, self._progress).for_recipe(self._recipe)
        self._progress.step("Trying the data as it is")
        self._try([self._as_it_is(self._model)], self._n_folds)
        seeks_a_model = self._recipe.model == AUTO and self._model != USUAL
        other_models = [self._scout, *self._budget.rivals] if seeks_a_model else []
        rivals = [self._as_it_is(model) for model in other_models]
        self._try(rivals, 1)

        self._progress.step("Trying the strategies and ratios")
        rebalancings = self._scout_rebalancings()
        self._progress.step("Finding the best balanced file")
        self._complete_best_file(rebalancings)

        self._progress.step("Trying what could still change the answer")
        self._race([*rivals, *rebalancings])
        self._race(self._challengers())
        return self._finish()

    def _try(self, candidates: list[Candidate], n_folds: int) -> None:
        self._trials.run(candidates, n_folds, lambda: self._show(self._trials.leaderboard()))

    def _as_it_is(self, model: str) -> Candidate:
        return Candidate("none", None, model, self._tuned)

    def _at_each_ratio(self, strategy: str) -> list[Candidate]:
        if STRATEGIES[strategy].aim == "nothing" or weighs_by_cost(
            self._recipe.edited(strategy=strategy, counts={})
        ):
            return [Candidate(strategy, None, self._scout, self._tuned)]
        present = present_ratio(self._whole.classes.without_tiny(self._whole.counts))
        ratios = [ratio for ratio in _RATIOS if ratio > _SMALLEST_CHANGE * present]
        only_even = strategy == _GUIDED and not self._is_thorough
        if present < 1 and (only_even or not ratios):
            ratios = [1.0]
        return [Candidate(strategy, ratio, self._scout, self._tuned) for ratio in ratios]

    def _strategies(self) -> list[str]:
        """Guided rows carry the blend's border and threshold, which a model that is tuned here has already."""
        strategies = list(self._budget.strategies)
        if self._tuned or _GUIDED in strategies:
            return strategies
        # The slowest first, so that the cores finish together.
        return [_GUIDED, *strategies]

    def _scout_rebalancings(self) -> list[Candidate]:
        """Every strategy at its middle ratio, and the better ones at the others, all on one fold. Best first."""
        families = [self._at_each_ratio(strategy) for strategy in self._strategies()]
        tried = [family[(len(family) - 1) // 2] for family in families if family]
        self._try(tried, 1)
        with_ratios = [candidate for candidate in self._trials.best_first(tried, 1) if candidate.ratio]
        for candidate in with_ratios[: self._budget.strategies_at_every_ratio]:
            tried += self._at_each_ratio(candidate.strategy)
        self._try(tried, 1)
        return self._trials.best_first(tried, 1)

    def _complete_best_file(self, rebalancings: list[Candidate]) -> None:
        """The best strategy that meets a ratio gets every ratio and fold, for those who need such a file."""
        files = [candidate for candidate in rebalancings if candidate.meets_a_ratio][: self._budget.survivors]
        self._try(files, 2)
        for best in self._trials.best_first(files, 2)[:1]:
            self._try([*self._at_each_ratio(best.strategy), self._as_it_is(self._scout)], self._n_folds)

    def _challengers(self) -> list[Candidate]:
        """The scout's best rebalancings, with the model that the search started from."""
        scored = [entry.candidate for entry in self._trials.leaderboard().entries if entry.score]
        best = [candidate for candidate in scored if candidate.strategy != "none"][: self._budget.challengers]
        return [replace(candidate, model=self._model) for candidate in best]

    def _race(self, candidates: list[Candidate]) -> None:
        """Gives candidates one more fold at a time, for as long as they could still be recommended."""
        self._try(candidates, 1)
        for n_folds in range(1, self._n_folds):
            unfinished = [each for each in candidates if self._trials.folds_done(each) < self._n_folds]
            candidates = self._trials.best_first(unfinished, n_folds)
            if recommended := self._trials.leaderboard().recommended:
                candidates = [
                    each
                    for each in candidates
                    if self._trials.could_replace(each, recommended.candidate, n_folds)
                ]
            candidates = candidates[: self._budget.survivors]
            self._try(candidates, n_folds + 1)

    def _finish(self) -> Leaderboard:
        trials = self._trials
        leaderboard = replace(trials.leaderboard(), finished=True)
        if self._model == USUAL:
            return leaderboard
        if trials.training is not self._whole:
            return replace(leaderboard, by_rows_kept=self._scores_by_rows_kept())
        if len(trials.first_fits) < self._n_folds:
            return leaderboard
        first_fit = cross_fit(
            self._model,
            trials.training,
            trials.folds,
            self._recipe,
            self._progress,
            fold_fits=trials.first_fits,
        )
        return replace(leaderboard, first_fit=first_fit)

    def _scores_by_rows_kept(self) -> tuple[tuple[int, float], ...]:
        """The PR AUC as the common class is thinned out. No rare row is dropped."""
        self._progress.step("Finding how far the common class can shrink")
        training = self._whole.sampled(_THINNING_ROWS * self._budget.rows, self._recipe.seed)
        fold = training.folds(self._recipe.seed)[0]
        cache, counts = NeighbourCache(fold.training), fold.training.counts
        recipe = self._recipe.edited(strategy="random-under")
        model = _SCOUT if self._scout == BLEND else self._scout
        largest = int(counts.max())
        sizes = {
            min(largest, max(_FEWEST_KEPT, largest // _THINNING_FACTOR**step))
            for step in range(_THINNING_STEPS)
        }

        def score(size: int) -> tuple[int, float]:
            sampler = SamplerConfig(recipe, counts, wanted=np.where(counts == largest, size, counts))
            fit = fit_fold(model, fold, sampler.resample(cache, self._progress), recipe, self._progress)
            probabilities = np.exp(fit.log_probabilities[0])
            return size, metrics.ranking_score(probabilities, fold.held_out.labels, training.averaging)

        # The largest first, so that the cores finish together.
        return tuple(sorted(in_parallel(score, sorted(sizes, reverse=True), self._progress)))
