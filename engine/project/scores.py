"""Evaluations and leaderboards, to records and back."""

from dataclasses import replace
from math import inf

from ..evaluation.evaluate import RESULTS, Evaluation, NoScores, WithoutSuspects
from ..evaluation.intervals import RESAMPLES, BootstrapScore, Estimate
from ..evaluation.leaderboard import USUAL, Entry, Leaderboard
from ..evaluation.other_tool import UsualScores
from ..evaluation.scorer import Baseline, Scorer, Scores
from ..evaluation.verdict import Difference, Predictions
from ..models.catalogue import MODELS
from ..models.metrics import Averaging
from ..models.money import AmountWeighting
from ..models.summary import ModelSummary
from ..models.threshold import DecisionRule
from ..sampling.registry import STRATEGIES
from . import records
from .container import Packer, Unpacker, require
from .records import by_field_names, copy_fields


def _pack_baseline(baseline: Baseline, packer: Packer) -> records.Baseline:
    return records.Baseline(baseline.kind, baseline.score.value, packer.array(baseline.score.resampled))


def _unpack_baseline(record: records.Baseline, unpacker: Unpacker) -> Baseline:
    return Baseline(record.kind, BootstrapScore(record.value, unpacker.floats(record.resampled, RESAMPLES)))


def _pack_rule(rule: DecisionRule, packer: Packer) -> records.Rule:
    weighting = by_field_names(rule.weighting, records.AmountWeighting) if rule.weighting else None
    return records.Rule(rule.threshold, packer.optional(rule.boosts), weighting)


def _unpack_rule(record: records.Rule, averaging: Averaging, unpacker: Unpacker) -> DecisionRule:
    boosts = unpacker.floats(record.boosts, averaging.n_classes) if record.boosts else None
    weighting = by_field_names(record.weighting, AmountWeighting) if record.weighting else None
    return DecisionRule(averaging, record.threshold, boosts, weighting)


def _pack_model(model: ModelSummary, packer: Packer) -> records.Model:
    return records.Model(
        name=model.name,
        member_forms=model.member_forms,
        parameters=model.parameters,
        folds=model.n_folds,
        tuned_rule=_pack_rule(model.tuned_rule, packer),
        labels=packer.array(model.labels),
        out_of_fold=packer.array(model.out_of_fold),
        amounts=packer.optional(model.amounts),
        stands_for=model.tuned_rule.averaging.stands_for,
    )


def _standing_for(averaging: Averaging, stands_for: tuple[float, ...]) -> Averaging:
    has_every_class = len(stands_for) in (0, averaging.n_classes)
    require(has_every_class and all(0 < rows < inf for rows in stands_for), "the sample's weights")
    return replace(averaging, stands_for=stands_for)


def _unpack_model(record: records.Model, averaging: Averaging, unpacker: Unpacker) -> ModelSummary:
    require(record.name in MODELS, "the model's name")
    labels = unpacker.ints(record.labels, None, averaging.n_classes)
    require(len(labels), record.labels)
    return ModelSummary(
        name=record.name,
        member_forms=record.member_forms,
        parameters=record.parameters,
        n_folds=record.folds,
        tuned_rule=_unpack_rule(record.tuned_rule, _standing_for(averaging, record.stands_for), unpacker),
        labels=labels,
        out_of_fold=unpacker.floats(record.out_of_fold, len(labels), averaging.n_classes),
        amounts=unpacker.floats(record.amounts, len(labels)) if record.amounts else None,
    )


def _pack_result(predictions: Predictions, scores: Scores, packer: Packer) -> records.Result:
    return records.Result(
        probabilities=packer.array(predictions.probabilities),
        predicted=packer.array(predictions.predicted),
        overall=by_field_names(scores.overall, dict[str, records.Estimate]),
        by_class=by_field_names(scores.by_class, dict[int, dict[str, records.Estimate]]),
        confusion=packer.array(scores.confusion),
    )


def pack_evaluation(
    evaluation: Evaluation | NoScores, packer: Packer
) -> records.Evaluation | records.NoScores:
    if isinstance(evaluation, NoScores):
        return records.NoScores(evaluation.reason)
    scorer, without = evaluation.scorer, evaluation.without_suspects
    return records.Evaluation(
        method=evaluation.method,
        on_test_rows=evaluation.on_test_rows,
        labels=packer.array(scorer.labels),
        groups=packer.array(scorer.groups),
        repeats=scorer.repeats,
        amounts=packer.optional(scorer.amounts),
        positive=scorer.averaging.positive,
        unscored_classes=scorer.averaging.unscored,
        results={
            name: _pack_result(predictions, evaluation.scores[name], packer)
            for name, predictions in evaluation.predictions.items()
        },
        tuned=by_field_names(evaluation.tuned, records.Difference),
        untuned=by_field_names(evaluation.untuned, records.Difference),
        model=_pack_model(evaluation.model, packer),
        rule=_pack_rule(evaluation.rule, packer),
        importance=evaluation.importance,
        baselines=[_pack_baseline(baseline, packer) for baseline in evaluation.baselines],
        unbeaten=_pack_baseline(evaluation.unbeaten, packer) if evaluation.unbeaten else None,
        training_signal=evaluation.training_signal,
        without_suspects=records.WithoutSuspects(packer.array(without.confusion), without.score)
        if without
        else None,
        notes=evaluation.notes,
        stands_for=scorer.averaging.stands_for,
    )


