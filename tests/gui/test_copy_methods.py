"""The Methods paragraph and its references can each be copied with one click."""

from PySide6.QtWidgets import QApplication, QPushButton

from engine.report.blocks import Section
from engine.report.methods import methods_section
from gui.report_view import ReportView
from tests.tables import balanced, mixed


def test_the_buttons_copy_the_paragraph_and_the_references(qtbot):
    blocks = methods_section(balanced(mixed())).blocks
    paragraph, _, references = blocks
    view = ReportView()
    qtbot.addWidget(view)
    view.show_sections([Section("Methods", blocks)])
    qtbot.waitUntil(lambda: not view.building)
    copied = []
    for button in view.findChildren(QPushButton):
        button.click()
        copied.append(QApplication.clipboard().text())
    assert copied == [paragraph.text, "\n".join(references.items)]
