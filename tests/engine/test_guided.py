"""Guided rows. What defines them is tested with the other samplers' properties."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import engine
from engine import jobs
from engine.errors import UserError
from engine.progress import Progress
from engine.recipe import Goal
from engine.sampling import guided, teacher
from engine.sampling.advice import advise
from tests.tables import balanced, evaluated, mixed, numeric, opened, read, rows_of, texts

RARE_ONLY = {"both_sides": 0}


def guide(frame, **settings):
    return balanced(frame, **{"strategy": "guided", "test_share": 0} | settings)


@pytest.mark.parametrize(
    ("counts", "settings", "after"),
    [
        ({"no": 300, "yes": 50}, {}, [3300, 3300]),
        ({"no": 300, "yes": 50}, {"ratio": 3 / 7}, [3300, 1414]),
        ({"no": 300, "yes": 50}, {"settings": RARE_ONLY}, [300, 300]),
        ({"no": 300, "yes": 50}, {"counts": {"no": 333, "yes": 222}}, [333, 222]),
        ({"a": 200, "b": 80, "c": 40}, {"ratio": 0.5}, [2200, 1100, 1100]),
    ],
)
def test_every_real_row_stays_and_the_counts_are_met_with_new_rows(counts, settings, after):
    run = guide(numeric(width=8, distance=2, **counts), **settings)
    assert run.after.tolist() == after
    assert run.resampled.kept_mask.all()
    assert not len(run.resampled.copies)
    assert not rows_of(run).drop(columns="class").duplicated().any()


def test_a_ratio_that_is_already_met_is_refused():
    with pytest.raises(UserError, match="already at"):
        jobs.plan_run(*opened(numeric(no=300, yes=150), strategy="guided", ratio=0.25))


def test_default_models_do_better_than_on_the_original_rows_or_with_smote():
    frame, fresh = numeric(no=1900, yes=100, distance=1.2), numeric(1, no=9500, yes=500, distance=1.2)

    def f1(strategy):
        rows = guide(frame, strategy=strategy).resampled.rows
        models = [DecisionTreeClassifier(random_state=0), KNeighborsClassifier()]
        predictions = [
            model.fit(rows.matrix().T, rows.labels).predict(fresh.drop(columns="class").to_numpy())
            for model in models
        ]
        return np.mean([f1_score(fresh["class"] == "yes", predicted) for predicted in predictions])

    assert f1("guided") > max(f1("none"), f1("smote")) + 0.07


@pytest.mark.parametrize(
    ("eager", "cautious"),
    [(Goal("cost", miss_cost=20), Goal("cost", miss_cost=1)), (Goal("precision", 0.9), Goal("recall", 0.8))],
)
def test_the_goal_moves_the_border(eager, cautious):
    def where_rare_rows_begin(goal):
        made = rows_of(guide(numeric(distance=1.5), goal=goal, settings=RARE_ONLY), made_only=True)
        return (made.x0 + made.x1).quantile(0.05)

    assert where_rare_rows_begin(eager) < where_rare_rows_begin(cautious) - 0.7


def test_rows_keep_the_rules_and_name_the_rows_that_gave_their_cells(cli, folder):
    frame = mixed(no=400, yes=100).drop(columns="customer_id")
    random = np.random.default_rng(0)
    frame.insert(0, "paid", (frame.amount * random.random(500) ** 0.3).round(2))
    frame.insert(0, "fee", random.integers(1, 90, 500))
    frame.insert(0, "total", (frame.amount + frame.fee).round(2))
    frame.to_csv("in.csv", index=False)
    cli(*["balance", "in.csv", "--target", "class", "--strategy", "guided", "--no-report", "-o", "out.csv"])

    rows = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
    source = pd.read_csv("in.csv", dtype=str, keep_default_na=False).drop(columns="class")
    lineage = pd.read_csv("out.lineage.csv", dtype={"other_parents": str})[: len(rows)]
    numbers = rows[["total", "amount", "fee", "paid"]].astype(float)
    assert np.allclose(numbers.total, numbers.amount + numbers.fee)
    assert (numbers.paid <= numbers.amount).all()
    made = lineage[lineage.origin == "made"]
    assert set(rows["class"][made.index]) == {"no", "yes"}
    for index, line in made.sample(200, random_state=0).iterrows():
        parents = source.iloc[[line.source_row - 2, *(int(row) - 2 for row in line.other_parents.split())]]
        assert (
            (parents[["joined", "plan", "age", "fee"]] == rows.loc[index, ["joined", "plan", "age", "fee"]])
            .any()
            .all()
        )
    assert "labelled by a model" in (folder / "out.readme.txt").read_text(encoding="utf-8-sig")


@pytest.mark.parametrize(
    ("frame", "note", "after"),
    [
        (numeric(distance=0), "tell too little", [900, 900]),
        (numeric(distance=3, no=200, yes=9), "9 separate rare rows", [200, 200]),
    ],
)
def test_with_no_signal_or_too_few_rare_rows_it_says_so_and_only_copies(frame, note, after):
    run = guide(frame)
    assert note in " ".join(run.notes)
    assert (run.after.tolist(), len(run.resampled.made)) == (after, 0)


def test_a_class_that_cannot_be_recognised_is_copied_while_the_others_are_guided():
    frame = numeric(distance=3, a=300, b=60)
    frame.loc[frame.index[frame["class"] == "a"][:40], "class"] = "c"
    run = guide(frame, settings=RARE_ONLY)
    assert "cannot pick out “class = c”" in " ".join(run.notes)
    assert (set(run.resampled.made.labels), len(set(run.after))) == ({1}, 1)


def test_a_table_with_few_possible_rows_repeats_clear_ones_and_says_so():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.choice(list("abc"), 600) for name in "xy"})
    is_case = (frame.x + frame.y == "aa") ^ (random.random(600) < 0.03)
    run = guide(frame.assign(**{"class": np.where(is_case, "yes", "no")}))
    made = rows_of(run, made_only=True)
    assert run.after.tolist() == run.plan.wanted.tolist()
    assert ((made.x + made.y == "aa") == (made["class"] == "yes")).all()
    assert "repeat" in " ".join(run.notes)


def test_a_large_table_is_judged_by_single_folds_from_a_sample(monkeypatch):
    monkeypatch.setattr(guided, "_ROWS_FOR_ALL_FOLDS", 0)
    monkeypatch.setattr(guided, "_BASE_ROWS", 1_000)
    monkeypatch.setattr(teacher, "_MOST_ROWS", 2_000)
    frame = numeric(distance=2, no=5000, yes=1000)
    made = guide(frame, settings=RARE_ONLY, test_share=20).resampled
    assert np.mean(made.made.values[0] + made.made.values[1] > 2) > 0.95
    parents = made.made.parentage.shares.tocoo()
    gave_cell = made.training.values(0)[parents.col] == made.made.values[0, parents.row]
    assert np.bincount(parents.row, gave_cell).all()


def test_no_scored_row_has_a_part_in_the_rows_that_are_trained_on(monkeypatch):
    taught_by = []

    def learn(whole, *rest, real=teacher.Teacher.learn):
        taught_by.append(set(whole.rows.real.tolist()))
        return real(whole, *rest)

    monkeypatch.setattr(teacher.Teacher, "learn", learn)
    frame = numeric(distance=1.5, no=400, yes=80)
    run = evaluated(frame, strategy="guided", model="tree", settings=RARE_ONLY)
    folds = [fit.fold for fit in run.scored.balanced.fold_fits]
    expected = [run.plan.split.training, *(fold.training.rows.real for fold in folds)]
    assert sorted(map(sorted, taught_by)) == sorted(rows.tolist() for rows in expected)

    frame.loc[run.plan.split.test, "x0"] *= -9
    assert rows_of(guide(frame, settings=RARE_ONLY, test_share=20)).equals(rows_of(run))


def test_the_resampler_gives_guided_rows_their_own_labels():
    frame = numeric(distance=2, no=300, yes=50)
    points, labels = engine.Resampler("guided").fit_resample(frame.drop(columns="class"), frame["class"])
    assert labels.value_counts().tolist() == [3300, 3300]
    assert np.mean((points.x0 + points.x1 > 2.6) == (labels == "yes")) > 0.85


def with_blanks():
    frame = mixed(no=300, yes=80).drop(columns="customer_id")
    is_blank = np.random.default_rng(0).random((3, len(frame))) < 0.2
    return frame.assign(
        amount=frame.amount.mask(is_blank[0]),
        joined=frame.joined.mask(is_blank[1]),
        plan=frame.plan.replace("", None).mask(is_blank[2]).astype("category"),
    )


def test_a_blank_from_another_parent_is_a_blank_in_the_resampler():
    frame = with_blanks()
    sampler = engine.Resampler("guided")
    points, _ = sampler.fit_resample(frame.drop(columns="class"), frame["class"])
    assert points.dtypes.equals(frame.dtypes[:-1])
    for name in points:
        assert points[name].dropna().isin(frame[name]).all()
    is_blank = points.age.isna().to_numpy()
    first_parent_is_blank = frame.age.isna().to_numpy()[sampler.sample_indices_]
    assert (is_blank & ~first_parent_is_blank).any()
    assert (~is_blank & first_parent_is_blank).any()


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_a_blank_from_another_parent_is_a_blank_in_the_export(cli, folder, suffix):
    with_blanks().to_csv("in.csv", index=False)
    cli(*f"balance in.csv --strategy guided --setting both_sides=0 --no-report -o out{suffix}".split())
    cli(*f"balance in.csv --strategy none --test-share 0 --no-report -o real{suffix}".split())
    real = texts(read(folder / f"real{suffix}"))
    for name, cells in texts(read(folder / f"out{suffix}")).items():
        assert set(cells) <= set(real[name])


@pytest.mark.parametrize(
    ("counts", "first", "said"),
    [
        ({"no": 900, "yes": 100}, "guided", "guided rows help most"),
        ({"no": 700, "yes": 300}, "guided", "guided rows help most"),
        ({"no": 520, "yes": 480}, "none", "as they are is the safe choice"),
        ({"no": 100, "yes": 40}, "none", "as they are is the safe choice"),
        ({"no": 900, "yes": 20}, "smote", "grow the rare class"),
    ],
)
def test_the_first_strategy_is_the_one_that_the_advice_speaks_for(counts, first, said):
    advice = advise(opened(numeric(**counts))[0])
    assert advice.strategies[0] == first
    assert said in " ".join(advice.reasons)
    assert ("guided" in " ".join(advice.reasons)) == (first == "guided")


def test_the_teacher_serves_as_the_model_of_the_original_rows():
    frame = numeric(no=400, yes=80)
    run = balanced(frame, strategy="guided", settings=RARE_ONLY)
    scored = jobs.judge(run, Progress()).scored
    assert scored.original is run.teacher
    fitted_afresh = evaluated(frame, strategy="none").scored.predictions["original_tuned"]
    assert scored.predictions["original_tuned"].probabilities == pytest.approx(fitted_afresh.probabilities)
