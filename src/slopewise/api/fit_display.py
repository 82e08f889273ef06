"""How a fit shows itself."""

from typing import TYPE_CHECKING, Any

from slopewise.api.fit_base import FitBase
from slopewise.api.printable import Printable
from slopewise.errors import require_count, require_probability
from slopewise.inference.distributions import Alternative, alpha_of
from slopewise.present.document import Document
from slopewise.present.summary import fit_document

# Each method imports what it needs, so that a fit that is only printed loads none of it.
if TYPE_CHECKING:
    from slopewise.api.explanation import Explanation


class Display(FitBase, Printable):
    __slots__ = ()

    def _document(self) -> Document:
        return fit_document(self._model)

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
        from slopewise.api.explanation import Explanation
        from slopewise.present.worked.figures import Question
        from slopewise.present.worked.fit import fit_solution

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
