"""What is known about a table that EvenSheet itself exported."""

from dataclasses import dataclass, field

import numpy as np

from .. import words
from ..arrays import NO_ROWS, Ints

ORIGINS = ("real", "copy", "made", "unknown")
REAL, COPY, MADE, UNKNOWN = range(len(ORIGINS))
"""A row is unknown when it was added to an export afterwards, or changed in it."""

_UNDERSAMPLED = (
    "These rows come from an EvenSheet export that had real rows removed, so the class shares are not the "
    "real ones. Precision, F1, costs and probabilities will look better than they would in use, and the "
    "threshold will not carry over. For true scores, open the source file."
)


@dataclass(frozen=True, eq=False)
class Reopened:
    """The default is that of a table that is no export."""

    left_out_numbers: Ints = field(default_factory=lambda: NO_ROWS)
    """The numbers of the file's rows that are not in the table, because they are not known to be real."""
    left_out_origins: Ints = field(default_factory=lambda: NO_ROWS)
    undersampled: bool = False
    weight_column: str | None = None
    restored_columns: tuple[str, ...] = ()
    """Identifiers that were taken back from the lineage."""
    problem: str = ""
    """Why real rows cannot be told from made ones. Nothing may then be learned from the table."""

    @property
    def warnings(self) -> list[str]:
        """What a reader of the scores must know."""
        return [_UNDERSAMPLED] if self.undersampled else []

    @property
    def notes(self) -> list[str]:
        counts = np.bincount(self.left_out_origins, minlength=len(ORIGINS))
        notes = []
        if counts[MADE] or counts[COPY]:
            made, copies = words.count(counts[MADE], "made row"), words.count(counts[COPY], "copy", "copies")
            left_out = words.listing(
                text for text, origin in ((made, MADE), (copies, COPY)) if counts[origin]
            )
            notes.append(
                f"This is an EvenSheet export, so only its real rows are used. Left out: {left_out}, "
                "which would flatter every score. Any test rows have a sheet or file of their own, which was not read."
            )
        if counts[UNKNOWN]:
            numbers = words.row_list(self.left_out_numbers[self.left_out_origins == UNKNOWN].tolist())
            notes.append(
                f"Left out, as added or changed since the export and so not known to be real: {numbers}. "
                "Make such changes in the source file."
            )
        if self.restored_columns:
            notes.append(
                "Taken back from the export's lineage, its record of where each row came from, "
                f"to keep related rows on one side of every split: {words.names(self.restored_columns)}."
            )
        return [*notes, *self.warnings]
