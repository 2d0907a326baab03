"""New rows are read as the training rows were, so a row's score depends on that row alone."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

ROWS = 600


def training(seed=0):
    """Every column matters to the class, so any misreading moves the score."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "dose": random.uniform(0.2, 9, ROWS).round(3),
            "weight": random.uniform(50, 150, ROWS).round(1),
            "income": random.integers(20, 900, ROWS) * 10,
            "opened": pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 365, ROWS), "D"),
            "branch": random.choice(["00123", "00456", "07001", "10001"], ROWS),
            "member": random.random(ROWS) < 0.5,
            "insured": random.integers(0, 2, ROWS),
        }
    )
    risk = frame.dose / 3 + frame.weight / 30 + frame.income / 3000 + frame.opened.dt.month / 4
    risk += (frame.branch == "00123") + 1.0 * frame.member + frame.insured + random.normal(0, 1, ROWS)
    return frame.assign(**{"class": np.where(risk > risk.quantile(0.8), "yes", "no")})


def plain(frame):
    return frame


def decimal_commas(frame):
    return frame.assign(
        dose=frame.dose.map("{:.3f}".format).str.replace(".", ","),
        weight=frame.weight.round().astype(int),
    )


def whole_weights(frame):
    return frame.assign(weight=frame.weight.round().astype(int))


def with_units(frame):
    return frame.assign(weight=frame.weight.map("{:.1f} kg".format))


def grouped_thousands(frame):
    return frame.assign(income=frame.income.map("{:,}".format))


def day_first(frame):
    return frame.assign(opened=frame.opened.dt.strftime("%d/%m/%Y"))


def month_first(frame):
    return frame.assign(opened=frame.opened.dt.strftime("%m/%d/%Y"))


def through_excel(frame):
    return frame.assign(
        branch=frame.branch.astype(int),
        member=frame.member.astype(int),
        insured=frame.insured.map({0: "FALSE", 1: "TRUE"}),
    )


def new_rows():
    """The first ten show neither their decimal mark nor their day order."""
    frame = training(seed=1).drop(columns="class")
    vague = (frame.dose > 1) & (frame.opened.dt.day <= 12) & (frame.opened.dt.day != frame.opened.dt.month)
    return pd.concat([frame[vague], frame[~vague]])


@pytest.fixture
def score(cli, folder):
    def run(train, new, *options):
        train.to_csv("train.csv", index=False)
        new.to_csv("new.csv", index=False)
        arguments = "score new.csv --train train.csv --target class --model logistic -o out.csv --overwrite"
        notes = cli(*arguments.split(), *options)["notes"]
        shares = pd.read_csv("out.csv", dtype=str)["probability yes"].str.replace(",", ".").astype(float)
        return shares.to_numpy(), " ".join(notes)

    return run


@pytest.mark.parametrize(
    ("spell_training", "spell_new", "same_values"),
    [
        (decimal_commas, decimal_commas, whole_weights),
        (with_units, with_units, plain),
        (plain, with_units, plain),
        (plain, grouped_thousands, plain),
        (day_first, day_first, plain),
        (month_first, month_first, plain),
        (plain, through_excel, plain),
    ],
)
@pytest.mark.parametrize("rows", [1, 10, 500])
def test_a_row_scores_the_same_in_any_company(score, spell_training, spell_new, same_values, rows):
    expected, _ = score(same_values(training()), same_values(new_rows()))
    scores, _ = score(spell_training(training()), spell_new(new_rows()[:rows]))
    assert scores == pytest.approx(expected[:rows], abs=1e-6)


@pytest.mark.parametrize(
    ("spell_training", "spell_new", "same_values", "note"),
    [
        (whole_weights, decimal_commas, whole_weights, "decimal mark"),
        (month_first, day_first, plain, "day and the month"),
    ],
)
def test_a_file_that_proves_another_locale_is_read_in_it(score, spell_training, spell_new, same_values, note):
    expected, _ = score(same_values(training()), same_values(new_rows()))
    scores, notes = score(spell_training(training()), spell_new(new_rows()))
    assert scores == pytest.approx(expected, abs=1e-6)
    assert note in notes


@pytest.mark.parametrize("rows", [10, 200])
@pytest.mark.parametrize(
    ("spell_training", "spell_new", "column", "slip"),
    [
        (grouped_thousands, grouped_thousands, "income", "12,5"),
        (plain, grouped_thousands, "weight", "80,5"),
        (day_first, day_first, "opened", "12/13/2023"),
    ],
)
def test_one_slip_does_not_change_how_the_other_rows_are_read(
    score, spell_training, spell_new, column, slip, rows
):
    """No other column shows a decimal mark or a day order."""
    train = spell_training(whole_weights(training())).drop(columns="dose")
    new = spell_new(whole_weights(new_rows()[:rows])).astype({column: object})
    expected, _ = score(train, new)
    new.iloc[-1, new.columns.get_loc(column)] = slip
    assert score(train, new)[0][:-1] == pytest.approx(expected[:-1], abs=1e-6)


