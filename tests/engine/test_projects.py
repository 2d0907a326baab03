"""A project comes back as it was saved, and a bad one is refused."""

import dataclasses
import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from engine import jobs
from engine.errors import UserError
from engine.evaluation.split import Split
from engine.export.destination import Destination
from engine.progress import Progress
from engine.project import records
from engine.project.changes import is_local
from engine.project.contents import Comparison, Project
from engine.project.recovery import recovery_of
from engine.recipe import Goal, Recipe
from engine.report.html import render_html
from engine.steps import AllSheets, Condition, CorrectCell, Filter, LookUp, OwnTestFile, Recode
from engine.table import dates, durations, numbers
from engine.table.classes import Classes
from engine.table.reopened import Reopened
from engine.table.roles import ColumnRole
from main import main
from tests.tables import mixed

STORED = Path(__file__).with_name("format-1.evensheet")
SAVED = Path("p.evensheet")


def project_from(origin, evaluate=True, **settings):
    recipe = Recipe(target="class", model="logistic", **settings)
    sources = jobs.open_sources(origin, recipe, Progress())
    run = jobs.balance(jobs.plan_run(*jobs.open_dataset(sources, recipe, Progress())), Progress())
    return Project.of_run(jobs.evaluate(run, Progress()) if evaluate else run, sources)


def reopened(project):
    jobs.save_project(project, SAVED, True, Progress())
    return jobs.open_project(SAVED, Progress())


def exported(run, suffix=".csv"):
    destination = Destination(Path(f"out{suffix}"), overwrite=True, report=False)
    return jobs.export_run(run, destination, Progress(), None, None, None).files


def exported_bytes(run, suffix=".csv"):
    return {part: path.read_bytes() for part, path in exported(run, suffix).items()}


def page(run):
    return render_html(jobs.build_report(run), {})


@pytest.mark.parametrize(
    ("strategy", "counts"),
    [
        ("smote", {"no": 400, "yes": 80}),
        ("smote-tomek", {"a": 300, "b": 90, "c": 70}),
        ("random-over", {"no": 200, "yes": 4}),
        ("class-weights", {"no": 200, "yes": 30}),
        ("cluster-centroids", {"no": 200, "yes": 70}),
    ],
)
def test_a_run_comes_back_with_the_same_report_and_rows(folder, strategy, counts):
    project = project_from(mixed(**counts).to_csv(index=False), strategy=strategy)
    run, again = project.chosen_run, reopened(project).chosen_run
    assert page(again) == page(run)
    assert exported_bytes(again) == exported_bytes(run)
    if run.scored:
        rule = replace(run.scored.rule, threshold=0.123)
        assert page(jobs.with_rule(again, rule)) == page(jobs.with_rule(run, rule))


def test_a_comparison_of_three_classes_comes_back_in_the_same_words(folder):
    project = project_from(mixed(a=200, b=60, c=50).to_csv(index=False), evaluate=False)
    dataset, recipe = project.dataset, project.recipe
    leaderboard = jobs.compare(dataset, recipe, "quick", True, Progress())
    run = jobs.run_candidate(dataset, recipe, leaderboard.recommended.candidate, leaderboard, Progress())
    again = reopened(Project.of_run(run, project.sources, Comparison(dataset, recipe, leaderboard, run)))
    assert page(again.chosen_run) == page(run)
    assert again.comparison.leaderboard.n_classes == 3


def test_parquet_types_survive_the_source(folder):
    frame = mixed(no=200, yes=40)
    frame["grade"] = pd.Categorical(["b", "a"] * 120, ["z", "b", "a"], ordered=True)
    frame["visits"] = pd.array([None, *range(3, 242)], "Int16") % 7
    frame.to_parquet("in.parquet")
    project = project_from(Path("in.parquet"), evaluate=False)
    Path("in.parquet").unlink()
    assert exported_bytes(reopened(project).chosen_run, ".parquet") == exported_bytes(
        project.chosen_run, ".parquet"
    )


