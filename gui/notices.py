"""Choices that EvenSheet made for the user, each with a button to choose otherwise."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea

from engine import words
from engine.recipe import Recipe
from engine.table.notices import Alternative, Notice
from gui.widgets import Banner, clear, column, panel

_MAX_HEIGHT = 170
"""In pixels: about three notices. More are reached by scrolling."""
_MAX_SHOWN = 50


def suspects_notice(names: Sequence[str]) -> Notice:
    def set_aside(recipe: Recipe) -> Recipe:
        return recipe.edited(roles=recipe.roles | dict.fromkeys(names, "set-aside"))

    text = (
        f"Suspiciously good at predicting the class: {words.names(names)}. "
        "A column that is only known after the outcome makes every score too high."
    )
    return Notice(text, (Alternative("Set aside", "", set_aside),))


def weak_guess_notice(target: str, alternatives: tuple[Alternative, ...]) -> Notice:
    text = (
        f"No column is clearly the outcome, so {words.quoted(target)} is only a guess. "
        "If these rows have no outcome yet, open the file or project that has, and choose this file under Score."
    )
    return Notice(text, alternatives)


class NoticeList(QScrollArea):
    def __init__(self, choose: Callable[[Alternative], None]) -> None:
        super().__init__()
        self._choose = choose
        self._dismissed: set[str] = set()
        """Their texts. The notes still have them."""
        self._banners = column()
        self.setWidget(panel(self._banners))
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Choices made for you")
        self.hide()

    def show_notices(self, notices: Sequence[Notice]) -> None:
        clear(self._banners)
        notices = [notice for notice in notices if notice.text not in self._dismissed]
        for notice in notices[:_MAX_SHOWN]:
            banner = Banner(closable=False)
            self._banners.addWidget(banner)
            actions = [(each.title, partial(self._answer, banner, each)) for each in notice.alternatives]
            banner.tell(notice.text, "warning", [*actions, ("OK", partial(self._dismiss, banner, notice))])
        self.setVisible(bool(notices))
        self._fit()

    def _answer(self, banner: Banner, alternative: Alternative) -> None:
        """An answer that changes nothing must put the question away too."""
        banner.hide()
        self._fit()
        self._choose(alternative)

    def _dismiss(self, banner: Banner, notice: Notice) -> None:
        self._dismissed.add(notice.text)
        banner.hide()
        self._fit()

    def _fit(self) -> None:
        height = self._banners.totalHeightForWidth(self.viewport().width())
        self.setFixedHeight(min(max(height, 0), _MAX_HEIGHT))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        # Resizing again within this event would leave the banners laid out for the size before.
        QTimer.singleShot(0, self, self._fit)