def unpack_evaluation(
    record: records.Evaluation | records.NoScores, n_classes: int, n_table_rows: int, unpacker: Unpacker
) -> Evaluation | NoScores:
    if isinstance(record, records.NoScores):
        return NoScores(record.reason)
    require(all(0 <= label < n_classes for label in (record.positive, *record.unscored_classes)), "a class")
    averaging = _standing_for(
        Averaging(n_classes, record.positive, record.unscored_classes), record.stands_for
    )
    names = RESULTS.keys() if averaging.binary else RESULTS.keys() - {"always_rare"}
    require(record.results.keys() == names and record.repeats > 0, "the list of results")
    labels = unpacker.ints(record.labels, None, n_classes)
    predictions, scores = {}, {}
    for name, result in record.results.items():
        predictions[name] = Predictions(
            unpacker.floats(result.probabilities, len(labels), n_classes),
            unpacker.ints(result.predicted, len(labels), n_classes),
        )
        scores[name] = Scores(
            by_field_names(result.overall, dict[str, Estimate]),
            by_field_names(result.by_class, dict[int, dict[str, Estimate]]),
            unpacker.floats(result.confusion, n_classes, n_classes),
        )
    without_suspects = None
    if without := record.without_suspects:
        without_suspects = WithoutSuspects(
            unpacker.floats(without.confusion, n_classes, n_classes), without.score
        )
    return Evaluation(
        method=record.method,
        on_test_rows=record.on_test_rows,
        scorer=Scorer(
            labels,
            unpacker.ints(record.groups, len(labels), n_table_rows),
            averaging,
            record.repeats,
            unpacker.floats(record.amounts, len(labels)) if record.amounts else None,
        ),
        predictions=predictions,
        scores=scores,
        tuned=by_field_names(record.tuned, Difference),
        untuned=by_field_names(record.untuned, Difference),
        model=_unpack_model(record.model, averaging, unpacker),
        rule=_unpack_rule(record.rule, averaging, unpacker),
        importance=record.importance,
        baselines=[_unpack_baseline(baseline, unpacker) for baseline in record.baselines],
        unbeaten=_unpack_baseline(record.unbeaten, unpacker) if record.unbeaten else None,
        training_signal=record.training_signal,
        without_suspects=without_suspects,
        notes=record.notes,
    )


def pack_usual_scores(
    scores: UsualScores | NoScores, packer: Packer
) -> records.UsualScores | records.NoScores:
    if isinstance(scores, NoScores):
        return records.NoScores(scores.reason)
    original, balanced = scores.confusions
    return records.UsualScores(
        method=scores.method,
        by_model=by_field_names(scores.by_model, dict[str, records.Difference]),
        mean=by_field_names(scores.mean, records.Difference),
        baseline=_pack_baseline(scores.baseline, packer),
        beats_baselines=scores.beats_baselines,
        original_confusion=packer.array(original),
        balanced_confusion=packer.array(balanced),
        notes=scores.notes,
    )


def unpack_usual_scores(
    record: records.UsualScores | records.NoScores, n_classes: int, unpacker: Unpacker
) -> UsualScores | NoScores:
    if isinstance(record, records.NoScores):
        return NoScores(record.reason)
    return UsualScores(
        method=record.method,
        by_model=by_field_names(record.by_model, dict[str, Difference]),
        mean=by_field_names(record.mean, Difference),
        baseline=_unpack_baseline(record.baseline, unpacker),
        beats_baselines=record.beats_baselines,
        confusions=(
            unpacker.floats(record.original_confusion, n_classes, n_classes),
            unpacker.floats(record.balanced_confusion, n_classes, n_classes),
        ),
        notes=record.notes,
    )


def pack_leaderboard(leaderboard: Leaderboard, packer: Packer) -> records.Leaderboard:
    return copy_fields(
        leaderboard,
        records.Leaderboard,
        entries=by_field_names(leaderboard.entries, list[records.Entry]),
        baselines=[_pack_baseline(baseline, packer) for baseline in leaderboard.baselines],
        unbeaten=_pack_baseline(leaderboard.unbeaten, packer) if leaderboard.unbeaten else None,
    )


def unpack_leaderboard(record: records.Leaderboard, n_classes: int, unpacker: Unpacker) -> Leaderboard:
    for entry in record.entries:
        candidate = entry.candidate
        require(candidate.strategy in STRATEGIES and candidate.model in (USUAL, *MODELS), "a candidate")
    return copy_fields(
        record,
        Leaderboard,
        n_classes=n_classes,
        first_fit=None,
        entries=tuple(by_field_names(record.entries, list[Entry])),
        baselines=tuple(_unpack_baseline(baseline, unpacker) for baseline in record.baselines),
        unbeaten=_unpack_baseline(record.unbeaten, unpacker) if record.unbeaten else None,
    )
