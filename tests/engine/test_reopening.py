"""An export that is opened again is used for its real rows alone, or not at all."""

import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from engine import jobs
from engine.errors import UserError
from engine.export.destination import Destination
from engine.files import lineage_search
from engine.progress import Progress
from engine.recipe import Reading
from engine.report.run_description import reconciliation
from engine.report.verdict import verdict_on
from tests.tables import balanced, evaluated, mixed, numeric, opened

pytestmark = pytest.mark.usefixtures("folder")
FORMATS = ["out.xlsx", "out.csv", "out.parquet"]


def export(name, source=None, **settings):
    run = balanced(mixed() if source is None else source, **settings)
    jobs.export_run(run, Destination(Path(name), report=False), Progress())
    return run


def load(name):
    return pd.read_csv(name, dtype=str, keep_default_na=False)


def edit(name, change):
    change(load(name)).to_csv(name, index=False)


def as_first_released():
    """The first release wrote the same files, without fingerprints."""
    edit("out.lineage.csv", lambda lineage: lineage.drop(columns="row_fingerprint"))


def edit_workbook(change):
    book = openpyxl.load_workbook("out.xlsx")
    change(book)
    book.save("out.xlsx")


def amounts(dataset, rows=slice(None)):
    return sorted(dataset.column("amount").values(rows).round(2))


def assert_only_real_rows(name, run, **settings):
    dataset, _ = opened(Path(name), **settings)
    assert amounts(dataset) == amounts(run.dataset, run.plan.split.training[run.resampled.kept_mask])
    return dataset


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"shuffle": True},
        {"strategy": "random-over"},
        {"strategy": "noisy-over"},
        {"strategy": "smote-enn"},
    ],
    ids=str,
)
def test_made_rows_and_copies_are_left_out(name, settings):
    dataset = assert_only_real_rows(name, export(name, **settings))
    assert "only its real rows are used" in dataset.notes[0]


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("strategy", ["smote", "random-over", "noisy-over", "adasyn", "smote-under"])
def test_an_export_of_the_first_release_is_matched_row_for_row(strategy, shuffle):
    run = export("out.csv", strategy=strategy, shuffle=shuffle)
    as_first_released()
    assert_only_real_rows("out.csv", run)


MOVES = {
    "sorted by amount": lambda rows: rows.sort_values("amount", key=pd.to_numeric),
    "sorted by class": lambda rows: rows.sort_values("class", kind="stable"),
    "reversed": lambda rows: rows[::-1],
    "first row last": lambda rows: rows.iloc[np.roll(np.arange(len(rows)), -1)],
    "rare rows sorted": lambda rows: rows.mask(
        rows["class"] == "yes",
        rows[rows["class"] == "yes"].sort_values("joined").set_axis(rows.index[rows["class"] == "yes"]),
    ),
}


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("strategy", ["smote", "random-over", "noisy-over"])
def test_moved_rows_are_found_by_fingerprint_and_refused_without(move, strategy):
    run = export("out.csv", strategy=strategy)
    edit("out.csv", MOVES[move])
    assert_only_real_rows("out.csv", run)
    as_first_released()
    with pytest.raises(UserError, match="no longer match its lineage"):
        opened(Path("out.csv"))


def test_deleted_rows_are_not_missed_and_added_ones_are_left_out():
    export("out.csv")
    is_real = load("out.lineage.csv").query("part == 'balanced'")["origin"] == "real"
    rows = load("out.csv")
    kept = rows[rows["plan"] != "pro"]
    pd.concat([kept, rows[-1:].assign(amount="12345.67")]).to_csv("out.csv", index=False)
    dataset, _ = opened(Path("out.csv"))
    assert amounts(dataset) == sorted(kept[is_real[kept.index]]["amount"].astype(float))
    assert f"not known to be real: row {len(kept) + 2}." in dataset.notes[1]


def test_test_rows_that_were_pasted_back_are_real():
    run = export("out.csv")
    edit("out.csv", lambda rows: pd.concat([load("out.test.csv"), rows]))
    assert amounts(opened(Path("out.csv"))[0]) == amounts(run.dataset)


