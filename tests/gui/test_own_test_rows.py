from engine.steps import Condition, OwnTestRows
from tests.gui.driver import visible_text
from tests.tables import mixed


def test_the_review_page_says_that_the_users_test_rows_are_used(app, folder):
    mixed(no=170, yes=30).assign(split=["train", "train", "train", "test"] * 50).to_csv("in.csv", index=False)
    app.open(folder / "in.csv")
    app.work.draft.edit(steps=(OwnTestRows(Condition("split", "=", ("test",))),))
    app.settle()
    wizard = app.start_wizard()
    while wizard.nextId() >= 0:
        page = app.next()
    assert "Your own test rows are used: 150 rows to balance, 50 to test on" in visible_text(page)
    assert not page.hold_out.isVisible()
    wizard.reject()
