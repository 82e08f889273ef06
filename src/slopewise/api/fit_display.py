"""How a fit shows itself."""

from slopewise.api.fit_base import FitBase
from slopewise.api.printable import Printable
from slopewise.present.document import Document
from slopewise.present.summary import fit_document


class Display(FitBase, Printable):
    __slots__ = ()

    def _document(self) -> Document:
        return fit_document(self._model)
