import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from engine.errors import UserError
from engine.files.parquet import cells_from_arrow


def texts(moments, zone, unit="ms"):
    stored = pa.array(moments).cast(pa.timestamp(unit, zone))
    return cells_from_arrow("time", pa.chunked_array([stored])).by_row().to_pylist()


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_the_hour_that_comes_twice_has_two_offsets(unit):
    moments = ["2024-10-27 00:59:59Z", "2024-10-27 01:00:00Z", None]
    assert texts(moments, "Europe/Berlin", unit) == [
        "2024-10-27 02:59:59+0200",
        "2024-10-27 02:00:00+0100",
        "",
    ]


@pytest.mark.parametrize(
    ("zone", "expected"),
    [
        ("UTC", "1969-12-31 12:00:00.250Z"),
        ("America/St_Johns", "1969-12-31 08:30:00.250-0330"),
        ("+05:45", "1969-12-31 17:45:00.250+0545"),
    ],
)
def test_a_moment_is_on_its_zones_clock(zone, expected):
    assert texts(["1969-12-31 12:00:00.250Z"], zone) == [expected]


def test_the_end_of_time_does_not_overflow():
    assert texts(["9999-12-31 23:59:59Z"], "Europe/Berlin") == ["9999-12-31 23:59:59+0000"]


def test_an_unknown_zone_is_named():
    with pytest.raises(UserError, match="time zone “Mars/Olympus”"):
        texts(["2024-01-01 00:00:00Z"], "Mars/Olympus")


def test_an_export_keeps_the_moments_and_the_zone(cli, folder):
    moments = pd.date_range("2024-03-30", periods=60, freq="h", tz="Europe/Berlin")
    frame = pd.DataFrame({"time": moments, "size": range(60), "class": list("aab") * 20})
    frame.to_parquet("in.parquet")
    cli(
        "balance",
        "in.parquet",
        "-o",
        "out.parquet",
        "--strategy=none",
        "--test-share=0",
        "--keep=time",
        "--no-report",
    )
    assert pq.read_table("out.parquet")["time"].equals(pq.read_table("in.parquet")["time"])
