"""Compare two fits."""

from slopewise.errors import SlopewiseError
from slopewise.inference.records import Test
from slopewise.regression.estimates.nested import compare_models
from slopewise.regression.fit import Fit


def compare(reduced: Fit, full: Fit) -> Test:
    """The general linear test: F = [(SSE_R − SSE_F)/(df_R − df_F)] / [SSE_F/df_F].

    The reduced model must be a special case of the full one, with the same rows, response and
    weights. That is checked on the rows themselves, not by the names of the terms.

    >>> import slopewise as sw
    >>> line = sw.fit(sw.example("trees"), y="Girth", x="Volume")
    >>> parabola = sw.fit(sw.example("trees"), y="Girth", x="Volume", degree=2)
    >>> round(compare(line, parabola).statistic, 2)
    12.95
    """
    if not (isinstance(reduced, Fit) and isinstance(full, Fit)):
        raise SlopewiseError("compare takes two results of sw.fit: the reduced one, then the full.")
    return compare_models(reduced._model, full._model)
