"""What it costs to take data from files and frames."""

import shutil
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
from scipy.stats import linregress

import slopewise as sw
from benchmarks.harness import SLOPEWISE, Race, process


def fit(data):
    return sw.fit(data, y="y", x="x").slope.test()


def with_pandas(read, path, **options):
    frame = read(path, **options)
    return linregress(frame["x"], frame["y"])


def scan(reader, path):
    return reader(path).select("x", "y").collect()


def table(n):
    random = np.random.default_rng(0)
    x = random.normal(50, 10, n)
    y = 2 * x + random.normal(size=n)
    return pl.DataFrame({"id": np.arange(n), "x": x.round(6), "y": y.round(6), "z": x.round(2)})


def races(folder):
    yield from in_memory()
    yield from formats(folder)
    yield from large(folder)


def in_memory():
    for n in 30, 10**4, 10**7:
        frame = table(n)
        x, y = frame["x"].to_numpy(), frame["y"].to_numpy()
        arrays = partial(fit, {"x": x, "y": y})
        for name, data in ("Polars", frame), ("pandas", frame.to_pandas()):
            job = f"{name} frame, {n:,} rows"
            yield Race(job, partial(fit, data), "Slopewise on arrays", arrays, 1 / 1.2)
        if n < 10**7:
            lists = {"x": x.tolist(), "y": y.tolist()}
            peer = partial(linregress, *lists.values())
            yield Race(f"lists, {n:,} rows", partial(fit, lists), "linregress", peer)


def formats(folder):
    for n in 30, 10**4, 10**6:
        frame = table(n)
        files = {
            "CSV": (frame.write_csv, pd.read_csv),
            "CSV with decimal commas": (
                partial(frame.write_csv, separator=";", decimal_comma=True),
                partial(pd.read_csv, sep=";", decimal=","),
            ),
            "text with spaces": (
                partial(frame.write_csv, separator=" "),
                partial(pd.read_csv, sep=r"\s+"),
            ),
            "Parquet": (frame.write_parquet, pd.read_parquet),
            "JSON Lines": (frame.write_ndjson, pl.read_ndjson),
        }
        if n < 10**6:
            files["workbook"] = (frame.write_excel, pl.read_excel)
        for number, (name, (write, read)) in enumerate(files.items()):
            path = folder / f"{number}-{n}{'.xlsx' * (name == 'workbook')}"
            write(path)
            library = "Polars" if name in ("JSON Lines", "workbook") else "pandas"
            peer = partial(with_pandas, read, path)
            yield Race(f"{name}, {n:,} rows", partial(fit, path), f"{library} + linregress", peer)


def large(folder):
    frame, path = table(10**7), folder / "large.csv"
    frame.write_csv(path)
    job = "CSV, 10,000,000 rows"
    yield Race(job, partial(fit, path), "Polars' scan", partial(scan, pl.scan_csv, path), 1 / 1.5)
    if shutil.which("Rscript"):
        script = f"summary(lm(y ~ x, data.table::fread('{path}', select = c('x', 'y'))))"
        peer = process("Rscript", "-e", script)
        yield Race(job, partial(fit, path), "R `fread` + `lm`", peer, 10)
        command = process(SLOPEWISE, "fit", path, "-y", "y", "-x", "x")
        yield Race(f"`slopewise fit`, {job}", command, "R `fread` + `lm`", peer)

    for number, part in enumerate(frame.iter_slices(10**4)):
        part.write_parquet(folder / f"part-{number}.parquet")
    pattern = str(folder / "part-*.parquet")
    peer = partial(scan, pl.scan_parquet, pattern)
    yield Race("1,000 Parquet files", partial(fit, pattern), "Polars' scan", peer)
