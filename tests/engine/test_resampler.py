"""The Python face: an imbalanced-learn sampler that keeps a DataFrame's columns and dtypes."""

import datetime
import pickle
from collections import Counter
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from imblearn.pipeline import make_pipeline
from imblearn.utils import estimator_checks
from joblib.externals.loky import get_reusable_executor
from pandas.testing import assert_frame_equal, assert_series_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_info, threadpool_limits

from engine import Resampler, jobs
from engine.recipe import Recipe
from engine.sampling.registry import STRATEGIES
from tests.tables import mixed, numeric

ROWS = 200
RANDOM = np.random.default_rng(0)
WHOLE = pd.Series(RANDOM.integers(0, 5_000, ROWS))
CENTS = pd.Series(RANDOM.uniform(0, 90, ROWS).round(2))
DAYS = pd.Timestamp("2020-01-01") + pd.to_timedelta(WHOLE, "D")
FINE_MOMENTS = DAYS + pd.to_timedelta(RANDOM.integers(0, 86_400_000, ROWS), "ms")
MOMENTS = FINE_MOMENTS.dt.floor("s")
WORDS = pd.Series(RANDOM.choice(["a", "A", "a ", "", "NA"], ROWS))
GAPS = RANDOM.random(ROWS) < 0.1
LABELS = pd.Series(np.where(np.arange(ROWS) % 5, "no", "yes"), name="class")


def arrow(series, arrow_type):
    return pd.Series(
        pa.array(series.mask(GAPS), from_pandas=True).cast(arrow_type), dtype=pd.ArrowDtype(arrow_type)
    )


def objects(values):
    return pd.Series([None if gap else value for value, gap in zip(values, GAPS, strict=True)], dtype=object)


MEASURED = {
    "float64": CENTS.mask(GAPS),
    "float32": CENTS.astype("float32"),
    "float16": (WHOLE % 2_000).astype("float16"),
    "int8": (WHOLE % 256 - 128).astype("int8"),
    "uint8": (WHOLE % 256).astype("uint8"),
    "close beyond 2**53": WHOLE + 2**62,
    "all of int64": pd.Series(RANDOM.integers(-(2**63), 2**63 - 1, ROWS)),
    "top of uint64": 2**64 - 1 - WHOLE.astype("uint64"),
    "Int64": (WHOLE + 2**60).astype("Int64").mask(GAPS),
    "Float32": CENTS.astype("Float32").mask(GAPS),
    "sparse": CENTS.astype(pd.SparseDtype(float, 0)),
    "seconds": MOMENTS.dt.as_unit("s").mask(GAPS),
    "nanoseconds": MOMENTS.dt.as_unit("ns") + pd.Timedelta(7, "ns"),
    "zoned": MOMENTS.dt.tz_localize("UTC").dt.tz_convert("Europe/Berlin").mask(GAPS),
    "timedelta": (MOMENTS - DAYS).mask(GAPS),
    "arrow int": arrow(WHOLE, pa.int16()),
    "arrow float": arrow(CENTS, pa.float32()),
    "arrow decimal": arrow(CENTS, pa.decimal128(6, 2)),
    "arrow date": arrow(DAYS, pa.date32()),
    "arrow timestamp": arrow(MOMENTS, pa.timestamp("ms", "Asia/Tokyo")),
    "arrow duration": arrow(MOMENTS - DAYS, pa.duration("ms")),
    "int objects": objects(WHOLE),
    "float objects": objects(CENTS),
    "decimals": objects(Decimal(f"{value:.2f}") for value in CENTS),
    "dates": objects(DAYS.dt.date),
    "datetimes": objects(moment.to_pydatetime() for moment in MOMENTS),
    "timedeltas": objects(datetime.timedelta(minutes=minutes) for minutes in WHOLE),
}
CATEGORICAL = {
    "bool": WHOLE > 2_000,
    "boolean": (WHOLE > 2_000).astype("boolean").mask(GAPS),
    "str": WORDS.mask(GAPS),
    "string": WORDS.astype("string").mask(GAPS),
    "arrow string": arrow(WORDS, pa.string()),
    "arrow dictionary": arrow(WORDS, pa.dictionary(pa.int8(), pa.string())),
    "ordered": pd.Series(pd.Categorical(WHOLE % 50 * 2, categories=range(120, -1, -1), ordered=True)),
    "period": DAYS.dt.to_period("Y"),
    "blanks of every sort": pd.Series([None, np.nan, pd.NA, pd.NaT, "x", 3, True] * ROWS, dtype=object)[
        :ROWS
    ],
    "lists": objects([number % 3] for number in WHOLE),
    "several zones": objects(pd.Timestamp("2020", tz=["UTC", "Asia/Tokyo"][number % 2]) for number in WHOLE),
    "empty": pd.Series(np.full(ROWS, np.nan)),
}


