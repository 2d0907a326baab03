"""The rules as a user reads them: one line for each fact, without coincidences or restatements."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from .. import words
from .derived_rules import Bands, CalendarPart, Elapsed, Together
from .rules import Columns, Condition, Formula, Lookup, Order, Rule, linked_groups, quoted_name

_NAMES_LISTED = 8
_SIMILAR_LISTED = 3


@dataclass(frozen=True)
class RuleSummary:
    key: str
    """In a recipe's `rules_off`, it turns off all the rules of this line."""
    sentence: str
    rule_keys: tuple[str, ...]


@dataclass(eq=False)
class _Fact:
    sentence: str
    rules: list[Rule]

    @property
    def columns(self) -> set[int]:
        return {column for rule in self.rules for column in rule.column_indices}


def summarise(rules: Sequence[Rule], columns: Columns) -> list[RuleSummary]:
    single = [rule for rule in rules if not isinstance(rule, Lookup | Together | Condition | Order)]
    followers = [rule for rule in rules if isinstance(rule, CalendarPart | Bands)]
    ties = [rule for rule in rules if isinstance(rule, Lookup | Together) and rule not in followers]
    equations = [rule for rule in rules if isinstance(rule, Formula | Elapsed)]

    follower_facts = _follower_facts(followers, columns)
    ties = [rule for rule in ties if not _absorbed(rule, follower_facts)]
    linked = [*follower_facts, *_tie_facts(ties, columns)]
    conditions = [
        rule
        for rule in rules
        if isinstance(rule, Condition) and not _restates(rule, equations) and not _absorbed(rule, linked)
    ]
    orders = [
        rule
        for rule in rules
        if isinstance(rule, Order)
        and not rule.coincidence
        and not _restates(rule, equations)
        and not _absorbed(rule, linked)
    ]
    facts = [
        *(_Fact(rule.sentence(columns), [rule]) for rule in single),
        *linked,
        *_condition_facts(conditions, columns),
        *_order_facts(orders, columns),
    ]
    return [_summary(fact, columns) for fact in facts]


def _summary(fact: _Fact, columns: Columns) -> RuleSummary:
    keys = tuple(rule.key(columns) for rule in fact.rules)
    # Stored recipes hold the keys of single rules, so a group needs one of its own.
    key = keys[0] if len(keys) == 1 else f"group of {keys[0]}"
    return RuleSummary(key, fact.sentence, keys)


def _names(indices: set[int], columns: Columns) -> str:
    return words.names((columns[index].name for index in sorted(indices)), _NAMES_LISTED)


def _absorbed(rule: Rule, facts: list[_Fact]) -> bool:
    """Adds the rule to a fact that already ties all its columns, if there is one."""
    for fact in facts:
        if set(rule.column_indices) <= fact.columns:
            fact.rules.append(rule)
            return True
    return False


def _restates(rule: Rule, equations: Sequence[Formula | Elapsed]) -> bool:
    """Whether it only compares a result with its inputs, or the two ends of an elapsed time."""
    tied = set(rule.column_indices)
    return any(
        tied <= set(equation.column_indices) and (equation.target in tied or isinstance(equation, Elapsed))
        for equation in equations
    )


def _follower_facts(rules: Sequence[Lookup], columns: Columns) -> list[_Fact]:
    """One for each source, unless it follows from another itself, as a month does before its quarter."""
    targets = {rule.target for rule in rules}
    facts = []
    for source in dict.fromkeys(rule.source for rule in rules if rule.source not in targets):
        own = [rule for rule in rules if rule.source == source]
        if len(own) == 1:
            sentence = own[0].sentence(columns)
        else:
            sentence = f"{_names({rule.target for rule in own}, columns)} follow from {quoted_name(columns, source)}."
        facts.append(_Fact(sentence, [*own]))
    for rule in rules:
        if rule.source in targets and not _absorbed(rule, facts):
            facts.append(_Fact(rule.sentence(columns), [rule]))
    return facts


def _tie_facts(rules: Sequence[Lookup | Together], columns: Columns) -> list[_Fact]:
    tied = sorted({column for rule in rules for column in rule.column_indices})
    facts = []
    for group in linked_groups(rules, tied):
        members = set(group.tolist())
        own = [rule for rule in rules if rule.column_indices[0] in members]
        together = [rule for rule in own if isinstance(rule, Together) and set(rule.members) == members]
        sources = {rule.source for rule in own if isinstance(rule, Lookup)}
        if len(own) == 1 or together:
            sentence = (together or own)[0].sentence(columns)
        elif len(sources) == 1 and all(isinstance(rule, Lookup) for rule in own):
            sentence = f"{_names(members - sources, columns)} are fixed by {_names(sources, columns)}."
        else:
            sentence = f"{_names(members, columns)} go together as they do in real rows."
        facts.append(_Fact(sentence, [*own]))
    return facts


def _condition_facts(rules: list[Condition], columns: Columns) -> list[_Fact]:
    """Conditions among the same columns tell one fact from several sides. The fullest speaks for them."""
    facts: list[_Fact] = []
    other_sources: dict[_Fact, set[int]] = {}
    for rule in sorted(rules, key=lambda rule: (-len(rule.column_indices), -len(rule.cases))):
        telling = replace(rule, cases=tuple(case for case in rule.cases if not case.coincidence))
        if not telling.cases:
            continue
        fact = next((fact for fact in facts if set(telling.column_indices) <= fact.columns), None)
        if fact is None:
            facts.append(_Fact(telling.sentence(columns), [rule]))
        else:
            fact.rules.append(rule)
            other_sources.setdefault(fact, set()).add(rule.source)
    for fact, sources in other_sources.items():
        names = words.names((columns[index].name for index in sorted(sources)), _SIMILAR_LISTED)
        fact.sentence += f" Similar rules hold for {names}."
    return facts


def _order_facts(rules: list[Order], columns: Columns) -> list[_Fact]:
    """One for each upper column. If a ≤ b and b ≤ c, a ≤ c goes without saying."""
    uppers_of: dict[int, set[int]] = {}
    lowers_of: dict[int, set[int]] = {}
    for rule in rules:
        uppers_of.setdefault(rule.lower, set()).add(rule.upper)
        lowers_of.setdefault(rule.upper, set()).add(rule.lower)

    facts = []
    for upper, lowers in lowers_of.items():
        own = [rule for rule in rules if rule.upper == upper]
        direct = [rule for rule in own if uppers_of[rule.lower].isdisjoint(lowers)] or own
        names = _names({rule.lower for rule in direct}, columns)
        if len(direct) == 1:
            sentence = direct[0].sentence(columns)
        elif columns[upper].kind == "date":
            sentence = f"{names} are never after {quoted_name(columns, upper)}."
        else:
            sentence = f"{names} are never above {quoted_name(columns, upper)}."
        facts.append(_Fact(sentence, [*own]))
    return facts
