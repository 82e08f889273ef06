"""The joint confidence region of a model's two coefficients."""

import math

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.inference.multiplicity import multiplier
from slopewise.numerics.arrays import Floats
from slopewise.regression.model.model import Model


def region_boundary(model: Model, level: float) -> Floats:
    """Points ``[coefficient, i]`` on the ellipse (b − β)'s²{b}⁻¹(b − β) = 2·F(level; 2, n − 2).

    It is drawn as a circle in the orthonormal basis, where nothing is lost to correlation.
    """
    if (count := len(model.estimates)) != 2:
        raise SlopewiseError(
            f"The joint region is drawn for two coefficients, and this model has {count}. "
            "Use coefficients(simultaneous='bonferroni') or test()."
        )
    if model.is_perfect or not (model.errors > 0).all():
        raise SlopewiseError(
            "There is no joint region, because the standard errors are 0 or undefined."
        )
    recipes = model.coordinates(model.coefficient_images())
    variances, axes = np.linalg.eigh(model.covariance_along(np.eye(len(recipes))[:, -2:]))
    angles = np.linspace(0, 2 * math.pi, 241)
    radius = multiplier(level, model.df, "two-sided", "working-hotelling", 2)
    circle = radius * np.array([np.cos(angles), np.sin(angles)])
    offsets: Floats = axes * np.sqrt(np.maximum(variances, 0)) @ circle
    return model.estimates[:, None] + recipes[-2:].T @ offsets
