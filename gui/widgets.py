"""Small building blocks. All text goes through these, so that a cell or a name is never taken for markup."""

import html
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeVar, cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QUndoGroup, QUndoStack, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListView,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from engine import words

ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
Box = TypeVar("Box", bound=QBoxLayout)
Item = QWidget | QLayout | None
"""None is stretchy space."""
Action = tuple[str, Callable[[], object]]
"""A button's title, and what it does."""

REPAINT_PAUSE_MS = 10
"""Left between two slow steps on the main thread, so that the window can repaint."""

# In characters: a Choice is as wide as its longest title, up to a limit.
_MAX_CHOICE_WIDTH = 30
_EMPTY_CHOICE_WIDTH = 12
_CHOICE_TITLE_LENGTH = 80
# A Number that goes no higher than this steps by a fraction, and any other by one.
_SMALL_RANGE = 5
_SMALL_STEP = 0.05


def label(text: str = "", tone: str = "plain", wrap: bool = True) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setWordWrap(wrap)
    widget.setText(text)
    widget.setProperty("tone", tone)
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def show_if_text(target: QLabel, text: str) -> None:
    """Shows the label only while it has something to say."""
    target.setText(text)
    target.setVisible(bool(text))


def restyle(widget: QWidget) -> None:
    """The style sheet does not notice a changed property by itself."""
    widget.style().unpolish(widget)
    widget.style().polish(widget)


def tooltip(text: str) -> str:
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>"


def no_mnemonic(text: str) -> str:
    """In a button or a menu, Qt takes a single & for the mark of a shortcut key."""
    return text.replace("&", "&&")


class _Button(QPushButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt would pass Enter on to a dialog's default button, even from Cancel."""
        if event.key() in ENTER_KEYS:
            self.click()
        else:
            super().keyPressEvent(event)


def button(text: str, clicked: Callable[[], object], primary: bool = False) -> QPushButton:
    widget = _Button(no_mnemonic(text))
    widget.setAutoDefault(False)
    widget.setProperty("primary", primary)
    widget.clicked.connect(lambda: clicked())
    return widget


def tick_box(text: str, chosen: Callable[[bool], object]) -> QCheckBox:
    box = QCheckBox(no_mnemonic(text))
    box.clicked.connect(lambda: chosen(box.isChecked()))
    return box


def undo_and_redo(history: QUndoStack | QUndoGroup, parent: QWidget) -> list[QAction]:
    undo = history.createUndoAction(parent, "&Undo")
    undo.setShortcuts(QKeySequence.StandardKey.Undo)
    redo = history.createRedoAction(parent, "&Redo")
    redo.setShortcuts([QKeySequence("Ctrl+Y"), QKeySequence("Ctrl+Shift+Z")])
    return [undo, redo]


class Choice(QComboBox):
    """A list of titled values. It reports only what the user picks."""

    def __init__(
        self, name: str, chosen: Callable[[Any], object], options: Mapping[Any, str] | None = None
    ) -> None:
        super().__init__()
        self._values: list[Any] = []
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        options = options or {}
        longest_title = max(map(len, options.values()), default=_EMPTY_CHOICE_WIDTH)
        self.setMinimumContentsLength(min(longest_title, _MAX_CHOICE_WIDTH))
        self.setMaxVisibleItems(20)
        # Or thousands of titles are measured again whenever the list gets a new parent.
        cast(QListView, self.view()).setUniformItemSizes(True)
        self.offer(options)
        self.activated.connect(lambda index: chosen(self._values[index]))

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def update_options(self, options: Mapping[Any, str]) -> None:
        """Like `offer`, but the same values are not listed again. Thousands of them take a while."""
        if list(options) != self._values:
            self.offer(options)

    def offer(self, options: Mapping[Any, str]) -> None:
        self._values = list(options)
        self.clear()
        self.addItems([words.shorten(title, _CHOICE_TITLE_LENGTH) for title in options.values()])

    def select(self, value: Any) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a page must not change the choice that passes under the pointer.


class Number(QDoubleSpinBox):
    """A number field that reports only the user's changes."""

    def __init__(
        self, name: str, low: float, high: float, decimals: int, changed: Callable[[Any], object]
    ) -> None:
        super().__init__()
        self.setDecimals(decimals)
        self.setMinimum(low)
        self.setMaximum(high)
        self.setKeyboardTracking(False)
        self.setAccessibleName(name)
        self.setGroupSeparatorShown(True)
        self.setSingleStep(1 if high > _SMALL_RANGE else _SMALL_STEP)
        self.setMaximumWidth(150)
        self.valueChanged.connect(lambda value: changed(value if decimals else round(value)))

    def show_value(self, value: float) -> None:
        self.blockSignals(True)
        self.setValue(value)
        self.blockSignals(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # As for a Choice.


def _filled(box: Box, items: Iterable[Item], margin: int, stretch: Item) -> Box:
    """`stretch` is the one of the items that takes any spare room."""
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(8)
    for item in items:
        stretch_factor = 1 if item is stretch else 0
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch_factor)
        else:
            box.addWidget(item, stretch_factor)
    return box


def column(*items: Item, margin: int = 0, stretch: Item = None) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, stretch)


