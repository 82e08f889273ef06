# The public names. Type checkers read this file, and so does __init__.py.
from .advice import Option
from .correlation.bivariate import BivariateNormal, bivariate_normal
from .correlation.coefficients.normal import Conditional, Ellipse
from .correlation.correlate import Correlation, compare_correlations, correlate, correlation_summary
from .correlation.matrix import correlation_matrix, plot_correlation_matrix
from .errors import OptionError, SlopewiseError, SlopewiseWarning
from .inference.records import Estimate, Interval, Test
from .lab.estimators import Deming, TheilSen, deming, theil_sen
from .lab.expiry import ShelfLife, shelf_life
from .lab.known_errors import York, york
from .lab.lines.line import RankEstimate
from .lab.method_comparison import MethodComparison, compare_methods
from .lab.runs import CalibrationRun, calibrate
from .planning.power import (
    compare_designs,
    correlation_power,
    correlation_sample_size,
    plot_power,
    slope_power,
    slope_sample_size,
)
from .planning.simulate import Simulation, simulate
from .planning.study import StudyPlan, plan_study
from .regression.estimates.anova import ExpectedMeanSquares
from .regression.estimates.coefficients import Sums
from .regression.estimates.terms.combinations import Ratio
from .regression.fit import Fit
from .regression.fitting import compare, fit, fit_summary, load
from .regression.grouped import compare_lines, fit_groups, plot_lines
from .regression.results import BoxCox, Comparison, Diagnosis
from .regression.side_by_side import SideBySide, side_by_side
from .show.document import Document
from .show.escaping import printable
from .show.export import export
from .show.plots.points import rows_drawn
from .show.result import ResultTable
from .sources.examples import example
from .sources.frames.preview import Preview, preview
from .sources.read import read, spread
from .sources.source import Source
from .spec.weights import InverseX, inverse_x

__version__: str
__all__ = [
    "BivariateNormal",
    "BoxCox",
    "CalibrationRun",
    "Comparison",
    "Conditional",
    "Correlation",
    "Deming",
    "Diagnosis",
    "Document",
    "Ellipse",
    "Estimate",
    "ExpectedMeanSquares",
    "Fit",
    "Interval",
    "InverseX",
    "MethodComparison",
    "Option",
    "OptionError",
    "Preview",
    "RankEstimate",
    "Ratio",
    "ResultTable",
    "ShelfLife",
    "SideBySide",
    "Simulation",
    "SlopewiseError",
    "SlopewiseWarning",
    "Source",
    "StudyPlan",
    "Sums",
    "Test",
    "TheilSen",
    "York",
    "bivariate_normal",
    "calibrate",
    "compare",
    "compare_correlations",
    "compare_designs",
    "compare_lines",
    "compare_methods",
    "correlate",
    "correlation_matrix",
    "correlation_power",
    "correlation_sample_size",
    "correlation_summary",
    "deming",
    "example",
    "export",
    "fit",
    "fit_groups",
    "fit_summary",
    "inverse_x",
    "load",
    "plan_study",
    "plot_correlation_matrix",
    "plot_lines",
    "plot_power",
    "preview",
    "printable",
    "read",
    "rows_drawn",
    "shelf_life",
    "side_by_side",
    "simulate",
    "slope_power",
    "slope_sample_size",
    "spread",
    "theil_sen",
    "york",
]
