"""From the arguments of a fit to its dataset."""

from typing import Any

from slopewise.errors import OptionError, SlopewiseError, require_count
from slopewise.sources.arguments import named_columns, one_name
from slopewise.spec.dataset import Dataset, select_weighted
from slopewise.spec.spec import Design, PolynomialDesign
from slopewise.spec.weights import InverseX

MAX_DEGREE = 20
MAX_TERMS = 1000


def specify(
    data: Any,
    *,
    y: Any,
    x: Any,
    weights: Any = None,
    by: Any = None,
    intercept: bool = True,
    degree: int = 1,
) -> Dataset:
    """The dataset of y on x. The columns ``by`` become its labels."""
    if y is None:
        raise SlopewiseError("Say which is the response, with y= or with a formula.")
    roles = {"x": x, "y": y} if by is None else {"x": x, "y": y, "by": by}
    if data is None and not (weights is None or isinstance(weights, InverseX)):
        roles["weights"] = weights
    source, names = named_columns(data, **roles)
    if "weights" in names:
        weights = one_name("weights", names["weights"])
    count = len(names["x"])
    require_term_count(count)
    numbers = [*names["x"], one_name("y", names["y"])]
    table, weights = select_weighted(source, numbers, names.get("by", []), weights)
    design = Design(table.numbers[:count], table.numbers[count], intercept=intercept)
    dataset = Dataset(source, table, design, weights)
    require_weights_apply(dataset)
    return dataset if degree == 1 else _polynomial(dataset, degree)


def require_term_count(count: int) -> None:
    if count > MAX_TERMS:
        raise SlopewiseError(f"The model has more than {MAX_TERMS:,} terms, which is the limit.")


def require_weights_apply(dataset: Dataset) -> None:
    count = len(dataset.design.variables)
    if isinstance(dataset.weights, InverseX) and count != 1:
        raise SlopewiseError(
            f"The rule {dataset.weights} needs one predictor, and there are {count}. "
            "Give the weights as a column."
        )


def _polynomial(line: Dataset, degree: int) -> Dataset:
    require_count("degree", degree)
    if degree > MAX_DEGREE:
        raise OptionError(f"degree is {degree}, and the limit is {MAX_DEGREE}.")
    if len(line.design.variables) != 1:
        raise OptionError(
            "degree= needs exactly one predictor. With several, use a formula such as "
            "'y ~ a + I(a**2) + b'."
        )
    moments = line.summary().moments
    least, greatest = moments.limits[0, :, 0].tolist()
    centre = float(moments.mean(1)[0])
    centre = centre if least <= centre <= greatest else least  # NaN past the limits of magnitude
    design = PolynomialDesign(line.design, degree, centre=centre, least=least, greatest=greatest)
    return line._replace(design=design)
