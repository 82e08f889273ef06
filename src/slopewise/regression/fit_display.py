"""How a fit shows itself."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from slopewise.errors import OptionError, require_count, require_probability
from slopewise.inference.distributions import Alternative, alpha_of
from slopewise.regression.display.plots.kinds import Kind
from slopewise.regression.display.summary import fit_document
from slopewise.regression.fit_base import FitBase
from slopewise.show.document import Document
from slopewise.show.result import Printable
from slopewise.show.saving import Destination, saved

# Each method imports what it needs, so that a fit that is only printed loads none of it.
if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from slopewise.regression.display.report.provenance import Provenance
    from slopewise.show.explanation import Explanation


class Display(FitBase, Printable):
    __slots__ = ()

    def _document(self) -> Document:
        return fit_document(self._model)

    def plot(
        self,
        kind: Kind = "fit",
        *,
        ax: Any = None,
        level: float = 0.95,
        path: Destination = None,
    ) -> "Figure":
        """Draw on ``ax`` or on a new figure, and save it to any ``path`` (PNG, SVG or PDF).

        - ``"fit"``: the data, the line, its confidence limits and band, and prediction limits.
          With several predictors it is the observed against the fitted values.
        - ``"diagnostics"``: on five axes, what ``"residuals"``, ``"normal"``,
          ``"scale-location"``, ``"leverage"`` and ``"order"`` each draw alone.
        - ``"region"``: the joint confidence region of the intercept and the slope.
        - ``"box-cox"``: the profile likelihood of powers of the response.

        More than 5,000 rows are drawn as their density, with the unusual ones as points.

        >>> import slopewise as sw
        >>> figure = sw.fit(sw.example("trees"), y="Girth", x="Volume").plot()
        >>> figure.axes[0].get_title("left")
        'Girth = 7.67786 + 0.184632 Volume'
        """
        from slopewise.regression.display.plots.by_kind import plot_fit

        return saved(plot_fit(self._model, kind, ax, level), path, self._model.dataset)

    def explain(
        self,
        at: Any = None,
        *,
        level: float = 0.95,
        alpha: float | None = None,
        null: float = 0,
        alternative: Alternative = "two-sided",
        m: int = 1,
        weights: Any = None,
    ) -> "Explanation":
        """The worked solution: each formula, the formula with its numbers put in, and the result.

        ``null`` and ``alternative`` are for the test of each slope, and ``alpha`` is 1 − ``level``
        unless given. ``at`` adds the mean response, a prediction and the band at those points,
        with ``m`` and ``weights`` as in ``predict``.

        >>> import slopewise as sw
        >>> fit = sw.fit_summary(n=10, mean_x=1, mean_y=14.2, ss_x=10, ss_y=177.6, scp_xy=40)
        >>> "b₁ = SCP_XY / SS_X = 40 / 10 = 4" in str(fit.explain())
        True
        """
        from slopewise.regression.display.worked.figures import Question
        from slopewise.regression.display.worked.solution import fit_solution
        from slopewise.show.explanation import Explanation

        alpha = alpha_of(level) if alpha is None else alpha
        require_probability("alpha", alpha)
        require_count("m", m)
        question = Question(
            level=level,
            alpha=alpha,
            null=null,
            alternative=alternative,
            at=at,
            m=m,
            weights=weights,
        )
        return Explanation(fit_solution(self._model, question))

    def report(
        self,
        path: str | os.PathLike[str],
        *,
        at: Any = None,
        level: float = 0.95,
        weights: Any = None,
    ) -> Path:
        """Write the whole analysis as one HTML file that needs no network, and give its path.

        ``at`` adds mean responses and predictions, with ``weights`` as in ``predict``.

        >>> import tempfile
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("trees"), y="Girth", x="Volume")
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     fit.report(f"{folder}/trees.html", at=[20, 40]).name
        'trees.html'
        """
        return self._report(path, at, level, weights, None)

    def _report(
        self,
        path: str | os.PathLike[str],
        at: Any,
        level: float,
        weights: Any,
        provenance: "Provenance | None",
    ) -> Path:
        from slopewise.regression.display.report.page import report_html
        from slopewise.regression.display.report.provenance import python_provenance
        from slopewise.regression.display.worked.figures import Question
        from slopewise.show.atomic import replacing

        target = Path(path)
        if target.suffix.lower() not in (".html", ".htm"):
            raise OptionError(
                f"{str(path)!r} must end in .html. For a PDF, print the page from a browser."
            )
        question = Question(level=level, alpha=alpha_of(level), at=at, weights=weights)
        provenance = provenance or python_provenance(self._model, question, target.name)
        with replacing(path, inputs=self._inputs()) as scratch:
            scratch.write_text(report_html(self._model, question, provenance), "utf-8")
        return target

    def _inputs(self) -> tuple[Path, ...]:
        dataset = self._model.dataset
        return () if dataset is None else dataset.source.paths
