"""What a simulation found."""

from slopewise.planning.theory.sampling import (
    AUTOCORRELATION,
    SPREAD_RATIO,
    TAIL_DF,
    Experiment,
    Tally,
)
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.numbers import Rounded, digits_to_resolve, in_a_list, number, percent

STATISTIC_NAMES = {
    "intercept": "Intercept b₀",
    "slope": "Slope b₁",
    "studentized_slope": "(b₁ − β₁)/s(b₁)",
    "mse": "MSE",
    "msr": "MSR",
    "mean_response": "Mean response Ŷₕ",
}
_ERRORS = {
    "normal": "normal errors",
    "heavy-tailed": f"heavy-tailed errors, from t({TAIL_DF})",
    "skewed": "skewed errors, from the exponential",
    "unequal-variance": f"errors whose spread grows {SPREAD_RATIO}-fold with x",
    "autocorrelated": f"autocorrelated errors ({AUTOCORRELATION} between neighbours)",
}


def simulation_document(truth: Experiment, outcome: Tally, runs: int) -> Elements:
    return [
        Heading(true_line(truth)),
        Paragraph(f"{samples_drawn(truth, runs)}."),
        Heading("Sampling distributions, beside the theory for independent normal errors"),
        _distributions(outcome),
        Heading(f"How often the {percent(truth.level)} intervals held the truth"),
        _coverage(truth, outcome),
        Paragraph(
            f"{_verdict(outcome)} A slope of 0 was rejected in "
            f"{share_of_runs(outcome.rejection_rate)} of the samples; "
            f"theory gives {share_of_runs(outcome.power)}."
        ),
    ]


def true_line(truth: Experiment) -> str:
    slope = f"{'-' if truth.slope < 0 else '+'} {number(abs(truth.slope))}"
    return f"y = {number(truth.intercept)} {slope} x + ε, with σ = {number(truth.sigma)}"


def samples_drawn(truth: Experiment, runs: int) -> str:
    return f"{runs:,} samples of {truth.design.n:,} rows, with {_ERRORS[truth.errors]}"


def share_of_runs(rate: float) -> str:
    return Rounded.of(f"{100 * rate:.2f}%", rate)


def _distributions(outcome: Tally) -> Grid:
    rows = []
    for name, mean, expected, sd, expected_sd in outcome.distributions.iter_rows():
        digits = digits_to_resolve(mean, sd) - 1
        means = number(mean, digits if expected else 2), number(expected, digits)
        rows.append([STATISTIC_NAMES[name], *means, number(sd, 4), number(expected_sd, 4)])
    return Grid(["Statistic", "Mean", "In theory", "Std. dev.", "In theory"], rows)


def _coverage(truth: Experiment, outcome: Tally) -> Grid:
    point = f" at x = {number(truth.at)}"
    where = {"mean response": point, "prediction": point, "band": ", for the whole line"}
    rows = [
        [name.capitalize() + where.get(name, ""), share_of_runs(rate), share_of_runs(error)]
        for name, _, rate, error, _ in outcome.coverage.iter_rows()
    ]
    return Grid(["Interval", "Coverage", "Simulation error"], rows)


def _verdict(outcome: Tally) -> str:
    departing = outcome.coverage.filter("departs")["interval"]
    if departing.is_empty():
        return "Every coverage is within simulation error of its level."
    names = in_a_list(departing.to_list())
    return f"Coverage departs from its level by more than chance for the {names}."