def row(*items: Item, margin: int = 0, stretch: Item = None) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, stretch)


def form(fields: Mapping[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout()
    for title, field in fields.items():
        layout.addRow(title, field)
    return layout


def panel(layout: QLayout, name: str = "") -> QFrame:
    """The style sheet picks the background by `name`."""
    frame = QFrame()
    frame.setObjectName(name)
    frame.setLayout(layout)
    return frame


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(content)
    return area


def folded(title: str, content: QWidget) -> QWidget:
    """Content that stays hidden until its title is clicked."""
    toggle = QToolButton()
    toggle.setText(title)
    toggle.setCheckable(True)
    toggle.setAutoRaise(True)
    toggle.setArrowType(Qt.ArrowType.RightArrow)
    toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    toggle.toggled.connect(content.setVisible)
    toggle.toggled.connect(
        lambda shown: toggle.setArrowType(Qt.ArrowType.DownArrow if shown else Qt.ArrowType.RightArrow)
    )
    section = panel(column(toggle, content))
    content.hide()
    return section


def clear(layout: QLayout) -> None:
    while layout.count() and (item := layout.takeAt(0)):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


def bullets(sentences: Iterable[str]) -> QVBoxLayout:
    items = []
    for sentence in sentences:
        dot = label("•", "aside", wrap=False)
        dot.setAlignment(Qt.AlignmentFlag.AlignTop)
        text = label(sentence)
        text.setAlignment(Qt.AlignmentFlag.AlignTop)
        items.append(row(dot, text, stretch=text))
    return column(*items)


def confirm(parent: QWidget, question: str, details: str, yes: str) -> bool:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "EvenSheet", "", QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{question}\n\n{details}")
    agree = box.addButton(yes, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    box.deleteLater()
    return box.clickedButton() is agree


class Banner(QFrame):
    """A message in place, with what can be done about it."""

    def __init__(self, closable: bool = True) -> None:
        super().__init__()
        self._closable = closable
        self.text = label()
        self._buttons = row()
        self._actions: list[Action] = []
        self.setLayout(row(self.text, self._buttons, margin=8, stretch=self.text))
        self.hide()

    def tell(self, text: str, tone: str = "plain", actions: Iterable[Action] = ()) -> None:
        titles_before = [title for title, _ in self._actions]
        self._actions = [*actions, ("Dismiss", self.hide)] if self._closable else list(actions)
        titles = [title for title, _ in self._actions]
        if titles != titles_before:  # A button that is replaced under the pointer loses its click.
            clear(self._buttons)
            for index, title in enumerate(titles):
                self._buttons.addWidget(button(title, partial(self._act, index)))
        self.text.setText(text)
        self.setProperty("tone", tone)
        restyle(self)
        self.setVisible(bool(text))

    def _act(self, index: int) -> None:
        _, action = self._actions[index]
        action()
