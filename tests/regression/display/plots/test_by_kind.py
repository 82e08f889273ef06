import io
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from scipy import stats

import slopewise as sw
from slopewise.regression.display.plots.kinds import DIAGNOSTICS
from slopewise.show.escaping import printable
from slopewise.show.plots.lettering import plain
from slopewise.show.plots.ticks import FullNumbers
from tests.regression.display.plots.drawn import assert_tidy, drawn_texts, key, points
from tests.regression.fits import FITS, HOSTILE, hostile_fit, large
from tests.support import close, refused

import matplotlib
from matplotlib.figure import Figure


def test_the_picture_shows_the_librarys_numbers(trees):
    (ax,) = trees.plot(level=0.9).axes
    line, *limits = ax.lines
    x = line.get_xdata()
    close(points(ax), sw.example("trees").select("Volume", "Girth").to_numpy().T, 0)
    close(line.get_ydata(), trees.mean_response(x)["estimate"], 0)
    tables = trees.band(x, level=0.9), trees.predict(x, level=0.9)
    expected = [table[end] for table in tables for end in ("conf_low", "conf_high")]
    close([limit.get_ydata() for limit in limits], expected, 0)
    shaded = set(ax.collections[1].get_paths()[0].vertices[:, 1])
    assert shaded == set(trees.mean_response(x, level=0.9)["conf_low", "conf_high"].to_numpy().flat)
    assert [text.get_text() for text in ax.texts[1:]] == [str(r) for r in trees.unusual()["row"]]


@pytest.mark.parametrize("case", ["trees", "two predictors", "weighted"])
def test_diagnostics_show_the_librarys_numbers(case):
    fit = FITS[case]()
    table, axes = fit.diagnostics(), fit.plot("diagnostics").axes
    studentized, residual = table["studentized_internal"], table["semistudentized"] * fit.sigma
    scores = stats.norm.ppf((np.arange(1, fit.n + 1) - 3 / 8) / (fit.n + 1 / 4))
    expected = [
        (table["fitted"], residual),
        (scores, studentized.sort()),
        (table["fitted"], studentized.abs().sqrt()),
        (table["leverage"], studentized),
        (table["row"], residual),
    ]
    close([points(ax) for ax in axes], expected)
    leverage, height = axes[3].lines[1].get_data()
    close(
        height**2 * leverage / (len(fit.terms) * (1 - leverage) + 1e-300) + (leverage == 1) / 2, 0.5
    )


@pytest.mark.parametrize(
    "case",
    ["trees", "weighted", "rule", "quadratic", "mean", "offset", "tiny", "constant", "dated"],
)
def test_no_text_overlaps_or_is_clipped(case):
    assert_tidy(FITS[case]().plot())


@pytest.mark.parametrize("case", ["leverage 1", "mean", "three rows"])
def test_diagnostics_of_awkward_fits_are_tidy(case):
    assert_tidy(FITS[case]().plot("diagnostics"))


@pytest.mark.parametrize(
    ("case", "limits"),
    [
        ("rule", ["confidence limits", "Working-Hotelling band", "prediction limits"]),
        ("weighted", ["confidence limits", "Working-Hotelling band"]),
        ("robust", ["confidence limits", "Working-Hotelling band"]),
        ("origin", ["confidence limits", "prediction limits"]),
        ("robust, undefined", []),
        ("two predictors", []),
        ("perfect", []),
    ],
)
def test_only_limits_that_hold_are_drawn(case, limits):
    names = key(FITS[case]().plot().axes[0])
    assert [name.removeprefix("95% ") for name in names if "%" in name] == limits


@pytest.mark.parametrize("case", ["two predictors", "pole", "nanoseconds"])
def test_without_one_axis_for_x_it_shows_observed_against_fitted(case):
    fit = FITS[case]()
    close(points(fit.plot().axes[0]), [fit.fitted(), fit.fitted() + fit.residuals()])


def test_a_transformed_fit_is_drawn_against_the_datas_own_x():
    fit = FITS["logs"]()
    (ax,) = fit.plot().axes
    x, y = ax.lines[0].get_data()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Girth", "Volume")
    assert ax.get_xscale() == ax.get_yscale() == "log"
    close(points(ax), sw.example("trees")["Girth", "Volume"].to_numpy().T)
    close(np.log(y), fit.intercept.estimate + fit.slope.estimate * np.log(x))


def test_a_partitioned_frame_gives_the_same_picture():
    dask = pytest.importorskip("dask.dataframe")
    random = np.random.default_rng(3)
    frame = pl.DataFrame({"x": random.normal(size=9000), "y": random.normal(size=9000)})
    sources = frame, dask.from_pandas(frame.to_pandas(), npartitions=3)
    local, spread = (sw.fit(data, y="y", x="x").plot("order").axes[0] for data in sources)
    close(spread.images[0].get_array().filled(0), local.images[0].get_array().filled(0), 0)


