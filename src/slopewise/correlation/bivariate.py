"""The bivariate normal distribution, from its parameters or fitted to data."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from slopewise.correlation.coefficients.normal import Conditional, Ellipse, Normal
from slopewise.correlation.coefficients.pair import Pair, measure, pair_dataset
from slopewise.correlation.display.normal_summary import bivariate_document
from slopewise.errors import SlopewiseError, require_choice
from slopewise.inference.result_table import result_table
from slopewise.numerics.arrays import Floats
from slopewise.show.call import recorded
from slopewise.show.document import Document
from slopewise.show.result import Result
from slopewise.sources.frames.convert import to_column
from slopewise.typing import Divisor, IntoColumn, IntoSource, PathLike, Scalar, Series

if TYPE_CHECKING:
    from scipy.stats._distn_infrastructure import rv_continuous_frozen

    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class BivariateNormal(Result):
    """The bivariate normal distribution with these means, standard deviations and correlation.

    Y given X = x is normal with mean μ_Y + ρ(σ_Y/σ_X)(x − μ_X) and standard deviation
    σ_Y√(1 − ρ²), and likewise X given Y.

    Parameters
    ----------
    mean_x, mean_y
        The means.
    sd_x, sd_y
        The standard deviations.
    rho
        The correlation, strictly between −1 and 1.

    Examples
    --------
    >>> import slopewise as sw
    >>> model = sw.BivariateNormal(mean_x=50, mean_y=100, sd_x=3, sd_y=4, rho=0.6)
    >>> given = model.y_given(55)
    >>> float(given.mean()), float(given.std())
    (104.0, 3.2)
    """

    __slots__ = ("_divisor", "_normal", "_pair")

    def __init__(self, *, mean_x: float, mean_y: float, sd_x: float, sd_y: float, rho: float):
        self._normal = Normal.given(mean_x, mean_y, sd_x, sd_y, rho)
        self._pair: Pair | None = None
        self._divisor: Divisor | None = None

    @classmethod
    def _fitted(cls, pair: Pair, divisor: Divisor) -> "BivariateNormal":
        model = cls.__new__(cls)
        model._normal = Normal.fitted(pair, unbiased=divisor == "n-1")
        model._pair, model._divisor = pair, divisor
        return model

    @property
    def mean_x(self) -> float:
        """μ_X."""
        return self._normal.mean_x

    @property
    def mean_y(self) -> float:
        """μ_Y."""
        return self._normal.mean_y

    @property
    def sd_x(self) -> float:
        """σ_X."""
        return self._normal.sd_x

    @property
    def sd_y(self) -> float:
        """σ_Y."""
        return self._normal.sd_y

    @property
    def rho(self) -> float:
        """The correlation ρ."""
        return self._normal.rho

    @property
    def covariance(self) -> float:
        """ρ·σ_X·σ_Y."""
        return self.rho * self.sd_x * self.sd_y

    @property
    def n(self) -> int | None:
        """The number of pairs that it was fitted to. None if the parameters were given."""
        return None if self._pair is None else self._pair.association.n

    @property
    def divisor(self) -> Divisor | None:
        """The divisor of the fitted variances, n or n − 1. None if the parameters were given."""
        return self._divisor

    @property
    def y_on_x(self) -> Conditional:
        """The ``intercept``, ``slope`` and ``sd`` of Y given X."""
        return self._normal.y_on_x

    @property
    def x_on_y(self) -> Conditional:
        """The ``intercept``, ``slope`` and ``sd`` of X given Y."""
        return self._normal.swapped.y_on_x

    def y_given(self, x: Scalar | Series) -> "rv_continuous_frozen":
        """The distribution of Y where X = x.

        Parameters
        ----------
        x
            One value or several.

        Returns
        -------
        rv_continuous_frozen
            A frozen ``scipy.stats.norm``.
        """
        return _conditional(self._normal, self._values(0, x))

    def x_given(self, y: Scalar | Series) -> "rv_continuous_frozen":
        """The distribution of X where Y = y.

        Parameters
        ----------
        y
            One value or several.

        Returns
        -------
        rv_continuous_frozen
            A frozen ``scipy.stats.norm``.
        """
        return _conditional(self._normal.swapped, self._values(1, y))

    def logpdf(self, x: Scalar | Series, y: Scalar | Series) -> Floats:
        """The logarithm of the density, which does not underflow far from the means.

        Parameters
        ----------
        x, y
            Values, or arrays that broadcast together.

        Returns
        -------
        Floats
            A value for each point.
        """
        xs, ys = self._values(0, x), self._values(1, y)
        try:
            np.broadcast_shapes(xs.shape, ys.shape)
        except ValueError:
            raise SlopewiseError(
                f"x has the shape {xs.shape} and y has {ys.shape}. Give a y for each x."
            ) from None
        return self._normal.log_density(xs, ys)

    def pdf(self, x: Scalar | Series, y: Scalar | Series) -> Floats:
        """The density.

        Parameters
        ----------
        x, y
            Values, or arrays that broadcast together.

        Returns
        -------
        Floats
            A value for each point.
        """
        return np.exp(self.logpdf(x, y))

    def ellipse(self, level: float = 0.95) -> Ellipse:
        """A contour of the density.

        Parameters
        ----------
        level
            The probability that it encloses.

        Returns
        -------
        Ellipse
            Its axes, its angle and its ``points()``.
        """
        return self._normal.ellipse(level)

    def sample(self, n: int, *, seed: int = 0) -> pl.DataFrame:
        """Draw independent pairs.

        Parameters
        ----------
        n
            How many.
        seed
            The same seed gives the same result.

        Returns
        -------
        pl.DataFrame
            The columns ``x`` and ``y``.
        """
        return result_table(dict(zip("xy", self._normal.sample(n, seed), strict=True)))

    def plot(self, *, ax: "Axes | None" = None, path: PathLike | None = None) -> "Figure":
        """Its probability ellipses, and the two lines of conditional means.

        Parameters
        ----------
        ax
            Matplotlib axes to draw on. By default a new figure is made.
        path
            A ``.png``, ``.svg`` or ``.pdf`` file to save it to.

        Returns
        -------
        Figure
            The figure that was drawn on.
        """
        from slopewise.correlation.display.scatter_plots import plot_normal
        from slopewise.show.plots.canvas import drawn

        return drawn(lambda: plot_normal(self._normal, self._pair, ax), ax, path, self._inputs)

    def summary(self) -> Document:
        """What printing it shows.

        Returns
        -------
        Document
            Text that prints, and that ``markdown()``, ``html()`` and ``report()`` give in other
            formats.
        """
        return Document(bivariate_document(self._normal, self._pair, self._divisor))

    def to_dict(self) -> dict[str, Any]:
        """The parameters and the two conditional distributions, as plain data.

        Returns
        -------
        dict[str, Any]
            Numbers, text, lists and dicts, with nothing rounded. A table is a list of its rows.
        """
        figures = ("mean_x", "mean_y", "sd_x", "sd_y", "rho", "covariance", "n", "divisor")
        conditionals = {"y_on_x": self.y_on_x.to_dict(), "x_on_y": self.x_on_y.to_dict()}
        return {name: getattr(self, name) for name in figures} | conditionals

    def _values(self, axis: int, given: Any) -> Floats:
        """Numbers in an array of any shape, or a column of dates in days."""
        if isinstance(given, np.ndarray) and given.ndim != 1:
            return self._values(axis, given.ravel()).reshape(given.shape)
        if isinstance(given, str) or not isinstance(given, Iterable):
            return self._values(axis, [given]).reshape(())
        name, column = "xy"[axis], to_column(given, "xy"[axis])
        if column.clock and not (self._pair and self._pair.clocks[axis]):
            raise SlopewiseError(f"{name} is a number in this model, not a {column.clock.kind}.")
        return column.floats()

    @property
    def _paths(self) -> tuple[Path, ...]:
        return () if self._pair is None else self._pair.paths


@recorded
def bivariate_normal(
    data: IntoSource | None = None,
    *,
    x: IntoColumn | None = None,
    y: IntoColumn | None = None,
    divisor: Divisor = "n-1",
) -> BivariateNormal:
    """Fit the bivariate normal distribution to pairs, given as to ``correlate``.

    The results treat the estimates as the true parameters.

    Parameters
    ----------
    data, x, y
        As for ``correlate``.
    divisor
        That of the variances. ``"n"`` gives the maximum likelihood estimates.

    Returns
    -------
    BivariateNormal
        The fitted distribution.

    Examples
    --------
    >>> import slopewise as sw
    >>> trees = sw.bivariate_normal(sw.example("trees"), x="Height", y="Girth")
    >>> round(trees.rho, 4), round(trees.y_on_x.slope, 4)
    (0.5193, 0.2557)
    """
    require_choice("divisor", divisor, Divisor)
    return BivariateNormal._fitted(measure(pair_dataset(data, x, y), "pearson"), divisor)


def _conditional(normal: Normal, given: Floats) -> "rv_continuous_frozen":
    from scipy import stats

    return stats.norm(normal.mean_y_given(given), normal.y_on_x.sd)