def test_cell_formats_and_notices_survive_but_other_sheets_do_not(folder):
    book = openpyxl.Workbook()
    book.active.append(["amount", "class"])
    for row in range(100):
        book.active.append([row * 1.25, "no" if row % 5 else "yes"])
        book.active.cell(row + 2, 1).number_format = "0.000" if row % 2 else "#,##0.00"
    book.active.row_dimensions[5].hidden = True
    book.create_sheet("Salaries").append(["a secret"])
    book.save("in.xlsx")
    project = project_from(Path("in.xlsx"), evaluate=False)
    again = reopened(project)

    def cells(run):
        sheet = openpyxl.load_workbook(exported(run, ".xlsx")["rows"]).worksheets[0]
        return [(cell.value, cell.number_format) for cell in sheet["A"]]

    assert cells(again.chosen_run) == cells(project.chosen_run)
    assert "0.000" in dict(cells(again.chosen_run)).values()
    assert again.table.notes == project.table.notes
    assert again.table.notices[0].alternatives[0].edit(again.recipe).reading.skip_hidden_rows
    assert not any(b"a secret" in content for content in members().values())


@pytest.mark.parametrize("months", [1, 3])
def test_steps_replay_with_none_of_their_files(folder, months):
    with pd.ExcelWriter("in.xlsx") as book:
        for month in range(months):
            mixed(month, no=80, yes=20).to_excel(book, sheet_name=f"Month {month}", index=False)
        pd.DataFrame({"other": [1, 2]}).to_excel(book, sheet_name="Notes", index=False)
    pd.DataFrame({"plan": ["pro", "basic"], "region": ["North", "South"]}).to_csv("plans.csv", index=False)
    mixed(9, no=50, yes=20).to_csv("test.csv", index=False)
    steps = (AllSheets(), OwnTestFile("test.csv"), LookUp("plan", "plans.csv"))
    project = project_from(Path("in.xlsx"), steps=steps)
    project.sources.table(None, "Notes", Progress())  # As by a step that was removed again.
    for name in ("in.xlsx", "plans.csv", "test.csv"):
        Path(name).unlink()
    again = reopened(project)
    assert page(again.chosen_run) == page(project.chosen_run)
    assert exported_bytes(again.chosen_run) == exported_bytes(project.chosen_run)
    assert exported(again.chosen_run, ".xlsx")
    assert (None, "Notes") not in again.sources.others

    Path("plans.csv").write_text("plan,region\npro,East\n")
    assert [path.name for path in jobs.changed_files(again.sources, Progress())] == ["plans.csv"]


def test_the_stored_project_opens_whole_and_exports_the_same_rows(folder):
    project = jobs.open_project(STORED, Progress())
    run = project.chosen_run
    assert project.comparison.leaderboard.recommended
    assert run.usual_models
    assert len(project.table.preparation.applied) == 2
    assert "EvenSheet 1.0.0" in page(run)
    assert page(project.comparison.pick)
    pd.testing.assert_frame_equal(
        pd.read_csv(exported(run)["rows"], dtype=str), pd.read_csv(STORED.with_suffix(".rows.csv"), dtype=str)
    )


@pytest.mark.parametrize(
    "value_type",
    [
        numbers.NumberSpelling,
        dates.DateSpelling,
        durations.DurationSpelling,
        ColumnRole,
        Classes,
        Reopened,
        Split,
    ],
)
def test_no_field_is_lost_for_want_of_a_record(value_type):
    stored = getattr(records, value_type.__name__).__struct_fields__
    assert {field.name for field in dataclasses.fields(value_type)} - {"column"} <= set(stored)


def members(path=SAVED):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_members(contents):
    with zipfile.ZipFile(SAVED, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: npy(np.load(io.BytesIO(content)).astype(int) + 10_000),
        lambda content: npy(np.array([{"a": 1}])),
        lambda content: content[:-3],
        lambda content: content.replace(b"'shape': (", b"'shape': (99999999999").replace(b" " * 11, b"", 1),
        None,
    ],
    ids=["out of range", "pickled", "cut short", "lying size", "missing"],
)
def test_a_damaged_array_is_refused(folder, damage):
    contents = members(STORED)
    name = json.loads(contents["project.json"])["runs"][0]["resampled"]["made"]["first_parents"]
    content = contents.pop(name)
    write_members(contents | ({name: damage(content)} if damage else {}))
    with pytest.raises(UserError, match="It is damaged"):
        jobs.open_project(SAVED, Progress())


