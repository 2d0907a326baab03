"""The models on offer. This loads no scikit-learn, which takes a second to import."""

from dataclasses import dataclass

from .. import words
from ..errors import UserError

AUTO = "auto"
BLEND = "blend"


@dataclass(frozen=True)
class Model:
    title: str
    in_sentence: str
    balances_itself: bool = False
    """Whether it is an ensemble whose members each learn from a balanced sample."""


MODELS = {
    BLEND: Model("Blend of models", "the blend of models"),
    "logistic": Model("Logistic regression", "logistic regression"),
    "naive-bayes": Model("Naive Bayes", "naive Bayes"),
    "tree": Model("Decision tree", "a decision tree"),
    "random-forest": Model("Random forest", "a random forest"),
    "boosting": Model("Gradient boosting", "gradient boosting"),
    "balanced-bagging": Model("Balanced bagging", "balanced bagging", balances_itself=True),
    "balanced-forest": Model("Balanced random forest", "a balanced random forest", balances_itself=True),
    "easy-ensemble": Model("EasyEnsemble", "EasyEnsemble", balances_itself=True),
    "rusboost": Model("RUSBoost", "RUSBoost", balances_itself=True),
}
MODEL_CHOICES = (AUTO, *MODELS)
USUAL_MODELS = {
    "logistic": "Logistic regression",
    "tree": "Decision tree",
    "neighbours": "5 nearest neighbours",
    "forest": "Random forest",
    "boosting": "Gradient boosting",
}
"""The titles of those that stand for another tool, left at its defaults. No recipe can name them."""


def resolve_model(choice: str) -> str:
    """The name of the model that a recipe's choice stands for."""
    if choice not in MODEL_CHOICES:
        raise UserError(f"There is no model {words.quoted(choice)}. Choose from {', '.join(MODEL_CHOICES)}.")
    return BLEND if choice == AUTO else choice
