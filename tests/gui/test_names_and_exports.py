"""Naming the classes, and opening an export again."""

from pathlib import Path

from engine import jobs
from engine.export.destination import Destination
from engine.progress import Progress
from gui.pages.results import REPORT
from gui.pages.stages import RESULTS
from gui.widgets import Banner
from gui.wizards.classes import ClassesDialog
from tests.gui.driver import button_named, click, pause, visible_text, wait_until
from tests.tables import balanced, mixed


def test_a_finished_report_takes_new_names_without_training_again(app):
    app.open(Path("in.csv"))
    app.work.draft.edit(model="logistic")
    app.rebalance()
    evaluation = app.work.result.run.evaluation
    app.work.setCurrentIndex(0)
    click(app.work.data.names_button)
    dialog = app.window.findChild(ClassesDialog)
    for field in dialog.names.values():
        field.setText("Leaver")
    click(button_named(dialog, "Apply"))
    assert "would both be called “Leaver”" in visible_text(dialog)
    dialog.names["no"].setText("Stayer")
    click(button_named(dialog, "Apply"))
    app.settle()
    assert "“Leaver” is 12.5% of the rows" in visible_text(app.window)

    app.work.setCurrentIndex(RESULTS)
    report = visible_text(app.show_tab(REPORT))
    assert "“Leaver”" in report
    assert "class = " not in report
    assert app.work.result.run.evaluation is evaluation
    assert app.work.result.run.recipe.class_names == {"no": "Stayer", "yes": "Leaver"}


def test_an_export_opens_as_its_real_rows_and_says_so(app):
    jobs.export_run(
        balanced(mixed(), strategy="smote-under"), Destination(Path("out.xlsx"), report=False), Progress()
    )
    app.open(Path("out.xlsx"))
    notices = app.work.data.notices
    assert app.work.data.chart.chart.series[0].values[1] == 32
    assert "only its real rows are used" in visible_text(notices)
    assert "class shares are not the real ones" in visible_text(notices)
    pause(0.1)
    assert all(banner.geometry().bottom() < notices.height() for banner in notices.findChildren(Banner))


def test_the_classes_dialog_lists_many_classes_before_it_can_be_applied(app):
    frame = mixed(no=700, yes=100).iloc[:, :-1]
    frame.assign(kind=[f"kind {row % 40}" for row in range(len(frame))]).to_csv("many.csv", index=False)
    app.open(Path("many.csv"))
    app.work.draft.edit(target="kind", positive="kind 39")
    app.settle()
    click(app.work.data.target.classes_button)
    dialog = app.window.findChild(ClassesDialog)
    apply = button_named(dialog, "Apply")
    assert not apply.isEnabled()
    wait_until(apply.isEnabled)
    assert (len(dialog.fates), dialog.positive.value) == (40, "kind 39")


def test_the_classes_dialog_shows_a_synonym_as_merged_and_can_part_it(app):
    mixed(No=300, Yes=40, Y=8).to_csv("answers.csv", index=False)
    app.open(Path("answers.csv"))
    assert "Counted as “Yes”: 8 rows" in visible_text(app.work.data.notices)
    click(app.work.data.target.classes_button)
    dialog = app.window.findChild(ClassesDialog)
    assert dialog.fates["Y"].value == "Yes"
    dialog.fates["Y"].select("Y")
    click(button_named(dialog, "Apply"))
    app.settle()
    assert app.work.draft.dataset.classes.labels == ("No", "Yes", "Y")
