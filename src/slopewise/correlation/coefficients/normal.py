"""The bivariate normal distribution."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from slopewise.correlation.coefficients.pair import Pair
from slopewise.correlation.coefficients.pearson import Pearson
from slopewise.errors import (
    SlopewiseError,
    require_correlation,
    require_count,
    require_finite,
    require_positive,
    require_probability,
)
from slopewise.inference.records import Record
from slopewise.numerics.arrays import Floats

MAX_SAMPLE = 10**9


@dataclass(frozen=True, slots=True)
class Conditional(Record):
    """One variable given the other is normal, with mean intercept + slope·other and this sd.

    Attributes
    ----------
    intercept, slope
        Of its mean.
    sd
        Its standard deviation, which is the same everywhere.

    Examples
    --------
    >>> import slopewise as sw
    >>> round(sw.BivariateNormal(mean_x=50, mean_y=100, sd_x=3, sd_y=4, rho=0.6).y_on_x.slope, 3)
    0.8
    """

    intercept: float
    slope: float
    sd: float


class Normal(NamedTuple):
    mean_x: float
    mean_y: float
    sd_x: float
    sd_y: float
    rho: float
    unexplained: float
    """1 − ρ²."""

    @staticmethod
    def given(mean_x: float, mean_y: float, sd_x: float, sd_y: float, rho: float) -> "Normal":
        for name, value in (("mean_x", mean_x), ("mean_y", mean_y)):
            require_finite(name, value)
        require_positive("sd_x", sd_x)
        require_positive("sd_y", sd_y)
        require_correlation("rho", rho)
        rho = float(rho)
        return Normal(
            float(mean_x), float(mean_y), float(sd_x), float(sd_y), rho, (1 - rho) * (1 + rho)
        )

    @staticmethod
    def fitted(pair: Pair, *, unbiased: bool = True) -> "Normal":
        """The distribution of a pair. Its variances have the divisor n − 1, or else n."""
        pearson = pair.association
        assert isinstance(pearson, Pearson) and pearson.moments is not None
        if not pearson.unexplained > 0:
            cause = (
                f"{pair.constant[0]!r} is constant" if pair.constant else "the rows lie on a line"
            )
            raise SlopewiseError(
                f"No bivariate normal distribution fits, because {cause}. It needs rows that "
                "scatter in both directions."
            )
        moments, divisor = pearson.moments, pearson.n - unbiased
        mean_x, mean_y = moments.mean_x.item(), moments.mean_y.item()
        sd_x, sd_y = (math.sqrt(ss.item() / divisor) for ss in (moments.ss_x, moments.ss_y))
        return Normal(mean_x, mean_y, sd_x, sd_y, pearson.estimate, pearson.unexplained)

    @property
    def swapped(self) -> "Normal":
        return Normal(self.mean_y, self.mean_x, self.sd_y, self.sd_x, self.rho, self.unexplained)

    @property
    def y_on_x(self) -> Conditional:
        slope = self.rho * self.sd_y / self.sd_x
        sd = self.sd_y * math.sqrt(self.unexplained)
        return Conditional(self.mean_y - slope * self.mean_x, slope, sd)

    def mean_y_given(self, x: Floats) -> Floats:
        """The conditional mean, found without the intercept, which a large offset would cancel."""
        return self.mean_y + self.y_on_x.slope * (x - self.mean_x)

    def log_density(self, x: Floats, y: Floats) -> Floats:
        """The log density of X, plus that of Y given X."""
        line, deviation = self.y_on_x, x - self.mean_x
        with np.errstate(all="ignore"):
            residual = (y - self.mean_y) - line.slope * deviation
            squares = (deviation / self.sd_x) ** 2 + (residual / line.sd) ** 2
        squares = np.where(np.isinf(x), np.inf, squares)
        return -squares / 2 - math.log(2 * math.pi * self.sd_x) - math.log(line.sd)

    def from_standard(self, u: Floats, v: Floats) -> tuple[Floats, Floats]:
        """The map that takes independent standard normals to this distribution."""
        standard_y = self.rho * u + math.sqrt(self.unexplained) * v
        return self.mean_x + self.sd_x * u, self.mean_y + self.sd_y * standard_y

    def sample(self, n: int, seed: int) -> tuple[Floats, Floats]:
        require_count("n", n)
        require_count("seed", seed, 0)
        if n > MAX_SAMPLE:
            raise SlopewiseError(f"n is {n:,}, and the limit is {MAX_SAMPLE:,}.")
        return self.from_standard(*np.random.default_rng(seed).standard_normal((2, n)))

    def ellipse(self, level: float) -> "Ellipse":
        require_probability("level", level)
        radius = math.sqrt(-2 * math.log1p(-level))  # √χ²(level; 2)
        unit = max(self.sd_x, self.sd_y)  # so that no square overflows
        x, y = self.sd_x / unit, self.sd_y / unit
        half_gap, product = (x - y) * (x + y) / 2, self.rho * x * y
        major = math.sqrt((x * x + y * y) / 2 + math.hypot(half_gap, product))
        minor = x * y * math.sqrt(self.unexplained) / major  # from the determinant
        return Ellipse(
            level=level,
            center=(self.mean_x, self.mean_y),
            semi_major=radius * unit * major,
            semi_minor=radius * unit * minor,
            angle=math.degrees(math.atan2(product, half_gap) / 2),
            radius=radius,
            _normal=self,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Ellipse(Record):
    """The contour of the density that encloses the probability ``level``.

    Examples
    --------
    >>> import slopewise as sw
    >>> round(sw.BivariateNormal(mean_x=0, mean_y=0, sd_x=1, sd_y=1, rho=0.5).ellipse().angle)
    45
    """

    level: float
    center: tuple[float, float]
    semi_major: float
    semi_minor: float
    angle: float
    """The direction of the major axis, in degrees anticlockwise from the x axis."""

    radius: float
    """The Mahalanobis distance of the contour from the centre."""

    _normal: Normal = field(repr=False)

    def points(self, count: int = 200) -> tuple[Floats, Floats]:
        """The x and the y of points around it. The last repeats the first.

        Parameters
        ----------
        count
            How many.

        Returns
        -------
        tuple[Floats, Floats]
            The coordinates of the points, for drawing.
        """
        require_count("count", count, 2)
        turn = np.linspace(0, 2 * math.pi, count)
        return self._normal.from_standard(self.radius * np.cos(turn), self.radius * np.sin(turn))
