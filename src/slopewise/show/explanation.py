"""A worked solution, as ``explain()`` returns it."""

from slopewise.show.worked.steps import Solution
from slopewise.show.worked.typeset import solution_html, solution_markdown, solution_text


class Explanation:
    """A worked solution. It prints as plain text, and a notebook typesets it."""

    __slots__ = ("_solution",)

    def __init__(self, solution: Solution) -> None:
        self._solution = solution

    def text(self) -> str:
        """Plain text within 80 columns."""
        return solution_text(self._solution)

    def markdown(self) -> str:
        """Markdown, with the mathematics in LaTeX between ``$$``."""
        return solution_markdown(self._solution)

    def html(self) -> str:
        """A fragment of HTML, with the mathematics in MathML. It needs no script or network."""
        return solution_html(self._solution)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return self.html()
