"""Small building blocks. All text goes through these, so that a cell or a name is never taken for markup."""

import html
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from PySide6.QtCore import Qt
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
    QMessageBox,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)  # fmt: skip

from engine import words

Box = TypeVar("Box", bound=QBoxLayout)
Item = QWidget | QLayout | None
"""None is stretchy space."""
Action = tuple[str, Callable[[], object]]


def label(text: str = "", tone: str = "plain", wrap: bool = True) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setWordWrap(wrap)
    made.setText(text)
    made.setProperty("tone", tone)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def say(target: QLabel, text: str) -> None:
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
    return text.replace("&", "&&")


def button(text: str, clicked: Callable[[], object], primary: bool = False) -> QPushButton:
    made = QPushButton(text)
    made.setAutoDefault(False)
    made.setProperty("primary", primary)
    made.clicked.connect(lambda: clicked())
    return made


def tick_box(text: str, chosen: Callable[[bool], object]) -> QCheckBox:
    made = QCheckBox(text)
    made.clicked.connect(lambda: chosen(made.isChecked()))
    return made


class Choice(QComboBox):
    """A list of titled values. It reports only what the user picks."""

    def __init__(
        self, name: str, chosen: Callable[[Any], object], options: Mapping[Any, str] | None = None
    ) -> None:
        super().__init__()
        self._values: list[Any] = []
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(min(30, max(map(len, options.values()))) if options else 12)
        self.setMaxVisibleItems(20)
        self.offer(options or {})
        self.activated.connect(lambda place: chosen(self._values[place]))

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def offer(self, options: Mapping[Any, str]) -> None:
        self._values = list(options)
        self.clear()
        self.addItems([words.shorten(title, 80) for title in options.values()])

    def select(self, value: Any) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)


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
        self.setSingleStep(1 if high > 5 else 0.05)
        self.setMaximumWidth(150)
        self.valueChanged.connect(lambda value: changed(value if decimals else round(value)))

    def show_value(self, value: float) -> None:
        self.blockSignals(True)
        self.setValue(value)
        self.blockSignals(False)


def _filled(box: Box, items: Iterable[Item], margin: int, stretch: Item) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(8)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, int(item is stretch))
        else:
            box.addWidget(item, int(item is stretch))
    return box


def column(*items: Item, margin: int = 0, stretch: Item = None) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, stretch)


def row(*items: Item, margin: int = 0, stretch: Item = None) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, stretch)


def form(fields: Mapping[str, QWidget | QLayout]) -> QFormLayout:
    made = QFormLayout()
    for title, field in fields.items():
        made.addRow(title, field)
    return made


def panel(layout: QLayout, name: str = "") -> QFrame:
    made = QFrame()
    made.setObjectName(name)
    made.setLayout(layout)
    return made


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
    made = panel(column(toggle, content))
    content.hide()
    return made


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


def bullets(sentences: Iterable[str]) -> QVBoxLayout:
    lines = []
    for sentence in sentences:
        dot, text = label("•", "aside", wrap=False), label(sentence)
        dot.setAlignment(Qt.AlignmentFlag.AlignTop)
        text.setAlignment(Qt.AlignmentFlag.AlignTop)
        lines.append(row(dot, text, stretch=text))
    return column(*lines)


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
        self.text, self._buttons, self._closable = label(), row(), closable
        self.setLayout(row(self.text, self._buttons, margin=8, stretch=self.text))
        self.hide()

    def tell(self, text: str, tone: str = "plain", actions: Iterable[Action] = ()) -> None:
        clear(self._buttons)
        for title, action in [*actions, *([("Dismiss", self.hide)] if self._closable else [])]:
            self._buttons.addWidget(button(title, action))
        self.text.setText(text)
        self.setProperty("tone", tone)
        restyle(self)
        self.setVisible(bool(text))
