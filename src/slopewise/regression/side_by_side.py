"""Several models in columns, as in a paper."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.regression.fit import Fit
from slopewise.regression.methods.figures import COMPARED
from slopewise.regression.model.model import Model
from slopewise.show.call import recorded
from slopewise.show.document import Document
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.numbers import digits_to_resolve, number, share
from slopewise.show.result import Result, ResultTable, described
from slopewise.spec.spec import INTERCEPT

_STARS = {"***": 0.001, "**": 0.01, "*": 0.05}
_ON_AIC = "Nor can their AIC, unless only the weights differ."


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class SideBySide(Result):
    """Models in columns. Print it for the table.

    Examples
    --------
    >>> import slopewise as sw
    >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
    >>> sw.side_by_side({"Line": fit}).coefficients()["term"].to_list()
    ['Intercept', 'speed']
    """

    _fits: Mapping[str, Fit]

    @recorded
    def coefficients(self, *, level: float = 0.95) -> ResultTable:
        """Every model's ``coefficients()``, after a column ``model``.

        Parameters
        ----------
        level
            The confidence level.

        Returns
        -------
        ResultTable
            A row for each model and coefficient.
        """
        tables = (
            fit.coefficients(level=level).select(pl.lit(name).alias("model"), pl.all())
            for name, fit in self._fits.items()
        )
        return described(pl.concat(tables))

    def _tables(self) -> dict[str, pl.DataFrame | None]:
        return {"Coefficients": self.coefficients()}

    def summary(self) -> Document:
        """What printing it shows.

        Returns
        -------
        Document
            Text that prints, and that ``markdown()``, ``html()`` and ``report()`` give in other
            formats.
        """
        models = [fit._model for fit in self._fits.values()]
        rows = [*_coefficient_rows(models), *_figure_rows(models)]
        stars = ", ".join(f"{mark} p < {level}" for mark, level in reversed(_STARS.items()))
        elements: Elements = [
            Heading("The models side by side"),
            Grid(["", *self._fits], rows),
            Paragraph(f"Standard errors are in brackets. {stars}."),
        ]
        if not all(_have_one_response(models[0], model) for model in models):
            differing = "The models differ in their rows, their weights or their response"
            elements.append(
                Paragraph(f"{differing}, so their R² and s cannot be compared. {_ON_AIC}")
            )
        return Document(elements)

    def to_dict(self) -> dict[str, Any]:
        """The coefficients and the figures of each model, as plain data.

        Returns
        -------
        dict[str, Any]
            Numbers, text, lists and dicts, with nothing rounded. A table is a list of its rows.
        """
        return {
            "coefficients": self.coefficients().to_dicts(),
            "models": [
                {"model": name, **{figure: getattr(fit, figure) for figure in COMPARED}}
                for name, fit in self._fits.items()
            ],
        }


@recorded
def side_by_side(fits: Mapping[str, Fit]) -> SideBySide:
    """Set models in columns, with each coefficient above its standard error.

    Parameters
    ----------
    fits
        Each model, by the name that is to head its column.

    Returns
    -------
    SideBySide
        The table. Print it, or write it with ``report``.

    Examples
    --------
    >>> import slopewise as sw
    >>> trees = sw.example("trees")
    >>> a, b = sw.fit(trees, "Volume ~ Girth"), sw.fit(trees, "Volume ~ Girth + Height")
    >>> sw.side_by_side({"A": a, "B": b}).coefficients()["model"].to_list()
    ['A', 'A', 'B', 'B', 'B']
    """
    if not (isinstance(fits, Mapping) and fits and all(isinstance(f, Fit) for f in fits.values())):
        raise SlopewiseError(
            "Give a dict of names and results of sw.fit, such as {'A': a, 'B': b}."
        )
    return SideBySide({str(name): fit for name, fit in fits.items()})


def _have_one_response(a: Model, b: Model) -> bool:
    """Whether both have the same values of it, in the same rows and with the same weights."""
    first, second = (
        [m.n, m.moments.total_weight.item(), m.moments.mean_y.item(), m.moments.ss_y.item()]
        for m in (a, b)
    )
    return a.left_out == b.left_out and np.allclose(first, second, rtol=1e-12, atol=0)


def _coefficient_rows(models: list[Model]) -> Iterator[list[str]]:
    """The intercept comes first, and a:b shares a row with b:a."""
    found: dict[tuple[str, ...], tuple[str, dict[Model, int]]] = {}
    for model in models:
        for position, name in enumerate(model.spec.coefficient_names):
            found.setdefault(tuple(sorted(name.split(":"))), (name, {}))[1][model] = position
    for name, positions in sorted(found.values(), key=lambda row: row[0] != INTERCEPT):
        cells = [_cells(model, positions.get(model)) for model in models]
        yield [name, *(estimate for estimate, _ in cells)]
        yield ["", *(error for _, error in cells)]


def _cells(model: Model, position: int | None) -> tuple[str, str]:
    if position is None:
        return "", ""
    found = model.coefficient(position)
    p_value, digits = found.test().p_value, digits_to_resolve(found.estimate, found.std_error) - 2
    stars = next((mark for mark, level in _STARS.items() if p_value < level), "")
    return number(found.estimate, digits) + stars, f"({number(found.std_error, 3)})"


def _figure_rows(models: list[Model]) -> Iterator[list[str]]:
    """Those that say nothing of any of these models are left out."""
    rows = {
        "Response": [model.spec.response for model in models],
        "Absorbed": [model.spec.absorb or "" for model in models],
        "Weights": [str(model.spec.weights or "") for model in models],
        "Errors": ["" if m.std_errors == "classical" else m.errors_name for m in models],
        "n": [f"{model.n:,}" for model in models],
        "R²": [share(model.r_squared) for model in models],
        "Adjusted R²": [share(model.adj_r_squared) for model in models],
        "s": [number(model.sigma, 4) for model in models],
        "AIC": [f"{model.information_criterion(2.0):.1f}" for model in models],
    }
    return ([name, *cells] for name, cells in rows.items() if any(cells))