def split(frame):
    return frame.drop(columns="class"), frame["class"]


def saved(folder, **settings):
    path = folder / "saved.recipe.json"
    path.write_bytes(Recipe(target="class", **settings).to_json())
    return path


# imbalanced-learn's checks. No check is excepted.

CHECKS = estimator_checks.parametrize_with_checks(
    [Resampler(name) for name in ("smote", "random-over", "random-under", "tomek", "class-weights")]
)


# Its cases come as a generator, which pytest has deprecated.
@pytest.mark.parametrize(CHECKS.args[0], list(CHECKS.args[1]), **CHECKS.kwargs)
def test_sampler_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("check", ["check_param_validation", "check_dataframe_column_names_consistency"])
def test_the_checks_that_imbalanced_learn_adds_for_its_own_samplers(check):
    getattr(estimator_checks, check)("Resampler", Resampler())


# Dtypes and containers


def resample_beside_a_number(column, **parameters):
    X = pd.DataFrame({"column": column, "other": np.random.default_rng(1).normal(size=ROWS)})
    before = X.copy()
    sampler = Resampler(**parameters)
    X2, _ = sampler.fit_resample(X, LABELS)
    assert_frame_equal(X, before, check_exact=True)
    assert_frame_equal(X2[:ROWS], X, check_exact=True)
    return X2["column"][ROWS:], column.iloc[sampler.sample_indices_[ROWS:]]


@pytest.mark.parametrize("strategy", ["smote", "noisy-over"])
@pytest.mark.parametrize("name", MEASURED)
def test_made_numbers_and_dates_are_new_and_fit_their_dtype(name, strategy):
    made, parents = resample_beside_a_number(MEASURED[name], strategy=strategy)
    real, filled = MEASURED[name].dropna().tolist(), made.dropna().tolist()
    assert made.isna().tolist() == parents.isna().tolist()
    assert {type(value) for value in filled} == {type(value) for value in real}
    assert min(real) <= min(filled) < max(filled) <= max(real)
    assert len(set(filled) - set(real)) > 10


@pytest.mark.parametrize("name", CATEGORICAL)
def test_made_rows_take_categories_and_blanks_from_their_first_parent(name):
    made, parents = resample_beside_a_number(CATEGORICAL[name])
    assert list(map(repr, made)) == list(map(repr, parents))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_takes_every_dtype(strategy):
    X = pd.DataFrame(MEASURED | CATEGORICAL)
    sampler = Resampler(strategy)
    X2, y2 = sampler.fit_resample(X, LABELS)
    real = sampler.origins_ != "made"
    sources = sampler.sample_indices_[real]
    assert_frame_equal(
        X2[real].reset_index(drop=True), X.iloc[sources].reset_index(drop=True), check_exact=True
    )
    assert y2[real].tolist() == LABELS[sources].tolist()
    assert X2.index.equals(y2.index)


