"""The way through the window: a stage says what it is for, until it has a page to show."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from gui.widgets import Banner, button, column, label, panel, row

DATA, REBALANCE, RESULTS, SCORE = range(4)
TITLES = ("1  Data", "2  Rebalance", "3  Results", "4  Score")
_CARD_WIDTH = 400  # In pixels.


class Offer(NamedTuple):
    """One thing that can be done at a stage."""

    heading: str
    text: str
    button_title: str
    action: Callable[[], None]


class Stage(QWidget):
    def __init__(self, offers: Sequence[Offer]) -> None:
        super().__init__()
        self.buttons: list[QPushButton] = []
        self.banner = Banner(closable=False)
        cards = [self._card(offer, primary=offer is offers[0]) for offer in offers]
        self._pages = QStackedWidget()
        self._pages.addWidget(panel(column(None, row(None, *cards, None), None, None)))
        self.setLayout(column(self.banner, self._pages, stretch=self._pages))

    def _card(self, offer: Offer, primary: bool) -> QWidget:
        self.buttons.append(button(offer.button_title, offer.action, primary))
        content = column(label(offer.heading, "lead"), label(offer.text), None, self.buttons[-1], margin=20)
        card = panel(content, "card")
        card.setFixedWidth(_CARD_WIDTH)
        return card

    def show_page(self, page: QWidget) -> None:
        """In place of the offers, or of the page before it."""
        if self._pages.currentIndex() and (old := self._pages.currentWidget()):
            self._pages.removeWidget(old)
            old.deleteLater()
        self._pages.setCurrentIndex(self._pages.addWidget(page))


def rebalance_stage(rebalance: Callable[[], None], compare: Callable[[], None]) -> Stage:
    choose = Offer(
        "Choose a strategy",
        "Pick how to even out the classes, and how far. The defaults are sound, and the report says "
        "whether it helped.",
        "Rebalance…",
        rebalance,
    )
    search = Offer(
        "Let EvenSheet choose",
        "It tries strategies, ratios and models on your training rows, and recommends the simplest of the best.",
        "Find the best for me…",
        compare,
    )
    return Stage([choose, search])


def results_stage(rebalance: Callable[[], None]) -> Stage:
    text = "The balanced rows, and the report on whether they help a model, appear here after a run."
    return Stage([Offer("No results yet", text, "Rebalance…", rebalance)])


def score_stage(score_file: Callable[[], None], score_open_file: Callable[[], None]) -> Stage:
    another_file = Offer(
        "Score another file",
        "Such as next month's. Its rows are listed highest first, each with its probability and the reasons for it.",
        "Choose a file…",
        score_file,
    )
    open_file = Offer(
        "Score rows of this file",
        "List the rows that have no outcome yet, or that pass a filter, such as your current customers.",
        "Choose the rows…",
        score_open_file,
    )
    return Stage([another_file, open_file])
