"""Made rows keep the grids and the rules that were planted in a sheet."""

import numpy as np
import pandas as pd
import pytest

from engine.sampling.registry import STRATEGIES
from tests.tables import balanced, classes, numeric, rows_of

MAKERS = [name for name, strategy in STRATEGIES.items() if strategy.makes_rows]
COUNTRIES = {"Lyon": "France", "Paris": "France", "Porto": "Portugal", "Faro": "Portugal", "Graz": "Austria"}
RATES = {1: 0.05, 2: 0.125, 3: 0.2}


def sheet(seed, rows=1500, blanks=0.0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"class": classes(random, no=rows - rows // 10, yes=rows // 10)})
    frame["city"] = random.choice(list(COUNTRIES), rows)
    frame["country"] = frame.city.map(COUNTRIES)
    frame["tier"] = random.integers(1, 4, rows)
    frame["rate"] = frame.tier.map(RATES)
    frame["internet"] = random.choice(["none", "dsl", "fibre"], rows)
    frame["streamed"] = np.where(frame.internet == "none", 0, random.integers(1, 300, rows))
    frame["ordered"] = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 700, rows), "D")
    frame["days"] = random.integers(0, 9, rows)
    frame["shipped"] = frame.ordered + pd.to_timedelta(frame.days, "D")
    frame["whole"] = random.integers(10, 1000, rows)
    frame["part"] = (frame.whole * random.random(rows) ** 0.2).astype(int)
    frame["quantity"] = random.integers(1, 20, rows)
    frame["price"] = random.uniform(1, 200, rows).round(2)
    frame["net"] = (frame.quantity * frame.price).round(2)
    frame["freight"] = random.uniform(0, 9, rows).round(2)
    frame["discount"] = random.integers(0, 5, rows)
    frame["gross"] = (frame.net + frame.freight - frame.discount).round(2)
    frame["debt"] = random.integers(1_000, 40_000, rows)
    frame["income"] = random.integers(40, 200, rows) * 500
    frame["burden"] = (frame.debt / frame.income).round(3)
    frame["since"] = np.where(random.random(rows) < 0.5, 999, random.integers(0, 30, rows))
    frame["term"] = random.choice([12, 36, 60], rows)
    frame["age"] = random.integers(18, 90, rows)
    frame["band"] = np.where(frame.age < 40, "young", np.where(frame.age < 65, "middle", "senior"))
    frame[["red", "green", "blue"]] = np.eye(3, dtype=int)[random.integers(0, 3, rows)]
    for name in ("price", "debt", "part", "rate", "freight"):
        frame[name] = frame[name].mask(random.random(rows) < blanks)
    return frame[random.permutation(frame.columns)] if seed else frame


def broken_rules(made):
    ordered, shipped = pd.to_datetime(made.ordered), pd.to_datetime(made.shipped)
    broken = {
        "city": made.country != made.city.map(COUNTRIES),
        "tier": (made.rate - made.tier.map(RATES)).abs() > 0,
        "internet": (made.internet == "none") != (made.streamed == 0),
        "days": (shipped - ordered).dt.days != made.days,
        "order": (made.part > made.whole) | (ordered > shipped),
        "product": (made.net - made.quantity * made.price).abs() > 0.0051,
        "sum": (made.gross - made.net - made.freight + made.discount).abs() > 1e-6,
        "ratio": (made.burden - made.debt / made.income).abs() > 0.000501,
        "one-hot": made.red + made.green + made.blue != 1,
        "band": (made.band == "young") != (made.age < 40),
        "sentinel": made.since.between(30, 998),
        "steps": (made.income % 500 != 0) | (made.quantity % 1 != 0) | ~made.term.isin([12, 36, 60]),
        "decimals": (made.price.round(2) - made.price).abs() > 0,
    }
    return {rule: int(rows.sum()) for rule, rows in broken.items() if rows.any()}


every_sheet = pytest.mark.parametrize(
    ("seed", "rows", "blanks"), [(0, 1500, 0), (1, 400, 0), (2, 1500, 0.15)]
)


@every_sheet
def test_guided_rows_keep_the_planted_rules_and_are_no_copies(seed, rows, blanks):
    """They need a class that can be learned, and each of their cells is a real one."""
    frame = sheet(seed, rows, blanks)
    frame["class"] = np.where(frame.whole + 5 * frame.age > 1100, "yes", "no")
    rows = rows_of(run := balanced(frame, strategy="guided"))
    assert len(run.resampled.made) > len(frame)
    assert broken_rules(rows) == {}
    assert not rows.duplicated().any()


@pytest.mark.parametrize("name", [name for name in MAKERS if name != "guided"])
@every_sheet
def test_every_made_row_keeps_the_planted_rules_and_is_no_copy(name, seed, rows, blanks):
    frame = sheet(seed, rows, blanks)
    made = rows_of(balanced(frame, strategy=name), made_only=True)
    assert len(made)
    assert broken_rules(made) == {}
    varied = ["whole", "part", "gross", "debt", "burden", "income", "age", "streamed", "days", "ordered"]
    assert not len(made.merge(frame.astype({"ordered": str}), on=varied))
    assert made.gross.isin(frame.gross).mean() < 0.1


