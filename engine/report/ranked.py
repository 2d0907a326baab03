"""What is said of a ranked list, in the window, the terminal and the workbook alike."""

from ..scoring.ranking import RankedList


def promise_sentences(ranked: RankedList) -> str:
    """Rows that were picked by their outcome, as current customers are, cannot keep a promise about it."""
    if ranked.scoring.totals.only_outcome is not None:
        caution = "That is if their outcome is still open: the file gives them all the same one."
        return f"{ranked.promise.sentence} {caution}"
    return ranked.promise.sentence