def test_cut_newer_and_bloated_files_are_refused(folder, monkeypatch):
    SAVED.write_bytes(STORED.read_bytes()[:-200])
    with pytest.raises(UserError, match="It is damaged"):
        jobs.open_project(SAVED, Progress())
    write_members(members(STORED) | {"manifest.json": '{"format": 2}'})
    with pytest.raises(UserError, match="newer EvenSheet"):
        jobs.open_project(SAVED, Progress())
    monkeypatch.setattr("engine.limits._LARGE_BYTES", 1_000_000)
    write_members(members(STORED) | {"padding": bytes(40_000_000)})
    with pytest.raises(UserError, match="would unpack to"):
        jobs.open_project(SAVED, Progress())


def test_fields_that_were_added_later_are_passed_over(folder):
    contents = members(STORED)
    assert b"holds the data" in contents["manifest.json"]
    document = json.loads(contents["project.json"])
    document["runs"][0]["added later"] = 1
    write_members(contents | {"project.json": json.dumps(document)})
    assert jobs.open_project(SAVED, Progress()).chosen_run.scored


def test_a_changed_source_is_noticed_and_a_moved_one_is_not(folder):
    source = Path("in.csv")
    mixed(no=100, yes=30).to_csv(source, index=False)
    sources = reopened(project_from(source, evaluate=False)).sources
    assert jobs.changed_files(sources, Progress()) == []
    mixed(no=120, yes=30).to_csv(source, index=False)
    assert jobs.changed_files(sources, Progress()) == [source.resolve()]
    source.unlink()
    assert jobs.changed_files(sources, Progress()) == []
    assert not is_local(Path("//server/share/in.csv"))


def test_a_project_never_replaces_its_source(folder):
    mixed(no=100, yes=30).to_csv(SAVED, index=False)
    with pytest.raises(UserError, match="inputs are never replaced"):
        reopened(project_from(SAVED, evaluate=False))


def test_the_command_line_saves_projects(folder, capsys):
    mixed(no=300, yes=70).to_csv("in.csv", index=False)
    common = ["in.csv", "--target", "class", "--model", "logistic", "--json", "--overwrite", "--save-project"]
    assert main(["balance", *common, "p.zip", "-o", "out.csv"]) != 0
    assert not Path("out.csv").exists()
    capsys.readouterr()
    assert main(["balance", *common, str(SAVED), "-o", "out.csv", "--no-report"]) == 0
    assert str(SAVED) in json.loads(capsys.readouterr().out)["files"]
    written = Path("out.csv").read_bytes()
    assert exported_bytes(jobs.open_project(SAVED, Progress()).chosen_run)["rows"] == written
    assert main(["compare", *common, str(SAVED), "--effort", "quick"]) == 0
    assert jobs.open_project(SAVED, Progress()).comparison.leaderboard.finished


def test_recovery_keeps_no_value_that_could_single_out_a_row(folder):
    frame = mixed(no=200, yes=40).assign(
        customer=[f"C-{row:04}" for row in range(240)], area=["N", "S"] * 120
    )
    roles = project_from(frame.to_csv(index=False), evaluate=False).dataset.column_roles
    harmless = (Filter(Condition("area", "=", ("N",))), Recode("area", {"N": "North"}))
    telling = (Filter(Condition("customer", "!=", ("C-0007",))), CorrectCell("area", "East", 3, "ab"))
    recipe = Recipe(steps=(*telling, *harmless))
    recovery = recovery_of("in.csv", recipe, roles)
    assert recovery.recipe().steps == harmless
    assert recovery.steps_left_out == 2
    in_project = recovery_of("p.evensheet", recipe, roles, telling)
    assert "C-0007" not in repr(in_project)
    assert in_project.recipe(telling) == recipe


def test_a_run_keeps_the_amounts_that_its_costs_come_from(folder):
    goal = Goal("cost", miss_cost_column="amount", check_cost=20.0)
    project = project_from(mixed(no=300, yes=80).to_csv(index=False), strategy="none", goal=goal)
    run, again = project.chosen_run, reopened(project).chosen_run
    rule = replace(run.scored.rule, threshold=0.2)
    assert page(jobs.with_rule(again, rule)) == page(jobs.with_rule(run, rule))
    assert again.scored.model.curve().costs(goal).min() == run.scored.model.curve().costs(goal).min()
