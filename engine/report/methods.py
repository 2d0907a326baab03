"""The Methods section: a paragraph for a paper, true to one run, and its references."""

import numpy as np

from .. import citations, words
from ..citations import Citation
from ..evaluation.evaluate import Evaluation
from ..evaluation.intervals import RESAMPLES
from ..models import metrics
from ..models.catalogue import BLEND, MODELS
from ..models.summary import ModelSummary
from ..recipe import Bagging, Goal, ratio_in_words, ratio_text
from ..runs import Run
from ..sampling.counts import weighs_by_cost
from ..table.rows import is_wide
from .blocks import Block, Bullets, Section, Text
from .money import WEIGHTED_THRESHOLD, prices
from .scaling import row_weights

_MAX_LISTED = 12
_MODEL_CITATIONS = {
    "balanced-forest": citations.CHEN,
    "easy-ensemble": citations.LIU,
    "rusboost": citations.SEIFFERT,
}
_BLEND_MEMBERS = (
    "logistic regression with splines",
    "extremely randomised trees",
    "a small neural network",
    "gradient boosting",
)
"""In the blend's order. With many classes it lacks the last."""
_BAGGED_MODELS = {"tree": "decision trees", "linear": "logistic regressions", "neural": "neural networks"}


def methods_section(run: Run) -> Section:
    sentences = [*_preparation(run), *_data(run), *_columns(run), *_split(run), *_strategy(run)]
    if evaluation := run.scored:
        sentences += [
            *_model(run, evaluation),
            *_decision_rule(run, evaluation),
            *_scoring(run, evaluation),
        ]
    else:
        sentences.append("No model was evaluated.")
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
    return sorted({run.plan.strategy.citation, *general, *_MODEL_CITATIONS.values()})


def _by_class(run: Run, figures: list[str]) -> str:
    pairs = zip(figures, run.dataset.classes.names, strict=True)
    return words.listing((f"{figure} {words.quoted(name)}" for figure, name in pairs), _MAX_LISTED)


def _preparation(run: Run) -> list[str]:
    table = run.dataset.table
    steps = [f"({number}) {line}" for number, line in enumerate(table.preparation.lines, 1)]
    if not steps:
        return []
    return [f"We read {words.count(table.rows_read)}, and prepared them as follows.", *steps]


def _data(run: Run) -> list[str]:
    dataset, classes = run.dataset, run.dataset.classes
    n_rows = int(classes.whole_counts.sum())
    counts = _by_class(
        run, [f"{count:,} ({words.percent(count / n_rows)})" for count in classes.whole_counts]
    )
    target = words.quoted(dataset.target.name)
    sentences = [f"The data were {n_rows:,} rows in {len(classes.names)} classes of {target}: {counts}."]
    if classes.grouping:
        sentences.append(f"These were formed from the file's {len(classes.counts_in_file)} classes.")
    if any(classes.undrawn):
        drawn = _by_class(run, [f"{count:,}" for count in classes.counts])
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
            sentences.append(_blank_numbers_in(run.scored.model))
    return sentences


def _blank_numbers_in(model: ModelSummary) -> str:
    forms = set(model.member_forms)
    if forms == {"binned"}:
        return "The model put missing numbers and dates in a bin of their own."
    if "binned" in forms:
        return (
            "Gradient boosting put missing numbers and dates in a bin of their own; "
            "the other models got the training median and a missing-value indicator."
        )
    return "For the model, a missing number or date got the training median and a missing-value indicator."


def _strategy(run: Run) -> list[str]:
    strategy, recipe, resampled = run.plan.strategy, run.recipe, run.resampled
    source = strategy.citation.in_text
    if strategy.name == "none":
        if run.scored:
            return [f"The rows were not rebalanced; the decision rule allowed for the imbalance ({source})."]
        return ["The rows were not rebalanced."]

    settings = strategy.settings_from(recipe.settings)
    details = [source, *(f"{name.replace('_', ' ')} = {value:,.10g}" for name, value in settings.items())]
    method = f"{strategy.formal_name} ({'; '.join(details)})"
    if strategy.aim == "nothing":
        sentence = f"Only the training rows were cleaned, by {method}."
    elif weighs_by_cost(recipe):
        sentence = f"Only the training rows were rebalanced, by {method}, in proportion to the costs."
    elif recipe.counts:
        sentence = f"Only the training rows were rebalanced, by {method}, towards chosen class sizes."
    elif len(run.plan.before) > 2:
        aim = ratio_in_words(recipe.ratio, len(run.plan.before))
        sentence = f"Only the training rows were rebalanced, by {method}, towards {aim}."
    else:
        ratio = ratio_text(recipe.ratio)
        sentence = f"Only the training rows were rebalanced, by {method}, towards a ratio of {ratio}."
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


def _change_in_rows(run: Run) -> str:
    resampled = run.resampled
    if resampled.class_weights is not None:
        weights = _by_class(run, [f"{weight:.4g} for" for weight in resampled.class_weights])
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
    counts = _by_class(run, [f"{count:,}" for count in run.after])
    return f"This {words.listing(changes)}, giving {counts}."


