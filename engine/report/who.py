"""The section "Who they are": the segments in which a class is commonest, and the columns that matter."""

from collections.abc import Sequence

import numpy as np

from .. import words
from ..evaluation.conditions import Condition
from ..evaluation.directions import Direction
from ..evaluation.evaluate import Evaluation
from ..evaluation.segments import ClassProfile, Profiles, Segment
from ..runs import Run
from . import charts, figures
from .blocks import Block, Bullets, Cell, Section, Text, TextTable

_MAX_COLUMNS = 8
_MAX_COLUMNS_A_CLASS = 4
"""Where several classes each have a table."""
_MAX_UNUSED_COLUMNS = 60
_MAX_NAME_LENGTH = 40
_GUESSING_AUC = 0.5
_WHOLE_PERCENTS = (0.095, 0.99)
_NUMBER_PHRASES = {"under": "under {}", "at least": "{} or more", "over": "over {}"}
_DATE_PHRASES = {"under": "before {}", "at least": "{} or later", "over": "after {}"}
_NUMBER_TRENDS = {"higher": "Higher", "lower": "Lower", "middle": "In the middle", "ends": "At both ends"}
_DATE_TRENDS = _NUMBER_TRENDS | {"higher": "Later", "lower": "Earlier"}


def who_section(run: Run, evaluation: Evaluation, profiles: Profiles) -> Section:
    blocks: list[Block] = []
    with_segments_first = sorted(profiles.by_class, key=lambda profile: not profile.segments)
    for profile in with_segments_first:
        blocks += _class_blocks(run, evaluation, profiles, profile)
    if not profiles.by_class:
        blocks.append(Text("There are too few cases to say where they are commonest."))
    blocks.append(Text(_how_found(run, profiles), "aside"))
    return Section("Who they are", [*blocks, *_importance(evaluation), *_unused_columns(run)])


def _class_blocks(run: Run, evaluation: Evaluation, profiles: Profiles, profile: ClassProfile) -> list[Block]:
    name = words.quoted(run.dataset.classes.names[profile.label])
    if not profile.segments and not profile.directions:
        return [Text(f"No column or segment holds more of {name} than chance could explain.")]
    blocks: list[Block] = []
    if profile.segments:
        row_noun = "test row" if profiles.on_test_rows else "held-out row"
        sentences = [_segment_text(segment, name, profile, row_noun) for segment in profile.segments]
        blocks += [Text(f"Where {name} is commonest:"), Bullets(sentences)]
    else:
        blocks.append(Text(f"No sizeable segment holds more of {name} than chance could explain."))
    if profile.directions:
        header = ["Column", "The class is commoner when it is", "Its share then", "Otherwise"]
        rows = [_direction_row(direction) for direction in _leading_directions(evaluation, profile)]
        blocks.append(TextTable(header, rows, f"The columns that matter for {name}", text_columns=2))
    return blocks


def _how_found(run: Run, profiles: Profiles) -> str:
    searched, checked = f"{profiles.searched_rows:,}", f"{profiles.checked_rows:,}"
    if profiles.on_test_rows:
        source = f"Segments were sought in {searched} training rows, and measured on {checked} test rows."
    else:
        source = (
            f"With too few test rows, segments were sought in {searched} training rows, "
            f"and measured on the other {checked}, which were held out for that."
        )
    sentences = [source]
    if any(run.dataset.classes.undrawn):
        sentences.append("Shares are for the whole file, and numbers of rows for the sample.")
    if any(profile.directions for profile in profiles.by_class):
        sentences.append(
            "A column's shares are for the rows searched, and for that column alone. None of this shows cause."
        )
    n_described, n_smaller = len(profiles.by_class), len(run.dataset.classes.names) - 1
    if 0 < n_described < n_smaller:
        sentences.append(
            f"This covers {n_described} of the {n_smaller} smaller classes, favouring the rarest."
        )
    return " ".join(sentences)


def _segment_text(segment: Segment, class_name: str, profile: ClassProfile, row_noun: str) -> str:
    where = describe(segment.conditions)
    rows = words.count(segment.rows, row_noun)
    rate, overall = _percent(segment.rate.value), _percent(segment.overall_rate)
    interval = f"95% interval {_percent(segment.rate.low)} to {_percent(segment.rate.high)}"
    when_found = _percent(segment.rate_when_found)
    if not segment.rows:
        return f"{where}: not confirmed. {when_found} were {class_name} in training, but no {row_noun} fits."
    if segment.outcome == "failed":
        return (
            f"{where}: this did not hold. {when_found} were {class_name} in training, "
            f"but {rate} of {rows} are ({interval}), against {overall} of all."
        )
    if segment.outcome == "unconfirmed":
        doubt = "too few to be sure" if segment.is_too_small else "which could be chance"
        return (
            f"{where}: not confirmed. {when_found} were {class_name} in training, "
            f"and {rate} of {rows} are ({interval}), {doubt} against {overall} of all."
        )
    share_of_cases = _percent(segment.cases / profile.checked_cases)
    return (
        f"{where}: {rate} are {class_name}, against {overall} of all ({rows}; {interval}). "
        f"That is {share_of_cases} of the cases."
    )


