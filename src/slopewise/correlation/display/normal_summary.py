"""The summary of a bivariate normal distribution."""

from slopewise.correlation.coefficients.normal import Normal
from slopewise.correlation.coefficients.pair import Pair
from slopewise.correlation.display.pair_summary import pairs_used
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.numbers import digits_to_resolve, number, share


def bivariate_document(normal: Normal, pair: Pair | None, divisor: str | None) -> Elements:
    """``pair`` and ``divisor`` are None unless the distribution was fitted."""
    x, y = ("x", "y") if pair is None else pair.names
    margins = [
        [name, number(mean, digits_to_resolve(mean, sd)), number(sd)]
        for name, mean, sd in ((x, normal.mean_x, normal.sd_x), (y, normal.mean_y, normal.sd_y))
    ]
    document: Elements = [Heading(f"Bivariate normal {x} and {y}, with ρ = {share(normal.rho)}")]
    if pair is not None:
        words = "n (maximum likelihood)" if divisor == "n" else "n − 1"
        notes = [pairs_used(pair), f"The variances have the divisor {words}."]
        timed = zip(pair.names, pair.clocks, strict=True)
        notes += [f"{name} is measured in days." for name, clock in timed if clock]
        document.append(Paragraph(" ".join(notes)))
    conditionals = [_conditional(normal, y, x), _conditional(normal.swapped, x, y)]
    return [
        *document,
        Grid(["Variable", "Mean", "Std. deviation"], margins),
        Grid(["Conditional", "Intercept", "Slope", "Std. deviation"], conditionals),
    ]


def _conditional(normal: Normal, name: str, given: str) -> list[str]:
    line = normal.y_on_x
    digits = digits_to_resolve(line.intercept, normal.sd_y)
    figures = number(line.intercept, digits), number(line.slope, digits), number(line.sd)
    return [f"{name} given {given}", *figures]
