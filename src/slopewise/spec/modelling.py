"""The dataset of a model, however it was asked for: by a formula, or by y and x."""

import re
from typing import Any

from slopewise.errors import OptionError, SlopewiseError
from slopewise.sources.cells.notation import is_value
from slopewise.sources.memory_tables import MemoryTable
from slopewise.sources.opening import open_source
from slopewise.spec.dataset import Dataset
from slopewise.spec.formulas.build import dataset_of, specify_formula
from slopewise.spec.formulas.parse import ParsedFormula, Product
from slopewise.spec.formulas.syntax import Factor, Labels
from slopewise.spec.learning import TooManyLevelsError
from slopewise.spec.specify import named_roles, specify


def specify_model(
    data: Any,
    formula: str | None,
    *,
    y: Any,
    x: Any,
    weights: Any = None,
    intercept: bool = True,
    degree: int = 1,
    **labels: Any,
) -> Dataset:
    """``labels`` are those of ``by``, ``cluster`` and ``absorb`` that were given."""
    if intercept not in (True, False):
        raise OptionError(f"intercept must be True or False, not {intercept!r}.")
    intercept = bool(intercept)
    if formula is not None:
        if y is not None or x is not None:
            raise OptionError("Give a formula, or else y and x, but not both.")
        return specify_formula(
            data, formula, weights=weights, intercept=intercept, degree=degree, **labels
        )
    data = None if data is None else open_source(data)  # A stream can be opened only once.
    arguments = data, y, x, weights, intercept, labels
    # Asking first what each column holds would slow every small fit.
    try:
        plain = specify(
            data, y=y, x=x, weights=weights, intercept=intercept, degree=degree, **labels
        )
    except SlopewiseError:
        if degree == 1 and (dataset := _with_categories(*arguments)):
            return dataset
        raise
    has_been_read = plain.table.is_small or isinstance(plain.table, MemoryTable)
    return plain if has_been_read or degree != 1 else _with_categories(*arguments) or plain


def _with_categories(
    data: Any, y: Any, x: Any, weights: Any, intercept: bool, labels: dict[str, Any]
) -> Dataset | None:
    """The dataset in which each x that has no number and no date is a category, if one is such."""
    try:
        source, response, variables, weights, roles = named_roles(data, y, x, weights, labels)
        is_text = [kind in ("text", "ordered") for kind in source.kinds(variables)]
    except SlopewiseError:
        return None
    if not any(is_text):
        return None
    terms: list[Product] = [
        (Factor(name, Labels(name) if is_category else name),)
        for name, is_category in zip(variables, is_text, strict=True)
    ]
    try:
        formula = ParsedFormula(Factor(response, response), terms, intercept)
        dataset = dataset_of(source, formula, weights, roles)
    except TooManyLevelsError:
        return None
    levels = [list(map(str, found)) for found in dataset.spec.levels.values()]
    return None if any(_are_measurements(each, dataset) for each in levels) else dataset


def _are_measurements(levels: list[str], dataset: Dataset) -> bool:
    """Whether a level is a number; or most rows have one of their own, such as 12.7 kg."""
    if any(map(is_value, levels)):
        return True
    has_digits = all(re.search(r"\d", level) for level in levels)
    return has_digits and 2 * len(levels) > dataset.moments().n.item()