@pytest.mark.parametrize("name", MEASURED | CATEGORICAL)
def test_a_recipe_takes_every_dtype(name, tmp_path):
    column = (MEASURED | CATEGORICAL)[name]
    kinds = {} if name in CATEGORICAL or column.dtype.kind not in "iu" else {"column": "number"}
    made, _ = resample_beside_a_number(
        column, recipe=saved(tmp_path, kinds=kinds, roles={"column": "predictor"})
    )
    has_new_values = bool(set(map(repr, made)) - set(map(repr, column)))
    assert has_new_values == (name in MEASURED)


@pytest.mark.parametrize(
    "values",
    [CENTS, WHOLE, MEASURED["datetimes"], MOMENTS.dt.floor("s").dt.time],
    ids=["floats", "integers", "dates", "times"],
)
def test_a_recipe_reads_past_the_stray_words_of_a_workbook(values, tmp_path):
    column = values.astype(object).mask(GAPS, "n/a")
    made, _ = resample_beside_a_number(column, recipe=saved(tmp_path))
    new = set(made) - set(column)
    assert len(new) > 10
    assert {type(value) for value in new} <= {type(column[~GAPS].iloc[0]), int}


def test_made_values_keep_to_the_grid_of_float32_and_to_local_midnight():
    made, _ = resample_beside_a_number(CENTS.astype("float32"))
    assert made.tolist() == made.astype(float).round(2).astype("float32").tolist()
    made, _ = resample_beside_a_number(DAYS.dt.tz_localize("Europe/Berlin"))
    assert (made == made.dt.normalize()).all()


def test_made_times_with_milliseconds_are_real_ones():
    made, parents = resample_beside_a_number(FINE_MOMENTS)
    assert made.isin(FINE_MOMENTS).all()
    assert (made.to_numpy() != parents.to_numpy()).mean() > 0.5


def test_infinity_is_copied_and_never_interpolated():
    made, parents = resample_beside_a_number(CENTS.mask(GAPS, np.inf))
    assert np.isinf(made).any()
    assert np.isinf(made).tolist() == np.isinf(parents).tolist()
    assert made.notna().all()


def test_a_table_of_categories_gets_new_combinations():
    X = pd.DataFrame(np.random.default_rng(0).choice(list("abcA"), (ROWS, 8))).astype("category")
    X2, _ = Resampler().fit_resample(X, LABELS)
    assert X2.dtypes.equals(X.dtypes)
    assert len(X2.drop_duplicates()) > ROWS + 50


@pytest.mark.parametrize(
    "names", [["a", "a", "A ", "y"], [3, "3", None, (1, 2)], pd.MultiIndex.from_product([["a", "b"], [1, 2]])]
)
def test_column_names_come_back_and_change_nothing(names):
    X, y = split(numeric())
    renamed = X.set_axis(names, axis=1)
    expected = Resampler().fit_resample(X, y)[0].set_axis(renamed.columns, axis=1)
    assert_frame_equal(Resampler().fit_resample(renamed, y)[0], expected)


def test_the_index_is_kept_unless_rows_are_added():
    X, y = split(numeric().set_axis([f"row {number // 2}" for number in range(1_000)]))
    sampler = Resampler("random-under")
    X2, y2 = sampler.fit_resample(X, y)
    assert_frame_equal(X2, X.iloc[sampler.sample_indices_])
    assert_series_equal(y2, y.iloc[sampler.sample_indices_])
    X2, y2 = Resampler().fit_resample(X, y)
    assert X2.index.tolist() == y2.index.tolist() == list(range(1_800))


@pytest.mark.parametrize("container", [sparse.csr_matrix, sparse.csc_matrix, sparse.csr_array, np.array])
def test_matrices_keep_their_type(container):
    X2, _ = Resampler().fit_resample(container(np.c_[WHOLE, WHOLE[::-1]].astype(np.int16)), LABELS)
    assert (type(X2), X2.dtype, X2.shape) == (type(container([[1]])), np.int16, (320, 2))


