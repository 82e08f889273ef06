"""The curves of a run, and what each gives for the standards, controls, blanks and samples."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from slopewise.errors import SlopewiseError
from slopewise.inference.result_table import result_table
from slopewise.lab.calibration.curve import RULES, Rule, StandardCurve, Weighting, weightings
from slopewise.numerics.arrays import Booleans, Floats
from slopewise.regression.estimates.prediction import mean_at
from slopewise.spec.points import read_points

OK = "ok"
_SLACK = 1e-9  # so that rounding fails no value that is exactly at a limit


class Settings(NamedTuple):
    names: tuple[str, str]
    """Of x and y."""
    weights: Rule | Literal["auto"]
    degree: int
    level: float
    tolerance: float
    lowest_tolerance: float


class Analyte(NamedTuple):
    tried: list[Weighting]
    curve: StandardCurve | None
    status: str
    """``OK``, or why there is no curve."""

    @staticmethod
    def of(x: Floats, y: Floats, dilutions: Floats, settings: Settings) -> "Analyte":
        """From its standards that have both an amount and a reading."""
        rules = tuple(
            dict.fromkeys([*RULES, None if settings.weights == "auto" else settings.weights])
        )
        tried = weightings(settings.names, x, y, settings.degree, rules)
        rule = settings.weights
        rule = min(tried, key=lambda each: each.deviance).rule if rule == "auto" else rule
        used = (x > 0) | (rule is None)
        try:
            _require_standards(x, dilutions, used, settings)
            curve = StandardCurve.of(
                settings.names, x[used], y[used], rule, settings.degree, settings.level
            )
        except SlopewiseError as refusal:
            return Analyte(tried, None, str(refusal))
        return Analyte(tried, curve, OK)


class Run(NamedTuple):
    settings: Settings
    keys: pl.DataFrame
    analytes: list[Analyte]
    rows: pl.DataFrame
    """The readings, each with its ``amount`` before dilution, and the range of its standards."""

    @staticmethod
    def of(keys: pl.DataFrame, rows: pl.DataFrame, settings: Settings) -> "Run":
        rows = rows.sort("curve", maintain_order=True)
        x, y, dilutions = rows["x", "y", "dilution"].to_numpy().T
        is_standard = (rows["role"] == "standard").to_numpy() & ~np.isnan(x + y)
        analytes, found = [], np.full((3, len(rows)), np.nan)
        for span in _spans(rows, max(len(keys), 1)):
            own = is_standard[span]
            analytes.append(Analyte.of(x[span][own], y[span][own], dilutions[span][own], settings))
            if (curve := analytes[-1].curve) is not None:
                levels = x[span][own & (x[span] > 0)]
                found[0, span], found[1:, span] = (
                    curve.amounts(y[span])[0],
                    [[levels.min()], [levels.max()]],
                )
        is_weighted = np.array([bool(each.curve and each.curve.rule) for each in analytes])
        is_blank = (pl.col("role") == "standard") & (pl.col("x") == 0) & is_weighted[rows["curve"]]
        rows = rows.with_columns(
            *(
                pl.Series(n, v, nan_to_null=True)
                for n, v in zip(("amount", "lowest", "highest"), found, strict=True)
            ),
            role=pl.when(is_blank).then(pl.lit("blank")).otherwise("role"),
        )
        return Run(settings, keys, analytes, rows)

    def take(self, curve: int) -> "Run":
        rows = self.rows.filter(curve=curve).with_columns(curve=pl.lit(0, pl.Int64))
        return Run(self.settings, self.keys[curve : curve + 1], [self.analytes[curve]], rows)

    def keyed(self, table: pl.DataFrame) -> pl.DataFrame:
        """With the keys in place of the column ``curve``."""
        keys = [key.gather(table["curve"]) for key in self.keys]
        return result_table(table.drop("curve").to_dict(), keys)

    def curves(self) -> pl.DataFrame:
        names = ["intercept", "slope", "square"][: self.settings.degree + 1]
        schema: dict[str, Any] = {"curve": pl.Int64, "weights": pl.String, "n": pl.Int64}
        schema |= dict.fromkeys([*names, "sigma", "r_squared"], pl.Float64)
        rows = []
        for i, (_, curve, status) in enumerate(self.analytes):
            row: dict[str, Any] = {"curve": i, "status": status}
            if curve is not None:
                model = curve.fitted.model
                row |= dict(zip(names, model.estimates.tolist(), strict=True))
                row |= {name: getattr(model, name) for name in ("n", "sigma", "r_squared")}
                row |= {
                    "weights": str(curve.rule or "none"),
                    "concerns": ", ".join(curve.concerns()),
                }
            rows.append(row)
        return pl.DataFrame(rows, schema | {"concerns": pl.String, "status": pl.String})

    def weightings(self) -> pl.DataFrame:
        rows = [
            (
                i,
                str(tried.rule or "none"),
                tried.sum_abs_error,
                tried.rse,
                bool(each.curve and each.curve.rule == tried.rule),
            )
            for i, each in enumerate(self.analytes)
            for tried in each.tried
        ]
        names = ["curve", "weights", "sum_abs_error", "rse", "chosen"]
        return pl.DataFrame(rows, names, orient="row").fill_nan(None)

    def judged(self, role: str) -> pl.DataFrame:
        """The readings of a role, each with its own bias, and whether that is too great."""
        nominal, settings = pl.col("x"), self.settings
        is_lowest = nominal <= pl.col("lowest") * (1 + _SLACK)
        was_read = pl.any_horizontal(pl.col("y", "written").is_not_null())
        rows = self.rows.filter(role=role).with_columns(
            allowed=pl.when(is_lowest)
            .then(settings.lowest_tolerance)
            .otherwise(settings.tolerance),
            bias_percent=100 * (pl.col("amount") * pl.col("dilution") / nominal - 1),
        )
        is_within = (pl.col("bias_percent").abs() <= pl.col("allowed") + _SLACK).fill_null(False)
        is_judged = (nominal > 0) & pl.col("lowest").is_not_null() & was_read
        return rows.with_columns(is_outside=pl.when(is_judged).then(~is_within))

    def faults(self) -> dict[int, str]:
        """Why each curve that ICH M10 would reject is rejected.

        It asks that 75% of the standards be within the tolerance, and two thirds of the controls
        with half at each level.
        """
        outside = pl.col("is_outside").mean()
        standards = (
            self.recoveries("standard").group_by("curve").agg(pl.col("passes").mean() < 0.75)
        )
        controls = (
            self.judged("control")
            .with_columns(at_its_level=outside.over("curve", "x"))
            .group_by("curve")
            .agg(fails=(outside > 1 / 3 + _SLACK) | (pl.col("at_its_level") > 0.5).any())
        )
        return dict.fromkeys(controls.filter("fails")["curve"], "controls fail") | dict.fromkeys(
            standards.filter("passes")["curve"], "standards fail"
        )

    def recoveries(self, role: str) -> pl.DataFrame:
        """The standards or the controls, by their nominal amounts."""
        amount, nominal = pl.col("amount") * pl.col("dilution"), pl.col("nominal")
        levels = (
            self.judged(role)
            .group_by("curve", nominal="x", name=pl.when(pl.col("x").is_null()).then("id"))
            .agg(
                readings=pl.col("y").count().cast(pl.Int64),
                estimate=amount.mean(),
                cv_percent=_cv(amount),
                is_whole=(
                    amount.is_not_null() | pl.all_horizontal(pl.col("y", "written").is_null())
                ).all(),
                was_read=pl.any_horizontal(pl.col("y", "written").is_not_null()).any(),
                lowest=pl.col("lowest").first(),
                allowed=pl.col("allowed").first(),
            )
        )
        bias = pl.when(nominal > 0).then(100 * (pl.col("estimate") / nominal - 1))
        is_judged = (nominal > 0) & pl.col("lowest").is_not_null() & pl.col("was_read")
        worst = pl.max_horizontal(bias.abs(), "cv_percent")
        passes = (worst <= pl.col("allowed") + _SLACK).fill_null(False) & pl.col("is_whole")
        return levels.sort("curve", "nominal", "name", nulls_last=True).select(
            *("curve", "nominal", "readings", "estimate"),
            bias_percent=bias,
            cv_percent=pl.when(nominal.fill_null(1) > 0).then("cv_percent"),
            passes=pl.when(is_judged).then(passes),
        )

    def blanks(self) -> pl.DataFrame:
        return (
            self.rows.filter(role="blank")
            .group_by("curve", "id", maintain_order=True)
            .agg(
                readings=pl.col("y").count().cast(pl.Int64),
                y=pl.col("y").mean(),
                estimate=pl.col("amount").mean(),
                percent_of_lowest=100 * (pl.col("amount") / pl.col("lowest")).mean(),
            )
        )

    def samples(self) -> pl.DataFrame:
        """Readings are averaged only if they share both a name and a dilution."""
        table = (
            self.rows.filter(role="sample")
            .group_by("curve", "id", "dilution", maintain_order=True)
            .agg(
                pl.col("y").mean(),
                pl.col("lowest", "highest").first(),
                readings=pl.col("y").count().cast(pl.Int64),
                cv_percent=_cv(pl.col("amount")),
                written=pl.col("written").drop_nulls().first(),
            )
        )
        y, counts, *ends = table["y", "readings", "lowest", "highest"].to_numpy().T
        # The mean of the readings that were high enough to be written would be too high.
        y = np.where(table["written"].is_null(), y, np.nan)
        found, statuses = np.full((3, len(table)), np.nan), []
        for analyte, span in zip(self.analytes, _spans(table, len(self.analytes)), strict=True):
            if analyte.curve is not None and span.start < span.stop:
                found[:, span] = analyte.curve.amounts(y[span], np.maximum(counts[span], 1))
                sides = _sides(
                    analyte.curve, y[span], found[0, span], [end[span.start] for end in ends]
                )
                statuses += sides.tolist()
            else:
                statuses += ["no curve"] * (span.stop - span.start)
        fault = table["curve"].replace_strict(self.faults(), default=None, return_dtype=pl.String)
        side, is_apart = (
            pl.Series(statuses, dtype=pl.String),
            pl.col("cv_percent") > self.settings.tolerance,
        )
        notes = [
            pl.when(pl.col("written").is_not_null())
            .then("written as " + pl.col("written"))
            .when(side != OK)
            .then(side),
            pl.when((side == OK) & pl.Series(np.isinf(found[1:]).any(axis=0)))
            .then(pl.lit("curve too uncertain"))
            .when(pl.Series(~np.isnan(found[0])) & fault.is_not_null())
            .then(fault)
            .when((side == OK) & self._are_beside_failures(table["curve"], found[0]))
            .then(pl.lit("next to a failed standard")),
            pl.when(is_apart & (side != "below range")).then(pl.lit("replicates disagree")),
        ]
        amounts = found * table["dilution"].to_numpy()
        return table.select(
            *("curve", "id", "readings", "cv_percent", "dilution"),
            *(
                pl.Series(n, v, nan_to_null=True)
                for n, v in zip(("estimate", "conf_low", "conf_high"), amounts, strict=True)
            ),
            status=pl.concat_str(notes, separator="; ", ignore_nulls=True).replace("", OK),
        )

    def _are_beside_failures(self, curves: pl.Series, amounts: Floats) -> pl.Series:
        """Whether the standard just below each amount fails, or the one just above."""
        levels = self.recoveries("standard").drop_nulls("passes")
        found = np.zeros(len(amounts), bool)
        for (curve,), own in levels.filter((~pl.col("passes")).any().over("curve")).group_by(
            "curve"
        ):
            rows, fails = (curves == curve).to_numpy(), np.pad(~own["passes"].to_numpy(), 1)
            above = own["nominal"].to_numpy().searchsorted(amounts[rows]) + 1
            found[rows] = fails[above - 1] | fails[above]
        return pl.Series(found)


def _require_standards(x: Floats, dilutions: Floats, used: Booleans, settings: Settings) -> None:
    name = settings.names[0]
    if (x < 0).any():
        raise SlopewiseError(f"A standard has the {name} {x.min():g}. Correct it, or leave it out.")
    if (dilutions != 1).any():
        raise SlopewiseError(
            f"A standard has the dilution {dilutions[dilutions != 1][0]:g}. Give its {name} as it "
            "was measured, and leave its dilution empty."
        )
    if (levels := len(np.unique(x[used]))) <= settings.degree or used.sum() <= settings.degree + 1:
        raise SlopewiseError(
            f"There are {used.sum()} standards at {levels} levels of {name}, and the curve needs "
            f"{settings.degree + 2} at {settings.degree + 1} or more. Add standards."
        )


def _spans(table: pl.DataFrame, count: int) -> Iterator[slice]:
    """Each curve's rows, in a table that is sorted by curve."""
    edges = table["curve"].to_numpy().searchsorted(np.arange(count + 1)).tolist()
    return map(slice, edges, edges[1:])


def _cv(amounts: pl.Expr) -> pl.Expr:
    return (100 * amounts.std() / amounts.mean().abs()).fill_nan(None)


def _sides(
    curve: StandardCurve, y: Floats, amounts: Floats, ends: Sequence[float]
) -> NDArray[np.str_]:
    """Where each amount lies. A reading that the curve never reaches is beyond its nearer end."""
    if (is_lost := np.isnan(amounts) & ~np.isnan(y)).any():
        model = curve.fitted.model
        first, last = mean_at(model, read_points(ends, model.spec.variables, {}))[0]
        amounts = np.where(
            is_lost, np.where(abs(y - first) < abs(y - last), -np.inf, np.inf), amounts
        )
    cases = np.isnan(y), amounts < ends[0] * (1 - _SLACK), amounts > ends[1] * (1 + _SLACK)
    return np.select(cases, ["no reading", "below range", "above range"], OK)
