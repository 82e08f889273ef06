import numpy as np
import pytest

import slopewise as sw
from tests.regression.display.plots.drawn import assert_tidy, key, points
from tests.regression.fits import HOSTILE, rows_of
from tests.support import close, refused

PENGUINS = rows_of("penguins")


@pytest.mark.parametrize("options", [{}, {"weights": "w"}, {"absorb": "species"}], ids=str)
def test_an_added_variable_plot_shows_two_sets_of_residuals(options):
    figure = sw.fit(PENGUINS, "mass ~ flipper + depth + sex", **options).plot("added-variable")
    left = [
        sw.fit(PENGUINS, f"{y} ~ flipper + sex", **options).residuals() for y in ("depth", "mass")
    ]
    assert len(figure.axes) == 3
    close(points(figure.axes[1]), left, 1e-9, 1e-9)
    assert_tidy(figure)


def test_an_effect_plot_has_each_levels_line_and_partial_residuals():
    fit = sw.fit(PENGUINS, "mass ~ depth + flipper * species")
    (ax,) = fit.plot("effect", term="flipper").axes
    assert key(ax)[:3] == ["Adelie", "Chinstrap", "Gentoo"]
    x, y = ax.lines[2].get_data()
    at = {"depth": PENGUINS["depth"].mean(), "species": "Gentoo"}
    means = fit.mean_response(at | {"flipper": x})
    close(y, means["estimate"])
    close(
        np.unique(ax.collections[5].get_paths()[0].vertices[:, 1]),
        np.unique(means["conf_low", "conf_high"]),
    )
    is_gentoo = (PENGUINS["species"] == "Gentoo").to_numpy()
    own = PENGUINS["flipper"].to_numpy()[is_gentoo]
    heights = fit.mean_response(at | {"flipper": own})["estimate"] + fit.residuals()[is_gentoo]
    close(points(ax, 2), [own, heights])
    assert_tidy(ax.figure)


@pytest.mark.parametrize("kind", ["fit", "effect", "residuals"])
def test_levels_are_labelled(kind):
    fit = sw.fit(PENGUINS, "mass ~ species")
    (ax,) = fit.plot(kind, term=None if kind == "fit" else "species").axes
    assert [label.get_text() for label in ax.get_xticklabels()] == ["Adelie", "Chinstrap", "Gentoo"]
    x, y = points(ax)
    close(np.round(x), PENGUINS["species"].rank("dense") - 1, 0)
    close(y, fit.residuals() if kind == "residuals" else PENGUINS["mass"])


@pytest.mark.parametrize("rows", [100, 20_000])
@pytest.mark.parametrize("kind", ["effect", "residuals"])
def test_a_logged_variable_has_a_log_axis(kind, rows):
    x, z, e = np.random.default_rng(1).lognormal(0, 2, (3, rows))
    fit = sw.fit({"x": x, "z": z, "y": x * e}, "log10(y) ~ z + log(x)")
    (ax,) = fit.plot(kind, term="x").axes
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log" if kind == "effect" else "linear")
    assert x.min() / 3 < ax.get_xlim()[0] < x.min()


def test_limits_are_chosen(trees):
    assert key(trees.plot(limits=[]).axes[0])[:3] == [
        "Rows",
        "Fitted line",
        "Unusual (rows from 0)",
    ]
    (ax,) = trees.plot(limits="prediction").axes
    assert (len(ax.lines), key(ax)[2]) == (3, "95% prediction limits")
    close(
        ax.lines[1].get_ydata(),
        trees.plot("effect", limits="prediction").axes[0].lines[1].get_data()[1],
    )


def test_a_saved_fit_has_its_effect_without_the_rows(tmp_path):
    fit = sw.load(sw.fit(PENGUINS, "mass ~ sex * species").save(tmp_path / "fit.json"))
    (ax,) = fit.plot("effect", term="species").axes
    close(
        [line.get_ydata() for line in ax.lines],
        fit.means(["sex", "species"])["estimate"].reshape((2, 3)).to_list(),
    )


def test_levels_stay_text(tmp_path):
    data = {"g": HOSTILE * 6, "h": sorted(HOSTILE * 6), "y": np.sin(np.arange(36))}
    assert sw.fit(data, "y ~ g + h").plot("effect", by="h", path=tmp_path / "effect.svg")
    assert "<script>" not in (tmp_path / "effect.svg").read_text("utf-8")


def test_options_of_another_kind_are_refused(trees):
    with refused("term= goes with kind='residuals' or"):
        trees.plot("normal", term="Volume")
    with refused("limits must be"):
        trees.plot(limits="both")
    with refused("no predictor 'Height'"):
        trees.plot("effect", term="Height")
