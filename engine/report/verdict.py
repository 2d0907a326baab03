"""The verdict on a run, in an analyst's words, and the report's first page."""

from dataclasses import dataclass

from ..evaluation.evaluate import Evaluation, NoScores
from ..evaluation.verdict import Effect
from ..runs import Run
from . import doubts, evidence, money, summary, uses
from .blocks import Block, Section, Text
from .next_step import next_step
from .preparing import own_test_warnings
from .scaling import few_false_alarms

_THRESHOLD_EXPLAINED = (
    "A model flags a row whose probability is above a threshold. Most tools leave that at one half, and miss many "
    "cases. Rebalancing is one remedy; tuning the threshold, as EvenSheet does, is another. "
    "All figures are for real rows that the models had not seen."
)


@dataclass(frozen=True)
class Verdict:
    effect: Effect
    """Whether anything is gained over moving the threshold."""
    lead: tuple[Text, ...]
    """Any doubt about the scores, and then the answer for both uses of the rows."""
    summary: tuple[str, ...]
    """For page one, so they name no metric."""
    findings: tuple[str, ...]
    warnings: tuple[str, ...]
    next_step: str

    @property
    def sentences(self) -> list[str]:
        lead = [line.text for line in self.lead]
        return [*lead, *self.summary, *self.findings, *self.warnings, self.next_step]

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


def verdict_on(run: Run) -> Verdict:
    evaluation = run.scored
    classes = run.dataset.classes
    facts = [summary.rarity(classes)]
    if evaluation:
        lead = _lead(run, evaluation)
        facts += _what_flags_catch(run, evaluation)
    else:
        lead = [Text("The rows are ready, but there are no scores.", "lead")]
        facts.append(
            run.evaluation.reason if isinstance(run.evaluation, NoScores) else "No model was trained."
        )
    if len(classes.labels) > 2:
        facts.append(summary.class_of_interest(classes, evaluation))
    if set_aside := doubts.set_aside_sentence(run.dataset):
        facts.append(set_aside)
    return Verdict(
        effect=evaluation.tuned.effect if evaluation else "unclear",
        lead=tuple(lead),
        summary=tuple(facts),
        findings=tuple(evidence.findings(run, evaluation)) if evaluation else (),
        warnings=(
            *run.dataset.table.reopened.warnings,
            *own_test_warnings(run),
            *doubts.suspect_warnings(run),
        ),
        next_step=next_step(run),
    )


def _lead(run: Run, evaluation: Evaluation) -> list[Text]:
    answer = uses.headline(run, evaluation)
    doubt = doubts.doubt(run, evaluation)
    if not doubt:
        return [answer]
    if evaluation.signal == "none":
        return [Text(doubt, "bad"), Text("Rebalancing cannot change that, here or in another tool.")]
    # The answer stands, but no longer as good news.
    return [Text(doubt, "bad"), Text(answer.text)]


def _what_flags_catch(run: Run, evaluation: Evaluation) -> list[str]:
    if evaluation.signal == "none":
        return ["The rows that a model flags hold about as many cases as rows picked at random."]
    sentences = [] if run.recipe.strategy == "none" else uses.use_sentences(run, evaluation)
    if run.recipe.goal.metric == "capacity":
        sentences.append(money.capacity_promise(run.recipe.goal, evaluation))
    sentences += [summary.hundred_flags(evaluation), *few_false_alarms(evaluation)]
    if run.recipe.goal.metric == "cost":
        sentences.append(summary.cost_of_flags(run, evaluation))
        sentences += money.notes_on_amounts(run)
    return sentences


def only_hurts(run: Run) -> bool:
    """Whether rebalancing lost to moving the threshold, and does not help a tool at its defaults either."""
    return run.scored is not None and run.scored.tuned.effect == "hurt" and not run.helps_another_tool


def page_one(run: Run) -> Section:
    verdict = verdict_on(run)
    blocks: list[Block] = [*verdict.lead, Text(verdict.next_step, "strong")]
    if run.scored and (run.recipe.strategy == "none" or run.scored.signal == "none"):
        blocks.append(summary.hundred_flags_chart(run.scored))
    elif run.scored:
        blocks += uses.use_charts(run, run.scored)
    blocks += [Text(sentence) for sentence in verdict.summary]
    blocks += [Text(warning, "warning") for warning in verdict.warnings]
    if run.scored:
        blocks.append(Text(_THRESHOLD_EXPLAINED, "aside"))
    return Section("Verdict", blocks, ends_page=True)
