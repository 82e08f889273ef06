"""Make up the examples' data, in the current folder: ``python make_data.py [SENSORS]``."""

import sys
from pathlib import Path

import numpy as np
import polars as pl
import xlsxwriter

random = np.random.default_rng(0)

rows = [["Assay of three batches"], [], ["Batch", "Conc (ng/mL)", "Peak area", "Notes"]]
for batch in ("A", "B ", "C"):
    rows.append([batch, 0.2, "<LOD", "no peak"])
    for conc in (1, 2, 5, 10, 20, 50, 100):
        rows.append([batch.strip(), conc, round((12 + 205 * conc) * random.normal(1, 0.03), 1)])
    rows.append([])
unknowns = [["Sample", "Peak area"], ["S1", 830], ["S2", 7420], ["S3", 25900]]
with xlsxwriter.Workbook("assay.xlsx") as workbook:
    for name, cells in {"Standards": rows, "Unknowns": unknowns}.items():
        sheet = workbook.add_worksheet(name)
        for number, row in enumerate(cells):
            sheet.write_row(number, 0, row)

sensors = np.arange(int(sys.argv[1]) if sys.argv[1:] else 100_000)
drift = np.where(sensors % 100 == 0, 0.2, 0.0)
Path("readings").mkdir(exist_ok=True)
for day in range(30):
    seconds = 86_400 * day + random.integers(0, 86_400, len(sensors))
    readings = {
        "sensor": "sensor-" + pl.Series(sensors).cast(pl.String),
        "time": np.datetime64("2026-06-01", "ns") + seconds.astype("timedelta64[s]"),
        "value": 20 + drift * seconds / 86_400 + random.normal(size=len(sensors)),
    }
    pl.DataFrame(readings).write_parquet(f"readings/day-{day:02}.parquet")
