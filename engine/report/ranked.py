"""What is said of a ranked list, in the window, the terminal and the workbook alike."""

from ..scoring.ranking import RankedList


def promise_sentences(ranked: RankedList) -> str:
    """Rows that were picked by their outcome, as current customers are, cannot keep a promise about it."""
    if ranked.scoring.totals.only_outcome is not None:
        caution = (
            "All these rows have the same outcome in the file, so that holds only if it can still change."
        )
        return f"{ranked.promise.sentence} {caution}"
    return ranked.promise.sentence
