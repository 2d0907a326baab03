"""Choices that were made for the user stand above the rows, and one click changes each."""

import numpy as np

from tests.gui.driver import button_named, click, visible_text
from tests.tables import mixed


def test_a_leak_is_announced_and_one_click_uses_it(app, folder):
    frame = mixed()
    frame.insert(1, "<b>payout</b>", np.where(frame["class"] == "yes", frame.amount, 0))
    frame.to_csv("leak.csv", index=False)
    app.open(folder / "leak.csv")
    notices = app.work.data.notices
    assert "“<b>payout</b>” is set aside. It is other than “0.0” only for" in visible_text(notices)
    click(button_named(notices, "Use it anyway"))
    app.settle()
    assert [column_role.name for column_role in app.work.draft.dataset.suspects] == ["<b>payout</b>"]
    assert not notices.isVisible()
