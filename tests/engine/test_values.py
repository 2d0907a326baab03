"""How a cell's text becomes a value, and how a new value is written."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from engine.files.opening import open_table
from engine.progress import Progress
from engine.recipe import Reading
from engine.table.cells import Tag
from tests.tables import mixed, opened

RANDOM = np.random.default_rng(0)
MOMENTS = pd.Timestamp("2024-01-01") + pd.to_timedelta(RANDOM.integers(0, 365 * 86_400, 120), "s")
SECONDS = RANDOM.integers(60, 200_000, 120)
THIS_YEAR = datetime.date.today().year


def table_of(texts, name="v", **reading):
    rows = "".join(f"{index % 7}\t{text}\n" for index, text in enumerate(texts))
    return open_table(f"other\t{name}\n{rows}", Reading(header_row=1, **reading), Progress())


def column_of(texts, name="v", **reading):
    return table_of(texts, name, **reading).columns[1]


def days_of(moments):
    return (pd.DatetimeIndex(moments) - pd.Timestamp(0)).total_seconds().to_numpy() / 86_400


def ordinal(day):
    return f"{day}{'th' if 10 < day < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"


def month(moment, names):
    return names.split()[moment.month - 1]


GERMAN = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
FRENCH = "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc."
SPANISH = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"
NEWSPAPER = "Jan. Feb. March April May June July Aug. Sept. Oct. Nov. Dec."


@pytest.mark.parametrize(
    ("spell", "step"),
    [
        (lambda m: f"{m:%Y-%m-%d %H:%M:%S}+00", "s"),
        (lambda m: f"{m:%Y-%m-%dT%H:%M:%S}.250-05:00", "250ms"),
        (lambda m: f"{m:%a, %d %b %Y %H:%M:%S} GMT", "s"),
        (lambda m: f"{m:%a %b %d %H:%M:%S} +0000 {m:%Y}", "s"),
        (lambda m: f"{m:%d%b%Y:%H:%M:%S}".upper(), "s"),
        (lambda m: f"{m:%d-%b-%y %I.%M.%S %p}".upper(), "s"),
        (lambda m: f"{m:%Y%m%dT%H%M%SZ}", "s"),
        (lambda m: f"{m:%I:%M %p, %d %B %Y}", "min"),
        (lambda m: f"{m:%d/%m/%Y - %H:%M}", "min"),
        (lambda m: f"{m:%A, %B} {m.day}, {m:%Y}", "D"),
        (lambda m: f"{m:%a %d/%m/%Y}", "D"),
        (lambda m: f"{ordinal(m.day)} of {m:%B %Y}", "D"),
        (lambda m: f"{m:%B} {ordinal(m.day)}, {m:%Y at %I:%M} {'p.m.' if m.hour > 11 else 'a.m.'}", "min"),
        (lambda m: f"{m.month}/{m.day}/{m:%Y %H:%M}", "min"),
        (lambda m: f"{m:%d %b %Y}".replace("Sep", "Sept"), "D"),
        (lambda m: f"{m:%Y-%b-%d}", "D"),
        (lambda m: f"{m.day}.{m.month}.{m:%y}", "D"),
        (lambda m: f"{month(m, NEWSPAPER)} {m.day}, {m:%Y}", "D"),
        (lambda m: f"{m.day}. {month(m, GERMAN)} {m:%Y}", "D"),
        (lambda m: f"{m.day} {month(m, FRENCH)} {m:%Y}", "D"),
        (lambda m: f"{m.day} de {month(m, SPANISH)} de {m:%Y}", "D"),
    ],
)
def test_dates_are_read_and_written_as_spelled(spell, step):
    texts = list(map(spell, MOMENTS))
    moments = MOMENTS + pd.Timedelta(step) if step == "250ms" else MOMENTS.floor(step)
    column = column_of(texts)
    assert column.kind == "date"
    assert column.values() == pytest.approx(days_of(moments), abs=1e-7, rel=0)
    assert column.spelling.write(column.values()).to_pylist() == texts


def test_days_and_times_that_do_not_exist_are_not_read():
    impossible = ["30/02/2024 10:00", "00/01/2024 10:00", "13/13/2024 10:00", "01/01/2024 10:61"]
    assert column_of([*MOMENTS.strftime("%d/%m/%Y %H:%M"), *impossible]).blanks == len(impossible)


def test_mixed_day_orders_are_a_question_and_no_blanks():
    texts = [*MOMENTS.strftime("%d/%m/%Y"), "12/25/2024", "11/30/2024", "01/02/2024"]
    table = table_of(texts)
    assert "some with the month first" in table.doubts[0]
    assert table.columns[1].values()[-3:] == pytest.approx(
        days_of(["2024-12-25", "2024-11-30", "2024-02-01"])
    )
    answered = table_of(texts, day_first=False)
    assert not answered.doubts
    assert not answered.columns[1].blanks
    assert answered.columns[1].values()[-1] == days_of(["2024-01-02"])[0]


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [
        ("date of birth", -95, 0),
        ("date of birth", -80, -62),
        ("born", -107, -85),
        ("v", -85, -20),
        ("v", -70, -58),
        ("v", -35, 2),
        ("v", 1, 8),
        ("maturity", 10, 45),
    ],
)
def test_a_century_is_chosen_for_the_whole_column(name, first, last):
    years = range(THIS_YEAR + first, THIS_YEAR + last + 1)
    table = table_of([f"15/03/{year % 100:02}" for year in years], name)
    assert table.columns[1].values() == pytest.approx(days_of([f"{year}-03-15" for year in years]))
    assert f"from {years[0]} to {years[-1]}" in table.notes[-1]


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("app version", ["2.6.15", "13.1.10", "4.7.22"]),
        ("version", ["2.1", "2.10", "2.11"]),
        ("v", [f"{1 + n % 4}.{1 + n % 7}.{10 + n % 13}" for n in range(40)]),
        ("v", ["2.6.15", "2.6.16", "2.6.17", "2.7.1"]),
    ],
)
def test_versions_are_categories_and_settle_no_day_order(name, texts):
    table = table_of(texts * 5, name)
    assert (table.columns[1].kind, table.columns[1].distinct) == ("category", len(texts))
    assert not table.source.reading.day_first


def iso(seconds):
    amounts = {"H": seconds // 3600, "M": seconds // 60 % 60, "S": seconds % 60}
    return "PT" + "".join(f"{amount}{letter}" for letter, amount in amounts.items() if amount)


@pytest.mark.parametrize(
    ("spell", "values"),
    [
        (lambda s: f"{s // 60:02}:{s % 60:02}", SECONDS % 3600),
        (lambda s: f"{int(s // 60)}:{s % 60:04.1f}", SECONDS % 3600 / 10),
        (lambda s: f"{s // 3600}:{s // 60 % 60:02}:{s % 60:02}", SECONDS),
        (lambda s: str(pd.Timedelta(seconds=s)), SECONDS),
        (lambda s: str(datetime.timedelta(seconds=int(s))), SECONDS),
        (lambda m: f"{m // 60}h {m % 60}m", SECONDS % 600),
        (iso, SECONDS),
    ],
)
def test_durations_are_read_and_written_as_spelled(spell, values):
    texts = list(map(spell, values))
    column = column_of(texts)
    assert column.kind == "number"
    assert column.values() == pytest.approx(values)
    assert column.spelling.write(column.values()).to_pylist() == texts


def test_negative_durations_and_times_of_day():
    assert column_of([str(pd.Timedelta(hours=n)) for n in range(-3, 5)]).values()[0] == -3 * 3600
    assert column_of(MOMENTS.strftime("%H:%M")).kind == "date"
    assert column_of(MOMENTS.strftime("%H:%M"), "call duration").kind == "number"


@pytest.mark.parametrize("sheet_format", ["[h]:mm:ss", "h:mm:ss"])
def test_a_workbook_has_durations_beyond_a_day(tmp_path, sheet_format):
    book = openpyxl.Workbook()
    book.active.append(["other", "v"])
    for row, seconds in enumerate(SECONDS.tolist(), start=2):
        book.active.append([row % 7, seconds / 86_400])
        book.active.cell(row, 2).number_format = sheet_format
    book.save(tmp_path / "book.xlsx")
    column = open_table(tmp_path / "book.xlsx", Reading(), Progress()).columns[1]
    assert column.values() == pytest.approx(SECONDS)
    made = column.write(np.array([90_001.0]))
    assert (made.at([0]), made.tags[made.codes[0]]) == (["25:00:01"], Tag.DURATION)


@pytest.mark.parametrize(
    ("unit", "odd", "value"),
    [
        ("g", "2 kg", 2000),
        (" kg", "500 g", 0.5),
        (" kg", "10 lbs", 4.5359),
        (" days", "1 day", 1),
        (" days", "2 weeks", 14),
        (" ms", "1.5 s", 1500),
        (" m", "1.2km", 1200),
        (" items", "1 item", 1),
        (" mg", "<1 g", 1000),
        ("", "<1.0", 1),
        ("", "> 500", 500),
        ("", "≤0.5", 0.5),
        ("%", "5", 0.05),
        ("%", "0.05", 0.05),
    ],
)
def test_a_cell_in_another_unit_or_at_a_limit_is_read(unit, odd, value):
    column = column_of([*(f"{n}{unit}" for n in range(2, 40)), odd])
    assert (column.kind, column.values()[-1]) == ("number", value)


def test_limits_and_mixed_units_are_noted_but_bands_are_categories():
    notes = " ".join(table_of([*(f"{n} g" for n in range(2, 40)), "<1 g", "2 kg"]).notes)
    assert "counted at their limit" in notes
    assert "“2 kg” is read as 2000" in notes
    assert column_of(["1", "2", "3", "4", ">4"] * 20).kind == "category"
    assert column_of(["<0.1", "<0.1", "0.2", "0.4"] * 20).kind == "number"


def test_a_blank_word_is_no_stray_however_late_it_comes():
    texts = [*range(9000), *(f"x{n}" for n in range(1100)), "N/A"]
    assert "1,100 cells" in table_of(texts).notes[-1]


@pytest.mark.parametrize(
    ("mark", "odd", "value"),
    [(".", "12,34,567", 1234567), (",", "12,34,567", np.nan), (".", "0,125", np.nan), (",", "0.125", np.nan)],
)
def test_only_real_groups_of_digits_are_thousands(mark, odd, value):
    np.testing.assert_equal(column_of([*(f"{n}{mark}5" for n in range(40)), odd]).values()[-1], value)


@pytest.mark.parametrize("time", ["10:00:00.250", "10:00 a.m."])
def test_a_point_in_the_time_does_not_put_the_day_first(time):
    table = table_of([f"03/{day:02}/2024 {time}" for day in range(1, 12)])
    assert "The month was taken to be first" in table.doubts[0]


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_dates_stored_as_numbers_are_dates_and_come_out_as_numbers(cli, folder, suffix):
    frame = mixed()
    frame = frame.assign(order_date=frame.pop("joined").dt.strftime("%Y%m%d").astype(int))
    {".xlsx": frame.to_excel, ".parquet": frame.to_parquet}[suffix](f"in{suffix}", index=False)
    column_role = opened(folder / f"in{suffix}")[0].column_roles[-1]
    assert (column_role.column.kind, column_role.role) == ("date", "predictor")
    cli("balance", f"in{suffix}", "--no-report", "-o", f"out{suffix}")
    out = (
        pd.read_excel("out.xlsx", engine="openpyxl") if suffix == ".xlsx" else pd.read_parquet("out.parquet")
    )
    assert out.order_date.dtype == np.int64
    assert pd.to_datetime(out.order_date.astype(str), format="%Y%m%d").dt.year.between(2020, 2022).all()


def test_an_address_is_no_number_with_a_unit():
    assert not column_of([f"{number} High St" for number in range(40)]).measured
