"""The verdict on a run, in an analyst's words, and the report's first page."""

from dataclasses import dataclass

from ..evaluation.evaluate import Evaluation, NoScores
from ..evaluation.other_tool import UsualScores
from ..evaluation.verdict import Effect
from ..runs import Run
from . import doubts, evidence, money, summary
from .blocks import Block, Section, Text
from .figures import EFFECT_TONES
from .next_step import next_step
from .other_tool import other_tool_answer
from .preparing import own_test_warnings
from .scaling import few_false_alarms

_ANSWERS = {
    "helped": "Rebalancing helped, even compared with moving the threshold.",
    "hurt": "Rebalancing hurt, compared with moving the threshold on the original rows.",
    "unclear": "Rebalancing made no clear difference, compared with moving the threshold.",
}
_IDENTICAL = "Rebalancing made no difference: with the threshold moved, the results are identical."
_THRESHOLD_EXPLAINED = (
    "A model gives each row a probability, and flags it above a threshold. Most tools leave that at one half. "
    "All figures are for real rows that the models had not seen."
)


@dataclass(frozen=True)
class Verdict:
    effect: Effect
    """Whether anything is gained over moving the threshold."""
    lead: tuple[Text, ...]
    """Any doubt about the scores, and then a line for each question that has an answer."""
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
    facts = [summary.rarity(run.dataset.classes)]
    if evaluation:
        lead = _lead(run, evaluation)
        facts += _what_flags_catch(run, evaluation)
    else:
        lead = [Text("The rows are ready, but there are no scores.", "lead")]
        facts.append(
            run.evaluation.reason if isinstance(run.evaluation, NoScores) else "No model was trained."
        )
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
    answers = [line for line in (other_tool_answer(run), threshold_answer(run, evaluation)) if line]
    doubt = doubts.doubt(run, evaluation)
    if not doubt:
        return answers
    if evaluation.signal == "none":
        return [Text(doubt, "bad"), Text("Rebalancing cannot change that, here or in another tool.")]
    # The answers stand, but no longer as good news.
    return [Text(doubt, "bad"), *(Text(answer.text) for answer in answers)]


def threshold_answer(run: Run, evaluation: Evaluation) -> Text:
    if run.recipe.strategy == "none" and run.recipe.holds_a_threshold:
        return Text("The rows were not rebalanced, and are flagged at the chosen threshold.", "lead")
    if run.recipe.strategy == "none":
        return Text("The rows were not rebalanced; only the threshold was tuned.", "lead")
    if evaluation.tuned.is_identical:
        return Text(_IDENTICAL, "lead")
    return Text(_ANSWERS[evaluation.tuned.effect], EFFECT_TONES[evaluation.tuned.effect])


def _what_flags_catch(run: Run, evaluation: Evaluation) -> list[str]:
    if evaluation.signal == "none":
        return ["The rows that a model flags hold about as many cases as rows picked at random."]
    sentences = [summary.hundred_flags(evaluation), *few_false_alarms(evaluation)]
    if run.recipe.goal.metric == "cost":
        sentences.append(summary.cost_of_flags(run, evaluation))
        sentences += money.notes_on_amounts(run)
    if run.recipe.goal.metric == "capacity":
        sentences.insert(0, money.capacity_promise(run.recipe.goal, evaluation))
    if isinstance(run.usual_models, UsualScores):
        sentences.append(summary.at_default_settings(run, evaluation, run.usual_models))
    return sentences


def only_hurts(run: Run) -> bool:
    """Whether rebalancing lost to moving the threshold, and does not help a tool at its defaults either."""
    return run.scored is not None and run.scored.tuned.effect == "hurt" and not run.helps_another_tool


def page_one(run: Run) -> Section:
    verdict = verdict_on(run)
    blocks: list[Block] = [*verdict.lead]
    if run.scored:
        blocks.append(summary.hundred_flags_chart(run, run.scored))
    blocks += [Text(sentence) for sentence in verdict.summary]
    blocks += [Text(warning, "warning") for warning in verdict.warnings]
    blocks.append(Text(verdict.next_step, "strong"))
    if run.scored:
        blocks.append(Text(_THRESHOLD_EXPLAINED, "aside"))
    return Section("Verdict", blocks, ends_page=True)
