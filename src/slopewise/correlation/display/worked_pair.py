"""The worked solution of a correlation: the estimate, the test and the interval."""

import math

from slopewise.correlation.coefficients.association import Association
from slopewise.correlation.coefficients.kendall import Kendall
from slopewise.correlation.coefficients.pair import Pair
from slopewise.correlation.coefficients.pearson import Pearson
from slopewise.correlation.coefficients.rank import RankCorrelation
from slopewise.correlation.coefficients.spearman import Spearman
from slopewise.correlation.display.pair_summary import (
    COMPARISONS,
    NAMES,
    caution,
    from_and_to,
    pairs_used,
    why_undefined,
)
from slopewise.inference.distributions import t_multiplier
from slopewise.inference.records import Interval, Test
from slopewise.numerics.exact.moments import Moments
from slopewise.show.document import Document
from slopewise.show.elements import Elements, Grid, Heading, Paragraph, Section
from slopewise.show.numbers import aligned, digits_to_resolve, number, p_equals, percent
from slopewise.show.worked.decisions import decision, hypotheses, limit_quantities
from slopewise.show.worked.formula import Formula, Quantity, function, sqrt
from slopewise.show.worked.steps import MOST_ROWS_LISTED, Statement, Step, worked_document

# The estimate and the parameter.
_SYMBOLS = {"pearson": ("r", "ρ"), "spearman": ("rₛ", "ρₛ"), "kendall": ("τ_b", "τ")}


def correlation_solution(pair: Pair, test: Test, interval: Interval, alpha: float) -> Document:
    association, (x, y) = pair.association, pair.names
    blocks: Elements = [Heading(NAMES[association.method])]
    blocks.append(Paragraph(f"X is {x} and Y is {y}. {pairs_used(pair)}"))
    if pair.constant:
        return Document(
            [Section(NAMES[association.method]), *blocks[1:], Paragraph(why_undefined(pair))]
        )
    comparison = f"{COMPARISONS[test.alternative]} {number(test.null)}"
    claim = f"the correlation of {x} and {y} {comparison}"
    blocks += [
        *_estimate(association),
        *_fishers_z(association),
        Heading("The test"),
        hypotheses(_SYMBOLS[association.method][1], test.null or 0, test.alternative),
        *_test(association, test, alpha, claim),
        *_interval(association, test, interval),
    ]
    return worked_document(blocks)


def _r(association: Association) -> Quantity:
    digits = digits_to_resolve(association.estimate, 1 - abs(association.estimate))
    return Quantity(_SYMBOLS[association.method][0], association.estimate, digits)


def _n(association: Association) -> Quantity:
    return Quantity("n", association.n)


def _z(association: Association) -> tuple[Quantity, Quantity]:
    return Quantity("z′", association.z), Quantity("σ{z′}", association.z_std_error()[0])


def _estimate(association: Association) -> Elements:
    r, n = _r(association), _n(association)
    if isinstance(association, Kendall):
        return _kendall(association)
    if isinstance(association, Spearman):
        ranks = Paragraph("Replace X and Y by their ranks. Equal values share their average rank.")
        return [ranks, *_rank_grid(association), *_from_sums(association.moments, r, n)]
    assert isinstance(association, Pearson)
    model = Paragraph("The pairs are taken to be a random sample of a bivariate normal population.")
    if association.moments is None:
        return [model, Step(n), Step(r)]
    covariance = Quantity("s_XY", association.covariance)
    return [
        model,
        *_from_sums(association.moments, r, n),
        Paragraph("The covariance has the same sign, and the units of X times those of Y."),
        Step(covariance, _sums(association.moments)[2] / (n - 1)),
    ]


def _sums(moments: Moments) -> list[Quantity]:
    sums = {"SS_X": moments.ss_x, "SS_Y": moments.ss_y, "SCP_XY": moments.scp_xy}
    return [Quantity(name, value.item()) for name, value in sums.items()]


def _from_sums(moments: Moments, r: Quantity, n: Quantity) -> Elements:
    ss_x, ss_y, scp = _sums(moments)
    means = []
    for j, (name, letter, squares) in enumerate((("X̄", "X", ss_x), ("Ȳ", "Y", ss_y)), 1):
        mean = moments.mean(j).item()
        digits = digits_to_resolve(mean, math.sqrt(squares.value / n.value))
        means.append(Step(Quantity(name, mean, digits), f"Σ{letter}ᵢ / n"))
    return [
        Step(n),
        *means,
        Step(ss_x, "Σ(Xᵢ − X̄)²"),
        Step(ss_y, "Σ(Yᵢ − Ȳ)²"),
        Step(scp, "Σ(Xᵢ − X̄)(Yᵢ − Ȳ)"),
        Step(r, scp / (sqrt(ss_x) * sqrt(ss_y))),
    ]


def _rank_grid(spearman: Spearman) -> Elements:
    if spearman.n > MOST_ROWS_LISTED:
        return []
    x, y = (aligned(ranks.tolist()) for ranks in spearman.ranks)
    pairs = [str(count) for count in range(1, spearman.n + 1)]
    return [Grid.of({"Pair": pairs, "Rank of X": x, "Rank of Y": y})]


def _kendall(kendall: Kendall) -> Elements:
    c, d = Quantity("C", kendall.concordant), Quantity("D", kendall.discordant)
    in_x, in_y = Quantity("N_X", kendall.untied_in_x), Quantity("N_Y", kendall.untied_in_y)
    return [
        Paragraph(
            "Compare every two rows. C counts those that X and Y put in the same order, and D "
            "those that they put in opposite orders. N_X counts those that differ in X, and N_Y "
            "those that differ in Y."
        ),
        *map(Step, (_n(kendall), c, d, in_x, in_y)),
        Step(_r(kendall), (c - d) / sqrt(in_x * in_y)),
    ]