@pytest.mark.parametrize("name", ["smote", "noisy-over"])
def test_stray_exceptions_neither_hide_a_rule_nor_spread(name):
    frame = sheet(3, 2000)
    strays = frame.index[frame["class"] == "yes"][:4]
    frame.loc[strays[0], "country"] = "Peru"
    frame.loc[strays[1], "gross"] += 7
    frame.loc[strays[2], "part"] = frame.whole[strays[2]] + 50
    frame.loc[strays[3], ["red", "green"]] = 1
    assert broken_rules(rows_of(balanced(frame, strategy=name, test_share=0), made_only=True)) == {}


def test_a_rule_that_the_rare_class_breaks_is_its_signal_and_no_rule():
    random = np.random.default_rng(0)
    frame = numeric(no=4990, yes=10).assign(limit=random.integers(100, 900, 5000))
    frame["spent"] = np.where(
        frame["class"] == "yes", frame.limit + 60, (frame.limit * random.random(5000)).astype(int)
    )
    made = rows_of(balanced(frame), made_only=True)
    assert (made.spent > made.limit).mean() > 0.9


@pytest.mark.parametrize("rows", [30, 300, 3000])
def test_no_rule_is_found_in_chance(rows):
    random = np.random.default_rng(rows)
    frame = numeric(width=8, no=rows - 8, yes=8).round(1)
    for number in range(8):
        frame[f"n{number}"] = random.poisson(1 + number, rows)
        frame[f"c{number}"] = random.choice(list("abcdef")[: 2 + number], rows)
        frame[f"f{number}"] = (random.random(rows) < 0.1).astype(int)
    assert not balanced(frame).resampled.rules


def test_rules_between_far_columns_of_a_wide_table_are_found():
    frame = numeric(width=300, no=700, yes=50).round(2)
    frame["total"] = (frame.x3 + frame.x150 + frame.x290).round(2)
    made = rows_of(balanced(frame), made_only=True)
    np.testing.assert_allclose(made.total, made.x3 + made.x150 + made.x290, atol=1e-9)


def test_a_rule_can_be_switched_off():
    key = "formula: burden | debt | income"
    assert "ratio" in broken_rules(rows_of(balanced(sheet(0), rules_off=(key,)), made_only=True))


def test_flags_blanks_and_means_keep_their_shares():
    random = np.random.default_rng(0)
    frame = numeric(no=9000, yes=1000).assign(
        flag=(random.random(10_000) < 0.3).astype(int), children=random.poisson(1.2, 10_000)
    )
    frame["x0"] = frame.x0.mask(random.random(10_000) < 0.1 + 0.3 * frame.flag)
    made, real = rows_of(balanced(frame, test_share=0), made_only=True), frame[frame["class"] == "yes"]
    assert made.flag.mean() == pytest.approx(real.flag.mean(), abs=0.02)
    assert made.children.mean() == pytest.approx(real.children.mean(), abs=0.06)
    np.testing.assert_allclose(
        made.x0.isna().groupby(made.flag).mean(), real.x0.isna().groupby(real.flag).mean(), atol=0.05
    )


@pytest.mark.parametrize("stand_in", [999_999, 9_999_999, 99_999_998])
def test_a_stand_in_of_any_length_is_copied_and_never_interpolated(stand_in):
    frame = numeric(width=8)
    frame["income"] = np.random.default_rng(0).integers(10_000, 90_000, len(frame))
    frame.loc[frame.index[frame["class"] == "yes"][:2], "income"] = stand_in
    made = rows_of(balanced(frame, test_share=0), made_only=True)
    assert set(made.income[made.income >= 90_000]) == {stand_in}


def test_a_formula_is_written_with_all_the_digits_of_its_constant():
    frame = numeric().round(2)
    frame["meter"] = (frame.x0 + 1_234_567.5).round(2)
    (sentence,) = [sentence for sentence in balanced(frame).rule_sentences if " = " in sentence]
    assert sentence.endswith(" 1234567.5.")


def test_precision_follows_the_parents():
    random = np.random.default_rng(0)
    ages = np.where(
        random.random(1000) < 0.05, random.uniform(0, 2, 1000).round(2), random.integers(2, 90, 1000)
    )
    made = rows_of(balanced(numeric().assign(age=ages)), made_only=True)
    assert (made.age[made.age > 2] % 1 == 0).all()


def test_made_values_are_spelled_like_the_column():
    random = np.random.default_rng(0)
    frame = numeric().assign(
        fee=[f"${value:,.2f}" for value in random.uniform(500, 5000, 1000)],
        day=pd.Series(np.datetime64("2024-01-01") + random.integers(0, 300, 1000)).dt.strftime("%d.%m.%Y"),
    )
    run = balanced(frame)
    fee, day = (
        column.write(run.resampled.made.values[index]).by_row().to_pandas()
        for index, column in list(enumerate(run.dataset.predictors))[-2:]
    )
    assert fee.str.fullmatch(r"\$(\d,)?\d{3}\.\d\d").all()
    assert day.str.fullmatch(r"\d\d\.\d\d\.2024").all()
