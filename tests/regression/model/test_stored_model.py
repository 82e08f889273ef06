import contextlib
import datetime as dt
import hashlib
import json
import math
from decimal import Decimal
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from tests.regression.fits import FITS
from tests.support import X, Y, close, oracle, refused

SAMPLES = Path(__file__).with_name("saved")
CARS = pl.DataFrame(oracle("margins")["cars"], strict=False)
MORE = {
    "rich": lambda: sw.fit(CARS, "log(mpg) ~ a * scale(wt) + I(hp**2)", weights="hp"),
    "newey-west": lambda: sw.fit(CARS, y="mpg", x="wt", degree=3, std_errors="hac"),
    "refined": lambda: sw.fit(x=X, y=3 * X + 1e-13 * Y),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "fit.json"


@pytest.mark.parametrize("name", FITS | MORE)
def test_a_loaded_fit_gives_the_same_bits(name, path):
    fit = (FITS | MORE)[name]()
    loaded = sw.load(fit.save(path))
    assert repr(loaded.to_dict()) == repr(fit.to_dict(checks=False))
    assert loaded.vcov.tobytes() == fit.vcov.tobytes()
    assert loaded.summary().text().splitlines()[:2] == str(fit).splitlines()[:2]
    text = path.read_text()
    assert loaded.save(path).read_text() == text
    json.loads(text, parse_constant=pytest.fail)


@pytest.mark.parametrize(
    "levels",
    [
        ["b", "a"],
        [2**60, 2**60 + 1],
        [0.1, math.inf],
        [True, False],
        [dt.date(2024, 1, 1), dt.date(2024, 1, 2)],
        pl.Series([1, 2]).cast(pl.Datetime("ns", "Asia/Kolkata")),
        pl.Series(["low", "high"], dtype=pl.Enum(["low", "high"])),
        [Decimal("1.5"), Decimal("2.5")],
    ],
)
def test_levels_of_any_type_are_known_again(levels, path):
    data = pl.DataFrame({"x": X, "y": Y, "g": pl.Series(levels).gather([0, 1, 0, 1, 0, 0, 1])})
    fit = sw.fit(data, "sqrt(y) ~ x + C(g)")
    loaded = sw.load(fit.save(path))
    assert loaded.predict(data, back_transform=True).equals(fit.predict(data, back_transform=True))
    assert loaded.update(data).coefficients().equals(fit.update(data).coefficients())


def test_it_holds_no_rows(path):
    x = np.random.default_rng(0).normal(size=50_000)
    assert sw.fit(x=x, y=np.sin(x)).save(path).stat().st_size < 2000
    for ask in (sw.Fit.residuals, sw.Fit.check, sw.Fit.plot):
        with refused("rows are needed.*saved"):
            ask(sw.load(path))
    assert sw.load(path).report(path.with_suffix(".html"), at=0).stat().st_size


def test_files_of_version_1_open():
    """Every later release must open these files as they are. The expected values are R's."""
    fit, r = sw.load(SAMPLES / "version_1_formula.json"), oracle("fits")["logs"]
    close(fit.vcov, r["vcov"])
    close(fit.predict(r["at"], level=0.9, weights=2)["conf_low"], np.array(r["new"])[:, 1])
    fit, r = sw.load(SAMPLES / "version_1_categories.json"), oracle("margins")["formulas"]
    close(fit.coefficients()[:, 1:3], r["mpg ~ a:wt + b:wt"])
    assert fit.update(CARS).n == 64
    fit = sw.load(SAMPLES / "version_1_dates.json")
    expected = sw.fit(
        dated_rows(), y="y", x="day", degree=2, weights=sw.inverse_x(), std_errors="hac"
    )
    found = fit.mean_response("2024-01-05")
    assert found["estimate"].equals(expected.mean_response("2024-01-05")["estimate"])
    assert found["std_error"].item() == 0.5387678847727431  # as it was when it was saved


def dated_rows():
    return {"day": [dt.date(2024, 1, int(day)) for day in X], "y": Y}


def test_a_newer_version_is_refused_by_name(trees, path):
    path.write_text(trees.save(path).read_text().replace('"version": 1', '"version": 2'))
    with refused("fit.json.*format version 2.*up to version 1"):
        sw.load(path)


@pytest.mark.parametrize("text", [b"", b"[]", b"{}", b"x,y\n1,2", b"\x80\x04K.", b"[" * 10**5])
def test_what_is_not_a_saved_fit(text, path):
    with refused("Cannot open.*fit.json"):
        sw.load(path)
    path.write_bytes(text)
    with refused("fit.json' is damaged, or is not a saved fit"):
        sw.load(path)


def test_reformatting_does_no_harm(trees, path):
    stored = json.loads(trees.save(path).read_text())
    path.write_text(json.dumps(stored, indent=2, sort_keys=True), "utf-8-sig", newline="\r\n")
    assert sw.load(path).slope == trees.slope


@pytest.mark.parametrize("name", MORE)
def test_a_damaged_file_is_refused_or_unharmed(name, path):
    fit, random, refusals = MORE[name](), np.random.default_rng(1), 0
    whole = fit.save(path).read_bytes()
    for _ in range(300):
        start, length = random.integers(len(whole)), random.choice([0, 1, 1, 1, 5, len(whole)])
        noise = bytes(random.choice(list(b'0123456789.,"-e]}\xff'), random.integers(2)).tolist())
        path.write_bytes(whole[:start] + noise + whole[start + length :])
        try:
            assert sw.load(path).coefficients().equals(fit.coefficients())
        except sw.SlopewiseError as error:
            assert "fit.json" in str(error)
            refusals += 1
    assert refusals > 200


@pytest.mark.parametrize("name", [*MORE, "dated"])
def test_a_forged_file_runs_nothing_and_raises_nothing_else(name, path):
    """Here the checksum is made to fit, so only the reader's own checks stand in the way."""
    marker, random = path.with_name("ran"), np.random.default_rng(2)
    code = f"open({str(marker)!r}, 'w')"
    forgeries = [None, True, -1, 10**30, 0.5, "", "nan", code, [], ["eval", code], {}, [[1]]]
    text = (FITS | MORE)[name]().save(path).read_text()
    for _ in range(300):
        stored = json.loads(text)
        holder, key = stored, "model"
        while isinstance(holder[key], dict | list) and holder[key] and random.random() < 0.85:
            holder = holder[key]
            keys = list(holder) if isinstance(holder, dict) else range(len(holder))
            key = keys[random.integers(len(keys))]
        holder[key] = forgeries[random.integers(len(forgeries))]
        contents = json.dumps(stored["model"], sort_keys=True).encode()
        path.write_text(json.dumps(stored | {"checksum": hashlib.sha256(contents).hexdigest()}))
        with contextlib.suppress(sw.SlopewiseError):
            loaded = sw.load(path)
            str(loaded), loaded.mean_response(CARS)
    assert not marker.exists()


def test_a_failed_save_leaves_the_old_file(trees, path, monkeypatch):
    before = trees.save(path).read_text()

    def disk_is_full(scratch, text, encoding):
        scratch.write_bytes(b"{")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_text", disk_is_full)
    with refused("No space left"):
        FITS["logs"]().save(path)
    assert (list(path.parent.iterdir()), path.read_text()) == ([path], before)
