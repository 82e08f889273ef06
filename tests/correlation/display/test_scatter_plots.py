import io

import numpy as np
import pytest

import slopewise as sw
from tests.support import X, Y, close, refused

from matplotlib.figure import Figure

NAMES = ["<script>", r"a_b$^2\frac$ 温度"]
AWKWARD = dict(zip(NAMES, (X, Y), strict=True))
CARS = sw.example("cars")


def test_names_stay_text():
    found = sw.correlate(AWKWARD, x=NAMES[0], y=NAMES[1])
    model = sw.bivariate_normal(AWKWARD, x=NAMES[0], y=NAMES[1])
    for page in found._repr_html_(), found.explain().html(), model._repr_html_():
        assert "&lt;script&gt;" in page and "<script>" not in page
    for figure in (
        found.plot(),
        model.plot(),
        sw.plot_correlation_matrix(sw.correlation_matrix(AWKWARD)),
    ):
        figure.savefig(io.BytesIO(), dpi=30)  # which fails on a name taken for mathematics


def test_the_scatter_diagram_has_the_rows_and_the_models_ellipses():
    ax = Figure().add_subplot()
    assert sw.correlate(x=[*X, 4], y=[*Y, None]).plot(ax=ax) is ax.figure
    close(ax.collections[0].get_offsets(), np.c_[X, Y])
    close(ax.lines[-1].get_data(), sw.bivariate_normal(x=X, y=Y).ellipse(0.95).points())


@pytest.mark.parametrize(("y", "method"), [(Y, "spearman"), (2 * X, "pearson"), (0 * X, "pearson")])
def test_no_ellipse_is_drawn_without_a_normal_model(y, method):
    (ax,) = sw.correlate(x=X, y=y, method=method).plot().axes
    assert ax.collections and not ax.lines


def test_many_rows_are_drawn_as_density_unless_they_have_changed():
    x, y = np.random.default_rng(0).normal(size=(2, 150_000))
    found = sw.correlate(x=x, y=y)
    assert found.plot().axes[0].images[0].get_array().sum() == 150_000
    y[0] += 1
    with refused("has changed"):
        found.plot()


def test_the_lines_of_a_bivariate_normal_are_its_conditional_means():
    model = sw.BivariateNormal(mean_x=50, mean_y=-2, sd_x=3, sd_y=4, rho=-0.6)
    (x, y_given), (x_given, y) = (line.get_data() for line in model.plot().axes[0].lines[-2:])
    close([y_given, x_given], [model.y_given(x).mean(), model.x_given(y).mean()])


def test_the_heat_map_is_the_matrix_on_a_fixed_scale():
    trees = sw.example("trees")
    ax = sw.plot_correlation_matrix(sw.correlation_matrix(trees)).axes[0]
    close(ax.images[0].get_array(), np.corrcoef(trees.to_numpy().T))
    assert ax.images[0].get_clim() == (-1, 1)
    assert [label.get_text() for label in ax.get_yticklabels()] == trees.columns
    with refused("correlation_matrix returns"):
        sw.plot_correlation_matrix(trees)
