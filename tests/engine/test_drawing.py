"""The sample of a large file. The limits are lowered, and the counts compared with those of the whole file."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.stats import kstest

from engine import jobs, limits
from engine.errors import MeasurementAsTarget, UserError
from engine.export.destination import Destination
from engine.files.streaming import LargeFile
from engine.large.rates import class_rates, room_for_rows
from engine.prepare.conditions import parse_condition
from engine.progress import Progress
from engine.recipe import Reading, Recipe
from engine.steps import Append, Filter, LookUp, Recode, RemoveDuplicates, TargetFromRule, TargetFromShare

ROWS = 20_000
SAMPLED = Recipe(reading=Reading(sample=True), target="fraud", strategy="random-under")


@pytest.fixture(autouse=True)
def small_limits(folder, monkeypatch):
    monkeypatch.setattr(limits, "HEAD_BYTES", 20_000)
    monkeypatch.setattr(limits, "BLOCK_BYTES", 100_000)
    monkeypatch.setattr(limits, "SAMPLE_ROWS", 1_000)


@pytest.fixture
def passes(monkeypatch):
    """Grows by one for each reading of a whole file."""
    made, read = [], LargeFile.map
    monkeypatch.setattr(LargeFile, "map", lambda *arguments: made.append(1) or read(*arguments))
    return made


def claims(rare=100):
    random = np.random.default_rng(1)
    is_rare = random.permutation(ROWS) < rare
    return pd.DataFrame(
        {
            "amount": (random.normal(100, 20, ROWS) + 30 * is_rare).round(2),
            "age": random.integers(18, 80, ROWS),
            "region": random.choice(["North", "South", "East", "West"], ROWS),
            "fraud": np.where(is_rare, "yes", "no"),
        }
    )


def opened(frame=None, name="in.csv", **changes):
    if frame is not None:
        (frame.to_parquet if name.endswith("parquet") else frame.to_csv)(name, index=False)
    return jobs.open_dataset(Path(name), replace(SAMPLED, **changes), Progress())


def counts(dataset):
    return dataset.classes.named(dataset.classes.whole_counts)


@pytest.mark.parametrize("name", ["in.csv", "in.csv.gz", "in.parquet"])
def test_every_rare_row_and_an_even_sample_of_the_rest(name, passes):
    frame = claims()
    dataset, _ = opened(frame, name)
    table, classes = dataset.table, dataset.classes
    assert len(passes) == 1
    assert counts(dataset) == classes.counts_in_file == {"no": 19_900, "yes": 100}
    assert classes.counts[1] == 100
    assert 900 < classes.counts[0] < 1_100
    assert table.whole_rows == ROWS
    np.testing.assert_array_equal(table.columns[0].values(), frame.amount[table.row_numbers - 2])
    assert kstest(table.row_numbers[classes.of_row == 0] / ROWS, "uniform").pvalue > 0.01
    assert (
        f"all 100 rows of “fraud = yes” and {classes.counts[0]:,} of the 19,900 rows"
        in dataset.notices[0].text
    )


def test_the_seed_decides_the_sample_and_the_blocks_do_not(monkeypatch):
    first = opened(claims())[0].table.row_numbers
    monkeypatch.setattr(limits, "BLOCK_BYTES", 23_000)
    np.testing.assert_array_equal(opened()[0].table.row_numbers, first)
    assert len(np.intersect1d(opened(seed=1)[0].table.row_numbers, first)) < 200


@pytest.mark.parametrize("ascending", [True, False])
@pytest.mark.parametrize("rare", [100, 3_000])
def test_a_sorted_file_with_no_target_named(ascending, rare):
    dataset, _ = opened(claims(rare).sort_values("fraud", ascending=ascending), target=None)
    assert counts(dataset) == {"no": ROWS - rare, "yes": rare}
    assert dataset.classes.counts[1] == rare < dataset.classes.counts[0]


def where(text):
    return Filter(parse_condition(text))


@pytest.mark.parametrize(
    "changes",
    [
        {"steps": (where("age >= 30"), where("region != West"), where("age >= 30"))},
        {"steps": (Recode("region", {"West": "East"}), where("region = East"))},
        {"steps": (Recode("fraud", {"no": "0", "yes": "1"}),)},
        {"steps": (where("amount > 150"),)},
        {"steps": (TargetFromRule("big", parse_condition("amount > 165")),), "target": "big"},
        {"steps": (LookUp("region", "coasts.csv"), where("coast = yes"))},
        {"target": "region", "merge": {"West": "East"}, "leave_out": ("North",)},
        {"target": "region", "positive": "West", "against_rest": True},
    ],
)
def test_steps_and_classes_count_as_in_the_whole_file(changes):
    Path("coasts.csv").write_text("region,coast\nNorth,yes\nSouth,no\nEast,yes\n")
    frame = claims()
    frame.loc[::11, "fraud"] = None
    dataset, _ = opened(frame, **changes)
    whole, _ = opened(reading=Reading(), **changes)
    assert counts(dataset) == counts(whole)
    assert dataset.table.whole_rows == len(whole.table)
    assert np.isin(dataset.table.row_numbers, whole.table.row_numbers).all()
    removals = [
        [line for line in each.table.preparation.lines if "removed" in line] for each in (dataset, whole)
    ]
    assert removals[0] == removals[1]


@pytest.mark.parametrize("condition", ["age != pending", "age = pending", "late > 40"])
def test_filters_on_what_the_head_does_not_have(condition):
    frame = claims(rare=2_000).assign(late=lambda frame: frame.age).astype({"age": object, "late": object})
    frame.loc[15_000:15_300, ["age", "late"]] = "pending"
    frame.loc[:9_000, "late"] = None
    dataset, _ = opened(frame, steps=(where(condition),))
    assert counts(dataset) == counts(opened(reading=Reading(), steps=(where(condition),))[0])


def test_a_parquet_sample_keeps_its_types_across_row_groups():
    parts = [part.astype({"region": "category"}) for _, part in claims().groupby("region")]
    tables = [pa.Table.from_pandas(part, preserve_index=False) for part in parts]
    pq.write_table(pa.concat_tables(tables), "in.parquet", row_group_size=3_000)
    dataset, recipe = opened(name="in.parquet")
    run = jobs.balance(jobs.plan_run(dataset, recipe), Progress())
    jobs.export_run(run, Destination(Path("out.parquet"), False, report=False), Progress())
    written = pq.read_table("out.parquet")
    assert written.schema.types == pq.read_schema("in.parquet").types
    assert len(set(written["region"].to_pylist())) == 4


def test_inspect_and_compare_give_the_whole_counts(cli):
    claims().to_csv("in.csv", index=False)
    inspected = cli("inspect", "in.csv", "--sample")
    assert (inspected["rows"], inspected["classes"]) == (ROWS, {"no": 19_900, "yes": 100})
    compared = cli("compare", "in.csv", "--sample", "--model", "logistic")
    assert compared["large_file"] == inspected["large_file"]
    claims()[["amount", "age"]].to_csv("in.csv", index=False)
    inspected = cli("inspect", "in.csv", "--sample")
    assert (inspected["rows"], inspected["target"]) == (ROWS, None)


def test_merged_labels_are_drawn_evenly():
    frame = claims()
    frame.loc[frame.index[frame.fraud == "no"][::40], "fraud"] = "cleared"
    dataset, _ = opened(frame, merge={"cleared": "no"})
    assert counts(dataset) == {"no": 19_900, "yes": 100}
    assert 10 < dataset.target.cells.by_row().to_pylist().count("cleared") < 45


def test_a_filter_on_dates_whose_order_the_head_does_not_show(monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 20_000)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(ROWS) // 200, "D")
    frame = claims().assign(day=days.strftime("%d/%m/%Y"))
    dataset, _ = opened(frame, steps=(where("day >= 2024-02-05"),))
    assert counts(dataset) == frame.fraud[days >= "2024-02-05"].value_counts().to_dict()


@pytest.mark.parametrize("step", [RemoveDuplicates(), Append("in.csv"), TargetFromShare("top", "amount", 5)])
def test_steps_that_need_every_row_are_refused_before_the_pass(step, passes):
    with pytest.raises(UserError, match=r"Step 2 .* needs every row"):
        opened(claims(), steps=(where("age > 20"), step))
    assert not passes


def test_mistakes_are_named_as_in_a_small_file(passes):
    with pytest.raises(UserError, match="Did you mean “fraud”"):
        opened(claims(), target="frad")
    with pytest.raises(UserError, match=r"Step 2 .* no row where “age” is above 200"):
        opened(steps=(Recode("region", {"West": "East"}), where("age > 200")))
    passes.clear()
    with pytest.raises(MeasurementAsTarget):
        opened(target="age")
    assert not passes


def test_the_sample_is_kept_until_the_recipe_needs_another():
    claims().to_csv("in.csv", index=False)
    sources = jobs.draw_sample(jobs.open_sources(Path("in.csv"), SAMPLED, Progress()), SAMPLED, Progress())
    for changes in ({"strategy": "smote"}, {"ratio": 0.5}, {"steps": (Recode("region", {"West": "East"}),)}):
        assert jobs.draw_sample(sources, replace(SAMPLED, **changes), Progress()) is sources
    for changes in ({"seed": 1}, {"ratio": 0.02}, {"target": "region"}, {"steps": (where("age > 30"),)}):
        assert jobs.needs_drawing(sources, replace(SAMPLED, **changes))


@pytest.mark.parametrize(
    ("changes", "common"), [({"ratio": 0.02}, 4_000), ({"counts": {"no": 5_000}}, 5_000)]
)
def test_undersampling_gets_as_many_rows_as_it_asks_for(changes, common):
    dataset, recipe = opened(claims(), **changes)
    run = jobs.balance(jobs.plan_run(dataset, recipe), Progress())
    assert run.after.tolist() == [common, 80]


@pytest.mark.parametrize(("common", "drawn"), [(4e6, 200_000), (40e6, 500_000), (400e6, 1_000_000)])
def test_more_is_drawn_where_one_false_alarm_would_stand_for_too_many(monkeypatch, common, drawn):
    monkeypatch.setattr(limits, "SAMPLE_ROWS", 200_000)
    sizes = np.array([common, 4_000], dtype=int)
    assert class_rates(sizes, SAMPLED, room_for_rows(10, 70)) * sizes == pytest.approx([drawn, 4_000])


def test_rare_rows_beyond_the_room_are_sampled_too(monkeypatch):
    monkeypatch.setattr(limits, "SAMPLE_CELLS", 4 * 4_000)
    dataset, recipe = opened(claims(rare=5_000))
    assert counts(dataset) == {"no": 15_000, "yes": 5_000}
    assert 3_800 < len(dataset.table) < 4_200
    assert "of the 5,000 rows of “fraud = yes”" in dataset.sample_note
    after = jobs.balance(jobs.plan_run(dataset, recipe), Progress()).after
    assert after[0] == after[1]


def test_an_identifier_that_seldom_repeats_in_the_sample_stays_on_one_side():
    customers = np.random.default_rng(2).permutation(ROWS) // 2
    dataset, recipe = opened(claims().assign(customer=[f"C{number:05}" for number in customers]))
    split = jobs.split_rows(dataset, recipe)
    drawn = customers[dataset.table.row_numbers - 2]
    assert len(set(drawn)) < len(drawn)
    assert not set(drawn[split.training]) & set(drawn[split.test])


def test_a_ratio_beyond_the_room_is_refused_and_not_called_met(monkeypatch):
    monkeypatch.setattr(limits, "SAMPLE_CELLS", 4 * 4_000)
    dataset, recipe = opened(claims(), ratio=0.01)
    assert dataset.classes.counts[1] == 100
    with pytest.raises(UserError, match="calls for 8,000 training rows"):
        jobs.plan_run(dataset, recipe)


def test_a_count_is_met_with_real_rows_where_the_file_has_them(cli):
    claims().to_csv("in.csv", index=False)
    answer = cli("balance", "in.csv", "--sample", "--count", "no=6000", "--no-report", "-o", "out.csv")
    assert answer["after"]["no"] == 6_000
    assert set(pd.read_csv("out.lineage.csv").origin) == {"real"}


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_an_export_accounts_for_every_row_of_the_file(cli, suffix):
    frame = claims()
    frame.loc[::7, "fraud"] = None
    frame.to_csv("in.csv", index=False)
    options = [
        "--sample",
        "--target",
        "fraud",
        "--where",
        "age >= 30",
        "--strategy",
        "random-under",
        "--no-report",
    ]
    answer = cli("balance", "in.csv", *options, "-o", f"out.{suffix}")
    passing = frame[frame.age >= 30].fraud.value_counts()
    assert answer["large_file"]["rows"] == ROWS
    assert answer["large_file"]["classes"] == passing.to_dict()
    if suffix == "xlsx":
        rows, test, lineage = list(pd.read_excel("out.xlsx", None, engine="openpyxl").values())[:3]
    else:
        read = pd.read_csv if suffix == "csv" else pd.read_parquet
        rows, test, lineage = (read(f"out{part}.{suffix}") for part in ("", ".test", ".lineage"))

    balanced = lineage.source_row[lineage.part == "balanced"]
    np.testing.assert_array_equal(rows.amount.astype(float), frame.amount[balanced - 2])
    counted = lineage.reason[lineage.source_row.isna()].str.extract(r": ([\d,]+) row")[0]
    assert lineage.source_row.nunique() + counted.str.replace(",", "").astype(int).sum() == ROWS
    weighted = test.groupby("fraud").sample_weight.sum()
    assert weighted["no"] / weighted["yes"] == pytest.approx(passing["no"] / passing["yes"], rel=0.06)


def test_the_report_and_the_read_me_say_that_it_is_a_sample(cli):
    claims().to_csv("in.csv", index=False)
    cli("balance", "in.csv", "--sample", "--model", "logistic", "--strategy", "none", "-o", "out.csv")
    read_me = Path("out.readme.txt").read_text(encoding="utf-8")
    for phrase in (
        "works on a sample",
        "20,000 rows read",
        "not drawn",
        "test rows are a sample too",
        "0.5%",
    ):
        assert phrase in read_me
    assert "works on a sample" in Path("out.report.html").read_text(encoding="utf-8")
    assert jobs.open_table(Path("out.csv"), Reading(), Progress()).reopened.undersampled


def test_the_made_rows_of_a_large_export_never_pass_for_real(cli):
    claims().to_csv("in.csv", index=False)
    cli("balance", "in.csv", "--no-report", "-o", "out.csv")
    assert counts(opened(name="out.csv")[0])["yes"] == 80
    assert counts(opened()[0])["yes"] == 100
    Path("out.csv").rename("renamed.csv")
    with pytest.raises(UserError, match="holds rows that EvenSheet made"):
        opened(name="renamed.csv")
