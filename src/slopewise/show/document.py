"""Document: what a result says, apart from the format in which it is shown."""

from collections.abc import Iterable, Iterator
from typing import Any

from slopewise.advice import Spelling
from slopewise.show.elements import Element, Grid, Mathematics, Paragraph
from slopewise.show.renderers.html import as_html
from slopewise.show.renderers.markdown import as_markdown
from slopewise.show.renderers.text import as_text
from slopewise.show.report.reported import Reported, spelled


class Document(Reported):
    """What a result says. It prints as plain text, and a notebook shows it as HTML.

    Examples
    --------
    >>> import slopewise as sw
    >>> summary = sw.fit(sw.example("cars"), y="dist", x="speed").summary()
    >>> summary.markdown().splitlines()[0]
    '### dist = -17.5791 + 3.93241 speed'
    """

    __slots__ = ("_call", "elements")

    def __init__(self, elements: Iterable[Element]) -> None:
        self.elements = tuple(elements)

    def text(self) -> str:
        """Plain text, as wide as the terminal, or else 80 columns.

        Returns
        -------
        str
            The text.
        """
        return as_text(self.elements)

    def markdown(self) -> str:
        """Markdown, with any mathematics in LaTeX between ``$$``.

        Returns
        -------
        str
            The text.
        """
        return as_markdown(self.elements)

    def html(self) -> str:
        """A fragment of HTML, with any mathematics in MathML. It needs no script or network.

        Returns
        -------
        str
            The text.
        """
        return as_html(self.elements)

    def worded(self, spell: Spelling) -> "Document":
        """The same, with each option that it advises written as ``spell`` writes it.

        Parameters
        ----------
        spell
            A function from an ``Option`` to its text.

        Returns
        -------
        Document
            A new document.
        """
        return Document(spelled(self.elements, spell))

    def to_dict(self) -> dict[str, Any]:
        """Its elements as plain data, each with its ``kind``.

        Returns
        -------
        dict[str, Any]
            Numbers, text, lists and dicts, with nothing rounded. A table is a list of its rows.
        """
        return {"elements": list(map(_plain, self.elements))}

    def _parts(self) -> Iterator[Element]:  # type: ignore[override]
        return iter(self.elements)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return self.html()


def _plain(element: Element) -> dict[str, Any]:
    if isinstance(element, Grid):
        rows = list(map(list, element.rows))
        return {"kind": "grid", "header": list(element.header), "rows": rows}
    if isinstance(element, Mathematics):
        return {"kind": "mathematics", "text": " = ".join(side.text for side in element.sides())}
    kind = "paragraph" if isinstance(element, Paragraph) else "heading"
    return {"kind": kind, "text": element.text}
