# The public names. Type checkers read this file, and so does __init__.py.
from .correlation.bivariate import BivariateNormal, bivariate_normal
from .correlation.correlate import (
    Correlation,
    compare_correlations,
    correlate,
    correlation_matrix,
    correlation_summary,
    plot_correlation_matrix,
)
from .errors import SlopewiseError, SlopewiseWarning
from .inference.records import Estimate, Interval, Test
from .lab.estimators import deming, theil_sen
from .planning.power import (
    compare_designs,
    correlation_power,
    correlation_sample_size,
    plot_power,
    slope_power,
    slope_sample_size,
)
from .planning.simulate import simulate
from .regression.compare import compare
from .regression.fit import Fit, fit, fit_summary
from .regression.grouped import compare_lines, fit_groups, plot_lines
from .sources.examples import example
from .sources.read import read
from .spec.weights import inverse_x

__version__: str
__all__ = [
    "BivariateNormal",
    "Correlation",
    "Estimate",
    "Fit",
    "Interval",
    "SlopewiseError",
    "SlopewiseWarning",
    "Test",
    "bivariate_normal",
    "compare",
    "compare_correlations",
    "compare_designs",
    "compare_lines",
    "correlate",
    "correlation_matrix",
    "correlation_power",
    "correlation_sample_size",
    "correlation_summary",
    "deming",
    "example",
    "fit",
    "fit_groups",
    "fit_summary",
    "inverse_x",
    "plot_correlation_matrix",
    "plot_lines",
    "plot_power",
    "read",
    "simulate",
    "slope_power",
    "slope_sample_size",
    "theil_sen",
]
