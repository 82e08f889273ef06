"""A calibration run, from one sheet as the instrument exports it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from slopewise.advice import Option
from slopewise.errors import (
    MissingAttributeError,
    OptionError,
    SlopewiseError,
    listed,
    require_positive,
    require_probability,
)
from slopewise.lab.calibration.curve import Rule
from slopewise.lab.calibration.readings import read_run
from slopewise.lab.calibration.run import OK, Run, Settings
from slopewise.lab.display.run_summary import curve_names, limits_document, run_document
from slopewise.lab.job import JobResult
from slopewise.regression.fit import Fit
from slopewise.show.call import recorded
from slopewise.show.document import Document
from slopewise.show.report.contents import Illustration, Part
from slopewise.show.result import ResultTable, described
from slopewise.spec.weights import InverseX, inverse_x
from slopewise.typing import DetectionMethod, IntoColumn, IntoColumns, IntoSource, Role

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PLOTS = 24


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class CalibrationRun(JobResult):
    """The curves of a run, and its results. ``run["Tyrosol"]`` is the run of one curve alone.

    Examples
    --------
    >>> import slopewise as sw
    >>> run = sw.calibrate(x=[1, 2, 5, 10, 20, None], y=[2.1, 3.9, 10.3, 19.6, 41.0, 15.0])
    >>> run.standards()["passes"].all(), run.curves()["weights"].item()
    (True, '1/x^2')
    """

    _kind = "Calibration run"
    _run: Run
    _ignored: int

    # Python would otherwise iterate by asking for run[0], run[1] and so on.
    __iter__ = None

    def __getitem__(self, key: Any) -> "CalibrationRun":
        names = curve_names(self._run)
        wanted = ", ".join(map(str, key if isinstance(key, tuple) else [key]))
        if wanted not in names:
            raise SlopewiseError(f"There is no curve {key!r}. The curves are {listed(names)}.")
        one = CalibrationRun(self._paths, self._run.take(names.index(wanted)), 0)
        object.__setattr__(
            one, "_call", self._origin._replace(code=f"{self._origin.code}[{key!r}]")
        )
        return one

    @property
    def fit(self) -> Fit:
        """The curve, where there is one. Its rows are the standards that were used."""
        analyte, *others = self._run.analytes
        if others:
            key = self._run.keys.row(0)
            raise MissingAttributeError(
                f"This run has {len(others) + 1:,} curves. Choose one, as in "
                f"run[{', '.join(map(repr, key))}].fit."
            )
        if analyte.curve is None:
            raise MissingAttributeError(analyte.status)
        fit = Fit(analyte.curve.fitted.model, analyte.curve.fitted.dataset)
        fit._call = self._origin._replace(code=f"{self._origin.code}.fit")
        return fit

    @recorded
    def curves(self) -> ResultTable:
        """A row for each curve: its weights, its coefficients, and the concerns of its checks.

        Returns
        -------
        ResultTable
            Any keys, and then ``weights n intercept slope sigma r_squared concerns status``.
        """
        return described(self._run.keyed(self._run.curves()))

    @recorded
    def weightings(self) -> ResultTable:
        """For each rule, the standards' summed and relative standard error, in percent.

        Returns
        -------
        ResultTable
            Any keys, and then ``weights sum_abs_error rse chosen``.
        """
        return described(self._run.keyed(self._run.weightings()))

    @recorded
    def standards(self) -> ResultTable:
        """Each level's mean back-calculated amount, and whether its bias and CV pass.

        Returns
        -------
        ResultTable
            Any keys, and then ``nominal readings estimate bias_percent cv_percent passes``.
        """
        return described(self._run.keyed(self._run.recoveries("standard")))

    @recorded
    def controls(self) -> ResultTable:
        """The same for the quality controls, which take no part in the curve.

        Returns
        -------
        ResultTable
            The columns of ``standards``.
        """
        return described(self._run.keyed(self._run.recoveries("control")))

    @recorded
    def blanks(self) -> ResultTable:
        """What each blank reads, and the amount that this would mean. Nothing is subtracted.

        Returns
        -------
        ResultTable
            Any keys, and then ``id readings y estimate percent_of_lowest``.
        """
        return described(self._run.keyed(self._run.blanks()))

    @recorded
    def samples(self) -> ResultTable:
        """Each sample's amount times its dilution, with Fieller's limits and a ``status``.

        Returns
        -------
        ResultTable
            Any keys, and then ``id readings cv_percent dilution estimate conf_low conf_high
            status``.
        """
        return described(self._run.keyed(self._run.samples()))

    @recorded
    def detection_limits(
        self,
        method: DetectionMethod = "din",
        *,
        alpha: float = 0.05,
        beta: float = 0.05,
        k: float = 3,
        m: int = 1,
        up_to: float | None = None,
    ) -> ResultTable:
        """The limits of decision, detection and quantitation of each curve.

        Parameters
        ----------
        method, alpha, beta, k, m, up_to
            As for ``Fit.detection_limits``.

        Returns
        -------
        ResultTable
            Any keys, and then ``limit x y method``. With keys, ``status`` says why a curve has
            none.
        """
        options: dict[str, Any] = {"alpha": alpha, "beta": beta, "k": k, "m": m, "up_to": up_to}
        if self._run.keys.is_empty():
            return self.fit.detection_limits(method, **options)
        tables, refusals = [], []
        for curve in range(len(self._run.analytes)):
            try:
                fit = replace(self, _run=self._run.take(curve)).fit
                found = fit.detection_limits(method, **options).with_columns(status=pl.lit(OK))
            except OptionError:
                raise
            except SlopewiseError as refusal:
                found = pl.DataFrame({"status": str(refusal)})
                refusals.append((curve_names(self._run)[curve], refusal))
            tables.append(found.with_columns(curve=curve))
        table = pl.concat(tables, how="diagonal").select(pl.exclude("status"), "status")
        if len(refusals) == len(tables):
            name, first = refusals[0]
            raise SlopewiseError(f"No curve has limits. For {name}: ", *first.words)
        describe = partial(limits_document, refusals=[(name, why.words) for name, why in refusals])
        return described(self._run.keyed(table), describe)

    def summary(self) -> Document:
        """What printing it shows.

        Returns
        -------
        Document
            Text that prints, and that ``markdown()``, ``html()`` and ``report()`` give in other
            formats.
        """
        return Document(run_document(self._run, self._ignored))

    def to_dict(self) -> dict[str, Any]:
        """Every table as plain data.

        Returns
        -------
        dict[str, Any]
            Numbers, text, lists and dicts, with nothing rounded. A table is a list of its rows.
        """
        tables = "curves", "weightings", "standards", "controls", "blanks", "samples"
        rows = {name: getattr(self, name)().to_dicts() for name in tables}
        return {"level": self._run.settings.level, "n_ignored": self._ignored, **rows}

    def _draw(self, ax: Any) -> "Figure":
        from slopewise.lab.display.plots.run_plot import run_plot

        return run_plot(self._run, ax)

    def _parts(self, **options: Any) -> Iterator[Part]:
        run, is_one = self._run, len(self._run.analytes) == 1
        yield from run_document(run, self._ignored, is_whole=True, **options)
        for curve, analyte in enumerate(run.analytes):
            if analyte.curve is not None and len(run.analytes) <= MOST_PLOTS:
                own = replace(self, _run=run.take(curve))
                if not is_one:
                    yield from run_document(own._run, 0, is_whole=True, has_samples=False)
                yield Illustration(own.plot())

    def _tables(self) -> dict[str, pl.DataFrame | None]:
        return {
            "Coefficients": self.curves(),
            "Levels": self.standards(),
            "Rows": self._rows_used(),
        }

    def _rows_used(self) -> pl.DataFrame:
        return self._run.keyed(
            self._run.rows.drop("lowest", "highest").rename({"amount": "before_dilution"})
        )


@recorded
def calibrate(
    data: IntoSource | None = None,
    *,
    y: IntoColumn,
    x: IntoColumn,
    role: IntoColumn | None = None,
    id: IntoColumn | None = None,
    dilution: IntoColumn | None = None,
    by: IntoColumns | None = None,
    weights: str | InverseX | None = "auto",
    degree: int = 1,
    roles: Mapping[str, Role] | None = None,
    level: float = 0.95,
    tolerance: float = 15,
    lowest_tolerance: float = 20,
) -> CalibrationRun:
    """Fit the standards of a run, judge them and its controls, and give each sample's amount.

    Parameters
    ----------
    data, y, x
        As for ``fit``: the readings, and the nominal amounts. A reading may be written ``<LOD``.
    role
        The column that says what each row is, in words such as Std, Blank, QC and Unknown. Without
        it, rows that have an x are standards and the others are samples.
    id, dilution
        Columns of the samples' names, and of the factors by which they were diluted. Readings that
        share both are replicates. An empty dilution is 1.
    by
        Columns that name the curves, such as the analyte. One that fails does not stop the rest.
    weights
        ``"none"``, ``"1/x"``, ``"1/x^2"``, or ``"auto"`` for the most likely of these.
    degree
        2 for a parabola.
    roles
        What any other words of ``role`` mean, such as ``{"Spike": "control"}``; or the roles of
        rows by their ``id``, such as ``{"S8": "ignore"}``.
    level
        The confidence level.
    tolerance, lowest_tolerance
        The bias and the CV, in percent, within which a level passes, and those for the lowest. The
        first is also the CV above which replicates disagree.

    Returns
    -------
    CalibrationRun
        The curves, and the tables of the run. Print it for the summary.

    References
    ----------
    ICH M10 (2022). *Bioanalytical Method Validation and Study Sample Analysis*.

    Fieller (1954). Some problems in interval estimation. *Journal of the Royal Statistical Society
    B* 16.

    Examples
    --------
    >>> import slopewise as sw
    >>> run = sw.calibrate(x=[1, 2, 5, 10, 20, None], y=[2.1, 3.9, 10.3, 19.6, 41.0, 15.0])
    >>> run.samples().select(run.samples()["estimate"].round(2), "status").row(0)
    (7.47, 'ok')
    """
    require_probability("level", level)
    require_positive("tolerance", tolerance)
    require_positive("lowest_tolerance", lowest_tolerance)
    if degree not in (1, 2):
        raise OptionError(f"degree must be 1 or 2 for a calibration, not {degree!r}.")
    if roles and role is None and id is None:
        raise OptionError(Option("roles"), " goes with ", Option("role"), " or ", Option("id"), ".")
    if x is None or y is None:
        raise OptionError(
            "Give the readings as ", Option("y"), " and the amounts as ", Option("x"), "."
        )
    rule, columns = (
        _rule(weights),
        {"y": y, "x": x, "role": role, "id": id, "dilution": dilution, "by": by},
    )
    sheet, keys, rows, ignored = read_run(data, columns, roles)
    names = sheet.name("x"), sheet.name("y")
    if names[0] == names[1]:
        raise SlopewiseError(f"{names[0]!r} is both x and y. Give two different columns.")
    run = Run.of(keys, rows, Settings(names, rule, int(degree), level, tolerance, lowest_tolerance))
    if by is None and run.analytes[0].curve is None:
        raise SlopewiseError(run.analytes[0].status)
    return CalibrationRun(sheet.source.paths, run, ignored)


def _rule(weights: str | InverseX | None) -> Rule | Literal["auto"]:
    if weights is None or isinstance(weights, InverseX):
        return weights
    if isinstance(weights, str) and weights in ("auto", "none"):
        return "auto" if weights == "auto" else None
    if isinstance(weights, str) and (rule := re.fullmatch(r"1/x(?:(?:\^|\*\*)?(2))?", weights)):
        return inverse_x(power=int(rule[1] or 1))
    raise OptionError(f"weights must be 'auto', 'none', '1/x' or '1/x^2', not {weights!r}.")
