"""Find a coefficient or a term by the name that the user typed."""

from collections.abc import Sequence

from slopewise.errors import SlopewiseError, listed
from slopewise.sources.names import folded
from slopewise.spec.formulas.parse import label_of
from slopewise.spec.spec import Category, Spec, WholeTerm


def find_coefficient(spec: Spec, name: object) -> int | None:
    """Its position, by its own name or by that of a term which has no other coefficient."""
    position = _among(spec.coefficient_names, name)
    if position is None and (term := find_term(spec, name)) and len(term.positions) == 1:
        return term.positions[0] + spec.shows_intercept
    return position


def coefficient_named(spec: Spec, name: object) -> int:
    if (position := find_coefficient(spec, name)) is not None:
        return position
    if (term := find_term(spec, name)) is not None:
        raise SlopewiseError(
            f"{name!r} has several coefficients: {listed(spec.columns[j] for j in term.positions)}"
            ". Name one of them, or test the whole term."
        )
    names = listed(spec.coefficient_names)
    raise SlopewiseError(f"There is no term {name!r}. The terms are {names}.")


def find_term(spec: Spec, name: object) -> WholeTerm | None:
    """By its label, or with a category as its bare column: ``g:x`` for ``C(g):x``."""
    terms = spec.whole_terms
    position = _among([term.label for term in terms], name)
    if position is None:
        position = _among(list(map(_with_bare_categories, terms)), name)
    return None if position is None else terms[position]


def term_named(spec: Spec, name: object) -> WholeTerm:
    if (term := find_term(spec, name)) is None:
        labels = listed(term.label for term in spec.whole_terms) or "none"
        raise SlopewiseError(f"There is no term {name!r}. The terms are {labels}.")
    return term


def find_variable(spec: Spec, name: object) -> str | None:
    """One of the data's columns that the terms are made of, also by a term of that one alone."""
    columns = [*spec.variables, *spec.categories]
    if name in columns:
        return str(name)
    if (position := _among(columns, name)) is not None:
        return columns[position]
    term = find_term(spec, name)
    return term.names.pop() if term and len(term.names) == 1 else None


def variable_named(spec: Spec, name: object) -> str:
    if (found := find_variable(spec, name)) is None:
        names = listed([*spec.variables, *spec.categories]) or "none"
        raise SlopewiseError(f"There is no predictor {name!r}. The predictors are {names}.")
    return found


def category_named(spec: Spec, name: object) -> str:
    if (found := find_variable(spec, name)) in spec.levels:
        return str(found)
    has = f"Its categories are {listed(spec.categories)}." if spec.categories else "It has none."
    remedy = "" if found is None else f" To make it one, write C({found}) in the formula."
    raise SlopewiseError(f"{name!r} is no category of this model. {has}{remedy}")


def _among(names: Sequence[str], wanted: object) -> int | None:
    """A name may differ in spacing, letter case, quoting and the order of its factors."""
    if not isinstance(wanted, str):
        return None
    if wanted in names:
        return names.index(wanted)
    loose = list(map(_loosely, names))
    for spelling in (wanted, label_of(wanted)):
        if loose.count(_loosely(spelling)) == 1:
            return loose.index(_loosely(spelling))
    return None


def _loosely(name: str) -> list[str]:
    return sorted(folded(name).replace(" ", "").replace("`", "").split(":"))


def _with_bare_categories(term: WholeTerm) -> str:
    label = term.label
    for factor in term.factors:
        if isinstance(factor, Category):
            for function in ("as.factor", "factor", "C"):
                label = label.replace(f"{function}({factor.column})", factor.column)
    return label
