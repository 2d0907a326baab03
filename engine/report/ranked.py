"""What is said of a ranked list, in the window, the terminal and the workbook alike."""

from ..scoring.ranking import RankedList


def promise_sentences(ranked: RankedList) -> str:
    """Rows that were picked by their outcome, as current customers are, cannot keep a promise about it."""
    table = ranked.scoring.table
    index = table.find(ranked.scoring.trained_on.target.name)
    if index is not None and not table.columns[index].blanks and table.columns[index].distinct == 1:
        caution = "That is if their outcome is still open: the file gives them all the same one."
        return f"{ranked.promise.sentence} {caution}"
    return ranked.promise.sentence
