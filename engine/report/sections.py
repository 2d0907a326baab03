"""A run's report: the order of its sections, and the main ones."""

from dataclasses import replace
from datetime import date

import numpy as np

from .. import words
from ..evaluation.evaluate import RESULTS, Evaluation
from ..models.threshold import Curve, DecisionRule
from ..runs import Run
from ..table import dates
from . import charts, details
from .blocks import Block, Bullets, ColourRole, Report, Section, Text
from .comparison import comparison_section
from .evidence import evidence_section
from .figures import small_score
from .methods import methods_section
from .model_methods import tuning_aim
from .money import WEIGHTED_THRESHOLD
from .other_tool import other_tool_section
from .preparing import steps_section
from .run_description import reconciliation, run_title
from .table_one import table_one_section
from .tables import class_counts_table, shown_results
from .verdict import page_one
from .who import who_section

NOT_ANONYMOUS = "New rows are not anonymised. They are built from real rows, and deserve the same care."
_CURVE_COLOURS: dict[str, ColourRole] = {"original": "before", "balanced": "after"}
_MAX_BOOSTS_LISTED = 12
_BRIER_DECIMALS = 4
_OVERSTATES = Text(
    "Any model trained on rebalanced rows overstates the rare class. Scoring new rows in EvenSheet corrects for that.",
    "aside",
)
_STILL_TO_COME = Text("The rest of the report is being worked out…", "aside")


def retesting_warning(run: Run) -> str:
    """Why the exported rows must not be tested on, if anything was done to them."""
    if len(run.resampled.made) or len(run.resampled.copies):
        reason = "a row and those made from it would land on both sides, and the scores would be inflated"
    elif not run.resampled.kept_mask.all():
        reason = "rows were removed, so the scores would be better than on real rows"
    else:
        return ""
    return (
        f"Do not cross-validate on the balanced rows, or split them again: {reason}. "
        "Train on the balanced rows, and test on real ones that were set aside."
    )


def build_report(run: Run) -> Report:
    later = [] if run.awaits_details else _later_sections(run)
    today = dates.in_words((date.today() - date(1970, 1, 1)).days)
    subtitle = f"{run_title(run)} · target {words.quoted(run.dataset.target.name)} · {today}"
    title = f"Rebalancing report: {run.dataset.table.source.name}"
    return Report(title, subtitle, [*_opening_sections(run), *later])


def _later_sections(run: Run) -> list[Section]:
    evaluation = run.scored
    sections = []
    if evaluation and run.profiles:
        sections.append(who_section(run, evaluation, run.profiles))
    if run.dataset.table.preparation.applied:
        sections.append(steps_section(run.dataset.table))
    sections.append(_rows(run))
    if evaluation:
        sections += [_threshold(run, evaluation), _probabilities(run, evaluation)]
    if len(run.resampled.made):
        sections.append(_new_rows(run))
    elif not run.resampled.kept_mask.all():
        sections.append(_removed_rows(run))
    if run.leaderboard:
        sections.append(comparison_section(run, run.leaderboard))
    if notes := [note for note in (*run.notes, retesting_warning(run)) if note]:
        sections.append(Section("Notes", [Bullets(notes)]))
    sections.append(methods_section(run))
    if run.dataset.predictors:
        sections.append(table_one_section(run))
    if evaluation:
        sections += [details.every_metric(run, evaluation), details.confusion_matrices(run, evaluation)]
    if run.rule_sentences:
        sections.append(details.rules_kept(run))
    sections.append(details.how_to_repeat(run))
    return sections


def _opening_sections(run: Run) -> list[Section]:
    sections = [page_one(run)]
    if run.scored:
        sections.append(evidence_section(run, run.scored))
    if run.usual_models or run.awaits_usual_models:
        sections.append(other_tool_section(run))
    if run.awaits_details:
        sections[-1] = replace(sections[-1], blocks=[*sections[-1].blocks, _STILL_TO_COME])
    return [replace(section, is_opening=True) for section in sections]


def _rows(run: Run) -> Section:
    weights = run.resampled.class_weights
    after = run.after if weights is None else run.after * weights
    is_weighted = weights is not None
    chart = charts.before_and_after(run.dataset.classes, run.plan.before, after, is_weighted)
    return Section("Rows", [Text(reconciliation(run)), class_counts_table(run), chart])


def _threshold(run: Run, evaluation: Evaluation) -> Section:
    classes = run.dataset.classes
    is_case = evaluation.labels == classes.positive
    curves = {}
    for result, colour_role in _CURVE_COLOURS.items():
        if result in shown_results(run):
            probabilities = evaluation.predictions[result].probabilities[:, classes.positive]
            curves[RESULTS[result]] = (
                Curve.of(probabilities, is_case, weights=evaluation.scorer.weights),
                colour_role,
            )
    precision_recall, roc, _gains = charts.curve_charts(curves)

    class_name = words.quoted(classes.names[classes.positive])
    sentences = [
        _describe_rule(run, evaluation.rule),
        _origin_of_rule(run, evaluation),
        f"The curves show every possible threshold for {class_name}. Higher is better.",
    ]
    return Section("Threshold", [Text(" ".join(sentences)), precision_recall, roc])


