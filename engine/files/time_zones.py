"""Moments with a time zone, as text on that zone's clock.

Arrow's own cast asks Windows for the zones, which older releases of it cannot answer. Python brings its own.
"""

from datetime import UTC, datetime, timedelta, tzinfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import words
from ..errors import UserError
from ..table.cells import Texts, join

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_QUARTER_HOUR = timedelta(minutes=15)
"""Clocks are changed on the quarter hour, so the zone is asked once for each."""
_MOST_QUARTER_HOURS = timedelta(days=290 * 365) // _QUARTER_HOUR
"""From 1970. A stand-in such as 9999-12-31 stays in UTC, since an offset could make it overflow."""


def zoned_texts(column: pa.TimestampArray) -> Texts:
    """Like 2024-07-01 14:00:00+0200, or with Z for UTC. A null gives any text."""
    on_no_clock = pa.timestamp(column.type.unit)
    if column.type.tz == "UTC":
        return join(pc.cast(column.view(on_no_clock), pa.string()), "Z")
    zone = _zone_named(column.type.tz)
    ticks = column.view(pa.int64()).fill_null(0).to_numpy()
    ticks_a_minute = int(np.timedelta64(1, "m") // np.timedelta64(1, column.type.unit))
    quarter_hours, of_row = np.unique(ticks // (15 * ticks_a_minute), return_inverse=True)
    offsets = [_minutes_ahead(zone, quarter_hour) for quarter_hour in quarter_hours.tolist()]
    local = pa.array(ticks + np.array(offsets, np.int64)[of_row] * ticks_a_minute, on_no_clock)
    return join(pc.cast(local, pa.string()), pa.array(map(_offset_text, offsets), pa.string()).take(of_row))


def _zone_named(name: str) -> tzinfo:
    try:
        return pa.scalar(0, pa.timestamp("s", name)).as_py().tzinfo
    except pa.ArrowException:
        raise UserError(
            f"This computer does not know its time zone {words.quoted(name)}. Save it with its times in UTC."
        ) from None


def _minutes_ahead(zone: tzinfo, quarter_hour: int) -> int:
    if abs(quarter_hour) > _MOST_QUARTER_HOURS:
        return 0
    offset = (_EPOCH + quarter_hour * _QUARTER_HOUR).astimezone(zone).utcoffset()
    return round(offset / timedelta(minutes=1)) if offset else 0


def _offset_text(minutes_ahead: int) -> str:
    hours, minutes = divmod(abs(minutes_ahead), 60)
    return f"{'-' if minutes_ahead < 0 else '+'}{hours:02}{minutes:02}"
