"""A made row belongs to the class that its strategy gave it, whatever its parents' class."""

from dataclasses import replace

import numpy as np
import pytest

from engine.export.browsing import Arrangement, Browsable, arrange
from engine.export.rows import MADE, ExportRows
from engine.export.sheets import RunOutputs, balanced_sheet, data_columns, lineage_sheet
from engine.progress import Progress
from engine.sampling.registry import STRATEGIES
from engine.synthesis.plan import Parentage
from engine.synthesis.quality import judge_quality
from tests.tables import balanced, numeric

COMMON, RARE = 0, 1
WEIGHTS = np.array([0.5, 4.0])


def cross_the_border(task):
    """Five rare rows from common parents, and one from each rare parent."""
    cache = task.cache
    for parents in (cache.members[COMMON][:5], cache.members[RARE]):
        task.plan.parentage.append(Parentage.around(parents, 0.1, label=RARE, training_size=len(cache.rows)))
    task.plan.class_weights = WEIGHTS


@pytest.fixture
def run(monkeypatch):
    """The rare class is merged from two of the file's, and its usual cell is not its first."""
    monkeypatch.setitem(STRATEGIES, "smote", replace(STRATEGIES["smote"], steps=(cross_the_border,)))
    frame = numeric(no=70).assign(**{"class": ["no"] * 60 + ["maybe"] * 2 + ["YES"] + ["yes"] * 7})
    return balanced(frame, strategy="smote", merge={"maybe": "yes"}, test_share=0)


def column_of(sheet, name):
    field = next(field for field in sheet.fields if field.name == name)
    return np.array(field.cells(slice(0, sheet.rows), "text").by_row().to_pylist())


def made_from_common(export_rows):
    return (export_rows.origins == MADE) & (export_rows.sources < 60)


def test_rows_and_counts_follow_the_own_label(run):
    assert run.resampled.rows.labels[70:].tolist() == [RARE] * 15
    assert run.after.tolist() == [60, 25]


def test_the_target_cell_is_the_usual_one_of_the_own_class_or_else_the_parents(run):
    export_rows = ExportRows.of(run)
    crossed = made_from_common(export_rows)
    cells = column_of(balanced_sheet(RunOutputs.of(run, class_last=False)), "class")
    in_the_file = np.array(run.dataset.target.cells.by_row().to_pylist())
    assert cells[crossed].tolist() == ["yes"] * 5
    assert cells[~crossed].tolist() == in_the_file[export_rows.sources[~crossed]].tolist()
    values = export_rows.values(run.dataset.target, np.flatnonzero(crossed))
    assert [run.dataset.target.label(value) for value in values] == ["yes"] * 5


def test_weights_and_lineage_follow_the_own_label(run):
    export_rows = ExportRows.of(run)
    crossed = made_from_common(export_rows)
    assert (
        column_of(balanced_sheet(RunOutputs.of(run, class_last=False)), "sample_weight")[crossed].tolist()
        == ["4"] * 5
    )
    assert (
        column_of(lineage_sheet(RunOutputs.of(run, class_last=False)), "counted_as")[crossed].tolist()
        == ["yes"] * 5
    )


@pytest.mark.parametrize("wanted", [Arrangement(label=COMMON), Arrangement(search="no")])
def test_browsing_follows_the_own_label(run, wanted):
    export_rows = ExportRows.of(run)
    table = Browsable(export_rows, data_columns(run), run.dataset.table, run.dataset.classes)
    shown = arrange(table, wanted, Progress())
    assert len(shown) == 60
    assert not made_from_common(export_rows)[shown].any()


def test_made_rows_are_compared_with_real_rows_of_their_own_class(run):
    resampled = run.resampled
    quality = judge_quality(resampled.training, resampled.kept_mask, resampled.made, Progress())
    assert quality.real_sample.labels.tolist() == [RARE] * 10
