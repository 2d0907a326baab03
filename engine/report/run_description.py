"""What a run does to the rows, in words."""

from .. import words
from ..recipe import ratio_in_words
from ..runs import Run, RunPlan
from ..sampling.counts import weighs_by_cost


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
