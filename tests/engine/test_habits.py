"""Made rows keep the habits of a sheet's values, and columns that follow from others agree with them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from engine.export.rows import MADE, ExportRows
from engine.synthesis.rules import linked_groups
from tests.tables import balanced, classes, rows_of

ROWS = 1000
START = pd.Timestamp("2021-01-04")


def table(random, rows=ROWS, rare=100):
    labels = classes(random, no=rows - rare, yes=rare)
    return pd.DataFrame(
        {"class": labels, "age": random.integers(18, 80, rows), "amount": random.gamma(4, 50, rows).round(2)}
    )


def days(random, rows=ROWS, span=1000):
    return pd.Series(START + pd.to_timedelta(random.integers(0, span, rows), "D"))


def office_times(random, rows=ROWS):
    day = 7 * random.integers(0, 100, rows) + random.integers(0, 5, rows)
    return pd.Series(
        START + pd.to_timedelta(day, "D") + pd.to_timedelta(random.integers(540, 1020, rows), "min")
    )


def prices(random, rows=ROWS):
    return (np.floor(random.lognormal(4, 0.8, rows)) + random.choice([0.49, 0.95, 0.99], rows)).round(2)


def round_amounts(random, rows=ROWS):
    amounts = random.lognormal(6, 0.8, rows)
    return np.where(random.random(rows) < 0.4, np.ceil(amounts / 50) * 50, amounts.round(2))


def made_from(frame, **settings):
    return rows_of(balanced(frame, **settings), made_only=True)


def in_office_hours(times):
    return (times.dt.day_of_week < 5) & times.dt.hour.between(9, 16)


HABITS = {
    "office hours": (office_times, lambda made: in_office_hours(pd.to_datetime(made))),
    "office hours in seconds": (
        lambda random: (office_times(random) - pd.Timestamp(0)) // pd.Timedelta("1s"),
        lambda made: in_office_hours(pd.to_datetime(made, unit="s")),
    ),
    "month ends": (
        lambda random: days(random, span=4000) + pd.offsets.MonthEnd(0),
        lambda made: pd.to_datetime(made).dt.is_month_end,
    ),
    "dates in digits": (
        lambda random: days(random).dt.strftime("%Y%m%d"),
        lambda made: pd.to_datetime(made.astype(str), format="%Y%m%d", errors="coerce").notna(),
    ),
    "times in digits": (
        lambda random: 100 * random.integers(5, 23, ROWS) + random.integers(0, 60, ROWS),
        lambda made: made % 100 < 60,
    ),
    "price endings": (prices, lambda made: (made * 100 % 100).round().isin([49, 95, 99])),
    "milliseconds": (
        lambda random: (
            days(random) + pd.to_timedelta(random.integers(0, 86_400, ROWS) * 1000 + 7, "ms")
        ).map(lambda moment: moment.isoformat(timespec="milliseconds") + "Z"),
        lambda made: made.str.endswith(".007Z"),
    ),
}


@pytest.mark.parametrize("strategy", ["smote", "noisy-over", "cluster-centroids"])
@pytest.mark.parametrize("habit", HABITS)
def test_made_values_keep_the_habit_and_come_from_training_rows(habit, strategy):
    generate, keeps_it = HABITS[habit]
    random = np.random.default_rng(0)
    frame = table(random).assign(value=generate(random))
    run = balanced(frame, strategy=strategy)
    made = rows_of(run, made_only=True)
    assert keeps_it(made.value).all()
    assert made.duplicated().mean() < 0.01
    made_values, parents = run.resampled.made.values[-1], run.resampled.made.parentage.first
    real_values = run.resampled.training.values(2)
    assert np.isin(made_values, real_values).all()
    assert (made_values != real_values[parents]).mean() > 0.3


def test_a_habit_of_the_rare_class_alone_is_kept():
    random = np.random.default_rng(0)
    frame = table(random)
    is_rare = frame["class"] == "yes"
    frame["opened"] = office_times(random) - pd.to_timedelta(np.where(is_rare, 9, 0), "h")
    frame["sum"] = np.where(
        is_rare, random.integers(1, 40, ROWS) * 50, random.uniform(1, 2000, ROWS).round(2)
    )
    made = made_from(frame)
    assert (pd.to_datetime(made.opened).dt.hour < 8).mean() > 0.97
    assert (made["sum"] % 50 == 0).mean() > 0.97


def test_real_values_keep_the_mean_of_a_skewed_column():
    random = np.random.default_rng(0)
    frame = table(random, 6000, 1000).assign(price=prices(random, 6000))
    run = balanced(frame, test_share=0)
    interpolated = run.resampled.made.parentage.shares @ frame.price.to_numpy()
    assert run.resampled.made.values[-1].mean() == pytest.approx(interpolated.mean(), rel=0.005)


def test_a_narrow_choice_of_values_gives_different_rows_and_keeps_the_means():
    random = np.random.default_rng(0)
    frame = table(random, 1500, 500).drop(columns="amount")
    frame["price"] = random.choice(prices(random, 60), 1500)
    frame["children"] = random.poisson(0.3, 1500)
    made, real = made_from(frame, test_share=0), frame[frame["class"] == "yes"]
    assert made.duplicated().mean() < 0.03
    assert made.children.mean() == pytest.approx(real.children.mean(), abs=0.04)


@pytest.mark.parametrize("added", [(), ("price = amount + 1",)], ids=["real values", "computed values"])
def test_a_made_row_keeps_the_currency_of_its_first_parent(added):
    random = np.random.default_rng(0)
    formats = random.choice(["${:.2f}", "£{:.2f}", "{:.2f} €"], ROWS)
    frame = table(random).assign(
        price=[text.format(random.uniform(1, 900)) for text in formats], spelling=formats
    )
    if added:
        frame["price"] = [text.format(amount + 1) for text, amount in zip(formats, frame.amount, strict=True)]
    run = balanced(frame, roles={"spelling": "ignored"}, kinds={"price": "number"}, rules_added=added)
    export_rows = ExportRows.of(run)
    rows = np.flatnonzero(export_rows.origins == MADE)
    written = pd.Series(export_rows.cells(run.dataset.column("price"), rows).by_row().to_pylist())
    assert (
        written.str.replace(r"\d+\.\d\d", "{:.2f}", regex=True) == formats[export_rows.sources[rows]]
    ).all()


def followers(admitted, born):
    before_birthday = 100 * admitted.dt.month + admitted.dt.day < 100 * born.dt.month + born.dt.day
    return pd.DataFrame(
        {
            "weekday": admitted.dt.day_name(),
            "weekday_number": admitted.dt.day_of_week,
            "weekend": (admitted.dt.day_of_week > 4).astype(int),
            "month": admitted.dt.month,
            "quarter": "Q" + admitted.dt.quarter.astype(str),
            "fiscal_year": "FY" + (admitted + pd.DateOffset(months=9)).dt.year.astype(str),
            "age": admitted.dt.year - born.dt.year - before_birthday,
            "age_now": (pd.Timestamp("2025-06-30") - born).dt.days // 365,
        }
    )


def in_one_group(run, *names):
    """Whether a strategy that takes linked columns from one row would keep these together."""
    predictors = [column.name for column in run.dataset.predictors]
    groups = linked_groups(run.resampled.rules, range(len(predictors)))
    return any(set(names) <= {predictors[index] for index in group} for group in groups)


@pytest.mark.parametrize("strategy", ["smote", "noisy-over"])
def test_columns_that_follow_from_dates_agree_with_them(strategy):
    random = np.random.default_rng(0)
    admitted, born = days(random), days(random, span=20_000) - pd.Timedelta(days=28_000)
    nights = random.integers(1, 20, ROWS)
    frame = table(random).assign(admitted=admitted, born=born, nights=nights, **followers(admitted, born))
    frame["left"] = admitted + pd.to_timedelta(nights, "D")
    run = balanced(frame, strategy=strategy)
    made = rows_of(run, made_only=True)
    expected = followers(pd.to_datetime(made.admitted), pd.to_datetime(made.born))
    assert [name for name in expected if (made[name] != expected[name]).any()] == []
    assert ((pd.to_datetime(made.left) - pd.to_datetime(made.admitted)).dt.days == made.nights).all()
    assert in_one_group(run, "admitted", "born", *expected)
    assert made.admitted.nunique() > 200


@pytest.mark.parametrize("names", [("year", "month", "day"), ("a", "b", "c")])
def test_year_month_and_day_make_a_real_date(names):
    random = np.random.default_rng(0)
    dates = days(random).dt
    parts = dict(zip(names, (dates.year, dates.month, dates.day), strict=True))
    run = balanced(table(random).assign(**parts, weekday=dates.day_of_week))
    made = rows_of(run, made_only=True)
    made_dates = pd.to_datetime(made[list(names)].set_axis(["year", "month", "day"], axis=1))
    assert (made_dates.dt.day_of_week == made.weekday).all()
    assert in_one_group(run, *names, "weekday")


@pytest.mark.parametrize("names", [("lat", "lon"), ("x", "y")])
def test_coordinates_stay_in_their_city(names):
    random = np.random.default_rng(0)
    centres = random.uniform(-60, 60, (30, 2))
    cities = random.integers(0, 30, ROWS)
    frame = table(random).assign(city=[f"town {city}" for city in cities])
    frame[list(names)] = (centres[cities] + random.normal(0, 0.05, (ROWS, 2))).round(5)
    run = balanced(frame)
    made = rows_of(run, made_only=True)
    assert np.abs(made[list(names)] - centres[made.city.str[5:].astype(int)]).max(axis=None) < 0.3
    assert in_one_group(run, "city", *names)


def test_the_time_between_close_dates_is_kept():
    random = np.random.default_rng(0)
    opened = office_times(random)
    frame = table(random).assign(
        opened=opened, closed=opened + pd.to_timedelta(random.integers(5, 90, ROWS), "min")
    )
    made = made_from(frame)
    assert (
        (pd.to_datetime(made.closed) - pd.to_datetime(made.opened))
        .dt.total_seconds()
        .between(300, 5400)
        .all()
    )


def test_formulas_with_a_condition_are_kept():
    random = np.random.default_rng(0)
    frame = table(random).assign(
        tenure=random.integers(1, 8, ROWS), way=random.choice(["card", "cash", "bank"], ROWS)
    )
    drift = np.where(frame.tenure == 1, 1, random.uniform(0.9, 1.1, ROWS))
    frame["total"] = (frame.amount * frame.tenure * drift).round(2)
    frame["fee"] = np.where(frame.way == "card", 0.03 * frame.amount, random.uniform(0, 20, ROWS)).round(2)
    made = made_from(frame)
    new, by_card = made[made.tenure == 1], made[made.way == "card"]
    assert len(new) > 20
    assert (new.total == new.amount).all()
    assert (by_card.fee - 0.03 * by_card.amount).abs().max() < 0.0051


@pytest.mark.parametrize("seed", [0, 1])
def test_calendar_and_last_digit_features_do_not_give_made_rows_away(seed):
    """Rows of a second table from the same source stand for the real ones, so that no parent is among them."""
    random = np.random.default_rng(seed)

    def generate(rows, rare):
        clock = 100 * random.integers(5, 23, rows) + random.integers(0, 60, rows)
        return table(random, rows, rare).assign(
            opened=office_times(random, rows),
            price=prices(random, rows),
            paid=round_amounts(random, rows),
            time=clock,
        )

    def separability(with_habits):
        opened = pd.to_datetime(both.opened)
        features = [
            both.age,
            both.amount,
            both.price,
            both.paid,
            both.time,
            (opened - START).dt.total_seconds(),
        ]
        if with_habits:
            cents = [(both[name] * 100).round() for name in ("amount", "price", "paid")]
            features += [
                opened.dt.hour,
                opened.dt.day_of_week,
                opened.dt.minute,
                opened.dt.day,
                both.time % 100,
            ]
            features += [amount % modulus for amount in cents for modulus in (10, 100, 5000)]
        forest = RandomForestClassifier(60, min_samples_leaf=5, oob_score=True, random_state=0)
        forest.fit(np.column_stack(features), is_made)
        return roc_auc_score(is_made, forest.oob_decision_function_[:, 1])

    made = made_from(generate(4500, 2000), test_share=0)
    both = pd.concat([made, generate(len(made), len(made))], ignore_index=True)
    is_made = both.index < len(made)
    assert separability(with_habits=True) < separability(with_habits=False) + 0.03
