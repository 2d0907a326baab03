"""What sentences, tables and charts call each class. Cells, keys and options keep the labels."""

from collections.abc import Sequence

from msgspec import structs

from .. import words
from ..errors import UserError
from ..steps import Comparison, Step, TargetFromRule, TargetFromShare, rule_name, share_name
from .column import category_key

_ANSWERS = frozenset({
    "yes", "no", "true", "false", "positive", "negative", "pos", "neg", "on", "off", "present", "absent",
    "ja", "nein", "nee", "nej", "oui", "non", "si", "sí", "sì", "sim", "não",
    "wahr", "falsch", "vrai", "faux", "verdadero", "falso",
})  # fmt: skip
"""Labels that answer a question, which only the column's name asks."""
_MAX_LETTERS_IN_A_CODE = 1
_OPPOSITES: dict[Comparison, Comparison] = {
    "=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">",
    "is blank": "is not blank", "is not blank": "is blank",
}  # fmt: skip


def label_key(label: str) -> str:
    """Equal for labels that differ only in case, spaces or quotes."""
    return category_key(label.strip().strip("'\""))


def rest_label(positive: str) -> str:
    """The label of all other classes together."""
    return f"not {positive}"


def display_names(
    target: str, labels: Sequence[str], given: dict[str, str], steps: Sequence[Step] = ()
) -> tuple[str, ...]:
    """A name for each label. Names given to classes that are merged or left out just now do no harm."""
    given_by_key = {label_key(label): name.strip() for label, name in given.items() if name.strip()}
    names = {
        label: given_by_key.get(label_key(label)) or default_name(target, label, steps) for label in labels
    }
    for label in labels:
        rest = rest_label(label)
        if rest in names and label_key(rest) not in given_by_key:
            shown_with_column = label_key(label) not in given_by_key and _is_bare(label)
            names[rest] = f"{target} ≠ {label}" if shown_with_column else rest_label(names[label])
    _check_distinct(names)
    return tuple(names.values())


def default_name(target: str, label: str, steps: Sequence[Step] = ()) -> str:
    for step in steps:
        if isinstance(step, TargetFromRule | TargetFromShare) and step.name == target:
            yes_name, no_name = _sides(step)
            # A target that is named after its rule would give "Days late > 90 = yes".
            if target == yes_name and label in ("yes", "no"):
                return _with_signs(yes_name if label == "yes" else no_name)
    return f"{target} = {label}" if _is_bare(label) else label


def _sides(step: TargetFromRule | TargetFromShare) -> tuple[str, str]:
    """What holds in the rows that are yes, and in those that are no."""
    if isinstance(step, TargetFromRule):
        opposite = structs.replace(step.rule, comparison=_OPPOSITES[step.rule.comparison])
        return rule_name(step.rule), rule_name(opposite)
    other_end = "bottom" if step.end == "top" else "top"
    return share_name(step.column, step.percent, step.end), share_name(
        step.column, 100 - step.percent, other_end
    )


def _with_signs(name: str) -> str:
    return name.replace(" <= ", " ≤ ").replace(" >= ", " ≥ ").replace(" != ", " ≠ ")


def _is_bare(label: str) -> bool:
    """Whether the label means nothing without its column, like 1, B or Yes."""
    letters = sum(character.isalpha() for character in label)
    return letters <= _MAX_LETTERS_IN_A_CODE or label_key(label) in _ANSWERS


def _check_distinct(names: dict[str, str]) -> None:
    label_by_name: dict[str, str] = {}
    for label, name in names.items():
        first = label_by_name.setdefault(category_key(name), label)
        if category_key(first) != category_key(label):
            raise UserError(
                f"The classes {words.names([first, label])} would both be called {words.quoted(name)}. "
                "Give each class its own name, or merge them."
            )
