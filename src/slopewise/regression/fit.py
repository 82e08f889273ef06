"""Fit: a Model, a handle on its rows if they are still to be had, and the call that made it."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl

from slopewise.advice import Option, Spelling
from slopewise.errors import (
    MissingAttributeError,
    SlopewiseError,
    require_count,
    require_probability,
)
from slopewise.inference.distributions import alpha_of
from slopewise.inference.records import Estimate, Interval, Test
from slopewise.inference.result_table import result_table
from slopewise.inference.sentences import apa_estimate, bounded
from slopewise.numerics.arrays import Floats
from slopewise.regression.checks import independence, linearity, normality, outliers, spread
from slopewise.regression.checks.assess import assess
from slopewise.regression.checks.box_cox import BoxCox, box_cox
from slopewise.regression.checks.replicates import lack_of_fit
from slopewise.regression.display import term_tables
from slopewise.regression.display.comparisons import formula_of, hypothesis_in_words, without_term
from slopewise.regression.display.findings import Findings, findings_of
from slopewise.regression.display.predictions import prediction_document
from slopewise.regression.display.readings import calibration_document, detection_document
from slopewise.regression.display.remedies import remedy_elements, remedy_table, table_elements
from slopewise.regression.display.summary import UNCHECKED, SlopeTest, fit_document
from slopewise.regression.display.variables import variables_of
from slopewise.regression.estimates import anova, coefficients, hypotheses, prediction
from slopewise.regression.estimates.anova import ExpectedMeanSquares
from slopewise.regression.estimates.bootstrap import bootstrap
from slopewise.regression.estimates.calibration import detection, inverse
from slopewise.regression.estimates.coefficients import Sums
from slopewise.regression.estimates.terms import marginal
from slopewise.regression.estimates.terms.combinations import (
    Combination,
    Ratio,
    linear_combination,
    ratio_of,
)
from slopewise.regression.estimates.terms.marginal import Combinations
from slopewise.regression.estimates.terms.term_tests import term_table, term_test
from slopewise.regression.model import influence
from slopewise.regression.model.covariance.robust import with_errors_of
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows, Residuals
from slopewise.regression.model.stored_model import model_to_json
from slopewise.regression.model.update import updated
from slopewise.regression.remedies.trials import Remedy, find_remedies
from slopewise.regression.results import Comparison, Diagnosis, comparison_of, diagnosis_of
from slopewise.show.atomic import replacing
from slopewise.show.call import Call, recorded
from slopewise.show.document import Document
from slopewise.show.elements import Elements, Paragraph
from slopewise.show.numbers import counted, percent
from slopewise.show.report.contents import Contents
from slopewise.show.report.reported import as_row, report_path, rows_of
from slopewise.show.result import Result, ResultTable, described, titled
from slopewise.sources.arguments import names_of
from slopewise.sources.opening import open_source
from slopewise.spec.changes.leaving_out import without_rows
from slopewise.spec.dataset import Dataset
from slopewise.spec.formulas.lookup import coefficient_named, find_coefficient, term_named
from slopewise.spec.formulas.spelling import factor_text
from slopewise.spec.points import Points
from slopewise.typing import (
    Alternative,
    CoefficientFamily,
    DetectionMethod,
    Family,
    InverseMethod,
    Limits,
    MeanFamily,
    PairAdjustment,
    PathLike,
    PlotKind,
    PredictionFamily,
)

# Plots, worked solutions and reports are imported when asked for, which most fits never do.
if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIGURES = ("n", "n_dropped", "df_error", "sigma", "r_squared", "adj_r_squared", "aic", "bic")


class Fit(Result):
    """A fitted linear model. Print it for the summary."""

    _kind = "Regression report"

    __slots__ = ("_dataset", "_model")

    # Python would otherwise iterate by asking for fit[0], fit[1] and so on.
    __iter__ = None

    def __init__(self, model: Model, dataset: Dataset | None, call: Call) -> None:
        self._model, self._dataset, self._call = model, dataset, call

    def __contains__(self, term: object) -> bool:
        return find_coefficient(self._model.spec, term) is not None

    # The coefficients, the figures of the fit, and their tests.

    def __getitem__(self, term: str) -> Estimate:
        """The coefficient of a term."""
        return self._model.coefficient(coefficient_named(self._model.spec, term))

    @property
    def terms(self) -> tuple[str, ...]:
        """The names of the coefficients, in the order of ``coefficients()`` and ``vcov``."""
        return self._model.spec.coefficient_names

    @property
    def slope(self) -> Estimate:
        """b₁ = SCP_XY / SS_X, with standard error √(MSE / SS_X)."""
        self._model.require_one_term("slope")
        return self._model.coefficient(-1)

    @property
    def intercept(self) -> Estimate:
        """b₀ = Ȳ − b₁X̄."""
        self._model.require_one_intercept("intercept")
        if not self._model.spec.intercept:
            raise MissingAttributeError(
                "This model goes through the origin and has no intercept. Fit with ",
                Option("intercept", True),
                " to estimate one.",
            )
        return self._model.coefficient(0)

    @property
    def n(self) -> int:
        """The number of rows used."""
        return self._model.n

    @property
    def n_dropped(self) -> int:
        """The number of rows left out for a missing value or a weight of zero."""
        return self._model.n_dropped

    @property
    def df_error(self) -> int:
        """n − p, for p coefficients."""
        return self._model.df_error

    @property
    def sse(self) -> float:
        """Σw(Y − Ŷ)²."""
        return self._model.sse

    @property
    def ssr(self) -> float:
        """SSTO − SSE."""
        return self._model.ssr

    @property
    def ssto(self) -> float:
        """Σw(Y − Ȳ)², or ΣwY² without an intercept."""
        return self._model.ssto

    @property
    def mse(self) -> float:
        """SSE / (n − p)."""
        return self._model.mse

    @property
    def sigma(self) -> float:
        """s = √MSE."""
        return self._model.sigma

    @property
    def r(self) -> float:
        """√R², with the sign of the slope."""
        return self._model.r

    @property
    def r_squared(self) -> float:
        """SSR / SSTO. NaN without an intercept."""
        return self._model.r_squared

    @property
    def r_squared_uncentered(self) -> float:
        """1 − SSE / ΣwY², which R prints as R² when there is no intercept."""
        return self._model.r_squared_uncentered

    @property
    def adj_r_squared(self) -> float:
        """1 − MSE / (SSTO / (n − 1))."""
        return self._model.adj_r_squared

    @property
    def aic(self) -> float:
        """Akaike's criterion. As in R, σ counts as a parameter."""
        return self._model.information_criterion(2.0)

    @property
    def bic(self) -> float:
        """Schwarz's criterion. As in R, σ counts as a parameter."""
        return self._model.information_criterion(math.log(self.n))

    @property
    def vcov(self) -> Floats:
        """The estimated covariance matrix of the coefficients."""
        return self._model.vcov

    @property
    def sums(self) -> Sums:
        """A line's means, sums of squares and products, and standard deviations."""
        return coefficients.sums(self._model)

    @recorded
    def coefficients(
        self,
        *,
        level: float = 0.95,
        simultaneous: CoefficientFamily | None = None,
        standardized: bool = False,
    ) -> ResultTable:
        """A row for each term, with its t test against 0 and its interval.

        With ``simultaneous="bonferroni"`` the intervals hold together at ``level``. With
        ``standardized``, each is in standard deviations of the response per one of its column.
        """
        table = coefficients.coefficient_table(self._model, level, simultaneous)
        table = coefficients.standardized(self._model, table) if standardized else table
        title = f"Coefficients, with {percent(level)} confidence limits"
        title += " that hold together" * bool(simultaneous)
        return described(table, partial(titled, title), self._inputs)

    @recorded
    def statistics(self) -> ResultTable:
        """The figures by which models are compared, in one row. Only ``press`` needs the rows."""
        press = math.nan if self._fitted is None else influence.press(self._fitted)
        figures = {name: getattr(self, name) for name in _FIGURES if name != "n_dropped"}
        columns = {name: np.array([value]) for name, value in (figures | {"press": press}).items()}
        return described(result_table(columns), None, self._inputs)

    @recorded
    def bootstrap(self, runs: int = 9999, seed: int = 0, *, level: float = 0.95) -> ResultTable:
        """BCa limits for the coefficients, from resampled rows, or clusters if the fit has them.

        They assume neither normal errors nor constant variance, and need some 30 or more rows.

        >>> import slopewise as sw
        >>> table = sw.fit(sw.example("cars"), y="dist", x="speed").bootstrap()
        >>> [round(end, 1) for end in table.select("conf_low", "conf_high").row(1)]
        [3.2, 4.8]
        """
        found = bootstrap(self._rows("the bootstrap"), runs, seed, level)
        options = {"found": found, "runs": runs, "seed": seed, "level": level}
        return self._table(found.table, term_tables.bootstrap_document, **options)

    def sigma_interval(self, *, level: float = 0.95) -> Interval:
        """An interval for σ, from SSE/σ² ~ χ²(n − p). It leans heavily on normal errors."""
        return coefficients.sigma_interval(self._model, level)

    def anova(self, *, uncorrected: bool = False) -> pl.DataFrame:
        """The ANOVA table. ``uncorrected`` adds the correction for the mean, nȲ², and ΣY²."""
        return anova.anova_table(self._model, uncorrected=uncorrected)

    def expected_mean_squares(
        self, *, slope: float | Mapping[str, float] | None = None, sigma: float | None = None
    ) -> ExpectedMeanSquares:
        """E(MSR) = σ² + β₁²·SS_X and E(MSE) = σ², for a true slope and σ.

        The estimates stand in for any not given. With several terms, ``slope`` is a dict.
        """
        return anova.expected_mean_squares(self._model, slope, sigma)

    def f_test(self) -> Test:
        """The test that no term matters: F = MSR/MSE, or Wald's F with robust errors."""
        return anova.overall_f_test(self._model)

    @recorded
    def test(self, hypothesis: str | Mapping[str, float] | Any, values: Any = None) -> Comparison:
        """The general linear test of several coefficients together.

        Give a term's name, for its row of ``term_tests()``; or a dict of coefficients and their
        values under the null hypothesis; or a matrix C and the ``values`` d (or zeros) of Cβ = d.

        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("trees"), y="Girth", x="Volume")
        >>> round(fit.test({"Intercept": 8, "Volume": 0.2}).statistic, 2)
        15.98
        """
        model = self._model
        if isinstance(hypothesis, str) and values is None:
            term = term_named(model.spec, hypothesis)
            return comparison_of(term_test(model, term), *without_term(model.spec, term))
        test = hypotheses.test_coefficients(model, hypothesis, values)
        return comparison_of(test, hypothesis_in_words(hypothesis), formula_of(model.spec))

    # Whole terms, and combinations of coefficients.

    @recorded
    def term_tests(self, *, sequential: bool = False) -> ResultTable:
        """The F test of each term, after all others but those that contain it: type II.

        If ``sequential``, each is tested after those before it: type I, as in R's ``anova``. With
        robust errors the statistic is Wald's F. ``partial_r_squared`` is ss/(ss + SSE), and ``vif``
        is Fox and Monette's generalised variance inflation factor.

        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("penguins"), "mass ~ flipper * species")
        >>> fit.term_tests().select("term", "df").rows()
        [('flipper', 1), ('species', 2), ('flipper:species', 2)]
        """
        table = term_table(self._model, sequential=sequential)
        return self._table(table, term_tables.term_tests_document, sequential=sequential)

    def estimate(self, combination: Combination) -> Estimate:
        """A linear combination of the coefficients, such as ``{"a": 1, "b": -1}``."""
        return linear_combination(self._model, combination)

    def ratio(self, numerator: Combination, denominator: Combination) -> Ratio:
        """The ratio of two coefficients, or of two combinations, with Fieller's interval.

        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> [round(end, 2) for end in fit.ratio({"Intercept": -1}, "speed").interval()]
        [1.27, 6.64]
        """
        return ratio_of(self._model, numerator, denominator)

    @recorded
    def means(self, category: str | Sequence[str], *, level: float = 0.95) -> ResultTable:
        """The fitted mean of each level, or of each combination of several categories' levels.

        Numbers are at their unweighted means, and the levels of other categories count equally.
        """
        levels = Combinations.of(self._model.spec, category)
        table = marginal.means_table(self._model, levels, level)
        return self._table(table, term_tables.means_document, by=levels.names, level=level)

    @recorded
    def differences(
        self,
        category: str | Sequence[str],
        *,
        adjust: PairAdjustment = "tukey",
        level: float = 0.95,
    ) -> ResultTable:
        """The difference of every two of ``means``, as first − second. The limits hold together."""
        levels = Combinations.of(self._model.spec, category)
        table = marginal.differences_table(self._model, levels, level, adjust)
        options = {"by": levels.names, "level": level, "adjust": adjust}
        return self._table(table, term_tables.differences_document, **options)

    @recorded
    def slopes(
        self, variable: str, *, by: str | Sequence[str] = (), level: float = 0.95
    ) -> ResultTable:
        """The slope of ``means`` along a variable, in each level of ``by``, at its mean.

        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("penguins"), "mass ~ flipper * species")
        >>> fit.slopes("flipper", by="species")["estimate"].round(1).to_list()
        [32.8, 34.6, 54.6]
        """
        spec = self._model.spec
        along, levels = marginal.slope_along(spec, variable), Combinations.of(spec, by)
        table = marginal.slopes_table(self._model, along, levels, level)
        options = {"along": factor_text(along, quoted=False), "by": levels.names, "level": level}
        return self._table(table, term_tables.slopes_document, **options)

    # New points.

    @recorded
    def mean_response(
        self,
        at: Any = None,
        *,
        level: float = 0.95,
        alternative: Alternative = "two-sided",
        simultaneous: MeanFamily | None = None,
        back_transform: bool = False,
    ) -> ResultTable:
        """Confidence intervals for the mean of Y at each point.

        ``at`` is a value or a sequence where there is one predictor, and otherwise a dict or a
        frame. It is in the data's own units. ``simultaneous`` makes all the intervals hold
        together.

        With a transformed response, a column ``scale`` says which scale the results are on. With
        ``back_transform`` that is the original one, where they describe the median, not the mean.
        """
        points = prediction.points_at(self._model, at)
        return self._at(points, None, level, alternative, simultaneous, back_transform)

    @recorded
    def predict(
        self,
        at: Any = None,
        *,
        level: float = 0.95,
        alternative: Alternative = "two-sided",
        simultaneous: PredictionFamily | None = None,
        m: float = 1,
        weights: Any = None,
        at_std_error: Any = None,
        back_transform: bool = False,
    ) -> ResultTable:
        """Prediction intervals for a new observation at each point, or for the mean of ``m``.

        A weighted fit needs the ``weights`` of the new observations, unless it has a rule.
        ``at_std_error`` widens a line's intervals for an x that is itself a forecast. The other
        options are those of ``mean_response``.

        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> [round(end, 1) for end in fit.predict(21).select("conf_low", "conf_high").row(0)]
        [33.4, 96.6]
        """
        points = prediction.points_at(self._model, at)
        new = {"m": m, "weights": weights, "at_std_error": at_std_error}
        return self._at(points, new, level, alternative, simultaneous, back_transform)

    @recorded
    def band(
        self, at: Any = None, *, level: float = 0.95, back_transform: bool = False
    ) -> ResultTable:
        """The Working-Hotelling band, which holds the whole true line: W² = p·F(1 − α; p, n − p).

        Without ``at`` it is given on a grid over the range of the predictor.
        """
        model = self._model
        points = prediction.grid(model) if at is None else prediction.points_at(model, at)
        return self._at(points, None, level, "two-sided", "working-hotelling", back_transform)

    @recorded
    def inverse_predict(
        self,
        y: Any,
        *,
        level: float = 0.95,
        m: Any = 1,
        weights: Any = None,
        method: InverseMethod = "inversion",
        alternative: Alternative = "two-sided",
        column: str | None = None,
        id: str | None = None,
    ) -> ResultTable:
        """Estimate the x behind each measured y, as (y − b₀)/b₁. It assumes what ``predict`` does.

        The fit may also be a parabola, or be in a transformation of x such as its logarithm.

        Parameters
        ----------
        y
            A value, a sequence, or a frame or file with the response's column. It is in the
            data's own units, even if the response is transformed.
        m
            How many readings each y is the mean of, on the model's scale: one number, or one each.
            With ``math.inf``, the result is the x at which the line itself reaches y.
        weights
            The weight of one reading, which a weighted fit needs unless it has a rule.
        method
            ``"inversion"`` (Fieller's) gives every x whose prediction interval holds y.
            ``"wald"`` gives estimate ± t·std_error, which is good only if the slope is precise.
        alternative
            ``"greater"`` gives a lower bound alone, and ``"less"`` an upper.
        column
            The column of y in a frame or a file, if it is not named as the response.
        id
            Its column of names. Rows that share one are replicates, which are averaged.

        Returns
        -------
        A row for each y. ``interval_kind`` is ``"bounded"``, or else the slope is too uncertain
        for that: ``"whole line"``, or ``"two rays"`` for x ≥ conf_low or x ≤ conf_high. It is
        ``"one ray"`` for a bound, or where a curve turns before one limit is reached.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> found = fit.inverse_predict(50).select("estimate", "conf_low", "conf_high")
        >>> [round(value, 1) for value in found.row(0)]
        [17.2, 9.1, 25.4]
        """
        model = self._model
        options: dict[str, Any] = {"level": level, "method": method, "alternative": alternative}
        if id is None:
            table = inverse.inverse_predict(model, y, column, m=m, weights=weights, **options)
        else:
            table = inverse.inverse_predict_samples(
                model, y, column, id, m=m, weights=weights, **options
            )
        is_constant = np.ndim(m) == 0 and (id is None or m == math.inf)
        return self._table(table, calibration_document, m=m if is_constant else None, **options)

    @recorded
    def detection_limits(
        self,
        method: DetectionMethod = "din",
        *,
        alpha: float = 0.05,
        beta: float = 0.05,
        k: float = 3,
        m: int = 1,
    ) -> ResultTable:
        """The limits of decision, detection and quantitation of an unweighted calibration line.

        A blank exceeds the first with probability ``alpha``, and an amount at the second falls
        below the first with probability ``beta``. At the third, the interval is ±1/``k`` of the
        amount. ``m`` is the number of readings of a sample. The methods are DIN 32645's sum of two
        t, ISO 11843-2's noncentral t, the prediction ``"band"``, and ICH Q2's 3.3 and 10 s/b₁.

        >>> import slopewise as sw
        >>> fit = sw.fit(x=[0, 1, 2, 3, 4, 5], y=[0.1, 2.0, 4.3, 5.9, 8.1, 10.0])
        >>> fit.detection_limits()["x"].round(2).to_list()
        [0.2, 0.39, 0.72]
        """
        table = detection.detection_limits(self._model, self._fitted, method, alpha, beta, k, m)
        rates = {"method": method, "alpha": alpha, "beta": beta, "k": k, "m": m}
        return self._table(table, detection_document, **rates)

    # The rows, and what they say about the assumptions.

    def fitted(self) -> Floats:
        """Ŷ for each row used."""
        return self._for_each_row("fitted values", lambda rows: rows.fitted)

    def residuals(self) -> Floats:
        """Y − Ŷ for each row used, not multiplied by any weight."""
        return self._for_each_row("residuals", lambda rows: rows.raw)

    @recorded
    def diagnostics(self, keep: str | Sequence[str] = ()) -> ResultTable:
        """Each row's residuals, leverage and influence. Null where undefined, as at leverage 1.

        After them come a file's ``line``, the model's variables, and any columns named in ``keep``.
        ``studentized_internal`` is what R and Minitab call the standardized residual, and
        ``studentized_deleted`` is R's ``rstudent``.
        """
        parts = list(self.iter_diagnostics(keep))
        return described(
            pl.concat(parts, how="vertical_relaxed", rechunk=False), None, self._inputs
        )

    def iter_diagnostics(self, keep: str | Sequence[str] = ()) -> Iterator[ResultTable]:
        """The table of ``diagnostics()`` in consecutive parts, for data larger than memory."""
        parts = influence.diagnostics_batches(self._rows("diagnostics"), names_of("keep", keep))
        return (described(part, None, self._inputs) for part in parts)

    @recorded
    def unusual(self, limit: int = 20, keep: str | Sequence[str] = ()) -> ResultTable:
        """The rows of ``diagnostics()`` that stand out, the most influential first, and why."""
        table = influence.unusual_table(self._rows("unusual rows"), limit, names_of("keep", keep))
        return described(table, None, self._inputs)

    @recorded
    def check(self, order_by: Any = None) -> ResultTable:
        """Six checks of the assumptions, each with a verdict and a finding in plain words.

        Independence is judged in row order, or in that of ``order_by``: a column's name, or values.

        >>> import slopewise as sw
        >>> checks = sw.fit(sw.example("anscombe"), y="y2", x="x2").check()
        >>> checks.filter("concern")["check"].to_list()
        ['linearity']
        """
        table = findings_of(self._rows("the checks").held(), order_by).table()
        return described(table, None, self._inputs)

    @recorded
    def remedies(self) -> ResultTable:
        """What helps with the concerns of ``check()``, best first, each fitted and checked.

        The candidates are each variable's logarithm, root and reciprocal, a square or a cube, the
        weights 1/x and 1/x², and leaving out the stray rows. Robust errors come after these.

        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("anscombe"), y="y2", x="x2")
        >>> fit.remedies().select("formula", "concerns_left").row(0)
        ('y2 ~ x2 + I(x2**2)', [])
        """
        return described(remedy_table(self._remedies()), table_elements, self._inputs)

    def remedied(self, index: int = 0) -> "Fit":
        """The fit of that row of ``remedies()``."""
        require_count("index", index, least=0)
        if index >= len(remedies := self._remedies()):
            raise SlopewiseError(
                f"There is no remedy {index}: remedies() has {counted(len(remedies), 'row')}."
            )
        fitted = remedies[index].fit()
        dataset = replace(fitted.dataset, table=self._rows("the remedies").dataset.table)
        return Fit(fitted.model, dataset, self._call.then("remedied", index))

    def without(self, rows: int | Iterable[int]) -> "Fit":
        """The fit without these rows, numbered from 0 as in ``diagnostics()``.

        The other rows keep their numbers, and these are counted in ``n_dropped``.

        >>> import slopewise as sw
        >>> round(sw.fit(sw.example("anscombe"), y="y3", x="x3").without([2]).slope.estimate, 4)
        0.3454
        """
        old = self._rows("leaving rows out")
        dataset = without_rows(old.dataset, rows, self.n + self.n_dropped)
        fitted = with_errors_of(FittedRows.of(dataset), self._model.covariance)
        added = sorted({*dataset.left_out} - {*old.dataset.left_out})
        return Fit(fitted.model, dataset, self._call.then("without", added))

    def curvature_test(self) -> Test:
        """The F test of adding the next power of x; with several terms, of adding squares."""
        return linearity.curvature_test(self._rows("a test of curvature"))

    def lack_of_fit(self) -> Test:
        """F = MSLF/MSPE, where the predictors repeat. ``sse_full`` is the pure error."""
        return lack_of_fit(self._rows("a test of lack of fit"))

    def breusch_pagan(self, *, studentized: bool = True) -> Test:
        """Test whether the variance changes with the terms.

        Koenker's studentized form, nR², holds for any errors. The original form, which textbooks
        give, needs normal ones.
        """
        return spread.breusch_pagan(self._rows("the Breusch-Pagan test"), studentized=studentized)

    def brown_forsythe(self) -> Test:
        """The t test of the spread in rows with x up to its median against that in the rest.

        With several predictors the rows are split by their fitted values.
        """
        return spread.brown_forsythe(self._rows("the Brown-Forsythe test"))

    def durbin_watson(self, *, alternative: Alternative = "greater", order_by: Any = None) -> Test:
        """Test for correlation between neighbouring errors: by default, positive correlation."""
        return independence.durbin_watson(
            self._rows("the Durbin-Watson test"), alternative, order_by
        )

    def normality_test(self) -> Test:
        """Shapiro and Francia's test of the residuals; above 5,000 rows, Jarque and Bera's.

        The first's statistic is the squared correlation of the normal probability plot.
        """
        return normality.normality_test(self._rows("a test of normality"))

    def outlier_test(self) -> Test:
        """The t test of the largest deleted residual, with Bonferroni's allowance for all n."""
        return outliers.outlier_test(self._rows("the outlier test"))

    def box_cox(self) -> BoxCox:
        """The power of the response under which this model is most likely, with its interval."""
        return box_cox(self._rows("Box-Cox"))

    @recorded
    def diagnose(
        self, order_by: Any = None, *, limit: int = 20, every_row: bool = True
    ) -> Diagnosis:
        """The checks, the named tests that apply, and the ``limit`` most unusual rows.

        With ``every_row``, a fit of up to 200 rows also lists them all.
        """
        return diagnosis_of(self._rows("the checks").held(), order_by, limit, every_row=every_row)

    # Keeping it, and adding to it.

    def save(self, path: PathLike) -> Path:
        """Write the model as one JSON file that holds no rows, for ``load``, and give its path."""
        with replacing(path, inputs=self._inputs) as scratch:
            scratch.write_text(model_to_json(self._model), "utf-8")
        return Path(path)

    def update(self, data: Any) -> "Fit":
        """The fit of the old rows and these, without reading the old ones. It holds no rows.

        ``data`` is anything that ``fit`` takes, with columns of the same names. A new level of a
        category, robust errors, ``center()`` and ``scale()`` are refused.

        >>> import slopewise as sw
        >>> cars = sw.example("cars")
        >>> fit = sw.fit(cars[:30], y="dist", x="speed").update(cars[30:])
        >>> fit.n, round(fit.slope.estimate, 4)
        (50, 3.9324)
        """
        source = open_source(data)
        return Fit(updated(self._model, source), None, self._call.updated(source))

    # Showing it.

    @property
    def call(self) -> str:
        """The Python that made this fit. Data that was in memory is called ``data``."""
        return self._call.code

    def summary(
        self,
        *,
        level: float = 0.95,
        simultaneous: CoefficientFamily | None = None,
        checks: bool | None = None,
        null: float | None = None,
        alternative: Alternative = "two-sided",
        alpha: float | None = None,
    ) -> Document:
        """What printing the fit shows, with its options.

        Unless ``checks`` says otherwise, it has the checks only where they cost no pass over large
        data. ``null``, ``alternative`` or ``alpha`` adds that test of a line's slope.
        """
        findings, slope = self._findings(checks), self._slope_test(level, null, alternative, alpha)
        verdicts: Elements = []
        if findings is not None:
            verdicts = findings.elements() + remedy_elements(
                findings, find_remedies(findings.assessment)
            )
        elements = fit_document(
            self._model,
            self._fitted,
            level,
            checks=verdicts,
            simultaneous=simultaneous,
            slope=slope,
        )
        if checks is None and findings is None and self._dataset is not None:
            elements.append(UNCHECKED)
        return Document(elements)

    def to_dict(
        self,
        *,
        level: float = 0.95,
        simultaneous: CoefficientFamily | None = None,
        checks: bool | None = None,
        null: float | None = None,
        alternative: Alternative = "two-sided",
        alpha: float | None = None,
    ) -> dict[str, Any]:
        """The figures of ``summary`` as plain data, in which a table is a list of its rows."""
        findings, slope = self._findings(checks), self._slope_test(level, null, alternative, alpha)
        remedies = [] if findings is None else find_remedies(findings.assessment)
        found = {
            **{name: getattr(self, name) for name in _FIGURES},
            "variables": variables_of(self._model),
            "level": level,
            "coefficients": self.coefficients(level=level, simultaneous=simultaneous).to_dicts(),
            "term_tests": self.term_tests().to_dicts(),
            "anova": self.anova().to_dicts(),
            "checks": [] if findings is None else findings.table().to_dicts(),
            "remedies": remedy_table(remedies).to_dicts(),
        }
        if slope is not None:
            found |= {
                "slope_test": slope.test.to_dict(),
                "slope_interval": slope.interval.to_dict(),
            }
        return found

    def plot(
        self,
        kind: PlotKind = "fit",
        *,
        term: str | None = None,
        by: str | None = None,
        limits: Limits | Literal["none"] | Sequence[Limits] | None = None,
        ax: Any = None,
        level: float = 0.95,
        path: PathLike | None = None,
    ) -> "Figure":
        """Draw on ``ax`` or on a new figure, and save it to any ``path`` (PNG, SVG or PDF).

        - ``"fit"``: the data, the line, and those of its ``"confidence"`` limits, ``"band"`` and
          ``"prediction"`` limits that ``limits`` names: by default all, and none for ``[]``. With
          several numbers or categories it is the observed against the fitted values.
        - ``"effect"``: the fitted mean along the predictor ``term``, with a line for each level
          of ``by``, its ``limits``, and the partial residuals.
        - ``"added-variable"``: what each slope's column, or those of ``term``, adds to the rest.
        - ``"diagnostics"``: on five axes, what ``"residuals"``, ``"normal"``,
          ``"scale-location"``, ``"leverage"`` and ``"order"`` each draw alone. With ``term``,
          the residuals are drawn against that predictor.
        - ``"region"``: the joint confidence region of the intercept and the slope.
        - ``"box-cox"``: the profile likelihood of powers of the response.

        More than 5,000 rows are drawn as their density, with the unusual ones as points.

        >>> import slopewise as sw
        >>> figure = sw.fit(sw.example("trees"), y="Girth", x="Volume").plot()
        >>> figure.axes[0].get_title("left")
        'Girth = 7.67786 + 0.184632 Volume'
        """
        from slopewise.regression.display.plots.by_kind import PlotRequest, plot_fit
        from slopewise.show.plots.canvas import drawn

        request, rows = PlotRequest(kind, level, term, by, limits), partial(self._rows, "a plot")
        draw = partial(plot_fit, self._model, rows, self._dataset is not None, request, ax)
        return drawn(draw, ax, path, self._inputs)

    @recorded
    def explain(
        self,
        at: Any = None,
        *,
        level: float = 0.95,
        alpha: float | None = None,
        null: float = 0,
        alternative: Alternative = "two-sided",
        m: int = 1,
        weights: Any = None,
        step: int | str | None = None,
    ) -> Document:
        """The worked solution: each formula, the formula with its numbers put in, and the result.

        ``null`` and ``alternative`` are for the test of each slope, and ``alpha`` is 1 − ``level``
        unless given. ``at`` adds the mean response, a prediction and the band at those points,
        with ``m`` and ``weights`` as in ``predict``. ``step`` gives one part alone, by its number
        or by words of its title.

        >>> import slopewise as sw
        >>> fit = sw.fit_summary(n=10, mean_x=1, mean_y=14.2, ss_x=10, ss_y=177.6, scp_xy=40)
        >>> "b₁ = SCP_XY / SS_X = 40 / 10 = 4" in str(fit.explain())
        True
        """
        from slopewise.regression.display.worked.figures import Question
        from slopewise.regression.display.worked.solution import fit_solution
        from slopewise.show.worked.steps import one_step

        alpha = alpha_of(level) if alpha is None else alpha
        require_probability("alpha", alpha)
        require_count("m", m)
        question = Question(
            level=level,
            alpha=alpha,
            null=null,
            alternative=alternative,
            at=at,
            m=m,
            weights=weights,
        )
        return one_step(fit_solution(self._model, question, self._fitted), step)

    def report(  # type: ignore[override]
        self,
        path: PathLike,
        *,
        at: Any = None,
        level: float = 0.95,
        weights: Any = None,
        call: str | None = None,
        spell: Spelling = str,
    ) -> Path:
        """Write the whole analysis as ``.html``, ``.docx``, ``.xlsx``, ``.md`` or ``.tex``.

        ``at`` adds mean responses and predictions, with ``weights`` as in ``predict``. The report
        ends with the Python that makes it again, or with ``call`` if that is given. ``spell``
        writes each option that it advises.

        >>> import tempfile
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("trees"), y="Girth", x="Volume")
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     fit.report(f"{folder}/trees.html", at=[20, 40]).name
        'trees.html'
        """
        from slopewise.regression.display.report.analysis import Analysis
        from slopewise.regression.display.worked.figures import Question

        target, model = report_path(path), self._model
        question = Question(level=level, alpha=alpha_of(level), at=at, weights=weights)
        if call is None:
            points = None if at is None else prediction.points_at(model, at)
            call = self._call.with_report(target.name, points, level, weights)
        analysis = Analysis(model, self._fitted and self._fitted.held(), question, spell)
        analysis.notes += [Paragraph(self._call.left_out)] if self._call.left_out else []
        contents = Contents(self._kind, analysis.title, [], self._call.source, call, self._tables)
        if (ending := target.suffix.lower()) not in (".html", ".htm"):
            parts = analysis.parts(is_worked=ending != ".xlsx")
            return self._write(target, contents._replace(parts=parts))
        from slopewise.regression.display.report.page import report_html

        with replacing(path, inputs=self._inputs) as scratch:
            scratch.write_text(report_html(analysis, contents), "utf-8")
        return target

    def brief(self, *, level: float = 0.95) -> Document:
        """The answer in a few sentences, and the checks where they cost no pass over large data."""
        from slopewise.regression.display.report.verdict import brief_document

        return Document(
            brief_document(self._model, self._findings(None), level, self._dataset is not None)
        )

    def apa(self, term: str | None = None, *, level: float = 0.95) -> str:
        """The slope, or the coefficient of ``term``, as a paper reports it.

        With several terms and none named, it is R² and the overall F test.

        >>> import slopewise as sw
        >>> sw.fit(sw.example("trees"), y="Girth", x="Volume").apa()
        'b = 0.18, 95% CI [0.17, 0.20], t(29) = 20.48, p < .001'
        """
        model = self._model
        if term is None and model.df_regression > 1:
            share = "" if math.isnan(model.r_squared) else f"R² = {bounded(model.r_squared, 2)}, "
            return share + self.f_test().apa()
        found = model.coefficient(-1) if term is None else self[term]
        low, high = found.interval(level=level)
        size = apa_estimate("b" if model.df_regression else "M", found.estimate, low, high, level)
        return f"{size}, {found.test().apa()}"

    def _tables(self) -> dict[str, pl.DataFrame | None]:
        figures = as_row({name: getattr(self, name) for name in _FIGURES})
        return {"Figures": figures, **rows_of(self._dataset, self.n)}

    @property
    def _inputs(self) -> tuple[Path, ...]:
        return self._call.inputs

    @property
    def _fitted(self) -> FittedRows | None:
        return None if self._dataset is None else FittedRows(self._model, self._dataset)

    def _rows(self, purpose: str) -> FittedRows:
        if (fitted := self._fitted) is not None:
            return fitted
        why = (
            "is from summary figures"
            if self._model.is_from_figures
            else "was saved or updated without them"
        )
        raise SlopewiseError(
            f"The rows are needed for {purpose}, and this fit {why}. Use sw.fit on the data."
        )

    def _at(
        self,
        points: Points,
        new: dict[str, Any] | None,
        level: float,
        alternative: Alternative,
        simultaneous: Family | None,
        back_transform: bool,
    ) -> ResultTable:
        """Predictions of the observations that ``new`` describes, or else mean responses."""
        options: dict[str, Any] = {
            "level": level,
            "alternative": alternative,
            "simultaneous": simultaneous,
            "back_transform": back_transform,
        }
        if new is None:
            table, m = prediction.mean_response(self._model, points, **options), None
        else:
            table, m = prediction.predict(self._model, points, **new, **options), new["m"]
        return self._table(table, prediction_document, m=m, **options)

    def _table(
        self, table: pl.DataFrame, describe: Callable[..., Elements], **options: Any
    ) -> ResultTable:
        return described(table, partial(describe, model=self._model, **options), self._inputs)

    def _for_each_row(self, purpose: str, measure: Callable[[Residuals], Floats]) -> Floats:
        fitted = self._rows(purpose)
        fitted.require_positions(purpose)
        return fitted.gather(purpose, measure)

    def _findings(self, wanted: bool | None) -> Findings | None:
        if wanted is None:
            wanted = self._fitted is not None and self._fitted.is_at_hand
        return findings_of(self._rows("the checks").held()) if wanted else None

    def _remedies(self) -> list[Remedy]:
        return find_remedies(assess(self._rows("the remedies").held()))

    def _slope_test(
        self, level: float, null: float | None, alternative: Alternative, alpha: float | None
    ) -> SlopeTest | None:
        if null is None and alternative == "two-sided" and alpha is None:
            return None
        return SlopeTest(
            self.slope.test(null or 0, alternative=alternative),
            self.slope.interval(level=level, alternative=alternative),
            alpha or 1 - level,
        )
