"""A fit's residuals, and what they say about its assumptions."""

from slopewise.api.fit_base import FitBase
from slopewise.numerics.arrays import Floats
from slopewise.regression.residuals import per_row


class Diagnostics(FitBase):
    __slots__ = ()

    def fitted(self) -> Floats:
        """Ŷ for each row used."""
        return per_row(self._model, "fitted values", lambda rows: rows.fitted)

    def residuals(self) -> Floats:
        """Y − Ŷ for each row used, not multiplied by any weight."""
        return per_row(self._model, "residuals", lambda rows: rows.raw)