def test_a_list_may_mix_numbers_and_strings():
    rows = [list(row) for row in zip(CENTS, WORDS, strict=True)]
    X2, _ = Resampler().fit_resample(rows, LABELS)
    assert X2[:ROWS] == rows
    assert {row[0] for row in X2} > set(CENTS)


def test_nothing_is_guessed_away():
    X = pd.DataFrame({"customer_id": WHOLE.cumsum(), "zip": WHOLE, "leak": CENTS.where(LABELS == "yes")})
    X2, _ = Resampler().fit_resample(X, LABELS)
    assert (X2.nunique() > X.nunique() + 10).all()


def test_unique_strings_are_carried_along_and_choose_no_neighbours():
    X, y = split(numeric())
    named = X.assign(name=[f"person {number}" for number in range(len(X))])
    sampler = Resampler()
    X2, _ = sampler.fit_resample(named, y)
    assert_frame_equal(X2.drop(columns="name"), Resampler().fit_resample(X, y)[0])
    assert X2["name"].tolist() == named["name"][sampler.sample_indices_].tolist()
    assert any("own value of “name”" in note for note in sampler.notes_)
    assert len(Resampler().fit_resample(named[["name"]], y)[0]) == 1_800


# Labels and counts


@pytest.mark.parametrize(
    "labels",
    [
        pd.Series(["yes", "Yes", "yes "]),
        pd.Series([1, "1", "1.0"]),
        pd.Series([2**60, 2**60 + 1, 2**60 + 2], dtype="Int64"),
        pd.Series(
            ["NA", "none", "?"], dtype=pd.CategoricalDtype(["unused", "?", "none", "NA"], ordered=True)
        ),
        pd.Series([False, False, True]),
    ],
    ids=str,
)
def test_labels_keep_their_type_and_stay_apart(labels):
    y = labels.repeat([140, 40, 20]).reset_index(drop=True).rename("outcome")
    _, y2 = Resampler().fit_resample(CENTS.to_frame(), y)
    assert_series_equal(y2[:ROWS], y)
    assert Counter(y2) == dict.fromkeys(labels, y.value_counts().max())


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({"ratio": 0.5}, (600, 300, 300)),
        ({"ratio": "75:25"}, (600, 200, 200)),
        ({"counts": {2: 77}}, (600, 600, 77)),
        ({"strategy": "random-under", "counts": {0: 99}}, (99, 50, 50)),
        ({"sampling_strategy": 0.5}, (600, 300, 300)),
        ({"sampling_strategy": {2: 77}}, (600, 100, 77)),
        ({"sampling_strategy": lambda y: {1: len(y)}}, (600, 750, 50)),
        ({"sampling_strategy": "minority"}, (600, 100, 600)),
        ({"strategy": "random-under", "sampling_strategy": "majority"}, (50, 100, 50)),
    ],
)
def test_ratios_and_counts_are_met_exactly(parameters, expected):
    X, y = split(numeric(a=600, b=100, c=50))
    _, y2 = Resampler(**parameters).fit_resample(X, y.map({"a": 0, "b": 1, "c": 2}))
    assert tuple(np.bincount(y2)) == expected


@pytest.mark.parametrize("strategy", ["smote", "random-under", "smote-under", "smote-enn", "class-weights"])
@pytest.mark.parametrize("ratio", [0.1, 0.11115], ids=["beyond it", "by rounding"])
def test_rows_that_meet_the_ratio_come_back_unchanged(strategy, ratio):
    X, y = split(numeric().set_axis(range(1_000, 0, -1)))
    sampler = Resampler(strategy, ratio)
    X2, y2 = sampler.fit_resample(X, y)
    assert_frame_equal(X2, X)
    assert_series_equal(y2, y)
    assert any("already meet" in note for note in sampler.notes_)


