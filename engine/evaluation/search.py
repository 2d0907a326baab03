"""Searches strategies × ratios × models on training folds, dropping clear losers early.

The search is a fixed sequence of steps, so it repeats exactly. It is never given the test rows.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from ..arrays import Floats, Ints
from ..errors import UserError
from ..models import catalogue, metrics
from ..models.threshold import DecisionRule, tune
from ..progress import Progress, in_parallel
from ..recipe import Recipe
from ..sampling.counts import present_ratio, wanted_counts
from ..sampling.registry import STRATEGIES
from .intervals import Estimate, Scorer
from .training import SamplerConfig, TrainingSet

Effort = Literal["quick", "normal", "thorough"]

_RATIOS = (20 / 80, 35 / 65, 1.0)
_PLAIN_MODELS = ("logistic", "tree", "boosting", "random-forest")
_SIMPLEST_FIRST = (
    "none",
    "class-weights",
    "random-under",
    "random-over",
    "smote",
    "noisy-over",
    "smote-under",
)


@dataclass(frozen=True)
class _Budget:
    rows: int
    models: int
    strategies: tuple[str, ...]
    survivors: tuple[int, int]
    """After the first fold, and after the second."""


_BUDGETS = {
    "quick": _Budget(6_000, 1, _SIMPLEST_FIRST[1:5], (4, 2)),
    "normal": _Budget(12_000, 2, (*_SIMPLEST_FIRST[1:], "borderline-smote", "tomek", "enn"), (10, 4)),
    "thorough": _Budget(40_000, 4, tuple(STRATEGIES)[1:], (40, 16)),
}


@dataclass(frozen=True)
class Candidate:
    strategy: str
    ratio: float | None
    model: str
    tuned: bool = True

    @property
    def complexity(self) -> tuple[int, float]:
        place = (
            _SIMPLEST_FIRST.index(self.strategy) if self.strategy in _SIMPLEST_FIRST else len(_SIMPLEST_FIRST)
        )
        return 2 * place + (self.model in catalogue.BALANCED_ENSEMBLES), self.ratio or 0

    def recipe(self, base: Recipe) -> Recipe:
        return replace(
            base.untuned(),
            strategy=self.strategy,
            ratio=self.ratio or 1.0,
            model=self.model,
            counts={},
            settings={},
        )


@dataclass(frozen=True)
class Entry:
    candidate: Candidate
    score: Estimate | None
    folds: int
    complete: bool
    tied: bool = False
    """Whether it cannot be told from the leader."""
    failure: str = ""


@dataclass(frozen=True)
class Leaderboard:
    entries: tuple[Entry, ...]
    """Those tried on the most folds first, then by score."""
    movable: bool
    rows: int
    by_rows_kept: tuple[tuple[int, float], ...] = ()
    finished: bool = False

    def _simplest_of_best(self, entries: Iterable[Entry]) -> Entry | None:
        usable = [entry for entry in entries if entry.score and (self.movable or not entry.candidate.tuned)]
        level = [entry for entry in usable if entry.tied] or usable[:1]
        return min(level, key=lambda entry: entry.candidate.complexity, default=None)

    @property
    def recommended(self) -> Entry | None:
        return self._simplest_of_best(self.entries)

    @property
    def best_rebalancing(self) -> Entry | None:
        """For those who need a balanced file anyway."""
        return next(
            (
                e
                for e in self.entries
                if e.score and STRATEGIES[e.candidate.strategy].aim in ("grow", "shrink", "meet")
            ),
            None,
        )


@dataclass
class _Trial:
    probabilities: dict[int, Floats] = field(default_factory=dict)
    failure: str = ""


class Search:
    def __init__(
        self, training: TrainingSet, recipe: Recipe, effort: Effort, movable: bool, progress: Progress,
        show: Callable[[Leaderboard], None],
    ) -> None:  # fmt: skip
        self.training, self.recipe, self.movable, self.progress, self.show = (
            training,
            recipe,
            movable,
            progress,
            show,
        )
        self.budget = _BUDGETS[effort]
        self.pool = training.sampled(self.budget.rows, recipe.seed)
        self.folds = self.pool.folds(recipe.seed)
        self.trials: dict[Candidate, _Trial] = {}
        self._scorers: dict[int, Scorer] = {}
        self._scored: dict[tuple[Candidate, int], tuple[float, Floats]] = {}

    def run(self) -> Leaderboard:
        every, (first_cut, second_cut) = len(self.folds), self.budget.survivors
        auto = self.recipe.model == "auto"
        plain = [
            Candidate("none", None, model, self.movable)
            for model in (_PLAIN_MODELS if auto else [self.recipe.model])
        ]
        self.progress.step("Trying the data as it is")
        for candidate in plain:
            self._try([candidate], every)

        racers = self._rebalancings([candidate.model for candidate in self._best(plain, every)])
        self.progress.step("Trying every strategy and ratio")
        self._try(racers, 1)
        if auto:
            ensembles = [
                Candidate("none", None, model, self.movable) for model in catalogue.BALANCED_ENSEMBLES
            ]
            self._try(ensembles, 1)
            racers += ensembles
        self.progress.step("Trying the better ones again")
        self._try(racers := self._best(racers, 1)[:first_cut], 2)
        self.progress.step("Trying the best on every fold")
        self._try(self._best(racers, 2)[:second_cut], every)

        # The best balanced file needs all its ratios, for the chart and for those who want one anyway.
        if leader := self.board().best_rebalancing:
            family = [
                c
                for c in self.trials
                if (c.strategy, c.model) == (leader.candidate.strategy, leader.candidate.model)
            ]
            self._try(family, every)
        return replace(self.board(), by_rows_kept=self._by_rows_kept(self._best(plain, every)), finished=True)

    def treatment(self, candidate: Candidate) -> SamplerConfig:
        recipe, counts = candidate.recipe(self.recipe), self.training.ground.counts
        return SamplerConfig(recipe, counts, wanted_counts(counts, self.pool.classes, recipe))

    def _rebalancings(self, ranked_models: list[str]) -> list[Candidate]:
        present = present_ratio(self.training.ground.counts)
        ratios = [ratio for ratio in _RATIOS if ratio > 1.1 * present or (ratio == 1 and present < 1)]
        chosen = ranked_models[: self.budget.models]
        found = []
        for place, model in enumerate(chosen):
            # Short of a thorough search, the runner-up model gets only the commonest strategies.
            brief = place > 0 and self.budget.models < len(_PLAIN_MODELS)
            for name in ("class-weights", "random-under", "smote") if brief else self.budget.strategies:
                aim = STRATEGIES[name].aim
                fixed = aim == "nothing" or (aim == "weigh" and self.recipe.goal.metric == "cost")
                found += [
                    Candidate(name, ratio, model, self.movable)
                    for ratio in ([None] if fixed else ratios[:: 1 + brief])
                ]
        return found

    def _try(self, candidates: list[Candidate], folds: int) -> None:
        """Brings each candidate up to this many folds. Models on the same rows share one rebalancing."""
        jobs: dict[tuple[str, float | None, int], list[Candidate]] = {}
        for candidate in candidates:
            trial = self.trials.setdefault(candidate, _Trial())
            for fold in range(len(trial.probabilities), 0 if trial.failure else folds):
                jobs.setdefault((candidate.strategy, candidate.ratio, fold), []).append(candidate)
        work = [(key[2], sharing) for key, sharing in jobs.items()]
        for (fold, sharing), results in zip(work, in_parallel(self._run, work, self.progress), strict=True):
            for candidate, result in zip(sharing, results, strict=True):
                if isinstance(result, str):
                    self.trials[candidate].failure = result
                else:
                    self.trials[candidate].probabilities[fold] = result
            if fold == folds - 1:
                self.show(self.board())

    def _run(self, job: tuple[int, list[Candidate]]) -> list[Floats | str]:
        fold, results = self.folds[job[0]], list[Floats | str]()
        lesson = None
        for candidate in job[1]:
            try:
                lesson = lesson or self.treatment(candidate).lesson(fold.learning.ground, self.progress)
                fitted = catalogue.fit(
                    candidate.model, lesson, self.pool.averaging.classes, self.recipe, self.progress
                )
                results.append(fitted.probabilities(fold.held_out, self.progress))
            except Exception as error:  # One candidate's failure must not cost the others' results.
                results.append(
                    str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
                )
        return results

    def _seen(self, candidate: Candidate, folds: int) -> tuple[Floats, Ints]:
        """Its probabilities on the first folds, and the places of those rows."""
        trial = self.trials.get(candidate) or self.trials[replace(candidate, tuned=self.movable)]
        return np.vstack([trial.probabilities[fold] for fold in range(folds)]), np.concatenate(
            [f.places for f in self.folds[:folds]]
        )

    def _score(self, candidate: Candidate, folds: int) -> tuple[float, Floats]:
        if (candidate, folds) not in self._scored:
            probabilities, places = self._seen(candidate, folds)
            labels, averaging = self.pool.labels[places], self.pool.averaging
            if folds not in self._scorers:
                self._scorers[folds] = Scorer(labels, self.pool.groups[places], averaging)
            predicted = probabilities.argmax(axis=1)
            if candidate.tuned:
                # Each fold's threshold comes from the other folds, or tuning would flatter the score.
                fold_of: Ints = np.repeat(np.arange(folds), [len(fold.places) for fold in self.folds[:folds]])
                fold_of = fold_of if folds > 1 else self.pool.groups[places] % 2
                for fold in np.unique(fold_of):
                    mine = fold_of == fold
                    rule = (
                        tune(probabilities[~mine], labels[~mine], self.recipe.goal, averaging)
                        if not mine.all()
                        else DecisionRule(averaging)
                    )
                    predicted[mine] = rule.predict(probabilities[mine])
            self._scored[candidate, folds] = self._scorers[folds].goal(
                self.recipe.goal, probabilities, predicted
            )
        return self._scored[candidate, folds]

    def _best(self, candidates: list[Candidate], folds: int) -> list[Candidate]:
        """On a fold or two a tuned score is mostly luck, so ranking quality, which is steadier, counts as much."""
        alive = [candidate for candidate in candidates if not self.trials[candidate].failure]
        merits = np.array([self._score(candidate, folds)[0] for candidate in alive])
        if self.movable and alive:
            seen = [self._seen(candidate, folds) for candidate in alive]
            steady = np.array(
                [
                    metrics.ranking_score(found, self.pool.labels[places], self.pool.averaging)
                    for found, places in seen
                ]
            )
            merits = merits / (merits.std() + 1e-12) + steady / (steady.std() + 1e-12)
        return [alive[place] for place in np.argsort(-merits, kind="stable")]

    def board(self) -> Leaderboard:
        tried, failed = {}, []
        for candidate, trial in self.trials.items():
            if trial.failure:
                failed.append(Entry(candidate, None, 0, False, failure=trial.failure))
            elif trial.probabilities:
                tried[candidate] = len(trial.probabilities)
                if candidate.strategy == "none" and candidate.model not in set(
                    catalogue.BALANCED_ENSEMBLES
                ) - {self.recipe.model}:
                    tried[replace(candidate, tuned=not candidate.tuned)] = len(trial.probabilities)
        scores = {candidate: self._score(candidate, folds) for candidate, folds in tried.items()}
        ranked = sorted(tried, key=lambda candidate: (-tried[candidate], -scores[candidate][0]))
        leader = next((candidate for candidate in ranked if self.movable or not candidate.tuned), None)

        def is_tied(candidate: Candidate) -> bool:
            """Whether the 95% interval of its paired difference from the leader includes 0."""
            if leader is None or tried[candidate] != tried[leader]:
                return False
            (best, best_draws), (own, own_draws) = scores[leader], scores[candidate]
            return bool(abs(best - own) <= max(1.96 * np.std(best_draws - own_draws), 0.005 * abs(best)))

        # Whatever scores above a tied candidate is tied too.
        tied = ranked[
            : max((place + 1 for place, candidate in enumerate(ranked) if is_tied(candidate)), default=0)
        ]
        entries = [
            Entry(
                c,
                Estimate.of(*scores[c]),
                tried[c],
                tried[c] == len(self.folds),
                c in tied and (self.movable or not c.tuned),
            )
            for c in ranked
        ]
        return Leaderboard((*entries, *failed), self.movable, len(self.pool.labels))

    def _by_rows_kept(self, plain: list[Candidate]) -> tuple[tuple[int, float], ...]:
        """For a large table, the score as the common class is thinned out. No rare row is dropped."""
        if self.pool is self.training or not plain:
            return ()
        self.progress.step("Finding how far the common class can shrink")
        pool = self.training.sampled(30 * self.budget.rows, self.recipe.seed)
        fold, averaging = pool.folds(self.recipe.seed)[0], pool.averaging
        counts, labels = fold.learning.ground.counts, fold.held_out.labels
        sizes = sorted({max(200, int(counts.max()) // 3**step) for step in range(6)}, reverse=True)
        model = next((c.model for c in plain if c.model != "random-forest"), plain[0].model)

        def score(size: int) -> tuple[int, float]:
            wanted = np.where(counts == counts.max(), np.minimum(counts, size), counts)
            lesson = SamplerConfig(replace(self.recipe, strategy="random-under"), counts, wanted).lesson(
                fold.learning.ground, self.progress
            )
            found = catalogue.fit(model, lesson, averaging.classes, self.recipe, self.progress).probabilities(
                fold.held_out, self.progress
            )
            return int(wanted[counts.argmax()]), metrics.ranking_score(found, labels, averaging)

        return tuple(sorted(in_parallel(score, sizes, self.progress)))
