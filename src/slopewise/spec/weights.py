"""Weights that follow from the predictor, and so carry over to new points."""

from dataclasses import dataclass

import numpy as np

from slopewise.advice import Option
from slopewise.errors import SlopewiseError, require_finite
from slopewise.numerics.arrays import Floats, first_true
from slopewise.numerics.exact.limits import is_usable
from slopewise.sources.batch import Batch


@dataclass(frozen=True, slots=True, repr=False)
class InverseX:
    """The rule weight = 1 / x^power. Make one with ``inverse_x``.

    Attributes
    ----------
    power
        The power of x.

    Examples
    --------
    >>> import slopewise as sw
    >>> print(sw.inverse_x(power=2))
    1/x^2
    """

    power: float

    def __str__(self) -> str:
        return "1/x" if self.power == 1 else f"1/x^{self.power:g}"

    def __repr__(self) -> str:
        return f"sw.inverse_x(power={self.power!r})"


def inverse_x(*, power: float = 1) -> InverseX:
    """The weights 1 / x^power, for errors whose variance grows as that power of x.

    Calibration curves mostly use ``power=2``: a constant relative error. Unlike a column of
    weights, the rule also gives the weight of a new point, which a prediction interval needs.

    Parameters
    ----------
    power
        1 for a variance in proportion to x, and 2 for a standard deviation in proportion to it.

    Returns
    -------
    InverseX
        A rule to give as ``weights``.

    Examples
    --------
    >>> import slopewise as sw
    >>> x, y = [1, 2, 5, 10, 20], [2.1, 3.9, 10.3, 19.6, 41.0]
    >>> round(sw.fit(x=x, y=y, weights=sw.inverse_x(power=2)).slope.estimate, 3)
    1.999
    """
    require_finite("power", power)
    return InverseX(power)


def weights_by(rule: InverseX, batch: Batch, variable: str, *, is_new: bool = False) -> Floats:
    """The weight of each row, from its value of the variable. New rows are points."""
    x = batch.numbers[variable].floats()
    with np.errstate(all="ignore"):
        weights: Floats = 1 / x**rule.power
    if (row := first_true(~np.isnan(x) & ~is_usable(True, weights))) is not None:
        found = f"The rule {rule} gives no positive, finite weight to"
        if is_new:
            raise SlopewiseError(
                f"{found} a new observation at {variable} = {x[row]:g}. Give its weight with ",
                Option("weights", of="predict"),
                ", or ask for the mean response there.",
            )
        raise SlopewiseError(
            f"{found} x = {x[row]:g} in {batch.place_of(row)}. Leave that row out as you read "
            "the data, with ",
            Option("without", [batch.first_row + row]),
            ", or give a column of weights.",
        )
    return weights