def test_columns_may_change_while_the_rows_stay_in_place():
    run = export("out.csv")
    edit("out.csv", lambda rows: rows.drop(columns="flag"))
    assert_only_real_rows("out.csv", run)
    edit("out.csv", MOVES["sorted by amount"])
    with pytest.raises(UserError, match="Open the file that it was made from"):
        opened(Path("out.csv"))


def test_a_csv_that_a_spreadsheet_respelled_and_sorted_by_a_new_column():
    run = export("out.csv")

    def respell(rows):
        joined = pd.to_datetime(rows["joined"]).dt.strftime("%d/%m/%Y")
        order = np.random.default_rng(0).random(len(rows))
        return rows.assign(joined=joined, amount=rows["amount"].astype(float), order=order).sort_values(
            "order"
        )

    edit("out.csv", respell)
    assert_only_real_rows("out.csv", run)


def test_a_workbook_that_was_sorted_and_renamed_throughout():
    run = export("out.xlsx")

    def change(book):
        sheet = book["Balanced"]
        rows = sorted(sheet.iter_rows(min_row=2, values_only=True), key=lambda row: row[0])
        sheet.delete_rows(2, len(rows))
        for row in rows:
            sheet.append(row)
        sheet.title, book["Lineage"].title = "Data", "Origins"

    edit_workbook(change)
    assert_only_real_rows(Path("out.xlsx").rename("final.xlsx"), run)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_copy_under_another_name_finds_the_lineage_in_its_folder(suffix):
    run = export(f"out{suffix}")
    assert_only_real_rows(shutil.copy(f"out{suffix}", f"final{suffix}"), run)


def test_a_renamed_export_of_the_first_release():
    run = export("out.csv")
    as_first_released()
    assert_only_real_rows(Path("out.csv").rename("final.csv"), run)
    edit("final.csv", MOVES["sorted by amount"])
    with pytest.raises(UserError, match="no longer match its lineage"):
        opened(Path("final.csv"))


def test_an_export_without_its_lineage_is_refused():
    export("out.csv")
    Path("out.lineage.csv").unlink()
    export("book.xlsx")
    Path("book.xlsx").rename("out.xlsx")
    edit_workbook(lambda book: book.remove(book["Lineage"]))
    for name in ("out.csv", "out.xlsx"):
        with pytest.raises(UserError, match="is missing or damaged"):
            opened(Path(name))


def test_averages_are_refused():
    export("out.csv", strategy="cluster-centroids")
    with pytest.raises(UserError, match="averages in place of real rows"):
        opened(Path("out.csv"))


def test_the_new_export_accounts_for_every_row_and_reopens_too():
    first = export("out.csv")
    second = export("again.csv", Path("out.csv"))
    made, written = len(first.resampled.made), len(load("out.csv"))
    assert reconciliation(second).startswith(f"{written} rows read")
    assert f"+ {made} left out" in reconciliation(second)

    lineage = load("again.lineage.csv")
    of_the_file = lineage[(lineage["origin"] == "real") | (lineage["part"] == "left out")]
    assert sorted(of_the_file["source_row"].astype(int)) == list(range(2, written + 2))
    first_origins = load("out.lineage.csv")["origin"].to_numpy()
    assert list(first_origins[of_the_file["source_row"].astype(int) - 2]) == list(of_the_file["origin"])
    assert_only_real_rows("again.csv", second)


def test_an_undersampled_export_says_what_its_scores_are_worth_for_generations():
    export("out.xlsx", strategy="random-under")
    assert (
        "class shares are not the real ones"
        in verdict_on(evaluated(Path("out.xlsx"), strategy="none", model="logistic")).text
    )
    export("again.csv", Path("out.xlsx"), strategy="none")
    assert "class shares are not the real ones" in opened(Path("again.csv"))[0].notes[0]
    assert "The real class shares" not in Path("again.readme.txt").read_text(encoding="utf-8")


