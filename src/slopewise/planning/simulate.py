"""Repeated sampling from a known line."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from slopewise.planning.design_arguments import sigma_of
from slopewise.planning.display.simulation_summary import simulation_document
from slopewise.planning.theory import sampling
from slopewise.planning.theory.sampling import Experiment, Tally
from slopewise.planning.theory.slope_designs import design_of_levels, read_levels
from slopewise.regression.fit import Fit
from slopewise.show.call import recorded
from slopewise.show.document import Document
from slopewise.show.result import Result
from slopewise.typing import Errors, Numbers, PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class Simulation(Result):
    """What the usual inference did in many samples. Print it for the summary.

    Attributes
    ----------
    runs
        The number of samples.

    Examples
    --------
    >>> import slopewise as sw
    >>> sw.simulate(x=range(10), runs=100).coverage["interval"].to_list()
    ['intercept', 'slope', 'mean response', 'prediction', 'band']
    """

    _kind = "Simulation"

    runs: int
    _experiment: Experiment
    _outcome: Tally

    @property
    def n(self) -> int:
        """The number of rows in each sample."""
        return self._experiment.design.n

    @property
    def distributions(self) -> pl.DataFrame:
        """Each statistic's mean and standard deviation, beside those of normal theory."""
        return self._outcome.distributions.clone()

    @property
    def coverage(self) -> pl.DataFrame:
        """The share of runs in which each interval held the truth, and its standard error."""
        return self._outcome.coverage.clone()

    @property
    def draws(self) -> pl.DataFrame:
        """The statistics and the slope's interval in each run, up to the first million."""
        return self._outcome.draws.clone()

    @property
    def rejection_rate(self) -> float:
        """The share of runs that rejected a slope of 0, at α = 1 − level."""
        return self._outcome.rejection_rate

    @property
    def power(self) -> float:
        """The rejection rate that normal theory gives."""
        return self._outcome.power

    def plot(self, *, path: PathLike | None = None) -> "Figure":
        """The sampling distributions under the curves of theory, and the first slope intervals.

        Parameters
        ----------
        path
            A ``.png``, ``.svg`` or ``.pdf`` file to save it to.

        Returns
        -------
        Figure
            The figure that was drawn on.
        """
        from slopewise.planning.display.simulation_plot import simulation_plot
        from slopewise.show.plots.canvas import drawn

        return drawn(
            lambda: simulation_plot(self._experiment, self._outcome, self.runs),
            None,
            path,
            self._inputs,
        )

    def summary(self) -> Document:
        """What printing it shows.

        Returns
        -------
        Document
            Text that prints, and that ``markdown()``, ``html()`` and ``report()`` give in other
            formats.
        """
        return Document(simulation_document(self._experiment, self._outcome, self.runs))

    def to_dict(self) -> dict[str, Any]:
        """The figures of ``summary`` as plain data.

        Returns
        -------
        dict[str, Any]
            Numbers, text, lists and dicts, with nothing rounded. A table is a list of its rows.
        """
        figures = {name: getattr(self, name) for name in ("n", "runs", "rejection_rate", "power")}
        tables = {"distributions": self.distributions, "coverage": self.coverage}
        return figures | {name: table.to_dicts() for name, table in tables.items()}


@recorded
def simulate(
    *,
    x: Numbers | Fit,
    intercept: float | None = None,
    slope: float | None = None,
    sigma: float | None = None,
    errors: Errors = "normal",
    runs: int = 10_000,
    at: float | None = None,
    level: float = 0.95,
    seed: int = 0,
) -> Simulation:
    """Hold x fixed, draw ``runs`` samples of Y = β₀ + β₁X + ε, and fit each in the usual way.

    Parameters
    ----------
    x
        The level of each row, or a fit whose x to use.
    intercept, slope, sigma
        The truth. By default 0, 1 and 1, or the estimates of the fit.
    errors
        Besides ``"normal"``: ``"heavy-tailed"`` is t(3); ``"skewed"`` is exponential;
        ``"unequal-variance"`` has a spread that grows tenfold over the range of x; and
        ``"autocorrelated"`` has correlation 0.7 between neighbouring rows. All have mean 0, and
        their variance averages σ².
    runs
        The number of samples.
    at
        The x of the mean response and of the prediction. By default it is the greatest.
    level
        The confidence level.
    seed
        The same seed gives the same result.

    Returns
    -------
    Simulation
        What happened in them. Print it for the summary.

    Examples
    --------
    >>> import slopewise as sw
    >>> found = sw.simulate(x=range(30), errors="autocorrelated", runs=1000)
    >>> found.coverage.filter(interval="slope")["coverage"].item() < 0.7
    True
    """
    usual = [0.0, 1.0]
    if isinstance(x, Fit):
        fitted, sigma = x._rows("a simulation"), sigma_of(x, sigma)
        x, usual = sampling.levels_of(fitted), fitted.model.estimates.tolist()
    levels = read_levels(x).floats()
    experiment = Experiment(
        levels,
        design_of_levels(read_levels(levels)),
        usual[0] if intercept is None else intercept,
        usual[1] if slope is None else slope,
        1.0 if sigma is None else sigma,
        errors,
        float(levels.max()) if at is None else at,
        level,
    )
    return Simulation(runs, experiment, sampling.simulate(experiment, runs, seed))
