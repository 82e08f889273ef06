# What type checkers and editors see, since __init__.py imports these names only on first use.
from slopewise.api.bivariate import BivariateNormal, bivariate_normal
from slopewise.api.compare import compare
from slopewise.api.correlation import (
    Correlation,
    compare_correlations,
    correlate,
    correlation_matrix,
    correlation_summary,
    plot_correlation_matrix,
)
from slopewise.api.estimators import deming, theil_sen
from slopewise.api.examples import example
from slopewise.api.fit import Fit, fit, fit_summary
from slopewise.api.groups import compare_lines, fit_groups, plot_lines
from slopewise.api.power import (
    compare_designs,
    correlation_power,
    correlation_sample_size,
    plot_power,
    slope_power,
    slope_sample_size,
)
from slopewise.api.read import read
from slopewise.api.simulate import simulate
from slopewise.data.weights import inverse_x
from slopewise.errors import SlopewiseError, SlopewiseWarning
from slopewise.inference.records import Estimate, Interval, Test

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
