"""``python -m benchmarks.app``: how long the page keeps its user waiting, in a real browser."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright

from benchmarks.harness import SLOPEWISE, duration
from scripts.browser import launch

TARGETS = {1000: 0.5, 10**6: 2.0}
CHANGES = 6


def waits(page, path):
    """To the first page and the first answer; from a change, the median and the longest."""
    start = time.perf_counter()
    with subprocess.Popen(
        [SLOPEWISE, "app", path, "--no-browser"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            page.goto(server.stdout.readline().strip())
            times = [time.perf_counter() - start]
            page.wait_for_selector("#answer h4")
            times.append(time.perf_counter() - start)
            for turn in range(CHANGES):
                start = time.perf_counter()
                page.select_option("[name=y]", "zy"[turn % 2])
                page.wait_for_function("() => document.querySelector('#busy').hidden")
                times.append(time.perf_counter() - start)
            return *times[:2], np.median(times[2:]), max(times[2:])
        finally:
            server.terminate()


if __name__ == "__main__":
    print(
        "| Rows | First page | First answer | A change | The slowest | Targets |"
        "\n|--:|--:|--:|--:|--:|:--|"
    )
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = launch(playwright)
        for n, target in TARGETS.items():
            x, first, second = np.random.default_rng(0).normal(50, 10, (3, n)).round(3)
            pl.DataFrame({"x": x, "y": x + first, "z": x * x / 50 + second}).write_csv(
                path := Path(folder, "a.csv"), float_precision=3
            )
            cells = " | ".join(map(duration, waits(browser.new_page(), path)))
            print(f"| {n:,} | {cells} | 3 s to the page, {target} s for a change |")
