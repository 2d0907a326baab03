"""Says when the strategy cannot meet the counts that the user typed, and offers one that can."""

from dataclasses import replace

from engine.recipe import Recipe
from engine.sampling.counts import strategy_for_counts
from engine.sampling.registry import STRATEGIES
from engine.table.class_names import label_key
from engine.table.classes import Classes
from gui.draft import Draft
from gui.widgets import Banner


def typed_counts(recipe: Recipe, classes: Classes) -> dict[str, int]:
    """Its counts, under the labels as this file spells them."""
    spelling = {label_key(class_label): class_label for class_label in classes.labels}
    return {
        spelling[label_key(name)]: rows for name, rows in recipe.counts.items() if label_key(name) in spelling
    }


def choose_strategy(draft: Draft, name: str) -> None:
    """Counts stay, since they took typing."""
    draft.edit(strategy=name, counts=draft.recipe.counts)


class CountsBanner(Banner):
    def __init__(self, draft: Draft) -> None:
        super().__init__(closable=False)
        self._draft = draft

    def refresh(self) -> bool:
        """Whether it has something to say."""
        draft = self._draft
        if draft.plan or not draft.dataset or not draft.state.split or not draft.recipe.counts:
            self.hide()
            return False
        classes = draft.dataset.classes
        recipe = replace(draft.state.recipe, counts=typed_counts(draft.state.recipe, classes))
        able = strategy_for_counts(classes.count(draft.state.split.training), classes, recipe)
        if able == recipe.strategy:
            self.hide()
            return False
        actions = [
            (f"Use {STRATEGIES[able].title}", lambda: choose_strategy(draft, able)),
            ("Use the ratio", lambda: draft.edit(counts={})),
        ]
        self.tell(
            f"Your counts are kept, but {STRATEGIES[recipe.strategy].title} cannot meet them.",
            "warning",
            actions,
        )
        return True
