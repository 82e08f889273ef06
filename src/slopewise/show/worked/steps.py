"""The steps of a worked solution, each with the digits that a calculator needs to repeat it.

>>> from slopewise.show.worked.formula import Quantity
>>> total, explained = Quantity("SSTO", 1000.123456), Quantity("SSR", 999.987654)
>>> " = ".join(side.text for side in Step(Quantity("SSE", 0.135802), total - explained).sides())
'SSE = SSTO − SSR = 1000.123456 − 999.987654 = 0.135802'
"""

import itertools
import math
from dataclasses import dataclass

from slopewise.advice import Option
from slopewise.errors import OptionError
from slopewise.show.document import Document
from slopewise.show.elements import Elements, Heading, Mathematics, Paragraph, Section
from slopewise.show.numbers import DIGITS
from slopewise.show.worked.formula import Formula, Quantity, Written

MOST_ROWS_LISTED = 50

_DIGITS_OF_A_DOUBLE = 17
_CANCELLED = Paragraph(
    "These terms cancel too far for a calculator to repeat the step. "
    "The result comes from arithmetic with about 32 digits."
)


@dataclass(frozen=True)
class Statement(Mathematics):
    """A line of mathematics in ``notation``, such as a hypothesis. Never a user's name."""

    notation: str

    def sides(self) -> list[Written]:
        return [Written.of(self.notation)]


@dataclass(frozen=True)
class Step(Mathematics):
    """name = formula = the formula with numbers put in = result."""

    result: Quantity
    formula: Formula | str | None = None
    """Text is a definition in ``notation``, with nothing to put in. None is for a given value."""

    def sides(self) -> list[Written]:
        """What the equals signs join. A side that only repeats the one before is left out."""
        sides = [self.result.written()]
        if isinstance(self.formula, str):
            sides.append(Written.of(self.formula))
        elif self.formula is not None:
            sides += [self.formula.written(), self.formula.written(self.digits() or DIGITS)]
        sides.append(self.result.written(0))
        before = [None, *(side.text for side in sides)]
        return [side for side, last in zip(sides, before, strict=False) if side.text != last]

    def digits(self) -> int | None:
        """The fewest that give the result to within 1 in its last place. None if none do."""
        result = self.result.calculated(0)
        if not (isinstance(self.formula, Formula) and math.isfinite(result)):
            return DIGITS
        place = math.floor(math.log10(abs(result))) + 1 - self.result.digits if result else -400
        tolerance = 10.0 ** (min(place, 0) if abs(result) < 1e10 else place)
        for digits in range(DIGITS, _DIGITS_OF_A_DOUBLE + 1):
            try:
                if abs(self.formula.calculated(digits) - result) <= tolerance:
                    return digits
            except (ArithmeticError, ValueError):  # as when r rounds to 1
                continue
        return None


def worked_document(elements: Elements) -> Document:
    """Number the headings, and say where a step cannot be repeated on a calculator."""
    numbers = itertools.count(1)
    shown: Elements = []
    for element in elements:
        shown.append(
            Section(f"{next(numbers)}. {element.text}") if isinstance(element, Heading) else element
        )
        if isinstance(element, Step) and element.digits() is None:
            shown.append(_CANCELLED)
    return Document(shown)


def one_step(solution: Document, step: int | str | None) -> Document:
    """The part of this number, or the only one whose title has these words. None is for all."""
    if step is None:
        return solution
    elements, wanted = solution.elements, str(step).casefold()
    wanted = "analysis of variance" if wanted == "anova" else wanted
    starts = {e.text: i for i, e in enumerate(elements) if isinstance(e, Section)}
    found = [
        start
        for title, start in starts.items()
        if (title.startswith(f"{wanted}. ") if wanted.isdigit() else wanted in title.casefold())
    ]
    if len(found) != 1:
        raise OptionError(Option("step", step), f" must name one of these: {'; '.join(starts)}.")
    end = min((start for start in starts.values() if start > found[0]), default=None)
    return Document(elements[found[0] : end])
