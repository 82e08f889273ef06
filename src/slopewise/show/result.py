"""What every result object shares: it shows itself, in a terminal and in a notebook."""

from abc import ABC, abstractmethod

from slopewise.show.document import Document
from slopewise.show.render import as_html, as_text


class Printable(ABC):
    __slots__ = ()

    @abstractmethod
    def _document(self) -> Document: ...

    def __repr__(self) -> str:
        return as_text(self._document())

    def _repr_html_(self) -> str:
        return as_html(self._document())