def test_many_rows_on_few_values_are_dots():
    x, y = np.random.default_rng(0).integers(0, 3, (2, 9000))
    dots = sw.fit(x=x, y=y).plot().axes[0].collections[0]
    assert (len(dots.get_offsets()), dots.get_array().sum()) == (9, 9000)


def test_dates_are_dates():
    assert {"2024", "Jul", "2025"} <= {
        text.get_text() for text in drawn_texts(FITS["dated"]().plot())
    }


def test_many_rows_are_a_density_with_the_unusual_as_points():
    fit = large(300_000)
    figure = fit.plot()
    (ax,) = figure.axes
    assert ax.images[0].get_array().sum() == fit.n
    unusual = fit.unusual()
    assert {17, 150_000} <= set(unusual["row"])
    close(points(ax)[1], unusual["fitted"] + unusual["residual"])
    assert_tidy(figure)


@pytest.mark.parametrize("name", [*HOSTILE, "long name " * 20])
def test_names_stay_text(name):
    figure = hostile_fit(name).plot()
    label = figure.axes[0].xaxis.label
    assert not label.get_parse_math()
    assert label.get_text() in (printable(name), ascii(name)[1:-1]) or "…" in label.get_text()
    figure.savefig(drawing := io.StringIO(), format="svg")  # a missing glyph would warn
    assert "<script" not in drawing.getvalue() and "\x1b" not in drawing.getvalue()
    assert_tidy(figure)


def test_a_character_that_no_font_has_is_spelled_out():
    assert plain("\U000e0100\U00031350")["text"].endswith(r"\U00031350")


@pytest.mark.parametrize(
    ("ticks", "labels"),
    [
        ([-0.5, 1e-17, 0.5], ["−0.5", "0", "0.5"]),
        ([1.7e9, 1.7e9 + 2], ["1700000000", "1700000002"]),
        ([0, 5e-6, 1e-5, 1.5e-5], ["0", "5e−6", "1e−5", "1.5e−5"]),
        ([0.25, 0.5], ["0.25", "0.50"]),
        ([8e20, 1e21], ["8e20", "1e21"]),
    ],
)
def test_ticks_give_their_whole_value(ticks, labels):
    assert FullNumbers().format_ticks(ticks) == labels


def test_draws_on_the_callers_axes(trees):
    figure = Figure()
    axes = figure.subplots(2, 3)
    settings = dict(matplotlib.rcParams)
    assert trees.plot("diagnostics", ax=axes) is figure is trees.plot("region", ax=axes[1, 2])
    assert all(ax.has_data() for ax in axes.flat)
    assert dict(matplotlib.rcParams) == settings
    for kind, ax in zip(DIAGNOSTICS, axes.flat, strict=False):
        close(points(trees.plot(kind).axes[0]), points(ax), 0)


def test_displays_in_a_notebook_without_pyplot():
    script = (
        "import sys, slopewise as sw; fit = sw.fit(x=[1, 2, 3, 4], y=[1, 3, 2, 5]); str(fit);"
        "assert not {'matplotlib', 'jinja2'} & set(sys.modules);"
        "assert fit.plot()._repr_png_()[0][1:4] == b'PNG';"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_box_cox_profile(trees):
    figure, found = trees.plot("box-cox"), trees.box_cox()
    powers, heights = figure.axes[0].lines[0].get_data()
    (span,) = figure.axes[0].patches
    close([span.get_x(), span.get_x() + span.get_width()], list(found.interval()))
    assert powers[heights.argmax()] == found.estimate and powers[0] < 1 < powers[-1]
    assert_tidy(figure)


@pytest.mark.parametrize(
    ("case", "options", "words"),
    [
        ("figures", {}, "The rows are needed for a plot"),
        ("perfect", {"kind": "diagnostics"}, "no residuals to plot"),
        ("perfect", {"kind": "region"}, "no joint region"),
        ("robust, undefined", {"kind": "region"}, "no joint region"),
        ("two predictors", {"kind": "region"}, "this model has 3"),
        ("trees", {"kind": "qq"}, "kind must be 'fit'"),
        ("trees", {"ax": "left"}, "one Matplotlib Axes, not a str"),
        ("trees", {"kind": "diagnostics", "ax": Figure().subplots()}, "need 5 axes"),
        ("trees", {"level": 95}, "give 0.95"),
        ("trees", {"path": "fit.jpg"}, "must end in .png, .svg or .pdf"),
    ],
)
def test_refusals(case, options, words):
    with refused(words):
        FITS[case]().plot(**options)
