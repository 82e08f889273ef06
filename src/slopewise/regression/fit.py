"""Fit: a Model, a handle on its rows if they are still to be had, and the call that made it."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from slopewise.errors import (
    SlopewiseError,
    require_count,
)
from slopewise.regression.methods.new_points import FitAtPoints
from slopewise.regression.methods.rows import FitChecks
from slopewise.regression.methods.showing import FitDisplay
from slopewise.regression.model.covariance.robust import with_errors_of
from slopewise.regression.model.residuals import FittedRows
from slopewise.regression.model.stored_model import model_to_json
from slopewise.regression.model.update import updated
from slopewise.show.atomic import replacing
from slopewise.show.call import recorded
from slopewise.show.numbers import counted
from slopewise.sources.opening import open_source
from slopewise.spec.changes.leaving_out import without_rows
from slopewise.typing import (
    IntoSource,
    PathLike,
)


class Fit(FitDisplay, FitAtPoints, FitChecks):
    """A fitted linear model, as ``fit`` gives it. Print it for the summary.

    ``fit["Height"]`` is the ``Estimate`` of a coefficient, and ``fit.slope`` that of a line's
    slope. A fit never changes: a method that would change it gives a new one.

    Examples
    --------
    >>> import slopewise as sw
    >>> fit = sw.fit(sw.example("trees"), y="Girth", x="Volume")
    >>> round(fit.slope.estimate, 4), round(fit.r_squared, 4), fit.n
    (0.1846, 0.9353, 31)
    """

    __slots__ = ()

    @recorded
    def without(self, rows: int | Iterable[int]) -> "Fit":
        """The fit without some rows. The others keep their numbers.

        Parameters
        ----------
        rows
            One row or several, numbered from 0 as in ``diagnostics()``.

        Returns
        -------
        Fit
            A new fit, which counts these rows in ``n_dropped`` and names them in its summary.

        Examples
        --------
        >>> import slopewise as sw
        >>> round(sw.fit(sw.example("anscombe"), y="y3", x="x3").without([2]).slope.estimate, 4)
        0.3454
        """
        dataset = without_rows(self._rows("leaving rows out").dataset, rows)
        fitted = with_errors_of(FittedRows.of(dataset), self._model.covariance)
        return Fit(fitted.model, dataset)

    @recorded
    def remedied(self, index: int = 0) -> "Fit":
        """The fit that one of the ``remedies()`` gives.

        Parameters
        ----------
        index
            Its row in that table. The best is 0.

        Returns
        -------
        Fit
            A new fit.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("trees"), y="Girth", x="Volume")
        >>> fit.remedied().terms
        ('Intercept', 'log(Volume)')
        """
        require_count("index", index, least=0)
        if index >= len(remedies := self._remedies()):
            raise SlopewiseError(
                f"There is no remedy {index}: remedies() has {counted(len(remedies), 'row')}."
            )
        fitted = remedies[index].fit()
        dataset = replace(fitted.dataset, table=self._rows("the remedies").dataset.table)
        return Fit(fitted.model, dataset)

    @recorded
    def update(self, data: IntoSource) -> "Fit":
        """The fit of the old rows and these, without reading the old ones.

        A new level of a category, robust errors, ``absorb``, ``center()`` and ``scale()`` are
        refused.

        Parameters
        ----------
        data
            The new rows, with columns of the same names.

        Returns
        -------
        Fit
            A new fit, which holds no rows.

        References
        ----------
        Chan, Golub and LeVeque (1983). Algorithms for computing the sample variance. *The American
        Statistician* 37.

        Examples
        --------
        >>> import slopewise as sw
        >>> cars = sw.example("cars")
        >>> fit = sw.fit(cars[:30], y="dist", x="speed").update(cars[30:])
        >>> fit.n, round(fit.slope.estimate, 4)
        (50, 3.9324)
        """
        source = open_source(data)
        return Fit(updated(self._model, source), None, source.paths)

    def save(self, path: PathLike) -> Path:
        """Write the model as one JSON file that holds no rows, for ``load``.

        Parameters
        ----------
        path
            The file. It is written whole or not at all, and never over the data.

        Returns
        -------
        Path
            That path.
        """
        with replacing(path, inputs=self._inputs) as scratch:
            scratch.write_text(model_to_json(self._model), "utf-8")
        return Path(path)