def test_the_balanced_sheet_is_opened_however_short_it_is():
    export("out.xlsx", numeric(no=3000, yes=15), strategy="random-under")
    assert opened(Path("out.xlsx"))[0].table.source.reading.sheet == "Balanced"


def test_our_weights_predict_nothing_even_for_another_target():
    export("out.csv", strategy="class-weights")
    dataset, _ = opened(Path("out.csv"), target="flag")
    assert "sample_weight" not in [column.name for column in dataset.predictors]


@pytest.mark.parametrize("name", FORMATS)
def test_a_customer_stays_on_one_side_although_the_export_moved_the_identifier(name):
    export(name, mixed().assign(customer_id=[f"C{number // 4:05}" for number in range(500)]))
    run = balanced(Path(name))
    customers, split = run.dataset.column("customer_id").values(), run.plan.split
    assert not set(customers[split.test]) & set(customers[split.training])
    jobs.export_run(run, Destination(Path(f"again-{name}"), report=False), Progress())
    assert_only_real_rows(f"again-{name}", run)


def test_test_rows_open_as_they_are():
    run = export("out.xlsx")
    export("other.csv")
    for name, sheet in (("out.xlsx", "Test"), ("other.test.csv", None)):
        dataset, _ = opened(Path(name), reading=Reading(sheet=sheet))
        assert amounts(dataset) == amounts(run.dataset, run.plan.split.test)
        assert not dataset.table.reopened.notes


def test_a_sheet_called_lineage_does_not_make_a_workbook_ours():
    with pd.ExcelWriter("herd.xlsx") as book:
        mixed().to_excel(book, sheet_name="Balanced", index=False)
        pd.DataFrame({"part": ["sire"], "origin": ["made"]}).to_excel(book, sheet_name="Lineage", index=False)
    assert len(opened(Path("herd.xlsx"))[0].table) == 500


@pytest.mark.parametrize("strategy", ["smote", "random-over"])
def test_the_source_is_no_export_even_when_it_has_grown(strategy):
    source = numeric()
    export("out.csv", source, strategy=strategy)
    grown = pd.concat([source, numeric(seed=1)[:50], source[source["class"] == "yes"][:3]])
    grown.to_csv("source.csv", index=False)
    assert len(opened(Path("source.csv"))[0].table) == len(grown)


def test_another_file_in_the_folder_does_not_wait_for_the_lineage(monkeypatch):
    numeric().to_csv("source.csv", index=False)
    export("out.csv", Path("source.csv"))
    read = []
    monkeypatch.setattr(lineage_search, "open_table", lambda *arguments: read.append(arguments))
    opened(Path("source.csv"))
    assert not read


def test_every_command_learns_from_real_rows_but_scores_every_row(cli):
    run = export("out.csv", numeric(no=200, yes=40))
    real, written = len(run.plan.split.training), len(load("out.csv"))
    answer = cli("balance", "out.csv", "-o", "again.csv", "--no-report")
    assert sum(answer["before"].values()) + sum(answer["test"].values()) == real
    answer = cli("score", "out.csv", "--train", "out.csv", "-o", "scored.csv", "--model", "logistic")
    assert answer["rows"] == written
    assert f"trained on {real} rows" in " ".join(answer["notes"])
    cli("balance", "out.csv", "-o", "reported.csv", "--model", "logistic")
    report = Path("reported.report.html").read_text(encoding="utf-8")
    assert f"Left out: {written - real} made rows" in report
    assert f"we excluded {written - real} rows not known to be real" in report
    Path("out.lineage.csv").unlink()
    assert "cannot be scored honestly" in cli("compare", "out.csv", status=2)


def test_an_arff_export_keeps_its_declared_class_and_categories():
    export("out.arff", mixed().rename(columns={"class": "z"}), target="z", kinds={"age": "category"})
    table = jobs.open_table(Path("out.arff"), Reading(), Progress())
    assert len(table.reopened.left_out_numbers)
    assert (table.declared_target, table.columns[table.index_of("age")].kind) == ("z", "category")
