"""The whole vocabulary of project.json. Every later release must read it.

So nothing here is renamed or removed, and a new field has a default. Fields that a reader does not know are
passed over. A change that an older release must not pass over needs a new `container.FORMAT`.
"""

from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from ..recipe import Kind, Reading, Recipe, Role
from ..steps import Step
from .container import ArrayName, TextsRecord

Target = TypeVar("Target")
Notes = tuple[str, ...]
Signal = Literal["none", "some", "too-good"]


def by_field_names(value: object, target: type[Target]) -> Target:
    """A record as the engine's value, or the reverse, where the two hold no array and name their fields alike."""
    return msgspec.convert(msgspec.to_builtins(value, enc_hook=lambda number: number.item()), target)


def copy_fields(value: object, target: type[Target], **converted: object) -> Target:
    """The same where some fields differ, and are given as `converted`. A field that is in neither is an error."""
    names = [name for name in target.__match_args__ if name not in converted]  # type: ignore[attr-defined]
    return target(**{name: getattr(value, name) for name in names}, **converted)


class NumberSpelling(Struct):
    decimal: str
    thousands: str
    prefix: str
    suffix: str
    negative: str
    least_decimals: int


class DateSpelling(Struct):
    pattern: str
    day_first: bool
    padded: bool
    padded_hours: bool
    months: tuple[str, ...]
    weekdays: tuple[str, ...]
    halves: tuple[str, ...]
    second_decimals: int
    last_year: int | None


class DurationTerm(Struct):
    unit: str
    singular: str
    plural: str
    width: int


class DurationSpelling(Struct):
    terms: tuple[DurationTerm, ...]
    gap: str
    clock: tuple[str, ...]
    clock_width: int
    skips_zeros: bool
    decimals: int
    iso: bool


class Values(Struct, omit_defaults=True):
    """A column's cells, and what they were understood to be."""

    texts: TextsRecord
    tags: ArrayName
    codes: ArrayName
    kind: Kind
    by_level: ArrayName
    is_code: bool = False
    number_spelling: NumberSpelling | None = None
    date_spelling: DateSpelling | None = None
    duration_spelling: DurationSpelling | None = None


class CellFormats(Struct):
    formats: list[str]
    by_row_number: ArrayName


class ParquetType(Struct):
    arrow_schema: bytes
    categories: TextsRecord | None
    pandas_entry: dict[str, object] | None


class Column(Struct):
    name: str
    values: Values
    cell_formats: CellFormats | None
    parquet_type: ParquetType | None


class Rereading(Struct):
    title: str
    hint: str
    changes: Reading


class Notice(Struct):
    text: str
    alternatives: list[Rereading]


class Reopened(Struct):
    left_out_numbers: ArrayName
    left_out_origins: ArrayName
    undersampled: bool
    weight_column: str | None
    restored_columns: tuple[str, ...]
    problem: str


class Stratum(Struct):
    label: str
    removed_by: int | None
    rows: int
    drawn: int
    rate: float


class Sample(Struct):
    target: str | None
    steps: tuple[Step, ...]
    seed: int
    strata: tuple[Stratum, ...]
    room: int
    runners_up: tuple[str, ...]


class Table(Struct):
    name: str
    path: str | None
    sha256: str
    format: Literal["text", "workbook", "parquet", "statistical"]
    reading: Reading
    sheets: tuple[str, ...]
    like_sheets: tuple[str, ...]
    row_numbers: ArrayName
    columns: list[Column]
    notes: Notes
    notices: list[Notice]
    doubts: Notes
    doubtful_columns: tuple[str, ...]
    declared_target: str | None
    reopened: Reopened
    is_large: bool = False
    sample: Sample | None = None


class OtherTable(Struct):
    file: str | None
    sheet: str | None
    table: Table


class Sources(Struct):
    main: Table
    others: list[OtherTable]


class Preparation(Struct):
    sources: int
    """An index into the project's, like every field that is named after one of its lists."""
    steps: tuple[Step, ...]


class ColumnRole(Struct):
    name: str
    values: Values
    role: Role
    reason: str
    moves: Literal["never", "with made rows", "always"]
    links_rows: bool
    suspicion: str
    is_repeated_key: bool
    weighs_rows: bool
    is_leak: bool


class Stray(Struct):
    label: str
    rows: int
    meant: str | None


class Classes(Struct):
    labels: tuple[str, ...]
    names: tuple[str, ...]
    of_row: ArrayName
    positive: int
    counts_in_file: dict[str, int]
    grouping: dict[str, str]
    notes: Notes
    strays: list[Stray]
    tiny: tuple[int, ...]
    undrawn: tuple[int, ...] = ()


class Dataset(Struct):
    preparation: int
    column_roles: list[ColumnRole]
    classes: Classes
    changes: Notes
    runners_up: tuple[str, ...]


class Split(Struct):
    training: ArrayName
    test: ArrayName
    groups: ArrayName
    notes: Notes


