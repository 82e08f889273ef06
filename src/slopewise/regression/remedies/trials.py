"""Rank the candidates, run the best, and check each again."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.regression.checks.assess import Assessment, allowing, assess
from slopewise.regression.checks.sample import Sample
from slopewise.regression.checks.verdicts import Check, Name
from slopewise.regression.model.covariance.robust import with_errors_of, with_std_errors
from slopewise.regression.model.model import Covariance, Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.regression.remedies.candidates import Change, candidates
from slopewise.regression.remedies.gains import deviance, gain_of, gain_without
from slopewise.typing import StdErrors

MOST_TRIALS = 4
_LEAST_GAIN = 1e-3
_CHANCE = 4.0  # about the 5% point of χ²(1)

# With the price of a power, this is a fall in BIC of about 10.
_CLEAR_GAIN = 8.0
# What a concern that is left counts for, in BIC.
_PRICE_OF_A_CONCERN = 2.0
# A remedy that clears nothing is still worth knowing if it gains this much for each row.
_MUCH_BETTER = 0.1


class Remedy(NamedTuple):
    """A change, or rows to leave out, or other standard errors; and the checks of its fit."""

    fitted: FittedRows
    """With the standard errors of the original fit."""
    checks: list[Check]
    change: Change = Change()
    without: tuple[int, ...] = ()
    std_errors: StdErrors | None = None
    gain: float = 0.0
    cluster: str | None = None
    """The absorbed column, if the standard errors are to be clustered by it."""

    @property
    def concerns(self) -> list[Name]:
        return [check.name for check in self.checks if check.concern]

    def fit(self) -> FittedRows:
        fitted = self.fitted
        if self.cluster is not None:
            fitted = FittedRows.of(
                replace(fitted.dataset, spec=replace(fitted.model.spec, cluster=self.cluster))
            )
        return with_std_errors(fitted, self.std_errors) if self.std_errors else fitted


def find_remedies(assessment: Assessment, order_by: Any = None) -> list[Remedy]:
    """The remedies that help, best first. Robust errors cure no cause, and so come after others."""
    if not assessment.concerns:
        return []
    original = Remedy(assessment.fitted, assessment.checks)
    tried = [remedy for remedy in _trials(assessment, order_by) if _helps(remedy, original)]
    tried.sort(key=lambda remedy: _PRICE_OF_A_CONCERN * len(remedy.concerns) - remedy.gain)
    # Rows that a better model explains were no strays, and leaving them out comes after it.
    cure = next((i + 1 for i, remedy in enumerate(tried) if _explains_the_strays(remedy)), 0)
    tried[:cure] = sorted(tried[:cure], key=lambda remedy: bool(remedy.without))
    robust = [_with_robust_errors(remedy) for remedy in (*tried[:1], original)]
    return [*tried, *filter(None, robust)]


def _explains_the_strays(remedy: Remedy) -> bool:
    has_strays = {"outliers", "influence"} & {*remedy.concerns}
    return remedy.gain > _CLEAR_GAIN and not (remedy.without or has_strays)


def _trials(assessment: Assessment, order_by: Any) -> Iterator[Remedy]:
    fitted, count = assessment.fitted, 0
    for gain, change in _ranked(assessment):
        try:
            if change is not None:
                changed = FittedRows.of(change.applied(fitted))
            else:
                assert assessment.trimmed is not None
                changed = assessment.trimmed
            changed = with_errors_of(changed, fitted.model.covariance)
        except SlopewiseError:  # as when a date's cube is collinear with its square
            continue
        without = assessment.doubtful_rows if change is None else ()
        again = assess(changed, order_by)
        if without or gain > _gain_by_chance(again.drift):
            yield Remedy(changed, again.checks, change or Change(), tuple(without), gain=gain)
        if (count := count + 1) == MOST_TRIALS:
            return


def _ranked(assessment: Assessment) -> list[tuple[float, Change | None]]:
    """The candidates that gain, best first. None stands for leaving the stray rows out."""
    model, sample, trimmed = assessment.fitted.model, assessment.sample, assessment.trimmed
    assert sample is not None
    gains = {c: gain for c, gain in _gains(model, candidates(model), sample).items() if gain > 0}
    if trimmed is None or trimmed.model.is_constant:
        return [*_best_first(gains, model.n / sample.size)]
    others = sample.take(~np.isin(sample.positions, trimmed.dataset.left_out))
    unbent = {change: change._replace(base=None, powers=range(0)) for change in gains}
    there = _gains(model, {*gains, *unbent.values()}, others)
    for change, straight in unbent.items():
        # A change that does little for the other rows only reaches for the stray ones.
        if there[change] < (there[straight] + _CLEAR_GAIN if change.powers else 0):
            gains[change] = min(gains[change], there[change] - _CLEAR_GAIN * bool(change.powers))
    ranked: list[tuple[float, Change | None]] = [*_best_first(gains, model.n / sample.size)]
    # The rows are worth asking about even where they gain nothing: only the user knows them.
    gain = max(gain_without(model, trimmed.model), _LEAST_GAIN)
    ranked.insert(min(sum(other > gain for other, _ in ranked), MOST_TRIALS - 1), (gain, None))
    return ranked


def _best_first(gains: dict[Change, float], scale: float) -> list[tuple[float, Change]]:
    """``scale`` takes a gain from the sample to all the rows."""
    ordered = sorted(gains, key=lambda change: -gains[change])
    return [(gains[change] * scale, change) for change in ordered if gains[change] > 0]


def _gains(model: Model, changes: Iterable[Change], sample: Sample) -> dict[Change, float]:
    with np.errstate(all="ignore"):
        plain = deviance(Change(), model.spec, sample)
        return {change: gain_of(change, model.spec, sample, plain) for change in changes}


def _helps(remedy: Remedy, original: Remedy) -> bool:
    cleared = set(original.concerns) - set(remedy.concerns)
    is_much_better = remedy.gain > max(_CLEAR_GAIN, _MUCH_BETTER * original.fitted.model.n)
    return (
        is_much_better
        or bool(remedy.without)
        or (bool(cleared) and len(remedy.concerns) <= len(original.concerns))
    )


def _gain_by_chance(drift: float) -> float:
    """Correlated errors wander, and a curve follows them: χ² is (1 + ρ)/(1 − ρ) times as large."""
    rho = min(max(drift, 0.0), 0.9)
    return _CHANCE * ((1 + rho) / (1 - rho) - 1)


def _with_robust_errors(remedy: Remedy) -> Remedy | None:
    """The same, with the standard errors that allow for more of what it leaves, if any do."""
    spec = remedy.fitted.model.spec
    if spec.cluster is not None:
        return None
    if spec.absorb is not None and "independence" in remedy.concerns:
        checks = allowing(remedy.checks, Covariance("hc3"), are_together=True)
        return remedy._replace(checks=checks, std_errors="hc3", cluster=spec.absorb)
    kind: StdErrors = "hac" if "independence" in remedy.concerns else "hc3"
    checks = allowing(remedy.checks, Covariance(kind))
    has_pinned_row = any(check.detail == "leverage" and check.effect == 1 for check in checks)
    if checks == remedy.checks or (kind == "hc3" and has_pinned_row):
        return None
    return remedy._replace(checks=checks, std_errors=kind)