def test_class_weights_leave_the_rows_and_even_out_the_classes():
    X, y = split(numeric())
    sampler = Resampler("class-weights")
    assert_frame_equal(sampler.fit_resample(X, y)[0], X)
    assert pd.Series(sampler.sample_weight_).groupby(y).sum().tolist() == pytest.approx([500, 500])


def test_the_seed_and_the_settings_decide_the_rows():
    X, y = split(numeric())

    def rows(**parameters):
        return Resampler(**parameters).fit_resample(X, y)[0]

    assert rows().equals(rows(random_state=0, settings={"neighbours": 5}))
    assert not rows().equals(rows(random_state=1))
    assert not rows().equals(rows(settings={"neighbours": 1}))
    assert rows(random_state=np.random.RandomState(3)).equals(rows(random_state=np.random.RandomState(3)))


@pytest.mark.parametrize(
    ("parameters", "y", "message"),
    [
        ({}, LABELS.mask(GAPS), "blank labels"),
        ({}, LABELS.mask(GAPS, " "), "blank labels"),
        ({}, LABELS[1:], "X has 200 rows and y has 199"),
        ({}, np.zeros(ROWS), "only one class"),
        ({}, WHOLE % 2 + 0.5, "continuous"),
        ({}, np.arange(ROWS), "too many to be classes"),
        ({}, None, "y is None"),
        ({"strategy": "smite"}, LABELS, "no strategy “smite”"),
        ({"ratio": 2}, LABELS, "ratio must be"),
        ({"ratio": "30:70"}, LABELS, "not a usable ratio"),
        ({"ratio": 0.1, "settings": {"neighbours": 0}}, LABELS, "neighbours must be"),
        ({"settings": {"neighbours": "3"}}, LABELS, "must be a number"),
        ({"counts": {"Yes": 99}}, LABELS, "no class 'Yes'"),
        ({"counts": {"yes": 9}}, LABELS, "only adds rows"),
        ({"counts": {"yes": 99.5}}, LABELS, "whole number"),
        ({"ratio": 0.5, "sampling_strategy": 0.5}, LABELS, "one or the other"),
        ({"strategy": "tomek", "sampling_strategy": "all"}, LABELS, "only adds or only removes"),
        ({"recipe": "absent.json"}, LABELS, "cannot be opened"),
    ],
)
def test_bad_input_is_a_value_error_that_says_why(parameters, y, message):
    with pytest.raises(ValueError, match=message):
        Resampler(**parameters).fit_resample(CENTS.to_frame(), y)


# Recipes


def office_file():
    frame = mixed(no=400, yes=40, maybe=30, unsure=20, void=10)
    random = np.random.default_rng(1)
    return frame.assign(
        price=[f"${value:,.2f}" for value in random.uniform(500, 3_000, len(frame))],
        paid=(frame["joined"] + pd.to_timedelta(random.integers(0, 9, len(frame)), "D")).dt.strftime(
            "%d/%m/%Y"
        ),
        due_date=frame["joined"].dt.strftime("%Y%m%d"),
        store=random.integers(1, 90, len(frame)),
        score=random.integers(1, 900, len(frame)),
        **{"class": frame["class"].mask(frame.index % 2 == 0, frame["class"].str.upper())},
    )


@pytest.mark.parametrize(
    "options",
    [
        "--strategy smote --seed 7 --setting neighbours=2 --kind store=category --ignore score",
        "--strategy adasyn --ratio 70:30 --leave-out void --merge unsure=maybe",
        "--strategy smote-under --positive yes --against-rest --count yes=150",
        "--strategy cluster-centroids --set-aside amount",
    ],
)
def test_a_recipe_gives_the_rows_of_the_command_line(cli, folder, options):
    office_file().to_csv("in.csv", index=False)
    cli("balance", "in.csv", "--target", "class", *options.split(), "--no-report", "-o", "first.csv")
    recipe = folder / "first.recipe.json"
    cli("balance", "in.csv", "--recipe", recipe, "--test-share", 0, "--no-report", "-o", "out.csv")
    exported = pd.read_csv("out.csv")

    X, y = split(pd.read_csv("in.csv"))
    sampler = Resampler(recipe=recipe)
    X2, y2 = sampler.fit_resample(X, y)
    assert X2.dtypes.equals(X.dtypes)
    in_export_order = X2.assign(**{"class": y2}).iloc[np.argsort(sampler.sample_indices_, kind="stable")]
    assert_frame_equal(in_export_order[exported.columns].reset_index(drop=True), exported, check_exact=True)


