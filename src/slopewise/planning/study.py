"""One question about a study, with all the figures of its answer."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from slopewise.advice import Option
from slopewise.errors import OptionError, require_positive
from slopewise.planning.design_arguments import design_of, growth_of, sigma_of
from slopewise.planning.display.study_summary import power_document, width_document
from slopewise.planning.power import (
    correlation_power,
    correlation_sample_size,
    plot_power,
    slope_sample_size,
)
from slopewise.planning.theory import correlation_designs, slope_designs
from slopewise.regression.fit import Fit
from slopewise.show.call import recorded
from slopewise.show.document import Document
from slopewise.show.result import Result
from slopewise.typing import Alternative, Numbers, PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class StudyPlan(Result):
    """A study's size, with its power or the width of its interval. Print it for the summary.

    Examples
    --------
    >>> import slopewise as sw
    >>> round(sw.plan_study(slope=0.25, std_error=0.1, n=10).power, 3)
    0.593
    """

    _kind = "Plan of a study"

    _figures: dict[str, Any]
    _goal: "_Goal"
    _curve: dict[str, Any]
    """The arguments with which ``plot_power`` draws it."""

    @property
    def n(self) -> int:
        """The number of rows, as given or as found."""
        return int(self._figures["n"])

    @property
    def power(self) -> float | None:
        """The power with that number. None for a plan that is about a width."""
        return self._figures.get("power")

    @property
    def width(self) -> float | None:
        """The width of the interval with that number. None for a plan that is about power."""
        return self._figures.get("width")

    def summary(self) -> Document:
        """What printing it shows.

        Returns
        -------
        Document
            Text that prints, and that ``markdown()``, ``html()`` and ``report()`` give in other
            formats.
        """
        power, width, alpha, alternative, level = self._goal
        if width is None:
            return Document(power_document(self._figures, alpha, alternative, power))
        return Document(width_document(self._figures, level, width))

    def to_dict(self) -> dict[str, Any]:
        """The figures of ``summary`` as plain data.

        Returns
        -------
        dict[str, Any]
            Numbers, text, lists and dicts, with nothing rounded. A table is a list of its rows.
        """
        goal = self._goal
        return self._figures | (goal.test if goal.width is None else {"level": goal.level})

    @recorded
    def explain(self, *, step: int | str | None = None) -> Document:
        """The worked solution of a slope's power.

        Parameters
        ----------
        step
            One part alone, by its number or by words of its title.

        Returns
        -------
        Document
            Text that prints, and that ``markdown()``, ``html()`` and ``report()`` give in other
            formats.
        """
        from slopewise.planning.display.worked_power import power_solution
        from slopewise.show.worked.steps import one_step

        if "noncentrality" not in self._figures:
            raise OptionError("The worked solution is for the power of the test of a slope.")
        return one_step(power_solution(self._figures, self._curve["x"].df, **self._goal.test), step)

    def plot(self, *, ax: "Axes | None" = None, path: PathLike | None = None) -> "Figure":
        """The power curve of a study of this size.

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
        from slopewise.show.plots.canvas import drawn

        return drawn(
            lambda: plot_power(**self._curve, **self._goal.test, ax=ax), ax, path, self._inputs
        )


@recorded
def plan_study(
    *,
    slope: float | None = None,
    rho: float | None = None,
    sigma: float | None = None,
    x: Numbers | Fit | None = None,
    n: int | None = None,
    ss_x: float | None = None,
    sd_x: float | None = None,
    std_error: float | None = None,
    power: float | None = None,
    width: float | None = None,
    null: float = 0,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    level: float = 0.95,
) -> StudyPlan:
    """Plan a study of a slope or of a correlation, and give every figure of the plan.

    Parameters
    ----------
    slope, sigma, x, n, ss_x, sd_x, null, alpha, alternative
        As for ``slope_power``.
    rho
        The true correlation, in place of a slope.
    std_error
        The slope's true standard error. With ``n``, it stands in for ``sigma`` and the design.
    power, width, level
        With ``power`` or ``width`` the number of rows is found, as by ``slope_sample_size``.
        Otherwise the power is.

    Returns
    -------
    StudyPlan
        The plan. Print it for the summary.

    Examples
    --------
    >>> import slopewise as sw
    >>> plan = sw.plan_study(slope=0.5, sigma=4, x=[0, 5, 10], power=0.9)
    >>> plan.n, round(plan.to_dict()["power"], 3)
    (45, 0.917)
    """
    goal = _Goal(power, width, alpha, alternative, level)
    if goal.seeks_size and (n is not None or ss_x is not None):
        raise OptionError("With power or width the size is found, so give neither n nor ss_x.")
    if std_error is not None:
        if n is None or any(given is not None for given in (rho, sigma, x, ss_x, sd_x)):
            raise OptionError(Option("std_error"), " goes with n, and with no other design or σ.")
        require_positive("std_error", std_error)
        figures, curve = _of_slope(goal, slope, std_error, null, None, n, 1.0, None)
        del figures["sigma"], figures["ss_x"]
    elif rho is None:
        figures, curve = _of_slope(goal, slope, sigma_of(x, sigma), null, x, n, ss_x, sd_x)
    elif null == 0 and all(given is None for given in (slope, sigma, x, ss_x, sd_x)):
        figures, curve = _of_correlation(goal, rho, n)
    else:
        raise OptionError("With rho, give n, power or width, and no argument of a slope.")
    return StudyPlan(figures, goal, curve)


class _Goal(NamedTuple):
    power: float | None
    width: float | None
    alpha: float
    alternative: Alternative
    level: float

    @property
    def seeks_size(self) -> bool:
        return self.power is not None or self.width is not None

    @property
    def test(self) -> dict[str, Any]:
        return {"alpha": self.alpha, "alternative": self.alternative}


def _of_slope(
    goal: _Goal,
    slope: float | None,
    sigma: float,
    null: float,
    x: Any,
    n: int | None,
    ss_x: float | None,
    sd_x: float | None,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The figures of the answer, and the arguments of its curve."""
    effect: dict[str, Any] = {"slope": slope, "sigma": sigma, "null": null}
    if goal.seeks_size:
        size = slope_sample_size(x=x, sd_x=sd_x, **effect, **goal._asdict())
        design = growth_of(x, sd_x).at(size)
    else:
        design = design_of(x, n, ss_x, sd_x)
    figures = {"n": design.n, "ss_x": design.ss_x, "std_error": design.std_error(sigma)}
    if goal.width is not None:
        figures |= {
            "sigma": sigma,
            "width": slope_designs.interval_width(design, sigma, goal.level),
        }
    else:
        power = slope_designs.power_at(design, **effect, **goal.test)
        delta = slope_designs.noncentrality(design, np.array(slope), sigma, null)
        figures |= {**effect, "noncentrality": float(delta), "power": power}
    return figures, {**effect, "x": design}


def _of_correlation(
    goal: _Goal, rho: float, n: int | None
) -> tuple[dict[str, Any], dict[str, Any]]:
    n = correlation_sample_size(rho=rho, **goal._asdict()) if n is None else n
    study: dict[str, Any] = {"rho": rho, "n": n}
    if goal.width is None:
        return study | {"power": correlation_power(**study, **goal.test)}, study
    return study | {"width": correlation_designs.interval_width(rho, n, goal.level)}, study
