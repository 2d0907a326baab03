"""The Methods section: a paragraph for a paper, true to one run, and its references."""

import numpy as np

from .. import citations, words
from ..citations import Citation
from ..recipe import ratio_in_words, ratio_text
from ..runs import Run
from ..sampling.counts import weighs_by_cost
from ..sampling.settings import Setting
from .blocks import Block, Bullets, Section, Text
from .figures import by_class
from .model_methods import MODEL_CITATIONS, blank_numbers_in, model_sentences

_MAX_LISTED = 12


def methods_section(run: Run) -> Section:
    sentences = [*_preparation(run), *_data(run), *_columns(run), *_split(run), *_strategy(run)]
    sentences += model_sentences(run, run.scored) if run.scored else ["No model was evaluated."]
    sentences += [*_blanks(run), _software(run)]
    paragraph = " ".join(sentences)
    references = [citation.in_full for citation in _sources(run) if citation.in_text in paragraph]
    blocks: list[Block] = [
        Text(paragraph, copyable=True),
        Text("References", "aside"),
        Bullets(references, copyable=True),
    ]
    return Section("Methods", blocks, detail=True)


def _sources(run: Run) -> list[Citation]:
    """All that the paragraph might cite, in alphabetical order."""
    general = {citations.PEDREGOSA, citations.PLATT, citations.WILSON_INTERVAL}
    return sorted({run.plan.strategy.citation, *general, *MODEL_CITATIONS.values()})


def _preparation(run: Run) -> list[str]:
    table = run.dataset.table
    steps = [f"({number}) {line}" for number, line in enumerate(table.preparation.lines, 1)]
    if not steps:
        return []
    return [f"We read {words.count(table.rows_read)}, and prepared them as follows.", *steps]


def _data(run: Run) -> list[str]:
    dataset, classes = run.dataset, run.dataset.classes
    n_rows = int(classes.whole_counts.sum())
    counts = by_class(
        classes, [f"{count:,} ({words.percent(count / n_rows)})" for count in classes.whole_counts]
    )
    target = words.quoted(dataset.target.name)
    sentences = [f"The data were {n_rows:,} rows in {len(classes.names)} classes of {target}: {counts}."]
    if classes.grouping:
        sentences.append(f"These were formed from the file's {len(classes.counts_in_file)} classes.")
    if any(classes.undrawn):
        drawn = by_class(run.dataset.classes, [f"{count:,}" for count in classes.counts])
        sentences.append(f"We worked on a random sample, stratified by class: {drawn}.")
    if left_out := len(dataset.table) - len(classes.rows):
        sentences.append(f"We excluded {words.count(left_out, 'further row')} of the file.")
    reopened = dataset.table.reopened
    if len(reopened.left_out_numbers):
        not_real = words.count(len(reopened.left_out_numbers))
        sentences.append(
            f"The file had been rebalanced before, so we excluded {not_real} not known to be real."
        )
    if reopened.undersampled:
        sentences.append("The file had been undersampled before, so these are not the original class shares.")
    return sentences


def _columns(run: Run) -> list[str]:
    dataset = run.dataset
    kinds = [column.kind for column in dataset.predictors]
    n_numbers, n_dates = kinds.count("number"), kinds.count("date")
    by_kind = {"numeric": n_numbers, "date": n_dates, "categorical": len(kinds) - n_numbers - n_dates}
    counts = words.listing(f"{count:,} {kind}" for kind, count in by_kind.items() if count)
    sentences = [f"We used {words.count(len(kinds), 'predictor')} ({counts})."]
    if not kinds:
        sentences = ["No column was used as a predictor."]
    unused = [column for column in dataset.column_roles if column.role in ("identifier", "ignored")]
    if set_aside := [column.name for column in unused if column.choice == "set-aside"]:
        names = words.names(set_aside, _MAX_LISTED)
        sentences.append(f"We set aside {names}, so as not to give the class away.")
    if others := [column.name for column in unused if column.choice != "set-aside"]:
        sentences.append(f"We did not use {words.names(others, _MAX_LISTED)}.")
    return sentences


def _split(run: Run) -> list[str]:
    split, recipe = run.plan.split, run.recipe
    if not len(split.test):
        return ["No rows were held out as a test set.", *split.notes]
    share = words.percent(len(split.test) / (len(split.test) + len(split.training)))
    test = f"{words.count(len(split.test))} ({share})"
    training = f"{len(split.training):,}"
    if run.dataset.table.preparation.is_test is not None:
        sentence = f"We used a predefined test set of {test}, leaving {training} for training."
    elif recipe.test_latest:
        sentence = f"We held out the latest {test} as a test set, leaving {training} for training."
    else:
        sentence = (
            f"We held out {test} as a test set, at random and stratified by class, "
            f"leaving {training} for training."
        )
    return [sentence, *split.notes]


