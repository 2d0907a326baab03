"""A file that is scored a block at a time gives what it would if it were held whole. The limits are lowered."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from engine import jobs, limits
from engine.errors import Cancelled, UserError
from engine.export.destination import Destination
from engine.progress import Progress
from engine.recipe import Reading, Recipe
from engine.scoring import large_rows, streaming, tallied_outcomes
from tests.tables import evaluated, mixed

TRAINING = mixed(no=500, yes=100)
ROWS = 3_000


@pytest.fixture(autouse=True)
def small_limits(folder, monkeypatch):
    monkeypatch.setattr(limits, "HEAD_BYTES", 10_000)
    monkeypatch.setattr(limits, "BLOCK_BYTES", 20_000)
    TRAINING.to_csv("train.csv", index=False)


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr(large_rows, "_MOST_ROWS_HELD", 400)


def next_month():
    """With rows that the model learned from, and copies of its highest rows spread through the file."""
    frame = mixed(seed=1, no=ROWS - 400, yes=400)
    frame.iloc[1_000:1_050] = TRAINING.iloc[:50].to_numpy()
    frame.loc[::300, ["amount", "age", "plan", "flag"]] = [900.0, 85, "pro", 1]
    frame.loc[::300, "joined"] = frame["joined"][0]
    return frame


def write(frame, name="new.csv", **options):
    (frame.to_parquet if name.endswith("parquet") else frame.to_csv)(name, index=False, **options)
    return name


def contents(path):
    if path.suffix == ".parquet":
        table = pq.read_table(path)
        return table.schema.types, table.to_pydict()
    return pd.read_excel(path, engine="openpyxl").to_csv() if path.suffix == ".xlsx" else path.read_bytes()


@pytest.fixture
def both(cli):
    """Scores a file in both ways, checks that the outputs are equal, and gives the two answers."""

    def run(name, *options, out="out.csv", model="logistic"):
        trained = ["--train", "train.csv", "--target", "class", "--strategy", "none", "--model", model]
        command = ["score", name, *([] if "--project" in options else trained)]
        answers, outputs = [], []
        for way in ("--no-stream", "--stream"):
            answers.append(cli(*command, *options, way, "-o", out, "--overwrite"))
            outputs.append(contents(Path(out)))
        assert outputs[1] == outputs[0]
        return answers

    return run


def assert_same(whole, streamed):
    assert streamed.pop("promise", {}) == pytest.approx(whole.pop("promise", {}))
    assert streamed.get("metrics", {}).pop("brier", 0) == pytest.approx(
        whole.get("metrics", {}).pop("brier", 0)
    )
    assert streamed == whole


@pytest.mark.parametrize(
    ("name", "out"),
    [
        ("new.csv", "out.csv"),
        ("new.csv.gz", "out.xlsx"),
        ("new.csv", "out.arff"),
        ("new.parquet", "out.parquet"),
        ("new.parquet", "out.csv"),
    ],
)
def test_every_row_is_written_as_from_memory(both, name, out):
    whole, streamed = both(write(next_month(), name), out=out)
    assert whole["learned_rows"] == 50
    assert_same(whole, streamed)


@pytest.mark.parametrize("top", [7, 40])
def test_the_top_has_the_same_ranks_ties_and_reasons(both, top):
    assert_same(*both(write(next_month()), "--top", top, model="blend"))
    assert pd.read_csv("out.csv")["customer_id"][:7].tolist() == [
        f"C{row:05}" for row in range(0, 2_100, 300)
    ]


@pytest.mark.parametrize("column", ["amount", "worth"])
def test_amounts_rank_alike_where_whole_blocks_have_none(both, cli, column):
    frame = next_month().assign(worth=np.random.default_rng(0).integers(-20, 900, ROWS).astype(float))
    frame.loc[1_200:2_400, column] = np.nan
    options = ["--top", 1_500, "--miss-cost-column", column, "--check-cost", 20]
    if column == "worth":
        project = ["--target", "class", "--model", "logistic", "--save-project", "p.evensheet"]
        cli("balance", "train.csv", "--strategy", "none", *project, "-o", "balanced.csv")
        options += ["--project", "p.evensheet"]
    assert_same(*both(write(frame), *options))
    assert pd.read_csv("out.csv")[column].isna().any()


def test_a_parquet_columns_type_is_that_of_the_whole_file(both):
    frame = next_month().assign(price="5.00", count="1", late="", moment="2024-01-31")
    frame.loc[2_900, ["price", "count", "late", "moment"]] = ["ask", "1.5", "7", "2024-01-31 10:30:00"]
    both(write(frame), out="out.parquet")
    assert pq.read_table("out.parquet")["price"][0].as_py() == "5.00"


def test_steps_matches_and_picks_are_those_of_the_whole_file(both):
    pd.DataFrame({"flag": [0, 1], "tier": ["low", "high"]}).to_csv("tiers.csv", index=False)
    frame = next_month().sort_values("age").replace({"plan": {"plus": "Plus+"}})
    frame = frame.assign(amount=(frame["amount"] * 100).round()).rename(columns={"age": "years"})
    frame.loc[frame.index[-700:], "class"] = ""
    steps = ["--where", "age >= 40", "--recode", "plan: pro = basic", "--join", "tiers.csv", "--on", "flag"]
    matches = [
        "--match",
        "years = age",
        "--match-category",
        "plan: Plus+ = plus",
        "--rescale",
        "amount = 0.01",
    ]
    whole, streamed = both(write(frame), *steps, *matches, "--no-outcome", "--score-where", "tier = high")
    assert 0 < whole["rows"] < 700
    # Notes on values count the rows that the steps keep, and not those before the filter.
    for answer in (whole, streamed):
        answer["notes"] = [note for note in answer["notes"] if not note.startswith("In ")]
    assert any(note.startswith("Not scored") for note in whole["notes"])
    assert_same(whole, streamed)


def test_a_filter_that_no_row_passes_is_skipped_but_not_one_that_few_do(both, small_sample):
    frame = next_month().assign(flag=0)
    whole, streamed = both(write(frame), "--where", "flag = 1")
    assert streamed["rows"] == ROWS
    assert set(whole["notes"]) <= set(streamed["notes"])
    frame.loc[2_777, "flag"] = 1
    assert both(write(frame), "--where", "flag = 1")[1]["rows"] == 1


def test_no_block_decides_its_own_day_order_or_scale(both):
    TRAINING.assign(joined=TRAINING["joined"].dt.strftime("%m/%d/%Y")).to_csv("train.csv", index=False)
    frame = next_month()
    frame = frame.iloc[np.argsort(frame["joined"].dt.day, kind="stable")]
    frame = frame.assign(
        joined=frame["joined"].dt.strftime("%d/%m/%Y"), amount=(frame["amount"] * 100).round()
    )
    frame.loc[frame.index[:900], "amount"] /= 100
    assert_same(*both(write(frame), "--rescale", "amount = 0.01", "--where", "joined >= 2020-03-01"))


def test_bare_numbers_among_percentages_are_read_alike_in_every_block(both):
    TRAINING.assign(amount=TRAINING["amount"].map("{:.0f}%".format)).to_csv("train.csv", index=False)
    frame = next_month().sort_values("amount")
    frame["amount"] = frame["amount"].map("{:.0f}".format) + np.where(np.arange(ROWS) < 1_500, "%", "")
    assert_same(*both(write(frame), "--top", 5))


def test_several_classes_and_decimal_commas(both):
    mixed(a=300, b=100, c=60).to_csv("train.csv", index=False)
    assert_same(*both(write(mixed(seed=1, a=2_000, b=600, c=400), sep=";", decimal=",")))


def test_what_rests_on_a_sample_says_so_and_the_counts_are_exact(both, small_sample, monkeypatch):
    monkeypatch.setattr(tallied_outcomes, "_PROBABILITIES_KEPT", 0)
    monkeypatch.setattr(tallied_outcomes, "_FEWEST_ROWS_A_CLASS", 600)
    frame = next_month().astype({"amount": object})
    frame["age"] += 15
    frame.loc[2_222, ["amount", "plan"]] = ["ask", "gold"]
    whole, streamed = both(write(frame))
    notes = " ".join(streamed["notes"])
    assert "fair sample of 400 of its 3,000 rows" in notes
    assert "scored as blanks: 1 in “amount”" in notes
    assert "none of the known ones: 1 in “plan”" in notes
    assert streamed["drift"][0]["column"] == whole["drift"][0]["column"] == "age"
    for metric in ("confusion", "precision", "recall", "f1", "accuracy"):
        assert streamed["metrics"][metric] == whole["metrics"][metric]
    assert streamed["metrics"]["pr_auc"] != whole["metrics"]["pr_auc"]
    assert streamed["metrics"]["pr_auc"] == pytest.approx(whole["metrics"]["pr_auc"], abs=0.06)


def test_ragged_lines_and_a_total_far_in_are_treated_as_in_a_small_file(both):
    lines = next_month().to_csv(index=False).splitlines()
    lines[2_500] = lines[2_500].rpartition(",")[0]
    Path("new.csv").write_text("\n".join([*lines, "Total,,,,,,"]))
    _, streamed = both("new.csv", "--top", 5)
    assert streamed["rows"] == ROWS
    assert any("fewer fields" in note and "row 2,501" in note for note in streamed["notes"])


def test_a_step_that_needs_every_row_is_skipped_with_a_note(cli):
    command = ["score", write(next_month()), "--train", "train.csv", "--model", "logistic", "--stream"]
    answer = cli(*command, "--remove-duplicates", "-o", "out.csv")
    assert any("skip step 1 (Remove duplicate rows). It needs all" in note for note in answer["notes"])


@pytest.fixture
def refusal(cli):
    def run(*options, out="out.csv"):
        before = set(Path().iterdir())
        command = ["score", "new.csv", "--train", "train.csv", "--model", "logistic", "--stream"]
        message = cli(*command, *options, "-o", out, status=2)
        assert set(Path().iterdir()) == before
        return message

    return run


def test_a_bad_line_far_in_is_named(refusal):
    lines = next_month().to_csv(index=False).splitlines()
    lines[2_800] = lines[2_800].replace(",", ',"', 1)
    Path("new.csv").write_text("\n".join(lines))
    assert "2,801" in refusal().replace("2801", "2,801")


def test_a_workbook_that_cannot_hold_the_rows_is_refused_before_any_is_scored(refusal, monkeypatch):
    write(next_month())
    monkeypatch.setattr(limits, "SHEET_ROWS", 1_000)
    assert "Export as CSV" in refusal("--score-where", "age > 20", out="out.xlsx")
    monkeypatch.delattr(streaming, "score_part")
    assert "a sheet of 3,000 rows" in refusal(out="out.xlsx")


def test_picking_no_row_leaves_no_file(refusal):
    write(next_month())
    assert "no row to score where “age” is above 500" in refusal("--score-where", "age > 500")


def test_cancelling_or_a_changed_file_leaves_no_output():
    run = evaluated(TRAINING, model="logistic")
    path = Path(write(next_month()))
    new = jobs.open_for_scoring(path, run.dataset, run.recipe, Progress(), Reading(sample=True))
    model, before = jobs.model_for_scoring(run, Progress()), set(Path().iterdir())
    progress = Progress(lambda step, share: progress.cancel() if "Scoring" in step and share > 0.9 else None)
    with pytest.raises(Cancelled):
        jobs.score_to_file(model, new, Destination(Path("out.csv"), False), Recipe(), progress)
    write(next_month()[:-1])
    with pytest.raises(UserError, match="has changed since it was opened"):
        jobs.score_to_file(model, new, Destination(Path("out.csv"), False), Recipe(), Progress())
    assert set(Path().iterdir()) == before


def test_a_large_training_file_is_itself_scored_whole(cli, monkeypatch):
    monkeypatch.setattr(limits, "SAMPLE_ROWS", 500)
    frame = mixed(no=ROWS - 100, yes=100)
    frame.loc[2_500:2_599, "class"] = ""
    command = ["score", "--train", write(frame), "--sample", "--model", "logistic", "--where", "flag = 1"]
    answer = cli(*command, "-o", "all.csv")
    scored, kept = pd.read_csv("all.csv"), frame[frame["flag"] == 1]
    assert scored["customer_id"].tolist() == kept["customer_id"].tolist()
    assert 400 < answer["learned_rows"] < 800 < answer["rows"] == len(kept)

    cli(*command, "--no-outcome", "--top", 20, "-o", "top.csv")
    expected = scored[scored["class"].isna()].nlargest(20, "probability yes")
    assert pd.read_csv("top.csv")["customer_id"].tolist() == expected["customer_id"].tolist()


def test_a_project_of_a_large_file_scores_that_file_with_the_reports_model(cli, monkeypatch):
    monkeypatch.setattr(limits, "SAMPLE_ROWS", 500)
    name = write(mixed(no=ROWS - 100, yes=100))
    balance = ["balance", name, "--sample", "--strategy", "random-under", "--model", "logistic"]
    cli(*balance, "-o", "balanced.csv", "--save-project", "p.evensheet")
    command = ["score", "--project", "p.evensheet", "--overwrite"]
    assert cli(*command, "-o", "own.csv")["as_reported"]
    assert cli(*command, name, "--no-stream", "-o", "named.csv")["rows"] == ROWS
    assert Path("own.csv").read_bytes() == Path("named.csv").read_bytes()
    Path(name).unlink()
    assert "is missing" in cli(*command, "-o", "own.csv", status=2)


@pytest.mark.parametrize("rows_with_word", [[], [5]])
def test_a_filter_applies_where_its_word_among_numbers_is_absent(both, rows_with_word):
    training, frame = TRAINING.astype({"age": object}), next_month().astype({"age": object})
    training.loc[3, "age"] = "refused"
    training.to_csv("train.csv", index=False)
    frame.loc[rows_with_word, "age"] = "refused"
    _, streamed = both(write(frame), "--where", 'age != "refused" or "40"')
    assert streamed["rows"] == ROWS - frame["age"].isin(["refused", 40]).sum()