def test_a_multiplier_is_no_unit_and_an_empty_column_is_named(score):
    new = new_rows()[:3].assign(income=["3 thousand", "2 million", "5k"], weight=None)
    notes = score(training(), new)[1]
    assert "3 cells with no readable number" in notes
    assert "“weight” is blank in every row" in notes


def test_a_day_order_that_neither_file_shows_is_named_and_can_be_chosen(score):
    expected, _ = score(training(), new_rows()[:10])
    new = day_first(new_rows()[:10])
    assert "could have the day or the month first" in score(training(), new)[1]
    scores, notes = score(training(), new, "--day-first")
    assert scores == pytest.approx(expected, abs=1e-6)
    assert "could have" not in notes


def test_what_cannot_be_read_is_named(score):
    new = with_units(new_rows()[:10]).assign(branch="99999")
    new.iloc[0, new.columns.get_loc("weight")] = "300 ml"
    notes = score(with_units(training()), new)[1]
    assert notes.count("“300 ml”") == 1
    assert "never saw, in “branch”" in notes


def with_percentages(frame):
    return frame.assign(dose=frame.dose.map("{:.3f}%".format))


def with_durations(frame):
    return frame.assign(income=pd.to_timedelta(frame.income * 60, "s").astype(str))


@pytest.mark.parametrize(
    ("spell", "column", "respell", "note"),
    [
        (
            with_percentages,
            "dose",
            lambda frame: [f"{frame.dose.iloc[0]}%", *frame.dose[1:]],
            "no percent sign",
        ),
        (with_percentages, "dose", lambda frame: (frame.dose / 100).round(5), "no percent sign"),
        (with_units, "weight", lambda frame: (frame.weight * 1000).map("{:.0f}g".format), "mixes units"),
        (plain, "weight", lambda frame: frame.weight.map("<{}".format), "at their limit"),
        (with_durations, "income", lambda frame: frame.income.map("PT{}M".format), ""),
        (plain, "opened", lambda frame: frame.opened.dt.strftime("%A, %B %d, %y"), ""),
    ],
)
def test_another_spelling_of_the_same_values_scores_the_same(score, spell, column, respell, note):
    new = new_rows()[:10]
    expected, _ = score(spell(training()), spell(new))
    scores, notes = score(spell(training()), spell(new).assign(**{column: respell(new)}))
    assert scores == pytest.approx(expected, abs=1e-6)
    assert note in notes


def test_two_digit_years_keep_the_century_of_training(score):
    def born(frame, pattern):
        return frame.assign(opened=(frame.opened - pd.DateOffset(years=85)).dt.strftime(pattern))

    train = born(training(), "%d %b %y").rename(columns={"opened": "born"})
    short, full = (born(new_rows()[:10], f"%d %b {year}") for year in ("%y", "%Y"))
    expected, _ = score(train, full.rename(columns={"opened": "born"}))
    assert score(train, short.rename(columns={"opened": "born"}))[0] == pytest.approx(expected, abs=1e-6)


def test_the_chosen_encoding_reaches_the_new_file(cli, folder):
    branches = {"00123": "Тверь", "00456": "Омск", "07001": "Уфа", "10001": "Сочи"}
    training().replace({"branch": branches}).to_csv("train.csv", index=False, encoding="koi8-r")
    new_rows()[:2].replace({"branch": branches}).to_csv("new.csv", index=False, encoding="koi8-r")
    arguments = "score new.csv --train train.csv --target class --model tree -o out.csv --encoding koi8-r"
    cli(*arguments.split())
    assert set(pd.read_csv("out.csv").branch) <= set(branches.values())


def test_no_note_calls_a_cell_unreadable_that_was_read(score):
    new = new_rows()[:100].astype({"insured": object})
    new.iloc[0, new.columns.get_loc("insured")] = "TRUE"
    assert "no readable" not in score(training(), new)[1]


def test_a_scored_workbook_holds_the_numbers_that_were_scored(cli, folder):
    decimal_commas(training()).to_csv("train.csv", index=False)
    decimal_commas(new_rows()[:10]).to_csv("new.csv", index=False)
    cli("score", "new.csv", "--train", "train.csv", "--target", "class", "--model", "tree", "-o", "out.xlsx")
    doses = [cell.value for cell in openpyxl.load_workbook("out.xlsx").active["A"][1:]]
    assert doses == new_rows().dose[:10].tolist()