def _percent(share: float) -> str:
    """Whole percentages, except near 0% and 100%."""
    low, high = _WHOLE_PERCENTS
    return f"{share:.0%}" if low <= share <= high else words.percent(share)


def describe(conditions: Sequence[Condition]) -> str:
    """Such as "Contract is “Monthly” and tenure is under 6". Conditions on one column share its name."""
    clauses = []
    for column in dict.fromkeys(condition.column for condition in conditions):
        own = [condition for condition in conditions if condition.column is column]
        clauses.append(f"{words.shorten(column.name, _MAX_NAME_LENGTH)} is {_all_of(own)}")
    return words.listing(clauses)


def _all_of(conditions: Sequence[Condition]) -> str:
    lower_bound_first = sorted(conditions, key=lambda condition: condition.relation == "under")
    joint = " but " if conditions[0].column.measured else " and "
    return joint.join(map(_phrase, lower_bound_first))


def _phrase(condition: Condition) -> str:
    """What follows "is"."""
    column, relation = condition.column, condition.relation
    if np.isnan(condition.value):
        return "blank" if relation == "is" else "filled in"
    value = column.spell(condition.value) if column.measured else words.quoted(column.label(condition.value))
    if relation == "is":
        return value
    if relation == "is not":
        return f"not {value}"
    phrases = _DATE_PHRASES if column.kind == "date" else _NUMBER_PHRASES
    return phrases[relation].format(value)


def _leading_directions(evaluation: Evaluation, profile: ClassProfile) -> list[Direction]:
    """Importance is over all classes, so with several, each class goes by its own evidence."""
    names = list(dict.fromkeys(direction.column_name for direction in profile.directions))
    if evaluation.rule.averaging.binary:
        charted = charts.importance(evaluation.importance).categories
        names = ([name for name in charted if name in names] or names)[:_MAX_COLUMNS]
    else:
        names = names[:_MAX_COLUMNS_A_CLASS]
    return [direction for name in names for direction in profile.directions if direction.column_name == name]


def _direction_row(direction: Direction) -> list[Cell]:
    if direction.shape == "middle":
        where = _all_of(direction.conditions)
    elif direction.shape == "ends":
        where = ", or ".join(map(_phrase, direction.conditions))
    else:
        where = words.listing(map(_phrase, direction.conditions), last="or")
    if direction.shape == "values":
        text = words.capital(where)
    else:
        trends = _DATE_TRENDS if direction.conditions[0].column.kind == "date" else _NUMBER_TRENDS
        text = f"{trends[direction.shape]}: {where}"
    name = words.shorten(direction.column_name, _MAX_NAME_LENGTH)
    return [name, text, figures.share(direction.rate), figures.share(direction.rate_elsewhere)]


def _importance(evaluation: Evaluation) -> list[Block]:
    """A model that only guesses still leans on some columns, by chance."""
    if evaluation.scores["balanced_tuned"].overall["roc_auc"].low <= _GUESSING_AUC:
        return [Text("The model ranks rows no better than guessing could, so its columns are not ranked.")]
    chart = charts.importance(evaluation.importance)
    if not chart.categories:
        return [Text("No single column makes a measurable difference to the model.")]
    legend = (
        "The chart shows how much worse the model ranks rows when one column is scrambled. "
        "One that matters only slightly, or only together with others, has no direction of its own."
    )
    return [Text(legend, "aside"), chart]


def _unused_columns(run: Run) -> list[Block]:
    unused = [
        [column_role.name, column_role.reason]
        for column_role in run.dataset.column_roles
        if column_role.role in ("identifier", "ignored")
    ]
    if not unused:
        return []
    rows = unused[:_MAX_UNUSED_COLUMNS]
    if len(unused) > len(rows):
        rows.append([f"And {words.count(len(unused) - len(rows), 'more column')}", ""])
    return [TextTable(["Column", "Why"], rows, "Columns not used to predict", text_columns=2)]
