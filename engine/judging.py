"""Works out what a run's report says, in parts, so that the window can show the verdict before the rest."""

from dataclasses import replace
from importlib import import_module

from .evaluation import evaluate as evaluation
from .evaluation.other_tool import UsualScores, score_usual_models
from .evaluation.segments import profile_classes
from .models.catalogue import BLEND, resolve_model
from .models.training import CrossFit
from .models.training_set import TrainingSet
from .progress import Progress, in_background
from .runs import Run, RunPlan
from .synthesis.quality import judge_quality
from .table.column import Column


def evaluate_in_full(run: Run, progress: Progress) -> Run:
    """With the usual models, which are fitted meanwhile, since the evaluation often leaves a core idle."""
    if run.recipe.strategy == "none" or evaluation.why_unscorable(run.plan.training_set()):
        return evaluate(run, progress)
    # Two threads that each start loading scikit-learn can meet in its circular imports.
    import_module("sklearn.ensemble")
    with in_background(lambda quiet: _usual_scores(run, quiet)) as usual_scores:
        evaluated = evaluate(run, progress)
        progress.step("Trying the rows in the usual models")
        return replace(evaluated, usual_models=progress.wait_for(usual_scores))


def evaluate(run: Run, progress: Progress, original: CrossFit | None = None) -> Run:
    """`original` is the recipe's model without rebalancing, if a comparison has fitted it already."""
    return add_details(judge(run, progress, original), progress)


def judge(run: Run, progress: Progress, original: CrossFit | None = None) -> Run:
    """The first half of `evaluate`: the scores, and as much else as the verdict needs."""
    plan, test = run.plan, run.plan.split.test
    if resolve_model(run.recipe.model) == BLEND:
        original = original or run.teacher
    scores = evaluation.evaluate(
        plan.training_set(),
        run.dataset.rows(test),
        plan.split.groups[test],
        plan.sampler,
        run.resampled,
        _suspects(run),
        progress,
        original,
        has_own_test_rows=run.dataset.table.preparation.is_test is not None,
    )
    return replace(run, evaluation=scores, teacher=None)


def add_details(run: Run, progress: Progress) -> Run:
    """The second half of `evaluate`, for a run that awaits it."""
    if not run.awaits_details:
        return run
    plan, resampled = run.plan, run.resampled
    progress.step("Checking the new rows")
    quality = judge_quality(resampled.training, resampled.kept_mask, resampled.made, progress)
    if not run.scored:
        return replace(run, quality=quality)
    training, test_rows = plan.training_set(), run.dataset.rows(plan.split.test)
    scores = evaluation.explain(run.scored, training, test_rows, plan.sampler, _suspects(run), progress)
    progress.step("Finding where the cases are commonest")
    profiles = profile_classes(training, _scored_test_set(plan), run.recipe.seed, progress)
    return replace(run, evaluation=scores, quality=quality, profiles=profiles)


def _suspects(run: Run) -> list[Column]:
    return [column_role.column for column_role in run.dataset.suspects]


def _scored_test_set(plan: RunPlan) -> TrainingSet | None:
    """None if the test rows are too few to score on."""
    test = plan.set_of(plan.split.test)
    has_own_test_rows = plan.dataset.table.preparation.is_test is not None
    cases = evaluation.count_cases(test.labels, test.groups, test.averaging.n_classes)
    return test if evaluation.are_enough(cases, has_own_test_rows) else None


def try_usual_models(run: Run, progress: Progress) -> Run:
    """Adds what the rows do in another tool, to a run that has been evaluated and awaits that."""
    if not run.scored or not run.awaits_usual_models:
        return run
    return replace(run, usual_models=_usual_scores(run, progress))


def _usual_scores(run: Run, progress: Progress) -> UsualScores:
    plan = run.plan
    return score_usual_models(
        plan.training_set(), _scored_test_set(plan), plan.sampler, run.resampled, progress
    )


def fill_in(run: Run, progress: Progress, earlier: Run | None = None) -> Run:
    """Adds the next part that the run awaits. `earlier` is the same run at another threshold, which may have it."""
    if earlier and run.awaits_details and not earlier.awaits_details:
        scores = run.evaluation
        if run.scored and (known := earlier.scored):
            scores = replace(run.scored, importance=known.importance, without_suspects=known.without_suspects)
        return replace(run, evaluation=scores, quality=earlier.quality, profiles=earlier.profiles)
    if run.awaits_details:
        return add_details(run, progress)
    if earlier and earlier.usual_models:
        return replace(run, usual_models=earlier.usual_models)
    return try_usual_models(run, progress)