def _blanks(run: Run) -> list[str]:
    rows, predictors = run.dataset.classes.rows, run.dataset.predictors
    blanks = {column: np.isnan(column.values(rows)).sum() for column in predictors if column.blanks}
    columns = [column for column, count in blanks.items() if count]
    if not columns:
        return ["No predictor had missing values."]
    total = sum(blanks.values())
    cells = words.count(total, "missing value")
    share = words.percent(total / (len(rows) * len(predictors)))
    names = words.names((column.name for column in columns), _MAX_LISTED)
    sentences = [f"The predictors had {cells} ({share} of their cells), in {names}."]
    if run.recipe.fill_blanks:
        sentences.append(
            "No row was dropped for a missing predictor. For the export only, after resampling and evaluation, "
            "missing values in the training and test rows were replaced by the lower median or the most "
            "frequent category of the original training rows."
        )
    else:
        sentences.append("No row was dropped for a missing predictor, and none was filled in for the export.")
    has_made_rows = len(run.resampled.made) > 0
    if has_made_rows:
        sentences.append("Synthetic rows inherited missing values from the real rows they were made from.")
    if any(not column.measured for column in columns):
        sentences.append("A missing category was treated as a category of its own.")
    if any(column.measured for column in columns):
        if has_made_rows or run.plan.strategy.search != "none":
            sentences.append("In any distance between rows, a missing number or date counted as the median.")
        if run.scored:
            sentences.append(blank_numbers_in(run.scored.model))
    return sentences


def _strategy(run: Run) -> list[str]:
    strategy, recipe, resampled = run.plan.strategy, run.recipe, run.resampled
    source = strategy.citation.in_text
    if strategy.name == "none":
        if run.scored:
            return [f"The rows were not rebalanced; the decision rule allowed for the imbalance ({source})."]
        return ["The rows were not rebalanced."]

    settings = strategy.settings_from(recipe.settings)
    details = [source, *(_setting_text(setting, settings[setting.name]) for setting in strategy.settings)]
    method = f"{strategy.formal_name} ({'; '.join(details)})"
    if strategy.aim == "nothing":
        sentence = f"Only the training rows were cleaned, by {method}."
    else:
        sentence = f"Only the training rows were rebalanced, by {method}, {_sizes_wanted(run)}."
    sentences = [sentence, *resampled.notes, _change_in_rows(run)]
    if len(resampled.made):
        sentences.append(
            "Synthetic rows took their categories from real rows, "
            "and their numbers and dates kept the precision of their columns."
        )
        if run.rule_sentences:
            rules = words.count(len(run.rule_sentences), "rule")
            sentences.append(f"They were made to keep {rules} between columns.")
    return sentences


def _setting_text(setting: Setting, value: float) -> str:
    is_switch = setting.is_integer and setting.high == 1
    if is_switch:
        return f"{setting.title.lower()}: {'yes' if value else 'no'}"
    return f"{setting.name.replace('_', ' ')} = {value:,.10g}"


def _sizes_wanted(run: Run) -> str:
    recipe, n_classes = run.recipe, len(run.plan.before)
    if weighs_by_cost(recipe):
        return "in proportion to the costs"
    if recipe.counts:
        return "towards chosen class sizes"
    if n_classes > 2:
        return f"towards {ratio_in_words(recipe.ratio, n_classes)}"
    return f"towards a ratio of {ratio_text(recipe.ratio)}"


def _change_in_rows(run: Run) -> str:
    resampled = run.resampled
    if resampled.class_weights is not None:
        weights = by_class(run.dataset.classes, [f"{weight:.4g} for" for weight in resampled.class_weights])
        return f"The weights were {weights}."
    changes = []
    if len(resampled.made):
        changes.append(f"added {words.count(len(resampled.made), 'synthetic row')}")
    if len(resampled.copies):
        changes.append(f"added {words.count(len(resampled.copies), 'copy', 'copies')}")
    if n_removed := np.count_nonzero(~resampled.kept_mask):
        changes.append(f"removed {words.count(n_removed, 'real row')}")
    if not changes:
        return "This changed no row."
    counts = by_class(run.dataset.classes, [f"{count:,}" for count in run.after])
    return f"This {words.listing(changes)}, giving {counts}."


def _software(run: Run) -> str:
    versions = run.versions
    release = versions["EvenSheet"]
    libraries = [
        f"Python {versions['Python']}",
        f"NumPy {versions['numpy']}",
        f"SciPy {versions['scipy']}",
        f"imbalanced-learn {versions['imbalanced-learn']}",
        f"scikit-learn {versions['scikit-learn']} ({citations.PEDREGOSA.in_text})",
    ]
    return f"We used EvenSheet {release} with random seed {run.recipe.seed}, on {words.listing(libraries)}."
