"""Time zones that are written as an offset, such as +05:30, which Polars has no type for."""

import datetime as dt
from typing import Literal

import polars as pl

SEVERAL_OFFSETS = "several offsets"
"""The zone of times whose offsets differ, so that no one clock shows them all."""

# Places whose clocks keep these offsets all year.
_NAMED = {
    "+04:30": "Asia/Kabul",
    "+05:30": "Asia/Kolkata",
    "+05:45": "Asia/Kathmandu",
    "+06:30": "Asia/Yangon",
    "+09:30": "Australia/Darwin",
}


def offsets_in(cells: pl.Series) -> set[str]:
    """The zones of these times, each as ``UTC`` or in the form ``+05:30``."""
    written = cells.drop_nulls().str.extract(r"\d ?(?:[A-Za-z]+ ?)?([+-]\d\d(?::?\d\d)?)$").unique()
    zones = (f"{z[:3]}:{z[3:].lstrip(':') or '00'}" if z else "+00:00" for z in written)
    return {"UTC" if zone[1:] == "00:00" else zone for zone in zones}


def fixed_offset(zone: str) -> dt.timedelta | None:
    return dt.datetime.strptime(zone, "%z").utcoffset() if zone[0] in "+-" else None


def shown_zone(zone: str | None) -> str | None:
    """The name of a zone that shows the same times, or UTC if there is none."""
    if zone is None or (zone[0] not in "+-" and zone != SEVERAL_OFFSETS):
        return zone
    if zone.endswith(":00") and -12 <= int(zone[:3]) <= 14:
        return f"Etc/GMT{-int(zone[:3]):+d}"  # These names have the opposite sign.
    return _NAMED.get(zone, "UTC")


def with_offset(ticks: pl.Series, unit: Literal["s", "ms", "us", "ns"], zone: str) -> pl.Series:
    """Moments since 1970 as text that ends in their offset."""
    if unit == "s":
        ticks, unit = ticks * 1000, "ms"
    return (ticks.cast(pl.Datetime(unit)) + fixed_offset(zone)).dt.to_string(f"%F %T%.f{zone}")