class MadeRows(Struct):
    values: ArrayName
    labels: ArrayName
    first_parents: ArrayName
    noise: ArrayName
    parents: ArrayName
    """Of all rows, one after the other."""
    parent_shares: ArrayName
    parent_offsets: ArrayName
    """Where each row's parents start."""


class Resampled(Struct):
    kept: ArrayName
    copies: ArrayName
    made: MadeRows
    class_weights: ArrayName | None
    before_cleaning: ArrayName | None
    rules: Notes
    notes: Notes


class Quality(Struct):
    real_points: ArrayName
    real_labels: ArrayName
    removed_points: ArrayName
    made_points: ArrayName
    share_equal_to_real: float
    real_sample: ArrayName
    made_sample: ArrayName


class Estimate(Struct):
    value: float
    low: float
    high: float


class Difference(Struct):
    original: float
    balanced: float
    gain: Estimate
    effect: Literal["helped", "hurt", "unclear"]


class Baseline(Struct):
    kind: Literal["flag_all", "flag_none", "guess"]
    value: float
    resampled: ArrayName


class AmountWeighting(Struct):
    saved_share: float
    check_cost: float
    usual_gain: float


class Rule(Struct):
    threshold: float
    boosts: ArrayName | None
    weighting: AmountWeighting | None = None


class Result(Struct):
    probabilities: ArrayName
    predicted: ArrayName
    overall: dict[str, Estimate]
    by_class: dict[int, dict[str, Estimate]]
    confusion: ArrayName


class Model(Struct):
    name: str
    member_forms: tuple[Literal["standardised", "binned", "normal scores", "splines"], ...]
    parameters: dict[str, float]
    folds: int
    tuned_rule: Rule
    labels: ArrayName
    out_of_fold: ArrayName
    amounts: ArrayName | None = None
    stands_for: tuple[float, ...] = ()


class WithoutSuspects(Struct):
    confusion: ArrayName
    score: float


class NoScores(Struct, tag="none"):
    reason: str


class Evaluation(Struct, tag="scores"):
    method: str
    on_test_rows: bool
    labels: ArrayName
    groups: ArrayName
    repeats: int
    positive: int
    unscored_classes: tuple[int, ...]
    results: dict[str, Result]
    tuned: Difference
    untuned: Difference
    model: Model
    rule: Rule
    importance: dict[str, float]
    baselines: list[Baseline]
    unbeaten: Baseline | None
    training_signal: Signal
    without_suspects: WithoutSuspects | None
    notes: Notes
    amounts: ArrayName | None = None
    stands_for: tuple[float, ...] = ()


class UsualScores(Struct, tag="scores"):
    method: str
    by_model: dict[str, Difference]
    mean: Difference
    baseline: Baseline
    beats_baselines: bool
    original_confusion: ArrayName
    balanced_confusion: ArrayName
    notes: Notes


class Condition(Struct):
    predictor: int
    relation: Literal["is", "is not", "under", "at least", "over"]
    value: float


class Direction(Struct):
    shape: Literal["higher", "lower", "middle", "ends", "values"]
    conditions: list[Condition]
    rate: float
    rate_elsewhere: float
    evidence: float


class Segment(Struct):
    conditions: list[Condition]
    rate_when_found: float
    rows: int
    cases: int
    rate: Estimate
    overall_rate: float


class ClassProfile(Struct):
    label: int
    directions: list[Direction]
    segments: list[Segment]
    checked_cases: int


class Profiles(Struct):
    by_class: list[ClassProfile]
    searched_rows: int
    checked_rows: int
    on_test_rows: bool


class Candidate(Struct):
    strategy: str
    ratio: float | None
    model: str
    tuned: bool


class Entry(Struct):
    candidate: Candidate
    score: Estimate | None
    folds: int
    complete: bool
    tied: bool
    failure: str
    hollow: bool


class Leaderboard(Struct):
    entries: list[Entry]
    threshold_movable: bool
    rows: int
    baselines: list[Baseline]
    unbeaten: Baseline | None
    signal: Signal
    by_rows_kept: tuple[tuple[int, float], ...]
    finished: bool


class Run(Struct):
    dataset: int
    recipe: Recipe
    versions: dict[str, str]
    split: Split
    wanted: ArrayName
    resampled: Resampled
    evaluation: Evaluation | NoScores | None
    quality: Quality | None
    leaderboard: Leaderboard | None
    usual_models: UsualScores | NoScores | None
    profiles: Profiles | None


class Comparison(Struct):
    dataset: int
    recipe: Recipe
    leaderboard: Leaderboard
    pick: Run | None


class ScoredFile(Struct):
    path: str
    reading: Reading


class Project(Struct):
    sources: list[Sources]
    preparations: list[Preparation]
    datasets: list[Dataset]
    recipe: Recipe
    preparation: int
    dataset: int | None
    runs: list[Run]
    chosen_run: int | None
    comparison: Comparison | None
    stage: str
    results_tab: str
    scored_file: ScoredFile | None = None
