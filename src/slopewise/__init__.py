"""Exact, complete and self-explaining inference in linear regression and correlation."""

import importlib

__version__ = "0.1.0"

# A name's module is imported on first use, so that a script pays only for what it calls.
_EXPORTS = {
    "api.bivariate": ["BivariateNormal", "bivariate_normal"],
    "api.compare": ["compare"],
    "api.correlation": [
        "Correlation",
        "compare_correlations",
        "correlate",
        "correlation_matrix",
        "correlation_summary",
        "plot_correlation_matrix",
    ],
    "api.estimators": ["deming", "theil_sen"],
    "api.examples": ["example"],
    "api.fit": ["Fit", "fit", "fit_summary"],
    "api.groups": ["compare_lines", "fit_groups", "plot_lines"],
    "api.power": [
        "compare_designs",
        "correlation_power",
        "correlation_sample_size",
        "plot_power",
        "slope_power",
        "slope_sample_size",
    ],
    "api.read": ["read"],
    "api.simulate": ["simulate"],
    "data.weights": ["inverse_x"],
    "errors": ["SlopewiseError", "SlopewiseWarning"],
    "inference.records": ["Estimate", "Interval", "Test"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'slopewise' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"slopewise.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
