"""What a run does to the rows, in words."""

import numpy as np

from .. import words
from ..arrays import Ints
from ..recipe import ratio_in_words
from ..runs import Run, RunPlan
from ..sampling.counts import weighs_by_cost
from ..sampling.guided import FEWEST_CASES, wanted_when_copying
from ..table.stray_labels import FEWEST_ROWS


def run_title(run: Run) -> str:
    strategy = run.plan.strategy
    if strategy.aim == "nothing":
        return strategy.title
    if weighs_by_cost(run.recipe):
        return f"{strategy.title} by cost"
    if run.recipe.counts:
        return f"{strategy.title} to chosen counts"
    return f"{strategy.title} to {ratio_in_words(run.recipe.ratio, len(run.plan.before))}"


def forecast(plan: RunPlan) -> list[str]:
    """What a run will do, for the review before it."""
    dataset = plan.dataset
    left_out = dataset.table.whole_rows - int(dataset.classes.whole_counts.sum())
    target = words.quoted(dataset.target.name)
    predictors = words.count(len(dataset.predictors), "predictor")

    sentences = [_change_in_rows(plan)]
    if dataset.sample_note:
        sentences.insert(0, dataset.sample_note)
    if plan.strategy.caveat:
        sentences.append(plan.strategy.caveat)
    if left_out:
        sentences.append(f"Left out, with no class or on request: {words.count(left_out)}.")
    sentences += dataset.table.reopened.notes
    if plan.recipe.threshold is not None:
        sentences.append(f"The chosen threshold of {plan.recipe.threshold:.3g} is used.")
    comparison = (
        "" if plan.recipe.strategy == "none" else ", with and without rebalancing, to see whether it helps"
    )
    sentences.append(f"A model learns {target} from {predictors}{comparison}.")
    return sentences


def sampled_test_note(run: Run, weight_name: str) -> str:
    """Empty unless the test rows have other class shares than the file."""
    classes = run.dataset.classes
    if not any(classes.undrawn) or not len(run.plan.split.test):
        return ""
    weights = [
        f"{weight:,.1f} for {words.quoted(name)}"
        for name, weight in classes.by_name(classes.stands_for).items()
    ]
    return (
        "The test rows are a sample too, with more than their real share of rare rows, so precision and F1 "
        f"counted on them are too high. Weight each by {words.quoted(weight_name)}, the number of the file's rows "
        f"that it stands for: {words.listing(weights)}. That column is no predictor."
    )


def _change_in_rows(plan: RunPlan) -> str:
    strategy = plan.strategy
    title = strategy.title
    changes = plan.wanted - plan.before
    if strategy.aim == "weigh" or not changes.any():
        return f"{title}. {strategy.does}"

    if strategy.name == "guided":
        return _guided_change(plan)

    n_added = changes[changes > 0].sum()
    n_removed = -changes[changes < 0].sum()
    added = words.count(n_added, "new row") if strategy.makes_rows else words.count(n_added, "copy", "copies")
    removed = words.count(n_removed, "real row")
    total = words.count(plan.rows_after)
    if n_added and n_removed:
        return f"{title} adds {added} and removes {removed}, giving {total}."
    if n_added and strategy.cleaner:
        return f"{title} adds {added}, giving {total} before cleaning."
    if n_added:
        return f"{title} adds {added}, giving {total}."
    if strategy.aim == "shrink" and strategy.makes_rows:
        return f"{title} averages away {removed}, giving {total}."
    return f"{title} removes {removed}, giving {total}."


def expected_counts(plan: RunPlan) -> Ints:
    """Of each class afterwards. The plan's own, unless it is already plain that no row can be guided."""
    if _has_too_few_to_guide(plan):
        return wanted_when_copying(plan.before, plan.wanted, plan.recipe)
    return plan.wanted


def _has_too_few_to_guide(plan: RunPlan) -> bool:
    return plan.strategy.name == "guided" and bool(np.sort(plan.before)[-2] < FEWEST_CASES)


def _guided_change(plan: RunPlan) -> str:
    """The counts tell which classes must be copied. Whether others must, only the trained model can."""
    title, before = plan.strategy.title, plan.before
    too_few = f"With under {FEWEST_CASES} training rows of a class, no model can guide new ones"
    is_copied = before < FEWEST_CASES
    if _has_too_few_to_guide(plan):
        wanted = expected_counts(plan)
        copies = words.count((wanted - before).sum(), "copy", "copies")
        return f"{title} adds {copies} of real rows, giving {words.count(wanted.sum())}. {too_few}."

    added = plan.wanted - before
    new, total = words.count(added[~is_copied].sum(), "new row"), words.count(plan.rows_after)
    otherwise = "Where the model finds too few clear examples, copies stand in for new rows."
    if not added[is_copied].any():
        return f"{title} adds {new}, giving {total}. {otherwise}"
    copies = words.count(added[is_copied].sum(), "copy", "copies")
    names = words.names(
        plan.dataset.classes.names[label] for label in np.flatnonzero(is_copied & (added > 0))
    )
    return f"{title} adds {new} and {copies}, giving {total}. {too_few}, so the copies are of {names}. {otherwise}"


def tiny_classes_note(plan: RunPlan) -> str:
    """Empty unless a class is left as it is for its size."""
    classes = plan.dataset.classes
    untouched = [classes.names[index] for index in classes.tiny if plan.wanted[index] == plan.before[index]]
    if not untouched or plan.strategy.aim == "nothing":
        return ""
    names = words.names(untouched)
    return f"Too few rows to balance (under {FEWEST_ROWS} in the table), and kept as they are: {names}."


def reconciliation(run: Run) -> str:
    """Two sums that account for every row read and every row written."""
    table = run.dataset.table
    read = table.rows_read
    undrawn = table.whole_rows - len(table)
    kept = int(run.resampled.kept_mask.sum())
    test = len(run.plan.split.test)
    removed = len(run.plan.split.training) - kept
    # Of a large file, the filters also removed rows that were never held.
    by_steps = table.preparation.rows_removed + (read - table.rows_listed - undrawn)
    left_out = read - kept - test - removed - by_steps - undrawn
    copies = len(run.resampled.copies)
    made = len(run.resampled.made)
    balanced = words.count(kept + copies + made, "balanced row")

    terms = [f"{kept:,} kept", f"{test:,} test", f"{removed:,} removed", f"{left_out:,} left out"]
    if by_steps:
        terms.append(f"{by_steps:,} removed by steps")
    if undrawn:
        terms.append(f"{undrawn:,} not drawn")
    rows_read = f"{read:,} rows read = {' + '.join(terms)}."
    if copies and made:
        rows_written = f"{kept:,} kept + {copies:,} copied and {made:,} new = {balanced}."
    elif copies:
        rows_written = f"{kept:,} kept + {copies:,} copied = {balanced}."
    elif made:
        rows_written = f"{kept:,} kept + {made:,} new = {balanced}."
    else:
        rows_written = "No row was added."
    return f"{rows_read} {rows_written}"
