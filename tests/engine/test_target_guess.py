"""The target is guessed from names, positions and data, and a close call is said to be one."""

import numpy as np
import pandas as pd
import pytest

from tests.tables import opened

RANDOM = np.random.default_rng(2)
ROWS = 1500
CAUSES = pd.DataFrame(RANDOM.standard_normal((ROWS, 4)).round(2), columns=["p", "q", "r", "s"])
HAPPENED = CAUSES.sum(axis=1) + RANDOM.standard_normal(ROWS) > 2.5
OUTCOME = np.where(HAPPENED, "Yes", "No")
DAYS = (np.datetime64("2024-01-31") + 30 * RANDOM.integers(0, 4, ROWS)).astype(str)


def chance(*labels):
    return RANDOM.choice(labels, ROWS)


def between(before, after):
    """The outcome has no telling name, and stands in the middle."""
    return pd.DataFrame({**before, **CAUSES, "u": OUTCOME, **after})


TABLES = {
    "a trait comes last": between({}, {"v": chance("Male", "Female")}),
    "a date comes last": between({}, {"invoice date": DAYS}),
    "an unrelated flag comes last": between({}, {"v": chance("Yes", "No")}),
    "a name holds “class”": between({"Travel Class": chance("Eco", "Business", "First")}, {}),
    "it decides which cells are filled": pd.DataFrame(
        {"t": chance("a", "b"), "u": OUTCOME, "on": np.where(HAPPENED, DAYS, ""), "v": chance("c", "d")}
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_the_outcome_is_found(name):
    assert opened(TABLES[name], target=None)[0].target.name == "u"


def test_a_close_call_names_the_runners_up(cli, folder):
    CAUSES.assign(u=OUTCOME, v=np.where(CAUSES.sum(axis=1) > 2.5, "Yes", "No"), w=CAUSES.p * 2).to_csv(
        "close.csv", index=False
    )
    assert "close call" in cli("inspect", "close.csv")["notes"][0]
    assert not cli("inspect", "close.csv", "--target", "u")["notes"]
    assert not opened(CAUSES.assign(churn=OUTCOME), target=None)[0].runners_up