def _model(run: Run, evaluation: Evaluation) -> list[str]:
    model = evaluation.model
    n_folds = model.n_folds
    sentences = [f"The classifier was {_classifier(model, run.recipe.bagging)}."]
    if model.name == BLEND:
        sentences.append(
            f"It was fitted in each of {n_folds} folds and averaged, with its members weighted by their "
            "out-of-fold predictions, and could derive features from dates and pairs of columns."
        )
    if run.leaderboard:
        sentences.append(
            f"The strategy and classifier were chosen from {len(run.leaderboard.entries)} candidates, "
            "compared by cross-validation on the training rows."
        )
    if len(model.labels) < len(run.plan.split.training):
        sentences.append(f"It learned from a stratified sample of {len(model.labels):,} training rows.")
    if model.tuned_rule.averaging.stands_for:
        sentences.append("Its calibration and decision rule were weighted to the real class shares.")
    has_many_predictors = is_wide(run.dataset.predictors)
    if has_many_predictors:
        sentences.append(
            "It could be limited to the features that best separated the classes, which were chosen again "
            "inside every training fold."
        )
    if run.recipe.strategy != "none":
        sentences.append(
            "It was trained with and without rebalancing, which was redone inside every training fold."
        )
    if has_many_predictors and len(run.resampled.made):
        sentences.append(
            "Rows made inside a fold took real values of each column, "
            "and were not held to the rules between columns."
        )
    sentences.append(
        f"Probabilities were calibrated by a form of Platt scaling ({citations.PLATT.in_text}), "
        f"on out-of-fold predictions for real training rows ({n_folds} folds)."
    )
    return sentences


def _classifier(model: ModelSummary, bagging: Bagging) -> str:
    name = MODELS[model.name].in_sentence
    if model.name == BLEND:
        return f"an ensemble of {words.listing(_BLEND_MEMBERS[: len(model.member_forms)])}"
    if model.name == "balanced-bagging":
        details = [
            f"{bagging.members} {_BAGGED_MODELS[bagging.base]}",
            f"{bagging.sampling}sampling",
            "with replacement" if bagging.replacement else "without replacement",
            "majority vote" if bagging.voting else "averaged probabilities",
        ]
        return f"{name} ({'; '.join(details)})"
    details = [_MODEL_CITATIONS[model.name].in_text] if model.name in _MODEL_CITATIONS else []
    details += [f"{parameter} = {value:.3g}" for parameter, value in model.parameters.items()]
    return f"{name} ({'; '.join(details)})" if details else name


def _aim(goal: Goal) -> str:
    if goal.metric == "capacity":
        return f"flag {goal.capacity:,} of every {goal.capacity_of:,} rows"
    if goal.metric == "cost" and (goal.amount_column or goal.check_cost or goal.saved_share < 1):
        return f"minimise the cost, with {prices(goal)}"
    if goal.metric == "cost":
        return f"minimise the cost ({goal.miss_cost:,.10g} a miss, {goal.alarm_cost:,.10g} a false alarm)"
    # PR AUC has no threshold, so F1 stands in for it.
    return "maximise F1" if goal.metric == "pr_auc" else f"maximise {metrics.goal_title(goal)}"


def _decision_rule(run: Run, evaluation: Evaluation) -> list[str]:
    rule, classes = evaluation.rule, run.dataset.classes
    if rule.boosts is None:
        name = words.quoted(classes.names[classes.positive])
        sentence = f"A row was classed as {name} at a calibrated probability of {rule.threshold:.3g} or more."
    else:
        boosts = _by_class(run, [f"{boost:.3g} for" for boost in rule.boosts])
        sentence = f"A row got the class whose calibrated probability was highest when weighted by {boosts}."

    if rule.weighting:
        sentence = f"{sentence} {WEIGHTED_THRESHOLD}"

    # A search stores the rule that it tuned in the recipe.
    is_as_tuned = np.array_equal(rule.as_boosts(), evaluation.model.tuned_rule.as_boosts())
    if run.recipe.holds_a_threshold and not (run.leaderboard and is_as_tuned):
        return [sentence, "This rule was given as a setting, and not tuned in this run."]
    origin = f"This rule was tuned on the out-of-fold training predictions to {_aim(run.recipe.goal)}."
    if run.recipe.strategy == "none" or run.recipe.holds_a_threshold:
        return [sentence, origin]
    return [sentence, origin, "The model without rebalancing had its own rule, tuned in the same way."]


def _scoring(run: Run, evaluation: Evaluation) -> list[str]:
    sentences = []
    if evaluation.on_test_rows:
        sentences.append("Performance was measured on the test set, which was not rebalanced.")
    else:
        if len(run.plan.split.test):
            sentences.append("The test set held too few rare rows to score on.")
        design = f"stratified {evaluation.model.n_folds}-fold cross-validation"
        passes = words.count(evaluation.scorer.repeats, "pass", "passes")
        sentences.append(
            f"Performance was measured by {design} of the real training rows ({passes}), "
            "with all fitting and tuning repeated inside each fold."
        )
    proportions = "proportions"
    if evaluation.scorer.averaging.stands_for:
        proportions = "each class's recall"
        weights = row_weights(run.dataset.classes, evaluation.scorer.averaging)
        sentences.append(f"Scored rows were weighted by the inverse of their sampling fraction: {weights}.")
    if not evaluation.rule.averaging.binary:
        sentences.append("Precision, recall, F1 and the areas under curves were macro-averaged.")
    sentences.append(
        f"The 95% intervals are Wilson intervals for {proportions} ({citations.WILSON_INTERVAL.in_text}), "
        f"and otherwise percentile intervals from {RESAMPLES} bootstrap resamples that keep related rows "
        "together, widened where cases are few."
    )
    if run.recipe.strategy != "none":
        goal = metrics.goal_title(run.recipe.goal)
        sentences.append(f"The effect of rebalancing was judged by the paired difference in {goal}.")
    return sentences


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
