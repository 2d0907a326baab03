"""EvenSheet's strategies as an imbalanced-learn sampler. docs/python.md is its manual."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from imblearn.base import BaseSampler
from imblearn.utils import check_sampling_strategy
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from threadpoolctl import threadpool_limits

from . import jobs, words
from .errors import UserError
from .frame_dataset import Counts, FrameDataset, read_by_dtypes, read_by_recipe
from .progress import Progress
from .recipe import Recipe, load_recipe, parse_ratio
from .runs import RunPlan
from .sampling.registry import strategy_named
from .table import containers
from .table.containers import Container
from .table.dataset import Dataset

_SEEDS = 2**31
"""A recipe's seed is below this."""
_SAMPLING_TYPES = {"grow": "over-sampling", "shrink": "under-sampling"}
"""imbalanced-learn's names for a strategy's aim."""


class Resampler(BaseSampler):
    """Rebalances a table of numbers, categories, dates and blanks, and keeps its columns and dtypes.

    A parameter that is None takes the recipe's value, or else the default that is named here.

    Parameters
    ----------
    strategy : str, default "smote"
        Any of EvenSheet's strategies, such as "adasyn", "random-under" or "class-weights".
    ratio : float or str, default 1.0
        Rare rows for each common row afterwards, or common to rare rows as in "70:30".
    random_state : int, RandomState or Generator, default 0
    counts : dict
        Exact rows afterwards, by label. The other classes follow the ratio.
    settings : dict
        The strategy's settings, such as {"neighbours": 3}.
    recipe : path
        A recipe that EvenSheet has saved.
    sampling_strategy : float, str, dict or callable, default "auto"
        imbalanced-learn's way to give `ratio` or `counts`.

    Attributes
    ----------
    sample_indices_ : ndarray
        For each returned row, the position in X of the row that it is, copies or takes most after.
    origins_ : ndarray
        For each returned row, "real", "copy" or "made".
    sample_weight_ : ndarray
        For each returned row, its weight. Only "class-weights" gives any but 1.
    notes_ : list of str
        What the app would have told you.
    sampling_strategy_ : dict
        By label, the rows to add if the strategy only adds rows, and otherwise the rows to aim for.
    n_features_in_, feature_names_in_
        As everywhere in scikit-learn.
    """

    _parameter_constraints: ClassVar[dict[str, list[object]]] = {
        "strategy": [str, None],
        "ratio": [Real, str, None],
        "random_state": ["random_state", np.random.Generator],
        "counts": [Mapping, None],
        "settings": [Mapping, None],
        "recipe": [str, os.PathLike, None],
        "sampling_strategy": [Real, str, Mapping, callable],
    }

    def __init__(
        self,
        strategy: str | None = None,
        ratio: float | str | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        *,
        counts: Counts | None = None,
        settings: Mapping[str, float] | None = None,
        recipe: str | os.PathLike[str] | None = None,
        sampling_strategy: float | str | Counts | Callable[[pd.Series], Counts] = "auto",
    ) -> None:
        self.strategy = strategy
        self.ratio = ratio
        self.random_state = random_state
        self.counts = counts
        self.settings = settings
        self.recipe = recipe
        self.sampling_strategy = sampling_strategy

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.categorical = True
        tags.input_tags.allow_nan = True
        tags.sampler_tags.sample_indices = True
        return tags

    def fit(self, X: Container, y: Container) -> Self:
        """Checks the data and the parameters, and makes no rows."""
        with _as_a_library():
            self._plan(X, y)
        return self

    def fit_resample(self, X: Container, y: Container) -> tuple[Container, Container]:
        """The real rows that are kept, in their order, then copies, then made rows."""
        with _as_a_library():
            return self._fit_resample(X, y)

    def _fit_resample(self, X: Container, y: Container) -> tuple[Container, Container]:
        data, plan = self._plan(X, y)
        run = jobs.balance(plan, Progress())
        resampled = run.resampled
        labels = resampled.rows.labels
        kept = int(resampled.kept_mask.sum())

        self.sample_indices_ = plan.split.training[resampled.first_parents]
        self.origins_ = np.repeat(
            ["real", "copy", "made"], [kept, len(resampled.copies), len(resampled.made)]
        )
        weights = resampled.class_weights
        self.sample_weight_ = np.ones(len(labels)) if weights is None else weights[labels]
        self.notes_ += run.notes

        frame = data.resampled_frame(run, self.sample_indices_)
        new_y = containers.take_labels(y, data.rows_with_classes(labels, self.sample_indices_))
        only_real_rows = kept == len(labels)
        if only_real_rows:
            frame.index = data.frame.index[self.sample_indices_]
        if isinstance(new_y, pd.Series | pd.DataFrame) and not only_real_rows:
            new_y = new_y.reset_index(drop=True)
        return containers.frame_like(X, frame), new_y

    def _plan(self, X: Container, y: Container) -> tuple[FrameDataset, RunPlan]:
        self._validate_params()
        frame = containers.as_frame(X)
        labels = containers.as_labels(y, len(frame))
        self._remember_columns(frame)

        read = read_by_dtypes if self.recipe is None else read_by_recipe
        data, recipe = read(frame, labels, self._edited_recipe())
        feasible = _feasible_counts(data.dataset, recipe)
        self.notes_ = [
            f"The strategy cannot bring {words.quoted(name)} to the recipe's {words.count(rows)}, so that "
            "class is left as it is."
            for name, rows in recipe.counts.items()
            if rows != feasible[name]
        ]
        recipe = recipe.edited(counts=feasible | self._counts_by_class(data, recipe))
        plan = _plan_run(data.dataset, recipe)
        if plan.recipe.strategy != recipe.strategy:
            self.notes_.append("The rows already meet the ratio, so they are left as they are.")

        only_adds = strategy_named(recipe.strategy).aim == "grow"
        rows = plan.wanted - plan.before if only_adds else plan.wanted
        class_labels = labels.iloc[data.first_rows()].tolist()
        self.sampling_strategy_ = {
            label: count for label, count in zip(class_labels, rows.tolist(), strict=True) if count
        }
        return data, plan

    def _remember_columns(self, frame: pd.DataFrame) -> None:
        """scikit-learn's own way refuses names that repeat or are of mixed types."""
        self.n_features_in_ = frame.shape[1]
        if all(isinstance(name, str) for name in frame.columns):
            self.feature_names_in_ = frame.columns.to_numpy(dtype=object, copy=True)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _edited_recipe(self) -> Recipe:
        """The saved recipe, or the defaults, with every parameter but the counts on top."""
        if self.sampling_strategy != "auto" and (self.ratio is not None or self.counts):
            raise UserError("sampling_strategy stands in for ratio and counts. Give one or the other.")
        ratio = self.sampling_strategy if isinstance(self.sampling_strategy, Real) else self.ratio
        settings = dict(self.settings or {})
        if not all(isinstance(value, Real) for value in settings.values()):
            raise UserError("Each setting must be a number, as in {'neighbours': 3}.")

        recipe = Recipe() if self.recipe is None else load_recipe(Path(self.recipe))
        given = {
            "strategy": self.strategy,
            "ratio": parse_ratio(ratio) if isinstance(ratio, str) else ratio,
            "seed": _seed_from(self.random_state),
        }
        recipe = recipe.edited(**{name: value for name, value in given.items() if value is not None})
        return recipe.edited(settings=recipe.settings | settings, test_share=0)

    def _counts_by_class(self, data: FrameDataset, recipe: Recipe) -> dict[str, int]:
        """The counts that the parameters ask for, by the engine's name for each class."""
        asked = self.sampling_strategy
        if asked == "auto" or isinstance(asked, Real | float):
            return data.by_class(self.counts or {})
        classes = data.dataset.classes
        present = classes.named(classes.counts)
        if not isinstance(asked, str):
            return present | data.by_class(asked(data.labels) if callable(asked) else asked)
        aim = strategy_named(recipe.strategy).aim
        if aim not in _SAMPLING_TYPES:
            raise UserError(
                f"sampling_strategy={asked!r} needs a strategy that only adds or only removes rows. "
                "Give ratio or counts instead."
            )
        by_index = check_sampling_strategy(asked, classes.of_row[classes.rows], _SAMPLING_TYPES[aim])
        counts = classes.counts.copy()
        for index, rows in by_index.items():
            counts[index] = counts[index] + rows if aim == "grow" else rows
        return classes.named(counts)


