"""The candidates of a search, and how they stand."""

from dataclasses import dataclass, field

from ..models.catalogue import BLEND, MODELS, Model
from ..models.training import CrossFit
from ..recipe import Recipe
from ..sampling.registry import STRATEGIES
from .intervals import Estimate
from .scorer import Baseline
from .signal import Signal

SIMPLEST_FIRST = (
    "none",
    "class-weights",
    "random-under",
    "random-over",
    "smote",
    "noisy-over",
    "smote-under",
)
"""By how much they do to the rows. Every other strategy comes after these."""
USUAL = "usual"
"""A candidate's model, when it is scored by the mean of the usual models. Its recipe keeps the user's."""
_CANDIDATE_MODELS = MODELS | {USUAL: Model("Five usual models", "five usual models")}


@dataclass(frozen=True)
class Candidate:
    strategy: str
    ratio: float | None
    model: str
    tuned: bool = True
    """Whether it is scored at a tuned threshold, rather than at one half."""

    @property
    def model_details(self) -> Model:
        return _CANDIDATE_MODELS[self.model]

    @property
    def preference(self) -> tuple[int, bool, bool, float, bool]:
        """Among candidates that tie, the lowest is recommended.

        The strategy that does least comes first. Then the blend, which is the best model on most tables, so
        that another model's lead within chance is most likely just that.
        """
        is_listed = self.strategy in SIMPLEST_FIRST
        rank = SIMPLEST_FIRST.index(self.strategy) if is_listed else len(SIMPLEST_FIRST)
        return rank, self.model != BLEND, self.model_details.balances_itself, self.ratio or 0, not self.tuned

    @property
    def meets_a_ratio(self) -> bool:
        return STRATEGIES[self.strategy].aim in ("grow", "shrink", "meet")

    def recipe(self, base: Recipe) -> Recipe:
        """Whatever the search did not try is back at its default."""
        model = base.model if self.model == USUAL else self.model
        return base.untuned().edited(
            strategy=self.strategy, ratio=self.ratio or 1.0, model=model, settings={}
        )


@dataclass(frozen=True)
class Entry:
    candidate: Candidate
    score: Estimate | None
    folds: int
    complete: bool
    """Whether it was tried on every fold."""
    tied: bool = False
    """Whether it cannot be told from the leader."""
    failure: str = ""
    hollow: bool = False
    """In a search for another tool: whether it rebalances, and yet does not clearly beat the baselines."""


@dataclass(frozen=True)
class Leaderboard:
    entries: tuple[Entry, ...]
    """Those tried on the most folds first, then by score."""
    threshold_movable: bool
    rows: int
    baselines: tuple[Baseline, ...] = field(default=(), compare=False)
    """Best first, on every fold."""
    unbeaten: Baseline | None = field(default=None, compare=False)
    """The best baseline that the leader does not clearly beat."""
    signal: Signal = "some"
    """Known once the first candidate has been tried on every fold."""
    by_rows_kept: tuple[tuple[int, float], ...] = ()
    """For a large table, the PR AUC as the common class is thinned out."""
    finished: bool = False
    n_classes: int = 2
    first_fit: CrossFit | None = field(default=None, compare=False)
    """The first model tried, without rebalancing, if it learned from all the training rows."""

    @property
    def recommended(self) -> Entry | None:
        usable = [
            entry
            for entry in self.entries
            if entry.score and not entry.hollow and (self.threshold_movable or not entry.candidate.tuned)
        ]
        best = [entry for entry in usable if entry.tied] or usable[:1]
        return min(best, key=lambda entry: entry.candidate.preference, default=None)

    @property
    def lines(self) -> list[Entry | Baseline]:
        """The entries, with each baseline where its score places it among those tried on the most folds."""
        scored = [(entry.score.value, entry) for entry in self.entries if entry.score]
        leaders = [(value, entry) for value, entry in scored if entry.folds == self.entries[0].folds]
        baselines = [(baseline.score.value, baseline) for baseline in self.baselines]
        ranked: list[tuple[float, Entry | Baseline]] = [*baselines, *leaders]
        ranked.sort(key=lambda pair: -pair[0])
        return [*(line for _, line in ranked), *self.entries[len(leaders) :]]

    @property
    def winning_baseline(self) -> Baseline | None:
        """One that scores at least as well as the recommended candidate, and so takes its place."""
        best = self.recommended
        if self.unbeaten and best and best.score and self.unbeaten.score.value >= best.score.value:
            return self.unbeaten
        return None

    @property
    def best_rebalancing(self) -> Entry | None:
        """For those who need a balanced file anyway."""
        return next((entry for entry in self.entries if entry.score and entry.candidate.meets_a_ratio), None)