def _fishers_z(association: Association) -> Elements:
    r, n, (z, error) = _r(association), _n(association), _z(association)
    steps: Elements = [
        Heading("Fisher's z"),
        Paragraph(
            "A sample correlation is skewed unless the true one is 0, but its inverse hyperbolic "
            "tangent is nearly normal."
        ),
    ]
    if isinstance(association, RankCorrelation) and association.unexplained == 0:
        why = "Perfect order would make it infinite, so the estimate is first moved half a step in."
        steps += [Paragraph(why), Step(z)]
    else:
        steps.append(Step(z, function("atanh", r)))
    if not isinstance(association, RankCorrelation):
        return [*steps, Step(error, 1 / sqrt(n - 3))]
    if error.value != association.untied_std_error():
        why = f"The usual variance is too small here. This is {association.z_std_error()[1]}."
        return [*steps, Paragraph(why), Step(error)]
    variance: Formula = (1 + r**2 / 2) / (n - 3)
    if isinstance(association, Kendall):
        variance = Quantity("0.437", 0.437) / (n - 4)
    by = Paragraph(f"For {NAMES[association.method]}, the variance is {association.author}'s.")
    return [*steps, by, Step(error, sqrt(variance) if math.isfinite(error.value) else None)]


def _test(association: Association, test: Test, alpha: float, claim: str) -> Elements:
    r, n = _r(association), _n(association)
    if test.distribution not in ("t", "normal"):
        return _by_permutation(r, test, alpha, claim)
    statistic = Quantity("t*" if test.distribution == "t" else "z*", test.statistic)
    if test.null:
        z, error = _z(association)
        null = Quantity(f"{_SYMBOLS[association.method][1]}₀", float(test.null), 15)
        note = "Any correlation but 0 is tested on Fisher's scale."
        steps = [Step(statistic, (z - function("atanh", null)) / error)]
    elif isinstance(association, Kendall):
        note = "Under H₀, S = C − D is nearly normal about 0, with a variance that allows for ties."
        score, variance = association.concordant - association.discordant, association.null_variance
        s, v = Quantity("S", score), Quantity("σ²{S}", variance)
        untied = None if association.has_ties else n * (n - 1) * (2 * n + 5) / 18
        steps = [Step(v, untied), Step(statistic, s / sqrt(v))]
    else:
        how = "approximately" if isinstance(association, Spearman) else "as the slope's t does"
        note = f"Under H₀ this statistic follows t(n − 2), {how}."
        steps = [Step(statistic, r * sqrt(n - 2) / sqrt(1 - r**2))]
    if isinstance(association, RankCorrelation) and association.is_raised(test):
        why = "Its tail area is less than the chance of perfect order, which is taken instead"
        return [Paragraph(note), *steps, Paragraph(f"{why}: {_verdict(test, alpha, claim)}")]
    return [Paragraph(note), *steps, *decision(test, statistic, alpha, claim)]


def _by_permutation(r: Quantity, test: Test, alpha: float, claim: str) -> Elements:
    critical = Quantity("", test.critical_value(alpha=alpha))
    name = f"|{r.name}|" if test.alternative == "two-sided" else r.name
    beyond = "≤" if test.alternative == "less" else "≥"
    rule = Statement(f'"Reject"  H₀  "if"  {name} {beyond} {critical.shown()}')
    never = Paragraph(f"No pairing of so few rows is rare enough for α = {number(alpha)}.")
    return [
        Paragraph(
            "If X and Y are independent, all n! pairings of their values are equally likely. The "
            "exact p-value is the share of them with a correlation at least as extreme as this."
        ),
        rule if math.isfinite(critical.value) else never,
        Paragraph(f"Here {_verdict(test, alpha, claim)}"),
    ]


def _verdict(test: Test, alpha: float, claim: str) -> str:
    p, limit = p_equals(test.p_value), f"α = {number(alpha)}"
    if test.rejects(alpha=alpha):
        return f"{p}, which is at most {limit}, so reject H₀: the data show that {claim}."
    return f"{p}, which is above {limit}, so do not reject H₀: the data do not show that {claim}."


def _interval(association: Association, test: Test, interval: Interval) -> Elements:
    z, error = _z(association)
    steps: Elements = [Heading(f"The {percent(interval.level)} interval")]
    if math.isnan(interval.low):
        return [*steps, Paragraph(f"There is {interval.method}.")]
    if math.isfinite(error.value) and math.isfinite(z.value):
        alpha = 1 - interval.level
        area = 1 - alpha / 2 if test.alternative == "two-sided" else interval.level
        quantile = Quantity(f"z({area:.12g})", t_multiplier(alpha, math.inf, test.alternative))
        ends = z - quantile * error, z + quantile * error
        steps += [
            Paragraph("Find the limits on Fisher's scale, and transform back."),
            Step(quantile),
        ]
        steps += [
            Step(limit, function("tanh", end))
            for limit, end in zip(limit_quantities(interval), ends, strict=True)
            if abs(limit.value) < 1
        ]
    conclusion = (
        f"With {percent(interval.level)} confidence, the population's correlation is from "
        f"{from_and_to(interval)}. {caution(association.method)}"
    )
    return [*steps, Paragraph(conclusion)]