def _describe_rule(run: Run, rule: DecisionRule) -> str:
    if rule.weighting:
        return f"{_describe_rule(run, replace(rule, weighting=None))} {WEIGHTED_THRESHOLD}"
    if rule.boosts is None:
        return f"The tuned model flags a row when its corrected probability is {rule.threshold:.3g} or more."
    by_class = run.dataset.classes.by_name(rule.boosts)
    factors = [f"{words.quoted(label)} × {boost:.3g}" for label, boost in by_class.items()]
    boosts = words.listing(factors, _MAX_BOOSTS_LISTED)
    return (
        f"The tuned model picks the class with the highest corrected probability, after boosts of {boosts}."
    )


def _origin_of_rule(run: Run, evaluation: Evaluation) -> str:
    if not run.recipe.holds_a_threshold:
        return f"That was tuned on training rows alone, to {tuning_aim(run.recipe.goal)}."
    if evaluation.on_test_rows:
        return "That was chosen, and is kept with the run's settings."
    return (
        "That was chosen, and is kept with the run's settings. If it was picked by these same rows' results, "
        "the scores are a little too high."
    )


def _probabilities(run: Run, evaluation: Evaluation) -> Section:
    classes = run.dataset.classes
    is_case = evaluation.labels == classes.positive
    raw = evaluation.predictions["balanced"].probabilities[:, classes.positive]
    corrected = evaluation.predictions["balanced_tuned"].probabilities[:, classes.positive]
    raw_brier, corrected_brier = (
        small_score(evaluation.scores[result].overall["brier"].value, _BRIER_DECIMALS)
        for result in ("balanced", "balanced_tuned")
    )
    class_name = words.quoted(classes.names[classes.positive])
    weights = evaluation.scorer.averaging.class_weights[evaluation.labels]
    share, raw_mean, corrected_mean = np.average([is_case, raw, corrected], axis=1, weights=weights)
    rows = (
        "the rows that the scored ones stand for"
        if evaluation.scorer.averaging.stands_for
        else "the scored rows"
    )
    text = (
        f"{class_name} is really {words.percent(share)} of {rows}. "
        f"As trained, the model gives it an average probability of {words.percent(raw_mean)}; "
        f"corrected to the real class shares, {words.percent(corrected_mean)}. "
        f"The Brier score, where lower is better, goes from {raw_brier} to {corrected_brier}."
    )
    asides = [] if run.recipe.strategy == "none" else [_OVERSTATES]
    return Section(
        "Probabilities", [Text(text), *asides, charts.calibration(raw, corrected, is_case, weights)]
    )


def _removed_rows(run: Run) -> Section:
    blocks: list[Block] = []
    if run.quality and run.dataset.predictors:
        blocks.append(charts.row_map(run.quality, run.dataset.classes))
    return Section("The removed rows", blocks)


def _new_rows(run: Run) -> Section:
    blocks: list[Block] = [Text(NOT_ANONYMOUS, "warning")]
    if run.quality and run.dataset.predictors:
        equal = words.percent(run.quality.share_equal_to_real)
        blocks = [
            Text(f"{_made_by_class(run)} {equal} of them equal a real row on every predictor."),
            charts.row_map(run.quality, run.dataset.classes),
            charts.real_against_new(run.quality, _leading_predictor(run)),
            *blocks,
        ]
    if run.rule_sentences:
        rules = words.count(len(run.rule_sentences), "rule")
        blocks.insert(1, Text(f"They keep {rules} between columns, listed in the details."))
    if caveat := run.plan.strategy.caveat:
        blocks.insert(0, Text(caveat, "warning"))
    return Section("The new rows", blocks)


def _made_by_class(run: Run) -> str:
    classes, made = run.dataset.classes, run.resampled.made
    counts = classes.by_name(np.bincount(made.labels, minlength=len(classes.labels)))
    by_class = [f"{count:,} of {words.quoted(label)}" for label, count in counts.items() if count]
    total = words.count(len(made))
    if len(by_class) > 1:
        return f"{total} were made: {words.listing(by_class)}."
    return f"{total} were made."


def _leading_predictor(run: Run) -> int:
    """The index of the predictor that matters most, or of the first if none was measured."""
    if not run.scored or not run.scored.importance:
        return 0
    names = [column.name for column in run.dataset.predictors]
    return names.index(next(iter(run.scored.importance)))