def test_a_recipe_can_turn_a_rule_off(cli, folder):
    frame = numeric().round(2).assign(total=lambda frame: (frame["x0"] + frame["x1"]).round(2))
    frame.to_csv("in.csv", index=False)
    rules = tuple(cli("inspect", "in.csv", "--target", "class", "--rules")["rules"])

    def adds_up(**settings):
        X2, _ = Resampler("noisy-over", recipe=saved(folder, **settings)).fit_resample(*split(frame))
        return np.allclose(X2["x0"] + X2["x1"], X2["total"])

    assert adds_up()
    assert not adds_up(rules_off=rules)


def test_parameters_override_the_recipe(tmp_path):
    X, y = split(numeric())
    sampler = Resampler(recipe=saved(tmp_path, strategy="random-over", counts={"yes": 333}, seed=4))

    def counts(**parameters):
        return Counter(clone(sampler).set_params(**parameters).fit_resample(X, y)[1])

    assert counts() == {"no": 900, "yes": 333}
    assert counts(ratio=1.0) == {"no": 900, "yes": 900}
    assert counts(counts={"yes": 200}) == {"no": 900, "yes": 200}
    assert counts(strategy="random-under") == {"no": 100, "yes": 100}


def test_a_fold_that_is_past_a_count_of_the_recipe_keeps_its_rows(tmp_path):
    sampler = Resampler(recipe=saved(tmp_path, strategy="random-under", counts={"no": 950, "yes": 60}))
    assert Counter(sampler.fit_resample(*split(numeric()))[1]) == {"no": 900, "yes": 60}
    assert any("cannot bring “no”" in note for note in sampler.notes_)


def test_the_target_must_not_be_left_in_x(tmp_path):
    frame = numeric()
    with pytest.raises(ValueError, match="holds the recipe's target"):
        Resampler(recipe=saved(tmp_path)).fit_resample(frame, frame["class"])


# Among other estimators


def test_cross_validation_in_two_processes_gives_the_same_scores():
    X, y = split(mixed())
    encoder = make_column_transformer((StandardScaler(), ["amount"]), (OneHotEncoder(), ["plan"]))

    def recall(*samplers, n_jobs=None):
        pipeline = make_pipeline(*samplers, encoder, LogisticRegression())
        return cross_val_score(pipeline, X, y == "yes", scoring="recall", n_jobs=n_jobs, error_score="raise")

    balanced = recall(Resampler())
    assert balanced.mean() > recall().mean() + 0.2
    assert balanced.tolist() == recall(Resampler(), n_jobs=2).tolist()
    get_reusable_executor().shutdown()  # Or its idle threads would outlive this test.


def test_a_fitted_sampler_pickles_without_the_data():
    sampler = Resampler("random-under", random_state=3)
    sampler.fit_resample(*split(numeric()))
    stored = pickle.dumps(sampler)
    assert pickle.loads(stored).sample_indices_.tolist() == sampler.sample_indices_.tolist()
    assert len(stored) < 10_000


def test_native_threads_are_limited_only_during_a_call(monkeypatch):
    def threads():
        return {library["num_threads"] for library in threadpool_info()}

    during, balance = [], jobs.balance
    monkeypatch.setattr(jobs, "balance", lambda *arguments: during.append(threads()) or balance(*arguments))
    with threadpool_limits(2):
        Resampler().fit_resample(*split(numeric()))
        assert (during, threads()) == ([{1}], {2})
