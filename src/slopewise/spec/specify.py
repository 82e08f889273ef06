"""From the arguments of a fit to its dataset."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from slopewise.advice import Option
from slopewise.errors import OptionError, SlopewiseError, require_count
from slopewise.numerics.binning import spanning
from slopewise.numerics.exact.limits import LARGEST
from slopewise.sources.arguments import named_columns, one_name
from slopewise.sources.column import Clock, measure_of, scale_of
from slopewise.sources.source import Source
from slopewise.spec.dataset import Dataset
from slopewise.spec.formulas.expressions import Operation
from slopewise.spec.learning import coverage
from slopewise.spec.matrices import require_known
from slopewise.spec.selection import select_columns
from slopewise.spec.spec import Powers, Spec, Term, plain_spec, require_term_count
from slopewise.spec.weights import InverseX

MAX_DEGREE = 20


def specify(
    data: Any,
    *,
    y: Any,
    x: Any,
    weights: Any = None,
    intercept: bool = True,
    degree: int = 1,
    **labels: Any,
) -> Dataset:
    """The dataset of y on x. ``labels`` may give the columns ``by``, ``cluster`` and ``absorb``."""
    source, response, variables, weights, roles = named_roles(data, y, x, weights, labels)
    require_term_count(len(variables))
    keys = [name for names in roles.values() for name in names]
    selection, table, weights = select_columns(source, [*variables, response], keys, weights)
    *variables, response = table.numbers[: len(variables) + 1]
    clocks = tuple(table.clocks.items())
    spec = plain_spec(tuple(variables), response, intercept or "absorb" in roles, weights, clocks)
    if roles:
        spec = with_roles(spec, roles, selection.spelling(table))
    require_weights_apply(spec)
    dataset = Dataset(spec, table, selection)
    return dataset if degree == 1 else _polynomial(dataset, degree)


def named_roles(
    data: Any, y: Any, x: Any, weights: Any, labels: Mapping[str, Any]
) -> tuple[Source, str, list[str], Any, dict[str, list[str]]]:
    """The source, and the names in it of y, of x, of any weights, and of each role of labels."""
    if y is None:
        raise SlopewiseError("Say which is the response, with ", Option("y"), " or with a formula.")
    if data is None and not (weights is None or isinstance(weights, InverseX)):
        source, names = named_columns(data, x=x, y=y, **labels, weights=weights)
        weights = one_name("weights", names.pop("weights"))
    else:
        source, names = named_columns(data, x=x, y=y, **labels)
    return source, one_name("y", names.pop("y")), names.pop("x"), weights, names


def with_roles(spec: Spec, roles: Mapping[str, list[str]], spelling: Mapping[str, str]) -> Spec:
    if len(absorbed := roles.get("absorb", [])) > 1:
        raise OptionError(
            Option("absorb"), f" takes one column. Make the other a term, as C({absorbed[1]})."
        )
    named: dict[str, Any] = {
        role: tuple(map(spelling.__getitem__, names))
        if role == "by"
        else spelling[one_name(role, names)]
        for role, names in roles.items()
    }
    return replace(spec, **named)


def specify_like(spec: Spec, n: int, source: Source) -> tuple[Dataset, Spec]:
    """Further rows of a model of n rows, and its Spec once they are added."""
    numbers, categories = spec.numbers, spec.categories
    selection, table, weights = select_columns(source, numbers, categories, spec.weights)
    names = selection.spelling(table)
    for name in numbers:
        require_same_scale(name, table.clocks.get(names[name]), spec.clocks.get(name))
    ranges, means = {}, {}
    if spec.ranges:
        seen = coverage(table, [names[n] for n in numbers], [names[c] for c in categories], weights)
        for name, levels in spec.levels.items():
            remedy = "A new level changes the model, so fit all the rows together."
            require_known(seen.levels[names[name]], levels, name, remedy)
        for name, ends in spec.ranges.items():
            ranges[name] = spanning(ends, seen.ranges[names[name]])
        for name, mean in spec.means.items():
            means[name] = mean + (seen.means[names[name]] - mean) * seen.n / (n + seen.n)
    dataset = Dataset(spec.reading(names), table, selection)
    return dataset, replace(spec, ranges=ranges, means=means)


def require_weights_apply(spec: Spec) -> None:
    if isinstance(spec.weights, InverseX) and len(spec.variables) != 1:
        raise SlopewiseError(
            f"The rule {spec.weights} needs one predictor, and there are {len(spec.variables)}. "
            "Give the weights as a column."
        )


def require_same_scale(name: str, given: Clock | None, fitted: Clock | None) -> None:
    """Refuse further rows in which a column measures something else than it did."""
    if scale_of(given) != scale_of(fitted):
        raise SlopewiseError(
            f"{name!r} holds {measure_of(given)} in the new rows, and {measure_of(fitted)} in the "
            "fit. Give it the same type in both."
        )


def require_powers_within_limits(spec: Spec) -> None:
    name, degree = spec.variables[0], len(spec.terms)
    least, greatest = spec.ranges[name]
    reach = max(abs(least), abs(greatest), greatest - least)
    decades = max(abs(math.log10(size or 1)) for size in (reach, greatest - least))
    if degree * decades > math.log10(LARGEST):
        raise SlopewiseError(
            f"{spec.columns[-1]!r} is beyond the limits of magnitude, 1e-120 to 1e120. "
            f"Measure {name!r} in other units, or lower the degree."
        )


def _plain_means(line: Dataset) -> dict[str, float]:
    spec = line.spec
    means = coverage(line.table, spec.numbers, [], spec.weights, spec.keys).means
    return {name: means[name] for name in spec.variables}


def _polynomial(line: Dataset, degree: int) -> Dataset:
    require_count("degree", degree)
    if degree > MAX_DEGREE:
        raise OptionError(f"degree is {degree}, and the limit is {MAX_DEGREE}.")
    if len(line.spec.terms) != 1:
        raise OptionError(
            Option("degree"),
            " needs exactly one predictor. With several, use a formula such as "
            "'y ~ a + I(a**2) + b'.",
        )
    (name,), moments = line.spec.variables, line.moments()
    least, greatest = moments.least.item(0), moments.greatest.item(0)
    centre = moments.mean_x.item()
    centre = centre if least <= centre <= greatest else least  # NaN past the limits of magnitude
    higher = [
        Term(f"{name}^{power}", (Operation("**", (name, float(power))),), (f"{name}^{power}",))
        for power in range(2, degree + 1)
    ]
    spec = replace(
        line.spec,
        terms=(*line.spec.terms, *higher),
        ranges={name: (least, greatest)},
        means={name: centre} if line.spec.weights is None else _plain_means(line),
    )
    require_powers_within_limits(spec)
    scale = 2.0 ** -math.frexp(greatest - least)[1]
    return replace(line, spec=replace(spec, powers=Powers(centre, scale)))