@contextmanager
def _as_a_library() -> Iterator[None]:
    """The engine spreads work over the cores itself, and native pools would only fight it for them."""
    try:
        with threadpool_limits(1), warnings.catch_warnings():
            # The blend's small network always stops at its step limit.
            warnings.simplefilter("ignore", ConvergenceWarning)
            yield
    except UserError as error:
        raise ValueError(str(error)) from None


def _seed_from(random_state: int | np.random.RandomState | np.random.Generator | None) -> int | None:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(_SEEDS, dtype=np.int64))
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(_SEEDS))
    return None if random_state is None else int(random_state) % _SEEDS


def _feasible_counts(dataset: Dataset, recipe: Recipe) -> dict[str, int]:
    """A recipe's counts were set for other rows, and a fold may already be past one of them."""
    classes, aim = dataset.classes, strategy_named(recipe.strategy).aim
    counts = {}
    for name, rows in recipe.counts.items():
        present = int(classes.counts[classes.index(name)])
        out_of_reach = (aim == "grow" and rows < present) or (aim == "shrink" and rows > present)
        counts[name] = present if out_of_reach else rows
    return counts


def _plan_run(dataset: Dataset, recipe: Recipe) -> RunPlan:
    """The app refuses rows that already meet the ratio. That must not fail a fold, so here they pass."""
    classes = dataset.classes
    try:
        return jobs.plan_run(dataset, recipe)
    except UserError:
        within_a_row_of_the_ratio = classes.counts.min() + 1 > recipe.ratio * classes.counts.max()
        if recipe.counts or not within_a_row_of_the_ratio:
            raise
    # Asking for the present counts gets past that refusal, and past no other.
    plan = jobs.plan_run(dataset, replace(recipe, counts=classes.named(classes.counts)))
    return replace(plan, recipe=replace(recipe, strategy="none"))
